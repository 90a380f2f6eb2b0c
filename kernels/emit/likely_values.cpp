#include "kernels/emit/likely_values.hpp"

#include <algorithm>
#include <cstdint>

#include "litmus/ir/outcome.hpp"

namespace dogcat {
namespace {

constexpr std::size_t most_values = 8;
constexpr std::size_t most_images = 16;

using Image = std::vector<std::uint8_t>;  // a location's bytes

template <typename T>
void offer(std::vector<T>& set, const T& item, std::size_t limit) {
  if (set.size() < limit && std::find(set.begin(), set.end(), item) == set.end()) set.push_back(item);
}

Value read(const Image& image, int offset, int bytes) {
  Value value = 0;
  for (int byte = 0; byte < bytes; ++byte) value |= Value{image.at(offset + byte)} << (8 * byte);
  return value;
}

void write(Image& image, int offset, int bytes, Value value) {
  for (int byte = 0; byte < bytes; ++byte) image.at(offset + byte) = static_cast<std::uint8_t>(value >> (8 * byte));
}

// Applies every instruction to everything known so far, ignoring order and control flow.
class Guess {
 public:
  explicit Guess(const Test& test) : test_{test} {
    for (const Location& location : test.locations) {
      Image image(location.bytes());
      for (int element = 0; element < location.count; ++element) {
        write(image, element * location.type.bytes, location.type.bytes, location.initial.at(element));
      }
      images_.push_back({image});
    }
    for (const Thread& thread : test.threads) registers_.emplace_back(thread.registers.size());
    for (const bool first_pass : {true, false}) {
      for_each_instruction([&](int thread, const Instruction& step) { note_write(thread, step, first_pass); });
      for_each_instruction([&](int thread, const Instruction& step) { note_results(thread, step); });
    }
  }

  [[nodiscard]] std::vector<Value> values(const Observable& observable) const {
    std::vector<Value> values;
    if (observable.is_register()) {
      values = registers_[observable.thread][observable.index];
      offer(values, test_.threads[observable.thread].registers[observable.index].initial, most_values);
      return values;
    }
    const int bytes = test_.locations[observable.index].type.bytes;
    for (const Image& image : images_[observable.index]) {
      offer(values, read(image, observable.element * bytes, bytes), most_values);
    }
    return values;
  }

 private:
  template <typename Visit>
  void for_each_instruction(const Visit& visit) {
    for (int thread = 0; thread < std::ssize(test_.threads); ++thread) {
      for (const Instruction& instruction : test_.threads[thread].code) visit(thread, instruction);
    }
  }

  [[nodiscard]] std::vector<Value> values(int thread, const Operand& operand) const {
    return operand.is_register() ? values(Observable{thread, operand.reg}) : std::vector{operand.constant};
  }

  void note_write(int thread, const Instruction& instruction, bool first_pass) {
    const auto& operands = instruction.operands;
    // Only a value that came through a register can be new the second time.
    if (!instruction.writes() || (!first_pass && !operands.back().is_register())) return;
    const bool by_element = instruction.elements > 1 && operands.size() > 1;
    const int bytes = by_element ? instruction.type.bytes : instruction.bytes();
    const bool replaces =
        !instruction.updates() || instruction.arithmetic == Arithmetic::cas || instruction.elements > 1;
    std::vector<Image>& images = images_[instruction.address.location];
    for (std::size_t known = images.size(), index = 0; index < known; ++index) {
      for (const Value last : values(thread, operands.back())) {
        Image image = images[index];
        int offset = instruction.address.offset;
        for (std::size_t element = 0; by_element && element + 1 < operands.size(); ++element, offset += bytes) {
          write(image, offset, bytes, values(thread, operands[element]).front());
        }
        const Value old = read(image, offset, bytes);
        write(image, offset, bytes, replaces ? last : apply(instruction.arithmetic, instruction.type, old, last));
        offer(images, image, most_images);
      }
    }
  }

  void note_results(int thread, const Instruction& instruction) {
    for (int result = 0; result < std::ssize(instruction.results); ++result) {
      const int bytes = instruction.bytes() / static_cast<int>(instruction.results.size());
      const int reg = instruction.results[result];
      const auto note = [&](Value value) {
        const Type to = test_.threads[thread].registers[reg].type;
        offer(registers_[thread][reg], convert(value, {instruction.type.kind, bytes}, to), most_values);
      };
      if (instruction.reads()) {
        for (const Image& image : images_[instruction.address.location]) {
          note(read(image, instruction.address.offset + result * bytes, bytes));
        }
        continue;
      }
      for (const Value left : values(thread, instruction.operands.front())) {
        for (const Value right : values(thread, instruction.operands.back())) {
          note(instruction.opcode == Opcode::move ? left
                                                  : apply(instruction.arithmetic, instruction.type, left, right));
        }
      }
    }
  }

  const Test& test_;
  std::vector<std::vector<Image>> images_;
  std::vector<std::vector<std::vector<Value>>> registers_;
};

// Of a C++ body nothing is known but the constants that its condition mentions.
void offer_compared(const Formula& formula, const Observable& observable, std::vector<Value>& values) {
  if (formula.kind == Formula::Kind::comparison) {
    if (formula.left.observable == observable && !formula.right.observable)
      offer(values, formula.right.constant, most_values);
    if (formula.right.observable == observable && !formula.left.observable)
      offer(values, formula.left.constant, most_values);
  }
  for (const Formula& child : formula.children) offer_compared(child, observable, values);
}

}  // namespace

std::vector<std::vector<Value>> likely_values(const Test& test, std::span<const Observable> observed) {
  const Guess guess{test};
  std::vector<std::vector<Value>> likely;
  for (const Observable& observable : observed) {
    std::vector<Value> values = guess.values(observable);
    offer_compared(test.condition, observable, values);
    if (test.has_cpp_bodies()) {
      for (const Value small : {0, 1, 2}) offer(values, small, most_values);
    }
    likely.push_back(std::move(values));
  }
  return likely;
}

}  // namespace dogcat
