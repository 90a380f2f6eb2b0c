#include "litmus/workload/cpp_types.hpp"

#include <algorithm>
#include <array>

namespace dogcat {
namespace {

struct NamedType {
  std::string_view name;
  TypeKind kind;
  int bytes;
};

// A `u` before a signed one's name makes it unsigned.
constexpr auto named_types = std::to_array<NamedType>({
    {"char", TypeKind::signed_int, 1},     {"short", TypeKind::signed_int, 2},
    {"int", TypeKind::signed_int, 4},      {"long", TypeKind::signed_int, 8},
    {"longlong", TypeKind::signed_int, 8}, {"__int128", TypeKind::signed_int, 16},
    {"int8_t", TypeKind::signed_int, 1},   {"int16_t", TypeKind::signed_int, 2},
    {"int32_t", TypeKind::signed_int, 4},  {"int64_t", TypeKind::signed_int, 8},
    {"intptr_t", TypeKind::signed_int, 8}, {"ptrdiff_t", TypeKind::signed_int, 8},
    {"size_t", TypeKind::unsigned_int, 8}, {"bool", TypeKind::unsigned_int, 1},
    {"float", TypeKind::floating, 4},      {"double", TypeKind::floating, 8},
    {"half", TypeKind::bits, 2},           {"__half", TypeKind::bits, 2},
    {"nv_bfloat16", TypeKind::bits, 2},    {"__nv_bfloat16", TypeKind::bits, 2},
});

std::optional<Type> scalar_type_named(std::string_view name) {
  for (const NamedType& each : named_types) {
    if (name == each.name) return Type{each.kind, each.bytes};
    if (each.kind == TypeKind::signed_int && name.starts_with('u') && name.substr(1) == each.name) {
      return Type{TypeKind::unsigned_int, each.bytes};
    }
  }
  return std::nullopt;
}

}  // namespace

std::optional<CppType> cpp_type_named(std::span<const std::string_view> tokens) {
  constexpr auto skipped = std::to_array<std::string_view>({"const", "volatile", "cuda", "std", ":"});
  std::string_view name;
  bool is_unsigned = false;
  for (const std::string_view token : tokens) {
    if (std::ranges::count(skipped, token) > 0) continue;
    const bool is_sign = token == "unsigned" || token == "signed";
    is_unsigned |= token == "unsigned";
    if (is_sign || token == "int") {
      if (name.empty()) name = "int";
    } else if (name.empty() || name == "int" || name == token) {
      name = token;
    } else {
      return std::nullopt;
    }
  }
  if (const std::optional<Type> type = scalar_type_named(name)) {
    return CppType{{is_unsigned ? TypeKind::unsigned_int : type->kind, type->bytes}};
  }
  if (name.empty() || name.back() < '1' || name.back() > '4') return std::nullopt;
  const std::optional<Type> element = scalar_type_named(name.substr(0, name.size() - 1));
  return element ? std::optional{CppType{*element, name.back() - '0'}} : std::nullopt;
}

}  // namespace dogcat
