// printer.hpp: from a test to .litmus text that parses back to it.
#pragma once

#include <string>

#include "litmus/ir/test.hpp"

namespace dogcat {

[[nodiscard]] std::string print_test(const Test& test);
[[nodiscard]] std::string print_instruction(const Test& test, int thread, const Instruction& instruction);
[[nodiscard]] std::string print_formula(const Test& test, const Formula& formula);

// As spelt in a test, without the dot.
[[nodiscard]] std::string to_string(Scope scope);
[[nodiscard]] std::string to_string(Order order);
[[nodiscard]] std::string to_string(Space space);
[[nodiscard]] std::string to_string(Spelling spelling);
[[nodiscard]] std::string to_string(Arithmetic arithmetic);
[[nodiscard]] std::string to_string(Quantifier quantifier);

// Identifies what the test does: its name, description, layout and comments take no part. Stable across releases.
[[nodiscard]] std::string hash_test(const Test& test);

}  // namespace dogcat
