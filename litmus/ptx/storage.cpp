#include "litmus/ptx/storage.hpp"

#include "litmus/support/limits.hpp"

namespace dogcat::ptx {

int Storage::add_register(Register added, std::size_t offset) {
  source_.limit(offset, kernel_.registers.size() + 1, limits::ptx_registers, "registers in a kernel");
  kernel_.registers.push_back(std::move(added));
  return static_cast<int>(kernel_.registers.size()) - 1;
}

Home Storage::home_of(const Declaration& declaration, int number) {
  if (const auto known = homes_.find({declaration.offset, number}); known != homes_.end()) return known->second;
  const std::string name = declaration.name.substr(0, limits::name_length);
  if (!declaration.type || (!declaration.space && !declaration.dimensions.empty()) ||
      (declaration.space && declaration.registers > 0)) {
    throw Shortfall{"the declaration of '" + name + "'"};
  }
  const bool parameter = declaration.space == StateSpace::parameter;
  Home home{.bytes = static_cast<int>(declaration.bytes()), .is_parameter = parameter};
  if (!declaration.space || (parameter && declaration.dimensions.empty())) {
    // An instruction's type, and never its register's, says how a value is extended.
    const Type type = declaration.type == predicate_type ? predicate_type : Type{TypeKind::bits, home.bytes};
    home.reg =
        add_register({declaration.registers > 0 ? name + std::to_string(number) : name, type}, declaration.offset);
  } else if (parameter || declaration.space == StateSpace::local) {
    const int alignment = declaration.alignment;
    const int address = (kernel_.local_bytes + alignment - 1) / alignment * alignment;
    source_.limit(declaration.offset, address + declaration.bytes(), limits::ptx_local_bytes, "bytes of local memory");
    kernel_.local_bytes = address + home.bytes;
    home.symbol = {StateSpace::local, static_cast<std::uint64_t>(address)};
  } else {
    home.symbol = variables_.symbol_of(declaration);
  }
  return homes_[{declaration.offset, number}] = home;
}

int Storage::implied_register(std::string_view name, Type type) {
  const auto [known, is_new] = implied_.emplace(name, 0);
  if (is_new) known->second = add_register({std::string{name}, type}, 0);
  return known->second;
}

int Storage::address_register(std::uint64_t address, std::size_t offset) {
  const auto [known, is_new] = address_registers_.emplace(address, 0);
  if (is_new) known->second = add_register({"address", {TypeKind::bits, 8}, address}, offset);
  return known->second;
}

}  // namespace dogcat::ptx
