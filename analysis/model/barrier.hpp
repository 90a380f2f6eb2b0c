// barrier.hpp: who waits for whom at a block barrier.
#pragma once

#include <bit>
#include <cstdint>
#include <span>
#include <vector>

#include "analysis/model/program.hpp"

namespace dogcat::model {

using ThreadSet = std::uint32_t;
[[nodiscard]] inline ThreadSet thread_bit(int thread) { return ThreadSet{1} << thread; }

// The values of a barrier's optional operands.
struct BarrierOperands {
  static constexpr std::uint32_t no_id = ~std::uint32_t{0};
  std::uint32_t id = no_id;
  std::uint32_t quorum = 0;
};

// One use of one barrier. Its members are guessed when the first thread arrives, since a quorum may be any threads
// and an id may be computed. An execution that belies the guess is dropped.
struct Meeting {
  int instance = 0;
  BarrierOperands operands;
  ThreadSet possible = 0;  // the threads of the block whose code may name this barrier
  ThreadSet certain = 0;   // those whose code does
  ThreadSet members = 0;   // those whose arrival opens it
  ThreadSet arrived = 0;
  ThreadSet waiting = 0;

  [[nodiscard]] bool admits(int thread) const { return operands.quorum > 0 || (members & thread_bit(thread)) != 0; }
  [[nodiscard]] bool is_open() const { return (members & ~arrived) == 0 && !is_short(); }
  // Closed whatever the guess was.
  [[nodiscard]] bool is_short() const {
    if (operands.quorum == 0) return (certain & ~arrived) != 0;
    return static_cast<std::uint32_t>(std::popcount(arrived)) < operands.quorum;
  }
};

// The index of the meeting that the thread joins, or -1 if it is the first to arrive.
[[nodiscard]] int find_meeting(std::span<const Meeting> meetings, const ProgramPoint& site, BarrierOperands operands);

// Every guess for a meeting that the thread at `site` starts. Nobody has arrived yet.
[[nodiscard]] std::vector<Meeting> possible_meetings(const Program& program, const ProgramPoint& site,
                                                     BarrierOperands operands);

}  // namespace dogcat::model
