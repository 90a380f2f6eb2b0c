// pasting.hpp: source that needs none of dogcat's own headers, for a compiler that is not given them.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "litmus/support/embedded.hpp"

namespace dogcat::emit {

// Puts each of the device files, and of the `others`, in place of its first #include. Line marks go, so that errors
// name the new file.
[[nodiscard]] std::string with_device_files(std::string_view source, std::span<const EmbeddedFile> others = {});

}  // namespace dogcat::emit
