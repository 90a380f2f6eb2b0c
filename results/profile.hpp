// profile.hpp: stress settings that worked, by shape, and their file.
#pragma once

#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "results/results.hpp"

namespace dogcat {

struct ProfileEntry {
  StressSettings stress;
  double rate = 0;  // sightings a second in the test that it was tuned for
  bool operator==(const ProfileEntry&) const = default;
};

struct Profile {
  std::string arch;
  std::map<std::string, std::vector<ProfileEntry>> shapes;  // the highest rate first

  // Keeps at most `limit` entries a shape, spread from the commonest outcomes to the rarest.
  void add(const std::string& shape, ProfileEntry entry, std::size_t limit);
  [[nodiscard]] std::span<const ProfileEntry> entries(const std::string& shape) const;
  bool operator==(const Profile&) const = default;
};

[[nodiscard]] std::string write_profile(const Profile& profile);
// Throws InputError.
[[nodiscard]] Profile parse_profile(std::string_view bytes, const std::string& file);

}  // namespace dogcat
