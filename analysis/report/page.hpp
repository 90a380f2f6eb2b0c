// page.hpp: what the sections of the HTML page share, and the sections that have a file of their own.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "analysis/report/findings/assessment.hpp"

namespace dogcat::report {

inline constexpr std::size_t most_devices_side_by_side = 4;

// One test, with its result on each device that ran it.
struct TestGroup {
  std::vector<const TestResult*> results;
  const TestResult* worst = nullptr;
  std::string anchor;  // the id of its element
};

struct Page {
  explicit Page(const Results& shown);

  const Results& results;
  std::vector<std::string> labels;      // of the devices
  std::vector<Assessment> assessments;  // of the tests
  std::vector<TestGroup> groups;        // in the order of the file

  [[nodiscard]] const Assessment& assessment_of(const TestResult& test) const;
  [[nodiscard]] std::string address_of(const TestResult& test) const;
};

// What stands before the first slash of a built-in test's name; empty for any other.
[[nodiscard]] std::string suite_of(const TestResult& test);

// `word` is a status or an overall verdict.
[[nodiscard]] std::string sign_for(const std::string& word);
[[nodiscard]] std::string badge(const Assessment& assessment);
// Escaped, with what stands between backticks as code.
[[nodiscard]] std::string sentence_html(std::string_view text);

// Each gives the HTML below its section's heading, or nothing if the results have nothing for it.
[[nodiscard]] std::string findings_html(const Page& page);
[[nodiscard]] std::string problems_html(const Page& page);
[[nodiscard]] std::string tearing_matrix_html(const Page& page);
[[nodiscard]] std::string atomics_html(const Page& page);
[[nodiscard]] std::string flag_matrix_html(const Page& page);
[[nodiscard]] std::string test_list_html(const Page& page);

// A kernel's lines, each with what the model says of it. Empty for a test that has none.
[[nodiscard]] std::string source_lines_html(const TestResult& test);

}  // namespace dogcat::report
