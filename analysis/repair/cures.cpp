#include "analysis/repair/cures.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "analysis/diagnose/violations.hpp"
#include "analysis/model/explored.hpp"
#include "analysis/repair/trials.hpp"
#include "litmus/ir/grid_order.hpp"
#include "litmus/support/error.hpp"
#include "litmus/support/text.hpp"

namespace dogcat::repair {
namespace {

using exploration::Exploration;
using model::Verdicts;

constexpr std::size_t most_cures = 3;
constexpr int most_rebuilds = 8;
constexpr int searches_allowed = 12;  // of the checker's whole limit

Treatment of_kinds(const std::vector<Remedy>& remedies, std::initializer_list<Remedy::Kind> kinds) {
  Treatment chosen;
  for (const Remedy& remedy : remedies) {
    if (std::ranges::count(kinds, remedy.kind) > 0) chosen.push_back(&remedy);
  }
  return chosen;
}

std::int64_t cost_of(const Treatment& treatment) {
  return std::transform_reduce(treatment.begin(), treatment.end(), std::int64_t{0}, std::plus{},
                               std::mem_fn(&Remedy::cost));
}

std::string result_words(const Verdicts& fixed) {
  const Exploration& found = *fixed.findings().exploration;
  const Test& test = fixed.test();
  const std::string outcome = !test.has_condition()                   ? ""
                              : test.quantifier == Quantifier::exists ? "the outcome is forbidden"
                                                                      : "the claim holds";
  if (!found.saw_every_violation || (test.has_condition() && fixed.answer() == Answer::undecided)) {
    return fmt::format("{} was found, but that is no proof: {}",
                       found.races.empty() ? "nothing wrong" : "no bad outcome or hang",
                       join(fixed.findings().caveats, "; "));
  }
  if (!found.races.empty())
    return fmt::format("{}{}nothing hangs, but a data race remains", outcome, outcome.empty() ? "" : " and ");
  return fmt::format("{}{}nothing races, faults or hangs", outcome, outcome.empty() ? "" : ", and ");
}

// A medium, and what running its marked workload showed.
struct Bench {
  std::unique_ptr<Medium> medium;
  std::shared_ptr<const Workload> workload;
  CodeUsage usage;
};

class CureSearch {
 public:
  CureSearch(const Verdicts& unfixed, const Compile& compile)
      : unfixed_{unfixed},
        test_{unfixed.test()},
        compile_{compile},
        request_{model::exploration_request(unfixed.program())} {
    request_.is_target = [&](const Outcome& outcome) { return unfixed.condition().is_target(outcome); };
    steps_left_ = searches_allowed * request_.steps;
  }

  Cures run() && {
    const Exploration& found = *unfixed_.findings().exploration;
    std::vector<Goal> goals{Goal::everything};
    // A litmus test may race on purpose, as when it reads the data whether or not it saw the flag.
    if (test_.launches.empty() && !meets(Goal::but_races, found)) goals.push_back(Goal::but_races);
    for (const Goal goal : goals) {
      for (const bool splits : {false, true}) {
        for (const Order order : {Order::acq_rel, Order::sc}) {
          if (cures_.empty() && steps_left_ > 0) search(bench(splits), goal, order);
        }
      }
    }
    Cures result{.remark = cures_.empty() ? why_none() : ""};
    for (auto& [cost, cure] : cures_) result.cures.push_back(std::move(cure));
    return result;
  }

 private:
  const Bench& bench(bool splits) {
    const auto [known, is_new] = benches_.try_emplace(splits);
    Bench& made = known->second;
    if (!is_new) return made;
    if (test_.is_compiled() && (test_.sources.empty() || !test_.sources.front().is_ptx()))
      made.medium = cpp_medium(test_, compile_, splits);
    if (!made.medium && !splits) made.medium = test_.is_compiled() ? ptx_medium(test_) : table_medium(test_);
    if (!made.medium) return made;
    made.workload = std::make_shared<const Workload>(made.medium->marked());
    exploration::Request any_outcome = request_;
    any_outcome.is_target = [](const Outcome& /*outcome*/) { return true; };
    any_outcome.stops_at_violation = true;
    try {
      made.usage = usage_of(explore(made.workload, any_outcome));
    } catch (const Unsupported&) {
      made.medium = nullptr;
    }
    return made;
  }

  void search(const Bench& bench, Goal goal, Order fence_order) {
    using enum Remedy::Kind;
    if (!bench.medium) return;
    const Remedies remedies =
        find_remedies(*bench.medium, *bench.workload, bench.usage, {goal == Goal::but_races, fence_order});
    if (fence_order == Order::sc && of_kinds(remedies.all, {fence}).empty()) return;
    Trials trials{*bench.workload, request_, goal, steps_left_};
    const auto attempt = [&](const Treatment& pool) { return offer_from(pool, trials, *bench.medium, goal); };
    const bool orders = attempt(of_kinds(remedies.all, {correction, order, wait, fence}));
    if (orders) attempt(of_kinds(remedies.all, {correction, wait, fence}));
    if (attempt(of_kinds(remedies.all, {barrier})) || orders) return;
    if (attempt(of_kinds(remedies.all, {correction, order, wait, fence, strong_access}))) return;
    if (attempt(of_kinds(remedies.all, {correction, order, wait, fence, barrier, strong_access}))) return;
    for (const Remedy& joint : remedies.joint_barriers) {
      Treatment pool = of_kinds(remedies.all, {correction, order, wait, fence});
      pool.push_back(&joint);
      if (attempt(pool)) return;
    }
  }

