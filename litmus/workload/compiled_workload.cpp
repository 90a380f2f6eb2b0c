#include "litmus/workload/compiled_workload.hpp"

#include <algorithm>

#include "litmus/ir/grid_order.hpp"
#include "litmus/ir/location_layout.hpp"
#include "litmus/ir/outcome.hpp"
#include "litmus/support/error.hpp"
#include "litmus/workload/body_grid.hpp"
#include "litmus/workload/signatures.hpp"

namespace dogcat {
namespace {

constexpr int warp_lanes = 32;
constexpr int grid_workspace_bytes = 8;  // cooperative groups keep a size, and then their barrier

Dim3 coordinates(int index, const Dim3& size) {
  return {index % size[0], index / size[0] % size[1], index / size[0] / size[1]};
}

// Returns the number of the next grid's first block.
int add_launched_lanes(Workload& workload, bool has_clusters, int first_block) {
  const Grid& grid = workload.grids.back();
  for (int block = 0; block < volume(grid.blocks); ++block) {
    Lane lane{.grid = static_cast<int>(workload.grids.size()) - 1,
              .placement = {.gpu = workload.submissions[grid.submission].gpu, .cta = first_block + block},
              .block_index = coordinates(block, grid.blocks)};
    int corner = 0;  // a cluster goes by the number of its first block
    for (int axis = 2; axis >= 0; --axis) {
      const int within = lane.block_index[axis] % grid.cluster[axis];
      lane.cluster_rank = lane.cluster_rank * grid.cluster[axis] + within;
      corner = corner * grid.blocks[axis] + lane.block_index[axis] - within;
    }
    if (has_clusters) lane.placement.cluster = first_block + corner;
    for (int thread = 0; thread < volume(grid.threads); ++thread) {
      lane.placement.warp = thread / warp_lanes;
      lane.lane = thread % warp_lanes;
      lane.thread_index = coordinates(thread, grid.threads);
      workload.lanes.push_back(lane);
    }
  }
  return first_block + volume(grid.blocks);
}

void add_launches(const Test& test, const CompiledCode& code, const std::vector<int>& kernels, Workload& workload) {
  const std::vector<KernelSignature> signatures = list_kernels(code.ptx, code.file);
  int first_block = 0;
  for (std::size_t index = 0; index < test.launches.size(); ++index) {
    const KernelLaunch& launch = test.launches[index];
    const KernelSignature& signature = *std::find_if(
        signatures.begin(), signatures.end(), [&](const auto& each) { return each.name == code.kernels[index]; });
    const std::optional<Dim3> cluster = checked_cluster(test, launch, signature);
    workload.grids.push_back({.kernel = kernels[index],
                              .blocks = launch.blocks,
                              .threads = launch.threads,
                              .cluster = cluster.value_or(Dim3{1, 1, 1}),
                              .dynamic_shared_bytes = launch.dynamic_shared_bytes,
                              .arguments = pack_arguments(test, launch, signature, workload.locations),
                              .submission = static_cast<int>(index),
                              .cooperative = launch.cooperative});
    first_block = add_launched_lanes(workload, cluster.has_value(), first_block);
    if (!launch.cooperative) continue;
    // Launches that follow each other share one.
    const std::uint64_t workspace =
        addresses::grid_workspace + (is_serial(workload.submissions) ? 0 : index * addresses::global_spacing);
    workload.grids.back().workspace = workspace;
    if (std::ranges::count(workload.module.variables, workspace, &Variable::address) > 0) continue;
    workload.module.variables.push_back(
        {.name = "the grid's barrier", .address = workspace, .bytes = grid_workspace_bytes, .element_bytes = 4});
  }
}

// Also makes room for the body's observed registers, as if they were further locations.
std::vector<std::uint8_t> body_arguments(const Test& test, int body, Workload& workload) {
  std::vector<std::uint8_t> arguments;
  const auto pass = [&](std::uint64_t address) {
    for (int byte = 0; byte < 8; ++byte) arguments.push_back(byte_of(address, byte));
  };
  for (std::size_t index = 0; index < test.locations.size(); ++index) {
    const std::uint64_t address = workload.locations[index];
    if (test.locations[index].space != Space::shared) {
      pass(address);
      continue;
    }
    const SharedReach reach = shared_reach(test, test.threads[body], test.locations[index]);
    pass(reach == SharedReach::own_block ? addresses::shared_offset(address)
         : reach == SharedReach::cluster ? address
                                         : 0);
  }
  const std::vector<Observable> observed = observables(test);
  for (int index = 0; index < std::ssize(observed); ++index) {
    if (observed[index].thread != body) continue;
    Probe& probe = workload.probes[index];
    probe.address = addresses::of_location(static_cast<int>(test.locations.size()) + index);
    Variable kept{.name = name_of(test, observed[index]),
                  .address = probe.address,
                  .bytes = probe.bytes,
                  .element_bytes = probe.bytes};
    const Value initial = test.threads[body].registers[observed[index].index].initial;
    for (int byte = 0; byte < probe.bytes; ++byte) kept.initial.push_back(byte_of(initial, byte));
    workload.module.variables.push_back(std::move(kept));
    pass(probe.address);
  }
  return arguments;
}

void add_bodies(const Test& test, const std::vector<int>& kernels, Workload& workload) {
  const BodyGrid grid = place_bodies(test);
  for (int index = 0; index < std::ssize(test.threads); ++index) {
    const Thread& body = test.threads[index];
    const BodyPlace& place = grid.bodies[index];
    workload.grids.push_back({.kernel = kernels[index],
                              .blocks = {grid.blocks, 1, 1},
                              .threads = {grid.threads, 1, 1},
                              .cluster = {grid.cluster_blocks, 1, 1},
                              .arguments = body_arguments(test, index, workload),
                              .submission = submission_of(test, index)});
    for (int copy = 0; copy < body.blocks * body.lanes; ++copy) {
      const int block = place.first_block + copy / body.lanes * place.block_stride;
      const int thread = place.first_thread + copy % body.lanes;
      Lane lane{.grid = index,
                .placement = body.placement,
                .lane = thread % warp_lanes,
                .cluster_rank = block % grid.cluster_blocks,
                .thread_index = {thread, 0, 0},
                .block_index = {block, 0, 0},
                .test_thread = index};
      lane.placement.cta += copy / body.lanes;
      lane.placement.warp = thread / warp_lanes;
      workload.lanes.push_back(lane);
    }
  }
}

}  // namespace

Workload compiled_workload(const Test& test, const CompiledCode& code) {
  PtxRequest request{.library_folders = code.library_folders};
  std::vector<int> kernels;
  kernels.reserve(code.kernels.size());
  for (const std::string& name : code.kernels) {
    kernels.push_back(
        static_cast<int>(std::find(request.kernels.begin(), request.kernels.end(), name) - request.kernels.begin()));
    if (kernels.back() == std::ssize(request.kernels)) request.kernels.push_back(name);
  }
  Workload workload{.module = read_ptx(code.ptx, code.file, request), .submissions = submissions_of(test)};
  lay_out_locations(test, workload);
  test.launches.empty() ? add_bodies(test, kernels, workload) : add_launches(test, code, kernels, workload);
  return workload;
}

Test with_code(Test test, CompiledCode code) {
  test.code = std::make_shared<const CompiledCode>(std::move(code));
  test.workload = nullptr;
  test.problem = nullptr;
  try {
    test.workload = std::make_shared<const Workload>(compiled_workload(test, *test.code));
  } catch (const Unsupported& refusal) {
    test.problem = std::make_shared<const std::string>(refusal.what());
  }
  return test;
}

}  // namespace dogcat
