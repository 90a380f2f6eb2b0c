#include "analysis/diagnose/asynchronous.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace dogcat::diagnose {
namespace {

bool is_bulk_access(const TracedAccess& access) { return is_copy(access) && access.operation.proxy == Proxy::async; }

bool is_async_proxy_fence(const TracedAccess& access) {
  return !access.operation.is_access() && access.operation.instruction->proxy == Proxy::async;
}

bool has_returned(const TracedAccess& access) { return is_mbarrier_wait(access) && !access.failed_poll; }

const char* use_words(const TracedAccess& access) { return access.written ? "write" : "read"; }

}  // namespace

bool is_mbarrier_wait(const TracedAccess& access) {
  const AsyncAction action = access.operation.instruction->action;
  return action == AsyncAction::test_token || action == AsyncAction::test_parity;
}

bool is_mbarrier_change(const TracedAccess& access) {
  return access.operation.on_mbarrier && access.failed_poll && !is_mbarrier_wait(access);
}

template <typename Is>
int AsynchronousLacks::nearest(int step, int direction, const Is& is) const {
  const int lane = at(step).lane;
  for (step += direction; step >= timeline_.begin(lane) && step < timeline_.end(lane); step += direction) {
    if (timeline_.access_at(step) != nullptr && is(access(step))) return step;
  }
  return -1;
}

Lack AsynchronousLacks::grid_wait(int one, int other) const {
  const int step = narrator_.submission(at(one).lane) > narrator_.submission(at(other).lane) ? one : other;
  return {
      step, "a wait for the earlier grid",
      fmt::format("a dependent grid may start while its primary still runs; it takes `{}` before this {}",
                  is_cpp(step) ? "cudaGridDependencySynchronize()" : "griddepcontrol.wait", use_words(access(step)))};
}

Lack AsynchronousLacks::copy_wait(int copy, int later) const {
  const Instruction& issued = *at(copy).instruction;
  const bool is_own = at(copy).lane == at(later).lane;
  const std::string when =
      is_own ? "before this"
             : fmt::format("in {}, and then a barrier or a release, before this", narrator_.thread(at(copy).lane));
  std::string cure;
  if (issued.signal) {
    const int signal = nearest(copy, 1, is_mbarrier_change);
    cure =
        fmt::format("a wait before this on {}, for a phase that expects the copy's bytes (`mbarrier.arrive.expect_tx`)",
                    signal < 0 ? "its mbarrier" : access(signal).place());
  } else if (issued.action == AsyncAction::copy) {
    cure = "`cp.async.wait_all`, or a `wait_group` that leaves its group no longer pending, " + when;
  } else if (access(copy).written) {
    cure = "`cp.async.bulk.commit_group` and `cp.async.bulk.wait_group 0`, with no `.read`, " + when;
  } else {
    cure = "`cp.async.bulk.commit_group` and `cp.async.bulk.wait_group.read 0` " + when;
  }
  return {later, "a wait",
          fmt::format("the copy at {} may still be {} {}, as no barrier or fence completes a copy; it takes {}",
                      line(copy), access(copy).written ? "writing" : "reading", access(copy).place(), cure)};
}

std::optional<Lack> AsynchronousLacks::proxy_fence(int earlier, int later) const {
  if (!is_bulk_access(access(later)) || is_bulk_access(access(earlier))) return std::nullopt;
  const bool is_shared = access(earlier).block >= 0;
  const bool is_own = access(earlier).block == narrator_.placement(at(earlier).lane).cta;
  const std::string fence = is_cpp(earlier)
                                ? fmt::format("cuda::ptx::fence_proxy_async(cuda::ptx::space_{})", !is_shared ? "global"
                                                                                                   : is_own ? "shared"
                                                                                                            : "cluster")
                                : fmt::format("fence.proxy.async.{}", !is_shared ? "global"
                                                                      : is_own   ? "shared::cta"
                                                                                 : "shared::cluster");
  return Lack{
      earlier, "a proxy fence",
      fmt::format("the bulk copy at {} goes through the async proxy, which no barrier, release or program order "
                  "reaches; it takes `{}` after this {}",
                  line(later), fence,
                  is_copy(access(earlier)) ? "copy has been waited for" : use_words(access(earlier)))};
}

bool AsynchronousLacks::has_proxy_fence(int earlier, int later) const {
  const auto is_recent = [&](const TracedAccess& one) { return is_async_proxy_fence(one) || has_returned(one); };
  const int before = nearest(later, -1, is_recent);
  return nearest(earlier, 1, is_async_proxy_fence) >= 0 || (before >= 0 && is_async_proxy_fence(access(before)));
}

bool AsynchronousLacks::refills(int copy) const {
  const std::vector<TracedAccess>& all = timeline_.trace.accesses;
  return std::any_of(all.begin(), all.begin() + timeline_.steps[copy].access, [&](const TracedAccess& one) {
    return is_copy(one) && one.written && same_place(one, access(copy));
  });
}

std::optional<Lack> AsynchronousLacks::right_phase(int earlier, int later) const {
  const int wait = nearest(later, -1, has_returned);
  if (wait < 0) return std::nullopt;
  const int previous =
      nearest(wait, -1, [&](const TracedAccess& one) { return has_returned(one) && same_place(one, access(wait)); });
  const bool is_news = access(wait).read != (previous < 0 ? 0 : access(previous).read);
  if (is_news && refills(earlier)) return std::nullopt;
  const int signal = nearest(
      earlier, 1, [&](const TracedAccess& one) { return is_mbarrier_change(one) && same_place(one, access(wait)); });
  if (signal < 0 || timeline_.steps[signal].access < access(wait).source) return std::nullopt;
  const bool is_bytes = at(signal).instruction->signal.has_value();
  return Lack{wait, "a wait for the right phase",
              fmt::format("this returns with {} phase{} of {} over, and the {} at {} counts towards a later one; {}",
                          static_cast<int>(access(wait).read), access(wait).read == 1 ? "" : "s", access(wait).place(),
                          is_bytes ? "copy" : "arrival", line(signal),
                          is_bytes ? "the parity is wrong, or `mbarrier.arrive.expect_tx` did not expect its bytes"
                                   : "the parity or the token is wrong, or the barrier counts too few arrivals")};
}

Lack AsynchronousLacks::certainty(int earlier, int later) const {
  if (is_bulk_access(access(later))) {
    return {later, "a proxy fence",
            "the manual is sure only of a `fence.proxy.async` that covers this memory, in the block of one of the two "
            "accesses and between them; it takes one before this copy"};
  }
  const int wait = nearest(later, -1, has_returned);
  if (is_copy(access(earlier))) {
    const bool is_peer = narrator_.distance(at(earlier).lane, at(later).lane) > Distance::block;
    return {wait < 0 ? later : wait, is_peer ? "a wider scope" : "an acquire",
            is_peer
                ? "the manual does not say that a wait acquires another block's copy unless it is `.acquire.cluster`"
                : "the manual does not say that a `.relaxed` wait acquires a copy; it takes `.acquire`"};
  }
  const int signal = nearest(earlier, 1, is_mbarrier_change);
  return {signal < 0 ? earlier : signal, "a releasing arrival",
          "the manual does not say that this publishes the thread's earlier accesses; it takes "
          "`mbarrier.arrive.release.cluster` too, which the barrier must count"};
}

}  // namespace dogcat::diagnose
