// profile.hpp: where a tuning profile comes from. A run starts from one and adds to it as it goes.
#pragma once

#include <span>
#include <string>

#include "results/profile.hpp"

namespace dogcat {

// `choice` is --profile's value: a file, "none", or empty for the one built in for `arch`, if there is one.
[[nodiscard]] Profile choose_profile(const std::string& choice, const std::string& arch);

// What these runs learnt. Throws InputError unless they were all on GPUs of one architecture.
[[nodiscard]] Profile profile_from(std::span<const Results> runs);

}  // namespace dogcat
