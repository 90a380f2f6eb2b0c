"""Launches, and bodies that run in waves, on a real GPU."""

from kernel_samples import SOUND, SOURCE, launching
from support import CliTest, needs_gpu


@needs_gpu
class GpuKernels(CliTest):
    def run_texts(self, texts, *arguments, status):
        self.write("kernels.cu", SOURCE)
        for number, text in enumerate(texts):
            self.write(f"{number}.litmus", text)
        self.dogcat("run", ".", *arguments, "--json", "out.json", status=status)
        self.dogcat("report", "out.json", "--html", "out.html", status=None)
        self.assertTrue((self.folder / "out.html").exists())
        return self.read_json("out.json")["tests"]

    def test_every_instance_of_a_sound_kernel_is_right_and_counted(self):
        texts = [launching(name, *row) for name, row in SOUND.items()]
        for test in self.run_texts(texts, "--iterations", 1_000_003, status=0):
            self.assertEqual([outcome["count"] for outcome in test["outcomes"]], [1_000_003], test["name"])

    def test_a_race_fails_by_the_model_and_its_cure_has_a_control(self):
        init, launch, claim = SOUND["fenced"]
        texts = [launching("broken", init, launch.replace("true", "false"), claim),
                 launching("fixed", init, launch, claim)]
        broken, fixed = self.run_texts(texts, "--time", "300ms", status=1)
        self.assertEqual((broken["failure"], fixed["status"]), ("model", "pass"))
        self.assertGreater(broken["target"]["count"], 0)
        self.assertRegex(fixed["control"]["change"], r"without the `__threadfence\(\)` at kernels.cu:\d+")

    def test_fix_gives_the_measured_cost_of_a_cure(self):
        self.assertIn("times the unfixed test's time", self.dogcat("fix", "idioms/last-block-kernel-broken").stdout)

    def test_stops_have_their_lines_and_spoil_no_other_test(self):
        trap, hang, overrun, slow = self.run_texts(
            [launching("trap", "u32 a;", "launch asserts<<<1, 2>>>(a)"),
             launching("hang", "u32 a;", "launch waits<<<1, 2>>>(a)"),
             launching("overrun", "f32 a[4];", "launch lib::fill<float><<<1, 5>>>(a, 1, 5)"),
             launching("slow", "u32 a;", "launch counts<<<1, 1>>>(a, 100000)", "a == 1")],
            "--time", "50ms", status=None)
        self.assertIn("kernels.cu:21", trap["outcomes"][0]["words"])
        self.assertIn("kernels.cu:22", hang["hang"]["threads"][0])
        self.assertIn("kernels.cu:8: an access is out of bounds", overrun["reason"])
        self.assertEqual([test["status"] for test in (trap, hang, overrun, slow)], ["fail", "fail", "error", "pass"])


@needs_gpu
class GpuBudget(CliTest):
    def test_what_a_short_budget_does_not_reach_is_not_run_and_the_rest_is_audited(self):
        self.dogcat("run", "conformance", "--budget", "8s", "--json", "out.json",
                    env={"DOGCAT_CACHE_DIR": str(self.folder / "cache")})
        tests = [test for test in self.read_json("out.json")["tests"] if test["status"] != "skipped"]
        self.assertTrue(any(test["iterations"] > 0 for test in tests))
        for test in tests:
            if test["iterations"] == 0:
                self.assertEqual((test["status"], test["reason"][:7]), ("inconclusive", "not run"))
            else:
                self.assertEqual(test["audit"]["state"], "intact", test["name"])
