#include "litmus/ir/value.hpp"

#include <gtest/gtest.h>

#include <string_view>

namespace dogcat {
namespace {

constexpr Type s8{TypeKind::signed_int, 1};
constexpr Type s32{};
constexpr Type s128{TypeKind::signed_int, 16};
constexpr Type u32{TypeKind::unsigned_int, 4};
constexpr Type u64{TypeKind::unsigned_int, 8};
constexpr Type f32{TypeKind::floating, 4};
constexpr Type f64{TypeKind::floating, 8};

std::string hex(Value value) { return format_value(value, {TypeKind::bits, 16}); }

TEST(Value, DogAndCatNameEveryByte) {
  EXPECT_EQ(hex(dog_value(16)), "0xdfdedddcdbdad9d8d7d6d5d4d3d2d1d0");
  EXPECT_EQ(hex(cat_value(2)), hex(0xc1c0));
}

TEST(Value, ConvertsByTheSourcesSignedness) {
  EXPECT_EQ(hex(convert(0x80, s8, u32)), hex(0xffffff80));
  EXPECT_EQ(hex(convert(0xffffffff, u32, s128)), hex(0xffffffff));
  EXPECT_EQ(hex(convert(0x1'00000002, u64, s32)), hex(2));
}

TEST(Value, AppliesArithmetic) {
  using enum Arithmetic;
  struct Row {
    Arithmetic operation;
    Type type;
    Value left, right, result;
    std::string_view why;
  };
  for (const Row& row :
       {Row{add, u32, 0xffffffff, 1, 0, "integers wrap"}, Row{add, u64, 0xffffffff, 1, 0x1'00000000, "64 bits carry"},
        Row{sub, s8, 0, 1, 0xff, "results are zero-extended"},
        Row{div, s32, 0xfffffff9, 2, 0xfffffffd, "signed division truncates"},
        Row{div, u32, 7, 0, 0xffffffff, "division by zero gives all ones"},
        Row{div, s128, Value{1} << 127, all_ones(16), Value{1} << 127, "the least number over -1 wraps"},
        Row{min, s32, 0xffffffff, 1, 0xffffffff, "-1 is less than 1"},
        Row{min, u32, 0xffffffff, 1, 1, "but not unsigned"}, Row{inc, u32, 5, 5, 0, "inc wraps at its operand"},
        Row{dec, u32, 0, 5, 5, "dec wraps to its operand"}, Row{dec, u32, 9, 5, 5, "also from above it"},
        Row{add, f32, 0x80000000, 0, 0, "-0.0 + 0.0 is +0.0"},
        Row{add, f32, 1, 0, 1, "subnormals are kept unless asked"},
        Row{min, f32, 0, 0x80000000, 0x80000000, "-0.0 is the lesser zero"},
        Row{exch, f32, 0, 0x7f800001, 0x7f800001, "an exchange keeps a NaN's bits"}}) {
    EXPECT_EQ(hex(apply(row.operation, row.type, row.left, row.right)), hex(row.result)) << row.why;
  }
}

TEST(Value, FlushesSubnormalInputsAndResults) {
  EXPECT_EQ(hex(apply(Arithmetic::add, f32, 0x007fffff, 0x007fffff, true)), hex(0));
  EXPECT_EQ(hex(apply(Arithmetic::add, f32, 0x80800001, 0x00800000, true)), hex(0x80000000));
}

TEST(Value, ComparesBitsForEqualityAndNumbersForOrder) {
  EXPECT_TRUE(compare(Relation::ne, f32, 0x80000000, 0));
  EXPECT_FALSE(compare(Relation::lt, f32, 0x80000000, 0));
  EXPECT_TRUE(compare(Relation::eq, f32, 0x7fc00000, 0x7fc00000));
  EXPECT_TRUE(compare(Relation::lt, s32, 0xffffffff, 0));
  EXPECT_TRUE(compare(Relation::gt, u32, 0xffffffff, 0));
}

TEST(Value, FormatsDifferentValuesDifferently) {
  struct Row {
    Value value;
    Type type;
    std::string_view text;
  };
  for (const Row& row :
       {Row{0xffffffff, s32, "-1"}, Row{0xffffffff, u32, "4294967295"}, Row{1, {TypeKind::bits, 2}, "0x0001"},
        Row{Value{1} << 127, s128, "-170141183460469231731687303715884105728"}, Row{0x80000000, f32, "-0.0"},
        Row{0x3f8ccccd, f32, "1.1"}, Row{1, f64, "5e-324"}, Row{0x7fc00001, f32, "0f7FC00001"}}) {
    EXPECT_EQ(format_value(row.value, row.type), row.text);
  }
}

}  // namespace
}  // namespace dogcat
