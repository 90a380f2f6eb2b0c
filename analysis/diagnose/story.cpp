#include "analysis/diagnose/story.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <tuple>

#include "analysis/diagnose/asynchronous.hpp"
#include "analysis/diagnose/missing.hpp"
#include "litmus/ir/outcome.hpp"
#include "litmus/syntax/printer.hpp"

namespace dogcat::diagnose {
namespace {

constexpr std::size_t most_told_steps = 24;
constexpr std::size_t most_tried_pairs = 12;

using Cell = std::tuple<const Variable*, int, int>;

Cell cell_of(const TracedAccess& access) { return {access.variable, access.block, access.offset}; }

bool is_one_agent(const TracedAccess& one, const TracedAccess& other) {
  return one.lane == other.lane && !is_copy(one) && !is_copy(other);
}

bool mixes_writes(const TracedAccess& read) {
  const std::vector<std::uint8_t>& initial = read.variable->initial;
  for (int byte = 0; byte < read.operation.bytes && read.source < 0; ++byte) {
    const int at = read.offset + byte;
    if (byte_of(read.read, byte) != (at < std::ssize(initial) ? initial[at] : 0)) return true;
  }
  return false;
}

// The search runs each thread as far as it can, and lets later reads take older values. A story reads better with each
// read before the writes that it missed; what cannot be moved there is stale.
class Teller {
 public:
  Teller(const Narrator& narrator, const Timeline& timeline, std::vector<int> steps)
      : narrator_{narrator}, timeline_{timeline} {
    std::ranges::sort(steps, {}, [&](int step) {
      const Step& one = timeline.steps[step];
      return std::tuple{one.time, one.access, one.meeting, step};
    });
    for (const int step : steps) {
      const Step& one = timeline.steps[step];
      const auto scene = std::ranges::find_if(scenes_, [&](const Scene& known) {
        const Step& other = timeline.steps[known.front()];
        return other.access == one.access && other.meeting == one.meeting;
      });
      (scene == scenes_.end() ? scenes_.emplace_back() : *scene).push_back(step);
    }
  }

  std::string tell() && {
    is_told_.assign(scenes_.size(), false);
    is_pending_ = is_told_;
    for (std::size_t scene = 0; scene < scenes_.size(); ++scene) tell(scene);
    std::array<std::size_t, 2> widths{};
    for (const auto& row : rows_) widths = {std::max(widths[0], row[0].size()), std::max(widths[1], row[1].size())};
    std::string text;
    for (std::size_t index = 0; index < rows_.size(); ++index) {
      text += fmt::format("  {:2}. {:{}}  {:{}}  {}\n", index + 1, rows_[index][0], widths[0], rows_[index][1],
                          widths[1], rows_[index][2]);
    }
    return text;
  }

 private:
  using Scene = std::vector<int>;  // an access, or the steps of one meeting

  [[nodiscard]] bool must_precede(int earlier, int step, bool wants_fresh_reads) const {
    const Step& one = timeline_.steps[earlier];
    const Step& other = timeline_.steps[step];
    if (one.at.lane == other.at.lane) return earlier < step;
    if (one.access < 0 || other.access < 0) return false;
    const TracedAccess& before = *timeline_.access_at(earlier);
    const TracedAccess& after = *timeline_.access_at(step);
    if (before.variable == nullptr || !same_place(before, after)) return false;
    if (before.written) return after.written ? one.access < other.access : one.access <= after.source;
    return wants_fresh_reads && after.written && before.source < other.access && !mixes_writes(before);
  }

  [[nodiscard]] bool precedes(std::size_t earlier, std::size_t scene, bool wants_fresh_reads) const {
    return earlier != scene && !is_told_[earlier] && std::ranges::any_of(scenes_[earlier], [&](int one) {
             return std::ranges::any_of(scenes_[scene],
                                        [&](int step) { return must_precede(one, step, wants_fresh_reads); });
           });
  }

  // Whether a scene can only come after one whose telling has begun.
  [[nodiscard]] bool follows_pending(std::size_t scene, std::set<std::size_t>& seen) const {
    if (is_pending_[scene]) return true;
    for (std::size_t earlier = 0; earlier < scenes_.size(); ++earlier) {
      if (precedes(earlier, scene, false) && seen.insert(earlier).second && follows_pending(earlier, seen)) return true;
    }
    return false;
  }

