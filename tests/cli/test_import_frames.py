"""The frames of imported traces: Chromium's, the user's, and those of kui's exports."""
import collections
import json

from cli_test_case import get_fixture_path
from trace_test_case import (
    CHROME_DIRECTORY,
    PERFETTO_DIRECTORY,
    TRACE_DIRECTORY,
    DumpTestCase,
    make_event,
    make_span,
    make_thread_name,
)


def make_animation_frame(start_us, end_us, pid=1):
    members = {"pid": pid, "cat": "devtools.timeline", "id2": {"local": "0x1"}}
    return [
        make_event("b", "AnimationFrame", start_us, **members),
        make_event("e", "AnimationFrame", end_us, **members),
    ]


class ImportedFramesTest(DumpTestCase):
    def read_frames(self, *args):
        """Returns (begin, end or None) for each frame."""
        end_times = dict(self.read_fields("frame_end", "frame time_us", *args))
        begins = self.read_fields("frame_begin", "frame time_us", *args)
        return [(time_us, end_times.get(number)) for number, time_us in begins]

    def count_records(self, path):
        """Counts the records that an export preserves, without the fields that it does not."""
        counts = collections.Counter()
        for record in self.read_records(path):
            record.pop("track_id", None)
            if record["type"] == "counter":
                del record["time_us"]
            if record["type"] != "track" and record.get("answer") != "replayed":
                counts[json.dumps(json.loads(json.dumps(record), parse_int=float))] += 1
        # The recorder sometimes repeats a present.
        return collections.Counter(
            {text: 1 if '"present"' in text else count for text, count in counts.items()}
        )

    def test_animation_frames_extend_to_end_of_task(self):
        path = self.write_trace(
            [
                make_thread_name("CrRendererMain"),
                *make_animation_frame(0, 10),
                make_span("RunTask", 0, 14),
                make_span("Paint", 11, 1),
                *make_animation_frame(20, 25),
                make_span("RunTask", 20, 20),
                *make_animation_frame(30, 50),
                make_span("RunTask", 50, 5),
                make_span("other thread", 45, 30, tid=2),
                *make_animation_frame(60, 70, pid=2),
            ]
        )
        self.assertEqual(self.read_frames(path), [(0, 14), (20, 30), (30, 50)])
        self.assertIn((0, "process 1: CrRendererMain"), self.read_fields("track", "id name", path))
        self.assertEqual([span[0] for span in self.read_spans(path)].count("AnimationFrame"), 4)

    def test_animation_frames_exclude_leading_idle_time(self):
        path = self.write_trace(
            [
                *make_animation_frame(0, 17),
                make_span("RunTask", 0, 1),
                make_span("RunTask", 15, 3),
                *make_animation_frame(20, 90),
                make_span("RunTask", 20, 50),
                make_span("RunTask", 85, 6),
                *make_animation_frame(100, 120),
                make_span("Layout", 118, 1),
            ]
        )
        self.assertEqual(self.read_frames(path), [(15, 18), (20, 91), (100, 120)])

    def test_frame_span_uses_outermost_spans_of_busiest_thread(self):
        path = self.write_trace(
            [
                make_span("tick (game.py:10)", 0, 20_000),
                make_span("tick (game.py:10)", 100, 50),
                make_span("ticker", 25_000, 50),
                make_span("tick (game.py:10)", 26_000, 50, tid=2),
                make_span("tick (game.py:10)", 30_000, 10_000),
                make_event("B", "tick (game.py:10)", 50_000),
            ]
        )
        options = path, "--frame-span", "tick"
        self.assertEqual(
            self.read_frames(*options), [(0, 20_000), (30_000, 40_000), (50_000, None)]
        )
        for budget_options, slow_count in (((), 1), (("--frame-budget", "8.3ms"), 2)):
            summary = self.run_json("summary", *options, *budget_options)["data"]
            self.assertEqual(summary["verdicts"]["slow"], slow_count)

    def test_frame_budget_is_shown_and_converted(self):
        path = self.write_trace([make_span("tick", 0, 5000)])
        options = "--frame-span", "tick", "--frame-budget", "4ms"
        self.assertIn("250 Hz (4.00 ms budget)", self.run_text("stats", path, *options))
        for export in ("export.kuitrace", "export.json"):
            self.run_tool("convert", path, export, *options)
            self.assertEqual(self.run_json("summary", export)["data"]["verdicts"]["slow"], 1)
        stats = self.run_json("stats", get_fixture_path("editor"), "--frame-budget", "2ms")
        self.assertEqual(stats["session"]["budget"], 2)

    def test_frame_mark_starts_frame_that_lasts_until_next(self):
        path = self.write_trace([make_event("i", "vsync", time_us) for time_us in (0, 16, 50)])
        self.assertEqual(
            self.read_frames(path, "--frame-mark", "vsync"), [(0, 16), (16, 50), (50, None)]
        )
        message = self.run_expecting_error("stats", path, "--frame-span", "vsync")
        self.assertIn("no span is named 'vsync'", message)

    def test_export_of_recording_restores_its_records(self):
        for name in ("editor", "windows"):
            expected = self.count_records(get_fixture_path(name))
            for export in ("export.json", "export.pftrace"):
                self.run_tool("convert", get_fixture_path(name), export)
                actual = self.count_records(export)
                self.assertEqual(list(expected - actual)[:3], [], f"missing from {export}")
                self.assertEqual(list(actual - expected)[:3], [], f"added to {export}")

    def test_exports_of_original_tool_have_frames(self):
        for path in (
            CHROME_DIRECTORY / "kui-export.json",
            PERFETTO_DIRECTORY / "kui-export.pftrace",
        ):
            self.assertEqual(self.read_frames(path), [(3271, 5089)])
            self.assertEqual(
                self.read_fields("present", "time_us render_us wait_us", path), [(11604, 651, 5864)]
            )
            self.assertEqual(
                self.read_fields("counter", "name value", path), [("rows", 49), ("texts shaped", 4)]
            )
            self.assertIn("\nburns: 0", self.run_text("stats", path))

    def test_chromium_capture_has_one_slow_frame(self):
        options = TRACE_DIRECTORY / "chromium.json.gz", "--label", "data.functionName"
        hitches = self.run_json("hitches", *options)["data"]
        self.assertEqual(
            [(row["cause"], row["worst_frame"]) for row in hitches], [("FunctionCall sortRows", 13)]
        )
        self.assertEqual(self.run_json("stats", *options)["frames"], 30)

    def test_export_of_imported_trace_restores_spans_and_frames(self):
        path = self.write_trace(
            [
                *make_animation_frame(0, 10.001),
                make_span("left", 1.25, 4, tdur=0.125),
                make_span("overlapping", 3, 4, cat="frame"),
                make_span("", 3.5, 0.5),
            ]
        )
        keys = "name origin track time_us duration_us cpu_us"
        for export in ("export.json", "export.pftrace"):
            self.run_tool("convert", path, export)
            self.assertEqual(
                self.read_fields("span", keys, export), self.read_fields("span", keys, path)
            )
            self.assertEqual(self.read_frames(export), [(0, 10.001)])
