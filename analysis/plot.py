#!/usr/bin/python3
"""Draws the outcome histograms of dogcat result files, as a PNG or a PDF."""

import argparse
import fnmatch
import itertools
import json
import math
import re
import sys
import textwrap
import warnings
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Iterator, Optional, Sequence

SCHEMA = "dogcat.results/1"
PANELS_A_PAGE = 6
PANELS_A_PICTURE = 12
MOST_ROWS = 10
# Colour, and a hatch that survives printing in grey.
VERDICT_LOOKS = {
    "sequential": ("#6c9fdc", ""),
    "weak": ("#f0b84f", "////"),
    "forbidden": ("#ef7b74", "xxxx"),
    "unspecified": ("#b9a0ea", "...."),
}
OTHER_LOOK = ("#dddddd", "")
HYBRID_COLOUR = "#e8590c"
# Below this share a finding has no bar to speak of, and its panel gets a log scale.
LEAST_LINEAR_SHARE = 0.02
ZEROS_A_PICTURE = 4


class BadInput(Exception):
    """The user can mend it; the message says how."""


@dataclass(frozen=True)
class Row:
    label: str
    count: int
    total: int
    kind: str  # a verdict, "control" or "rest"
    hybrid: bool = False
    asked: bool = False
    timed_out: bool = False


@dataclass(frozen=True)
class Panel:
    name: str
    caption: str
    failed: bool
    rows: list[Row]

    @property
    def dull(self) -> bool:
        return not any(row.count > 0 and (row.hybrid or row.kind in ("weak", "unspecified")) for row in self.rows)

    @property
    def guarded_zero(self) -> bool:
        """What it asks about never appeared, and did in its control."""
        return (not any(row.asked and row.count > 0 for row in self.rows)
                and any(row.kind == "control" and row.count > 0 for row in self.rows))

    @property
    def has_rare_finding(self) -> bool:
        return any(0 < row.count < LEAST_LINEAR_SHARE * row.total for row in self.rows
                   if row.asked or row.kind in ("forbidden", "control"))


def plain(text: str, limit: int) -> str:
    shown = "".join(character if character.isprintable() else " " for character in text)
    return shown if len(shown) <= limit else shown[:limit - 1] + "…"


def outcome_label(outcome: Any, order: Sequence[str]) -> str:
    state = outcome["state"]
    parts = [f"{thread} timed out" for thread in outcome.get("timed_out", [])]
    parts += [f"{name}={state[name]}" for name in dict.fromkeys([*order, *state]) if name in state]
    lines = textwrap.wrap(plain(" ".join(parts), 88), 44)
    return "\n".join([plain(outcome["words"], 44), *lines] if outcome.get("words") else lines)


def asked_words(test: Any) -> str:
    """The test's own name for its condition, which only its source has if no such outcome appeared."""
    condition = str(test.get("condition", ""))
    quantifier, _, formula = condition.partition(" ")
    named = re.search(f'"([^"]*)" {re.escape(formula)};', test.get("source", ""))
    return named[1] if named and quantifier != "forall" else condition


def rows_of(test: Any) -> list[Row]:
    total = int(test["iterations"])
    forall = test.get("condition", "").startswith("forall")
    rows = [Row(outcome_label(outcome, test.get("observed", [])), int(outcome["count"]), total, outcome["verdict"],
                outcome.get("hybrid", False),
                outcome.get("matches_condition", False) != forall and not outcome.get("timed_out"),
                bool(outcome.get("timed_out")))
            for outcome in test["outcomes"]]
    if sum(row.count for row in rows) != total or any(row.count < 0 for row in rows):
        raise ValueError(f"the counts of {test['name']!r} do not sum to its iterations")
    # What must not be cut comes first; then the rows that stay are put in order of count.
    commonest = sorted(rows, key=lambda row: -row.count)[:3]
    rows.sort(key=lambda row: (row.kind != "forbidden", row not in commonest, not row.asked, -row.count))
    rest = rows[MOST_ROWS:]
    rows = sorted(rows[:MOST_ROWS], key=lambda row: -row.count)
    if rest:
        rows.append(Row(f"{len(rest):,} more", sum(row.count for row in rest), total, "rest"))
    if not test.get("target", {}).get("count", 1) and not any(row.asked for row in rows):
        rows.append(Row(textwrap.fill(plain(asked_words(test), 88), 44), 0, total, "rest", asked=True))
    if control := test.get("control"):
        label = textwrap.fill(plain(f"control: {control.get('change', '')}", 88), 44)
        rows.append(Row(label, int(control["count"]), int(control["iterations"]), "control"))
    return rows


