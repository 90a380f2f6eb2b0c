#include "harness/campaign/budget.hpp"

#include <algorithm>
#include <cmath>

#include "harness/tuning/shape.hpp"

namespace dogcat {
namespace {

constexpr Seconds shortest_slice{0.02};
// Tests that become ready meanwhile wait for their first look.
constexpr Seconds longest_slice{2};

}  // namespace

void BudgetPlanner::add(std::size_t job, const Test& test) {
  const Entry entry{&groups_[shape_of(test)], &groups_[strength_of(test)], &groups_[links_of(test)]};
  for (Group* group : {entry.by_shape, entry.by_strength, entry.by_links}) ++group->all;
  entries_.emplace(job, entry);
}

void BudgetPlanner::record(std::size_t job, Standing standing, Seconds spent) {
  Entry& entry = entries_.at(job);
  if (standing >= Standing::rare && entry.standing < Standing::rare) {
    for (Group* group : {entry.by_shape, entry.by_strength, entry.by_links}) ++group->shown;
  }
  if (entry.standing != Standing::shown)
    (entry.standing == Standing::guarded ? spent_on_guarded_ : spent_on_open_) += spent;
  entry.standing = standing;
  entry.spent += spent;
}

double BudgetPlanner::weight(const Entry& entry) {
  // A few successes already show that a kind is within reach.
  const auto promise = [](const Group* group) { return std::sqrt((group->shown + 0.25) / (group->all + 1.0)); };
  switch (entry.standing) {
    case Standing::silent: return promise(entry.by_shape) * promise(entry.by_strength) * promise(entry.by_links);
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
  std::vector<std::size_t> guarded;
  std::vector<std::size_t> shown;
  for (const auto& [job, entry] : entries_)
    (entry.standing == Standing::shown ? shown : entry.standing == Standing::guarded ? guarded : open).push_back(job);
  if (!guarded.empty() && (open.empty() || 9 * spent_on_guarded_ < spent_on_open_)) return guarded;
  return open.empty() ? shown : open;
}

std::optional<Slice> BudgetPlanner::next(Seconds time_left) const {
  if (entries_.empty()) return std::nullopt;
  const std::vector<std::size_t> jobs = candidates();
  const std::size_t job = std::ranges::min(jobs, {}, [&](std::size_t each) {
    const Entry& its = entries_.at(each);
    return (its.spent + shortest_slice / 2) / weight(its);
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
