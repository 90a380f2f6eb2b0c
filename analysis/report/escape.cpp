#include "analysis/report/escape.hpp"

#include <algorithm>
#include <locale>

namespace dogcat::report {
namespace {

bool is_continuation(char byte) { return (static_cast<unsigned char>(byte) & 0xC0U) == 0x80U; }

bool is_alphanumeric(char c) { return (c >= '0' && c <= '9') || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); }

struct Character {
  char32_t code = 0;  // 0 for a byte that is not UTF-8
  std::size_t bytes = 1;
};

Character first_character(std::string_view text) {
  static const auto& utf8 = std::use_facet<std::codecvt<char32_t, char8_t, std::mbstate_t>>(std::locale::classic());
  const auto* const first = reinterpret_cast<const char8_t*>(text.data());
  const char8_t* rest = first;
  char32_t code = 0;
  char32_t* end = &code;
  std::mbstate_t state{};
  utf8.in(state, first, first + text.size(), rest, &code, &code + 1, end);
  return end == &code ? Character{} : Character{code, static_cast<std::size_t>(rest - first)};
}

bool is_harmless(char32_t code) {
  const auto within = [&](char32_t first, char32_t last) { return code >= first && code <= last; };
  const bool control = (code < ' ' && code != '\t' && code != '\n') || within(0x7F, 0x9F);
  const bool direction = within(0x2028, 0x202E) || within(0x2066, 0x2069);
  const bool not_in_xml = within(0xD800, 0xDFFF) || within(0xFFFE, 0xFFFF) || code > 0x10FFFF;
  return !control && !direction && !not_in_xml;
}

}  // namespace

std::string printable(std::string_view text) {
  std::string result;
  result.reserve(text.size());
  while (!text.empty()) {
    const Character character = first_character(text);
    if (!text.starts_with("\r\n")) result += is_harmless(character.code) ? text.substr(0, character.bytes) : "\uFFFD";
    text.remove_prefix(character.bytes);
  }
  return result;
}

std::string single_line(std::string_view text, std::size_t limit) {
  std::string line = printable(text);
  std::replace_if(line.begin(), line.end(), [](char c) { return c == '\n' || c == '\t'; }, ' ');
  std::size_t characters = 0;
  for (std::size_t at = 0; at < line.size(); ++at) {
    if (!is_continuation(line[at]) && ++characters > limit) return line.substr(0, at) + "…";
  }
  return line;
}

std::string xml_text(std::string_view text) {
  std::string result;
  result.reserve(text.size());
  for (const char c : printable(text)) {
    switch (c) {
      case '&': result += "&amp;"; break;
      case '<': result += "&lt;"; break;
      case '>': result += "&gt;"; break;
      case '"': result += "&quot;"; break;
      case '\'': result += "&#39;"; break;
      default: result += c;
    }
  }
  return result;
}

std::string markdown_text(std::string_view text) {
  constexpr std::string_view markup = "\\`*_[]~#$!@";
  const std::string line = single_line(text);
  std::string result;
  for (std::size_t at = 0; at < line.size(); ++at) {
    const char c = line[at];
    // Renderers disagree about a backslash before these, and agree about an entity.
    if (c == '|' || c == '<' || c == '>' || c == '&') {
      result.append("&#").append(std::to_string(c)).append(";");
      continue;
    }
    const bool starts_link = (c == ':' && line.compare(at, 3, "://") == 0) || (c == '.' && result.ends_with("www"));
    if (starts_link || markup.find(c) != std::string_view::npos) result += '\\';
    result += c;
  }
  return result;
}

std::string csv_field(std::string_view text) {
  std::string field = printable(text);
  const std::size_t first = field.find_first_not_of(" \t\n");
  if (first != std::string::npos && std::string_view{"=+-@"}.find(field[first]) != std::string_view::npos) {
    field.insert(0, "'");
  }
  // Some spreadsheets split at semicolons and tabs, where a formula could begin anew.
  if (field.find_first_of(",;\t\"\n") == std::string::npos) return field;
  std::string quoted = "\"";
  for (const char c : field) quoted.append(c == '"' ? 2 : 1, c);
  return quoted + '"';
}

std::string file_name(std::string_view text) {
  constexpr std::size_t longest = 150;
  std::string name{text.substr(0, longest)};
  std::replace_if(
      name.begin(), name.end(), [](char c) { return !is_alphanumeric(c) && c != '+' && c != '-' && c != '.'; }, '_');
  return name.empty() || !is_alphanumeric(name.front()) ? "_" + name : name;
}

}  // namespace dogcat::report
