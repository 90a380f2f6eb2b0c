#include "kernels/emit/runnable.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "litmus/ir/any_instruction.hpp"
#include "litmus/ir/features.hpp"
#include "litmus/syntax/printer.hpp"

namespace dogcat {

void require_runnable_instructions(const Test& test) {
  const std::string_view feature = feature_without_back_end(test);
  if (!feature.empty()) throw Unsupported{fmt::format("a table with {} does not run on the CPU", feature)};
}

void require_ordinary_addresses(const Test& test) {
  const auto exotic_proxy = [](const Instruction& step) {
    return step.proxy == Proxy::surface || step.proxy == Proxy::texture || step.proxy == Proxy::constant;
  };
  const auto second_address = [&](const Instruction& step) {
    return std::ranges::any_of(step.addresses(), [&](const Address* address) {
      return address != nullptr && address->alias >= 0 && test.aliases[address->alias].virtual_address != 0;
    });
  };
  if (any_instruction(test, exotic_proxy))
    throw Unsupported{"surface, texture and constant proxies can be checked but not run"};
  if (any_instruction(test, second_address)) throw Unsupported{"virtual aliases can be checked but not run"};
}

std::optional<int> offset_inside(const Test& test, const Operation& access, Value index) {
  const auto offset = static_cast<std::uint64_t>(index * access.address.scale + access.address.offset);
  const int last = test.locations[access.address.location].bytes() - access.bytes;
  const int alignment = access.instruction->split ? access.instruction->type.bytes : access.instruction->bytes();
  const int into_vector = access.element * access.instruction->type.bytes;
  if (last < 0 || offset > static_cast<std::uint64_t>(last) || (offset - into_vector) % alignment != 0)
    return std::nullopt;
  return static_cast<int>(offset);
}

RunError stray_access(const Test& test, int thread, const Instruction& access) {
  return RunError{
      fmt::format("P{}'s `{}` was out of bounds or misaligned", thread, print_instruction(test, thread, access))};
}

}  // namespace dogcat
