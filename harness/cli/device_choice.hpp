// device_choice.hpp: the `--device` option.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "harness/backend.hpp"
#include "harness/cli/command.hpp"

namespace dogcat {

// The option's value name, such as "N|cpu|auto", lists the words that its command takes. Where "all" is one of them, a
// list of GPUs is taken too.
struct DeviceChoice {
  enum class Kind : std::uint8_t { numbered, all, cpu, automatic };
  Kind kind = Kind::numbered;
  std::vector<int> ordinals;  // for `numbered`
};

// Throws InputError.
[[nodiscard]] DeviceChoice parse_device_choice(const Option& option, const std::string& text);

// For a command that works on one device, in its own process: `--device N|cpu|auto`.
[[nodiscard]] Option device_option();

// The GPU's ordinal, 0 by default; empty for `cpu`, and for `auto` without a usable GPU. Throws InputError.
[[nodiscard]] std::optional<int> chosen_gpu(const Arguments& arguments);

// Empty unless `text` is a GPU's ordinal.
[[nodiscard]] std::optional<int> parse_ordinal(const std::string& text);

}  // namespace dogcat
