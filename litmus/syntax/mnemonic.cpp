// mnemonic.cpp: reads an opcode and its qualifiers.
#include <algorithm>

#include "litmus/support/text.hpp"
#include "litmus/syntax/constants.hpp"
#include "litmus/syntax/keywords.hpp"
#include "litmus/syntax/qualifiers.hpp"
#include "litmus/syntax/statement.hpp"

namespace dogcat::syntax {
namespace {

template <typename Table>
auto in(const Table& table) {
  return [&table](const std::string& word) { return table.find(word); };
}

// Each kind of instruction takes the qualifiers that it knows; any left over is an error.
class MnemonicReader : Qualifiers {
 public:
  MnemonicReader(Scanner& scanner, Dialect dialect) : Qualifiers{scanner}, compiled_{dialect == Dialect::compiled} {}

  Statement read() {
    const InstructionForm* form = statement_.form = find_form(base());
    if (form == nullptr || (compiled_ && form->tables_only)) unknown_instruction();
    statement_.mnemonic = whole();
    instruction_.opcode = form->opcode;
    instruction_.proxy = form->proxy;
    instruction_.arithmetic = form->arithmetic;
    instruction_.relation = form->relation;
    instruction_.collective = form->collective;
    const bool is_restricted = base_ == "fence" && (has_prefixed("mbarrier_init") || has_prefixed("sync_restrict"));
    if (is_restricted || ((base_ == "st" || base_ == "red") && take_one_of({"async"}))) {
      instruction_.opcode = Opcode::asynchronous;
    }
    switch (instruction_.opcode) {
      case Opcode::asynchronous: read_asynchronous(*this, statement_); break;
      case Opcode::load:
      case Opcode::store: read_load_or_store(); break;
      case Opcode::atomic:
      case Opcode::reduction: read_atomic(); break;
      case Opcode::fence:
      case Opcode::proxy_fence: read_fence(); break;
      case Opcode::barrier_sync:
      case Opcode::barrier_arrive: read_barrier(); break;
      case Opcode::collective: read_collective(); break;
      case Opcode::compute: read_calculation(*this, statement_, compiled_); break;
      case Opcode::move:
      case Opcode::branch: read_move_or_branch(); break;
      case Opcode::pause: read_pause(); break;
      case Opcode::jump:
      case Opcode::exit: take_one_of({"uni"}); break;
      case Opcode::trap: instruction_.label = "trap"; break;
      case Opcode::label: break;
    }
    finish();
    if (statement_.has_policy) only_when_compiled("a cache policy");
    if (compiled_ && !statement_.type && (instruction_.accesses_memory() || instruction_.is_pure())) {
      fail("the instruction names no type", "");
    }
    return std::move(statement_);
  }

 private:
  void only_when_compiled(const std::string& what) const {
    if (!compiled_) fail("a table cannot have " + what, "write the test as a kernel: see docs/format.md");
  }

  void read_space() {
    const auto space = take_one_of({"global", "shared", "shared::cta", "shared::cluster", "local", "const", "param",
                                    "param::entry", "param::func"});
    if (space) statement_.addresses[0].space = *state_spaces.find(std::string_view{*space}.substr(0, space->find(':')));
    if (statement_.addresses[0].space > StateSpace::shared) only_when_compiled("'." + *space + "' memory");
  }

