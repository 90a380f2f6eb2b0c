// twins.hpp: twins of a test, broken on purpose so that they show the outcome that the test must not.
#pragma once

#include <string>
#include <vector>

#include "litmus/ir/test.hpp"
#include "litmus/mutate/control_kind.hpp"

namespace dogcat {

// Whether the test's condition asks about hybrids.
[[nodiscard]] bool is_about_tearing(const Test& test);

// A twin keeps its test's locations, registers and condition, so both have the same observables.
struct Control {
  Test test;
  ControlKind kind = ControlKind::weakened;
  std::string change;  // "without the fences"
};

// A CPU has none, so there a narrower scope changes nothing.
enum class Scopes : std::uint8_t { matter, ignored };

// Twins that are one step weaker, the likeliest to show first. Whether a twin allows the outcome is for the
// model to say.
[[nodiscard]] std::vector<Control> one_step_twins(const Test& test, Scopes scopes);

// The twins with no ordering left, or with split accesses, the closest to the test first.
[[nodiscard]] std::vector<Control> weakened_twins(const Test& test);

// Every twin in which two independent accesses of one thread change places, or a load overtakes a spin or a
// branch.
[[nodiscard]] std::vector<Control> swapped_twins(const Test& test);

// The swapped twin with a slow fence between the two accesses, for an outcome that needs other blocks to act in
// between.
[[nodiscard]] Control held_apart(const Test& test, Control swapped);

}  // namespace dogcat
