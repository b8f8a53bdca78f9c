"""baseline: stored metrics that replace their runs."""
import json

from cli_test_case import ROOT, get_fixture_path
from gate_test_case import GATE, GateTestCase, build_session

SAMPLE = ROOT / "testdata/baseline/editor-v1.json"


class BaselineTest(GateTestCase):
    def assert_same_results(self, runs, *args):
        """Checks the command `args`, in which RUNS stands for `runs` and then for its baseline."""
        self.run_tool("baseline", runs, "-o", "baseline.json")
        expected, actual = (
            self.run_text(*(path if arg == "RUNS" else arg for arg in args))
            for path in (runs, "baseline.json")
        )
        self.assertEqual(actual, expected)

    def test_baseline_of_runs_gives_identical_results(self):
        before = self.write_runs("before", burn_frame_count=40)
        after = self.write_runs("after", seed=2, job_us=1300)
        self.assert_same_results(before, "diff", "RUNS", after, "--json")
        self.assert_same_results(before, "diff", after, "RUNS", "--all")
        self.assert_same_results(before, "check", "RUNS", "--max", "*=1s", "--json")

    def test_baseline_of_one_file_gives_identical_results(self):
        before, after = get_fixture_path("editor"), get_fixture_path("editor-slower")
        for flags in ((), ("--json",), ("--strict", "--json")):
            self.assert_same_results(before, "diff", "RUNS", after, *flags)

    def test_baseline_of_profiles_gives_identical_results(self):
        before = self.write_profiles("before", [{"draw": 4000.5 + i} for i in range(5)])
        after = self.write_profiles("after", [{"draw": 6000 + i} for i in range(5)])
        self.assert_same_results(before, "diff", "RUNS", after, "--json")

    def test_stored_version_1_is_still_read(self):
        for path, status in (("editor", 0), ("editor-slower", 1)):
            self.run_tool("diff", SAMPLE, get_fixture_path(path), *GATE, "--strict", status=status)

    def test_reformatted_or_extended_baseline_is_read(self):
        baseline = json.loads(SAMPLE.read_text())
        baseline["metrics"]["gauge"][0] = "a later metric"
        baseline["comment"] = ["an unknown member"]
        content = json.dumps(baseline, indent=2, sort_keys=True).replace("\n", "\r\n").encode()
        self.run_tool("diff", "-", get_fixture_path("editor"), *GATE, input=content)

    def test_newer_or_damaged_baseline_is_rejected(self):
        text = SAMPLE.read_text()
        for content, cause in (
            (text.replace('baseline":1', 'baseline":2'), "version 2 is newer"),
            (text[: len(text) // 2], "damaged"),
            (text + "x", "damaged"),
            (text.replace('"kind":"frames"', '"kind":"profile"'), "damaged"),
            (text.replace('"",[240,', '"",['), "damaged"),
            (text.replace('"",[240,', '"",[-240,'), "damaged"),
            ('{"kui_trace_baseline":1}', "damaged"),
        ):
            self.write_file(content.encode(), "bad.json")
            self.assertRegex(
                self.run_expecting_error("diff", "bad.json", SAMPLE, status=3),
                f"bad.json: .*{cause}",
            )

    def test_baseline_with_other_settings_is_rejected(self):
        runs = self.write_runs("runs")
        self.run_tool("baseline", runs, "--warmup", "5", "-o", "baseline.json")
        self.run_tool("diff", "baseline.json", runs, "--warmup", "5")
        for flags in ((), ("--warmup", "6")):
            self.assertIn(
                "same options",
                self.run_expecting_error("diff", "baseline.json", runs, *flags, status=3),
            )

    def test_baseline_accepts_the_options_of_its_runs(self):
        runs, flags = self.write_runs("runs"), ("--from", "kuitrace", "--track", "*")
        self.run_tool("baseline", runs, *flags, "--track", "m*", "-o", "baseline.json")
        self.run_tool("diff", "baseline.json", runs, "--track", "m*", *flags)

    def test_baseline_replaces_no_run_and_stores_no_unusable_one(self):
        path = self.write_file(b"main;draw 5\n", "in.folded")
        self.run_expecting_error("baseline", path, "-o", path, status=2)
        self.assertEqual(path.read_bytes(), b"main;draw 5\n")
        self.run_expecting_error(
            "baseline", self.write_file(bytes(build_session())[:-1]), "-o", "out.json", status=3
        )
        self.assertFalse((self.directory / "out.json").exists())

    def test_other_commands_explain_a_baseline(self):
        self.assertIn("diff, check or trend", self.run_expecting_error("stats", SAMPLE))
