// any_instruction.hpp: asks a question of all of a test's code.
#pragma once

#include <algorithm>

#include "litmus/ir/test.hpp"

namespace dogcat {

template <typename Predicate>
[[nodiscard]] bool any_instruction(const Test& test, const Predicate& predicate) {
  return std::any_of(test.threads.begin(), test.threads.end(), [&](const Thread& thread) {
    return std::any_of(thread.code.begin(), thread.code.end(), predicate);
  });
}

}  // namespace dogcat
