// collector.hpp: holds candidate executions against the axioms, and records what the consistent ones show.
#pragma once

#include "analysis/model/axioms/orders.hpp"
#include "analysis/model/findings.hpp"
#include "analysis/model/search/candidate.hpp"

namespace dogcat::model {

class Collector {
 public:
  Collector(const Program& program, Depth depth, Findings& findings, Budget& budget)
      : depth_{depth}, untyped_{is_untyped(program)}, findings_{findings}, budget_{budget} {}

  void visit(const Candidate& candidate);

  // Some consistent execution went past the loop bound, or past the limit on events.
  [[nodiscard]] bool met_bound() const { return met_bound_; }

 private:
  // What an execution adds to the findings. Under part of a Fence-SC order, a bound on what its completions add.
  struct Additions {
    std::vector<Outcome> outcomes;
    std::vector<Pattern> patterns;
    std::vector<std::pair<int, int>> races;  // of events
    std::set<BlindSpin> blind_spins;
    bool hang = false;
    bool bound = false;
    [[nodiscard]] bool any() const {
      return !outcomes.empty() || !patterns.empty() || !races.empty() || !blind_spins.empty() || hang || bound;
    }
  };

  [[nodiscard]] std::vector<Survivors> endings_of(const Execution& execution, const Causality& causality);
  [[nodiscard]] Additions additions_of(const Candidate& candidate, const Causality& causality);
  void find_outcomes(const Candidate& candidate, const std::vector<EventSet>& last_writes, Additions& additions);
  void find_whole_outcomes(const Candidate& candidate, std::vector<EventSet> last_writes, Additions& additions);
  void find_in_pattern(Pattern pattern, Additions& additions);
  void find_races(const Execution& execution, const Causality& causality, Additions& additions) const;
  [[nodiscard]] bool hangs(const Candidate& candidate, const Causality& causality);
  [[nodiscard]] std::set<BlindSpin> new_blind_spins(const Candidate& candidate, const Causality& causality);
  void record(const Candidate& candidate, Additions additions);
  void record_race(const PlacedOperation& one, const PlacedOperation& other);

  Depth depth_;
  bool untyped_;
  Findings& findings_;
  Budget& budget_;
  bool met_bound_ = false;
};

}  // namespace dogcat::model
