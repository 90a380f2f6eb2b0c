// wait.cuh: what the threads of a patient launch note about their waits, so that the host can tell a hang from a slow
// partner (see WaitRecord). Nothing here is inside a test's loop, so that a patient launch runs the very same loops.
#pragma once

#include "instance.cuh"
#include "stress.cuh"

namespace dogcat::engine {

struct PatientRound {
  u32 began;  // nanoseconds; taken before the group's barrier, so before any thread of the group plays
  u32 first_record;
  u32 someone_gave_up;  // then this round is the group's last
};

__shared__ PatientRound patient_round;

// A thread's clock during one instance. Where the instance is alone it stands still at the test's barriers, since the
// thread is then held up by its own partners only.
class WaitTimer {
 public:
  DOGCAT_DEVICE explicit WaitTimer(const Arguments& arguments) : arguments_{arguments} {}

  DOGCAT_DEVICE void begin_wait() {
    if (arguments_.waits != 0) since_ = now();
  }

  DOGCAT_DEVICE void has_waited(u32 duration) {
    if (arguments_.waits != 0) since_ = now() - duration;
  }

  DOGCAT_DEVICE void reach_barrier() {
    if (arguments_.alone != 0) stood_ -= nanoseconds();
  }

  // A warp may run on past a barrier until it touches memory, so the clock is read only once a load has come back.
  DOGCAT_DEVICE void leave_barrier() {
    if (arguments_.alone != 0 && *static_cast<volatile u32*>(&patient_round.first_record) != ~0U)
      stood_ += nanoseconds();
  }

  // `only_waits`: the thread has no loop that counts.
  DOGCAT_DEVICE void finish(const Instance& at, int role, bool live, bool timed_out, bool only_waits) const {
    if (arguments_.waits == 0 || !live) return;
    WaitRecord& record = global_pointer<WaitRecord>(arguments_.waits)[patient_round.first_record + at.index];
    const u32 end = now();
    const u32 busy = (timed_out ? since_ : end) - patient_round.began;
    if (busy > negligible_nanoseconds) atomicMax(&record.busy, busy);
    if (!timed_out) return;
    // No load comes back this quickly. The compiler has taken it out of the loop, and then seen that the loop cannot
    // end.
    constexpr u32 quickest_poll = 2;
    const bool endless = only_waits && end - patient_round.began < quickest_poll * arguments_.spin_limit;
    if (!endless) atomicMax(&record.inverted_wait, ~(end - since_));
    atomicMax(&record.gave_up, end - patient_round.began);
    atomicOr(&record.roles, 1U << role);
    patient_round.someone_gave_up = 1;
  }

 private:
  DOGCAT_DEVICE u32 now() const { return nanoseconds() - stood_; }

  const Arguments& arguments_;
  u32 since_ = 0;
  u32 stood_ = 0;
};

}  // namespace dogcat::engine
