#include "analysis/model/exploration/code.hpp"

#include <algorithm>
#include <tuple>
#include <utility>

#include "analysis/model/exploration/asynchronous.hpp"
#include "analysis/model/exploration/forks.hpp"
#include "analysis/model/exploration/sign_flips.hpp"
#include "litmus/ir/float_format.hpp"
#include "litmus/ir/live_registers.hpp"
#include "litmus/support/error.hpp"

namespace dogcat::exploration {
namespace {

bool meets(const Instruction& instruction) {
  return instruction.is_barrier() || instruction.opcode == Opcode::collective ||
         instruction.opcode == Opcode::asynchronous;
}

void require_generic_proxy(const Instruction& instruction) {
  const bool is_generic = instruction.proxy == Proxy::generic || instruction.proxy == Proxy::non_coherent;
  if (instruction.accesses_memory() && (!is_generic || instruction.address.alias >= 0)) {
    throw Unsupported{"proxies and aliases are checked only in a small table with fixed addresses"};
  }
}

void find_anonymous_points(KernelCode& code, const FlowGraph& flow) {
  std::vector<int> known;
  for (int node = 0; node < flow.end(); ++node) {
    const Instruction& instruction = *code.points[node].instruction;
    const auto is_special = [](const Operand& operand) {
      return operand.special != Special::none && operand.special != Special::time;
    };
    if (meets(instruction) || std::ranges::any_of(instruction.operands, is_special)) known.push_back(node);
  }
  while (!known.empty()) {
    const int node = known.back();
    known.pop_back();
    if (!std::exchange(code.points[node].anonymous, false)) continue;
    known.insert(known.end(), flow.predecessors(node).begin(), flow.predecessors(node).end());
  }
}

std::vector<Operation> halves_of(const Instruction& atomic, const std::vector<Operation>& operations) {
  if (!atomic.updates() || !is_narrow_float(atomic.type) || floats_in(atomic.type) != 2) return {};
  if (atomic.arithmetic == Arithmetic::exch || atomic.arithmetic == Arithmetic::cas) return {};
  std::vector<Operation> halves(2 * operations.size());
  for (int index = 0; index < std::ssize(halves); ++index) {
    Operation& half = halves[index] = operations[index / 2];
    half.bytes /= 2;
    half.element = index;
    half.address.offset += index % 2 * half.bytes;
  }
  return halves;
}

KernelCode prepare(const Module& module, const Kernel& kernel, const RegisterSet& observed, int& reads) {
  const FlowGraph flow{kernel.code};
  std::vector<RegisterSet> live = live_registers(kernel.code, flow, observed);
  KernelCode code{.kernel = &kernel, .points = std::vector<CodePoint>(live.size()), .has_loops = flow.has_loops()};
  const RegisterSet sign_only = sign_only_registers(kernel, observed);
  code.points.back().live = observed.members();
  for (int node = 0; node < flow.end(); ++node) {
    const Instruction& instruction = kernel.code[node];
    require_generic_proxy(instruction);
    CodePoint& point = code.points[node];
    point = {&instruction,
             lower(instruction, Pieces::by_element),
             flow.target(node),
             flow.join(node),
             flow.is_loop_head(node),
             flow.in_loop(node)};
    if (instruction.opcode == Opcode::asynchronous) {
      point.operations = asynchronous_operations(instruction);
      point.phase_end = {OperationKind::write, Order::relaxed, Scope::cta};
      point.phase_end.strong = point.phase_end.on_mbarrier = true;
      point.phase_end.bytes = 8;
      point.phase_end.instruction = &instruction;
    }
    point.halves = halves_of(instruction, point.operations);
    const auto reads_memory = [](const Operation& one) {
      return one.reads() && one.address.space <= StateSpace::shared;
    };
    if (std::ranges::any_of(point.operations, reads_memory)) {
      point.origin = Origins{1} << (reads++ % read_origin_count);
    }
    point.takes_only_sign = instruction.reads() && instruction.bytes() == 4 &&
                            instruction.type.kind < TypeKind::floating && instruction.results.size() == 1 &&
                            sign_only[instruction.results.front()] && live[node + 1][instruction.results.front()];
  }
  find_anonymous_points(code, flow);
  find_forks(code, flow, live, module.variables);
  for (int node = 0; node < flow.end(); ++node) {
    if (node == 0 || !kernel.code[node].is_pure()) code.points[node].live = live[node].members();
  }
  return code;
}

bool are_alike(const KernelCode& one, const KernelCode& other) {
  return one.kernel->code == other.kernel->code && one.points.back().live == other.points.back().live &&
         std::ranges::equal(one.kernel->registers, other.kernel->registers, {}, &Register::type, &Register::type);
}

template <typename Key>
int number_of(std::map<Key, int>& numbers, const Key& key) {
  return numbers.emplace(key, static_cast<int>(numbers.size())).first->second;
}

void seat_lanes(WorkloadCode& code) {
  std::map<std::tuple<bool, int, int>, int> blocks;
  std::map<std::tuple<bool, int, int>, int> clusters;
  std::map<std::pair<int, int>, int> warps;
  for (int index = 0; index < std::ssize(code.workload.lanes); ++index) {
    const Lane& lane = code.workload.lanes[index];
    const Placement& place = lane.placement;
    LaneSeat seat{.block = number_of(blocks, {place.host, place.gpu, place.host ? index : place.cta})};
    seat.warp = number_of(warps, {seat.block, place.warp.value_or(-1 - index)});
    seat.cluster = number_of(clusters, {place.cluster.has_value(), place.gpu, place.cluster.value_or(seat.block)});
    code.lanes_of_block.resize(blocks.size());
    code.lanes_of_warp.resize(warps.size());
    code.blocks_of_cluster.resize(clusters.size());
    code.lanes_of_block[seat.block].push_back(index);
    code.lanes_of_warp[seat.warp].push_back(index);
    code.blocks_of_cluster[seat.cluster][lane.cluster_rank] = seat.block;
    code.has_several_devices |= place.host || place.gpu != code.workload.lanes.front().placement.gpu;
    code.seats.push_back(seat);
  }
}

void order_grids(WorkloadCode& code) {
  const std::vector<Submission>& submissions = code.workload.submissions;
  code.submitted.resize(submissions.size());
  code.grids_overlap = !is_serial(submissions);
  for (int index = 0; index < std::ssize(submissions); ++index) {
    const Prerequisites& awaited = code.submitted[index].prerequisites = prerequisites_of(submissions, index);
    for (const int earlier : awaited.before_start) code.submitted[earlier].is_awaited = true;
    for (const int earlier : awaited.before_wait) code.submitted[earlier].is_awaited = true;
  }
  for (int lane = 0; lane < std::ssize(code.seats); ++lane) {
    const int submission = code.grid_of(lane).submission;
    code.grids_overlap |= submission < 0;
    if (submission < 0) continue;
    code.submitted[submission].lanes.push_back(lane);
    if (code.lanes_of_block[code.seats[lane].block].front() == lane) ++code.submitted[submission].blocks;
  }
}

void survey_instructions(WorkloadCode& code) {
  const bool is_launch = code.workload.lanes.front().test_thread < 0;
  code.has_mortal_blocks = is_launch && code.blocks_of_cluster.size() < code.lanes_of_block.size();
  for (const KernelCode& kernel : code.kernels) {
    for (const CodePoint& point : kernel.points) {
      if (point.instruction == nullptr) continue;
      const Instruction& one = *point.instruction;
      code.has_packed_atomics |= !point.halves.empty();
      code.has_mortal_blocks |= one.opcode == Opcode::asynchronous || one.barrier_kind == BarrierKind::cluster;
      // After a shuffle, time only tells `weak` from `sequential`, which is not worth its cost in a kernel.
      code.tracks_time |= !is_launch && one.opcode == Opcode::collective;
      if (one.action == AsyncAction::test_token || one.action == AsyncAction::test_parity)
        code.phase_reads |= point.origin;
    }
  }
  code.tracks_time |= code.has_mortal_blocks;
}

}  // namespace

WorkloadCode::WorkloadCode(const Workload& source) : workload{source} {
  seat_lanes(*this);
  order_grids(*this);
  std::vector<RegisterSet> observed;
  observed.reserve(workload.module.kernels.size());
  for (const Kernel& kernel : workload.module.kernels) observed.emplace_back(static_cast<int>(kernel.registers.size()));
  for (const Probe& probe : workload.probes) {
    if (probe.lane < 0) continue;
    seats[probe.lane].observed = true;
    observed[grid_of(probe.lane).kernel].add(probe.reg);
  }
  int reads = 0;
  for (const Kernel& kernel : workload.module.kernels) {
    KernelCode& code = kernels.emplace_back(prepare(workload.module, kernel, observed[kernels.size()], reads));
    while (!are_alike(kernels[code.first_alike], code)) ++code.first_alike;
    can_wait |= code.has_loops || std::ranges::any_of(kernel.code, meets);
    blocks_matter |= std::ranges::any_of(kernel.code, [](const Instruction& one) { return one.scope < Scope::gpu; });
  }
  survey_instructions(*this);
  has_shared_memory = std::ranges::count(workload.module.variables, StateSpace::shared, &Variable::space) > 0;
  blocks_matter |= has_shared_memory;
}

bool WorkloadCode::morally_strong(const Operation& one, int one_lane, const Operation& other, int other_lane) const {
  const bool is_one_thread = one_lane == other_lane && one.agent == Agent::thread && other.agent == Agent::thread;
  if (is_one_thread || (one.proxy == Proxy::async) != (other.proxy == Proxy::async)) return is_one_thread;
  return in_each_others_scope(one, workload.lanes[one_lane].placement, other, workload.lanes[other_lane].placement);
}

Value WorkloadCode::special(int lane, Special which) const {
  const Lane& self = workload.lanes[lane];
  const Grid& grid = grid_of(lane);
  const int axis = (static_cast<int>(which) - static_cast<int>(Special::tid_x)) % 3;
  const std::uint32_t own = std::uint32_t{1} << self.lane;
  using enum Special;
  // clang-format off
  switch (which) {
    case tid_x: case tid_y: case tid_z: return self.thread_index[axis];
    case ntid_x: case ntid_y: case ntid_z: return grid.threads[axis];
    case ctaid_x: case ctaid_y: case ctaid_z: return self.block_index[axis];
    case nctaid_x: case nctaid_y: case nctaid_z: return grid.blocks[axis];
    case clusterid_x: case clusterid_y: case clusterid_z: return self.block_index[axis] / grid.cluster[axis];
    case nclusterid_x: case nclusterid_y: case nclusterid_z: return grid.blocks[axis] / grid.cluster[axis];
    case cluster_ctaid_x: case cluster_ctaid_y: case cluster_ctaid_z: return self.block_index[axis] % grid.cluster[axis];
    case cluster_nctaid_x: case cluster_nctaid_y: case cluster_nctaid_z: return grid.cluster[axis];
    case cluster_ctarank: return self.cluster_rank;
    case cluster_nctarank: return blocks_of_cluster[seats[lane].cluster].size();
    case laneid: return self.lane;
    case warpid: return self.placement.warp.value_or(0);
    case lanemask_eq: return own;
    case lanemask_le: return own | (own - 1);
    case lanemask_lt: return own - 1;
    case lanemask_ge: return ~(own - 1);
    case lanemask_gt: return ~(own | (own - 1));
    case dynamic_smem_size: return grid.dynamic_shared_bytes;
    case grid_workspace_high: return grid.workspace >> 32;
    case grid_workspace_low: return grid.workspace & 0xFFFFFFFF;
    case time: case none: break;
  }
  // clang-format on
  return 0;
}

}  // namespace dogcat::exploration
