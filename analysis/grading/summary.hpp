// summary.hpp: the one place that decides what a whole result file amounts to.
#pragma once

#include <cstddef>
#include <string>

#include "results/results.hpp"

namespace dogcat {

// Worst first: a file's verdict is the first of these that applies.
enum class Overall : std::uint8_t {
  fail,           // a test failed, and was not known to
  incomplete,     // the run was stopped, or a merge lacks a shard
  could_not_run,  // a test is in error, or the file or one of its devices ran nothing
  inconclusive,   // nothing bad appeared, but some test could not have shown it
  pass,
};

// "fail", "incomplete", "could not run", "inconclusive" or "pass".
[[nodiscard]] std::string to_string(Overall overall);

struct Summary {
  Overall overall = Overall::could_not_run;
  bool complete = false;
  // Every test is in exactly one of these eight.
  std::size_t passed = 0;
  std::size_t failed = 0;
  std::size_t inconclusive = 0;
  std::size_t skipped = 0;
  std::size_t errors = 0;
  std::size_t unfinished = 0;  // stopped midway with nothing bad seen
  std::size_t known_failures = 0;
  std::size_t unexpected_passes = 0;
  std::size_t not_run = 0;  // of the inconclusive
  std::size_t tests = 0;
  std::size_t measurements = 0;
  std::uint64_t iterations = 0;  // saturates
  double seconds = 0;
  std::string reason;  // why the file is incomplete or could not run, where the counts do not say
};

[[nodiscard]] Summary summarize(const Results& results);

// For each device, the counts alone: a verdict belongs to the whole file.
[[nodiscard]] std::vector<Summary> summarize_devices(const Results& results);

// Whether the test counts under Summary::unfinished, whatever its status.
[[nodiscard]] bool is_unfinished(const TestResult& test);

// The budget ended before the test's turn.
[[nodiscard]] bool is_not_run(const TestResult& test);

[[nodiscard]] bool is_known_failure(const TestResult& test);
[[nodiscard]] bool is_unexpected_pass(const TestResult& test);

// An error, or a failure that was not known.
[[nodiscard]] bool is_problem(const TestResult& test);

// "1 failed, 61 passed, 2 skipped", or "no tests".
[[nodiscard]] std::string describe_counts(const Summary& summary);

// "FAIL: 1 failed, 61 passed", with the reason if there is one.
[[nodiscard]] std::string headline(const Summary& summary);

// The program's exit status: 1 for fail, 3 for incomplete and could not run, 4 for inconclusive if `strict`, else 0.
[[nodiscard]] int exit_code(Overall overall, bool strict);

// "shard 2/4 is missing", or empty. Counts only among runs that split the same tests the same way.
[[nodiscard]] std::string describe_missing_shards(const std::vector<RunInfo>& runs);

}  // namespace dogcat
