// instruction.hpp: one instruction, whether it was written in a table or made by a compiler. evaluator.hpp runs it.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "litmus/ir/function.hpp"
#include "litmus/ir/value.hpp"

namespace dogcat {

enum class Scope : std::uint8_t { cta, cluster, gpu, sys };
// `volatile_` and `mmio` come with Scope::sys, and act as relaxed. `sc` is for fences. A weak access ignores its scope.
enum class Order : std::uint8_t { weak, volatile_, mmio, relaxed, acquire, release, acq_rel, sc };
// `alias` and `async` are for proxy fences only; `non_coherent` is ld.global.nc.
enum class Proxy : std::uint8_t { generic, surface, texture, constant, alias, non_coherent, async };
// The window that an address points into. `shared` covers the blocks of a cluster too.
enum class StateSpace : std::uint8_t { generic, global, shared, local, constant, parameter };

// A line of the source that a compiler read, and the call through which it was inlined, if it was.
struct SourceLine {
  std::string file;
  int line = 0;
  int column = 0;
  bool in_library = false;  // a header of the toolkit or the system, and so not the user's to change
  std::shared_ptr<const SourceLine> inlined_at;
};

// Where something stands in its file, counted from 1. It takes no part in comparisons.
struct Position {
  int line = 0;
  int column = 0;
  // For compiled code, whose `line` and `column` are those of the PTX.
  std::shared_ptr<const SourceLine> source;
  std::shared_ptr<const std::string> text;  // the PTX statement, without its semicolon
  bool operator==(const Position& /*other*/) const { return true; }
};

// A test's location, plus an offset, plus a multiple of a register. Without a location, it lies in `space`.
struct Address {
  int location = 0;  // negative for none
  int offset = 0;    // in bytes
  int alias = -1;    // index into Test::aliases, if the access names one
  int reg = -1;
  int scale = 1;
  StateSpace space = StateSpace::generic;

  [[nodiscard]] bool is_fixed() const { return location >= 0 && reg < 0; }
  bool operator==(const Address&) const = default;
};

struct Register {
  std::string name;
  Type type;
  Value initial = 0;
  bool operator==(const Register&) const = default;
};

// A predicate register holds 0 or 1.
inline constexpr Type predicate_type{TypeKind::predicate, 1};

// The special registers that differ between threads, launches or moments. A vector's three parts follow each other.
// clang-format off
enum class Special : std::uint8_t {
  none,
  tid_x, tid_y, tid_z, ntid_x, ntid_y, ntid_z, ctaid_x, ctaid_y, ctaid_z, nctaid_x, nctaid_y, nctaid_z,
  clusterid_x, clusterid_y, clusterid_z, nclusterid_x, nclusterid_y, nclusterid_z,
  cluster_ctaid_x, cluster_ctaid_y, cluster_ctaid_z, cluster_nctaid_x, cluster_nctaid_y, cluster_nctaid_z,
  cluster_ctarank, cluster_nctarank,
  laneid, warpid, lanemask_eq, lanemask_le, lanemask_lt, lanemask_ge, lanemask_gt,
  dynamic_smem_size,
  grid_workspace_high, grid_workspace_low,  // %envreg1 and %envreg2: where a cooperative launch keeps its barrier
  time,                                     // %clock, %clock64 and %globaltimer
};
// clang-format on

// A register of the instruction's thread, a special register or a constant. Registers are read through convert().
struct Operand {
  int reg = -1;
  Value constant = 0;
  Special special = Special::none;
  bool negated = false;  // `!p`, which calculate() and collective_result() apply
  int location = -1;     // in a table: `constant` is this location's address
  [[nodiscard]] bool is_register() const { return reg >= 0; }
  bool operator==(const Operand&) const = default;
};

// `@p` or `@!p`.
struct Guard {
  int reg = 0;
  bool negated = false;
  bool operator==(const Guard&) const = default;
};

enum class Opcode : std::uint8_t {
  load,            // results <- [address]
  store,           // [address] <- operands
  atomic,          // results <- [address], which becomes arithmetic(old, operands); cas takes {expected, new}
  reduction,       // an atomic with no result
  fence,           // order, scope
  proxy_fence,     // proxy; for Proxy::async, address.space limits it, and `scope` is cta for `.shared::cta`
  move,            // results[0] <- operands[0]
  compute,         // results <- calculate(operands)
  label,           // label
  jump,            // to label
  branch,          // to label if relation(operands[0], operands[1]), compared as `type`
  barrier_sync,    // see BarrierKind
  barrier_arrive,  // likewise, without waiting
  collective,      // results <- collective_result(the lanes' operands); the last operand is the mask of lanes
  asynchronous,    // see AsyncAction
  pause,           // nanosleep, a prefetch or printf, none of which another thread can tell
  exit,
  trap,  // `label` holds what to tell the user, such as a failed assertion
};

enum class BarrierKind : std::uint8_t {
  listed,   // of a table: the threads that name `barrier` meet. Operands are the optional id, then the optional quorum
  block,    // operands are the id, the count of threads (0 for all), and for bar.red a predicate
  cluster,  // barrier.cluster.arrive and .wait, with `order`
};

// What the lanes of a warp, or at bar.red the threads of a block, work out together.
enum class Collective : std::uint8_t {
  none,  // bar.warp.sync, the only one that orders memory
  shuffle_up,
  shuffle_down,
  shuffle_xor,
  shuffle_index,
  all,
  any,
  uniform,
  ballot,
  count,
  reduce,  // by `arithmetic`
  match_any,
  match_all,
  elect,
  active_mask,     // has no operand
  matrix_product,  // of compiled code: A * B + C, with factors of `source_type` and a sum of `type`
};

// `address` is the mbarrier, or else the destination. Each has all of the operands that stand beside it.
enum class AsyncAction : std::uint8_t {
  none,
  init,  // count
  inval,
  arrive,       // count, expected bytes. The token, if it is wanted, is the result
  arrive_drop,  // likewise
  expect_tx,    // bytes
  complete_tx,  // bytes
  test_token,   // token. test_wait and try_wait, whose result is a predicate
  test_parity,  // parity
  copy,         // size, size of the source. cp.async, from `source`
  bulk_copy,    // size, and only for a multicast its mask. It completes on `signal`, or else in a bulk group
  bulk_reduce,  // size. Likewise, by `arithmetic` on elements of `type`
  store,        // a value for each element. st.async, which completes on `signal`
  reduce,       // value. red.async, likewise
  commit,
  wait,  // how many groups may be pending
  wait_all,
  arrive_after_copies,  // cp.async.mbarrier.arrive
  arrive_after_copies_noinc,
  bulk_commit,
  bulk_wait,       // how many groups may be pending
  bulk_wait_read,  // likewise
  release_inits,   // fence.mbarrier_init
  // The `.sync_restrict` fences, which order only shared memory. With Proxy::async, only towards that proxy.
  release_shared,
  acquire_shared,
  launch_dependents,  // griddepcontrol
  wait_for_grids,
};

struct Instruction {
  Opcode opcode = Opcode::load;
  Order order = Order::weak;
  Scope scope = Scope::sys;
  Proxy proxy = Proxy::generic;
  Type type;  // of one element
  // A vector has 2 or 4 elements, and either one result or operand for each, or a single one as wide as them all.
  int elements = 1;
  // `.alignN`: one wide value, moved by a separate instruction for each of its 2 to 16 elements. Loads and stores only.
  bool split = false;
  Address address;
  Arithmetic arithmetic = Arithmetic::add;
  Relation relation = Relation::eq;
  Function function = Function::arithmetic;
  Modifiers modifiers;
  Type source_type;  // the second type of cvt, set, slct and dp4a
  std::vector<int> results;
  std::vector<Operand> operands;
  std::string label;
  int barrier = 0;
  BarrierKind barrier_kind = BarrierKind::listed;
  bool aligned = false;  // of a compiled block's barrier: the lanes of a warp must all be at this one
  Collective collective = Collective::none;
  AsyncAction action = AsyncAction::none;
  Address source;
  std::optional<Address> signal;
  std::optional<Guard> guard;
  // A trap that stands for PTX that dogcat does not support. If a thread reaches it, `label` is the error.
  bool unsupported = false;
  std::string cache_hint;  // "ca", "cg", "cv" ...: passed to the hardware, nothing to the model
  Position position;

