"""Launches and C++ bodies without a GPU: compiling them, holding a launch against its kernel, and rewriting them."""

import shutil
import unittest

from kernel_samples import SOUND, SOURCE, STORE_PTX, launching, needs_nvcc
from support import CliTest


class KernelTest(CliTest):
    def check(self, text, *options, env=None):
        self.dogcat("check", self.write("t.litmus", text), "--json", "out.json", *options, env=env)
        return self.read_json("out.json")["tests"][0]


class PtxSources(KernelTest):
    def setUp(self):
        super().setUp()
        self.write("put.ptx", STORE_PTX)

    def test_it_needs_no_compiler(self):
        text = launching("t", "u32 a[2];", "launch put<<<1, 1>>>(a + 1, -1)", "a[1] == ones", "put.ptx")
        self.assertTrue(self.check(text, env={"DOGCAT_NVCC": "none", "DOGCAT_NVRTC": "/no/such"})["condition_holds"])

    def test_a_launch_must_suit_its_kernel(self):
        for launch, says in [("pot<<<1, 1>>>(a, 1)", "did you mean 'put'"),
                             ("put<<<1, 1>>>(a)", "t.litmus:4:8: error: put takes 2 arguments"),
                             ("put<<<1, 1>>>(a, a)", "'a' is passed as a pointer"),
                             ("put<<<1, 1>>>(a, 0.5)", "cannot hold 0.5"),
                             ("put<<<1, 1>>>(a, 0x100000000)", "cannot hold"),
                             ("put<<<1, 2>>>(a, 1)", "blocks of (1, 1, 1) threads")]:
            self.write("t.litmus", launching("t", "u32 a;", "launch " + launch, source="put.ptx"))
            self.assertIn(says, self.dogcat("check", "t.litmus", status=2).stderr, launch)

    def test_a_missing_source_is_named_at_its_line(self):
        self.write("t.litmus", launching("t", "u32 a;", "launch put<<<1, 1>>>(a, 1)", source="gone.ptx"))
        self.assertRegex(self.dogcat("check", "t.litmus", status=2).stderr, r"t.litmus:3:\d+: error: .* 'gone.ptx'")

    def test_without_a_compiler_the_model_says_nothing(self):
        self.write("kernels.cu", SOURCE)
        result = self.check(launching("t", *SOUND["template"]), env={"DOGCAT_NVCC": "none", "DOGCAT_NVRTC": "/no/such"})
        self.assertIsNone(result.get("condition_holds"))


