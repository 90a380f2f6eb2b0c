"""Tests that once passed for want of a test, or got bad advice, and `check` as a gate."""

import json
import xml.etree.ElementTree as ElementTree

from support import REPOSITORY, CliTest

PLAIN_SPIN = """PTX plain-spin
{{ flag = 0; {0} }}
 P0@cta 0               | P1@cta 1         ;
 st.relaxed.gpu flag, 1 | L:               ;
                        | ld.weak r0, flag ;
                        | beq r0, 0, L     ;
{1} (P1:r0 == 1)
"""


def gate(name):
    return next((REPOSITORY / "tests/inputs").glob(f"*/{name}.litmus"))


class Check(CliTest):
    def answer(self, target):
        (test,) = json.loads(self.dogcat("check", target, "--json", "-").stdout)["tests"]
        return test

    def test_says_what_a_claim_is_worth(self):
        for name, answer, holds, words in (
                ("never-finishes", "vacuous", True, "did you mean 'flag' for 'flga'?"),
                ("typo-location", "vacuous", True, "did you mean 'flag' for 'falg'?"),
                ("filter-impossible", "vacuous", True, "the filter leaves no outcome"),
                ("refuted-claim", "allowed", False, "does not hold"),
                ("dep-self", "unspecified", None, "only a dependency"),
                ("dep-both-sides", "unspecified", None, "only a dependency"),
                ("retry200", "forbidden", False, "forbidden"),
                ("val-add", "forbidden", False, "forbidden"),
                ("val-sub", "forbidden", False, "forbidden"),
                ("exch-reads-each-other", "allowed", True, "allowed (weak)")):
            with self.subTest(name):
                test = self.answer(gate(name))
                self.assertEqual((test["answer"], test["condition_holds"]), (answer, holds))
                text = self.dogcat("check", gate(name)).stdout
                self.assertIn(words, text)
                if answer == "vacuous":
                    self.assertNotIn("holds", text)

    def test_does_not_say_that_a_plain_spin_terminates(self):
        name = "flags/spin-plain-both-plain-cached"
        test = self.answer(name)
        self.assertEqual((test["liveness"], test["termination_promised"]), ("terminates", False))
        self.assertIn("ld.weak", test["blind_spins"][0]["read"]["instruction"])
        self.assertIn("nothing makes P1 `ld.weak", self.dogcat("check", name).stdout)
        self.assertNotIn("terminates", self.dogcat("check", name, "--brief").stdout)

    def test_strict_passes_only_what_is_proved(self):
        for target, status, why in (
                (gate("fence-after-spin"), 0, "proved, and it ends"),
                (gate("leader-lock"), 0, "a question is no claim"),
                (gate("refuted-claim"), 1, "refuted"),
                (gate("deadlock-passes"), 1, "it may hang"),
                (gate("never-finishes"), 1, "it always hangs"),
                (self.write("plain.litmus", PLAIN_SPIN.format("", "forall")), 1, "its spin may never see the flag"),
                (self.write("about.litmus", PLAIN_SPIN.format("@about hangs;", "forall")), 0, "which is its point"),
                (self.write("asks.litmus", PLAIN_SPIN.format("", "exists")), 0, "it claims nothing"),
                (gate("typo-location"), 4, "vacuous"),
                (gate("filter-impossible"), 4, "vacuous")):
            with self.subTest(why):
                self.dogcat("check", target, "--strict", status=status)

    def test_junit_has_a_case_for_each_test(self):
        tests = [gate(name) for name in ("fence-after-spin", "refuted-claim", "deadlock-passes", "typo-location")]
        for flags, status, last in (((), 0, "skipped"), (("--strict",), 1, "failure")):
            self.dogcat("check", *tests, "--junit", "model.xml", *flags, status=status)
            cases = list(ElementTree.parse(self.folder / "model.xml").iter("testcase"))
            self.assertEqual([case[0].tag for case in cases], ["system-out", "failure", "failure", last])
            self.assertEqual([case[0].get("type") for case in cases[1:3]], ["claim", "hang"])
            self.assertIn("What is missing", cases[1][0].text)

    def test_explains_barriers(self):
        text = self.dogcat("check", gate("grid-barrier-broken"), "--explain").stdout
        self.assertNotIn("fence.sc", text)
        self.assertIn("P0's load of go is not an acquire", text)
        steps = self.dogcat("check", gate("leader-lock"), "--explain").stdout.split("step by step")[1]
        self.assertEqual(steps.count("bar.cta.sync"), 4)
        self.assertLess(steps.index("exch"), steps.index("st.weak"), "the lock is given back too soon")

    def test_a_load_that_missed_a_store_is_listed_before_it(self):
        self.write("t.litmus", "PTX t { x=0; y=0; } P0@cta 0 | P1@cta 1; st.weak x, 1 | ld.weak r0, x; "
                               "st.weak y, 1 | ld.weak r1, y; exists (P1:r0 == 0 /\\ P1:r1 == 1)")
        steps = self.dogcat("check", "t.litmus", "--explain").stdout.split("step by step:\n")[1]
        self.assertEqual([line.split()[2].rstrip(",") for line in steps.splitlines()], ["r0", "x", "y", "r1"])


