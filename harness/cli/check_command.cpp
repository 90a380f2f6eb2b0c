// `dogcat check`: what the PTX memory model allows. It needs no GPU.
#include <fmt/format.h>

#include "analysis/check/annotations.hpp"
#include "analysis/check/check_report.hpp"
#include "analysis/check/sarif.hpp"
#include "analysis/explain/explanation.hpp"
#include "analysis/grading/summary.hpp"
#include "analysis/report/escape.hpp"
#include "analysis/report/wording.hpp"
#include "harness/cli/common_options.hpp"
#include "harness/cli/output_guard.hpp"
#include "harness/cli/terminal/terminal.hpp"
#include "kernels/frontend/frontend.hpp"
#include "litmus/support/error.hpp"
#include "litmus/support/text.hpp"
#include "results/output_file.hpp"

namespace dogcat {
namespace {

class CheckRun {
 public:
  explicit CheckRun(const Arguments& arguments)
      : json_{arguments.one("--json")},
        dot_{arguments.one("--dot")},
        junit_{arguments.one("--junit")},
        sarif_{arguments.one("--sarif")},
        explain_{arguments.has("--explain")},
        brief_{arguments.has("--brief")},
        strict_{arguments.has("--strict")},
        needs_bodies_{strict_ || junit_ || sarif_ || arguments.has("-I") || arguments.has("-D")},
        known_{expectations_of(arguments).known_failures.value_or(std::vector<KnownFailure>{})},
        prints_{json_ != "-" && dot_ != "-" && junit_ != "-" && sarif_ != "-"} {}

  // A test that is refused does not cost the others their answers.
  void check(const Test& test, std::future<Test>& compiled) {
    try {
      report(model::Verdicts{compiled_or_silent(test, compiled)});
    } catch (const model::PastLimits& error) {
      refuse(test, error, strict_ ? Status::inconclusive : Status::error);
    } catch (const InputError& error) {
      refuse(test, error, Status::error);
    }
  }

  [[nodiscard]] ExitStatus finish() {
    if (json_) write_file_atomically(*json_, check_document(entries_));
    if (dot_) write_file_atomically(*dot_, graphs_);
    if (junit_) write_file_atomically(*junit_, render_junit("the PTX memory model", cases_));
    if (sarif_) write_file_atomically(*sarif_, render_sarif(annotations_));
    if (strict_) {
      Terminal{prints_ ? stdout : stderr}.write(
          fmt::format("\n{}{} passed, {} failed, {} inconclusive{}\n", indented(attention_, 0), counts_[Status::pass],
                      counts_[Status::fail], counts_[Status::inconclusive],
                      known_failures_ == 0 ? "" : ", " + report::counted(known_failures_, "known failure")));
    }
    if (strict_ && counts_[Status::fail] > 0) return ExitStatus::failed;
    if (!refusals_.empty()) throw InputError{join(refusals_, "\n"), hint_};
    return strict_ && counts_[Status::inconclusive] > 0 ? ExitStatus::inconclusive : ExitStatus::ok;
  }

 private:
  // Scripts check bodies without the -I and -D that they give to `run`, and must keep their exit status.
  [[nodiscard]] Test compiled_or_silent(const Test& test, std::future<Test>& compiled) const {
    try {
      return compiled.get();
    } catch (const InputError& error) {
      if (needs_bodies_ || !test.launches.empty()) throw;
      Terminal{stderr}.write(indented(error.what(), 0));
      Test silent = test;
      silent.problem = std::make_shared<const std::string>("its C++ does not compile, perhaps for want of -I or -D");
      return silent;
    }
  }

  void count(const Test& test, GateResult result, std::string details) {
    TestResult marked{.status = result.status};
    if (const KnownFailure* entry = find_known_failure(known_, test.name, test.file))
      marked.known_failure = entry->note;
    if (const std::string known = report::known_failure_text(marked); !known.empty()) {
      result.reason = result.reason.empty() ? known : known + "; " + result.reason;
      details.insert(0, known + '\n');
    }
    ++(is_known_failure(marked) ? known_failures_ : counts_[result.status]);
    if (report::needs_attention(marked)) {
      attention_ += fmt::format("{}: {}: {}\n", report::status_word(marked), report::single_line(test.name),
                                report::single_line(result.reason));
    }
    if (is_known_failure(marked)) result.status = Status::skipped;
    if (junit_) cases_.push_back(junit_case(test, result, std::move(details), strict_));
  }

