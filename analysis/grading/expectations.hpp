// expectations.hpp: what the user expects of tests: which are known to fail, and whether any may be skipped.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "litmus/catalog/test_pattern.hpp"
#include "results/results.hpp"

namespace dogcat {

struct KnownFailure {
  TestPattern pattern;
  std::string note;
  std::size_t line = 0;
};

// One pattern a line, and then perhaps a note. Both throw InputError.
[[nodiscard]] std::vector<KnownFailure> parse_known_failures(std::string_view bytes, const std::string& file);
[[nodiscard]] std::vector<KnownFailure> load_known_failures(const std::string& path);

// The first entry that lists the test, or null.
[[nodiscard]] const KnownFailure* find_known_failure(const std::vector<KnownFailure>& known, const std::string& name,
                                                     const std::string& file);

struct Expectations {
  std::optional<std::vector<KnownFailure>> known_failures;  // if absent, results keep the marks that they have
  bool fail_on_skip = false;

  void apply(TestResult& test) const;
};

}  // namespace dogcat
