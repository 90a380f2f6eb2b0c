#include "litmus/ptx/reader.hpp"

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "litmus/ir/evaluator.hpp"
#include "litmus/ir/flow_graph.hpp"
#include "litmus/support/error.hpp"

namespace dogcat {
namespace {

using ::testing::HasSubstr;

// `body` leaves its answer in %r0.
std::string module_with(const std::string& globals, const std::string& body) {
  return ".version 8.0\n.target sm_90\n.address_size 64\n" + globals +
         "\n.visible .entry k(.param .u8 c, .param .align 8 .b8 s[16]) {\n"
         ".reg .b32 %r<9>; .reg .b64 %rd<9>; .reg .pred %p<3>; .reg .f32 %f<3>; mov.u32 %r0, 0;\n" +
         body + "\n}\n";
}

Module read_k(const std::string& text) { return read_ptx(text, "k.ptx", {.kernels = {"k"}}); }

// One thread, each of whose parameter bytes holds its own address.
class OneThread : public ConcreteMachine<OneThread> {
 public:
  explicit OneThread(const Module& module) : kernel_{module.kernels.at(0)} {
    for (const Register& each : kernel_.registers) registers_.push_back(each.initial);
    for (const Variable& variable : module.variables) {
      Value address = addresses::window(variable.space) + variable.address;
      for (const std::uint8_t byte : variable.initial) memory_[address++] = byte;
    }
    for (std::uint8_t byte = 0; byte < 24; ++byte) memory_[addresses::window(StateSpace::parameter) + byte] = byte;
  }

  // The answer in hex, or the words of a trap.
  std::string run() {
    const FlowGraph graph{kernel_.code};
    for (int node = 0; node < graph.end();) {
      const Instruction& instruction = kernel_.code[node];
      const Flow flow = execute(*this, instruction, lower(instruction, Pieces::whole));
      if (flow == Flow::trap) return instruction.label;
      node = flow == Flow::exit ? graph.end() : flow == Flow::jump ? graph.target(node) : node + 1;
    }
    return fmt::format("{:x}", registers_.at(0));
  }

  [[nodiscard]] Value read(const Operand& operand, Type as) const {
    return operand.is_register() ? convert(registers_[operand.reg], kernel_.registers[operand.reg].type, as)
                                 : operand.constant;
  }
  void write(int reg, Value value, Type from) { registers_[reg] = convert(value, from, kernel_.registers[reg].type); }
  std::optional<Value> perform(const Operation& operation, Value first, Value second) {
    const Address& where = operation.address;
    const Value address = addresses::window(where.space) + (where.reg < 0 ? 0 : registers_[where.reg]) + where.offset;
    Value old = 0;
    for (int byte = 0; byte < operation.bytes; ++byte) old |= Value{memory_[address + byte]} << (8 * byte);
    if (operation.updates()) first = updated_value(*operation.instruction, false, old, first, second).value_or(old);
    for (int byte = 0; byte < operation.bytes && operation.writes(); ++byte)
      memory_[address + byte] = byte_of(first, byte);
    return old;
  }
  static bool meet(const Instruction& /*instruction*/) { return true; }

