"""What `check` and `fix` say of kernels. Most are PTX written here, so that no compiler is needed."""

import json
import re
import shutil
import subprocess

from kernel_samples import needs_nvcc
from support import REPOSITORY, CliTest
from test_schema import validator

HEAD = """.version 8.0
.target sm_90
.address_size 64
.visible .entry k(.param .u64 data, .param .u64 flag) { .reg .b64 d, f, a; .reg .b32 t, b, r; .reg .pred first, p;
ld.param.u64 d, [data]; ld.param.u64 f, [flag]; mov.u32 t, %tid.x; mov.u32 b, %ctaid.x;
mad.lo.u32 r, b, 64, t; setp.eq.u32 first, r, 0; mad.wide.u32 a, t, 4, d;
"""
STORE = "st.global.u32 [d], 1;"
LOAD = "ld.global.u32 r, [d];"
RELEASE = "st.release.gpu.u32 [f], 1;"
ACQUIRE = "ld.acquire.gpu.u32 r, [f];"


def message(signal=RELEASE, poll=ACQUIRE, use=LOAD):
    """The write is on line 8, the signal on 9, the poll on 11 and the read on 13."""
    return ["@!first bra W;", STORE, signal, "ret; W:", poll, "setp.eq.u32 p, r, 0; @p bra W;", use]


class PtxKernelTest(CliTest):
    def kernel(self, lines, launch="2, 1", condition=""):
        self.write("k.ptx", HEAD + "\n".join(lines) + "\nret; }\n")
        self.write("k.litmus", 'PTX k\n{ u32 data[64]; u32 flag; }\nsource "k.ptx"\n'
                   f"launch k<<<{launch}>>>(data, flag)\n{condition}\n")

    def check(self, *options, status=1):
        self.text = self.dogcat("check", "k.litmus", "--strict", "--json", "k.json", *options, status=status).stdout
        validator("check").validate(self.read_json("k.json"))
        return self.read_json("k.json")["tests"][0]


