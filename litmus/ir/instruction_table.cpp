#include "litmus/ir/instruction_table.hpp"

#include <algorithm>
#include <array>
#include <stdexcept>

namespace dogcat {
namespace {

constexpr InstructionForm computes(std::string_view name, Function function, Roles roles, unsigned types,
                                   std::string_view modifiers = {}, unsigned source_types = 0) {
  return {.name = name,
          .opcode = Opcode::compute,
          .function = function,
          .roles = roles,
          .types = types,
          .source_types = source_types,
          .modifiers = modifiers};
}

constexpr InstructionForm combines(std::string_view name, Arithmetic arithmetic, unsigned types,
                                   std::string_view modifiers = {}) {
  InstructionForm form = computes(name, Function::arithmetic, {"w", "tt"}, types, modifiers);
  form.arithmetic = arithmetic;
  return form;
}

constexpr InstructionForm with_carry(InstructionForm form) {
  form.takes_carry = true;
  return form;
}

constexpr InstructionForm in_tables(std::string_view name, Opcode opcode, Proxy proxy = Proxy::generic) {
  return {.name = name, .opcode = opcode, .proxy = proxy, .tables_only = true};
}

constexpr InstructionForm branch_if(std::string_view name, Relation relation) {
  return {.name = name, .opcode = Opcode::branch, .relation = relation, .tables_only = true};
}

constexpr InstructionForm across_warp(std::string_view name, Collective collective) {
  return {.name = name, .opcode = Opcode::collective, .collective = collective};
}

constexpr auto make_forms() {
  using namespace types;
  using enum Function;
  constexpr unsigned floats = floating | half;
  constexpr std::string_view rounded = "rn|rz|rm|rp ftz sat";
  constexpr std::string_view fused = "rn|rz|rm|rp! ftz sat|relu";
  constexpr std::string_view extreme = "ftz NaN xorsign abs";
  constexpr std::string_view comparison =
      "eq|ne|lt|le|gt|ge|equ|neu|ltu|leu|gtu|geu|num|nan|lo|ls|hi|hs! and|or|xor ftz";
  constexpr std::string_view conversion = "rn|rz|rm|rp|rni|rzi|rmi|rpi|rna ftz sat relu satfinite";
  // clang-format off
  return std::to_array<InstructionForm>({
      {"ld", Opcode::load},
      {"ldu", Opcode::load, Proxy::non_coherent},
      {"st", Opcode::store},
      {"atom", Opcode::atomic},
      {"red", Opcode::reduction},
      in_tables("suld", Opcode::load, Proxy::surface),
      in_tables("sust", Opcode::store, Proxy::surface),
      in_tables("suatom", Opcode::atomic, Proxy::surface),
      in_tables("sured", Opcode::reduction, Proxy::surface),
      in_tables("tld", Opcode::load, Proxy::texture),
      in_tables("cold", Opcode::load, Proxy::constant),
      {"fence", Opcode::fence},
      {"membar", Opcode::fence},
      {"bar", Opcode::barrier_sync},
      {"barrier", Opcode::barrier_sync},
      across_warp("shfl", Collective::shuffle_index),
      across_warp("vote", Collective::ballot),
      across_warp("redux", Collective::reduce),
      across_warp("match", Collective::match_any),
      across_warp("elect", Collective::elect),
      across_warp("activemask", Collective::active_mask),
      {"mbarrier", Opcode::asynchronous},
      {"cp", Opcode::asynchronous},
      {"griddepcontrol", Opcode::asynchronous},
      {"nanosleep", Opcode::pause},
      {"prefetch", Opcode::pause},
      {"prefetchu", Opcode::pause},
      {"applypriority", Opcode::pause},
      {"exit", Opcode::exit},
      {"ret", Opcode::exit},
      {"trap", Opcode::trap},
      {"bra", Opcode::jump},
      in_tables("goto", Opcode::jump),
      branch_if("beq", Relation::eq),
      branch_if("bne", Relation::ne),
      branch_if("blt", Relation::lt),
      branch_if("ble", Relation::le),
      branch_if("bgt", Relation::gt),
      branch_if("bge", Relation::ge),
      {"mov", Opcode::move},
      {"createpolicy", Opcode::move},

      combines("add", Arithmetic::add, bits, "sat|cc"),
      combines("add", Arithmetic::add, floats, rounded),
      combines("sub", Arithmetic::sub, bits, "sat|cc"),
      combines("sub", Arithmetic::sub, floats, rounded),
      combines("mul", Arithmetic::mul, bits, "lo|hi|wide"),
      combines("mul", Arithmetic::mul, floats, rounded),
      combines("div", Arithmetic::div, bits),
      combines("div", Arithmetic::div, floating, "approx|full|rn|rz|rm|rp ftz"),
      combines("and", Arithmetic::bit_and, bits | predicate),
      combines("or", Arithmetic::bit_or, bits | predicate),
      combines("xor", Arithmetic::bit_xor, bits | predicate),
      combines("min", Arithmetic::min, bits, "relu"),
      combines("min", Arithmetic::min, floats, extreme),
      combines("max", Arithmetic::max, bits, "relu"),
      combines("max", Arithmetic::max, floats, extreme),
      with_carry(combines("addc", Arithmetic::add, integer, "cc")),
      with_carry(combines("subc", Arithmetic::sub, integer, "cc")),
      with_carry(computes("madc", mad, {"w", "ttw"}, integer, "lo|hi! cc")),
      computes("fma",        mad,        {"w", "ttw"},  floats,   fused),
      computes("mad",        mad,        {"w", "ttw"},  integer,  "lo|hi|wide! sat|cc"),
      computes("mad",        mad,        {"w", "ttw"},  floating, fused),
      computes("mul24",      mul24,      {"t", "tt"},   word,     "lo|hi!"),
      computes("mad24",      mad24,      {"t", "ttt"},  word,     "lo|hi! sat"),
      computes("sad",        sad,        {"t", "ttt"},  integer),
      computes("rem",        rem,        {"t", "tt"},   integer),
      computes("abs",        abs,        {"t", "t"},    integer),
      computes("abs",        abs,        {"t", "t"},    floats,   "ftz"),
      computes("neg",        neg,        {"t", "t"},    integer),
      computes("neg",        neg,        {"t", "t"},    floats,   "ftz"),
      computes("dp4a",       dp4a,       {"t", "tst"},  word,     "", word),
      computes("dp2a",       dp2a,       {"t", "tst"},  word,     "lo|hi!", word),
      computes("not",        bit_not,    {"t", "t"},    bits | predicate),
      computes("cnot",       cnot,       {"t", "t"},    bits),
      computes("lop3",       lop3,       {"t", "tttu"}, word),
      computes("shl",        shl,        {"t", "tu"},   bits),
      computes("shr",        shr,        {"t", "tu"},   bits),
      computes("shf",        shf,        {"t", "ttu"},  word,     "l|r! clamp|wrap!"),
      computes("popc",       popc,       {"u", "t"},    integer),
      computes("clz",        clz,        {"u", "t"},    integer),
      computes("bfind",      bfind,      {"u", "t"},    integer,  "shiftamt"),
      computes("fns",        fns,        {"t", "ttt"},  word),
      computes("brev",       brev,       {"t", "t"},    integer),
      computes("bfe",        bfe,        {"t", "tuu"},  integer),
      computes("bfi",        bfi,        {"t", "ttuu"}, integer),
      computes("bmsk",       bmsk,       {"t", "uu"},   word,     "clamp|wrap!"),
      computes("szext",      szext,      {"t", "tu"},   word,     "clamp|wrap!"),
      computes("prmt",       prmt,       {"t", "ttt"},  word,     "f4e|b4e|rc8|ecl|ecr|rc16"),
      computes("rcp",        rcp,        {"t", "t"},    floating, "approx|rn|rz|rm|rp! ftz"),
      computes("sqrt",       sqrt,       {"t", "t"},    floating, "approx|rn|rz|rm|rp! ftz"),
      computes("rsqrt",      rsqrt,      {"t", "t"},    floating, "approx! ftz"),
      computes("sin",        sin,        {"t", "t"},    f32,      "approx! ftz"),
      computes("cos",        cos,        {"t", "t"},    f32,      "approx! ftz"),
      computes("lg2",        lg2,        {"t", "t"},    f32,      "approx! ftz"),
      computes("ex2",        ex2,        {"t", "t"},    f32 | half, "approx! ftz"),
      computes("tanh",       tanh,       {"t", "t"},    f32 | half, "approx!"),
      computes("copysign",   copysign,   {"t", "tt"},   floating),
      computes("testp",      testp,      {"p", "t"},    floating, "finite|infinite|number|notanumber|normal|subnormal!"),
      computes("setp",       setp,       {"p", "tt"},   bits | floats, comparison),
      computes("set",        set,        {"t", "ss"},   integer | f32 | half, comparison, integer | floats),
      computes("selp",       selp,       {"t", "ttp"},  bits | floats),
      computes("slct",       slct,       {"t", "tts"},  integer | floating, "ftz", word | f32),
      computes("cvt",        cvt,        {"t", "ss"},   integer | floats | other_float, conversion, integer | floats | other_float),
      computes("mov",        pack,       {"t", "eeee"}, bits | floats),
      computes("mov",        unpack,     {"eeee", "t"}, bits | floats),
      computes("cvta",       cvta,       {"t", "t"},    integer,  "to global|shared|shared::cta|shared::cluster|local|const|param!"),
      computes("isspacep",   isspacep,   {"p", "ar"},   0,        "global|shared|shared::cta|shared::cluster|local|const|param!"),
      computes("mapa",       mapa,       {"t", "tu"},   integer,  "shared::cluster"),
      computes("getctarank", getctarank, {"u", "tr"},   integer,  "shared::cluster"),
  });
  // clang-format on
}

constexpr auto forms = make_forms();

constexpr auto roles_by_function = [] {
  std::array<Roles, forms.size()> roles{};
  for (const InstructionForm& form : forms) {
    if (form.opcode == Opcode::compute) roles.at(static_cast<int>(form.function)) = form.roles;
  }
  return roles;
}();

bool takes_type(const InstructionForm& form, Type type) { return form.types == 0 || types::contains(form.types, type); }

}  // namespace

bool types::contains(unsigned set, Type type) {
  unsigned member = type.bytes == 4 ? word : type.bytes < 16 ? integer & ~word : bits & ~integer;
  if (type.kind == TypeKind::floating) member = type.bytes == 4 ? f32 : floating & ~f32;
  if (is_narrow_float(type)) member = type.kind <= TypeKind::bfloat ? half : other_float;
  if (type == predicate_type) member = predicate;
  return (set & member) != 0;
}

std::span<const InstructionForm> instruction_table() { return forms; }

const InstructionForm* find_form(std::string_view name, std::optional<Type> type) {
  for (const InstructionForm& form : forms) {
    if (form.name == name && (!type || takes_type(form, *type))) return &form;
  }
  return nullptr;
}

const InstructionForm* form_of(const Instruction& compute) {
  for (const InstructionForm& form : forms) {
    if (form.opcode == Opcode::compute && form.function == compute.function && form.arithmetic == compute.arithmetic &&
        form.takes_carry == compute.modifiers.has(Modifier::carry_in) && takes_type(form, compute.type)) {
      return &form;
    }
  }
  return nullptr;
}

Roles roles_of(const Instruction& instruction) {
  if (instruction.opcode == Opcode::compute) return roles_by_function[static_cast<int>(instruction.function)];
  if (instruction.is_barrier() && instruction.barrier_kind == BarrierKind::block) return {"t", "uu"};
  if (instruction.opcode == Opcode::asynchronous) {
    using enum AsyncAction;
    const AsyncAction action = instruction.action;
    return {action == test_token || action == test_parity ? "p" : "t",
            action == test_token || action == store || action == reduce ? "tttt" : "uu"};
  }
  if (instruction.opcode != Opcode::collective) return {"t", "tt"};
  switch (instruction.collective) {
    case Collective::shuffle_up:
    case Collective::shuffle_down:
    case Collective::shuffle_xor:
    case Collective::shuffle_index: return {"t", "tuuu"};
    case Collective::all:
    case Collective::any:
    case Collective::uniform:
    case Collective::ballot:
    case Collective::count: return {"t", "pu"};
    case Collective::reduce: return {"t", "tu"};
    case Collective::match_any:
    case Collective::match_all: return {"u", "tu"};
    case Collective::elect: return {"u", "u"};
    case Collective::active_mask: return {"u", ""};
    case Collective::matrix_product: return {"m", "mmmu"};
    case Collective::none: break;
  }
  return {"", "u"};
}

std::string_view access_name(const Instruction& access) {
  const Proxy proxy = access.proxy == Proxy::non_coherent ? Proxy::generic : access.proxy;
  for (const InstructionForm& form : forms) {
    if (form.opcode == access.opcode && form.proxy == proxy) return form.name;
  }
  throw std::logic_error{"no instruction makes this access through this proxy"};
}

}  // namespace dogcat
