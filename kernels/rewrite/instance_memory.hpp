// instance_memory.hpp: the memory that each instance of a compiled test has to itself.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "kernels/rewrite/wave_plan.hpp"
#include "litmus/ir/outcome.hpp"
#include "litmus/ir/workload.hpp"

namespace dogcat {

// Every location and variable has a slot. Slots are of one size, so that an address tells at once whether it is in
// bounds.
class InstanceMemory {
 public:
  // Slot n holds location n. Of the module's variables, only those in `symbols` get one.
  InstanceMemory(const Test& test, const std::set<std::string>& symbols);

  [[nodiscard]] int slot_bits() const { return slot_bits_; }
  [[nodiscard]] std::uint64_t bytes() const { return slots_.size() << slot_bits_; }
  [[nodiscard]] const std::vector<Variable>& slots() const { return slots_; }
  // Of an address in the checker's global memory, or of a module's variable.
  [[nodiscard]] std::uint64_t offset_of(std::uint64_t address) const;
  [[nodiscard]] std::uint64_t offset_of(const std::string& symbol) const;

  [[nodiscard]] int gpus() const { return gpus_; }
  // The GPU whose copy of a slot all threads use; negative where each uses that of its own GPU.
  [[nodiscard]] int holder(std::size_t slot) const { return slot < holders_.size() ? holders_[slot] : -1; }

  // The tables of wave::BetweenArguments.
  [[nodiscard]] std::vector<wave::Span> slot_spans() const;
  [[nodiscard]] std::vector<std::uint8_t> image() const;
  [[nodiscard]] const std::vector<KeyWord>& key_words() const { return key_words_; }
  // From a key's words, after its header.
  [[nodiscard]] std::vector<Value> values(std::span<const wave::u32> words) const;

 private:
  std::vector<Variable> slots_;
  int slot_bits_ = 10;
  int gpus_ = 1;
  std::vector<int> holders_;
  std::vector<KeyWord> key_words_;
  std::vector<int> words_of_value_;
};

}  // namespace dogcat
