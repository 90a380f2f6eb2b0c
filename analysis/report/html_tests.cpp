#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "analysis/grading/summary.hpp"
#include "analysis/report/advice.hpp"
#include "analysis/report/chart.hpp"
#include "analysis/report/escape.hpp"
#include "analysis/report/page.hpp"
#include "analysis/report/wording.hpp"
#include "litmus/support/text.hpp"

namespace dogcat::report {
namespace {

std::string preformatted(const std::string& text, std::string_view kind = "code") {
  return text.empty() ? "" : fmt::format(R"(<pre class="{}">{}</pre>)", kind, xml_text(text));
}

std::string fact(std::string_view name, const std::string& value) {
  return value.empty() ? "" : fmt::format("<dt>{}</dt><dd>{}</dd>", name, xml_text(value));
}

std::string settings_text(const auto& settings) {
  std::string text;
  for (const auto& [name, value] : settings) text += fmt::format("{}{}={}", text.empty() ? "" : " ", name, value);
  return text;
}

std::string keywords_of(const TestResult& test) {
  const std::vector<std::string> words = cuda_words(test.source);
  return settings_text(test.params) + (words.empty() ? "" : " · in CUDA: " + join(words, "; "));
}

std::string unseen_html(const TestResult& test) {
  if (test.unseen.empty()) return {};
  constexpr std::size_t most_listed = 20;
  std::string text;
  for (const OutcomeResult& outcome : std::span{test.unseen}.first(std::min(test.unseen.size(), most_listed))) {
    text.append(outcome_text(outcome)).append("\n");
  }
  return fmt::format("<details><summary>{} that the model allows never appeared</summary>{}</details>",
                     counted(test.unseen.size(), "outcome"),
                     preformatted(text + (test.unseen.size() > most_listed ? "…" : "")));
}

std::string facts_of(const TestResult& test) {
  std::string html = fact("ran", fmt::format("{} in {}, {:.3g} s", counted(test.iterations, "iteration"),
                                             counted(test.rounds, "round"), test.seconds));
  if (test.target.count == 0 && test.target.rate_upper_bound) {
    html += fact("bound", fmt::format("a round shows the unseen outcome with a chance below {:.2g} (95%)",
                                      *test.target.rate_upper_bound));
  }
  if (test.audit) {
    std::string audit = to_string(test.audit->state);
    for (const std::string& found : test.audit->findings) audit.append("; ").append(found);
    html += fact("machine code", audit);
  }
  return "<dl>" + html + fact("stress", settings_text(test.stress)) + "</dl>";
}

std::string result_panel(const Page& page, const TestResult& test, std::uint64_t axis_end) {
  std::string html = "<div>";
  if (page.labels.size() > 1)
    html += fmt::format("<h3>{} {}</h3>", badge(page.assessment_of(test)), xml_text(page.labels[test.device]));
  if (!test.reason.empty()) html += preformatted(test.reason, "prose");
  if (test.iterations > 0) html += inline_svg(outcome_chart(test, axis_end)) + unseen_html(test) + facts_of(test);
  return html + preformatted(test.explanation, "prose") + "</div>";
}

std::string source_panel(const TestGroup& group) {
  const TestResult& test = *group.worst;
  std::string html = "<div>" + preformatted(test.source);
  if (test.control && !test.control->source.empty()) {
    html += fmt::format("<details><summary>The control ({}): {}</summary>{}</details>", to_string(test.control->kind),
                        xml_text(test.control->change), preformatted(test.control->source));
  }
  return html + "<dl>" + fact("file", test.file) + fact("hash", test.hash) +
         fact("macros and headers", test.build_hash) + "</dl></div>";
}

// What the filters select by.
std::string tags_of(const Page& page, const TestGroup& group) {
  std::set<std::string> tags{"suite-" + file_name(suite_of(*group.worst))};
  for (const TestResult* test : group.results) {
    tags.insert(status_word(*test));
    if (test->target.allowed && test->target.count == 0 && test->iterations > 0) tags.insert("unseen");
    const TestResult& first = *group.results.front();
    if (test->status != first.status || (test->target.count == 0) != (first.target.count == 0)) tags.insert("differs");
    if (often_times_out(*test) != often_times_out(first)) tags.insert("differs");
    if (page.assessment_of(*test).is_unsafe()) tags.insert("unsafe");
    for (const OutcomeResult& outcome : test->outcomes) {
      tags.insert(to_string(outcome.verdict));
      if (outcome.hybrid) tags.insert("hybrid");
      if (!outcome.timed_out.empty()) tags.insert("timed-out");
    }
  }
  std::string text;
  for (const std::string& tag : tags) text.append(text.empty() ? "" : " ").append(tag);
  return text;
}

// "30.7% | 24.0%", or the range of a larger fleet.
std::string rates_side_by_side(const TestGroup& group, std::uint64_t (*count_of)(const TestResult&)) {
  const auto text_of = [&](const TestResult* test) {
    return test->iterations == 0 ? to_string(test->status) : rate_text(count_of(*test), test->iterations);
  };
  std::string text;
  if (group.results.size() <= most_devices_side_by_side) {
    for (const TestResult* test : group.results) text.append(text.empty() ? "" : " | ").append(text_of(test));
    return text;
  }
  const auto [least, most] = std::ranges::minmax(group.results, {}, [&](const TestResult* test) {
    return test->iterations == 0 ? -1 : static_cast<double>(count_of(*test)) / static_cast<double>(test->iterations);
  });
  return fmt::format("{} to {} on {} devices", text_of(least), text_of(most), group.results.size());
}

std::string finding_side_by_side(const TestGroup& group) {
  const TestResult& first = *group.worst;
  std::string text = single_line(target_subject(first), 160) + ": " +
                     rates_side_by_side(group, [](const TestResult& test) { return test.target.count; });
  if (!first.target.allowed) text += ", forbidden";
  if (std::ranges::all_of(group.results, [](auto* test) { return test->target.count == 0; }))
    text += reservations(first);
  const auto timed_out = std::ranges::find_if(group.results, [](auto* test) { return timed_out_count(*test) > 0; });
  if (timed_out != group.results.end()) {
    text += fmt::format("; {}: {}", single_line(timeout_words(**timed_out), 80),
                        rates_side_by_side(group, timed_out_count));
  }
  if (std::ranges::any_of(group.results, [](auto* test) { return test->hang.has_value(); }))
    text += ", a confirmed hang";
  std::vector<std::uint64_t> controls;
  for (const TestResult* test : group.results) {
    if (test->control) controls.push_back(test->control->count);
  }
  return controls.empty() ? text : text + "; control: at least " + rounded_count(std::ranges::min(controls));
}

std::string group_finding(const Page& page, const TestGroup& group) {
  const TestResult& worst = *group.worst;
  std::string text = single_line(finding(worst), 160);
  if (status_word(worst) == "pass") {
    if (group.results.size() > 1) return finding_side_by_side(group);
    return text + (worst.control ? "; control: " + rounded_count(worst.control->count) : "");
  }
  if (page.labels.size() == 1) return text;
  const auto alike = std::count_if(group.results.begin(), group.results.end(),
                                   [&](const TestResult* test) { return urgency(*test) == urgency(worst); });
  return text + " (" + page.labels[worst.device] + (alike == 1 ? "" : fmt::format(" and {} more", alike - 1)) + ")";
}

std::string cure_html(const Page& page, const TestResult& test) {
  const Assessment& assessment = page.assessment_of(test);
  if (!assessment.is_unsafe()) return {};
  const auto likeness = [&](const TestGroup& other) {
    return likeness_as_cure(assessment, page.assessment_of(*other.worst));
  };
  const TestGroup& best = *std::ranges::max_element(page.groups, {}, likeness);
  const std::string link =
      likeness(best) == 0 ? ""
                          : fmt::format(R"( <a href="#{}">{}</a> works.)", best.anchor, xml_text(best.worst->name));
  return fmt::format(R"(<p class="cure seen"><b>Unsafe:</b> {}.{}</p>)", sentence_html(cure_of(assessment.pattern)),
                     link);
}

// A browser that runs scripts skips what is in <noscript>, so page.js builds a test's charts only when it is opened.
std::string test_html(const Page& page, const TestGroup& group) {
  const TestResult& test = *group.worst;
  std::uint64_t axis_end = 0;
  for (const TestResult* result : group.results) axis_end = std::max(axis_end, result->iterations);
  std::string panels;
  for (const TestResult* result : group.results) panels += result_panel(page, *result, axis_end);
  return fmt::format(
      R"(<details class="test" id="{}" data-tags="{}"><summary>{}<span class="name">{} </span>)"
      R"(<span class="finding">{}</span></summary><div class="body"><p class="about">{} )"
      R"(<span class="faint">{}</span></p>{}<noscript><div class="columns">{}{}</div></noscript></div></details>)"
      "\n",
      group.anchor, tags_of(page, group), badge(page.assessment_of(test)), xml_text(test.name),
      xml_text(group_finding(page, group)), xml_text(test.description), xml_text(keywords_of(test)),
      cure_html(page, test) + source_lines_html(test), panels, source_panel(group));
}

using Choices = std::vector<std::pair<std::string, std::string>>;

std::string select_html(std::string_view id, const Choices& choices) {
  std::string html = fmt::format(R"(<select id="{0}" aria-label="{0}"><option value="">any {0}</option>)", id);
  for (const auto& [tag, words] : choices)
    html += fmt::format(R"(<option value="{}">{}</option>)", tag, xml_text(words));
  return html + "</select>";
}

std::string filters_html(const Page& page) {
  std::map<std::string, std::string> statuses;
  std::map<std::string, std::string> suites;
  for (const TestResult& test : page.results.tests) {
    statuses[status_word(test)] = status_word(test);
    if (const std::string suite = suite_of(test); !suite.empty())
      suites["suite-" + file_name(suite)] = single_line(suite, 30);
  }
  Choices outcomes{{"forbidden", "forbidden outcome seen"}, {"unsafe", "an unsafe pattern"},
                   {"weak", "weak outcome seen"},           {"hybrid", "hybrid seen"},
                   {"timed-out", "a spin ran out"},         {"unseen", "allowed, but not seen"}};
  if (page.labels.size() > 1) outcomes.emplace_back("differs", "devices disagree");
  return R"(<div id="filters" hidden><input id="search" type="search" aria-label="search" )"
         R"html(placeholder="Search names, findings and parameters (/)">)html" +
         select_html("status", {statuses.begin(), statuses.end()}) +
         select_html("suite", {suites.begin(), suites.end()}) + select_html("outcome", outcomes) +
         R"(<span id="shown" aria-live="polite"></span></div>)"
         "\n";
}

std::vector<const TestGroup*> by_urgency(const Page& page) {
  std::vector<const TestGroup*> groups;
  groups.reserve(page.groups.size());
  for (const TestGroup& group : page.groups) groups.push_back(&group);
  std::stable_sort(groups.begin(), groups.end(),
                   [](auto* left, auto* right) { return urgency(*left->worst) > urgency(*right->worst); });
  return groups;
}

std::string problem_html(const Page& page, const TestGroup& group, bool in_full) {
  const TestResult& test = *group.worst;
  std::string html = fmt::format(R"(<div class="problem {}"><h3>{} <a class="name" href="#{}">{}</a></h3>)",
                                 status_word(test), badge(page.assessment_of(test)), group.anchor, xml_text(test.name));
  for (const TestResult* result : group.results) {
    if (!is_problem(*result)) continue;
    html += fmt::format(R"(<p>{} <span class="faint">· {}</span></p>)", xml_text(single_line(finding(*result))),
                        xml_text(page.address_of(*result)));
  }
  html += "<dl>" + fact("file", test.file) +
          fmt::format("<dt>run it</dt><dd><code>{}</code></dd></dl>", xml_text(command_for(test, page.results)));
  if (in_full && test.status == Status::fail && (test.iterations > 0 || !test.explanation.empty())) {
    const std::string explanation = preformatted(test.explanation, "prose");
    const bool ran = test.iterations > 0;
    html += source_lines_html(test) + fmt::format(R"(<div class="columns"><div>{}</div><div>{}{}</div></div>)",
                                                  ran ? inline_svg(outcome_chart(test)) : explanation,
                                                  ran ? explanation : "", preformatted(test.source));
  }
  return html + "</div>\n";
}

}  // namespace

std::string problems_html(const Page& page) {
  constexpr std::size_t most_in_full = 3;
  constexpr std::size_t most_named = 12;
  std::string html;
  std::size_t problems = 0;
  for (const TestGroup* group : by_urgency(page)) {
    if (!is_problem(*group->worst)) break;
    if (++problems <= most_named) html += problem_html(page, *group, problems <= most_in_full);
  }
  if (problems <= most_named) return html;
  return html + fmt::format(R"(<p>{} more head <a href="#tests">the list of tests</a>.</p>)", problems - most_named);
}

std::string test_list_html(const Page& page) {
  if (page.groups.empty()) return {};
  std::string html =
      R"(<p class="faint"><span class="badge sequential">● sequential</span> some interleaving gives it · )"
      R"(<span class="badge weak">◆ weak</span> only the PTX model allows it · )"
      R"(<span class="badge forbidden">✕ forbidden</span> the model rules it out · )"
      R"(<span class="badge unspecified">? unspecified</span> the model is silent. )"
      "A control is a weakened twin of a test: when it fires, the test's zero means something.</p>" +
      filters_html(page);
  for (const TestGroup* group : by_urgency(page)) html += test_html(page, *group);
  return html;
}

}  // namespace dogcat::report
