// column_bodies.hpp: a table that the engine for tables cannot play, as C++ bodies that say the same in inline PTX.
// They run in waves, as any others do.
#pragma once

#include "litmus/ir/test.hpp"

namespace dogcat {

struct ColumnBodies {
  Test test;  // its outcomes have the table's values, though not their names or types
  int min_arch = 70;
  bool has_balanced_barriers = false;
};

// Throws Unsupported, with the reason, for a table that no GPU can run with its meaning.
[[nodiscard]] ColumnBodies columns_as_bodies(const Test& table);

}  // namespace dogcat
