#include "litmus/generator/grouping.hpp"

#include <algorithm>
#include <map>

namespace dogcat::generator {
namespace {

using Groups = std::vector<int>;

int group_count(const Groups& groups) {
  return groups.empty() ? 0 : *std::max_element(groups.begin(), groups.end()) + 1;
}

// Every partition of `items` things, the finest first.
std::vector<Groups> partitions(int items) {
  if (items == 0) return {Groups{}};
  std::vector<Groups> all;
  for (const Groups& shorter : partitions(items - 1)) {
    for (int group = group_count(shorter); group >= 0; --group) {
      all.push_back(shorter);
      all.back().push_back(group);
    }
  }
  return all;
}

void rotate_and_renumber(Groups& groups, int turn) {
  std::rotate(groups.begin(), groups.begin() + turn, groups.end());
  std::map<int, int> numbers;
  for (int& group : groups) group = numbers.emplace(group, static_cast<int>(numbers.size())).first->second;
}

std::string cluster_label(const Grouping& grouping, int cluster) {
  std::map<int, std::string> blocks;
  for (std::size_t thread = 0; thread < grouping.blocks.size(); ++thread) {
    if (grouping.clusters[thread] == cluster) blocks[grouping.blocks[thread]] += std::to_string(thread);
  }
  std::string text;
  for (const auto& [block, threads] : blocks) text += (text.empty() ? "" : ".") + threads;
  return text;
}

}  // namespace

std::vector<Grouping> all_groupings(int threads, bool clusters) {
  std::vector<Grouping> groupings;
  for (const Groups& blocks : partitions(threads)) {
    std::vector<Groups> clusterings = partitions(group_count(blocks));
    if (!clusters) clusterings.resize(1);
    for (const Groups& cluster_of_block : clusterings) {
      Grouping& grouping = groupings.emplace_back(Grouping{.blocks = blocks});
      for (const int block : blocks) grouping.clusters.push_back(cluster_of_block[block]);
    }
  }
  return groupings;
}

Grouping rotated(Grouping grouping, int turn) {
  rotate_and_renumber(grouping.blocks, turn);
  rotate_and_renumber(grouping.clusters, turn);
  return grouping;
}

Placement placement_of(const Grouping& grouping, int thread) {
  Placement placement{.cta = grouping.blocks[thread]};
  if (grouping.clusters != grouping.blocks) placement.cluster = grouping.clusters[thread];
  return placement;
}

std::string label(const Grouping& grouping) {
  std::string text;
  for (int cluster = 0; cluster < group_count(grouping.clusters); ++cluster) {
    text += (text.empty() ? "" : "_") + cluster_label(grouping, cluster);
  }
  return text;
}

}  // namespace dogcat::generator
