// starter.hpp: a first test for someone to edit, which checks as it stands.
#pragma once

#include <string>
#include <vector>

#include "kernels/toolchain/cpp_options.hpp"

namespace dogcat::starter {

struct StarterTest {
  std::string text;
  std::vector<std::string> warnings;
};

// A table with a comment on each part. `test_path` is where it will be saved; "-" if that is not known.
[[nodiscard]] StarterTest table_template(const std::string& test_path);

// Launches the kernels of a .cu or .ptx file, or those named in `only`. Throws InputError, or RunError with no
// compiler.
[[nodiscard]] StarterTest launch_test(const std::string& file, const std::string& test_path,
                                      const std::vector<std::string>& only, CppOptions options);

}  // namespace dogcat::starter