  void tell(std::size_t scene) {
    if (is_told_[scene]) return;
    is_pending_[scene] = true;
    for (std::size_t earlier = 0; earlier < scenes_.size(); ++earlier) {
      std::set<std::size_t> seen;
      if (precedes(earlier, scene, true) && !follows_pending(earlier, seen)) tell(earlier);
    }
    is_pending_[scene] = false;
    is_told_[scene] = true;
    const int step = scenes_[scene].front();
    rows_.push_back(row(scenes_[scene]));
    if (const TracedAccess* access = timeline_.access_at(step); access != nullptr && access->written) {
      latest_[cell_of(*access)] = {timeline_.steps[step].access, rows_.size()};
    }
  }

  [[nodiscard]] std::string manner(const TracedAccess& access) const {
    const Operation& operation = access.operation;
    if (operation.proxy == Proxy::non_coherent) return " (read-only cache)";
    if (!operation.strong) return "";
    if (operation.order == Order::volatile_) return " (volatile)";
    return fmt::format(" ({}{}, .{})", operation.kind == OperationKind::reduction ? "red, " : "",
                       to_string(operation.order), to_string(operation.scope));
  }

  [[nodiscard]] std::string mbarrier_deed(const TracedAccess& access) const {
    const AsyncAction action = access.operation.instruction->action;
    const std::string name = access.place();
    if (action <= AsyncAction::inval) return (action == AsyncAction::init ? "initialises " : "invalidates ") + name;
    if (access.written) return fmt::format("ends phase {} of {}", static_cast<int>(*access.written) - 1, name);
    if (is_mbarrier_wait(access))
      return fmt::format("waits on {}, and finds it in phase {}{}", name, static_cast<int>(access.read),
                         manner(access));
    if (action <= AsyncAction::arrive_drop) return "arrives at " + name + manner(access);
    return (action == AsyncAction::expect_tx ? "expects bytes on " : "has its copy signal ") + name;
  }

  [[nodiscard]] std::string deed(const TracedAccess& access) const {
    if (access.operation.kind == OperationKind::proxy_fence) return "fences the async proxy";
    if (access.operation.on_mbarrier) return mbarrier_deed(access);
    if (!access.operation.is_access()) return "fences" + manner(access);
    const std::string written = access.written ? narrator_.value(access, *access.written) : "";
    if (!access.operation.reads()) return fmt::format("writes {} = {}{}", access.place(), written, manner(access));
    const std::string read = narrator_.value(access, access.read);
    std::string text = access.written ? fmt::format("updates {} from {} to {}", access.place(), read, written)
                                      : fmt::format("reads {} = {}", access.place(), read);
    text += manner(access);
    if (mixes_writes(access)) return text + ": its bytes are from different writes";
    const auto latest = latest_.find(cell_of(access));
    if (latest != latest_.end() && latest->second.first > access.source &&
        timeline_.trace.accesses[latest->second.first].written != access.read) {
      text += fmt::format(": stale, it misses step {}", latest->second.second);
    }
    return text;
  }

  [[nodiscard]] std::array<std::string, 3> row(const Scene& scene) const {
    const Step& step = timeline_.steps[scene.front()];
    const std::string who = narrator_.thread(step.at.lane);
    const std::string where = narrator_.place_with_caller(step.at);
    if (const TracedAccess* access = timeline_.access_at(scene.front())) {
      return {where, who, (is_copy(*access) ? "starts a copy that " : "") + deed(*access)};
    }
    std::set<int> others;
    for (const int other : scene) others.insert(timeline_.steps[other].at.lane);
    others.erase(step.at.lane);
    const std::string whom = others.size() == 1 ? narrator_.thread(*others.begin()) : "the others";
    const char* kind = step.at.instruction->is_barrier()                      ? "a barrier"
                       : timeline_.trace.meetings[step.meeting].orders_memory ? "the warp's barrier"
                                                                              : "a shuffle or a vote";
    return {where, who, fmt::format("meets {} at {}", whom, kind)};
  }

