#include "analysis/fix/fix.hpp"

#include <algorithm>
#include <map>
#include <numeric>
#include <set>
#include <utility>

#include "analysis/check/check_report.hpp"
#include "analysis/fix/barriers.hpp"
#include "analysis/fix/strengthen.hpp"
#include "analysis/model/verdicts.hpp"

namespace dogcat {
namespace {

using model::Depth;
using model::Verdicts;

constexpr std::size_t most_fixes = 256;
constexpr std::size_t most_barrier_places = 4096;
constexpr std::int64_t search_steps = 4 * model::essential_steps;
constexpr int steps_to_set_up_a_check = 2000;
constexpr int steps_to_try_a_barrier = 50'000;  // its interleavings too

bool at_most(const Strength& one, const Strength& other) {
  return std::equal(one.begin(), one.end(), other.begin(), std::less_equal{});
}

// Finds every minimal strength that suffices. Having found one, it looks again with each of its levels held lower.
class FixSearch {
 public:
  FixSearch(const Strengthenings& options, model::Budget& budget) : options_{options}, budget_{budget} {}

  // Whether the search ran to its end.
  bool run() {
    try {
      search_below(options_.strongest());
    } catch (const model::OutOfBudget&) {
      return false;
    }
    return true;
  }

  [[nodiscard]] const std::vector<Strength>& found() const { return found_; }

 private:
  bool suffices(const Strength& strength) {
    budget_.spend(std::ssize(too_weak_));
    const auto covers = [&](const Strength& known) { return at_most(strength, known); };
    if (std::any_of(too_weak_.begin(), too_weak_.end(), covers)) return false;
    try {
      const Verdicts verdicts{options_.apply(strength), Depth::outcomes};
      budget_.spend(steps_to_set_up_a_check + verdicts.findings().steps);
      if (verdicts.target_allowed() == false) return true;
    } catch (const model::PastLimits&) {
      throw model::OutOfBudget{};
    }
    too_weak_.push_back(strength);
    return false;
  }

  Strength minimize(Strength strength) {
    for (int& level : strength) {
      while (level > 0) {
        --level;
        if (suffices(strength)) continue;
        ++level;
        break;
      }
    }
    return strength;
  }

  void search_below(const Strength& ceiling) {
    budget_.spend(8 * std::ssize(ceiling) + std::ssize(found_));
    if (!searched_.insert(ceiling).second) return;
    auto known = std::find_if(found_.begin(), found_.end(), [&](const Strength& fix) { return at_most(fix, ceiling); });
    if (known == found_.end()) {
      if (!suffices(ceiling)) return;
      if (found_.size() == most_fixes) throw model::OutOfBudget{};
      known = found_.insert(found_.end(), minimize(ceiling));
    }
    const Strength fix = *known;
    for (std::size_t index = 0; index < fix.size(); ++index) {
      if (fix[index] == 0) continue;
      Strength lower = ceiling;
      lower[index] = fix[index] - 1;
      search_below(lower);
    }
  }

  const Strengthenings& options_;
  model::Budget& budget_;
  std::vector<Strength> found_;
  std::vector<Strength> too_weak_;
  std::set<Strength> searched_;
};

bool is_sequential(const Verdicts& verdicts) {
  return verdicts.target() && verdicts.verdict(*verdicts.target()) == Verdict::sequential;
}

std::string why_no_fix(const Verdicts& strongest) {
  if (!strongest.findings().silence.empty()) {
    return "No ordering can help: the model is silent, as " + strongest.findings().silence + ".";
  }
  if (!strongest.target())
    return "No fix could be proved: the checker's limits leave even the strongest one undecided.";
  if (strongest.grade(*strongest.target()).hybrid) {
    return "No ordering can help: the value moves in pieces. Move it with one scalar access, such as .b64 or .b128.";
  }
  return "No ordering can help: the outcome stays allowed with every access and fence at its strongest.";
}

std::string why_no_need(const Verdicts& verdicts) {
  if (verdicts.may_not_end()) {
    return "The outcome is already forbidden, but the test may not end. Liveness: " + liveness_text(verdicts) + ".";
  }
  return "Nothing to fix: the outcome is already forbidden.";
}

class Adviser {
 public:
  explicit Adviser(const Verdicts& unfixed) : unfixed_{unfixed} {}

