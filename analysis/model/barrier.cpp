#include "analysis/model/barrier.hpp"

#include "analysis/model/budget.hpp"

namespace dogcat::model {
namespace {

constexpr int most_guessed_threads = 16;

Meeting find_participants(const Program& program, const ProgramPoint& site, BarrierOperands operands) {
  Meeting meeting{.instance = site.instruction->barrier, .operands = operands, .certain = thread_bit(site.thread)};
  for (const ProgramPoint& other : program.sites) {
    const Instruction* barrier = other.instruction;
    if (barrier == nullptr || !barrier->is_barrier() || barrier->barrier != meeting.instance ||
        !program.reaches(Scope::cta, site.thread, other.thread)) {
      continue;
    }
    const std::optional<Value> id = barrier->operands.empty()
                                        ? BarrierOperands::no_id
                                        : program.fixed_value(other.thread, barrier->operands.front(), Type{});
    if (id == operands.id) meeting.certain |= thread_bit(other.thread);
    if (!id || id == operands.id) meeting.possible |= thread_bit(other.thread);
  }
  return meeting;
}

}  // namespace

int find_meeting(std::span<const Meeting> meetings, const ProgramPoint& site, BarrierOperands operands) {
  for (int index = 0; index < std::ssize(meetings); ++index) {
    const Meeting& meeting = meetings[index];
    if (meeting.instance == site.instruction->barrier && meeting.operands.id == operands.id &&
        (meeting.possible & ~meeting.arrived & thread_bit(site.thread)) != 0) {
      return index;
    }
  }
  return -1;
}

std::vector<Meeting> possible_meetings(const Program& program, const ProgramPoint& site, BarrierOperands operands) {
  Meeting meeting = find_participants(program, site, operands);
  const auto size = [](ThreadSet threads) { return static_cast<std::uint32_t>(std::popcount(threads)); };
  if (size(meeting.possible) <= operands.quorum) {
    meeting.members = meeting.possible;
    return {meeting};
  }
  // More members than the quorum would only add order, and so no outcome.
  const ThreadSet fixed = operands.quorum == 0 ? meeting.certain : 0;
  const ThreadSet free = meeting.possible & ~fixed;
  if (size(free) > most_guessed_threads) throw OutOfBudget{};
  std::vector<Meeting> meetings;
  for (ThreadSet chosen = free;; chosen = (chosen - 1) & free) {
    meeting.members = fixed | chosen;
    if (operands.quorum == 0 || size(chosen) == operands.quorum) meetings.push_back(meeting);
    if (chosen == 0) return meetings;
  }
}

}  // namespace dogcat::model
