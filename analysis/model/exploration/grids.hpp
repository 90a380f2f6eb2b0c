// grids.hpp: when each grid starts, and what it then knows; and `griddepcontrol`.
#pragma once

#include <set>
#include <span>
#include <vector>

#include "analysis/model/exploration/clocks.hpp"

namespace dogcat::exploration {

struct Run;

class Grids {
 public:
  explicit Grids(Run& run) : run_{run} {}

  // Of a clock: one for each lane, and one for the end of each grid if there are several.
  [[nodiscard]] int columns() const;
  void reset();
  // Those whose grids have become free to start, with their clocks set.
  [[nodiscard]] std::vector<int> take_starting_lanes();
  void leave(int lane);

  void launch_dependents(int lane);
  // False if the lane has stopped, to try again when a grid ends.
  [[nodiscard]] bool wait(int lane);

 private:
  // A moment at which something holds for a whole grid.
  struct Milestone {
    int clock = 0;
    int follows = 0;
  };
  struct Progress {
    bool started = false;
    int running = 0;
    std::set<int> signalled_blocks;
    Milestone start;
    Milestone signal;
    Milestone end;
  };

  [[nodiscard]] bool have_ended(std::span<const int> grids) const;
  [[nodiscard]] Milestone after_ends(Milestone from, std::span<const int> grids);
  void try_to_start(int index);
  void end(int index);

  Run& run_;
  std::vector<Progress> progress_;
  std::vector<int> starting_;
  std::vector<int> waiting_;
};

}  // namespace dogcat::exploration
