// resume.hpp: what of an earlier, unfinished run may be kept.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "harness/campaign/campaign.hpp"
#include "harness/cli/command.hpp"

namespace dogcat {

// Throws InputError unless `earlier` was made by this program from the same tests, with options that give the same
// kind of counts. `now` is the new run, before it has devices or tests.
void require_same_run(const Results& earlier, const Results& now, const Command& command, const Arguments& arguments);

// Throws InputError unless each device that has results in `earlier` is the one now in its place.
void require_same_devices(const Results& earlier, const std::vector<DeviceInfo>& now);

// The latest of each job.
[[nodiscard]] std::vector<std::optional<TestResult>> earlier_results(const Results& earlier, int device,
                                                                     std::span<const Job> jobs);

}  // namespace dogcat
