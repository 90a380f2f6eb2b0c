#include "litmus/support/text.hpp"

#include <iconv.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdint>
#include <cstdio>
#include <cstring>
#include <memory>
#include <numeric>
#include <optional>

#include "litmus/support/error.hpp"

namespace dogcat {
namespace {

using namespace std::string_view_literals;

struct CloseFile {
  void operator()(std::FILE* file) const noexcept { static_cast<void>(std::fclose(file)); }
};

struct CloseConverter {
  void operator()(iconv_t converter) const noexcept { iconv_close(converter); }
};

std::optional<std::string> transcode(std::string_view bytes, const char* from, const char* to) {
  iconv_t opened = iconv_open(to, from);
  if (reinterpret_cast<std::intptr_t>(opened) == -1) {
    throw InputError{std::string{"this system cannot convert "} + from + " to " + to, "save the file as ASCII"};
  }
  const std::unique_ptr<std::remove_pointer_t<iconv_t>, CloseConverter> converter{opened};
  std::string text;
  std::array<char, 1 << 16> buffer;
  char* input = const_cast<char*>(bytes.data());  // iconv only reads it
  std::size_t unread = bytes.size();
  while (unread > 0) {
    char* output = buffer.data();
    std::size_t room = buffer.size();
    if (iconv(converter.get(), &input, &unread, &output, &room) == static_cast<std::size_t>(-1) && errno != E2BIG) {
      return std::nullopt;
    }
    text.append(buffer.data(), output);
  }
  return text;
}

bool is_utf8(std::string_view bytes) {
  // UTF-16 holds exactly the valid code points, which iconv's own reading of UTF-8 exceeds.
  return std::all_of(bytes.begin(), bytes.end(), [](char byte) { return (byte & 0x80) == 0; }) ||
         transcode(bytes, "UTF-8", "UTF-16LE").has_value();
}

// iconv converts, but must be told from what. The libraries that guess are shared ones, and go by statistics where our
// formats allow certainty.
const char* wide_encoding(std::string_view bytes) {
  if (bytes.starts_with("\xFF\xFE\0\0"sv)) return "UTF-32LE";
  if (bytes.starts_with("\0\0\xFE\xFF"sv)) return "UTF-32BE";
  if (bytes.starts_with("\xFF\xFE")) return "UTF-16LE";
  if (bytes.starts_with("\xFE\xFF")) return "UTF-16BE";
  // Without a mark, the first character shows the order: in our formats it is ASCII.
  if (bytes.size() >= 2 && (bytes[0] == 0) != (bytes[1] == 0)) return bytes[0] == 0 ? "UTF-16BE" : "UTF-16LE";
  return nullptr;
}

// Counts a swap of neighbours as one edit, since it is the commonest slip.
std::size_t edit_distance(std::string_view from, std::string_view to) {
  std::vector<std::size_t> row(to.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  std::vector<std::size_t> above = row;
  std::vector<std::size_t> two_above = row;
  for (std::size_t i = 1; i <= from.size(); ++i) {
    two_above.swap(above);
    above.swap(row);
    row[0] = i;
    for (std::size_t j = 1; j <= to.size(); ++j) {
      row[j] = std::min({above[j] + 1, row[j - 1] + 1, above[j - 1] + (from[i - 1] == to[j - 1] ? 0 : 1)});
      if (i > 1 && j > 1 && from[i - 1] == to[j - 2] && from[i - 2] == to[j - 1]) {
        row[j] = std::min(row[j], two_above[j - 2] + 1);
      }
    }
  }
  return row.back();
}

}  // namespace

std::string read_file(const std::filesystem::path& path, std::size_t max_bytes) {
  const auto unreadable = [&] { return InputError{path.string() + ": cannot read it: " + std::strerror(errno)}; };
  const std::unique_ptr<std::FILE, CloseFile> file{std::fopen(path.c_str(), "rb")};
  if (!file) throw unreadable();
  std::string bytes;
  std::array<char, 1 << 16> buffer;
  // A pipe has no size to ask for, so the limit is checked as the bytes arrive.
  while (std::feof(file.get()) == 0) {
    const std::size_t count = std::fread(buffer.data(), 1, buffer.size(), file.get());
    if (std::ferror(file.get()) != 0) throw unreadable();
    if (count > max_bytes - bytes.size()) {
      throw InputError{path.string() + ": the file is larger than the limit of " + std::to_string(max_bytes) + " bytes",
                       "check that this is the file you meant"};
    }
    bytes.append(buffer.data(), count);
  }
  return bytes;
}

std::string decode_text(std::string_view bytes) {
  const char* encoding = wide_encoding(bytes);
  constexpr std::string_view mark = "\xEF\xBB\xBF";
  if (encoding == nullptr) {
    while (bytes.starts_with(mark)) bytes.remove_prefix(mark.size());
    if (is_utf8(bytes)) return std::string{bytes};
    encoding = "WINDOWS-1252";
  }
  std::optional<std::string> text = transcode(bytes, encoding, "UTF-8");
  if (!text) throw InputError{"this is not a text file, or it was cut short", "save it as UTF-8"};
  if (text->starts_with(mark)) text->erase(0, mark.size());
  return std::move(*text);
}

std::string lower_case(std::string_view text) {
  std::string lower{text};
  for (char& letter : lower) {
    if (letter >= 'A' && letter <= 'Z') letter += 'a' - 'A';
  }
  return lower;
}

std::string_view trim(std::string_view text) {
  constexpr std::string_view blanks = " \t\r\n\f\v";
  const std::size_t first = text.find_first_not_of(blanks);
  return first == std::string_view::npos ? text.substr(0, 0)
                                         : text.substr(first, text.find_last_not_of(blanks) + 1 - first);
}

std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> parts;
  for (std::size_t end = text.find(separator); end != std::string_view::npos; end = text.find(separator)) {
    parts.push_back(text.substr(0, end));
    text.remove_prefix(end + 1);
  }
  parts.push_back(text);
  return parts;
}

std::vector<std::string> nearest(std::string_view word, std::span<const std::string> known) {
  constexpr std::size_t longest_compared = 256;
  constexpr std::size_t most_named = 3;
  const std::string wanted = lower_case(word.substr(0, longest_compared));
  std::size_t best = 1 + wanted.size() / 4;
  std::vector<std::string> names;
  for (const std::string& candidate : known) {
    if (candidate.size() > wanted.size() + best || candidate.size() + best < wanted.size()) continue;
    const std::size_t distance = edit_distance(wanted, lower_case(candidate));
    if (distance > best) continue;
    if (distance < best) names.clear();
    best = distance;
    if (names.size() < most_named && std::count(names.begin(), names.end(), candidate) == 0) names.push_back(candidate);
  }
  return names;
}

std::string did_you_mean(std::span<const std::string> names) {
  return names.empty() ? "" : "did you mean '" + join(names, "' or '") + "'?";
}

std::string suggest(std::string_view word, std::span<const std::string> known) {
  return did_you_mean(nearest(word, known));
}

}  // namespace dogcat
