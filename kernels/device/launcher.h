// launcher.h: launches a test's kernel and reads its counts back. Plain host C++, for the GPU back end and for the
// files of `dogcat export`. Each supplies a `Gpu`, which makes the calls to CUDA:
//
//   u64 device_memory();   the address of MemoryMap::bytes, zeroed at first
//   u64 mapped_memory();   the address of `mapped_bytes` of the host's memory; asked for only if the test needs them
//   void zero(u64 offset, u64 bytes);   void read(u64 offset, void* into, u64 bytes);   in the device memory
//   u32 resident_blocks(const Shape&);  void launch(const Shape&, const Arguments&);
#pragma once

#include <algorithm>
#include <cstring>
#include <map>
#include <optional>
#include <utility>
#include <vector>

#include "plan.h"

namespace dogcat::engine {

constexpr u64 mebibyte = 1U << 20;

// Mapped memory holds the host's arena, and then the Handshake.
constexpr u64 host_arena_bytes = 16 * mebibyte;
constexpr u64 mapped_bytes = host_arena_bytes + sizeof(Handshake);

// Offsets in the one allocation that every launch reuses. The arena comes first. No size depends on the iterations.
struct MemoryMap {
  // On a GPU that others have nearly filled, it takes a share of what is left, and launches are smaller.
  MemoryMap(u32 multiprocessors, u64 free_bytes) {
    constexpr u64 most_blocks_per_sm = 32;
    constexpr u64 most_threads_per_sm = 2048;
    const auto affordable = [&](u64 mebibytes) {
      return std::clamp<u64>(free_bytes / 8 / mebibyte * 2, 4, mebibytes) * mebibyte;
    };
    log = affordable(160);
    scratch = log + affordable(128);
    log_table = scratch + scratch_bytes;
    waits = log_table + sizeof(u32) * log_slots;
    totals = waits + sizeof(WaitRecord) * most_threads_per_sm * multiprocessors;
    bytes = totals + sizeof(u64) * max_dense_outcomes + (most_blocks_per_sm * multiprocessors + 1) * barrier_bytes;
  }

  u64 log;
  u64 scratch;
  u64 log_table;
  u64 waits;
  u64 totals;  // followed by the dense histogram and the barriers
  u64 bytes;
};

struct GpuLimits {
  u32 multiprocessors;
  u32 max_threads;   // in a block of this kernel
  u32 shared_bytes;  // of a block, with the opt-in
  u32 clock_khz;
};

struct Shape {
  u32 blocks;
  u32 threads;
  u32 shared_bytes;
  u32 cluster_blocks;
  bool cooperative;
};

template <typename Gpu>
class Launcher {
 public:
  Launcher(Gpu& gpu, const Layout& layout, const MemoryMap& memory, const GpuLimits& limits)
      : gpu_{gpu}, layout_{layout}, memory_{memory}, limits_{limits} {}

  // A launch that ends after `seconds` or `iterations`. It has no blocks if the test does not fit.
  Plan plan(const Settings& settings, double seconds, u64 iterations, u32 seed) {
    // The dense histogram, the bank-conflict scratch and a C++ body's flags.
    constexpr u32 static_shared_bytes = 24 * 1024;
    const bool mapped = layout_.has_host_memory != 0;
    const Resources resources{limits_.multiprocessors, limits_.max_threads, limits_.shared_bytes - static_shared_bytes,
                              mapped ? std::min(memory_.log, host_arena_bytes) : memory_.log,
                              memory_.scratch - memory_.log};
    Plan plan = plan_launch(layout_, settings, resources, [&](u32 threads, u32 shared_bytes) {
      const auto [known, is_new] = resident_blocks_.try_emplace({threads, shared_bytes}, 0);
      if (is_new) known->second = gpu_.resident_blocks(shape(layout_.cluster_blocks, threads, shared_bytes));
      return known->second;
    });

    Arguments& arguments = plan.arguments;
    arguments.arena = gpu_.device_memory();
    arguments.host_arena = mapped ? gpu_.mapped_memory() : 0;
    arguments.handshake = mapped ? arguments.host_arena + host_arena_bytes : 0;
    arguments.scratch = arguments.arena + memory_.scratch;
    arguments.log = arguments.arena + memory_.log;
    arguments.log_table = arguments.arena + memory_.log_table;
    arguments.totals = arguments.arena + memory_.totals;
    arguments.barriers = arguments.totals + barriers_offset();
    arguments.iterations = static_cast<long long>(std::min(iterations, u64{1} << 60));
    arguments.cycles = static_cast<long long>(seconds * 1e3 * limits_.clock_khz);
    arguments.seed = seed;
    return plan;
  }

