#include "analysis/grading/statistics.hpp"

#include <algorithm>
#include <cmath>

namespace dogcat {
namespace {

// The Kullback-Leibler divergence between coins that land heads with these chances.
double divergence(double seen, double truth) {
  const double heads = seen > 0 ? seen * std::log(seen / truth) : 0;
  const double tails = seen < 1 ? (1 - seen) * (std::log1p(-seen) - std::log1p(-truth)) : 0;
  return heads + tails;
}

// The rate between `seen` and `extreme` at which the divergence reaches `limit`, erring towards the extreme.
double furthest_plausible(double seen, double extreme, double limit) {
  constexpr int halvings = 80;
  double plausible = seen;
  for (int step = 0; step < halvings; ++step) {
    const double middle = (plausible + extreme) / 2;
    (divergence(seen, middle) <= limit ? plausible : extreme) = middle;
  }
  return extreme;
}

double rate_of(const Sighting& sighting) {
  return static_cast<double>(sighting.count) / static_cast<double>(std::max<std::uint64_t>(sighting.iterations, 1));
}

}  // namespace

double unseen_rate_upper_bound(std::uint64_t rounds) {
  // Solves (1 - p)^rounds = 0.05; expm1 keeps its digits when p is tiny.
  return rounds == 0 ? 1.0 : -std::expm1(std::log(0.05) / static_cast<double>(rounds));
}

// Hoeffding's inequality holds for any independent trials between 0 and 1, such as the share of a round's lanes.
Interval rate_interval(const Sighting& sighting, double risk) {
  if (sighting.iterations == 0) return {};
  constexpr std::uint64_t largest_block = 1024;
  const std::uint64_t rounds = sighting.rounds > 0 ? sighting.rounds : 1 + sighting.iterations / largest_block;
  const double limit = -std::log(risk) / static_cast<double>(rounds);
  const double seen = rate_of(sighting);
  return {furthest_plausible(seen, 0, limit), furthest_plausible(seen, 1, limit)};
}

bool rates_differ(const Sighting& first, const Sighting& second, double factor) {
  // A diff makes thousands of comparisons, and none of them should raise a false alarm.
  constexpr double risk = 1e-6;
  const bool rose = rate_of(second) > rate_of(first);
  const Sighting& rarer = rose ? first : second;
  const Sighting& commoner = rose ? second : first;
  if (rate_of(commoner) <= factor * rate_of(rarer)) return false;
  return rate_interval(commoner, risk).low > factor * rate_interval(rarer, risk).high;
}

}  // namespace dogcat