  void read_data_qualifiers() {
    statement_.type = take(type_named);
    if (statement_.type == predicate_type) fail("a predicate cannot be in memory", "use 'selp' to make a number of it");
    read_space();
    statement_.has_policy = take_one_of({"L2::cache_hint"}).has_value();
    if (const auto vector = take_one_of({"v2", "v4", "v8"})) {
      instruction_.elements = vector->back() - '0';
      if (!statement_.type) fail("a vector needs the type of its elements", "write '." + *vector + ".u32'");
      if (statement_.type->bytes * instruction_.elements > 16) {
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
    finish();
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
    add(take_one_of({"L2::evict_normal", "L2::evict_first", "L2::evict_last"}), order != Order::mmio);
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
    if (base_ == "ldu" && instruction_.order != Order::weak) fail("'ldu' is weak", "write 'ldu.global'");
    if (const auto alignment =
            compiled_ ? std::nullopt : take_one_of({"align1", "align2", "align4", "align8", "align16"})) {
      if (instruction_.elements > 1) fail("a vector cannot be split", "use a scalar type: '.b128." + *alignment + "'");
      statement_.alignment = std::stoi(alignment->substr(std::string_view{"align"}.size()));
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
    if (!arithmetic) finish();
    if (!arithmetic) fail("the atomic names no operation", "add one, such as '.add', '.exch' or '.cas'");
    if (instruction_.opcode == Opcode::reduction && (arithmetic == Arithmetic::exch || arithmetic == Arithmetic::cas)) {
      fail("a reduction cannot be '." + arithmetics[*arithmetic] + "'", "use 'atom', which has a result");
    }
    const bool halves = statement_.type && types::contains(types::half, *statement_.type);
    if (halves) take_one_of({"noftz"});
    if (instruction_.elements > 1 &&
        !(arithmetic == Arithmetic::add && statement_.type == Type{TypeKind::floating, 4}) &&
        !(halves &&
          (arithmetic == Arithmetic::add || arithmetic == Arithmetic::min || arithmetic == Arithmetic::max))) {
      fail("the only vector atomics are '.add.f32', and '.add', '.min' and '.max' of 16-bit floats",
           "use one atomic for each element");
    }
    if (const auto problem = statement_.type ? atomic_problem(*arithmetic, *statement_.type) : std::nullopt) {
      throw Refusal{whole().offset, problem->message, problem->hint};
    }
    instruction_.arithmetic = *arithmetic;
  }

  void read_fence() {
    if (take_one_of({"proxy"})) {
      const std::optional<Proxy> proxy = take(in(proxies));
      if (take_one_of({"async::generic", "tensormap::generic"})) not_supported();
      if (!proxy || proxy == Proxy::generic || proxy == Proxy::non_coherent) {
        fail("unknown kind of proxy fence", "use fence.proxy.async, .alias, .surface, .texture or .constant");
      }
      instruction_.opcode = Opcode::proxy_fence;
      instruction_.proxy = *proxy;
      if (proxy != Proxy::async) return;
      if (const auto space = take_one_of({"global", "shared::cta", "shared::cluster"})) {
        instruction_.address.space = space == "global" ? StateSpace::global : StateSpace::shared;
        if (space == "shared::cta") instruction_.scope = Scope::cta;
      }
      return;
    }
    const bool membar = base_ == "membar";
    instruction_.order = membar ? Order::sc : take(in(orders)).value_or(Order::acq_rel);
    if (instruction_.order < Order::acquire) {
      fail("a fence cannot be '." + orders[instruction_.order] + "'", "use .sc, .acq_rel, .acquire or .release");
    }
    const std::optional<Scope> scope = membar && take_one_of({"gl"}) ? Scope::gpu : take(in(scopes));
    if (!scope) finish();
    if (!scope) fail("a fence needs a scope", membar ? "add .cta, .gl or .sys" : "add .cta, .cluster, .gpu or .sys");
    instruction_.scope = *scope;
  }

  void read_barrier() {
    if (base_ == "bar" && take_one_of({"warp"})) {
      instruction_.opcode = Opcode::collective;
      read_collective();
      return;
    }
    take_one_of({"aligned"});
    if (base_ == "barrier" && take_one_of({"cluster"})) {
      read_cluster_barrier();
      return;
    }
    statement_.counts_threads = !take_one_of({"cta"}) || base_ == "barrier" || compiled_;
    const std::optional<std::string> action = take_one_of({"sync", "arrive", "red"});
    if (!action) fail("unknown kind of barrier", "use 'bar.cta.sync 0' or 'bar.cta.arrive 0'");
    if (*action == "arrive") instruction_.opcode = Opcode::barrier_arrive;
    if (*action != "red") return;
    const std::string operation = require({"popc", "and", "or"});
    instruction_.collective = operation == "popc"  ? Collective::count
                              : operation == "and" ? Collective::all
                                                   : Collective::any;
    statement_.type = type_named(require({operation == "popc" ? "u32" : "pred"}));
  }

  void read_cluster_barrier() {
    instruction_.barrier_kind = BarrierKind::cluster;
    const bool waits = require({"arrive", "wait"}) == "wait";
    if (!waits) instruction_.opcode = Opcode::barrier_arrive;
    const auto order = waits ? take_one_of({"acquire"}) : take_one_of({"release", "relaxed"});
    instruction_.order = *orders.find(order.value_or(waits ? "acquire" : "release"));
    instruction_.scope = Scope::cluster;
  }

  void read_collective() {
    Collective& kind = instruction_.collective;
    if (kind != Collective::active_mask) require({"sync"});
    std::string type = "b32";
    if (base_ == "shfl" || base_ == "vote") {
      kind = *collective_modes.find(base_ == "shfl" ? require({"up", "down", "bfly", "idx"})
                                                    : require({"all", "any", "uni", "ballot"}));
      type = require({base_ == "shfl" || kind == Collective::ballot ? "b32" : "pred"});
    } else if (base_ == "redux") {
      instruction_.arithmetic = *arithmetics.find(require({"add", "min", "max", "and", "or", "xor"}));
      type = require({"u32", "s32", "b32"});
    } else if (base_ == "match") {
      if (require({"any", "all"}) == "all") kind = Collective::match_all;
      type = require({"b32", "b64"});
    } else if (base_ == "activemask") {
      require({"b32"});
    }
    statement_.type = type_named(type);
  }

  void read_move_or_branch() {
    statement_.type = take(type_named);
    if (base_ != "createpolicy") return;
    only_when_compiled("a cache policy");
    require({"fractional"});
    for (int priority = 0; priority < 2; ++priority) {
      take_first(
          [](const std::string& word) { return word.starts_with("l2::evict_") ? std::optional{true} : std::nullopt; });
    }
  }

  void read_pause() {
    if (base_ == "nanosleep") {
      statement_.type = type_named(require({"u32"}));
      return;
    }
    only_when_compiled("a prefetch");
    read_space();
    require({"L1", "L2", "L2::evict_last", "L2::evict_normal"});
  }

  bool compiled_;
  const std::string& base_ = base();
  Statement statement_;
  Instruction& instruction_ = statement_.instruction;
};

}  // namespace

std::optional<Refusal> atomic_problem(Arithmetic operation, Type type) {
  using enum Arithmetic;
  const bool replaces = operation == exch || operation == cas;
  if (is_float(type) && !replaces && operation > div && operation != min && operation != max) {
    return Refusal{0, "'" + arithmetics[operation] + "' is not defined on floats", "give it an integer type"};
  }
  if (type.bytes == 16 && !replaces) {
    return Refusal{0, "the only 128-bit atomics are '.exch' and '.cas'", "use a type of 32 or 64 bits"};
  }
  return std::nullopt;
}

Statement read_mnemonic(Scanner& scanner, Dialect dialect) { return MnemonicReader{scanner, dialect}.read(); }

}  // namespace dogcat::syntax
