#include "litmus/syntax/mnemonic.hpp"

#include <algorithm>

#include "litmus/ir/instruction_table.hpp"
#include "litmus/support/text.hpp"
#include "litmus/syntax/constants.hpp"
#include "litmus/syntax/keywords.hpp"

namespace dogcat::syntax {
namespace {

template <typename Table>
auto in(const Table& table) {
  return [&table](const std::string& word) { return table.find(word); };
}

// Each kind of instruction takes the qualifiers that it knows; any left over is an error.
class MnemonicReader {
 public:
  explicit MnemonicReader(Scanner& scanner)
      : source_{scanner.source()},
        name_{scanner.name("an instruction", "instructions look like 'ld.relaxed.gpu r0, x'")},
        base_{lower_case(name_.text)} {
    constexpr std::size_t most_qualifiers = 16;
    while (scanner.accept(".")) {
      std::size_t length = scanner.peek_word().size();
      if (length == 0) scanner.expected("a qualifier", "qualifiers look like '.relaxed.gpu.u32'");
      if (scanner.rest().substr(length).starts_with("::")) {
        for (length += 2; length < scanner.rest().size() && is_word_character(scanner.rest()[length]);) ++length;
      }
      source_.limit(scanner.offset(), qualifiers_.size() + 1, most_qualifiers, "qualifiers");
      qualifiers_.push_back(scanner.take(length));
    }
  }

  Mnemonic read() {
    const InstructionForm* form = find_form(base_);
    if (form == nullptr) unknown_instruction();
    draft_.offset = name_.offset;
    instruction_.opcode = form->opcode;
    instruction_.proxy = form->proxy;
    instruction_.arithmetic = form->arithmetic;
    instruction_.relation = form->relation;
    result_.bare_load = base_ == "ld" && qualifiers_.empty();
    if (instruction_.updates()) {
      read_atomic();
    } else if (instruction_.accesses_memory()) {
      read_load_or_store();
    } else if (instruction_.opcode == Opcode::fence) {
      read_fence();
    } else if (instruction_.is_barrier()) {
      read_barrier();
    } else {
      read_register_operation();
    }
    if (!qualifiers_.empty()) unknown_qualifier(qualifiers_.front());
    return std::move(result_);
  }

 private:
  [[noreturn]] void fail(const std::string& message, const std::string& hint) const {
    source_.fail(taken_.value_or(name_).offset, message, hint);
  }

  [[noreturn]] void unknown_instruction() const {
    if (base_.starts_with("__") || base_.starts_with("atomic")) {
      fail(name_.quoted() + " is CUDA C++, and a cell holds PTX",
           "write 'fence.sc.gpu', 'bar.sync 0' or 'atom.add r0, x, 1'; '@spelling cuda;' compiles them as C++");
    }
    std::vector<std::string> known{"exists", "forall", "locations", "filter"};
    for (const InstructionForm& form : instruction_table()) known.emplace_back(form.name);
    const std::string near = suggest(base_, known);
    fail("unknown instruction " + name_.quoted(), near.empty() ? "docs/format.md lists the instructions" : near);
  }

  [[noreturn]] void unknown_qualifier(const Word& word) const {
    std::vector<std::string> known{"global", "shared"};
    known.insert(known.end(), orders.words.begin(), orders.words.end());
    known.insert(known.end(), scopes.words.begin(), scopes.words.end());
    known.insert(known.end(), arithmetics.words.begin(), arithmetics.words.end());
    const bool misplaced = std::count(known.begin(), known.end(), lower_case(word.text)) != 0;
    const std::string near = misplaced ? "" : suggest(word.text, known);
    source_.fail(word.offset, name_.quoted() + " does not take '." + word.str() + "' here",
                 near.empty() ? "docs/format.md lists the qualifiers of each instruction" : near);
  }

  // Removes the one qualifier that `meaning` knows, and returns what it means.
  template <typename Meaning>
  auto take(const Meaning& meaning) -> decltype(meaning(std::string{})) {
    const auto known = [&](const Word& word) { return meaning(lower_case(word.text)).has_value(); };
    const auto first = std::find_if(qualifiers_.begin(), qualifiers_.end(), known);
    if (first == qualifiers_.end()) return std::nullopt;
    if (const auto second = std::find_if(first + 1, qualifiers_.end(), known); second != qualifiers_.end()) {
      source_.fail(second->offset, "'." + second->str() + "' clashes with '." + first->str() + "'", "keep one of them");
    }
    taken_ = *first;
    qualifiers_.erase(first);
    return meaning(lower_case(taken_->text));
  }

