// variant.hpp: one point of the generator's space, its name, and the test that it stands for.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "litmus/generator/form.hpp"
#include "litmus/generator/grouping.hpp"
#include "litmus/generator/ordering.hpp"
#include "litmus/generator/shape.hpp"
#include "litmus/ir/test.hpp"

namespace dogcat::generator {

struct Variant {
  const Shape* shape = nullptr;     // one of all_shapes()
  std::vector<Ordering> orderings;  // one for each thread
  Grouping grouping;
  Form form = Form::plain;
};

// Of the variants that differ only in which thread is called P0, exactly one is canonical. One whose form
// finds nothing to work on is not.
[[nodiscard]] bool is_canonical(const Variant& variant);

// "MP+rel.gpu+acq.gpu-0_1": the shape, each thread's ordering, the grouping, and any form but the plain one.
// Safe as a file name.
[[nodiscard]] std::string name_of(const Variant& variant);

// The inverse of name_of().
[[nodiscard]] std::optional<Variant> variant_named(std::string_view name);

// Asks whether the outcome that closes the cycle exists.
[[nodiscard]] Test make_test(const Variant& variant);

}  // namespace dogcat::generator
