// The findings on timings.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "analysis/report/escape.hpp"
#include "analysis/report/findings/topics.hpp"

namespace dogcat::report {
namespace {

using Rows = std::vector<const MeasurementRow*>;

std::string param_of(const MeasurementRow& row, const std::string& name) {
  const auto found = row.params.find(name);
  return found == row.params.end() ? "" : found->second;
}

double figure_of(const MeasurementRow* row) { return row->median.value_or(row->predicted.value_or(0)); }

std::string case_of(const MeasurementRow* row) { return single_line(row->group + ": " + row->label, 120); }

}  // namespace

RunFindings bank_findings(std::span<const MeasurementRow* const> rows) {
  Rows single;
  std::optional<double> error;
  for (const MeasurementRow* row : rows) {
    if (param_of(*row, "accesses") == "1" && figure_of(row) > 0) single.push_back(row);
    if (row->median && row->predicted > 0) {
      error = std::max(error.value_or(0), std::abs(figure_of(row) / row->predicted.value_or(1) - 1));
    }
  }
  if (single.empty()) return {};
  const MeasurementRow* const least = std::ranges::min(single, {}, figure_of);
  const MeasurementRow* const most = std::ranges::max(single, {}, figure_of);
  const std::string low = fmt::format("{:.3g}", figure_of(least));
  const std::string high = fmt::format("{:.3g}", figure_of(most));
  const std::string cycles = low == high
                                 ? low + (low == "1" ? " cycle" : " cycles")
                                 : fmt::format("from {} to {} cycles (the most for {})", low, high, case_of(most));
  return {
      {.text = fmt::format("A warp's access to shared memory {} {}. {}", most->median ? "took" : "should take", cycles,
                           error ? fmt::format("A cycle for each different word in the busiest bank predicts every "
                                               "figure to within {:.1f}%.",
                                               std::ceil(1000 * *error) / 10)
                                 : "The rule is a cycle for each different word in the busiest bank.")}};
}

RunFindings zero_gain_findings(std::span<const MeasurementRow* const> rows) {
  Rows gains;
  std::ranges::copy_if(rows, std::back_inserter(gains),
                       [](const MeasurementRow* row) { return row->median && row->params.contains("zero_percent"); });
  if (gains.empty()) return {};
  const auto words_for = [](const MeasurementRow* row) {
    return fmt::format("{:.3g} ({}, {} memory)", figure_of(row), single_line(row->label, 40),
                       single_line(param_of(*row, "space"), 20));
  };
  return {{.text = fmt::format("Skipping zero addends multiplied the speed of `atomicAdd` by between {} and {}.",
                               words_for(std::ranges::min(gains, {}, figure_of)),
                               words_for(std::ranges::max(gains, {}, figure_of)))}};
}

}  // namespace dogcat::report
