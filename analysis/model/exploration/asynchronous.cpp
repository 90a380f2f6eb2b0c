#include "analysis/model/exploration/asynchronous.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <numeric>
#include <utility>

#include "analysis/model/exploration/accesses.hpp"

namespace dogcat::exploration {
namespace {

constexpr int mbarrier_bytes = 8;
constexpr int bulk_alignment = 16;
constexpr std::array piece_sizes{1, 2, 4, 8, 16};

bool is_bulk(AsyncAction action) { return action == AsyncAction::bulk_copy || action == AsyncAction::bulk_reduce; }

Operation on_mbarrier(const Instruction& instruction, const Address& address, OperationKind kind, Order order) {
  return {.kind = kind,
          .order = order,
          .scope = instruction.scope,
          .strong = order != Order::weak,
          .on_mbarrier = true,
          .address = address,
          .bytes = mbarrier_bytes,
          .instruction = &instruction};
}

// A read and a write for each size of piece; and then the signal, as it would release and as it is.
std::vector<Operation> copy_operations(const Instruction& copy) {
  const bool reduces = copy.action == AsyncAction::bulk_reduce || copy.action == AsyncAction::reduce;
  std::vector<Operation> operations;
  for (const int bytes : piece_sizes) {
    Operation piece{.proxy = is_bulk(copy.action) ? Proxy::async : Proxy::generic,
                    .agent = Agent::asynchronous,
                    .address = copy.source,
                    .bytes = bytes,
                    .instruction = &copy};
    operations.push_back(piece);
    piece.kind = reduces ? OperationKind::reduction : OperationKind::write;
    piece.order = reduces ? Order::relaxed : Order::weak;
    piece.scope = is_bulk(copy.action) ? Scope::gpu : Scope::cluster;
    piece.strong = reduces;
    piece.address = copy.address;
    operations.push_back(piece);
  }
  if (!copy.signal) return operations;
  for (const Order order : {Order::release, Order::relaxed}) {
    operations.push_back(on_mbarrier(copy, *copy.signal, OperationKind::read, order));
    operations.back().scope = Scope::cluster;
  }
  return operations;
}

class AsynchronousStep {
 public:
  AsynchronousStep(Run& run, int lane, Interpreter& machine, const CodePoint& point)
      : run_{run}, lane_{lane}, state_{run.lanes[lane]}, machine_{machine}, point_{point}, in_{*point.instruction} {}

  bool perform() {
    using enum AsyncAction;
    if (in_.action == test_token || in_.action == test_parity) return test();
    if (machine_.is_rehearsing()) return false;
    const Operation* own = point_.operations.empty() ? nullptr : &point_.operations.back();
    CopiesInFlight& copies = state_.copies;
    switch (in_.action) {
      case init:
      case inval: return initialise();
      case arrive: return change({.arrivals = number(0), .expected_bytes = number(1), .releasing = own});
      case arrive_drop: return change({number(0), number(0), number(1), own});
      case expect_tx: return change({.expected_bytes = number(0)});
      case complete_tx: return change({.expected_bytes = -number(0)});
      case arrive_after_copies:
      case arrive_after_copies_noinc:
        return change({.arrivals = in_.action == arrive_after_copies ? 0 : 1, .copies = so_far(copies.plain)});
      case copy:
      case bulk_copy:
      case bulk_reduce:
      case store:
      case reduce: return make_copy();
      case commit: copies.plain.commit(); break;
      case bulk_commit: copies.bulk.commit(); break;
      case wait_all: copies.plain.commit(); [[fallthrough]];
      case wait: see(copies.plain, in_.action == wait ? number(0) : 0, true); break;
      case bulk_wait:
      case bulk_wait_read: see(copies.bulk, number(0), in_.action == bulk_wait); break;
      case release_inits:
        if (state_.progress.has_inits) perform_fence(run_, lane_, point_.operations.front());
        break;
      case release_shared:
      case acquire_shared: perform_fence(run_, lane_, point_.operations.front()); break;
      case launch_dependents: run_.grids.launch_dependents(lane_); break;
      case wait_for_grids: return run_.grids.wait(lane_);
      case test_token:
      case test_parity:
      case none: break;
    }
    return true;
  }

