// input_error.hpp: what a user would read when their input is refused.
#pragma once

#include <string>

#include "litmus/support/error.hpp"

namespace dogcat {

// The message and the hint of the InputError that `work` throws.
template <typename Work>
std::string input_error_of(const Work& work) {
  try {
    static_cast<void>(work());
  } catch (const InputError& error) {
    return std::string{error.what()} + "\nhint: " + error.hint();
  }
  return "accepted";
}

}  // namespace dogcat