  const Narrator& narrator_;
  const Timeline& timeline_;
  std::vector<Scene> scenes_;
  std::vector<bool> is_told_;
  std::vector<bool> is_pending_;
  std::vector<std::array<std::string, 3>> rows_;
  std::map<Cell, std::pair<int, std::size_t>> latest_;  // the last write told, and its number
};

std::string missing_text(const std::vector<Remark>& missing) {
  std::string text;
  for (const Remark& remark : missing) text += fmt::format("At {}, {}.\n", remark.place.brief(), remark.text);
  return text;
}

// Picks the steps that account for an outcome.
class Plot {
 public:
  Plot(const Narrator& narrator, const exploration::Exploration& found, const Timeline& timeline)
      : narrator_{narrator}, found_{found}, timeline_{timeline}, accesses_{timeline.trace.accesses} {
    for (int index = 0; index < std::ssize(accesses_); ++index) {
      if (accesses_[index].variable != nullptr) cells_[cell_of(accesses_[index])].push_back(index);
    }
  }

  // Every access to a cell that threads share and write, with the fences and barriers of those threads.
  [[nodiscard]] std::vector<int> shared_steps() const {
    std::vector<int> steps;
    std::set<int> lanes;
    for (const auto& [cell, indices] : cells_) {
      const int lane = accesses_[indices.front()].lane;
      if (std::ranges::all_of(indices,
                              [&](int index) { return accesses_[index].lane == lane && !is_copy(accesses_[index]); }) &&
          observable_at(accesses_[indices.front()]) < 0) {
        continue;
      }
      if (std::ranges::none_of(indices, [&](int index) { return accesses_[index].written.has_value(); })) continue;
      for (const int index : indices) {
        if (accesses_[index].failed_poll && !is_mbarrier_change(accesses_[index])) continue;
        steps.push_back(timeline_.step_of[index]);
        lanes.insert(accesses_[index].lane);
      }
    }
    for (int step = 0; step < std::ssize(timeline_.steps); ++step) {
      const Step& one = timeline_.steps[step];
      const bool orders = one.access >= 0 ? accesses_[one.access].variable == nullptr
                                          : !one.leaves && timeline_.trace.meetings[one.meeting].orders_memory;
      if (orders && lanes.contains(one.at.lane)) steps.push_back(step);
    }
    return steps;
  }

  // A read, and another thread's write that it missed; best is one that had been signalled. Or else a write that it saw
  // in a race.
  [[nodiscard]] Disorder unordered_read() const {
    enum Blame : std::uint8_t { stale, early, late };
    std::vector<std::tuple<Blame, bool, int, int>> pairs;
    for (const auto& [cell, indices] : cells_) {
      std::vector<int> writes;
      std::ranges::copy_if(indices, std::back_inserter(writes),
                           [&](int one) { return accesses_[one].written.has_value(); });
      for (const int index : indices) {
        const TracedAccess& read = accesses_[index];
        if (read.written || read.failed_poll || read.operation.on_mbarrier) continue;
        if (read.source >= 0 && !is_one_agent(accesses_[read.source], read) &&
            known_race(read, accesses_[read.source])) {
          pairs.emplace_back(late, false, index, read.source);
        }
        const auto next = std::ranges::upper_bound(writes, read.source);
        if (next == writes.end() || is_one_agent(accesses_[*next], read) || accesses_[*next].written == read.read)
          continue;
        const bool races = known_race(read, accesses_[*next]).has_value();
        if (races || *next < index) pairs.emplace_back(*next < index ? stale : early, !races, index, *next);
      }
    }
    std::ranges::sort(pairs);
    pairs.resize(std::min(pairs.size(), most_tried_pairs));
    Disorder best;
    for (const auto& [blame, is_strong, read, write] : pairs) {
      Disorder disorder =
          find_missing(narrator_, timeline_, write, read,
                       known_race(accesses_[write], accesses_[read]).value_or(exploration::RaceKind::plain));
      if (disorder.missing.empty()) continue;
      if (disorder.has_way) return disorder;
      if (is_strong) disorder.missing.clear();
      if (best.steps.empty()) best = std::move(disorder);
    }
    return best;
  }

  // Racing writes need not land in the order in which they are made. These are one that stays, and a later one.
  [[nodiscard]] std::optional<std::pair<int, int>> overtaken_write(const Outcome& outcome) const {
    for (const auto& [cell, indices] : cells_) {
      const int observable = observable_at(accesses_[indices.front()]);
      int last = -1;
      for (auto index = indices.rbegin(); observable >= 0 && index != indices.rend(); ++index) {
        const TracedAccess& write = accesses_[*index];
        if (!write.written || write.operation.bytes != type_of(narrator_.test(), observed_[observable]).bytes) continue;
        if (last < 0) last = *index;
        if (write.written != outcome.values[observable]) continue;
        if (write.lane != accesses_[last].lane) return std::pair{*index, last};
        break;
      }
    }
    return std::nullopt;
  }

