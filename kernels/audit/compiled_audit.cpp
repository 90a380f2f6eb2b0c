#include "kernels/audit/compiled_audit.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>
#include <set>

#include "kernels/audit/thread_code.hpp"
#include "litmus/ir/workload.hpp"
#include "litmus/workload/compiled_code.hpp"
#include "litmus/workload/user_line.hpp"

namespace dogcat {
namespace {

using audit::Effect;
using audit::MachineInstruction;
using MachineCopies = std::vector<const MachineInstruction*>;

int ptx_line(const Origin& origin) { return line_of(origin) - first_test_line; }

bool is_seen_by_others(const Instruction& step) {
  const StateSpace space = step.address.space;
  return step.accesses_memory() &&
         (space == StateSpace::generic || space == StateSpace::global || space == StateSpace::shared);
}

// How the machine instruction begins that does an asynchronous instruction's work; empty where there need be none.
std::string_view asynchronous_mnemonic(const Instruction& step) {
  if (step.opcode == Opcode::proxy_fence && step.proxy == Proxy::async) return "FENCE.VIEW.ASYNC";
  if (step.is_barrier() && step.barrier_kind == BarrierKind::cluster)
    return step.opcode == Opcode::barrier_arrive ? "UCGABAR_ARV" : "UCGABAR_WAIT";
  using enum AsyncAction;
  switch (step.action) {
    case init: return "SYNCS.EXCH";
    case arrive:
    case arrive_drop:
    case expect_tx:
    case complete_tx: return "SYNCS.ARRIVE";
    case test_token:
    case test_parity: return "SYNCS.PHASECHK";
    case copy: return "LDGSTS";
    case bulk_copy: return "UBLKCP";
    case bulk_reduce: return "UBLKRED";
    case store: return "STAS";
    case reduce: return "REDAS";
    case commit: return "LDGDEPBAR";
    case wait:
    case wait_all:
    case bulk_wait:
    case bulk_wait_read: return "DEPBAR";
    case arrive_after_copies:
    case arrive_after_copies_noinc: return "ARRIVES.LDGSTSBAR";
    case bulk_commit: return "UTMACMDFLUSH";
    case launch_dependents: return "PREEXIT";
    case wait_for_grids: return "ACQBULK";
    case none:
    case inval:
    case release_inits:
    case release_shared:
    case acquire_shared: break;
  }
  return {};
}

// By the line of the PTX. Of several on one line, the machine code cannot tell which it came from.
std::multimap<int, const Instruction*> audited_instructions(const Test& test) {
  std::map<std::pair<int, int>, const Instruction*> once;
  for (const Kernel& kernel : test.workload->module.kernels) {
    for (const Instruction& step : kernel.code) {
      if (is_seen_by_others(step) || step.opcode == Opcode::fence || !asynchronous_mnemonic(step).empty())
        once[{step.position.line, step.position.column}] = &step;
    }
  }
  std::multimap<int, const Instruction*> by_line;
  for (const auto& [place, step] : once) by_line.emplace(place.first, step);
  return by_line;
}

bool is_of_its_kind(const Instruction& written, const MachineInstruction& made) {
  if (const std::string_view mnemonic = asynchronous_mnemonic(written); !mnemonic.empty())
    return made.mnemonic.starts_with(mnemonic);
  if (written.opcode == Opcode::fence) return made.effect == Effect::fence || made.effect == Effect::invalidate;
  if (written.updates()) return made.effect == Effect::update || made.effect == Effect::reduction;
  return made.effect == (written.reads() ? Effect::load : Effect::store);
}

// ptxas leaves out the half of a load that nothing uses. That is one narrower load, where a split has two side by side.
bool loads_only_what_is_used(const Instruction& written, const MachineCopies& copies) {
  std::set<int> blocks;
  return written.opcode == Opcode::load && std::ranges::all_of(copies, [&](const MachineInstruction* made) {
           return made->effect != Effect::load || blocks.insert(made->block).second;
         });
}

// What the machine code lacks of a strong access or a fence; empty if nothing.
std::string shortfall_of(const Instruction& written, const MachineCopies& copies) {
  // Within a block, an mbarrier or a copy needs no further instruction for its order.
  const bool is_of_hopper = !asynchronous_mnemonic(written).empty();
  if (is_of_hopper && written.scope == Scope::cta) return "";
  const audit::Reach reach = audit::reach_of(is_of_hopper ? Scope::cluster : written.scope);
  const auto any = [&](const auto& test) {
    return std::ranges::any_of(copies, [&](const auto* made) { return test(*made); });
  };
  const auto reaches_as_far = [&](const MachineInstruction& made) {
    return is_of_its_kind(written, made) && (made.shared || made.reach >= reach);
  };
  const auto is_whole = [&](const MachineInstruction& made) {
    return is_of_its_kind(written, made) && made.bytes >= written.type.bytes;
  };
  if (written.accesses_memory() && !any(reaches_as_far)) return "has a narrower scope";
  if (written.accesses_memory() && !any(is_whole) && !loads_only_what_is_used(written, copies))
    return "was split or narrowed";
  const bool releases = written.order == Order::release || written.order >= Order::acq_rel;
  const auto is_its_fence = [&](const MachineInstruction& made) {
    return made.effect == Effect::fence && made.reach >= reach && (made.sequential || written.order != Order::sc);
  };
  if (releases && !any(is_its_fence)) return "lacks its fence";
  const bool acquires = written.order == Order::acquire || written.order >= Order::acq_rel;
  const bool uses_l1 = is_of_hopper || (reach > audit::Reach::cta && written.address.space != StateSpace::shared);
  const auto invalidates = [](const MachineInstruction& made) { return made.effect == Effect::invalidate; };
  return acquires && uses_l1 && !any(invalidates) ? "lacks its invalidation of L1" : "";
}

bool is_asynchronous(const MachineInstruction& made) {
  constexpr auto starts =
      std::to_array<std::string_view>({"SYNCS", "LDGSTS", "LDGDEPBAR", "DEPBAR", "ARRIVES", "UBLK", "UTMA", "STAS",
                                       "REDAS", "FENCE", "UCGABAR", "PREEXIT", "ACQBULK"});
  return std::ranges::any_of(starts, [&](std::string_view start) { return made.mnemonic.starts_with(start); });
}

}  // namespace

// The arguments are constants in a rewritten kernel, so ptxas rightly drops code that this launch cannot reach. What
// is gone altogether is therefore only noted.
Audit audit_compiled(const Test& test, std::string_view sass) {
  const audit::Listing listing = audit::parse_listing(sass);
  std::map<int, MachineCopies> made_from;
  for (const MachineInstruction& made : listing.instructions) {
    if (made.origin) made_from[ptx_line(*made.origin)].push_back(&made);
  }
  audit::Remarks remarks;
  for (const auto& [line, written] : audited_instructions(test)) {
    const MachineCopies& copies = made_from[line];
    const bool is_gone =
        std::ranges::none_of(copies, [&](const auto* made) { return is_of_its_kind(*written, *made); });
    const std::string& statement = *written->position.text;
    const std::size_t start = statement.starts_with('@') ? statement.find(' ') + 1 : 0;
    const std::string name = fmt::format("the `{}` of {}", statement.substr(start, statement.find(' ', start) - start),
                                         user_place(written->position, test.code->file));
    const std::string lack = is_gone || written->order == Order::weak ? "" : shortfall_of(*written, copies);
    if (!is_gone && lack.empty()) continue;
    std::vector<std::string>& findings = is_gone ? remarks.notes : remarks.changes;
    std::string finding = name + " " + (is_gone ? "is never reached, or was merged with another" : lack);
    if (std::ranges::count(findings, finding) == 0) findings.push_back(std::move(finding));
  }
  Audit result{remarks.changes.empty() ? Audit::State::intact : Audit::State::changed, std::move(remarks.changes)};
  result.findings.insert(result.findings.end(), remarks.notes.begin(), remarks.notes.end());
  return result;
}

std::string own_memory_instructions(const Test& test, std::string_view sass) {
  std::map<int, std::string> places;
  for (const Kernel& kernel : test.workload ? test.workload->module.kernels : std::vector<Kernel>{}) {
    for (const Instruction& step : kernel.code) places[step.position.line] = user_place(step.position, test.code->file);
  }
  std::multimap<Origin, std::string> lines;
  for (const MachineInstruction& made : audit::parse_listing(sass).instructions) {
    if (!made.origin || (made.effect == Effect::other && !is_asynchronous(made))) continue;
    const std::string place = test.workload ? places[ptx_line(*made.origin)] : fmt::format("P{}", made.origin->thread);
    lines.emplace(*made.origin, fmt::format("{}: {}\n", place, made.mnemonic));
  }
  std::string text;
  for (const auto& [origin, line] : lines) text += line;
  return text;
}

}  // namespace dogcat
