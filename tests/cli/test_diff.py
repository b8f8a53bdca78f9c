"""diff as a gate: two files, several runs, scenarios, traces and profiles."""
import gzip
import json
import math
import re
import shutil

from cli_test_case import get_fixture_path
from gate_test_case import GATE, JOB_ROW, GateTestCase, build_session
from recording_builder import KUI, RecordingBuilder, encode_string, encode_varints


def build_animation(work_us, duration_us=2_000_000):
    """An animation of fixed length at 120 Hz, so slower frames mean fewer frames."""
    recording, now_us, number = RecordingBuilder(), 0, 0
    while now_us < duration_us:
        recording.begin(now_us, number := number + 1)
        recording.span("emit", now_us, work_us, origin=KUI)
        recording.end(now_us + work_us, number)
        wait_us = -work_us % 8333
        recording.present(now_us := now_us + work_us + wait_us, number, 0, wait_us)
    return recording


def build_trace(parse_us, tiny_us=1.5):
    events = []
    for index in range(50):
        for name, offset_us, duration_us in (("parse", 0, parse_us), ("tiny", 9000, tiny_us)):
            start_us = index * 10_000 + offset_us
            events.append(dict(ph="X", name=name, pid=1, tid=1, ts=start_us, dur=duration_us))
    return json.dumps(events).encode()


def get_burst_speed(index):
    """Interference that adds 60% to a third of the frames."""
    return 1.6 if 20 <= index < 60 else 1.0


