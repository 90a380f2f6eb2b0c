#include "analysis/report/findings/tally.hpp"

#include <algorithm>
#include <map>

#include "analysis/report/wording.hpp"
#include "litmus/support/text.hpp"

namespace dogcat::report {

Tally Tally::where(const Predicate& holds) const {
  Tally some;
  for (const Assessment* entry : entries_) {
    if (holds(*entry)) some.add(*entry);
  }
  return some;
}

Tally Tally::with(PatternKind kind) const {
  return where([&](const Assessment& each) { return each.pattern.kind == kind; });
}

Tally Tally::with(Conclusion conclusion) const {
  return where([&](const Assessment& each) { return each.conclusion == conclusion; });
}

std::vector<Tally> Tally::by_test() const {
  std::map<std::tuple<std::string_view, std::string_view, std::string_view>, std::size_t> indices;
  std::vector<Tally> tests;
  for (const Assessment* entry : entries_) {
    const TestResult& test = *entry->test;
    const auto [index, is_new] = indices.try_emplace({test.name, test.hash, test.build_hash}, tests.size());
    (is_new ? tests.emplace_back() : tests[index->second]).add(*entry);
  }
  return tests;
}

bool Tally::any(const Predicate& holds) const {
  return std::ranges::any_of(entries_, [&](const Assessment* entry) { return holds(*entry); });
}

Conclusion Tally::worst_conclusion() const {
  Conclusion worst = Conclusion::observed;
  for (const Assessment* entry : entries_) worst = std::min(worst, entry->conclusion.value_or(worst));
  return worst;
}

const Assessment& Tally::highest(const Count& count) const {
  return *std::ranges::max(entries_, {}, [&](const Assessment* entry) {
    return static_cast<double>(count(*entry)) /
           static_cast<double>(std::max<std::uint64_t>(entry->test->iterations, 1));
  });
}

std::string Tally::highest_rate(const Count& count) const {
  const Assessment& top = highest(count);
  return (entries_.size() > 1 ? "up to " : "") + how_often(count(top), top.test->iterations);
}

std::string Tally::zero() const {
  std::uint64_t iterations = 0;
  for (const Assessment* entry : entries_) iterations += std::min(entry->test->iterations, ~iterations);
  return how_often(0, iterations);
}

RunFinding Tally::finding(const std::string& text) const {
  const Conclusion worst = worst_conclusion();
  const Tally alike = with(worst);
  const Tally cats = alike.where([](const Assessment& each) { return shows_the_cat(*each.test); });
  return {.conclusion = worst, .text = text, .test = (cats.entries_.empty() ? alike : cats).highest().test->name};
}

std::string listed(const std::vector<std::string>& words, const std::string& conjunction) {
  if (words.size() < 2) return join(words, "");
  return join(std::span{words}.first(words.size() - 1), ", ") + " " + conjunction + " " + words.back();
}

}  // namespace dogcat::report
