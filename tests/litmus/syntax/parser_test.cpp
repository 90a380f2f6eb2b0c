#include "litmus/syntax/parser.hpp"

#include <gmock/gmock.h>

#include "litmus/ir/outcome.hpp"
#include "litmus/syntax/printer.hpp"

namespace dogcat {
namespace {

using ::testing::ElementsAre;

dogcat::Test one_thread(const std::string& init, const std::string& code, const std::string& condition = "0 == 0") {
  return parse_test("PTX t {" + init + "} P0@cta 0; " + code + "; exists " + condition);
}

TEST(Parser, ReadsEachFormOfInstruction) {
  struct Row {
    std::string init, written, printed, why;
  };
  for (const Row& row :
       {Row{"", "ld.weak r0, x", "ld.weak r0, x", "the dialect needs no types"},
        Row{"", "ld r0, -1", "ld r0, -1", "a bare ld of a constant is a move"},
        Row{"", "ld r0, r1", "ld r0, r1", "and so is one of a register"},
        Row{"", "ld r0, x", "ld.weak r0, x", "but of a location a load"},
        Row{"u32 x[2]", "LD.U32.GLOBAL.GPU.RELAXED %R0, [x+4]", "ld.relaxed.gpu.u32 r0, [x+4]", "any order and case"},
        Row{"u64 a[4]", "st a[3], 0x10", "st.weak.u64 [a+24], 16",
            "an index counts elements, whose type is the default"},
        Row{"", "atom.add r0, x, 1", "atom.relaxed.gpu.add r0, x, 1", "PTX's defaults for atomics"},
        Row{"", "atom.cas.b128 r0, [x], cat, dog", "atom.relaxed.gpu.cas.b128 r0, [x], cat, dog", "the widest atomic"},
        Row{"", "red.acq_rel.sys.sub x, r0", "red.acq_rel.sys.sub x, r0", "Dat3M's reductions may acquire"},
        Row{"", "atom.add.f32 r0, [x], 1", "atom.relaxed.gpu.add.f32 r0, [x], 1.0",
            "an integer constant becomes a float"},
        Row{"", "st.f64 [x], 0d8000000000000000", "st.weak.f64 [x], -0.0", "a float by its bits"},
        Row{"", "st.f32 [x], 1e-45", "st.weak.f32 [x], 1e-45", "the least subnormal"},
        Row{"", "st.v2.u32 [x], {1, r0}", "st.weak.v2.u32 [x], {1, r0}", "a vector by elements"},
        Row{"", "st.v4.u32 [x], dog", "st.weak.v4.u32 [x], dog", "a vector as one value"},
        Row{"", "st.volatile.u64.align4 x, ones", "st.volatile.b64.align4 [x], ones", "a split access"},
        Row{"", "ld.u32.align4 r0, x", "ld.weak.u32 r0, [x]", "natural alignment splits nothing"},
        Row{"u64 x", "ld.u32 r0, [x+1]", "ld.weak.u32 r0, [x+1]", "a misaligned access is for the GPU to refuse"},
        Row{"", "ld.global.nc.L2::256B.L1::no_allocate r0, x", "ld.global.nc.L1::no_allocate.L2::256B r0, x", "hints"},
        Row{"", "st.mmio.relaxed.sys x, 1", "st.mmio.relaxed.sys x, 1", "mmio"},
        Row{"", "membar.gl", "fence.sc.gpu", "membar is a sequentially consistent fence"},
        Row{"", "fence.cluster", "fence.acq_rel.cluster", "PTX's default for fences"},
        Row{"", "suatom.relaxed.cta.xor r0, x, 1", "suatom.relaxed.cta.xor r0, x, 1", "a surface atomic"},
        Row{"", "mul.lo.u32 r0, r1, 3", "mul.u32 r0, r1, 3", "real PTX's multiplication"},
        Row{"u64 P0:r1", "add r0, r1, 0x100000000", "add.u64 r0, r1, 4294967296", "a sum has its operand's type"},
        Row{"", "L: setp.lt.u32 %p, r0, 3; @!%p bra L", "bge.u32 r0, 3, L", "setp and bra make one branch"},
        Row{"", "shl r0, r1, 3", "shl r0, r1, 3", "a shift needs no type"},
        Row{"", "bar.sync 3", "bar.cta.sync 3", "real PTX's barrier"},
        Row{"", "bar.cta.sync 1, r0, 2", "bar.cta.sync 1, r0, 2", "a barrier with an id and a quorum"}}) {
    const auto test = one_thread(row.init, row.written);
    EXPECT_EQ(print_instruction(test, 0, test.threads[0].code.back()), row.printed) << row.why;
    EXPECT_TRUE(parse_test(print_test(test)) == test) << row.why;
  }
}

TEST(Parser, SplitsAnAccessIntoItsPieces) {
  const Instruction store = one_thread("", "st.volatile.b32.align1 x, dog").threads[0].code[0];
  EXPECT_TRUE(store.split);
  EXPECT_EQ(store.elements, 4);
  EXPECT_EQ(to_string(store.type), "b8");
  EXPECT_TRUE(store.operands.at(0).constant == dog_value(4));
}

TEST(Parser, InfersTypes) {
  struct Row {
    std::string init, code, location, first_register, why;
  };
  for (const Row& row :
       {Row{"", "ld.weak r0, x", "s32", "s32", "the dialect's cells"},
        Row{"x = 1", "ld.u8 r0, x; st.u64 x, 1", "u64", "u8", "a location is as wide as its widest access"},
        Row{"f64 x", "ld.weak r0, x", "f64", "f64", "an access takes its location's type"},
        Row{"", "ld.v4.u32 r0, x", "b128", "b128", "a vector in one register"},
        Row{"", "ld.v2.f32 {r0, r1}, x", "b64", "f32", "a vector in several"},
        Row{"f32 x", "mov r0, 1.5; st x, r0", "f32", "f32", "a register that is only stored"},
        Row{"u64 P0:r0", "ld.u32 r0, x", "u32", "u64", "a declaration wins"}}) {
    const auto test = one_thread(row.init, row.code);
    EXPECT_EQ(to_string(test.locations.at(0).type), row.location) << row.why;
    EXPECT_EQ(to_string(test.threads[0].registers.at(0).type), row.first_register) << row.why;
  }
}

TEST(Parser, PlacesThreadsAndMemory) {
  const auto test = parse_test(R"(PTX t { shared s; shared far = 0 @ cta 1; }
    P0@cta 0,cluster 2,warp 1 | P1@cluster 2,cta 1 | P2@host ;
    st far, 1                 | st s, 1            | st h, 1 ;
    st h, 2                   | st.shared t, 1     |         ; exists h == 1)");
  EXPECT_TRUE((test.threads[0].placement == Placement{.cta = 0, .cluster = 2, .warp = 1}));
  EXPECT_TRUE(test.threads[2].placement.host);
  std::vector<std::string> places;
  places.reserve(test.locations.size());
  for (const Location& each : test.locations) places.push_back(to_string(each.space) + std::to_string(each.home_cta));
  EXPECT_THAT(places, ElementsAre("shared1", "shared1", "host0", "shared1"));
  EXPECT_TRUE(parse_test(print_test(test)) == test);
}

TEST(Parser, OnlyGenericAliasesAreNewAddresses) {
  const auto test =
      one_thread("x; y @ generic aliases x; s @ surface aliases y; t @ texture aliases x; z @ generic aliases y",
                 "sust.weak s, 1");
  std::vector<int> addresses;
  addresses.reserve(test.aliases.size());
  for (const Alias& alias : test.aliases) addresses.push_back(alias.virtual_address);
  EXPECT_THAT(addresses, ElementsAre(1, 1, 0, 2));
  EXPECT_EQ(test.threads[0].code[0].address.alias, 1);
}

TEST(Parser, ReadsAndEvaluatesConditions) {
  struct Row {
    std::string condition;
    bool holds;
    std::string why;
  };
  for (const Row& row :
       {Row{R"(P0:r0 == 1 \/ P0:r0 == 2 /\ x == 9)", true, "'and' binds tighter"},
        Row{"(0:r0 = 1 || P0: r0 = 2) && x = 9", false, "parentheses, and C's operators"},
        Row{"x == 9 or x == -1 AND P0:r0 == 1", true, "the connectives in words"},
        Row{"not x == 9", true, "negation applies to the comparison"},
        Row{"~(x < 0)", false, "an untyped cell is signed"}, Row{"x == 0xffffffff", true, "equality is of bits"},
        Row{"x < P0:r0", true, "the narrower side is extended by its own sign"},
        Row{"5 > a[1]", true, "a constant on the left, and an element"},
        Row{"[x] == -1 && 4 == [a+1] && [a] == 7", true, "addresses as instructions write them"},
        Row{"hybrid(a) && !hybrid(x)", true, "an array stands for its elements"},
        Row{"false", false, "a truth value"}}) {
    const auto test =
        parse_test("PTX t { x; s64 P0:r0; u8 a[2]; } P0@cta 0; locations [x; a; P0:r0] exists " + row.condition);
    const auto order = observables(test);
    const auto is_array = [](std::span<const Observable> parts) { return parts.size() == 2; };
    EXPECT_EQ(evaluate(test.condition, test, order, {{1, 0xffffffff, 7, 4}}, is_array), row.holds) << row.why;
    EXPECT_TRUE(parse_test(print_test(test)) == test) << row.why;
  }
}

TEST(Parser, KeepsCppBodiesVerbatim) {
  const std::string body = R"cpp(if (*x) {
                                   seen = '}' + 1'000;
                                 } /* } */
                                 puts("\"}");
                                 R"q(})")q";  // }
  )cpp";
  const auto test =
      parse_test("PTX t { x; u64 P1:wide; }\nprelude {#include <a>\n}\nP0@cta 0,lanes 8 {}\nP1@cta 1..126 {" + body +
                 "} forall P1:seen == 0");
  EXPECT_EQ(test.prelude->text, "#include <a>\n");
  EXPECT_EQ(test.threads[0].lanes, 8);
  EXPECT_EQ(test.threads[1].blocks, 126);
  EXPECT_EQ(test.threads[1].body->text, body);
  EXPECT_EQ(test.threads[1].body->position.line, 5);
  EXPECT_EQ(test.threads[1].registers.size(), 2);
  EXPECT_TRUE(parse_test(print_test(test)) == test);
}

