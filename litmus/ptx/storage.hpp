// storage.hpp: a kernel's registers and local memory. Since nothing recurses, each function's have one fixed place.
#pragma once

#include "litmus/ptx/outline.hpp"
#include "litmus/ptx/variables.hpp"

namespace dogcat::ptx {

// Where a declared name lives: in a register, or else in memory.
struct Home {
  int reg = -1;
  Symbol symbol;
  int bytes = 0;
  bool is_parameter = false;
};

class Storage {
 public:
  Storage(const syntax::Source& source, Variables& variables, Kernel& kernel)
      : source_{source}, variables_{variables}, kernel_{kernel} {}

  // `number` picks one of `%r<11>`. A function's parameter is a register, or local memory if it is a struct.
  [[nodiscard]] Home home_of(const Declaration& declaration, int number = 0);
  void set_home(const Declaration& declaration, const Home& home) { homes_[{declaration.offset, 0}] = home; }
  // One that no declaration names.
  [[nodiscard]] int implied_register(std::string_view name, Type type);
  // A register that holds the address throughout, since an offset has only 32 bits.
  [[nodiscard]] int address_register(std::uint64_t address, std::size_t offset);
  [[nodiscard]] Type type_of(int reg) const { return kernel_.registers[reg].type; }

 private:
  [[nodiscard]] int add_register(Register added, std::size_t offset);

  const syntax::Source& source_;
  Variables& variables_;
  Kernel& kernel_;
  std::map<std::pair<std::size_t, int>, Home> homes_;
  std::map<std::string_view, int> implied_;
  std::map<std::uint64_t, int> address_registers_;
};

}  // namespace dogcat::ptx
