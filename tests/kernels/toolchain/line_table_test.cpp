#include "kernels/toolchain/line_table.hpp"

#include <gmock/gmock.h>

namespace dogcat {
namespace {

using namespace std::string_literals;

// ptxas's header, with no folders and no files.
std::string line_table_of(const std::string& program) {
  const std::string rest = "\2\0\20\0\0\0\1\1\373\16\12\0\1\1\1\1\0\0\0\1\0\0"s + program;
  return std::string{static_cast<char>(rest.size() % 256), static_cast<char>(rest.size() / 256), 0, 0} + rest;
}

std::string inlined_at_row(const std::string& row) {
  return "\0"s + static_cast<char>(2 + row.size()) + "\220" + row + "\7";
}

TEST(LineTable, ARowKeepsOnlyACallerThatCameBeforeIt) {
  struct Row {
    std::string before, caller, mended;
    const char* why;
  };
  for (const Row& row : {
           Row{"\1", "\1", "\1", "an earlier row"},
           Row{"\1", "\2", "\0"s, "itself"},
           Row{"\1", "\3", "\0"s, "a later row"},
           Row{"\3\240\1\2\40\11\40\40\40", "\2", "\0"s, "operands are no rows, though they look like them"},
           Row{std::string(199, '\40'), "\310\1", "\200\0"s, "the number keeps its length"},
       }) {
    const std::string table = line_table_of(row.before + inlined_at_row(row.caller) + "\1");
    const std::string wanted = line_table_of(row.before + inlined_at_row(row.mended) + "\1");
    EXPECT_EQ(without_inline_cycles(table + table), wanted + wanted) << row.why;
    for (std::size_t size = 0; size < table.size(); ++size)
      EXPECT_EQ(without_inline_cycles(table.substr(0, size)).size(), size) << "cut short";
  }
}

}  // namespace
}  // namespace dogcat
