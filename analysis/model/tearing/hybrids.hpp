// hybrids.hpp: tells from its bytes alone whether a value mixes different writes, and where each byte came from.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "analysis/model/findings.hpp"
#include "analysis/model/tearing/provenance.hpp"
#include "results/results.hpp"

namespace dogcat::model {

class Hybrids {
 public:
  Hybrids(const Program& program, const Findings& findings);

  // `hybrid(parts)`: each byte comes from some write, and no one logical write accounts for them all.
  [[nodiscard]] bool is_hybrid(std::span<const Observable> parts, const Outcome& outcome) const;

  // False if a `hybrid(...)` of C++ bodies holds a byte of unknown origin, so that a mix would go unnoticed.
  [[nodiscard]] bool can_trace(const Outcome& outcome) const;

  // Each observable, each `hybrid(...)` of the test and the registers of each vector load, where it is a hybrid.
  [[nodiscard]] std::vector<HybridValue> find(const Outcome& outcome) const;

  // An observable, by index, that holds a byte which nothing could have written; -1 if there is none.
  [[nodiscard]] int find_unwritten(const Outcome& outcome) const;

  // All that an observable could hold if it could take any byte of any write. Empty if that is unknown, or too much.
  [[nodiscard]] std::vector<Value> conceivable_values(int observable) const;

 private:
  struct Piece {
    const PlacedOperation* operation = nullptr;
    std::vector<Value> whole;  // what it writes unless a read was torn
    std::vector<Value> all;
    bool computed = false;  // it writes no constant
  };
  // One instruction, or a thread's run of writes to disjoint pieces of one location.
  struct LogicalWrite {
    int thread = 0;
    int location = 0;
    std::vector<Piece> pieces;
  };
  struct Byte {
    int location = 0;
    int offset = 0;
    std::uint8_t value = 0;
  };
  using Bytes = std::vector<Byte>;

  void add_write(const ProgramPoint& site, const Findings& findings);
  void add_groups(const Formula& formula);
  void add_group(std::vector<Observable> parts);
  [[nodiscard]] int index_of(const Observable& observable) const;
  [[nodiscard]] Bytes bytes_of(int observable, const Outcome& outcome) const;
  [[nodiscard]] Bytes bytes_of(std::span<const Observable> parts, const Outcome& outcome) const;
  [[nodiscard]] bool is_initial(const Byte& byte) const;
  [[nodiscard]] const char* origin_in_cpp(Value value, int size, int at) const;
  [[nodiscard]] std::vector<Value> conceivable_writes(const Span& span) const;
  [[nodiscard]] bool is_whole(const Bytes& bytes) const;
  [[nodiscard]] static bool accounts_for(const LogicalWrite& write, const Bytes& bytes, bool values_known);
  [[nodiscard]] std::string origin_of(const Byte& byte, const std::string& preferred) const;
  [[nodiscard]] bool could_be_written(const Byte& byte, bool values_known) const;
  [[nodiscard]] std::vector<HybridByte> mixed_bytes(std::span<const Observable> parts, const Outcome& outcome) const;
  [[nodiscard]] std::vector<HybridByte> mixed_animal_bytes(std::span<const Observable> parts,
                                                           const Outcome& outcome) const;

  const Program& program_;
  bool values_known_;        // no write can store a value that the checker did not see
  bool whole_values_known_;  // at least none that it did not see in some interleaving
  std::vector<LogicalWrite> writes_;
  std::vector<Provenance> provenance_;
  std::vector<std::vector<Observable>> groups_;
};

}  // namespace dogcat::model
