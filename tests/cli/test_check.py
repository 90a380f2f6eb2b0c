"""`dogcat check` and `dogcat fix`, as a user runs them."""

import json
import unittest

from support import CliTest, has_gpu, needs_gpu

PASSING = """PTX passing
{{ x = 0; y = 0; }}
 P0@cta 0,gpu 0      | P1@cta 1,gpu 0    ;
 st.weak x, 1        | ld.{0}.gpu r0, y  ;
 st.release.gpu y, 1 | ld.weak r1, x     ;
exists (P1:r0 == 1 /\\ P1:r1 == 0)
"""

COUNTED_SPIN = """PTX counted
{ y = 0; }
 P0@cta 0             | P1@cta 1            ;
 L:                   | st.relaxed.gpu y, 1 ;
 add r1, r1, 1        | st.weak x, 1        ;
 ld.relaxed.gpu r0, y |                     ;
 beq r0, 0, L         |                     ;
~exists (P0:r1 == -7)
"""


class CheckTest(CliTest):
    def test_json_lists_the_allowed_outcomes_and_the_races(self) -> None:
        self.write("mp.litmus", PASSING.format("relaxed"))
        document = json.loads(self.dogcat("check", "mp.litmus", "--json", "-").stdout)
        self.assertEqual(document["schema"], "dogcat.check/1")
        (test,) = document["tests"]
        self.assertEqual((test["name"], test["file"], test["liveness"]), ("passing", "mp.litmus", "terminates"))
        self.assertIs(test["condition_holds"], True)
        verdicts = {(one["state"]["P1:r0"], one["state"]["P1:r1"]): one["verdict"] for one in test["outcomes"]}
        self.assertEqual(verdicts, {("0", "0"): "sequential", ("0", "1"): "sequential", ("1", "0"): "weak",
                                    ("1", "1"): "sequential"})
        self.assertEqual([[side["line"] for side in race] for race in test["races"]], [[4, 5]])

    def test_races_follow_the_program_in_a_test_that_has_no_lines(self) -> None:
        name = "conformance/ISA2+sc.cta+sc.cta+sc.cta-012"
        (test,) = json.loads(self.dogcat("check", name, "--json", "-").stdout)["tests"]
        self.assertEqual([race[0]["instruction"] for race in test["races"]],
                         ["st.weak x, 1", "st.weak y, 1", "st.weak z, 1"])

    def test_explains_in_words_and_as_a_graph(self) -> None:
        for order, words, edge in (("relaxed", "is not an acquire", "misses"),
                                   ("acquire", "Causality", "synchronizes")):
            self.write("mp.litmus", PASSING.format(order))
            self.assertIn(words, self.dogcat("check", "mp.litmus", "--explain").stdout)
            graph = self.dogcat("check", "mp.litmus", "--dot", "-").stdout
            self.assertTrue(graph.startswith('digraph "passing"'), graph)
            self.assertIn(edge, graph)

    def test_does_not_guess_past_a_loop_bound(self) -> None:
        self.write("counted.litmus", COUNTED_SPIN)
        self.assertIn("undecided", self.dogcat("check", "counted.litmus", "--json", "out.json").stdout)
        (test,) = self.read_json("out.json")["tests"]
        self.assertEqual((test["condition_holds"], test["exact"], test["liveness"]), (None, False, "terminates"))
        self.assertIn("rounds", " ".join(test["notes"]))

    def test_a_test_past_the_limits_does_not_hide_the_others(self) -> None:
        # Only the enumeration knows surfaces.
        self.write("tests/a.litmus", "PTX long\n{ x = 0; s @ surface aliases x; }\nP0@cta 0 ;\n" +
                   "sust.weak s, 1 ;\n" * 200 + "exists x == 1")
        self.write("tests/b.litmus", PASSING.format("acquire"))
        done = self.dogcat("check", "tests", "--json", "out.json", status=2)
        self.assertIn("a.litmus: error: this test has 200 accesses", done.stderr)
        self.assertEqual([test["condition_holds"] for test in self.read_json("out.json")["tests"]], [None, False])
        self.dogcat("check", "tests", "--strict", status=4)


class FixTest(CliTest):
    def test_written_fixes_forbid_the_outcome(self) -> None:
        self.write("mp.litmus", PASSING.format("relaxed"))
        output = self.dogcat("fix", "mp.litmus", "--device", "cpu", "--out", "fixed").stdout
        self.assertIn("Unranked", output)
        self.assertIn("- ld.relaxed.gpu r0, y\n+ ld.acquire.gpu r0, y\n", output)
        tests = json.loads(self.dogcat("check", "fixed", "--json", "-").stdout)["tests"]
        self.assertEqual([test["condition_holds"] for test in tests], [False, False])

    def test_takes_one_test(self) -> None:
        self.assertIn("fix takes one test", self.dogcat("fix", "classic", status=2).stderr)

    @unittest.skipIf(has_gpu(), "needs a machine without a GPU")
    def test_a_gpu_is_required_only_when_named(self) -> None:
        self.write("mp.litmus", PASSING.format("relaxed"))
        self.assertIn("Unranked", self.dogcat("fix", "mp.litmus").stdout)
        self.dogcat("fix", "mp.litmus", "--device", "0", status=3)

    @needs_gpu
    def test_ranks_fixes_on_a_gpu(self) -> None:
        self.write("mp.litmus", PASSING.format("relaxed"))
        self.assertEqual(self.dogcat("fix", "mp.litmus").stdout.count("times the unfixed test's time"), 2)
