#include "analysis/grading/exposure.hpp"

#include <algorithm>
#include <map>
#include <tuple>

#include "analysis/grading/controls.hpp"
#include "litmus/ir/any_instruction.hpp"
#include "litmus/ir/flow_graph.hpp"

namespace dogcat {
namespace {

// A poll that is plain or too narrowly scoped may spin on a stale copy for ever.
bool could_hang(const Test& test, const std::vector<Edit>& edits) {
  if (test.about_compiler) return false;
  return std::any_of(edits.begin(), edits.end(), [&](const Edit& edit) {
    const Thread& thread = test.threads[edit.site.thread];
    if (!instruction_at(test, edit.site).reads() || !FlowGraph{thread.code}.in_loop(static_cast<int>(edit.site.index)))
      return false;
    const auto* scope = std::get_if<ChangeScope>(&edit.change);
    if (scope == nullptr) return edit.change == Mutation{ChangeOrder{Order::weak}};
    return std::any_of(test.threads.begin(), test.threads.end(),
                       [&](const Thread& other) { return !reaches(scope->scope, thread.placement, other.placement); });
  });
}

bool could_show_failure(const Test& test, const Judge& judge, const Test& struck) {
  const Judge weaker{struck};
  if (weaker.may_fault()) return false;  // it would not be run
  // A claim that the model does not back is about tearing, which no order or scope bears on.
  const bool splits = any_instruction(struck, [](const Instruction& step) { return step.split; }) ||
                      sites_of(struck).size() > sites_of(test).size();
  if (needs_control(test, judge) && weaker.target_allowed() != false && (splits || judge.target_allowed() == false))
    return true;
  const std::vector<Outcome> outcomes = weaker.allowed_outcomes();
  return std::any_of(outcomes.begin(), outcomes.end(),
                     [&](const Outcome& outcome) { return judge.grade(outcome).verdict == Verdict::forbidden; });
}

struct StruckTest {
  // Lower is likelier: a dog and a cat show any tear and a spin any stale cache, a claim has a control to find its
  // stress, few threads meet more often than many, and a plain load is the one that a cache may serve.
  std::tuple<bool, bool, std::size_t, bool, bool, std::size_t> rank;
  std::size_t test;
  bool hangs;
};

StruckTest ranked(const Fault& fault, const Test& test, std::size_t index, const std::vector<Edit>& edits) {
  const bool hangs = could_hang(test, edits);
  const bool plain_load = any_instruction(
      test, [](const Instruction& step) { return step.opcode == Opcode::load && step.order == Order::weak; });
  const bool made_for_it = fault.bytes ? is_about_tearing(test) : hangs && fault.order <= Order::relaxed;
  return {{!made_for_it, test.quantifier == Quantifier::exists, test.threads.size(), !plain_load,
           test.spelling != Spelling::ptx, sites_of(test).size()},
          index,
          hangs};
}

}  // namespace

std::vector<Exposure> find_exposures(std::span<const Fault> faults, std::span<const Test> tests,
                                     std::size_t most_tests) {
  std::map<std::size_t, Judge> judges;
  const auto could_fail = [&](const Fault& fault, std::size_t index) {
    const Test& test = tests[index];
    const Judge& judge = judges.try_emplace(index, test).first->second;
    // Past the checker's limits, only a run can tell.
    return judge.answer() == Answer::unchecked ||
           could_show_failure(test, judge, with_fault(fault, test, test.spelling));
  };
  std::vector<Exposure> exposures;
  exposures.reserve(faults.size());
  for (const Fault& fault : faults) {
    std::vector<StruckTest> struck;
    for (std::size_t index = 0; index < tests.size(); ++index) {
      const std::vector<Edit> edits = edits_of(fault, tests[index], tests[index].spelling);
      if (!edits.empty()) struck.push_back(ranked(fault, tests[index], index, edits));
    }
    std::stable_sort(struck.begin(), struck.end(), [](const auto& a, const auto& b) { return a.rank < b.rank; });
    Exposure& exposure = exposures.emplace_back(Exposure{.struck = struck.size()});
    for (const StruckTest& each : struck) {
      if (exposure.tests.size() == most_tests) break;
      if (each.hangs || could_fail(fault, each.test)) exposure.tests.push_back(each.test);
    }
  }
  return exposures;
}

}  // namespace dogcat
