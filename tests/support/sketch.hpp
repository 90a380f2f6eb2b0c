// sketch.hpp: tests written a thread a line, for tables.
#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "litmus/support/text.hpp"
#include "litmus/syntax/parser.hpp"

namespace dogcat {

// Each thread is "placement > instruction; instruction". Without a placement, it has a block of its own.
struct Sketch {
  std::string init;
  std::vector<std::string> threads;
  std::string condition;

  [[nodiscard]] std::string text() const {
    std::vector<std::vector<std::string>> columns;
    std::size_t rows = 0;
    for (const std::string& thread : threads) {
      const std::vector<std::string_view> parts = split(thread, '>');
      const std::string number = std::to_string(columns.size());
      std::vector<std::string>& column = columns.emplace_back();
      column.push_back("P" + number + "@" + (parts.size() > 1 ? std::string{parts.front()} : "cta " + number));
      for (const std::string_view cell : split(parts.back(), ';')) column.emplace_back(cell);
      rows = std::max(rows, column.size());
    }
    std::string table;
    for (std::size_t row = 0; row < rows; ++row) {
      for (const std::vector<std::string>& column : columns) {
        table += (row < column.size() ? column[row] : "") + (&column == &columns.back() ? " ;\n" : " | ");
      }
    }
    return "PTX sketch\n{ " + init + " }\n" + table + condition + "\n";
  }

  [[nodiscard]] Test parse() const { return parse_test(text()); }
};

inline constexpr const char* stale_data = "exists (P1:r0 == 1 /\\ P1:r1 == 0)";
inline constexpr const char* both_stale = "exists (P0:r0 == 0 /\\ P1:r0 == 0)";

}  // namespace dogcat
