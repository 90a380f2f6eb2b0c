// polling.hpp: tells beforehand what a thread would do with a value that it is about to read.
//
// A value that would only make it read the same place again is left out, and the thread waits for a better one. That is
// exact for any number of failed rounds. Of values that all end the wait alike, the earliest orders least, and so
// stands for the rest.
#pragma once

#include <optional>
#include <vector>

#include "analysis/model/exploration/run.hpp"

namespace dogcat::exploration {

// The lane's pending read, if it could be a poll.
[[nodiscard]] std::shared_ptr<const Poll> capture_poll(const Run& run, int lane);

void resume_at(const KernelCode& code, const PollState& state, PrivateState& own);

[[nodiscard]] Sequels sequels_of(Run& run, const Poll& poll, const std::vector<Tracked>& values);

// Whether the later of two writes would give the read all that it observes, acquires and depends on by the earlier.
[[nodiscard]] bool passes_on(const Run& run, const Record& read, int earlier, int later);

}  // namespace dogcat::exploration
