// sample_results.hpp: small, consistent results for tests to vary.
#pragma once

#include <string>
#include <vector>

#include "results/results.hpp"

namespace dogcat::sample {

inline OutcomeResult outcome(const std::string& flag, const std::string& data, std::uint64_t count,
                             Verdict verdict = Verdict::sequential) {
  return {.state = {{"P1:r2", flag}, {"P1:r10", data}},
          .count = count,
          .verdict = verdict,
          .matches_condition = flag == "1" && data == "0"};
}

// Message passing that shows its weak outcome `stale` times in 1e9, over 1e7 rounds.
inline TestResult passing(const std::string& name = "MP", std::uint64_t stale = 1'000'000) {
  constexpr std::uint64_t iterations = 1'000'000'000;
  TestResult test{.name = name,
                  .hash = "hash of " + name,
                  .source = "PTX " + name,
                  .condition = "exists (P1:r2 == 1 /\\ P1:r10 == 0)",
                  .status = Status::pass,
                  .iterations = iterations,
                  .rounds = iterations / 100,
                  .seconds = 0.25,
                  .stress = {{"stride", 4}},
                  .target = {.allowed = true, .count = stale},
                  .outcomes = {outcome("1", "1", iterations - stale)}};
  (stale > 0 ? test.outcomes : test.unseen).push_back(outcome("1", "0", stale, Verdict::weak));
  return test;
}

inline TestResult with_status(Status status, const std::string& name = "MP") {
  TestResult test = passing(name, status == Status::fail ? 7 : 0);
  test.status = status;
  if (status != Status::pass) test.reason = "the reason for " + to_string(status);
  if (status == Status::fail) {
    test.failure = FailureKind::forbidden;
    test.outcomes.back().verdict = Verdict::forbidden;
  }
  if (status == Status::skipped || status == Status::error) {
    test.iterations = test.rounds = 0;
    test.outcomes.clear();
    test.unseen.clear();
  }
  return test;
}

inline DeviceInfo gpu(const std::string& uuid = "GPU-a") {
  return {"gpu", "Sample GPU", uuid, "sm_90", "580.1", "NVRTC 13.0", "node"};
}

inline Results results(std::vector<TestResult> tests, const std::string& run = "run",
                       const DeviceInfo& device = gpu()) {
  return {.tool = {.version = "0.1.0"},
          .command = {"dogcat", "run"},
          .complete = true,
          .runs = {{.id = run, .started = "2026-01-01T00:00:00Z"}},
          .devices = {device},
          .tests = std::move(tests)};
}

}  // namespace dogcat::sample
