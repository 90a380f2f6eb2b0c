// narrator.hpp: the user's own words for a workload's threads, instructions and values.
#pragma once

#include <map>
#include <string>

#include "analysis/diagnose/diagnostic.hpp"
#include "analysis/diagnose/read_use.hpp"
#include "analysis/model/exploration/trace.hpp"
#include "litmus/ir/test.hpp"

namespace dogcat::diagnose {

using exploration::LanePosition;
using exploration::Trace;
using exploration::TracedAccess;

enum class Language : std::uint8_t { ptx, cpp, triton };

// The smallest group that holds two threads.
enum class Distance : std::uint8_t { warp, block, cluster, grid, launches, system };

[[nodiscard]] inline LanePosition position_of(const TracedAccess& access) {
  return {access.lane, access.operation.instruction};
}

// How each language spells a cure.
[[nodiscard]] std::string fence_words(Language language, Scope scope);
[[nodiscard]] std::string barrier_words(Language language, Distance distance);

// For one thread at a time, as it remembers what it has worked out.
class Narrator {
 public:
  Narrator(const Test& test, const Workload& workload);

  [[nodiscard]] const Test& test() const { return test_; }
  [[nodiscard]] const Workload& workload() const { return workload_; }
  [[nodiscard]] const Placement& placement(int lane) const { return workload_.lanes[lane].placement; }
  [[nodiscard]] int submission(int lane) const { return workload_.grids[workload_.lanes[lane].grid].submission; }
  [[nodiscard]] Distance distance(int lane, int other) const;
  [[nodiscard]] const ReadUse& use(LanePosition read) const;
  // Whether the loop that holds the instruction reads nothing.
  [[nodiscard]] bool loops_blindly(LanePosition at) const;

  // "thread 31 of block 2" or "P1"; and "block 2".
  [[nodiscard]] std::string thread(int lane) const;
  [[nodiscard]] std::string block(int lane) const;
  // The innermost line that is the user's.
  [[nodiscard]] SourcePlace place(LanePosition at) const;
  // "sync.cuh:12, from queue.cu:40", for a line of a function that was called.
  [[nodiscard]] std::string place_with_caller(LanePosition at) const;
  [[nodiscard]] Language language(LanePosition at) const;
  [[nodiscard]] std::string instruction(LanePosition at) const;
  [[nodiscard]] Party party(LanePosition at, std::string location = {}) const;

  [[nodiscard]] std::string value(const TracedAccess& access, Value value) const;
  // "reads", "writes" or "updates".
  [[nodiscard]] static std::string verb(const TracedAccess& access);

 private:
  [[nodiscard]] int kernel_of(int lane) const { return workload_.grids[workload_.lanes[lane].grid].kernel; }
  [[nodiscard]] std::span<const Instruction> code_of(int lane) const {
    return workload_.module.kernels[kernel_of(lane)].code;
  }
  [[nodiscard]] const Position& true_position(LanePosition at) const;
  [[nodiscard]] SourcePlace place_of(const SourceLine& line) const;
  [[nodiscard]] bool reads_ptx_file() const { return !test_.sources.empty() && test_.sources.front().is_ptx(); }

  const Test& test_;
  const Workload& workload_;
  std::vector<FlowGraph> flows_;
  mutable std::map<const Instruction*, ReadUse> uses_;
};

}  // namespace dogcat::diagnose
