#include "analysis/diagnose/violations.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <tuple>

#include "analysis/diagnose/asynchronous.hpp"
#include "analysis/diagnose/missing.hpp"

namespace dogcat::diagnose {
namespace {

using exploration::DataRace;
using exploration::Fault;
using exploration::RaceKind;

constexpr std::size_t most_stuck_places = 6;
constexpr int reads_before_a_fault = 3;

Problem problem_of(RaceKind kind) {
  if (kind == RaceKind::plain || kind >= RaceKind::in_flight) return Problem::race;
  return kind == RaceKind::mixed_size ? Problem::mixed_size_race : Problem::read_only_race;
}

Problem problem_of(Fault::Kind kind) {
  if (kind == Fault::Kind::trap) return Problem::trap;
  if (kind == Fault::Kind::undefined) return Problem::undefined;
  return kind == Fault::Kind::misaligned ? Problem::misaligned : Problem::out_of_bounds;
}

std::string and_others(std::int64_t count) { return count > 1 ? fmt::format(" (and {} more)", count - 1) : ""; }

class ViolationFinder {
 public:
  ViolationFinder(const Narrator& narrator, const exploration::Exploration& found)
      : narrator_{narrator}, found_{found} {}

  std::vector<Violation> run(std::size_t traced_races) && {
    add_faults();
    if (found_.hang) add_hang(*found_.hang);
    add_races(traced_races);
    if (!found_.hang) add_unpromised_waits();
    return std::move(violations_);
  }

 private:
  // In a table each instruction counts apart; in compiled code, all those of one line are one.
  using Line = std::tuple<std::string, int, const Instruction*>;

  [[nodiscard]] Line line_of(LanePosition at) const {
    if (!narrator_.test().is_compiled()) return {"", at.lane, at.instruction};
    const SourcePlace place = narrator_.place(at);
    return {place.file, place.line, nullptr};
  }

  [[nodiscard]] Remark remark(LanePosition at, std::string text) const {
    if (narrator_.test().is_compiled()) return {narrator_.place(at), std::move(text), true};
    return {narrator_.place(at), fmt::format("{} (`{}`)", text, narrator_.instruction(at))};
  }

  const Timeline& timeline_of(const Trace& trace) {
    if (!timeline_ || &timeline_->trace != &trace) timeline_.emplace(trace, narrator_.workload().lanes.size());
    return *timeline_;
  }

  void add_faults() {
    std::set<std::pair<Fault::Kind, Line>> seen;
    for (const Fault& fault : found_.faults) {
      if (!seen.emplace(fault.kind, line_of(fault.where)).second) continue;
      const char* heading = fault.kind == Fault::Kind::out_of_bounds ? "out of bounds: "
                            : fault.kind == Fault::Kind::misaligned  ? "misaligned: "
                            : fault.kind == Fault::Kind::undefined   ? "undefined: "
                                                                     : "";
      const bool is_trap = fault.where.instruction->opcode == Opcode::trap;
      // An assertion's text ends in its place, which the diagnostic gives anyway.
      const std::size_t failed = is_trap ? fault.what.rfind("' failed at ") : std::string::npos;
      const std::string deed =
          fmt::format("{} {}{}", narrator_.thread(fault.where.lane), is_trap ? "traps: " : "",
                      failed == std::string::npos ? fault.what : fault.what.substr(0, failed) + "' failed");
      Violation violation{.diagnostic = {.problem = problem_of(fault.kind),
                                         .message = remark(fault.where, heading + deed),
                                         .parties = {narrator_.party(fault.where)}},
                          .trace = fault.trace,
                          .ending = fmt::format("Then {} ({}).", deed, narrator_.place_with_caller(fault.where))};
      if (fault.kind != Fault::Kind::undefined) trace_fault(fault.where.lane, violation);
      violations_.push_back(std::move(violation));
    }
  }

