// followers.hpp: one lane alone can cause no bank conflict, and so cannot make its own access queue. So where a body is
// a single thread, the other lanes of its warp follow it: they go wherever it goes and share its stress, but make none
// of its accesses.
#pragma once

#include <span>
#include <string>

#include "kernels/rewrite/ptx_pieces.hpp"
#include "litmus/ir/test.hpp"

namespace dogcat::rewrite {

// Whether each of these bodies has a warp to itself, and does nothing in which further lanes would count.
[[nodiscard]] bool can_have_followers(const Test& test, std::span<const int> bodies);

// Sets %dc_leads in the lane that plays the body.
[[nodiscard]] std::string find_leader();

// A guard, empty for none, and the code that must come before its use.
struct Guarded {
  std::string before;
  std::string guard;
};

// The guard under which only the leader makes an access, and under which all lanes take a branch or a barrier.
[[nodiscard]] Guarded with_followers(const Piece& piece);

// Holds in all lanes if `guard` holds in any, so that a warp stops as one.
[[nodiscard]] Guarded for_any_lane(const std::string& guard);

}  // namespace dogcat::rewrite