  // Orders, scopes and fences, on top of the insertions.
  void strengthen(std::span<const Edit> insertions) {
    const Strengthenings options{unfixed_.test(), insertions};
    FixSearch search{options, budget_};
    complete_ &= search.run();
    std::set<std::string> seen;
    for (const Strength& strength : search.found()) {
      Fix fix{options.apply(strength), options.diff(strength)};
      if (!seen.insert(fix.diff).second || !is_sound(fix.test)) continue;
      fixes_.emplace(std::ssize(insertions) + std::reduce(strength.begin(), strength.end()), std::move(fix));
    }
  }

  // In as few kinds of block as will do.
  void add_barriers() {
    places_ = places_for_barriers(unfixed_.test(), most_barrier_places);
    try {
      for (std::size_t count = 1; count <= places_.size() && fixes_.empty(); ++count) try_barriers({}, 0, count);
      for (std::size_t kind = 0; kind < places_.size() && fixes_.empty(); ++kind) {
        for (const std::vector<Edit>& pair : pairs_of_barriers(places_[kind])) try_insertions(pair, kind, 1);
      }
    } catch (const model::OutOfBudget&) {
      complete_ = false;
    }
  }

  [[nodiscard]] bool has_answer() const { return !fixes_.empty() || !complete_; }

  Advice advice() && {
    Advice advice{.remark =
                      complete_ ? "" : "The search reached its limit, so there may be fixes that it did not find."};
    advice.fixes.reserve(fixes_.size());
    for (auto& [steps, fix] : fixes_) advice.fixes.push_back(std::move(fix));
    return advice;
  }

 private:
  // The search asks only about the outcome, which a deadlock would rule out as well.
  [[nodiscard]] bool is_sound(const Test& fixed) {
    try {
      const Verdicts verdicts{fixed};
      const auto hangs = [](const Verdicts& one) { return one.findings().liveness == model::Liveness::may_hang; };
      return verdicts.answer() == Answer::forbidden && (!hangs(verdicts) || hangs(unfixed_));
    } catch (const model::PastLimits&) {
      complete_ = false;
      return false;
    }
  }

  void try_barriers(const std::vector<Edit>& chosen, std::size_t first_kind, std::size_t more) {
    for (std::size_t kind = first_kind; kind + more <= places_.size() && more > 0; ++kind) {
      for (const NewBarrier& barrier : places_[kind]) {
        std::vector<Edit> insertions = chosen;
        insertions.insert(insertions.end(), barrier.begin(), barrier.end());
        try_insertions(insertions, kind, more);
      }
    }
  }

  void try_insertions(const std::vector<Edit>& insertions, std::size_t kind, std::size_t more) {
    const Verdicts verdicts{edited(unfixed_.test(), insertions), Depth::outcomes};
    budget_.spend(steps_to_try_a_barrier + verdicts.findings().steps);
    if (verdicts.findings().allowed.empty()) return;
    if (more > 1) {
      try_barriers(insertions, kind + 1, more - 1);
    } else if (!verdicts.target() || !is_sequential(Verdicts{verdicts.test()})) {
      strengthen(insertions);
    }
  }

  const Verdicts& unfixed_;
  model::Budget budget_{search_steps};
  std::vector<std::vector<NewBarrier>> places_;
  std::multimap<std::ptrdiff_t, Fix> fixes_;  // by their number of steps
  bool complete_ = true;
};

}  // namespace

Advice find_fixes(const Test& test) {
  const Verdicts verdicts{test};
  if (verdicts.answer() == Answer::vacuous) {
    return {.remark = "The test itself needs mending, as it rules the outcome out vacuously: " + verdicts.vacuity()};
  }
  if (verdicts.answer() == Answer::forbidden) return {.remark = why_no_need(verdicts)};
  Adviser adviser{verdicts};
  if (!is_sequential(verdicts)) adviser.strengthen({});
  if (!adviser.has_answer() && verdicts.target()) adviser.add_barriers();
  if (adviser.has_answer()) return std::move(adviser).advice();
  if (is_sequential(verdicts)) {
    return {.remark = "No ordering can help: the threads need only take turns to give the outcome."};
  }
  const Strengthenings options{test};
  return {.remark = why_no_fix(Verdicts{options.apply(options.strongest())})};
}

}  // namespace dogcat
