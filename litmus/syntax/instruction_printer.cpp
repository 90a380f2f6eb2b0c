#include "litmus/syntax/instruction_printer.hpp"

#include "litmus/ir/calculation.hpp"
#include "litmus/ir/instruction_table.hpp"
#include "litmus/support/text.hpp"
#include "litmus/syntax/draft.hpp"
#include "litmus/syntax/keywords.hpp"

namespace dogcat::syntax {
namespace {

class InstructionPrinter {
 public:
  InstructionPrinter(const Test& test, int thread, const Instruction& instruction, bool typed)
      : test_{test}, thread_{test.threads.at(thread)}, in_{instruction}, typed_{typed} {}

  [[nodiscard]] std::string print() const {
    if (!in_.guard) return unguarded();
    return (in_.guard->negated ? "@!" : "@") + name_of(in_.guard->reg) + " " + unguarded();
  }

 private:
  using Items = std::vector<std::string>;

  [[nodiscard]] std::string unguarded() const {
    switch (in_.opcode) {
      case Opcode::load: return line(access(), {braced(results()), address(in_.address)});
      case Opcode::store:
      case Opcode::reduction: return line(access(), {address(in_.address), data()});
      case Opcode::atomic: return line(access(), {braced(results()), address(in_.address), data()});
      case Opcode::fence: return "fence." + orders[in_.order] + "." + scopes[in_.scope];
      case Opcode::proxy_fence:
        return "fence.proxy." + proxies[in_.proxy] +
               space_qualifier(in_.address.space, in_.scope == Scope::cta ? "::cta" : "::cluster");
      case Opcode::asynchronous: return asynchronous();
      case Opcode::move: return line(move_mnemonic(), {braced(results()), data()});
      case Opcode::compute: return calculation();
      case Opcode::label: return in_.label + ":";
      case Opcode::jump: return "goto " + in_.label;
      case Opcode::branch: return line("b" + relations[in_.relation] + type(), {data(), in_.label});
      case Opcode::collective: return line(collective(), {join(results(), "|"), data()});
      case Opcode::pause: return line("nanosleep.u32", {data()});
      case Opcode::exit: return "exit";
      case Opcode::trap: return "trap";
      case Opcode::barrier_sync:
      case Opcode::barrier_arrive: break;
    }
    return barrier();
  }

  static std::string line(const std::string& mnemonic, Items operands) {
    std::erase(operands, "");
    return operands.empty() ? mnemonic : mnemonic + " " + join(operands, ", ");
  }
  static std::string braced(const Items& items) {
    return items.size() == 1 ? items.front() : "{" + join(items, ", ") + "}";
  }

  [[nodiscard]] const std::string& name_of(int reg) const { return thread_.registers.at(reg).name; }
  [[nodiscard]] std::string full_type() const { return "." + to_string(in_.type); }

  [[nodiscard]] std::string type() const {
    if (in_.split) return "." + to_string(in_.carried_type(1)) + ".align" + std::to_string(in_.type.bytes);
    return typed_ ? (in_.elements > 1 ? ".v" + std::to_string(in_.elements) : "") + full_type() : "";
  }

  // Dat3M knows only `ld`, which would load from a location that shares the register's name.
  [[nodiscard]] std::string move_mnemonic() const {
    const Operand& source = in_.operands.at(0);
    if (source.location >= 0) return "mov" + full_type();
    const bool plain = !source.is_register() || is_numbered_register(data());
    return !typed_ && plain ? "ld" : "mov" + type();
  }

  [[nodiscard]] std::string calculation() const {
    const InstructionForm& form = *form_of(in_);
    std::string text{form.name};
    if (in_.is_plain_arithmetic()) return line(text + type(), {results().at(0), data()});
    for (int index = 0; index < static_cast<int>(Modifier::carry_in); ++index) {
      if (in_.modifiers.has(static_cast<Modifier>(index))) text.append(".").append(modifier_words.words.at(index));
    }
    if (form.types != 0) text += type();
    if (form.source_types != 0) text += "." + to_string(in_.source_type);
    Items targets = results();
    Items sources = operands();
    if (form.name == "mov") return line(text, {braced(targets), braced(sources)});
    if (in_.modifiers.has(Modifier::cc)) targets.pop_back();
    if (form.takes_carry || form.roles.operands.ends_with('r')) sources.pop_back();
    return line(text, {join(targets, "|"), join(sources, ", ")});
  }

