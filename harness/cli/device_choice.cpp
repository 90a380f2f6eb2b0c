#include "harness/cli/device_choice.hpp"

#include <charconv>

#include "harness/cli/common_options.hpp"
#include "harness/gpu/driver.hpp"
#include "litmus/support/error.hpp"

namespace dogcat {
namespace {

bool has_gpu() {
  try {
    return gpu_count() > 0;
  } catch (const RunError&) {
    return false;
  }
}

}  // namespace

Option device_option() {
  return {.name = "--device",
          .value_name = "N|cpu|auto",
          .help = "GPU N (default 0), the CPU, or GPU 0 if there is one and else the CPU"};
}

std::optional<int> parse_ordinal(const std::string& text) {
  int ordinal = 0;
  const char* const end = text.data() + text.size();
  const auto parsed = std::from_chars(text.data(), end, ordinal);
  if (parsed.ec != std::errc{} || parsed.ptr != end || text.starts_with('-')) return std::nullopt;
  return ordinal;
}

std::optional<int> chosen_gpu(const Arguments& arguments) {
  const std::string choice = arguments.one("--device").value_or("0");
  if (choice == "cpu") return std::nullopt;
  if (choice == "auto") return has_gpu() ? std::optional{0} : std::nullopt;
  if (const auto ordinal = parse_ordinal(choice)) return ordinal;
  throw InputError{"--device cannot be '" + choice + "'", "give a GPU's number from 'dogcat devices', 'cpu' or 'auto'"};
}

std::unique_ptr<Backend> chosen_backend(const Arguments& arguments) {
  const std::optional<int> gpu = chosen_gpu(arguments);
  return gpu ? make_gpu_backend(*gpu, cpp_options(arguments)) : make_cpu_backend();
}

}  // namespace dogcat
