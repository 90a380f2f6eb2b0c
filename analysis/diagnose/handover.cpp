#include "analysis/diagnose/handover.hpp"

#include <algorithm>
#include <climits>
#include <map>
#include <queue>

namespace dogcat::diagnose {
namespace {

constexpr int hop_cost = 1;
constexpr int gap_cost = 8;
constexpr int missing_barrier_cost = 12;

// What a thread has done since the way came to it.
constexpr int has_released = 1;
constexpr int owes_acquire = 2;
constexpr int thread_states = 4;

// Dijkstra's algorithm. The nodes are each step in each state; then the meetings, the written values, and the goal.
class WaySearch {
 public:
  WaySearch(const Narrator& narrator, const Timeline& timeline, int first, int second)
      : narrator_{narrator},
        timeline_{timeline},
        first_{timeline.trace.accesses[first]},
        second_{timeline.trace.accesses[second]},
        start_{timeline.step_of[first]},
        finish_{timeline.step_of[second]},
        meetings_{static_cast<int>(timeline.steps.size()) * thread_states},
        values_{meetings_ + static_cast<int>(timeline.trace.meetings.size())},
        goal_{values_ + static_cast<int>(timeline.trace.accesses.size())},
        costs_(goal_ + 1, INT_MAX),
        parents_(goal_ + 1, -1) {}

  std::optional<Handover> run() {
    reach(node_of(start_, 0), -1, 0);
    if (narrator_.distance(first_.lane, second_.lane) > Distance::block) {
      for (const auto& [lane, step] : companions(start_, -1)) {
        if (step < timeline_.end(lane)) reach(node_of(step, 0), node_of(start_, 0), missing_barrier_cost);
      }
      last_steps_ = companions(finish_, 1);
    }
    while (!queue_.empty()) {
      const auto [cost, node] = queue_.top();
      queue_.pop();
      if (node == goal_) return retrace();
      if (cost > costs_[node]) continue;
      if (node < meetings_) {
        leave_step(node, cost);
      } else if (node < values_) {
        leave_meeting(node, cost);
      } else {
        leave_value(node, cost);
      }
    }
    return std::nullopt;
  }

 private:
  static int node_of(int step, int state) { return step * thread_states + state; }

  void reach(int node, int parent, int cost) {
    if (cost >= costs_[node]) return;
    costs_[node] = cost;
    parents_[node] = parent;
    queue_.emplace(cost, node);
  }

  // For each other thread of the block, its step at their last meeting before `step`, or their next one after it.
  [[nodiscard]] std::map<int, int> companions(int step, int direction) const {
    const int lane = timeline_.steps[step].at.lane;
    std::map<int, int> found;
    for (; step >= timeline_.begin(lane) && step < timeline_.end(lane); step += direction) {
      const Step& own = timeline_.steps[step];
      if (own.meeting < 0 || !timeline_.trace.meetings[own.meeting].orders_memory) continue;
      for (const int other : timeline_.meeting_steps[own.meeting]) {
        if (timeline_.steps[other].leaves == (direction < 0)) found.emplace(timeline_.steps[other].at.lane, other);
      }
      if (own.at.instruction->is_barrier()) break;
    }
    for (int other = 0; other < std::ssize(narrator_.workload().lanes); ++other) {
      if (other == lane || narrator_.distance(lane, other) > Distance::block) {
        found.erase(other);
      } else {
        found.emplace(other, direction < 0 ? timeline_.begin(other) : timeline_.end(other));
      }
    }
    return found;
  }

  void leave_step(int node, int cost) {
    const int index = node / thread_states;
    int state = node % thread_states;
    const Step& step = timeline_.steps[index];
    const TracedAccess* access = timeline_.access_at(index);
    if (access != nullptr && !access->operation.is_access()) {
      if (access->operation.acquires()) state &= ~owes_acquire;
      if (access->operation.releases()) state |= has_released;
    }
    const int settled = cost + ((state & owes_acquire) != 0 ? gap_cost : 0);
    if (index == finish_) reach(goal_, node, settled);
    if (const auto last = last_steps_.find(step.at.lane); last != last_steps_.end() && index < last->second) {
      reach(goal_, node, settled + missing_barrier_cost);
    }
    if (index + 1 < timeline_.end(step.at.lane)) reach(node_of(index + 1, state), node, cost);
    if (access == nullptr && !step.leaves) {
      const bool orders = timeline_.trace.meetings[step.meeting].orders_memory;
      reach(meetings_ + step.meeting, node, settled + hop_cost + (orders ? 0 : gap_cost));
    } else if (access != nullptr && access->operation.on_mbarrier) {
      const bool releases = (state & has_released) != 0 || access->operation.releases();
      if (const int end = timeline_.phase_end[step.access]; end >= 0)
        reach(values_ + end, node, settled + 2 * hop_cost + (releases ? 0 : gap_cost));
    } else if (access != nullptr && access->written && index != start_ && access->operation.agent == Agent::thread) {
      const bool releases = (state & has_released) != 0 || access->operation.releases();
      reach(values_ + step.access, node,
            settled + 2 * hop_cost + (releases ? 0 : gap_cost) + (access->operation.strong ? 0 : gap_cost));
    }
  }

