// error.hpp: the errors that libraries throw. Only `main` prints them and picks the exit status.
#pragma once

#include <stdexcept>
#include <string>
#include <utility>

namespace dogcat {

// what() says where and what is wrong; hint() what to do next, and may be empty.
class Error : public std::runtime_error {
 public:
  explicit Error(const std::string& message, std::string hint = {})
      : std::runtime_error{message}, hint_{std::move(hint)} {}
  [[nodiscard]] const std::string& hint() const noexcept { return hint_; }

 private:
  std::string hint_;
};

// Bad usage or input: exit status 2.
class InputError : public Error {
  using Error::Error;
};

// The work could not be done (no device, a full disk, a compile error): exit status 3.
class RunError : public Error {
  using Error::Error;
};

// This back end or device cannot express the test, which is therefore skipped.
class Unsupported : public RunError {
  using RunError::RunError;
};

// A kernel faulted. The process cannot use CUDA again.
class DeviceFault : public RunError {
  using RunError::RunError;
};

}  // namespace dogcat
