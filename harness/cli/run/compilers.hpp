// compilers.hpp: `--nvrtc`, which runs the tests once with each of several compilers. A GPU under each is a device of
// its own in the results, so their counts are never added up.
#pragma once

#include "harness/cli/run/devices.hpp"

namespace dogcat {

[[nodiscard]] Option nvrtc_option();

// The libraries that it names. Throws InputError.
[[nodiscard]] std::vector<std::string> chosen_nvrtcs(const Arguments& arguments);

// All the GPUs under the first library, then all under the second. The CPU needs no compiler, and stays as it is.
[[nodiscard]] std::vector<ChosenDevice> under_each_nvrtc(std::vector<ChosenDevice> devices,
                                                         const std::vector<std::string>& libraries);

}  // namespace dogcat
