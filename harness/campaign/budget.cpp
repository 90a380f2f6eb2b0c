#include "harness/campaign/budget.hpp"

#include <algorithm>
#include <cmath>

#include "harness/tuning/shape.hpp"

namespace dogcat {
namespace {

constexpr Seconds shortest_slice{0.05};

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
  entry.standing = standing;
  entry.spent += spent;
}

double BudgetPlanner::weight(const Entry& entry) {
  // A few successes already show that a kind is within reach.
  const auto promise = [](const Group* group) { return std::sqrt((group->shown + 0.25) / (group->all + 1.0)); };
  switch (entry.standing) {
    case Standing::silent: return promise(entry.by_shape) * promise(entry.by_strength) * promise(entry.by_links);
    case Standing::guarding: return 0.03;
    case Standing::rare: return 0.15;
    default: return 0.003;
  }
}

std::optional<Slice> BudgetPlanner::next(Seconds time_left) const {
  if (entries_.empty()) return std::nullopt;
  const auto lead = [](const Entry& entry) { return (entry.spent + shortest_slice / 2) / weight(entry); };
  const auto& [job, entry] = *std::min_element(
      entries_.begin(), entries_.end(), [&](const auto& a, const auto& b) { return lead(a.second) < lead(b.second); });
  double all_weights = 0;
  for (const auto& other : entries_) all_weights += weight(other.second);
  // Slices grow, so that a long budget is not spent on reporting, but not past the test's share of what is left.
  const Seconds time = std::max(shortest_slice, std::min(entry.spent / 2, time_left * weight(entry) / all_weights));
  return Slice{job, std::min(time, time_left), entry.standing != Standing::shown};
}

}  // namespace dogcat
