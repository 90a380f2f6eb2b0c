#include "harness/campaign/test_run.hpp"

#include <algorithm>

#include "analysis/grading/status.hpp"
#include "harness/tuning/shape.hpp"
#include "litmus/syntax/printer.hpp"

namespace dogcat {
namespace {

constexpr std::size_t remembered_entries = 24;

double chance_per_iteration(const Yield& yield) {
  return yield.iterations == 0 ? 0 : static_cast<double>(yield.sightings) / static_cast<double>(yield.iterations);
}

// How often the test would show its outcome within `effort`, were it as weak as the control.
double foreseen_sightings(const Yield& control, const Effort& effort) {
  const double chance = chance_per_iteration(control);
  const double by_time =
      std::max(control.rate() * effort.time.count(), chance * static_cast<double>(effort.least_iterations));
  return std::min(by_time, chance * static_cast<double>(effort.iterations));
}

// A swapped control fires when the other threads run, in any order, between the two accesses that changed places.
StressSettings wide_window(const Test& test, const Test& twin) {
  StressSettings stress{{"jitter", 1500}};
  for (std::size_t thread = 0; thread < test.threads.size(); ++thread) {
    const std::string name = "P" + std::to_string(thread);
    if (test.threads[thread] != twin.threads[thread]) stress[name + ".gap"] = 1000;
  }
  return stress;
}

}  // namespace

TestResult describe_test(const Test& test) {
  return {.name = test.name,
          .description = test.description,
          .file = test.file,
          .hash = hash_test(test),
          .source = print_test(test),
          .condition = to_string(test.quantifier) + " " + print_formula(test, test.condition),
          .shape = shape_of(test),
          .params = test.params};
}

TestRun::TestRun(const Test& test, PreparedTest prepared, Profile& experience, std::optional<StressSettings> replay,
                 std::uint64_t seed)
    : test_{&test},
      shape_{shape_of(test)},
      judge_{prepared.judge},
      audit_{std::move(prepared.audit)},
      is_folded_{prepared.executable->is_folded()},
      experience_{&experience},
      replay_{std::move(replay)},
      sampler_{std::move(prepared.executable), judge_, experience, shape_, seed},
      seed_{seed},
      spare_controls_{std::move(prepared.spare_controls)} {
  sampler_.watch_for_hangs();
  add_controls(std::move(prepared.controls));
}

void TestRun::add_controls(std::vector<PreparedControl> controls) {
  for (PreparedControl& control : controls) {
    const std::string shape = shape_of(control.twin.control.test);
    controls_.push_back({std::move(control.twin.control),
                         Sampler{std::move(control.executable), control.twin.judge, *experience_, shape, ++seed_}});
    const Control& twin = controls_.back().control;
    if (twin.kind == ControlKind::swapped) controls_.back().sampler.suggest(wide_window(*test_, twin.test));
  }
}

bool TestRun::add_spare_controls() {
  std::optional<std::vector<PreparedControl>> spares = spare_controls_();
  awaits_spares_ = !spares;
  if (!spares) return false;
  spare_controls_ = nullptr;
  add_controls(std::move(*spares));
  return true;
}

void TestRun::run(const Effort& effort, Seconds control_patience, const Interruption& interrupted) {
  // Spares that came late may do better than a control that barely fired.
  if (stress_ && awaits_spares_ && expected_sightings() < least_expected_sightings && add_spare_controls()) {
    stress_.reset();
    sampler_.forget_followed();
  }
  if (!controls_.empty() && !stress_) find_control(effort, control_patience, interrupted);
  if (replay_ || stress_) {
    sampler_.follow(replay_ ? *replay_ : stress_->stress, !replay_, effort, interrupted);
  } else {
    sampler_.tune(effort, interrupted);
  }
  remember(sampler_);
}

std::optional<Trial> TestRun::control_setting(const Sampler& control) const {
  if (control.total().sightings == 0) return std::nullopt;
  return replay_ ? Trial{*replay_, control.followed()} : *control.tuner().best();
}

// Each control gets a short turn, the most telling first, until one fires often enough. Turns double while none does.
void TestRun::find_control(const Effort& effort, Seconds patience, const Interruption& interrupted) {
  constexpr double comfortable_sightings = 100;
  auto start = std::chrono::steady_clock::now();
  Seconds turn = std::min(std::clamp(effort.time / 4, Seconds{0.01}, Seconds{0.04}),
                          patience / static_cast<double>(controls_.size()));
  double best_foreseen = 0;
  for (bool first_turns = true; best_foreseen < comfortable_sightings; first_turns = false, turn *= 2) {
    for (std::size_t index = 0; index < controls_.size() && best_foreseen < comfortable_sightings; ++index) {
      const Seconds left = patience - (std::chrono::steady_clock::now() - start);
      if ((!first_turns && left <= Seconds{0}) || interrupted()) return;
      const Effort slice{first_turns ? turn : std::min(turn, left)};
      replay_ ? controls_[index].sampler.follow(*replay_, false, slice, interrupted)
              : controls_[index].sampler.tune(slice, interrupted);
      if (spare_controls_ && static_cast<double>(controls_[index].sampler.total().sightings) < comfortable_sightings) {
        const auto compiling = std::chrono::steady_clock::now();
        add_spare_controls();
        start += std::chrono::steady_clock::now() - compiling;
      }
      const Sampler& control = controls_[index].sampler;
      const std::optional<Trial> setting = control_setting(control);
      if (!setting) continue;
      // A handful of sightings may be one lucky warp.
      const double foreseen =
          std::min(foreseen_sightings(setting->yield, effort), static_cast<double>(control.total().sightings));
      if (foreseen > best_foreseen) {
        best_foreseen = foreseen;
        chosen_ = index;
        stress_ = setting;
      }
      if (controls_[index].control.kind == ControlKind::weakened) remember(control);
    }
    // The spares are likelier to fire than a second turn.
    if (awaits_spares_) return;
    // Every iteration of the control shows the outcome, or nearly: only more iterations of the test could help.
    if (stress_ && chance_per_iteration(stress_->yield) > 0.01) return;
  }
}

void TestRun::remember(const Sampler& sampler) {
  const Trial* best = sampler.tuner().best();
  if (best != nullptr)
    experience_->add(shape_, {sampler.tuner().abridge(best->stress), best->yield.rate()}, remembered_entries);
}

double TestRun::expected_sightings() const {
  return stress_ ? chance_per_iteration(stress_->yield) * static_cast<double>(sampler_.followed().iterations) : 0;
}

bool TestRun::wants_more_time() const {
  if (exhausted() || (audit_ && audit_->state == Audit::State::changed)) return false;
  if (judge_.answer() == Answer::vacuous) return false;
  const Histogram& seen = sampler_.histogram();
  const bool control_is_weak = !controls_.empty() && expected_sightings() < least_expected_sightings;
  const bool filter_unmet =
      test_->filter && std::ranges::none_of(seen, [&](const auto& entry) { return judge_.counts(entry.first); });
  return (control_is_weak || filter_unmet) && result().status == Status::inconclusive;
}

Standing TestRun::standing(std::uint64_t default_iterations) const {
  constexpr std::uint64_t clear_sightings = 100;
  constexpr Seconds tuning_time{0.5};
  const Yield& total = sampler_.total();
  if (total.sightings > 0) {
    const bool is_clear = total.sightings >= clear_sightings && total.seconds >= tuning_time.count();
    return is_clear || total.sightings >= enough_sightings ? Standing::shown : Standing::rare;
  }
  if (!needs_control(*test_, judge_)) return Standing::silent;
  if (!controls_.empty() && expected_sightings() < least_expected_sightings) return Standing::unguarded;
  const bool ran_enough = total.iterations >= default_iterations && total.seconds >= least_default_time.count();
  return ran_enough ? Standing::guarded : Standing::guarding;
}

TestResult TestRun::result() const {
  TestResult result = describe_test(*test_);
  result.iterations = sampler_.total().iterations;
  result.rounds = sampler_.rounds();
  result.seconds = sampler_.total().seconds;
  result.target.warps = sampler_.total().warps;
  result.target.first_seconds = sampler_.first_seconds();
  result.audit = audit_;
  result.hang = sampler_.hang();
  result.replayed = replay_.has_value();
  const Trial* best = sampler_.tuner().best();
  result.stress = sampler_.tuner().abridge(replay_           ? *replay_
                                           : best != nullptr ? best->stress
                                           : stress_         ? stress_->stress
                                                             : StressSettings{});

  if (!controls_.empty()) {
    const auto& [control, sampler] = controls_[chosen_];
    result.control = {.kind = control.kind,
                      .change = control.change,
                      .source = print_test(control.test),
                      .iterations = sampler.total().iterations,
                      .count = sampler.total().sightings,
                      .seconds = sampler.total().seconds};
    if (stress_) result.control->stress = sampler.tuner().abridge(stress_->stress);
  }
  grade_result(*test_, judge_, sampler_.histogram(), expected_sightings(), result);
  if (sampler_.full() && result.status != Status::fail) {
    result.status = Status::inconclusive;
    result.reason =
        "it was stopped early, with more distinct outcomes than a histogram can hold; observe fewer or coarser values";
  }
  result.folded = is_folded_;
  if (is_folded_)
    result.reason += (result.reason.empty() ? "" : "; ") + std::string{"folded: one GPU played all of its GPUs"};
  return result;
}

}  // namespace dogcat