  // The last `count` writes of each location that the condition names.
  [[nodiscard]] std::vector<int> last_writes(std::size_t count) const {
    std::vector<int> steps;
    for (const auto& [cell, indices] : cells_) {
      if (observable_at(accesses_[indices.front()]) < 0 || steps.size() >= most_told_steps / 2) continue;
      const std::size_t enough = steps.size() + count;
      for (auto index = indices.rbegin(); index != indices.rend() && steps.size() < enough; ++index) {
        if (accesses_[*index].written) steps.push_back(timeline_.step_of[*index]);
      }
    }
    return steps;
  }

 private:
  [[nodiscard]] int observable_at(const TracedAccess& access) const {
    const auto found = std::ranges::find_if(observed_, [&](const Observable& one) {
      if (one.is_register()) return false;
      const Location& location = narrator_.test().locations[one.index];
      return location.name == access.variable->name && one.element == access.offset / location.type.bytes;
    });
    return found == observed_.end() ? -1 : static_cast<int>(found - observed_.begin());
  }

  [[nodiscard]] std::optional<exploration::RaceKind> known_race(const TracedAccess& one,
                                                                const TracedAccess& other) const {
    const auto found = std::ranges::find_if(found_.races, [&](const exploration::DataRace& race) {
      return std::minmax(one.operation.instruction, other.operation.instruction) ==
             std::minmax(race.trace->accesses[race.first].operation.instruction,
                         race.trace->accesses[race.second].operation.instruction);
    });
    return found == found_.races.end() ? std::nullopt : std::optional{found->kind};
  }

  const Narrator& narrator_;
  const exploration::Exploration& found_;
  const Timeline& timeline_;
  const std::vector<TracedAccess>& accesses_;
  std::vector<Observable> observed_ = observables(narrator_.test());
  std::map<Cell, std::vector<int>> cells_;
};

}  // namespace

std::string tell_violation(const Narrator& narrator, const Violation& violation) {
  if (!violation.trace || violation.diagnostic.problem == Problem::undefined)
    return one_line(violation.diagnostic) + ".\n";
  const Timeline timeline{*violation.trace, static_cast<int>(narrator.workload().lanes.size())};
  const Problem problem = violation.diagnostic.problem;
  return fmt::format("How it {}:\n{}{}\n{}",
                     is_race(problem)   ? "races"
                     : is_hang(problem) ? "hangs"
                                        : "faults",
                     Teller{narrator, timeline, violation.steps}.tell(), violation.ending,
                     missing_text(violation.missing));
}

std::string tell_target(const Narrator& narrator, const exploration::Exploration& found) {
  const Trace& trace = *found.target_trace;
  const Timeline timeline{trace, static_cast<int>(narrator.workload().lanes.size())};
  const Plot plot{narrator, found, timeline};
  const std::optional<std::pair<int, int>> overtaken = plot.overtaken_write(found.target.value());
  const Disorder disorder =
      overtaken ? find_missing(narrator, timeline, overtaken->first, overtaken->second) : plot.unordered_read();
  std::vector<int> steps = plot.shared_steps();
  const bool is_whole = steps.size() <= most_told_steps;
  if (!is_whole) {
    steps = plot.last_writes(disorder.steps.empty() ? 4 : 1);
    steps.insert(steps.end(), disorder.steps.begin(), disorder.steps.end());
  }
  std::string text = fmt::format("How it comes about{}:\n{}",
                                 is_whole ? "" : fmt::format(", in a few of its {} accesses", trace.accesses.size()),
                                 Teller{narrator, timeline, steps}.tell());
  if (overtaken) {
    const TracedAccess& kept = trace.accesses[overtaken->first];
    text += fmt::format("{} ends as {}: the write of {} lands after that of {}, as nothing orders them.\n",
                        kept.place(), narrator.value(kept, kept.written.value_or(0)), narrator.thread(kept.lane),
                        narrator.thread(trace.accesses[overtaken->second].lane));
  }
  return text + missing_text(disorder.missing);
}

}  // namespace dogcat::diagnose
