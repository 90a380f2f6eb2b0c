#include "analysis/repair/trials.hpp"

#include <algorithm>

#include "litmus/support/error.hpp"

namespace dogcat::repair {
namespace {

constexpr int steps_to_set_up_an_instruction = 100;

std::shared_ptr<const Workload> treated(Workload workload, const Treatment& treatment) {
  std::vector<Edit> edits;
  for (const Remedy* remedy : treatment) edits.insert(edits.end(), remedy->edits.begin(), remedy->edits.end());
  for (std::size_t index = 0; index < workload.module.kernels.size(); ++index) {
    Kernel& kernel = workload.module.kernels[index];
    kernel.code = edited(kernel.code, kernel.registers, edits, index);
    std::erase_if(kernel.code, is_marker);
  }
  return std::make_shared<const Workload>(std::move(workload));
}

Treatment joined(Treatment one, std::span<const Remedy* const> other) {
  one.insert(one.end(), other.begin(), other.end());
  return one;
}

}  // namespace

bool meets(Goal goal, const exploration::Exploration& found) {
  const auto is_tolerable = [&](const exploration::DataRace& race) {
    return goal == Goal::but_races &&
           (race.kind == exploration::RaceKind::plain || race.kind == exploration::RaceKind::in_flight);
  };
  const bool is_defined = found.undefined.empty() || found.undefined != found.outcomes;
  return is_defined && !found.target && !found.hang && found.faults.empty() && found.unpromised_waits.empty() &&
         std::ranges::all_of(found.races, is_tolerable);
}

Trials::Trials(const Workload& marked, exploration::Request request, Goal goal, std::int64_t& steps_left)
    : marked_{marked}, request_{std::move(request)}, goal_{goal}, steps_left_{steps_left} {
  request_.stops_at_violation = goal == Goal::everything;
  request_.lists_no_more = true;
}

const Trials::Result& Trials::trial(Treatment treatment) {
  std::ranges::sort(treatment);
  const auto [known, is_new] = results_.try_emplace(treatment);
  Result& result = known->second;
  if (!is_new || steps_left_ <= 0) return result;
  try {
    const exploration::Exploration found = explore(treated(marked_, treatment), request_);
    steps_left_ -= found.steps;
    for (const Kernel& kernel : marked_.module.kernels)
      steps_left_ -= steps_to_set_up_an_instruction * std::ssize(kernel.code);
    result.suffices = meets(goal_, found);
    result.is_exhaustive = found.saw_every_violation && found.saw_every_outcome;
    if (!found.hang) return result;
    for (const exploration::LanePosition& at : found.hang->stuck) result.blocking.insert(at.instruction->barrier);
  } catch (const Unsupported&) {
    // The change lets a thread reach code that has no meaning here.
    result.suffices = false;
  }
  return result;
}

bool Trials::suffices(const Treatment& treatment) {
  const Result& result = trial(treatment);
  return result.suffices && (result.is_exhaustive || !wants_proof_);
}

// Junker's QuickXplain. `given` and `more` together suffice.
Treatment Trials::needed(const Treatment& given, bool given_is_new, std::span<const Remedy* const> more) {
  if (given_is_new && suffices(given)) return {};
  if (more.size() == 1) return {more.front()};
  const std::span<const Remedy* const> preferred = more.first(more.size() / 2);
  const Treatment later = needed(joined(given, preferred), true, more.subspan(preferred.size()));
  return joined(needed(joined(given, later), !later.empty(), preferred), later);
}

// None of these can be spared, yet one fence before a branch may do for one in each of its ways.
Treatment Trials::merged(Treatment treatment, const Treatment& pool) {
  const std::int64_t last_step = steps_left_ - request_.steps / 4;
  for (const Remedy* one : pool) {
    if (one->passes == 0 || std::ranges::count(treatment, one) > 0) continue;
    for (std::size_t first = 0; first < treatment.size() && steps_left_ > last_step; ++first) {
      for (std::size_t second = first + 1; second < treatment.size(); ++second) {
        const Remedy& left = *treatment[first];
        const Remedy& right = *treatment[second];
        if (left.kind != one->kind || right.kind != one->kind || one->cost > std::max(left.cost, right.cost) ||
            one->passes > left.passes + right.passes) {
          continue;
        }
        Treatment shorter = treatment;
        shorter[first] = one;
        shorter.erase(shorter.begin() + static_cast<std::ptrdiff_t>(second));
        if (suffices(shorter)) return merged(needed({}, false, shorter), pool);
      }
    }
  }
  return treatment;
}

std::optional<Treatment> Trials::least_of(Treatment remedies) {
  while (!remedies.empty()) {
    const Result& result = trial(remedies);
    if (result.suffices) {
      wants_proof_ = result.is_exhaustive;
      return merged(needed({}, false, remedies), remedies);
    }
    // More ordering never does harm, but a barrier can deadlock with a spin.
    const auto blocks = [&](const Remedy* remedy) {
      return remedy->kind == Remedy::Kind::barrier &&
             result.blocking.contains(std::get<Insert>(remedy->edits.front().change).instruction.barrier);
    };
    if (std::erase_if(remedies, blocks) == 0) break;
  }
  return std::nullopt;
}

Treatment Trials::cheapened(Treatment treatment) {
  for (const Remedy*& remedy : treatment) {
    const Remedy* dearer = remedy;
    for (const Remedy& cheaper : dearer->cheaper) {
      remedy = &cheaper;
      if (suffices(treatment)) break;
      remedy = dearer;
    }
  }
  return treatment;
}

}  // namespace dogcat::repair
