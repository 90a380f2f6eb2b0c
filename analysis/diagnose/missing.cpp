#include "analysis/diagnose/missing.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "analysis/diagnose/asynchronous.hpp"
#include "litmus/syntax/printer.hpp"

namespace dogcat::diagnose {
namespace {

using exploration::RaceKind;

std::string members_of(Scope scope) {
  if (scope == Scope::cta) return "block";
  return scope == Scope::cluster ? "cluster" : "GPU";
}

class GapFinder {
 public:
  GapFinder(const Narrator& narrator, const Timeline& timeline) : narrator_{narrator}, timeline_{timeline} {}

  Disorder between(int one, int other, RaceKind kind) && {
    const int first = timeline_.step_of[one];
    const int second = timeline_.step_of[other];
    found_.steps = {first, second};
    if (kind == RaceKind::early_grid) {
      lack(asynchronous_.grid_wait(first, second));
      return std::move(found_);
    }
    const bool is_data = is_copy(access(first)) || is_copy(access(second)) || access(first).operation.on_mbarrier;
    const bool is_flag = polls(first) || polls(second);
    if (!is_data && (is_flag || (access(first).operation.strong && access(second).operation.strong)))
      check_pair(first, second);
    if (!found_.missing.empty()) return std::move(found_);
    const std::optional<Handover> way = at(first).lane == at(second).lane
                                            ? Handover{std::min(first, second), std::max(first, second)}
                                            : find_handover(narrator_, timeline_, one, other);
    if (kind == RaceKind::unspecified) {
      lack(asynchronous_.certainty(timeline_.step_of[std::min(one, other)], timeline_.step_of[std::max(one, other)]));
    } else if (!check_waits(way, first, second, kind)) {
      way ? follow(*way) : lack_any_way(first, second);
    }
    if (way && kind != RaceKind::unspecified) check_proxy(way->start, way->finish);
    return std::move(found_);
  }

 private:
  [[nodiscard]] const TracedAccess& access(int step) const { return *timeline_.access_at(step); }
  [[nodiscard]] LanePosition at(int step) const { return timeline_.steps[step].at; }
  [[nodiscard]] std::string who(int step) const { return narrator_.thread(at(step).lane); }
  [[nodiscard]] bool is_cpp(int step) const { return narrator_.language(at(step)) == Language::cpp; }
  [[nodiscard]] bool polls(int step) const { return access(step).failed_poll || narrator_.use(at(step)).polls; }
  [[nodiscard]] Distance distance(int step, int other) const {
    return narrator_.distance(at(step).lane, at(other).lane);
  }

  [[nodiscard]] bool includes(int step, int other) const {
    return reaches(access(step).operation.scope, narrator_.placement(at(step).lane),
                   narrator_.placement(at(other).lane));
  }

  [[nodiscard]] Scope scope_for(int step, int other) const {
    if (distance(step, other) <= Distance::block) return Scope::cta;
    return distance(step, other) == Distance::system ? Scope::sys : Scope::gpu;
  }

  void lack(int step, std::string_view what, const std::string& why) {
    const SourcePlace place = narrator_.place(at(step));
    if (!said_.emplace(what, at(step).instruction->opcode, place.file, place.line, is_cpp(step) ? 0 : place.column)
             .second)
      return;
    found_.missing.push_back({place, fmt::format("missing {}: {}", what, why), true});
  }

  void lack(const Lack& what) {
    found_.has_way = true;
    found_.steps.push_back(what.step);
    lack(what.step, what.what, what.why);
  }

  // Returns whether a wait is what is missing.
  bool check_waits(const std::optional<Handover>& way, int first, int second, RaceKind kind) {
    if (way && (kind != RaceKind::in_flight || !is_copy(access(way->start)))) return false;
    for (const auto& [earlier, later] : {std::pair{first, second}, std::pair{second, first}}) {
      if (way ? way->start != earlier : is_copy(access(later))) continue;
      if (const std::optional<Lack> phase = asynchronous_.right_phase(earlier, later)) {
        lack(*phase);
        return true;
      }
      if (way || (is_copy(access(earlier)) && !access(later).written && !asynchronous_.refills(earlier))) {
        lack(asynchronous_.copy_wait(earlier, later));
        return true;
      }
    }
    return false;
  }

  void check_proxy(int earlier, int later) {
    if (!found_.missing.empty() && asynchronous_.has_proxy_fence(earlier, later)) return;
    if (const std::optional<Lack> fence = asynchronous_.proxy_fence(earlier, later)) lack(*fence);
  }

