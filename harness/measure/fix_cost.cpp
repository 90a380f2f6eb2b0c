#include "harness/measure/fix_cost.hpp"

#include <algorithm>
#include <memory>

#include "analysis/grading/judge.hpp"
#include "litmus/support/error.hpp"

namespace dogcat {
namespace {

struct Contestant {
  std::unique_ptr<Executable> executable;
  std::vector<double> rates;
  std::string problem = "every launch was voided";
};

std::unique_ptr<Executable> prepared(Backend& backend, const Test& test) {
  if (test.is_compiled()) {
    const Judge judge{test};
    if (judge.may_deadlock() || judge.may_fault()) throw Unsupported{"it may deadlock or fault"};
  }
  return backend.prepare(test, [](const Outcome&) { return false; });
}

// Launch 0 only warms up.
void launch(Contestant& contestant, int number, Seconds time) {
  const auto start = std::chrono::steady_clock::now();
  // A whole kernel is stressed by default, which would drown the cost of a fence.
  const StressSettings calm{{"delay_percent", 0}, {"warm_percent", 0}, {"queue_percent", 0}, {"apart_percent", 0}};
  const Sample sample =
      contestant.executable->run({.stress = calm, .seed = static_cast<std::uint64_t>(number) + 1, .time = time});
  const Seconds taken = std::chrono::steady_clock::now() - start;
  if (number > 0 && sample.iterations > 0) {
    contestant.rates.push_back(static_cast<double>(sample.iterations) / taken.count());
  }
}

Speed speed_of(Contestant& contestant) {
  std::vector<double>& rates = contestant.rates;
  if (rates.empty()) return {.problem = contestant.problem};
  std::sort(rates.begin(), rates.end());
  return {rates[rates.size() / 2], rates.front(), rates.back()};
}

}  // namespace

std::vector<Speed> measure_speeds(Backend& backend, std::span<const Test> tests, Seconds launch_time) {
  std::vector<Contestant> contestants(tests.size());
  for (int number = 0; number <= speed_launches; ++number) {
    for (std::size_t index = 0; index < tests.size(); ++index) {
      Contestant& contestant = contestants[index];
      try {
        if (number == 0) contestant.executable = prepared(backend, tests[index]);
        if (contestant.executable) launch(contestant, number, launch_time);
      } catch (const Unsupported& error) {
        contestant = {.problem = error.what()};
      }
    }
  }
  std::vector<Speed> speeds;
  speeds.reserve(contestants.size());
  for (Contestant& contestant : contestants) speeds.push_back(speed_of(contestant));
  return speeds;
}

}  // namespace dogcat
