// wave_runner.hpp: launches waves of a rewritten test on a GPU, and counts the keys of their outcomes exactly.
#pragma once

#include <map>
#include <optional>

#include "harness/gpu/driver.hpp"
#include "kernels/rewrite/wave_program.hpp"

namespace dogcat {

// What all tests on one GPU use in turn. Each resets its instances before every wave, so none can spoil another's
// count.
struct WaveSpace {
  static constexpr std::size_t most_instances = 1 << 14;

  explicit WaveSpace(const GpuContext& context);

  GpuProperties gpu;
  GpuKernel between_waves;
  DeviceBuffer instances;
  DeviceBuffer records{most_instances * sizeof(wave::Record)};
  DeviceBuffer scratch{wave::scratch_bytes};
  DeviceBuffer log{16 << 20};
};

// Cached on disk, so asking early keeps the compiler out of the first test's time.
std::string between_waves_cubin(int arch);

using OutcomeKey = std::vector<wave::u32>;
using KeyCounts = std::map<OutcomeKey, std::uint64_t>;

class WaveRunner {
 public:
  // `images` holds a cubin, or PTX, for each of the program's kernels. Throws Unsupported if no instance fits.
  WaveRunner(WaveSpace& space, const WaveProgram& program, const std::vector<std::string>& images);

  // As many as can all be resident, within these limits; at least one.
  [[nodiscard]] int instances(int blocks_per_sm, int fill_percent) const;
  // How many instances run() may be given in all.
  [[nodiscard]] std::uint64_t most_in_a_batch() const;

  // Runs `total` instances, in waves of `width`, and adds them to `counts`.
  void run(wave::KernelArguments arguments, int width, std::uint64_t total, KeyCounts& counts);
  // Runs one wave that is counted nowhere.
  [[nodiscard]] std::vector<wave::Record> try_wave(const wave::KernelArguments& arguments, int width);

 private:
  void launch_wave(wave::KernelArguments arguments, int width) const;
  void launch_between(int finished, int width);
  void collect(KeyCounts& counts);

  WaveSpace& space_;
  const WaveProgram& program_;
  std::vector<GpuKernel> kernels_;
  int most_instances_ = 0;
  std::size_t key_words_;
  std::vector<DeviceBuffer> tables_;
  DeviceBuffer known_buffer_;
  DeviceBuffer counts_buffer_{(wave::most_known_outcomes + 1) * sizeof(wave::u64)};
  std::vector<OutcomeKey> known_;
  wave::BetweenArguments between_{};
};

}  // namespace dogcat
