#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <filesystem>
#include <limits>
#include <span>

#include "litmus/support/error.hpp"
#include "litmus/support/text.hpp"
#include "results/consistency.hpp"
#include "results/json.hpp"
#include "results/json_document.hpp"

namespace dogcat {
namespace {

using json::Node;

void decode(const Node& node, std::string& value) { value = node.text(); }
void decode(const Node& node, bool& value) { value = node.boolean(); }
void decode(const Node& node, std::uint64_t& value) { value = node.count(); }
void decode(const Node& node, std::int64_t& value) { value = node.integer(); }
void decode(const Node& node, double& value) { value = node.number(); }

void decode(const Node& node, int& value) {
  if (node.count() > std::numeric_limits<int>::max()) node.fail("the number is too large");
  value = static_cast<int>(node.count());
}

template <typename Enum>
std::optional<Enum> named_by(const Node& node, std::span<const char* const> names) {
  const auto found = std::ranges::find(names, node.text());
  return found == names.end() ? std::nullopt : std::optional{static_cast<Enum>(found - names.begin())};
}

template <typename Enum>
void decode_name(const Node& node, Enum& value, std::span<const char* const> names) {
  const std::optional<Enum> named = named_by<Enum>(node, names);
  if (!named) node.fail(fmt::format("expected one of {}", join(names, ", ")));
  value = *named;
}

void decode(const Node& node, Verdict& value) { decode_name(node, value, verdict_names); }
void decode(const Node& node, Status& value) { decode_name(node, value, status_names); }

// These only describe a result, so a name that a later version adds is no reason to refuse the file.
void decode(const Node& node, std::optional<FailureKind>& kind) {
  kind = named_by<FailureKind>(node, failure_kind_names);
}
void decode(const Node& node, std::optional<Answer>& answer) { answer = named_by<Answer>(node, answer_names); }
void decode(const Node& node, ControlKind& kind) {
  kind = named_by<ControlKind>(node, control_kind_names).value_or(ControlKind::weakened);
}
void decode(const Node& node, Audit::State& state) {
  state = named_by<Audit::State>(node, audit_state_names).value_or(Audit::State::not_audited);
}

void decode(const Node& node, HybridValue& hybrid);
void decode(const Node& node, OutcomeResult& outcome);
void decode(const Node& node, ControlResult& control);
void decode(const Node& node, HangResult& hang);
void decode(const Node& node, LineRemark& remark);
void decode(const Node& node, AnnotatedLine& line);
void decode(const Node& node, Audit& audit);
void decode(const Node& node, TargetResult& target);
void decode(const Node& node, DeviceInfo& device);
void decode(const Node& node, MeasurementRow& row);
void decode(const Node& node, Measurement& measurement);
void decode(const Node& node, ToolInfo& tool);
void decode(const Node& node, RunInfo& run);

template <typename T>
void decode(const Node& node, std::optional<T>& value) {
  decode(node, value.emplace());
}

template <typename T>
void decode(const Node& node, std::vector<T>& values) {
  node.for_each_element([&](const Node& element) { decode(element, values.emplace_back()); });
}

template <typename T>
void decode(const Node& node, std::map<std::string, T>& values) {
  node.for_each_member([&](const std::string& key, const Node& member) { decode(member, values[key]); });
}

void decode_if_present(const Node& object, std::string_view key, auto& value) {
  if (const auto member = object.find(key)) decode(*member, value);
}

void decode(const Node& node, HybridValue& hybrid) {
  decode(node["name"], hybrid.name);
  std::vector<std::string> origins;
  decode(node["origins"], origins);
  const std::string digits = node["bytes"].text();
  if (digits.size() != 2 * origins.size()) node.fail("expected two hexadecimal digits for each origin");
  for (std::size_t index = 0; index < origins.size(); ++index) {
    HybridByte& byte = hybrid.bytes.emplace_back(HybridByte{.origin = std::move(origins[index])});
    const char* const first = &digits[2 * index];
    if (std::from_chars(first, first + 2, byte.value, 16).ptr != first + 2) node["bytes"].fail("not hexadecimal");
  }
}

void decode(const Node& node, OutcomeResult& outcome) {
  node["state"].for_each_member(
      [&](const std::string& name, const Node& value) { outcome.state.emplace_back(name, value.text()); });
  decode(node["count"], outcome.count);
  decode(node["verdict"], outcome.verdict);
  decode_if_present(node, "timed_out", outcome.timed_out);
  decode_if_present(node, "hybrid", outcome.hybrid);
  decode_if_present(node, "hybrids", outcome.hybrids);
  decode_if_present(node, "matches_condition", outcome.matches_condition);
  decode_if_present(node, "words", outcome.words);
}

void decode(const Node& node, ControlResult& control) {
  decode_if_present(node, "kind", control.kind);
  decode_if_present(node, "change", control.change);
  decode_if_present(node, "source", control.source);
  decode_if_present(node, "iterations", control.iterations);
  decode_if_present(node, "count", control.count);
  decode_if_present(node, "seconds", control.seconds);
  decode_if_present(node, "stress", control.stress);
}

void decode(const Node& node, HangResult& hang) {
  decode(node["threads"], hang.threads);
  decode(node["count"], hang.count);
  decode(node["polls"], hang.polls);
}

void decode(const Node& node, LineRemark& remark) {
  decode(node["level"], remark.level);
  decode(node["text"], remark.text);
}

void decode(const Node& node, AnnotatedLine& line) {
  decode(node["file"], line.file);
  decode(node["line"], line.line);
  decode(node["code"], line.code);
  decode_if_present(node, "remarks", line.remarks);
}

void decode(const Node& node, Audit& audit) {
  decode(node["state"], audit.state);
  decode_if_present(node, "findings", audit.findings);
}

void decode(const Node& node, TargetResult& target) {
  decode_if_present(node, "allowed", target.allowed);
  decode_if_present(node, "answer", target.answer);
  decode_if_present(node, "count", target.count);
  decode_if_present(node, "warps", target.warps);
  decode_if_present(node, "rate_upper_bound", target.rate_upper_bound);
  decode_if_present(node, "first_seconds", target.first_seconds);
}

void decode(const Node& node, DeviceInfo& device) {
  decode(node["kind"], device.kind);
  decode(node["name"], device.name);
  decode_if_present(node, "uuid", device.uuid);
  decode_if_present(node, "arch", device.arch);
  decode_if_present(node, "driver", device.driver);
  decode_if_present(node, "compiler", device.compiler);
  decode_if_present(node, "host", device.host);
}

void decode(const Node& node, MeasurementRow& row) {
  decode(node["label"], row.label);
  decode_if_present(node, "group", row.group);
  decode_if_present(node, "params", row.params);
  decode_if_present(node, "unit", row.unit);
  decode_if_present(node, "predicted", row.predicted);
  decode_if_present(node, "median", row.median);
  decode_if_present(node, "lower_quartile", row.lower_quartile);
  decode_if_present(node, "upper_quartile", row.upper_quartile);
  decode_if_present(node, "samples", row.samples);
}

void decode(const Node& node, Measurement& measurement) {
  decode(node["name"], measurement.name);
  decode(node["rows"], measurement.rows);
  decode_if_present(node, "device", measurement.device);
}

void decode(const Node& node, ToolInfo& tool) {
  decode_if_present(node, "name", tool.name);
  decode_if_present(node, "version", tool.version);
  decode_if_present(node, "revision", tool.revision);
}

void decode(const Node& node, RunInfo& run) {
  decode(node["id"], run.id);
  decode_if_present(node, "started", run.started);
  decode_if_present(node, "seconds", run.seconds);
  decode_if_present(node, "shard", run.shard);
  decode_if_present(node, "selection", run.selection);
  decode_if_present(node, "command", run.command);
  decode_if_present(node, "seed", run.seed);
  decode_if_present(node, "complete", run.complete);
  if (!run.shard.empty() && !read_shard(run.shard)) node["shard"].fail("expected I/N, with I from 1 to N");
}

void restore_state_order(const Node& node, TestResult& test) {
  std::vector<std::string> observed;
  decode_if_present(node, "observed", observed);
  std::map<std::string_view, std::size_t> ranks;
  for (const std::string& name : observed) ranks.emplace(name, ranks.size());
  const auto rank = [&](const auto& entry) { return ranks.contains(entry.first) ? ranks[entry.first] : ranks.size(); };
  for (auto* outcomes : {&test.outcomes, &test.unseen}) {
    for (OutcomeResult& outcome : *outcomes) {
      std::stable_sort(outcome.state.begin(), outcome.state.end(),
                       [&](const auto& left, const auto& right) { return rank(left) < rank(right); });
    }
  }
}

TestResult decode_test(const Node& node) {
  TestResult test;
  decode(node["name"], test.name);
  decode(node["hash"], test.hash);
  decode(node["device"], test.device);
  decode(node["status"], test.status);
  decode(node["iterations"], test.iterations);
  decode(node["outcomes"], test.outcomes);
  decode_if_present(node, "build_hash", test.build_hash);
  decode_if_present(node, "description", test.description);
  decode_if_present(node, "file", test.file);
  decode_if_present(node, "source", test.source);
  decode_if_present(node, "condition", test.condition);
  decode_if_present(node, "shape", test.shape);
  decode_if_present(node, "params", test.params);
  decode_if_present(node, "reason", test.reason);
  decode_if_present(node, "failure", test.failure);
  decode_if_present(node, "explanation", test.explanation);
  decode_if_present(node, "source_lines", test.source_lines);
  decode_if_present(node, "complete", test.complete);
  decode_if_present(node, "rounds", test.rounds);
  decode_if_present(node, "seconds", test.seconds);
  decode_if_present(node, "stress", test.stress);
  decode_if_present(node, "replayed", test.replayed);
  decode_if_present(node, "folded", test.folded);
  if (const auto known = node.find("known_failure")) decode_if_present(*known, "note", test.known_failure.emplace());
  decode_if_present(node, "target", test.target);
  decode_if_present(node, "control", test.control);
  decode_if_present(node, "hang", test.hang);
  decode_if_present(node, "audit", test.audit);
  decode_if_present(node, "unseen", test.unseen);
  restore_state_order(node, test);
  return test;
}

void check_schema(const Node& root) {
  const std::string hint = "result files are written by `dogcat run --json FILE`";
  const auto schema = root.find("schema");
  if (!schema) root.fail("not a dogcat result file: it has no \"schema\"", hint);
  const std::string name = schema->text();
  if (name == results_schema) return;
  const std::string_view family = "dogcat.results/";
  if (name.starts_with(family) && name.find_first_not_of("0123456789", family.size()) == std::string::npos) {
    root.fail("its schema is " + name + ", and this dogcat reads " + std::string{results_schema},
              "use the dogcat that wrote the file, or a later one");
  }
  if (name.starts_with("dogcat.check/")) root.fail("this is the output of `dogcat check`, which holds no counts", hint);
  root.fail("not a dogcat result file: its \"schema\" is not " + std::string{results_schema}, hint);
}

void check_device_indices(const Node& root, const Results& results) {
  const auto check = [&](const std::string& array, std::size_t index, int device) {
    if (static_cast<std::size_t>(device) < results.devices.size()) return;
    root.fail(array + "[" + std::to_string(index) + "].device: there is no device " + std::to_string(device) +
              " under \"devices\"");
  };
  for (std::size_t index = 0; index < results.tests.size(); ++index) check("tests", index, results.tests[index].device);
  for (std::size_t index = 0; index < results.measurements.size(); ++index) {
    if (const auto device = results.measurements[index].device) check("measurements", index, *device);
  }
}

void decode_all_but_tests(const Node& root, Results& results) {
  decode(root["complete"], results.complete);
  decode(root["devices"], results.devices);
  root["tests"].for_each_element([](const Node& /*already streamed*/) {});
  decode_if_present(root, "tool", results.tool);
  decode_if_present(root, "command", results.command);
  decode_if_present(root, "seed", results.seed);
  decode_if_present(root, "runs", results.runs);
  decode_if_present(root, "measurements", results.measurements);
  check_device_indices(root, results);
}

void add_test(const Node& node, Results& results) {
  if (const auto contradiction = find_contradiction(results.tests.emplace_back(decode_test(node)))) {
    node.fail("the test contradicts itself: " + *contradiction, "the file was edited or damaged: repeat the run");
  }
}

// Before tests had the field "replayed", only the command line told.
void mark_replay_by_command(Results& results) {
  const auto replays = [&](const RunInfo& run) {
    return std::ranges::any_of(run.command.empty() ? results.command : run.command, [](const std::string& word) {
      return word == "--replay" || word.starts_with("--replay=");
    });
  };
  if (results.runs.empty() || !std::ranges::all_of(results.runs, replays)) return;
  for (TestResult& test : results.tests) test.replayed = true;
}

void check_size(std::uintmax_t bytes, const std::string& file) {
  if (bytes <= max_result_file_bytes) return;
  throw InputError{file + ": a result file may have at most " + std::to_string(max_result_file_bytes >> 20U) + " MiB",
                   "split the run with --shard"};
}

std::string text_of(std::string_view bytes, const std::string& file) {
  check_size(bytes.size(), file);
  try {
    return decode_text(bytes);
  } catch (const InputError& error) {
    throw InputError{file + ": " + error.what(), error.hint()};
  }
}

Results parse_text(std::string_view text, const std::string& file) {
  if (trim(text).empty()) throw InputError{file + ": the file is empty"};
  Results results;
  // The schema may come last in a re-saved file, and an unknown schema explains a bad test better than its symptom.
  std::exception_ptr bad_test;
  std::size_t tests = 0;
  bool marks_replays = false;
  const auto read_test = [&](const Node& node) {
    if (++tests > max_result_tests) node.fail("a file may hold at most " + std::to_string(max_result_tests) + " tests");
    try {
      if (!bad_test) add_test(node, results);
      marks_replays = marks_replays || (!bad_test && node.find("replayed"));
    } catch (const InputError&) {
      bad_test = std::current_exception();
    }
  };
  const auto read_root = [&](const Node& root) {
    check_schema(root);
    if (bad_test) std::rethrow_exception(bad_test);
    decode_all_but_tests(root, results);
  };
  json::parse(text, file, read_root, {"tests", read_test});
  if (!marks_replays) mark_replay_by_command(results);
  return results;
}

}  // namespace

Results parse_results(std::string_view bytes, const std::string& file) {
  return parse_text(text_of(bytes, file), file);
}

Results load_results(const std::string& path) {
  const std::string source = path == "-" ? "/dev/stdin" : path;
  const std::string name = path == "-" ? "standard input" : path;
  std::error_code no_size;
  if (const auto size = std::filesystem::file_size(source, no_size); !no_size) check_size(size, name);
  // A statement of its own, so that the bytes are freed before parsing.
  const std::string text = text_of(read_file(source, max_result_file_bytes), name);
  return parse_text(text, name);
}

TestResult parse_test_result(std::string_view line) {
  TestResult test;
  json::parse(line, "a test's result", [&](const Node& root) { test = decode_test(root); });
  return test;
}

DeviceInfo parse_device_info(std::string_view line) {
  DeviceInfo device;
  json::parse(line, "a device's description", [&](const Node& root) { decode(root, device); });
  return device;
}

}  // namespace dogcat
