#include "analysis/grading/summary.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <limits>
#include <set>

#include "results/consistency.hpp"

namespace dogcat {
namespace {

std::size_t& tally_for(Summary& summary, const TestResult& test) {
  if (is_unfinished(test)) return summary.unfinished;
  if (is_not_run(test)) ++summary.not_run;
  switch (test.status) {
    case Status::pass: return test.known_failure ? summary.unexpected_passes : summary.passed;
    case Status::fail: return test.known_failure ? summary.known_failures : summary.failed;
    case Status::inconclusive: return summary.inconclusive;
    case Status::skipped: return summary.skipped;
    case Status::error: break;
  }
  return summary.errors;
}

std::string why_incomplete(const Results& results) {
  const std::string missing = results.runs.size() > 1 || (!results.runs.empty() && results.runs.front().complete)
                                  ? describe_missing_shards(results.runs)
                                  : "";
  return missing.empty() ? "the run stopped before its end" : missing;
}

// A GPU that ran nothing must not hide behind its neighbours.
std::string why_nothing_ran(const Results& results) {
  if (results.tests.empty()) return results.measurements.empty() ? "nothing was run" : "";
  std::map<int, bool> ran;
  for (const TestResult& test : results.tests)
    ran[test.device] |= test.status != Status::skipped && test.failure != FailureKind::skipped && !is_not_run(test);
  for (const auto& [index, ran_any] : ran) {
    if (ran_any) continue;
    const auto missed_its_turn = [on = index](const TestResult& test) { return test.device == on && is_not_run(test); };
    std::string why = std::ranges::any_of(results.tests, missed_its_turn) ? "the budget ended before any test ran"
                                                                          : "every test was skipped";
    if (ran.size() == 1) return why;
    const DeviceInfo& device = results.devices.at(static_cast<std::size_t>(index));
    return why + " on " + device.name + (device.uuid.empty() ? "" : " " + device.uuid);
  }
  return {};
}

Overall decide(const Summary& summary) {
  if (summary.failed > 0) return Overall::fail;
  if (!summary.complete) return Overall::incomplete;
  if (summary.errors > 0 || !summary.reason.empty()) return Overall::could_not_run;
  return summary.inconclusive > 0 ? Overall::inconclusive : Overall::pass;
}

}  // namespace

std::string to_string(Overall overall) {
  constexpr std::array names{"fail", "incomplete", "could not run", "inconclusive", "pass"};
  return names.at(static_cast<std::size_t>(overall));
}

bool is_unfinished(const TestResult& test) {
  return !test.complete && test.status != Status::fail && test.status != Status::error;
}

bool is_not_run(const TestResult& test) {
  return test.status == Status::inconclusive && test.complete && test.iterations == 0;
}

bool is_known_failure(const TestResult& test) { return test.known_failure && test.status == Status::fail; }

bool is_unexpected_pass(const TestResult& test) {
  return test.known_failure && test.status == Status::pass && test.complete;
}

bool is_problem(const TestResult& test) {
  return test.status == Status::error || (test.status == Status::fail && !test.known_failure);
}

Summary summarize(const Results& results) {
  Summary summary{.tests = results.tests.size(), .measurements = results.measurements.size()};
  for (const TestResult& test : results.tests) {
    ++tally_for(summary, test);
    summary.iterations += std::min(test.iterations, std::numeric_limits<std::uint64_t>::max() - summary.iterations);
    summary.seconds += test.seconds;
  }
  summary.complete = results.complete && summary.unfinished == 0;
  summary.reason = summary.complete ? why_nothing_ran(results) : why_incomplete(results);
  summary.overall = decide(summary);
  return summary;
}

std::vector<Summary> summarize_devices(const Results& results) {
  std::vector<Summary> summaries(results.devices.size());
  for (const TestResult& test : results.tests) ++tally_for(summaries.at(test.device), test);
  return summaries;
}

std::string describe_counts(const Summary& summary) {
  std::string text;
  const auto add = [&](std::size_t count, const char* words) {
    if (count > 0) text += (text.empty() ? "" : ", ") + std::to_string(count) + " " + words;
  };
  add(summary.failed, "failed");
  add(summary.errors, "in error");
  add(summary.unfinished, "unfinished");
  add(summary.not_run, "not run");
  add(summary.inconclusive - summary.not_run, "inconclusive");
  add(summary.known_failures, summary.known_failures == 1 ? "known failure" : "known failures");
  add(summary.unexpected_passes, "passed though known to fail");
  add(summary.passed, "passed");
  add(summary.skipped, "skipped");
  if (!text.empty()) return text;
  return summary.measurements > 0 ? "measurements only, which cannot fail" : "no tests";
}

std::string headline(const Summary& summary) {
  std::string word = to_string(summary.overall);
  std::transform(word.begin(), word.end(), word.begin(), [](unsigned char c) { return std::toupper(c); });
  return word + ": " + describe_counts(summary) + (summary.reason.empty() ? "" : "; " + summary.reason);
}

int exit_code(Overall overall, bool strict) {
  switch (overall) {
    case Overall::fail: return 1;
    case Overall::inconclusive: return strict ? 4 : 0;
    case Overall::pass: return 0;
    case Overall::incomplete:
    case Overall::could_not_run: break;
  }
  return 3;
}

std::string describe_missing_shards(const std::vector<RunInfo>& runs) {
  constexpr std::size_t most_named = 8;
  std::map<std::pair<std::string, int>, std::set<int>> present;
  for (const RunInfo& run : runs) {
    if (const auto shard = read_shard(run.shard)) present[{run.selection, shard->count}].insert(shard->index);
  }
  std::string names;
  std::size_t named = 0;
  std::size_t missing = 0;
  for (const auto& [split, indices] : present) {
    const int count = split.second;
    missing += static_cast<std::size_t>(count) - indices.size();
    for (int before = 0; before < count && named < most_named; ++before) {
      if (indices.contains(before + 1)) continue;
      names += (named++ == 0 ? "" : ", ") + std::to_string(before + 1) + "/" + std::to_string(count);
    }
  }
  if (missing == 0) return {};
  if (missing > named) names += " and " + std::to_string(missing - named) + " more";
  return missing == 1 ? "shard " + names + " is missing" : "shards " + names + " are missing";
}

}  // namespace dogcat
