#include <algorithm>
#include <nlohmann/json.hpp>

#include "results/json.hpp"

namespace dogcat {
namespace {

using Json = nlohmann::ordered_json;

void put_unless_empty(Json& object, const char* key, const auto& value) {
  if (!value.empty()) object[key] = value;
}

void put_if_present(Json& object, const char* key, const auto& value) {
  if (value) object[key] = *value;
}

template <typename T>
Json encode_all(const std::vector<T>& items, Json (*encode)(const T&)) {
  Json array = Json::array();
  for (const T& item : items) array.push_back(encode(item));
  return array;
}

Json encode_hybrid(const HybridValue& hybrid) {
  constexpr std::string_view digits = "0123456789abcdef";
  std::string bytes;
  Json origins = Json::array();
  for (const HybridByte& byte : hybrid.bytes) {
    bytes += {digits[byte.value / 16], digits[byte.value % 16]};
    origins.push_back(byte.origin);
  }
  return {{"name", hybrid.name}, {"bytes", bytes}, {"origins", std::move(origins)}};
}

Json encode_outcome(const OutcomeResult& outcome) {
  Json json;
  Json& state = json["state"] = Json::object();
  for (const auto& [name, value] : outcome.state) state[name] = value;
  put_unless_empty(json, "timed_out", outcome.timed_out);
  json["count"] = outcome.count;
  json["verdict"] = to_string(outcome.verdict);
  json["hybrid"] = outcome.hybrid;
  json["matches_condition"] = outcome.matches_condition;
  put_unless_empty(json, "words", outcome.words);
  put_unless_empty(json, "hybrids", encode_all(outcome.hybrids, encode_hybrid));
  return json;
}

Json encode_control(const ControlResult& control) {
  return {{"kind", to_string(control.kind)}, {"change", control.change},   {"iterations", control.iterations},
          {"count", control.count},          {"seconds", control.seconds}, {"stress", control.stress},
          {"source", control.source}};
}

Json encode_target(const TargetResult& target) {
  Json json{{"allowed", target.allowed}, {"count", target.count}, {"warps", target.warps}};
  if (target.answer) json["answer"] = to_string(*target.answer);
  put_if_present(json, "rate_upper_bound", target.rate_upper_bound);
  put_if_present(json, "first_seconds", target.first_seconds);
  return json;
}

// JSON tools reorder an object's keys, so the order of a state's names is kept in an array.
Json encode_observed(const TestResult& test) {
  Json names = Json::array();
  const auto& outcomes = test.outcomes.empty() ? test.unseen : test.outcomes;
  if (outcomes.empty()) return names;
  for (const auto& entry : outcomes.front().state) names.push_back(entry.first);
  return names;
}

Json encode_remark(const LineRemark& remark) { return {{"level", remark.level}, {"text", remark.text}}; }

Json encode_line(const AnnotatedLine& line) {
  Json json{{"file", line.file}, {"line", line.line}, {"code", line.code}};
  put_unless_empty(json, "remarks", encode_all(line.remarks, encode_remark));
  return json;
}

Json encode_test(const TestResult& test) {
  Json json;
  json["name"] = test.name;
  put_unless_empty(json, "description", test.description);
  json["file"] = test.file;
  json["hash"] = test.hash;
  put_unless_empty(json, "build_hash", test.build_hash);
  json["source"] = test.source;
  json["condition"] = test.condition;
  put_unless_empty(json, "shape", test.shape);
  json["params"] = test.params;
  json["device"] = test.device;
  json["status"] = to_string(test.status);
  put_unless_empty(json, "reason", test.reason);
  if (test.failure) json["failure"] = to_string(*test.failure);
  put_unless_empty(json, "explanation", test.explanation);
  put_unless_empty(json, "source_lines", encode_all(test.source_lines, encode_line));
  if (test.known_failure) json["known_failure"] = {{"note", *test.known_failure}};
  json["complete"] = test.complete;
  json["iterations"] = test.iterations;
  json["rounds"] = test.rounds;
  json["seconds"] = test.seconds;
  json["stress"] = test.stress;
  json["replayed"] = test.replayed;
  if (test.folded) json["folded"] = true;
  json["target"] = encode_target(test.target);
  json["control"] = test.control ? encode_control(*test.control) : Json{};
  if (test.hang)
    json["hang"] = {{"threads", test.hang->threads}, {"count", test.hang->count}, {"polls", test.hang->polls}};
  if (test.audit) json["audit"] = {{"state", to_string(test.audit->state)}, {"findings", test.audit->findings}};
  json["observed"] = encode_observed(test);
  json["outcomes"] = encode_all(test.outcomes, encode_outcome);
  json["unseen"] = encode_all(test.unseen, encode_outcome);
  return json;
}

Json encode_device(const DeviceInfo& device) {
  return {{"kind", device.kind},     {"name", device.name},         {"uuid", device.uuid}, {"arch", device.arch},
          {"driver", device.driver}, {"compiler", device.compiler}, {"host", device.host}};
}

Json encode_run(const RunInfo& run) {
  Json json{{"id", run.id}, {"started", run.started}};
  put_if_present(json, "seconds", run.seconds);
  put_unless_empty(json, "shard", run.shard);
  put_unless_empty(json, "selection", run.selection);
  put_unless_empty(json, "command", run.command);
  put_if_present(json, "seed", run.seed);
  put_if_present(json, "complete", run.complete);
  return json;
}

Json encode_row(const MeasurementRow& row) {
  Json json{{"group", row.group}, {"label", row.label}, {"params", row.params}, {"unit", row.unit}};
  put_if_present(json, "predicted", row.predicted);
  put_if_present(json, "median", row.median);
  put_if_present(json, "lower_quartile", row.lower_quartile);
  put_if_present(json, "upper_quartile", row.upper_quartile);
  json["samples"] = row.samples;
  return json;
}

Json encode_measurement(const Measurement& measurement) {
  Json json;
  json["name"] = measurement.name;
  put_if_present(json, "device", measurement.device);
  json["rows"] = encode_all(measurement.rows, encode_row);
  return json;
}

Json encode_finding(const RunFinding& finding) {
  Json json{{"topic", topic_names.at(static_cast<std::size_t>(finding.topic))},
            {"conclusion", conclusion_names.at(static_cast<std::size_t>(finding.conclusion))},
            {"text", finding.text},
            {"devices", finding.devices}};
  put_unless_empty(json, "test", finding.test);
  return json;
}

// A path or a compiler's message need not be UTF-8, and is no reason to lose a run.
std::string one_line(const Json& json) { return json.dump(-1, ' ', false, Json::error_handler_t::replace); }

// One field a line, and one line for each outcome or row: easy to read and grep, at a third of the indented size.
void append_record(std::string& text, const Json& record) {
  const char* separator = "    {\n";
  for (const auto& [key, value] : record.items()) {
    text.append(std::exchange(separator, ",\n")).append("      \"").append(key).append("\": ");
    if (!value.is_array() || value.empty() || !value.front().is_object()) {
      text += one_line(value);
      continue;
    }
    const char* row_separator = "[\n        ";
    for (const Json& row : value) text.append(std::exchange(row_separator, ",\n        ")).append(one_line(row));
    text += "\n      ]";
  }
  text += "\n    }";
}

template <typename T>
void append_records(std::string& text, std::string_view key, const std::vector<T>& items, Json (*encode)(const T&)) {
  text.append(",\n  \"").append(key).append("\": [");
  const char* separator = "\n";
  for (const T& item : items) {
    text += std::exchange(separator, ",\n");
    append_record(text, encode(item));
  }
  text += items.empty() ? "]" : "\n  ]";
}

}  // namespace

std::string write_results(const Results& results, std::span<const RunFinding> findings) {
  const ToolInfo& tool = results.tool;
  std::string text = "{\n  \"schema\": " + one_line(results_schema);
  text += ",\n  \"tool\": " + one_line({{"name", tool.name}, {"version", tool.version}, {"revision", tool.revision}});
  text += ",\n  \"command\": " + one_line(results.command);
  text += ",\n  \"seed\": " + one_line(results.seed);
  text += ",\n  \"complete\": " + one_line(results.complete);
  if (!findings.empty()) append_records(text, "findings", {findings.begin(), findings.end()}, encode_finding);
  append_records(text, "runs", results.runs, encode_run);
  append_records(text, "devices", results.devices, encode_device);
  append_records(text, "tests", results.tests, encode_test);
  append_records(text, "measurements", results.measurements, encode_measurement);
  text += "\n}\n";
  return text;
}

std::string write_test_result(const TestResult& test) { return one_line(encode_test(test)); }

std::string write_device_info(const DeviceInfo& device) { return one_line(encode_device(device)); }

}  // namespace dogcat
