#include "analysis/grading/controls.hpp"

#include <optional>

namespace dogcat {
namespace {

constexpr std::size_t most_steps_tried = 8;
constexpr std::size_t most_swaps_tried = 24;

std::optional<Judge> judge_within_limits(const Test& twin) {
  const Judge judge{twin};
  return judge.answer() == Answer::unchecked ? std::nullopt : std::optional{judge};
}

// It shows that the test would notice the smallest fault, and not only the loss of all its ordering.
std::optional<JudgedControl> one_step_control(const Test& test, Scopes scopes) {
  std::vector<Control> twins = one_step_twins(test, scopes);
  for (std::size_t index = 0; index < twins.size() && index < most_steps_tried; ++index) {
    const std::optional<Judge> judge = judge_within_limits(twins[index].test);
    if (judge && judge->target_allowed() == true) return JudgedControl{std::move(twins[index]), *judge};
  }
  return std::nullopt;
}

}  // namespace

bool needs_control(const Test& test, const Judge& judge) {
  const bool past_limits = judge.answer() == Answer::unchecked || judge.answer() == Answer::undecided;
  if (past_limits && !test.is_compiled()) return false;
  return test.quantifier != Quantifier::exists || judge.target_allowed() == false;
}

std::vector<JudgedControl> choose_controls(const Test& test, const Judge& test_judge, Scopes scopes) {
  std::vector<JudgedControl> chosen;
  if (test.has_cpp_bodies()) return chosen;
  // Where the model allows the outcome already, it cannot say which step matters.
  if (test_judge.target_allowed() == false) {
    if (std::optional<JudgedControl> control = one_step_control(test, scopes)) chosen.push_back(std::move(*control));
  }
  // Each is a kernel to compile, and seldom needed after the first.
  const std::size_t most_weakened = chosen.empty() ? 3 : 2;
  for (Control& twin : weakened_twins(test)) {
    if (chosen.size() == most_weakened) break;
    if (!chosen.empty() && chosen.front().control.test.threads == twin.test.threads) continue;
    const std::optional<Judge> judge = judge_within_limits(twin.test);
    if (judge && judge->target_allowed() != false) chosen.push_back({std::move(twin), *judge});
  }
  std::vector<Control> swapped = swapped_twins(test);
  for (std::size_t index = 0; index < swapped.size() && index < most_swaps_tried; ++index) {
    const std::optional<Judge> judge = judge_within_limits(swapped[index].test);
    if (!judge || !judge->target_sequential()) continue;
    chosen.push_back({swapped[index], *judge});
    // With two threads, the other one fits between any two accesses. A fence changes no sequential outcome.
    if (test.threads.size() > 2) chosen.push_back({held_apart(test, swapped[index]), *judge});
    break;
  }
  return chosen;
}

}  // namespace dogcat
