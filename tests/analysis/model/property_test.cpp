#include <gmock/gmock.h>

#include <random>
#include <set>

#include "analysis/explain/explanation.hpp"
#include "analysis/fix/strengthen.hpp"
#include "analysis/model/search/collector.hpp"
#include "analysis/model/search/enumeration.hpp"
#include "analysis/model/sequential/interleavings.hpp"
#include "litmus/mutate/weaken.hpp"
#include "litmus/syntax/printer.hpp"
#include "random_program.hpp"

namespace dogcat::model {
namespace {

const unsigned programs = 4 * random_program_count();

// Shares nothing with the checker.
class NaiveInterleaver {
 public:
  explicit NaiveInterleaver(const dogcat::Test& test) : test_{test} {
    State start{.next = std::vector<std::size_t>(test.threads.size()), .memory = std::vector<Value>(2)};
    start.registers.assign(test.threads.size(), std::vector<Value>(2));
    start.arrived.resize(test.threads.size());
    visit(start);
  }

  std::set<Outcome> outcomes;

 private:
  struct State {
    std::vector<std::size_t> next;
    std::vector<Value> memory;
    std::vector<std::vector<Value>> registers;
    std::vector<std::set<int>> arrived;  // the barriers that each thread has reached
    auto operator<=>(const State&) const = default;
  };

  void visit(const State& state) {
    if (!seen_.insert(state).second) return;
    bool finished = true;
    for (std::size_t thread = 0; thread < state.next.size(); ++thread) {
      if (state.next[thread] == test_.threads[thread].code.size()) continue;
      finished = false;
      const Instruction& step = test_.threads[thread].code[state.next[thread]];
      visit(step.is_barrier() ? after_barrier(state, thread, step) : after_step(state, thread));
    }
    if (!finished) return;
    Outcome outcome;
    for (const Observable& one : observables(test_)) {
      outcome.values.push_back(one.is_register() ? state.registers[one.thread][one.index] : state.memory[one.index]);
    }
    outcomes.insert(outcome);
  }

  [[nodiscard]] State after_barrier(State state, std::size_t thread, const Instruction& barrier) const {
    state.arrived[thread].insert(barrier.barrier);
    const auto is_same = [&](const Instruction& one) { return one.is_barrier() && one.barrier == barrier.barrier; };
    const Placement& here = test_.threads[thread].placement;
    for (std::size_t other = 0; other < state.next.size() && barrier.opcode == Opcode::barrier_sync; ++other) {
      const Thread& peer = test_.threads[other];
      const bool takes_part = peer.placement.cta == here.cta && peer.placement.gpu == here.gpu &&
                              std::any_of(peer.code.begin(), peer.code.end(), is_same);
      if (takes_part && !state.arrived[other].contains(barrier.barrier)) return state;
    }
    ++state.next[thread];
    return state;
  }

  [[nodiscard]] State after_step(State state, std::size_t thread) const {
    const std::vector<Instruction>& code = test_.threads[thread].code;
    const Instruction& step = code[state.next[thread]++];
    const Value mask = all_ones(step.bytes());
    std::vector<Value> in;
    in.reserve(step.operands.size());
    for (const Operand& one : step.operands)
      in.push_back(mask & (one.reg < 0 ? one.constant : state.registers[thread][one.reg]));
    Value& location = state.memory[step.address.location];
    const int shift = 8 * step.address.offset;
    Value cell = (location >> shift) & mask;
    if (step.reads()) state.registers[thread][step.results[0]] = cell;
    if (step.opcode == Opcode::store || (step.updates() && step.arithmetic == Arithmetic::exch)) cell = in[0];
    if (step.updates() && step.arithmetic == Arithmetic::add) cell += in[0];
    if (step.updates() && step.arithmetic == Arithmetic::cas && cell == in[0]) cell = in[1];
    location = (location & ~(mask << shift)) | ((cell & mask) << shift);
    if (step.opcode == Opcode::branch && (in[0] == in[1]) == (step.relation == Relation::eq)) {
      const auto is_target = [&](const Instruction& one) {
        return one.opcode == Opcode::label && one.label == step.label;
      };
      state.next[thread] = std::find_if(code.begin(), code.end(), is_target) - code.begin();
    }
    return state;
  }

