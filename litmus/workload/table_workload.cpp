#include "litmus/workload/table_workload.hpp"

#include <map>

#include "litmus/ir/grid_order.hpp"
#include "litmus/ir/location_layout.hpp"
#include "litmus/ir/outcome.hpp"

namespace dogcat {
namespace {

constexpr int lanes_of_a_warp = 32;

// Warps are numbered within their block, in the order of their first columns.
void add_lanes(const Test& test, Workload& workload) {
  using Block = std::pair<int, int>;
  std::map<Block, std::map<int, int>> warps;
  std::map<std::pair<Block, int>, int> lanes;
  int blocks = 1;
  for (int index = 0; index < std::ssize(test.threads); ++index) {
    Lane lane{.grid = index, .placement = test.threads[index].placement, .test_thread = index};
    const Block block{lane.placement.gpu, lane.placement.cta};
    std::map<int, int>& numbers = warps[block];
    lane.placement.warp = numbers.emplace(lane.placement.warp.value_or(-1 - index), numbers.size()).first->second;
    lane.lane = lanes[{block, *lane.placement.warp}]++;
    lane.cluster_rank = rank_in_cluster(test, block.first, block.second);
    lane.thread_index[0] = lanes_of_a_warp * *lane.placement.warp + lane.lane;
    lane.block_index[0] = lane.placement.cta;
    blocks = std::max(blocks, lane.placement.cta + 1);
    workload.lanes.push_back(lane);
  }
  for (const Lane& lane : workload.lanes) {
    const int threads = lanes_of_a_warp * static_cast<int>(warps[{lane.placement.gpu, lane.placement.cta}].size());
    workload.grids.push_back({.kernel = lane.grid,
                              .blocks = {blocks, 1, 1},
                              .threads = {threads, 1, 1},
                              .submission = submission_of(test, lane.test_thread)});
  }
}

}  // namespace

Workload table_workload(const Test& test) {
  Workload workload{.submissions = submissions_of(test)};
  lay_out_locations(test, workload);
  add_lanes(test, workload);
  for (const Thread& thread : test.threads) {
    workload.module.kernels.push_back({.registers = thread.registers, .code = thread.code});
  }
  const std::vector<Observable> observed = observables(test);
  for (std::size_t index = 0; index < observed.size(); ++index) {
    const Observable& one = observed[index];
    if (one.is_register())
      workload.probes[index] = {.lane = one.thread, .reg = one.index, .bytes = type_of(test, one).bytes};
  }
  return workload;
}

}  // namespace dogcat
