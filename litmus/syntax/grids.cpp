// grids.cpp: checks how a test's threads and locations are spread over grids and GPUs.
#include <fmt/format.h>

#include <algorithm>

#include "litmus/ir/grid_order.hpp"
#include "litmus/syntax/draft.hpp"

namespace dogcat::syntax {
namespace {

// What one thread says of its grid holds for the other.
void unite_grids(Draft& draft, int earlier, int later) {
  Thread& one = draft.test.threads[earlier];
  Thread& other = draft.test.threads[later];
  if (one.placement.host || other.placement.host || one.placement.gpu != other.placement.gpu) return;
  const auto refuse = [&](std::string_view shared, std::string_view apart, const std::string& hint) {
    draft.source.fail(draft.threads[later].offset,
                      fmt::format("P{} and P{} share a {} but not a {}", earlier, later, shared, apart), hint);
  };
  if (one.grid != other.grid) {
    const std::string hint = "a GPU's blocks and clusters are numbered across its grids: P0@cta 0 | P1@cta 1,grid 1";
    if (one.placement.cta < other.placement.cta + other.blocks && other.placement.cta < one.placement.cta + one.blocks)
      refuse("block", "grid", hint);
    if (one.placement.cluster && one.placement.cluster == other.placement.cluster) refuse("cluster", "grid", hint);
    return;
  }
  if (draft.threads[earlier].names_stream && draft.threads[later].names_stream && one.stream != other.stream) {
    refuse("grid", "stream", "give each grid a number: P0@cta 0,grid 0,stream 1 | P1@cta 1,grid 1,stream 2");
  }
  one.stream = other.stream = std::max(one.stream, other.stream);
  one.dependent = other.dependent = one.dependent || other.dependent;
}

void place_on_gpu(Draft& draft, std::size_t index) {
  const LocationDraft& declared = draft.locations[index];
  if (!declared.home_gpu) return;
  Location& location = draft.test.locations[index];
  if (location.space != Space::global) {
    draft.source.fail(declared.offset, "'" + location.name + "' is not in global memory", "drop its '@ gpu'");
  }
  if (std::ranges::count(submissions_of(draft.test), *declared.home_gpu, &Submission::gpu) == 0) {
    draft.source.fail(declared.offset,
                      fmt::format("'{}' is on GPU {}, where nothing runs", location.name, *declared.home_gpu),
                      "name the GPU of a thread or a launch");
  }
  location.home_gpu = declared.home_gpu;
}

}  // namespace

void require_primary(const Draft& draft, int submission, std::size_t offset) {
  const std::vector<Submission> submissions = submissions_of(draft.test);
  if (!submissions[submission].dependent || !prerequisites_of(submissions, submission).before_wait.empty()) return;
  draft.source.fail(offset, "this dependent launch has nothing to depend on",
                    "put an earlier grid in its stream, on its GPU");
}

void resolve_grids(Draft& draft) {
  const int threads = static_cast<int>(draft.threads.size());
  for (int later = 0; later < threads; ++later) {
    for (int earlier = 0; earlier < later; ++earlier) unite_grids(draft, earlier, later);
  }
  for (int thread = 0; thread < threads; ++thread) {
    if (!draft.test.threads[thread].dependent) continue;
    require_primary(draft, submission_of(draft.test, thread), draft.threads[thread].offset);
  }
  for (std::size_t index = 0; index < draft.locations.size(); ++index) place_on_gpu(draft, index);
}

}  // namespace dogcat::syntax
