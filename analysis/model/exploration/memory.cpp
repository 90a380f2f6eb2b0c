#include "analysis/model/exploration/memory.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>

#include "analysis/model/exploration/trace.hpp"

namespace dogcat::exploration {
namespace {

constexpr int line_bytes = 16;  // no aligned scalar crosses one

std::uint64_t generic_address(const Variable& variable) { return addresses::window(variable.space) + variable.address; }

// Without the bits that name a block.
std::uint64_t in_own_block(std::uint64_t generic) {
  if (addresses::space_of(generic) != StateSpace::shared) return generic;
  return addresses::window(StateSpace::shared) + addresses::shared_offset(generic);
}

}  // namespace

void UpdateAlgebra::add(const Instruction& update, Value old, Value operand) {
  using enum Arithmetic;
  const Arithmetic arithmetic = update.arithmetic;
  const bool sums = arithmetic == add || arithmetic == sub;
  const bool sums_floats = sums && update.type.kind == TypeKind::floating && !is_narrow_float(update.type);
  if (first_ == nullptr) {
    first_ = &update;
    operand_ = operand;
  }
  const bool both_sum = sums && (first_->arithmetic == add || first_->arithmetic == sub);
  alike_ &= arithmetic != cas && (arithmetic == first_->arithmetic || both_sum) && update.type == first_->type;
  uneven_ |= operand != operand_ || arithmetic != first_->arithmetic;
  if (sums_floats) {
    add_term(update.type, operand);
    add_term(update.type, old);
    return;
  }
  const bool selects = arithmetic == min || arithmetic == max;
  const bool on_bits = arithmetic == bit_and || arithmetic == bit_or || arithmetic == bit_xor;
  associative_ &= selects || on_bits || (sums && !is_narrow_float(update.type));
}

// Floats add up exactly, and so in any order, while no sum needs more bits than they have.
void UpdateAlgebra::add_term(Type type, Value bits) {
  const double term = type.bytes == 4 ? std::bit_cast<float>(static_cast<std::uint32_t>(bits))
                                      : std::bit_cast<double>(static_cast<std::uint64_t>(bits));
  if (term == 0) return;
  associative_ &= std::isfinite(term);
  if (!associative_) return;
  int exponent = 0;
  const auto mantissa = static_cast<std::uint64_t>(std::ldexp(std::frexp(std::abs(term), &exponent), 53));
  finest_ = std::min(finest_, exponent - 53 + std::countr_zero(mantissa));
  magnitude_ += std::abs(term);
  const int least_normal = type.bytes == 4 ? -126 : -1022;
  associative_ = finest_ >= least_normal && magnitude_ < std::ldexp(1.0, finest_ + (type.bytes == 4 ? 24 : 53));
}

Memory::Memory(const WorkloadCode& code) : code_{code} {
  for (const Variable& variable : code.workload.module.variables) {
    variables_.emplace_back(generic_address(variable), &variable);
  }
  std::ranges::stable_sort(variables_, {}, &std::pair<std::uint64_t, const Variable*>::first);
}

const Variable* Memory::variable_below(std::uint64_t generic) const {
  const auto above =
      std::ranges::upper_bound(variables_, generic, {}, &std::pair<std::uint64_t, const Variable*>::first);
  return above == variables_.begin() ? nullptr : std::prev(above)->second;
}

int Memory::size_of(const Variable& variable, int lane) const {
  const bool is_dynamic = variable.space == StateSpace::shared && variable.bytes == 0;
  return is_dynamic ? code_.grid_of(lane).dynamic_shared_bytes : variable.bytes;
}

std::optional<MemoryPlace> Memory::find(int lane, std::uint64_t generic, int bytes) const {
  const std::uint64_t address = in_own_block(generic);
  const Variable* variable = variable_below(address);
  if (variable == nullptr) return std::nullopt;
  const std::uint64_t offset = address - generic_address(*variable);
  if (offset >> 31 != 0 || static_cast<std::int64_t>(offset) + bytes > size_of(*variable, lane)) return std::nullopt;
  MemoryPlace place{.variable = variable, .offset = static_cast<int>(offset)};
  if (variable->space != StateSpace::shared) return place;

  const int rank = static_cast<int>(static_cast<std::uint32_t>(generic) >> addresses::shared_offset_bits) - 1;
  const std::map<int, int>& blocks = code_.blocks_of_cluster[code_.seats[lane].cluster];
  if (rank >= 0 && !blocks.contains(rank)) return std::nullopt;
  place.block = rank < 0 ? code_.seats[lane].block : blocks.at(rank);
  return place;
}

std::string Memory::describe_stray(int lane, std::uint64_t generic) const {
  const std::uint64_t address = in_own_block(generic);
  const std::uint64_t reach =
      (addresses::space_of(address) == StateSpace::global ? addresses::global_spacing : addresses::shared_spacing) / 2;
  const Variable* near = variable_below(address + reach / 2);
  const auto offset = near == nullptr ? 0 : static_cast<std::int64_t>(address - generic_address(*near));
  if (near == nullptr || offset > static_cast<std::int64_t>(reach) + size_of(*near, lane)) {
    return generic >> 16 == 0 ? "a null pointer" : "an address that belongs to no variable";
  }
  if (offset >= 0 && offset < size_of(*near, lane) && !find(lane, generic, 1)) {
    return fmt::format("`{}` of a block that its cluster does not have", near->name);
  }
  return fmt::format("{}, and `{}` has {} bytes", name_place(*near, offset, 0), near->name, size_of(*near, lane));
}

std::uint64_t Memory::line_of(const MemoryPlace& place) const {
  const auto variable = static_cast<std::uint64_t>(place.variable - code_.workload.module.variables.data());
  return variable << 48 | static_cast<std::uint64_t>(place.block + 1) << 28 | place.offset / line_bytes;
}

History& Memory::history(const MemoryPlace& place, int bytes) {
  std::vector<History*>& line = lines_[line_of(place)];
  for (History* known : line) {
    if (known->offset == place.offset && known->bytes == bytes) return *known;
  }
  History& added = histories_.emplace_back(History{place.variable, place.block, place.offset, bytes});
  for (History* other : line) {
    if (other->offset >= place.offset + bytes || place.offset >= other->offset + other->bytes) continue;
    other->overlapping.push_back(&added);
    added.overlapping.push_back(other);
  }
  line.push_back(&added);
  return added;
}

std::vector<History*> Memory::histories_at(const MemoryPlace& byte) {
  std::vector<History*> found = lines_[line_of(byte)];
  std::erase_if(found,
                [&](History* one) { return byte.offset < one->offset || byte.offset >= one->offset + one->bytes; });
  return found;
}

Tracked initial_value(const MemoryPlace& place, int bytes) {
  const std::vector<std::uint8_t>& initial = place.variable->initial;
  Tracked value;
  for (int byte = 0; byte < bytes; ++byte) {
    if (place.offset + byte < std::ssize(initial)) {
      value.value |= Value{initial[place.offset + byte]} << (8 * byte);
    } else if (place.variable->space == StateSpace::shared) {
      value.on.origins = from_nowhere;
    }
  }
  return value;
}

std::string name_place(const Variable& variable, std::int64_t offset, int bytes) {
  const int element = variable.element_bytes > 0 ? variable.element_bytes : bytes;
  if (offset == 0 && variable.bytes > 0 && variable.bytes <= element) return variable.name;
  if (element > 0 && offset % element == 0) return fmt::format("{}[{}]", variable.name, offset / element);
  return fmt::format("byte {} of {}", offset, variable.name);
}

std::string TracedAccess::place() const {
  return variable == nullptr ? "" : name_place(*variable, offset, operation.bytes);
}

}  // namespace dogcat::exploration
