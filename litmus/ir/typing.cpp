#include "litmus/ir/typing.hpp"

#include <algorithm>

namespace dogcat {

bool has_types(const Test& test) {
  const auto typed = [](const auto& item) { return item.type != Type{}; };
  const auto shaped = [&](const Instruction& each) { return typed(each) || each.elements > 1; };
  return test.names_only_s32 || std::any_of(test.locations.begin(), test.locations.end(), typed) ||
         std::any_of(test.threads.begin(), test.threads.end(), [&](const Thread& thread) {
           return std::any_of(thread.registers.begin(), thread.registers.end(), typed) ||
                  std::any_of(thread.code.begin(), thread.code.end(), shaped);
         });
}

}  // namespace dogcat