  [[nodiscard]] std::string collective() const {
    const std::string mode = "." + collective_modes[in_.collective];
    if (in_.collective == Collective::none) return "bar.warp.sync";
    if (in_.collective <= Collective::shuffle_index) return "shfl.sync" + mode + full_type();
    if (in_.collective <= Collective::ballot) return "vote.sync" + mode + full_type();
    if (in_.collective == Collective::reduce) return "redux.sync." + arithmetics[in_.arithmetic] + full_type();
    if (in_.collective <= Collective::match_all) return "match" + mode + ".sync" + full_type();
    return in_.collective == Collective::elect ? "elect.sync" : "activemask.b32";
  }

  [[nodiscard]] std::string barrier() const {
    const bool waits = in_.opcode == Opcode::barrier_sync;
    switch (in_.barrier_kind) {
      case BarrierKind::cluster:
        return (waits ? "barrier.cluster.wait." : "barrier.cluster.arrive.") + orders[in_.order];
      case BarrierKind::listed:
        return line(waits ? "bar.cta.sync" : "bar.cta.arrive", {std::to_string(in_.barrier), data()});
      case BarrierKind::block: break;
    }
    if (in_.collective == Collective::none) return line(waits ? "bar.sync" : "bar.arrive", {data()});
    const std::string operation = in_.collective == Collective::count ? "popc"
                                  : in_.collective == Collective::all ? "and"
                                                                      : "or";
    return line("bar.red." + operation + full_type(), {results().at(0), data()});
  }

  static std::string space_qualifier(StateSpace space, std::string_view shared = "::cta") {
    if (space == StateSpace::generic) return "";
    return "." + state_spaces[space] + std::string{space == StateSpace::shared ? shared : ""};
  }

  [[nodiscard]] std::string space_of(const Address& where, std::string_view shared = "::cta") const {
    if (where.location < 0) return space_qualifier(where.space, shared);
    const bool is_shared = test_.locations.at(where.location).space == Space::shared;
    return space_qualifier(is_shared ? StateSpace::shared : StateSpace::global, shared);
  }

  [[nodiscard]] std::string mbarrier() const {
    std::string text = "mbarrier." + mbarrier_actions[in_.action];
    Items items = operands();
    Items targets = results();
    if (in_.action == AsyncAction::arrive || in_.action == AsyncAction::arrive_drop) {
      const bool expects = in_.operands[1] != Operand{};
      if (expects) text += ".expect_tx";
      items = {items[expects ? 1 : 0]};
      targets.resize(1, "_");
    }
    if (in_.action > AsyncAction::inval) text += "." + orders[in_.order] + "." + scopes[in_.scope];
    // A register may hold a peer's address, wherever PTX allows one.
    const Address& word = in_.address;
    const bool is_remote = word.location < 0 ? in_.action > AsyncAction::inval && in_.results.empty()
                                             : test_.locations.at(word.location).home_cta != thread_.placement.cta;
    return line(text + space_of(word, is_remote ? "::cluster" : "") + ".b64",
                {join(targets, ""), address(in_.address), join(items, "")});
  }

  [[nodiscard]] std::string transfer() const {
    using enum AsyncAction;
    const std::string target = space_of(in_.address, in_.action == copy ? "" : "::cluster");
    const std::string completion = in_.signal ? ".mbarrier::complete_tx::bytes" : ".bulk_group";
    const std::string reduction = "." + arithmetics[in_.arithmetic] + full_type();
    std::string text;
    if (in_.action == copy) text = "cp.async." + in_.cache_hint + target + ".global";
    if (in_.action == bulk_copy) text = "cp.async.bulk" + target + space_of(in_.source) + completion;
    if (in_.multicasts()) {
      const Items sizes = operands();
      return line(text + ".multicast::cluster",
                  {address(in_.address), address(in_.source), sizes[0], address(in_.signal.value()), sizes[1]});
    }
    if (in_.action == bulk_reduce)
      text = "cp.reduce.async.bulk" + target + space_of(in_.source) + completion + reduction;
    if (in_.action == store) text = "st.async" + target + completion + type();
    if (in_.action == reduce) text = "red.async.relaxed.cluster" + target + completion + reduction;
    return line(text, {address(in_.address), in_.copies() ? address(in_.source) : "", data(),
                       in_.signal ? address(*in_.signal) : ""});
  }

