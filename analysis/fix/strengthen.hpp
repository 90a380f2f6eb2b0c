// strengthen.hpp: the ways to give a test more ordering, as levels that can each be raised on its own.
#pragma once

#include <string>
#include <vector>

#include "litmus/mutate/edit.hpp"

namespace dogcat {

// A level for each order and scope. All zeros is the test itself, and a higher level never allows more.
using Strength = std::vector<int>;

class Strengthenings {
 public:
  // The insertions are made at every strength.
  explicit Strengthenings(const Test& test, std::span<const Edit> insertions = {});

  [[nodiscard]] const Strength& strongest() const { return strongest_; }
  [[nodiscard]] std::vector<Edit> edits(const Strength& strength) const;
  [[nodiscard]] Test apply(const Strength& strength) const;
  // The threads that change, with "-" before each old instruction and "+" before each new one.
  [[nodiscard]] std::string diff(const Strength& strength) const;

 private:
  // An instruction of the test, or room for a new one.
  struct Slot {
    Site site;
    Instruction instruction;
    bool is_new = false;
    std::vector<Order> orders;  // for a new fence, the first stands for none
    std::vector<Scope> scopes;
    int first_level = 0;  // orders, then scopes; an atomic has a third, which adds `.release`
  };

  void add_slot(Slot slot);
  void add_instruction(Site site, const Instruction& instruction, bool is_new);
  void add_room_for_fences(Site site, bool memory_fence, bool proxy_fences);
  [[nodiscard]] std::vector<Scope> scopes_from(std::size_t thread, std::optional<Scope> current) const;
  [[nodiscard]] static std::vector<Edit> edits_of(const Slot& slot, const Strength& strength);

  Test test_;
  std::vector<Proxy> proxy_fences_;
  std::vector<Slot> slots_;
  Strength strongest_;
};

}  // namespace dogcat
