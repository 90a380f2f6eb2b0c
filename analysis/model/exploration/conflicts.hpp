// conflicts.hpp: holds a new access against the earlier ones that base causality order does not put before it. That is
// where races are found, and which reads could have gone otherwise.
#pragma once

#include <vector>

#include "analysis/model/exploration/run.hpp"

namespace dogcat::exploration {

// Of the accesses in the same history that conflict with the new one.
struct Unordered {
  bool writes = false;
  bool reads = false;
  std::vector<int> varied_reads;  // in the log
};

// For a record that is about to join the log.
[[nodiscard]] Unordered relate_to_earlier(Run& run, const Record& access, bool writes);

// What a read acquires is before it only because of the source that it took. Returns the varied reads that
// are not yet before it.
[[nodiscard]] std::vector<int> note_contention_before_acquiring(Run& run, const Record& read);

// The lane's pending update may write once it has read, so earlier reads could have waited for it.
void announce_update(Run& run, int lane);

// Whether a fixed update is like those just before it: of one instruction, and morally strong with them all.
[[nodiscard]] bool continues_batch(const Run& run, const Record& update);

// The reads and updates that observe a write (§8.9.2), as indices into the log.
[[nodiscard]] std::vector<int> observers_of(const Run& run, const Record& write);

}  // namespace dogcat::exploration
