#include "analysis/diagnose/missing.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "litmus/syntax/printer.hpp"

namespace dogcat::diagnose {
namespace {

std::string members_of(Scope scope) {
  if (scope == Scope::cta) return "block";
  return scope == Scope::cluster ? "cluster" : "GPU";
}

class GapFinder {
 public:
  GapFinder(const Narrator& narrator, const Timeline& timeline) : narrator_{narrator}, timeline_{timeline} {}

  Disorder between(int one, int other) && {
    const int first = timeline_.step_of[one];
    const int second = timeline_.step_of[other];
    found_.steps = {first, second};
    const bool is_flag = polls(first) || polls(second);
    if (is_flag || (access(first).operation.strong && access(second).operation.strong)) check_pair(first, second);
    if (!found_.missing.empty()) return std::move(found_);
    if (const std::optional<Handover> way = find_handover(narrator_, timeline_, one, other)) {
      follow(*way);
    } else {
      lack_any_way(first, second);
    }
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

  void lack_scope(int step, int other) {
    const Operation& operation = access(step).operation;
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

  // Of the steps from `first` to `last`, the one nearest the flag that does its part. Returns whether there is any.
  template <typename Does>
  bool find_ordering(int first, int last, int other, const Does& does) {
    int narrow = -1;
    for (int step = first, direction = first <= last ? 1 : -1; step != last + direction; step += direction) {
      const TracedAccess* one = timeline_.access_at(step);
      if (one == nullptr || !does(one->operation)) continue;
      if (one->operation.is_access() && !same_place(*one, access(first))) continue;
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
    for (const int relay : hop.relays) check_pair(std::exchange(previous, relay), relay);
    check_pair(previous, hop.to);
    if (!find_ordering(hop.from, entered, hop.to, std::mem_fn(&Operation::releases))) {
      lack(hop.from, "a release",
           fmt::format("this write of {} publishes nothing before it; it takes {}", access(hop.from).place(),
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
           fmt::format("this read of {} orders nothing after it; it takes {}", access(hop.to).place(),
                       cure_words(hop.to, hop.from, "acquire", "after")));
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
      if (one != nullptr && !one->operation.is_access() && one->operation.releases() && includes(step, hop.to)) return;
    }
    lack(hop.from, "a release", "this arrival at the cluster's barrier is `.relaxed`, so it publishes nothing");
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
  Disorder found_;
  std::set<std::tuple<std::string_view, Opcode, std::string, int, int>> said_;
};

}  // namespace

Disorder find_missing(const Narrator& narrator, const Timeline& timeline, int one, int other) {
  return GapFinder{narrator, timeline}.between(one, other);
}

}  // namespace dogcat::diagnose
