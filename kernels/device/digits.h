// digits.h: from what a kernel counted to the values observed. Plain host C++, which `dogcat export` pastes.
#pragma once

#include <optional>
#include <vector>

#include "arguments.h"

namespace dogcat::engine {

using Words = std::vector<u32>;

// One digit of an index into the dense histogram: an observed value, or whether a thread timed out.
struct Digit {
  int thread;  // who reports it; negative for a final value
  u32 weight;
  std::vector<Words> values;
};

// The digits' words, one after the other: those of an index into the dense histogram, or else of a log key, which holds
// each thread's code and words, and then the final values. Empty if a thread's code belongs to another round.
inline std::optional<Words> decode(const std::vector<Digit>& digits, u32 dense_outcomes, u32 code, const u32* key) {
  Words outcome;
  int thread = -1;
  for (const Digit& digit : digits) {
    if (key != nullptr && digit.thread != thread) code = digit.thread < 0 ? escape_code : *key++;
    thread = digit.thread;
    const bool spilled = key != nullptr && code == escape_code;
    if (!spilled && code >= dense_outcomes) return std::nullopt;
    const Words& value = digit.values[code / digit.weight % digit.values.size()];
    const u32* words = spilled ? key : value.data();
    outcome.insert(outcome.end(), words, words + value.size());
    if (key != nullptr) key += value.size();
  }
  return outcome;
}

}  // namespace dogcat::engine
