#include "litmus/syntax/header.hpp"

#include <algorithm>
#include <array>

#include "litmus/support/limits.hpp"
#include "litmus/support/text.hpp"

namespace dogcat::syntax {
namespace {

constexpr std::string_view example = "a test begins like this: PTX MP { x=0; y=0; }";

void read_dialect(Scanner& scanner) {
  if (scanner.accept_keyword("ptx") || scanner.accept_keyword("gpu_ptx")) return;
  const auto fail = [&](const std::string& what, const std::string& hint) {
    scanner.source().fail(scanner.offset(), "this is " + what + ", and dogcat reads PTX tests", hint);
  };
  const std::string word{scanner.peek_word()};
  constexpr auto cpus =
      std::to_array<std::string_view>({"x86", "x86_64", "aarch64", "arm", "ppc", "riscv", "mips", "bpf", "asl"});
  if (std::count(cpus.begin(), cpus.end(), lower_case(word)) != 0) {
    fail("a CPU test for herd (" + word + ")", "run it with herd7 or litmus7, from herdtools7");
  }
  constexpr auto languages = std::to_array<std::string_view>({"c", "cpp", "java", "lisa", "opencl", "vulkan"});
  if (std::count(languages.begin(), languages.end(), lower_case(word)) != 0) {
    fail("a " + word + " test for herd or Dat3M", "write its accesses in PTX, as docs/format.md shows");
  }
  scanner.expected("'PTX' and the name of the test", example);
}

// Up to the first of `stops` or a comment; a `${...}` belongs to the run.
std::size_t run_length(std::string_view text, std::string_view stops) {
  std::size_t length = 0;
  for (; length < text.size() && stops.find(text[length]) == none; ++length) {
    const std::string_view rest = text.substr(length);
    if (rest.starts_with("//") || rest.starts_with("(*") || rest.starts_with("/*")) break;
    if (rest.starts_with("${")) length += std::min(rest.find_first_of("}\n"), rest.size() - 1);
  }
  return length;
}

// Descriptions hold quotes of their own, so only one that ends its line, or the header, closes the text.
std::size_t closing_quote(std::string_view text) {
  for (std::size_t quote = text.find('"', 1); quote != none; quote = text.find('"', quote + 1)) {
    const std::string_view rest = text.substr(std::min(text.find_first_not_of(" \t", quote + 1), text.size()));
    if (rest.empty() || rest[0] == '\n' || rest[0] == '{' || rest[0] == '#') return quote;
    if (rest.starts_with("//") || rest.starts_with("(*") || rest.starts_with("/*")) return quote;
  }
  return none;
}

void read_description(Scanner& scanner, std::string& description) {
  const std::string_view text = scanner.rest();
  const std::size_t close = closing_quote(text);
  // Dat3M skips whatever precedes the init block, so its tests need not balance their quotes.
  const std::size_t end = close != none ? close : std::min(text.find('{'), text.size());
  for (const std::string_view line : split(text.substr(1, end - 1), '\n')) {
    if (!trim(line).empty()) description.append(description.empty() ? "" : "\n").append(trim(line));
  }
  scanner.take(close != none ? close + 1 : end);
}

}  // namespace

Header read_header(Scanner& scanner) {
  read_dialect(scanner);
  Header header;
  const std::size_t length = run_length(scanner.rest(), " \t\n\"{");
  if (length == 0) scanner.expected("the name of the test", example);
  scanner.source().limit(scanner.offset(), length, limits::name_length, "characters in a name");
  header.name = scanner.take(length);
  while (!scanner.at("{")) {
    if (scanner.at_end()) {
      scanner.source().fail(header.name.offset, "the test has no init block",
                            "add one after the header, if only '{ }'");
    }
    if (scanner.at("\"")) {
      read_description(scanner, header.description);
    } else {
      scanner.take(run_length(scanner.rest(), "\n\"{"));
    }
  }
  return header;
}

}  // namespace dogcat::syntax
