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
  return add({.kind = Kind::slice, .left = value, .right = value, .offset = offset, .from = from, .to = to});
}

int Dataflow::join(int low, int high, int offset) {
  return add({.kind = Kind::join, .left = low, .right = high, .offset = offset});
}

int Dataflow::compute(const Instruction& instruction, int left, int right) {
  return add({.instruction = &instruction, .kind = Kind::compute, .left = left, .right = right});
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
  const Mix left = mix(node.left);
  set(value, node.kind == Kind::slice ? left.slice(node.offset, node.from, node.to)
                                      : left.joined(mix(node.right), node.offset));
}

int Dataflow::evaluate(Calculator& calculator) {
  for (int value = 0; value < size(); ++value) {
    const Node& node = nodes_[value];
    if (node.known || node.kind == Kind::given || !is_known(node.left) || !is_known(node.right)) continue;
    if (node.kind != Kind::compute) {
      rearrange(value);
      continue;
    }
    if (is_torn(node.left)) return node.left;
    if (is_torn(node.right)) return node.right;
    set(value, calculator.compute(*node.instruction, exact(node.left), exact(node.right)));
  }
  return -1;
}

}  // namespace dogcat::model
