"""The HTML report in headless Chromium."""

import html
import json
import os
import re
import subprocess
import unittest

from result_files import ResultFileTest, entry, hostile_results, outcome, results
from support import REPOSITORY, find_chromium

CHROMIUM = find_chromium()
FLAGS = ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking",
         "--disable-component-update", "--disable-sync", "--dump-dom", "--virtual-time-budget=20000",
         "--window-size=1200,700"] + ["--no-sandbox"] * (os.geteuid() == 0)
REFERENCE = REPOSITORY / "results/reference/h100-core.json"
DRIVER = """<script>
const all = (selector) => [...document.querySelectorAll(selector)];
const shown = () => all(".test").filter((test) => test.offsetHeight > 0).map((test) => test.id);
function choose(id, value) {
  const control = document.getElementById(id);
  control.value = value;
  control.dispatchEvent(new Event("input", {bubbles: true}));
  return shown();
}
function open(id) {
  const test = document.getElementById(id);
  test.open = true;
  test.dispatchEvent(new Event("toggle"));
}
const texts = (selector) => all(selector).map((element) => element.textContent.trim());
const inView = (element) => Math.abs(element.getBoundingClientRect().top - innerHeight / 2) < innerHeight / 2;
const navigate = (act) => new Promise((done) => {
  addEventListener("hashchange", () => setTimeout(done, 200), {once: true});
  act();
});
addEventListener("load", () => setTimeout(async () => { document.body.dataset.answer = JSON.stringify([%s]); }));
</script></body>"""