 private:
  int number(int operand) {
    const Tracked value = machine_.read(in_.operands[operand], operand_type(in_, operand));
    machine_.steer(value.on);
    return static_cast<int>(value.value);
  }

  [[nodiscard]] int own_block() const { return run_.code.seats[lane_].block; }

  bool stop(const std::string& what) {
    run_.fault(lane_, Fault::Kind::undefined, what);
    return false;
  }

  // Makes the mbarrier the lane's pending access. A multicast names the block.
  bool find_mbarrier(const Operation& operation, int block = -1) {
    std::optional<MemoryPlace> place = machine_.locate(operation, mbarrier_bytes, mbarrier_bytes);
    if (!place) return false;
    if (place->block < 0)
      return stop(fmt::format("uses `{}` as an mbarrier, outside shared memory", place->variable->name));
    if (block >= 0) place->block = block;
    History& word = current_history(run_, *place, mbarrier_bytes);
    state_.progress.pending = {&operation, &word};
    const bool reaches_peers =
        in_.action > AsyncAction::inval && in_.action <= AsyncAction::reduce && in_.results.empty();
    if (place->block != own_block() && !reaches_peers) {
      return stop(fmt::format("uses {} of another block, where it can only arrive with no token, or count bytes",
                              name_mbarrier(word)));
    }
    if (in_.action == AsyncAction::init || run_.mbarriers.is_valid(word)) return true;
    return stop(fmt::format("uses {} when it may not be an initialised mbarrier", name_mbarrier(word)));
  }

  bool initialise() {
    if (!find_mbarrier(point_.operations.front())) return false;
    const History& word = *state_.progress.pending.history;
    // An mbarrier's own operations take effect in the order of time, on which `cuda::pipeline` relies at its end.
    run_.totals.abandoned |= in_.action == AsyncAction::inval && run_.were_polls_fixed();
    Moment& now = state_.progress.now;
    const int clock = now.clock;
    if (in_.action == AsyncAction::inval) now.clock = run_.joined_past(clock, {&now, 1});
    static_cast<void>(perform_pending(run_, lane_));
    now.clock = clock;
    state_.note_effect();
    state_.progress.has_inits = true;
    if (in_.action == AsyncAction::init) run_.mbarriers.init(lane_, number(0));
    if (in_.action == AsyncAction::inval) run_.mbarriers.invalidate(word);
    return state_.progress.status == LaneStatus::ready;
  }

  bool change(const Mbarriers::Change& what, int block = -1) {
    if (!find_mbarrier(point_.operations.back(), block)) return false;
    const int phase = run_.mbarriers.apply(lane_, what);
    if (!in_.results.empty()) machine_.write(in_.results.front(), {static_cast<Value>(phase)}, result_type(in_, 0));
    return state_.progress.status == LaneStatus::ready;
  }

  // One entry of Run::completions for them all, if there are any.
  std::vector<int> so_far(CopyGroups& groups) {
    if (groups.copies.empty()) return {};
    const int all = run_.new_completion(-1);
    if (groups.signal >= 0) run_.completions[groups.signal].with.push_back(all);
    for (; groups.signalled < std::ssize(groups.copies); ++groups.signalled) {
      for (const int side : {0, 1}) run_.completions[groups.copies[groups.signalled] + side].with.push_back(all);
    }
    return {groups.signal = all};
  }

  bool test() {
    const Operation& read = point_.operations.front();
    if (!machine_.is_rehearsing() && !find_mbarrier(read)) return false;
    const Tracked named = machine_.read(in_.operands.front(), operand_type(in_, 0));
    const std::optional<Tracked> phases = machine_.perform(read, {}, {});
    if (!phases) return false;
    const bool has_ended =
        in_.action == AsyncAction::test_token ? phases->value > named.value : ((phases->value ^ named.value) & 1) != 0;
    if (!machine_.is_rehearsing() && has_ended) {
      run_.mbarriers.observe(lane_, static_cast<int>(phases->value), read);
      if (in_.action == AsyncAction::test_token && phases->value > named.value + 1) {
        run_.misuse(lane_, "waits with a token that is two phases old");
      }
    }
    machine_.write(in_.results.front(), {Value{has_ended}, phases->on | named.on}, predicate_type);
    return true;
  }

