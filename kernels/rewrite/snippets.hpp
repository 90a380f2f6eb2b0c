// snippets.hpp: the PTX that a rewritten function gains. None of it orders the test's own accesses while the test goes
// on. Its registers begin with %dc_.
#pragma once

#include <string>

#include "kernels/rewrite/instance_memory.hpp"
#include "kernels/rewrite/wave_queues.hpp"

namespace dogcat::rewrite {

inline constexpr std::string_view entry_name = "dogcat_wave";
inline constexpr std::string_view own_line = "\t.loc 1 1 0\n";
inline constexpr int conflict_bytes = 4096;

// The launch whose blocks a kernel plays many times over.
struct Setting {
  const Grid& grid;
  const InstanceMemory& memory;
  const GridStart& start;
  bool has_conflict_scratch = false;
  bool has_followers = false;  // see followers.hpp
  int stress_sites = 0;
  int aimed_sites = 0;  // the first of them

  [[nodiscard]] int threads() const {
    return has_followers ? (volume(grid.threads) + 31) / 32 * 32 : volume(grid.threads);
  }
};

// What the snippets need at the top level, and the head of the rewritten kernel.
[[nodiscard]] std::string module_declarations(const Setting& setting, bool has_functions);
[[nodiscard]] std::string entry_head(const Setting& setting);
// Functions cannot see a kernel's parameter, so each thread leaves a copy in shared memory.
[[nodiscard]] std::string share_arguments();

// Finds the thread's instance, and sets %dc_memory, %dc_block and the stand-ins for special registers.
[[nodiscard]] std::string prologue(const Setting& setting, bool in_kernel);
// The register that holds the instance's memory, on the GPU that holds the slot.
[[nodiscard]] std::string memory_of(const Setting& setting, std::size_t slot);
// Grids that may overlap wait a little for each other, or they seldom would.
[[nodiscard]] std::string meet_other_grids(const Setting& setting);
// The stand-in for a special register; empty if it needs none.
[[nodiscard]] std::string stand_in(const std::string& special);

// Each of these leaves for $dc_stop with the number `stop`.
[[nodiscard]] std::string stop_if(const Setting& setting, const std::string& guard, int stop);
[[nodiscard]] std::string bound_loop(const Setting& setting, int stop, bool only_waits);
// The first `free_rounds` of the thread's loops are spared the delay of looking at the time.
[[nodiscard]] std::string bound_time(const Setting& setting, int stop, int free_rounds = 0);
struct CheckedAccess {
  std::string guard;
  std::string base;
  std::string offset;
  int bytes = 0;
  bool generic = false;
};
[[nodiscard]] std::string check_bounds(const Setting& setting, const CheckedAccess& access, int stop);
// Records the stop, and then does `leave`.
[[nodiscard]] std::string stop_handler(const Setting& setting, const std::string& leave);

struct StressSite {
  int number = 0;        // below Setting::stress_sites
  bool in_wait = false;  // passing it is no progress
};
[[nodiscard]] std::string stress(const Setting& setting, const StressSite& site);

}  // namespace dogcat::rewrite
