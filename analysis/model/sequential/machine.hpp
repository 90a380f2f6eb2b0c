// machine.hpp: a machine with one memory, which runs one whole instruction of one thread at a time.
#pragma once

#include <string>
#include <vector>

#include "analysis/model/barrier.hpp"
#include "analysis/model/findings.hpp"

namespace dogcat::model {

// Each thread's site, the live registers, the cells and then the open meetings, packed so that states hash quickly.
using MachineState = std::string;

class Machine {
 public:
  Machine(const Program& program, Calculator& calculator, WrittenValues& written);

  [[nodiscard]] MachineState start();
  // Adds the states that one step of the thread leads to. Returns false if it has finished or must wait.
  bool step(const MachineState& state, int thread, std::vector<MachineState>& next);

  [[nodiscard]] static int site_of(const MachineState& state, int thread);
  [[nodiscard]] bool has_finished(const MachineState& state, int thread) const;
  [[nodiscard]] Outcome outcome_of(const MachineState& state) const;

 private:
  class Stepper;

  void go_on(MachineState& state, int thread, int site);
  bool step_at_barrier(const MachineState& state, int thread, std::vector<MachineState>& next);
  [[nodiscard]] std::vector<Meeting> meetings_of(const MachineState& state) const;
  [[nodiscard]] MachineState with_meetings(const MachineState& state, std::vector<Meeting> meetings) const;

  const Program& program_;
  Calculator& calculator_;
  WrittenValues& written_;
  std::vector<std::vector<int>> register_at_;
  std::vector<int> cell_at_;
  int meetings_at_ = 0;
};

}  // namespace dogcat::model