  void see(CopyGroups& groups, int left_pending, bool writes_too) {
    const Moment now{lane_, ++state_.progress.now.epoch, state_.progress.now.clock};
    const int end = std::ssize(groups.ends) > left_pending ? groups.ends[groups.ends.size() - 1 - left_pending] : 0;
    for (; groups.read < end; ++groups.read) run_.completions[groups.copies[groups.read]].seen.push_back(now);
    for (; writes_too && groups.written < end; ++groups.written) {
      run_.completions[groups.copies[groups.written] + 1].seen.push_back(now);
    }
  }

  int proxy_clock(const MemoryPlace& place) {
    return is_bulk(in_.action) ? run_.partial_fences.proxy_clock(lane_, place) : -1;
  }

  // A copy has no scalars of its own, so it takes the size in which its shared memory is accessed otherwise.
  int piece_bytes(const MemoryPlace& one, const MemoryPlace& other) {
    if (point_.operations[1].updates() || in_.action == AsyncAction::store) return in_.type.bytes;
    if (const auto known = run_.lessons.piece_bytes.find(&in_); known != run_.lessons.piece_bytes.end())
      return known->second;
    const MemoryPlace& shared = one.block >= 0 ? one : other;
    for (const History* known : run_.memory.histories_at(shared)) {
      if (known->run == run_.number && known->offset == shared.offset) return known->bytes;
    }
    const int element = std::max(one.variable->element_bytes, other.variable->element_bytes);
    return element > 0 && std::has_single_bit(static_cast<unsigned>(element)) ? std::min(element, 16) : 4;
  }

  std::optional<Tracked> access(const Operation& operation, MemoryPlace place, int at, const Tracked& value,
                                int completion, int clock) {
    place.offset += at;
    LaneState::Progress& progress = state_.progress;
    progress.pending = {&operation, &current_history(run_, place, operation.bytes), value, value, {}, completion};
    progress.now.proxy_clock = clock;
    const std::optional<Tracked> read = perform_pending(run_, lane_);
    progress.now.proxy_clock = -1;
    return read;
  }

  [[nodiscard]] bool is_from_registers() const {
    return in_.action == AsyncAction::store || in_.action == AsyncAction::reduce;
  }

  bool make_copy() {
    const int size = is_from_registers() ? in_.bytes() : number(0);
    const int source_size = in_.action == AsyncAction::copy ? std::min(number(1), size)
                            : is_from_registers()           ? 0
                                                            : size;
    const int alignment = is_bulk(in_.action) ? bulk_alignment : size;
    if (size < 0 || alignment == 0 || size % alignment != 0) {
      run_.fault(lane_, Fault::Kind::misaligned, "copies a number of bytes that is no multiple of 16");
      return false;
    }
    std::optional<MemoryPlace> to = machine_.locate(point_.operations[1], size, alignment);
    const auto from = !to || source_size == 0 ? to : machine_.locate(point_.operations[0], source_size, alignment);
    if (!from) return false;
    const MemoryPlace& near = in_.action == AsyncAction::copy ? *to : *from;
    if (!is_from_registers() && size > 0 && near.block >= 0 && near.block != own_block()) {
      return stop(fmt::format("names another block's `{}` where a copy takes only its own", near.variable->name));
    }
    if (in_.multicasts()) return multicast(*to, *from, size);
    if (in_.signal) {
      const std::optional<MemoryPlace> signal =
          machine_.locate(point_.operations.back(), mbarrier_bytes, mbarrier_bytes);
      if (!signal) return false;
      if (signal->block != to->block) return stop("signals an mbarrier that is not in the block that it writes to");
    }
    return transfer(*to, *from, size, source_size);
  }

