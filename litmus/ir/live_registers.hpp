// live_registers.hpp: the registers whose values can still matter, at each point of a thread's code.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "litmus/ir/flow_graph.hpp"

namespace dogcat {

class RegisterSet {
 public:
  explicit RegisterSet(int registers = 0) : size_{registers}, words_((registers + 63) / 64) {}

  [[nodiscard]] int size() const { return size_; }
  [[nodiscard]] bool operator[](int reg) const { return ((words_[reg / 64] >> (reg % 64)) & 1) != 0; }
  [[nodiscard]] std::vector<int> members() const;
  void add(int reg) { words_[reg / 64] |= std::uint64_t{1} << (reg % 64); }
  void remove(int reg) { words_[reg / 64] &= ~(std::uint64_t{1} << (reg % 64)); }
  void operator|=(const RegisterSet& other);
  bool operator==(const RegisterSet&) const = default;

 private:
  int size_;
  std::vector<std::uint64_t> words_;
};

// One set for each node of the graph. A register that feeds only itself, like an unobserved count of a spin's rounds,
// or only the length of a sleep, is not live.
[[nodiscard]] std::vector<RegisterSet> live_registers(std::span<const Instruction> code, const FlowGraph& graph,
                                                      const RegisterSet& at_end);

}  // namespace dogcat
