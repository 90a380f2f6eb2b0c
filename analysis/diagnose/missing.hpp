// missing.hpp: what is missing between two accesses that nothing orders.
#pragma once

#include <vector>

#include "analysis/diagnose/handover.hpp"
#include "analysis/model/exploration/exploration.hpp"

namespace dogcat::diagnose {

struct Disorder {
  std::vector<int> steps;       // the two accesses, and those by which the one thread's work reaches the other
  std::vector<Remark> missing;  // each at the line that lacks it; none if the accesses are ordered after all
  bool has_way = false;
};

// `one` and `other` are accesses of the timeline's trace.
[[nodiscard]] Disorder find_missing(const Narrator& narrator, const Timeline& timeline, int one, int other,
                                    exploration::RaceKind kind = exploration::RaceKind::plain);

}  // namespace dogcat::diagnose
