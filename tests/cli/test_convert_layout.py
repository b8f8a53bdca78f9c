"""The rows, slices, arguments and series of the timeline exports."""
import math
import re
from collections import Counter

from export_parsers import ExportTestCase
from cli_test_case import RECORDINGS, get_fixture_path
from recording_builder import KUI, RecordingBuilder, encode_varints

FORMATS_WITH_DEPTH = ("perfetto", "speedscope")
FORMATS_WITH_ARGUMENTS = ("chrome", "perfetto", "firefox")
PERFETTO_FORMATS = ("chrome", "perfetto")


def list_span_positions(trace):
    return sorted((item.name, item.row, item.start, item.duration) for item in trace.list_spans())


class NestingTests(ExportTestCase):
    def assert_positions(self, recording, *spans):
        self.check_each_format(
            recording, lambda trace: self.assertEqual(list_span_positions(trace), sorted(spans))
        )

    def assert_depths(self, recording, **depths):
        self.check_each_format(
            recording,
            formats=FORMATS_WITH_DEPTH,
            check=lambda trace: self.assertEqual(
                {(item.name, item.depth) for item in trace.list_spans()}, set(depths.items())
            ),
        )

    def test_every_format_has_the_spans_that_stats_counts(self):
        for path in RECORDINGS:
            if path.stat().st_size > 60_000 and path != get_fixture_path("launch"):
                continue
            spans = list_span_positions(self.parse_export(path, "chrome"))
            self.assertEqual(
                len(spans), len(re.findall(r"^ *\S+ span ", self.run_text("dump", path), re.M))
            )
            self.check_each_format(
                path,
                lambda trace: self.assertEqual(list_span_positions(trace), spans),
                formats=("perfetto", "speedscope", "firefox"),
            )

    def test_overlapping_spans_keep_their_durations(self):
        recording = RecordingBuilder()
        recording.span("A", 0, 5)
        recording.span("C", 4, 1, parent=recording.span("B", 3, 4))
        recording.span("D", 8, 4)
        recording.span("E", 9, 4)
        self.assert_positions(
            recording,
            ("A", "main", 0, 5),
            ("B", "main (2)", 3, 4),
            ("C", "main (2)", 4, 1),
            ("D", "main", 8, 4),
            ("E", "main (2)", 9, 4),
        )

    def test_child_that_outlasts_its_parent_moves_to_an_overflow_row(self):
        recording = RecordingBuilder()
        recording.span("late", 600, 801, parent=recording.span("P", 0, 1400))
        recording.span("flush", 2600, 800, parent=recording.span("Q", 2000, 1400))
        self.assert_positions(
            recording,
            ("P", "main", 0, 1400),
            ("late", "main (2)", 600, 801),
            ("Q", "main", 2000, 1400),
            ("flush", "main", 2600, 800),
        )

    def test_span_on_another_track_nests_only_in_its_parent(self):
        recording = RecordingBuilder()
        track = recording.track(2, "jobs")
        recording.span("step", 1, 2, track=track, parent=recording.span("long", 0, 10, track=track))
        recording.span("short", 4, 2, track=track)
        self.assert_positions(
            recording, ("long", "jobs", 0, 10), ("step", "jobs", 1, 2), ("short", "jobs (2)", 4, 2)
        )

    def test_parent_precedes_child_at_equal_times(self):
        recording = RecordingBuilder()
        recording.span("same", 0, 10, parent=50)
        recording.span("P", 0, 10, number=50)
        recording.span("half", 20, 5, parent=51)
        recording.span("Q", 20, 10, number=51)
        recording.span("next", 25, 5, parent=51)
        self.assert_depths(recording, P=0, same=1, Q=0, half=1, next=1)
        self.assertEqual(
            [item.name for item in self.parse_export(recording, "chrome").slices],
            ["P", "same", "Q", "half", "next"],
        )

    def test_zero_duration_spans_nest_in_their_parent(self):
        recording = RecordingBuilder()
        for time in (0, 5, 5, 10):
            recording.span("Z", time, 0, parent=50)
        recording.span("C", 0, 5, parent=50)
        recording.span("P", 0, 10, number=50)
        recording.span("Q", 10, 10)
        self.assert_depths(recording, P=0, Q=0, C=1, Z=1)
        self.check_each_format(
            recording,
            lambda trace: self.assertEqual(
                [item.start for item in trace.find_all("Z")], [0, 5, 5, 10]
            ),
        )

    def test_nesting_without_a_clock_follows_parent_ids(self):
        recording = RecordingBuilder()
        for name, number, parent in ("c", 3, 2), ("b", 2, 1), ("e", 5, 4), ("d", 4, 1), ("a", 1, 0):
            recording.span(name, 0, 0, parent=parent, number=number)
        self.assert_depths(recording, a=0, b=1, c=2, d=1, e=2)

    def test_spans_past_perfetto_depth_move_to_an_overflow_row(self):
        recording = RecordingBuilder()
        for depth in range(300):
            recording.span("recurse", depth, 1000 - 2 * depth, parent=depth)
        self.check_each_format(
            recording,
            formats=PERFETTO_FORMATS,
            check=lambda trace: self.assertEqual(
                Counter(item.row for item in trace.list_spans()), {"main": 254, "main (2)": 46}
            ),
        )
        self.assertEqual(self.parse_export(recording, "speedscope").rows, ["main"])

    def test_row_order_is_independent_of_record_order(self):
        recording = RecordingBuilder()
        for track, name in (9, "worker"), (4, "worker"), (2**32 - 1, "far"), (7, ""):
            recording.span("job", 0, 5, track=recording.track(track, name))
        recording.span("job", 1, 5, track=4)
        recording.span("on the loop", 1, 5, track=1)
        recording.sleep(2)
        recording.span("A", 10, 5)
        recording.span("B", 12, 5)
        recording.begin(20, 1)
        recording.end(30, 1)
        self.check_each_format(
            recording,
            lambda trace: self.assertEqual(
                trace.rows,
                [
                    "frames",
                    "main",
                    "main (2)",
                    "loop",
                    "loop (2)",
                    "worker",
                    "worker (2)",
                    "track 7",
                    "worker",
                    "far",
                ],
            ),
        )
        threads = self.parse_export(recording, "chrome").threads
        self.assertEqual(
            [threads[row] for row in ("frames", "main", "loop", "track 7")], [1000000, 1, 2, 8]
        )
        self.assertEqual(len(set(threads.values())), len(threads))


