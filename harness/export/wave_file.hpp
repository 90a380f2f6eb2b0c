// wave_file.hpp: a test that runs in waves as one file that needs only nvcc: its rewritten PTX, and the very code with
// which dogcat launches it.
#pragma once

#include <string>

#include "harness/export/file_text.hpp"

namespace dogcat {

// `compiled` is what runs for `test`. Throws Unsupported with the reason.
[[nodiscard]] std::string wave_file(const Test& test, const Test& compiled, int arch, const ExportSettings& settings);

}  // namespace dogcat
