// cpp_body.cuh: what a thread whose body is the user's own C++ may call.
#pragma once

#include "stress.cuh"

namespace dogcat {
namespace engine {

// In shared memory, so that a wait inside the user's header needs no handle passed down to it.
__shared__ u32 body_spin_limit;
__shared__ bool body_is_patient;
// 0 unless the thread has timed out; then 1 more than the length of the first wait that ran out, in these units.
__shared__ u16 body_waited[1024];
constexpr int waited_shift = 17;

DOGCAT_DEVICE void prepare_bodies(const Arguments& arguments) {
  if (threadIdx.x != 0) return;
  body_spin_limit = arguments.spin_limit;
  body_is_patient = arguments.waits != 0;
}

// The lanes that run one body end together, so one that times out speaks for them all.
DOGCAT_DEVICE u32 first_waited(u32 lane_mask) {
  const u32 own = body_waited[threadIdx.x];
  const u32 timed_out = __ballot_sync(lane_mask, own != 0);
  return timed_out == 0 ? 0 : __shfl_sync(lane_mask, own, __ffs(timed_out) - 1);
}

}  // namespace engine

// Waits until `done()` is true. If that takes too long, marks the thread as timed out and returns false.
template <typename Done>
DOGCAT_DEVICE bool spin_until(Done done) {
  using namespace engine;
  const bool patient = body_is_patient;
  const u32 limit = patient && body_waited[threadIdx.x] != 0 ? 1 : body_spin_limit;
  const u32 since = patient ? nanoseconds() : 0;
#pragma unroll 1
  for (u32 spin = 0; spin < limit; ++spin) {
    if (done()) return true;
  }
  if (body_waited[threadIdx.x] == 0)
    body_waited[threadIdx.x] = 1 + (patient ? (nanoseconds() - since) >> waited_shift : 0);
  return false;
}

}  // namespace dogcat