class Diagnostics(PtxKernelTest):
    def test_a_race_names_what_is_missing_and_where(self):
        neighbour = ["st.global.u32 [a], 1;", "shfl.sync.idx.b32 r, t, 0, 31, -1;", "@first ld.global.u32 r, [d+4];"]
        early_signal = ["setp.ne.u32 p, b, 0; @p bra W;", "st.global.u32 [a], 1;", "@first " + RELEASE, "ret; W:",
                        ACQUIRE, "setp.eq.u32 p, r, 0; @p bra W;", "ld.global.u32 r, [a];"]
        for lines, launch, missing in [
            (message(signal="st.relaxed.gpu.u32 [f], 1;"), "2, 1", [(9, "a release")]),
            (message(poll="ld.volatile.u32 r, [f];"), "2, 1", [(11, "an acquire")]),
            (message(signal="fence.sc.cta; st.volatile.u32 [f], 1;"), "2, 1", [(9, "a wider scope")]),
            (message(signal="fence.sc.gpu; st.u32 [f], 1;"), "2, 1", [(9, "a strong access")]),
            (["@first " + STORE, "@!first " + LOAD], "2, 1", [(8, "grid-wide synchronization")]),
            (["@first " + STORE, "@!first " + LOAD], "1, 2", [(8, "a barrier")]),
            (neighbour, "1, 32", [(8, "a barrier")]),
            (early_signal, "2, 2", [(9, "a barrier")]),
            ([LOAD + " add.u32 r, r, 1; st.global.u32 [d], r;"], "2, 1", [(7, "an atomic or a lock")]),
        ]:
            self.kernel(lines, launch)
            notes = {(note["line"], match[1]) for finding in self.check()["diagnostics"] for note in finding["notes"]
                     if (match := re.match("missing (.*?):", note["message"]))}
            self.assertEqual(sorted(notes), missing, self.text)

    def test_many_races_on_two_lines_are_one_finding(self):
        self.kernel(["@first " + STORE, LOAD], "1, 64")
        result = self.check()
        (write, read), = result["races"]
        self.assertEqual((write["thread"], write["file"], write["line"], write["location"], read["line"]),
                         ("thread 0 of block 0", "k.ptx", 7, "data[0]", 8))
        self.assertEqual([finding["count"] for finding in result["diagnostics"]], [63])
        self.assertRegex(self.text, r"(?m)^k.ptx:8:1: error: data race on data\[0\]")

    def test_every_launch_claims_not_to_race_fault_or_hang(self):
        for lines, launch, kind, says in [
            (["st.global.u32 [a+4], 1;"], "1, 64", "out-of-bounds", "thread 63 of block 0 writes 4 bytes at data[64]"),
            (["st.global.u32 [d+2], 1;"], "1, 1", "misaligned", "byte 2 of data"),
            (["@!first trap;"], "1, 2", "trap", "thread 1 of block 0"),
            (message(signal="st.release.gpu.u32 [f], 0;"), "2, 1", "hang", "as flag stays 0"),
            (["ld.u32 r, [f]; setp.eq.u32 p, r, 0;", "L: @p bra L;"], "1, 1", "hang", "reads flag = 0 once"),
            (["div.u32 r, t, 32; bar.sync r;"], "1, 64", "hang", "waits here for threads that never come"),
            (message(poll="ld.acquire.cta.u32 r, [f];"), "2, 1", "unpromised-wait", "nothing makes it see"),
            (["@first " + STORE, "@!first st.global.u8 [d+1], 1;"], "2, 1", "mixed-size-race", "on data"),
            (["@first " + STORE, "bar.sync 0;", "ld.global.nc.u32 r, [d];"], "1, 2", "read-only-race", "read-only"),
        ]:
            self.kernel(lines, launch)
            result = self.check("--junit", "k.xml", "--explain")
            self.assertIn(says, " ".join(one["message"] for one in result["diagnostics"] if one["kind"] == kind), kind)
            self.assertEqual(bool(result["faults"]), kind in ("out-of-bounds", "misaligned", "trap"))
            self.assertIn("<failure", (self.folder / "k.xml").read_text(encoding="utf-8"))
            if kind in ("hang", "unpromised-wait"):
                self.assertNotIn("terminates", self.text)

    def test_a_pass_says_what_it_covers_and_a_doubt_is_no_pass(self):
        self.kernel(message())
        self.assertEqual(self.check("--explain", status=0)["diagnostics"], [])
        for words in ("nothing races, faults or hangs", "races: none", "this launch's size and data", "ran 2 threads"):
            self.assertIn(words, self.text)
        self.assertNotIn("a clock", self.text)
        self.kernel(["mov.u32 r, %clock;", "setp.gt.u32 p, r, 1000;", "@p trap;"], "1, 1")
        self.check(status=None)
        self.assertIn("depends on a clock", self.text)
        self.kernel(["activemask.b32 r;"], "1, 2")
        self.assertFalse(self.check(status=4)["exhaustive"])
        self.assertIn("races: undecided", self.text)

    def test_a_story_keeps_to_the_threads_that_matter(self):
        self.kernel(message(poll="ld.volatile.u32 r, [f];"), "4, 1")
        steps = re.findall(r"\d\. k.ptx:(\d+) +thread 0 of block (\d) +(\w+)", self.check("--explain")["explanation"])
        self.assertEqual([" ".join(step) for step in steps], ["8 0 writes", "9 0 writes", "11 1 reads", "13 1 reads"])

    def test_a_story_accounts_for_a_final_value_that_was_not_written_last(self):
        self.kernel(["@!first bra W;", STORE, RELEASE, "ret; W:", "ld.volatile.u32 r, [f];",
                     "setp.eq.u32 p, r, 0; @p bra W;", "st.global.u32 [d], 2;"], condition="forall (data[0] == 2)")
        self.assertIn("data[0] ends as 1: the write of thread 0 of block 0 lands after",
                      self.check("--explain")["explanation"])

    def test_a_table_has_the_same_races_by_either_search(self):
        found = []
        for place in ("x[0]", "x[t]"):
            self.write("k.litmus", "PTX k\n{ u32 x[2]; }\nP0@cta 0 | P1@cta 1 ;\n"
                       f"mov.u32 t, 0     | st.weak x[0], 2 ;\nld.weak r0, {place} | ;\nexists (P0:r0 == 2)\n")
            found.append([[(one["thread"], one["line"]) for one in race] for race in self.check(status=0)["races"]])
        self.assertEqual(found, [[[("P0", 5), ("P1", 4)]]] * 2)

    def test_sarif_points_into_the_working_directory(self):
        self.kernel(["@first " + STORE, "@!first " + LOAD])
        table = self.write("a b/t.litmus", "PTX t\n{ x = 0; }\nP0@cta 0 | P1@cta 1 ;\nst.weak x, 1 | ld.weak r0, x ;\n"
                           "forall (P1:r0 == 0)\n")
        run, = json.loads(self.dogcat("check", "k.litmus", table, "--sarif", "-").stdout)["runs"]
        places = [result["locations"][0]["physicalLocation"] for result in run["results"]]
        self.assertEqual([(result["ruleId"], result["level"], place["artifactLocation"]["uri"],
                           place["region"]["startLine"]) for result, place in zip(run["results"], places)],
                         [("race", "error", "k.ptx", 8), ("race", "warning", "a%20b/t.litmus", 4),
                          ("broken-claim", "error", "a%20b/t.litmus", 1)])
        self.dogcat("check", "k.litmus", "--sarif", "k.ptx", status=2)


