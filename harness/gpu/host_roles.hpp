// host_roles.hpp: plays a test's host threads against a running kernel, round by round, through mapped memory.
#pragma once

#include <thread>
#include <vector>

#include "harness/cpu/host_thread.hpp"
#include "kernels/device/arguments.h"
#include "kernels/emit/codebook.hpp"

namespace dogcat {

class HostRoles {
 public:
  // Throws Unsupported for what the host cannot do, or cannot do atomically with this GPU.
  HostRoles(const Test& test, const Codebook& codebook, bool host_native_atomics);

  // The threads end with the kernel's last round, or when they are destroyed. All arguments must outlive them. In a
  // patient launch, which must be of one instance alone, they note their waits in `waits`, by role.
  [[nodiscard]] std::vector<std::jthread> start(const engine::Arguments& arguments, std::byte* mapped,
                                                std::span<engine::WaitRecord> waits) const;

 private:
  struct Role {
    int index;
    std::size_t registers;
    HostThread thread;
  };

  // `play(locations, registers)` runs one instance, and returns whether it finished.
  template <typename Play>
  void play_round(const Role& role, const engine::Arguments& arguments, std::byte* arena, engine::u32 round,
                  const Play& play) const;

  Codebook codebook_;
  std::size_t locations_;
  std::vector<Role> roles_;
};

}  // namespace dogcat
