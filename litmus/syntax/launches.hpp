// launches.hpp: the `source` and `launch` lines of a test whose threads are those of whole kernels.
#pragma once

#include <string>

#include "litmus/syntax/draft.hpp"

namespace dogcat::syntax {

[[nodiscard]] bool at_launches(const Scanner& scanner);
// Sources, a prelude if none has been read yet, and launches.
void read_launches(Scanner& scanner, Draft& draft);

[[nodiscard]] std::string print_launch(const Test& test, const KernelLaunch& launch);
[[nodiscard]] std::string print_sources(const Test& test, bool after_prelude);

// Integers, `sizeof` and + - * / % <<, as in C++.
[[nodiscard]] std::int64_t read_integer_expression(Scanner& scanner);

}  // namespace dogcat::syntax