  std::optional<std::string> take_one_of(std::initializer_list<std::string_view> words) {
    return take([&](const std::string& qualifier) -> std::optional<std::string> {
      for (const std::string_view word : words) {
        if (word.size() == qualifier.size() && lower_case(word) == qualifier) return std::string{word};
      }
      return std::nullopt;
    });
  }

  void read_data_qualifiers() {
    draft_.type = take(type_named);
    if (const auto space = take_one_of({"global", "shared", "shared::cta", "shared::cluster"})) {
      draft_.space = *space == "global" ? Space::global : Space::shared;
    }
    if (const auto vector = take_one_of({"v2", "v4"})) {
      instruction_.elements = *vector == "v2" ? 2 : 4;
      if (!draft_.type) fail("a vector needs the type of its elements", "write '." + *vector + ".u32'");
      if (draft_.type->bytes * instruction_.elements > 16) {
        fail("an access moves at most 128 bits", "the widest vectors are .v4.u32 and .v2.u64");
      }
    }
  }

  Order read_access_order() {
    const bool loads = instruction_.opcode == Opcode::load;
    const bool mmio = take_one_of({"mmio"}).has_value();
    const Order order = take(in(orders)).value_or(mmio ? Order::relaxed : Order::weak);
    if (order == Order::sc || order == Order::acq_rel || order == (loads ? Order::release : Order::acquire)) {
      fail(std::string{loads ? "a load" : "a store"} + " cannot be '." + orders[order] + "'",
           order == Order::sc ? "put 'fence.sc' before a relaxed or acquiring access"
                              : "use '.acquire' on the load, and '.release' on the store it reads from");
    }
    instruction_.order = mmio ? Order::mmio : order;
    return order;
  }

  // This comes last: a misspelt qualifier explains a missing scope or order better than that symptom does.
  void read_access_scope(Order order) {
    const bool mmio = instruction_.order == Order::mmio;
    const std::optional<Scope> scope = take(in(scopes));
    if (!qualifiers_.empty()) unknown_qualifier(qualifiers_.front());
    if (mmio && (order != Order::relaxed || scope.value_or(Scope::sys) != Scope::sys)) {
      fail("'.mmio' is always '.relaxed.sys'", "write '" + base_ + ".mmio.relaxed.sys'");
    }
    if (order < Order::relaxed && scope) {
      fail("a " + orders[order] + " access has no scope", "drop the scope, or make the access '.relaxed'");
    }
    if (order >= Order::relaxed && !scope && !mmio) {
      fail("'." + orders[order] + "' needs a scope", "add '.cta', '.cluster', '.gpu' or '.sys'");
    }
    instruction_.scope = scope.value_or(Scope::sys);
  }

  void read_cache_hints() {
    const bool loads = instruction_.opcode == Opcode::load;
    std::vector<std::string> hints;
    const auto add = [&](const std::optional<std::string>& hint, bool allowed) {
      if (!hint) return;
      if (!allowed)
        fail("PTX does not allow '." + *hint + "' on this access", "drop the hint, or make the access weak");
      hints.push_back(*hint);
    };
    const Order order = instruction_.order;
    add(loads ? take_one_of({"ca", "cg", "cs", "lu", "cv"}) : take_one_of({"wb", "cg", "cs", "wt"}),
        order == Order::weak);
    add(take_one_of(
            {"L1::evict_normal", "L1::evict_unchanged", "L1::evict_first", "L1::evict_last", "L1::no_allocate"}),
        hints.empty() && order != Order::volatile_ && order != Order::mmio);
    if (loads) add(take_one_of({"L2::64B", "L2::128B", "L2::256B"}), order != Order::mmio);
    instruction_.cache_hint = join(hints, ".");
  }

  void read_load_or_store() {
    const Order order = read_access_order();
    read_data_qualifiers();
    read_cache_hints();
    if (base_ == "ld" && take_one_of({"nc"})) {
      if (instruction_.order != Order::weak) fail("'.nc' loads are weak", "write 'ld.global.nc'");
      instruction_.proxy = Proxy::non_coherent;
    }
    if (const auto alignment = take_one_of({"align1", "align2", "align4", "align8", "align16"})) {
      if (instruction_.elements > 1) fail("a vector cannot be split", "use a scalar type: '.b128." + *alignment + "'");
      draft_.alignment = std::stoi(alignment->substr(std::string_view{"align"}.size()));
    }
    read_access_scope(order);
  }

