// vacuity.hpp: tests that rule their outcome out for a reason that has nothing to do with ordering. That is a slip.
#pragma once

#include <string>

#include "analysis/model/condition.hpp"

namespace dogcat::model {

// For a test with no allowed target: "no execution finishes" or the like. Empty if the test is a real one.
[[nodiscard]] std::string why_vacuous(const Program& program, const Findings& findings, const Hybrids& hybrids,
                                      const Condition& condition);

// A location that is written and never read, named nearly like one that is read and never written. Empty if none is.
[[nodiscard]] std::string find_misspelling(const Program& program);

}  // namespace dogcat::model
