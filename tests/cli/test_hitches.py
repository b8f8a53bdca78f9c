"""`hitches`, and the diagnoses of `summary` and `frame` that rest on stalls."""
from cli_test_case import RECORDINGS, CliTestCase
from recording_builder import KUI, RecordingBuilder

BUDGET_MS = 10


class SessionBuilder:
    """Appends events back to back, as a `kui run` app whose view is a fill span outside `build`."""

    def __init__(self, budget_ms=BUDGET_MS):
        self.recording = RecordingBuilder(budget_ms)
        self.time_us = 0
        self.frame_number = 0

    def __bytes__(self):
        return bytes(self.recording)

    def add_span(self, name, duration_us, **options):
        self.recording.span(name, self.time_us, duration_us, **options)
        self.time_us += duration_us

    def add_frame(self, view_us=1000, untimed_us=0, render_us=0, has_present=True):
        """The work is 100 µs of phases plus the three times."""
        self.frame_number += 1
        self.recording.begin(self.time_us, self.frame_number, ["key"])
        self.add_span("build", 20, origin=KUI)
        self.add_span("fill app", view_us, origin="app")
        self.recording.placement(self.time_us, "app/editor", "params")
        self.time_us += untimed_us
        self.add_span("layout", 50, origin=KUI)
        self.add_span("emit", 30, origin=KUI)
        self.recording.end(self.time_us, self.frame_number)
        if has_present:
            self.time_us += render_us
            self.recording.present(self.time_us, self.frame_number, render_us)
        return self

    def add_sleep(self, duration_us=20_000):
        self.recording.sleep(self.time_us)
        self.time_us += duration_us
        self.recording.woke(self.time_us)
        return self


def build_mixed_session():
    """Frames 2 to 6 are hitches, with four causes."""
    session = SessionBuilder().add_frame().add_sleep()
    session.add_frame(view_us=14_900).add_sleep().add_frame(view_us=29_900).add_sleep()
    session.add_span("save file", 2_000_000)
    session.add_frame(view_us=900).add_sleep()
    session.add_frame(view_us=4, untimed_us=39_896).add_sleep()
    return session.add_frame(view_us=900, render_us=11_000).add_sleep().add_frame()