TEST(Parser, ReadsTheHeaderAndDirectives) {
  const auto test = parse_test(R"(PTX a+b-c_1 "one {brace}"
    "two "nested" // lines
     of it" (* skipped *)
    { @spelling cuda; @about compiler; @timeout "never; ever"; @outcome "set }" x == 1 } P0@cta 0; st x, 1; ~exists x == 2)");
  EXPECT_EQ(test.name, "a+b-c_1");
  EXPECT_THAT(test.description, ::testing::StartsWith("one {brace}\ntwo \"nested"));
  EXPECT_EQ(test.spelling, Spelling::cuda);
  EXPECT_TRUE(test.about_compiler);
  EXPECT_EQ(test.timeout_words, "never; ever");
  EXPECT_EQ(test.outcome_names.at(0).words, "set }");
  EXPECT_EQ(test.quantifier, Quantifier::not_exists);
}

const std::string message_passing = R"(PTX MP
"a description"
{ x = 0; y = -1; }
P0@cta 0 | P1@cta 1 ;
st.weak x, 1 | L: ld.acquire.gpu r0, y ;
st.release.gpu y, 1 | bne r0, 1, L ;
 | ld.weak r1, x ;
exists (P1:r0 == 1 /\ P1:r1 != 1)
)";

std::string replaced(std::string text, const std::string& from, const std::string& to) {
  for (std::size_t at = text.find(from); at != std::string::npos; at = text.find(from, at + to.size())) {
    text.replace(at, from.size(), to);
  }
  return text;
}

