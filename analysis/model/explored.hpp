// explored.hpp: findings by way of the exploration, for code that the enumeration cannot hold.
#pragma once

#include "analysis/model/exploration/exploration.hpp"
#include "analysis/model/findings.hpp"

namespace dogcat::model {

// All but the target.
[[nodiscard]] exploration::Request exploration_request(const Program& program);

// A compiled test must have its workload. Throws Unsupported for an instruction that has no meaning there.
[[nodiscard]] Findings explore_all(const Program& program, Depth depth,
                                   std::int64_t steps = exploration::Request{}.steps);

}  // namespace dogcat::model
