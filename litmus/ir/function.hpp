// function.hpp: what a `compute` works out, and the qualifiers that vary it. Both have PTX's names.
#pragma once

#include <bit>
#include <cstdint>

#include "litmus/ir/value.hpp"

namespace dogcat {

// clang-format off
enum class Function : std::uint8_t {
  arithmetic,  // Instruction::arithmetic, of two operands
  mad, mul24, mad24, sad, rem, abs, neg, dp4a, dp2a,
  bit_not, cnot, lop3, shl, shr, shf, popc, clz, bfind, fns, brev, bfe, bfi, bmsk, szext, prmt,
  rcp, sqrt, rsqrt, sin, cos, lg2, ex2, tanh, copysign, testp,
  setp, set, selp, slct, cvt, pack, unpack,
  cvta, isspacep, mapa, getctarank,
};

// In the order in which PTX writes them.
enum class Modifier : std::uint8_t {
  eq, ne, lt, le, gt, ge, equ, neu, ltu, leu, gtu, geu, num, nan, ls, hs,
  lo, hi, wide, cc,
  with_and, with_or, with_xor,
  approx, full, rn, rz, rm, rp, rni, rzi, rmi, rpi, rna,
  ftz, sat, relu, satfinite, keep_nan, xorsign, abs,
  l, r, clamp, wrap, shiftamt,
  f4e, b4e, rc8, ecl, ecr, rc16,
  finite, infinite, number, notanumber, normal, subnormal,
  to, global, shared, shared_cta, shared_cluster, local, constant, param,
  carry_in,  // addc, subc and madc
};
// clang-format on

class Modifiers {
 public:
  [[nodiscard]] constexpr bool empty() const { return bits_ == 0; }
  [[nodiscard]] constexpr bool has(Modifier modifier) const { return (bits_ & bit(modifier)) != 0; }
  constexpr void add(Modifier modifier) { bits_ |= bit(modifier); }
  // Which of the modifiers from `first` to `last` is present, counted from `first`; negative for none.
  [[nodiscard]] constexpr int among(Modifier first, Modifier last) const {
    const auto range = static_cast<std::uint64_t>((bits_ & (2 * bit(last) - 1)) >> static_cast<int>(first));
    return range == 0 ? -1 : std::countr_zero(range);
  }
  bool operator==(const Modifiers&) const = default;

 private:
  static constexpr Value bit(Modifier modifier) { return Value{1} << static_cast<int>(modifier); }

  Value bits_ = 0;
};

}  // namespace dogcat