def panel_of(test: Any, results: Any) -> Panel:
    device = results["devices"][int(test["device"])]
    status = test["status"] if test.get("complete", True) or test["status"] == "fail" else "unfinished"
    if test.get("known_failure") is not None:
        status = {"fail": "known failure", "pass": "passed, though known to fail"}.get(status, status)
    if status == "pass" and test.get("target", {}).get("count", 0) > 0:
        status = "shown, which fails nothing"
    parts = [status, f"{int(test['iterations']):,} iterations", f"{device['kind'].upper()}: {device['name']}"]
    if len(results["devices"]) > 1:
        parts[-1] += f" #{test['device']}"
    if not results["complete"]:
        parts.insert(0, "INCOMPLETE RUN")
    return Panel(str(test["name"]), plain(" · ".join(parts), 110), status == "fail", rows_of(test))


def load_panels(path: Path) -> list[Panel]:
    try:
        results = json.loads(path.read_bytes())
        if not isinstance(results, dict) or results.get("schema") != SCHEMA:
            raise BadInput(f"{path}: not a {SCHEMA} file, as `dogcat run --json FILE` writes")
        return [panel_of(test, results) for test in results["tests"] if test["iterations"] > 0]
    except OSError as error:
        raise BadInput(f"cannot read {path}: {error.strerror}") from error
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError, OverflowError) as error:
        raise BadInput(f"{path}: malformed ({error}); `dogcat report {path}` says where") from error


def select(panels: list[Panel], patterns: Sequence[str]) -> list[Panel]:
    """Those that match, failures first, then those that show something besides sequential outcomes."""
    def matches(panel: Panel, pattern: str) -> bool:
        return panel.name == pattern or any(fnmatch.fnmatchcase(panel.name, pattern + end) for end in ("", "/*"))

    for pattern in patterns:
        if not any(matches(panel, pattern) for panel in panels):
            raise BadInput(f"no test that ran matches '{pattern}'")
    if not panels:
        raise BadInput("no test ran, so there is nothing to draw")
    chosen = [panel for panel in panels if not patterns or any(matches(panel, pattern) for pattern in patterns)]
    return sorted(chosen, key=lambda panel: (not panel.failed, panel.dull))


def picture_of(panels: list[Panel]) -> list[Panel]:
    """As many as fit, the suites taking turns. One test's panels stand together, and beside others of their height."""
    tests: dict[str, list[Panel]] = {}
    for panel in panels:
        tests.setdefault(panel.name, []).append(panel)
    turns: dict[str, Iterator[int]] = defaultdict(itertools.count)
    ranked = sorted(tests.values(),
                    key=lambda test: (not test[0].failed, test[0].dull, next(turns[test[0].name.rpartition("/")[0]])))
    first_zeros = {test[0].name.rpartition("/")[0]: test for test in reversed(ranked) if test[0].guarded_zero}
    zeros = list(first_zeros.values())[:ZEROS_A_PICTURE]
    ranked.sort(key=lambda test: (not test[0].failed, test not in zeros))
    chosen = [panel for test in ranked for panel in test][:PANELS_A_PICTURE]
    return sorted(chosen, key=lambda panel: (not tests[panel.name][0].failed, len(tests[panel.name][0].rows)))


def annotation(row: Row) -> str:
    share = 100 * row.count / max(row.total, 1)
    text = f"{row.count:,} ({share:.3g}%)" if row.count > 0 else "not seen"
    return text + ("\n★ hybrid" if row.hybrid else "")


