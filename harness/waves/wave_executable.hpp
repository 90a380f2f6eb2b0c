// wave_executable.hpp: runs launches, and what the engine for tables cannot, in waves of whole blocks.
#pragma once

#include <memory>

#include "harness/backend.hpp"
#include "harness/waves/wave_gpus.hpp"

namespace dogcat {

// `test` has its code and workload.
[[nodiscard]] std::unique_ptr<Executable> prepare_waves(const Test& test, OutcomePredicate is_target, WaveGpus& gpus);

// As table_for_waves(), but it also refuses a table in which the model finds what no bound would end or contain.
[[nodiscard]] Test admitted_to_waves(const Test& table, int arch);

}  // namespace dogcat
