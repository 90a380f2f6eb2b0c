// diff.hpp: what changed between two result files, told apart from what differs between any two runs.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "analysis/grading/summary.hpp"
#include "results/results.hpp"

namespace dogcat {

// In the order in which they are listed.
enum class ChangeKind : std::uint8_t {
  new_failure,
  fixed,
  status,        // any other change of status
  machine_code,  // the audit found something else
  newly_seen,
  no_longer_seen,
  rate,
  edited,  // the same name with another hash, or other macros or headers
  removed,
  added,
  // The rest are no differences.
  still_failing,
  known_failure,
  unexpected_pass,
  by_chance,  // striking, but within noise
};

struct Change {
  ChangeKind kind = ChangeKind::rate;
  std::string test;
  std::string device;  // empty if both files have only one
  std::string detail;
};

struct Diff {
  Summary before;
  Summary after;
  std::vector<std::string> setup;  // "driver: 570.86 -> 580.65"
  std::vector<Change> changes;     // by kind
  std::size_t compared = 0;        // tests that ran in both files
  std::size_t newly_inconclusive = 0;
  std::size_t no_longer_run = 0;  // ran in the old file, and is skipped in the new one or missing from it

  [[nodiscard]] std::size_t count(ChangeKind kind) const;
  [[nodiscard]] std::size_t differences() const;
};

// Tests are matched by hash; devices by UUID, or else by name or by being the only one.
[[nodiscard]] Diff diff_results(const Results& before, const Results& after);

// `fail` for a new failure; `incomplete` or `could_not_run` if the comparison has gaps that could hide one;
// `inconclusive` if a test has become so, or is no longer run.
[[nodiscard]] Overall verdict_of(const Diff& diff);

// For a terminal. Unless `everything`, long lists are cut, but never that of new failures.
[[nodiscard]] std::string render_diff(const Diff& diff, bool everything);

}  // namespace dogcat
