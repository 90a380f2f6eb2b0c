// code.hpp: what is known of a workload before it runs.
#pragma once

#include <map>
#include <optional>
#include <vector>

#include "analysis/model/exploration/tracked.hpp"
#include "litmus/ir/grid_order.hpp"
#include "litmus/ir/operation.hpp"
#include "litmus/ir/workload.hpp"

namespace dogcat::exploration {

// See forks.hpp.
struct Fork {
  int end = 0;
  std::vector<int> registers;  // that some way sets, and that can still matter at the end
};

struct CodePoint {
  const Instruction* instruction = nullptr;  // null at the end
  std::vector<Operation> operations;
  int target = -1;
  int join = -1;  // where the two ways out of a branch meet again, if both go only forwards
  bool loop_head = false;
  bool in_loop = false;
  bool anonymous = true;          // from here on, the thread neither asks who it is nor meets another
  bool takes_only_sign = false;   // of the integer that it reads
  Origins origin = 0;             // of a read
  Operation phase_end;            // the write by which it may end a phase of an mbarrier
  std::vector<Operation> halves;  // of a packed atomic, which is two for each of its operations (§8.2.5)
  std::vector<int> live;          // not for a pure instruction, but for the first
  std::optional<Fork> fork;
  bool in_math_library = false;  // which is trusted to end, and to stay within its tables and its local memory
};

struct KernelCode {
  const Kernel* kernel = nullptr;
  std::vector<CodePoint> points;
  bool has_loops = false;
  int first_alike = 0;  // the first kernel with the same code and the same registers observed
};

// Numbers from 0, where Placement has the test's own.
struct LaneSeat {
  int block = 0;
  int warp = 0;  // among all
  int cluster = 0;
  bool observed = false;  // an outcome holds one of its registers
};

struct SubmittedGrid {
  Prerequisites prerequisites;
  std::vector<int> lanes;
  int blocks = 0;
  bool is_awaited = false;
};

struct WorkloadCode {
  explicit WorkloadCode(const Workload& source);

  [[nodiscard]] const Grid& grid_of(int lane) const { return workload.grids[workload.lanes[lane].grid]; }
  [[nodiscard]] const KernelCode& code_of(int lane) const { return kernels[grid_of(lane).kernel]; }
  // §8.7, for two operations on the same bytes, or of which one is a fence.
  [[nodiscard]] bool morally_strong(const Operation& one, int one_lane, const Operation& other, int other_lane) const;
  [[nodiscard]] Value special(int lane, Special which) const;

  const Workload& workload;
  std::vector<KernelCode> kernels;
  std::vector<LaneSeat> seats;
  std::vector<std::vector<int>> lanes_of_block;
  std::vector<std::vector<int>> lanes_of_warp;
  std::vector<std::map<int, int>> blocks_of_cluster;  // by rank
  std::vector<SubmittedGrid> submitted;               // for each of the workload's submissions
  bool grids_overlap = false;
  bool can_wait = false;
  bool tracks_time = false;        // some verdict turns on what has happened, and not only on what is ordered
  bool has_mortal_blocks = false;  // nothing but the code keeps a block alive for its peers and copies
  Origins phase_reads = 0;
  bool has_packed_atomics = false;
  bool has_shared_memory = false;
  bool has_several_devices = false;
  bool blocks_matter = false;  // there is shared memory, or a scope narrower than the GPU
};

}  // namespace dogcat::exploration