  [[nodiscard]] int bytes() const { return type.bytes * elements; }
  [[nodiscard]] bool reads() const { return opcode == Opcode::load || updates(); }
  [[nodiscard]] bool writes() const { return opcode == Opcode::store || updates(); }
  [[nodiscard]] bool updates() const { return opcode == Opcode::atomic || opcode == Opcode::reduction; }
  [[nodiscard]] bool accesses_memory() const { return reads() || writes(); }
  [[nodiscard]] bool is_barrier() const { return opcode == Opcode::barrier_sync || opcode == Opcode::barrier_arrive; }
  [[nodiscard]] bool jumps() const { return opcode == Opcode::jump || opcode == Opcode::branch; }
  [[nodiscard]] bool copies() const { return action >= AsyncAction::copy && action <= AsyncAction::bulk_reduce; }
  [[nodiscard]] bool multicasts() const { return action == AsyncAction::bulk_copy && operands.size() > 1; }
  // `address`, `source` and `signal`; null for those that it does not have.
  [[nodiscard]] std::array<const Address*, 3> addresses() const {
    const bool has_address = accesses_memory() || (action >= AsyncAction::init && action <= AsyncAction::reduce) ||
                             action == AsyncAction::arrive_after_copies ||
                             action == AsyncAction::arrive_after_copies_noinc;
    return {has_address ? &address : nullptr, copies() ? &source : nullptr, signal ? &*signal : nullptr};
  }
  [[nodiscard]] Address* address_at(int index) { return const_cast<Address*>(addresses().at(index)); }
  // It only sets registers from registers.
  [[nodiscard]] bool is_pure() const { return opcode == Opcode::move || opcode == Opcode::compute; }
  // A `compute` that apply() works out.
  [[nodiscard]] bool is_plain_arithmetic() const {
    return function == Function::arithmetic && modifiers.empty() && !is_narrow_float(type);
  }
  // The type of each of `count` operands or results of an access: an element's, or that of the whole vector.
  [[nodiscard]] Type carried_type(std::size_t count) const {
    return elements == 1 || count > 1 ? type : Type{TypeKind::bits, bytes()};
  }
  bool operator==(const Instruction&) const = default;
};

}  // namespace dogcat
