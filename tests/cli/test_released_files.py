"""Files that dogcat 0.1.0 wrote, kept in released/, still open whole."""

import json
import shutil

import samples
from samples import ON_CPU
from support import REPOSITORY, CliTest


class ReleasedFiles(CliTest):
    def setUp(self):
        super().setUp()
        shutil.copytree(REPOSITORY / "tests/cli/released", self.folder, dirs_exist_ok=True)

    def test_results_lose_no_field_and_an_old_replay_is_known_by_its_command(self):
        for name, status, replayed in [("replay.json", 1, True), ("merged.json", 0, False)]:
            again = json.loads(self.dogcat("merge", name, "--json", "-", status=status).stdout)
            released = self.read_json(name)
            self.assertEqual(again["devices"], released["devices"])
            for old, new in zip(released["tests"], again["tests"], strict=True):
                self.assertEqual({field: new[field] for field in old}, old)
                self.assertEqual(new["replayed"], replayed)

    def test_todays_run_is_compared_with_them_and_adds_to_their_selection(self):
        files = [self.write(f"{make.__name__}.litmus", make()).name
                 for make in (samples.passing, samples.failing, samples.skipped)]
        self.dogcat("run", *files, *ON_CPU, "--iterations", "1k", "--replay", "replay.json", "--json", "now.json",
                    status=1)
        self.assertIn("2 tests compared", self.dogcat("diff", "replay.json", "now.json", "--strict").stdout)
        old, new = (self.read_json(name)["runs"][0]["selection"] for name in ("replay.json", "now.json"))
        self.assertEqual(new, old)

    def test_a_profile_gives_the_settings_of_the_results_that_it_was_made_from(self):
        self.dogcat("profile", "merged.json", "--json", "again.json")
        released, again = (self.dogcat("export", "classic/MP-relaxed-gpu-two_blocks", "--profile", name)
                           for name in ("profile.json", "again.json"))
        self.assertNotIn("untuned", released.stderr)
        self.assertEqual(released.stdout, again.stdout)
