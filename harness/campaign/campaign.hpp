// campaign.hpp: runs a list of tests on one back end: prepares them in parallel, tunes, runs controls and grades.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "harness/backend.hpp"
#include "litmus/mutate/faults.hpp"

namespace dogcat {

struct Job {
  Test test;
  // For `selftest`: the broken test that really runs, while `test` does the grading. Both observe the same values.
  std::optional<Test> substitute;
  // For `selftest --faults`: it strikes the test and its controls alike, and no audit gives it away.
  std::optional<Fault> fault;
};

// Why a job is skipped if its fault makes no difference to the compiled test.
inline constexpr std::string_view same_machine_code = "the fault leaves its machine code as it was";

struct CampaignOptions {
  std::optional<std::uint64_t> iterations;  // for each test; with `time`, whichever comes first
  std::optional<Seconds> time;              // for each test
  std::optional<Seconds> budget;            // for the whole campaign
  std::optional<std::size_t> suite_size;    // the default time is that of a run of so many tests, not of the jobs
  std::uint64_t seed = 1;
  std::string profile_file;  // --profile: a tuning profile to start from, "none", or empty for the built-in one
  std::string replay_file;   // --replay: a result file whose settings are used, untuned, for the tests it holds
};

// Called on the thread that runs the campaign. `job` is an index into the jobs.
class CampaignObserver {
 public:
  virtual ~CampaignObserver() = default;
  // Work on this job begins or resumes, or its compiler is waited for; a crash or silence from now on is its fault.
  virtual void started(std::size_t job) = 0;
  // A sign of life after a launch, with the job's iterations so far. Waiting for a compiler gives none.
  virtual void progressed(std::size_t job, std::uint64_t iterations) = 0;
  // The job's whole result so far. A job may be taken up again, under a budget or if it is inconclusive; the later
  // result then replaces this one.
  virtual void finished(std::size_t job, const TestResult& result) = 0;
  // Polled between launches. Once true, the job in hand is finished as incomplete and the campaign returns.
  [[nodiscard]] virtual bool stop_requested() = 0;
  // The last call, unless there is a fault. The campaign returns only once its compilers have, which may be never.
  virtual void ended() {}
};

// A test that is unsupported or breaks is finished as skipped or error, and one that the budget does not reach as
// inconclusive, with no iterations. After a DeviceFault the job is finished as an
// error, and the fault is thrown on: the remaining jobs need a new process.
void run_campaign(std::span<const Job> jobs, Backend& backend, const CampaignOptions& options,
                  CampaignObserver& observer);

// Reads the profile and replay files that `options` names, so that a bad one is an InputError before anything runs.
void check_campaign_files(const CampaignOptions& options);

}  // namespace dogcat
