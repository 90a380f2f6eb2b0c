// measure.hpp: the timing measurements. Each throws RunError if its kernels cannot be compiled or run.
#pragma once

#include <span>
#include <vector>

#include "analysis/banks/bank_cases.hpp"
#include "harness/gpu/driver.hpp"

namespace dogcat {

inline constexpr int samples_per_row = 9;

// One row for each case, with its prediction. Throws InputError for a pattern that overruns the kernel's array.
[[nodiscard]] std::vector<MeasurementRow> measure_banks(const GpuContext& gpu, std::span<const BankCase> cases);

[[nodiscard]] std::vector<MeasurementRow> measure_zero_add(const GpuContext& gpu);

}  // namespace dogcat
