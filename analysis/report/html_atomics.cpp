#include <fmt/format.h>

#include <algorithm>

#include "analysis/report/escape.hpp"
#include "analysis/report/page.hpp"
#include "analysis/report/wording.hpp"

namespace dogcat::report {
namespace {

// "101, after the add: 98.2% · 100, before the add: 1.8%", and then the outcome asked about if it never appeared.
std::string what_happened(const TestResult& test) {
  constexpr std::size_t most_named = 3;
  if (status_word(test) != "pass") return status_word(test) + ": " + finding(test);
  std::map<std::string, std::uint64_t> counts;
  for (const OutcomeResult& outcome : test.outcomes) {
    counts[outcome.words.empty() ? state_text(outcome) : outcome.words] += outcome.count;
  }
  std::vector<std::pair<std::string, std::uint64_t>> commonest{counts.begin(), counts.end()};
  std::ranges::stable_sort(commonest, [](const auto& left, const auto& right) { return left.second > right.second; });
  if (test.target.count == 0 || commonest.size() > most_named) return finding(test);
  std::string text;
  for (const auto& [words, count] : commonest) {
    text += fmt::format("{}{}: {}", text.empty() ? "" : " · ", words, rate_text(count, test.iterations));
  }
  return text;
}

}  // namespace

std::string atomics_html(const Page& page) {
  std::string rows;
  std::string question;
  for (const TestGroup& group : page.groups) {
    const TestResult& test = *group.worst;
    if (suite_of(test) != "atomics") continue;
    if (const std::string own = test.description.substr(0, test.description.find('\n')); own != question) {
      question = own;
      rows += fmt::format(R"(<h3>{}</h3>)", xml_text(question));
    }
    std::string answers;
    const bool all_shown = group.results.size() <= most_devices_side_by_side;
    for (const TestResult* result : all_shown ? group.results : std::vector{group.worst}) {
      answers +=
          fmt::format("<div>{}{}</div>", xml_text(single_line(what_happened(*result), 200)),
                      page.labels.size() > 1 ? " <small>" + xml_text(page.labels[result->device]) + "</small>" : "");
    }
    rows += fmt::format(R"(<div class="answer"><a class="name" href="#{}">{}</a><div>{}</div></div>)", group.anchor,
                        xml_text(test.name.substr(test.name.find('/') + 1)), answers);
  }
  if (rows.empty()) return {};
  return R"(<p class="faint">What does a read see while an atomicAdd, atomicExch or atomicCAS lands, )"
         R"(and is adding zero harmless?</p><div class="answers">)" +
         rows + "</div>";
}

}  // namespace dogcat::report
