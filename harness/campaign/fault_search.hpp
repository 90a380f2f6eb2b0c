// fault_search.hpp: which test to run under which fault next, and what the results say of each fault.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "analysis/grading/exposure.hpp"
#include "harness/campaign/campaign.hpp"

namespace dogcat {

enum class FaultOutcome : std::uint8_t {
  caught,     // a test failed
  missed,     // none failed, though a search for the fault's effect shows it
  unseen,     // none failed, and that search shows nothing either
  same_code,  // the tests compile to the same machine code with it
  untested,   // no test that can run here depends on the instruction
  error,
};

struct FaultFinding {
  FaultOutcome outcome = FaultOutcome::untested;
  std::size_t tests_run = 0;
  std::uint64_t iterations = 0;      // of all of them
  std::optional<TestResult> result;  // the one that decided the outcome
};

// Works in rounds, so that a round's kernels compile side by side. Each fault meets its likeliest test, then the next
// few, until one fails. If none does, the likeliest runs once more, tuned for the outcome that the fault allows.
class FaultSearch {
 public:
  static constexpr std::size_t most_tests = 4;  // for one fault

  // All three must outlive the search.
  FaultSearch(std::span<const Fault> faults, std::span<const Test> tests, std::span<const Exposure> exposures);

  // Empty once the search is over.
  [[nodiscard]] std::vector<Job> next_round();
  [[nodiscard]] bool round_is_open() const { return round_ > blind_rounds; }
  void record(std::size_t job, const TestResult& result);

  [[nodiscard]] std::span<const FaultFinding> findings() const { return findings_; }

 private:
  static constexpr int blind_rounds = 2;

  struct Attempt {
    std::size_t fault;
    std::size_t test;
  };

  std::span<const Fault> faults_;
  std::span<const Test> tests_;
  std::span<const Exposure> exposures_;
  std::vector<FaultFinding> findings_;
  std::vector<std::optional<std::size_t>> first_run_;  // by fault: the likeliest test that could run
  std::vector<Attempt> attempts_;                      // by job of this round
  int round_ = 0;
};

}  // namespace dogcat
