#include <gmock/gmock.h>

#include "input_error.hpp"
#include "litmus/syntax/parser.hpp"

namespace dogcat {
namespace {

using ::testing::HasSubstr;

std::string error_in(const std::string& text) {
  return input_error_of([&] { return parse_tests(text, "t.litmus"); });
}

std::string with(const std::string& init, const std::string& code = "", const std::string& condition = "0 == 0") {
  return "PTX t {" + init + "} P0@cta 0; " + code + "; exists " + condition;
}

// "#" in `pattern` becomes the number of the copy.
std::string repeated(int count, const std::string& pattern) {
  std::string text;
  for (int copy = 0; copy < count; ++copy) {
    for (const char character : pattern) text += character == '#' ? std::to_string(copy) : std::string{character};
  }
  return text;
}

struct Refusal {
  std::string text, says;
};

void expect_errors(std::initializer_list<Refusal> rows) {
  for (const Refusal& row : rows) EXPECT_THAT(error_in(row.text), HasSubstr(row.says)) << row.text.substr(0, 200);
}

TEST(Errors, GiveFileLineColumnTheLineAndAHint) {
  EXPECT_EQ(error_in("PTX t\r\n{}\r\nP0@cta 0;\r\n(* é *) ld.release.gpu r0, x;\r\nexists 0 == 0"),
            "t.litmus:4:12: error: a load cannot be '.release'\n"
            "    (* é *) ld.release.gpu r0, x;\n"
            "               ^\n"
            "hint: use '.acquire' on the load, and '.release' on the store it reads from");
}

TEST(Errors, PointAtTheFileAsWrittenAndNameTheMember) {
  EXPECT_THAT(error_in("PTX t { @param n = 1,\n 256; }\nP0@cta 0; st.u8 y, ${n}; st.u8 x, ${n}; exists 0 == 0"),
              HasSubstr("t.litmus:3:20: error: '256' does not fit u8 (with n=256)"));
}

TEST(Errors, NameWhatIsNoPtxTest) {
  expect_errors({{"", "expected 'PTX'"},
                 {"AArch64 MP\n{ 0:X1=x; }", "a CPU test for herd (AArch64)"},
                 {"X86 SB\n{ x=0; }", "a CPU test for herd (X86)"},
                 {"C MP\n{}", "a C test"},
                 {"GPU_PTX SB {} T0 | T1; ScopeTree(grid(cta(warp T0)))", "leaves a thread out"},
                 {"\x7F"
                  "ELF\x02",
                  "not a text file"},
                 {"PTX t P0@cta 0;", "no init block"},
                 {"PTX t {} P0@cta 0; st x, 1;", "expected 'exists'"},
                 {with("") + " PTX u", "a file has one test"},
                 {"PTX t { x; P0@cta 0; exists x == 0", "init block is still open"},
                 {with("", "__threadfence()"), "is CUDA C++"},
                 {with("(* x"), "comment never ends"}});
}

TEST(Errors, RefuseInstructionsThatMeanNothing) {
  expect_errors({{with("", "ld.relaxed r0, x"), "needs a scope"},
                 {with("", "ld.volatile.gpu r0, x"), "has no scope"},
                 {with("", "ld.aquire.gpu r0, x"), "did you mean 'acquire'?"},
                 {with("", "ld.relaxed.gup r0, x"), "did you mean 'gpu'?"},
                 {with("", "st.acquire.gpu x, 1"), "a store cannot be"},
                 {with("", "ld.relaxed.acquire.gpu r0, x"), "clashes"},
                 {with("", "ld.relaxed.gpu.cg r0, x"), "does not allow '.cg'"},
                 {with("", "fence.sc"), "needs a scope"},
                 {with("", "fnece.sc.gpu"), "did you mean 'fence'?"},
                 {with("", "atom.relaxed.gpu r0, x, 1"), "names no operation"},
                 {with("", "red.cas x, 1, 2"), "a reduction cannot"},
                 {with("f32 x", "atom.or r0, x, 1"), "not defined on floats"},
                 {with("b128 x", "atom.add r0, x, 1"), "only 128-bit atomics"},
                 {with("", "ld.v4.u64 r0, x"), "at most 128 bits"},
                 {with("", "ld.v4.u32 {r0, r1}, x"), "for each of its elements"},
                 {with("", "ld.v2.u32 {r0, r0}, x"), "takes two elements"},
                 {with("", "st.weak r0, x"), "is a register"},
                 {with("x", "ld.weak x, r0"), "is a location"},
                 {with("y", "st.weak x, y"), "load the location into a register first"},
                 {with("", "ld.u32 r0, [r1]"), "nothing sets the address 'r1'"},
                 {with("x", "mov.u32 r0, x"), "takes an address, which does not fit u32"},
                 {with("global x", "mov.u64 p, x; ld.shared.u32 r0, [p]"), "but the access says '.shared'"},
                 {with("x", "mov.u64 p, x; ld.u32 r0, [p-4]"), "begins before 'x'"},
                 {with("u32 x", "ld.u32 r0, [x+4]"), "ends at byte 8, and 'x' has 4"},
                 {with("u32 a[2]", "ld r0, a[2]"), "ends at byte 12"},
                 {with("u32 P0:r0", "ld.u64 r0, x"), "too narrow"},
                 {with("", "LOOP: goto LOPO"), "did you mean 'LOOP'?"},
                 {with("", "L: ; L:"), "already has a label"},
                 {with("", "setp.equ.u32 p, r0, 0"), "do not go together"},
                 {with("", "mad.u32 r0, 1, 2, 3"), "add one of .lo, .hi, .wide"},
                 {with("", "wgmma.fence.sync.aligned"), "PTX that dogcat does not support: 'wgmma.fence.sync.aligned'"},
                 {with("", "@r1 st x, 1"), "nothing sets the predicate 'r1'"},
                 {with("", "ld r1, x; @r1 st x, 1"), "guard is no predicate"}});
}

TEST(Errors, RefuseConstantsThatDoNotFit) {
  expect_errors({{with("x = 4294967296"), "does not fit s32"},
                 {with("s8 x = -129"), "does not fit s8"},
                 {with("b128 x = 0x1" + repeated(32, "0")), "does not fit b128"},
                 {with("f32 x = 1e39"), "does not fit f32"},
                 {with("x = 1.5"), "not a whole number"},
                 {with("x = 010"), "octal"},
                 {with("x = 1x"), "not a constant"},
                 {with("f32 x = 0d0000000000000000"), "not a constant of type f32"},
                 {with("u32 x", "", "x > -1"), "outside the range of u32"},
                 {with("a[3] = {1, 2}"), "2 values for 3 elements"},
                 {with("x = 0; x = 1"), "declared twice"},
                 {with("dog = 1"), "is a constant"}});
}

TEST(Errors, RefuseConditionsThatWouldHoldForNothing) {
  expect_errors({{with("", "ld.weak r0, x", "P0:r1 == 1"), "P0 has no register 'r1'"},
                 {with("", "ld.weak r0, x", "P1:r0 == 1"), "no thread P1"},
                 {with("", "ld.weak r0, x", "r0 == 1"), "write P0:r0"},
                 {with("", "st flag, 1", "falg == 1"), "did you mean 'flag'?"},
                 {with("a[2]", "", "a == 1"), "name one element"},
                 {with("a[2]", "", "a[2] == 1"), "from 0 to 1"},
                 {with("u32 a[2]", "", "[a+8] == 1"), "from 0 to 7"},
                 {with("u64 x", "", "[x+4] == 1"), "cannot name part of a u64"},
                 {with("", "ld r0, x; add r0, r0, 1", "hybrid(P0:r0)"), "never a hybrid"},
                 {with("", "ld r0, x; or r1, r0, 0; mov r2, r1", "hybrid(P0:r0, P0:r2)"), "never a hybrid"},
                 {with("u64 x", "ld r0, x; mov.u32 r1, r0", "hybrid(P0:r1)"), "never a hybrid"},
                 {with("f32 x; y", "", "x == y"), "cannot compare f32 with s32"},
                 {with("x; @outcome \"w\" y == 1"), "no location 'y'"},
                 {with("P1:r0 = 1"), "no thread P1"},
                 {"PTX t {} P0@cta 0 { unseen = 1; } forall P0:seen == 0", "no register 'seen'"},
                 {"PTX t {} P0@cta 0 { /* seen */ } forall P0:seen == 0", "no register 'seen'"},
                 {"PTX t {} P0@cta 0 { int seen = 1; } forall P0:seen == 0", "declares a variable of its own"},
                 {"PTX t { x; } P0@cta 0 { x = 1; } forall P0:x == 0", "is a location"}});
}

TEST(Errors, RefuseImpossiblePlacements) {
  const auto placed = [](const std::string& init, const std::string& threads) {
    return "PTX t {" + init + "}" + threads + "; st x, 1 | st x, 2; exists 0 == 0";
  };
  expect_errors({{placed("shared x", "P0@cta 0 | P1@cta 1"), "P1 cannot reach"},
                 {placed("shared x", "P0@cta 0 | P1@cta 0,gpu 1"), "P1 cannot reach"},
                 {placed("shared x = 0 @ cta 5", "P0@cta 0 | P1@cta 0"), "where no thread runs"},
                 {placed("global x", "P0@cta 0 | P1@host"), "a host thread cannot reach"},
                 {placed("", "P0@cta 0,cluster 0 | P1@cta 0"), "share a block but not a cluster"},
                 {placed("", "P0@cta 0 | P2@cta 1"), "expected thread P1"},
                 {placed("", "P0@cta 0 | P1@gpu 0"), "names no block"},
                 {placed("", "P0@cta 0 | P1@cta 1..3"), "only a C++ body"},
                 {placed("", "P0@cta 0"), "more cells"},
                 {placed("", "P0@cta 0 | P1@cta 1 | P2@cta 2"), "fewer cells"},
                 {with("shared x", "st.global x, 1"), "but the access says '.global'"}});
}

TEST(Errors, RefuseMalformedFamilies) {
  expect_errors({{with("", "st x, ${n}"), "names no parameter"},
                 {with("@param n = a {k: 1}", "st x, ${n.j}"), "sets no text 'j'"},
                 {with("@param n = a {k: 1}, b"), "does not set the same texts"},
                 {with("@param n = 1, 1"), "given twice"},
                 {with("@param n = (1)"), "no default value"},
                 {with("@param n = 1; @exclude n = 2"), "has no value '2'"},
                 {with("@exclude n = 2"), "no parameter 'n'"},
                 {with("@parm n = 2"), "unknown directive"}});
}

TEST(Limits, AreRefusedByName) {
  expect_errors(
      {{with("") + std::string(1 << 20, ' '), "larger than the limit"},
       {"PTX t {} " + repeated(33, "P#@cta # |") + ";", "too many threads: the limit is 32"},
       {with("", repeated(1025, "st x, 1;")), "too many instructions: the limit is 1024"},
       {with(repeated(257, "P0:r#;")), "too many registers in a thread"},
       {with(repeated(257, "x#;")), "too many locations"},
       {with("a[4096]; b"), "too many elements"},
       {with("a[4096]", "", "hybrid(a, a)"), "too many values in the conditions"},
       {with(std::string(201, 'x')), "too many characters in a name"},
       {with("", "", std::string(100'000, '(')), "too many levels of nesting"},
       {with("", "", std::string(100'000, '~')), "too many levels of nesting"},
       {with(repeated(17, "@param p# = 1;")), "too many parameters"},
       {with(repeated(13, "@param p# = 1, 2;")), "too many tests in one family"},
       {with(repeated(16, "@param p# = 1, 2, 3;")), "too many combinations"},
       {with("@param p = a {k: \"${p.k}\"}; ${p.k}"), "too many texts within texts"},
       {with(repeated(4, "@param p# = 1, 2;")) + std::string(600'000, ' '), "too many bytes in all tests"},
       {with("a[4096];" + repeated(7, "@param p# = 1, 2;")), "too many instructions, elements and comparisons"}});
}

TEST(Limits, AreReachable) {
  EXPECT_EQ(error_in(with(repeated(256, "P0:r#; x#;"), repeated(1024, "st x0, 1;"))), "accepted");
  EXPECT_EQ(parse_tests(with(repeated(12, "@param p# = 1, 2;")), "").size(), 4096);
}

}  // namespace
}  // namespace dogcat
