// gaps.hpp: what a test lacks that would have ruled a weak execution out.
#pragma once

#include <string>
#include <vector>

#include "analysis/explain/diagram.hpp"
#include "analysis/model/search/witness.hpp"

namespace dogcat::model {

// Events that no interleaving can put in order, the cheapest to order first. One empty chain if only tearing makes the
// execution weak.
[[nodiscard]] std::vector<Chain> find_weak_cycles(const Witness& witness);

// One clause each: "P1's load of y is not an acquire, and no fence follows it".
[[nodiscard]] std::vector<std::string> find_gaps(const Witness& witness, const std::vector<Chain>& cycles);

}  // namespace dogcat::model