class Fix(CliTest):
    def test_offers_what_an_expert_would(self):
        for name, lines in (
                ("streamk-reset", "W\n+ fence.acq_rel.gpu\n  bar.cta.sync 0\n"),
                ("leader-lock", "+ bar.cta.sync 1\n  atom.acq_rel.gpu.exch"),
                ("warp-sum-broken", "+ bar.cta.sync 1\n"),
                ("red-for-atom-broken", "+ atom.relaxed.gpu.add.u32")):
            with self.subTest(name):
                self.assertIn(lines, self.dogcat("fix", gate(name), "--device", "cpu", "--out", name).stdout)
                for test in json.loads(self.dogcat("check", name, "--json", "-").stdout)["tests"]:
                    self.assertEqual((test["answer"], test["termination_promised"]), ("forbidden", True))

    def test_does_not_bless_a_broken_test(self):
        for name, words in (("never-finishes", "'flag' for 'flga'"), ("deadlock-passes", "may-hang")):
            text = self.dogcat("fix", gate(name), "--device", "cpu").stdout
            self.assertIn(words, text)
            self.assertNotIn("Nothing to fix", text)


class Audit(CliTest):
    def test_raises_no_false_alarm(self):
        self.skip_without("compiler", "disassembler")
        for name in ("fence-after-spin", "exch64-audit", "acquire-fence-audit", "split-load-audit", "bar-twice"):
            with self.subTest(name):
                text = self.dogcat("show", gate(name), "--sass", "--arch", "90").stdout
                self.assertIn("// audit: the test's accesses are intact", text)


class Run(CliTest):
    def run_on_cpu(self, target, status):
        """Returns the test's line and its result."""
        text = self.dogcat("run", target, "--device", "cpu", "--iterations", "2k", "--strict", "--json", "out.json",
                           status=status).stdout
        (test,) = self.read_json("out.json")["tests"]
        return next(line for line in text.splitlines() if f" {test['name']} " in line), test

    def test_a_vacuous_claim_is_inconclusive(self):
        for target, answer, words, reason in (
                (gate("typo-location"), "vacuous", "vacuously", "did you mean 'flag'"),
                (gate("filter-impossible"), "vacuous", "vacuously", "filter")):
            line, test = self.run_on_cpu(target, 4)
            self.assertEqual((test["status"], test["target"]["answer"]), ("inconclusive", answer))
            self.assertIn(words, line)
            self.assertIn(reason, test["reason"])

    def test_a_long_retry_and_a_barrier_used_twice_run_with_a_control(self):
        for name in ("retry200", "bar-twice"):
            with self.subTest(name):
                _, test = self.run_on_cpu(gate(name), None)
                self.assertEqual((test["target"]["answer"], test["target"]["count"]), ("forbidden", 0))
                self.assertEqual(test["iterations"], 2000)
                self.assertGreater(test["control"]["iterations"], 0)
                # Whether a control fires in so few iterations is up to the CPU's scheduler.
                self.assertIn(test["status"], ["inconclusive"] + ["pass"] * bool(test["control"]["count"]))

    def test_the_line_says_what_a_zero_is_not_worth(self):
        alone = self.write("alone.litmus", "PTX alone\n{ x = 0; }\nP0@cta 0 ;\nst.weak x, 1 ;\nforall x == 1")
        self.assertIn("no control", self.run_on_cpu(alone, 0)[0])
        # No machine tears this, and the control's outcome is left to the CPU's scheduler.
        torn = "PTX torn\n{ b32 x; }\nP0@cta 0 | P1@cta 1 ;\nst.weak x, dog | ld.weak r0, x ;\n~exists hybrid(P1:r0)"
        self.assertIn("the model allows the claim to break", self.run_on_cpu(self.write("t.litmus", torn), None)[0])