  void lack_scope(int step, int other) {
    const Operation& operation = access(step).operation;
    if (operation.on_mbarrier) {
      lack(step, "a wider scope",
           fmt::format("this {} {} has the scope .cta, the default even between blocks, so it does not reach {}; it "
                       "takes `{}.cluster`",
                       is_mbarrier_wait(access(step)) ? "wait on" : "arrival at", access(step).place(), who(other),
                       is_mbarrier_wait(access(step)) ? ".acquire" : ".release"));
      return;
    }
    lack(step, "a wider scope",
         fmt::format("this {} covers only its own {} (.{}), so it does not reach from {} to {}",
                     operation.is_access() ? "access of " + access(step).place() : "fence", members_of(operation.scope),
                     to_string(operation.scope), who(step), who(other)));
  }

  // A write and its reader pass nothing on unless they are morally strong.
  void check_pair(int one, int other) {
    for (const auto& [step, partner] : {std::pair{one, other}, std::pair{other, one}}) {
      if (access(step).operation.strong) {
        if (!includes(step, partner)) lack_scope(step, partner);
        continue;
      }
      lack(step, is_cpp(step) ? "an atomic or volatile access" : "a strong access",
           fmt::format("{} is a signal between threads, and this {} of it is plain", access(step).place(),
                       access(step).written ? "write" : "read"));
    }
  }

  [[nodiscard]] bool covers_data(const TracedAccess& fence) const {
    const Instruction& made = *fence.operation.instruction;
    const TracedAccess& data = access(found_.steps.front());
    if (made.action == AsyncAction::release_inits) return data.operation.on_mbarrier;
    return made.opcode == Opcode::fence || (data.block >= 0 && made.proxy != Proxy::async);
  }

  // Of the steps from `first` to `last`, the one nearest the flag that does its part. Returns whether there is any.
  template <typename Does>
  bool find_ordering(int first, int last, int other, const Does& does) {
    int narrow = -1;
    for (int step = first, direction = first <= last ? 1 : -1; step != last + direction; step += direction) {
      const TracedAccess* one = timeline_.access_at(step);
      if (one == nullptr || !does(one->operation)) continue;
      if (one->operation.is_access() ? !same_place(*one, access(first)) : !covers_data(*one)) continue;
      if (includes(step, other)) {
        found_.steps.push_back(step);
        return true;
      }
      if (narrow < 0) narrow = step;
    }
    if (narrow < 0) return false;
    found_.steps.push_back(narrow);
    lack_scope(narrow, other);
    return true;
  }

  [[nodiscard]] std::string cure_words(int step, int other, std::string_view order, std::string_view side) const {
    const Language language = narrator_.language(at(step));
    if (language == Language::triton) return fmt::format("`sem=\"{}\"`", order);
    return fmt::format("`{}` {} it, or `{}{}`", fence_words(language, scope_for(step, other)), side,
                       language == Language::cpp ? "memory_order_" : ".", order);
  }

  void check_value(const Hop& hop, int entered, int left) {
    int previous = hop.from;
    const bool is_phase = access(hop.from).operation.on_mbarrier;
    for (const int relay : hop.relays) check_pair(std::exchange(previous, relay), relay);
    if (!is_phase) check_pair(previous, hop.to);
    const AsyncAction action = at(hop.from).instruction->action;
    if (is_phase && action != AsyncAction::arrive && action != AsyncAction::arrive_drop) {
      if (!is_copy(access(entered))) {
        lack(hop.from, "a releasing arrival",
             fmt::format("this signal to {} publishes only copies, and not the thread's own accesses; it takes "
                         "`mbarrier.arrive` too, which the barrier must count",
                         access(hop.from).place()));
      }
    } else if (!find_ordering(hop.from, entered, hop.to, std::mem_fn(&Operation::releases))) {
      lack(hop.from, "a release",
           fmt::format("this {} {} publishes nothing before it; it takes {}",
                       is_phase ? "relaxed arrival at" : "write of", access(hop.from).place(),
                       cure_words(hop.from, hop.to, "release", "before")));
    }
    if (access(hop.to).operation.kind == OperationKind::reduction) {
      lack(hop.to, "a read",
           fmt::format("this update of {} is a `red`, which reads nothing, so no fence after it can acquire; it takes "
                       "`atom`",
                       access(hop.to).place()));
    }
    if (!find_ordering(hop.to, left, hop.from, std::mem_fn(&Operation::acquires))) {
      lack(hop.to, "an acquire",
           fmt::format("this {} {} orders nothing after it; it takes {}", is_phase ? "relaxed wait on" : "read of",
                       access(hop.to).place(), cure_words(hop.to, hop.from, "acquire", "after")));
    }
  }

