#include "analysis/report/page.hpp"

#include "analysis/report/escape.hpp"
#include "analysis/report/findings/findings.hpp"
#include "analysis/report/wording.hpp"

namespace dogcat::report {

Page::Page(const Results& shown) : results{shown}, labels{device_labels(shown.devices)}, assessments{assess(shown)} {
  std::map<std::tuple<std::string_view, std::string_view, std::string_view>, std::size_t> indices;
  std::map<std::string, int> anchor_uses;
  for (const TestResult& test : results.tests) {
    const auto [entry, is_new] = indices.try_emplace({test.name, test.hash, test.build_hash}, groups.size());
    if (is_new) {
      // From the name, so that a link to a test outlives the run.
      const std::string anchor = "test-" + file_name(test.name);
      const int use = ++anchor_uses[anchor];
      groups.push_back({.worst = &test, .anchor = use == 1 ? anchor : anchor + "~" + std::to_string(use)});
    }
    TestGroup& group = groups[entry->second];
    group.results.push_back(&test);
    // What one device showed must not be hidden by another's zero.
    const auto weight = [&](const TestResult& each) {
      return std::tuple{urgency(each), assessment_of(each).conclusion == Conclusion::unsafe, each.target.count > 0};
    };
    if (weight(test) > weight(*group.worst)) group.worst = &test;
  }
}

const Assessment& Page::assessment_of(const TestResult& test) const {
  return assessments.at(&test - results.tests.data());
}

std::string Page::address_of(const TestResult& test) const {
  return device_address(labels.at(test.device), results.devices.at(test.device));
}

std::string suite_of(const TestResult& test) {
  const std::size_t slash = test.name.find('/');
  return slash == std::string::npos ? "" : test.name.substr(0, slash);
}

std::string sign_for(const std::string& word) {
  if (word == "pass") return "✓";
  if (word == "fail" || word == "known-failure") return "✕";
  if (word == "inconclusive") return "?";
  return word == "skipped" ? "–" : "!";
}

std::string badge(const Assessment& assessment) {
  const std::string word = status_word(*assessment.test);
  const bool is_zero = assessment.test->target.count == 0;
  if (word == "pass" && assessment.is_unsafe()) {
    return R"(<span class="badge seen" title="The test passed; its pattern is wrong">◆ unsafe</span>)";
  }
  if (word == "pass" && assessment.conclusion == Conclusion::never_seen && is_zero) {
    return R"(<span class="badge unpromised" title="The test passed; PTX does not promise that">○ never seen here</span>)";
  }
  const bool is_guaranteed = word == "pass" && assessment.conclusion == Conclusion::guaranteed && is_zero;
  return "<span class=\"badge " + word + "\">" + sign_for(word) + " " + (is_guaranteed ? "guaranteed" : word) +
         "</span>";
}

std::string sentence_html(std::string_view text) {
  return with_code_marked(text, xml_text, [](std::string_view code) { return "<code>" + xml_text(code) + "</code>"; });
}

}  // namespace dogcat::report
