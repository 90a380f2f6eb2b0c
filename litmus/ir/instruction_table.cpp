#include "litmus/ir/instruction_table.hpp"

#include <algorithm>
#include <array>
#include <stdexcept>

namespace dogcat {
namespace {

constexpr InstructionForm calculation(std::string_view name, Arithmetic arithmetic) {
  return {.name = name, .opcode = Opcode::compute, .arithmetic = arithmetic};
}

constexpr InstructionForm branch_if(std::string_view name, Relation relation) {
  return {.name = name, .opcode = Opcode::branch, .relation = relation};
}

constexpr auto forms = std::to_array<InstructionForm>({
    {"ld", Opcode::load},
    {"st", Opcode::store},
    {"atom", Opcode::atomic},
    {"red", Opcode::reduction},
    {"suld", Opcode::load, Proxy::surface},
    {"sust", Opcode::store, Proxy::surface},
    {"suatom", Opcode::atomic, Proxy::surface},
    {"sured", Opcode::reduction, Proxy::surface},
    {"tld", Opcode::load, Proxy::texture},
    {"cold", Opcode::load, Proxy::constant},
    {"fence", Opcode::fence},
    {"membar", Opcode::fence},
    {"bar", Opcode::barrier_sync},
    {"barrier", Opcode::barrier_sync},
    {"mov", Opcode::move},
    calculation("add", Arithmetic::add),
    calculation("sub", Arithmetic::sub),
    calculation("mul", Arithmetic::mul),
    calculation("div", Arithmetic::div),
    calculation("and", Arithmetic::bit_and),
    calculation("or", Arithmetic::bit_or),
    calculation("xor", Arithmetic::bit_xor),
    calculation("min", Arithmetic::min),
    calculation("max", Arithmetic::max),
    {"goto", Opcode::jump},
    {"bra", Opcode::jump},
    {"setp", Opcode::branch},
    branch_if("beq", Relation::eq),
    branch_if("bne", Relation::ne),
    branch_if("blt", Relation::lt),
    branch_if("ble", Relation::le),
    branch_if("bgt", Relation::gt),
    branch_if("bge", Relation::ge),
});

}  // namespace

std::span<const InstructionForm> instruction_table() { return forms; }

const InstructionForm* find_form(std::string_view name) {
  const auto* found = std::ranges::find(forms, name, &InstructionForm::name);
  return found == forms.end() ? nullptr : found;
}

std::string_view access_name(const Instruction& access) {
  const Proxy proxy = access.proxy == Proxy::non_coherent ? Proxy::generic : access.proxy;
  for (const InstructionForm& form : forms) {
    if (form.opcode == access.opcode && form.proxy == proxy) return form.name;
  }
  throw std::logic_error{"no instruction makes this access through this proxy"};
}

}  // namespace dogcat
