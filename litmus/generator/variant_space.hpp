// variant_space.hpp: all variants of one shape, which are numbered rather than stored.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "litmus/generator/variant.hpp"

namespace dogcat::generator {

struct VariantSpace {
  // Blocks share clusters only if `scopes` holds Scope::cluster.
  VariantSpace(const Shape& cycle, std::span<const Scope> scopes, Form made_of = Form::plain);

  // Those that are not canonical included.
  [[nodiscard]] std::uint64_t size() const;
  [[nodiscard]] Variant at(std::uint64_t index) const;

  const Shape* shape;
  Form form;
  std::vector<std::vector<Ordering>> orderings;  // the choices of each thread
  std::vector<Grouping> groupings;
};

}  // namespace dogcat::generator
