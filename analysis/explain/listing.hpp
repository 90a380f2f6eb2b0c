// listing.hpp: an execution as lines of text, barriers included.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "analysis/model/search/witness.hpp"

namespace dogcat::model {

// The events in an order in which each read sees the latest write. Nothing if there is none. Throws OutOfBudget.
[[nodiscard]] std::optional<std::vector<int>> find_turns(const Scenario& scenario, Budget& budget);

[[nodiscard]] std::string list_in_turns(const Scenario& scenario, const std::vector<int>& turns);
[[nodiscard]] std::string list_by_thread(const Scenario& scenario);

}  // namespace dogcat::model
