// tracked.hpp: a value, with the reads that it was computed from.
#pragma once

#include <cstdint>

#include "litmus/ir/value.hpp"

namespace dogcat::exploration {

// A bit for each instruction that reads memory. Instructions may share one, which costs only time.
using Origins = std::uint64_t;

inline constexpr int read_origin_count = 60;
inline constexpr Origins read_origins = (Origins{1} << read_origin_count) - 1;
inline constexpr Origins from_nan = Origins{1} << 60;
inline constexpr Origins from_clock = Origins{1} << 61;
inline constexpr Origins from_approximation = Origins{1} << 62;
inline constexpr Origins from_nowhere = Origins{1} << 63;  // memory that nothing wrote, or an undefined result

struct Dependencies {
  Origins origins = 0;         // of the reads that are not being varied
  std::uint64_t suspects = 0;  // a bit for each single read that might take part in load buffering

  void operator|=(const Dependencies& other) {
    origins |= other.origins;
    suspects |= other.suspects;
  }
  [[nodiscard]] Dependencies operator|(const Dependencies& other) const {
    return {origins | other.origins, suspects | other.suspects};
  }
};

struct Tracked {
  Value value = 0;
  Dependencies on;
};

[[nodiscard]] inline bool is_nan(Type type, Value bits) {
  if (type.kind != TypeKind::floating) return false;
  return type.bytes == 4 ? (bits & 0x7FFF'FFFF) > 0x7F80'0000 : (bits & 0x7FFF'FFFF'FFFF'FFFF) > 0x7FF0'0000'0000'0000;
}

// States are compared by this digest. Two that differ share one with a chance of 2^-64.
class StateDigest {
 public:
  StateDigest& add(Value value) {
    for (const std::uint64_t half : {static_cast<std::uint64_t>(value), static_cast<std::uint64_t>(value >> 64)}) {
      const Value product = Value{state_ ^ half} * 0x9E3779B97F4A7C15;
      state_ = (static_cast<std::uint64_t>(product) ^ static_cast<std::uint64_t>(product >> 64)) + 0xD6E8FEB86659FD93;
    }
    return *this;
  }
  [[nodiscard]] std::uint64_t value() const { return state_; }

 private:
  std::uint64_t state_ = 0x2545F4914F6CDD1D;
};

}  // namespace dogcat::exploration