class TwoFilesTest(GateTestCase):
    def compare(self, before, after, *flags):
        return self.list_regressions(
            self.write_file(before, "a"), self.write_file(after, "b"), *flags
        )

    def test_original_rule_counts_only_rows_above_the_floor(self):
        paths = get_fixture_path("editor"), get_fixture_path("editor-slower")
        process = self.run_tool("diff", *paths, "--fail-over=0.5x", "--exact", status=1)
        self.assertEqual(process.stderr, b"kui-trace: +111.4% is over the 50.0% allowed\n")
        self.assertEqual(self.compare(build_session(), build_session(job_us=3000)), [])
        self.assertEqual(
            self.compare(build_session(job_us=50), build_session(job_us=56)), [JOB_ROW]
        )

    def test_threshold_between_1x_and_2x_is_ambiguous(self):
        path = self.write_file(build_session())
        message = self.run_expecting_error("diff", path, path, "--fail-over", "1.1x", status=2)
        self.assertRegex(message, "ambiguous.* 10% .* 110% ")
        for value, percent in (("1x", 100), ("2x", 200), ("0.25x", 25), ("7", 7), ("7%", 7)):
            report = self.run_json("diff", path, path, "--fail-over", value)
            self.assertAlmostEqual(report["threshold_percent"], percent)

    def test_burst_of_interference_is_noise_unless_exact(self):
        before, after = build_session(), build_session(get_speed=get_burst_speed)
        self.assertEqual(self.compare(before, after), [])
        self.assertIn("frame work avg", self.compare(before, after, "--exact"))

    def test_noise_is_named_on_stderr_and_leaves_the_table_unchanged(self):
        self.write_file(build_session(), "a")
        self.write_file(build_session(get_speed=get_burst_speed), "b")
        process = self.run_tool("diff", "a", "b", *GATE)
        self.assertIn(b"grew within the noise: frame work avg (+20.0%)\n", process.stderr)
        self.assertEqual(
            process.stdout, self.run_tool("diff", "a", "b", *GATE, "--exact", status=1).stdout
        )
        self.assertRegex(
            self.run_text("diff", "a", "b", "--strict"),
            "^Inconclusive: .*\nGrew within the noise: phase build avg; ",
        )

    def test_each_kind_of_evidence_fails_the_gate(self):
        self.write_file(build_session(), "a")
        for evidence, options in (
            ("lower decile", {"build_us": 2500}),
            ("batches", {"spike_us": 5000}),
            ("doubled", {"get_speed": lambda index: 200 if index == 7 else 1}),
        ):
            self.write_file(build_session(**options), "b")
            row = self.get_rows("diff", "a", "b")["frame work avg"]
            self.assertEqual((row["verdict"], row["evidence"]), ("regressed", evidence))

    def test_percentile_that_jumps_to_preempted_frames_is_noise(self):
        def build_preempted(period):
            return build_session(400, get_speed=lambda index: 5 if index % period == 9 else 1)

        self.assertEqual(self.compare(build_preempted(25), build_preempted(18), "--strict"), [])
        self.assertIn("frame work p95", self.compare(build_session(400), build_preempted(18)))

    def test_too_few_frames_for_a_noise_test_fail(self):
        self.assertIn(
            "frame work avg", self.compare(build_session(1), build_session(1, build_us=2300))
        )

    def test_faster_app_passes_although_it_waits_longer_for_vsync(self):
        for flags in ((), ("--strict",), ("--exact",)):
            self.assertEqual(
                self.compare(build_session(build_us=6000), build_session(build_us=3000), *flags), []
            )

    def test_strict_counts_the_rows_that_users_notice(self):
        for options, row in (
            ({"job_us": 3000}, JOB_ROW),
            ({"input_delay_us": 100000}, "input latency p50"),
            ({"spike_us": 9000}, "over budget share"),
            ({"spike_us": 900}, "frame work p99"),
            ({"burn_frame_count": 100}, "burn time"),
            ({"has_emit": False}, "overflow share"),
            ({"builds_per_present": 2}, "work per present avg"),
            ({"freeze_us": 150_000}, "longest stall"),
        ):
            self.assertIn(row, self.compare(build_session(), build_session(**options), "--strict"))

    def test_strict_needs_the_minimum_change(self):
        before = build_session(job_us=1)
        self.assertEqual(self.compare(before, build_session(job_us=50), "--strict"), [])
        self.assertEqual(self.compare(before, build_session(job_us=51), "--strict"), [JOB_ROW])

    def test_fixed_burn_passes_but_hides_no_regression(self):
        before = build_session(burn_frame_count=200)
        self.assertIn("frame work avg", self.compare(before, build_session(), "--exact"))
        for flags in ((), ("--strict",)):
            self.assertEqual(self.compare(before, build_session(), *flags), [])
            self.assertIn(
                "frame work avg", self.compare(before, build_session(build_us=3000), *flags)
            )

    def test_markdown_and_html_count_the_notes_that_they_omit(self):
        for side, scenario_count in (("few", 2), ("many", 16)):
            (self.directory / side / "run").mkdir(parents=True)
            for index in range(scenario_count):
                self.write_file(build_session(), f"{side}/run/{index}.kuitrace")
        self.assertEqual(self.run_text("diff", "few", "many").count(" is new, "), 14)
        for args in (("diff", "--format", "markdown"), ("report",)):
            text = self.run_text(*args, "few", "many")
            self.assertEqual(text.count(" is new, "), 12)
            self.assertIn("These are the first 12 of 14 notes", text)

    def test_pipe_gives_the_verdict_of_the_file(self):
        before = self.write_file(build_session(burn_frame_count=200))
        expected = self.get_rows("diff", before, self.write_file(build_session(), "b"))
        self.assertEqual(self.get_rows("diff", "-", "b", input=before.read_bytes()), expected)

    def test_fixed_costly_burn_hides_no_regression(self):
        before = build_session(burn_frame_count=200, burn_us=7000)
        self.assertIn(
            "frame work avg", self.compare(before, build_session(build_us=3000), "--strict")
        )
        self.assertIn("regressed (outside burns)", self.run_text("diff", "a", "b", "--strict"))

    def test_animation_fails_at_half_the_rate_and_passes_at_twice(self):
        fast, slow = build_animation(7000), build_animation(9000)
        self.assertIn("frame work avg", self.compare(fast, slow, "--strict"))
        self.assertEqual(self.compare(slow, fast, "--strict"), [])

    def test_strict_adds_up_two_ids_of_one_name(self):
        recording = build_session(job_us=900)
        recording.span("other", 0, 12000)
        recording.put(2, None, encode_varints(recording.name("other")) + encode_string("decode"))
        path = self.write_file(recording)
        self.assertEqual(self.get_rows("diff", path, path, "--strict")[JOB_ROW]["after"], 1)

    def test_overrides_select_the_counted_rows(self):
        sides = build_session(job_us=900), build_session(job_us=2000)
        for flags in ((), ("--strict",)):
            self.assertEqual(self.compare(*sides, *flags, "--ignore", "span decode [host] *"), [])
            self.assertEqual(
                self.compare(*sides, *flags, "--ignore", "*", "--count", "* [w]orst"),
                ["span decode [host] worst"],
            )
        self.assertIn(
            "matches no row",
            self.run_expecting_error("diff", "a", "b", "--count", "renamed", status=3),
        )
        self.assertIn(b"no row is left", self.run_tool("diff", "a", "b", "--ignore", "*").stderr)

    def test_uncounted_growth_is_in_the_headline(self):
        sides = build_session(), build_session(heap=1.5)
        self.assertEqual(self.compare(*sides, "--strict"), [])
        self.assertIn(
            "Not counted, but clearly grew: gauge heap last; gauge heap max\n",
            self.run_text("diff", "a", "b", "--strict"),
        )
        self.assertEqual(
            self.compare(*sides, "--strict", "--count", "gauge * max"), ["gauge heap max"]
        )

    def test_missing_row_is_no_improvement(self):
        self.write_file(build_session(job_us=900), "a")
        self.write_file(build_session(heap=math.nan), "b")
        self.assertEqual(self.get_rows("diff", "a", "b", "--strict")[JOB_ROW]["verdict"], "missing")
        for pattern in ("span decode *", "gauge heap max"):
            message = self.run_expecting_error(
                "diff", "a", "b", "--strict", "--count", pattern, status=3
            )
            self.assertIn("b: no finite value for the counted row", message)

    def test_unusable_recording_is_exit_3_for_a_gate(self):
        complete = self.write_file(build_session(), "complete")
        without_clock = RecordingBuilder()
        without_clock.begin(0, 1)
        without_clock.end(0, 1)
        for content, cause in (
            (bytes(build_session())[:-1], "cut off at byte"),
            (RecordingBuilder(), "no frames"),
            (without_clock, "no clock"),
            (gzip.compress(bytes(build_session()))[:-4], "cut off"),
        ):
            path = self.write_file(content)
            for sides in ((complete, path), (path, complete)):
                self.assertRegex(
                    self.run_expecting_error("diff", *sides, *GATE, status=3),
                    f"{cause}.*record it again",
                )
                self.run_tool("diff", *sides)

    def test_run_that_stopped_early_is_exit_3(self):
        for before, after in (
            (build_session(), build_session(80)),
            (build_animation(2000), build_animation(2000, duration_us=1_000_000)),
        ):
            paths = self.write_file(before, "a"), self.write_file(after, "b")
            self.assertIn(
                "stopped early", self.run_expecting_error("diff", *paths, "--strict", status=3)
            )

    def test_faster_run_did_not_stop_early(self):
        self.assertEqual(
            self.compare(build_session(input_delay_us=20000), build_session(), "--strict"), []
        )

    def test_warmup_and_ranges_select_frames(self):
        sides = build_session(), build_session(get_speed=lambda index: 50 if index < 10 else 1)
        self.assertIn("frame work avg", self.compare(*sides))
        self.assertEqual(self.compare(*sides, "--warmup", "10"), [])
        self.assertEqual(self.compare(*sides, "--frames", "11:120"), [])
        self.assertEqual(self.get_rows("diff", "a", "b", "--warmup", "10")["frames"]["after"], 110)
        self.assertIn(
            "nothing is left after the warm-up",
            self.run_expecting_error("diff", "a", "b", "--warmup", "120", status=3),
        )

    def test_notes_name_different_settings(self):
        self.write_file(build_session(), "a")
        self.write_file(build_session(110, app="other", budget_ms=16), "b")
        self.assertEqual(
            self.run_json("diff", "a", "b", "--strict")["notes"],
            [
                "The apps differ: 'test' and 'other'.",
                "The budgets differ: 8.333 ms and 16.000 ms.",
                "The frame counts differ: 120 before and 110 after.",
            ],
        )

    def test_markdown_leads_with_the_verdict_and_escapes_names(self):
        self.write_file(build_session(), "a")
        self.write_file(build_session(job_us=3000, job_name="a|b`<img>\n[x](y) @me *z*"), "b")
        text = self.run_text("diff", "a", "b", "--strict", "--format", "markdown")
        self.assertTrue(text.startswith("### ❌ Regressed: 2 of "))
        self.assertIn(r"a&#124;b&#96;&#60;img&#62;\\n\[x\](y) \@me \*z\*", text)
        self.assertEqual(set(re.findall(r"</?(\w+)", text)), {"code"})

    def test_markdown_fits_a_comment(self):
        recording = build_session()
        for index in range(1000):
            recording.span(f"{index:0200}", 0, 100_000, track=2)
        paths = self.write_file(build_session(), "a"), self.write_file(recording, "b")
        text = self.run_text("diff", *paths, "--strict", "--all", "--format", "markdown")
        self.assertLess(len(text), 65536)
        self.assertIn("more rows are omitted", text)

    def test_unchanged_rows_are_listed_only_with_all(self):
        path = self.write_file(build_session())
        self.assertNotIn("frame work avg", self.run_text("diff", path, path, "--strict"))
        self.assertIn("frame work avg", self.run_text("diff", path, path, "--strict", "--all"))


