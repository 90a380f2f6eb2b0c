#include "analysis/report/markdown.hpp"

#include <fmt/format.h>

#include <array>

#include "analysis/grading/summary.hpp"
#include "analysis/report/escape.hpp"
#include "analysis/report/findings/findings.hpp"
#include "analysis/report/wording.hpp"

namespace dogcat {
namespace {

using report::markdown_text;

// GitHub drops a job summary of more than 1 MiB.
constexpr std::size_t most_table_bytes = 200'000;

class Table {
 public:
  explicit Table(std::initializer_list<std::string> headings) {
    add(headings);
    for (std::size_t column = 0; column < headings.size(); ++column) text_ += "| --- ";
    text_ += "|\n";
  }
  void add(std::initializer_list<std::string> cells) {
    if (text_.size() > most_table_bytes) {
      ++left_out_;
      return;
    }
    for (const std::string& cell : cells) text_.append("| ").append(markdown_text(cell)).append(" ");
    text_ += "|\n";
  }
  [[nodiscard]] std::string text() const {
    return "\n" + text_ + (left_out_ == 0 ? "" : "\n" + report::counted(left_out_, "more row") + " left out.\n");
  }

 private:
  std::string text_;
  std::size_t left_out_ = 0;
};

std::string folded(const std::string& title, const Table& table) {
  return fmt::format("\n<details><summary>{}</summary>\n{}\n</details>\n", title, table.text());
}

// A test's own words may hold backticks too, so only what is plainly a name or a command becomes code.
std::string markdown_code(std::string_view code) {
  constexpr std::string_view plain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_:() -";
  const bool is_plain = !code.empty() && code.find_first_not_of(plain) == std::string_view::npos;
  return is_plain ? fmt::format("`{}`", code) : markdown_text(code);
}

std::string findings_list(const Results& results, std::span<const report::Assessment> assessments) {
  std::string text;
  for (const report::DeviceFindings& group : report::findings_of(results, assessments)) {
    if (text.size() > most_table_bytes) return text + "\nThe findings on the other devices are left out.\n";
    text += fmt::format("\n### {}\n\n", markdown_text(group.heading));
    for (const RunFinding& finding : group.findings) {
      text += fmt::format("- **{}:** {}\n", report::title_of(finding.topic),
                          report::with_code_marked(finding.text, markdown_text, markdown_code));
    }
  }
  return text;
}

std::string device_table(const Results& results, const std::vector<std::string>& labels) {
  Table table{"device", "architecture", "driver", "compiler"};
  for (std::size_t index = 0; index < labels.size(); ++index) {
    const DeviceInfo& device = results.devices[index];
    table.add({report::device_address(labels[index], device), device.arch, device.driver, device.compiler});
  }
  return labels.empty() ? "" : table.text();
}

std::string attention_table(const Results& results, const std::vector<std::string>& labels) {
  const std::vector<const TestResult*> tests = report::tests_needing_attention(results);
  Table table{"status", "test", "device", "why"};
  for (const TestResult* test : tests) {
    const auto device = static_cast<std::size_t>(test->device);
    table.add({report::status_word(*test), test->name,
               report::device_address(labels.at(device), results.devices[device]), report::finding(*test)});
  }
  return tests.empty() ? "" : table.text();
}

std::string other_tests(std::span<const report::Assessment> assessments, const std::vector<std::string>& labels,
                        const Summary& summary) {
  Table table{"status", "test", "device", "finding", "control"};
  for (const report::Assessment& assessment : assessments) {
    const TestResult& test = *assessment.test;
    if (report::needs_attention(test)) continue;
    table.add({to_string(test.status), test.name, labels.at(static_cast<std::size_t>(test.device)),
               report::conclusion_tag(assessment) + report::finding(test),
               test.control ? report::control_text(*test.control) : ""});
  }
  if (summary.passed + summary.skipped == 0) return {};
  return folded(describe_counts({.passed = summary.passed, .skipped = summary.skipped}), table);
}

std::string measurement_table(const Results& results, const std::vector<std::string>& labels) {
  const auto number = [](const std::optional<double>& value) { return value ? fmt::format("{:.4g}", *value) : ""; };
  Table table{"measurement", "device", "case", "predicted", "median", "unit"};
  for (const Measurement& measurement : results.measurements) {
    const std::string device = measurement.device ? labels.at(static_cast<std::size_t>(*measurement.device)) : "";
    for (const MeasurementRow& row : measurement.rows) {
      table.add({measurement.name + ": " + row.group, device, row.label, number(row.predicted), number(row.median),
                 row.unit});
    }
  }
  return results.measurements.empty() ? "" : folded("Measurements", table);
}

}  // namespace

std::string render_markdown(const Results& results) {
  constexpr std::array signs{"❌", "⚠️", "⚠️", "❔", "✅"};
  const Summary summary = summarize(results);
  const std::vector<std::string> labels = report::device_labels(results.devices);
  const std::vector<report::Assessment> assessments = report::assess(results);
  return fmt::format("## {} dogcat {}\n", signs.at(static_cast<std::size_t>(summary.overall)),
                     markdown_text(headline(summary))) +
         findings_list(results, assessments) + attention_table(results, labels) + device_table(results, labels) +
         other_tests(assessments, labels, summary) + measurement_table(results, labels);
}

}  // namespace dogcat
