#include "analysis/report/wording.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "analysis/grading/summary.hpp"
#include "litmus/ir/value.hpp"
#include "results/consistency.hpp"

namespace dogcat::report {
namespace {

std::string scientific(double value) {
  const std::string text = fmt::format("{:.1e}", value);
  const std::size_t exponent_at = text.find('e') + 1;
  return text.substr(0, exponent_at) + std::to_string(std::stoi(text.substr(exponent_at)));
}

std::string formula_of(const TestResult& test) { return test.condition.substr(test.condition.find(' ') + 1); }

// An outcome that is neither seen nor allowed is listed nowhere, so its name is to be had only from the source.
std::string declared_words(const TestResult& test) {
  const std::size_t end = test.source.find("\" " + formula_of(test) + ";\n");
  if (end == std::string::npos || end == 0 || test.condition.starts_with("forall")) return {};
  const std::size_t start = test.source.rfind('"', end - 1) + 1;
  return test.source.substr(start, end - start);
}

// Most tests start with a cat in memory.
std::string name_of_initial(const HybridValue& value) {
  Value cat = cat_value(sizeof(Value));
  for (const HybridByte& byte : value.bytes) {
    if (byte.origin == "initial" && byte.value != static_cast<std::uint8_t>(cat)) return "old";
    cat >>= 8;
  }
  const auto written_cat = [](const HybridByte& byte) { return byte.origin == "cat"; };
  return std::any_of(value.bytes.begin(), value.bytes.end(), written_cat) ? "old" : "cat";
}

std::string target_finding(const TestResult& test) {
  const std::string subject = target_subject(test) + ": ";
  const auto model_allows = [&](const OutcomeResult& outcome) {
    return is_target(test, outcome) && outcome.verdict != Verdict::unspecified;
  };
  if (test.target.count > 0) {
    const bool allowed = std::any_of(test.outcomes.begin(), test.outcomes.end(), model_allows);
    return subject + rate_text(test.target.count, test.iterations) + (allowed ? ", allowed" : ", unspecified");
  }
  const std::string never = subject + "0 in " + rounded_count(test.iterations);
  if (!test.target.allowed) return never + ", forbidden" + reservations(test);
  if (makes_claim(test)) return never + ", as claimed" + reservations(test);
  return never + (std::any_of(test.unseen.begin(), test.unseen.end(), model_allows) ? ", though allowed" : "");
}

}  // namespace

std::string with_commas(std::uint64_t count) {
  std::string text = std::to_string(count);
  for (std::size_t end = text.size(); end > 3; end -= 3) text.insert(end - 3, ",");
  return text;
}

std::string rounded_count(std::uint64_t count) {
  return count < 1'000'000 ? with_commas(count) : scientific(static_cast<double>(count));
}

std::string rate_text(std::uint64_t count, std::uint64_t iterations) {
  if (count == 0 || iterations == 0) return "0%";
  if (count >= iterations) return "100%";
  const double rate = static_cast<double>(count) / static_cast<double>(iterations);
  if (rate > 0.999) return ">99.9%";
  if (rate >= 0.01) return fmt::format("{:.1f}%", 100 * rate);
  return rate >= 1e-4 ? fmt::format("{:.2g}%", 100 * rate) : scientific(rate);
}

std::string how_often(std::uint64_t count, std::uint64_t iterations) {
  if (count > iterations / 10'000) return rate_text(count, iterations);
  return rounded_count(count) + " in " + rounded_count(iterations);
}

std::string counted(std::size_t count, const std::string& noun) {
  return with_commas(count) + " " + noun + (count == 1 ? "" : "s");
}

std::string state_text(const OutcomeResult& outcome) {
  std::string text;
  for (const std::string& thread : outcome.timed_out) text.append(thread).append(" timed out, ");
  for (const auto& [name, value] : outcome.state) text.append(name).append("=").append(value).append(" ");
  return text.substr(0, text.find_last_not_of(", ") + 1);
}

std::string outcome_text(const OutcomeResult& outcome) {
  return outcome.words.empty() ? state_text(outcome) : outcome.words + " (" + state_text(outcome) + ")";
}

std::vector<HybridByte> bytes_as_shown(const HybridValue& value) {
  const std::string initial = name_of_initial(value);
  std::vector<HybridByte> bytes{value.bytes.rbegin(), value.bytes.rend()};
  for (HybridByte& byte : bytes) {
    if (byte.origin == "initial") byte.origin = initial;
    if (byte.origin == "nothing") byte.origin = "???";
  }
  return bytes;
}

std::vector<std::string> writers_of(const TestResult& test) {
  constexpr std::size_t most_stretches = 4;
  const auto commonest = std::ranges::max_element(
      test.outcomes, {}, [](const OutcomeResult& outcome) { return outcome.hybrids.empty() ? 0 : outcome.count; });
  std::vector<std::string> writers;
  if (commonest == test.outcomes.end() || commonest->hybrids.empty()) return writers;
  for (const HybridByte& byte : bytes_as_shown(commonest->hybrids.front())) {
    if (writers.empty() || (writers.back() != byte.origin && writers.size() < most_stretches))
      writers.push_back(byte.origin);
  }
  return writers;
}

bool shows_the_cat(const TestResult& test) { return std::ranges::count(writers_of(test), "cat") > 0; }

std::uint64_t timed_out_count(const TestResult& test) {
  std::uint64_t count = 0;
  for (const OutcomeResult& outcome : test.outcomes) count += outcome.timed_out.empty() ? 0 : outcome.count;
  return count;
}

bool often_times_out(const TestResult& test) { return timed_out_count(test) > test.iterations / 100; }

std::string timeout_words(const TestResult& test) {
  for (const OutcomeResult& outcome : test.outcomes) {
    if (!outcome.timed_out.empty() && !outcome.words.empty()) return outcome.words;
  }
  return "a spin ran out";
}

std::vector<std::string> device_labels(const std::vector<DeviceInfo>& devices) {
  std::vector<std::string> labels;
  std::map<std::string, int> uses;
  for (const DeviceInfo& device : devices) {
    const bool unmarked_cpu = device.kind == "cpu" && !device.name.starts_with("CPU");
    const bool has_several_compilers = std::ranges::any_of(devices, [&](const DeviceInfo& other) {
      return other.name == device.name && other.uuid == device.uuid && other.compiler != device.compiler;
    });
    labels.push_back((unmarked_cpu ? "CPU: " : "") + device.name);
    if (has_several_compilers) labels.back().append(", ").append(device.compiler);
    ++uses[labels.back()];
  }
  for (std::size_t index = 0; index < labels.size(); ++index) {
    if (uses[labels[index]] > 1) labels[index] += " #" + std::to_string(index);
  }
  return labels;
}

std::string device_address(const std::string& label, const DeviceInfo& device) {
  return label + (device.uuid.empty() ? "" : " " + device.uuid) + (device.host.empty() ? "" : " on " + device.host);
}

std::string status_word(const TestResult& test) {
  if (is_known_failure(test)) return "known-failure";
  if (is_unexpected_pass(test)) return "unexpected-pass";
  return is_unfinished(test) ? "unfinished" : to_string(test.status);
}

int urgency(const TestResult& test) {
  constexpr std::array order{"fail",          "error",           "unfinished", "inconclusive",
                             "known-failure", "unexpected-pass", "pass",       "skipped"};
  return static_cast<int>(order.end() - std::find(order.begin(), order.end(), status_word(test)));
}

bool needs_attention(const TestResult& test) {
  const std::string word = status_word(test);
  return word != "pass" && word != "skipped";
}

std::vector<const TestResult*> tests_needing_attention(const Results& results) {
  std::vector<const TestResult*> tests;
  for (const TestResult& test : results.tests) {
    if (needs_attention(test)) tests.push_back(&test);
  }
  std::stable_sort(tests.begin(), tests.end(),
                   [](auto* left, auto* right) { return urgency(*left) > urgency(*right); });
  return tests;
}

bool is_target(const TestResult& test, const OutcomeResult& outcome) {
  // An outcome outside the filter does not match either, so a `forall` is broken only if the run counted a breach.
  if (!test.condition.starts_with("forall")) return outcome.matches_condition;
  return !outcome.matches_condition && outcome.timed_out.empty() && test.target.count >= outcome.count;
}

std::string target_words(const TestResult& test) {
  std::string words;
  for (const auto* outcomes : {&test.outcomes, &test.unseen}) {
    for (const OutcomeResult& outcome : *outcomes) {
      if (!is_target(test, outcome)) continue;
      if (words.empty()) words = outcome.words;
      if (outcome.words != words) return {};
    }
  }
  return words;
}

std::string target_subject(const TestResult& test) {
  for (const auto words_of : {declared_words, target_words}) {
    if (std::string words = words_of(test); !words.empty()) return words;
  }
  if (test.condition.empty()) return "the asked outcome";
  if (test.condition == "forall 0 == 0") return std::string{going_wrong};
  const std::string formula = formula_of(test);
  const bool only_hybrids =
      formula.find("hybrid(") != std::string::npos && formula.find_first_of("=~<>") == std::string::npos;
  if (only_hybrids && !test.condition.starts_with("forall")) return "a torn value";
  return test.condition.starts_with("forall") ? "not (" + formula + ")" : formula;
}

bool is_offending(const TestResult& test, const OutcomeResult& outcome) {
  if (outcome.count == 0) return false;
  return outcome.verdict == Verdict::forbidden || (makes_claim(test) && is_target(test, outcome));
}

std::string known_failure_text(const TestResult& test) {
  if (!is_known_failure(test) && !is_unexpected_pass(test)) return {};
  const std::string words = test.status == Status::fail ? "known to fail" : "passed, though known to fail";
  return test.known_failure->empty() ? words : words + ": " + *test.known_failure;
}

std::string finding(const TestResult& test) {
  if (is_known_failure(test)) return known_failure_text(test) + "; " + test.reason;
  if (is_unexpected_pass(test)) return known_failure_text(test) + "; " + target_finding(test);
  if (is_unfinished(test)) return "stopped after " + rounded_count(test.iterations) + " iterations";
  if (test.status != Status::pass) return test.reason.empty() ? to_string(test.status) : test.reason;
  const std::uint64_t timed_out = timed_out_count(test);
  return target_finding(test) +
         (timed_out == 0 ? "" : "; " + timeout_words(test) + ": " + rate_text(timed_out, test.iterations)) +
         (test.hang ? ", a confirmed hang" : "");
}

std::string reservations(const TestResult& test) {
  if (test.target.count > 0 || test.iterations == 0) return {};
  if (test.target.answer == Answer::vacuous) return "; but only vacuously";
  std::string text;
  if (test.target.answer == Answer::allowed && makes_claim(test)) text = "; the model allows the claim to break";
  if (test.target.answer == Answer::undecided) text = "; undecided by the checker";
  if (test.target.answer == Answer::unchecked) text = "; too big for the checker";
  return !test.control && (makes_claim(test) || !test.target.allowed) ? text + "; no control" : text;
}

std::string control_text(const ControlResult& control) {
  return fmt::format("{}: {} in {}", control.change.empty() ? to_string(control.kind) : control.change,
                     rounded_count(control.count), rounded_count(control.iterations));
}

}  // namespace dogcat::report