  bool multicast(MemoryPlace to, const MemoryPlace& from, int size) {
    constexpr int mask_bits = 16;
    const int mask = number(1);
    const std::map<int, int>& blocks = run_.code.blocks_of_cluster[run_.code.seats[lane_].cluster];
    for (int& rank = state_.copies.current.rank; rank < mask_bits; ++rank) {
      if (((mask >> rank) & 1) == 0) continue;
      if (!blocks.contains(rank))
        return stop(fmt::format("multicasts to block {}, which its cluster does not have", rank));
      to.block = blocks.at(rank);
      if (!transfer(to, from, size, size)) return false;
    }
    state_.copies.current = {};
    return true;
  }

  // It may have to wait for a read, and then goes on where it was.
  bool transfer(const MemoryPlace& to, const MemoryPlace& from, int size, int source_size) {
    CopiesInFlight::Current& current = state_.copies.current;
    if (current.completion < 0) {
      current = {current.rank, run_.new_completion(lane_),
                 std::gcd(piece_bytes(to, from), std::gcd(size, source_size))};
      static_cast<void>(run_.new_completion(lane_));
    }
    const std::size_t pair = std::size_t{2} * std::countr_zero(static_cast<unsigned>(current.piece_bytes));
    const int from_clock = proxy_clock(from);
    const int to_clock = proxy_clock(to);
    for (; current.done < size; current.done += current.piece_bytes) {
      const int at = current.done;
      if (!current.value && at < source_size) {
        current.value = access(point_.operations[pair], from, at, {}, current.completion, from_clock);
        if (!current.value) return false;
      }
      if (is_from_registers()) current.value = machine_.read(in_.operands[at / current.piece_bytes], in_.type);
      const Tracked value = current.value.value_or(Tracked{});
      if (!access(point_.operations[pair + 1], to, at, value, current.completion + 1, to_clock)) return false;
      current.value.reset();
    }
    const int completion = std::exchange(current, {current.rank}).completion;
    if (!in_.signal) {
      (is_bulk(in_.action) ? state_.copies.bulk : state_.copies.plain).copies.push_back(completion);
      return true;
    }
    const bool releases = is_from_registers() && run_.reads_kindly();
    return change({.expected_bytes = -size,
                   .releasing = releases ? &point_.operations.end()[-2] : nullptr,
                   .copies = {completion, completion + 1}},
                  to.block);
  }

  Run& run_;
  int lane_;
  LaneState& state_;
  Interpreter& machine_;
  const CodePoint& point_;
  const Instruction& in_;
};

}  // namespace

std::vector<Operation> asynchronous_operations(const Instruction& instruction) {
  using enum AsyncAction;
  const auto only = [&](OperationKind kind, Order order) {
    return std::vector{on_mbarrier(instruction, instruction.address, kind, order)};
  };
  switch (instruction.action) {
    case init:
    case inval: return only(OperationKind::write, Order::weak);
    case arrive:
    case arrive_drop:
    case test_token:
    case test_parity: return only(OperationKind::read, instruction.order);
    case expect_tx:
    case complete_tx:
    case arrive_after_copies:
    case arrive_after_copies_noinc: return only(OperationKind::read, Order::relaxed);
    case copy:
    case bulk_copy:
    case bulk_reduce:
    case store:
    case reduce: return copy_operations(instruction);
    case release_inits:
    case release_shared:
    case acquire_shared:
      return {{.kind = OperationKind::fence,
               .order = instruction.order,
               .scope = instruction.scope,
               .strong = true,
               .instruction = &instruction}};
    case commit:
    case wait:
    case wait_all:
    case bulk_commit:
    case bulk_wait:
    case bulk_wait_read:
    case launch_dependents:
    case wait_for_grids:
    case none: break;
  }
  return {};
}

bool perform_asynchronous(Run& run, int lane, Interpreter& machine, const CodePoint& point) {
  return AsynchronousStep{run, lane, machine, point}.perform();
}

}  // namespace dogcat::exploration
