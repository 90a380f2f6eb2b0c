#include "analysis/model/search/dataflow.hpp"

#include <utility>

namespace dogcat::model {

int Dataflow::add(Node node) {
  nodes_.push_back(std::move(node));
  return size() - 1;
}

int Dataflow::constant(Value value) { return add({.value = value, .known = true}); }

int Dataflow::unknown() { return add({}); }

int Dataflow::slice(int value, int width, int offset, Type from, Type to) {
  if (width == from.bytes && width == to.bytes) return value;
  if (is_exact(value)) return constant(convert(slice_of(exact(value), offset, from.bytes), from, to));
  return add({.kind = Kind::slice, .inputs = {value}, .input_count = 1, .offset = offset, .from = from, .to = to});
}

int Dataflow::join(int low, int high, int offset) {
  return add({.kind = Kind::join, .inputs = {low, high}, .input_count = 2, .offset = offset});
}

int Dataflow::compute(const Instruction& instruction, std::span<const int> operands, int result) {
  Node node{.instruction = &instruction,
            .kind = Kind::compute,
            .input_count = static_cast<int>(operands.size()),
            .offset = result};
  std::ranges::copy(operands, node.inputs.begin());
  return add(std::move(node));
}

void Dataflow::set(int value, Value exact) {
  nodes_[value].value = exact;
  nodes_[value].mix = nullptr;
  nodes_[value].known = true;
}

void Dataflow::set(int value, const Mix& mix) {
  set(value, mix.sources().front());
  if (mix.sources().size() > 1) nodes_[value].mix = std::make_shared<const Mix>(mix);
}

void Dataflow::rearrange(int value) {
  const Node& node = nodes_[value];
  const Mix left = mix(node.inputs[0]);
  set(value, node.kind == Kind::slice ? left.slice(node.offset, node.from, node.to)
                                      : left.joined(mix(node.inputs[1]), node.offset));
}

int Dataflow::evaluate(Calculator& calculator) {
  for (int value = 0; value < size(); ++value) {
    const Node& node = nodes_[value];
    if (node.known || node.kind == Kind::given) continue;
    const std::span<const int> inputs = std::span{node.inputs}.first(node.input_count);
    if (!std::ranges::all_of(inputs, [&](int input) { return is_known(input); })) continue;
    if (node.kind != Kind::compute) {
      rearrange(value);
      continue;
    }
    std::array<Value, most_operands> operands{};
    for (int index = 0; index < node.input_count; ++index) {
      if (is_torn(inputs[index])) return inputs[index];
      operands[index] = exact(inputs[index]);
    }
    set(value, calculator.compute(*node.instruction, std::span{operands}.first(inputs.size()), node.offset));
  }
  return -1;
}

}  // namespace dogcat::model
