// assertions.hpp: finds the words of the assertions in a kernel.
#pragma once

#include "litmus/ir/module.hpp"

namespace dogcat::ptx {

// Gives each trap that has operands a label instead. Where the compiler merged assertions, it says less.
void name_assertions(std::vector<Instruction>& code, const std::vector<Variable>& variables);

}  // namespace dogcat::ptx
