#include "harness/cli/result_formats.hpp"

#include <array>

#include "analysis/report/csv.hpp"
#include "analysis/report/findings/findings.hpp"
#include "analysis/report/html.hpp"
#include "analysis/report/junit.hpp"
#include "analysis/report/markdown.hpp"

namespace dogcat {
namespace {

template <std::string (*Render)(const Results&)>
std::string strict_or_not(const Results& results, bool /*strict*/) {
  return Render(results);
}

}  // namespace

std::span<const ResultFormat> result_formats() {
  static constexpr std::array formats{
      ResultFormat{"--json", "Write the results as JSON; with -, standard output holds nothing else",
                   strict_or_not<render_json>},
      ResultFormat{"--html", "Write one self-contained page", strict_or_not<render_html>},
      ResultFormat{"--junit", "Write JUnit XML, for Jenkins and GitLab", render_junit},
      ResultFormat{"--markdown", "Write a summary for a CI job's page", strict_or_not<render_markdown>},
      ResultFormat{"--csv", "Write one row for each outcome", strict_or_not<render_csv>}};
  return formats;
}

std::vector<Option> with_formats(std::span<const ResultFormat> formats, std::vector<Option> options) {
  auto place = options.begin();
  for (const ResultFormat& format : formats) place = options.insert(place + 1, {format.option, "FILE|-", format.help});
  return options;
}

}  // namespace dogcat
