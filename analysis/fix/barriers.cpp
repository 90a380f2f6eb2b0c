#include "analysis/fix/barriers.hpp"

#include <algorithm>
#include <map>

#include "litmus/ir/flow_graph.hpp"

namespace dogcat {
namespace {

using Block = std::vector<std::size_t>;  // its threads

std::vector<std::vector<Block>> blocks_by_kind(const Test& test) {
  std::map<std::pair<int, int>, Block> blocks;
  for (std::size_t thread = 0; thread < test.threads.size(); ++thread) {
    const Placement& place = test.threads[thread].placement;
    if (!place.host) blocks[{place.gpu, place.cta}].push_back(thread);
  }
  const auto same_code = [&](std::size_t one, std::size_t other) {
    return test.threads[one].code == test.threads[other].code;
  };
  std::vector<std::vector<Block>> kinds;
  for (const auto& entry : blocks) {
    const Block& block = entry.second;
    if (block.size() < 2) continue;
    const auto kind = std::find_if(kinds.begin(), kinds.end(), [&](const std::vector<Block>& known) {
      return std::equal(block.begin(), block.end(), known.front().begin(), known.front().end(), same_code);
    });
    (kind == kinds.end() ? kinds.emplace_back() : *kind).push_back(block);
  }
  return kinds;
}

// The first place between each two accesses or barriers that every path passes exactly once.
std::vector<std::size_t> places_in(const std::vector<Instruction>& code) {
  const FlowGraph flow{code};
  std::vector<std::size_t> places;
  bool is_new = true;
  for (int index = 0; index <= flow.end(); ++index) {
    bool crossed = false;
    for (int jump = 0; jump < flow.end(); ++jump) {
      const int target = flow.target(jump);
      crossed |= target >= 0 && std::min(jump, target) < index && index <= std::max(jump, target);
    }
    if (is_new && !crossed) {
      places.push_back(index);
      is_new = false;
    }
    if (index < flow.end()) is_new |= code[index].accesses_memory() || code[index].is_barrier();
  }
  return places;
}

int unused_barrier(const Test& test) {
  int number = 0;
  for (const Site site : sites_of(test)) {
    const Instruction& instruction = instruction_at(test, site);
    if (instruction.is_barrier()) number = std::max(number, instruction.barrier + 1);
  }
  return number;
}

}  // namespace

std::vector<std::vector<NewBarrier>> places_for_barriers(const Test& test, std::size_t most) {
  const Insert barrier{{.opcode = Opcode::barrier_sync, .barrier = unused_barrier(test)}};
  std::vector<std::vector<NewBarrier>> all;
  for (const std::vector<Block>& kind : blocks_by_kind(test)) {
    std::vector<NewBarrier> choices(1);
    for (std::size_t seat = 0; seat < kind.front().size(); ++seat) {
      std::vector<NewBarrier> longer;
      for (const std::size_t index : places_in(test.threads[kind.front()[seat]].code)) {
        for (std::size_t choice = 0; choice < choices.size() && longer.size() < most; ++choice) {
          NewBarrier& extended = longer.emplace_back(choices[choice]);
          for (const Block& block : kind) extended.push_back({{block[seat], index}, barrier});
        }
      }
      choices = std::move(longer);
    }
    all.push_back(std::move(choices));
  }
  return all;
}

std::vector<std::vector<Edit>> pairs_of_barriers(const std::vector<NewBarrier>& places) {
  std::vector<NewBarrier> level = places;
  std::erase_if(level, [](const NewBarrier& one) {
    return std::ranges::any_of(one, [&](const Edit& edit) { return edit.site.index != one.front().site.index; });
  });
  std::vector<std::vector<Edit>> pairs;
  for (std::size_t later = 1; later < level.size(); ++later) {
    NewBarrier second = level[later];
    for (Edit& edit : second) ++std::get<Insert>(edit.change).instruction.barrier;
    for (std::size_t earlier = 0; earlier < later; ++earlier) {
      std::vector<Edit>& both = pairs.emplace_back(level[earlier]);
      both.insert(both.end(), second.begin(), second.end());
    }
  }
  return pairs;
}

}  // namespace dogcat
