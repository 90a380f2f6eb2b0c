// edit.hpp: the changes of which every weakening, control, fault and fix is made. They are plain data.
#pragma once

#include <cstddef>
#include <span>
#include <variant>
#include <vector>

#include "litmus/ir/test.hpp"

namespace dogcat {

struct ChangeOrder {
  Order order;
  bool operator==(const ChangeOrder&) const = default;
};

struct ChangeScope {
  Scope scope;
  bool operator==(const ChangeScope&) const = default;
};

struct Drop {
  bool operator==(const Drop&) const = default;
};

// Before the instruction, or at the end if the index is the code's length.
struct Insert {
  Instruction instruction;
  bool operator==(const Insert&) const = default;
};

// An atomic becomes a load and a store, and a load or a store is made in pieces. See can_split().
struct Split {
  bool operator==(const Split&) const = default;
};

// A reduction becomes an atomic, whose result goes to a new register.
struct KeepResult {
  bool operator==(const KeepResult&) const = default;
};

// The instruction changes places with another of its thread.
struct Swap {
  std::size_t other;
  bool operator==(const Swap&) const = default;
};

using Mutation = std::variant<ChangeOrder, ChangeScope, Drop, Insert, Split, KeepResult, Swap>;

struct Site {
  std::size_t thread = 0;
  std::size_t index = 0;
  auto operator<=>(const Site&) const = default;
};

// A site counts in the code before any edit, so one edit never moves another's. Edits of one site apply in turn.
struct Edit {
  Site site;
  Mutation change;
  bool operator==(const Edit&) const = default;
};

[[nodiscard]] const Instruction& instruction_at(const Test& test, Site site);

// Every instruction's, in program order.
[[nodiscard]] std::vector<Site> sites_of(const Test& test);

[[nodiscard]] bool can_split(const Instruction& instruction);

[[nodiscard]] Instruction changed(Instruction instruction, ChangeOrder change);
[[nodiscard]] Instruction changed(Instruction instruction, ChangeScope change);

// Applies those edits whose site is in `thread`. They add the registers that they need.
[[nodiscard]] std::vector<Instruction> edited(const std::vector<Instruction>& code, std::vector<Register>& registers,
                                              std::span<const Edit> edits, std::size_t thread = 0);

// Keeps the test's name, locations and condition, so both have the same observables.
[[nodiscard]] Test edited(Test test, std::span<const Edit> edits);

}  // namespace dogcat
