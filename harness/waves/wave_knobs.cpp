#include "harness/waves/wave_knobs.hpp"

#include <algorithm>
#include <numeric>

namespace dogcat {

std::vector<Knob> wave_knobs(const Test& test) {
  std::vector<std::int64_t> locations(std::min<std::size_t>(test.locations.size(), 16) + 1);
  std::iota(locations.begin(), locations.end(), 0);
  return {{"blocks_per_sm", {32, 1, 2, 4, 8, 16}},
          {"fill_percent", {100, 97, 75, 50}},
          {"spread", {0, 1, 2}},
          {"aim", {0, 1, 2, 2}},
          {"warp_delay", {8000, 500, 2000, 4000, 16000, 32000}},
          {"delay_percent", {25, 0, 6, 12, 50, 75}},
          {"warm_percent", {25, 0, 6, 50, 100}},
          {"warm_location", locations},
          {"queue_percent", {12, 0, 0, 50, 100}},
          {"queue_kind", {0, 1}},
          {"apart_percent", {6, 0, 0, 25, 75}}};
}

WaveStress wave_stress(const std::vector<Knob>& knobs, const StressSettings& settings, std::uint64_t seed) {
  const auto setting = [&](const std::string& name) {
    const Knob& knob = *std::ranges::find(knobs, name, &Knob::name);
    const auto given = settings.find(name);
    const auto [least, most] = std::ranges::minmax(knob.values);
    return static_cast<wave::u32>(given == settings.end() ? knob.values.front()
                                                          : std::clamp(given->second, least, most));
  };
  const auto chance = [&](const std::string& name) { return setting(name) * 256 / 100; };
  return {.blocks_per_sm = static_cast<int>(setting("blocks_per_sm")),
          .fill_percent = static_cast<int>(setting("fill_percent")),
          .arguments = {.seed = static_cast<wave::u32>(seed ^ seed >> 32),
                        .spread = setting("spread"),
                        .aim = setting("aim"),
                        .delay = setting("warp_delay"),
                        .delay_chance = chance("delay_percent"),
                        .warm_chance = chance("warm_percent"),
                        .warm_slot = setting("warm_location"),
                        .traffic_chance = chance("queue_percent"),
                        .traffic_kind = setting("queue_kind"),
                        .apart_chance = chance("apart_percent")}};
}

}  // namespace dogcat
