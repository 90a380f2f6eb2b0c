// text.hpp: from files as people save them to UTF-8, and small helpers for the words in them.
#pragma once

#include <fmt/format.h>

#include <cstddef>
#include <filesystem>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace dogcat {

// The file's bytes. Throws InputError, naming the path, if it cannot be read or holds more than `max_bytes`.
[[nodiscard]] std::string read_file(const std::filesystem::path& path, std::size_t max_bytes);

// Valid UTF-8 without a byte-order mark, from UTF-8, UTF-16, UTF-32 or Windows-1252. Line ends are kept. Throws
// InputError, which names no file, for bytes that are none of these.
[[nodiscard]] std::string decode_text(std::string_view bytes);

[[nodiscard]] std::string lower_case(std::string_view text);
[[nodiscard]] std::string_view trim(std::string_view text);
[[nodiscard]] std::vector<std::string_view> split(std::string_view text, char separator);

// Unlike fmt::join, this compiles none of fmt's formatters into its caller's unit.
template <typename Items>
[[nodiscard]] std::string join(const Items& items, std::string_view separator, std::string_view format = "{}") {
  std::string text;
  std::string_view before;
  for (const auto& item : items)
    text.append(std::exchange(before, separator)).append(fmt::vformat(format, fmt::make_format_args(item)));
  return text;
}

// Up to three of `known` that are closest to `word`; none if none is close.
[[nodiscard]] std::vector<std::string> nearest(std::string_view word, std::span<const std::string> known);
// "did you mean 'a' or 'b'?"; empty for no names.
[[nodiscard]] std::string did_you_mean(std::span<const std::string> names);
// The two together.
[[nodiscard]] std::string suggest(std::string_view word, std::span<const std::string> known);

}  // namespace dogcat
