// remedies.hpp: the single changes of which a cure is made, each both as text and as edits of the marked workload.
#pragma once

#include "analysis/repair/code_usage.hpp"
#include "analysis/repair/medium.hpp"
#include "litmus/mutate/edit.hpp"

namespace dogcat::repair {

struct Remedy {
  // In the order of preference.
  enum class Kind : std::uint8_t { correction, order, wait, fence, barrier, strong_access };
  Kind kind = Kind::fence;
  Rewrite rewrite;
  std::vector<Edit> edits;  // a site's `thread` is a kernel; an added instruction's `barrier` is 1 + its spot
  std::int64_t cost = 0;    // a rough one, to put cures in order
  std::int64_t passes = 0;  // how often threads come to an added instruction
  std::vector<Remedy> cheaper;
};

struct Remedies {
  std::vector<Remedy> all;  // the most preferred first
  // Each is a barrier in every body of one block, where those differ. At most one is of use.
  std::vector<Remedy> joint_barriers;
};

struct RemedyOptions {
  bool any_volatile = false;  // otherwise only flags may become so: on data it would merely hide a race
  Order fence_order = Order::acq_rel;
};

[[nodiscard]] std::vector<Mutation> changes_for(const Instruction& instruction, Alteration alteration);

// `workload` is the copy of the medium's own that `usage` is of.
[[nodiscard]] Remedies find_remedies(const Medium& medium, const Workload& workload, const CodeUsage& usage,
                                     RemedyOptions options);

}  // namespace dogcat::repair
