#include "kernels/emit/runnable.hpp"

#include <fmt/format.h>

#include "litmus/ir/features.hpp"
#include "litmus/support/error.hpp"

namespace dogcat {

void require_runnable_instructions(const Test& test) {
  const std::string_view feature = feature_without_back_end(test);
  if (!feature.empty()) throw Unsupported{fmt::format("a table with {} can be checked but not run", feature)};
}

std::optional<int> offset_inside(const Test& test, const Operation& access, Value index) {
  const __int128 offset = __int128{static_cast<std::int64_t>(index)} * access.address.scale + access.address.offset;
  const int last = test.locations[access.address.location].bytes() - access.bytes;
  const int alignment = access.instruction->split ? access.instruction->type.bytes : access.bytes;
  if (offset < 0 || offset > last || offset % alignment != 0) return std::nullopt;
  return static_cast<int>(offset);
}

}  // namespace dogcat
