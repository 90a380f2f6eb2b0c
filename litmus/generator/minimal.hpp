// minimal.hpp: finds the variants that are forbidden, and allowed after any one weakening.
#pragma once

#include <functional>
#include <vector>

#include "litmus/generator/variant_space.hpp"

namespace dogcat::generator {

// Whether a memory model rules out the outcome that the test asks about. Strengthening must never turn it false.
using Forbids = std::function<bool(const Test&)>;

// The canonical ones with this grouping, by name. Asks the model about a few hundred variants, not about millions.
[[nodiscard]] std::vector<Variant> minimal_variants(const VariantSpace& space, const Grouping& grouping,
                                                    const Forbids& forbids);

}  // namespace dogcat::generator
