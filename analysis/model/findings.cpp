#include "analysis/model/findings.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "analysis/model/dependencies.hpp"
#include "analysis/model/search/collector.hpp"
#include "analysis/model/search/enumeration.hpp"
#include "analysis/model/sequential/interleavings.hpp"
#include "litmus/ir/typing.hpp"

namespace dogcat::model {
namespace {

// Of a loop that no execution so far has taken to its bound. A read can always hope for the next round's write.
constexpr int most_unconfirmed_rounds = 6;

[[noreturn]] void refuse(const Test& test, const std::string& problem) {
  throw PastLimits{fmt::format("{}: error: {}", test.file.empty() ? test.name : test.file, problem),
                   "cut the test down to the threads and accesses that the question needs"};
}

bool mentions_hybrid(const Formula& formula) {
  return formula.kind == Formula::Kind::hybrid ||
         std::any_of(formula.children.begin(), formula.children.end(), mentions_hybrid);
}

bool all_pairs(const Program& program, const auto& holds) {
  return std::all_of(program.accesses.begin(), program.accesses.end(), [&](const PlacedOperation* one) {
    return std::all_of(program.accesses.begin(), program.accesses.end(),
                       [&](const PlacedOperation* other) { return one == other || holds(*one, *other); });
  });
}

bool reads_written_data_non_coherently(const Program& program) {
  return !all_pairs(program, [](const PlacedOperation& load, const PlacedOperation& other) {
    return load.instruction->proxy != Proxy::non_coherent || !other.instruction->writes() || !load.overlaps(other);
  });
}

// §8.7.2: even in a mixed-size race, of two overlapping atomics whose scopes include each other, one happens wholly
// before the other. If that is all there is to a test, it can only interleave.
bool is_only_overlapping_atomics(const Program& program) {
  return all_pairs(program, [&](const PlacedOperation& one, const PlacedOperation& other) {
    return one.instruction->updates() && one.instruction->elements == 1 && one.overlaps(other) &&
           one.virtual_address == other.virtual_address && program.scopes_include_each_other(one, other);
  });
}

bool all_morally_strong(const Program& program) {
  return std::all_of(program.regions.begin(), program.regions.end(), std::mem_fn(&Region::uniform));
}

// §6.4.1
bool is_misaligned(const PlacedOperation* access) {
  const Instruction& instruction = *access->instruction;
  return instruction.address.offset % (instruction.split ? instruction.type.bytes : instruction.bytes()) != 0;
}

// Sequential Consistency Per Location then speaks of all the test's accesses.
bool is_one_strong_location(const Program& program) {
  const auto is_barrier = [](const ProgramPoint& site) {
    return site.instruction != nullptr && site.instruction->is_barrier();
  };
  return program.regions.size() <= 1 && all_morally_strong(program) &&
         std::none_of(program.sites.begin(), program.sites.end(), is_barrier);
}

class Checker {
 public:
  Checker(const Program& program, Depth depth, std::int64_t steps) : program_{program}, depth_{depth}, steps_{steps} {}

  Findings run() && {
    refuse_too_many_events();
    note_wide_strong_accesses();
    if (reads_written_data_non_coherently(program_)) {
      findings_.silence = "ld.global.nc reads data that the test writes, which is outside the model (§8.1)";
    }
    if (std::any_of(program_.accesses.begin(), program_.accesses.end(), is_misaligned)) {
      findings_.silence = "an access is misaligned, which is undefined (§6.4.1)";
    }
    is_undefined_ = !findings_.silence.empty();
    Budget budget{findings_.silence.empty() ? steps_ : optional_steps};
    if (!enumerate({}, budget) && findings_.silence.empty()) {
      refuse(program_.test, "this test has too many executions for the checker");
    }
    if (depth_ == Depth::everything || met_bound_ || !findings_.silence.empty()) add_interleavings();
    if (findings_.silence.empty() && !interleavings_tell_all_) {
      raise_loop_bound();
      add_open_outcomes();
      findings_.decisive = findings_.complete;
      add_torn_executions();
      if (!is_untyped(program_)) findings_.decisive = findings_.complete;
    }
    if (!findings_.silence.empty()) keep_only_interleavings();
    settle_liveness();
    findings_.saw_every_race = findings_.silence.empty() && (!met_bound_ || all_morally_strong(program_));
    findings_.met_unusual_float = calculator_.met_unusual_float();
    return std::move(findings_);
  }

