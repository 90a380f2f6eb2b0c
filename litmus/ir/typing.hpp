// typing.hpp: whether a test is in the dialect whose cells have no type.
#pragma once

#include "litmus/ir/test.hpp"

namespace dogcat {

// False only if it names no type at all. Its cells then have no width, though they run as s32.
[[nodiscard]] bool has_types(const Test& test);

}  // namespace dogcat
