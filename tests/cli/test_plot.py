"""analysis/plot.py."""

import contextlib
import importlib.util
import io
import json
import re
import sys

from result_files import ResultFileTest, entry, hostile_results, outcome, results
from support import REPOSITORY

SPEC = importlib.util.spec_from_file_location("plot", REPOSITORY / "analysis/plot.py")
plot = sys.modules["plot"] = importlib.util.module_from_spec(SPEC)
SPEC.loader.exec_module(plot)


class Plot(ResultFileTest):
    def run_plot(self, *arguments, status=0):
        with contextlib.chdir(self.folder), contextlib.redirect_stderr(io.StringIO()) as messages:
            self.assertEqual(plot.main(arguments), status, messages.getvalue())
        return messages.getvalue()

    def test_a_rare_finding_is_on_a_log_scale_and_marked_by_more_than_colour(self):
        outcomes = [outcome(1, 10**9), outcome(2, 10**4, "weak", hybrid=True), outcome(0, 1, "forbidden")]
        test = entry("MP", "fail", outcomes=outcomes, unseen=[outcome(3, 0)])
        self.save("r.json", results(test, complete=False))
        axes, = plot.draw_page(plot.load_panels(self.folder / "r.json")).axes
        self.assertEqual(axes.get_xscale(), "log")
        self.assertEqual([bar.get_width() for bar in axes.patches], [1e9, 1e4, 1])
        self.assertEqual(len({bar.get_hatch() for bar in axes.patches}), 3)
        self.assertEqual([("hybrid" in note.get_text(), "not seen" in note.get_text()) for note in axes.texts],
                         [(False, False), (True, False), (False, False)])
        self.assertIn("INCOMPLETE RUN · fail", axes.get_title())

    def test_a_common_finding_is_a_share_that_stands_out_and_a_picture_has_a_zero_beside_its_control(self):
        panels = plot.load_panels(REPOSITORY / "results/reference/h100-core.json")
        axes, = plot.draw_page(plot.select(panels, ["tearing/split-write-64-halves-global"])).axes
        self.assertEqual(axes.get_xscale(), "linear")
        self.assertAlmostEqual(sum(bar.get_width() for bar in axes.patches), 100)
        self.assertEqual([bar.get_alpha() for bar in axes.patches].count(1), 1)
        self.assertTrue(any(panel.guarded_zero for panel in plot.picture_of(plot.select(panels, []))))

    def test_a_pdf_holds_every_test_chosen(self):
        self.save("r.json", results(*(entry(f"classic/{index}") for index in range(7)),
                                    *(entry(f"other/{index}") for index in range(7))))
        self.run_plot("r.json", "--test", "classic", "-o", "all.pdf")
        self.assertEqual(len(re.findall(rb"/Type /Page\b", (self.folder / "all.pdf").read_bytes())), 2)

    def test_a_picture_has_every_failure_and_suite_with_a_tests_devices_together(self):
        self.save("r.json", results(*(entry(f"classic/{index}") for index in range(20)), entry("tearing/split"),
                                    entry("classic/last", "fail", outcomes=[outcome(0, 1, "forbidden")])))
        panels = plot.select(plot.load_panels(self.folder / "r.json") * 2, [])
        names = [panel.name for panel in plot.picture_of(panels)]
        self.assertEqual((len(names), names[0]), (plot.PANELS_A_PICTURE, "classic/last"))
        self.assertIn("tearing/split", names)
        self.assertEqual(names[0::2], names[1::2])

    def test_a_resaved_file_full_of_hostile_text_gives_a_png(self):
        self.write("r.json", json.dumps(hostile_results()).encode("utf-16"))
        self.run_plot("r.json")
        self.assertTrue((self.folder / "r.png").read_bytes().startswith(b"\x89PNG"))

    def test_bad_input_is_exit_2_with_a_message(self):
        self.save("r.json", results(entry("MP")))
        self.save("later.json", results(schema="dogcat.results/2"))
        self.save("skips.json", results(entry("MP", "skipped")))
        self.save("wrong.json", results({**entry("MP"), "iterations": 5}))
        for arguments, message in [(["absent.json"], "cannot read"), (["later.json"], "not a dogcat.results/1"),
                                   (["skips.json"], "nothing to draw"), (["wrong.json"], "do not sum"),
                                   (["r.json", "--test", "SB"], "matches 'SB'"), (["r.json", "-o", "x.gif"], ".png")]:
            self.assertIn(message, self.run_plot(*arguments, status=2))
