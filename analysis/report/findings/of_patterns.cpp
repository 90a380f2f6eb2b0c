// The findings on the tests that are a known pattern.
#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "analysis/report/advice.hpp"
#include "analysis/report/findings/topics.hpp"
#include "analysis/report/wording.hpp"
#include "litmus/support/text.hpp"

namespace dogcat::report {
namespace {

// The words for one group of tests, of which a sentence takes those that its counts bear out.
struct Phrases {
  std::function<std::string(const Tally&)> subject;  // "Aligned 32- and 64-bit reads"
  std::string went_wrong;                            // "tore"
  std::string never_did;                             // "never tore"
};

bool went_wrong(const Assessment& each) { return each.wrong > 0; }

bool is_sound_zero(const Assessment& each) {
  return each.conclusion == Conclusion::guaranteed || each.conclusion == Conclusion::never_seen ||
         each.conclusion == Conclusion::unsafe_unseen;
}

std::string cure_for(const Tally& tests) {
  Pattern all = tests.entries().front()->pattern;
  for (const Assessment* each : tests.entries()) {
    all.flaws |= each->pattern.flaws;
    all.spans_system |= each->pattern.spans_system;
  }
  return cure_of(all);
}

// A failure may hide anything, and a silent control shows nothing, so neither adds to a zero.
std::string left_out(const Tally& tests) {
  std::vector<std::string> parts;
  if (const std::size_t failed = tests.with(Conclusion::failed).by_test().size(); failed > 0) {
    parts.push_back(fmt::format("{} that failed", counted(failed, "test")));
  }
  if (const std::size_t unsure = tests.with(Conclusion::inconclusive).by_test().size(); unsure > 0) {
    parts.push_back(counted(unsure, "inconclusive test"));
  }
  return parts.empty() ? "" : ", leaving out " + listed(parts);
}

std::string unpromised_accesses(const Tally& tests) {
  const auto is_plain = [](const Assessment& each) { return each.pattern.is_plain; };
  const auto is_vector = [](const Assessment& each) { return each.pattern.is_vector; };
  const auto is_neither = [&](const Assessment& each) { return !is_plain(each) && !is_vector(each); };
  if (tests.any(is_neither)) return {};
  std::vector<std::string> kinds;
  if (tests.any(is_plain)) kinds.emplace_back("plain");
  if (tests.any(is_vector)) kinds.emplace_back("vector");
  return listed(kinds) + " accesses";
}

// What PTX says to a zero.
std::string promise_for(const Tally& tests) {
  const auto is_guaranteed = [](const Assessment& each) { return each.conclusion == Conclusion::guaranteed; };
  if (tests.all(is_guaranteed)) return ", as PTX guarantees";
  if (tests.any(&Assessment::is_unsafe)) return ", but PTX does not rule it out: " + cure_for(tests);
  const Tally lucky = tests.where(std::not_fn(is_guaranteed));
  const std::string accesses = unpromised_accesses(lucky);
  if (!tests.any(is_guaranteed)) {
    return ", but PTX does not guarantee that" + (accesses.empty() ? "" : " for " + accesses);
  }
  return fmt::format(". PTX guarantees that, except for {}",
                     accesses.empty() ? counted(lucky.by_test().size(), "test") + " of these" : accesses);
}

void add_finding(RunFindings& findings, const Tally& tests, const Phrases& phrases) {
  if (const Tally wrong = tests.where(went_wrong); !wrong.empty()) {
    const Tally failed = wrong.with(Conclusion::failed);
    const std::string ending =
        failed.empty() ? ": " + cure_for(wrong) : ", which failed " + counted(failed.by_test().size(), "test");
    findings.push_back(wrong.finding(
        fmt::format("{} {} ({}){}.", phrases.subject(wrong), phrases.went_wrong, wrong.highest_rate(), ending)));
  } else if (const Tally sound = tests.where(is_sound_zero); !sound.empty()) {
    findings.push_back(sound.finding(fmt::format("{} {} ({}{}){}.", phrases.subject(sound), phrases.never_did,
                                                 sound.zero(), left_out(tests), promise_for(sound))));
  } else if (const Tally unsure = tests.with(Conclusion::inconclusive); !unsure.empty()) {
    findings.push_back(
        unsure.finding(fmt::format("{} {} ({}), but that is inconclusive: this run may not have been able to show it.",
                                   phrases.subject(unsure), phrases.never_did, unsure.zero())));
  }
}

auto always(const char* words) {
  return [words](const Tally& /*tests*/) { return std::string{words}; };
}

std::string aligned_subject(const Tally& tests) {
  std::set<int> widths;
  for (const Assessment* each : tests.entries()) widths.insert(each->pattern.bits);
  std::vector<std::string> words;
  words.reserve(widths.size());
  for (const int bits : widths) words.push_back(std::to_string(bits) + "-");
  const bool reads = tests.any([](const Assessment& each) { return each.pattern.has_reads; });
  return fmt::format("Aligned {}bit {}", listed(words), reads ? "reads" : "writes");
}

std::string reader_subject(const Tally& tests) {
  const auto is_plain = [](const Assessment& each) { return each.pattern.is_plain; };
  return fmt::format("A read{} that raced with an atomic of its own size", tests.all(is_plain)   ? ", a plain one,"
                                                                           : tests.any(is_plain) ? ", plain or not,"
                                                                                                 : "");
}

std::string flag_subject(const Tally& tests) {
  const auto is_volatile = [](const Assessment& each) { return each.pattern.is_volatile; };
  return tests.all(is_volatile)   ? "A volatile flag"
         : tests.any(is_volatile) ? "A volatile or atomic flag"
                                  : "An atomic flag";
}

std::string unordered_flag_subject(const Tally& tests) {
  const auto lacks_both = [](const Assessment& each) {
    return each.pattern.flaws.no_release && each.pattern.flaws.no_acquire;
  };
  return flag_subject(tests) + (tests.all(lacks_both)   ? " without fences"
                                : tests.any(lacks_both) ? " without fences, or ordered on one side only,"
                                                        : " ordered on one side only");
}

std::uint64_t times_flag_was_missed(const Assessment& each) {
  return each.pattern.spins ? timed_out_count(*each.test) : 0;
}

void add_plain_flag(RunFindings& findings, const Tally& tests) {
  const Tally missed = tests.where([](const Assessment& each) { return times_flag_was_missed(each) > 0; });
  if (missed.empty())
    return add_finding(findings, tests, {always("A plain flag"), "gave stale data", "never went wrong"});
  const Tally stale = tests.where(went_wrong);
  const Tally shown =
      tests.where([](const Assessment& each) { return went_wrong(each) || times_flag_was_missed(each) > 0; });
  findings.push_back(shown.finding(fmt::format(
      "A spin on a plain flag ran out without seeing it ({}){}: {}.", missed.highest_rate(times_flag_was_missed),
      stale.empty() ? "" : ", and such a flag gave stale data (" + stale.highest_rate() + ")", cure_for(shown))));
}

}  // namespace

RunFindings tearing_findings(const Tally& tests) {
  RunFindings findings;
  add_finding(findings, tests.with(PatternKind::whole_value), {aligned_subject, "tore", "never tore"});
  add_finding(findings, tests.with(PatternKind::split_value),
              {always("Values split over several instructions"), "tore", "never tore"});
  return findings;
}

RunFindings atomics_findings(const Tally& tests) {
  RunFindings findings;
  add_finding(
      findings, tests.with(PatternKind::read_of_atomic),
      {reader_subject, "saw neither the old value nor the new one", "saw the old value or the new one, never another"});
  add_finding(findings, tests.with(PatternKind::split_atomic),
              {always("Atomics mixed with accesses of another size"), "gave half-updated values",
               "never gave a half-updated value"});
  const Tally counters = tests.with(PatternKind::counter);
  const auto add_counters = [&](const char* subject, const Tally::Predicate& holds) {
    add_finding(findings, counters.where(holds), {always(subject), "lost an update", "never lost an update"});
  };
  add_counters("Atomic adds", [](const Assessment& each) { return !each.pattern.flaws.any(); });
  add_counters("Adding with a load and a store", [](const Assessment& each) { return each.pattern.flaws.plain; });
  add_counters("Atomic adds of too narrow a scope",
               [](const Assessment& each) { return each.pattern.flaws.narrow_scope && !each.pattern.flaws.plain; });
  return findings;
}

RunFindings flag_findings(const Tally& tests) {
  RunFindings findings;
  Tally rest = tests.with(PatternKind::flag);
  const auto take = [&](bool (*has)(const Flaws&)) {
    const auto holds = [&](const Assessment& each) { return has(each.pattern.flaws); };
    Tally taken = rest.where(holds);
    rest = rest.where(std::not_fn(holds));
    return taken;
  };
  const auto add = [&](const Tally& some, const std::function<std::string(const Tally&)>& subject) {
    add_finding(findings, some, {subject, "gave stale data", "never gave stale data"});
  };
  add_plain_flag(findings, take([](const Flaws& flaws) { return flaws.plain; }));
  const Tally narrow = take([](const Flaws& flaws) { return flaws.narrow_scope; });
  add(take([](const Flaws& flaws) { return flaws.any(); }), unordered_flag_subject);
  add(narrow, always("A flag or a fence whose scope leaves the other thread out"));
  add(rest, always("A flag with a fence, a release or an acquire on each side"));
  return findings;
}

RunFindings zero_add_findings(const Tally& tests) {
  constexpr std::size_t most_named = 4;
  const Tally adds = tests.with(PatternKind::zero_add);
  // For each change, "" being none, the types and places in which it appeared.
  std::map<std::string, std::set<std::string>> changes;
  for (const Assessment* each : adds.entries()) {
    const Pattern& pattern = each->pattern;
    for (const OutcomeResult& outcome : each->test->outcomes) {
      const auto after =
          std::ranges::find(outcome.state, pattern.location, &std::pair<std::string, std::string>::first);
      if (outcome.count == 0 || after == outcome.state.end()) continue;
      changes[after->second == pattern.initial ? "" : pattern.initial + " into " + after->second].insert(pattern.place);
    }
  }
  if (changes.empty()) return {};
  if (changes.size() == 1 && changes.contains("")) {
    const std::set<std::string>& places = changes.at("");
    return {adds.finding(fmt::format("An atomic add of zero changed none of the values tried ({}; {}).", adds.zero(),
                                     listed({places.begin(), places.end()})))};
  }
  changes.erase("");
  std::vector<std::string> parts;
  for (const auto& [change, places] : changes) {
    if (parts.size() < most_named) parts.push_back(fmt::format("{} ({})", change, join(places, ", ")));
  }
  return {adds.finding(fmt::format("An atomic add of zero is not a no-op: it turned {}.", listed(parts)))};
}

}  // namespace dogcat::report
