// signals.hpp: turns the signals that would end a run into something that it can act on.
#pragma once

namespace dogcat {

// From now on SIGINT and SIGTERM are only noted, and a closed pipe is a write that fails.
void catch_stop_signals();

// The first of SIGINT and SIGTERM that arrived, or 0.
[[nodiscard]] int stop_signal();

}  // namespace dogcat
