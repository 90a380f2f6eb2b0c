#include "analysis/report/junit.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "analysis/grading/summary.hpp"
#include "analysis/report/escape.hpp"
#include "analysis/report/wording.hpp"

namespace dogcat {
namespace {

using report::single_line;
using report::xml_text;

// A <testsuite>, or all of them, as it is being written.
struct Suite {
  std::string content;
  std::map<std::string, std::size_t> elements;  // how many cases have a "failure", "error", "skipped" or none
  std::size_t tests = 0;
  double seconds = 0;
};

std::string element_for(const TestResult& test, bool strict) {
  if (is_unfinished(test)) return "error";
  return test.status == Status::fail && test.known_failure ? "skipped" : junit_element(test.status, strict);
}

std::string details_of(const TestResult& test) {
  constexpr std::size_t most_outcomes = 16;
  std::string text = report::finding(test) + "\n";
  std::vector<const OutcomeResult*> outcomes;
  outcomes.reserve(test.outcomes.size());
  for (const OutcomeResult& outcome : test.outcomes) outcomes.push_back(&outcome);
  std::stable_sort(outcomes.begin(), outcomes.end(),
                   [](auto* left, auto* right) { return left->count > right->count; });
  std::stable_partition(outcomes.begin(), outcomes.end(),
                        [&](auto* seen) { return report::is_offending(test, *seen); });
  outcomes.resize(std::min(outcomes.size(), most_outcomes));
  for (const OutcomeResult* outcome : outcomes) {
    text += fmt::format("{:>17}  {:<11}  {}{}\n", report::with_commas(outcome->count), to_string(outcome->verdict),
                        report::outcome_text(*outcome), outcome->hybrid ? "  hybrid" : "");
  }
  if (test.outcomes.size() > most_outcomes) text += fmt::format("and {} more\n", test.outcomes.size() - most_outcomes);
  if (test.control) text += "control, " + report::control_text(*test.control) + "\n";
  if (test.status == Status::fail) text += "\n" + test.explanation + "\n\n" + test.source;
  return text;
}

void add_case(Suite& suite, const JunitCase& test) {
  ++suite.tests;
  ++suite.elements[test.element];
  suite.seconds += test.seconds;
  suite.content += fmt::format("    <testcase classname=\"{}\" name=\"{}\" time=\"{:.3f}\">\n",
                               xml_text(test.class_name), xml_text(single_line(test.name)), test.seconds);
  const std::string message = xml_text(single_line(test.message));
  if (test.element == "skipped") suite.content += fmt::format("      <skipped message=\"{}\"/>\n", message);
  if (test.element == "failure" || test.element == "error") {
    suite.content += fmt::format("      <{0} type=\"{1}\" message=\"{2}\">{3}</{0}>\n", test.element,
                                 xml_text(test.type), message, xml_text(test.details));
  } else {
    suite.content += fmt::format("      <system-out>{}</system-out>\n", xml_text(test.details));
  }
  suite.content += "    </testcase>\n";
}

std::string totals_of(Suite& suite) {
  return fmt::format(R"(tests="{}" failures="{}" errors="{}" skipped="{}" time="{:.3f}")", suite.tests,
                     suite.elements["failure"], suite.elements["error"], suite.elements["skipped"], suite.seconds);
}

void add_suite(Suite& all, const std::string& name, Suite& suite) {
  all.content += fmt::format("  <testsuite name=\"{}\" {}>\n{}  </testsuite>\n", xml_text(single_line(name)),
                             totals_of(suite), suite.content);
  all.tests += suite.tests;
  all.seconds += suite.seconds;
  for (const auto& [element, count] : suite.elements) all.elements[element] += count;
}

std::string properties_of(const DeviceInfo& device) {
  std::string text = "    <properties>\n";
  for (const auto& [name, value] : {std::pair{"kind", device.kind},
                                    {"uuid", device.uuid},
                                    {"host", device.host},
                                    {"arch", device.arch},
                                    {"driver", device.driver},
                                    {"compiler", device.compiler}}) {
    text += fmt::format("      <property name=\"{}\" value=\"{}\"/>\n", name, xml_text(single_line(value)));
  }
  return text + "    </properties>\n";
}

// Jenkins takes all before a class name's last dot for its package.
std::string class_name_of(const std::string& label) {
  std::string name = single_line(label);
  std::replace(name.begin(), name.end(), '.', '_');
  return "dogcat." + name;
}

std::string document_of(Suite& all) {
  return fmt::format("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites name=\"dogcat\" {}>\n{}</testsuites>\n",
                     totals_of(all), all.content);
}

}  // namespace

std::string junit_element(Status status, bool strict) {
  switch (status) {
    case Status::pass: return "";
    case Status::fail: return "failure";
    case Status::inconclusive: return strict ? "failure" : "skipped";
    case Status::skipped: return "skipped";
    case Status::error: break;
  }
  return "error";
}

std::string render_junit(const std::string& name, std::span<const JunitCase> cases) {
  Suite suite;
  for (const JunitCase& test : cases) add_case(suite, test);
  Suite all;
  add_suite(all, name, suite);
  return document_of(all);
}

std::string render_junit(const Results& results, bool strict) {
  const std::vector<std::string> labels = report::device_labels(results.devices);
  std::vector<Suite> suites(results.devices.size());
  std::map<std::pair<int, std::string>, int> uses;
  for (const TestResult& test : results.tests) {
    const auto device = static_cast<std::size_t>(test.device);
    // GitLab keeps only one of two cases with the same name.
    const int use = ++uses[{test.device, single_line(test.name, 300)}];
    add_case(suites.at(device),
             {.class_name = class_name_of(labels[device]),
              .name = single_line(test.name, 300) + (use > 1 ? fmt::format(" ({})", use) : ""),
              .seconds = test.seconds,
              .element = element_for(test, strict),
              .type = test.failure ? to_string(*test.failure) : report::status_word(test),
              .message = (test.status == Status::inconclusive ? "inconclusive: " : "") + report::finding(test),
              .details = details_of(test)});
  }
  Suite all;
  for (std::size_t device = 0; device < suites.size(); ++device) {
    suites[device].content.insert(0, properties_of(results.devices[device]));
    add_suite(all, report::device_address(labels[device], results.devices[device]), suites[device]);
  }
  // Tests that never started have no case of their own, so this one stands for them.
  if (const Summary summary = summarize(results); !summary.reason.empty()) {
    Suite whole;
    add_case(whole, {.class_name = "dogcat.run",
                     .name = "the run as a whole",
                     .element = "error",
                     .type = summary.complete ? "could not run" : "incomplete",
                     .message = summary.reason,
                     .details = headline(summary)});
    add_suite(all, "dogcat", whole);
  }
  return document_of(all);
}

}  // namespace dogcat
