// thread_writer.hpp: a column of a table as C++ statements. Its registers are the variables r0, r1 and so on. What
// differs between the two engines is left to a class for each.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "kernels/emit/text.hpp"
#include "litmus/ir/flow_graph.hpp"

namespace dogcat::emit {

class ThreadWriter {
 public:
  virtual ~ThreadWriter() = default;

 protected:
  // Where an access goes. `pointer` gives a char* to its byte at some offset.
  struct Target {
    Space space = Space::global;
    bool remote = false;
    std::function<std::string(int)> pointer;
  };

  ThreadWriter(const Test& test, int index);

  // These write instruction `step_`.
  void write_instruction(const Instruction& instruction);
  // Returns the variables that hold what it read.
  std::vector<std::string> spell_access(const Instruction& access, const Target& target, Spelling spelling);
  void add(const Statement& statement);

  [[nodiscard]] virtual std::string read(const Operand& operand, Type type) const;
  [[nodiscard]] std::string assignment(int reg, const std::string& bits, Type type) const;

  // A statement between the line marks that tell where it came from.
  [[nodiscard]] virtual std::string marked(const std::string& statement) const = 0;
  [[nodiscard]] virtual std::string jump() = 0;
  [[nodiscard]] virtual std::string leave() = 0;
  virtual void write_access(const Instruction& access) = 0;
  virtual void write_barrier(const Instruction& barrier) = 0;
  virtual void between_pieces() {}

  const Test& test_;
  const int index_;
  const Thread& thread_;
  const FlowGraph graph_;
  int step_ = 0;
  int min_arch_ = 70;
  std::string declarations_;
  std::string code_;

 private:
  void write_calculation(const Instruction& compute);
  void write_results(const Instruction& access, const std::vector<std::string>& elements);
  [[nodiscard]] std::vector<std::string> element_operands(const Instruction& access) const;
};

}  // namespace dogcat::emit
