// cpp_options.hpp: how the user's own C++ is compiled.
#pragma once

#include <map>
#include <string>
#include <vector>

namespace dogcat {

struct CppOptions {
  std::vector<std::string> include_dirs;  // -I
  std::vector<std::string> defines;       // -D
  std::string arch;                       // "90", "90a"; empty for the GPU's, or where none is asked, sm_90
  bool needs_no_host_compiler = false;    // so NVRTC will do, which starts sooner
  // Text that stands in for the files at these paths, so that an edit can be tried without being made.
  std::map<std::string, std::string> overlay;
};

}  // namespace dogcat
