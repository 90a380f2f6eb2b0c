// embedded.hpp: a file that the build compiled into the program (cmake/Embed.cmake).
#pragma once

#include <span>
#include <string_view>

namespace dogcat {

struct EmbeddedFile {
  std::string_view path;
  std::string_view text;
};

}  // namespace dogcat
