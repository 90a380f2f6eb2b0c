#include "analysis/compare/merge.hpp"

#include <algorithm>
#include <array>
#include <unordered_map>

#include "analysis/grading/statistics.hpp"
#include "analysis/grading/summary.hpp"
#include "litmus/support/error.hpp"
#include "litmus/support/hash.hpp"
#include "results/consistency.hpp"
#include "results/json.hpp"

namespace dogcat {
namespace {

void add_count(std::uint64_t& sum, std::uint64_t more) {
  if (__builtin_add_overflow(sum, more, &sum)) throw InputError{"the merged counts would pass 2^64"};
}

// One run whose control fired makes the sum of both conclusive, but no run makes up for altered machine code,
// or for a test that asks nothing.
std::ptrdiff_t precedence(const TestResult& test) {
  constexpr std::array order{Status::skipped, Status::inconclusive, Status::pass, Status::error, Status::fail};
  const auto rank_of = [&](Status status) {
    return 3 * (std::find(order.begin(), order.end(), status) - order.begin());
  };
  if (is_known_failure(test)) return rank_of(Status::error) - 1;
  if (is_not_run(test)) return rank_of(Status::inconclusive) - 1;
  const bool altered = test.status == Status::inconclusive && test.audit && test.audit->state == Audit::State::changed;
  const bool vacuous = test.status == Status::inconclusive && test.target.answer == Answer::vacuous;
  return altered || vacuous ? rank_of(Status::pass) + 1 : rank_of(test.status);
}

void add_outcomes(TestResult& sum, std::vector<OutcomeResult> outcomes) {
  std::unordered_map<std::string, std::size_t> seen;
  for (std::size_t index = 0; index < sum.outcomes.size(); ++index) seen[outcome_key(sum.outcomes[index])] = index;
  for (OutcomeResult& outcome : outcomes) {
    const auto [entry, is_new] = seen.try_emplace(outcome_key(outcome), sum.outcomes.size());
    if (is_new) {
      sum.outcomes.push_back(std::move(outcome));
      continue;
    }
    OutcomeResult& total = sum.outcomes[entry->second];
    add_count(total.count, outcome.count);
    if (outcome.verdict == Verdict::forbidden) total.verdict = Verdict::forbidden;
  }
  std::erase_if(sum.unseen, [&](const OutcomeResult& outcome) { return seen.contains(outcome_key(outcome)); });
}

// Counts of different twins do not add up, so the one that fired more stands.
void add_control(std::optional<ControlResult>& sum, std::optional<ControlResult> control) {
  if (!control) return;
  if (sum && sum->source == control->source && sum->change == control->change) {
    add_count(sum->iterations, control->iterations);
    add_count(sum->count, control->count);
    sum->seconds += control->seconds;
  } else if (!sum || control->count > sum->count) {
    sum = std::move(control);
  }
}

// For a file that lists no run, so that its copy is still recognised.
std::string fingerprint(const Results& results) {
  return "content-" + std::to_string(hash_bytes(write_results(results)));
}

// A merge that lacked nothing but shards can still be completed by a later one.
bool lacks_only_shards(const Results& results) {
  return !describe_missing_shards(results.runs).empty() &&
         std::all_of(results.runs.begin(), results.runs.end(), [](const RunInfo& run) { return run.complete == true; });
}

}  // namespace

void add_result(TestResult& sum, TestResult test) {
  if (precedence(test) > precedence(sum)) std::swap(sum, test);
  if (!sum.known_failure && sum.status != Status::fail) sum.known_failure = std::move(test.known_failure);
  sum.folded = sum.folded || test.folded;
  if (test.iterations > 0) sum.replayed = test.replayed && (sum.iterations == 0 || sum.replayed);
  if (sum.iterations == 0) {
    sum.unseen = std::move(test.unseen);
    sum.target.allowed |= test.target.allowed;
    if (test.target.answer) sum.target.answer = test.target.answer;
  }
  if (test.target.count > sum.target.count) sum.stress = std::move(test.stress);
  sum.complete &= test.complete;
  sum.seconds += test.seconds;
  add_count(sum.iterations, test.iterations);
  add_count(sum.rounds, test.rounds);
  add_count(sum.target.count, test.target.count);
  add_count(sum.target.warps, test.target.warps);
  if (const auto first = test.target.first_seconds)
    sum.target.first_seconds = std::min(*first, sum.target.first_seconds.value_or(*first));
  sum.target.rate_upper_bound.reset();
  if (sum.target.count == 0 && sum.rounds > 0) sum.target.rate_upper_bound = unseen_rate_upper_bound(sum.rounds);
  add_outcomes(sum, std::move(test.outcomes));
  add_control(sum.control, std::move(test.control));
  if (!sum.hang) sum.hang = std::move(test.hang);
}

void Merger::add_runs(Results& results, const std::string& file) {
  all_complete_ &= results.complete || lacks_only_shards(results);
  if (results.runs.empty()) results.runs.push_back({.id = fingerprint(results)});
  for (RunInfo& run : results.runs) {
    if (const auto [earlier, is_new] = file_of_run_.try_emplace(run.id, file); !is_new) {
      throw InputError{file + ": it holds the same run as " + earlier->second + ", which would be counted twice",
                       "leave one of the two out"};
    }
    if (!run.complete) {
      run.complete = results.complete;
      run.command = results.command;
      run.seed = results.seed;
    }
    all_complete_ &= *run.complete;
    merged_.runs.push_back(std::move(run));
  }
}

std::vector<int> Merger::add_devices(const std::vector<DeviceInfo>& devices) {
  std::vector<int> indices;
  std::map<std::string, int> twins;  // devices that one file lists apart stay apart, however alike
  for (const DeviceInfo& device : devices) {
    const std::string identity = write_device_info(device);
    const auto [entry, is_new] =
        device_index_.try_emplace({identity, twins[identity]++}, static_cast<int>(merged_.devices.size()));
    if (is_new) merged_.devices.push_back(device);
    indices.push_back(entry->second);
  }
  return indices;
}

void Merger::add(Results results, const std::string& file) {
  if (merged_.runs.empty()) merged_ = {.tool = results.tool, .command = results.command, .seed = results.seed};
  add_runs(results, file);
  const std::vector<int> devices = add_devices(results.devices);
  for (TestResult& test : results.tests) {
    test.device = devices.at(static_cast<std::size_t>(test.device));
    // Files from before the field have none, and have always added up with plain builds.
    const std::string build = test.build_hash == plain_build ? "" : test.build_hash;
    const auto [entry, is_new] =
        test_index_.try_emplace({test.device, test.name, test.hash, build}, merged_.tests.size());
    if (is_new) {
      merged_.tests.push_back(std::move(test));
    } else {
      add_result(merged_.tests[entry->second], std::move(test));
    }
  }
  for (Measurement& measurement : results.measurements) {
    if (measurement.device) measurement.device = devices.at(static_cast<std::size_t>(*measurement.device));
    merged_.measurements.push_back(std::move(measurement));
  }
}

Results Merger::finish() && {
  merged_.complete = all_complete_ && describe_missing_shards(merged_.runs).empty();
  return std::move(merged_);
}

Results merge_files(const std::vector<std::string>& paths) {
  Merger merger;
  std::string messages;
  std::string hint;
  for (const std::string& path : paths) {
    try {
      merger.add(load_results(path), path);
    } catch (const InputError& error) {
      messages.append(messages.empty() ? "" : "\n").append(error.what());
      hint = error.hint();
    }
  }
  if (!messages.empty()) throw InputError{messages, hint};
  return std::move(merger).finish();
}

}  // namespace dogcat