  void check_meeting(const Hop& hop, int entered) {
    const Instruction& instruction = *at(hop.from).instruction;
    if (!timeline_.trace.meetings[timeline_.steps[hop.from].meeting].orders_memory) {
      lack(hop.from, "a barrier",
           fmt::format("{} and {} meet here, but a shuffle or a vote orders no memory; it takes `{}`", who(hop.from),
                       who(hop.to), barrier_words(narrator_.language(at(hop.from)), Distance::warp)));
    }
    if (instruction.barrier_kind != BarrierKind::cluster || instruction.order != Order::relaxed) return;
    for (int step = entered; step < hop.from; ++step) {
      const TracedAccess* one = timeline_.access_at(step);
      if (one != nullptr && !one->operation.is_access() && one->operation.releases() && covers_data(*one) &&
          includes(step, hop.to))
        return;
    }
    if (access(found_.steps.front()).operation.on_mbarrier) {
      lack(hop.from, "a release",
           "this arrival is `.relaxed`; an mbarrier's `init` takes `fence.mbarrier_init.release.cluster` before it");
      return;
    }
    lack(hop.from, "a release",
         "this arrival at the cluster's barrier is `.relaxed`, so it publishes nothing; it takes `.release`, the "
         "default");
  }

  [[nodiscard]] std::string barrier_for(int step, int other) const {
    const Language language = narrator_.language(at(step));
    const std::string block = barrier_words(language, Distance::block);
    if (distance(step, other) != Distance::warp || language == Language::triton) return "`" + block + "`";
    return fmt::format("`{}` or `{}`", barrier_words(language, Distance::warp), block);
  }

  void follow(const Handover& way) {
    found_.has_way = true;
    for (std::size_t index = 0; index < way.hops.size(); ++index) {
      const Hop& hop = way.hops[index];
      const int entered = index == 0 ? way.start : way.hops[index - 1].to;
      const bool is_last = index + 1 == way.hops.size();
      const int left = is_last ? way.finish : way.hops[index + 1].from;
      if (hop.kind != Hop::Kind::nothing) found_.steps.insert(found_.steps.end(), {hop.from, hop.to});
      switch (hop.kind) {
        case Hop::Kind::meeting: check_meeting(hop, entered); break;
        case Hop::Kind::value: check_value(hop, entered, left); break;
        case Hop::Kind::nothing:
          if (is_last) {
            lack(entered, "a barrier",
                 fmt::format("{} gets the signal here, but {} does not wait for it; it takes `{}` after this",
                             who(entered), who(hop.to),
                             barrier_words(narrator_.language(at(entered)), Distance::block)));
          } else {
            lack(left, "a barrier",
                 fmt::format("{} signals here without waiting for {}; it takes `{}` before this", who(left),
                             who(hop.from), barrier_words(narrator_.language(at(left)), Distance::block)));
          }
      }
    }
  }

  // As `count += 1` does.
  [[nodiscard]] bool reads_and_writes(int step) const {
    bool reads = false;
    bool writes = false;
    const int lane = at(step).lane;
    for (int near = std::max(timeline_.begin(lane), step - 3); near < std::min(timeline_.end(lane), step + 4); ++near) {
      const TracedAccess* one = timeline_.access_at(near);
      if (one == nullptr || !same_place(*one, access(step))) continue;
      writes |= one->operation.updates() || (reads && one->written);
      reads |= one->operation.reads();
    }
    return writes;
  }

  void lack_any_way(int first, int second) {
    if (reads_and_writes(first) && reads_and_writes(second)) {
      const int plain = access(second).operation.updates() ? first : second;
      lack(plain, "an atomic or a lock",
           fmt::format("both threads read {} and write it back, so one update can undo the other",
                       access(plain).place()));
      return;
    }
    switch (distance(first, second)) {
      case Distance::warp:
        lack(second, "a barrier",
             "a warp's threads need not run in step; it takes " + barrier_for(second, first) +
                 " between the two accesses");
        break;
      case Distance::block:
        lack(second, "a barrier",
             "the threads share a block; it takes " + barrier_for(second, first) + " between the two accesses");
        break;
      case Distance::cluster:
        lack(second, "a barrier",
             "the threads are in two blocks of a cluster; it takes the cluster's barrier between "
             "the two accesses");
        break;
      case Distance::grid:
        lack(second, "grid-wide synchronization",
             "neither block waits for the other; it takes a flag that one releases and the other acquires, a "
             "cooperative grid sync, or a second launch");
        break;
      case Distance::launches:
        lack(second, "an order between the launches", "they may run at once; put them in one stream");
        break;
      case Distance::system:
        lack(second, "synchronization",
             "it takes a flag that one thread releases and the other acquires, at .sys scope");
    }
  }

  const Narrator& narrator_;
  const Timeline& timeline_;
  AsynchronousLacks asynchronous_{narrator_, timeline_};
  Disorder found_;
  std::set<std::tuple<std::string_view, Opcode, std::string, int, int>> said_;
};

}  // namespace

Disorder find_missing(const Narrator& narrator, const Timeline& timeline, int one, int other, RaceKind kind) {
  return GapFinder{narrator, timeline}.between(one, other, kind);
}

}  // namespace dogcat::diagnose
