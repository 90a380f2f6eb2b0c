// foreseen.hpp: the outcomes whose verdicts an exported file carries, since the checker cannot travel with it.
#pragma once

#include <set>

#include "analysis/grading/judge.hpp"
#include "kernels/emit/codebook.hpp"

namespace dogcat {

// All that the model lists or the kernel expects, and the hybrids of their values, whether allowed or not. Where
// hybrids of single bytes would be too many, they are made of larger pieces.
[[nodiscard]] std::set<Outcome> foreseen_outcomes(const Judge& judge, const Codebook& codebook);

}  // namespace dogcat
