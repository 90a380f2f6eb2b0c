// answer.hpp: what the checker says of a test's target: the outcomes that answer `exists`, or break its claim.
#pragma once

#include <array>
#include <cstdint>
#include <string>

namespace dogcat {

enum class Answer : std::uint8_t {
  allowed,      // so a claim is refuted
  forbidden,    // so a claim is proved
  vacuous,      // ruled out by a slip in the test, and not by its ordering
  undecided,    // one of the checker's limits may have hidden it
  unspecified,  // the model is silent
  unchecked,    // the test is too big for the checker
};

inline constexpr std::array answer_names{"allowed", "forbidden", "vacuous", "undecided", "unspecified", "unchecked"};

[[nodiscard]] inline std::string to_string(Answer answer) { return answer_names.at(static_cast<std::size_t>(answer)); }

}  // namespace dogcat
