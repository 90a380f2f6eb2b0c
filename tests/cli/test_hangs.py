"""A hang is a finding, and barriers keep their meaning: on the CPU and on a GPU.

Every wait here is bounded by the engine, so none of these can hang a card.
"""

from support import CliTest, needs_gpu

TWO_BLOCKS = "P0@cta 0 | P1@cta 1 ;"
ONE_BLOCK = "P0@cta 0 | P1@cta 0 ;"
AWAIT_FLAG = "W: ; ld.relaxed.gpu r0, flag ; beq r0, 0, W"


def table(places, *columns, init="", condition="forall (P0:r0 == 1)"):
    """Each column is one thread's instructions, separated by ' ; '."""
    cells = [column.split(" ; ") for column in columns]
    rows = (" | ".join(cell[row] if row < len(cell) else "" for cell in cells) + " ;"
            for row in range(max(map(len, cells))))
    return "\n".join([f"PTX t {{ {init} }}", places, *rows, condition])


LOCK = "L: ; atom.acquire.gpu.cas r0, m, 0, 1 ; bne r0, 0, L ; red.relaxed.gpu.add c, 1"
DEADLOCK = table(TWO_BLOCKS, LOCK + " ; st.release.gpu m, 0", LOCK, condition="forall (c == 2)")
TRY_LOCK = "L: ; atom.acquire.gpu.cas r0, m, 0, 1 ; bne r0, 0, L ; bar.sync 0 ; bar.sync 0 ; st.release.gpu m, 0"
IN_LOCK = "bar.sync 0 ; ld.weak r1, c ; add r1, r1, 1 ; st.weak c, r1 ; bar.sync 0"

HANGS = [
    ("a lock that is never freed", table(TWO_BLOCKS, LOCK, "st.weak x, 1", init="m = 1;"), ["P0"]),
    ("the partner of a stuck thread waits at a barrier",
     table(ONE_BLOCK, AWAIT_FLAG + " ; bar.sync 0", "bar.sync 0 ; st.relaxed.gpu flag, 1"), None),
    ("in one warp, on shared memory",
     table("P0@cta 0,warp 0 | P1@cta 0,warp 0 ;", AWAIT_FLAG, "st.weak x, 1", init="shared flag = 0;"), ["P0"]),
    ("barriers in opposite orders",
     table(ONE_BLOCK, "bar.sync 0 ; bar.sync 1 ; mov r0, 1", "bar.sync 1 ; bar.sync 0"), ["P0", "P1"]),
    ("one thread takes a barrier once more than the other",
     table(ONE_BLOCK, "bar.sync 0 ; bar.sync 0 ; mov r0, 1", "bar.sync 0"), ["P0"]),
]

PHASES = ("L: ; add r1, r1, 1 ; st.weak {0}, r1 ; bar.sync 0 ; ld.weak r2, {1} ; add r0, r0, r2 ; bar.sync 0 ; "
          "blt r1, 4, L")
BARRIERS = [
    ("one barrier, twice",
     table(ONE_BLOCK, "bar.sync 0 ; ld.weak r0, t ; bar.sync 0",
           "st.weak t, 1 ; bar.sync 0 ; bar.sync 0 ; st.weak t, 2", init="shared u32 t = 0;")),
    ("in a loop", table(ONE_BLOCK, PHASES.format("a", "b"), PHASES.format("b", "a"), init="shared a = 0; b = 0;",
                        condition="forall (P0:r0 == 10 /\\ P1:r0 == 10)")),
    ("on either side of a branch",
     table(ONE_BLOCK, "ld.relaxed.cta r1, x ; beq r1, 0, OTHER ; bar.sync 0 ; goto END ; OTHER: ; bar.sync 0 ; END: ; "
           "ld.weak r0, t", "st.relaxed.cta x, 1 ; st.weak t, 1 ; bar.sync 0")),
    ("a producer arrives twice without waiting",
     table(ONE_BLOCK, "bar.sync 0 ; bar.sync 0 ; ld.weak r0, t", "bar.cta.arrive 0 ; st.weak t, 1 ; bar.cta.arrive 0")),
    ("within a warp",
     table("P0@cta 0,warp 0 | P1@cta 0,warp 0 ;", "bar.sync 0 ; ld.weak r0, t", "st.weak t, 1 ; bar.sync 0")),
]


