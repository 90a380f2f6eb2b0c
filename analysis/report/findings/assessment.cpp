#include "analysis/report/findings/assessment.hpp"

#include <algorithm>
#include <map>

#include "analysis/report/wording.hpp"

namespace dogcat::report {
namespace {

std::uint64_t times_wrong(const TestResult& test, PatternKind kind) {
  // A torn value counts even if the test's filter leaves it out.
  std::uint64_t torn = 0;
  std::uint64_t invented = 0;
  for (const OutcomeResult& outcome : test.outcomes) {
    torn += outcome.hybrid ? outcome.count : 0;
    invented += !outcome.hybrid && outcome.verdict == Verdict::forbidden ? outcome.count : 0;
  }
  switch (kind) {
    case PatternKind::zero_add: return 0;
    // These may well ask about the new value, which is no fault.
    case PatternKind::read_of_atomic: return torn + invented;
    case PatternKind::split_atomic: return torn;
    case PatternKind::whole_value:
    case PatternKind::split_value: return std::max(torn, test.target.count);
    case PatternKind::counter:
    case PatternKind::flag:
    case PatternKind::other: break;
  }
  return test.target.count;
}

Conclusion conclusion_of_zero(const TestResult& test, const Pattern& pattern) {
  const bool is_ruled_out = !test.target.allowed && test.target.answer.value_or(Answer::forbidden) == Answer::forbidden;
  const Conclusion by_model = is_ruled_out ? Conclusion::guaranteed : Conclusion::never_seen;
  switch (pattern.kind) {
    case PatternKind::split_value:
    case PatternKind::split_atomic: return Conclusion::unsafe_unseen;
    case PatternKind::read_of_atomic: return pattern.is_promised ? Conclusion::guaranteed : Conclusion::never_seen;
    case PatternKind::zero_add: return Conclusion::observed;
    case PatternKind::other:
    case PatternKind::whole_value:
    case PatternKind::counter:
    case PatternKind::flag: break;
  }
  if (pattern.flaws.any()) return Conclusion::unsafe_unseen;
  // A guarantee about the iterations that finished would be taken for one about the code.
  return pattern.kind == PatternKind::other && often_times_out(test) ? Conclusion::observed : by_model;
}

std::optional<Conclusion> conclusion_of(const Assessment& assessment) {
  const TestResult& test = *assessment.test;
  const Pattern& pattern = assessment.pattern;
  if (test.status == Status::fail) return Conclusion::failed;
  if (test.status == Status::error || test.iterations == 0) return std::nullopt;
  if (test.hang || (pattern.spins && pattern.flaws.plain && timed_out_count(test) > 0)) return Conclusion::unsafe;
  if (assessment.wrong == 0) {
    return test.status == Status::pass && test.complete ? conclusion_of_zero(test, pattern) : Conclusion::inconclusive;
  }
  if (pattern.kind != PatternKind::other) return Conclusion::unsafe;
  const auto showed = [&](Verdict verdict) {
    return std::ranges::any_of(test.outcomes, [&](const OutcomeResult& seen) {
      return seen.verdict == verdict && seen.timed_out.empty() && is_target(test, seen);
    });
  };
  if (showed(Verdict::weak)) return Conclusion::reordered;
  // With any other answer, it is only the checker that has nothing to say.
  const bool is_undefined = test.target.answer == Answer::allowed && showed(Verdict::unspecified);
  return is_undefined ? Conclusion::unsafe : Conclusion::observed;
}

Assessment assess_as(const TestResult& test, const Pattern& pattern) {
  Assessment assessment{.test = &test, .pattern = pattern, .wrong = times_wrong(test, pattern.kind)};
  assessment.conclusion = conclusion_of(assessment);
  return assessment;
}

}  // namespace

Assessment assess(const TestResult& test) {
  return assess_as(test, test.iterations == 0 ? Pattern{} : pattern_of(test));
}

std::vector<Assessment> assess(const Results& results) {
  // A fleet repeats each test, which need be parsed only once.
  std::map<std::tuple<std::string_view, bool, bool>, std::size_t> firsts;
  std::vector<Assessment> assessments;
  assessments.reserve(results.tests.size());
  for (const TestResult& test : results.tests) {
    const auto [first, is_new] =
        firsts.try_emplace({test.source, test.target.allowed, test.iterations == 0}, assessments.size());
    assessments.push_back(is_new ? assess(test) : assess_as(test, assessments[first->second].pattern));
  }
  return assessments;
}

std::string conclusion_tag(const Assessment& assessment) {
  if (!assessment.conclusion || assessment.test->status != Status::pass || !assessment.test->complete) return {};
  // Its line may well be about the new value, which was seen.
  if (assessment.pattern.kind == PatternKind::read_of_atomic && assessment.wrong == 0 &&
      assessment.test->target.count > 0) {
    return assessment.pattern.is_promised ? "[old or new, guaranteed] " : "[only old or new seen here] ";
  }
  switch (*assessment.conclusion) {
    case Conclusion::unsafe: return "[unsafe] ";
    case Conclusion::unsafe_unseen: return "[unsafe, though not seen] ";
    case Conclusion::reordered: return "[reordered] ";
    case Conclusion::never_seen: return "[never seen here] ";
    case Conclusion::guaranteed: return "[guaranteed] ";
    case Conclusion::failed:
    case Conclusion::inconclusive:
    case Conclusion::observed: break;
  }
  return {};
}

}  // namespace dogcat::report
