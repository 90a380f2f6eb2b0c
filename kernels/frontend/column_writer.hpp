// column_writer.hpp: one column of a table as the text of a C++ body.
#pragma once

#include "kernels/emit/text.hpp"

namespace dogcat {

// The body knows its locations as location0, location1 and so on, and leaves its registers in final0, final1 and so on.
// Every listed barrier must be a meeting of a whole block. Locations after the first `own_locations` are the harness's.
[[nodiscard]] emit::Statement column_body(const Test& table, int thread, int own_locations);

}  // namespace dogcat
