// wave_runner.hpp: launches waves of a rewritten test, and counts the keys of their outcomes exactly. An exported file
// holds this code, and all that it includes, so none of it may need more than the standard library and the driver.
#pragma once

#include <chrono>
#include <map>
#include <vector>

#include "harness/waves/wave_streams.hpp"

namespace dogcat {

using OutcomeKey = std::vector<wave::u32>;
using KeyCounts = std::map<OutcomeKey, std::uint64_t>;

struct WaveStress {
  int blocks_per_sm = 1;
  int fill_percent = 100;
  wave::KernelArguments arguments{};  // the seed, the chances and what they apply to
};

class WaveRunner {
 public:
  using Seconds = std::chrono::duration<double>;
  static constexpr Seconds longest_wave{0.5};  // which a display's watchdog can still bear
  static constexpr wave::u32 highest_loop_limit = 1 << 28;

  // As for WaveStreams. Throws Unsupported if no instance fits.
  WaveRunner(const std::vector<WaveSpace*>& spaces, const WavePlan& plan, const std::vector<std::string>& images);

  // Runs at least one instance, and ends at whichever limit comes first, or after 20 ms.
  [[nodiscard]] KeyCounts run(const WaveStress& stress, Seconds time, std::uint64_t most_instances);
  // Runs one wave that is counted nowhere.
  [[nodiscard]] std::vector<wave::Record> try_wave(const WaveStress& stress, wave::u32 loop_limit, bool patient);

  // 0 until the first run has found it.
  [[nodiscard]] wave::u32 loop_limit() const { return loop_limit_; }
  // Throws RunError for a number that no kernel gives.
  [[nodiscard]] const Stop& stop(wave::u32 number) const;

 private:
  [[nodiscard]] int width_for(const WaveStress& stress) const;
  [[nodiscard]] int most_joined_waves(int width) const;
  [[nodiscard]] std::uint64_t most_in_a_batch() const;
  [[nodiscard]] wave::u32 find_loop_limit(const WaveStress& stress);
  void run_batch(wave::KernelArguments arguments, int width, std::uint64_t total, KeyCounts& counts);
  void launch_between(int finished, int width);
  void collect(KeyCounts& counts);

  WaveSpace& home_;
  const WavePlan& plan_;
  WaveStreams streams_;
  std::size_t key_words_;
  int most_instances_ = 0;
  wave::u32 loop_limit_ = 0;
  std::vector<DeviceBuffer> tables_;
  DeviceBuffer known_buffer_;
  DeviceBuffer counts_buffer_{(wave::most_known_outcomes + 1) * sizeof(wave::u64)};
  std::vector<OutcomeKey> known_;
  wave::BetweenArguments between_{};
};

}  // namespace dogcat
