// cluster_ending.hpp: how a table's threads end in waves. Where blocks share memory, each thread ends at one more
// barrier of its cluster, so that no block exits while a peer uses it. So does a thread that is stopped early, which
// therefore frees nobody who waits for it at any other barrier.
#pragma once

#include "litmus/ir/test.hpp"

namespace dogcat {

// Every thread that runs to its end has then passed as many of the cluster's barriers as its peers.
[[nodiscard]] bool are_barriers_balanced(const Test& table);

// Whether a thread may be stopped and then wait for its cluster.
[[nodiscard]] bool may_wait_after_stopping(const Test& table);

// Throws Unsupported if the threads could deadlock as they end, or a block could exit while it is in use.
void require_safe_ending(const Test& table);

}  // namespace dogcat
