// topics.hpp: the findings on each topic, from the results of one model of device.
#pragma once

#include <span>
#include <vector>

#include "analysis/report/findings/tally.hpp"

namespace dogcat::report {

using RunFindings = std::vector<RunFinding>;

[[nodiscard]] RunFindings tearing_findings(const Tally& tests);
[[nodiscard]] RunFindings atomics_findings(const Tally& tests);
[[nodiscard]] RunFindings flag_findings(const Tally& tests);
[[nodiscard]] RunFindings zero_add_findings(const Tally& tests);

// `labels` name the devices, and are empty if there is only one.
[[nodiscard]] RunFindings failure_findings(const Tally& tests, std::span<const std::string> labels);
[[nodiscard]] RunFindings other_findings(const Tally& tests);

[[nodiscard]] RunFindings bank_findings(std::span<const MeasurementRow* const> rows);
[[nodiscard]] RunFindings zero_gain_findings(std::span<const MeasurementRow* const> rows);

}  // namespace dogcat::report
