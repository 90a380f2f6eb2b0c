// source_lines.hpp: the `#line` numbers by which the emitter tells the audit where each instruction of a test went.
// The number alone must tell: ptxas records no change of file unless the line changes too, and nvdisasm can name the
// wrong file for an inlined call.
#pragma once

#include <compare>
#include <optional>

namespace dogcat {

// Instruction `index` of thread `thread`, both from 0.
struct Origin {
  int thread = 0;
  int index = 0;
  auto operator<=>(const Origin&) const = default;
};

inline constexpr int first_test_line = 1'000'001;  // past the end of any header
inline constexpr int lines_per_thread = 10'000;

[[nodiscard]] constexpr int line_of(Origin origin) {
  return first_test_line + origin.thread * lines_per_thread + origin.index;
}

[[nodiscard]] constexpr std::optional<Origin> origin_of(int line) {
  if (line < first_test_line) return std::nullopt;
  return Origin{(line - first_test_line) / lines_per_thread, (line - first_test_line) % lines_per_thread};
}

}  // namespace dogcat
