// wave_program.hpp: a compiled test's PTX, rewritten so that a GPU runs many instances of it at once: each with real
// blocks and memory of its own, with every loop bounded, and under stress.
#pragma once

#include <string>
#include <vector>

#include "kernels/rewrite/instance_memory.hpp"

namespace dogcat {

// A place at which a thread may end before its time.
struct Stop {
  enum class Kind : std::uint8_t { wait, work, trap, out_of_bounds };  // the first two are loops that ran out
  Kind kind = Kind::wait;
  std::string words;
  bool operator==(const Stop&) const = default;
};

// Its grid is `blocks` times the number of instances, and its one parameter a wave::KernelArguments.
struct WaveKernel {
  std::string ptx;
  std::string entry;
  int blocks = 1;
  int threads = 1;
  int cluster_blocks = 1;
  int dynamic_shared_bytes = 0;
};

struct WaveProgram {
  InstanceMemory memory;
  std::vector<WaveKernel> kernels;  // to be launched in order
  std::vector<Stop> stops;          // wave::Record::stop counts them from 1
  // An ended thread releases no barrier that counts its threads. So in a kernel that has one, a stop traps.
  bool stops_trap = false;
};

// `test` has its code and workload. Throws Unsupported with the reason.
[[nodiscard]] WaveProgram rewrite_for_waves(const Test& test);

}  // namespace dogcat