class FrameTests(ExportTestCase):
    def test_frame_and_present_slices_have_their_arguments(self):
        recording = RecordingBuilder()
        recording.begin(100, 7, ["key", "owed"])
        recording.holder(7, "transition", "a/b", node=0xAB)
        recording.holder(7, "request", "fade")
        recording.end(200, 7, unchanged=True, nodes=12)
        recording.note(260, "in the wait")
        recording.present(400, 7, render=50, wait=200)
        recording.begin(380, 8)
        recording.span("open to the end", 390, 110)

        def check(trace):
            self.assertEqual(
                sorted(
                    (item.start, item.duration, item.row, item.args)
                    for item in trace.slices
                    if item.category in ("frame", "present", "note")
                ),
                [
                    (
                        100,
                        100,
                        "frames",
                        {
                            "frame": 7,
                            "causes": "key, owed",
                            "unchanged": True,
                            "nodes": 12,
                            "holders": "transition a/b node 00000000000000ab; request fade",
                            "render_us": 50,
                            "wait_us": 200,
                        },
                    ),
                    (200, 50, "frames", {"frame": 7}),
                    (250, 130, "frames", {"frame": 7}),
                    (260, None, "frames", {"text": "in the wait"}),
                    (380, 120, "frames", {"frame": 8, "unfinished": True}),
                ],
            )

        self.check_each_format(recording, check, formats=FORMATS_WITH_ARGUMENTS)
        self.check_each_format(
            recording, lambda trace: trace.find_one("frame 7"), formats=PERFETTO_FORMATS
        )
        self.assertEqual(
            [
                item.duration
                for item in self.parse_export(recording, "speedscope").find_all("frame")
            ],
            [100, 120],
        )

    def test_abandoned_frame_moves_to_an_overflow_row(self):
        recording = RecordingBuilder()
        recording.begin(0, 1)
        recording.end(5, 99)
        recording.begin(10, 2)
        recording.end(20, 2)
        self.check_each_format(
            recording,
            lambda trace: self.assertEqual(
                sorted((item.start, item.duration, item.row) for item in trace.slices),
                [(0, 20, "frames (2)"), (10, 10, "frames")],
            ),
        )

    def test_instants_and_sleeps_have_their_names_and_arguments(self):
        recording = RecordingBuilder()
        recording.put(13, 10, encode_varints(0, 41))
        recording.put(13, 15, encode_varints(2, recording.name("moved")))
        recording.woke(20, "event")
        recording.put(9, 21, encode_varints(recording.name("pointerMove"), 19, 3, 4))
        recording.put(10, 22, encode_varints(recording.name("hover"), 5))
        recording.put(11, 23, encode_varints(recording.name("parser")))
        recording.put(12, 24, encode_varints(recording.name("fade"), recording.name("a.rs:1")))
        recording.mark(25, "")
        recording.mark(26, "done", track=recording.track(2, "jobs"))
        recording.placement(27, "kit/a", "replayed")
        recording.placement(28, "kit/a", "reads", "env", node=6)
        recording.sleep(30)
        recording.span("", 35, 15, origin="")
        self.check_each_format(
            recording,
            formats=FORMATS_WITH_ARGUMENTS,
            check=lambda trace: self.assertEqual(
                sorted(
                    (item.start, item.duration, item.row, item.name, item.category, item.args)
                    for item in trace.slices
                ),
                [
                    (10, 10, "loop", "asleep", "loop", {"until_us": 40, "woke_by": "event"}),
                    (15, None, "loop", "os moved", "loop", {}),
                    (20, None, "loop", "woke event", "loop", {}),
                    (
                        21,
                        None,
                        "main",
                        "input pointerMove",
                        "input",
                        {"kind": "pointerMove", "count": 3, "until_us": 25, "os_us": 18},
                    ),
                    (
                        22,
                        None,
                        "main",
                        "event hover",
                        "event",
                        {"kind": "hover", "node": f"{5:016}"},
                    ),
                    (23, None, "main", "wake parser", "wake", {}),
                    (24, None, "main", "request fade", "request", {"at": "a.rs:1"}),
                    (25, None, "main", "mark", "mark", {}),
                    (26, None, "jobs", "done", "mark", {}),
                    (
                        28,
                        None,
                        "main",
                        "kit/a reads",
                        "placement",
                        {"node": f"{6:016}", "why": "env"},
                    ),
                    (30, 20, "loop", "asleep", "loop", {}),
                    (35, 15, "main", "(unnamed)", "extension", {"self_us": 15, "id": 1}),
                ],
            ),
        )

    def test_flow_links_the_first_input_of_a_gap_to_its_frame(self):
        recording = RecordingBuilder()
        recording.input(5)
        recording.input(6, "wheel")
        for frame in 1, 2, 3:
            recording.begin(frame * 10, frame)
            recording.input(frame * 10 + (1 if frame == 1 else 5), "text")
            recording.end(frame * 10 + 5, frame)
        self.assertEqual(
            list(self.parse_export(recording, "perfetto").flows.values()),
            [[("input key", 5), ("frame 1", 10)], [("input text", 25), ("frame 3", 30)]],
        )

    def test_counters_return_to_zero_without_hiding_a_value(self):
        recording = RecordingBuilder()
        for frame, begin, values in (1, 0, [2, 3]), (2, 10, [-4]), (3, 30, []), (4, 50, [6]):
            recording.begin(begin, frame)
            for value in values:
                recording.counter(begin + 10, frame, "rows", value)
            recording.end(begin + 10, frame)
        for time, value in enumerate((math.nan, 0.5, math.inf, -math.inf, 1e300)):
            recording.gauge(time, "rows", value)
        gauge = [(1, 0.5), (4, 1e300)]
        self.check_each_format(
            recording,
            formats=PERFETTO_FORMATS,
            check=lambda trace: self.assertEqual(
                {
                    key: [(time, float(value)) for time, value in samples]
                    for key, samples in trace.series.items()
                },
                {
                    ("rows", False): [(0, 5), (10, -4), (20, 0), (50, 6), (60, 0)],
                    ("rows", True): gauge,
                },
            ),
        )
        self.assertEqual(
            self.parse_export(recording, "firefox").series["rows", False],
            [(0, 5), (10, -4), (50, 6)],
        )

    def test_scope_and_min_duration_filter_slices(self):
        recording = RecordingBuilder()
        for frame in 1, 2, 3:
            recording.span(f"gap {frame}", frame * 100 - 20, 10)
            recording.begin(frame * 100, frame)
            recording.span("short", frame * 100, 9)
            recording.end(frame * 100 + 50, frame, unchanged=frame == 2)
        self.check_each_format(
            recording,
            lambda trace: self.assertEqual(
                sorted(item.start for item in trace.slices), [180, 200, 200]
            ),
            "--frames",
            "2:2",
        )
        self.check_each_format(
            recording,
            lambda trace: self.assertEqual(
                [item.name for item in trace.list_spans()], ["gap 1", "gap 3"]
            ),
            "--hide-unchanged",
            "--min-us",
            10,
        )
        self.assertEqual(
            set(self.parse_export(recording, "perfetto", "--frames", "2:2").times), {150}
        )


