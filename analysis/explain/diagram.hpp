// diagram.hpp: an execution with a chain of its events picked out, and the words for its parts.
#pragma once

#include <string>
#include <vector>

#include "analysis/model/axioms/execution.hpp"

namespace dogcat::model {

enum class LinkKind : std::uint8_t {
  program_order,
  barrier,
  reads_from,
  synchronizes,  // reads-from that completes a release and acquire pair
  fence_order,
  coherence,
  from_read,
};

struct Link {
  int from = 0;
  int to = 0;
  LinkKind kind = LinkKind::program_order;
};
using Chain = std::vector<Link>;

struct Diagram {
  std::string title;
  Execution execution;
  Chain chain;
};

// The events of a shortest path of at least one step within `among`, both ends included; empty if there is none.
[[nodiscard]] std::vector<int> shortest_path(const Precedence& steps, EventSet among, int from, int to);

// Likewise for a path from some event back to itself.
[[nodiscard]] std::vector<int> shortest_cycle(const Precedence& steps, EventSet among);

// The links between those events.
[[nodiscard]] Chain chain_along(const Execution& execution, const std::vector<int>& path);

// A shortest cycle of program order and communication order within `among`; empty if there is none.
[[nodiscard]] Chain shortest_cycle(const Execution& execution, const Precedence& steps, EventSet among);

// "P1's load of y", "P0's fence.sc.gpu" or "the initial value".
[[nodiscard]] std::string name_event(const Execution& execution, int event);

// "ld.weak r1, x", and which element if it is one of several.
[[nodiscard]] std::string print_event(const Execution& execution, int event);

// "0, the initial value" or "1, from P0's store to y".
[[nodiscard]] std::string describe_sources(const Execution& execution, int read);

// One line for each event, and between them one for each link.
[[nodiscard]] std::string print_chain(const Execution& execution, const Chain& chain);

// "P1:r0=1 P1:r1=0"
[[nodiscard]] std::string print_outcome(const Program& program, const Outcome& outcome);

}  // namespace dogcat::model