@unittest.skipUnless(CHROMIUM, "needs Chromium")
class Page(ResultFileTest):
    def evaluate(self, files, *expressions):
        """The values of JavaScript expressions, in order, in the report of these files."""
        page = self.dogcat("report", *files, "--html", "-", status=None).stdout
        path = self.write("page.html", page.replace("</body>", DRIVER % ", ".join(expressions)))
        dom = subprocess.run([CHROMIUM, *FLAGS, f"--user-data-dir={self.folder / 'profile'}", path.as_uri()],
                             capture_output=True, encoding="utf-8", timeout=300, check=True).stdout
        return json.loads(html.unescape(re.search(r'data-answer="([^"]*)"', dom)[1]))

    def test_failures_come_first_and_filters_narrow_the_list(self):
        self.save("a.json", results(entry("MP"), entry("SB", description="Store Buffering"), entry("LB")))
        self.save("b.json", results(entry("MP"), entry("LB", "fail"), card="GPU-b"))
        steps = {"all('h1')[0].textContent": "✕ FAIL: 1 failed, 4 passed",
                 "all('.problem')[0].textContent.includes('GPU-b')": True,
                 "shown()": ["test-LB", "test-MP", "test-SB"],
                 "(open('test-MP'), all('#test-MP svg').length)": 2,
                 "choose('outcome', 'differs')": ["test-LB"],
                 "(choose('outcome', ''), choose('status', 'fail'))": ["test-LB"],
                 "(choose('status', ''), choose('search', 'buffering STORE'))": ["test-SB"],
                 "(all('.problem a')[0].click(), all('#test-LB[open]:not([hidden]) svg').length)": 2}
        self.check(["a.json", "b.json"], steps)

    def test_a_failure_is_not_lost_among_the_passes_of_its_matrix_cell(self):
        params = {"access": "plain", "width": "64"}
        torn = outcome(0, 1, "forbidden", hybrid=True)
        self.save("r.json", results(entry("tearing/a", params=params),
                                    entry("tearing/a", "fail", hash="b", params=params, outcomes=[torn])))
        self.assertEqual(self.evaluate(["r.json"], "all('.matrix a').map((cell) => [cell.className, cell.hash])"),
                         [[["fail", "#test-tearing_a~2"]]])

    def check(self, files, steps):
        self.maxDiff = None
        self.assertEqual(dict(zip(steps, self.evaluate(files, *steps))), steps)

    def test_the_page_answers_in_a_cuda_programmers_words(self):
        torn, stale = "test-tearing_split-write-64-halves-global", "test-flags_spin-volatile-none-plain-cached"
        cell = "all('#tearing a[title^=\"tearing/read-write-32-%s\"]')[0]"
        self.check([REFERENCE], {
            f"(open('{torn}'), [...new Set(texts('#{torn} .byte text:last-child'))].sort())": ["cat", "dog"],
            f"texts('#{torn} .state').includes('P1:r0=0x' + texts('#{torn} .byte rect + text').slice(0, 8).join(''))":
                True,
            "texts('#tearing a[title^=\"tearing/split\"] .writers').every((text) => /cat.*dog|dog.*cat/.test(text))":
                True,
            f"[{cell % 'plain'}.className, {cell % 'volatile'}.className]": ["unpromised", "pass"],
            f"texts('#{stale} .badge')": ["◆ unsafe"],
            f"texts('#{stale} .cure')[0].includes('__threadfence()')": True,
            f"texts('#{stale} .cure a')": ["flags/spin-volatile-both-plain-cached"],
            "texts('#atomics .answer').some((text) => text.includes('101, after the add'))": True,
            "all('#flags tr').find((row) => row.cells[0].textContent == 'fences, two blocks').cells[2]"
            ".firstChild.className": "pass",
            "['atomicAdd', 'atomicCAS', 'float4', 'double', 'unaligned', '64 bits']"
            ".filter((words) => choose('search', words).length == 0)": []})

    def test_the_findings_head_the_page_and_lead_to_their_tests(self):
        self.check([REFERENCE], {
            "texts('header + .findings .topic > b').slice(0, 4)": ["Tearing", "Atomics", "Flags", "Adding zero"],
            "texts('.findings code').includes('__threadfence()')": True,
            "(await navigate(() => all('.topic .seen')[0].click()), texts('.test[open] .byte text').includes('cat'))":
                True})

    def test_a_kernels_findings_stand_at_their_lines(self):
        self.skip_without("compiler")
        self.write("k.cu", "__global__ void k(int* a) {\n  if (blockIdx.x < 1) a[0] = 1;  // <b>\n  a[1] = 0;\n}\n")
        self.write("k.litmus", 'PTX k { s32 a[2]; } source "k.cu" launch k<<<2, 1>>>(a)')
        self.dogcat("run", "k.litmus", "--device", "cpu", "--json", "r.json", status=1, env={"DOGCAT_NVCC": "none"})
        (self.folder / "k.cu").unlink()
        self.check(["r.json"], {"texts('.problem .line.fail > :not(p)')": ["3", "a[1] = 0;"],
                                "texts('.problem .line.fail p')[0].startsWith('error: data race on a[1]')": True,
                                "texts('.problem .line code')[1].endsWith('// <b>')": True})

    def test_links_the_address_and_back(self):
        self.check([REFERENCE], {
            "(window.cell = all('#flags a')[0], cell.scrollIntoView(), await navigate(() => cell.click()),"
            " [inView(cell), inView(all('.test[open]')[0])])": [False, True],
            "(await navigate(() => history.back()), inView(cell))": True,
            "(all('.test > summary')[3].click(), location.hash == '#' + all('.test')[3].id)": True,
            "(await navigate(() => location.hash = '#test-classic/2%2B2W-relaxed-gpu-two_blocks'),"
            " inView(all('[id^=\"test-classic_2+2W-relaxed\"][open]')[0]))": True,
            "(scrollTo(0, 1e6), choose('search', 'a'), inView(all('.test')[0]) &&"
            " all('.test')[0].getBoundingClientRect().top >= all('#filters')[0].getBoundingClientRect().bottom)": True})

    def test_two_devices_show_their_timeouts_and_a_failure_its_command(self):
        def card(name, timeouts, *others):
            outcomes = [outcome(1, 1000 - timeouts), outcome(2, timeouts, timed_out=["P1"], words="flag never seen")]
            return self.save(name, results(entry("spin", outcomes=outcomes), *others, card=name,
                                           command=["dogcat", "run", "-D", "A=1 2"]))
        failure = entry("bad", "fail", file="my tests/it's.litmus", params={"width": "64"})
        self.check([card("a.json", 827, failure), card("b.json", 1)], {
            "texts('#test-spin .finding')": ["(P1:r10 == 0): 0% | 0%; flag never seen: 82.7% | 0.1%"],
            "choose('outcome', 'differs')": ["test-spin"],
            "texts('.problem code')": ["dogcat run 'my tests/it'\\''s.litmus' --set width=64 -D 'A=1 2'"]})

    def test_hostile_text_runs_nothing_and_the_page_loads_nothing(self):
        title, scripts, requests, name = self.evaluate(
            [self.save("r.json", hostile_results())], "(shown().forEach(open), document.title)", "all('script').length",
            "all('[src], link, [href]:not([href^=\"#\"])').length", "all('.test .name')[0].textContent")
        self.assertEqual((title, scripts, requests), ("dogcat FAIL: 3 failed", 2, 0))
        self.assertIn("<script>document.title='owned'</script>", name)