class RunsTest(GateTestCase):
    def test_runs_give_each_verdict(self):
        self.write_runs("before")
        for verdict, options in (
            ("regressed", {"job_us": 1300}),
            ("improved", {"job_us": 700}),
            ("within threshold", {}),
            ("inconclusive", {"job_us": 1700, "noise": 0.6}),
        ):
            row = self.get_rows("diff", "before", self.write_runs(verdict, seed=8, **options))[
                JOB_ROW
            ]
            self.assertEqual(row["verdict"], verdict)
            self.assertTrue(-row["before"] <= row["delta_low"] <= row["delta"] <= row["delta_high"])
            self.run_tool("diff", "before", verdict, *GATE, status=int(verdict == "regressed"))
        self.assertAlmostEqual(self.get_rows("diff", "before", "regressed")[JOB_ROW]["p"], 1 / 252)
        explanation = self.run_json("diff", "before", "regressed")["explained_by"]
        self.assertEqual([row["what"] for row in explanation], ["decode [host]"])

    def test_sampled_permutations_are_deterministic(self):
        sides = self.write_runs("before", 10), self.write_runs("after", 10, seed=2, job_us=1200)
        self.assertIn("a sample of 20000 splits", self.run_text("diff", *sides))
        self.assertEqual(
            self.run_json("diff", *sides), self.run_json("diff", *sides, "--threads", "1")
        )

    def test_row_that_before_lacks_is_zero(self):
        row = self.get_rows("diff", self.write_runs("before", job_us=0), self.write_runs("after"))[
            JOB_ROW
        ]
        self.assertEqual((row["before"], row["percent"], row["verdict"]), (0, None, "regressed"))

    def test_disturbed_run_is_named_and_hides_no_regression(self):
        sides = self.write_runs("before", 4), self.write_runs("after", seed=2, job_us=1250)
        self.write_file(
            build_session(40, job_us=1000, get_speed=lambda _: 3), "before/cold.kuitrace"
        )
        self.assertEqual(self.list_regressions(*sides), [JOB_ROW])
        self.assertRegex(
            self.run_json("diff", *sides)["notes"][0], "^before/cold.kuitrace stands apart"
        )

    def test_interference_in_before_hides_no_regression(self):
        self.write_runs("after", job_us=1250)
        (self.directory / "before").mkdir()
        for index in range(5):
            session = build_session(
                40, job_us=1000 + index, get_speed=lambda frame: 2 if frame < 5 * index else 1
            )
            self.write_file(session, f"before/{index}.kuitrace")
        self.assertEqual(self.list_regressions("before", "after"), [JOB_ROW])
        self.assertIn("regressed (lower decile +2", self.run_text("diff", "before", "after"))

    def test_doubled_median_never_passes(self):
        sides = self.write_runs("before"), self.write_runs("after", seed=8, job_us=4000, noise=0.99)
        self.assertIn(JOB_ROW, self.list_regressions(*sides))

    def test_identical_files_count_once(self):
        sides = self.write_runs("before"), self.write_runs("after", 3)
        for index in range(2):
            shutil.copy(
                self.directory / "after/0.kuitrace", self.directory / f"after/copy{index}.kuitrace"
            )
        self.assertIn(
            "identical content count once",
            self.run_expecting_error("diff", "after", "after", status=3),
        )
        self.assertIn(
            "after: left out 2 runs identical to another.", self.run_json("diff", *sides)["notes"]
        )

    def test_directory_skips_other_files(self):
        self.write_runs("runs")
        for name in ("notes.txt", "._0.kuitrace", "metadata.json"):
            self.write_file(b"not a run", f"runs/{name}")
        self.assertEqual(len(self.run_json("diff", "runs", "runs")["before"]), 5)

    def test_stale_recording_among_traces_is_exit_3(self):
        self.write_runs("runs", 1)
        self.write_file(build_trace(2000), "runs/0.json")
        self.write_file(build_trace(2001), "runs/1.json")
        self.assertIn(
            b"skipped 1 other input, such as runs/1.json", self.run_tool("baseline", "runs").stderr
        )
        self.write_file(build_trace(2002), "runs/2.json")
        self.assertIn("in other formats", self.run_expecting_error("baseline", "runs", status=3))

    def test_unusable_directory_is_exit_3(self):
        before, after = self.write_runs("before", 4), self.write_runs("after", 4)
        for other, cause in (
            (self.write_runs("empty", 0), "empty: no *.kuitrace"),
            (self.write_runs("three", 3), "at least 4 a side"),
            ("after/0.kuitrace", "too few runs"),
            ("missing", "No such file"),
        ):
            self.assertIn(cause, self.run_expecting_error("diff", before, other, status=3))
        for content, cause in (
            (b"", ""),
            (bytes(build_session())[:-1], "cut off"),
            (build_session(22), "22 inputs against 40"),
        ):
            self.write_file(content, "after/9.kuitrace")
            self.assertIn(
                f"after/9.kuitrace: {cause}",
                self.run_expecting_error("diff", before, after, status=3),
            )


