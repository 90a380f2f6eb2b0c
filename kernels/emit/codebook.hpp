// codebook.hpp: how a kernel packs an outcome into a small index, and how the host unpacks it.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "kernels/device/digits.h"
#include "litmus/ir/outcome.hpp"

namespace dogcat {

// One digit of the dense index: an observed value, or whether a thread timed out.
struct Field {
  int thread = -1;      // who reports it; negative for a final value, which the tally reads
  int observable = -1;  // index into observables(test); negative for a time-out
  int bytes = 4;
  // A guess that only affects speed: any other value takes the slower way through the log.
  std::vector<Value> expected;
  std::uint32_t weight = 1;

  [[nodiscard]] int words() const { return (bytes + 3) / 4; }
  [[nodiscard]] engine::Words words_of(Value value) const;
};

class Codebook {
 public:
  Codebook() = default;
  explicit Codebook(const Test& test);

  [[nodiscard]] const std::vector<Observable>& observed() const { return observed_; }
  [[nodiscard]] const std::vector<Field>& fields() const { return fields_; }
  [[nodiscard]] const std::vector<engine::Digit>& digits() const { return digits_; }  // one for each field
  [[nodiscard]] std::vector<Field> fields_of(int thread) const;
  [[nodiscard]] int words_of(int thread) const;
  [[nodiscard]] std::vector<int> reporting_threads() const;
  [[nodiscard]] std::uint32_t dense_outcomes() const { return dense_outcomes_; }

  // A log key holds, for each reporting thread, its code and its words (zero unless it escaped); then the final values.
  [[nodiscard]] int key_words() const;

  [[nodiscard]] Outcome decode_dense(std::uint32_t index) const;
  // Throws RunError if a thread's code belongs to another round.
  [[nodiscard]] Outcome decode_key(std::span<const std::uint32_t> key) const;

  // What a kernel does for its own threads, for one that runs on the host. `words` receives the values.
  [[nodiscard]] std::uint32_t encode(int thread, std::span<const Value> registers, bool timed_out,
                                     std::span<std::uint32_t> words) const;

 private:
  [[nodiscard]] Outcome decode(std::uint32_t code, const std::uint32_t* key) const;

  std::vector<Observable> observed_;
  std::vector<Field> fields_;  // by thread, the final values last
  std::vector<engine::Digit> digits_;
  std::uint32_t dense_outcomes_ = 1;
};

}  // namespace dogcat
