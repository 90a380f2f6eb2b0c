#include "harness/gpu/knobs.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace dogcat {
namespace {

using engine::u32;

// In a small test any thread may warm any location, for its neighbours' sake. In a large one that is too many knobs.
bool may_warm(const Test& test, int thread, int location) {
  constexpr std::size_t most_pairs = 24;
  if (test.locations[location].space == Space::shared || test.threads[thread].placement.host) return false;
  const std::vector<Instruction>& code = test.threads[thread].code;
  return test.threads.size() * test.locations.size() <= most_pairs ||
         std::any_of(code.begin(), code.end(),
                     [&](const Instruction& step) { return step.reads() && step.address.location == location; });
}

std::string family_of(std::string_view knob) {
  for (const std::string_view pace : {"steps", "period", "beat", "realign", "tally_first", "instances"}) {
    if (knob == pace) return "pace";
  }
  if (knob.starts_with("noise") || knob.starts_with("traffic")) return "traffic";
  if (knob.ends_with(".delay") || knob == "jitter") return "delays";
  return knob.ends_with(".shuffle") || knob.ends_with(".stride") ? "addresses" : "";
}

}  // namespace

GpuKnobs::GpuKnobs(const Test& test, const engine::Layout& layout) {
  add_launch_knobs(layout);
  for (int thread = 0; thread < std::ssize(test.threads); ++thread) add_thread_knobs(test, layout, thread);
  for (int location = 0; location < std::ssize(test.locations); ++location) add_location_knobs(location);
  for (Knob& knob : knobs_) knob.family = family_of(knob.name);
}

void GpuKnobs::add(std::string name, Values values, Setter setter) {
  knobs_.push_back({std::move(name), std::move(values)});
  setters_.push_back(std::move(setter));
}

void GpuKnobs::add_launch_knobs(const engine::Layout& layout) {
  using S = engine::Settings;
  const auto field = [&](const char* name, u32 S::* member, Values values) {
    add(name, std::move(values), [member](S& settings, u32 value) { settings.*member = value; });
  };
  field("instances", &S::instances, {128, 32, 64, 256, 512, 1024});
  field("steps", &S::steps, {1, 2, 3, 4, 6, 8, 12, 16, 32});
  field("blocks_per_sm", &S::blocks_per_sm, {32, 1, 2, 3, 4, 8});
  field("fill_percent", &S::fill_percent, {100, 100, 100, 75, 50, 25});
  field("layout", &S::layout_seed, {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11});
  field("padding", &S::padding, {4096, 0, 128, 512, 1024, 2048, 8192, 12416});
  field("jitter", &S::jitter, {100, 0, 0, 30, 200, 400, 800, 1500, 3000, 6000, 12000});
  field("beat", &S::beat,
        {2048, 0, 0, 0, 512, 1024, 1536, 2560, 3072, 3584, 4096, 4608, 5120, 5632, 6144, 6656, 7168, 8192, 9216});
  field("period", &S::period, {0, 200, 400, 600, 800, 1000, 1300, 1700, 2400});
  knobs_.back().needs = {"steps"};
  field("tally_first", &S::tally_first, {0, 1});
  field("realign", &S::realign, {0, 1});
  field("quiet_poll", &S::quiet_poll, {0, 1});
  field("traffic_warps", &S::traffic_warps, {0, 1, 2, 4, 8, 12, 24});
  field("traffic", &S::traffic, {0, 1, 2, 4, 8, 16, 32, 64});
  std::vector<std::string> noisy{"traffic"};
  for (u32 role = 0; role < layout.role_count; ++role) noisy.push_back(fmt::format("P{}.noise", role));
  field("noise_kind", &S::noise_kind, {0, 1, 2, 3});
  knobs_.back().needs = noisy;
  field("noise_bytes", &S::noise_bytes, {engine::scratch_bytes, 128, 512, 1024, 2048, 4096, 8192, 16384, 65536});
  knobs_.back().needs = noisy;
  field("noise_lane_stride", &S::noise_lane_stride, {4, 0, 32, 128});
  knobs_.back().needs = noisy;
  if (layout.blocks > 1) field("spread", &S::spread, {1, 0, 2});
  if (layout.blocks == 1) field("cold", &S::cold, {0, 1});
  if (layout.units > 1) field("interleave_warps", &S::interleave_warps, {1, 0});
}

void GpuKnobs::add_thread_knobs(const Test& test, const engine::Layout& layout, int thread) {
  using R = engine::RoleSettings;
  const auto field = [&](const char* name, u32 R::* member, Values values) {
    add(fmt::format("P{}.{}", thread, name), std::move(values),
        [member, thread](engine::Settings& settings, u32 value) { settings.roles[thread].*member = value; });
  };
  // Shuffles are relative, so P0 keeps the order in which the tally counts warps.
  if (thread > 0) field("shuffle", &R::shuffle, {0, 1, 1, 2, 3, 4});
  field("delay", &R::delay, {0, 50, 100, 150, 200, 300, 400, 550, 700, 1000, 1500, 2500, 4000});
  if (layout.has_gaps != 0) field("gap", &R::gap, {0, 0, 0, 40, 200, 1000});
  field("noise", &R::noise, {0, 0, 0, 1, 2, 4, 8});
  for (int location = 0; location < std::ssize(test.locations); ++location) {
    if (!may_warm(test, thread, location)) continue;
    add(fmt::format("P{}.warm_L{}", thread, location), {0, 1},
        [thread, location](engine::Settings& settings, u32 value) {
          settings.roles[thread].warm |= engine::u64{value} << location;
        });
  }
}

void GpuKnobs::add_location_knobs(int location) {
  add(fmt::format("L{}.stride", location), {1, 2, 4, 8, 16, 32, 64},
      [location](engine::Settings& settings, u32 value) { settings.locations[location].stride = value; });
  add(fmt::format("L{}.shuffle", location), {0, 1, 2, 3, 4},
      [location](engine::Settings& settings, u32 value) { settings.locations[location].shuffle = value; });
}

engine::Settings GpuKnobs::settings(const StressSettings& stress) const {
  engine::Settings settings{};
  for (std::size_t index = 0; index < knobs_.size(); ++index) {
    const Knob& knob = knobs_[index];
    const auto given = stress.find(knob.name);
    const auto [lowest, highest] = std::minmax_element(knob.values.begin(), knob.values.end());
    const std::int64_t value =
        given == stress.end() ? knob.values.front() : std::clamp(given->second, *lowest, *highest);
    setters_[index](settings, static_cast<u32>(value));
  }
  return settings;
}

}  // namespace dogcat
