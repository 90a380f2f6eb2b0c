#include "analysis/model/exploration/lifetimes.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace dogcat::exploration {
namespace {

Moment end_of_block(Run& run, int block) {
  std::vector<Moment> ends;
  ends.reserve(run.code.lanes_of_block[block].size());
  for (const int lane : run.code.lanes_of_block[block]) ends.push_back(run.lanes[lane].progress.now);
  return {.past = run.joined_past(0, ends)};
}

// A test's own shared locations have their first values before any of its threads runs.
bool has_started(const Run& run, int block, const Moment& now) {
  const std::vector<int>& lanes = run.code.lanes_of_block[block];
  return run.code.workload.lanes[lanes.front()].test_thread >= 0 ||
         std::ranges::any_of(lanes, [&](int lane) { return run.has_happened({lane, 1}, now); });
}

std::string wait_for(const Instruction& copy, bool is_peer) {
  if (is_peer) return "that block to wait for it";
  if (copy.action == AsyncAction::copy) return "`cp.async.wait_all`";
  return copy.signal ? "a wait on its mbarrier" : "`cp.async.bulk.commit_group` and `cp.async.bulk.wait_group.read 0`";
}

}  // namespace

void check_lifetimes(Run& run) {
  if (!run.code.has_mortal_blocks) return;
  std::map<int, Moment> ends;
  std::set<int> copies;
  run.budget.spend(std::ssize(run.log) / 4);
  for (const Record& access : run.log) {
    if (access.operation == nullptr || access.history == nullptr || access.history->block < 0) continue;
    const int block = access.history->block;
    const bool is_peer = run.code.seats[access.lane()].block != block;
    const bool is_copy = access.completion >= 0;
    if (is_copy ? !copies.insert(access.completion).second : !is_peer) continue;
    const auto [end, is_new] = ends.try_emplace(block);
    if (is_new) end->second = end_of_block(run, block);
    const LanePosition at{access.lane(), access.operation->instruction};
    const std::string& name = access.history->variable->name;
    if (is_peer && !has_started(run, block, access.moment)) {
      run.misuse(at, fmt::format("uses `{}` of a block that may not have started; it takes the cluster's barrier first",
                                 name));
    } else if (is_copy && !run.has_landed(access.completion, end->second)) {
      run.misuse(at, fmt::format("starts a copy that may still be using `{}` when that block exits; it takes {}", name,
                                 wait_for(*at.instruction, is_peer)));
    } else if (!is_copy && !run.has_happened(access.moment, end->second)) {
      run.misuse(at,
                 fmt::format("uses `{}` of a block that may have exited; it takes the cluster's barrier before that "
                             "block exits",
                             name));
    }
  }
}

}  // namespace dogcat::exploration
