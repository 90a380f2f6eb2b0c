#include "analysis/report/measurement.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace dogcat {
namespace {

constexpr double tolerance = 0.1;

double quantile(const std::vector<double>& sorted, double share) {
  const double place = share * static_cast<double>(sorted.size() - 1);
  const auto below = static_cast<std::size_t>(place);
  return std::lerp(sorted[below], sorted[std::min(below + 1, sorted.size() - 1)], place - std::floor(place));
}

std::string heading_of(const MeasurementRow& row) { return row.group + " (" + row.unit + ")"; }

std::string figures_of(const MeasurementRow& row) {
  std::string figures = row.predicted ? fmt::format("{:>11g}", *row.predicted) : "";
  if (!row.median) return figures;
  figures += fmt::format("{:>10.2f}", *row.median);
  if (row.lower_quartile && row.upper_quartile) {
    figures += fmt::format("  {:.2f} to {:.2f}", *row.lower_quartile, *row.upper_quartile);
  }
  if (row.predicted && std::abs(*row.median - *row.predicted) > tolerance * *row.predicted) {
    figures += fmt::format("  {:+.0f}% from the prediction", 100 * (*row.median / *row.predicted - 1));
  }
  return figures;
}

}  // namespace

MeasurementRow with_samples(MeasurementRow row, std::vector<double> samples) {
  std::sort(samples.begin(), samples.end());
  row.lower_quartile = quantile(samples, 0.25);
  row.median = quantile(samples, 0.5);
  row.upper_quartile = quantile(samples, 0.75);
  row.samples = static_cast<int>(samples.size());
  return row;
}

std::string measurement_table(const Measurement& measurement) {
  std::size_t width = 0;
  for (const MeasurementRow& row : measurement.rows) {
    width = std::max({width, heading_of(row).size(), row.label.size() + 2});
  }
  std::string table;
  std::string heading;
  for (const MeasurementRow& row : measurement.rows) {
    if (heading != heading_of(row)) {
      heading = heading_of(row);
      table += fmt::format("{}{:<{}}{}{}\n", table.empty() ? "" : "\n", heading, width,
                           row.predicted ? "  predicted" : "", row.median ? "    median  quartiles" : "");
    }
    table += fmt::format("{:<{}}{}\n", "  " + row.label, width, figures_of(row));
  }
  return table;
}

}  // namespace dogcat
