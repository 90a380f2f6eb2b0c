// code_usage.hpp: what running a marked workload tells about its spots and accesses.
#pragma once

#include <map>
#include <set>

#include "analysis/model/exploration/exploration.hpp"

namespace dogcat::repair {

struct SpotUse {
  std::int64_t passes = 0;
  // All the threads of each block, or warp, pass it equally often, and in one order with the barriers that they have.
  bool suits_block_barrier = false;
  bool suits_warp_barrier = false;
  std::vector<int> lanes;  // those that pass it exactly once
};

struct CodeUsage {
  std::map<int, SpotUse> spots;  // those passed in one execution
  std::map<const Instruction*, std::set<const Variable*>> variables;
  std::set<const Variable*> raced;
  std::set<const Instruction*> failed_polls;
};

[[nodiscard]] CodeUsage usage_of(const exploration::Exploration& found);

}  // namespace dogcat::repair
