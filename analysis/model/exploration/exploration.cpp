#include "analysis/model/exploration/exploration.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "analysis/model/exploration/conclusions.hpp"
#include "analysis/model/exploration/scheduler.hpp"

namespace dogcat::exploration {
namespace {

constexpr int largest_repeat_bound = 512;
constexpr std::array stalenesses{1.0, 0.0, 0.5, 0.1, 0.0, 0.02};
constexpr int samples_before_searching = 24;

enum class Aim : std::uint8_t { violations, outcomes };

// First finds the races, hangs and faults, for which most reads can stay fixed; then the outcomes.
class Explorer {
 public:
  Explorer(const std::shared_ptr<const Workload>& workload, const Request& request, bool is_kind)
      : request_{request}, code_{*workload}, run_{code_, budget_}, found_{.workload = workload} {
    run_.plan = {.varied = request.takes_shortcuts ? code_.phase_reads : read_origins,
                 .takes_shortcuts = request.takes_shortcuts,
                 .is_kind = is_kind};
  }

  [[nodiscard]] bool met_silence() const { return run_.met_silence; }

  Exploration run() {
    found_.can_wait = code_.can_wait;
    const bool ended = within(60, [&] {
      search_without_overlap();
      search(Aim::violations);
    });
    found_.saw_every_violation = ended && run_.lessons.gaps.empty();
    add_caveats(run_.lessons.gaps);
    const bool outcomes_vary = run_.lessons.in_outcome != 0 || (run_.lessons.outcome_could_tear && request_.tears);
    if ((!ended || outcomes_vary) && !found_.target && !has_said_enough()) {
      within(ended ? 10 : 25, [&] { sample(ended ? samples_before_searching : std::numeric_limits<int>::max()); });
    }
    const bool is_enough = (request_.stops_at_target && found_.target) || has_said_enough();
    const bool ended_again = ended && !is_enough && (!outcomes_vary || within(30, [&] { search(Aim::outcomes); }));
    found_.saw_every_outcome = ended_again && run_.lessons.gaps.empty() && run_.lessons.outcome_gaps.empty();
    add_caveats(run_.lessons.gaps);
    add_caveats(run_.lessons.outcome_gaps);
    found_.met_unusual_float = run_.lessons.met_nan;
    found_.steered_by_clock = run_.lessons.steered_by_clock;
    if (run_.lessons.met_undefined) {
      std::ranges::set_difference(found_.outcomes, run_.lessons.defined,
                                  std::inserter(found_.undefined, found_.undefined.end()));
    }
    if (!ended_again) {
      found_.caveats.insert(fmt::format("the search stopped after {} execution{}, so there may be {}",
                                        found_.executions, found_.executions == 1 ? "" : "s",
                                        ended ? "other outcomes" : "other outcomes, races and hangs"));
    }
    return std::move(found_);
  }

 private:
  void add_caveats(const std::set<std::string_view>& gaps) {
    for (const std::string_view gap : gaps) found_.caveats.emplace(gap);
  }

  // Whether the work ended within its share of the steps.
  template <typename Work>
  bool within(int percent, const Work& work) {
    budget_ = model::Budget{request_.steps / 100 * percent};
    bool ended = true;
    try {
      work();
    } catch (const model::OutOfBudget&) {
      ended = false;
    }
    found_.steps += budget_.spent();
    if (!ended && found_.executions == 0) salvage();
    return ended;
  }

  void salvage() {
    budget_ = model::Budget{request_.steps / 10};
    try {
      conclude_races(run_, found_);
    } catch (const model::OutOfBudget&) {
      found_.steps += budget_.spent();
    }
  }

  [[nodiscard]] bool has_violation() const { return !found_.races.empty() || found_.hang || !found_.faults.empty(); }

  [[nodiscard]] bool has_said_enough() const {
    return request_.lists_no_more && (found_.target || (request_.stops_at_violation && has_violation()));
  }

  void execute() {
    const std::int64_t spent = budget_.spent();
    run_to_the_end(run_);
    draw_conclusions(run_, request_, found_);
    ++found_.executions;
    longest_run_ = std::max(longest_run_, budget_.spent() - spent);
    if (has_said_enough()) throw model::OutOfBudget{};
  }

