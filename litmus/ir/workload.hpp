// workload.hpp: a test as the machine sees it: threads with their code, and memory. Tables, C++ bodies and launches
// all come to this.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "litmus/ir/launch.hpp"
#include "litmus/ir/module.hpp"
#include "litmus/ir/placement.hpp"

namespace dogcat {

// What the threads of one launch, the copies of one body, or the one thread of a column have in common.
struct Grid {
  int kernel = 0;
  Dim3 blocks{1, 1, 1};
  Dim3 threads{1, 1, 1};
  Dim3 cluster{1, 1, 1};  // in blocks
  int dynamic_shared_bytes = 0;
  std::vector<std::uint8_t> arguments;  // the kernel's parameter space
  int submission = 0;                   // which of Workload::submissions it is, or is a part of; negative on the host
  std::uint64_t workspace = 0;  // of a cooperative launch: where its barrier is, which %envreg1 and %envreg2 hold
  bool cooperative = false;
};

struct Lane {
  int grid = 0;
  // `cta` tells a block from those of every grid. `warp` is always set, and counts within the block.
  Placement placement;
  int lane = 0;
  int cluster_rank = 0;
  Dim3 thread_index{};
  Dim3 block_index{};
  int test_thread = -1;  // the column or body that it plays; negative in a launch
};

// Where an observable's final value is: in a register of a lane, or (lane < 0) at a generic address.
struct Probe {
  int lane = -1;
  int reg = 0;
  std::uint64_t address = 0;
  int block = 0;  // whose shared memory, if the address is a shared one
  int bytes = 0;
};

struct Workload {
  Module module;                        // its variables include the test's locations
  std::vector<Submission> submissions;  // in the order in which the host makes them
  std::vector<Grid> grids;
  std::vector<Lane> lanes;
  std::vector<std::uint64_t> locations;  // the generic address of each of the test's locations
  std::vector<Probe> probes;             // in the order of observables(test)
};

}  // namespace dogcat
