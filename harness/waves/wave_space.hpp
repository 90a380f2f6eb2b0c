// wave_space.hpp: what all waves on one GPU use in turn. Each test resets its instances before every wave, so none can
// spoil another's count.
#pragma once

#include <algorithm>
#include <string>

#include "harness/gpu/driver.hpp"
#include "kernels/device/wave_arguments.h"

namespace dogcat {

struct WaveSpace {
  static constexpr std::size_t most_instances = 1 << 16;
  static constexpr std::size_t most_instance_bytes = 256 << 20;

  // `gpu` must be current. `between_image` is between_waves.cu, compiled.
  WaveSpace(const GpuContext& gpu, const std::string& between_image)
      : context{gpu},
        between_waves{between_image, "between_waves"},
        instances{std::min(most_instance_bytes, gpu.free_memory() / 4)} {}

  GpuContext context;
  GpuKernel between_waves;
  DeviceBuffer instances;
  DeviceBuffer records{most_instances * sizeof(wave::Record)};
  DeviceBuffer scratch{wave::scratch_bytes};
  DeviceBuffer log{16 << 20};
};

}  // namespace dogcat
