#include "analysis/model/exploration/meetings.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <utility>

#include "analysis/model/exploration/interpreter.hpp"
#include "litmus/ir/collective.hpp"
#include "litmus/support/error.hpp"
#include "litmus/workload/user_line.hpp"

namespace dogcat::exploration {
namespace {

constexpr int lanes_in_a_warp = 32;
constexpr std::uint64_t cluster_arrivals = ~std::uint64_t{0};
constexpr std::uint64_t cluster_waits = cluster_arrivals - 1;

bool is_shuffle(Collective collective) {
  return collective >= Collective::shuffle_up && collective <= Collective::shuffle_index;
}

// `cuda::pipeline` only counts the lanes that leave it together, which comes to the same sum however they part.
bool suits_any_mask(const Instruction& active_mask) {
  for (const SourceLine* line = active_mask.position.source.get(); line != nullptr; line = line->inlined_at.get()) {
    if (line->file.ends_with("/cuda/pipeline")) return true;
  }
  return false;
}

std::uint64_t listed_name(const Instruction& barrier) {
  if (barrier.operands.size() > 1 || (!barrier.operands.empty() && barrier.operands.front().is_register())) {
    throw Unsupported{"a barrier with a quorum or a computed id is checked only in a small table with fixed addresses"};
  }
  const std::uint64_t id = barrier.operands.empty() ? 0 : 1 + static_cast<std::uint32_t>(barrier.operands[0].constant);
  return std::uint64_t{static_cast<std::uint16_t>(barrier.barrier)} << 40 | id;
}

}  // namespace

void Meetings::reset() {
  open_.clear();
  passed_.clear();
  cluster_waiters_.clear();
  last_use_.clear();
  past_.clear();
  const WorkloadCode& code = run_.code;
  running_in_warp_.assign(code.lanes_of_warp.size(), 0);
  running_in_block_.assign(code.lanes_of_block.size(), 0);
  warps_in_block_.assign(code.lanes_of_block.size(), 0);
  for (int lane = 0; lane < std::ssize(code.seats); ++lane) {
    const LaneSeat& seat = code.seats[lane];
    if (running_in_warp_[seat.warp] == 0) ++warps_in_block_[seat.block];
    running_in_warp_[seat.warp] |= std::uint32_t{1} << code.workload.lanes[lane].lane;
    ++running_in_block_[seat.block];
  }
}

Meetings::Key Meetings::key_for(Arrival& arrival) {
  const Instruction& instruction = *arrival.instruction;
  const LaneSeat& seat = run_.code.seats[arrival.lane];
  LaneState& state = run_.lanes[arrival.lane];
  if (instruction.collective == Collective::active_mask) return {Kind::active_mask, seat.warp, state.own.pc, 0};
  if (!instruction.is_barrier()) {
    const auto mask = static_cast<std::uint32_t>(arrival.operands[instruction.operands.size() - 1].value);
    return {Kind::warp, seat.warp, mask, static_cast<int>(instruction.collective)};
  }
  switch (instruction.barrier_kind) {
    case BarrierKind::listed: {
      const std::uint64_t name = listed_name(instruction);
      return {Kind::listed, seat.block, name, state.barrier_uses[name]++};
    }
    case BarrierKind::cluster:
      // A relaxed arrival shows only what a fence before it has released.
      if (instruction.order == Order::relaxed) {
        arrival.released = {arrival.lane};
        for (const ReleaseHead& head : state.releases) {
          if (head.history != nullptr || head.operation->scope < Scope::cluster) continue;
          if (is_partial(*head.operation)) {
            arrival.partial_releases.push_back(head);
          } else {
            arrival.released = head.moment;
          }
        }
      }
      return {Kind::cluster, seat.cluster, 0, state.barrier_uses[cluster_arrivals]++};
    case BarrierKind::block: break;
  }
  return {Kind::warp_of_block, seat.warp, static_cast<std::uint32_t>(arrival.operands[0].value), 0};
}

void Meetings::arrive(int lane, const Instruction& instruction, const std::array<Tracked, most_operands>& operands) {
  LaneState::Progress& progress = run_.lanes[lane].progress;
  run_.budget.spend(8);
  progress.status = LaneStatus::meeting;
  const bool waits = instruction.opcode != Opcode::barrier_arrive;
  if (instruction.is_barrier() && instruction.barrier_kind == BarrierKind::cluster && waits) {
    wait_for_cluster(lane);
    return;
  }
  // So that a peer can tell that this block has started.
  if (instruction.barrier_kind == BarrierKind::cluster) ++progress.now.epoch;
  Arrival arrival{lane,
                  &instruction,
                  operands,
                  progress.now,
                  progress.follows,
                  progress.control_suspects,
                  static_cast<int>(run_.log.size()),
                  waits,
                  progress.now};
  const Key key = key_for(arrival);
  const Kind kind = std::get<Kind>(key);
  if (kind == Kind::warp && ((std::get<2>(key) >> run_.code.workload.lanes[lane].lane) & 1) == 0) {
    run_.fault(lane, Fault::Kind::trap, "is not in the mask that it gives a warp's instruction, which is undefined");
    return;
  }
  open_[key].arrivals.push_back(arrival);
  if (!waits && kind != Kind::warp_of_block) {
    run_.lanes[lane].note_effect();
    move_on(lane);
  }
  try_to_complete(key);
}

void Meetings::leave(int lane) {
  const LaneSeat& seat = run_.code.seats[lane];
  running_in_warp_[seat.warp] &= ~(std::uint32_t{1} << run_.code.workload.lanes[lane].lane);
  --running_in_block_[seat.block];
  if (running_in_warp_[seat.warp] == 0) --warps_in_block_[seat.block];
  std::vector<Key> affected;
  for (const auto& [kind, owner] : {std::pair{Kind::warp, seat.warp}, std::pair{Kind::warp_of_block, seat.warp},
                                    std::pair{Kind::block, seat.block}, std::pair{Kind::cluster, seat.cluster}}) {
    for (auto open = open_.lower_bound({kind, owner, 0, 0});
         open != open_.end() && std::get<0>(open->first) == kind && std::get<1>(open->first) == owner; ++open) {
      affected.push_back(open->first);
    }
  }
  for (const Key& key : affected) try_to_complete(key);
}

bool Meetings::converge() {
  const auto first = open_.lower_bound({Kind::active_mask, 0, 0, 0});
  if (first == open_.end() || std::get<Kind>(first->first) != Kind::active_mask) return false;
  const std::vector<Arrival> arrivals = std::move(open_.extract(first).mapped().arrivals);
  if (arrivals.size() > 1 && !suits_any_mask(*arrivals.front().instruction)) {
    run_.lessons.gaps.insert(
        "`activemask` was taken to hold every lane that reaches it, though lanes may part at will");
  }
  note_company(Kind::warp, arrivals);
  complete(Kind::active_mask, arrivals);
  return true;
}

int Meetings::expected_at_listed(const Arrival& arrival) const {
  const std::uint64_t name = listed_name(*arrival.instruction);
  const auto names_it = [&](const Instruction& other) {
    return other.is_barrier() && other.barrier_kind == BarrierKind::listed && listed_name(other) == name;
  };
  return static_cast<int>(std::ranges::count_if(
      run_.code.lanes_of_block[run_.code.seats[arrival.lane].block],
      [&](int lane) { return std::ranges::any_of(run_.code.code_of(lane).kernel->code, names_it); }));
}

bool Meetings::is_complete(const Key& key, const Gathering& gathering) const {
  const auto& [kind, owner, which, use] = key;
  const auto arrived = static_cast<int>(gathering.arrivals.size());
  switch (kind) {
    case Kind::warp: return arrived == std::popcount(running_in_warp_[owner] & static_cast<std::uint32_t>(which));
    case Kind::warp_of_block: return arrived == std::popcount(running_in_warp_[owner]);
    case Kind::listed: return arrived == expected_at_listed(gathering.arrivals.front());
    case Kind::block: {
      const auto threads = static_cast<int>(gathering.arrivals.front().operands[1].value);
      const int whole_block = lanes_in_a_warp * warps_in_block_[owner];
      return lanes_in_a_warp * gathering.warps >= (threads == 0 ? whole_block : threads);
    }
    case Kind::cluster: {
      int expected = 0;
      for (const auto& [rank, block] : run_.code.blocks_of_cluster[owner]) expected += running_in_block_[block];
      if (arrived < expected) return false;
      run_.budget.spend(arrived / 4);
      return expected == std::ranges::count_if(gathering.arrivals, [&](const Arrival& arrival) {
               return run_.lanes[arrival.lane].progress.status != LaneStatus::finished;
             });
    }
    case Kind::active_mask: break;
  }
  return false;
}

void Meetings::try_to_complete(const Key& key) {
  const auto found = open_.find(key);
  if (found == open_.end() || !is_complete(key, found->second)) return;
  std::vector<Arrival> arrivals = std::move(open_.extract(found).mapped().arrivals);
  const Kind kind = std::get<Kind>(key);
  if (kind == Kind::warp_of_block) {
    pass_to_block(key, std::move(arrivals));
    return;
  }
  note_company(kind, arrivals);
  if (kind == Kind::block) note_reuse(key, arrivals);
  const Passed passed = complete(kind, arrivals);
  if (kind != Kind::cluster) return;
  passed_[key] = passed;
  for (const int lane : std::exchange(cluster_waiters_[key], {})) wait_for_cluster(lane);
}

// A function's barrier is one instruction, wherever it is called from. Bodies each have code of their own.
void Meetings::require_alignment(const std::vector<Arrival>& warp) {
  const auto aligned = std::ranges::find_if(warp, [](const Arrival& one) { return one.instruction->aligned; });
  if (aligned == warp.end() || run_.code.workload.lanes[aligned->lane].test_thread >= 0) return;
  const Position& here = aligned->instruction->position;
  for (const Arrival& other : warp) {
    const Position& there = other.instruction->position;
    if (there.line == here.line && there.column == here.column) continue;
    run_.misuse(
        {aligned->lane, aligned->instruction},
        fmt::format("is at a barrier that its whole warp must reach together, while lane {} is at another, at {}",
                    run_.code.workload.lanes[other.lane].lane, user_place(there, "PTX")));
    return;
  }
}

// A block's barrier counts whole warps, and even a thread that only arrives waits for the rest of its own.
void Meetings::pass_to_block(const Key& key, std::vector<Arrival> arrivals) {
  const Key block{Kind::block, run_.code.seats[arrivals.front().lane].block, std::get<2>(key), 0};
  require_alignment(arrivals);
  Gathering& gathering = open_[block];
  ++gathering.warps;
  for (const Arrival& arrival : arrivals) {
    if (arrival.waits) continue;
    run_.lanes[arrival.lane].note_effect();
    move_on(arrival.lane);
  }
  std::ranges::move(arrivals, std::back_inserter(gathering.arrivals));
  try_to_complete(block);
}

// If more warps may come to a barrier than it counts, which of them meet depends on the schedule.
void Meetings::note_reuse(const Key& key, const std::vector<Arrival>& arrivals) {
  std::vector<Moment>& last = last_use_[key];
  for (std::size_t at = 0; at < arrivals.size() && !last.empty(); ++at) {
    const auto precedes = [&](const Moment& left) { return run_.clocks.reaches(left, arrivals[at].released); };
    if (std::ranges::any_of(last, precedes)) continue;
    run_.lessons.gaps.insert("more warps may reach a barrier than it counts, and only one way to pair them was tried");
    break;
  }
  last.clear();
  if (arrivals.front().operands[1].value == 0) return;
  for (const Arrival& arrival : arrivals) {
    if (arrival.waits) last.push_back({arrival.lane, ++run_.lanes[arrival.lane].progress.now.epoch});
  }
}

// A spin can be told to repeat itself only if it meets its warp or its whole block, and no one else.
void Meetings::note_company(Kind kind, const std::vector<Arrival>& arrivals) {
  const int block = run_.code.seats[arrivals.front().lane].block;
  const bool is_whole_block = kind != Kind::cluster && std::ssize(arrivals) == running_in_block_[block];
  std::uint32_t mask = 0;
  for (const Arrival& arrival : arrivals) mask |= std::uint32_t{1} << run_.code.workload.lanes[arrival.lane].lane;
  for (const Arrival& arrival : arrivals) {
    LaneState& state = run_.lanes[arrival.lane];
    if (kind != Kind::warp && !is_whole_block) state.note_effect();
    for (Visit& visit : state.visits) {
      visit.met_lanes |= kind == Kind::warp ? mask : 0;
      visit.met_block |= kind != Kind::warp;
    }
  }
}

Meetings::Passed Meetings::complete(Kind kind, const std::vector<Arrival>& arrivals) {
  const Instruction& first = *arrivals.front().instruction;
  Passed passed{.clock = -1, .meeting = static_cast<int>(past_.size())};
  TracedMeeting& traced = past_.emplace_back();
  traced.orders_memory = first.is_barrier() || first.collective == Collective::none;
  std::vector<Moment> released;
  released.reserve(arrivals.size());
  int last_follows = 0;
  for (const Arrival& arrival : arrivals) {
    released.push_back(arrival.released);
    std::ranges::copy(arrival.partial_releases, std::back_inserter(passed.partial_releases));
    if (std::exchange(last_follows, arrival.follows) != arrival.follows) {
      passed.follows = run_.read_sets.joined(passed.follows, arrival.follows);
    }
    passed.control_suspects |= arrival.control_suspects;
    traced.members.push_back({{arrival.lane, arrival.instruction},
                              arrival.log_size,
                              arrival.waits ? static_cast<int>(run_.log.size()) : -1});
  }
  if (traced.orders_memory) passed.clock = run_.clocks.joined(0, released, run_.budget);
  if (run_.code.tracks_time) {
    std::ranges::transform(arrivals, released.begin(), &Arrival::moment);
    passed.past = run_.joined_past(0, released);
  }
  if (!first.results.empty() || kind == Kind::warp) deliver_results(arrivals);
  for (const Arrival& arrival : arrivals) {
    if (arrival.waits) let_go(arrival.lane, passed);
  }
  return passed;
}

void Meetings::deliver_results(const std::vector<Arrival>& arrivals) {
  std::vector<Participant> participants;
  participants.reserve(arrivals.size());
  Dependencies on_all;
  for (const Arrival& arrival : arrivals) {
    Participant& added = participants.emplace_back(
        Participant{.lane = run_.code.workload.lanes[arrival.lane].lane, .instruction = arrival.instruction});
    std::ranges::transform(arrival.operands, added.operands.begin(), &Tracked::value);
    for (const Tracked& operand : arrival.operands) on_all |= operand.on;
    // A shuffle is asked for the place of its source, so that the value's dependencies move with it.
    if (is_shuffle(arrival.instruction->collective)) added.operands[0] = participants.size() - 1;
  }
  const Instruction& first = *arrivals.front().instruction;
  if (is_approximate(first)) on_all.origins |= from_approximation;
  run_.budget.spend((first.collective == Collective::matrix_product ? 40 : 4) * std::ssize(arrivals));
  std::optional<Value> value;
  for (int self = 0; self < std::ssize(arrivals); ++self) {
    const Arrival& arrival = arrivals[self];
    const Instruction& instruction = *arrival.instruction;
    for (int result = 0; result < std::ssize(instruction.results); ++result) {
      if (!instruction.is_barrier() || !value) value = collective_result(instruction, participants, self, result);
      Tracked tracked{value.value_or(0), on_all};
      if (is_shuffle(instruction.collective)) {
        tracked.on = {};
        if (result == 0 && value) tracked = arrivals[static_cast<int>(*value)].operands[0];
        tracked.on |= arrival.operands[1].on | arrival.operands[2].on;
      }
      if (!value) tracked.on.origins |= from_nowhere;
      Interpreter{run_, arrival.lane, run_.lanes[arrival.lane].own}.write(instruction.results[result], tracked,
                                                                          result_type(instruction, result));
    }
  }
}

void Meetings::wait_for_cluster(int lane) {
  LaneState& state = run_.lanes[lane];
  const Key key{Kind::cluster, run_.code.seats[lane].cluster, 0, state.barrier_uses[cluster_waits]};
  const auto found = passed_.find(key);
  if (found == passed_.end()) {
    cluster_waiters_[key].push_back(lane);
    return;
  }
  ++state.barrier_uses[cluster_waits];
  Passed passed = found->second;
  const int now = static_cast<int>(run_.log.size());
  past_[passed.meeting].members.push_back({{lane, run_.point(lane).instruction}, 0, now});
  // Unlike at other barriers, the thread may have learnt more since it arrived.
  if (state.progress.now.clock != 0)
    passed.clock = run_.clocks.joined(passed.clock, {&state.progress.now, 1}, run_.budget);
  passed.follows = run_.read_sets.joined(passed.follows, state.progress.follows);
  if (state.progress.now.past != 0) passed.past = run_.joined_past(passed.past, {&state.progress.now, 1});
  let_go(lane, passed);
  if (!passed.partial_releases.empty()) ++state.progress.now.epoch;
  for (const ReleaseHead& head : passed.partial_releases) {
    run_.partial_fences.synchronize(*head.operation, head.moment, nullptr, state.progress.now);
  }
}

void Meetings::let_go(int lane, const Passed& passed) {
  LaneState::Progress& progress = run_.lanes[lane].progress;
  if (passed.clock >= 0) progress.now.clock = passed.clock;
  progress.now.past = passed.past;
  progress.follows = passed.follows;
  progress.control_suspects |= passed.control_suspects;
  move_on(lane);
}

void Meetings::move_on(int lane) {
  LaneState& state = run_.lanes[lane];
  ++state.own.pc;
  ++state.progress.meetings;
  run_.make_ready(lane);
}

}  // namespace dogcat::exploration
