// user_files.hpp: the user's files that some C++ may include. Every `#include` counts, whatever `#if` surrounds it.
#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "kernels/toolchain/cpp_options.hpp"

namespace dogcat {

struct UserFiles {
  std::map<std::filesystem::path, std::string> texts;  // by whole path, in UTF-8
  std::vector<std::filesystem::path> order;  // in which they were met, which does not depend on where they lie
  bool complete = true;                      // false if a macro names a file to include
  bool differ_from_disk = false;             // through the overlay, or by their encoding
};

// Those that the environment gives the host compiler.
enum class CpathFolders : std::uint8_t { searched, ignored };

inline constexpr std::size_t most_source_bytes = 16 << 20;

// Absolute, and without "." or "..".
[[nodiscard]] std::filesystem::path whole_path(const std::filesystem::path& path);

// The file's text, or what the overlay puts in its place. Throws InputError.
[[nodiscard]] std::string read_source(const std::filesystem::path& path, const CppOptions& options);

// `folder` is where `source` looks first for a name in quotes; it may be empty. Where a macro names the file to
// include, every file that some macro names counts. Throws InputError.
[[nodiscard]] UserFiles find_user_files(const std::string& source, const std::filesystem::path& folder,
                                        const CppOptions& options, CpathFolders cpath = CpathFolders::searched);

}  // namespace dogcat
