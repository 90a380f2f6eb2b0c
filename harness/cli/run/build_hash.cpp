#include "harness/cli/run/build_hash.hpp"

#include <fmt/format.h>

#include <map>

#include "kernels/toolchain/user_files.hpp"
#include "litmus/support/error.hpp"
#include "litmus/support/hash.hpp"
#include "results/consistency.hpp"

namespace dogcat {
namespace {

std::string cpp_text_of(const Test& test) {
  std::string text;
  for (const SourceFile& source : test.sources) text += fmt::format("#include \"{}\"\n", source.path);
  if (test.prelude) text.append(test.prelude->text).push_back('\n');
  for (const Thread& thread : test.threads) {
    if (thread.body) text.append(thread.body->text).push_back('\n');
  }
  return text;
}

}  // namespace

std::string build_hash(const Test& test, const CppOptions& options) {
  if (!test.is_compiled()) return {};
  std::uint64_t hash = hash_bytes("");
  const auto add = [&](std::string part) {
    std::erase(part, '\r');  // the same checkout on another machine
    hash = hash_bytes(part, hash_bytes(fmt::format("{}:", part.size()), hash));
  };
  std::map<std::string, std::string> macros;
  for (const std::string& define : options.defines) {
    const std::size_t equals = define.find('=');
    macros[define.substr(0, equals)] = equals == std::string::npos ? "1" : define.substr(equals + 1);
  }
  CppOptions searched{.include_dirs = options.include_dirs};
  for (const auto& [name, value] : macros) add(searched.defines.emplace_back(fmt::format("{}={}", name, value)));
  // A compiler looks beside the test or in the working folder, according to how it is given the text.
  searched.include_dirs.emplace_back(".");
  try {
    const UserFiles files = find_user_files(
        cpp_text_of(test), whole_path(std::filesystem::path{test.file}.parent_path()), searched, CpathFolders::ignored);
    for (const std::filesystem::path& path : files.order) add(files.texts.at(path));
  } catch (const InputError& error) {
    add(error.what());  // compiling fails alike, which costs that test and not the run
  }
  return hash == hash_bytes("") ? std::string{plain_build} : fmt::format("{:016x}", hash);
}

}  // namespace dogcat
