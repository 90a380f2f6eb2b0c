// names.hpp: what the names in a function's body mean, at some point of it.
#pragma once

#include <unordered_map>

#include "litmus/ptx/translation.hpp"

namespace dogcat::ptx {

// Failures are an InputError where the PTX is wrong, and a Shortfall where dogcat falls short.
class Names {
 public:
  explicit Names(const KernelContext& context) : context_{context} {}

  void open_scope() { scopes_.emplace_back(); }
  void close_scope() { scopes_.pop_back(); }
  void declare(Declaration declaration);
  void declare_label(const BodyPart& label);

  [[nodiscard]] std::optional<Home> find(const syntax::Token& token) const;
  [[nodiscard]] Home home(const syntax::Token& token) const;
  [[nodiscard]] int reg(const syntax::Token& token) const;
  [[nodiscard]] Operand operand(const syntax::Token& token, Type type) const;
  [[nodiscard]] const BodyPart& label(const syntax::Word& name, BodyPart::Kind kind) const;

 private:
  struct Block {
    std::unordered_map<std::string, Declaration> names;
    std::unordered_map<std::string, Declaration> numbered;  // `%r<11>`, by "%r"
    std::unordered_map<std::string_view, const BodyPart*> labels;
  };

  const KernelContext& context_;
  std::vector<Block> scopes_;
};

}  // namespace dogcat::ptx
