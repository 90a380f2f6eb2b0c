#include "kernels/emit/seating.hpp"

#include <algorithm>
#include <bit>
#include <set>

#include "litmus/support/error.hpp"

namespace dogcat {
namespace {

constexpr int warp_size = 32;
constexpr int most_warps = 32;
constexpr int most_cluster_blocks = 8;  // the portable limit
constexpr int most_blocks = 1024;

struct Unit {
  std::optional<int> warp;
  std::vector<Seat> lanes;
};

struct Block {
  std::optional<int> cluster;
  std::vector<Unit> units;
};

void require_one_gpu(const Test& test) {
  std::set<int> gpus;
  for (const Thread& thread : test.threads) {
    if (!thread.placement.host) gpus.insert(thread.placement.gpu);
  }
  if (gpus.size() > 1) throw Unsupported{"its threads are on several GPUs, and a run uses one"};
  if (gpus.empty()) throw Unsupported{"it has no thread on the GPU; run it with --device cpu"};
}

std::map<int, Block> gather_blocks(const Test& test, Seating& seating) {
  std::map<int, Block> blocks;
  for (int index = 0; index < std::ssize(test.threads); ++index) {
    const Thread& thread = test.threads[index];
    const Placement& place = thread.placement;
    seating.warp_leader.push_back(index);
    seating.first_lane.push_back(0);
    for (int copy = 0; copy < thread.blocks && !place.host; ++copy) {
      Block& block = blocks[place.cta + copy];
      if (place.cluster) block.cluster = place.cluster;
      auto unit = std::find_if(block.units.begin(), block.units.end(),
                               [&](const Unit& other) { return place.warp && other.warp == place.warp; });
      if (unit == block.units.end()) {
        unit = block.units.insert(unit, Unit{place.warp});
      } else if (thread.blocks > 1 || test.threads[unit->lanes.front().thread].blocks > 1) {
        throw Unsupported{"a body that runs in several blocks cannot share its warp with another thread"};
      }
      seating.first_lane.back() = static_cast<int>(unit->lanes.size());
      for (int lane = 0; lane < thread.lanes; ++lane) unit->lanes.push_back({index, copy * thread.lanes + lane});
      seating.warp_leader.back() = unit->lanes.front().thread;
    }
  }
  return blocks;
}

void number_blocks(const std::map<int, Block>& blocks, Seating& seating) {
  std::vector<std::vector<int>> clusters;
  std::map<int, std::size_t> named;
  for (const auto& [cta, block] : blocks) {
    const std::size_t index =
        block.cluster ? named.emplace(*block.cluster, clusters.size()).first->second : clusters.size();
    if (index == clusters.size()) clusters.emplace_back();
    clusters[index].push_back(cta);
    seating.cluster_blocks = std::max(seating.cluster_blocks, static_cast<int>(clusters[index].size()));
  }
  for (int cluster = 0; cluster < std::ssize(clusters); ++cluster) {
    for (int rank = 0; rank < std::ssize(clusters[cluster]); ++rank) {
      seating.block_of_cta[clusters[cluster][rank]] = cluster * seating.cluster_blocks + rank;
    }
  }
  seating.blocks = static_cast<int>(clusters.size()) * seating.cluster_blocks;
}

}  // namespace

Seating seat_threads(const Test& test) {
  require_one_gpu(test);
  Seating seating;
  const std::map<int, Block> blocks = gather_blocks(test, seating);
  number_blocks(blocks, seating);
  for (const auto& [cta, block] : blocks) {
    seating.units = std::max(seating.units, static_cast<int>(block.units.size()));
    for (const Unit& unit : block.units) {
      seating.lanes = std::max(seating.lanes, static_cast<int>(std::bit_ceil(unit.lanes.size())));
    }
  }
  if (seating.cluster_blocks > most_cluster_blocks) throw Unsupported{"a cluster holds at most 8 blocks"};
  if (seating.blocks > most_blocks) throw Unsupported{"a test can use at most 1024 blocks"};
  if (seating.lanes > warp_size || seating.units * seating.lanes > most_warps) {
    throw Unsupported{"one of its blocks has too many threads to run 32 instances side by side"};
  }

  seating.seats.resize(static_cast<std::size_t>(seating.blocks) * seating.units * seating.lanes);
  for (const auto& [cta, block] : blocks) {
    for (int unit = 0; unit < std::ssize(block.units); ++unit) {
      const int first = (seating.block_of_cta.at(cta) * seating.units + unit) * seating.lanes;
      std::copy(block.units[unit].lanes.begin(), block.units[unit].lanes.end(), seating.seats.begin() + first);
    }
  }
  return seating;
}

}  // namespace dogcat
