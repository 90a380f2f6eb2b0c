// grouping.hpp: the ways to spread the threads of a cycle over blocks and clusters.
#pragma once

#include <string>
#include <vector>

#include "litmus/ir/test.hpp"

namespace dogcat::generator {

// The block and the cluster of each thread. Both are numbered in order of first appearance, so equal means alike.
struct Grouping {
  std::vector<int> blocks;
  std::vector<int> clusters;
  auto operator<=>(const Grouping&) const = default;
};

// Without `clusters`, every block is alone in its cluster.
[[nodiscard]] std::vector<Grouping> all_groupings(int threads, bool clusters);

// The same grouping after thread `turn` has become P0.
[[nodiscard]] Grouping rotated(Grouping grouping, int turn);

[[nodiscard]] Placement placement_of(const Grouping& grouping, int thread);

// Threads of a block stand together, "." parts the blocks of a cluster, and "_" the rest: "01_2", "0.1_2".
[[nodiscard]] std::string label(const Grouping& grouping);

}  // namespace dogcat::generator
