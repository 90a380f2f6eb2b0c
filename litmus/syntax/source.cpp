#include "litmus/syntax/source.hpp"

#include <algorithm>
#include <array>
#include <functional>
#include <utility>

#include "litmus/support/error.hpp"
#include "litmus/support/text.hpp"

namespace dogcat::syntax {
namespace {

constexpr auto look_alikes = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"\r\r\n", "\n"}, {"\r\n", "\n"},  {"\r", "\n"},    {"\u2028", "\n"}, {"\u2029", "\n"}, {"\x1A", ""},
    {"\u00A0", " "},  {"\u2002", " "}, {"\u2003", " "}, {"\u2007", " "},  {"\u2009", " "},  {"\u202F", " "},
    {"\u3000", " "},  {"\u200B", ""},  {"\u200E", ""},  {"\u2060", ""},   {"\uFEFF", ""},   {"\u00AD", ""},
    {"“", "\""},      {"”", "\""},     {"„", "\""},     {"‘", "'"},       {"’", "'"},       {"−", "-"},
    {"–", "-"},       {"\u2010", "-"}, {"\u2011", "-"}, {"∧", "/\\"},     {"∨", "\\/"},     {"¬", "~"},
    {"≠", "!="},      {"≤", "<="},     {"≥", ">="},     {"\f", " "},      {"\v", " "},
});

bool continues_character(char byte) { return (byte & 0xC0) == 0x80; }
bool is_control(char byte) { return (byte >= 0 && byte < ' ' && byte != '\n' && byte != '\t') || byte == '\x7F'; }

std::string_view file_or_default(std::string_view file) { return file.empty() ? "<test>" : file; }

// The line that holds `offset`, cut to fit a terminal, over a caret.
std::string excerpt(std::string_view text, std::size_t offset) {
  constexpr std::size_t reach = 100;
  std::size_t begin = offset;
  while (begin > 0 && text[begin - 1] != '\n' && (offset - begin < reach || continues_character(text[begin]))) --begin;
  std::size_t end = offset;
  while (end < text.size() && text[end] != '\n' && (end - offset < reach || continues_character(text[end]))) ++end;
  std::string line{text.substr(begin, end - begin)};
  std::replace(line.begin(), line.end(), '\t', ' ');
  std::replace_if(line.begin(), line.end(), is_control, '?');
  const auto before = std::count_if(text.begin() + begin, text.begin() + offset, std::not_fn(continues_character));
  return "\n    " + line + "\n    " + std::string(before, ' ') + "^";
}

}  // namespace

std::string clean_text(std::string_view bytes, const std::string& file, std::size_t most_bytes) {
  std::string decoded;
  try {
    if (bytes.size() > most_bytes) {
      throw InputError{"the file is larger than the limit of " + std::to_string(most_bytes) + " bytes"};
    }
    decoded = decode_text(bytes);
  } catch (const InputError& error) {
    throw InputError{std::string{file_or_default(file)} + ": " + error.what(), error.hint()};
  }
  std::string text;
  text.reserve(decoded.size());
  for (std::string_view rest = decoded; !rest.empty();) {
    const auto begins_rest = [&](const auto& pair) { return rest.starts_with(pair.first); };
    const bool plain = rest[0] == '\n' || (rest[0] >= ' ' && rest[0] <= '~');
    const auto* found = plain ? look_alikes.end() : std::find_if(look_alikes.begin(), look_alikes.end(), begins_rest);
    text += found == look_alikes.end() ? rest.substr(0, 1) : found->second;
    rest.remove_prefix(found == look_alikes.end() ? 1 : found->first.size());
  }
  if (const auto control = std::find_if(text.begin(), text.end(), is_control); control != text.end()) {
    Source{file, text}.fail(control - text.begin(), "a control character: this is not a text file",
                            *control == '\x1B' ? "remove the terminal's colour codes"
                                               : "a test is plain text, such as 'dogcat show MP' prints");
  }
  return text;
}

Source::Source(std::string_view file, std::string_view original, std::string_view text,
               std::vector<Substitution> substitutions, std::string member)
    : file_{file_or_default(file)},
      original_{original},
      text_{text},
      substitutions_{std::move(substitutions)},
      member_{std::move(member)} {}

std::size_t Source::original_offset(std::size_t offset) const {
  const auto after = std::partition_point(substitutions_.begin(), substitutions_.end(),
                                          [&](const Substitution& each) { return each.begin <= offset; });
  if (after == substitutions_.begin()) return offset;
  const Substitution& last = *(after - 1);
  return offset < last.end ? last.original_begin : last.original_end + (offset - last.end);
}

Position Source::position(std::size_t offset) const {
  offset = std::min(original_offset(offset), original_.size());
  if (offset < counted_) {
    counted_ = 0;
    reached_ = {1, 1};
  }
  for (; counted_ < offset; ++counted_) {
    if (original_[counted_] == '\n') {
      reached_ = {reached_.line + 1, 1};
    } else if (!continues_character(original_[counted_])) {
      ++reached_.column;
    }
  }
  return reached_;
}

void Source::fail(std::size_t offset, const std::string& message, const std::string& hint) const {
  // At the end of the file, the last line that holds something says more than an empty one.
  if (offset >= text_.size()) offset = text_.find_last_not_of(" \t\n") + 1;
  const Position where = position(offset);
  throw InputError{std::string{file_} + ":" + std::to_string(where.line) + ":" + std::to_string(where.column) +
                       ": error: " + message + (member_.empty() ? "" : " (with " + member_ + ")") +
                       excerpt(original_, counted_),
                   hint};
}

void Source::limit(std::size_t offset, std::size_t count, std::size_t most, std::string_view what) const {
  if (count <= most) return;
  fail(offset, "too many " + std::string{what} + ": the limit is " + std::to_string(most),
       "make the test smaller, or split it; docs/limits.md lists the limits");
}

}  // namespace dogcat::syntax
