// seating.hpp: puts a test's threads exactly where it says: in which block of a group, which warps, and which lanes.
#pragma once

#include <map>
#include <vector>

#include "litmus/ir/test.hpp"

namespace dogcat {

struct Seat {
  int thread = -1;  // negative for an empty seat
  int copy = 0;
};

struct Seating {
  int blocks = 1;                   // of a group, padded to whole clusters
  int cluster_blocks = 1;           // every cluster of a launch has the size of the test's largest
  int units = 1;                    // kinds of warp in a block
  int lanes = 1;                    // that one instance takes in a warp; a power of two
  std::vector<Seat> seats;          // by block, unit and lane
  std::map<int, int> block_of_cta;  // from the test's numbers to a group's
  std::vector<int> warp_leader;     // for each thread, the first that shares its warp
  std::vector<int> first_lane;      // for each thread
};

// Throws Unsupported for a placement that one launch cannot give.
[[nodiscard]] Seating seat_threads(const Test& test);

}  // namespace dogcat