  const dogcat::Test& test_;
  std::set<State> seen_;
};

// The enumeration alone: where it leaves a loop or a torn value open, the exploration would spend its whole budget too.
Findings findings_of(const dogcat::Test& test, Depth depth) {
  Findings findings = enumerate_all(Program{test}, depth, essential_steps);
  findings.written.clear();  // they point into the program
  findings.written_torn.clear();
  return findings;
}

// At this depth, and short of a loop bound, the axioms alone give them.
std::set<Outcome> allowed(const dogcat::Test& test) { return findings_of(test, Depth::outcomes).allowed; }

bool includes(const std::set<Outcome>& all, const std::set<Outcome>& some) {
  return std::includes(all.begin(), all.end(), some.begin(), some.end());
}

dogcat::Test fully_fenced(const dogcat::Test& test) {
  dogcat::Test fenced = test;
  for (Thread& thread : fenced.threads) {
    for (Instruction step : std::exchange(thread.code, {})) {
      if (step.opcode == Opcode::fence) continue;
      if (step.accesses_memory()) {
        thread.code.push_back({.opcode = Opcode::fence, .order = Order::sc});
        step.order = Order::relaxed;
        step.scope = Scope::sys;
      }
      thread.code.push_back(step);
    }
  }
  return fenced;
}

// Memory fences order neither proxies nor a mixed-size race.
ProgramFeatures without_proxies_or_sizes(unsigned seed) {
  ProgramFeatures features = varied_features(seed);
  features.proxies = features.mixed_sizes = features.arithmetic = false;
  return features;
}

ProgramFeatures without_loops(ProgramFeatures features) {
  features.loops = features.spins = false;
  return features;
}

// What one enumeration finds, with none of the checker's later passes; nothing if it takes too long.
std::optional<Findings> enumerated(const Program& program, EnumerationOptions options) {
  Findings findings;
  Calculator calculator;
  Budget budget{optional_steps / 20};
  Collector collector{program, Depth::everything, findings, budget};
  try {
    Enumeration{program, options, budget, calculator}.run([&](const Candidate& candidate) {
      collector.visit(candidate);
      return true;
    });
  } catch (const OutOfBudget&) {
    return std::nullopt;
  }
  findings.complete = !collector.met_bound();
  return findings;
}

bool covers_torn_values(const Findings& all, const Findings& some) {
  return std::all_of(some.torn.begin(), some.torn.end(), [&](const Pattern& pattern) {
    return std::any_of(all.torn.begin(), all.torn.end(),
                       [&](const Pattern& known) { return model::includes(known, pattern); });
  });
}

// Unrolling such a loop takes the checker's whole budget, and so as long as a hundred other programs.
bool has_busy_loop(const dogcat::Test& test) {
  const Program program{test};
  if (!program.has_loops) return false;
  const std::optional<Findings> findings = enumerated(program, {.loop_bound = 3});
  return !findings || !findings->complete;
}

TEST(ModelProperty, PruningChangesNoFinding) {
  unsigned compared = 0;
  for (unsigned seed = 0; seed < programs; ++seed) {
    const auto test = RandomProgram{seed, varied_features(seed)}.make();
    const Program program{test};
    const bool tear = varied_features(seed).mixed_sizes;
    const std::optional<Findings> pruned = enumerated(program, {.tear = tear});
    const std::optional<Findings> full = enumerated(program, {.tear = tear, .prune = false});
    if (!pruned || !full) continue;
    ++compared;
    SCOPED_TRACE(print_test(test));
    EXPECT_EQ(pruned->silence.empty(), full->silence.empty());
    EXPECT_EQ(pruned->races, full->races);
    if (!full->silence.empty()) continue;  // outcomes are no longer collected from then on
    EXPECT_TRUE(pruned->allowed == full->allowed);
    EXPECT_TRUE(covers_torn_values(*pruned, *full) && covers_torn_values(*full, *pruned));
    EXPECT_EQ(pruned->liveness, full->liveness);
    EXPECT_EQ(pruned->complete, full->complete);
  }
  EXPECT_GT(compared, programs * 4 / 5);
}

TEST(ModelProperty, SequentialOutcomesAreThoseOfANaiveInterleaver) {
  int busy_loops = 0;
  for (unsigned seed = 0; seed < programs; ++seed) {
    ProgramFeatures features = varied_features(seed);
    features.arithmetic = false;
    const auto test = RandomProgram{seed, features}.make();
    if (has_busy_loop(test) && ++busy_loops > 1) continue;
    const std::set<Outcome> expected = NaiveInterleaver{test}.outcomes;
    EXPECT_TRUE(findings_of(test, Depth::everything).sequential == expected) << print_test(test);
    EXPECT_TRUE(includes(allowed(test), expected)) << print_test(test);
  }
}

TEST(ModelProperty, FencesEverywhereLeaveOnlyInterleavingsAndTheirHangs) {
  int busy_loops = 0;
  for (unsigned seed = 0; seed < programs / 2; ++seed) {
    const auto test = fully_fenced(RandomProgram{seed, without_proxies_or_sizes(seed)}.make());
    if (has_busy_loop(test) && ++busy_loops > 1) continue;
    EXPECT_TRUE(allowed(test) == NaiveInterleaver{test}.outcomes) << print_test(test);

    Calculator calculator;
    WrittenValues written;
    const bool hangs = !interleave(Program{test}, Budget{essential_steps}, calculator, written).stuck.empty();
    EXPECT_EQ(findings_of(test, Depth::everything).liveness == Liveness::may_hang, hangs) << print_test(test);
  }
}

TEST(ModelProperty, StrengtheningNeverAddsAnOutcome) {
  for (unsigned seed = 0; seed < programs / 2; ++seed) {
    const auto test = RandomProgram{seed, without_loops(varied_features(seed))}.make();
    const Findings findings = findings_of(test, Depth::outcomes);
    if (!findings.silence.empty()) continue;
    const std::set<Outcome>& outcomes = findings.allowed;
    for (const Weakening& weaker : one_step_weakenings(test)) {
      const Findings weakened = findings_of(weaker.test, Depth::outcomes);
      if (!weakened.silence.empty() || !weakened.complete) continue;
      for (const Outcome& outcome : outcomes) {
        const auto tears_into = [&](const Pattern& pattern) { return matches(pattern, outcome.values); };
        ASSERT_TRUE(weakened.allowed.contains(outcome) || std::ranges::any_of(weakened.torn, tears_into))
            << weaker.change << '\n'
            << print_test(test);
      }
    }
    const Strengthenings options{test};
    Strength strength = options.strongest();
    std::mt19937 random{seed};
    for (int& level : strength) level = static_cast<int>(random() % (level + 1));
    EXPECT_TRUE(includes(outcomes, allowed(options.apply(strength)))) << print_test(options.apply(strength));
  }
}

TEST(ModelProperty, PrintingAndParsingRoundTrips) {
  for (unsigned seed = 0; seed < programs; ++seed) {
    const auto test = RandomProgram{seed, varied_features(seed)}.make();
    EXPECT_TRUE(parse_test(print_test(test)) == test) << print_test(test);
    const Strengthenings options{test};
    const std::string strongest = print_test(options.apply(options.strongest()));
    EXPECT_EQ(print_test(parse_test(strongest)), strongest);
  }
}

TEST(ModelProperty, EveryWeakOutcomeHasAGapAndEveryOutcomeLostToFencesAnAxiom) {
  unsigned weak_outcomes = 0;
  for (unsigned seed = 0; seed < programs / 2; ++seed) {
    const Verdicts verdicts{RandomProgram{seed, without_loops(without_proxies_or_sizes(seed))}.make()};
    const Verdicts fenced{fully_fenced(verdicts.test())};
    int tried = 0;
    for (const Outcome& outcome : verdicts.findings().allowed) {
      if (verdicts.verdict(outcome) != Verdict::weak || ++tried > 3) continue;
      ++weak_outcomes;
      EXPECT_THAT(explain_outcome(verdicts, outcome).text, testing::HasSubstr("What is missing"))
          << print_test(verdicts.test());
      EXPECT_THAT(explain_outcome(fenced, outcome).text,
                  testing::AnyOf(testing::HasSubstr("breaks the axiom"), testing::HasSubstr("holds a byte")))
          << print_test(fenced.test());
    }
  }
  EXPECT_GT(weak_outcomes, programs / 4);
}

}  // namespace
}  // namespace dogcat::model