  // Returns whether the pool holds a cure. One that fails its check gives way to the next best.
  bool offer_from(Treatment pool, Trials& trials, const Medium& medium, Goal goal) {
    while (cures_.size() < most_cures && rebuilds_ < most_rebuilds) {
      const std::optional<Treatment> least = trials.least_of(pool);
      if (!least) return false;
      const Treatment cheaper = trials.cheapened(*least);
      const bool offered = offer(cheaper, medium, goal);
      // A narrower fence or barrier may do only for this launch's size.
      const bool is_narrowed = cost_of(cheaper) < cost_of(*least);
      if ((is_narrowed || !offered) && offer(*least, medium, goal)) return true;
      if (offered) return true;
      std::erase(pool, least->back());
    }
    return false;
  }

  bool offer(Treatment treatment, const Medium& medium, Goal goal) {
    std::ranges::sort(treatment, {}, [](const Remedy* remedy) { return remedy->rewrite.patches.back(); });
    Cure cure;
    std::vector<Patch> patches;
    for (const Remedy* remedy : treatment) {
      for (const std::string_view words : split(remedy->rewrite.words, '\n')) cure.changes.emplace_back(words);
      patches.insert(patches.end(), remedy->rewrite.patches.begin(), remedy->rewrite.patches.end());
    }
    cure.diff = medium.diff(patches);
    const auto [known, is_new] = offered_.try_emplace({goal, cure.diff}, false);
    if (!is_new || cures_.size() == most_cures) return known->second;
    ++rebuilds_;
    try {
      cure.rebuilt = medium.rebuild(patches);
      const Verdicts fixed{cure.rebuilt.test};
      if (!fixed.findings().exploration || fixed.target() || !meets(goal, *fixed.findings().exploration)) return false;
      cure.checked = fmt::format("Checked by {}: {}.", medium.how_rebuilt(), result_words(fixed));
    } catch (const InputError&) {
      return false;
    }
    cures_.emplace(cost_of(treatment), std::move(cure));
    return known->second = true;
  }

  [[nodiscard]] std::string why_none() const {
    const model::Findings& findings = unfixed_.findings();
    const Exploration& found = *findings.exploration;
    if (steps_left_ <= 0) return "No fix was found before the search reached its limit. A smaller launch may show one.";
    if (rebuilds_ > 0) return "No fix was found: the changes that seemed to help did not, once they were compiled.";
    const auto is_target = [&](const Outcome& outcome) { return unfixed_.condition().is_target(outcome); };
    if (!diagnose::has_violation(found) && findings.complete && std::ranges::all_of(findings.allowed, is_target)) {
      return "No ordering can help: every execution gives the outcome, so the mistake is in what the code computes.";
    }
    if (!diagnose::has_violation(found) && findings.sequential.contains(*unfixed_.target())) {
      return "No ordering can help: the threads need only take turns to give the outcome, and no barrier that was "
             "tried keeps them from it.";
    }
    if (meets(Goal::but_races, found) && test_.launches.empty()) {
      return "The outcome is already forbidden. A data race remains, which no fence, wait, order, scope or barrier "
             "that was "
             "tried removes.";
    }
    return "No fence, wait, order, scope or barrier that was tried cures it: the code itself must change.";
  }

  const Verdicts& unfixed_;
  const Test& test_;
  const Compile& compile_;
  exploration::Request request_;
  std::int64_t steps_left_ = 0;
  int rebuilds_ = 0;
  std::map<bool, Bench> benches_;
  std::map<std::pair<Goal, std::string>, bool> offered_;
  std::multimap<std::int64_t, Cure> cures_;
};

}  // namespace

bool suits_cures(const Test& test) {
  const auto is_asynchronous = [](const Instruction& one) {
    return one.opcode == Opcode::asynchronous || one.barrier_kind == BarrierKind::cluster;
  };
  return test.is_compiled() || shares_a_gpu(submissions_of(test)) ||
         std::ranges::any_of(test.threads,
                             [&](const Thread& one) { return std::ranges::any_of(one.code, is_asynchronous); });
}

Cures find_cures(const Verdicts& verdicts, const Compile& compile) {
  const model::Findings& findings = verdicts.findings();
  if (!findings.exploration) return {.remark = "Not checked: " + findings.silence + "."};
  if (!meets(Goal::everything, *findings.exploration)) return CureSearch{verdicts, compile}.run();
  if (verdicts.answer() == Answer::vacuous) return {.remark = "The test itself needs mending: " + verdicts.vacuity()};
  const bool is_proved = findings.exploration->saw_every_violation &&
                         (!verdicts.test().has_condition() || verdicts.answer() == Answer::forbidden);
  if (is_proved) return {.remark = "Nothing to fix: " + result_words(verdicts) + "."};
  return {.remark = "Undecided: nothing wrong was found, but that is no proof: " + join(findings.caveats, "; ") + "."};
}

}  // namespace dogcat::repair
