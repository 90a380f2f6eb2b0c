#include "harness/campaign/budget.hpp"

#include <algorithm>
#include <cmath>

#include "harness/tuning/shape.hpp"

namespace dogcat {
namespace {

constexpr Seconds shortest_slice{0.02};
// Tests that become ready meanwhile wait for their first look.
constexpr Seconds longest_slice{2};
constexpr double seldom_share = 1e-4;

}  // namespace

void BudgetPlanner::add(std::size_t job, const Test& test) {
  Entry& entry = entries_[job] = {&groups_[shape_of(test)]};
  for (const std::string& link : links_of(test)) entry.by_link.push_back(&groups_[link]);
  ++entry.by_shape->all;
  for (Group* group : entry.by_link) ++group->all;
}

void BudgetPlanner::record(std::size_t job, Standing standing, Seconds spent, double share) {
  Entry& entry = entries_.at(job);
  entry.by_shape->seldom_shown -= entry.is_seldom_shown ? 1 : 0;
  entry.is_seldom_shown = share > 0 && share < seldom_share;
  entry.by_shape->seldom_shown += entry.is_seldom_shown ? 1 : 0;
  if (standing >= Standing::rare && entry.standing < Standing::rare) {
    ++entry.by_shape->shown;
    for (Group* group : entry.by_link) ++group->shown;
  }
  const bool control_fired = entry.standing == Standing::guarding || entry.standing == Standing::guarded;
  if (entry.standing != Standing::shown) (control_fired ? spent_on_guarded_ : spent_on_open_) += spent;
  entry.standing = standing;
  entry.spent += spent;
}

double BudgetPlanner::weight(const Entry& entry) {
  switch (entry.standing) {
    case Standing::silent: {
      // One link that gives way is enough, so the likeliest counts.
      double promise = entry.by_link.empty() ? entry.by_shape->promise() : 0;
      for (const Group* group : entry.by_link) promise = std::max(promise, group->promise());
      // A shape with rare outcomes tends to have rarer ones. In the others, an outcome is common or never comes.
      return promise * std::sqrt(entry.by_shape->promise()) * (entry.by_shape->seldom_shown > 0 ? 2 : 0.5);
    }
    case Standing::unguarded: return 2;
    case Standing::guarding:
    case Standing::rare: return 0.15;
    case Standing::guarded:
    case Standing::shown: break;
  }
  return 1;  // they compete only with their like
}

std::vector<std::size_t> BudgetPlanner::candidates() const {
  std::vector<std::size_t> open;
  std::vector<std::size_t> guarding;
  std::vector<std::size_t> guarded;
  std::vector<std::size_t> shown;
  for (const auto& [job, entry] : entries_) {
    (entry.standing == Standing::shown ? shown : entry.standing == Standing::guarded ? guarded : open).push_back(job);
    if (entry.standing == Standing::guarding) guarding.push_back(job);
  }
  // Those that lack their due get the tenth first. Otherwise the first test to be guarded would take all of it.
  if (!guarding.empty()) guarded = guarding;
  if (!guarded.empty() && (open.empty() || 9 * spent_on_guarded_ < spent_on_open_)) return guarded;
  return open.empty() ? shown : open;
}

std::optional<Slice> BudgetPlanner::next(Seconds time_left) const {
  if (entries_.empty()) return std::nullopt;
  const std::vector<std::size_t> jobs = candidates();
  const std::size_t job = std::ranges::min(jobs, {}, [&](std::size_t each) {
    const Entry& its = entries_.at(each);
    return its.spent / weight(its);
  });
  const Entry& entry = entries_.at(job);
  double all_weights = 0;
  for (const std::size_t other : jobs) all_weights += weight(entries_.at(other));
  // Slices grow, so that a long budget is not spent on reporting, but not past the test's share of what is left.
  const Seconds time =
      std::max(shortest_slice, std::min({entry.spent / 2, time_left * weight(entry) / all_weights, longest_slice}));
  return Slice{job, std::min(time, time_left), entry.standing != Standing::shown};
}

}  // namespace dogcat
