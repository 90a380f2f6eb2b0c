// run.hpp: the state of one execution. The files beside this one each move a part of it.
#pragma once

#include <deque>
#include <map>
#include <optional>
#include <random>
#include <set>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "analysis/model/exploration/decisions.hpp"
#include "analysis/model/exploration/exploration.hpp"
#include "analysis/model/exploration/grids.hpp"
#include "analysis/model/exploration/mbarriers.hpp"
#include "analysis/model/exploration/meetings.hpp"
#include "analysis/model/exploration/partial_fences.hpp"
#include "analysis/model/exploration/tickets.hpp"

namespace dogcat::exploration {

// What a series of executions varies. A read that is not varied is fixed: it takes the latest write.
struct Plan {
  Origins varied = 0;
  Origins suspects = 0;
  Origins keeps_rounds = 0;  // polls whose failed rounds cannot be left out
  bool tears = false;
  bool skips_like_sources = true;  // see polling.hpp
  int repeat_bound = 2;            // how often a varied read may return the same value again
  bool takes_shortcuts = true;
  bool is_kind = false;            // where the manual is silent, things are taken to be ordered
  bool dependents_overlap = true;  // which is allowed, and never promised
  // If set, choices are drawn at random, and this is the chance of any but the latest write.
  std::optional<double> staleness;
};

// What executions have shown to be missing from their plan.
struct Lessons {
  Origins must_vary = 0;
  Origins suspects = 0;
  Origins keeps_rounds = 0;
  Origins contended = 0;   // fixed reads that could have taken another write
  Origins in_outcome = 0;  // those of them that an outcome depends on
  bool could_tear = false;
  bool outcome_could_tear = false;
  bool needs_every_source = false;
  std::map<const Instruction*, int> piece_bytes;  // for a copy: those of an access that races with it
  bool has_new_piece = false;
  bool met_bound = false;
  bool met_nan = false;
  bool steered_by_clock = false;
  bool met_undefined = false;
  std::set<Outcome> defined;                // of executions with nothing undefined
  std::set<std::string_view> gaps;          // why a violation may have been missed
  std::set<std::string_view> outcome_gaps;  // why only an outcome may
};

struct Promise {
  int read = 0;  // in the log
  ReadOption option;
  int write = -1;
  std::vector<std::pair<const Operation*, Moment>> acquires;  // of the reader, which may make it synchronize
};

// A promise that a read could have been made, if the execution that shows it turns out to be sound.
struct PromiseOffer {
  int decision = 0;
  std::uint64_t read = 0;  // as suspects' bits
  std::uint64_t depends_on = 0;
  ReadOption option;
};

// Where threads have seen some asynchronous accesses end.
struct Completion {
  int lane = 0;  // that set them to work
  std::vector<Moment> seen;
  std::vector<Moment> known;  // where it is over, whether or not that orders anything
  std::vector<int> with;      // the phases of mbarriers, whose ends show it too
};

struct RacingPairs {
  RaceKind kind = RaceKind::plain;
  std::vector<std::pair<int, int>> examples;
  std::int64_t count = 0;
};

struct Run {
  Run(const WorkloadCode& workload_code, model::Budget& steps) : code{workload_code}, budget{steps} {}

  void reset();
  void make_ready(int lane);
  [[nodiscard]] int new_completion(int lane);
  void fault(int lane, Fault::Kind kind, std::string what);
  // Something undefined, after which the thread goes on.
  void misuse(LanePosition at, const std::string& what);
  void misuse(int lane, const std::string& what) { misuse({lane, point(lane).instruction}, what); }
  // Asked wherever the manual does not say whether something is ordered.
  [[nodiscard]] bool reads_kindly() const {
    met_silence = true;
    return plan.is_kind;
  }

