// plan.hpp: what the arguments of `run` ask for, checked before anything runs.
#pragma once

#include <vector>

#include "harness/campaign/campaign.hpp"
#include "harness/cli/command.hpp"

namespace dogcat {

struct RunPlan {
  std::vector<Job> jobs;  // of this shard
  CampaignOptions options;
  Seconds deadline{0};
  Results header;  // with no devices or tests yet
};

// Throws InputError.
[[nodiscard]] RunPlan plan_run(const Arguments& arguments);

}  // namespace dogcat
