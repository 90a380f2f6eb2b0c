// relation.hpp: sets of events, and relations between them, as bit masks.
#pragma once

#include <bit>
#include <compare>
#include <cstdint>
#include <vector>

namespace dogcat::model {

inline constexpr int max_events = 128;

class EventSet {
  using Bits = unsigned __int128;

 public:
  class Iterator {
   public:
    explicit Iterator(Bits rest) : rest_{rest} {}
    int operator*() const { return EventSet{rest_}.first(); }
    void operator++() { rest_ &= rest_ - 1; }
    bool operator==(const Iterator&) const = default;

   private:
    Bits rest_;
  };

  EventSet() = default;
  [[nodiscard]] static EventSet of(int event) { return EventSet{Bits{1} << event}; }

  [[nodiscard]] bool has(int event) const { return ((bits_ >> event) & 1) != 0; }
  [[nodiscard]] bool any() const { return bits_ != 0; }
  [[nodiscard]] bool none() const { return bits_ == 0; }
  [[nodiscard]] int count() const { return std::popcount(low()) + std::popcount(high()); }
  [[nodiscard]] int first() const { return low() != 0 ? std::countr_zero(low()) : 64 + std::countr_zero(high()); }
  [[nodiscard]] Iterator begin() const { return Iterator{bits_}; }
  [[nodiscard]] static Iterator end() { return Iterator{0}; }

  void add(int event) { bits_ |= Bits{1} << event; }
  void operator|=(EventSet other) { bits_ |= other.bits_; }
  [[nodiscard]] EventSet without(int event) const { return *this - of(event); }
  EventSet operator|(EventSet other) const { return EventSet{bits_ | other.bits_}; }
  EventSet operator&(EventSet other) const { return EventSet{bits_ & other.bits_}; }
  EventSet operator-(EventSet other) const { return EventSet{bits_ & ~other.bits_}; }
  auto operator<=>(const EventSet&) const = default;

 private:
  explicit EventSet(Bits bits) : bits_{bits} {}
  [[nodiscard]] std::uint64_t low() const { return static_cast<std::uint64_t>(bits_); }
  [[nodiscard]] std::uint64_t high() const { return static_cast<std::uint64_t>(bits_ >> 64); }
  Bits bits_ = 0;
};

// For each event, the events that come before it.
class Precedence {
 public:
  explicit Precedence(int events = 0) : before_(events) {}
  [[nodiscard]] EventSet before(int event) const { return before_[event]; }
  [[nodiscard]] bool has(int from, int to) const { return before_[to].has(from); }
  [[nodiscard]] bool relates(int one, int other) const { return has(one, other) || has(other, one); }
  void add(EventSet from, int to) { before_[to] |= from; }

  // Keeps a transitive relation transitive. `among` holds every event that may follow `to`.
  void add_transitively(EventSet from, int to, EventSet among) {
    EventSet earlier = from;
    for (const int event : from) earlier |= before_[event];
    for (const int event : among) {
      if (event == to || before_[event].has(to)) before_[event] |= earlier;
    }
  }

  // What is left of `among` once every event with no cycle before it is taken away.
  [[nodiscard]] EventSet cyclic_part(EventSet among) const {
    for (EventSet previous; previous != among;) {
      previous = among;
      for (const int event : previous) {
        if ((before_[event] & among).none()) among = among.without(event);
      }
    }
    return among;
  }

 private:
  std::vector<EventSet> before_;
};

}  // namespace dogcat::model
