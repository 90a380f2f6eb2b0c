// snippets.hpp: the PTX that a rewritten function gains. None of it orders the test's own accesses while the test goes
// on. Its registers begin with %dc_.
#pragma once

#include <string>

#include "kernels/rewrite/instance_memory.hpp"

namespace dogcat::rewrite {

inline constexpr std::string_view entry_name = "dogcat_wave";
inline constexpr std::string_view own_line = "\t.loc 1 1 0\n";
inline constexpr int conflict_bytes = 4096;

// The launch whose blocks a kernel plays many times over.
struct Setting {
  const Grid& grid;
  const InstanceMemory& memory;
  bool has_conflict_scratch = false;
};

// What the snippets need at the top level, and the head of the rewritten kernel.
[[nodiscard]] std::string module_declarations(const Setting& setting, bool has_functions);
[[nodiscard]] std::string entry_head(const Setting& setting);
// Functions cannot see a kernel's parameter, so each thread leaves a copy in shared memory.
[[nodiscard]] std::string share_arguments();

// Finds the thread's instance, and sets %dc_memory, %dc_block and the stand-ins for special registers.
[[nodiscard]] std::string prologue(const Setting& setting, bool in_kernel);
// The stand-in for a special register; empty if it needs none.
[[nodiscard]] std::string stand_in(const std::string& special);

// Each of these leaves for $dc_stop with the number `stop`.
[[nodiscard]] std::string stop_if(const std::string& guard, int stop);
[[nodiscard]] std::string bound_loop(int stop, bool only_waits);
[[nodiscard]] std::string bound_time(int stop);
struct CheckedAccess {
  std::string guard;
  std::string base;
  std::string offset;
  int bytes = 0;
  bool generic = false;
};
[[nodiscard]] std::string check_bounds(const Setting& setting, const CheckedAccess& access, int stop);
// Records the stop, and then does `leave`.
[[nodiscard]] std::string stop_handler(const std::string& leave);

struct StressSite {
  int number = 0;
  bool aimed = false;    // it is stressed even when the rest is spared
  bool in_wait = false;  // passing it is no progress
};
[[nodiscard]] std::string stress(const Setting& setting, const StressSite& site);

}  // namespace dogcat::rewrite
