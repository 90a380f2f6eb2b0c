// The findings on tests that failed, and on those that are no known pattern.
#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "analysis/report/escape.hpp"
#include "analysis/report/findings/topics.hpp"
#include "analysis/report/wording.hpp"
#include "litmus/support/text.hpp"

namespace dogcat::report {
namespace {

constexpr std::size_t most_tests_named = 3;

std::string in_quotes(const std::string& words) { return "\"" + single_line(words, 120) + "\""; }

std::string asked_outcome(const TestResult& test) { return in_quotes(target_subject(test)); }

// The counts of a merged result are newer than its `reason`.
std::string why_failed(const TestResult& test) {
  std::uint64_t forbidden = 0;
  const OutcomeResult* example = nullptr;
  for (const OutcomeResult& outcome : test.outcomes) {
    if (outcome.verdict != Verdict::forbidden || outcome.count == 0) continue;
    forbidden += outcome.count;
    if (example == nullptr || outcome.count > example->count) example = &outcome;
  }
  if (example != nullptr) {
    return fmt::format("PTX forbids {}{}, which appeared ({})", forbidden > example->count ? "outcomes such as " : "",
                       in_quotes(example->words.empty() ? state_text(*example) : example->words),
                       how_often(forbidden, test.iterations));
  }
  if (test.failure == FailureKind::claim && test.target.count > 0 && !test.reason.starts_with("a thread trapped")) {
    return fmt::format("{} appeared ({}), against its claim", asked_outcome(test),
                       how_often(test.target.count, test.iterations));
  }
  return single_line(test.reason.substr(0, test.reason.find('\n')), 300);
}

// ". At total.cu:7, missing an acquire: ..."
std::string what_is_missing(const TestResult& test) {
  for (const AnnotatedLine& line : test.source_lines) {
    for (const LineRemark& remark : line.remarks) {
      if (!remark.text.starts_with("missing ")) continue;
      const std::string file = line.file.empty() ? "line " : line.file.substr(line.file.rfind('/') + 1) + ":";
      return single_line(fmt::format(". At {}{}, {}", file, line.line, remark.text), 300);
    }
  }
  return {};
}

// Of one test's results on several cards, those to speak of: what one card showed is not undone by another's zero.
Tally most_telling(const Tally& test) {
  const Tally shown = test.where([](const Assessment& each) { return each.wrong > 0 || each.is_unsafe(); });
  const Tally& candidates = shown.empty() ? test : shown;
  return candidates.with(candidates.worst_conclusion());
}

std::string one_test_sentence(const Tally& results) {
  const Assessment& top = results.highest();
  const TestResult& test = *top.test;
  const std::string outcome = asked_outcome(test);
  const bool is_undecided = test.target.answer == Answer::undecided || test.target.answer == Answer::unchecked;
  switch (results.worst_conclusion()) {
    case Conclusion::reordered:
      return fmt::format("{} appeared ({}). PTX allows that; `dogcat fix` looks for the least ordering that forbids it",
                         outcome, results.highest_rate());
    case Conclusion::inconclusive:
      return "inconclusive, as " + (test.complete ? single_line(test.reason, 200) : "the run was stopped");
    case Conclusion::never_seen:
      return fmt::format(
          "{} was never seen here ({}), but {}", outcome, results.zero(),
          is_undecided ? "the checker could not tell whether PTX allows it" : "PTX does not rule it out");
    case Conclusion::guaranteed:
      return fmt::format("{} never appeared ({}), as PTX guarantees", outcome, results.zero());
    case Conclusion::unsafe:
      if (test.hang) break;
      return fmt::format("{} appeared ({}). PTX gives that no meaning; `dogcat check --explain` says why", outcome,
                         results.highest_rate());
    case Conclusion::failed:
    case Conclusion::unsafe_unseen:
    case Conclusion::observed: break;
  }
  return single_line(finding(test), 300);
}

std::string many_tests_clause(Conclusion conclusion, const Tally& results) {
  switch (conclusion) {
    case Conclusion::reordered: return fmt::format("showed a reordering that PTX allows ({})", results.highest_rate());
    case Conclusion::inconclusive: return "ended inconclusive";
    case Conclusion::never_seen: return fmt::format("never showed an outcome that PTX may allow ({})", results.zero());
    case Conclusion::guaranteed: return fmt::format("never showed what PTX forbids ({})", results.zero());
    case Conclusion::unsafe: {
      const auto hung = [](const Assessment& each) { return each.test->hang.has_value(); };
      if (results.all(hung)) return "hung";
      return std::string{results.any(hung) ? "hung or " : ""} + "showed an outcome to which PTX gives no meaning";
    }
    case Conclusion::failed:
    case Conclusion::unsafe_unseen:
    case Conclusion::observed: break;
  }
  return "showed nothing that PTX forbids";
}

RunFinding many_tests_finding(const std::vector<Tally>& tests, bool are_all) {
  std::map<Conclusion, Tally> by_conclusion;
  Tally all;
  for (const Tally& test : tests) {
    const Tally alike = most_telling(test);
    const Conclusion worst = alike.worst_conclusion();
    for (const Assessment* each : alike.entries()) {
      by_conclusion[worst].add(*each);
      all.add(*each);
    }
  }
  std::vector<std::string> clauses;
  clauses.reserve(by_conclusion.size());
  for (const auto& [conclusion, results] : by_conclusion) {
    clauses.push_back(with_commas(results.by_test().size()) + " " + many_tests_clause(conclusion, results));
  }
  return all.finding(
      fmt::format("Of {}, {}.", counted(tests.size(), are_all ? "test" : "other test"), listed(clauses)));
}

}  // namespace

RunFindings failure_findings(const Tally& tests, std::span<const std::string> labels) {
  std::vector<Tally> failed = tests.with(Conclusion::failed).by_test();
  const auto is_known = [](const Assessment& each) { return each.test->known_failure.has_value(); };
  std::stable_partition(failed.begin(), failed.end(), [&](const Tally& test) { return !test.all(is_known); });
  RunFindings findings;
  for (const Tally& results : failed) {
    if (findings.size() == most_tests_named) {
      findings.push_back(results.finding(counted(failed.size() - most_tests_named, "more test") + " failed."));
      break;
    }
    const TestResult& test = *results.highest().test;
    const std::size_t others = results.entries().size() - 1;
    const std::string where = labels.empty() ? ""
                                             : " on " + single_line(labels[test.device], 80) +
                                                   (others == 0 ? "" : fmt::format(" and {} more", others));
    findings.push_back(results.finding(fmt::format("{} failed{}{}: {}{}.", single_line(test.name, 120), where,
                                                   results.all(is_known) ? ", as it is known to" : "", why_failed(test),
                                                   what_is_missing(test))));
  }
  return findings;
}

RunFindings other_findings(const Tally& tests) {
  std::vector<Tally> others = tests.with(PatternKind::other).by_test();
  std::erase_if(others, [](const Tally& test) { return test.worst_conclusion() == Conclusion::failed; });
  const std::size_t all = tests.by_test().size();
  // Among many built-in tests, a user's own few still get a sentence each.
  const auto is_own = [](const Tally& test) { return !test.entries().front()->test->file.empty(); };
  const auto built_in = std::stable_partition(others.begin(), others.end(), is_own);
  const auto own = static_cast<std::size_t>(built_in - others.begin());
  const std::size_t named = others.size() <= most_tests_named ? others.size() : own <= most_tests_named ? own : 0;
  RunFindings findings;
  for (const Tally& test : std::span{others}.first(named)) {
    const Tally results = most_telling(test);
    const std::string name =
        all == 1 ? "In this test, " : single_line(results.entries().front()->test->name, 120) + ": ";
    const std::string sentence = one_test_sentence(results);
    const bool needs_verb = all == 1 && results.worst_conclusion() == Conclusion::inconclusive;
    findings.push_back(results.finding(fmt::format("{}{}.", needs_verb ? "The test is " : name, sentence)));
  }
  others.erase(others.begin(), others.begin() + static_cast<std::ptrdiff_t>(named));
  if (!others.empty()) findings.push_back(many_tests_finding(others, others.size() == all));
  return findings;
}

}  // namespace dogcat::report
