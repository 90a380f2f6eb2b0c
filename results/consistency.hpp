// consistency.hpp: what the fields of a result say about each other.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "results/results.hpp"

namespace dogcat {

// The build hash of C++ that has no macro and no header of the user's.
inline constexpr std::string_view plain_build = "none";

// The condition is `~exists` or `forall`.
[[nodiscard]] bool makes_claim(const TestResult& test);

// Equal for the same outcome of one test, whatever its count and the order of its state.
[[nodiscard]] std::string outcome_key(const OutcomeResult& outcome);

// How the result contradicts itself, if it does.
[[nodiscard]] std::optional<std::string> find_contradiction(const TestResult& test);

struct Shard {
  int index = 1;  // from 1
  int count = 1;
};

// Reads "2/8".
[[nodiscard]] std::optional<Shard> read_shard(std::string_view text);

}  // namespace dogcat
