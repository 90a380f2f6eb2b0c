#include "harness/cli/terminal/progress.hpp"

#include <algorithm>

#include "analysis/report/escape.hpp"

namespace dogcat {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t progress_bar_width = 20;
constexpr std::string_view erase_line = "\r\x1b[K";

}  // namespace

void Progress::show(double fraction, const std::string& words) {
  const auto now = std::chrono::steady_clock::now();
  if (!terminal_.interactive()) {
    // Some CI systems end a job that prints nothing for long.
    if (now - last_output_ < 30s) return;
    terminal_.write("running: " + report::single_line(words) + '\n');
  } else {
    if (drawn_ && now - last_output_ < 100ms) return;
    // A line that wraps cannot be erased.
    const std::size_t columns = std::max<std::size_t>(terminal_.columns(), 8);
    const std::size_t width = std::min(progress_bar_width, columns / 4);
    terminal_.write(std::string{erase_line} + terminal_.bar(Ink::cyan, fraction, width) + ' ' +
                    report::single_line(words, columns - width - 3));
    drawn_ = true;
  }
  last_output_ = now;
}

void Progress::clear() {
  if (drawn_) terminal_.write(erase_line);
  drawn_ = false;
  last_output_ = std::chrono::steady_clock::now();
}

}  // namespace dogcat
