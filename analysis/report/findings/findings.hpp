// findings.hpp: what a result file's counts come to, in a few plain sentences. The terminal, the reports and the JSON
// all take them from here. Nothing here is escaped, and code stands between backticks.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "analysis/report/findings/assessment.hpp"

namespace dogcat::report {

// The findings on the cards of one model, whose counts are taken together.
struct DeviceFindings {
  std::string heading;  // "Findings on 2 × NVIDIA H200"
  std::vector<RunFinding> findings;
};

[[nodiscard]] std::vector<DeviceFindings> findings_of(const Results& results);
[[nodiscard]] std::vector<DeviceFindings> findings_of(const Results& results, std::span<const Assessment> assessments);

// "Tearing", "Adding zero".
[[nodiscard]] std::string title_of(Topic topic);

// `text`, with `code` applied to what stands between backticks, and `prose` to the rest.
[[nodiscard]] std::string with_code_marked(std::string_view text, std::string (*prose)(std::string_view),
                                           std::string (*code)(std::string_view));

}  // namespace dogcat::report

namespace dogcat {

// A result file, with its findings.
[[nodiscard]] std::string render_json(const Results& results);

}  // namespace dogcat
