// wave_plan.hpp: all that it takes to launch waves of a rewritten test. It is plain data, so an exported file holds it.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "kernels/device/wave_arguments.h"

namespace dogcat {

// A place at which a thread may end before its time.
struct Stop {
  enum class Kind : std::uint8_t { wait, work, trap, out_of_bounds };  // the first two are loops that ran out
  Kind kind = Kind::wait;
  std::string words;
  bool operator==(const Stop&) const = default;
};

// When a kernel may start. The test's GPUs and streams are numbered from 0, and a stream is on one GPU.
struct WaveQueue {
  int gpu = 0;
  int stream = 0;
  bool is_dependent = false;  // a programmatic dependent launch of the kernel before it in its stream
  bool overlaps = false;      // it may run while some other kernel does
  std::vector<int> awaited;   // earlier kernels, of other streams
};

// Its grid is `blocks` times the number of instances, and its one parameter a wave::KernelArguments.
struct WaveKernel {
  std::string ptx;
  std::string entry;
  int blocks = 1;
  int threads = 1;
  int cluster_blocks = 1;
  int dynamic_shared_bytes = 0;
  WaveQueue queue;
};

// A part of an outcome, of at most 4 bytes.
struct KeyWord {
  int gpu = 0;
  wave::Span span{};
};

// Each GPU has room for the whole of every instance's memory, and uses the slots that it holds.
struct WavePlan {
  std::vector<WaveKernel> kernels;  // in the order of launching
  std::vector<Stop> stops;          // wave::Record::stop counts them from 1
  // An ended thread releases no barrier that counts its threads. So in a kernel that has one, a stop traps.
  bool stops_trap = false;
  int gpus = 1;
  std::uint64_t instance_bytes = 0;
  std::vector<wave::Span> slots;
  std::vector<std::uint8_t> image;
  std::vector<KeyWord> key_words;
};

}  // namespace dogcat
