// compiled_code.hpp: the PTX of a test's bodies or launches.
#pragma once

#include <string>
#include <vector>

namespace dogcat {

struct CompiledCode {
  std::string ptx;
  std::string file;                          // what to call the PTX in messages
  std::vector<std::string> kernels;          // for each launch or body, by its name in the PTX
  std::vector<std::string> library_folders;  // whose files are not the user's to change
};

}  // namespace dogcat
