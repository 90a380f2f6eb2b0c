// clocks.hpp: what comes before a point of an execution. Values never change once made, and are named by number, so
// that the threads which leave a barrier share one.
#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "analysis/model/budget.hpp"

namespace dogcat::exploration {

// A point in one thread: its operations up to `epoch`, and all that `clock` holds.
struct Moment {
  int lane = -1;  // negative for the start of the execution
  std::uint32_t epoch = 0;
  int clock = 0;
  int proxy_clock = -1;  // in the async proxy: the clock of what a proxy fence has put before it
  int past = 0;  // if WorkloadCode::tracks_time: the clock of what else has happened by then, though nothing orders it
};

// Vector clocks for base causality order (§8.9.5), less the order of `fence.sc`. Clock 0 holds nothing.
class VectorClocks {
 public:
  void reset(int lanes) {
    lanes_ = lanes;
    entries_.assign(lanes_, 0);
  }

  // Whether `earlier` is `later`, or comes before it.
  [[nodiscard]] bool reaches(const Moment& earlier, const Moment& later) const {
    if (earlier.lane < 0) return true;
    return earlier.epoch <= (earlier.lane == later.lane ? later.epoch : entries_[later.clock * lanes_ + earlier.lane]);
  }

  [[nodiscard]] bool holds(int clock, const Moment& moment) const { return reaches(moment, {.clock = clock}); }

  [[nodiscard]] std::uint32_t epoch(int clock, int lane) const { return entries_[clock * lanes_ + lane]; }

  [[nodiscard]] int joined(int clock, std::span<const Moment> moments, model::Budget& budget) {
    if (entries_.size() > most_entries) throw model::OutOfBudget{};
    const std::size_t first = entries_.size();
    entries_.resize(first + lanes_);
    std::uint32_t* const result = &entries_[first];
    std::copy_n(&entries_[clock * lanes_], lanes_, result);
    budget.spend(static_cast<std::int64_t>(1 + lanes_ / 32 + moments.size() / 4));
    for (const Moment& moment : moments) {
      result[moment.lane] = std::max(result[moment.lane], moment.epoch);
      if (moment.clock == 0 || std::exchange(clock, moment.clock) == moment.clock) continue;
      const std::uint32_t* const other = &entries_[moment.clock * lanes_];
      for (std::size_t lane = 0; lane < lanes_; ++lane) result[lane] = std::max(result[lane], other[lane]);
      budget.spend(static_cast<std::int64_t>(lanes_ / 32));
    }
    return static_cast<int>(first / lanes_);
  }

 private:
  static constexpr std::size_t most_entries = std::size_t{1} << 26;

  std::size_t lanes_ = 1;
  std::vector<std::uint32_t> entries_;
};

// Sets of the reads that are being varied: those that something follows by program order, meetings and reads-from.
// Set 0 is empty.
class ReadSets {
 public:
  void reset() {
    words_.clear();
    ends_.assign(2, 0);
  }

  [[nodiscard]] bool has(int set, int read) const {
    const std::size_t at = ends_[set] + read / 64;
    return at < ends_[set + 1] && ((words_[at] >> (read % 64)) & 1) != 0;
  }

  // With `read` too, unless that is negative.
  [[nodiscard]] int joined(int one, int other, int read = -1) {
    if (read < 0 && (one == other || other == 0)) return one;
    if (read < 0 && one == 0) return other;
    if (words_.size() > most_words) throw model::OutOfBudget{};
    const std::size_t first = words_.size();
    words_.resize(first + std::max({size(one), size(other), static_cast<std::size_t>(read + 64) / 64}));
    for (const int set : {one, other}) {
      for (std::size_t word = 0; word < size(set); ++word) words_[first + word] |= words_[ends_[set] + word];
    }
    if (read >= 0) words_[first + read / 64] |= std::uint64_t{1} << (read % 64);
    ends_.push_back(words_.size());
    return static_cast<int>(ends_.size()) - 2;
  }

 private:
  static constexpr std::size_t most_words = std::size_t{1} << 24;

  [[nodiscard]] std::size_t size(int set) const { return ends_[set + 1] - ends_[set]; }

  std::vector<std::uint64_t> words_;
  std::vector<std::size_t> ends_;
};

}  // namespace dogcat::exploration