  // The thread's last reads, and what let one of them miss a write.
  void trace_fault(int lane, Violation& violation) {
    const Timeline& timeline = timeline_of(*violation.trace);
    const std::vector<TracedAccess>& accesses = timeline.trace.accesses;
    for (int step = timeline.end(lane) - 1, wanted = reads_before_a_fault; step >= timeline.begin(lane) && wanted > 0;
         --step) {
      const TracedAccess* read = timeline.access_at(step);
      if (read == nullptr || read->failed_poll || !narrator_.use(position_of(*read)).is_used) continue;
      --wanted;
      violation.steps.push_back(step);
      if (read->source >= 0) violation.steps.push_back(timeline.step_of[read->source]);
      const auto missed = std::find_if(
          accesses.begin() + read->source + 1, accesses.end(),
          [&](const TracedAccess& one) { return one.written && one.lane != lane && same_place(one, *read); });
      if (missed == accesses.end() || read->written || !violation.missing.empty()) continue;
      Disorder disorder =
          find_missing(narrator_, timeline, static_cast<int>(missed - accesses.begin()), timeline.steps[step].access);
      violation.steps.insert(violation.steps.end(), disorder.steps.begin(), disorder.steps.end());
      if (disorder.has_way) violation.missing = std::move(disorder.missing);
    }
  }

  // The read on which a spin hangs. Where a block spins as one, it is one thread's read of global memory.
  [[nodiscard]] int poll_of(const Timeline& timeline, const std::vector<LanePosition>& group) const {
    int best = -1;
    const auto rank = [&](int step) {
      const TracedAccess& read = *timeline.access_at(step);
      const ReadUse& use = narrator_.use(position_of(read));
      return std::tuple{use.polls || read.failed_poll, read.operation.strong, use.steers};
    };
    for (const LanePosition& at : group) {
      for (int step = timeline.end(at.lane) - 1, reads = 0; step >= timeline.begin(at.lane) && reads < 2; --step) {
        const TracedAccess* read = timeline.access_at(step);
        if (read == nullptr || !read->operation.reads()) continue;
        if (best < 0 || rank(step) > rank(best)) best = step;
        reads += read->failed_poll || at.instruction == read->operation.instruction ? 2 : 1;
      }
    }
    return best;
  }

  // Returns what the threads do, and adds the notes that say why.
  std::string describe_spin(const Timeline& timeline, const std::vector<LanePosition>& group, Violation& violation) {
    const int step = poll_of(timeline, group);
    const std::string who =
        narrator_.thread(step < 0 ? group.front().lane : timeline.steps[step].at.lane) + and_others(std::ssize(group));
    if (step < 0) return who + " may loop here for good";
    const TracedAccess& read = *timeline.access_at(step);
    violation.steps.push_back(step);
    const std::string value = narrator_.value(read, read.read);
    if (narrator_.loops_blindly(group.front())) {
      if (!narrator_.test().is_compiled() || read.operation.strong) return who + " may loop here for good";
      violation.missing.push_back({narrator_.place(group.front()),
                                   fmt::format("missing an atomic or volatile access: the read of {} is plain, so the "
                                               "compiler moved it out of the loop",
                                               read.place())});
      return fmt::format("{} reads {} = {} once, and then loops here for good", who, read.place(), value);
    }
    if (read.source >= 0) {
      const TracedAccess& write = timeline.trace.accesses[read.source];
      violation.steps.push_back(timeline.step_of[read.source]);
      violation.diagnostic.notes.push_back(
          remark(position_of(write), fmt::format("{} leaves {} = {} here, and no thread goes on to change it",
                                                 narrator_.thread(write.lane), read.place(), value)));
    }
    return fmt::format("{} may spin here for good, as {} stays {}", who, read.place(), value);
  }

