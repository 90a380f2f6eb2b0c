#include "litmus/workload/body_grid.hpp"

#include <algorithm>
#include <map>

#include "litmus/ir/outcome.hpp"
#include "litmus/support/error.hpp"
#include "litmus/support/limits.hpp"

namespace dogcat {
namespace {

constexpr int lanes_in_warp = 32;

using BlockName = std::pair<int, int>;  // GPU and block

bool share_a_block(const Thread& one, const Thread& other) {
  return one.placement.gpu == other.placement.gpu && one.placement.cta < other.placement.cta + other.blocks &&
         other.placement.cta < one.placement.cta + one.blocks;
}

std::map<BlockName, int> number_body_blocks(const Test& test, BodyGrid& grid) {
  std::map<BlockName, std::optional<int>> blocks;
  for (const Thread& body : test.threads) {
    const Placement& place = body.placement;
    for (int copy = 0; copy < body.blocks; ++copy) blocks[{place.gpu, place.cta + copy}] = place.cluster;
  }
  std::vector<std::vector<BlockName>> clusters;
  std::map<BlockName, std::size_t> named;
  for (const auto& [block, cluster] : blocks) {
    const std::size_t index =
        cluster ? named.emplace(BlockName{block.first, *cluster}, clusters.size()).first->second : clusters.size();
    if (index == clusters.size()) clusters.emplace_back();
    clusters[index].push_back(block);
    grid.cluster_blocks = std::max(grid.cluster_blocks, static_cast<int>(clusters[index].size()));
  }
  if (grid.cluster_blocks > limits::cluster_blocks) throw Unsupported{"a cluster holds at most 16 blocks"};
  std::map<BlockName, int> numbers;
  for (const std::vector<BlockName>& cluster : clusters) {
    for (int rank = 0; rank < std::ssize(cluster); ++rank) numbers[cluster[rank]] = grid.blocks + rank;
    grid.blocks += grid.cluster_blocks;
  }
  return numbers;
}

// After the earlier bodies of its warp, or else at the start of a warp that is free in all of its blocks.
int first_thread_of(const Test& test, const BodyGrid& grid, const Thread& body) {
  int free_warp = 0;
  std::optional<int> beside;
  for (std::size_t earlier = 0; earlier < grid.bodies.size(); ++earlier) {
    const Thread& other = test.threads[earlier];
    if (!share_a_block(body, other)) continue;
    const int first = grid.bodies[earlier].first_thread;
    free_warp = std::max(free_warp, first / lanes_in_warp + 1);
    if (!body.placement.warp || body.placement.warp != other.placement.warp) continue;
    if (body.blocks > 1 || other.blocks > 1) {
      throw Unsupported{"a body that runs in several blocks cannot share its warp with another thread"};
    }
    if (first % lanes_in_warp + other.lanes + body.lanes > lanes_in_warp) throw Unsupported{"a warp has only 32 lanes"};
    beside = first + other.lanes;
  }
  return beside.value_or(free_warp * lanes_in_warp);
}

}  // namespace

BodyGrid place_bodies(const Test& test) {
  int copies = 0;
  for (const Thread& body : test.threads) {
    if (body.placement.host) throw Unsupported{"a C++ body cannot run on the host"};
    copies += body.blocks * body.lanes;
  }
  if (copies > limits::launched_threads) throw Unsupported{"its bodies have more than 65,536 copies"};
  BodyGrid grid;
  const std::map<BlockName, int> numbers = number_body_blocks(test, grid);
  for (const Thread& body : test.threads) {
    const int first_thread = first_thread_of(test, grid, body);
    grid.bodies.push_back({.first_block = numbers.at({body.placement.gpu, body.placement.cta}),
                           .block_stride = body.placement.cluster ? 1 : grid.cluster_blocks,
                           .first_thread = first_thread});
    grid.threads = std::max(grid.threads, first_thread + body.lanes);
  }
  return grid;
}

SharedReach shared_reach(const Test& test, const Thread& body, const Location& location) {
  const Thread home{.placement = {.gpu = test.threads.front().placement.gpu, .cta = location.home_cta}};
  if (body.blocks == 1 && share_a_block(body, home)) return SharedReach::own_block;
  const bool in_its_cluster = std::any_of(test.threads.begin(), test.threads.end(), [&](const Thread& other) {
    return share_a_block(other, home) && other.placement.cluster && other.placement.gpu == body.placement.gpu &&
           other.placement.cluster == body.placement.cluster;
  });
  if (in_its_cluster) return SharedReach::cluster;
  if (share_a_block(body, home)) throw Unsupported{"a body with shared locations must be in one block or cluster"};
  return SharedReach::none;
}

std::vector<int> observed_registers(const Test& test, int body) {
  std::vector<int> registers;
  for (const Observable& observable : observables(test)) {
    if (observable.thread == body) registers.push_back(observable.index);
  }
  return registers;
}

}  // namespace dogcat
