// tally.hpp: the results that one finding speaks of, and words for their counts.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "analysis/report/findings/assessment.hpp"

namespace dogcat::report {

class Tally {
 public:
  using Predicate = std::function<bool(const Assessment&)>;
  using Count = std::function<std::uint64_t(const Assessment&)>;

  void add(const Assessment& assessment) { entries_.push_back(&assessment); }
  [[nodiscard]] Tally where(const Predicate& holds) const;
  [[nodiscard]] Tally with(PatternKind kind) const;
  [[nodiscard]] Tally with(Conclusion conclusion) const;
  // One for each test, with its results on all devices, in the order of their first results.
  [[nodiscard]] std::vector<Tally> by_test() const;

  [[nodiscard]] const std::vector<const Assessment*>& entries() const { return entries_; }
  [[nodiscard]] bool empty() const { return entries_.empty(); }
  [[nodiscard]] bool any(const Predicate& holds) const;
  [[nodiscard]] bool all(const Predicate& holds) const { return !any(std::not_fn(holds)); }

  // The rest are for a tally that is not empty.
  [[nodiscard]] Conclusion worst_conclusion() const;
  // The result in which `count` is the greatest share of the iterations.
  [[nodiscard]] const Assessment& highest(const Count& count = &Assessment::wrong) const;
  // "96.5%", "up to 96.5%" or "12 in 4.0e9".
  [[nodiscard]] std::string highest_rate(const Count& count = &Assessment::wrong) const;
  // "0 in 9.5e10".
  [[nodiscard]] std::string zero() const;
  // Without its topic and its devices.
  [[nodiscard]] RunFinding finding(const std::string& text) const;

 private:
  std::vector<const Assessment*> entries_;
};

// "a", "a and b", "a, b and c".
[[nodiscard]] std::string listed(const std::vector<std::string>& words, const std::string& conjunction = "and");

}  // namespace dogcat::report
