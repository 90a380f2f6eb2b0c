// synchronization.hpp: follows release and acquire patterns (§8.8) as they form, and moves the threads' clocks by them.
#pragma once

#include "analysis/model/exploration/run.hpp"

namespace dogcat::exploration {

// For each source of a read; then finish_read(), which acquires if the read does.
void open_acquire(Run& run, const Record& read, const Record& write);
void finish_read(Run& run, const Record& read);

void attach_release_heads(Run& run, Record& write);
void apply_fence(Run& run, int lane, const Operation& fence);

// For a write that came after the acquiring operation had been performed.
void synchronize_late(Run& run, const Record& write, const Operation& acquire, const Moment& moment);

}  // namespace dogcat::exploration
