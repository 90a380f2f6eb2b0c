// module.hpp: compiled kernels and their variables, with calls inlined and every symbol replaced by its address.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "litmus/ir/instruction.hpp"

namespace dogcat {

// Where things lie in the memory that the checker imagines. Variables stand far apart, so that an access out of bounds
// hits none of them.
namespace addresses {

// Global addresses are generic ones. The test's locations come first, and then the module's variables.
inline constexpr std::uint64_t global_spacing = std::uint64_t{1} << 24;
[[nodiscard]] constexpr std::uint64_t of_location(int index) {
  return (std::uint64_t{1} << 40) + index * global_spacing;
}
[[nodiscard]] constexpr std::uint64_t of_global(int index) { return (std::uint64_t{2} << 40) + index * global_spacing; }
inline constexpr std::uint64_t grid_workspace = std::uint64_t{3} << 40;

// Any other address has 32 bits, and becomes generic by adding its window.
[[nodiscard]] constexpr std::uint64_t window(StateSpace space) {
  return space <= StateSpace::global ? 0 : (std::uint64_t{0x70} + static_cast<int>(space)) << 40;
}
[[nodiscard]] constexpr StateSpace space_of(std::uint64_t generic) {
  for (const StateSpace space : {StateSpace::shared, StateSpace::local, StateSpace::constant, StateSpace::parameter}) {
    if (generic >> 32 == window(space) >> 32) return space;
  }
  return StateSpace::global;
}

// The top bits of a shared address are 0 for the thread's own block, or else 1 + the rank of a block in its cluster.
inline constexpr int shared_offset_bits = 27;
[[nodiscard]] constexpr std::uint64_t shared_offset(std::uint64_t address) {
  return address & ((std::uint64_t{1} << shared_offset_bits) - 1);
}
[[nodiscard]] constexpr std::uint64_t in_block(std::uint64_t address, int rank) {
  return (std::uint64_t{1} + rank) << shared_offset_bits | shared_offset(address);
}
// A module's shared variables lie below `dynamic_shared`, and a test's shared locations above it.
inline constexpr std::uint64_t shared_spacing = std::uint64_t{1} << 17;
inline constexpr std::uint64_t dynamic_shared = std::uint64_t{1} << 25;
[[nodiscard]] constexpr std::uint64_t of_shared_location(int index) {
  return 2 * dynamic_shared + index * shared_spacing;
}

}  // namespace addresses

struct Variable {
  std::string name;  // as the source spells it
  StateSpace space = StateSpace::global;
  std::uint64_t address = 0;  // within its space
  int bytes = 0;              // 0 for `extern __shared__`, whose size the launch gives
  // Its first bytes. The rest are zero in global and constant memory, and undefined elsewhere.
  std::vector<std::uint8_t> initial;
  int element_bytes = 0;  // to name an element by its index; 0 if not known
  std::string symbol;     // its name in the PTX; empty for one of the test's
};

// Parameters and local variables each lie side by side from address 0.
struct Kernel {
  std::string name;  // as in the PTX
  std::vector<Variable> parameters;
  int local_bytes = 0;
  std::vector<Register> registers;
  std::vector<Instruction> code;
};

struct Module {
  std::vector<Variable> variables;  // global, constant and shared
  std::vector<Kernel> kernels;
};

}  // namespace dogcat
