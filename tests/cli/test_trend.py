"""trend: steps and drifts over a history of builds."""
import csv
import io
import random

from gate_test_case import GATE, JOB_ROW, GateTestCase, build_session


class TrendTest(GateTestCase):
    def write_history(self, factors, noise=0.02):
        """One recording per factor on the job's time; the job is absent where that is 0."""
        generator, paths = random.Random(1), []
        for index, factor in enumerate(factors):
            speed = generator.uniform(1 - noise, 1 + noise)
            session = build_session(32, job_us=1000 * factor, get_speed=lambda _: speed)
            paths.append(self.write_file(session, f"{index:02}.kuitrace").name)
        return paths

    def list_changes(self, paths, *flags, status=0):
        changes = self.run_json("trend", *paths, *GATE, *flags, status=status)["changes"]
        return [
            (change["what"], change["kind"], change["build_index"], change["status"])
            for change in changes
        ]

    def test_flat_history_has_no_change(self):
        paths = self.write_history([1] * 12)
        self.assertEqual(self.list_changes(paths), [])
        self.assertTrue(self.run_text("trend", *paths).startswith("No change: "))
        self.assertRegex(self.run_text("trend", *paths, "--all"), "\nframe work avg +[▁▂▃]{12} ")

    def test_step_is_located_in_every_format(self):
        paths = self.write_history([1] * 7 + [1.3] * 5)
        self.assertEqual(self.list_changes(paths, status=1), [(JOB_ROW, "step", 7, "regressed")])
        self.assertRegex(
            self.run_text("trend", *paths),
            r"frame +[▁▂]{7}[▇█]{5} .* step at 07.kuitrace +regressed\n",
        )
        self.assertTrue(self.run_text("trend", *paths, "--format", "markdown").startswith("### ❌ "))
        (row,) = csv.DictReader(io.StringIO(self.run_text("trend", *paths, "--format", "csv")))
        self.assertEqual(row["build"], "07.kuitrace")
        self.assertAlmostEqual(float(row["percent"]), 30, delta=3)
        self.assertEqual(self.list_changes(paths, "--ignore", "span decode *"), [])

    def test_drift_below_the_threshold_per_build_is_found(self):
        paths = self.write_history([1.025 ** max(0, index - 7) for index in range(24)], noise=0.003)
        self.assertEqual(self.list_changes(paths, status=1), [(JOB_ROW, "drift", 8, "regressed")])

    def test_step_at_the_newest_build_fails(self):
        self.assertEqual(
            self.list_changes(self.write_history([1] * 11 + [1.3]), status=1),
            [(JOB_ROW, "step", 11, "regressed")],
        )

    def write_fixed_burn_history(self, burn_us, build_us):
        """Build 6 removes a burn, and changes the other frames from 2000 to `build_us`."""
        return [
            self.write_runs(f"{index:02}", 3, index, 0.01, **options)
            for index, options in enumerate(
                [{"burn_frame_count": 200, "burn_us": burn_us}] * 6 + [{"build_us": build_us}] * 5
            )
        ]

    def test_fixed_burn_passes(self):
        changes = self.list_changes(self.write_fixed_burn_history(100, 2000))
        self.assertIn(("frame work avg", "step", 6, "not counted"), changes)

    def test_fixed_burn_hides_no_regression(self):
        changes = self.list_changes(self.write_fixed_burn_history(100, 3000), status=1)
        self.assertIn(("frame work avg", "step", 6, "regressed"), changes)

    def test_fixed_costly_burn_hides_no_regression(self):
        paths = self.write_fixed_burn_history(7000, 3000)
        self.assertIn(
            ("frame work avg", "step", 6, "regressed"), self.list_changes(paths, status=1)
        )
        self.assertRegex(self.run_text("trend", *paths), r"work avg .* regressed \(outside burns\)")

    def test_scenario_missing_from_the_newest_build_is_an_error(self):
        for build in "abcd":
            (self.directory / build / "run").mkdir(parents=True)
            for scenario in ("open", "type", "scroll")[: 3 if build < "c" else 2]:
                self.write_file(build_session(), f"{build}/run/{scenario}.kuitrace")
        message = self.run_expecting_error("trend", *"abc", *GATE, status=3)
        self.assertIn("c: no file for the scenario 'scroll'", message)
        self.assertEqual(self.list_changes("abc", "--ignore", "scroll: *"), [])
        self.assertEqual(self.list_changes("abcd"), [])

    def test_reverted_step_passes(self):
        changes = self.list_changes(self.write_history([1] * 6 + [1.5] * 5 + [1] * 5))
        self.assertCountEqual(
            changes, [(JOB_ROW, "step", 6, "reverted"), (JOB_ROW, "step", 11, "improved")]
        )

    def test_absent_metric_is_not_zero(self):
        paths = self.write_history([0] * 4 + [1] * 4 + [0] * 2 + [1] * 4 + [0])
        self.assertEqual(self.list_changes(paths), [])
        series = {
            row["what"]: row["values"] for row in self.run_json("trend", *paths, "--all")["series"]
        }
        self.assertEqual(
            [value is None for value in series[JOB_ROW][7:11]], [False, True, True, False]
        )
        self.assertIn(
            "no finite value",
            self.run_expecting_error("trend", *paths, "--count", "span decode *", status=3),
        )

    def test_new_span_is_named(self):
        text = self.run_text("trend", *self.write_history([0, 0, 1, 1]))
        self.assertRegex(text, "\nNew since the oldest build: span decode ")

    def test_new_function_is_a_step(self):
        weights = [
            {"draw": 500 + i, "copy": 500 * (i > 2), "idle": 500 * (i < 3)} for i in range(6)
        ]
        self.write_profiles("history", weights)
        changes = self.list_changes([f"history/{i}.folded" for i in range(6)], status=1)
        self.assertEqual(changes[0], ("function copy self", "step", 3, "regressed"))

    def test_newest_build_that_stopped_early_is_exit_3(self):
        paths = *self.write_history([1, 1]), self.write_file(build_session(15))
        self.assertIn("stopped early", self.run_expecting_error("trend", *paths, status=3))

    def test_baselines_give_the_changes_of_their_runs(self):
        directories = [
            self.write_runs(f"{index}", 3, seed=index, job_us=1000 + 400 * (index > 3))
            for index in range(8)
        ]
        for directory in directories:
            self.run_tool("baseline", directory, "-o", f"{directory}.json")
        expected = self.run_text("trend", *directories, "--json")
        self.assertIn('"build_index":4', expected)
        self.assertEqual(
            self.run_text("trend", *(f"{name}.json" for name in directories), "--json").replace(
                ".json", ""
            ),
            expected,
        )

    def test_unusable_history_is_exit_3(self):
        paths = self.write_history([1, 1])
        for other, cause in (
            (b"main;draw 5\n", "cannot be compared"),
            (bytes(build_session())[:-1], "cut off"),
        ):
            self.assertIn(
                cause, self.run_expecting_error("trend", *paths, self.write_file(other), status=3)
            )
        self.run_expecting_error("trend", *paths, "--frame-count", "10,35", status=2)
        self.assertIn("from 2 builds", self.run_expecting_error("trend", paths[0], status=3))
