// enumeration.hpp: generates the candidate executions of a test, each once, by choosing a source for every read.
#pragma once

#include <functional>

#include "analysis/model/budget.hpp"
#include "analysis/model/dependencies.hpp"
#include "analysis/model/search/candidate.hpp"

namespace dogcat::model {

struct EnumerationOptions {
  int loop_bound = 1;
  bool tear = false;                 // also let a read mix the bytes of several writes within one cell
  bool prune = true;                 // drop a prefix that already breaks an axiom
  const Guesses* guesses = nullptr;  // these reads take a value at once, and must later find a write of it
};

class Enumeration {
 public:
  // Gets candidates in which every read has its source, and every thread has finished or can go no further.
  // Returns whether to go on.
  using Visitor = std::function<bool(const Candidate&)>;

  Enumeration(const Program& program, EnumerationOptions options, Budget& budget, Calculator& calculator)
      : program_{program}, options_{options}, budget_{budget}, calculator_{calculator} {}

  // Throws OutOfBudget.
  void run(const Visitor& visit);

  [[nodiscard]] bool could_tear() const { return could_tear_; }
  // A class of torn values was too large to follow each member through arithmetic or a store.
  [[nodiscard]] bool sampled() const { return sampled_; }
  // The loop bound kept a thread from a write that some read might have taken.
  [[nodiscard]] bool starved() const { return starved_; }

 private:
  void explore(Candidate candidate, int changed_region);
  void explore_fork(const Candidate& candidate, const Fork& fork, int changed_region);
  bool explore_guesses(const Candidate& candidate, int changed_region);
  void explore_sources(const Candidate& candidate, int read, EventSet offered);
  void explore_torn_sources(const Candidate& candidate, int read, EventSet chosen, EventSet rest);
  void read_from(Candidate candidate, int read, EventSet sources);
  [[nodiscard]] bool breaks_an_axiom(const Candidate& candidate, int region);

  const Program& program_;
  EnumerationOptions options_;
  Budget& budget_;
  Calculator& calculator_;
  const Visitor* visit_ = nullptr;
  bool stopped_ = false;
  bool could_tear_ = false;
  bool sampled_ = false;
  bool starved_ = false;
};

// The outcomes of a finished candidate, given for each observed cell, in order, the writes that its bytes come from.
[[nodiscard]] Pattern final_values(const Candidate& candidate, std::span<const EventSet> last_writes);

}  // namespace dogcat::model
