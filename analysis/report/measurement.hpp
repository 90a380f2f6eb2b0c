// measurement.hpp: the rows of a timing measurement, from samples and as a table.
#pragma once

#include <string>
#include <vector>

#include "results/results.hpp"

namespace dogcat {

// `row` with the median and quartiles of `samples`, which must not be empty.
[[nodiscard]] MeasurementRow with_samples(MeasurementRow row, std::vector<double> samples);

// One table for each group. A row whose median is over 10% from its prediction is marked.
[[nodiscard]] std::string measurement_table(const Measurement& measurement);

}  // namespace dogcat
