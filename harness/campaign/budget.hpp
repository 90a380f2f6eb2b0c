// budget.hpp: decides which test gets a budget's next slice of time.
#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "harness/campaign/campaign.hpp"

namespace dogcat {

// A test that has shown its outcome this often is tuned well enough to help similar tests.
inline constexpr std::uint64_t enough_sightings = 20'000;

// Otherwise each test gets what suits it, and an inconclusive one gets more.
[[nodiscard]] inline bool sets_limits(const CampaignOptions& options) {
  return options.iterations || options.time || options.budget;
}

// A budget with no limit for each test is there to be used up.
[[nodiscard]] inline bool is_open_ended(const CampaignOptions& options) {
  return options.budget && !options.time && !options.iterations;
}

// What a test gets at least when the user sets no limit.
inline constexpr Seconds least_default_time{0.08};

// Where a test stands after a slice.
enum class Standing : std::uint8_t {
  silent,     // its allowed outcome has yet to appear
  unguarded,  // it must not show its outcome, and its control does not yet make that mean anything
  guarding,   // its control does, but it has had less than a run without limits would give it
  guarded,    // it has had that; more iterations are still more evidence
  rare,       // seen, but too rarely to be tuned; tuning it finds settings for harder tests like it
  shown,
};

struct Slice {
  std::size_t job = 0;
  Seconds time{0};
  bool ends_when_shown = false;
};

// Time goes to tests with no clear answer: first those with a silent control, and silent ones whose like, in shape and
// in some link, have shown theirs. Guarded tests share a tenth. Shown ones get only what nothing else wants.
class BudgetPlanner {
 public:
  void add(std::size_t job, const Test& test);
  // `share` is that of its iterations so far which showed its outcome.
  void record(std::size_t job, Standing standing, Seconds spent, double share = 0);
  void remove(std::size_t job) { entries_.erase(job); }

  // For the test that is furthest behind its share. Empty if there is no test.
  [[nodiscard]] std::optional<Slice> next(Seconds time_left) const;

 private:
  struct Group {
    int shown = 0;
    int seldom_shown = 0;
    int all = 0;
    // A few successes already show that a kind is within reach.
    [[nodiscard]] double promise() const { return (shown + 0.25) / (all + 1.0); }
  };

  struct Entry {
    Group* by_shape = nullptr;
    std::vector<Group*> by_link;
    Standing standing = Standing::silent;
    bool is_seldom_shown = false;
    Seconds spent{0};
  };

  [[nodiscard]] std::vector<std::size_t> candidates() const;
  [[nodiscard]] static double weight(const Entry& entry);

  Seconds spent_on_open_{0};
  Seconds spent_on_guarded_{0};
  std::map<std::string, Group> groups_;
  std::map<std::size_t, Entry> entries_;
};

}  // namespace dogcat
