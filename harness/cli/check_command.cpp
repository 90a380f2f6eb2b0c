// `dogcat check`: what the PTX memory model allows. It needs no GPU.
#include <fmt/format.h>

#include "analysis/check/check_report.hpp"
#include "analysis/explain/explanation.hpp"
#include "analysis/report/escape.hpp"
#include "harness/cli/common_options.hpp"
#include "harness/cli/output_guard.hpp"
#include "harness/cli/terminal/terminal.hpp"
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
        explain_{arguments.has("--explain")},
        brief_{arguments.has("--brief")},
        prints_{json_ != "-" && dot_ != "-"} {}

  // A test that is past the limits does not cost the others their answers.
  void check(const Test& test) {
    try {
      report(model::Verdicts{test});
    } catch (const InputError& error) {
      refusals_.emplace_back(error.what());
      hint_ = error.hint();
      if (json_) entries_.push_back(refusal_json(test, error.what()));
    }
  }

  void finish() const {
    if (json_) write_file_atomically(*json_, check_document(entries_));
    if (dot_) write_file_atomically(*dot_, graphs_);
    if (!refusals_.empty()) throw InputError{join(refusals_, "\n"), hint_};
  }

 private:
  void report(const model::Verdicts& verdicts) {
    std::vector<OutcomeResult> outcomes;
    if (json_ || !brief_) {
      for (const Outcome& outcome : verdicts.listed_outcomes()) outcomes.push_back(verdicts.grade(outcome));
    }
    const model::Explanation explanation = explain_ || dot_ ? explain_target(verdicts) : model::Explanation{};
    if (json_) entries_.push_back(check_json(verdicts, outcomes, explain_ ? explanation.text : ""));
    if (dot_) graphs_ += to_graphviz(verdicts.test().name, explanation);
    if (!prints_) return;
    std::string text = brief_ ? fmt::format("{}: {}; {}\n", report::single_line(verdicts.test().name),
                                            check_summary(verdicts), to_string(verdicts.findings().liveness))
                              : (printed_ ? "\n" : "") + indented(check_text(verdicts, outcomes), 0);
    if (explain_) text += indented(explanation.text, 2);
    terminal_.write(text);
    printed_ = true;
  }

  std::optional<std::string> json_;
  std::optional<std::string> dot_;
  bool explain_;
  bool brief_;
  bool prints_;
  bool printed_ = false;
  Terminal terminal_{stdout};
  std::vector<std::string> entries_;
  std::string graphs_;
  std::vector<std::string> refusals_;
  std::string hint_;
};

ExitStatus run_check(const Arguments& arguments) {
  CheckRun run{arguments};
  const std::vector<Test> tests = selected_tests(arguments);
  withdraw_earlier_outputs(arguments);
  for (const Test& test : tests) run.check(test);
  run.finish();
  return ExitStatus::ok;
}

}  // namespace

Command check_command() {
  return {.name = "check",
          .summary = "Say what the PTX memory model allows, whether spins end and what races; needs no GPU",
          .options = {tests_option(true),
                      set_option(),
                      {"--explain", "", "Say what rules the asked outcome out, or how it happens and what is missing"},
                      {"--brief", "", "Print one line a test"},
                      {"--json", "FILE", "Write the answers as JSON; - is standard output"},
                      {"--dot", "FILE", "Write the explanations as Graphviz graphs; - is standard output"}},
          .examples = {"dogcat check my.litmus --explain", "dogcat check classic --brief",
                       "dogcat check my.litmus --dot - | dot -Tsvg > why.svg"},
          .run = run_check};
}

}  // namespace dogcat