def draw_panel(axes: Any, panel: Panel, depth: int) -> None:
    """`depth` is the number of rows to leave room for, so that neighbours' bars are equally thick."""
    logarithmic = panel.has_rare_finding
    for place, row in enumerate(panel.rows):
        colour, hatch = VERDICT_LOOKS.get(row.kind, OTHER_LOOK)
        if row.count > 0:
            stands_out = row.asked or row.hybrid or row.timed_out or row.kind in ("forbidden", "control")
            axes.barh(place, float(row.count) if logarithmic else 100 * row.count / row.total, height=0.6,
                      color=HYBRID_COLOUR if row.hybrid else colour, hatch=hatch, edgecolor="#333333", lw=0.6,
                      alpha=1 if stands_out else 0.3)
        axes.annotate(annotation(row), (1, place), xycoords=("axes fraction", "data"), xytext=(4, 0),
                      textcoords="offset points", va="center", fontsize=7.5)
    if logarithmic:
        decades = math.ceil(math.log10(max(10, *(row.total for row in panel.rows))))
        ticks = range(0, decades + 1, 1 + decades // 8)
        axes.set(xscale="log", xlim=(0.4, 10.0**decades), xlabel="count, log scale")
        axes.set_xticks([10.0**decade for decade in ticks], [f"1e{decade}" if decade else "1" for decade in ticks])
    else:
        axes.set(xlim=(0, 100), xlabel="% of iterations")
    axes.set(ylim=(depth - 0.4, -0.6), axisbelow=True)
    axes.set_yticks(range(len(panel.rows)), [row.label for row in panel.rows], fontsize=7, family="monospace")
    for label, row in zip(axes.get_yticklabels(), panel.rows):
        label.set_fontweight("bold" if row.asked else "normal")
    axes.minorticks_off()
    axes.grid(axis="x", color="#e4e4e4")
    axes.spines[["top", "right"]].set_visible(False)
    axes.set_title(f"{plain(panel.name, 80)}\n{panel.caption}", fontsize=8.5, color="#b3201a" if panel.failed else "k")


def draw_page(panels: Sequence[Panel]) -> Any:
    from matplotlib.figure import Figure
    from matplotlib.patches import Patch

    columns = min(len(panels), 2)
    lines = [panels[first:first + columns] for first in range(0, len(panels), columns)]
    depths = [max(len(panel.rows) for panel in line) for line in lines]
    figure = Figure(figsize=(8 * columns, 0.4 * sum(depths) + 1.0 * len(lines) + 0.5), layout="constrained")
    grid = figure.add_gridspec(len(lines), columns, height_ratios=depths)
    for index, panel in enumerate(panels):
        draw_panel(figure.add_subplot(grid[index]), panel, depths[index // columns])
    key = [Patch(facecolor=colour, hatch=hatch, edgecolor="#333333", label=verdict)
           for verdict, (colour, hatch) in VERDICT_LOOKS.items()]
    key.append(Patch(facecolor=HYBRID_COLOUR, edgecolor="#333333", label="torn"))
    key.append(Patch(visible=False, label="bold and solid: what the test asks about"))
    figure.legend(handles=key, loc="lower center", ncol=len(key), frameon=False)
    strip = 0.4 / figure.get_figheight()
    figure.get_layout_engine().set(rect=(0, strip, 1, 1 - strip))
    return figure


def save(panels: list[Panel], output: Path) -> None:
    import matplotlib
    from matplotlib.backends.backend_pdf import PdfPages

    # A dollar sign in a test's name is no formula.
    matplotlib.rcParams.update({"text.parse_math": False, "text.usetex": False, "font.size": 8, "pdf.fonttype": 42})
    warnings.filterwarnings("ignore", message="Glyph .* missing")
    if output.suffix.lower() == ".pdf":
        with PdfPages(output) as pages:
            for first in range(0, len(panels), PANELS_A_PAGE):
                pages.savefig(draw_page(panels[first:first + PANELS_A_PAGE]))
        return
    draw_page(picture_of(panels)).savefig(output, format="png", dpi=110)
    if len(panels) > PANELS_A_PICTURE:
        print(f"drew {PANELS_A_PICTURE} of {len(panels)} tests: choose with --test, or write a PDF", file=sys.stderr)


def main(argv: Optional[Sequence[str]] = None) -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", nargs="+", type=Path, help="files from `dogcat run --json`")
    parser.add_argument("-o", "--output", type=Path, metavar="FILE",
                        help=f"a .png of up to {PANELS_A_PICTURE} tests, or a .pdf of all (default: RESULTS.png)")
    parser.add_argument("--test", action="append", default=[], metavar="GLOB", help="a name, suite or glob to draw")
    arguments = parser.parse_args(argv)
    try:
        panels = select([panel for path in arguments.results for panel in load_panels(path)], arguments.test)
        output = arguments.output or arguments.results[0].with_suffix(".png")
        if output.suffix.lower() not in (".png", ".pdf"):
            raise BadInput(f"{output}: the output must end in .png or .pdf")
        save(panels, output)
    except (BadInput, OSError) as error:
        print(f"plot.py: error: {error}", file=sys.stderr)
        return 2
    except ModuleNotFoundError as error:
        print(f"plot.py: error: {sys.executable} lacks {error.name}; on Debian, install python3-matplotlib and use "
              "/usr/bin/python3", file=sys.stderr)
        return 3
    print(f"wrote {output}", file=sys.stderr)
    return 0


if __name__ == "__main__":
    sys.exit(main())
