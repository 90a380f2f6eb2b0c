// dataflow.hpp: the values of an execution in the making. A thread runs on past a load whose value is not chosen yet,
// which is what lets a load read from a store that comes later (load buffering).
#pragma once

#include <memory>
#include <vector>

#include "analysis/model/program.hpp"
#include "analysis/model/tearing/mix.hpp"
#include "litmus/ir/calculation.hpp"

namespace dogcat::model {

// Values are named by number, and are unknown, exact, or a class of torn values.
class Dataflow {
 public:
  [[nodiscard]] int constant(Value value);
  [[nodiscard]] int unknown();
  // The `from.bytes` bytes at `offset` in a value of `width` bytes, converted to `to`.
  [[nodiscard]] int slice(int value, int width, int offset, Type from, Type to);
  [[nodiscard]] int join(int low, int high, int offset);
  [[nodiscard]] int compute(const Instruction& instruction, std::span<const int> operands, int result);

  void set(int value, Value exact);
  void set(int value, const Mix& mix);

  [[nodiscard]] int size() const { return static_cast<int>(nodes_.size()); }
  [[nodiscard]] bool is_known(int value) const { return nodes_[value].known; }
  [[nodiscard]] bool is_torn(int value) const { return nodes_[value].mix != nullptr; }
  [[nodiscard]] bool is_exact(int value) const { return is_known(value) && !is_torn(value); }
  [[nodiscard]] Value exact(int value) const { return nodes_[value].value; }
  [[nodiscard]] Mix mix(int value) const { return is_torn(value) ? *nodes_[value].mix : Mix{{exact(value)}}; }

  // Works out all that can be. Returns a torn value that arithmetic needs to be exact, or -1.
  [[nodiscard]] int evaluate(Calculator& calculator);

 private:
  enum class Kind : std::uint8_t { given, slice, join, compute };
  struct Node {
    Value value = 0;
    std::shared_ptr<const Mix> mix;
    const Instruction* instruction = nullptr;
    Kind kind = Kind::given;
    bool known = false;
    std::array<int, most_operands> inputs{};
    int input_count = 0;
    int offset = 0;  // for `compute`, which result
    Type from;
    Type to;
  };

  int add(Node node);
  void rearrange(int value);

  std::vector<Node> nodes_;
};

}  // namespace dogcat::model
