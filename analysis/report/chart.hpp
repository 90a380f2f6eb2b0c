// chart.hpp: the SVG charts of a report. They take their look from chart.css, and their fills from chart_patterns().
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "results/results.hpp"

namespace dogcat::report {

inline constexpr int chart_width = 560;

// SVG elements that fill chart_width by `height`.
struct Chart {
  std::string title;  // plain text
  std::string elements;
  int height = 0;
};

// The outcomes that appeared, the one asked about, and the control, on a log scale. It reaches at least `axis_end`, so
// that charts can share one scale.
[[nodiscard]] Chart outcome_chart(const TestResult& test, std::uint64_t axis_end = 0);

// One for each group of rows: medians as bars, quartiles as whiskers and predictions as diamonds. `all` includes
// `measurement`; a group has one scale throughout it, so that devices can be compared by eye.
[[nodiscard]] std::vector<Chart> measurement_charts(const Measurement& measurement,
                                                    const std::vector<Measurement>& all);

// A <defs> element, needed once in a document.
[[nodiscard]] std::string chart_patterns();

// For an HTML page that holds the style and the patterns.
[[nodiscard]] std::string inline_svg(const Chart& chart);

// A document of its own, with the title and `caption` above the chart.
[[nodiscard]] std::string standalone_svg(const Chart& chart, const std::string& caption);

// The text of chart.css, page.css or page.js.
[[nodiscard]] std::string_view asset(std::string_view name);

}  // namespace dogcat::report
