#include <gmock/gmock.h>

#include <random>
#include <set>

#include "analysis/explain/explanation.hpp"
#include "analysis/fix/strengthen.hpp"
#include "analysis/model/sequential/interleavings.hpp"
#include "litmus/mutate/weaken.hpp"
#include "litmus/syntax/printer.hpp"
#include "sketch.hpp"

namespace dogcat::model {
namespace {

constexpr unsigned programs = 400;

// Two or three threads of a few instructions on x and y, with all registers and both locations observed.
class RandomProgram {
 public:
  RandomProgram(unsigned seed, bool loops) : random_{seed}, loops_{loops} {}

  dogcat::Test make() {
    Sketch sketch{.init = "x = 0; y = 0;", .condition = "locations [x; y"};
    const int threads = 2 + below(2);
    for (int thread = 0; thread < threads; ++thread) {
      const std::string name = "P" + std::to_string(thread);
      sketch.init.append(name).append(":r0 = 0; ").append(name).append(":r1 = 0; ");
      sketch.condition.append("; ").append(name).append(":r0; ").append(name).append(":r1");
      std::string code = pick({"cta 0>", "cta 1>"}) + "TOP:;";
      for (int count = 1 + below(5 - threads + 1); count > 0; --count) code += instruction() + ";";
      sketch.threads.push_back(code + "END:");
    }
    sketch.condition += "]\nexists (P0:r0 == 1 /\\ P1:r0 == 0)";
    return sketch.parse();
  }

 private:
  int below(int limit) { return static_cast<int>(random_() % limit); }
  std::string pick(const std::vector<std::string>& choices) { return choices[random_() % choices.size()]; }

  std::string instruction() {
    const std::string scope = pick({".cta", ".gpu", ".gpu"});
    const std::string reg = pick({" r0", " r1"});
    const std::string location = pick({" x", " y"});
    const std::string value = pick({" 1", " 2", " 0", " r0"});
    const std::string branch = pick({"; beq", "; bne"}) + reg + ", 0, ";
    const std::string tail = pick({"", "", branch + (loops_ ? "TOP" : "END")});
    const std::string order = pick({".relaxed", ".acquire", ".release", ".acq_rel"}) + scope;
    switch (below(8)) {
      case 0:
      case 1: return "ld" + pick({".weak", ".relaxed" + scope, ".acquire" + scope}) + reg + "," + location + tail;
      case 2:
      case 3: return "st" + pick({".weak", ".relaxed" + scope, ".release" + scope}) + location + "," + value;
      case 4:
        return "atom" + order + (loops_ ? ".exch" : pick({".add", ".exch"})) + reg + "," + location + "," + value +
               tail;
      case 5: return "atom" + order + ".cas" + reg + "," + location + ", 0," + value + tail;
      case 6: return "fence" + pick({".sc", ".acq_rel"}) + scope;
      default: return "ld.weak" + reg + "," + location + "; st.weak" + pick({" x", " y"}) + ", 1";
    }
  }

  std::mt19937 random_;
  bool loops_;
};

// Shares nothing with the checker.
class NaiveInterleaver {
 public:
  explicit NaiveInterleaver(const dogcat::Test& test) : test_{test} {
    State start{.next = std::vector<std::size_t>(test.threads.size()), .memory = std::vector<Value>(2)};
    start.registers.assign(test.threads.size(), std::vector<Value>(2));
    visit(start);
  }

  std::set<Outcome> outcomes;

 private:
  struct State {
    std::vector<std::size_t> next;
    std::vector<Value> memory;
    std::vector<std::vector<Value>> registers;
    auto operator<=>(const State&) const = default;
  };

  void visit(const State& state) {
    if (!seen_.insert(state).second) return;
    bool finished = true;
    for (std::size_t thread = 0; thread < state.next.size(); ++thread) {
      if (state.next[thread] == test_.threads[thread].code.size()) continue;
      finished = false;
      visit(after_step(state, thread));
    }
    if (!finished) return;
    Outcome outcome;
    for (const Observable& one : observables(test_)) {
      outcome.values.push_back(one.is_register() ? state.registers[one.thread][one.index] : state.memory[one.index]);
    }
    outcomes.insert(outcome);
  }

  [[nodiscard]] State after_step(State state, std::size_t thread) const {
    const std::vector<Instruction>& code = test_.threads[thread].code;
    const Instruction& step = code[state.next[thread]++];
    std::vector<Value> in;
    in.reserve(step.operands.size());
    for (const Operand& one : step.operands)
      in.push_back(one.reg < 0 ? one.constant : state.registers[thread][one.reg]);
    Value& cell = state.memory[step.address.location];
    if (step.reads()) state.registers[thread][step.results[0]] = cell;
    if (step.opcode == Opcode::store || (step.updates() && step.arithmetic == Arithmetic::exch)) cell = in[0];
    if (step.updates() && step.arithmetic == Arithmetic::add) cell += in[0];
    if (step.updates() && step.arithmetic == Arithmetic::cas && cell == in[0]) cell = in[1];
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

// At this depth, and short of a loop bound, the axioms alone give them.
std::set<Outcome> allowed(const dogcat::Test& test) { return Verdicts{test, Depth::outcomes}.findings().allowed; }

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

TEST(ModelProperty, SequentialOutcomesAreThoseOfANaiveInterleaver) {
  for (unsigned seed = 0; seed < programs; ++seed) {
    const auto test = RandomProgram{seed, seed % 8 == 0}.make();
    const std::set<Outcome> expected = NaiveInterleaver{test}.outcomes;
    EXPECT_TRUE(Verdicts{test}.findings().sequential == expected) << print_test(test);
    EXPECT_TRUE(includes(allowed(test), expected)) << print_test(test);
  }
}

TEST(ModelProperty, FencesEverywhereLeaveOnlyInterleavingsAndTheirHangs) {
  for (unsigned seed = 0; seed < programs / 2; ++seed) {
    const auto test = fully_fenced(RandomProgram{seed, seed % 4 == 0}.make());
    EXPECT_TRUE(allowed(test) == NaiveInterleaver{test}.outcomes) << print_test(test);

    const Verdicts verdicts{test};
    Calculator calculator;
    WrittenValues written;
    const bool hangs = !interleave(verdicts.program(), Budget{essential_steps}, calculator, written).stuck.empty();
    EXPECT_EQ(verdicts.findings().liveness == Liveness::may_hang, hangs) << print_test(test);
  }
}

TEST(ModelProperty, StrengtheningNeverAddsAnOutcome) {
  for (unsigned seed = 0; seed < programs; ++seed) {
    const auto test = RandomProgram{seed, false}.make();
    const std::set<Outcome> outcomes = allowed(test);
    for (const Weakening& weaker : one_step_weakenings(test)) {
      EXPECT_TRUE(includes(allowed(weaker.test), outcomes)) << weaker.change << '\n' << print_test(test);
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
    const auto test = RandomProgram{seed, seed % 2 == 0}.make();
    EXPECT_TRUE(parse_test(print_test(test)) == test) << print_test(test);
    const Strengthenings options{test};
    const std::string strongest = print_test(options.apply(options.strongest()));
    EXPECT_EQ(print_test(parse_test(strongest)), strongest);
  }
}

TEST(ModelProperty, EveryWeakOutcomeHasAGapAndEveryOutcomeLostToFencesAnAxiom) {
  int weak_outcomes = 0;
  for (unsigned seed = 0; seed < programs / 2; ++seed) {
    const Verdicts verdicts{RandomProgram{seed, false}.make()};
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
  EXPECT_GT(weak_outcomes, 100);
}

}  // namespace
}  // namespace dogcat::model
