// plan.hpp: what the arguments of `run` ask for, checked before anything runs.
#pragma once

#include <vector>

#include "analysis/grading/expectations.hpp"
#include "harness/campaign/campaign.hpp"
#include "harness/cli/command.hpp"

namespace dogcat {

struct RunPlan {
  std::vector<Job> jobs;                  // of this shard
  std::vector<std::string> build_hashes;  // by job
  CampaignOptions options;
  std::vector<std::string> nvrtcs;  // --nvrtc
  Expectations expectations;
  Seconds deadline{0};
  Results header;  // with no devices or tests yet

  // Adds what a worker does not know.
  void annotate(std::size_t job, TestResult& result) const;
};

// Throws InputError.
[[nodiscard]] RunPlan plan_run(const Arguments& arguments);

}  // namespace dogcat