class ScenarioTest(GateTestCase):
    def write_scenarios(self, directory, **job_us_by_scenario):
        (self.directory / directory).mkdir(parents=True)
        for name, job_us in job_us_by_scenario.items():
            self.write_file(build_session(40, job_us=job_us), f"{directory}/perf-{name}-1.kuitrace")
        return directory

    def test_scenarios_are_paired_by_name(self):
        before = self.write_scenarios("before", open=300, scroll=3000, type=900)
        after = self.write_scenarios("after", find=5000, open=400, scroll=3000, type=900)
        self.assertEqual(self.list_regressions(before, after), [f"perf-open-1: {JOB_ROW}"])
        self.assertEqual(self.list_regressions(before, after, "--ignore", "span decode *"), [])
        self.assertEqual(
            self.run_json("diff", before, after)["notes"],
            ["The scenario perf-find-1 is new, so it was not compared."],
        )

    def test_missing_scenario_is_exit_3_unless_ignored(self):
        sides = self.write_scenarios("before", a=300, b=900), self.write_scenarios("after", a=300)
        self.assertIn(
            "no file for the scenario 'perf-b-1'",
            self.run_expecting_error("diff", *sides, status=3),
        )
        self.assertEqual(self.list_regressions(*sides, "--ignore", "perf-b-1: *"), [])
        self.assertIn(
            "cannot be paired",
            self.run_expecting_error("diff", "before", self.write_runs("runs"), status=3),
        )

    def test_each_subdirectory_is_one_run(self):
        for index in range(4):
            self.write_scenarios(f"before/{index}", a=300 + index, b=900)
            self.write_scenarios(f"after/{index}", a=300 + index, b=1200 + index)
        self.assertEqual(self.list_regressions("before", "after"), [f"perf-b-1: {JOB_ROW}"])
        self.assertEqual(self.run_json("diff", "before", "after")["rule"], "runs")
        (self.directory / "after/2/perf-a-1.kuitrace").unlink()
        self.assertIn(
            "after/2: lacks 'perf-a-1.kuitrace'",
            self.run_expecting_error("diff", "before", "after", status=3),
        )


