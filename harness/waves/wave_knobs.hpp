// wave_knobs.hpp: the stress settings of a test that runs in waves.
#pragma once

#include "harness/backend.hpp"
#include "harness/waves/wave_runner.hpp"

namespace dogcat {

[[nodiscard]] std::vector<Knob> wave_knobs(const Test& test);

// `settings` may hold anything, as a profile or a replayed file may.
[[nodiscard]] WaveStress wave_stress(const std::vector<Knob>& knobs, const StressSettings& settings,
                                     std::uint64_t seed);

}  // namespace dogcat