  // The launch, which must have one step, will note its threads' waits. A group stops after one has run out.
  void make_patient(Plan& plan, u32 spin_limit, bool alone) const {
    plan.arguments.waits = plan.arguments.arena + memory_.waits;
    plan.arguments.spin_limit = spin_limit;
    plan.arguments.alone = alone ? 1 : 0;
  }

  std::vector<WaitRecord> waits(const Plan& plan) { return download<WaitRecord>(memory_.waits, wait_records(plan)); }

  // Does not block.
  void launch(const Plan& plan) {
    if (plan.arguments.waits != 0) gpu_.zero(memory_.waits, sizeof(WaitRecord) * wait_records(plan));
    gpu_.zero(memory_.totals, barriers_offset() + u64{plan.arguments.groups} * barrier_bytes);
    gpu_.launch(shape(plan.blocks, plan.threads, plan.shared_bytes), plan.arguments);
  }

  // Waits for the launch, and calls `count(code, key, iterations, warps)` for what it saw; see decode(). Warps are
  // counted only where there is a key. Empty if the launch was voided.
  template <typename Count>
  std::optional<Totals> collect(const Count& count) {
    constexpr u64 head = sizeof(Totals) / sizeof(u64);
    const std::vector<u64> words = download<u64>(memory_.totals, head + layout_.dense_outcomes);
    Totals totals{};
    std::memcpy(&totals, words.data(), sizeof totals);
    if (totals.log_entries != 0) gpu_.zero(memory_.log_table, sizeof(u32) * log_slots);
    if (totals.voided != 0) return std::nullopt;
    for (u32 index = 0; index < layout_.dense_outcomes; ++index) {
      if (words[head + index] != 0) count(index, nullptr, words[head + index], 0);
    }
    // In pieces, so that a long log needs little host memory.
    constexpr u64 piece_entries = 1U << 16;
    const u64 entry_words = log_entry_header_words + layout_.key_words;
    for (u64 first = 0; first < totals.log_entries; first += piece_entries) {
      const std::vector<u32> piece = download<u32>(memory_.log + first * entry_words * sizeof(u32),
                                                   std::min(piece_entries, totals.log_entries - first) * entry_words);
      for (u64 entry = 0; entry < piece.size(); entry += entry_words) {
        count(escape_code, &piece[entry + log_entry_header_words], piece[entry], piece[entry + 1]);
      }
    }
    return totals;
  }

 private:
  static u64 wait_records(const Plan& plan) { return u64{plan.arguments.groups} << plan.arguments.instances_log2; }

  u32 barriers_offset() const {
    return planning::round_up(sizeof(Totals) + sizeof(u64) * layout_.dense_outcomes, barrier_bytes);
  }

  // Blocks that wait for each other must all be resident, which only a cooperative launch promises.
  Shape shape(u32 blocks, u32 threads, u32 shared_bytes) const {
    return {blocks, threads, shared_bytes, layout_.cluster_blocks, layout_.blocks > layout_.cluster_blocks};
  }

  template <typename T>
  std::vector<T> download(u64 offset, u64 count) {
    std::vector<T> values(count);
    gpu_.read(offset, values.data(), count * sizeof(T));
    return values;
  }

  Gpu& gpu_;
  Layout layout_;
  MemoryMap memory_;
  GpuLimits limits_;
  std::map<std::pair<u32, u32>, u32> resident_blocks_;
};

}  // namespace dogcat::engine
