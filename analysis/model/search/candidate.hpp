// candidate.hpp: an execution in the making, and the running of its threads as far as known values carry them.
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "analysis/model/axioms/execution.hpp"
#include "analysis/model/barrier.hpp"
#include "analysis/model/search/dataflow.hpp"

namespace dogcat::model {

enum class Progress : std::uint8_t {
  running,  // or waiting for a value, or at a barrier
  finished,
  spinning,  // back in an earlier state with memory unchanged: going on could show nothing new
  cut,       // stopped by the loop bound or the limit on events
};

struct LoopVisit {
  int site = 0;
  std::vector<int> registers;
  EventSet events;  // the thread's, so far
  int barriers = 0;
  bool idle = false;  // it repeats an earlier visit
  std::shared_ptr<const LoopVisit> previous;
};

struct ThreadState {
  int site = 0;
  int first_register = 0;  // in Candidate::registers
  int meeting = -1;        // the one that it waits at
  int barriers = 0;        // how many it has reached
  Progress progress = Progress::running;
  EventSet events;
  EventSet preceding;  // its events, and what barriers put before them
  EventSet spin;       // the events of the round that it would repeat
  std::shared_ptr<const LoopVisit> visits;
};

// One cell of a read whose source is not chosen yet.
struct OpenRead {
  int event = 0;
  int cell = 0;
  int value = 0;
  EventSet declined;  // writes that it was offered on the way here
};

// A write whose value is not known yet.
struct OpenWrite {
  int event = 0;
  int old = -1;  // for an atomic
  int first = 0;
  int second = 0;
};

// A thread's arrival at a barrier, which is no event of the model.
struct Arrival {
  int site = 0;
  int meeting = 0;
  EventSet after;  // the thread's earlier events
};

// A point at which the threads cannot go on without a choice.
struct Fork {
  enum class Kind : std::uint8_t { exact_value, equals, meeting };
  Kind kind = Kind::exact_value;
  int value = 0;       // a torn one
  Value compared = 0;  // what it is compared with, if anything
  int thread = 0;      // the first at a barrier
  BarrierOperands operands;
};

struct Candidate {
  explicit Candidate(const Program& program);

  // Runs the threads until each needs a read's value or has stopped. No loop head is passed over `loop_bound` times.
  [[nodiscard]] std::optional<Fork> run(int loop_bound, Calculator& calculator);
  [[nodiscard]] bool all_finished() const;
  [[nodiscard]] bool is_cut() const;
  [[nodiscard]] Mix register_value(int thread, int reg) const;

  Execution execution;
  Dataflow values;
  std::vector<ThreadState> threads;
  std::vector<int> registers;
  std::vector<OpenRead> open_reads;
  std::vector<OpenWrite> open_writes;
  std::vector<Meeting> meetings;
  std::vector<Arrival> arrivals;
  std::vector<EventSet> before_meeting;  // for each, what its members did before they arrived
  EventSet effects;                      // events that may have changed memory
  bool torn = false;                     // some read mixes bytes of several writes
  bool wrong_guess = false;              // about a meeting's members
};

}  // namespace dogcat::model
