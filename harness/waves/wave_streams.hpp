// wave_streams.hpp: puts a test's kernels into their streams, on their GPUs. A wave begins and ends in the default
// stream of the first GPU, whose context is current between calls.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "harness/waves/wave_space.hpp"
#include "kernels/rewrite/wave_plan.hpp"

namespace dogcat {

class WaveStreams {
 public:
  // There is a space for each of the plan's GPUs, and a cubin or PTX for each of its kernels.
  WaveStreams(std::vector<WaveSpace*> spaces, const WavePlan& plan, const std::vector<std::string>& images);

  // How many instances have room for all of their blocks that may be running at once, with at most this many blocks of
  // a kernel to a multiprocessor.
  [[nodiscard]] int resident_instances(int blocks_per_sm) const;

  // Counts the `finished` instances of the last wave, and makes `width` ready on every GPU.
  void launch_between(wave::BetweenArguments arguments, int width);
  void launch_wave(wave::KernelArguments arguments, int width);

 private:
  [[nodiscard]] GpuContext::Visit visit(int gpu) const { return spaces_[gpu]->context.visit(); }
  [[nodiscard]] bool ends_its_stream(int kernel) const;

  std::vector<WaveSpace*> spaces_;
  const WavePlan& plan_;
  std::vector<GpuKernel> kernels_;
  std::vector<int> resident_blocks_;  // of each kernel, alone on its GPU
  std::map<int, GpuStream> streams_;
  std::vector<GpuEvent> ready_;    // for each GPU; none if there is only the default stream
  std::map<int, GpuEvent> ended_;  // for the kernels that another stream awaits
};

}  // namespace dogcat
