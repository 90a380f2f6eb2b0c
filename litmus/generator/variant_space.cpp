#include "litmus/generator/variant_space.hpp"

#include <algorithm>

namespace dogcat::generator {

VariantSpace::VariantSpace(const Shape& cycle, std::span<const Scope> scopes, Form made_of)
    : shape{&cycle},
      form{made_of},
      groupings{all_groupings(static_cast<int>(cycle.roles.size()),
                              std::find(scopes.begin(), scopes.end(), Scope::cluster) != scopes.end())} {
  std::erase_if(groupings, [&](const Grouping& grouping) { return !suits(form, cycle, grouping); });
  constexpr std::array system{Scope::sys};
  const std::optional<std::size_t> host = host_thread(form, cycle);
  orderings.reserve(cycle.roles.size());
  for (const Role role : cycle.roles)
    orderings.push_back(all_orderings(role, orderings.size() == host ? system : scopes));
}

std::uint64_t VariantSpace::size() const {
  std::uint64_t total = groupings.size();
  for (const auto& choices : orderings) total *= choices.size();
  return total;
}

Variant VariantSpace::at(std::uint64_t index) const {
  Variant variant{.shape = shape, .form = form};
  for (const auto& choices : orderings) {
    variant.orderings.push_back(choices[index % choices.size()]);
    index /= choices.size();
  }
  variant.grouping = groupings[index];
  return variant;
}

}  // namespace dogcat::generator
