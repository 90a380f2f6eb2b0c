// host_thread.hpp: runs one thread of a test on the calling CPU thread, with real loads, stores and fences. The CPU
// back end runs every thread this way, and the GPU back end those placed on the host.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>

#include "litmus/ir/test.hpp"

namespace dogcat {

class HostThread {
 public:
  // Throws Unsupported, with the reason, for what this CPU cannot express.
  HostThread(const Test& test, int thread);

  // One iteration. `locations[i]` is the first byte of this instance's location i; `registers` has one entry for each
  // of the thread's registers, and receives their final values. Returns false if more than `spin_limit` backward
  // jumps were needed.
  [[nodiscard]] bool run(std::span<std::byte* const> locations, std::span<Value> registers,
                         std::uint32_t spin_limit) const;

  // Like run(), but goes on from instruction `position` with the registers as they are. On false, `position` is where
  // to take the iteration up again. Until the first backward jump, `delay` turns of an empty loop follow each
  // machine access.
  [[nodiscard]] bool resume(std::span<std::byte* const> locations, std::span<Value> registers, std::uint32_t& position,
                            std::uint32_t spin_limit, std::uint32_t delay = 0) const;

 private:
  struct Program;
  std::shared_ptr<const Program> program_;
};

}  // namespace dogcat
