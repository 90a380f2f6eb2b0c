// cpp_spelling.cpp: accesses and fences as a programmer writes them, in classic CUDA C++ or with cuda::atomic_ref.
#include <fmt/format.h>

#include <map>

#include "kernels/emit/text.hpp"
#include "litmus/support/error.hpp"
#include "litmus/syntax/printer.hpp"

namespace dogcat::emit {
namespace {

[[noreturn]] void cannot_spell(Spelling spelling, const std::string& what) {
  throw Unsupported{
      fmt::format("the '{}' spelling cannot express {}; the 'ptx' spelling may", to_string(spelling), what)};
}

std::string scope_suffix(Scope scope) {
  if (scope == Scope::cluster) cannot_spell(Spelling::cuda, "cluster scope");
  return scope == Scope::cta ? "_block" : scope == Scope::sys ? "_system" : "";
}

std::string thread_scope(Scope scope) {
  if (scope == Scope::cluster) cannot_spell(Spelling::atomic_ref, "cluster scope");
  return std::string{"cuda::thread_scope_"} + (scope == Scope::cta   ? "block"
                                               : scope == Scope::sys ? "system"
                                                                     : "device");
}

std::string memory_order(Order order) {
  return "cuda::std::memory_order_" + (order == Order::sc ? "seq_cst" : to_string(order));
}

// A built-in vector type, or a struct aligned only to its pieces.
std::string aggregate_access(const Access& access, Spelling spelling) {
  const Instruction& instruction = access.instruction;
  static const std::map<int, std::string> vector_types{{1, "uchar"}, {2, "ushort"}, {4, "uint"}, {8, "ulonglong"}};
  if (instruction.order != Order::weak) cannot_spell(spelling, "a volatile vector, which C++ copies member by member");
  if (instruction.bytes() > 16) cannot_spell(spelling, "an access wider than 128 bits");
  const std::string type =
      instruction.split ? fmt::format("UnderAligned<{}, {}>", bits_type(instruction.type.bytes), instruction.elements)
                        : vector_types.at(instruction.type.bytes) + std::to_string(instruction.elements);
  const std::string memory = fmt::format("*reinterpret_cast<{}*>({})", type, access.pointer);
  if (instruction.writes()) return fmt::format("{} = {}{{{}}};", memory, type, joined(access.operands));
  std::string text = fmt::format("{{ const {} whole = {};", type, memory);
  for (int element = 0; element < instruction.elements; ++element) {
    const std::string member = instruction.split ? fmt::format("piece[{}]", element) : std::string(1, "xyzw"[element]);
    text += fmt::format(" {} = whole.{};", access.results[element], member);
  }
  return text + " }";
}

std::string plain_access(const Access& access, Spelling spelling) {
  const Instruction& instruction = access.instruction;
  if (!instruction.cache_hint.empty()) cannot_spell(spelling, "a cache hint");
  if (instruction.proxy == Proxy::non_coherent) {
    if (instruction.elements > 1 || instruction.type.bytes > 8) cannot_spell(spelling, "so wide an ld.global.nc");
    return fmt::format("{} = __ldg(reinterpret_cast<const {}*>({}));", access.results[0],
                       bits_type(instruction.type.bytes), access.pointer);
  }
  if (instruction.elements > 1) return aggregate_access(access, spelling);
  const std::string memory =
      fmt::format("*reinterpret_cast<{}{}*>({})", instruction.order == Order::volatile_ ? "volatile " : "",
                  bits_type(instruction.type.bytes), access.pointer);
  return instruction.writes() ? fmt::format("{} = {};", memory, access.operands[0])
                              : fmt::format("{} = {};", access.results[0], memory);
}

// The type that the library call works on: only sums and orderings care what the bits mean.
Type call_type(const Instruction& instruction) {
  const Arithmetic operation = instruction.arithmetic;
  const bool sums = instruction.updates() && (operation == Arithmetic::add || operation == Arithmetic::sub);
  const bool orders = instruction.updates() && (operation == Arithmetic::min || operation == Arithmetic::max);
  const bool keeps_kind = orders || (sums && instruction.type.kind == TypeKind::floating);
  return {keeps_kind ? instruction.type.kind : TypeKind::unsigned_int, instruction.type.bytes};
}

struct Call {
  const char* classic;
  const char* member;  // of atomic_ref
};

Call call_for(const Instruction& update, Spelling spelling) {
  static const std::map<Arithmetic, Call> calls{{Arithmetic::add, {"atomicAdd", "fetch_add"}},
                                                {Arithmetic::sub, {"atomicSub", "fetch_sub"}},
                                                {Arithmetic::bit_and, {"atomicAnd", "fetch_and"}},
                                                {Arithmetic::bit_or, {"atomicOr", "fetch_or"}},
                                                {Arithmetic::bit_xor, {"atomicXor", "fetch_xor"}},
                                                {Arithmetic::min, {"atomicMin", "fetch_min"}},
                                                {Arithmetic::max, {"atomicMax", "fetch_max"}},
                                                {Arithmetic::inc, {"atomicInc", nullptr}},
                                                {Arithmetic::dec, {"atomicDec", nullptr}},
                                                {Arithmetic::exch, {"atomicExch", "exchange"}},
                                                {Arithmetic::cas, {"atomicCAS", "compare_exchange_strong"}}};
  const auto call = calls.find(update.arithmetic);
  const Type type = call_type(update);
  const bool classic = spelling == Spelling::cuda;
  const bool only_u32 = update.arithmetic == Arithmetic::inc || update.arithmetic == Arithmetic::dec ||
                        (classic && update.arithmetic == Arithmetic::sub);
  const bool orders_floats =
      type.kind == TypeKind::floating && (update.arithmetic == Arithmetic::min || update.arithmetic == Arithmetic::max);
  if (call == calls.end() || (!classic && call->second.member == nullptr) || orders_floats ||
      (only_u32 && type != Type{TypeKind::unsigned_int, 4})) {
    cannot_spell(spelling, fmt::format("an atomic {} of {}", to_string(update.arithmetic), to_string(update.type)));
  }
  return call->second;
}

std::string classic_update(const Access& access) {
  const Instruction& update = access.instruction;
  const Type type = call_type(update);
  std::vector<std::string> arguments{fmt::format("reinterpret_cast<{}*>({})", number_type(type), access.pointer)};
  for (const std::string& operand : access.operands) arguments.push_back(as_number(operand, type));
  const std::string call =
      fmt::format("{}{}({})", call_for(update, Spelling::cuda).classic, scope_suffix(update.scope), joined(arguments));
  return fmt::format("{} = {};", access.results[0], as_bits(call, type));
}

std::string atomic_ref_access(const Access& access) {
  const Instruction& instruction = access.instruction;
  const Type type = call_type(instruction);
  const std::string order = memory_order(instruction.order);
  const std::string ref = fmt::format("cuda::atomic_ref<{0}, {1}>{{*reinterpret_cast<{0}*>({2})}}", number_type(type),
                                      thread_scope(instruction.scope), access.pointer);
  if (instruction.opcode == Opcode::load) return fmt::format("{} = {}.load({});", access.results[0], ref, order);
  if (instruction.opcode == Opcode::store) return fmt::format("{}.store({}, {});", ref, access.operands[0], order);
  const std::string member = call_for(instruction, Spelling::atomic_ref).member;
  if (instruction.arithmetic == Arithmetic::cas) {
    return fmt::format("{0} = {1}; {2}.{3}({0}, {4}, {5});", access.results[0], access.operands[0], ref, member,
                       access.operands[1], order);
  }
  const std::string call = fmt::format("{}.{}({}, {})", ref, member, as_number(access.operands[0], type), order);
  return fmt::format("{} = {};", access.results[0], as_bits(call, type));
}

}  // namespace

Statement cpp_access(const Access& access, Spelling spelling) {
  const Instruction& instruction = access.instruction;
  const bool plain = instruction.order == Order::weak || instruction.order == Order::volatile_;
  if (plain && !instruction.updates()) return {plain_access(access, spelling)};
  if (instruction.order == Order::mmio) cannot_spell(spelling, "an .mmio access");
  if (instruction.elements > 1 || (instruction.type.bytes != 4 && instruction.type.bytes != 8)) {
    cannot_spell(spelling, "an atomic access other than a 32- or 64-bit scalar");
  }
  if (spelling == Spelling::atomic_ref) return {atomic_ref_access(access)};
  if (!instruction.updates() || instruction.order != Order::relaxed) {
    cannot_spell(spelling, fmt::format("a .{} {}", to_string(instruction.order),
                                       instruction.updates() ? "atomic" : "load or store"));
  }
  return {classic_update(access)};
}

Statement cpp_fence(const Instruction& fence, Spelling spelling) {
  if (fence.opcode == Opcode::proxy_fence) cannot_spell(spelling, "a proxy fence");
  if (spelling == Spelling::atomic_ref) {
    return {fmt::format("cuda::atomic_thread_fence({}, {});", memory_order(fence.order), thread_scope(fence.scope))};
  }
  if (fence.order != Order::sc) cannot_spell(spelling, "a fence weaker than fence.sc");
  return {fmt::format("__threadfence{}();", scope_suffix(fence.scope))};
}

}  // namespace dogcat::emit
