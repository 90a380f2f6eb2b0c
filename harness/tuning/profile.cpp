#include "harness/tuning/profile.hpp"

#include <fmt/format.h>

#include "litmus/support/embedded.hpp"
#include "litmus/support/error.hpp"
#include "litmus/support/text.hpp"

namespace dogcat {

std::span<const EmbeddedFile> profile_files();

namespace {

constexpr std::size_t most_file_bytes = 16U << 20;
constexpr std::size_t saved_entries = 8;

}  // namespace

Profile choose_profile(const std::string& choice, const std::string& arch) {
  if (choice == "none") return {arch};
  if (!choice.empty()) return parse_profile(read_file(choice, most_file_bytes), choice);
  for (const EmbeddedFile& file : profile_files()) {
    if (file.path == arch + ".json") return parse_profile(file.text, std::string{file.path});
  }
  return {arch};
}

Profile profile_from(std::span<const Results> runs) {
  Profile profile;
  for (const Results& run : runs) {
    for (const TestResult& test : run.tests) {
      const DeviceInfo& device = run.devices.at(test.device);
      if (!profile.arch.empty() && profile.arch != device.arch) {
        throw InputError{fmt::format("the results mix {} and {}", profile.arch, device.arch),
                         "make a profile for each architecture"};
      }
      profile.arch = device.arch;
      if (test.target.count > 0 && test.seconds > 0) {
        profile.add(test.shape, {test.stress, static_cast<double>(test.target.count) / test.seconds}, saved_entries);
      } else if (test.control && test.control->count > 0 && test.control->seconds > 0 &&
                 test.control->kind != ControlKind::swapped) {
        profile.add(test.shape,
                    {test.control->stress, static_cast<double>(test.control->count) / test.control->seconds},
                    saved_entries);
      }
    }
  }
  if (profile.shapes.empty())
    throw InputError{"no test in these results showed the outcome that it asks about", "run for longer"};
  return profile;
}

}  // namespace dogcat
