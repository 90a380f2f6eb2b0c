// load_buffering.hpp: lets a read take its value from a write that comes later in the execution.
//
// If the write does not follow from the read at all, the read waits for it. If it follows, but does not depend on the
// value (§8.10.4), the read is promised the value, and the execution counts only if the write then gives it.
#pragma once

#include <span>

#include "analysis/model/exploration/run.hpp"

namespace dogcat::exploration {

// The writer's thread, before the read of an update has added to what it knows.
struct WriterBeforeRead {
  Moment moment;
  int follows = 0;
};

// `reads` are varied, and not before the write in base causality order.
void offer_to_earlier_reads(Run& run, const Record& write, const WriterBeforeRead& before, std::span<const int> reads);

// For a pending update that follows from an earlier one, but is not yet ordered after it. It could have come first,
// even if it now goes on to acquire from the other, or to fail its comparison.
void offer_to_change_places(Run& run, const Record& earlier, const Record& update);

// The bit by which dependencies on the read are followed; 0 if they are not.
[[nodiscard]] std::uint64_t claim_suspect_bit(Run& run, Record& read);

// For a record that is about to join the log; and for one that just has.
void make_promise(Run& run, const Record& read, const ReadOption& option);
void keep_promises(Run& run, const Record& write);
// Whether all were kept, with no value that justifies itself. The axioms have yet to be asked.
[[nodiscard]] bool are_promises_sound(Run& run);
// One promise may need another to be kept. But an unsound run offers only to reads after its last promise, or values
// would feed each other without end.
void add_offered_promises(Run& run, bool is_sound);

}  // namespace dogcat::exploration
