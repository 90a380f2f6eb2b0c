#include "litmus/ir/calculation.hpp"

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "litmus/ir/collective.hpp"
#include "litmus/ir/float_format.hpp"
#include "litmus/syntax/parser.hpp"
#include "litmus/syntax/printer.hpp"

namespace dogcat {
namespace {

struct Calculated {
  std::string code;
  std::uint64_t expected;  // in the register `d`
  std::string why;
};

void expect_results(std::initializer_list<Calculated> rows) {
  for (const Calculated& row : rows) {
    const dogcat::Test test = parse_test("PTX t {} P0@cta 0; " + row.code + "; exists 0 == 0");
    EXPECT_TRUE(parse_test(print_test(test)) == test) << print_test(test);
    const Thread& thread = test.threads[0];
    std::map<std::string, Value> registers;
    for (const Instruction& each : thread.code) {
      std::vector<Value> operands;
      operands.reserve(each.operands.size());
      for (const Operand& operand : each.operands) {
        operands.push_back(operand.is_register() ? registers[thread.registers[operand.reg].name] : operand.constant);
      }
      for (int result = 0; result < std::ssize(each.results); ++result) {
        registers[thread.registers[each.results[result]].name] = calculate(each, operands, result);
      }
    }
    EXPECT_EQ(fmt::format("{:x}", registers.at("d")), fmt::format("{:x}", row.expected)) << row.code << ": " << row.why;
  }
}

TEST(Calculation, FollowsPtxOnIntegers) {
  expect_results({
      {"mul.wide.s32 d, -2, 3", 0xFFFFFFFFFFFFFFFA, "the product is signed, and twice as wide"},
      {"mul.wide.u32 d, -1, 2", 0x1FFFFFFFE, "or unsigned"},
      {"mul.hi.u64 d, -1, -1", 0xFFFFFFFFFFFFFFFE, "the top of 128 bits"},
      {"mul.hi.s32 d, -1, 1", 0xFFFFFFFF, "the top half carries the sign"},
      {"mad.wide.u16 d, 0xffff, 2, 0x10000", 0x2FFFE, "the addend is wide too"},
      {"mad.hi.sat.s32 d, 0x40000000, 8, 0x7fffffff", 0x7FFFFFFF, "saturates"},
      {"mul24.lo.s32 d, 0xffffff, 2", 0xFFFFFFFE, "bit 23 is the sign"},
      {"mul24.hi.u32 d, 0x1800000, 0x100", 0x8000, "bits 47 to 16, of 24-bit operands"},
      {"sub.sat.s32 d, -2147483647, 5", 0x80000000, "saturates downwards"},
      {"add.cc.u32 a, -1, 1; addc.u32 d, 4, 5", 10, "the carry joins the next sum"},
      {"add.cc.u32 a, -1, 1; addc.cc.u32 a, -1, 0; addc.u32 d, 0, 0", 1, "and goes on"},
      {"sub.cc.u64 a, 0, 1; subc.u64 d, 5, 1", 3, "a borrow is taken away"},
      {"sub.cc.u32 a, 1, 1; addc.u32 d, 0, 0", 1, "no borrow is a carry, as nvcc's 128-bit division expects"},
      {"mad.lo.cc.u32 a, -1, -1, -1; madc.hi.u32 d, -1, -1, 0", 0xFFFFFFFF, "1 + ones carries into the high half"},
      {"rem.s32 d, -7, 3", 0xFFFFFFFF, "the dividend's sign"},
      {"rem.s64 d, 0x8000000000000000, -1", 0, "no overflow"},
      {"sad.s32 d, -3, 4, 10", 17, "c + |a - b|"},
      {"abs.s16 d, -5", 5, ""},
      {"max.relu.s32 d, -5, -3", 0, "negative results become 0"},
      {"dp4a.s32.u32 d, 0x01ff0002, 0x03ff0104, 100", 0xFFFFFF70, "100 + 8 - 255 + 3"},
      {"dp2a.hi.u32.s32 d, 0x00020003, 0xff040000, 0", 10, "3 * 4 + 2 * -1"},
      {"cvt.s64.s8 d, 0x80", 0xFFFFFFFFFFFFFF80, "the source's type extends"},
      {"cvt.s32.u8 d, 0x80", 0x80, "whatever the result's"},
      {"cvt.sat.u8.s32 d, -4", 0, "clamps"},
      {"cvt.sat.s16.u32 d, 0x80000000", 0x7FFF, "an unsigned source is never negative"},
  });
}

TEST(Calculation, FollowsPtxOnBits) {
  expect_results({
      {"shl.b32 d, 1, 32", 0, "counts clamp, and do not wrap"},
      {"shr.s32 d, -8, 200", 0xFFFFFFFF, "the sign fills"},
      {"shr.b32 d, -8, 1", 0x7FFFFFFC, "bits have no sign"},
      {"shf.l.wrap.b32 d, 0x80000000, 1, 33", 3, "the top of b:a shifted by 1"},
      {"shf.r.clamp.b32 d, 1, 2, 40", 2, "a count of 32"},
      {"popc.b64 d, ones", 64, ""},
      {"clz.b32 d, 0", 32, ""},
      {"brev.b32 d, 6", 0x60000000, ""},
      {"bfind.s32 d, -4", 1, "the top bit that differs from the sign"},
      {"bfind.shiftamt.u32 d, 0", 0xFFFFFFFF, "none"},
      {"bfind.shiftamt.u64 d, 1", 63, ""},
      {"fns.b32 d, 0xaaaaaaaa, 2, -1", 1, "the manual's example"},
      {"fns.b32 d, 0xaaaaaaaa, 3, 2", 5, "the base counts"},
      {"bfe.s32 d, 0xf0, 4, 4", 0xFFFFFFFF, "the field's top bit is its sign"},
      {"bfe.s32 d, -1, 4, 0", 0, "an empty field"},
      {"bfe.u32 d, -1, 28, 8", 15, "past the top are zeros"},
      {"bfi.b32 d, 0xff, 0x1000, 4, 4", 0x10F0, ""},
      {"bmsk.wrap.b32 d, 1, 2", 6, "the manual's example"},
      {"szext.clamp.s32 d, 0x1f8, 8", 0xFFFFFFF8, ""},
      {"prmt.b32 d, 0x33221180, 0x77665544, 0x8714", 0xFF771144, "selector 8 spreads byte 0's sign"},
      {"prmt.b32.b4e d, 0x33221100, 0x77665544, 1", 0x66770011, "backwards from byte 1"},
      {"lop3.b32 d, 0xf0, 0xcc, 0xaa, 0x1a", 0x1A, "these inputs spell the table"},
      {"mov.b64 d, {1, 2}", 0x200000001, "the first is the low part"},
      {"mov.b64 {_, _, d, _}, 0x4000300020001", 3, ""},
      {"not.pred d, 1", 0, "a predicate has one bit"},
      {"setp.lo.s32 d, 1, -1", 1, "lo is unsigned"},
      {"setp.eq.u32 p, 0, 1; setp.lt.and.s32 a|d, 2, 1, !p", 1, "the second result is of the opposite comparison"},
      {"set.lt.u32.s32 d, -1, 0", 0xFFFFFFFF, ""},
      {"set.lt.f32.s32 d, -1, 0", 0x3F800000, ""},
      {"setp.ne.u32 p, 0, 0; selp.u32 d, 5, 6, p", 6, ""},
      {"slct.u32.f32 d, 5, 6, -0.0", 5, "-0.0 is not negative"},
  });
}

TEST(Calculation, FollowsPtxOnFloats) {
  expect_results({
      {"setp.eq.f32 d, 0.0, -0.0", 1, "numbers are compared, not bits"},
      {"setp.ne.f32 d, 0f7FC00000, 1", 0, "an ordered comparison fails on NaN"},
      {"setp.geu.f32 d, 0f7FC00000, 1", 1, "an unordered one holds"},
      {"setp.gt.ftz.f32 d, 1e-45, 0", 0, "flushed"},
      {"add.rp.f32 d, 1, 1e-30", 0x3F800001, "up, however small the rest"},
      {"sub.rz.f64 d, 1, 1e-300", 0x3FEFFFFFFFFFFFFF, ""},
      {"sub.rm.f32 d, 1, 1", 0x80000000, "an exact zero is negative when rounding down"},
      {"mul.rz.f32 d, 3e38, 2", 0x7F7FFFFF, "overflow stops at the largest"},
      {"mul.ftz.f32 d, -1e-30, 1e-10", 0x80000000, "a flushed result keeps its sign"},
      {"add.sat.f32 d, inf, -inf", 0, "NaN saturates to 0"},
      {"fma.rn.f32 d, 0f3F800800, 0f3F800800, 0f0D800000", 0x3F801001, "one rounding: the addend breaks the tie"},
      {"sqrt.rn.f32 d, -1", 0x7FFFFFFF, "the canonical NaN"},
      {"min.ftz.f32 d, 0.0, -0.0", 0x80000000, "-0.0 is less"},
      {"max.ftz.f32 d, 0f7FC00000, 2", 0x40000000, "a NaN is passed over"},
      {"max.NaN.f32 d, 0f7FC00000, 2", 0x7FFFFFFF, "unless asked for"},
      {"max.xorsign.abs.f32 d, -4, 2", 0xC0800000, ""},
      {"copysign.f32 d, -1, 2", 0xC0000000, "the sign comes first"},
      {"ex2.approx.f32 d, 3", 0x41000000, ""},
      {"testp.normal.f32 d, 0", 1, "the manual counts zero as normal"},
      {"cvt.rni.s32.f32 d, 2.5", 2, "ties go to even"},
      {"cvt.rmi.s32.f64 d, -0.5", 0xFFFFFFFF, ""},
      {"cvt.rzi.u32.f32 d, -3", 0, "conversions clamp"},
      {"cvt.rzi.u64.f32 d, 1e30", 0xFFFFFFFFFFFFFFFF, ""},
      {"cvt.rzi.s32.f32 d, 0f7FC00000", 0, "NaN is 0"},
      {"cvt.rzi.s64.f32 d, 0f7FC00000", 0x8000000000000000, "but not with 64 bits"},
      {"cvt.rz.f32.u64 d, ones", 0x5F7FFFFF, ""},
      {"cvt.rn.f32.s32 d, -16777219", 0xCB800002, "a tie"},
      {"cvt.rpi.f32.f32 d, -0.5", 0x80000000, ""},
      {"cvt.rn.f16.f32 d, 65520", 0x7C00, "the tie above the largest half"},
      {"cvt.rn.satfinite.f16.f32 d, 1e9", 0x7BFF, ""},
      {"cvt.rn.f16.f32 d, 6e-8", 1, "the least subnormal"},
      {"cvt.rn.relu.bf16x2.f32 d, 1, -1", 0x3F800000, "the first operand is the upper half"},
      {"cvt.rna.tf32.f32 d, 0f3F801000", 0x3F802000, "ties go away from zero"},
      {"cvt.rn.satfinite.e4m3x2.f32 d, 1000, -1", 0x7EB8, "448 is the largest"},
      {"cvt.rn.f16x2.e5m2x2 d, 0x3cc0", 0x3C00C000, ""},
      {"fma.rn.f16x2 d, 0x40003c00, 3, 0.5", 0x46804300, "6.5 and 3.5"},
      {"setp.lt.f16x2 a|d, 0x3c004000, 1.5", 1, "the second result is of the upper half"},
      {"set.lt.u32.f16x2 d, 0x3c004000, 1.5", 0xFFFF0000, ""},
  });
}

TEST(Calculation, MovesAddressesBetweenSpaces) {
  expect_results({
      {"cvta.shared.u64 a, 64; cvta.to.shared.u64 d, a", 64, "there and back"},
      {"cvta.local.u64 a, 0; isspacep.local d, a", 1, ""},
      {"cvta.local.u64 a, 0; isspacep.global d, a", 0, ""},
      {"cvta.shared.u64 a, 64; mapa.u64 b, a, 1; isspacep.shared d, b", 0, "another block's"},
      {"cvta.shared.u64 a, 64; mapa.u64 b, a, 0; isspacep.shared d, b", 1, "its own, by its rank"},
      {"mapa.shared::cluster.u32 a, 64, 3; getctarank.shared::cluster.u32 d, a", 3, ""},
  });
}

TEST(FloatFormat, EveryHalfSurvivesDecoding) {
  for (const Type type : {Type{TypeKind::half, 2}, Type{TypeKind::bfloat, 2}}) {
    int changed = 0;
    for (Value bits = 0; bits <= 0xFFFF; ++bits) {
      const double number = decode_float(bits, type);
      changed += encode_float(number, type) != (std::isnan(number) ? 0x7FFF : bits) ? 1 : 0;
    }
    EXPECT_EQ(changed, 0) << to_string(type);
  }
}

TEST(Collective, GivesEachLaneItsResult) {
  struct Row {
    std::string code;
    int lane, result;
    std::optional<std::uint32_t> expected;
    std::string why;
  };
  // Lanes 2 to 9 take part. `v` is ten times the lane, and `p` says that the lane is odd.
  for (const Row& row :
       {Row{"shfl.sync.down.b32 d|q, v, 2, 31, -1", 3, 0, 50, ""},
        Row{"shfl.sync.down.b32 d|q, v, 2, 31, -1", 8, 0, std::nullopt, "lane 10 takes no part"},
        Row{"shfl.sync.down.b32 d|q, v, 2, 0x181f, -1", 6, 0, 60, "out of its 8 lanes, it keeps its own"},
        Row{"shfl.sync.down.b32 d|q, v, 2, 0x181f, -1", 6, 1, 0, "and is told so"},
        Row{"shfl.sync.up.b32 d, v, 1, 0x1800, -1", 8, 0, 80, "the first of its segment"},
        Row{"shfl.sync.bfly.b32 d, v, 1, 31, -1", 4, 0, 50, ""},
        Row{"shfl.sync.idx.b32 d, v, 1, 0x181f, -1", 8, 0, 90, "an index within the segment"},
        Row{"vote.sync.ballot.b32 d, !p, -1", 2, 0, 0x154, "the even lanes"},
        Row{"vote.sync.uni.pred d, p, -1", 2, 0, 0, ""}, Row{"redux.sync.add.u32 d, v, -1", 2, 0, 440, ""},
        Row{"match.any.sync.b32 d, v, -1", 4, 0, 16, "only itself"},
        Row{"match.all.sync.b32 d|q, 7, -1", 4, 0, 0x3FC, ""}, Row{"elect.sync d|q, -1", 5, 0, 2, ""},
        Row{"activemask.b32 d", 5, 0, 0x3FC, ""}, Row{"bar.red.popc.u32 d, 0, p", 5, 0, 4, ""},
        Row{"bar.red.and.pred d, 1, 64, !p", 5, 0, 0, ""}}) {
    const dogcat::Test test = parse_test("PTX t { b32 P0:v; pred P0:p; } P0@cta 0; " + row.code + "; exists 0 == 0");
    EXPECT_TRUE(parse_test(print_test(test)) == test) << print_test(test);
    const Instruction& instruction = test.threads[0].code[0];
    std::vector<Participant> lanes;
    for (int lane = 2; lane < 10; ++lane) {
      lanes.push_back({.lane = lane});
      for (std::size_t i = 0; i < instruction.operands.size(); ++i) {
        const Operand& operand = instruction.operands[i];
        lanes.back().operands.at(i) = operand.reg == 0   ? Value{10} * lane
                                      : operand.reg == 1 ? lane % 2
                                                         : operand.constant;
      }
    }
    const std::optional<Value> result = collective_result(instruction, lanes, row.lane - 2, row.result);
    EXPECT_EQ(result ? std::optional{static_cast<std::uint32_t>(*result)} : std::nullopt, row.expected)
        << row.code << ": " << row.why;
  }
}

}  // namespace
}  // namespace dogcat