class HitchTest(CliTestCase):
    def get_headline(self, path, frame_number):
        return self.run_text("frame", path, frame_number).partition("\n")[0]

    def list_hitches(self, path, *options):
        rows = self.run_json("hitches", path, *options)["data"]
        keys = ("cause", "frames", "lost", "worst", "worst_frame")
        return [tuple(row[key] for key in keys) for row in rows]

    def test_freeze_after_the_last_frame_is_reported(self):
        session = SessionBuilder().add_frame().add_sleep().add_frame().add_sleep(5_000_000)
        self.assertNotIn(
            "trailing_stall", self.run_json("summary", self.write_file(session))["data"]
        )
        session.add_span("save file", 2_000_000)
        path = self.write_file(session)
        self.assertEqual(
            self.run_json("summary", path)["data"]["trailing_stall"],
            {"stall": 2000, "cause": "save file"},
        )
        expected = "stalled after the last frame for 2000.000 ms; 2000.000 ms in save file"
        self.assertIn(expected, self.run_text("report", path))
        for command in ("summary", "hitches"):
            text = self.run_text(command, path)
            self.assertIn(expected, text)
            self.assertRegex(text, r"next: kui-trace span \S+ 9\n")
            self.assertNotIn(expected, self.run_text(command, path, "--frames", "1:2"))

    def test_long_task_around_a_frame_is_a_hitch_unless_it_may_be_waiting(self):
        for task_us, cpu_us, expected in (
            (200_000, None, [("task", 1, 190, 200, 2)]),
            (299_000, 290_000, [("task", 1, 289, 299, 2)]),
            (299_000, 5000, []),
            (299_000, None, []),
        ):
            recording = RecordingBuilder(BUDGET_MS)
            task_id = recording.span("task", 0, task_us, cpu=cpu_us)
            for number, start_us in ((1, 0), (2, 300_000)):
                recording.begin(start_us, number)
                recording.span("draw", start_us, 1000, parent=task_id if number == 1 else 0)
                recording.end(start_us + 1000, number)
                recording.present(start_us + 1000, number)
            path = self.write_file(recording)
            self.assertEqual(self.list_hitches(path), expected, (task_us, cpu_us))
            has_note = "span 1, began in an earlier frame" in self.run_text("frame", path, 2)
            self.assertEqual(has_note, bool(expected))

    def test_hitches_groups_by_cause_and_sorts_by_time_lost(self):
        self.assertEqual(
            self.list_hitches(self.write_file(build_mixed_session())),
            [
                ("save file", 1, 1991, 2001, 4),
                ("(untimed)", 1, 30, 40, 5),
                ("app/editor", 2, 25, 30, 3),
                ("(render)", 1, 2, 12, 6),
            ],
        )

    def test_hitches_applies_scope_sort_and_budget(self):
        path = self.write_file(build_mixed_session())
        self.assertEqual(self.list_hitches(path, "--frames", "1:2"), [("app/editor", 1, 5, 15, 2)])
        self.assertEqual(self.list_hitches(path, "--sort", "frames")[0][0], "app/editor")
        self.assertEqual(
            self.list_hitches(path, "--frame-budget", "1s"), [("save file", 1, 1001, 2001, 4)]
        )

    def test_hitches_match_the_stalls_of_frames(self):
        for path in RECORDINGS:
            summary = self.run_json("summary", path)["data"]
            expected = {}
            for frame in self.run_json("frames", path, "--all")["data"]:
                if summary["budget"] and (frame["stall"] or 0) > summary["budget"]:
                    expected[frame["cause"]["name"]] = expected.get(frame["cause"]["name"], 0) + 1
            actual = {row[0]: row[1] for row in self.list_hitches(path, "--all")}
            self.assertEqual(actual, expected, path.name)
            self.assertEqual(summary["hitches"], sum(expected.values()), path.name)

    def test_summary_ranks_a_freeze_in_a_gap_first(self):
        path = self.write_file(build_mixed_session())
        worst_frames = self.run_json("summary", path)["data"]["worst"]
        self.assertEqual([frame["frame"] for frame in worst_frames], [4, 5, 3, 2, 6])
        text = self.run_text("summary", path)
        self.assertIn(
            "5 hitches lost 2048.000 ms: save file 97%, (untimed) 1%, app/editor 1% and 1 more",
            text,
        )
        self.assertTrue(text.endswith(f"next: kui-trace frame {path} 4\n"), text)

    def test_frame_headline_names_what_took_the_time(self):
        path = self.write_file(build_mixed_session())
        for frame_number, expected in {
            3: "Frame 3 was slow: took 30.000 ms; 29.900 ms in app/editor.",
            4: "Frame 4 was a hitch: stalled for 2001.000 ms; 2000.000 ms in save file.",
            5: "Frame 5 was slow: took 40.000 ms; 39.896 ms in no span.",
            6: "Frame 6 was slow: render took 11.000 ms.",
        }.items():
            self.assertEqual(self.get_headline(path, frame_number), expected)

    def test_frame_shows_the_time_outside_all_phases(self):
        path = self.write_file(build_mixed_session())
        self.assertIn("emit 0.03, no phase 29.90\n", self.run_text("frame", path, 3))
        self.assertEqual(self.run_json("frame", path, 3)["data"]["no_phase"], 29.9)

    def test_phases_cover_the_work_of_another_recorder(self):
        recording = RecordingBuilder()
        recording.span("handler", 0, 100)
        recording.begin(100, 1)
        recording.span("draw", 100, 2000)
        recording.end(2100, 1)
        recording.present(2100, 1)
        path = self.write_file(recording)
        self.assertIn("(ms): handler 0.10, no phase 2.00\n", self.run_text("frame", path, 1))
        self.assertRegex(self.run_text("summary", path), r"\n  no phase +2\.00 ")

    def test_frame_marks_no_span_if_the_time_is_untimed(self):
        path = self.write_file(build_mixed_session())
        self.assertRegex(self.run_text("frame", path, 3), r"\napp/editor .* ◀\n")
        text = self.run_text("frame", path, 5)
        self.assertNotIn("◀", text)
        self.assertIn("next: kui-trace dump", text)

    def test_builds_for_one_present_are_one_hitch(self):
        session = SessionBuilder()
        session.add_frame(view_us=6900, has_present=False).add_frame(view_us=6900)
        path = self.write_file(session)
        self.assertEqual(self.list_hitches(path), [("app/editor", 1, 4, 14, 2)])
        self.assertIn("counts with frame 2", self.get_headline(path, 1))
        self.assertEqual(
            self.get_headline(path, 2),
            "Frame 2 was a hitch: stalled for 14.000 ms over 2 builds for one present; "
            "13.800 ms in app/editor (2 calls).",
        )

    def test_work_without_presents_runs_from_begin_to_end(self):
        session = SessionBuilder()
        for view_us in (29_900, 900):
            session.add_frame(view_us=view_us, has_present=False).add_sleep()
        path = self.write_file(session)
        self.assertEqual(self.list_hitches(path), [("app/editor", 1, 20, 30, 1)])
        text = self.run_text("summary", path)
        self.assertIn("no presents are recorded", text)
        self.assertRegex(text, r"\nwork +15\.50 ")

    def test_recording_without_a_clock_gets_no_verdicts(self):
        recording = RecordingBuilder()
        recording.begin(0, 1)
        recording.span("emit", 0, 0, origin=KUI)
        recording.end(0, 1)
        recording.present(0, 1)
        path = self.write_file(recording)
        for args in (["summary"], ["frames"], ["hitches"], ["frame", 1]):
            text = self.run_text(args[0], path, *args[1:])
            self.assertIn("no clock", text)
            self.assertNotIn("fine", text)

    def test_hitches_without_a_budget_names_the_option(self):
        path = self.write_file(SessionBuilder(budget_ms=None).add_frame(view_us=50_000))
        self.assertIn("--frame-budget", self.run_text("hitches", path))
        self.assertEqual(len(self.list_hitches(path, "--frame-budget", "8ms")), 1)
