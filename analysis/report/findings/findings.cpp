#include "analysis/report/findings/findings.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "analysis/report/escape.hpp"
#include "analysis/report/findings/topics.hpp"
#include "analysis/report/wording.hpp"
#include "litmus/support/text.hpp"
#include "results/json.hpp"

namespace dogcat {
namespace report {
namespace {

// All that is known of one model of device; or, with no device, the predictions.
struct Evidence {
  Tally tests;
  std::map<std::string, std::vector<const MeasurementRow*>> rows;  // by measurement
  std::map<Topic, std::set<int>> timed_on;
  std::set<int> tested_on;
  std::set<int> devices;
};

std::string heading_of(const Results& results, const std::set<int>& devices) {
  if (devices.empty()) return "Findings, predicted and not measured";
  const DeviceInfo& device = results.devices.at(*devices.begin());
  const std::string name =
      (devices.size() > 1 ? fmt::format("{} × ", devices.size()) : "") + single_line(device.name, 80);
  return device.kind == "cpu" ? "Findings on a CPU (" + name + "), whose counts say nothing about any GPU"
                              : "Findings on " + name;
}

RunFindings findings_from(Evidence& evidence, std::span<const std::string> labels) {
  RunFindings all;
  const auto add = [&](Topic topic, RunFindings some, const std::set<int>& devices) {
    for (RunFinding& finding : some) {
      finding.topic = topic;
      finding.devices.assign(devices.begin(), devices.end());
      all.push_back(std::move(finding));
    }
  };
  const Tally& tests = evidence.tests;
  add(Topic::failures, failure_findings(tests, labels), evidence.tested_on);
  add(Topic::tearing, tearing_findings(tests), evidence.tested_on);
  add(Topic::atomics, atomics_findings(tests), evidence.tested_on);
  add(Topic::flags, flag_findings(tests), evidence.tested_on);
  add(Topic::zero_add, zero_add_findings(tests), evidence.tested_on);
  add(Topic::zero_add, zero_gain_findings(evidence.rows["zero-add"]), evidence.timed_on[Topic::zero_add]);
  add(Topic::banks, bank_findings(evidence.rows["banks"]), evidence.timed_on[Topic::banks]);
  add(Topic::other, other_findings(tests), evidence.tested_on);
  return all;
}

}  // namespace

std::vector<DeviceFindings> findings_of(const Results& results) { return findings_of(results, assess(results)); }

std::vector<DeviceFindings> findings_of(const Results& results, std::span<const Assessment> assessments) {
  std::map<std::pair<std::string_view, std::string_view>, int> first_of_model;
  std::vector<int> models;
  models.reserve(results.devices.size());
  for (const DeviceInfo& device : results.devices) {
    models.push_back(first_of_model.try_emplace({device.kind, device.name}, std::ssize(models)).first->second);
  }
  std::map<int, Evidence> by_model;
  const auto evidence_on = [&](int device) -> Evidence& {
    Evidence& evidence = by_model[models.at(device)];
    evidence.devices.insert(device);
    return evidence;
  };
  for (const Assessment& assessment : assessments) {
    if (!assessment.conclusion) continue;
    Evidence& evidence = evidence_on(assessment.test->device);
    evidence.tests.add(assessment);
    evidence.tested_on.insert(assessment.test->device);
  }
  for (const Measurement& measurement : results.measurements) {
    Evidence& evidence =
        measurement.device ? evidence_on(*measurement.device) : by_model[static_cast<int>(models.size())];
    for (const MeasurementRow& row : measurement.rows) evidence.rows[measurement.name].push_back(&row);
    const Topic topic = measurement.name == "banks" ? Topic::banks : Topic::zero_add;
    if (measurement.device) evidence.timed_on[topic].insert(*measurement.device);
  }
  const std::vector<std::string> labels =
      models.size() > 1 ? device_labels(results.devices) : std::vector<std::string>{};
  std::vector<DeviceFindings> groups;
  for (auto& [model, evidence] : by_model) {
    RunFindings findings = findings_from(evidence, labels);
    if (!findings.empty()) groups.push_back({heading_of(results, evidence.devices), std::move(findings)});
  }
  return groups;
}

std::string title_of(Topic topic) {
  constexpr std::array titles{"Failures", "Tearing", "Atomics", "Flags", "Adding zero", "Banks", "Other tests"};
  return titles.at(static_cast<std::size_t>(topic));
}

std::string with_code_marked(std::string_view text, std::string (*prose)(std::string_view),
                             std::string (*code)(std::string_view)) {
  std::string marked;
  for (;;) {
    const std::size_t open = text.find('`');
    const std::size_t close = open == std::string_view::npos ? open : text.find('`', open + 1);
    if (close == std::string_view::npos) return marked + prose(text);
    marked.append(prose(text.substr(0, open))).append(code(text.substr(open + 1, close - open - 1)));
    text.remove_prefix(close + 1);
  }
}

}  // namespace report

std::string render_json(const Results& results) {
  std::vector<RunFinding> all;
  for (const report::DeviceFindings& group : report::findings_of(results)) {
    all.insert(all.end(), group.findings.begin(), group.findings.end());
  }
  return write_results(results, all);
}

}  // namespace dogcat
