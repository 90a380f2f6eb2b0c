// descriptor.hpp: an open file's one owner, and whole reads and writes.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace dogcat {

// Waits for a full pipe, and goes on after a signal. If it returns false, errno says why.
[[nodiscard]] bool write_all(int descriptor, std::string_view bytes);

class Descriptor {
 public:
  explicit Descriptor(int number) : number_{number} {}
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;
  ~Descriptor();

  explicit operator bool() const { return number_ >= 0; }
  [[nodiscard]] int get() const { return number_; }

  // From the file's first byte to its end. If there is no value, errno says why.
  [[nodiscard]] std::optional<std::string> try_read_all() const;
  [[nodiscard]] std::string read_all() const { return try_read_all().value_or(""); }
  [[nodiscard]] bool write_all(std::string_view bytes) const { return dogcat::write_all(number_, bytes); }

 private:
  int number_;
};

}  // namespace dogcat
