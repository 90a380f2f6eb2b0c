// statistics.hpp: what counts say about rates. Lanes of a round are correlated, so trials are rounds, never iterations.
#pragma once

#include <cstdint>

namespace dogcat {

// For an outcome that no round showed: the exact binomial 95% upper bound on the chance that a round shows it.
[[nodiscard]] double unseen_rate_upper_bound(std::uint64_t rounds);

// How often a run showed an outcome.
struct Sighting {
  std::uint64_t count = 0;
  std::uint64_t iterations = 0;
  std::uint64_t rounds = 0;  // 0 if unknown
};

struct Interval {
  double low = 0;
  double high = 1;
};

// Holds the outcome's rate an iteration, except with chance `risk` on each side, however a round's lanes are
// correlated.
[[nodiscard]] Interval rate_interval(const Sighting& sighting, double risk);

// Whether one true rate is surely more than `factor` times the other.
[[nodiscard]] bool rates_differ(const Sighting& first, const Sighting& second, double factor);

}  // namespace dogcat
