// memory.hpp: from addresses to variables, and the history of each scalar that an execution accesses.
#pragma once

#include <deque>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "analysis/model/exploration/clocks.hpp"
#include "analysis/model/exploration/code.hpp"

namespace dogcat::exploration {

struct History;

// An access or a fence that has been performed; or, with no operation, the value that a history starts from.
struct Record {
  static constexpr int no_source = -1;

  const Operation* operation = nullptr;
  History* history = nullptr;  // null for a fence
  Moment moment;
  Value read = 0;
  Tracked written;
  int index = -1;          // among its history's writes, if it wrote
  int source = no_source;  // the index of the write that it read
  int torn_sources = -1;   // instead: an entry of Run::torn_sources
  int release_heads = -1;  // of a write: a chain in Run::release_heads
  int fence_clock = -1;  // of a write, once asked for: the wide `fence.sc` before it, and before those that it updates
  int completion = -1;   // of an asynchronous access: an entry of Run::completions
  int phase = -1;        // of a write that ends one of an mbarrier
  int follows = 0;       // of a write: a set of Run::read_sets
  Origins origin = 0;    // of a read's instruction
  int decision = -1;     // of a read that is being varied
  int seen_before = 0;   // of an update: the index of the latest write that varied reads had put before it
  int suspect = -1;      // its bit in Dependencies::suspects
  bool dominates = false;  // it is a write that comes after every earlier access of its history
  bool failed_poll = false;
  bool rewrites = false;  // a failed poll that wrote back what it read
  bool in_final_spin = false;

  [[nodiscard]] int lane() const { return moment.lane; }
  [[nodiscard]] bool wrote() const { return index >= 0; }
  // The origin of a read that is not being varied.
  [[nodiscard]] Origins fixed_origin() const { return decision < 0 ? origin : 0; }
};

// Whether the updates of a scalar give the same value in every order.
class UpdateAlgebra {
 public:
  void add(const Instruction& update, Value old, Value operand);
  [[nodiscard]] bool commutes() const { return alike_ && (!uneven_ || associative_); }
  // Then the values in between are the same in every order too.
  [[nodiscard]] bool has_one_step() const { return alike_ && !uneven_; }

 private:
  void add_term(Type type, Value bits);

  const Instruction* first_ = nullptr;
  Value operand_ = 0;
  bool alike_ = true;
  bool uneven_ = false;
  bool associative_ = true;
  double magnitude_ = 0;  // of a sum of floats, whose terms are all multiples of 2^finest_
  int finest_ = 2048;
};

// Accesses of the same bytes as scalars of another size have histories of their own.
struct History {
  const Variable* variable = nullptr;
  int block = -1;  // of shared memory
  int offset = 0;
  int bytes = 0;
  std::vector<History*> overlapping;
  std::int64_t run = -1;  // the one that the rest describes

  // Indices into Run::log, in the order of execution. An update counts as a write, and writes[0] is the first value.
  std::vector<int> writes;
  std::vector<int> reads;
  std::vector<int> waiting;  // lanes
  struct State {
    // From this write on, coherence order can only be the order of execution; negative if not even for the last.
    int ordered_from = 0;
    int taken_as_last = 0;  // an access of another size saw this write, so none before it can be left at the end
    bool always_ordered = true;
    bool read_latest = true;  // every read did
    bool contended = false;   // some conflicting accesses are not in base causality order
    bool has_race = false;
    bool has_release = false;
    bool has_varied_read = false;
    bool has_promise = false;
    bool dropped_update = false;  // rounds of a spin that rewrites what it reads were left out
    int batch_from = -1;          // the writes from here on are fixed updates by one instruction, with no read between
    Origins fixed_reads = 0;
    Origins fixed_updates = 0;
    bool read_for_sign = false;  // its fixed updates rely on flips_only_at_ends_of_rounds()
    Origins order_origins = 0;   // fixed reads, on which the order of its writes depends
    UpdateAlgebra algebra;
  } state;

  [[nodiscard]] int last() const { return static_cast<int>(writes.size()) - 1; }
};

struct MemoryPlace {
  const Variable* variable = nullptr;
  int block = -1;
  int offset = 0;
};

class Memory {
 public:
  explicit Memory(const WorkloadCode& code);

  // Global, shared or constant memory. Empty if some of the bytes lie in no variable.
  [[nodiscard]] std::optional<MemoryPlace> find(int lane, std::uint64_t generic, int bytes) const;
  // For such an address: "in[192], and `in` has 768 bytes".
  [[nodiscard]] std::string describe_stray(int lane, std::uint64_t generic) const;
  [[nodiscard]] History& history(const MemoryPlace& place, int bytes);
  // Those that some execution has used, and that hold the byte.
  [[nodiscard]] std::vector<History*> histories_at(const MemoryPlace& byte);

 private:
  [[nodiscard]] const Variable* variable_below(std::uint64_t generic) const;
  [[nodiscard]] int size_of(const Variable& variable, int lane) const;
  [[nodiscard]] std::uint64_t line_of(const MemoryPlace& place) const;

  const WorkloadCode& code_;
  std::vector<std::pair<std::uint64_t, const Variable*>> variables_;  // by generic address
  std::deque<History> histories_;
  std::unordered_map<std::uint64_t, std::vector<History*>> lines_;
};

[[nodiscard]] Tracked initial_value(const MemoryPlace& place, int bytes);
[[nodiscard]] std::string name_place(const Variable& variable, std::int64_t offset, int bytes);

}  // namespace dogcat::exploration