  [[nodiscard]] std::string asynchronous() const {
    if (in_.action < AsyncAction::copy) return mbarrier();
    if (in_.action < AsyncAction::commit) return transfer();
    constexpr std::array mnemonics{"cp.async.commit_group",
                                   "cp.async.wait_group",
                                   "cp.async.wait_all",
                                   "cp.async.mbarrier.arrive",
                                   "cp.async.mbarrier.arrive.noinc",
                                   "cp.async.bulk.commit_group",
                                   "cp.async.bulk.wait_group",
                                   "cp.async.bulk.wait_group.read",
                                   "fence.mbarrier_init.release.cluster",
                                   "fence.release.sync_restrict::shared::cta.cluster",
                                   "fence.acquire.sync_restrict::shared::cluster.cluster",
                                   "griddepcontrol.launch_dependents",
                                   "griddepcontrol.wait"};
    std::string text = mnemonics.at(static_cast<int>(in_.action) - static_cast<int>(AsyncAction::commit));
    if (in_.proxy == Proxy::async) text.insert(text.find('.'), ".proxy.async::generic");
    if (in_.addresses()[0] == nullptr) return line(text, {data()});
    return line(text + space_of(in_.address, "") + ".b64", {address(in_.address)});
  }

  [[nodiscard]] std::string access() const {
    std::string text =
        in_.proxy == Proxy::non_coherent ? "ld.nc" : std::string{access_name(in_)} + "." + orders[in_.order];
    if (in_.proxy == Proxy::non_coherent && in_.address.location >= 0) text = "ld.global.nc";
    if (in_.order == Order::mmio) text += ".relaxed.sys";
    if (in_.order >= Order::relaxed) text += "." + scopes[in_.scope];
    if (in_.address.space != StateSpace::generic) text += "." + state_spaces[in_.address.space];
    if (in_.updates()) text += "." + arithmetics[in_.arithmetic];
    if (!in_.cache_hint.empty()) text += "." + in_.cache_hint;
    return text + (in_.address.location < 0 && !typed_ ? full_type() : type());
  }

  [[nodiscard]] std::string address(const Address& where) const {
    std::string name = where.location < 0 ? "%" + name_of(where.reg)
                       : where.alias >= 0 ? test_.aliases.at(where.alias).name
                                          : test_.locations.at(where.location).name;
    const bool indexed = where.location >= 0 && where.reg >= 0;
    if (indexed) name += "[" + name_of(where.reg) + "]";
    if (where.offset != 0) return "[" + name + "+" + std::to_string(where.offset) + "]";
    return ((typed_ || in_.opcode == Opcode::asynchronous) && !indexed) || where.location < 0 ? "[" + name + "]" : name;
  }

  [[nodiscard]] Items results() const {
    Items names;
    for (const int result : in_.results) names.push_back(name_of(result));
    return names;
  }

  [[nodiscard]] Items operands() const {
    Items items;
    for (int index = 0; index < std::ssize(in_.operands); ++index) {
      const Operand& operand = in_.operands[index];
      std::string& text = items.emplace_back(operand.negated ? "!" : "");
      text += operand.is_register()              ? name_of(operand.reg)
              : operand.location >= 0            ? test_.locations.at(operand.location).name
              : operand.special != Special::none ? "%" + specials[operand.special]
                                                 : print_constant(operand.constant, operand_type(in_, index));
    }
    return items;
  }

  [[nodiscard]] std::string data() const { return in_.elements > 1 ? braced(operands()) : join(operands(), ", "); }

  const Test& test_;
  const Thread& thread_;
  const Instruction& in_;
  bool typed_;
};

}  // namespace

std::string print_constant(Value value, Type type) {
  value &= all_ones(type.bytes);
  if (type.kind == TypeKind::bits || type.bytes > 1) {
    if (value == dog_value(type.bytes)) return "dog";
    if (value == cat_value(type.bytes)) return "cat";
    if (value == all_ones(type.bytes) && type.kind != TypeKind::signed_int) return "ones";
  }
  constexpr Value largest_decimal = 255;
  return format_value(
      value, type.kind == TypeKind::bits && value <= largest_decimal ? Type{TypeKind::unsigned_int, type.bytes} : type);
}

std::string print_cell(const Test& test, int thread, const Instruction& instruction, bool typed) {
  return InstructionPrinter{test, thread, instruction, typed}.print();
}

}  // namespace dogcat::syntax
