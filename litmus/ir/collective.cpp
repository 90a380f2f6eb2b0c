#include "litmus/ir/collective.hpp"

#include <algorithm>

#include "litmus/ir/float_format.hpp"

namespace dogcat {
namespace {

std::optional<Value> shuffle(Collective mode, std::span<const Participant> participants, const Participant& self,
                             int result) {
  const int step = static_cast<int>(self.operands[1] & 31);
  const int clamp = static_cast<int>(self.operands[2] & 31);
  const int segment = static_cast<int>(self.operands[2] >> 8 & 31);
  const int bound = (self.lane & segment) | (clamp & ~segment);
  int source = (self.lane & segment) | (step & ~segment);
  if (mode == Collective::shuffle_up) source = self.lane - step;
  if (mode == Collective::shuffle_down) source = self.lane + step;
  if (mode == Collective::shuffle_xor) source = self.lane ^ step;
  const bool in_range = mode == Collective::shuffle_up ? source >= bound : source <= bound;
  if (result == 1) return Value{in_range};
  for (const Participant& other : participants) {
    if (other.lane == (in_range ? source : self.lane)) return other.operands[0];
  }
  return std::nullopt;
}

double matrix_element(Value fragment, int index, Type type) {
  const Value bits = slice_of(fragment, index * type.bytes, type.bytes);
  if (is_float(type)) return decode_float(bits, type);
  return static_cast<double>(static_cast<std::int64_t>(convert(bits, type, {TypeKind::bits, 8})));
}

std::optional<Value> matrix_product(const Instruction& product, std::span<const Participant> participants,
                                    const Participant& self) {
  std::array<const Participant*, 32> lanes{};
  for (const Participant& each : participants) lanes[each.lane & 31] = &each;
  if (std::ranges::count(lanes, nullptr) > 0) return std::nullopt;
  const Type factors = product.source_type;
  const int in_word = 4 / factors.bytes;
  Value sums = 0;
  for (int index = 0; index < 4; ++index) {
    const int column = self.lane % 4 * 2 + index % 2;
    double sum = matrix_element(self.operands[2], index, product.type);
    for (int word = 0; word < 8; ++word) {
      const Value a = lanes[self.lane / 4 * 4 + word % 4]->operands[0] >> (32 * (word / 4 * 2 + index / 2));
      const Value b = lanes[4 * column + word % 4]->operands[1] >> (32 * (word / 4));
      for (int part = 0; part < in_word; ++part)
        sum += matrix_element(a, part, factors) * matrix_element(b, part, factors);
    }
    const Value bits = is_float(product.type) ? encode_float(sum, product.type)
                                              : static_cast<std::uint32_t>(static_cast<std::int64_t>(sum));
    sums |= bits << (8 * index * product.type.bytes);
  }
  return sums;
}

template <typename Predicate>
Value lanes_where(std::span<const Participant> participants, const Predicate& holds) {
  Value mask = 0;
  for (const Participant& each : participants) mask |= Value{holds(each)} << (each.lane & 31);
  return mask;
}

}  // namespace

std::optional<Value> collective_result(const Instruction& instruction, std::span<const Participant> participants,
                                       int self, int result) {
  const Participant& own = participants[self];
  const auto votes = [&](const Participant& each) {
    const int vote = instruction.is_barrier() ? 2 : 0;
    const Instruction& written = each.instruction != nullptr ? *each.instruction : instruction;
    return (each.operands[vote] != 0) != written.operands[vote].negated;
  };
  const auto ayes = [&] { return std::ranges::count_if(participants, votes); };
  const auto agrees = [&](const Participant& each) { return each.operands[0] == own.operands[0]; };
  const auto everyone = [&] { return lanes_where(participants, [](const Participant&) { return true; }); };
  switch (instruction.collective) {
    case Collective::shuffle_up:
    case Collective::shuffle_down:
    case Collective::shuffle_xor:
    case Collective::shuffle_index: return shuffle(instruction.collective, participants, own, result);
    case Collective::all: return Value{ayes() == std::ssize(participants)};
    case Collective::any: return Value{ayes() != 0};
    case Collective::uniform: return Value{ayes() % std::ssize(participants) == 0};
    case Collective::ballot: return lanes_where(participants, votes);
    case Collective::count: return static_cast<Value>(ayes());
    case Collective::reduce: {
      Value total = participants.front().operands[0];
      for (const Participant& each : participants.subspan(1)) {
        total = apply(instruction.arithmetic, instruction.type, total, each.operands[0]);
      }
      return total;
    }
    case Collective::match_any: return lanes_where(participants, agrees);
    case Collective::match_all: {
      const bool same = lanes_where(participants, agrees) == everyone();
      return result == 0 && same ? everyone() : Value{same};
    }
    case Collective::elect: {
      // PTX promises only that the choice is always the same.
      const int leader = std::countr_zero(static_cast<std::uint32_t>(everyone()));
      return result == 0 ? static_cast<Value>(leader) : Value{leader == own.lane};
    }
    case Collective::active_mask: return everyone();
    case Collective::matrix_product: return matrix_product(instruction, participants, own);
    case Collective::none: break;
  }
  return std::nullopt;
}

}  // namespace dogcat
