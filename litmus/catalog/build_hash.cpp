#include "litmus/catalog/build_hash.hpp"

#include <fmt/format.h>

#include <filesystem>
#include <map>
#include <set>

#include "litmus/support/hash.hpp"
#include "litmus/support/text.hpp"

namespace dogcat {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t largest_header = std::size_t{64} << 20U;

// What stands in the first quotes or angle brackets.
std::string_view header_name(std::string_view text) {
  const std::size_t open = text.find_first_of("\"<");
  if (open == std::string_view::npos) return {};
  const std::size_t close = text.find(text[open] == '<' ? '>' : '"', open + 1);
  return close == std::string_view::npos ? "" : text.substr(open + 1, close - open - 1);
}

class BuildInputs {
 public:
  explicit BuildInputs(std::span<const std::string> include_dirs) : include_dirs_{include_dirs} {}

  void add_macro(std::string_view name, std::string_view value) {
    add(name);
    add(value);
    add_header(header_name(value), ".");
  }

  void add_file(const fs::path& path) {
    std::error_code ignored;
    if (!fs::is_regular_file(path, ignored) || !seen_.insert(fs::canonical(path, ignored)).second) return;
    std::string text = read_file(path, largest_header);
    std::erase(text, '\r');  // the same checkout on another machine
    add(text);
    add_headers_of(text, path.parent_path());
  }

  // Any directive may name a header: `#include HEADER` takes it from a `#define`.
  void add_headers_of(std::string_view text, const fs::path& folder) {
    for (const std::string_view line : split(text, '\n')) {
      const std::size_t directive = line.find('#');
      if (directive != std::string_view::npos) add_header(header_name(line.substr(directive)), folder);
    }
  }

  [[nodiscard]] std::string digest() const {
    return hash_ == hash_bytes("") ? std::string{plain_build} : fmt::format("{:016x}", hash_);
  }

 private:
  void add(std::string_view part) { hash_ = hash_bytes(part, hash_bytes(fmt::format("{}:", part.size()), hash_)); }

  // Every file of that name counts, since `#include_next` and the kind of quotes decide among them.
  void add_header(std::string_view name, const fs::path& beside) {
    if (name.empty()) return;
    add_file(beside / name);
    for (const std::string& folder : include_dirs_) add_file(fs::path{folder} / name);
  }

  std::span<const std::string> include_dirs_;
  std::set<fs::path> seen_;
  std::uint64_t hash_ = hash_bytes("");
};

}  // namespace

std::string build_hash(const Test& test, std::span<const std::string> include_dirs,
                       std::span<const std::string> defines) {
  if (!test.is_compiled()) return {};
  std::map<std::string, std::string> macros;
  for (const std::string& define : defines) {
    const std::size_t equals = define.find('=');
    macros[define.substr(0, equals)] = equals == std::string::npos ? "1" : define.substr(equals + 1);
  }
  BuildInputs inputs{include_dirs};
  for (const auto& [name, value] : macros) inputs.add_macro(name, value);
  for (const SourceFile& source : test.sources) inputs.add_file(fs::path{test.file}.parent_path() / source.path);
  // A compiler looks beside the test or in the working folder, according to how it is given the text.
  for (const fs::path& folder : {fs::path{test.file}.parent_path(), fs::path{"."}}) {
    if (test.prelude) inputs.add_headers_of(test.prelude->text, folder);
    for (const Thread& thread : test.threads) {
      if (thread.body) inputs.add_headers_of(thread.body->text, folder);
    }
  }
  return inputs.digest();
}

}  // namespace dogcat
