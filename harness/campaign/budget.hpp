// budget.hpp: decides which test gets a budget's next slice of time.
#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <string>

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

// Where a test stands after a slice.
enum class Standing : std::uint8_t {
  silent,    // its allowed outcome, or its control, has yet to appear
  guarding,  // it must not show its outcome, and more iterations are more evidence
  rare,      // too rarely to be tuned; tuning it finds settings for harder tests like it
  shown,
};

struct Slice {
  std::size_t job = 0;
  Seconds time{0};
  bool ends_when_shown = false;
};

// Time goes mostly to silent tests, and among them to those whose like, in shape or in strength, have shown theirs.
class BudgetPlanner {
 public:
  void add(std::size_t job, const Test& test);
  void record(std::size_t job, Standing standing, Seconds spent);
  void remove(std::size_t job) { entries_.erase(job); }

  // For the test that is furthest behind its share. Empty if there is no test.
  [[nodiscard]] std::optional<Slice> next(Seconds time_left) const;

 private:
  struct Group {
    int shown = 0;
    int all = 0;
  };

  struct Entry {
    Group* by_shape;
    Group* by_strength;
    Group* by_links;
    Standing standing = Standing::silent;
    Seconds spent{0};
  };

  [[nodiscard]] static double weight(const Entry& entry);

  std::map<std::string, Group> groups_;
  std::map<std::size_t, Entry> entries_;
};

}  // namespace dogcat
