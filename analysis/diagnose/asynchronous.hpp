// asynchronous.hpp: what a race lacks where a copy, an mbarrier or a dependent grid has a part in it.
#pragma once

#include <optional>
#include <string>

#include "analysis/diagnose/narrator.hpp"
#include "analysis/diagnose/timeline.hpp"

namespace dogcat::diagnose {

// "missing `what`: `why`", at a step of a timeline.
struct Lack {
  int step = 0;
  std::string_view what;
  std::string why;
};

[[nodiscard]] inline bool is_copy(const TracedAccess& access) { return access.operation.agent == Agent::asynchronous; }
[[nodiscard]] bool is_mbarrier_wait(const TracedAccess& access);
// An arrival, or bytes that are expected or have landed.
[[nodiscard]] bool is_mbarrier_change(const TracedAccess& access);

// All take steps. The one that should come first is `earlier`.
class AsynchronousLacks {
 public:
  AsynchronousLacks(const Narrator& narrator, const Timeline& timeline) : narrator_{narrator}, timeline_{timeline} {}

  [[nodiscard]] Lack grid_wait(int one, int other) const;
  [[nodiscard]] Lack copy_wait(int copy, int later) const;
  // Empty if the later one is no bulk copy, or the earlier is one too.
  [[nodiscard]] std::optional<Lack> proxy_fence(int earlier, int later) const;
  [[nodiscard]] bool has_proxy_fence(int earlier, int later) const;
  // Whether a copy has filled the place before, so that a racing read may be meant for that one.
  [[nodiscard]] bool refills(int copy) const;
  // A wait that returned before the phase that the earlier step's thread goes on to signal.
  [[nodiscard]] std::optional<Lack> right_phase(int earlier, int later) const;
  // What would put an unspecified race beyond doubt.
  [[nodiscard]] Lack certainty(int earlier, int later) const;

 private:
  [[nodiscard]] const TracedAccess& access(int step) const { return *timeline_.access_at(step); }
  [[nodiscard]] LanePosition at(int step) const { return timeline_.steps[step].at; }
  [[nodiscard]] std::string line(int step) const { return narrator_.place(at(step)).brief(); }
  [[nodiscard]] bool is_cpp(int step) const { return narrator_.language(at(step)) == Language::cpp; }
  // The nearest step of the thread, in one direction, that is such an access; negative for none.
  template <typename Is>
  [[nodiscard]] int nearest(int step, int direction, const Is& is) const;

  const Narrator& narrator_;
  const Timeline& timeline_;
};

}  // namespace dogcat::diagnose
