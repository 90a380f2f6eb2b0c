#include "litmus/generator/variant_space.hpp"

#include <algorithm>

namespace dogcat::generator {

VariantSpace::VariantSpace(const Shape& cycle, std::span<const Scope> scopes)
    : shape{&cycle},
      groupings{all_groupings(static_cast<int>(cycle.roles.size()),
                              std::find(scopes.begin(), scopes.end(), Scope::cluster) != scopes.end())} {
  for (const Role role : cycle.roles) orderings.push_back(all_orderings(role, scopes));
}

std::uint64_t VariantSpace::size() const {
  std::uint64_t total = groupings.size();
  for (const auto& choices : orderings) total *= choices.size();
  return total;
}

Variant VariantSpace::at(std::uint64_t index) const {
  Variant variant{.shape = shape};
  for (const auto& choices : orderings) {
    variant.orderings.push_back(choices[index % choices.size()]);
    index /= choices.size();
  }
  variant.grouping = groupings[index];
  return variant;
}

}  // namespace dogcat::generator
