#include "analysis/fix/fix.hpp"

#include <algorithm>
#include <numeric>
#include <set>
#include <utility>

#include "analysis/fix/strengthen.hpp"
#include "analysis/model/verdicts.hpp"

namespace dogcat {
namespace {

using model::Depth;
using model::Verdicts;

constexpr std::size_t most_fixes = 256;
constexpr std::int64_t search_steps = 4 * model::essential_steps;
constexpr int steps_to_set_up_a_check = 2000;

bool at_most(const Strength& one, const Strength& other) {
  return std::equal(one.begin(), one.end(), other.begin(), std::less_equal{});
}

// Finds every minimal strength that suffices. Having found one, it looks again with each of its levels held lower.
class FixSearch {
 public:
  explicit FixSearch(const Strengthenings& options) : options_{options} {}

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
    const Verdicts verdicts{options_.apply(strength), Depth::outcomes};
    budget_.spend(steps_to_set_up_a_check + verdicts.findings().steps);
    if (verdicts.target_allowed() == false) return true;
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
  model::Budget budget_{search_steps};
  std::vector<Strength> found_;
  std::vector<Strength> too_weak_;
  std::set<Strength> searched_;
};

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

}  // namespace

Advice find_fixes(const Test& test) {
  const Verdicts verdicts{test};
  if (verdicts.target_allowed() == false) return {.remark = "Nothing to fix: the outcome is already forbidden."};
  if (verdicts.target() && verdicts.verdict(*verdicts.target()) == Verdict::sequential) {
    return {.remark = "No ordering can help: the threads need only take turns to give the outcome."};
  }
  const Strengthenings options{test};
  FixSearch search{options};
  const bool complete = search.run();
  if (complete && search.found().empty()) return {.remark = why_no_fix(Verdicts{options.apply(options.strongest())})};

  std::vector<Strength> found = search.found();
  std::stable_sort(found.begin(), found.end(), [](const Strength& one, const Strength& other) {
    return std::reduce(one.begin(), one.end()) < std::reduce(other.begin(), other.end());
  });
  Advice advice{.remark = complete ? "" : "The search reached its limit, so there may be fixes that it did not find."};
  std::set<std::string> seen;
  for (const Strength& strength : found) {
    std::string diff = options.diff(strength);
    if (seen.insert(diff).second) advice.fixes.push_back({options.apply(strength), std::move(diff)});
  }
  return advice;
}

}  // namespace dogcat
