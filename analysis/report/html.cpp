#include "analysis/report/html.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "analysis/grading/summary.hpp"
#include "analysis/report/advice.hpp"
#include "analysis/report/chart.hpp"
#include "analysis/report/escape.hpp"
#include "analysis/report/page.hpp"
#include "analysis/report/wording.hpp"
#include "results/consistency.hpp"

namespace dogcat {
namespace report {
namespace {

struct Section {
  std::string_view id;
  std::string_view title;
  std::string html;
};

std::string meaning_of(const Summary& summary) {
  if (summary.overall >= Overall::inconclusive && summary.known_failures > 0) {
    return "Nothing failed but the tests that are known to.";
  }
  constexpr std::array meanings{"A test failed; its card below says why.",
                                "These are not the results of a whole run, so they are no pass.",
                                "Some of the work could not be done, so this is no pass.",
                                "Nothing bad appeared, but some tests could not have shown it.",
                                "No forbidden outcome appeared, and no claim was broken."};
  return meanings.at(static_cast<std::size_t>(summary.overall));
}

// What a reader must not overlook about where the counts come from.
std::string caveats_of(const Results& results) {
  std::string text;
  const auto is_cpu = [](const DeviceInfo& device) { return device.kind == "cpu"; };
  if (!results.devices.empty() && std::all_of(results.devices.begin(), results.devices.end(), is_cpu)) {
    text += " <b>These counts come from CPU threads, and say nothing about any GPU.</b>";
  }
  if (results.complete && results.runs.size() == 1 && !results.runs.front().shard.empty()) {
    text += " <b>This is shard " + xml_text(results.runs.front().shard) + " alone.</b>";
  }
  return text;
}

// A pass says nothing of how much the run provoked.
std::string sensitivity_of(const Results& results) {
  std::size_t allowed = 0;
  std::size_t seen = 0;
  for (const TestResult& test : results.tests) {
    if (test.iterations == 0 || !test.target.allowed || makes_claim(test)) continue;
    ++allowed;
    seen += test.target.count > 0 ? 1 : 0;
  }
  if (allowed == 0) return {};
  return fmt::format(" Where a test looked for something that PTX allows, it happened in {} of {}.", with_commas(seen),
                     counted(allowed, "case"));
}

// The headline counts a test once for each device.
std::string extent_of(const Page& page) {
  if (page.labels.size() < 2) return {};
  return fmt::format("{} on {} devices: ", counted(page.groups.size(), "test"), page.labels.size());
}

std::string verdict_html(const Page& page, const Summary& summary) {
  const Results& results = page.results;
  if (results.tests.empty() && summary.overall == Overall::pass) {
    return R"(<header class="skipped"><h1>Measurements</h1><p>Timings have no verdict.</p></header>)";
  }
  std::string kind = to_string(summary.overall);
  std::replace(kind.begin(), kind.end(), ' ', '-');
  const std::string line = xml_text(headline(summary));
  const std::size_t colon = line.find(':');
  return fmt::format(R"(<header class="{}"><h1><b>{} {}</b>{}</h1><p>{} {} iterations in {:.1f} s.{}</p></header>)",
                     kind, sign_for(kind), line.substr(0, colon), line.substr(colon), meaning_of(summary),
                     extent_of(page) + rounded_count(summary.iterations), summary.seconds,
                     sensitivity_of(results) + caveats_of(results));
}

std::string devices_html(const Page& page) {
  const std::vector<Summary> summaries = summarize_devices(page.results);
  std::string rows;
  for (std::size_t index = 0; index < summaries.size(); ++index) {
    const DeviceInfo& device = page.results.devices[index];
    const Summary& summary = summaries[index];
    rows += fmt::format("<tr><td><b>{}</b>", xml_text(page.labels[index]));
    for (const std::string& cell : {device.arch, device.driver, device.compiler, device.host, device.uuid}) {
      rows += "<td>" + xml_text(cell);
    }
    const bool troubled = summary.failed + summary.errors > 0;
    rows += fmt::format(R"(<td><span class="{}">{}</span>)", troubled ? "badge fail" : "", describe_counts(summary));
  }
  if (rows.empty()) return {};
  return R"(<div class="scroll"><table class="devices"><tr><th>device<th>architecture<th>driver<th>compiler<th>host)"
         "<th>UUID<th>tests" +
         rows + "</table></div>\n";
}

std::string measurements_html(const Page& page) {
  // By title, so that one chart's versions from several devices stand side by side.
  std::vector<std::string> figures;
  std::map<std::string, std::size_t> indices;
  for (const Measurement& measurement : page.results.measurements) {
    const std::string device = measurement.device ? page.labels.at(*measurement.device) : "predicted";
    for (const Chart& chart : measurement_charts(measurement, page.results.measurements)) {
      const auto [entry, is_new] = indices.try_emplace(chart.title, figures.size());
      if (is_new) figures.emplace_back();
      figures[entry->second] += fmt::format(R"(<div><h3>{} <small>{} · {}</small></h3>{}</div>)", xml_text(chart.title),
                                            xml_text(measurement.name), xml_text(device), inline_svg(chart));
    }
  }
  std::string html;
  for (const std::string& figure : figures) html += figure;
  return html.empty() ? ""
                      : fmt::format(R"(<div class="{}">{}</div>)", page.labels.size() > 1 ? "columns" : "flow", html);
}

std::string run_html(const RunInfo& run, const Results& results) {
  const std::string command = command_text(run.command.empty() ? results.command : run.command);
  return fmt::format("<p><code>{}</code> · seed {} · {}</p>", xml_text(command), run.seed.value_or(results.seed),
                     xml_text(run.started));
}

std::string footer_html(const Results& results) {
  std::string html = "<footer>";
  for (const RunInfo& run : results.runs) html += run_html(run, results);
  return html + fmt::format("<p>{} {} {}</p></footer>", xml_text(results.tool.name), xml_text(results.tool.version),
                            xml_text(results.tool.revision));
}

// The policy lets the page load nothing and reach nowhere, whatever text a test holds.
std::string head_html(const Summary& summary) {
  return fmt::format(R"(<!DOCTYPE html>
<html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy"
      content="default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'; base-uri 'none'">
<title>dogcat {}</title><style>{}{}</style></head>
<body><svg class="patterns" width="0" height="0" aria-hidden="true">{}</svg>
)",
                     xml_text(headline(summary)), asset("chart.css"), asset("page.css"), chart_patterns());
}

std::string page_html(const Page& page) {
  const Summary summary = summarize(page.results);
  const std::array sections{Section{"failures", "Failures and errors", problems_html(page)},
                            Section{"tearing", "Tearing", tearing_matrix_html(page)},
                            Section{"atomics", "Atomics", atomics_html(page)},
                            Section{"flags", "Flags", flag_matrix_html(page)},
                            Section{"measurements", "Measurements", measurements_html(page)},
                            Section{"tests", "All tests", test_list_html(page)}};
  std::string html = head_html(summary) + "<nav><b>dogcat</b>";
  for (const Section& section : sections) {
    if (!section.html.empty()) html += fmt::format(R"(<a href="#{}">{}</a>)", section.id, section.title);
  }
  html += "</nav>\n" + verdict_html(page, summary) + findings_html(page) + devices_html(page);
  // Room for the footer too: growing by doubling would hold a large page three times over.
  html.reserve(sections.back().html.size() + (std::size_t{1} << 20U));
  for (const Section& section : sections) {
    if (section.html.empty()) continue;
    html.append(fmt::format(R"(<section id="{}"><h2>{}</h2>)", section.id, section.title)).append(section.html);
    html += "</section>\n";
  }
  html += footer_html(page.results) + fmt::format("\n<script>{}</script></body></html>\n", asset("page.js"));
  return html;
}

}  // namespace
}  // namespace report

std::string render_html(const Results& results) { return report::page_html(report::Page{results}); }

}  // namespace dogcat
