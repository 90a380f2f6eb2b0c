#include "harness/gpu/patience.hpp"

#include <algorithm>

namespace dogcat {
namespace {

// What a display's watchdog, and the barrier between rounds, can still bear.
constexpr Seconds longest_patient_launch{0.8};
constexpr double most_polls = 1U << 26;

Seconds from_nanoseconds(engine::u32 count) { return std::chrono::nanoseconds{count}; }

}  // namespace

// While the first thread to give up was waiting, either some thread was getting on with its work, or all had finished
// or were waiting too. So a wait that is much longer than all the work together was spent mostly with nobody left to
// end it. Threads that time out only because that one gave up do not change this.
WaitVerdict judge_waits(std::span<const engine::WaitRecord> records, int threads, engine::u32 polls) {
  std::uint64_t hung = 0;
  std::uint32_t hung_threads = 0;
  engine::u32 longest = engine::negligible_nanoseconds;
  for (const engine::WaitRecord& record : records) longest = std::max(longest, record.gave_up);
  double growth = longest_patient_launch / from_nanoseconds(longest);
  bool may_grow = false;
  for (const engine::WaitRecord& record : records) {
    if (record.roles == 0) continue;
    const Seconds wait = from_nanoseconds(~record.inverted_wait);
    const Seconds busy = from_nanoseconds(std::max(record.busy, engine::negligible_nanoseconds));
    const Seconds needed = least_wait + 2 * threads * busy;
    if (wait >= needed) {
      ++hung;
      hung_threads |= record.roles;
    } else if (const double wanted = 1.5 * needed / wait; 2 * busy < wait && wanted < growth) {
      growth = wanted;
      may_grow = true;
    }
  }
  if (hung > 0) return {.hang = HangResult{thread_names(hung_threads), hung, polls}};
  if (!may_grow || polls * growth > most_polls) return {};
  return {.more_polls = static_cast<engine::u32>(polls * growth)};
}

}  // namespace dogcat
