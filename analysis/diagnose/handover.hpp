// handover.hpp: the way by which one thread's work reaches another in a trace, whether or not it orders anything.
#pragma once

#include <optional>
#include <vector>

#include "analysis/diagnose/narrator.hpp"
#include "analysis/diagnose/timeline.hpp"

namespace dogcat::diagnose {

// From a step of one thread to a step of another.
struct Hop {
  enum class Kind : std::uint8_t {
    meeting,
    value,    // `to` reads what `from` wrote
    nothing,  // two threads of a block, of which one acts for the other without meeting it
  };
  Kind kind = Kind::meeting;
  int from = 0;
  int to = 0;
  std::vector<int> relays;  // the steps of the atomics through which a value passed
};

// Between hops, and before and after them, it goes in program order.
struct Handover {
  int start = 0;
  int finish = 0;
  std::vector<Hop> hops;
  int cost = 0;  // mostly for what it lacks
};

// The way between two accesses, from either to the other, that lacks least. It passes only through reads that seem to
// be meant as signals. Empty if there is none.
[[nodiscard]] std::optional<Handover> find_handover(const Narrator& narrator, const Timeline& timeline, int one,
                                                    int other);

}  // namespace dogcat::diagnose
