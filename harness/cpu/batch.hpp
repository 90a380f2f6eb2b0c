// batch.hpp: many instances of one test in host memory, for host threads to run through side by side.
#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <vector>

#include "harness/cpu/host_thread.hpp"
#include "litmus/ir/outcome.hpp"

namespace dogcat::cpu {

using Clock = std::chrono::steady_clock;

// The threads meet at each instance by the clock and not by waiting for each other: that adds no ordering, costs no
// cache traffic, and leaves nobody waiting for a thread that has lost its core.
struct Timetable {
  Clock::time_point start;
  std::chrono::nanoseconds period{0};  // from one instance to the next; 0 runs them back to back
  std::chrono::nanoseconds jitter{0};  // each thread is late by a random part of this
  std::uint32_t delay = 0;  // in half of the instances, a thread idles for up to this many turns after each access
  bool prefetch = false;    // so that loads hit the cache while stores still wait for their line
  std::uint64_t seed = 1;
};

// Where the unfinished threads of an instance stand, to be compared with a later moment.
struct Standstill {
  std::uint32_t threads = 0;
  std::vector<std::optional<int>> waits;  // HostThread::wait_around() of each
  std::vector<Value> state;               // their positions and registers, and the instance's memory

  // All are still in the same waits, or the instance has come round to the very same state.
  [[nodiscard]] bool continues(const Standstill& earlier) const;
};

// Between reset() and tally(), thread t may call run() and then resume() for itself while the others do the same.
class Batch {
 public:
  // `test` has no barriers. Throws Unsupported.
  Batch(Test test, std::vector<Observable> observed);

  [[nodiscard]] int threads() const { return static_cast<int>(lanes_.size()); }
  [[nodiscard]] std::size_t capacity() const { return capacity_; }

  // With `packed`, an instance's locations share cache lines.
  void reset(std::size_t instances, bool packed);

  // Runs every instance. One that is still spinning after `spin_limit` jumps is parked, so that a thread never holds
  // its core to wait for another that has none.
  void run(int thread, const Timetable& timetable, std::uint32_t spin_limit);

  // Gives each parked instance another `spin_limit` jumps. Returns whether any of them got anywhere.
  [[nodiscard]] bool resume(int thread, std::uint32_t spin_limit);

  [[nodiscard]] bool has_parked() const;

  // Of the instances that have a parked thread, forgets all but the first few.
  void keep_parked(std::size_t instances);
  [[nodiscard]] std::map<std::uint32_t, Standstill> standstills() const;

  // Instances that are still parked count as timed out.
  void tally(Histogram& histogram) const;

 private:
  static constexpr std::size_t line_bytes = 128;  // two x86 lines, which the prefetcher moves together
  struct alignas(line_bytes) Line {
    std::byte bytes[line_bytes];
  };
  struct Parked {
    std::uint32_t instance = 0;
    int position = 0;
  };
  struct alignas(line_bytes) Lane {
    HostThread program;
    std::size_t register_count = 0;
    std::vector<int> loaded_locations;
    std::vector<Value> registers;
    std::vector<Parked> parked;
    [[nodiscard]] std::span<Value> registers_of(std::size_t instance) {
      return std::span{registers}.subspan(instance * register_count, register_count);
    }
  };

  void lay_out(bool packed);
  void locate(std::size_t instance, std::span<std::byte*> locations);
  [[nodiscard]] Value final_value(const Observable& observable, std::size_t instance) const;

  Test test_;
  std::vector<Observable> observed_;
  std::vector<Lane> lanes_;
  std::size_t capacity_ = 0;
  std::size_t instances_ = 0;
  std::vector<std::size_t> offsets_;  // of each location within an instance
  std::size_t stride_ = 0;
  std::vector<Line> memory_;
};

}  // namespace dogcat::cpu
