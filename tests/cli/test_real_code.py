"""The checker's verdicts on reported bugs, whole kernels and NVIDIA's libraries. The answers are model-labelled."""

import csv

from kernel_samples import needs_nvcc
from support import REPOSITORY, CliTest

INPUTS = REPOSITORY / "tests/inputs"


class RealCode(CliTest):
    def check(self, *paths):
        self.dogcat("check", *paths, "--json", "out.json")
        tests = self.read_json("out.json")["tests"]
        self.assertEqual(len(tests), len(paths))
        return tests

    def expect_rows(self, folder, wanted):
        with open(INPUTS / folder / "expected.csv", encoding="utf-8") as table:
            rows = [row for row in csv.DictReader(table) if wanted(row["file"])]
        self.assertGreater(len(rows), 0)
        words = {True: "yes", False: "no", None: "undecided"}
        for row, test in zip(rows, self.check(*(INPUTS / folder / row["file"] for row in rows))):
            found = {"condition_holds": words[test["condition_holds"]], "races": words[bool(test["races"])],
                     "liveness": test["liveness"]}
            for column, answer in found.items():
                if row.get(column):
                    self.assertEqual(answer, row[column], f"{row['file']}: {column}")

    def test_tables(self):
        self.expect_rows("code", lambda name: not name.endswith(".cpp.litmus"))

    def test_a_thread_that_exits_holds_up_no_barrier(self):
        for leave, liveness in (("exit", "terminates"), ("goto END", "may-hang")):
            table = f"PTX t {{ }}\nP0@cta 0 | P1@cta 0;\nst.weak x, 1 | {leave};\nbar.sync 0 | bar.sync 0;\n| END:;\n"
            self.assertEqual(self.check(self.write("t.litmus", table + "forall (x == 1)"))[0]["liveness"], liveness)

    def test_triton(self):
        self.expect_rows("kernels", lambda name: name.startswith("triton"))

    @needs_nvcc
    def test_bodies(self):
        self.expect_rows("code", lambda name: name.endswith(".cpp.litmus"))

    @needs_nvcc
    def test_kernels(self):
        self.expect_rows("kernels", lambda name: not name.startswith("triton"))

    @needs_nvcc
    def test_libraries_synchronize_unmodified(self):
        launches = [("libcudacxx", "with_semaphore<{}><<<4, 1>>>"),
                    ("libcudacxx", "with_latch<{}><<<4, 1>>>"),
                    ("libcudacxx", "with_device_barrier<{}><<<4, 1>>>"),
                    ("libcudacxx", "with_block_barrier<{}><<<1, 64>>>"),
                    ("cub", "with_cub<{}><<<1, 128>>>"),
                    ("groups", "cooperative with_grid_sync<{}><<<12, 32>>>")]
        cases = [(source, launch, sound) for source, launch in launches for sound in ("true", "false")]
        files = [self.write(f"{index}.litmus",
                            f'PTX {source}-{index}\n{{ u32 data[384]; u32 out[384]; }}\n'
                            f'source "{INPUTS}/libraries/{source}.cu"\n'
                            f"launch {launch.format(sound)}(data, out)\nforall (out[0] == 4)\n")
                 for index, (source, launch, sound) in enumerate(cases)]
        for (_, _, sound), test in zip(cases, self.check(*files)):
            self.assertEqual((test["status"], bool(test["races"])),
                             ("pass", False) if sound == "true" else ("fail", True), test["name"])
