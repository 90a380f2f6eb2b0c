// finding.hpp: one sentence of what a result file's counts come to. It is worked out from them, and never read back.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

namespace dogcat {

// The five questions, between the tests that failed and those that ask none of them.
enum class Topic : std::uint8_t { failures, tearing, atomics, flags, zero_add, banks, other };

// What a count says of the code that was tested. Worst first.
enum class Conclusion : std::uint8_t {
  failed,         // the model or the test's claim was broken
  unsafe,         // the code is wrong, and went wrong
  unsafe_unseen,  // it is wrong, and got away with it
  reordered,      // an outcome appeared that the model allows, and no interleaving gives
  inconclusive,   // nothing appeared, but the run could not have shown it
  never_seen,     // nothing appeared, though the model does not rule it out
  guaranteed,     // nothing appeared, and the model rules it out
  observed,       // a plain fact, neither good nor bad
};

// As files spell them, in the order of the enumerators.
inline constexpr std::array topic_names{"failures", "tearing", "atomics", "flags", "zero-add", "banks", "other"};
inline constexpr std::array conclusion_names{"failed",       "unsafe",     "unsafe-unseen", "reordered",
                                             "inconclusive", "never-seen", "guaranteed",    "observed"};

struct RunFinding {
  Topic topic = Topic::other;
  Conclusion conclusion = Conclusion::observed;
  std::string text;
  std::string test;          // the name of the most telling one; empty for a measurement
  std::vector<int> devices;  // all of one model; empty for a prediction
};

}  // namespace dogcat