  void add_hang(const exploration::Hang& hang) {
    std::vector<std::vector<LanePosition>> groups;
    std::vector<bool> spins;
    std::map<std::pair<bool, Line>, std::size_t> known;
    for (int index = 0; index < std::ssize(hang.stuck); ++index) {
      const auto [group, is_new] =
          known.try_emplace({index < hang.spinning, line_of(hang.stuck[index])}, groups.size());
      if (is_new) {
        groups.emplace_back();
        spins.push_back(index < hang.spinning);
      }
      groups[group->second].push_back(hang.stuck[index]);
    }
    Violation violation{.diagnostic = {.problem = Problem::hang, .count = std::ssize(hang.stuck)}, .trace = hang.trace};
    Diagnostic& diagnostic = violation.diagnostic;
    for (std::size_t index = 0; index < std::min(groups.size(), most_stuck_places); ++index) {
      const LanePosition at = groups[index].front();
      const auto awaited = hang.awaited.find(at.lane);
      const bool awaits_grid = at.instruction != nullptr && at.instruction->action == AsyncAction::wait_for_grids;
      const std::string deed = awaited != hang.awaited.end()
                                   ? fmt::format("{}{} may wait here for good, as {}", narrator_.thread(at.lane),
                                                 and_others(std::ssize(groups[index])), awaited->second)
                               : spins[index] ? describe_spin(timeline_of(*hang.trace), groups[index], violation)
                                              : narrator_.thread(at.lane) + and_others(std::ssize(groups[index])) +
                                                    (awaits_grid ? " waits here for a grid that never ends"
                                                                 : " waits here for threads that never come");
      diagnostic.parties.push_back(narrator_.party(at));
      violation.ending += fmt::format("{}At {}, {}.", index == 0 ? "" : "\n", narrator_.place_with_caller(at), deed);
      if (index == 0) {
        diagnostic.message = remark(at, "hang: " + deed);
      } else {
        diagnostic.notes.push_back(remark(at, deed));
      }
    }
    if (hang.has_unstarted_dependent) {
      diagnostic.notes.push_back(
          {diagnostic.message.place, "a dependent grid has not started, and need not until this one ends"});
    }
    diagnostic.notes.insert(diagnostic.notes.end(), violation.missing.begin(), violation.missing.end());
    violations_.push_back(std::move(violation));
  }

  [[nodiscard]] Distance distance_of(const DataRace& race) const {
    return narrator_.distance(race.trace->accesses[race.first].lane, race.trace->accesses[race.second].lane);
  }

  void add_races(std::size_t traced) {
    std::vector<DataRace> merged;
    std::map<std::tuple<RaceKind, Line, Line>, std::size_t> known;
    for (const DataRace& race : found_.races) {
      const Line one = line_of(position_of(race.trace->accesses[race.first]));
      const Line other = line_of(position_of(race.trace->accesses[race.second]));
      const auto [entry, is_new] =
          known.try_emplace({race.kind, std::min(one, other), std::max(one, other)}, merged.size());
      if (is_new) {
        merged.push_back(race);
        continue;
      }
      DataRace& kept = merged[entry->second];
      const std::int64_t count = kept.trace == race.trace ? kept.count + race.count : std::max(kept.count, race.count);
      if (distance_of(race) > distance_of(kept)) kept = race;
      kept.count = count;
    }
    for (std::size_t index = 0; index < merged.size(); ++index) add_race(merged[index], index < traced);
  }

