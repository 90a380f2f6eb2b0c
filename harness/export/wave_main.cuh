// wave_main.cuh: the host side of a kernel from `dogcat export`. The driver compiles the PTX.
#pragma once

#define DOGCAT_HAVE_CUDA
#include <deque>
#include <functional>

#include "harness/gpu/driver.cpp"
#include "harness/gpu/driver_api.cpp"
#include "harness/waves/wave_runner.cpp"
#include "harness/waves/wave_streams.cpp"
#include "kernels/toolchain/shared_library.cpp"
#include "reproducer.h"

namespace dogcat::standalone {

// The condition is written in these.
using u8 = unsigned char;
using u16 = unsigned short;
using u128 = unsigned __int128;
using s8 = signed char;
using s16 = short;
using s32 = int;
using s64 = long long;
using s128 = __int128;
using Values = std::vector<u128>;

template <typename To, typename From>
To same_bits(From from) {
  To to;
  std::memcpy(&to, &from, sizeof to);
  return to;
}

struct WaveExperiment : Question {
  std::function<bool(const Values&)> is_target = [](const Values&) { return false; };
  std::vector<WaveStress> candidates;
  WavePlan plan;
  std::string between_waves;
};

inline Values values_in(const OutcomeKey& key, const std::vector<Column>& columns) {
  Values values;
  const u32* words = key.data() + wave::key_header_words;
  for (const Column& column : columns) {
    std::memcpy(&values.emplace_back(0), words, column.bytes);
    words += (column.bytes + 3) / 4;
  }
  return values;
}

// Nothing here tells a slow loop from one that hangs, so either is marked, and its words say no more than is known.
inline void run_and_print(const WaveExperiment& experiment, double seconds) {
  const GpuContext gpu{0};
  WaveSpace space{gpu, experiment.between_waves};
  std::vector<std::string> images;
  for (const WaveKernel& kernel : experiment.plan.kernels) images.push_back(kernel.ptx);
  WaveRunner runner{{&space}, experiment.plan, images};
  std::printf("%s on %s: %s\n\n", experiment.name, gpu.properties().name.c_str(), experiment.condition);

  Question question = experiment;
  question.columns.insert(question.columns.begin(), {"", 'h', 4 * wave::key_header_words});
  std::deque<std::string> words;
  const auto grade = [&](const OutcomeKey& key) {
    if (key[0] == 0) return Grade{experiment.is_target(values_in(key, experiment.columns)), ""};
    const Stop& stop = runner.stop(key[0]);
    words.push_back(stop.kind == Stop::Kind::trap            ? stop.words
                    : stop.kind == Stop::Kind::out_of_bounds ? stop.words + ": out of bounds, or misaligned"
                                                             : "the loop at " + stop.words + " ran out");
    return Grade{true, words.back().c_str()};
  };
  Counts counts;
  sample_the_best(experiment.candidates.size(), seconds, [&](size_t candidate, u32 seed) {
    WaveStress stress = experiment.candidates[candidate];
    stress.arguments.seed = seed * 0x9E3779B1;
    u64 targets = 0;
    for (const auto& [key, count] : runner.run(stress, WaveRunner::Seconds{0.005}, ~u64{0})) {
      // What a stopped instance leaves in memory means nothing.
      const Words outcome = key[0] == 0 ? key : Words{key[0], 0};
      if (!question.grades.contains(outcome)) question.grades[outcome] = grade(key);
      counts[outcome] += count;
      targets += question.grades[outcome].target ? count : 0;
    }
    return targets;
  });
  print_histogram(question, counts);
}

inline int run_waves(const WaveExperiment& experiment, int argc, char** argv) {
  try {
    run_and_print(experiment, seconds_asked(argc, argv));
  } catch (const Error& error) {
    fail(error.what());
  }
  return 0;
}

}  // namespace dogcat::standalone
