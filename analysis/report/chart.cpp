#include "analysis/report/chart.hpp"

#include <fmt/format.h>

#include <stdexcept>

#include "analysis/report/escape.hpp"
#include "litmus/support/embedded.hpp"

namespace dogcat {

std::span<const EmbeddedFile> report_assets();

namespace report {

std::string_view asset(std::string_view name) {
  for (const EmbeddedFile& file : report_assets()) {
    if (file.path == name) return file.text;
  }
  throw std::logic_error{"the build lacks " + std::string{name}};
}

std::string chart_patterns() {
  const auto pattern = [](std::string_view verdict, std::string_view path) {
    return fmt::format(R"(<pattern id="fill-{0}" class="{0}" width="6" height="6" patternUnits="userSpaceOnUse">)"
                       R"(<rect width="6" height="6"/><path d="{1}"/></pattern>)",
                       verdict, path);
  };
  return "<defs>" + pattern("weak", "M-1 1l2-2M0 6l6-6M5 7l2-2") + pattern("forbidden", "M0 6l6-6M0 0l6 6") +
         pattern("unspecified", "M3 0v6") + "</defs>";
}

std::string inline_svg(const Chart& chart) {
  return fmt::format(
      R"(<div class="scroll"><svg class="chart" viewBox="0 0 {} {}" role="group" aria-label="{}">{}</svg></div>)",
      chart_width, chart.height, xml_text(chart.title), chart.elements);
}

std::string standalone_svg(const Chart& chart, const std::string& caption) {
  constexpr int margin = 16;
  constexpr int heading = 60;
  return fmt::format(
      R"svg(<svg xmlns="http://www.w3.org/2000/svg" class="chart" width="{0}" height="{1}" viewBox="0 0 {0} {1}">
<title>{2}</title><style>{3}</style>{4}<rect class="paper" width="{0}" height="{1}"/>
<text class="heading" x="{5}" y="26">{6}</text><text class="faint" x="{5}" y="44">{7}</text>
<g transform="translate({5} {8})">{9}</g></svg>
)svg",
      chart_width + 2 * margin, chart.height + heading + margin, xml_text(chart.title), asset("chart.css"),
      chart_patterns(), margin, xml_text(single_line(chart.title, 70)), xml_text(single_line(caption, 90)), heading,
      chart.elements);
}

}  // namespace report
}  // namespace dogcat
