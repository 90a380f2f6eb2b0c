// body_snippets.hpp: the PTX that makes one kernel of a test's C++ bodies, and gives them their shared locations.
#pragma once

#include <string>

#include "kernels/rewrite/snippets.hpp"

namespace dogcat::rewrite {

// Sets %dc_who to the bit of the body that the thread plays, or to 0.
[[nodiscard]] std::string find_body(const Test& test, const Setting& setting);

// Leaves in %dc_a what the body's kernel is passed for a shared location.
[[nodiscard]] std::string shared_argument(const Test& test, int body, int location);

// Declares the shared locations, and copies them from their slots before any body starts.
[[nodiscard]] std::string fill_shared_locations(const Test& test, const Setting& setting);

// What a body's thread does last: it lets its copies end, it may keep its block alive for the rest of the cluster, and
// the last one out of a block copies the observed shared locations back. Empty if there is nothing to do.
// Unless `may_meet`, one more barrier could deadlock the bodies, which must then keep their blocks alive themselves.
[[nodiscard]] std::string finish_body(const Test& test, const Setting& setting, bool may_meet);

}  // namespace dogcat::rewrite
