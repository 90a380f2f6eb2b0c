// collective.hpp: the values that the lanes of a warp, or at bar.red the threads of a block, work out together.
#pragma once

#include <array>
#include <optional>
#include <span>

#include "litmus/ir/calculation.hpp"

namespace dogcat {

struct Participant {
  int lane = 0;
  std::array<Value, most_operands> operands{};  // read with operand_type(); `!p` is not yet applied
  const Instruction* instruction = nullptr;     // its own, if the lanes may stand at different ones
};

// The result numbered `result` of participants[self]. Empty where PTX leaves it undefined: a shuffle from a lane that
// takes no part, or a product of matrices by less than a warp.
//
// The fragments of a product are those of `mma.m16n8`, with zeros for the registers that its depth leaves out. Lane
// 4g + m holds words m and m + 4 of rows g and g + 8 of A, and of column g of B; and in those rows of the sum, elements
// 2m and 2m + 1.
[[nodiscard]] std::optional<Value> collective_result(const Instruction& instruction,
                                                     std::span<const Participant> participants, int self, int result);

}  // namespace dogcat
