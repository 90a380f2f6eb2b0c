// The enumeration is the oracle: on seeded random programs, the exploration must find what it finds.
// DOGCAT_RANDOM_PROGRAMS asks for more programs, and DOGCAT_RANDOM_SEED for others.
#include <gtest/gtest.h>

#include "analysis/model/budget.hpp"
#include "analysis/model/exploration/exploration.hpp"
#include "analysis/model/findings.hpp"
#include "litmus/syntax/printer.hpp"
#include "litmus/workload/table_workload.hpp"
#include "random_program.hpp"

namespace dogcat::exploration {
namespace {

std::string listed(const std::set<Outcome>& outcomes) {
  std::string text;
  for (const Outcome& outcome : outcomes) {
    for (const Value value : outcome.values) text.append(format_value(value, {TypeKind::unsigned_int, 8})).append(" ");
    text += "\n";
  }
  return text;
}

struct ProgramKind {
  const char* name;
  ProgramFeatures features;
  double least_decided;
  std::int64_t steps = 1'000'000;
};

constexpr ProgramFeatures protocols{.protocols = true, .most_steps = 7};

class Agreement : public testing::TestWithParam<ProgramKind> {};

// Returns whether both searches were exhaustive.
bool expect_agreement(const dogcat::Test& test, bool takes_shortcuts,
                      std::int64_t steps = Agreement::GetParam().steps) {
  const model::Program program{test};
  model::Findings oracle;
  try {
    oracle = model::enumerate_all(program, model::Depth::everything, model::optional_steps);
  } catch (const model::PastLimits&) {
    return false;
  }
  if (!oracle.silence.empty()) return false;
  const Exploration found =
      explore(std::make_shared<const Workload>(table_workload(test)),
              {.tears = !model::is_untyped(program), .steps = steps, .takes_shortcuts = takes_shortcuts});
  SCOPED_TRACE(print_test(test));

  std::set<Outcome> not_allowed = found.outcomes;
  std::erase_if(not_allowed, [&](const Outcome& outcome) {
    return oracle.allowed.contains(outcome) || oracle.open.contains(outcome) ||
           std::ranges::any_of(oracle.torn,
                               [&](const model::Pattern& pattern) { return matches(pattern, outcome.values); });
  });
  // What an enumeration found before it gave up is allowed all the same.
  EXPECT_EQ(oracle.complete ? listed(not_allowed) : "", "");
  std::set<Outcome> missed = oracle.allowed;
  std::erase_if(missed, [&](const Outcome& outcome) { return found.outcomes.contains(outcome); });
  EXPECT_EQ(found.saw_every_outcome ? listed(missed) : "", "");
  std::set<Outcome> not_sequential = found.sequential;
  std::erase_if(not_sequential, [&](const Outcome& outcome) { return oracle.sequential.contains(outcome); });
  EXPECT_EQ(oracle.complete ? listed(not_sequential) : "", "");

  if ((oracle.saw_every_race || !oracle.races.empty()) && (found.saw_every_violation || !found.races.empty())) {
    EXPECT_EQ(found.races.empty(), oracle.races.empty());
  }
  if (oracle.liveness != model::Liveness::unknown && (found.saw_every_violation || found.hang)) {
    EXPECT_EQ(found.hang.has_value(), oracle.liveness == model::Liveness::may_hang);
  }
  return oracle.complete && found.saw_every_outcome;
}

// Each column twice, and nothing of the threads observed, so that they are interchangeable.
dogcat::Test with_twins(dogcat::Test test) {
  test.threads.resize(2);
  test.threads.push_back(test.threads[1]);
  std::erase_if(test.also_observed, [](const Observable& one) { return one.thread > 0; });
  test.condition = {};
  return test;
}

dogcat::Test observing_little(dogcat::Test test, unsigned seed) {
  test.also_observed = {test.also_observed[seed % test.also_observed.size()]};
  test.condition = {};
  return test;
}

TEST_P(Agreement, WithTheEnumeration) {
  const unsigned first = from_environment("DOGCAT_RANDOM_SEED", 0);
  const unsigned count = random_program_count();
  unsigned decided = 0;
  for (unsigned seed = first; seed < first + count && !HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    const dogcat::Test test = RandomProgram{seed, GetParam().features}.make();
    decided += expect_agreement(test, true) ? 1 : 0;
    if (seed % 4 == 0) expect_agreement(test, false);
    if (seed % 4 == 1) expect_agreement(with_twins(test), true);
    // Reads whose values reach no outcome stay fixed.
    if (seed % 4 >= 2) expect_agreement(observing_little(test, seed / 4), true);
  }
  RecordProperty("decided", static_cast<int>(decided));
  EXPECT_GE(decided, GetParam().least_decided * count);
}

TEST(RandomPrograms, WithRareShapesAgree) {
  const auto looping = [](unsigned seed) { return RandomProgram{seed, {.loops = true}}.make(); };
  const auto spinning = [](unsigned seed) { return RandomProgram{seed, {.spins = true}}.make(); };
  const auto meeting = [](unsigned seed) { return RandomProgram{seed, {.spins = true, .barriers = true}}.make(); };
  const auto protocol = [](unsigned seed) { return RandomProgram{seed, protocols}.make(); };
  const auto protocol_with_barriers = [](unsigned seed) {
    return RandomProgram{seed, {.barriers = true, .protocols = true, .most_steps = protocols.most_steps}}.make();
  };
  const auto mixed = [](unsigned seed) { return RandomProgram{seed, {.barriers = true, .mixed_sizes = true}}.make(); };
  const std::vector<std::pair<dogcat::Test, const char*>> rows{
      {looping(900'545), "a hang whose last rounds hold a read that steers nothing"},
      {spinning(901'178), "a poll by a compare-and-swap that writes what it read, and so can undo a plain store"},
      {looping(6728), "the same in a longer loop"},
      {with_twins(looping(5093)), "such a poll races with a plain load"},
      {spinning(22711), "but not with one behind the update that ends it"},
      {spinning(7121), "a plain store does not hide the value before it from a compare-and-swap"},
      {spinning(5300), "two updates change places, though the later acquires from the earlier"},
      {looping(7796), "or though the later fails its comparison"},
      {looping(7990), "the same, with a load that is overtaken too"},
      {spinning(34568), "an update that writes what it read looks like the first round of the spin after it"},
      {spinning(33262), "two writes end a spin alike, but only one depends on a read"},
      {spinning(44966), "a spin changes nothing only because of a value that was read before it"},
      {spinning(47016), "the same with a compare-and-swap"},
      {mixed(44356), "an observed write races with no size"},
      {mixed(45230), "a racing write that was read in another size hides those before it"},
      {mixed(46045), "the same, where it is an exchange"},
      {meeting(22232), "a racing write ends a spin, and orders less"},
      {meeting(708'316), "an update that looks like a failed round must come before the write that ends the spin"},
      {meeting(606'378), "the same, where it ends a spin of its own"},
      {meeting(606'667), "the same, where a load spins after it"},
      {looping(710'141), "the same, where the loop holds both"},
      {protocol(1126), "a spin reads a value that the failed compare-and-swap before it could not have taken"},
      {protocol(1722), "the same, with data behind the flag"},
      {protocol(2301), "a load looks like a failed round, and an update follows it"},
      {protocol(5768), "each value alone keeps a thread in one of its spins, but together they let it through"},
      {observing_little(protocol(21'114), 21'114 / 4), "a spin ends only if the thread's own update came first"},
      {protocol(33'684), "of two spins in a row, the first matters only for a value that is written later"},
      {protocol(43'815), "the same, with exchanges"},
      {protocol_with_barriers(102'213), "that later value keeps the first spinning for good"},
      {protocol_with_barriers(108'073), "a store made earlier comes later in coherence order, and ends a spin"},
      {protocol(32'634), "a compare-and-swap slips in before a store, and another reads it"},
      {protocol_with_barriers(100'930), "the same, read by an exchange"},
      {protocol(61'866), "a load and the update after it both read a write that is yet to come"},
      {spinning(901'463), "an update between two spins writes what it read, over a racing store"},
      {RandomProgram{906'910, {.arithmetic = true}}.make(),
       "a read of writes that agree has its place in an interleaving"},
      {meeting(611'337), "a spin can miss its value for good, though its ending leads to a later write"}};
  for (const auto& [test, why] : rows) {
    SCOPED_TRACE(why);
    expect_agreement(test, true, 30'000'000);
  }
}

INSTANTIATE_TEST_SUITE_P(
    Exploration, Agreement,
    testing::Values(ProgramKind{"plain", {}, 0.8}, ProgramKind{"arithmetic", {.arithmetic = true}, 0.8, 5'000'000},
                    ProgramKind{"spins", {.spins = true}, 0.7}, ProgramKind{"loops", {.loops = true}, 0.5},
                    ProgramKind{"barriers", {.spins = true, .barriers = true}, 0.7},
                    ProgramKind{"clusters", {.clusters = true, .most_threads = 4, .most_steps = 7}, 0.7},
                    ProgramKind{"protocols", protocols, 0.7},
                    ProgramKind{"sizes", {.barriers = true, .mixed_sizes = true}, 0.2}),
    [](const auto& kind) { return kind.param.name; });

}  // namespace
}  // namespace dogcat::exploration
