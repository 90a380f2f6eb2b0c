// outcome.hpp: what one iteration of a test leaves behind.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "litmus/ir/test.hpp"

namespace dogcat {

inline constexpr int max_threads = 32;  // the width of Outcome::timed_out

struct Outcome {
  std::vector<Value> values;    // in the order of observables(test)
  std::uint32_t timed_out = 0;  // bit t: a spin of thread t ran out, and the thread stopped there
  // Of whole kernels on a GPU: the place at which the first thread stopped, and whether by a trap rather than a spin.
  // The words belong to what ran the test.
  std::string_view stop;
  bool trapped = false;
  // That is wrong only beside a confirmed hang, since a slow spin ends so too.
  [[nodiscard]] bool stopped_in_loop() const { return !stop.empty() && !trapped; }
  auto operator<=>(const Outcome&) const = default;
};

using Histogram = std::map<Outcome, std::uint64_t>;

// All that the condition, the filter, `locations [...]` and the outcome names mention, each once: registers by thread
// and index, then locations.
[[nodiscard]] std::vector<Observable> observables(const Test& test);

[[nodiscard]] Type type_of(const Test& test, const Observable& observable);

// The type in which a comparison is made: that of its wider side, or of its left one.
[[nodiscard]] Type comparison_type(const Test& test, const Formula& comparison);

// "P1:r0", "x" or "x[3]".
[[nodiscard]] std::string name_of(const Test& test, const Observable& observable);

// "P0" for bit 0, and so on.
[[nodiscard]] std::vector<std::string> thread_names(std::uint32_t threads);

// Decides `hybrid(parts)` for the outcome being evaluated, which takes knowing what the test writes.
using HybridPredicate = std::function<bool(std::span<const Observable> parts)>;

// `order` is observables(test), passed in so that callers compute it once.
[[nodiscard]] bool evaluate(const Formula& formula, const Test& test, std::span<const Observable> order,
                            const Outcome& outcome, const HybridPredicate& is_hybrid);

}  // namespace dogcat
