// user_line.hpp: the line of the user's own code to which a compiled instruction belongs.
#pragma once

#include <string>

#include "litmus/ir/instruction.hpp"

namespace dogcat {

// The innermost that is in no library; null if there is none.
[[nodiscard]] inline const SourceLine* user_line(const Position& position) {
  const SourceLine* line = position.source.get();
  while (line != nullptr && (line->in_library || line->line == 0)) line = line->inlined_at.get();
  return line;
}

// "scan.cu:13", or failing that the line of the PTX.
[[nodiscard]] inline std::string user_place(const Position& position, const std::string& ptx_file) {
  const SourceLine* line = user_line(position);
  return line != nullptr ? line->file + ":" + std::to_string(line->line)
                         : ptx_file + ":" + std::to_string(position.line);
}

}  // namespace dogcat
