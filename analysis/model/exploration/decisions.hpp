// decisions.hpp: the choices that make one execution. The next one replays them up to the last that has an alternative.
#pragma once

#include <cstdint>
#include <vector>

#include "litmus/ir/operation.hpp"

namespace dogcat::exploration {

struct ReadOption {
  enum class Kind : std::uint8_t {
    write,    // `source`
    any,      // one of several writes that all come before it, and agree
    torn,     // `value`, from the bytes of `torn_sources`
    promise,  // `value`, which `writer` is to write later: load buffering
    wait,     // none of the writes so far
  };
  Kind kind = Kind::wait;
  int source = 0;
  Value value = 0;
  std::vector<int> torn_sources;
  int writer = 0;
  const Operation* writing = nullptr;
  bool operator==(const ReadOption&) const = default;
};

struct Decision {
  ReadOption taken;
  std::vector<ReadOption> untried;
  std::vector<ReadOption> promises;  // every one that was ever an option
  std::vector<int> offered;          // the writes that waiting declines
  bool may_poll_in_vain = false;
  // Waiting is tried only once an execution has shown a write that could have come first.
  bool may_wait = false;
  bool has_waited = false;
};

// Moves to the next execution. False if there is none.
inline bool advance(std::vector<Decision>& decisions) {
  for (; !decisions.empty(); decisions.pop_back()) {
    Decision& last = decisions.back();
    if (!last.untried.empty()) {
      last.taken = std::move(last.untried.back());
      last.untried.pop_back();
      return true;
    }
    if (last.may_wait && !last.has_waited) {
      last.taken = {};
      last.has_waited = true;
      return true;
    }
  }
  return false;
}

}  // namespace dogcat::exploration
