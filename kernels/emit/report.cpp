// report.cpp: the code that turns observed values into the codes and words of a Codebook.
#include <fmt/format.h>

#include "kernels/emit/role.hpp"

namespace dogcat::emit {

std::string digit_expression(const Field& field, const std::string& variable) {
  std::string text = "(";
  for (std::size_t digit = 0; digit < field.expected.size(); ++digit) {
    text +=
        fmt::format("{} == {} ? {}U : ", variable, literal(field.expected[digit], field.bytes), digit * field.weight);
  }
  return text + "escape_code)";
}

std::vector<std::string> word_expressions(const Field& field, const std::string& variable) {
  std::vector<std::string> words{fmt::format("u32({})", variable)};
  for (int word = 1; word < field.words(); ++word) words.push_back(fmt::format("u32({} >> {})", variable, 32 * word));
  return words;
}

std::string emit_report(const Context& context, int index) {
  const Thread& thread = context.test.threads[index];
  std::vector<std::string> digits;
  std::vector<std::string> words;
  for (const Field& field : context.codebook.fields_of(index)) {
    const std::string variable =
        field.observable < 0 ? "timed_out" : fmt::format("r{}", context.codebook.observed()[field.observable].index);
    digits.push_back(digit_expression(field, variable));
    words.push_back(joined(word_expressions(field, variable)));
  }
  if (digits.empty()) return "";
  const int copies = thread.blocks * thread.lanes;
  return fmt::format("  if (live{}) {{\n    const u32 words[] = {{{}}};\n    at.report({}, {}, words);\n  }}\n",
                     copies > 1 ? fmt::format(" && actor.copy == {}", copies - 1) : "", joined(words), index,
                     joined(digits, " + "));
}

}  // namespace dogcat::emit
