#include "kernels/emit/runnable.hpp"

#include <fmt/format.h>

#include "litmus/ir/features.hpp"
#include "litmus/syntax/printer.hpp"

namespace dogcat {

void require_runnable_instructions(const Test& test) {
  const std::string_view feature = feature_without_back_end(test);
  if (!feature.empty()) throw Unsupported{fmt::format("a table with {} can be checked but not run", feature)};
}

std::optional<int> offset_inside(const Test& test, const Operation& access, Value index) {
  const auto offset = static_cast<std::uint64_t>(index * access.address.scale + access.address.offset);
  const int last = test.locations[access.address.location].bytes() - access.bytes;
  const int alignment = access.instruction->split ? access.instruction->type.bytes : access.instruction->bytes();
  const int into_vector = access.element * access.instruction->type.bytes;
  if (last < 0 || offset > static_cast<std::uint64_t>(last) || (offset - into_vector) % alignment != 0)
    return std::nullopt;
  return static_cast<int>(offset);
}

RunError stray_access(const Test& test, int thread, const Instruction& access) {
  return RunError{
      fmt::format("P{}'s `{}` was out of bounds or misaligned", thread, print_instruction(test, thread, access))};
}

}  // namespace dogcat