  void add_race(const DataRace& race, bool traces) {
    const TracedAccess& first = race.trace->accesses[race.first];
    const TracedAccess& second = race.trace->accesses[race.second];
    const auto deed = [&](const TracedAccess& access) {
      const std::string what = race.kind != RaceKind::mixed_size
                                   ? "it"
                                   : fmt::format("{} bytes at byte {}", access.operation.bytes, access.offset);
      return fmt::format("{}{} {} {}{}", is_copy(access) ? "a copy by " : "", narrator_.thread(access.lane),
                         Narrator::verb(access), what,
                         access.operation.proxy == Proxy::non_coherent ? " through the read-only cache" : "");
    };
    const bool is_mixed = race.kind == RaceKind::mixed_size;
    const std::string heading =
        is_mixed ? "mixed-size race on " + second.variable->name
                 : (race.kind == RaceKind::unspecified ? "perhaps a data race on " : "data race on ") + second.place();
    Violation violation{
        .diagnostic = {.problem = problem_of(race.kind),
                       .is_error = !narrator_.test().launches.empty() && race.kind != RaceKind::unspecified,
                       .message = remark(position_of(second),
                                         fmt::format("{}: {} here, and {} at {}", heading, deed(second), deed(first),
                                                     narrator_.place(position_of(first)).brief())),
                       .notes = {remark(position_of(first),
                                        race.count == 1 ? "the other access"
                                                        : fmt::format("the other access; {} such pairs race in one "
                                                                      "execution",
                                                                      race.count))},
                       .parties = {narrator_.party(position_of(first), first.place()),
                                   narrator_.party(position_of(second), second.place())},
                       .count = race.count},
        .trace = race.trace,
        .ending = fmt::format("Nothing orders these two accesses of {}: a data race.", second.place())};
    if (race.kind == RaceKind::unspecified) {
      violation.ending =
          fmt::format("The manual does not say whether these two accesses of {} are ordered.", second.place());
    }
    if (line_of(position_of(first)) == line_of(position_of(second))) violation.diagnostic.notes[0].quotes_line = false;
    if (traces) trace_race(race, violation);
    violations_.push_back(std::move(violation));
  }

  void trace_race(const DataRace& race, Violation& violation) {
    const Timeline& timeline = timeline_of(*race.trace);
    std::vector<Remark>& notes = violation.diagnostic.notes;
    if (race.kind == RaceKind::read_only_cache) {
      const bool first_is_cached = race.trace->accesses[race.first].operation.proxy == Proxy::non_coherent;
      violation.steps = {timeline.step_of[race.first], timeline.step_of[race.second]};
      violation.missing = {
          {narrator_.place(position_of(race.trace->accesses[first_is_cached ? race.first : race.second])),
           "missing an ordinary load: no fence or barrier refreshes the read-only cache, which "
           "`__ldg` and `const __restrict__` pointers use (ld.global.nc)"}};
      violation.ending = "The read-only cache is not kept coherent while a kernel runs.";
    } else {
      Disorder disorder = find_missing(narrator_, timeline, race.first, race.second, race.kind);
      violation.steps = std::move(disorder.steps);
      violation.missing = std::move(disorder.missing);
    }
    for (Remark note : violation.missing) {
      const auto is_here = [&](const Remark& other) { return other.place.brief() == note.place.brief(); };
      note.quotes_line &= narrator_.test().is_compiled() && !is_here(violation.diagnostic.message) &&
                          std::ranges::none_of(notes, is_here);
      notes.push_back(std::move(note));
    }
  }

  void add_unpromised_waits() {
    std::set<Line> seen;
    for (const LanePosition& at : found_.unpromised_waits) {
      if (!seen.insert(line_of(at)).second) continue;
      const std::string text = fmt::format(
          "{} may spin here for good: its read races with the write that it waits "
          "for, so nothing makes it see that write",
          narrator_.thread(at.lane));
      violations_.push_back(
          {.diagnostic = {
               .problem = Problem::unpromised_wait, .message = remark(at, text), .parties = {narrator_.party(at)}}});
    }
  }

  const Narrator& narrator_;
  const exploration::Exploration& found_;
  std::optional<Timeline> timeline_;
  std::vector<Violation> violations_;
};

}  // namespace

std::vector<Violation> find_violations(const Narrator& narrator, const exploration::Exploration& found,
                                       std::size_t traced_races) {
  return ViolationFinder{narrator, found}.run(traced_races);
}

}  // namespace dogcat::diagnose
