// decisions.hpp: the choices that make one execution. The next one replays them up to the last that has an alternative.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "analysis/model/exploration/lane_state.hpp"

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

// A thread about to read.
struct PollState {
  int pc = 0;
  std::vector<Tracked> live;
  std::uint64_t time = 0;
  std::uint64_t digest = 0;
};

struct Poll {
  int lane = 0;
  PendingAccess access;
  PollState state;
  std::uint64_t local_digest = 0;
};

// What a poll would do with each of some values.
struct Sequels {
  std::vector<std::optional<std::uint64_t>> next;  // nothing if it would take it in vain; else a digest of what follows
  // If a good value would only lead it to read again, as in test-and-test-and-set: the poll that it would end with.
  std::shared_ptr<const PollState> last_poll;
  // Failed rounds write, and leave a mark. A load could still take their values later, but others take an update's
  // place.
  bool needs_rounds = false;
};

// A poll is passed over for a later one, which does the same with every value written so far.
struct Skip {
  std::shared_ptr<const Poll> from;
  std::shared_ptr<const PollState> to;
  int floor = 0;
};

struct Decision {
  ReadOption taken;
  std::vector<ReadOption> untried;
  std::vector<ReadOption> promises;  // every one that was ever an option
  std::vector<int> offered;          // the writes that waiting declines
  std::optional<Skip> skip;          // instead of reading
  bool may_poll_in_vain = false;
  bool may_write_in_vain = false;    // as `atomicAdd(flag, 0)` and `atomicCAS(flag, 0, 0)` do while the flag is 0
  std::shared_ptr<const Poll> poll;  // if later writes that end its wait alike are left out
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
