#include "harness/campaign/test_run.hpp"

#include <algorithm>

#include "analysis/grading/status.hpp"
#include "harness/tuning/shape.hpp"
#include "litmus/syntax/printer.hpp"

namespace dogcat {
namespace {

constexpr std::size_t remembered_entries = 24;
constexpr double comfortable_sightings = 100;

// How often the test would show its outcome within `effort`, were it as weak as the control.
double foreseen_sightings(const Yield& control, const Effort& effort) {
  const double chance = control.share();
  const double by_time =
      std::max(control.rate() * effort.time.count(), chance * static_cast<double>(effort.least_iterations));
  return std::min(by_time, chance * static_cast<double>(effort.iterations));
}

// It has hardly fired, or would not within the iterations that the test is to have.
bool is_faint(const Yield& control, const Effort& effort) {
  return std::min(static_cast<double>(control.sightings), control.share() * static_cast<double>(effort.iterations)) <
         comfortable_sightings;
}

// A swapped control fires when the other threads run, in any order, between the two accesses that changed places.
StressSettings wide_window(const Test& test, const Test& twin, int jitter, int gap) {
  StressSettings stress{{"jitter", jitter}};
  for (std::size_t thread = 0; thread < test.threads.size(); ++thread) {
    const std::string name = "P" + std::to_string(thread);
    if (test.threads[thread] != twin.threads[thread]) stress[name + ".gap"] = gap;
  }
  return stress;
}

// A control that has lost a release fires while the reader is early. But a lost acquire shows only to a reader that
// comes late, and has the old data in its cache. Empty if the thread reads no global memory.
std::optional<StressSettings> late_reader(const Test& test, std::size_t thread) {
  const std::string name = "P" + std::to_string(thread);
  StressSettings stress;
  for (const Instruction& step : test.threads[thread].code) {
    if (step.reads() && test.locations[step.address.location].space == Space::global)
      stress[name + ".warm_L" + std::to_string(step.address.location)] = 1;
  }
  if (stress.empty()) return std::nullopt;
  stress.insert({{name + ".delay", 4000}, {"quiet_poll", 1}, {"blocks_per_sm", 1}, {"instances", 32}});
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
  if (controls_.empty()) return;
  for (std::size_t thread = 0; thread < test.threads.size(); ++thread) {
    if (const std::optional<StressSettings> stress = late_reader(test, thread)) sampler_.suggest(*stress);
  }
}

void TestRun::add_controls(std::vector<PreparedControl> controls) {
  for (PreparedControl& control : controls) {
    const std::string shape = shape_of(control.twin.control.test);
    controls_.push_back({std::move(control.twin.control),
                         Sampler{std::move(control.executable), control.twin.judge, *experience_, shape, ++seed_}});
    const Control& twin = controls_.back().control;
    if (twin.kind != ControlKind::swapped) continue;
    // The wider has room for the others' fences. The narrower, which is tried first, makes more iterations.
    controls_.back().sampler.suggest(wide_window(*test_, twin.test, 6000, 4000));
    controls_.back().sampler.suggest(wide_window(*test_, twin.test, 1500, 1000));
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
  if (!controls_.empty() && !stress_) {
    find_control(effort, control_patience, interrupted);
    // A more telling control that fired too seldom still knows where a small fault would show.
    for (std::size_t index = chosen_; index-- > 0;) {
      if (const Trial* best = controls_[index].sampler.tuner().best()) sampler_.suggest(best->stress);
    }
  }
  if (replay_ || stress_) {
    sampler_.follow(replay_ ? *replay_ : stress_->stress, straying_share(effort), effort, interrupted);
  } else {
    sampler_.tune(effort, interrupted);
  }
  remember(sampler_);
}

// A coarse control fires under almost any setting, so its own says little about where a smaller fault would show.
double TestRun::straying_share(const Effort& effort) const {
  if (replay_) return 0;
  return chosen_ > 0 && stress_ && !is_faint(stress_->yield, effort) ? 0.75 : 0.25;
}

std::optional<Trial> TestRun::control_setting(const Sampler& control) const {
  if (control.total().sightings == 0) return std::nullopt;
  return replay_ ? Trial{*replay_, control.followed()} : *control.tuner().best();
}

// Each control gets a short turn, the most telling first, until one fires often enough. Turns double while none does.
void TestRun::find_control(const Effort& effort, Seconds patience, const Interruption& interrupted) {
  auto start = std::chrono::steady_clock::now();
  Seconds turn = std::min(std::clamp(effort.time / 4, Seconds{0.01}, Seconds{0.04}),
                          patience / static_cast<double>(controls_.size()));
  double best_foreseen = 0;
  for (bool first_turns = true; best_foreseen < comfortable_sightings; first_turns = false, turn *= 2) {
    for (std::size_t index = 0; index < controls_.size() && best_foreseen < comfortable_sightings; ++index) {
      const Seconds left = patience - (std::chrono::steady_clock::now() - start);
      if ((!first_turns && left <= Seconds{0}) || interrupted()) return;
      const Effort slice{first_turns ? turn : std::min(turn, left)};
      replay_ ? controls_[index].sampler.follow(*replay_, 0, slice, interrupted)
              : controls_[index].sampler.tune(slice, interrupted);
      if (spare_controls_ && index + 1 == controls_.size() && is_faint(controls_[index].sampler.total(), effort)) {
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
    if (stress_ && stress_->yield.share() > 0.01) return;
  }
}

void TestRun::remember(const Sampler& sampler) {
  const Trial* best = sampler.tuner().best();
  if (best != nullptr)
    experience_->add(shape_, {sampler.tuner().abridge(best->stress), best->yield.rate()}, remembered_entries);
}

double TestRun::expected_sightings() const {
  return stress_ ? stress_->yield.share() * static_cast<double>(sampler_.followed().iterations) : 0;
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
