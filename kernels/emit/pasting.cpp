#include "kernels/emit/pasting.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <sstream>
#include <vector>

#include "kernels/toolchain/compiler.hpp"

namespace dogcat::emit {
namespace {

std::string paste(std::string_view source, std::span<const EmbeddedFile> files, std::set<std::string_view>& pasted) {
  std::string text;
  std::istringstream lines{std::string{source}};
  for (std::string line; std::getline(lines, line);) {
    if (line == "#pragma once" || line.starts_with("#line ")) continue;
    const auto header = std::ranges::find_if(
        files, [&](const EmbeddedFile& file) { return line == fmt::format("#include \"{}\"", file.path); });
    if (header == files.end()) {
      text += line + '\n';
    } else if (pasted.insert(header->path).second) {
      text += paste(header->text, files, pasted) + '\n';
    }
  }
  return text;
}

}  // namespace

std::string with_device_files(std::string_view source, std::span<const EmbeddedFile> others) {
  std::vector<EmbeddedFile> files{device_files().begin(), device_files().end()};
  files.insert(files.end(), others.begin(), others.end());
  std::set<std::string_view> pasted;
  return paste(source, files, pasted);
}

}  // namespace dogcat::emit
