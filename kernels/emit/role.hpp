// role.hpp: the device function that plays one thread of a test.
#pragma once

#include <string>

#include "kernels/emit/barriers.hpp"
#include "kernels/emit/codebook.hpp"
#include "kernels/emit/seating.hpp"
#include "kernels/emit/text.hpp"

namespace dogcat::emit {

struct Context {
  const Test& test;
  const Seating& seating;
  const Codebook& codebook;
  const BarrierMap& barriers;
  std::optional<int> barrier_flags;  // a location
};

// Stands for "#line <the true line> "kernel.cu"", which is known only once the whole source is put together.
inline constexpr std::string_view resume_own_lines = "#line DOGCAT_RESUME";

// Whether the threads may pause between their accesses. Within one cluster, accesses follow each other too closely for
// another thread to come between them unaided. Further apart, the test for a gap would only part accesses that must be
// in flight together.
[[nodiscard]] inline bool needs_gaps(const Seating& seating) {
  return seating.blocks == seating.cluster_blocks || seating.lanes > 1;
}

// Defines `play_P<thread>(at, actor, delay, live)`.
[[nodiscard]] Statement emit_role(const Context& context, int thread);

// The user's prelude and bodies, as functions `body_P<thread>`, outside every namespace.
[[nodiscard]] std::string emit_user_code(const Test& test);

// A char* to the location, as seen from `block` of the group, or from any block of its cluster if that is negative.
[[nodiscard]] std::string location_pointer(const Context& context, int location, int block);

// The end of `play_P<thread>`, which reports the thread's registers.
[[nodiscard]] std::string emit_report(const Context& context, int index);

// The field's share of the dense index for the value in `variable`; and that value as 32-bit words.
[[nodiscard]] std::string digit_expression(const Field& field, const std::string& variable);
[[nodiscard]] std::vector<std::string> word_expressions(const Field& field, const std::string& variable);

}  // namespace dogcat::emit