class Waits(CliTest):
    def run_text(self, text, device, *arguments, status=0):
        limit = arguments or (("--iterations", 20) if device == "cpu" else ("--time", "100ms"))
        self.dogcat("run", self.write("t.litmus", text), "--device", device, "--json", "out.json", *limit,
                    status=status)
        test, = self.read_json("out.json")["tests"]
        self.assertEqual(sum(outcome["count"] for outcome in test["outcomes"]), test["iterations"])
        return test

    def check_hangs(self, rows, device):
        for why, text, threads in rows:
            with self.subTest(why):
                test = self.run_text(text, device, status=1)
                self.assertEqual(test["failure"], "hang")
                # A thread that polls a barrier's flags times out too, and one at the hardware's barrier does not.
                self.assertIn(test["hang"]["threads"], [threads] if threads else [["P0"], ["P0", "P1"]])

    def check_deadlock(self, device):
        """It hangs only where P1 wins the lock, which on a busy CPU may not happen in one short run."""
        for seed in range(1, 21):
            test = self.run_text(DEADLOCK, device, "--time", "200ms", "--seed", seed, status=None)
            if test["status"] == "fail":
                break
        self.assertEqual((test.get("failure"), test.get("hang", {}).get("threads")), ("hang", ["P0"]))

    def check_barriers(self, device):
        for why, text in BARRIERS:
            with self.subTest(why):
                test = self.run_text(text, device)
                finished = [outcome for outcome in test["outcomes"] if "timed_out" not in outcome]
                self.assertEqual([outcome["matches_condition"] for outcome in finished], [True])


class CpuWaits(Waits):
    def test_a_hang_fails(self):
        self.check_hangs(HANGS, "cpu")
        self.check_deadlock("cpu")

    def test_barriers_keep_their_meaning(self):
        self.check_barriers("cpu")

    def test_a_test_about_hangs_reports_one_and_passes(self):
        text = table(TWO_BLOCKS, AWAIT_FLAG, "st.weak x, 1", init="flag = 0;")
        failed = self.run_text(text, "cpu", status=1)
        allowed = self.run_text(text.replace("{", "{ @about hangs;"), "cpu")
        self.assertEqual((allowed["status"], allowed["hang"]["threads"]), ("pass", ["P0"]))
        self.assertEqual((allowed["hash"], allowed["iterations"]), (failed["hash"], 20))
        self.assertIn("a confirmed hang", self.dogcat("report", "out.json", "--markdown", "-").stdout)


BODY_WAIT = "{ if (!dogcat::spin_until([&] { return *(volatile unsigned*)&flag != 0; })) return; r0 = 1; }"
BODIES = "PTX t {{ u32 flag = 0; u32 P0:r0 = 0; }} P0@cta 0 {} P1@cta 1 {{ {} }} forall (P0:r0 == 1)"
SET_FLAG = "st.relaxed.gpu flag, 1"
WITH_HOST = "P0@{} | P1@{} ;"


@needs_gpu
class GpuWaits(Waits):
    def test_a_hang_fails(self):
        self.check_hangs(HANGS, "0")
        self.check_deadlock("0")

    def test_a_flag_that_the_gpu_never_shows_is_a_hang(self):
        in_host = {"init": "host flag = 0; host x = 0;"}
        system_wait = AWAIT_FLAG.replace(".gpu", ".sys")
        self.check_hangs([
            ("a stale line in L1", table(TWO_BLOCKS, AWAIT_FLAG.replace(".gpu", ".cta"), SET_FLAG), ["P0"]),
            ("a load hoisted out of its loop",
             table(TWO_BLOCKS, AWAIT_FLAG.replace("relaxed.gpu", "weak"), "st.weak flag, 1", init="@spelling cuda;"),
             ["P0"]),
            ("and the loop then folded away",
             table(TWO_BLOCKS, AWAIT_FLAG.replace("relaxed.gpu", "weak") + " ; ld.weak r1, x", "st.weak flag, 1",
                   init="@spelling cuda; @about compiler;"), ["P0"]),
            ("likewise in a C++ body", BODIES.format(BODY_WAIT.replace("*(volatile unsigned*)&", ""), ""), ["P0"]),
            ("in a C++ body", BODIES.format(BODY_WAIT, ""), ["P0"]),
            ("on the host", table(WITH_HOST.format("host", "cta 0"), system_wait, "st.weak x, 1", **in_host), ["P0"]),
            ("for the host", table(WITH_HOST.format("cta 0", "host"), system_wait, "st.weak x, 1", **in_host), ["P0"]),
        ], "0")

    def test_instances_that_share_a_hardware_barrier_make_no_hang(self):
        test = self.run_text(table("P0@cta 0 | P1@cta 0 | P2@cta 1 | P3@cta 1 ;", TRY_LOCK, IN_LOCK, TRY_LOCK, IN_LOCK,
                                   condition="forall (c == 2)"), "0")
        self.assertNotIn("hang", test)

    def test_barriers_keep_their_meaning(self):
        self.check_barriers("0")
