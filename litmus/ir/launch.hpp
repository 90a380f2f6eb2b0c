// launch.hpp: a kernel launch, as a test writes it.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "litmus/ir/instruction.hpp"

namespace dogcat {

using Dim3 = std::array<int, 3>;

[[nodiscard]] constexpr int volume(const Dim3& size) { return size[0] * size[1] * size[2]; }

// A pointer into a location, or a number, which stays text until the kernel's parameter gives it a type.
struct LaunchArgument {
  int location = -1;
  int element = 0;
  std::string number;
  Position position;
  bool operator==(const LaunchArgument&) const = default;
};

// Where a grid is put to work. grid_order.hpp says what follows from it.
struct Submission {
  int gpu = 0;
  int stream = 0;          // of that GPU. 0 is CUDA's default stream, which waits for all others, and they for it
  bool dependent = false;  // a programmatic dependent launch, which may overlap the grids before it in its stream
  bool operator==(const Submission&) const = default;
};

struct KernelLaunch {
  std::string kernel;  // with its namespaces and template arguments
  Dim3 blocks{1, 1, 1};
  Dim3 threads{1, 1, 1};
  int dynamic_shared_bytes = 0;
  Submission submission;
  bool cooperative = false;
  std::optional<Dim3> cluster;
  std::vector<LaunchArgument> arguments;
  Position position;
  bool operator==(const KernelLaunch&) const = default;
};

// A `.cu`, `.cuh` or `.ptx` file.
struct SourceFile {
  std::string path;  // as written: relative to the test
  bool after_prelude = false;
  Position position;
  [[nodiscard]] bool is_ptx() const { return path.ends_with(".ptx") || path.ends_with(".PTX"); }
  bool operator==(const SourceFile&) const = default;
};

}  // namespace dogcat
