// compiled_code.hpp: the PTX of a test's bodies or launches.
#pragma once

#include <cstdint>
#include <set>
#include <string>
#include <vector>

namespace dogcat {

// What a twin lacks at one line of the user's source; or, without a file, of the PTX.
struct LineWeakening {
  enum class Kind : std::uint8_t {
    fence,
    ordering,
    barrier,
    warp_barrier,
    completion,
    cluster_scope,
    arrival,
    scope,
    atomicity
  };
  Kind kind = Kind::fence;
  std::string file;  // without its folder
  int line = 0;
  auto operator<=>(const LineWeakening&) const = default;
};

struct CompiledCode {
  std::string ptx;
  std::string file;                          // what to call the PTX in messages
  std::vector<std::string> kernels;          // for each launch or body, by its name in the PTX
  std::vector<std::string> library_folders;  // whose files are not the user's to change
  bool suits_table_engine = false;           // as written, and so whatever a twin leaves out
  bool has_balanced_barriers = false;        // no thread ends while another still has one to pass
  std::set<int> racing_lines;                // of the PTX, at which a run aims its stress
  std::vector<LineWeakening> weakenings;     // which `ptx` has undergone
};

}  // namespace dogcat
