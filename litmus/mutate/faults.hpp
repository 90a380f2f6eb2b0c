// faults.hpp: the ways in which a GPU or a compiler could be broken: one kind of instruction is weaker than it says.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "litmus/mutate/edit.hpp"

namespace dogcat {

// It strikes every instruction that has all of the properties that are given, unless a host thread runs it.
struct Fault {
  Opcode opcode = Opcode::load;
  Mutation change = Drop{};
  std::optional<Order> order;
  std::optional<Scope> scope;
  std::optional<Space> space;
  std::optional<int> bytes;
  std::optional<Spelling> spelling;
  std::string_view name;  // of an asynchronous or cluster instruction, which `is` tells from the others
  bool (*is)(const Instruction&) = nullptr;
};

// Every step down the ladder, and the fall to `.cta` and the split, for every ordering instruction. A fault of the GPU
// or of ptxas lies in one memory, however the instruction is spelt; a fault of a C++ spelling lies in every memory.
[[nodiscard]] const std::vector<Fault>& all_faults();

// "ld.acquire.gpu in global memory is relaxed"
[[nodiscard]] std::string describe(const Fault& fault);

// Empty if the test has no such instruction. `spelling` is the test's own, or for a control that of its test.
[[nodiscard]] std::vector<Edit> edits_of(const Fault& fault, const Test& test, Spelling spelling);

// What a machine with the fault runs in place of the test.
[[nodiscard]] Test with_fault(const Fault& fault, const Test& test, Spelling spelling);

}  // namespace dogcat
