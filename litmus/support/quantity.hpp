// quantity.hpp: counts and durations as people type them. Both throw InputError for anything else.
#pragma once

#include <cstdint>
#include <string_view>

namespace dogcat {

// "10000", "10_000", "10,000", "10k", "2.5M", "1e7"; k, M, G (or B) and T are powers of 1,000. Exact, up to 2^64 - 1.
[[nodiscard]] std::uint64_t parse_count(std::string_view text);

// In seconds: "500us", "200ms", "3s", "1.5m", "2h", "1m30s". A number without a unit is ambiguous, and refused.
[[nodiscard]] double parse_duration(std::string_view text);

}  // namespace dogcat
