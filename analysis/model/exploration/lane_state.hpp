// lane_state.hpp: one thread, part of the way through an execution.
#pragma once

#include <map>
#include <vector>

#include "analysis/model/exploration/memory.hpp"

namespace dogcat::exploration {

enum class LaneStatus : std::uint8_t {
  unstarted,
  ready,
  reading,    // it waits for another write
  deferring,  // it waits for an interchangeable thread to read first
  meeting,
  repeating,  // it would be spinning, if all that it meets on the way round are too
  spinning,   // back in an earlier state with memory unchanged
  cut,        // by the bound on repeated reads
  faulted,
  finished,
};

// The first operation of a release pattern (§8.8), and a link to more.
struct ReleaseHead {
  const Operation* operation = nullptr;
  Moment moment;
  const History* history = nullptr;
  int next = -1;
};

// A strong read that a later operation may turn into an acquire pattern.
struct OpenAcquire {
  const History* history = nullptr;
  int release_heads = -1;
  int promise = -1;
};

// An access that a thread is about to make.
struct PendingAccess {
  const Operation* operation = nullptr;
  History* history = nullptr;
  Tracked first;
  Tracked second;
  Dependencies context;  // of its address and its guard
  int completion = -1;
};

// A state that the thread has been in since it last changed memory.
struct Visit {
  std::uint64_t state = 0;
  int log_size = 0;
  std::uint32_t meetings = 0;
  bool repeated = false;
  std::uint32_t met_lanes = 0;  // since then, in its warp
  bool met_block = false;
};

struct RepeatedRead {
  const Operation* operation = nullptr;
  const History* history = nullptr;
  Value value = 0;
  int count = 0;
};

// One kind of a thread's copies, in the order of their issue.
struct CopyGroups {
  std::vector<int> copies;  // each the entry of Run::completions for its reads; that for its writes is the next
  std::vector<int> ends;    // of the groups that have been committed
  int read = 0;             // how many have been seen to read
  int written = 0;
  int signalled = 0;  // how many an mbarrier has been told of
  int signal = -1;    // the entry of Run::completions that stands for those

  void commit() { ends.push_back(static_cast<int>(copies.size())); }
};

struct CopiesInFlight {
  CopyGroups plain;
  CopyGroups bulk;
  struct Current {
    int rank = 0;  // of the block that a multicast has come to
    int completion = -1;
    int piece_bytes = 0;
    int done = 0;
    std::optional<Tracked> value;
  } current;
};

// What the thread's own instructions can see.
struct PrivateState {
  int pc = 0;
  std::vector<Tracked> registers;
  std::uint64_t time = 0;
  bool read_time = false;
  std::uint64_t branch_suspects = 0;  // of the branches whose ways meet again by `branches_end`
  int branches_end = 0;
  const Fork* fork = nullptr;  // the outermost that it is in, of those that turn on something
  Origins fork_origins = 0;
};

// A value that was computed from the result of one fixed update; see tickets.hpp.
struct TicketTerm {
  int ticket = -1;  // the update, in the log
  StateDigest formula;
  Origins others = 0;  // of all else that went into it
};

struct LaneState {
  PrivateState own;
  std::vector<std::uint8_t> local;
  std::vector<Dependencies> local_dependencies;

  struct Progress {
    LaneStatus status = LaneStatus::unstarted;
    Moment now;
    int start_clock = 0;
    int ended_clock = 0;  // what it knows of grids that have ended, in every proxy
    int follows = 0;
    std::uint64_t control_suspects = 0;
    std::uint64_t local_digest = 0;
    std::uint32_t meetings = 0;
    int clock_jumps = 0;
    int clock_jump_pc = -1;
    Visit spin;  // where the round begins that it repeats
    Origins unacquired = 0;
    const History* last_updated = nullptr;  // by a fixed update, whose origin is not yet in `unacquired`
    Origins last_update = 0;
    bool polled_in_vain = false;  // for the pending access
    Origins in_idle_writes = 0;   // with other values, those would have changed memory
    bool has_inits = false;
    bool may_go_first = false;
    int symmetry_leader = -1;
    int first_read = -1;  // its decision
    int deferred = -1;    // the lane that waits for its first read
    TicketTerm drawn;     // by its last fixed update
    PendingAccess pending;
  } progress;

  std::vector<Tracked> elements;  // those of a vector that it has read so far
  std::vector<int> declined;
  std::vector<std::pair<int, TicketTerm>> ticket_terms;  // by register
  CopiesInFlight copies;
  // Entries of Run::completions that its waits saw and did not acquire, and the scope of a fence that would.
  std::vector<std::pair<int, Scope>> unacquired_copies;
  std::vector<ReleaseHead> releases;
  std::vector<OpenAcquire> open_acquires;
  std::vector<Visit> visits;
  std::vector<RepeatedRead> repeats;
  std::map<std::uint64_t, int> barrier_uses;

  // After a change of memory, or a meeting that a spin cannot repeat.
  void note_effect() { visits.clear(); }
};

}  // namespace dogcat::exploration
