// text.hpp: small pieces of CUDA C++ that all parts of the emitter write. Values live in unsigned variables as bits.
#pragma once

#include <string>
#include <vector>

#include "litmus/ir/test.hpp"

namespace dogcat::emit {

[[nodiscard]] std::string bits_type(int bytes);    // "u32"
[[nodiscard]] std::string number_type(Type type);  // "s32", "float"
[[nodiscard]] std::string literal(Value value, int bytes);
[[nodiscard]] std::string as_number(const std::string& bits, Type type);
[[nodiscard]] std::string as_bits(const std::string& number, Type type);
[[nodiscard]] std::string converted(const std::string& bits, Type from, Type to);  // as convert() does
[[nodiscard]] std::string joined(const std::vector<std::string>& parts, const std::string& separator = ", ");
[[nodiscard]] std::string quoted(const std::string& text);  // as a string literal

// As calculate() and compare() do. `computed` throws Unsupported beyond plain arithmetic and the usual integer
// functions.
[[nodiscard]] std::string computed(const Instruction& compute, const std::vector<std::string>& operands, int result);
[[nodiscard]] std::string compared(Relation relation, Type type, const std::string& left, const std::string& right);

// A memory access with its operands resolved.
struct Access {
  const Instruction& instruction;
  Space space;
  bool remote;                        // in the shared memory of another block
  std::string pointer;                // a char*
  std::vector<std::string> results;   // a variable for each element
  std::vector<std::string> operands;  // an expression for each element; cas has two
};

// One statement on one line, and the oldest architecture that has it.
struct Statement {
  std::string text;
  int min_arch = 70;
};

// These throw Unsupported for what their spelling cannot say. Split accesses come piece by piece, except a plain one
// in C++, which is a struct copy.
[[nodiscard]] Statement ptx_access(const Access& access);
[[nodiscard]] Statement ptx_fence(const Instruction& fence);
[[nodiscard]] Statement cpp_access(const Access& access, Spelling spelling);
[[nodiscard]] Statement cpp_fence(const Instruction& fence, Spelling spelling);

}  // namespace dogcat::emit