 private:
  const Kernel& kernel_;
  std::vector<Value> registers_;
  std::map<Value, std::uint8_t> memory_;
};

constexpr const char* doubling = R"(
  .func (.param .b32 out) twice(.param .b32 in) {
    .reg .b32 %r<2>; .reg .pred %p;
    ld.param.u32 %r0, [in]; st.param.b32 [out+0], 99; setp.eq.u32 %p, %r0, 0; @%p ret;
    add.u32 %r1, %r0, %r0; st.param.b32 [out+0], %r1; ret;
  })";

std::string call_twice(const std::string& guard, const std::string& argument) {
  return "{ .param .b32 a; st.param.b32 [a+0], " + argument + "; .param .b32 b;\n" + guard +
         "call.uni (b), // comment;\n twice,\n (a);\n ld.param.b32 %r0, [b+0]; }";
}

TEST(PtxReader, GivesCodeItsMeaning) {
  struct Row {
    std::string globals, body, answer, why;
  };
  for (const Row& row : std::vector<Row>{
           {"", "ld.param.u16 %r0, [s+2];", "b0a", "parameters are aligned"},
           {"", "mov.b64 %rd0, s; ld.param.u8 %r0, [%rd0+-1];", "7", "and have addresses"},
           {"", "mov.u32 %r0, 1; { .reg .b32 %r0; mov.u32 %r0, 2; }", "1", "a block has registers of its own"},
           {"", "{ bra L; mov.u32 %r0, 1; L: } { add.u32 %r0, %r0, 2; bra L; add.u32 %r0, %r0, 4; L: }", "2",
            "and labels"},
           {"", "setp.eq.u32 %p0, 1, 2; @%p0 mov.u32 %r0, 1; @!%p0 add.u32 %r0, %r0, 2;", "2", "guards"},
           {"", ".loc 1 2 3 mov.u32 %r0, 1;", "1", "a line break ends nothing"},
           {"", "add.u32 %r0, 010, WARP_SZ;", "28", "a leading zero is octal"},
           {"", "mov.f32 %f0, 0d3FF0000000000000; mov.b32 %r0, %f0;", "3f800000", "a double is rounded to the type"},
           {"", "sub.f32 %f0, 0f7F800000, 0f7F800000; mov.b32 %r0, %f0;", "7fffffff", "PTX's NaN"},
           {".global .s8 x = -2;", "ld.global.s8 %r0, [x];", "fffffffe", "a signed load fills its register"},
           {".global .u32 a[2][2] = {{1}, {3, 4}};", "ld.u32 %r0, [a+8];", "3", "a short row is padded"},
           {".global .u64 p = generic(t)+4; .const .align 4 .b8 t[8] = {1, 0, 0, 0, 7};",
            "ld.global.u64 %rd0, [p]; ld.u32 %r0, [%rd0];", "7", "a pointer to a later variable, in another space"},
           {".global .u32 t[2] = {1, 7}; .global .b8 p[8] = {0XFF(generic(t)+4), 0, 0, 0, 0, 0xFF0000000000(t)};",
            "ld.global.u64 %rd0, [p]; ld.u32 %r0, [%rd0];", "7", "a packed pointer, byte by byte"},
           {".extern .shared .b8 a[]; .extern .shared .b32 b[];", "st.shared.u32 [a+4], 5; ld.shared.u32 %r0, [b+4];",
            "5", "dynamic shared arrays are one"},
           {"",
            ".local .align 4 .b8 d[8]; mov.u64 %rd0, d; cvta.local.u64 %rd1, %rd0; st.u32 [%rd1+4], 6; ld.local.u32 "
            "%r0, [d+4];",
            "6", "a local variable through a generic address"},
           {".global .b32 h = 0x3c004000;", "red.global.add.noftz.f16x2 [h], 0x3c003c00; ld.u32 %r0, [h];", "40004200",
            "each half is added to"},
           {".global .b32 x = 3;",
            "createpolicy.fractional.L2::evict_last.b64 %rd0, 1.0; prefetch.global.L2 [x];"
            "ld.global.L2::cache_hint.b32 { %r0 }, [ x + 0 ], %rd0;",
            "3", "hints change nothing"},
           {"", "T: .branchtargets A, B; brx.idx 1, T; A: add.u32 %r0, %r0, 1; B: add.u32 %r0, %r0, 2;", "2",
            "a jump table"},
           {doubling, call_twice("", "3") + call_twice("", "%r0"), "c", "a function is inlined at each call"},
           {doubling, call_twice("", "0"), "63", "and may return early"},
           {doubling, "setp.eq.u32 %p0, 1, 2;" + call_twice("@%p0 ", "3"), "0", "a guard covers a whole call"},
           {".func (.reg .b32 r) one() { mov.u32 r, 1; } .func (.reg .b32 r) two() { mov.u32 r, 2; } .global .u64 t[2] "
            "= {one, two};",
            "ld.u64 %rd0, [t+8]; p: .callprototype (.reg .b32 _) _ (); call (%r0), %rd0, (), p;", "2",
            "a call through a pointer"},
           {".func (.reg .b32 r) second(.param .align 4 .b8 pair[8]) { .reg .b64 a; mov.b64 a, pair; ld.param.u32 r, "
            "[a+4]; }",
            "{ .param .align 4 .b8 a[8]; st.param.v2.b32 [a], {1, 2}; call (%r0), second, (a); }", "2",
            "a struct is passed"},
           {".extern .func __assertfail(.param .b64 a, .param .b64 b, .param .b32 c);"
            ".global .b8 $str[2] = {120}; .global .b8 $str$1[2] = {102, 0};",
            "mov.u64 %rd0, $str; cvta.global.u64 %rd1, %rd0; mov.u64 %rd2, $str$1; call __assertfail, (%rd1, %rd2, "
            "12);",
            "assertion 'x' failed at f:12", "an assertion keeps its words"},
           {"", "bra L; wgmma.fence.sync.aligned; L: mov.u32 %r0, 1;", "1", "what no thread reaches does no harm"},
           {".entry other() { nonsense }", "", "0", "nor does another kernel"}}) {
    EXPECT_EQ(OneThread{read_k(module_with(row.globals, row.body))}.run(), row.answer) << row.why;
  }
}

TEST(PtxReader, RefusesByNameWhatAThreadWouldReach) {
  struct Row {
    std::string globals, body, name;
  };
  for (const Row& row :
       std::vector<Row>{{"", "cp.async.bulk.tensor.1d.global.shared::cta.bulk_group [%rd1, {%r1}], [%r2];",
                         "'cp.async.bulk.tensor.1d.global.shared::cta.bulk_group'"},
                        {"", "wgmma.fence.sync.aligned;", "'wgmma.fence.sync.aligned'"},
                        {"", "ld.global.novel.u32 %r0, [%rd0];", "'ld.global.novel.u32'"},
                        {"", "add.rn.u32 %r0, 1, 1;", "'add.rn.u32'"},
                        {"", "shfl.up.b32 %r0, %r0, 1, 0;", "'shfl.up.b32'"},
                        {"", "L: goto L;", "'goto'"},
                        {"", "add.u32 %r0, 1, 2 * 3;", "the operands of 'add.u32'"},
                        {"", "mov.u32 %r0, %smid;", "the register '%smid'"},
                        {".extern .global .u32 elsewhere;", "ld.u32 %r0, [elsewhere];", "the variable 'elsewhere'"},
                        {".extern .func _Z3farv();", "call _Z3farv;", "a call to 'far()'"},
                        {"", "call %rd0, (), p;", "a call through a pointer to no known function"},
                        {".func f() { call f; }", "call f;", "a recursive call"}}) {
    const Module module = read_k(module_with(row.globals, row.body));
    EXPECT_THAT(OneThread{module}.run(), ::testing::EndsWith(": PTX that dogcat does not support: " + row.name));
    EXPECT_TRUE(module.kernels[0].code.back().unsupported) << row.body;
  }
}

TEST(PtxReader, GivesACopyItsThreeAddressesAndItsSizes) {
  const std::vector<Instruction> code =
      read_k(module_with("",
                         "cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes.L2::cache_hint [%r1], "
                         "[%rd1+32], 16, [%r2+8], %rd2;"
                         "cp.async.cg.shared.global.L2::cache_hint [%r1], [%rd1], 16, %p0, %rd2;"))
          .kernels[0]
          .code;
  ASSERT_EQ(code.size(), 4);
  EXPECT_TRUE(code[1].address == (Address{.location = -1, .reg = 1, .space = StateSpace::shared}));
  EXPECT_TRUE(code[1].source == (Address{.location = -1, .offset = 32, .reg = 2, .space = StateSpace::global}));
  EXPECT_TRUE(code[1].signal == (Address{.location = -1, .offset = 8, .reg = 3, .space = StateSpace::shared}));
  EXPECT_EQ(code[1].operands.size(), 1);
  EXPECT_TRUE(calculate(code[2], std::array{code[2].operands[0].constant, code[2].operands[1].constant, Value{1}}, 0) ==
              0)
      << "an ignored source has no bytes";
  EXPECT_TRUE(code[3].operands == (std::vector<Operand>{{.constant = 16}, {.reg = code[2].results[0]}}));
}

TEST(PtxReader, KeepsTheStackOfSourceLines) {
  const Module module = read_k(module_with(
      ".func f() {\n.loc 2 30 1\n.loc 2 40 1, function_name $L__s+3, inlined_at 2 30 1\n brkpt;\n}\n"
      ".file 1 \"my dir\" \"k.cu\"\n.file 2 \"/usr/include/lib.h\", 17, 4\n.section .debug_str { $L__s: .b8 95, 0 }",
      ".loc 1 5 3\n.loc 1 9 2, function_name $L__s, inlined_at 1 5 3\n.loc 1 0 2\n call f;"));
  const Instruction& trap = module.kernels[0].code.back();
  std::string stack;
  for (const SourceLine* line = trap.position.source.get(); line != nullptr; line = line->inlined_at.get()) {
    stack += fmt::format("{}{} ", line->line, line->in_library ? "*" : "");
  }
  EXPECT_EQ(stack, "40* 30* 9 5 ");
  EXPECT_EQ(trap.label, "my dir/k.cu:9: PTX that dogcat does not support: 'brkpt'");
  EXPECT_EQ(trap.position.line, 7);
  EXPECT_EQ(*trap.position.text, "brkpt");
}

TEST(PtxReader, NamesKernelsAndVariablesAsTheSourceDoes) {
  const std::string text = module_with(
      ".entry _Z5totalILb1EEvPj(.param .u64 .ptr .global .align 1 p) .reqntid 64, 2 { ret; } .entry declared();"
      ".global .u32 _ZN2ns5countE; .shared .u32 unused;",
      ".shared .align 4 .b8 _ZZ5totalILb1EEvPjE4sums[16]; st.shared.u32 [_ZZ5totalILb1EEvPjE4sums], 1;");
  const std::vector<KernelSignature> kernels = list_kernels(text, "k.ptx");
  ASSERT_EQ(kernels.size(), 2);
  EXPECT_EQ(kernels[0].demangled, "void total<true>(unsigned int*)");
  EXPECT_EQ(kernels[0].required_threads, (std::array{64, 2, 1}));
  const std::vector<Variable> variables = read_k(text).variables;
  ASSERT_EQ(variables.size(), 2);
  EXPECT_EQ(variables[0].name, "ns::count");
  EXPECT_EQ(variables[1].name, "sums");
  EXPECT_EQ(variables[1].element_bytes, 4);
}

TEST(PtxReader, SaysWhereTextIsMalformedOrTooLarge) {
  std::string nested = ".func f0() {}";
  for (int level = 1; level < 70; ++level) nested += fmt::format(".func f{0}() {{ call f{1}; }}", level, level - 1);
  const std::vector<std::pair<std::string, std::string>> rows{
      {"__global__ void k() {}", "k.ptx:1:1: error: expected '.version'"},
      {".version 8.0 .entry k() { ret;", "never closed"},
      {".version 8.0 .func %(.param .b32 r) f() { ret; } .entry k() { ret; }", "does not support"},
      {".version 8.0 .entry kk() { ret; }", "has no kernel 'k'"},
      {module_with("", "mov.u32 %r9, 1;"), "k.ptx:7:10: error: '%r9' is not declared"},
      {module_with("", "{ L: } bra L;"), "has no label 'L'"},
      {module_with(".global .u32 a[1] = {1, 2};", ""), "more values than elements"},
      {module_with("", ".local .b8 d[1000000]; st.u8 [d], 1;"), "too many bytes of local memory"},
      {module_with(nested, "call f69;"), "too many calls within calls"}};
  for (const auto& row : rows) {
    EXPECT_THAT([&] { static_cast<void>(read_k(row.first)); },
                ::testing::ThrowsMessage<InputError>(HasSubstr(row.second)));
  }
}

}  // namespace
}  // namespace dogcat
