// wave_executable.hpp: runs launches, and the bodies that the engine for tables cannot, in waves of whole blocks.
#pragma once

#include <functional>
#include <memory>

#include "harness/backend.hpp"
#include "harness/waves/wave_runner.hpp"

namespace dogcat {

// `space` is called on the thread that has the GPU's context, when the test first runs.
[[nodiscard]] std::unique_ptr<Executable> prepare_waves(const Test& test, int arch, OutcomePredicate is_target,
                                                        std::function<WaveSpace&()> space);

}  // namespace dogcat
