#include "harness/campaign/fault_search.hpp"

#include <algorithm>

namespace dogcat {

FaultSearch::FaultSearch(std::span<const Fault> faults, std::span<const Test> tests,
                         std::span<const Exposure> exposures)
    : faults_{faults}, tests_{tests}, exposures_{exposures}, findings_(faults.size()), first_run_(faults.size()) {}

std::vector<Job> FaultSearch::next_round() {
  attempts_.clear();
  while (attempts_.empty() && ++round_ <= blind_rounds + 1) {
    for (std::size_t fault = 0; fault < faults_.size(); ++fault) {
      if (findings_[fault].outcome == FaultOutcome::caught) continue;
      const std::vector<std::size_t>& likeliest = exposures_[fault].tests;
      if (round_is_open()) {
        if (const std::optional<std::size_t> test = first_run_[fault]) attempts_.push_back({fault, *test});
        continue;
      }
      const std::size_t end = std::min(round_ == 1 ? 1 : most_tests, likeliest.size());
      for (std::size_t rank = round_ == 1 ? 0 : 1; rank < end; ++rank) attempts_.push_back({fault, likeliest[rank]});
    }
  }
  std::vector<Job> jobs;
  jobs.reserve(attempts_.size());
  for (const Attempt& attempt : attempts_) {
    const Test& test = tests_[attempt.test];
    const Fault& fault = faults_[attempt.fault];
    jobs.push_back(round_is_open() ? Job{.test = test, .substitute = with_fault(fault, test, test.spelling)}
                                   : Job{.test = test, .fault = fault});
  }
  return jobs;
}

void FaultSearch::record(std::size_t job, const TestResult& result) {
  const auto [fault, test] = attempts_[job];
  FaultFinding& finding = findings_[fault];
  if (finding.outcome == FaultOutcome::caught) return;
  const auto decide = [&](FaultOutcome outcome) {
    finding.outcome = outcome;
    finding.result = result;
  };
  finding.iterations += result.iterations;
  switch (result.status) {
    case Status::fail: decide(round_is_open() ? FaultOutcome::missed : FaultOutcome::caught); break;
    case Status::error: decide(FaultOutcome::error); break;
    case Status::skipped:
      if (finding.outcome == FaultOutcome::untested)
        decide(result.reason == same_machine_code ? FaultOutcome::same_code : FaultOutcome::untested);
      break;
    case Status::pass:
    case Status::inconclusive:
      if (round_is_open()) break;
      ++finding.tests_run;
      if (!first_run_[fault]) first_run_[fault] = test;
      if (finding.outcome != FaultOutcome::error) decide(FaultOutcome::unseen);
      break;
  }
}

}  // namespace dogcat
