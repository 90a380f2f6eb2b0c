#include "harness/cli/run/compilers.hpp"

#include <algorithm>
#include <cstdlib>
#include <filesystem>

#include "kernels/toolchain/search.hpp"
#include "litmus/support/error.hpp"

namespace dogcat {
namespace {

std::string nvrtc_at(const std::filesystem::path& path) {
  std::error_code ignored;
  const std::filesystem::path library = nvrtc_under(path).value_or(path);
  if (!path.empty() && std::filesystem::is_regular_file(library, ignored))
    return std::filesystem::canonical(library, ignored);
  throw InputError{"--nvrtc: there is no NVRTC at '" + path.string() + "'",
                   "give the path of a libnvrtc.so.12 or libnvrtc.so.13, or of the toolkit or folder that holds one"};
}

}  // namespace

Option nvrtc_option() {
  return {.name = "--nvrtc",
          .value_name = "PATH",
          .help = "Compile with this libnvrtc, or this toolkit's. Repeat it to run with each in turn",
          .repeats = true};
}

std::vector<std::string> chosen_nvrtcs(const Arguments& arguments) {
  std::vector<std::string> libraries;
  for (const std::string& path : arguments.all("--nvrtc")) {
    std::string library = nvrtc_at(path);
    if (std::ranges::count(libraries, library) > 0) throw InputError{"--nvrtc names " + library + " twice"};
    libraries.push_back(std::move(library));
  }
  if (!libraries.empty() && arguments.one("--device") == "cpu")
    throw InputError{"--nvrtc is for a GPU, and --device is cpu"};
  return libraries;
}

std::vector<ChosenDevice> under_each_nvrtc(std::vector<ChosenDevice> devices,
                                           const std::vector<std::string>& libraries) {
  if (libraries.empty() || devices.front().label == "CPU") return devices;
  std::vector<ChosenDevice> all;
  all.reserve(devices.size() * libraries.size());
  for (std::size_t turn = 0; turn < libraries.size(); ++turn) {
    for (const ChosenDevice& device : devices) {
      // This runs in the worker, before it has a second thread or has looked for a compiler.
      const auto make_backend = [make = device.make_backend, library = libraries[turn]] {
        setenv("DOGCAT_NVRTC", library.c_str(), 1);
        return make();
      };
      all.push_back({.label = device.label, .make_backend = make_backend, .turn = turn});
    }
  }
  return all;
}

}  // namespace dogcat
