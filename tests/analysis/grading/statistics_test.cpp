#include "analysis/grading/statistics.hpp"

#include <gtest/gtest.h>

#include <random>

namespace dogcat {
namespace {

TEST(Statistics, TheBoundOnAnUnseenOutcomeIsTheExactBinomialOne) {
  EXPECT_EQ(unseen_rate_upper_bound(0), 1.0);
  EXPECT_DOUBLE_EQ(unseen_rate_upper_bound(1), 0.95);
  EXPECT_NEAR(unseen_rate_upper_bound(10), 0.258866, 1e-6);
  EXPECT_NEAR(unseen_rate_upper_bound(1'000'000'000'000'000'000) * 1e18, 2.995732, 1e-6);
}

TEST(Statistics, TheIntervalHoldsWhenAllLanesOfARoundAgree) {
  constexpr std::uint64_t rounds = 2000;
  constexpr std::uint64_t lanes = 512;
  constexpr double truth = 0.01;
  std::mt19937_64 random{1};
  std::binomial_distribution<std::uint64_t> rounds_showing{rounds, truth};
  int misses = 0;
  for (int trial = 0; trial < 1000; ++trial) {
    const Interval interval = rate_interval({lanes * rounds_showing(random), lanes * rounds, rounds}, 0.025);
    misses += truth < interval.low || truth > interval.high ? 1 : 0;
  }
  EXPECT_LE(misses, 50);
}

TEST(Statistics, RatesDifferOnlyOnEnoughRounds) {
  struct Row {
    Sighting first;
    Sighting second;
    bool differ;
    std::string_view why;
  };
  constexpr std::uint64_t n = 1'000'000;
  for (const Row& row : {Row{{0, n, n}, {1000, n, n}, true, "a thousand independent sightings"},
                         Row{{0, n, 1000}, {1000, n, 1000}, false, "the same count may be one round's lanes"},
                         Row{{0, n, 0}, {1000, n, 0}, false, "unknown rounds are taken to be few"},
                         Row{{10'000, n, n}, {30'000, n, n}, false, "within the factor"},
                         Row{{n, n, n}, {0, n, n}, true, "always against never"},
                         Row{{0, 10, 10}, {1000, n, n}, false, "the first run was too short to see it"},
                         Row{{0, 0, 0}, {n, n, n}, false, "the first did not run"}}) {
    EXPECT_EQ(rates_differ(row.first, row.second, 4), row.differ) << row.why;
    EXPECT_EQ(rates_differ(row.second, row.first, 4), row.differ) << row.why;
  }
}

}  // namespace
}  // namespace dogcat
