#include "analysis/model/exploration/load_buffering.hpp"

#include <algorithm>
#include <utility>

#include "analysis/model/exploration/polling.hpp"
#include "analysis/model/exploration/symmetry.hpp"
#include "analysis/model/exploration/synchronization.hpp"
#include "analysis/model/exploration/window.hpp"

namespace dogcat::exploration {
namespace {

constexpr int most_suspects = 64;
constexpr std::string_view untried_cycles =
    "some reads might take their values from later writes, and not all were tried";

// The reader's thread has written the place since, and the new write comes after that in any case.
bool coherence_rules_out(const Run& run, const Record& read, const Record& write, int floor) {
  const History& history = *write.history;
  if (!history.state.always_ordered || !run.morally_strong(read, write)) return false;
  for (int index = floor; index > read.source; --index) {
    const Record& between = run.write(history, index);
    if (between.lane() == read.lane() && run.precedes(read, between.moment) && run.morally_strong(between, write)) {
      return true;
    }
  }
  return false;
}

// Not if the read is a poll that this write would end as its own source does, or not at all.
void offer_to_wait(Run& run, const Record& read, const Record& write) {
  Decision& decision = run.decisions[read.decision];
  const History& history = *write.history;
  if (decision.may_wait || keeps_twins_in_order(run, read, write.lane())) return;
  const bool follows_in_order = history.state.always_ordered && write.operation->updates() &&
                                write.source == history.last() && run.observes_source(write);
  decision.may_wait = decision.poll == nullptr || read.source < 0 || !follows_in_order ||
                      run.lanes[read.lane()].progress.local_digest != decision.poll->local_digest;
  if (decision.may_wait) return;
  const auto sequels = sequels_of(run, *decision.poll, {run.write(history, read.source).written, write.written}).next;
  if (!sequels[1]) run.futile_writes.emplace_back(read.decision, run.log.size());
  decision.may_wait = sequels[1] && (sequels[0] != sequels[1] || !passes_on(run, read, read.source, history.last()));
}

// If not, the search will begin again with one, or admit the gap.
bool has_suspect_bit(Run& run, const Record& read) {
  if ((run.plan.suspects & read.origin) == 0) {
    run.lessons.suspects |= read.origin;
    return false;
  }
  if (read.suspect < 0) run.lessons.gaps.insert(untried_cycles);
  return read.suspect >= 0;
}

// What a pending update would write if it came before the earlier one, for each other write that it could then take.
std::vector<Tracked> values_if_first(Run& run, const Record& earlier, const Record& update) {
  const LaneState::Progress& writer = run.lanes[update.lane()].progress;
  const PendingAccess& access = writer.pending;
  const Instruction& instruction = *access.operation->instruction;
  const History& history = *access.history;
  const Dependencies operands =
      access.context | access.first.on | access.second.on | Dependencies{.suspects = writer.control_suspects};
  run.budget.spend(history.last());
  std::vector<Tracked> values;
  for (int index = 0; index <= history.last(); ++index) {
    const Tracked& old = run.write(history, index).written;
    const std::optional<Value> value =
        updated_value(instruction, history.block >= 0, old.value, access.first.value, access.second.value);
    if (value && index != earlier.index)
      values.push_back({*value, instruction.arithmetic == Arithmetic::exch ? operands : operands | old.on});
  }
  return values;
}

void offer_values(Run& run, const Record& read, const Record& write, const std::vector<Tracked>& values) {
  if (values.empty() || !has_suspect_bit(run, read)) return;
  for (const Tracked& value : values) {
    if (((value.on.suspects >> read.suspect) & 1) != 0) continue;
    run.offers.push_back({read.decision,
                          std::uint64_t{1} << read.suspect,
                          value.on.suspects,
                          {.kind = ReadOption::Kind::promise,
                           .value = value.value,
                           .writer = write.lane(),
                           .writing = write.operation}});
  }
}

}  // namespace

void offer_to_earlier_reads(Run& run, const Record& write, const WriterBeforeRead& before, std::span<const int> reads) {
  const LaneState::Progress& writer = run.lanes[write.lane()].progress;
  const bool updates = write.operation->updates();
  std::optional<int> floor;
  for (const int id : reads) {
    const Record& read = run.log[id];
    if (!run.read_sets.has(before.follows, read.decision)) {
      // Two updates settle their order before the later is made, unless it slips in before some store.
      if (!updates || !read.wrote() || write.source != write.history->last()) offer_to_wait(run, read, write);
      // An update may still follow the read through its own source, which then offers itself.
      const bool takes_turns = read.wrote() && !write.history->state.has_race;
      if (!updates || takes_turns || !run.read_sets.has(writer.follows, read.decision)) continue;
    }
    if (run.precedes(read, write.moment)) continue;
    if (!floor) floor = floor_at(run, *write.history, before.moment).index;
    if (coherence_rules_out(run, read, write, updates && !read.wrote() ? write.source : *floor)) continue;
    offer_values(run, read, write, {write.written});
    if (updates && read.wrote()) offer_values(run, read, write, values_if_first(run, read, write));
  }
}

void offer_to_change_places(Run& run, const Record& earlier, const Record& update) {
  if (!coherence_rules_out(run, earlier, update, floor_at(run, *update.history, update.moment).index))
    offer_values(run, earlier, update, values_if_first(run, earlier, update));
}

std::uint64_t claim_suspect_bit(Run& run, Record& read) {
  if (read.decision < 0 || (run.plan.suspects & read.origin) == 0 || run.totals.suspects == most_suspects) return 0;
  read.suspect = run.totals.suspects++;
  return std::uint64_t{1} << read.suspect;
}

void make_promise(Run& run, const Record& read, const ReadOption& option) {
  History::State& state = read.history->state;
  state.has_promise = true;
  if (!std::exchange(state.contended, true)) run.contended_histories.push_back(read.history);
  run.lanes[read.lane()].open_acquires.push_back({read.history, -1, static_cast<int>(run.promises.size())});
  run.promises.push_back({static_cast<int>(run.log.size()), option});
}

void keep_promises(Run& run, const Record& write) {
  for (Promise& promise : run.promises) {
    const ReadOption& option = promise.option;
    if (promise.write < 0 && run.log[promise.read].history == write.history && option.writer == write.lane() &&
        option.writing == write.operation && option.value == write.written.value) {
      promise.write = write.history->writes[write.index];
    }
  }
}

bool are_promises_sound(Run& run) {
  std::uint64_t open = 0;
  for (const Promise& promise : run.promises) {
    if (promise.write < 0) return false;
    Record& read = run.log[promise.read];
    const Record& write = run.log[promise.write];
    read.source = write.index;
    open |= std::uint64_t{1} << read.suspect;
    if (write.release_heads < 0 || !run.morally_strong(read, write)) continue;
    for (const auto& [acquire, moment] : promise.acquires) {
      if (read.operation->can_start_acquire()) synchronize_late(run, write, *acquire, moment);
    }
    // Those who read the update should have acquired through it.
    if (read.wrote()) {
      run.lessons.gaps.insert(untried_cycles);
      return false;
    }
  }
  for (const Promise& promise : run.promises) {
    if (run.precedes(run.log[promise.read], run.log[promise.write].moment)) return false;
  }
  for (std::uint64_t before = 0; open != before;) {
    before = open;
    for (const Promise& promise : run.promises) {
      if ((run.log[promise.write].written.on.suspects & open) == 0) {
        open &= ~(std::uint64_t{1} << run.log[promise.read].suspect);
      }
    }
  }
  return open == 0;
}

void add_offered_promises(Run& run, bool is_sound) {
  const int last_promise = is_sound ? -1 : run.log[run.promises.back().read].decision;
  for (PromiseOffer& offer : run.offers) {
    if (offer.decision <= last_promise) continue;
    for (std::uint64_t before = 0; std::exchange(before, offer.depends_on) != offer.depends_on;) {
      for (const Promise& promise : run.promises) {
        if (promise.write < 0 || ((offer.depends_on >> run.log[promise.read].suspect) & 1) == 0) continue;
        offer.depends_on |= run.log[promise.write].written.on.suspects;
      }
    }
    Decision& decision = run.decisions[offer.decision];
    if ((offer.depends_on & offer.read) != 0 || std::ranges::count(decision.promises, offer.option) > 0) continue;
    decision.promises.push_back(offer.option);
    decision.untried.push_back(offer.option);
  }
}

}  // namespace dogcat::exploration
