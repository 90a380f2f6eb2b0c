// fix.hpp: the least orderings, scopes, fences and barriers that make a test's asked outcome forbidden.
#pragma once

#include <string>
#include <vector>

#include "litmus/ir/test.hpp"

namespace dogcat {

// Taking back any one step of it allows the outcome again.
struct Fix {
  Test test;
  std::string diff;
};

struct Advice {
  std::vector<Fix> fixes;  // those with the fewest steps first
  std::string remark;      // why there are none, or that there may be more
};

// Throws InputError if the test is past the checker's limits.
[[nodiscard]] Advice find_fixes(const Test& test);

}  // namespace dogcat
