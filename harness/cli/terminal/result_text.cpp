#include "harness/cli/terminal/result_text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "analysis/grading/summary.hpp"
#include "analysis/report/escape.hpp"
#include "analysis/report/findings/findings.hpp"
#include "analysis/report/wording.hpp"
#include "harness/cli/terminal/histogram.hpp"
#include "litmus/support/text.hpp"
#include "litmus/syntax/printer.hpp"

namespace dogcat {
namespace {

using report::how_often;
using report::rounded_count;
using report::single_line;

constexpr std::size_t detail_margin = 6;

bool asks_for_hybrids(const Formula& formula) {
  return formula.kind == Formula::Kind::hybrid ||
         (formula.kind == Formula::Kind::disjunction &&
          std::all_of(formula.children.begin(), formula.children.end(), asks_for_hybrids));
}

// The outcomes that the test asks about, in its own words if it has any.
std::string target_words(const Test& test, const TestResult& result) {
  if (test.quantifier != Quantifier::forall) {
    for (const OutcomeName& name : test.outcome_names) {
      if (name.formula == test.condition) return name.words;
    }
  }
  if (!test.has_condition()) return std::string{report::going_wrong};
  if (std::string shared = report::target_words(result); !shared.empty()) return shared;
  if (test.quantifier != Quantifier::forall && asks_for_hybrids(test.condition)) return "a hybrid";
  const std::string formula = print_formula(test, test.condition);
  return test.quantifier == Quantifier::forall ? "not (" + formula + ")" : formula;
}

template <typename Predicate>
std::uint64_t count_where(const TestResult& result, const Predicate& wanted) {
  std::uint64_t count = 0;
  for (const OutcomeResult& outcome : result.outcomes) count += wanted(outcome) ? outcome.count : 0;
  return count;
}

std::string standing_of_seen_target(const Test& test, const TestResult& result) {
  const auto any_target = [&](Verdict verdict) {
    return count_where(result, [&](const OutcomeResult& outcome) {
             return outcome.verdict == verdict && report::is_target(result, outcome);
           }) > 0;
  };
  if (any_target(Verdict::forbidden)) return "forbidden";
  if (test.quantifier != Quantifier::exists) return "claimed never to happen";
  return any_target(Verdict::weak) || any_target(Verdict::sequential) ? "allowed" : "unspecified";
}

std::string target_finding(const Test& test, const TestResult& result) {
  const std::string often = how_often(result.target.count, result.iterations);
  if (result.target.count > 0) return often + ", " + standing_of_seen_target(test, result);
  if (!result.target.allowed) return "forbidden, " + often;
  if (test.quantifier != Quantifier::exists) return "claimed absent, " + often;
  const bool allowed = std::any_of(result.unseen.begin(), result.unseen.end(), [](const OutcomeResult& outcome) {
    return outcome.matches_condition && outcome.verdict != Verdict::unspecified;
  });
  return often + (allowed ? ", though allowed" : ", not ruled out");
}

std::string badge(const TestResult& result, bool is_unsafe, const Terminal& terminal) {
  if (is_unfinished(result)) return terminal.paint(Ink::yellow, "stop ");
  switch (result.status) {
    case Status::pass: return terminal.paint(is_unsafe ? Ink::plain : Ink::green, "pass ");
    case Status::fail:
      return result.known_failure ? terminal.paint(Ink::yellow, "known") : terminal.paint(Ink::red, "FAIL ");
    case Status::inconclusive: return terminal.paint(Ink::yellow, "inc. ");
    case Status::skipped: return terminal.paint(Ink::faint, "skip ");
    case Status::error: break;
  }
  return terminal.paint(Ink::red, "ERROR");
}

Ink ink_for(Conclusion conclusion) {
  constexpr std::array inks{Ink::red,     Ink::yellow, Ink::yellow, Ink::magenta,
                            Ink::magenta, Ink::blue,   Ink::green,  Ink::plain};
  return inks.at(static_cast<std::size_t>(conclusion));
}

std::string notes(const TestResult& result, bool detailed) {
  std::string text;
  if (result.iterations > 0 && result.status != Status::pass && !is_unfinished(result)) {
    text += fmt::format("{}: {}\n", to_string(result.status), result.reason);
  } else if (const std::size_t line_end = result.reason.find('\n'); line_end != std::string::npos) {
    text += result.reason.substr(line_end + 1) + '\n';
  }
  if (const std::string known = report::known_failure_text(result); !known.empty()) text += known + '\n';
  if (result.iterations == 0 && is_problem(result)) text += result.explanation;
  if (result.audit && (detailed || result.audit->state == Audit::State::changed)) {
    for (const std::string& finding : result.audit->findings) {
      if (result.reason.find(finding) == std::string::npos) text += "audit: " + finding + '\n';
    }
  }
  return indented(text, detail_margin);
}

std::string details(const TestResult& result, const Terminal& terminal) {
  std::string facts = fmt::format("{} iterations in {}, {}", report::with_commas(result.iterations),
                                  report::counted(result.rounds, "round"), duration_text(result.seconds));
  if (result.audit) facts += "; machine code " + to_string(result.audit->state);
  if (result.control) facts += fmt::format("\ncontrol, {}", report::control_text(*result.control));
  if (result.target.rate_upper_bound) {
    facts += fmt::format("\nwith 95% confidence, a round shows * with a chance below {:.2g}",
                         *result.target.rate_upper_bound);
  }
  std::string text = '\n' + indented(result.description, detail_margin);
  text += "    * " + single_line(result.condition) + "\n\n" + histogram_text(result, terminal) + '\n';
  text += terminal.paint(Ink::faint, indented(facts, detail_margin));
  if (!result.explanation.empty()) text += '\n' + indented(result.explanation, detail_margin);
  return text + '\n';
}

std::string attention_list(const Results& results) {
  constexpr std::size_t most_listed = 20;
  const std::vector<std::string> labels = report::device_labels(results.devices);
  std::vector<const TestResult*> tests = report::tests_needing_attention(results);
  std::erase_if(tests, [](auto* test) { return !is_problem(*test) && !is_unexpected_pass(*test); });
  std::string text;
  for (std::size_t i = 0; i < std::min(tests.size(), most_listed); ++i) {
    const auto device = static_cast<std::size_t>(tests[i]->device);
    text += fmt::format("{}: {}", report::status_word(*tests[i]), single_line(tests[i]->name));
    if (labels.size() > 1) text += " on " + report::device_address(labels[device], results.devices[device]);
    text += '\n';
  }
  if (tests.size() > most_listed) text += fmt::format("and {} more\n", tests.size() - most_listed);
  return text;
}

}  // namespace

std::string finding_text(const Test& test, const TestResult& result) {
  if (result.iterations == 0) return single_line(result.reason.substr(0, result.reason.find('\n')));
  std::string text = target_words(test, result) + ": " + target_finding(test, result);
  if (result.control) text += fmt::format("; {}, {}", result.control->change, rounded_count(result.control->count));
  text += report::reservations(result);

  const auto mention = [&](const std::string& words, auto wanted) {
    const std::uint64_t count = count_where(result, wanted);
    if (count > 0) text += fmt::format("; {}: {}", words, how_often(count, result.iterations));
  };
  mention("hybrids", [&](const OutcomeResult& seen) { return seen.hybrid && !report::is_target(result, seen); });
  mention(test.timeout_words.empty() ? "a spin ran out" : test.timeout_words,
          [](const OutcomeResult& seen) { return !seen.timed_out.empty(); });
  if (result.hang) text += ", a confirmed hang";
  return single_line(text);
}

std::string result_text(const Test& test, const TestResult& result, const ResultLayout& layout,
                        const Terminal& terminal) {
  const bool detailed =
      (layout.detailed || (result.status == Status::fail && !result.known_failure)) && result.iterations > 0;
  const bool skipped = result.status == Status::skipped;
  const std::string name = fmt::format("{:{}}", single_line(result.name), layout.name_width);
  const report::Assessment assessment = report::assess(result);
  const std::string tag =
      terminal.paint(ink_for(assessment.conclusion.value_or(Conclusion::observed)), report::conclusion_tag(assessment));
  const std::string line = fmt::format("{} {}{}  {}{}\n", badge(result, assessment.is_unsafe(), terminal),
                                       layout.device.empty() ? "" : terminal.paint(Ink::faint, layout.device) + "  ",
                                       terminal.paint(skipped ? Ink::faint : Ink::bold, name), tag,
                                       terminal.paint(skipped ? Ink::faint : Ink::plain, finding_text(test, result)));
  return line + notes(result, detailed) + (detailed ? details(result, terminal) : "");
}

std::string device_banner(const std::string& label, const DeviceInfo& device, const Terminal& terminal) {
  std::vector<std::string> facts{device.arch, device.driver, device.compiler, device.uuid};
  std::erase(facts, "");
  std::string text = terminal.paint(Ink::bold, label + ": " + device.name);
  if (!facts.empty()) text += fmt::format(" ({})", join(facts, ", "));
  if (device.kind == "cpu") {
    text +=
        '\n' + terminal.paint(Ink::yellow, "These tests run on CPU threads. Their counts say nothing about any GPU.");
  }
  return text + '\n';
}

std::string findings_text(const Results& results, const Terminal& terminal) {
  constexpr std::size_t title_width = 11;
  std::string text;
  for (const report::DeviceFindings& group : report::findings_of(results)) {
    text += terminal.paint(Ink::bold, group.heading + ":") + '\n';
    for (const RunFinding& finding : group.findings) {
      const bool goes_on =
          terminal.interactive() && &finding != group.findings.data() && (&finding)[-1].topic == finding.topic;
      const std::string title = fmt::format("{:{}}", goes_on ? "" : report::title_of(finding.topic), title_width);
      text += fmt::format("  {}  {}", terminal.paint(Ink::bold, title),
                          wrapped(single_line(finding.text, 1000), title_width + 4, terminal.columns()));
    }
    text += '\n';
  }
  return text;
}

std::string closing_summary(const Results& results, double seconds, const Terminal& terminal) {
  const Summary summary = summarize(results);
  const bool on_cpu = !results.devices.empty() && results.devices.front().kind == "cpu";
  const Ink ink = summary.overall == Overall::pass           ? Ink::green
                  : summary.overall == Overall::inconclusive ? Ink::yellow
                                                             : Ink::red;
  std::string text = '\n' + findings_text(results, terminal) + attention_list(results);
  const auto unaudited = std::count_if(results.tests.begin(), results.tests.end(), [](const TestResult& test) {
    return test.audit && test.audit->state == Audit::State::not_audited && test.iterations > 0;
  });
  if (unaudited > 0) {
    text += fmt::format("not audited: the machine code of {}; the result of each says why\n",
                        report::counted(static_cast<std::size_t>(unaudited), "test"));
  }
  return text + fmt::format("{}  ({} iterations in {}{})\n", terminal.paint(ink, headline(summary)),
                            rounded_count(summary.iterations), duration_text(seconds),
                            on_cpu ? ", on the CPU and not a GPU" : "");
}

}  // namespace dogcat
