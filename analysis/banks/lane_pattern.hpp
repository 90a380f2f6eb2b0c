// lane_pattern.hpp: reads a user's own mapping from lanes to array elements.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "analysis/banks/bank_model.hpp"
#include "litmus/ir/launch.hpp"

namespace dogcat {

struct PatternShape {
  std::optional<Dim3> block;  // without one there is a single warp, and no threadIdx.y
  std::vector<int> array;     // its extents, outermost first
};

// For each warp of the block. `text` is a C integer expression ("threadIdx.y * 33 + threadIdx.x"), subscripts
// ("tile[threadIdx.y][threadIdx.x]"), or a list from lane 0 on ("0,0,1,1,-,2"), in which `-` and the lanes past the
// end take no part. These three throw InputError.
[[nodiscard]] std::vector<LanePattern> parse_warp_patterns(std::string_view text, const PatternShape& shape = {});

// "32x8", "32,8" or "dim3(32, 8)".
[[nodiscard]] Dim3 parse_block_shape(std::string_view text);
// "32x33", or a declaration: "__shared__ float tile[32][32 + 1];".
[[nodiscard]] std::vector<int> parse_array_shape(std::string_view text);
// The size of the type in such a declaration; 4 if it has none. Throws InputError for a type that is not known.
[[nodiscard]] int declared_element_bytes(std::string_view text);

}  // namespace dogcat
