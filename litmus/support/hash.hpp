// hash.hpp: FNV-1a. Unlike std::hash it is the same on every machine and in every version, so files may keep it.
#pragma once

#include <cstdint>
#include <string_view>

namespace dogcat {

template <typename Word>
[[nodiscard]] constexpr Word fnv1a(std::string_view bytes, Word state, Word prime) {
  for (const char byte : bytes) state = (state ^ static_cast<unsigned char>(byte)) * prime;
  return state;
}

// To go on with more bytes, pass the hash so far.
[[nodiscard]] constexpr std::uint64_t hash_bytes(std::string_view bytes, std::uint64_t so_far = 0xCBF29CE484222325) {
  return fnv1a<std::uint64_t>(bytes, so_far, 0x100000001B3);
}

}  // namespace dogcat
