// program.hpp: what is known about a test before any execution: its operations, memory cells and control flow.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "litmus/ir/evaluator.hpp"
#include "litmus/ir/live_registers.hpp"
#include "litmus/ir/operation.hpp"
#include "litmus/ir/outcome.hpp"

namespace dogcat::model {

// Bytes that every operation covers wholly or not at all. Cells that some chain of operations links form a region.
struct Cell {
  int location = 0;
  int offset = 0;
  int bytes = 0;
  int region = 0;
  bool observed = false;
};

// A fence, or one access. A strong vector is one operation an element (§8.2.4). A weak one is a single operation,
// which comes to the same, as it may tear anywhere.
struct PlacedOperation : Operation {
  int thread = -1;
  int site = -1;
  int virtual_address = 0;
  int first_cell = 0;
  int end_cell = 0;

  [[nodiscard]] bool covers(int cell) const { return first_cell <= cell && cell < end_cell; }
  [[nodiscard]] bool overlaps(const PlacedOperation& other) const {
    return first_cell < other.end_cell && other.first_cell < end_cell;
  }
};

// One instruction of one thread. Each thread ends in a site that has no instruction.
struct ProgramPoint {
  const Instruction* instruction = nullptr;
  int thread = 0;
  int target = -1;  // the site that a jump or branch leads to
  bool loop_head = false;
  int end = 0;  // the last site of its thread
  std::vector<PlacedOperation> operations;
  RegisterSet live;                  // the registers whose values here can still matter
  std::uint64_t later_accesses = 0;  // region_bit() of all that the thread may access from here on
  std::uint64_t later_writes = 0;    // likewise, what it may write

  // Where the thread is once the instruction, at site `self`, has been executed.
  [[nodiscard]] int after(Flow flow, int self) const {
    return flow == Flow::next ? self + 1 : flow == Flow::jump ? target : end;
  }
};

struct Region {
  int first_cell = 0;
  int end_cell = 0;
  bool uniform = true;         // all its accesses are morally strong with each other
  bool ordered_writes = true;  // so they are, but for weak loads
  bool one_writer = true;      // no two threads write it
  bool unread = true;          // what it holds reaches no outcome and no branch
};

// Refers to its test, which must outlive it.
struct Program {
  explicit Program(const Test& source);
  Program(const Program&) = delete;
  Program& operator=(const Program&) = delete;

  [[nodiscard]] int threads() const { return static_cast<int>(test.threads.size()); }
  [[nodiscard]] Value initial_value(int location, int offset, int bytes) const;
  [[nodiscard]] Type register_type(int thread, int reg) const { return test.threads[thread].registers[reg].type; }
  [[nodiscard]] int region_of(const PlacedOperation& operation) const { return cells[operation.first_cell].region; }
  // The operand's value, if it is the same in every execution.
  [[nodiscard]] std::optional<Value> fixed_value(int thread, const Operand& operand, Type type) const;

  [[nodiscard]] bool reaches(Scope scope, int from, int to) const;
  [[nodiscard]] bool scopes_include_each_other(const PlacedOperation& one, const PlacedOperation& other) const;
  // §8.7
  [[nodiscard]] bool morally_strong(const PlacedOperation& one, const PlacedOperation& other) const;

  const Test& test;
  // False if the test is compiled, or not enumerable. Its threads then look empty here, and only a Workload has them.
  bool has_code;
  std::vector<Observable> observed;
  std::vector<ProgramPoint> sites;
  std::vector<int> entry;       // each thread's first site
  std::vector<FlowGraph> flow;  // for each thread, with its entry as node 0
  std::vector<Cell> cells;
  std::vector<Region> regions;
  std::vector<const PlacedOperation*> accesses;
  bool has_loops = false;
};

// Regions share bits past 64, which costs only pruning.
[[nodiscard]] inline std::uint64_t region_bit(int region) { return std::uint64_t{1} << (region % 64); }

[[nodiscard]] std::uint64_t regions_of(const Program& program, const ProgramPoint& site);

// Whether two overlapping accesses cut memory into different scalars (§8.7.2).
[[nodiscard]] bool differ_in_size(const PlacedOperation& one, const PlacedOperation& other);

// Does the arithmetic of a test, and notes whether it met a case in which hardware may give other bits.
class Calculator {
 public:
  [[nodiscard]] Value compute(const Instruction& instruction, std::span<const Value> operands, int result);
  // What an atomic writes to one element; nothing for a compare-and-swap that fails (§8.4).
  [[nodiscard]] std::optional<Value> update(const Test& test, const Instruction& instruction, Value old, Value first,
                                            Value second);
  // A NaN's payload, and whether subnormals are flushed, are left to the implementation.
  [[nodiscard]] bool met_unusual_float() const { return met_unusual_float_; }

 private:
  void note(const Instruction& instruction, Value left, Value right);

  bool met_unusual_float_ = false;
};

}  // namespace dogcat::model