  void read_atomic() {
    instruction_.order = take(in(orders)).value_or(Order::relaxed);
    if (instruction_.order < Order::relaxed || instruction_.order == Order::sc) {
      fail("an atomic cannot be '." + orders[instruction_.order] + "'", "use .relaxed, .acquire, .release or .acq_rel");
    }
    instruction_.scope = take(in(scopes)).value_or(Scope::gpu);
    read_data_qualifiers();
    const std::optional<Arithmetic> arithmetic = take(in(arithmetics));
    if (!arithmetic && !qualifiers_.empty()) unknown_qualifier(qualifiers_.front());
    if (!arithmetic) fail("the atomic names no operation", "add one, such as '.add', '.exch' or '.cas'");
    if (instruction_.opcode == Opcode::reduction && (arithmetic == Arithmetic::exch || arithmetic == Arithmetic::cas)) {
      fail("a reduction cannot be '." + arithmetics[*arithmetic] + "'", "use 'atom', which has a result");
    }
    if (instruction_.elements > 1 && (arithmetic != Arithmetic::add || draft_.type != Type{TypeKind::floating, 4})) {
      fail("the only vector atomic is '.add.f32'", "use one atomic for each element");
    }
    instruction_.arithmetic = *arithmetic;
  }

  void read_fence() {
    if (take_one_of({"proxy"})) {
      const std::optional<Proxy> proxy = take(in(proxies));
      if (!proxy || proxy == Proxy::generic || proxy == Proxy::non_coherent) {
        fail("unknown kind of proxy fence", "use fence.proxy.alias, .surface, .texture or .constant");
      }
      instruction_.opcode = Opcode::proxy_fence;
      instruction_.proxy = *proxy;
      return;
    }
    const bool membar = base_ == "membar";
    instruction_.order = membar ? Order::sc : take(in(orders)).value_or(Order::acq_rel);
    if (instruction_.order < Order::acquire) {
      fail("a fence cannot be '." + orders[instruction_.order] + "'", "use .sc, .acq_rel, .acquire or .release");
    }
    const std::optional<Scope> scope = membar && take_one_of({"gl"}) ? Scope::gpu : take(in(scopes));
    if (!scope && !qualifiers_.empty()) unknown_qualifier(qualifiers_.front());
    if (!scope) fail("a fence needs a scope", membar ? "add .cta, .gl or .sys" : "add .cta, .cluster, .gpu or .sys");
    instruction_.scope = *scope;
  }

  void read_barrier() {
    result_.counts_threads = !take_one_of({"cta"}) || base_ == "barrier";
    take_one_of({"aligned"});
    const std::optional<std::string> action = take_one_of({"sync", "arrive"});
    if (!action) fail("unknown kind of barrier", "use 'bar.cta.sync 0' or 'bar.cta.arrive 0'");
    if (*action == "arrive") instruction_.opcode = Opcode::barrier_arrive;
  }

  void read_register_operation() {
    if (instruction_.opcode == Opcode::jump) {
      take_one_of({"uni"});
      return;
    }
    draft_.type = take(type_named);
    if (instruction_.opcode == Opcode::compute) {
      take_one_of({"lo", "rn"});
    } else if (instruction_.opcode == Opcode::branch) {
      result_.sets_predicate = base_ == "setp";
      const std::optional<Relation> relation = result_.sets_predicate ? take(in(relations)) : instruction_.relation;
      if (!relation) fail("'setp' names no comparison", "add .eq, .ne, .lt, .le, .gt or .ge");
      // A branch compares floats by their bits, and cannot stand for PTX's comparison or its negation.
      if (result_.sets_predicate && (!draft_.type || draft_.type->kind == TypeKind::floating)) {
        fail("'setp' needs an integer type", "write 'setp.eq.u32', or branch directly: 'beq r0, 0, LABEL'");
      }
      instruction_.relation = *relation;
    }
  }

  const Source& source_;
  Word name_;
  std::string base_;
  std::vector<Word> qualifiers_;
  std::optional<Word> taken_;  // the qualifier last taken, which the next complaint is about
  Mnemonic result_;
  InstructionDraft& draft_ = result_.draft;
  Instruction& instruction_ = result_.draft.instruction;
};

}  // namespace

Mnemonic read_mnemonic(Scanner& scanner) { return MnemonicReader{scanner}.read(); }

}  // namespace dogcat::syntax
