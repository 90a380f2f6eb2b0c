#include "harness/worker/signals.hpp"

#include <csignal>

namespace dogcat {
namespace {

volatile std::sig_atomic_t first_signal = 0;

extern "C" void note_signal(int number) {
  if (first_signal == 0) first_signal = number;
}

}  // namespace

void catch_stop_signals() {
  // No SA_RESTART: the signal must also end a write to a pipe that nobody reads.
  struct sigaction action{};
  action.sa_handler = note_signal;
  sigaction(SIGINT, &action, nullptr);
  sigaction(SIGTERM, &action, nullptr);
  std::signal(SIGPIPE, SIG_IGN);
}

int stop_signal() { return first_signal; }

}  // namespace dogcat