std::string widened(const std::string& text, int bytes, int position) {
  std::string wide(text.size() * bytes, '\0');
  for (std::size_t i = 0; i < text.size(); ++i) wide[i * bytes + position] = text[i];
  return wide;
}

TEST(Parser, ReadsFilesAsPeopleSaveThem) {
  const std::string& clean = message_passing;
  struct Row {
    std::string bytes, why;
  };
  for (const Row& row :
       {Row{replaced(clean, "\n", "\r\n"), "Windows line ends"},
        Row{replaced(clean, "\n", " // why\r"), "old Mac line ends close comments too"},
        Row{"\xEF\xBB\xBF" + clean, "a byte-order mark"},
        Row{"\xFF\xFE" + widened(clean, 2, 0), "UTF-16, little-endian"},
        Row{"\xFE\xFF" + widened(clean, 2, 1), "UTF-16, big-endian"},
        Row{widened(clean, 2, 0), "UTF-16 without a mark"},
        Row{std::string{"\xFF\xFE\0\0", 4} + widened(clean, 4, 0), "UTF-32"},
        Row{"// caf\xE9\n" + replaced(clean, " ", "\xA0"), "Windows-1252"},
        Row{replaced(clean, " ", "\u00A0"), "non-breaking spaces"},
        Row{replaced(replaced(clean, "\"a", "“a"), "n\"", "n”"), "curly quotes"},
        Row{replaced(clean, "-", "−"), "a typographic minus"}, Row{replaced(clean, " |", "\t|\t"), "tabs"},
        Row{"\n(* first *)\n// second\n# third\n" + replaced(clean, "\n", "\n\n(* { ; *)\n"),
            "blank lines and comments"},
        Row{replaced(replaced(clean, "st.weak", "ST.WEAK"), "r0", "R0"), "upper case"},
        Row{replaced(clean, "\n", " # why\n"), "a comment at the end of each line"},
        Row{replaced(clean, "/\\", "&&"), "C's 'and'"}}) {
    EXPECT_EQ(print_test(parse_test(row.bytes)), print_test(parse_test(clean))) << row.why;
  }
}