  void refuse(const Test& test, const InputError& error, Status status) {
    if (status == Status::error) {
      refusals_.emplace_back(error.what());
      hint_ = error.hint();
    }
    if (json_) entries_.push_back(refusal_json(test, error.what()));
    if (sarif_) annotations_.push_back({test.name, undecided_annotation(test, error.what())});
    count(test, {status, "unchecked", error.what()}, error.hint());
  }

  void report(const model::Verdicts& verdicts) {
    std::vector<OutcomeResult> outcomes;
    if (json_ || junit_ || !brief_) {
      for (const Outcome& outcome : verdicts.listed_outcomes()) outcomes.push_back(verdicts.grade(outcome));
    }
    const GateResult result = gate_result(verdicts);
    const bool explains =
        explain_ || dot_ ||
        (junit_ && (result.kind == "claim" || (verdicts.findings().exploration && result.status == Status::fail)));
    const model::Explanation explanation = explains ? explain_target(verdicts) : model::Explanation{};
    if (json_) entries_.push_back(check_json(verdicts, outcomes, explain_ ? explanation.text : ""));
    if (dot_) graphs_ += to_graphviz(verdicts.test().name, explanation);
    count(verdicts.test(), result, junit_ ? check_text(verdicts, outcomes) + indented(explanation.text, 2) : "");
    if (sarif_) {
      for (diagnose::Diagnostic& found : annotations_of(verdicts, result)) {
        annotations_.push_back({verdicts.test().name, std::move(found)});
      }
    }
    if (!prints_) return;
    std::string text = brief_ ? fmt::format("{}: {}\n", report::single_line(verdicts.test().name),
                                            report::printable(check_line(verdicts)))
                              : (printed_ ? "\n" : "") + indented(check_text(verdicts, outcomes), 0);
    if (explain_) text += indented(explanation.text, 2);
    terminal_.write(text);
    printed_ = true;
  }

  std::optional<std::string> json_;
  std::optional<std::string> dot_;
  std::optional<std::string> junit_;
  std::optional<std::string> sarif_;
  bool explain_;
  bool brief_;
  bool strict_;
  bool needs_bodies_;
  std::vector<KnownFailure> known_;
  bool prints_;
  bool printed_ = false;
  Terminal terminal_{stdout};
  std::vector<std::string> entries_;
  std::string graphs_;
  std::vector<JunitCase> cases_;
  std::vector<TestDiagnostic> annotations_;
  std::map<Status, int> counts_;
  int known_failures_ = 0;
  std::string attention_;  // a line for each test that did not pass as expected
  std::vector<std::string> refusals_;
  std::string hint_;
};

ExitStatus run_check(const Arguments& arguments) {
  CheckRun run{arguments};
  const std::vector<Test> tests = selected_tests(arguments);
  const CppOptions options = cpp_options(arguments);
  withdraw_earlier_outputs(arguments);
  std::vector<std::future<Test>> compiled = with_workloads(tests, options);
  for (std::size_t index = 0; index < tests.size(); ++index) run.check(tests[index], compiled[index]);
  return run.finish();
}

}  // namespace

Command check_command() {
  return {.name = "check",
          .summary = "Say what the PTX memory model allows, whether spins end and what races; needs no GPU",
          .options = {tests_option(true),
                      set_option(),
                      include_option(),
                      define_option(),
                      arch_option(),
                      {"--explain", "", "Say what rules the asked outcome out, or how it happens and what is missing"},
                      {"--brief", "", "Print one line a test"},
                      {"--strict", "",
                       "Exit 1 for a refuted claim, a hang, a fault or a kernel's race, and 4 if undecided"},
                      known_failures_option(),
                      {"--junit", "FILE", "Write a JUnit XML case for each test; - is standard output"},
                      {"--json", "FILE", "Write the answers as JSON; - is standard output"},
                      {"--sarif", "FILE", "Write the findings as SARIF, for a pull request; - is standard output"},
                      {"--dot", "FILE", "Write the explanations as Graphviz graphs; - is standard output"}},
          .examples = {"dogcat check my.litmus --explain", "dogcat check classic --brief",
                       "dogcat check tests/ --brief --strict --junit model.xml --sarif model.sarif",
                       "dogcat check my.litmus --dot - | dot -Tsvg > why.svg"},
          .run = run_check};
}

}  // namespace dogcat
