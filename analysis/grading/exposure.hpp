// exposure.hpp: which tests could fail on a machine with a given fault.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "litmus/mutate/faults.hpp"

namespace dogcat {

struct Exposure {
  std::size_t struck = 0;          // tests that have the instruction
  std::vector<std::size_t> tests;  // those of them that the model lets fail, the likeliest first
};

// For each fault. The checker is asked only until `most_tests` have been found for one.
[[nodiscard]] std::vector<Exposure> find_exposures(std::span<const Fault> faults, std::span<const Test> tests,
                                                   std::size_t most_tests);

}  // namespace dogcat