 private:
  void refuse_too_many_events() const {
    std::size_t events = 1;
    for (const ProgramPoint& site : program_.sites) events += site.operations.size();
    if (events <= max_events) return;
    refuse(program_.test,
           fmt::format("this test has {} accesses and fences, and the checker takes {}", events - 1, max_events - 1));
  }

  void note_wide_strong_accesses() {
    const auto is_weakened = [](const PlacedOperation* one) {
      return !one->strong && one->instruction->order != Order::weak;
    };
    if (std::none_of(program_.accesses.begin(), program_.accesses.end(), is_weakened)) return;
    findings_.over_approximate = true;
    findings_.caveats.emplace_back("an access in more than 4 pieces was checked as weak, which may allow too much");
  }

  // Whether the budget sufficed. What is found stays true if it does not.
  bool enumerate(EnumerationOptions options, Budget& budget) {
    const std::int64_t spent = budget.spent();
    Collector collector{program_, depth_, findings_, budget};
    Enumeration enumeration{program_, options, budget, calculator_};
    try {
      enumeration.run([&](const Candidate& candidate) {
        collector.visit(candidate);
        return true;
      });
    } catch (const OutOfBudget&) {
      findings_.steps += budget.spent() - spent;
      return false;
    }
    findings_.steps += budget.spent() - spent;
    loop_bound_ = options.loop_bound;
    met_bound_ = collector.met_bound();
    starved_ = enumeration.starved();
    could_tear_ = enumeration.could_tear();
    sampled_ = enumeration.sampled();
    return true;
  }

  void add_interleavings() {
    const bool may_stop_early = met_bound_ || !findings_.silence.empty();
    Interleavings found =
        interleave(program_, Budget{may_stop_early ? optional_steps : steps_}, calculator_, findings_.written);
    if (!found.complete && !may_stop_early)
      refuse(program_.test, "this test has too many interleavings for the checker");
    if (!found.complete) {
      findings_.caveats.emplace_back(
          "not every interleaving was tried, so a sequential outcome may be missing or weak");
    }
    findings_.sequential = std::move(found.outcomes);
    findings_.allowed.insert(findings_.sequential.begin(), findings_.sequential.end());
    if (!found.stuck.empty() && findings_.liveness != Liveness::may_hang) {
      findings_.liveness = Liveness::may_hang;
      findings_.stuck = std::move(found.stuck);
    }
    interleavings_tell_all_ =
        found.complete && !is_undefined_ &&
        (is_one_strong_location(program_) || (!findings_.silence.empty() && is_only_overlapping_atomics(program_)));
  }

  [[nodiscard]] bool needs_more_rounds() const {
    return met_bound_ ? loop_bound_ < max_events : starved_ && loop_bound_ < most_unconfirmed_rounds;
  }

  void raise_loop_bound() {
    Budget budget{optional_steps};
    while (needs_more_rounds() && findings_.silence.empty()) {
      const int next = loop_bound_ + std::max(1, loop_bound_ / 2);
      if (!enumerate({.loop_bound = next}, budget)) break;
    }
    if (!met_bound_ && starved_) {
      findings_.caveats.push_back(
          fmt::format("no execution found has over {} round{} of a loop that changes memory or counts; one in which a "
                      "read sees a write from after more rounds was not sought",
                      loop_bound_, loop_bound_ == 1 ? "" : "s"));
    }
    if (!met_bound_) return;
    // With nothing observed there is only one outcome to find.
    findings_.complete = program_.observed.empty() && !findings_.allowed.empty();
    findings_.caveats.push_back(
        fmt::format("a loop that changes memory or counts was followed for at most {} round{}; more rounds may add {}",
                    loop_bound_, loop_bound_ == 1 ? "" : "s", findings_.complete ? "races" : "outcomes and races"));
  }

