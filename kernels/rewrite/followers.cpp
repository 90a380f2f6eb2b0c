#include "kernels/rewrite/followers.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "litmus/ir/workload.hpp"
#include "litmus/workload/body_grid.hpp"

namespace dogcat::rewrite {
namespace {

bool minds_other_lanes(const Instruction& step) {
  const bool computes_barrier =
      step.is_barrier() && (!step.results.empty() || std::ranges::any_of(step.operands, &Operand::is_register));
  return step.unsupported || step.opcode == Opcode::collective || computes_barrier;
}

// A follower's registers hold nonsense, which must reach no address, not even a local one.
bool is_for_the_leader(const Piece& piece) {
  return !piece.has("param") &&
         is_any_of(piece.name(), {"ld", "ldu", "st", "atom", "red", "cp", "mbarrier", "fence", "membar", "prefetch",
                                  "prefetchu", "applypriority", "nanosleep"});
}

}  // namespace

bool can_have_followers(const Test& test, std::span<const int> bodies) {
  if (!test.has_cpp_bodies() || test.code->ptx.find("brx.idx") != std::string::npos) return false;
  const BodyGrid grid = place_bodies(test);
  return std::ranges::all_of(bodies, [&](int body) {
    const Kernel& kernel = test.workload->module.kernels[test.workload->grids[body].kernel];
    return test.threads[body].lanes == 1 && grid.bodies[body].first_thread % 32 == 0 &&
           std::ranges::none_of(kernel.code, minds_other_lanes);
  });
}

std::string find_leader() {
  return "\t.reg .pred %dc_leads, %dc_guard, %dc_any; mov.u32 %dc_t, %laneid; setp.eq.u32 %dc_leads, %dc_t, 0;\n";
}

Guarded with_followers(const Piece& piece) {
  const std::string own_guard = fmt::format("\tand.pred %dc_guard, %dc_leads, {};\n", piece.guard);
  if (is_for_the_leader(piece)) return piece.guard.empty() ? Guarded{"", "%dc_leads"} : Guarded{own_guard, "%dc_guard"};
  const bool steers =
      is_any_of(piece.name(), {"bra", "ret", "exit", "trap", "brkpt", "call", "bar", "barrier", "griddepcontrol"});
  if (!steers || piece.guard.empty()) return {"", piece.guard};
  return {own_guard + "\tvote.sync.any.pred %dc_guard, %dc_guard, 0xffffffff;\n", "%dc_guard"};
}

Guarded for_any_lane(const std::string& guard) {
  if (guard.empty()) return {};
  return {fmt::format("\tvote.sync.any.pred %dc_any, {}, 0xffffffff;\n", guard), "%dc_any"};
}

}  // namespace dogcat::rewrite