  // Returns whether the plan has changed, so that the search must begin again.
  bool learn(Aim aim) {
    Plan& plan = run_.plan;
    const Lessons& lessons = run_.lessons;
    const Origins varied = plan.varied | lessons.must_vary | (aim == Aim::outcomes ? lessons.in_outcome : 0);
    const bool changed = (varied & read_origins) != plan.varied || (lessons.suspects & ~plan.suspects) != 0 ||
                         lessons.keeps_rounds != plan.keeps_rounds ||
                         (lessons.needs_every_source && plan.skips_like_sources);
    plan.skips_like_sources = !lessons.needs_every_source;
    plan.varied = varied & read_origins;
    plan.suspects |= lessons.suspects;
    plan.keeps_rounds = lessons.keeps_rounds;
    return std::exchange(run_.lessons.has_new_piece, false) || changed;
  }

  // Simple executions first: few rounds of a loop, and whole values.
  bool widen(Aim aim) {
    Plan& plan = run_.plan;
    Lessons& lessons = run_.lessons;
    if (std::exchange(lessons.met_bound, false)) {
      if (plan.repeat_bound < largest_repeat_bound) {
        plan.repeat_bound *= 4;
        return true;
      }
      lessons.gaps.insert("a spin that counts or changes memory was followed for only some hundred rounds");
    }
    const bool could_tear = lessons.could_tear || (aim == Aim::outcomes && lessons.outcome_could_tear);
    return could_tear && request_.tears && !std::exchange(plan.tears, true);
  }

  void search(Aim aim) {
    learn(aim);
    do {
      run_.decisions.clear();
      for (bool more = true; more;) {
        execute();
        if (request_.stops_at_target && found_.target) throw model::OutOfBudget{};
        const bool is_answered =
            aim == Aim::outcomes ? found_.target.has_value() : request_.stops_at_violation && has_violation();
        // What is left only adds to a list.
        if (is_answered && request_.takes_shortcuts) {
          budget_.lower_to(request_.steps / (aim == Aim::outcomes ? 60 : 12) + 4 * longest_run_);
        }
        if (learn(aim)) {
          run_.decisions.clear();
        } else {
          more = advance(run_.decisions);
        }
      }
    } while (widen(aim));
  }

  // A grid that waits for its dependent hangs unless the two overlap.
  void search_without_overlap() {
    const bool has_dependent = std::ranges::any_of(code_.workload.submissions, &Submission::dependent);
    if (!has_dependent || std::ranges::none_of(code_.kernels, &KernelCode::has_loops)) return;
    run_.plan.dependents_overlap = false;
    try {
      search(Aim::violations);
    } catch (const model::OutOfBudget&) {
      run_.plan.dependents_overlap = true;
      throw;
    }
    run_.plan.dependents_overlap = true;
  }

  // A search in depth changes the last decisions first, and may never come to the one that matters.
  void sample(int count) {
    const Plan plan = run_.plan;
    const auto restore = [&] { run_.plan = plan; };
    try {
      for (int index = 0; index < count && !found_.target; ++index) {
        run_.plan.varied |= (run_.lessons.in_outcome | run_.lessons.must_vary) & read_origins;
        run_.plan.staleness = stalenesses[index % stalenesses.size()];
        run_.decisions.clear();
        execute();
        if (request_.stops_at_violation && has_violation()) budget_.lower_to(request_.steps / 20 + 4 * longest_run_);
      }
    } catch (const model::OutOfBudget&) {
      restore();
      throw;
    }
    restore();
  }

  const Request& request_;
  WorkloadCode code_;
  model::Budget budget_{0};
  Run run_;
  Exploration found_;
  std::int64_t longest_run_ = 0;
};

// What only the strict reading finds is unspecified.
Exploration with_open_questions(Exploration kind, const Exploration& strict) {
  const auto instructions = [](const DataRace& race) {
    return std::minmax({race.trace->accesses[race.first].operation.instruction,
                        race.trace->accesses[race.second].operation.instruction});
  };
  const std::size_t sure_races = kind.races.size();
  for (DataRace race : strict.races) {
    if (std::ranges::count(kind.races, instructions(race), instructions) > 0) continue;
    race.kind = RaceKind::unspecified;
    kind.races.push_back(std::move(race));
  }
  kind.executions += strict.executions;
  kind.steps += strict.steps;
  if (kind.races.size() == sure_races && kind.target == strict.target) return kind;
  std::ranges::set_difference(strict.outcomes, kind.outcomes, std::inserter(kind.open, kind.open.end()));
  kind.saw_every_outcome &= strict.saw_every_outcome;
  return kind;
}

}  // namespace

Exploration explore(const std::shared_ptr<const Workload>& workload, const Request& request) {
  Explorer explorer{workload, request, false};
  Exploration strict = explorer.run();
  if (!explorer.met_silence() || strict.races.empty()) return strict;
  return with_open_questions(Explorer{workload, request, true}.run(), strict);
}

}  // namespace dogcat::exploration
