// host_thread.hpp: runs one thread of a test on the calling CPU thread, with real loads, stores and fences. The CPU
// back end runs every thread this way, and the GPU back end those placed on the host.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>

#include "litmus/ir/test.hpp"

namespace dogcat {

class HostThread {
 public:
  // Throws Unsupported, with the reason, for what this CPU cannot express.
  HostThread(const Test& test, int thread);

  // `registers` has one entry for each of the thread's registers. They get their initial values.
  void reset(std::span<Value> registers) const;

  // Goes on from instruction `position`, which is 0 at first. `locations[i]` is the first byte of this instance's
  // location i. Returns false if more than `spin_limit` backward jumps were needed; `position` is then where to take
  // the iteration up again. Until the first backward jump, `delay` turns of an empty loop follow each machine access.
  // Throws RunError for a computed address outside its location.
  [[nodiscard]] bool resume(std::span<std::byte* const> locations, std::span<Value> registers, int& position,
                            std::uint32_t spin_limit, std::uint32_t delay = 0) const;

  // The head of the outermost loop around `position`. Empty if any loop around it counts, and so may end by itself.
  [[nodiscard]] std::optional<int> wait_around(int position) const;

 private:
  struct Program;
  std::shared_ptr<const Program> program_;
};

}  // namespace dogcat
