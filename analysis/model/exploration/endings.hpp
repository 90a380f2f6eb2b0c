// endings.hpp: the ways in which a run that has stopped can end: the outcomes that it leaves, or its hang.
#pragma once

#include <functional>
#include <optional>

#include "analysis/model/exploration/fence_order.hpp"

namespace dogcat::exploration {

// For a run whose threads all finished. Racing writes may leave several. None has been checked by is_realizable().
using OutcomeVisitor = std::function<void(const Outcome&, const Demands&)>;
void for_each_outcome(Run& run, const OutcomeVisitor& visit);

// For any other: the threads that never finish, if fair scheduling can leave them so. The hang has no trace yet.
[[nodiscard]] std::optional<Hang> find_hang(Run& run);

// Whether some interleaving of the threads makes the same reads, and leaves those writes.
[[nodiscard]] bool has_interleaving(Run& run, const Demands& demands);

}  // namespace dogcat::exploration
