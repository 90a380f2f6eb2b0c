// search.hpp: where the parts of a CUDA installation may be: a toolkit, a conda environment or NVIDIA's pip wheels.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "litmus/support/environment.hpp"

namespace dogcat {

using Paths = std::vector<std::filesystem::path>;

// The folders in a variable such as PATH.
[[nodiscard]] Paths path_list(const char* variable);

// What `folder` holds under names that start with `prefix`, the highest version first.
[[nodiscard]] Paths entries_starting_with(const std::filesystem::path& folder, std::string_view prefix);

// Every libnvrtc of a supported version, the one that the user most likely means first.
[[nodiscard]] Paths nvrtc_candidates();

// The first of them in a folder, or in an installation there.
[[nodiscard]] std::optional<std::filesystem::path> nvrtc_under(const std::filesystem::path& folder);

// The header folders that go with a libnvrtc: libcu++ and the toolkit's own.
[[nodiscard]] Paths cuda_include_dirs(const std::filesystem::path& nvrtc);

// Each program of that name once, the one that the user most likely means first.
[[nodiscard]] Paths cuda_programs(std::string_view name);

}  // namespace dogcat
