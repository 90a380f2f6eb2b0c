// body_grid.hpp: the one grid in which a test's C++ bodies stand, and what each body's kernel is passed.
#pragma once

#include <vector>

#include "litmus/ir/test.hpp"

namespace dogcat {

// A body's copies have blockIdx.x = first_block + n * block_stride, and threadIdx.x = first_thread + lane.
struct BodyPlace {
  int first_block = 0;
  int block_stride = 1;
  int first_thread = 0;
};

// Every cluster is as large as the largest, and every block too. The threads that play no body do not exist.
struct BodyGrid {
  int blocks = 0;
  int cluster_blocks = 1;
  int threads = 0;
  std::vector<BodyPlace> bodies;
};

// Throws Unsupported for bodies that no grid can hold.
[[nodiscard]] BodyGrid place_bodies(const Test& test);

// A body's kernel takes 8 bytes for each location, and then a pointer for each of these registers, in which its last
// copy leaves the value.
[[nodiscard]] std::vector<int> observed_registers(const Test& test, int body);

// A shared location comes as its offset in the body's own block, as a generic address, or as a null pointer.
enum class SharedReach : std::uint8_t { own_block, cluster, none };
// Throws Unsupported if only some copies of the body can reach it.
[[nodiscard]] SharedReach shared_reach(const Test& test, const Thread& body, const Location& location);

}  // namespace dogcat