  void leave_meeting(int node, int cost) {
    for (const int step : timeline_.meeting_steps[node - meetings_]) {
      if (timeline_.steps[step].leaves) reach(node_of(step, 0), node, cost);
    }
  }

  void leave_value(int node, int cost) {
    for (const int index : timeline_.readers[node - values_]) {
      const TracedAccess& read = timeline_.trace.accesses[index];
      const int step = timeline_.step_of[index];
      if (read.written) reach(values_ + index, node, cost);
      if (step == finish_ || !is_signal(step)) continue;
      reach(node_of(step, read.operation.acquires() ? 0 : owes_acquire), node,
            cost + (read.operation.can_start_acquire() ? 0 : gap_cost));
    }
  }

  // Data that happens to pass between two threads is no way to order them.
  [[nodiscard]] bool is_signal(int step) const {
    const TracedAccess& read = *timeline_.access_at(step);
    if (read.failed_poll) return false;
    const ReadUse& use = narrator_.use(position_of(read));
    if (read.operation.agent != Agent::thread) return false;
    if (read.operation.acquires() || read.operation.on_mbarrier || use.polls) return true;
    const bool is_same_data = read.variable == first_.variable;
    if (!read.operation.strong) return use.steers && !is_same_data && read.block < 0;
    const TracedAccess* next = step + 1 < timeline_.end(read.lane) ? timeline_.access_at(step + 1) : nullptr;
    if (use.steers || (next != nullptr && !next->operation.is_access())) return true;
    return !is_same_data && (narrator_.test().launches.empty() || (use.is_used && read.block < 0));
  }

  [[nodiscard]] Handover retrace() const {
    std::vector<int> nodes;
    for (int node = parents_[goal_]; node >= 0; node = parents_[node]) nodes.push_back(node);
    std::ranges::reverse(nodes);
    Handover way{.start = start_, .finish = finish_, .cost = costs_[goal_]};
    Hop hop{.kind = Hop::Kind::nothing, .from = start_};
    for (const int node : nodes) {
      if (node >= meetings_) {
        if (hop.kind == Hop::Kind::value) hop.relays.push_back(timeline_.step_of[node - values_]);
        hop.kind = node < values_ ? Hop::Kind::meeting : Hop::Kind::value;
        continue;
      }
      hop.to = node / thread_states;
      if (timeline_.steps[hop.to].at.lane != timeline_.steps[hop.from].at.lane) way.hops.push_back(hop);
      hop = {.kind = Hop::Kind::nothing, .from = hop.to};
    }
    if (hop.from != finish_) way.hops.push_back({.kind = Hop::Kind::nothing, .from = hop.from, .to = finish_});
    return way;
  }

  const Narrator& narrator_;
  const Timeline& timeline_;
  const TracedAccess& first_;
  const TracedAccess& second_;
  int start_;
  int finish_;
  int meetings_;
  int values_;
  int goal_;
  std::vector<int> costs_;
  std::vector<int> parents_;
  std::map<int, int> last_steps_;
  std::priority_queue<std::pair<int, int>, std::vector<std::pair<int, int>>, std::greater<>> queue_;
};

}  // namespace

std::optional<Handover> find_handover(const Narrator& narrator, const Timeline& timeline, int one, int other) {
  std::optional<Handover> forward = WaySearch{narrator, timeline, one, other}.run();
  std::optional<Handover> backward = WaySearch{narrator, timeline, other, one}.run();
  return backward && (!forward || backward->cost < forward->cost) ? backward : forward;
}

}  // namespace dogcat::diagnose
