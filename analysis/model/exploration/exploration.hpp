// exploration.hpp: the search for kernel sizes. It runs a workload's threads on concrete values, again and again, and
// varies only the reads that are in a race with a write and whose values matter. docs/search.md describes it.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "analysis/model/exploration/trace.hpp"
#include "litmus/ir/outcome.hpp"

namespace dogcat::exploration {

enum class RaceKind : std::uint8_t {
  plain,
  mixed_size,       // the accesses overlap only in part (§8.7.2)
  read_only_cache,  // one is an ld.global.nc, of data that its own launch writes (§8.1)
  in_flight,        // one is of a copy that may not have ended, which is undefined (§9.7.10.28.1)
  early_grid,       // one is of a dependent grid that has not waited for the other's
  unspecified,      // the manual does not say whether the two are ordered
};

// All the races between two instructions. `first` and `second` are one of them, as accesses of the trace.
struct DataRace {
  RaceKind kind = RaceKind::plain;
  std::shared_ptr<const Trace> trace;
  int first = 0;
  int second = 0;
  std::int64_t count = 0;  // pairs of accesses in that execution
};

struct Hang {
  std::shared_ptr<const Trace> trace;
  std::vector<LanePosition> stuck;  // those that spin first, then those that wait at a barrier
  int spinning = 0;
  bool has_unstarted_dependent = false;
  std::map<int, std::string> awaited;  // by lane: what its mbarrier lacks
};

struct Fault {
  enum class Kind : std::uint8_t { trap, out_of_bounds, misaligned, undefined };
  Kind kind = Kind::trap;
  LanePosition where;
  std::string what;  // "reads 4 bytes at in[192], and `in` has 768 bytes"
  std::shared_ptr<const Trace> trace;
};

struct Request {
  std::function<bool(const Outcome&)> is_target;  // once one is found, the others are sought only briefly
  bool tears = true;                              // false for untyped cells, which have no bytes to speak of
  bool stops_at_violation = false;                // likewise after a race, a hang or a fault
  bool stops_at_target = false;                   // at once, for a caller that asks nothing else
  bool lists_no_more = false;                     // at once, after the target or a violation that it stops at
  std::int64_t steps = 120'000'000;
  // Off, every read is varied and the axioms judge each: far slower, with the same answers.
  bool takes_shortcuts = true;
};

// What is listed can happen. The two flags say whether nothing else can.
struct Exploration {
  std::shared_ptr<const Workload> workload;  // which the traces point into
  std::set<Outcome> outcomes;
  std::set<Outcome> sequential;  // those for which an interleaving was found
  // Each execution that was found to give one of these does something undefined with a copy, an mbarrier or a grid.
  std::set<Outcome> undefined;
  std::set<Outcome> open;  // further outcomes, which turn on an unspecified race
  std::optional<Outcome> target;
  std::shared_ptr<const Trace> target_trace;
  std::vector<DataRace> races;
  std::optional<Hang> hang;
  std::vector<Fault> faults;

  bool saw_every_violation = false;  // if there is a race, a hang or a fault, one of its kind is listed
  bool saw_every_outcome = false;
  bool met_unusual_float = false;  // an outcome rests on a NaN's payload, which hardware may give otherwise
  bool steered_by_clock = false;
  bool can_wait = true;  // the code has a loop or a barrier
  // Some wait ends only if a read sees a write that it is not morally strong with, which nothing promises.
  std::vector<LanePosition> unpromised_waits;
  std::set<std::string> caveats;
  std::int64_t executions = 0;
  std::int64_t steps = 0;
};

// Throws Unsupported if a thread reaches an instruction that has no meaning here.
[[nodiscard]] Exploration explore(const std::shared_ptr<const Workload>& workload, const Request& request);

}  // namespace dogcat::exploration