class EncodingTests(ExportTestCase):
    def test_each_format_uses_its_time_unit(self):
        recording = RecordingBuilder()
        recording.span("A", 2, 1500)
        recording.gauge(3, "g", 1)
        self.assertEqual(self.parse_export(recording, "chrome").find_one("A").duration, 1500)
        self.assertEqual(
            self.parse_export(recording, "firefox").document["threads"][0]["samples"]["weight"],
            [1.5, 0],
        )
        self.assertEqual(
            self.parse_export(recording, "speedscope").document["profiles"][0]["unit"],
            "microseconds",
        )
        self.assertEqual(self.parse_export(recording, "perfetto").series["g", True], [(3, 1)])

    def test_large_times_and_keys_keep_every_digit(self):
        recording, start = RecordingBuilder(), 2**50 - 9
        recording.span("A", start, 1, node=2**53, cpu=1)
        recording.span("B", start + 1, 1, node=2**53 + 1, origin=KUI, parent=99)
        recording.begin(start, 2**64 - 1)

        def check(trace):
            self.assertEqual(
                [(item.start, item.args) for item in trace.list_spans()],
                [
                    (
                        start,
                        {
                            "origin": "host",
                            "node": "0020000000000000",
                            "cpu_us": 1,
                            "self_us": 1,
                            "id": 1,
                        },
                    ),
                    (
                        start + 1,
                        {
                            "origin": "kui",
                            "node": "0020000000000001",
                            "self_us": 1,
                            "id": 2,
                            "parent": 99,
                        },
                    ),
                ],
            )
            self.assertIn(str(2**64 - 1), [item.args.get("frame") for item in trace.slices])

        self.check_each_format(recording, check, formats=FORMATS_WITH_ARGUMENTS)

    def test_extreme_times_are_clamped(self):
        recording = RecordingBuilder()
        recording.span("A", 2**62, 2**64 - 1)
        recording.span("B", 5, 2**64 - 1, cpu=2**64 - 2)
        self.check_each_format(
            recording,
            lambda trace: self.assertEqual(
                {item.start + item.duration for item in trace.list_spans()}, {2**52}
            ),
        )

    def test_recorded_text_is_escaped(self):
        raw, text = b'"\\\n\0\x1b\xff', '"\\\n\0\x1b\ufffd'
        recording = RecordingBuilder(app=raw)
        recording.span(raw, 0, 5, origin=raw, track=recording.track(2, raw))
        recording.begin(1, 1, [raw])
        recording.holder(1, raw, raw)
        recording.counter(2, 1, raw, 1)
        recording.note(2, raw)
        self.check_each_format(
            recording, lambda trace: self.assertEqual(trace.find_one(text)[:3], (text, text, text))
        )

        def check(trace):
            self.assertEqual(trace.find_one("note").args, {"text": text})
            self.assertIn(
                (text, f"{text} {text}"),
                [(item.args.get("causes"), item.args.get("holders")) for item in trace.slices],
            )
            self.assertEqual(list(trace.series), [(text, False)])

        self.check_each_format(recording, check, formats=FORMATS_WITH_ARGUMENTS)
        self.assertEqual(self.parse_export(recording, "chrome").document["otherData"]["app"], text)
        self.assertEqual(self.parse_export(recording, "perfetto").metadata["app"], text)

    def test_perfetto_interns_late_names_and_inlines_excess_nodes(self):
        recording = RecordingBuilder()
        for i in range(66_000):
            recording.span(f"step {i // 5000}", i, 1, node=i + 1)
        spans = self.parse_export(recording, "perfetto").list_spans()
        self.assertEqual(
            [(item.name, int(item.args["node"], 16)) for item in spans],
            [(f"step {i // 5000}", i + 1) for i in range(66_000)],
        )

    def test_firefox_call_tree_has_self_times(self):
        recording = RecordingBuilder()
        recording.span("layout", 2, 4, parent=recording.span("outer", 0, 10))
        recording.span("outer", 50, 1)
        self.assertEqual(
            self.parse_export(recording, "firefox").self_us,
            {("main", "outer"): 7, ("main", "outer", "layout"): 4},
        )

    def test_speedscope_opens_on_main_and_always_has_a_profile(self):
        document = self.parse_export(get_fixture_path("nesting"), "speedscope").document
        self.assertEqual(document["profiles"][document["activeProfileIndex"]]["name"], "main")
        self.assertEqual(
            self.parse_export(get_fixture_path("header-only"), "speedscope").rows, ["main"]
        )
