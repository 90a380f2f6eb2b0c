// interleavings.hpp: what a test does when whole instructions take turns. Loops need no bound, as states repeat.
#pragma once

#include <set>
#include <vector>

#include "analysis/model/budget.hpp"
#include "analysis/model/findings.hpp"

namespace dogcat::model {

struct Interleavings {
  std::set<Outcome> outcomes;
  std::vector<int> stuck;  // if a fair interleaving never ends: the sites of the threads that do not
  bool complete = true;    // false if the budget ran out
};

[[nodiscard]] Interleavings interleave(const Program& program, Budget budget, Calculator& calculator,
                                       WrittenValues& written);

}  // namespace dogcat::model
