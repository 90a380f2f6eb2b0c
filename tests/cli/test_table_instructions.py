"""Predicates, arithmetic and indexed locations run with their meaning, on the CPU and on a GPU."""

from support import CliTest, needs_gpu

# The operands come from memory, so that no compiler can work the results out.
CELLS = "s32 m = -7; s32 three = 3; s32 forty = 40; u32 slot[4] = {10, 11, 12, 13};"
LOADS = "ld.relaxed.gpu.s32 a, m; ld.relaxed.gpu.s32 b, three; ld.relaxed.gpu.s32 big, forty;"

RESULTS = [
    ("setp.lt.s32 p, a, b; selp.s32 {}, 1, 2, p;", "s32", 1),
    ("setp.lo.u32 p, a, b; selp.s32 {}, 1, 2, p;", "s32", 2),
    ("setp.eq.s32 p, b, 3; setp.gt.and.s32 q|s, a, b, p; selp.s32 {}, 1, 2, s;", "s32", 1),
    ("setp.eq.s32 p, b, 3; not.pred q, p; @q mov.s32 {0}, 1; @!q mov.s32 {0}, 2;", "s32", 2),
    ("mov.b32 f, a; setp.ne.f32 p, f, 0f00000000; selp.s32 {}, 1, 2, p;", "s32", 2),  # these bits are a NaN
    ("setp.geu.f32 p, f, 0f00000000; selp.s32 {}, 1, 2, p;", "s32", 1),
    ("shl.b32 {}, b, 4;", "u32", 48),
    ("shl.b32 {}, b, big;", "u32", 0),
    ("shr.s32 {}, a, big;", "s32", -1),
    ("shr.u32 {}, a, 28;", "u32", 15),
    ("mul.wide.s32 {}, a, b;", "s64", -21),
    ("mul.hi.u32 {}, a, b;", "u32", 2),
    ("mad.lo.s32 {}, a, b, big;", "s32", 19),
    ("rem.s32 {}, a, b;", "s32", -1),
    ("abs.s32 {}, a;", "s32", 7),
    ("neg.s32 {}, b;", "s32", -3),
    ("not.b32 {}, a;", "u32", 6),
    ("popc.b32 {}, a;", "u32", 30),
    ("cvt.s64.s32 {}, a;", "s64", -7),
    ("ld.relaxed.gpu.u32 {}, slot[b];", "u32", 13),
    ("atom.relaxed.gpu.add.u32 old, slot[b], 5; ld.relaxed.gpu.u32 {}, slot[3];", "u32", 18),
    ("setp.eq.s32 p, b, 0; @p st.relaxed.gpu.u32 slot[0], 1; @p fence.sc.gpu; ld.relaxed.gpu.u32 {}, slot[0];",
     "u32", 10),
]


class Instructions(CliTest):
    def run_code(self, code, registers, condition, device, status=0):
        text = f"PTX t {{ {CELLS} {registers} }}\nP0@cta 0;\n{LOADS} {code}\n{condition}"
        self.dogcat("run", self.write("t.litmus", text), "--device", device, "--iterations", 100, "--json", "out.json",
                    status=status)
        return self.read_json("out.json")["tests"][0]

    def check_results(self, device):
        names = [f"r{row}" for row in range(len(RESULTS))]
        test = self.run_code(" ".join(code.format(name) for name, (code, _, _) in zip(names, RESULTS)),
                             " ".join(f"{kind} P0:{name};" for name, (_, kind, _) in zip(names, RESULTS)),
                             f"locations [{'; '.join('P0:' + name for name in names)}] exists (P0:r0 == 1)", device)
        outcome, = test["outcomes"]
        for name, (code, _, value) in zip(names, RESULTS):
            self.assertEqual(outcome["state"]["P0:" + name], str(value), code)

    def check_stray_index(self, device):
        for index in ("a", "big"):
            with self.subTest(index):
                test = self.run_code(f"st.relaxed.gpu.u32 slot[{index}], 1;", "", "exists (m == 0)", device, status=3)
                self.assertRegex(test["reason"], rf"slot\[{index}\].*out of bounds")


class CpuInstructions(Instructions):
    def test_results(self):
        self.check_results("cpu")

    def test_a_stray_index_is_the_tests_error(self):
        self.check_stray_index("cpu")

    def test_what_cannot_keep_its_meaning_is_skipped(self):
        test = self.run_code("mov.u32 r0, %tid.x;", "", "exists (P0:r0 == 0)", "cpu", status=None)
        self.assertEqual(test["status"], "skipped")
        self.assertIn("special register", test["reason"])


@needs_gpu
class GpuInstructions(Instructions):
    def test_results(self):
        self.check_results("0")

    def test_a_stray_index_is_the_tests_error(self):
        self.check_stray_index("0")