class TraceAndProfileTest(GateTestCase):
    def test_trace_without_frames_compares_totals(self):
        self.write_file(build_trace(2000), "a.json")
        self.write_file(build_trace(2500, tiny_us=4.5), "b.json")
        self.assertEqual(
            self.list_regressions("a.json", "b.json"),
            ["total self time", "span parse [host] total"],
        )
        self.assertEqual(self.list_regressions("b.json", "a.json"), [])
        self.assertEqual(
            self.get_rows("diff", "a.json", "b.json")["span tiny [host] total"]["before"], 0.075
        )
        self.assertIn("totals are compared", self.run_text("diff", "a.json", "b.json"))

    def test_total_self_time_covers_many_minor_spans(self):
        for name, duration_us in (("a.json", 100), ("b.json", 150), ("tiny.json", 0.1)):
            events = [
                dict(ph="X", name=f"span {i}", pid=1, tid=1, ts=i * 1000, dur=duration_us)
                for i in range(300)
            ]
            self.write_file(json.dumps(events).encode(), name)
        self.assertEqual(self.list_regressions("a.json", "b.json"), ["total self time"])
        self.assertIn(
            "nothing was evaluated",
            self.run_expecting_error("diff", "tiny.json", "tiny.json", *GATE, status=3),
        )

    def test_truncated_trace_is_exit_3(self):
        self.write_file(build_trace(2000), "a.json")
        self.write_file(build_trace(2000)[:-20], "b.json")
        self.assertIn(
            "cut off", self.run_expecting_error("diff", "a.json", "b.json", *GATE, status=3)
        )

    def test_trace_with_frames_is_comparable_with_a_recording(self):
        path = self.write_file(build_session(job_us=1000))
        self.run_tool("convert", path, "in.json")
        rows = self.get_rows("diff", path, "in.json", "--strict")
        for name in ("frames", "frame work p95", JOB_ROW):
            self.assertEqual(rows[name]["delta"], 0)
        self.assertTrue(self.run_text("diff", "in.json", "in.json").startswith("No regression"))

    def test_different_kinds_are_not_comparable(self):
        paths = (
            self.write_file(build_session()),
            self.write_file(build_trace(2000), "a.json"),
            self.write_file(b"main;f 5\n", "a.folded"),
        )
        for before, after in zip(paths, paths[1:]):
            self.assertIn(
                "cannot be compared", self.run_expecting_error("diff", before, after, status=3)
            )

    def test_profile_counts_functions_with_one_percent(self):
        before = self.write_profiles(
            "before", [{"draw": 4000 + i, "layout": 50000, "minor": 100} for i in range(5)]
        )
        after = self.write_profiles(
            "after", [{"draw": 6000 + i, "layout": 50000, "minor": 400} for i in range(5)]
        )
        self.assertEqual(self.list_regressions(before, after), ["function draw self"])
        self.assertEqual(
            self.list_regressions("before/0.folded", "after/0.folded"), ["function draw self"]
        )
        self.assertEqual(self.list_regressions(after, before), [])

    def test_new_function_counts_and_is_listed_first(self):
        self.write_file(b"main;draw 100\n", "a.folded")
        self.write_file(b"main;draw 150\nmain;copy 900\n", "b.folded")
        self.assertRegex(
            self.run_text("diff", "a.folded", "b.folded"),
            "\ntotal .*\nfunction copy self .* new +regressed\nfunction draw",
        )

    def test_profile_rejects_timeline_options(self):
        path = self.write_file(b"main;draw 100\n", "a.folded")
        for flags in (("--track", "main"), ("--warmup", "3")):
            self.assertIn(
                "a profile has no frames",
                self.run_expecting_error("diff", path, path, *flags, status=2),
            )

    def test_profiles_need_the_same_unit(self):
        path = self.write_file(b"main;draw 100\n", "a.folded")
        for name, unit in (
            ("plain", "bytes"),
            ("heap", "bytes (heap)"),
            ("total", "bytes (total)"),
        ):
            self.run_tool("baseline", path, "--countname", unit, "-o", name)
        self.run_tool("diff", "plain", "heap")
        for other in ("total", path):
            self.assertIn(
                "heap measures 'bytes (heap)'",
                self.run_expecting_error("diff", "heap", other, status=3),
            )

    def test_stale_profile_hides_no_regression(self):
        before = self.write_profiles("before", [{"draw": 4000 + i} for i in range(5)])
        after = self.write_profiles("after", [{"draw": 6000 + i if i else 3999} for i in range(5)])
        self.assertEqual(self.list_regressions(before, after), ["total", "function draw self"])

    def test_profile_rates_use_the_frame_count_of_each_side(self):
        self.write_file(b"main;draw 600000\n", "a.folded")
        self.write_file(b"main;draw 12000\n", "b.folded")
        flags = "--countname", "bytes", "--frame-count", "100,200"
        row = self.get_rows("diff", "a.folded", "b.folded", *flags)["total/frame"]
        self.assertEqual(
            (row["unit"], row["before"], row["after"], row["percent"]), ("bytes", 6000, 60, -99)
        )
