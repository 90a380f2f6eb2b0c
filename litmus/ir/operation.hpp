// operation.hpp: what an instruction asks of memory. The model and the back ends look at these, not at opcodes.
#pragma once

#include <optional>
#include <vector>

#include "litmus/ir/instruction.hpp"

namespace dogcat {

// A reduction updates memory, yet is no read (§8.4, §8.11.1).
enum class OperationKind : std::uint8_t { read, write, update, reduction, fence, proxy_fence };

// Who performs an operation: the thread, in program order, or hardware that the thread has set to work.
enum class Agent : std::uint8_t { thread, asynchronous };

struct Operation {
  OperationKind kind = OperationKind::read;
  Order order = Order::weak;
  Scope scope = Scope::sys;
  Proxy proxy = Proxy::generic;
  Agent agent = Agent::thread;
  bool strong = false;  // §8.4
  bool on_mbarrier = false;
  Address address;  // of its first byte
  int bytes = 0;    // 0 for a fence
  int element = 0;  // the first that it moves, of a vector
  const Instruction* instruction = nullptr;

  [[nodiscard]] bool is_access() const { return bytes > 0; }
  [[nodiscard]] bool updates() const { return kind == OperationKind::update || kind == OperationKind::reduction; }
  [[nodiscard]] bool reads() const { return kind == OperationKind::read || updates(); }
  [[nodiscard]] bool writes() const { return kind == OperationKind::write || updates(); }
  // `fence.sc` is a memory fence like any other (§8.4), so it releases and acquires too.
  [[nodiscard]] bool releases() const {
    return strong && (order == Order::release || order == Order::acq_rel || order == Order::sc);
  }
  [[nodiscard]] bool acquires() const {
    return (kind == OperationKind::fence || can_start_acquire()) &&
           (order == Order::acquire || order == Order::acq_rel || order == Order::sc);
  }
  // §8.8: an acquire pattern begins with a strong read.
  [[nodiscard]] bool can_start_acquire() const {
    return strong && (kind == OperationKind::read || kind == OperationKind::update);
  }
};

enum class Pieces : std::uint8_t { whole, by_element };

// The operations refer to the instruction. Those of one instruction are in no order among themselves.
[[nodiscard]] std::vector<Operation> lower(const Instruction& instruction, Pieces pieces);

}  // namespace dogcat
