#include "results/profile.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <utility>

#include "litmus/support/error.hpp"
#include "litmus/support/text.hpp"

namespace dogcat {
namespace {

constexpr std::string_view profile_schema = "dogcat.profile/1";
constexpr int most_profile_nesting = 16;

}  // namespace

void Profile::add(const std::string& shape, ProfileEntry entry, std::size_t limit) {
  std::vector<ProfileEntry>& list = shapes[shape];
  if (std::any_of(list.begin(), list.end(), [&](const ProfileEntry& other) { return other.stress == entry.stress; }))
    return;
  const auto place =
      std::find_if(list.begin(), list.end(), [&](const ProfileEntry& other) { return other.rate < entry.rate; });
  list.insert(place, std::move(entry));
  if (list.size() <= limit) return;
  // Of the two neighbours closest in rate, the slower goes.
  std::size_t closest = 1;
  for (std::size_t index = 2; index < list.size(); ++index) {
    if (list[index - 1].rate * list[closest].rate < list[closest - 1].rate * list[index].rate) closest = index;
  }
  list.erase(list.begin() + static_cast<std::ptrdiff_t>(closest));
}

std::span<const ProfileEntry> Profile::entries(const std::string& shape) const {
  const auto found = shapes.find(shape);
  return found == shapes.end() ? std::span<const ProfileEntry>{} : found->second;
}

// One entry a line, which keeps a shipped profile short and its changes readable.
std::string write_profile(const Profile& profile) {
  std::string text = fmt::format("{{\n  \"schema\": \"{}\",\n  \"arch\": {},\n  \"shapes\": {{", profile_schema,
                                 nlohmann::json(profile.arch).dump());
  const char* shape_separator = "\n";
  for (const auto& [shape, entries] : profile.shapes) {
    text += fmt::format("{}    {}: [", std::exchange(shape_separator, ",\n"), nlohmann::json(shape).dump());
    const char* separator = "\n";
    for (const ProfileEntry& entry : entries) {
      text += fmt::format("{}      {{\"rate\": {:.3g}, \"stress\": {}}}", std::exchange(separator, ",\n"), entry.rate,
                          nlohmann::json(entry.stress).dump());
    }
    text += "\n    ]";
  }
  return text + "\n  }\n}\n";
}

Profile parse_profile(std::string_view bytes, const std::string& file) {
  const auto refuse = [&](const std::string& why) {
    return InputError{fmt::format("{}: not a tuning profile: {}", file, why),
                      "make one with 'dogcat profile RESULTS... --json FILE'"};
  };
  try {
    const nlohmann::json document =
        nlohmann::json::parse(decode_text(bytes), [&](int depth, nlohmann::json::parse_event_t, nlohmann::json&) {
          return depth <= most_profile_nesting ? true : throw refuse("it is nested too deeply");
        });
    if (document.at("schema") != profile_schema)
      throw refuse(fmt::format("its schema is {}, not \"{}\"", document.at("schema").dump(), profile_schema));
    Profile profile{document.at("arch").get<std::string>()};
    for (const auto& [shape, entries] : document.at("shapes").get<nlohmann::json::object_t>()) {
      for (const nlohmann::json& entry : entries.get<nlohmann::json::array_t>()) {
        profile.shapes[shape].push_back({entry.at("stress").get<StressSettings>(), entry.at("rate").get<double>()});
      }
    }
    return profile;
  } catch (const nlohmann::json::exception& error) {
    throw refuse(error.what());
  }
}

}  // namespace dogcat