@needs_nvcc
class CudaSources(KernelTest):
    def setUp(self):
        super().setUp()
        self.write("kernels.cu", SOURCE)

    def test_sound_kernels_hold(self):
        for name, row in SOUND.items():
            result = self.check(launching(name, *row))
            self.assertEqual((result["condition_holds"], result["races"]), (True, []), name)

    def test_nvrtc_stands_in_for_nvcc(self):
        self.skip_without("compiler")
        result = self.check(launching("t", *SOUND["dimensions"]), env={"DOGCAT_NVCC": "none"})
        self.assertEqual((result["condition_holds"], result["races"]), (True, []))

    def test_arguments_choose_overloads_and_deduce_templates_beside_host_code(self):
        self.write("kernels.cu", SOURCE + "#include <array>\nint main() { return std::array<int, 1>{}[0]; }\n")
        launches = "launch mark<<<1, 1>>>(f) launch mark<<<1, 1>>>(i) launch lib::fill<<<1, 1>>>(d, 0.5, 1)"
        text = launching("t", "f32 f; s32 i; f64 d;", launches, r"f == 2 /\ i == 1 /\ d == 0.5")
        self.assertTrue(self.check(text)["condition_holds"])

    def test_macros_and_edited_headers_reach_the_compiler_as_they_are(self):
        text = ('PTX t { u32 a; } prelude {\n#include <v.cuh>\n'
                "__global__ void k(unsigned* a) { *a = VALUE + sizeof TEXT; } }\n"
                "launch k<<<1, 1>>>(a) forall (a == 11)")
        for value, holds in [(1, True), (2, False)]:
            self.write("my $HOME, dir/v.cuh", f"#define VALUE {value}\n".encode("utf-16" if holds else "utf-8"))
            result = self.check(text, "-I", "my $HOME, dir", "-D", 'TEXT="$(a) `b`,"')
            self.assertEqual(result["condition_holds"], holds)

    def test_an_error_points_at_the_users_line(self):
        self.write("t.litmus", "PTX t { u32 a; }\nP0@cta 0 {\n  a = nothing;\n}\nexists (a == 1)")
        for options, status in (((), 0), (("--strict",), 2), (("-D", "UNRELATED"), 2)):
            done = self.dogcat("check", "t.litmus", "--json", "out.json", *options, status=status)
            self.assertIn('t.litmus:3: error: identifier "nothing"', done.stderr)
            self.assertIsNone(self.read_json("out.json")["tests"][0].get("condition_holds"))

    def test_bodies_meet_spin_and_share_memory(self):
        text = ("PTX t { shared u32 s = 5; u32 flag; } prelude { __shared__ unsigned own; }\n"
                "P0@cta 0,cluster 0 { own = s + 2; SYNC; while (atomicAdd(&flag, 0) == 0) {} }\n"
                "P1@cta 0,cluster 0 { SYNC; got = s + own; atomicExch(&flag, 1); } forall (P1:got == 12)")
        for barrier, holds in [("__syncthreads()", True), ("", False)]:
            result = self.check(text, "-D", "SYNC=" + barrier)
            self.assertEqual((bool(result["races"]), result["liveness"]), (not holds, "terminates"))
            self.assertEqual(result.get("condition_holds") is True, holds)

    def test_only_bodies_that_cannot_hang_it_go_to_the_engine_for_tables(self):
        self.skip_without("compiler")
        for body, in_waves, why in [("dogcat::spin_until([&] { return atomicAdd(&x, 0) == 0; });", False, "bounded"),
                                    ("while (atomicAdd(&x, 0) == 1) {}", True, "a loop of its own"),
                                    ("__syncthreads();", True, "a block there holds many instances"),
                                    ("__syncwarp();", True, "and so does a warp")]:
            self.write("t.litmus", f"PTX t {{ u32 x; }} P0@cta 0 {{ {body} }} exists (x == 0)")
            self.assertEqual("dogcat_wave" in self.dogcat("show", "t.litmus", "--ptx").stdout, in_waves, why)

    def test_the_catalogs_kernels_hold_when_fixed_and_race_when_broken(self):
        for idiom in ("chained-scan", "last-block", "block-lock", "grid-barrier"):
            forms = [f"idioms/{idiom}-kernel-{form}" for form in ("fixed", "broken")]
            self.dogcat("check", *forms, "--json", "out.json")
            for result in self.read_json("out.json")["tests"]:
                fixed = result["name"].endswith("fixed")
                holds = result["condition_holds"] is True  # the search may stop at the race, and leave it open
                self.assertEqual((holds, not result["races"]), (fixed, fixed), result["name"])

    @unittest.skipUnless(shutil.which("ptxas"), "needs ptxas")
    def test_a_rewritten_kernel_keeps_its_accesses_and_fences(self):
        shown = self.dogcat("show", "idioms/last-block-kernel-fixed", "--sass", "--arch", "90", status=None)
        if "nvdisasm" in shown.stderr:
            self.skipTest("needs nvdisasm")
        self.assertIn("accesses are intact", shown.stdout)
        own = self.dogcat("show", "idioms/last-block-kernel-fixed", "--sass", "--memory", "--arch", "90").stdout
        self.assertEqual(own.count("MEMBAR"), 2, own)

    @unittest.skipUnless(shutil.which("ptxas"), "needs ptxas")
    def test_bodies_and_asynchronous_tables_are_audited(self):
        self.skip_without("compiler", "disassembler")
        for test, why in [("idioms/chained-scan-fixed", "amid the engine for tables"),
                          ("idioms/ll128-fixed", "ptxas loads only the half of its flag that is used"),
                          ("async/arrive-remote-fixed", "in a wave")]:
            audit = self.dogcat("show", test, "--sass", "--arch", "90").stdout.split("\n")[0]
            if "not audited" in audit:
                self.skipTest("ptxas is not of NVRTC's version")
            self.assertIn("accesses are intact", audit, why)
        own = self.dogcat("show", "async/bulk-store-fixed", "--sass", "--memory", "--arch", "90").stdout
        self.assertRegex(own, r"(?s)STS.*FENCE.VIEW.ASYNC.*UBLKCP")


class Spellings(KernelTest):
    def test_a_wide_volatile_is_whole_only_in_ptx(self):
        for spelling, bits, tears in [("ptx", 128, False), ("cuda", 128, True), ("cuda", 64, False)]:
            text = (f"PTX t {{ @spelling {spelling}; b{bits} x = cat; }} P0@cta 0 | P1@cta 1 ;"
                    "st.volatile x, dog | ld.volatile r0, x ; exists hybrid(P1:r0)")
            self.assertEqual(self.check(text)["condition_holds"], tears, (spelling, bits))
