#include "kernels/emit/likely_values.hpp"

#include <algorithm>
#include <cstdint>

#include "kernels/emit/runnable.hpp"
#include "litmus/ir/evaluator.hpp"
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

Value read_bytes(const Image& image, int offset, int bytes) {
  Value value = 0;
  for (int byte = 0; byte < bytes; ++byte) value |= Value{image.at(offset + byte)} << (8 * byte);
  return value;
}

void write_bytes(Image& image, int offset, int bytes, Value value) {
  for (int byte = 0; byte < bytes; ++byte) image.at(offset + byte) = byte_of(value, byte);
}

// A machine for execute() whose words are sets. It applies every instruction to everything known so far, ignoring order
// and control flow: first all that memory can be given, and then all that registers can.
class Guess {
 public:
  using Word = std::vector<Value>;

  explicit Guess(const Test& test) : test_{test} {
    for (const Location& location : test.locations) {
      Image image(location.bytes());
      for (int element = 0; element < location.count; ++element) {
        write_bytes(image, element * location.type.bytes, location.type.bytes, location.initial.at(element));
      }
      images_.push_back({image});
    }
    for (const Thread& thread : test.threads) registers_.emplace_back(thread.registers.size());
    for (const bool first_pass : {true, false}) {
      // Only a value that came through a register can be new the second time.
      run(true, [&](const Instruction& step) {
        return step.writes() && (first_pass || std::ranges::any_of(step.operands, &Operand::is_register));
      });
      run(false, [](const Instruction& step) { return !step.results.empty(); });
    }
  }

  [[nodiscard]] Word values(const Observable& observable) const {
    Word values;
    if (observable.is_register()) {
      values = registers_[observable.thread][observable.index];
      offer(values, test_.threads[observable.thread].registers[observable.index].initial, most_values);
      return values;
    }
    const int bytes = test_.locations[observable.index].type.bytes;
    for (const Image& image : images_[observable.index]) {
      offer(values, read_bytes(image, observable.element * bytes, bytes), most_values);
    }
    return values;
  }

  [[nodiscard]] Word read(const Operand& operand, Type as) const {
    if (!operand.is_register()) return {operand.constant & all_ones(as.bytes)};
    const Type from = test_.threads[thread_].registers[operand.reg].type;
    return mapped(values({thread_, operand.reg}), [&](Value value) { return convert(value, from, as); });
  }

  void write(int reg, const Word& word, Type from) {
    if (writes_memory_) return;
    const Type to = test_.threads[thread_].registers[reg].type;
    for (const Value value : word) offer(registers_[thread_][reg], convert(value, from, to), most_values);
  }

  static Word slice(const Word& word, int /*width*/, int offset, Type part) {
    return mapped(word, [&](Value value) { return slice_of(value, offset, part.bytes); });
  }

  static Word join(const Word& low, const Word& high, int offset) {
    return combined(std::array{low, high}, [&](const Word& parts) { return parts[0] | parts[1] << (8 * offset); });
  }

  static Word compute(const Instruction& instruction, std::span<const Word> operands, int result) {
    return combined(operands, [&](const Word& chosen) { return calculate(instruction, chosen, result); });
  }

  static std::optional<bool> decide(Relation, Type, const Operand&, const Operand&) { return true; }
  static bool meet(const Instruction&) { return true; }

  std::optional<Word> perform(const Operation& operation, const Word& first, const Word& second) {
    Word found;
    std::vector<Image>& images = images_[operation.address.location];
    for (const int offset : offsets(operation)) {
      for (std::size_t known = images.size(), index = 0; index < known; ++index) {
        const Value old = read_bytes(images[index], offset, operation.bytes);
        offer(found, old, most_values);
        if (!writes_memory_) continue;
        for (const Value operand : second) {
          Image image = images[index];
          write_bytes(image, offset, operation.bytes, written(operation, old, operand));
          offer(images, image, most_images);
        }
      }
    }
    return found.empty() ? first : found;
  }

 private:
  template <typename Function>
  static Word mapped(const Word& word, const Function& function) {
    Word results;
    for (const Value value : word) offer(results, function(value), most_values);
    return results;
  }

  // `function` of one value from each word, in every way.
  template <typename Function>
  static Word combined(std::span<const Word> words, const Function& function) {
    std::size_t ways = 1;
    for (const Word& word : words) ways *= word.size();
    Word results;
    Word chosen(words.size());
    for (std::size_t way = 0; way < ways && results.size() < most_values; ++way) {
      for (std::size_t index = words.size(), rest = way; index-- > 0; rest /= words[index].size()) {
        chosen[index] = words[index][rest % words[index].size()];
      }
      offer(results, function(chosen), most_values);
    }
    return results;
  }

  template <typename Wanted>
  void run(bool writes_memory, const Wanted& wanted) {
    writes_memory_ = writes_memory;
    for (thread_ = 0; thread_ < std::ssize(test_.threads); ++thread_) {
      for (const Instruction& step : test_.threads[thread_].code) {
        if (wanted(step)) execute(*this, step, lower(step, Pieces::whole));
      }
    }
  }

  [[nodiscard]] std::vector<int> offsets(const Operation& access) const {
    if (access.address.is_fixed()) return {access.address.offset};
    std::vector<int> inside;
    for (const Value index : read({.reg = access.address.reg}, index_type)) {
      const std::optional<int> offset = offset_inside(test_, access, index);
      if (offset) inside.push_back(*offset);
    }
    return inside;
  }

  // A compare-and-swap is taken to succeed.
  [[nodiscard]] Value written(const Operation& write, Value old, Value operand) const {
    if (!write.updates() || write.instruction->arithmetic == Arithmetic::cas) return operand;
    const bool shared = test_.locations[write.address.location].space == Space::shared;
    return updated_value(*write.instruction, shared, old, operand, operand).value_or(old);
  }

  const Test& test_;
  std::vector<std::vector<Image>> images_;
  std::vector<std::vector<Word>> registers_;
  int thread_ = 0;
  bool writes_memory_ = false;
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