  [[nodiscard]] const CodePoint& point(int lane) const { return code.code_of(lane).points[lanes[lane].own.pc]; }
  [[nodiscard]] const Record& write(const History& history, int index) const { return log[history.writes[index]]; }
  [[nodiscard]] bool precedes(const Record& earlier, const Moment& later) const {
    if (earlier.completion >= 0 || earlier.phase >= 0) return is_over(earlier, later);
    if (later.proxy_clock >= 0) return clocks.holds(later.proxy_clock, earlier.moment);
    return clocks.reaches(earlier.moment, later) || (!late_edges.empty() && reaches_late(earlier.moment, later)) ||
           partial_fences.order(earlier, later);
  }
  // The search then begins again with them varied. Until it has, what they tell of time is missing.
  [[nodiscard]] bool were_polls_fixed() const {
    return (totals.in_control & totals.contended & read_origins & ~plan.varied) != 0;
  }
  // Of a copy's access, or the end of a phase.
  [[nodiscard]] bool is_over(const Record& earlier, const Moment& later) const;
  [[nodiscard]] bool is_complete(int completion, const Moment& later) const;

  // These follow time: threads that meet, and values that pass, whether or not they order memory.
  [[nodiscard]] bool has_happened(const Moment& earlier, const Moment& later) const {
    return clocks.reaches(earlier, later) || clocks.holds(later.past, earlier);
  }
  [[nodiscard]] bool has_happened(const Record& earlier, const Moment& later) const;
  [[nodiscard]] bool has_landed(int completion, const Moment& later) const;
  [[nodiscard]] int joined_past(int past, std::span<const Moment> moments);

  [[nodiscard]] bool reaches_late(const Moment& earlier, const Moment& later) const;
  // A history's first value is morally strong with nothing.
  [[nodiscard]] bool morally_strong(const Record& one, const Record& other) const {
    if (one.operation == nullptr || other.operation == nullptr) return false;
    // Scopes decide what an mbarrier passes on, but never whether its own updates are seen.
    if (one.operation->on_mbarrier && other.operation->on_mbarrier && one.operation->strong &&
        other.operation->strong) {
      return true;
    }
    return code.morally_strong(*one.operation, one.lane(), *other.operation, other.lane());
  }
  // Whether the record is a read that observes its source (§8.9.2).
  [[nodiscard]] bool observes_source(const Record& read) const {
    return read.source >= 0 && morally_strong(read, write(*read.history, read.source));
  }

  const WorkloadCode& code;
  model::Budget& budget;
  Plan plan;
  Lessons lessons;
  mutable bool met_silence = false;
  std::vector<Decision> decisions;
  std::mt19937_64 random{1};
  Memory memory{code};
  PrivateState rehearsal_state;
  std::unordered_map<std::uint64_t, std::pair<Sequels, Origins>> known_sequels;  // with what steered the rehearsals

  std::int64_t number = 0;
  std::vector<LaneState> lanes;
  std::deque<int> ready;
  std::deque<Record> log;
  VectorClocks clocks;
  ReadSets read_sets;
  Meetings meetings{*this};
  Mbarriers mbarriers{*this};
  Grids grids{*this};
  PartialFences partial_fences{*this};
  Tickets tickets{*this};
  std::vector<Completion> completions;
  std::vector<ReleaseHead> release_heads;
  std::vector<std::vector<int>> torn_sources;
  std::vector<Promise> promises;
  std::vector<PromiseOffer> offers;
  std::vector<std::pair<int, int>> futile_writes;  // a decision, and a later write that its poll would take in vain
  // From a release to the acquire of a promised read. Known only at the end, and so in no clock.
  std::vector<std::pair<Moment, Moment>> late_edges;
  std::vector<History*> contended_histories;
  std::vector<int> sc_fences;
  std::vector<int> observations;  // varied reads that observe another thread's write
  std::map<std::pair<const Instruction*, const Instruction*>, RacingPairs> races;
  std::vector<Fault> faults;
  std::map<std::uint64_t, int> last_of_kind;  // of the interchangeable threads

  struct Totals {
    int decisions = 0;
    int suspects = 0;
    Origins contended = 0;
    Origins in_control = 0;
    Origins acquired = 0;
    bool read_latest = true;
    bool skipped_sources = false;
    bool abandoned = false;
    bool is_undefined = false;
    bool has_loose_phase = false;  // other schedules would count an mbarrier's phases otherwise
  } totals;
};

}  // namespace dogcat::exploration