TEST(Hash, IsStableAcrossReleases) { EXPECT_EQ(hash_test(parse_test(message_passing)), "d7da6a961de0835a"); }

TEST(Hash, SeesCppButNotItsLayout) {
  const auto hash = [](const std::string& body) {
    return hash_test(parse_test("PTX t { x; } P0@cta 0 {" + body + "} exists x == 1"));
  };
  EXPECT_EQ(hash("x = 1;"), hash("\n  x  = 1;  // one \n"));
  EXPECT_NE(hash("x = 1;"), hash("x = 2;"));
  EXPECT_NE(hash("x = - -x;"), hash("x = --x;"));
}

TEST(Hash, ChangesWithWhatTheTestDoesAndNothingElse) {
  struct Row {
    std::string from, to;
    bool same;
  };
  for (const Row& row :
       {Row{"MP", "other", true}, Row{"a description", "b", true}, Row{"x = 0; y = -1;", "y = -1; P1:r1; s32 x", true},
        Row{"L", "WAIT", true}, Row{"{", "{ @timeout \"words\";", true}, Row{"y = -1", "y = 0", false},
        Row{"acquire.gpu", "acquire.cta", false}, Row{"cta 1", "cta 0", false}, Row{"x = 0", "u32 x = 0", false},
        Row{"exists", "~exists", false}, Row{"exists", "locations [x] exists", false}, Row{"r1 != 1", "r1 != 2", false},
        Row{"{", "{ @spelling atomic_ref;", false}}) {
    const auto changed = parse_test(replaced(message_passing, row.from, row.to));
    EXPECT_EQ(hash_test(changed) == hash_test(parse_test(message_passing)), row.same) << row.to;
  }
}

}  // namespace
}  // namespace dogcat
