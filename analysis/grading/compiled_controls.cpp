// compiled_controls.cpp: which weakenings of compiled code can serve as its controls.
#include "analysis/grading/controls.hpp"
#include "litmus/mutate/compiled_twins.hpp"
#include "litmus/workload/compiled_workload.hpp"

namespace dogcat {

// The last twin is the weakest, and so is kept as a last resort.
std::vector<JudgedControl> choose_compiled_controls(const Test& test, const Judge& test_judge) {
  constexpr std::size_t most_single_steps = 3;
  constexpr std::size_t most_tried = 8;
  std::vector<JudgedControl> chosen;
  std::vector<CompiledTwin> twins = compiled_twins(test);
  for (std::size_t index = 0; index < twins.size(); ++index) {
    if (index + 1 < twins.size() && (chosen.size() == most_single_steps || index >= most_tried)) continue;
    Test twin = with_code(test, std::move(twins[index].code));
    // What was too much for the checker would be so again, and take as long to find out.
    Test judged = twin;
    if (!test_judge.target_allowed()) judged.workload = nullptr;
    const Judge judge{judged, true};
    const bool may_show =
        (judge.may_hang() && !twin.launches.empty()) || (twin.has_condition() && judge.target_allowed() != false);
    if (!may_show || !twin.workload || judge.may_deadlock() || judge.may_fault()) continue;
    chosen.push_back({{judge.aimed(std::move(twin)), twins[index].kind, std::move(twins[index].change)}, judge});
  }
  return chosen;
}

}  // namespace dogcat