class Cures(PtxKernelTest):
    def apply_first_fix(self, test):
        """Returns its words, once its diff has made the test pass."""
        text = self.dogcat("fix", test, "--out", "fixes").stdout
        self.assertIn("Fix 1", text)
        subprocess.run(["git", "apply", "-p0", "fixes/fix1.diff"], cwd=self.folder, check=True)
        self.dogcat("check", test, "--strict")
        return " ".join(re.search(r"Fix 1: (.*?)\n---", text, re.DOTALL)[1].split())

    def test_ptx_is_cured_in_place(self):
        for lines, launch, says in [
            (message(poll="ld.relaxed.gpu.u32 r, [f];"), "2, 1", "make the `ld` at k.ptx:11 `.acquire`"),
            (message(signal="st.release.cta.u32 [f], 1;"), "2, 1", "make the `st` at k.ptx:9 `.gpu`"),
            (message(signal="st.u32 [f], 1;"), "2, 1",
             "add `fence.acq_rel.gpu` before k.ptx:9; and make the `st` at k.ptx:9 `.volatile`"),
            (["@first " + STORE, LOAD], "1, 2", "add `bar.warp.sync 0xffffffff` after k.ptx:7"),
            (["@first " + STORE, LOAD], "1, 64", "add `bar.sync 0` after k.ptx:7"),
        ]:
            self.kernel(lines, launch)
            self.assertEqual(self.apply_first_fix("k.litmus"), says)

    def test_nothing_is_offered_that_would_only_hide_a_bug(self):
        for lines, launch, condition, says in [
            (["@first " + STORE, "@!first " + LOAD], "2, 1", "", "grid-wide"),  # volatile would silence it
            (["@first bra A;", LOAD, "ret; A:", STORE], "1, 64", "", "must change"),  # no barrier that all reach
            ([STORE], "1, 1", "forall (data[0] == 2)", "No ordering can help"),
            (message(), "2, 1", "", "Nothing to fix"),
        ]:
            self.kernel(lines, launch, condition)
            text = self.dogcat("fix", "k.litmus").stdout
            self.assertIn(says, text)
            self.assertNotIn("Fix 1", text)

    def test_the_triton_example(self):
        shutil.copytree(REPOSITORY / "examples", self.folder / "examples")
        self.assertIn("`tl.debug_barrier()` after row_lock.py:7", self.apply_first_fix("examples/row_lock.litmus"))

    @needs_nvcc
    def test_cpp_is_cured_where_the_words_say(self):
        lock = "__global__ void k(int* data, int* flag) {\r\n  while (atomicCAS(flag, 0, 1) != 0);\r\n" \
               "  *data += 1;\r\n  if (*data > 0) *flag = 0;\r\n}\r\n"
        scan = "__global__ void k(int* data, int*) {\n#pragma unroll\n  for (int by = 1; by < 4; by *= 2) {\n" \
               "    if (threadIdx.x >= by) data[threadIdx.x] += data[threadIdx.x - by];\n    __syncthreads();\n  }\n}\n"
        for source, launch, says in [
            (lock, "2, 1", ["add `__threadfence()` after k.cu:2", "make the write of `*flag` at k.cu:4 volatile"]),
            (scan, "1, 64", ["at k.cu:4, read `data[threadIdx.x - by]` first, and add `__syncthreads()` before"]),
        ]:
            self.write("k.cu", source)
            self.write("k.litmus", 'PTX k\n{ s32 data[64] = 1; s32 flag; }\nsource "k.cu"\n'
                       f"launch k<<<{launch}>>>(data, flag)\n")
            words = self.apply_first_fix("k.litmus")
            for part in says:
                self.assertIn(part, words)


@needs_nvcc
class Manual(CliTest):
    def test_its_examples_are_what_the_program_prints(self):
        shutil.copytree(REPOSITORY / "examples", self.folder / "examples")
        shutil.copytree(REPOSITORY / "results/reference", self.folder / "results/reference")
        readme = (REPOSITORY / "README.md").read_text(encoding="utf-8")
        page = "".join((REPOSITORY / f"docs/{name}.md").read_text(encoding="utf-8")
                       for name in ("first-run", "your-kernel", "diagnostics"))
        self.assertIn(re.search(r"```cuda\n(.*?)```", readme, re.DOTALL)[1],
                      (self.folder / "examples/total.cu").read_text(encoding="utf-8"))
        examples = "".join(re.findall(r"```console\n(.*?)```", readme + page, re.DOTALL)).split("$ dogcat ")[1:]
        self.assertGreater(len(examples), 2)
        for example in examples:
            command, shown = example.split("\n", 1)
            printed = self.dogcat(*command.split()).stdout
            for part in shown.split("...\n"):
                self.assertIn(part, printed, command)
