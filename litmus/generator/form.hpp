// form.hpp: what a cycle is made of, if not of loads and stores alone on the GPU.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

#include "litmus/generator/grouping.hpp"
#include "litmus/generator/shape.hpp"

namespace dogcat::generator {

enum class Form : std::uint8_t {
  plain,
  atomics,     // every strong access is an atomic
  reductions,  // every strong store that is the first to its location is a reduction
  barriers,    // every flag between two threads of a block is a barrier
  from_cpu,    // the first thread is the host's
  to_cpu,      // the last one is
};

// In the order of Form. All but the first end a test's name.
inline constexpr std::array<std::string_view, 6> form_names{"plain", "atom", "red", "bar", "from_cpu", "to_cpu"};

[[nodiscard]] std::optional<std::size_t> host_thread(Form form, const Shape& shape);

// Whether the thread ends by setting a flag that the next one, in the same block, begins by reading.
[[nodiscard]] bool flags_within_block(const Shape& shape, const Grouping& grouping, std::size_t thread);

// Whether a cycle that is so placed can take the form.
[[nodiscard]] bool suits(Form form, const Shape& shape, const Grouping& grouping);

}  // namespace dogcat::generator
