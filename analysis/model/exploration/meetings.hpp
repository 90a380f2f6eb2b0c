// meetings.hpp: barriers and the instructions of whole warps.
#pragma once

#include <map>
#include <tuple>
#include <vector>

#include "analysis/model/exploration/lane_state.hpp"
#include "analysis/model/exploration/trace.hpp"
#include "litmus/ir/calculation.hpp"

namespace dogcat::exploration {

struct Run;

class Meetings {
 public:
  explicit Meetings(Run& run) : run_{run} {}

  void reset();
  // The lane always stops. Whoever completes its meeting moves it on.
  void arrive(int lane, const Instruction& instruction, const std::array<Tracked, most_operands>& operands);
  // Threads that have ended are no longer waited for.
  void leave(int lane);
  // For when nothing else can run: the lanes at one `activemask` are then all that will be. False if there are none.
  bool converge();

  [[nodiscard]] bool has_ended(int block) const { return running_in_block_[block] == 0; }
  [[nodiscard]] const std::vector<TracedMeeting>& past() const { return past_; }

 private:
  struct Arrival {
    int lane = 0;
    const Instruction* instruction = nullptr;
    std::array<Tracked, most_operands> operands;
    Moment released;  // what it shows to the others
    int follows = 0;
    std::uint64_t control_suspects = 0;
    int log_size = 0;
    bool waits = true;
    Moment moment;
    std::vector<ReleaseHead> partial_releases;  // before a relaxed arrival
  };
  enum class Kind : std::uint8_t { warp, active_mask, warp_of_block, block, listed, cluster };
  // What kind; whose (a warp, a block or a cluster); which of theirs; and which use of it.
  using Key = std::tuple<Kind, int, std::uint64_t, int>;
  struct Gathering {
    std::vector<Arrival> arrivals;
    int warps = 0;  // that have arrived whole, at a block's barrier
  };
  // A cluster's barrier that some of its threads have yet to wait for.
  struct Passed {
    int clock = 0;
    int follows = 0;
    std::uint64_t control_suspects = 0;
    int meeting = 0;
    int past = 0;
    std::vector<ReleaseHead> partial_releases;
  };

  [[nodiscard]] Key key_for(Arrival& arrival);
  [[nodiscard]] bool is_complete(const Key& key, const Gathering& gathering) const;
  [[nodiscard]] int expected_at_listed(const Arrival& arrival) const;
  void try_to_complete(const Key& key);
  void require_alignment(const std::vector<Arrival>& warp);
  void pass_to_block(const Key& key, std::vector<Arrival> arrivals);
  void note_reuse(const Key& key, const std::vector<Arrival>& arrivals);
  void note_company(Kind kind, const std::vector<Arrival>& arrivals);
  Passed complete(Kind kind, const std::vector<Arrival>& arrivals);
  void deliver_results(const std::vector<Arrival>& arrivals);
  void wait_for_cluster(int lane);
  void let_go(int lane, const Passed& passed);
  void move_on(int lane);

  Run& run_;
  std::map<Key, Gathering> open_;
  std::map<Key, Passed> passed_;
  std::map<Key, std::vector<int>> cluster_waiters_;
  std::map<Key, std::vector<Moment>> last_use_;
  std::vector<std::uint32_t> running_in_warp_;  // masks
  std::vector<int> running_in_block_;
  std::vector<int> warps_in_block_;
  std::vector<TracedMeeting> past_;
};

}  // namespace dogcat::exploration
