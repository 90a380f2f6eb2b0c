// wave_gpus.hpp: which real GPUs play those of a test. The first is always the back end's own.
#pragma once

#include <deque>
#include <string>
#include <vector>

#include "harness/waves/wave_space.hpp"
#include "kernels/toolchain/compiler.hpp"

namespace dogcat {

// Cached on disk, so asking early keeps the compiler out of the first test's time.
CompiledKernel compile_between_waves(int arch);

class WaveGpus {
 public:
  // If it `folds`, `home` plays them all, each with memory and streams of its own.
  WaveGpus(const GpuContext& home, bool folds) : home_{home}, folds_{folds} {}

  [[nodiscard]] int arch() const { return home_.properties().arch; }
  [[nodiscard]] bool folds() const { return folds_; }
  // An ordinal for each. Throws Unsupported with the reason. Safe to call from many threads.
  [[nodiscard]] std::vector<int> choose(int count) const;
  // Opens those that choose() names. Only on the thread that has the context.
  [[nodiscard]] std::vector<WaveSpace*> open(int count);

 private:
  const GpuContext& home_;
  bool folds_;
  std::deque<WaveSpace> spaces_;
};

}  // namespace dogcat