  void add_open_outcomes() {
    if (!findings_.complete || !findings_.silence.empty()) return;
    const Guesses guesses = find_apparent_dependencies(program_, findings_.written);
    if (guesses.sites.empty()) return;
    Findings found{.allowed = findings_.allowed};
    Budget budget{essential_steps};
    Collector collector{program_, Depth::outcomes, found, budget};
    try {
      Enumeration{program_, {.loop_bound = loop_bound_, .guesses = &guesses}, budget, calculator_}.run(
          [&](const Candidate& candidate) {
            collector.visit(candidate);
            return true;
          });
      findings_.complete = found.silence.empty() && collector.met_bound() == met_bound_;
    } catch (const OutOfBudget&) {
      findings_.complete = false;
    }
    findings_.steps += budget.spent();
    if (!findings_.complete) findings_.caveats.emplace_back("not all that a dropped dependency allows was found");
    std::erase_if(found.allowed, [&](const Outcome& outcome) { return findings_.allowed.contains(outcome); });
    findings_.open = std::move(found.allowed);
    for (auto& [write, values] : found.written) findings_.written[write].merge(values);
  }

  void add_torn_executions() {
    if (!could_tear_) return;
    const bool met_bound = met_bound_;
    Budget budget{optional_steps};
    const bool finished = enumerate({.loop_bound = loop_bound_, .tear = true}, budget);
    if (!finished || sampled_ || (met_bound_ && !met_bound)) {
      findings_.complete = false;
      findings_.caveats.emplace_back(
          "a torn value may be stored or computed with, and only some such values were followed");
    }
    met_bound_ = met_bound || (!is_untyped(program_) && (met_bound_ || sampled_ || !finished));
  }

  void keep_only_interleavings() {
    findings_.allowed = findings_.sequential;
    findings_.torn.clear();
    findings_.decisive = findings_.complete = interleavings_tell_all_;
    if (interleavings_tell_all_) findings_.silence.clear();
  }

  [[nodiscard]] bool can_wait() const {
    return program_.has_loops ||
           std::any_of(program_.sites.begin(), program_.sites.end(), [](const ProgramPoint& site) {
             return site.instruction != nullptr && site.instruction->is_barrier();
           });
  }

  void settle_liveness() {
    if (findings_.liveness == Liveness::may_hang || depth_ != Depth::everything) return;
    const bool saw_everything = interleavings_tell_all_ || (findings_.silence.empty() && !met_bound_);
    if (saw_everything || !can_wait()) {
      findings_.liveness = Liveness::terminates;
      return;
    }
    if (findings_.silence.empty() && !program_.observed.empty()) settle_liveness_unobserved();
    if (findings_.liveness == Liveness::unknown) {
      findings_.caveats.emplace_back("no hang was found, but none could be ruled out");
    }
  }

  // Whether a loop ends does not depend on a count that only the condition reads.
  void settle_liveness_unobserved() {
    Test unobserved = program_.test;
    unobserved.condition = {};
    unobserved.filter.reset();
    unobserved.also_observed.clear();
    unobserved.outcome_names.clear();
    Findings found = enumerate_all(Program{unobserved}, Depth::everything, steps_);
    findings_.liveness = found.liveness;
    findings_.stuck = std::move(found.stuck);
    findings_.blind_spins = std::move(found.blind_spins);
  }

  const Program& program_;
  Depth depth_;
  std::int64_t steps_;
  Findings findings_;
  Calculator calculator_;
  int loop_bound_ = 0;         // of the last enumeration that finished
  bool is_undefined_ = false;  // whatever the threads do
  bool met_bound_ = false;
  bool starved_ = false;
  bool could_tear_ = false;
  bool sampled_ = false;
  bool interleavings_tell_all_ = false;
};

}  // namespace

Findings enumerate_all(const Program& program, Depth depth, std::int64_t steps) {
  return Checker{program, depth, steps}.run();
}

bool is_untyped(const Program& program) {
  const Test& test = program.test;
  return !mentions_hybrid(test.condition) && !has_types(test) &&
         std::all_of(test.locations.begin(), test.locations.end(),
                     [](const Location& location) { return location.count == 1; });
}

std::string to_string(Liveness liveness) {
  switch (liveness) {
    case Liveness::terminates: return "terminates";
    case Liveness::may_hang: return "may-hang";
    case Liveness::unknown: break;
  }
  return "unknown";
}

}  // namespace dogcat::model
