#include "harness/tuning/profile.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <utility>

#include "litmus/support/embedded.hpp"
#include "litmus/support/error.hpp"
#include "litmus/support/text.hpp"

namespace dogcat {

std::span<const EmbeddedFile> profile_files();

namespace {

constexpr std::string_view schema = "dogcat.profile/1";
constexpr std::size_t most_file_bytes = 16U << 20;
constexpr int most_nesting = 16;
constexpr std::size_t saved_entries = 8;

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
  using nlohmann::json;
  std::string text =
      fmt::format("{{\n  \"schema\": \"{}\",\n  \"arch\": {},\n  \"shapes\": {{", schema, json(profile.arch).dump());
  const char* shape_separator = "\n";
  for (const auto& [shape, entries] : profile.shapes) {
    text += fmt::format("{}    {}: [", std::exchange(shape_separator, ",\n"), json(shape).dump());
    const char* separator = "\n";
    for (const ProfileEntry& entry : entries) {
      text += fmt::format("{}      {{\"rate\": {:.3g}, \"stress\": {}}}", std::exchange(separator, ",\n"), entry.rate,
                          json(entry.stress).dump());
    }
    text += "\n    ]";
  }
  return text + "\n  }\n}\n";
}

Profile parse_profile(std::string_view bytes, const std::string& file) {
  using nlohmann::json;
  const auto refuse = [&](const std::string& why) {
    return InputError{fmt::format("{}: not a tuning profile: {}", file, why),
                      "make one with 'dogcat profile RESULTS... --json FILE'"};
  };
  try {
    const json document = json::parse(decode_text(bytes), [&](int depth, json::parse_event_t, json&) {
      return depth <= most_nesting ? true : throw refuse("it is nested too deeply");
    });
    if (document.at("schema") != schema)
      throw refuse(fmt::format("its schema is {}, not \"{}\"", document.at("schema").dump(), schema));
    Profile profile{document.at("arch").get<std::string>()};
    for (const auto& [shape, entries] : document.at("shapes").get<json::object_t>()) {
      for (const json& entry : entries.get<json::array_t>()) {
        profile.shapes[shape].push_back({entry.at("stress").get<StressSettings>(), entry.at("rate").get<double>()});
      }
    }
    return profile;
  } catch (const json::exception& error) {
    throw refuse(error.what());
  }
}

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
