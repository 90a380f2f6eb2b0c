// places.cpp: decides which memory holds each location, and checks that its threads can reach it.
#include <algorithm>
#include <utility>

#include "litmus/ir/calculation.hpp"
#include "litmus/ir/location_layout.hpp"
#include "litmus/syntax/draft.hpp"
#include "litmus/syntax/keywords.hpp"

namespace dogcat::syntax {
namespace {

struct Use {
  int thread;
  const InstructionDraft* access;
  const AddressDraft* address;
};

std::string thread_name(int thread) { return "P" + std::to_string(thread); }

bool runs_in_block(const Thread& thread, int gpu, int cta) {
  const Placement& place = thread.placement;
  return !place.host && place.gpu == gpu && cta >= place.cta && cta < place.cta + thread.blocks;
}

void check_clusters(const Draft& draft) {
  const std::vector<Thread>& threads = draft.test.threads;
  for (int later = 0; later < std::ssize(threads); ++later) {
    for (int earlier = 0; earlier < later; ++earlier) {
      const Placement& place = threads[later].placement;
      const int cta = std::max(place.cta, threads[earlier].placement.cta);
      if (runs_in_block(threads[earlier], place.gpu, cta) && runs_in_block(threads[later], place.gpu, cta) &&
          place.cluster != threads[earlier].placement.cluster) {
        draft.source.fail(draft.threads[later].offset,
                          thread_name(earlier) + " and " + thread_name(later) + " share a block but not a cluster",
                          "name the same cluster for both");
      }
    }
  }
}

void check_host_code(const Draft& draft, int thread) {
  for (const InstructionDraft& each : draft.threads[thread].code) {
    const auto is_special = [](const Operand& operand) { return operand.special != Special::none; };
    if (each.instruction.opcode == Opcode::collective || each.instruction.opcode == Opcode::asynchronous ||
        std::ranges::any_of(each.instruction.operands, is_special)) {
      draft.source.fail(each.offset, "a host thread is in no warp, and has no special registers or copies",
                        "put it in a block");
    }
    if (each.instruction.is_barrier()) {
      draft.source.fail(each.offset, "a host thread is in no block, and so at no barrier", "wait on a flag instead");
    }
  }
}

Space implied_space(const Draft& draft, const std::vector<Use>& uses) {
  for (const Use& use : uses) {
    if (draft.test.threads[use.thread].placement.host) return Space::host;
    if (use.address->space == Space::shared) return Space::shared;
  }
  return Space::global;
}

void check_space(const Draft& draft, const Location& location, const Use& use) {
  const auto fail = [&](const std::string& problem, const std::string& hint) {
    draft.source.fail(use.address->name.offset,
                      "'" + location.name + "' is in " + spaces[location.space] + " memory, " + problem, hint);
  };
  const Instruction& access = use.access->instruction;
  const bool shared = location.space == Space::shared;
  if (draft.test.threads[use.thread].placement.host && location.space != Space::host) {
    fail("which a host thread cannot reach", "declare it as 'host " + location.name + ";'");
  }
  if (use.address->space && (use.address->space == Space::shared) != shared) {
    fail("but the access says '." + spaces[*use.address->space] + "'", "drop the qualifier, or change the declaration");
  }
  if (shared && (access.order == Order::mmio || access.proxy == Proxy::non_coherent)) {
    fail("where '.mmio' and '.nc' do not apply", "use a location in global memory");
  }
}

void place_in_block(const Draft& draft, Location& location, const LocationDraft& declared,
                    const std::vector<Use>& uses) {
  const std::vector<Thread>& threads = draft.test.threads;
  const Placement& first = threads[uses.empty() ? 0 : uses.front().thread].placement;
  location.home_cta = declared.home_cta.value_or(first.cta);
  const auto home = std::find_if(threads.begin(), threads.end(), [&](const Thread& thread) {
    return runs_in_block(thread, first.gpu, location.home_cta);
  });
  const std::string where =
      "'" + location.name + "' is in the shared memory of block " + std::to_string(location.home_cta);
  if (home == threads.end()) {
    draft.source.fail(declared.offset, where + ", where no thread runs", "name a thread's block: '@ cta 0'");
  }
  for (const Use& use : uses) {
    const Placement& place = threads[use.thread].placement;
    const bool same_cluster = place.cluster && place.cluster == home->placement.cluster;
    if (place.gpu != first.gpu || (place.cta != location.home_cta && !same_cluster)) {
      draft.source.fail(use.address->name.offset, where + ", which " + thread_name(use.thread) + " cannot reach",
                        "put its threads in one block or one cluster, or make it global");
    }
  }
}

// A generic address. That of a shared location names its block, and its low 32 bits serve as a shared address.
Value address_of(const Test& test, int index, const Placement& user) {
  const Location& location = test.locations[index];
  if (location.space != Space::shared) return addresses::of_location(index);
  return addresses::window(StateSpace::shared) +
         addresses::in_block(addresses::of_shared_location(index), rank_in_cluster(test, user.gpu, location.home_cta));
}

void fill_in_addresses(Draft& draft, int index) {
  Thread& thread = draft.test.threads[index];
  for (std::size_t step = 0; step < thread.code.size(); ++step) {
    Instruction& instruction = thread.code[step];
    for (const Operand& operand : instruction.operands) {
      const std::string name =
          operand.location >= 0 ? draft.test.locations[operand.location].name : specials[operand.special];
      if (name.empty() || !draft.find_register(index, name)) continue;
      draft.source.fail(draft.threads[index].code[step].offset, "the thread also has a register '" + name + "'",
                        "rename the register");
    }
    if (instruction.operands.empty() || instruction.operands[0].location < 0) continue;
    Operand& operand = instruction.operands[0];
    const Type type = operand_type(instruction, 0);
    if (is_float(type) || type.bytes < (draft.test.locations[operand.location].space == Space::shared ? 4 : 8)) {
      draft.source.fail(draft.threads[index].code[step].offset,
                        "this takes an address, which does not fit " + to_string(type),
                        "write 'mov.u64' for the address, or 'ld' for the value");
    }
    operand.constant = address_of(draft.test, operand.location, thread.placement) & all_ones(type.bytes);
  }
}

bool is_plain_listed(const Instruction& each) {
  return each.is_barrier() && each.barrier_kind == BarrierKind::listed && each.operands.empty();
}

// A number is PTX's barrier everywhere if it is given a count of threads anywhere, or if a thread may exit instead of
// coming to it: the dialect's barrier would wait for that thread.
void unite_barriers(Draft& draft) {
  Test& test = draft.test;
  std::vector<Value> counted;
  for (std::size_t thread = 0; thread < test.threads.size(); ++thread) {
    for (const Instruction& each : test.threads[thread].code) {
      if (draft.threads[thread].exits_early && is_plain_listed(each) && each.opcode == Opcode::barrier_sync) {
        counted.push_back(static_cast<Value>(each.barrier));
      }
      if (each.barrier_kind == BarrierKind::block && each.results.empty() &&
          each.operands[0] == Operand{.constant = each.operands[0].constant}) {
        counted.push_back(each.operands[0].constant);
      }
    }
  }
  for (Thread& thread : test.threads) {
    for (Instruction& each : thread.code) {
      if (!is_plain_listed(each) || std::ranges::count(counted, static_cast<Value>(each.barrier)) == 0) continue;
      each.barrier_kind = BarrierKind::block;
      each.operands = {{.constant = static_cast<Value>(std::exchange(each.barrier, 0))}, {}};
    }
  }
}

}  // namespace

void resolve_places(Draft& draft) {
  check_clusters(draft);
  unite_barriers(draft);
  std::vector<std::vector<Use>> uses(draft.locations.size());
  for (int thread = 0; thread < std::ssize(draft.threads); ++thread) {
    if (draft.test.threads[thread].placement.host) check_host_code(draft, thread);
    for (const InstructionDraft& each : draft.threads[thread].code) {
      const Instruction& instruction = each.instruction;
      const int taken = instruction.operands.empty() ? -1 : instruction.operands[0].location;
      if (taken >= 0) uses[taken].push_back({thread, &each, each.addresses.data()});
      for (int index = 0; index < 3; ++index) {
        const Address* address = instruction.addresses()[index];
        if (address != nullptr && address->location >= 0)
          uses[address->location].push_back({thread, &each, &each.addresses[index]});
      }
    }
  }
  for (std::size_t i = 0; i < uses.size(); ++i) {
    Location& location = draft.test.locations[i];
    location.space = draft.locations[i].space.value_or(implied_space(draft, uses[i]));
    for (const Use& use : uses[i]) check_space(draft, location, use);
    if (location.space == Space::shared) place_in_block(draft, location, draft.locations[i], uses[i]);
  }
  for (int thread = 0; thread < std::ssize(draft.threads); ++thread) fill_in_addresses(draft, thread);
}

}  // namespace dogcat::syntax
