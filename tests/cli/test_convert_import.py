"""Converting imported traces: exact nanoseconds, no frames, and the report of dropped data."""
from export_parsers import ExportTestCase
from trace_test_case import DumpTestCase, make_event, make_span, make_thread_name

EVENTS = [
    make_span("outer", 0, 2.6, tdur=1.25),
    make_span("inner", 1.499, 1.002),
    make_span("tiny", 2.55, 0.001),
    make_span("job", 100_000.5, 3, tid=2),
    make_thread_name("worker", tid=2),
]


def list_intervals(trace):
    return sorted((span.start, span.duration, span.name) for span in trace.list_spans())


class ImportedTraceTests(ExportTestCase, DumpTestCase):
    def test_every_format_keeps_nanoseconds(self):
        expected = [(event["ts"], event["dur"], event["name"]) for event in EVENTS[:-1]]
        self.check_each_format(
            self.write_trace(EVENTS),
            lambda trace: self.assertEqual(list_intervals(trace), expected),
        )

    def test_time_arguments_are_fractional_microseconds(self):
        self.check_each_format(
            self.write_trace(EVENTS),
            lambda trace: self.assert_json_subset(
                trace.find_one("outer").args, {"self_us": 1.597, "cpu_us": 1.25}
            ),
            formats=("chrome", "perfetto", "firefox"),
        )

    def test_trace_without_frames_has_only_its_tracks(self):
        self.check_each_format(
            self.write_trace(EVENTS), lambda trace: self.assertEqual(len(trace.rows), 2)
        )

    def test_kuitrace_output_rounds_endpoints(self):
        self.run_tool("convert", self.write_trace(EVENTS), "out.kuitrace")
        trace = self.parse_export(self.directory / "out.kuitrace", "speedscope")
        self.assertEqual(
            list_intervals(trace),
            [(0, 3, "outer"), (1, 2, "inner"), (3, 0, "tiny"), (100_001, 3, "job")],
        )
        self.assertEqual(trace.find_one("tiny").depth, 1)

    def test_time_track_and_duration_filters_apply(self):
        path = self.write_trace(EVENTS)
        for flags, expected in (
            (("--time", "50ms:200ms"), ["job"]),
            (("--track", "*worker"), ["job"]),
            (("--min-us", 2), ["outer", "job"]),
        ):
            self.run_tool("convert", path, "out.kuitrace", *flags)
            for trace in (
                self.parse_export(path, "chrome", *flags),
                self.parse_export(self.directory / "out.kuitrace", "chrome"),
            ):
                self.assertEqual([name for *_, name in list_intervals(trace)], expected)

    def test_time_outside_the_trace_creates_no_file(self):
        message = self.run_expecting_error(
            "convert", self.write_trace(EVENTS), "--time", "5s:6s", "out.json"
        )
        self.assertIn("nothing was written", message)
        self.assertFalse((self.directory / "out.json").exists())

    def test_times_years_apart_keep_their_durations(self):
        path = self.write_trace([make_span("boot", 0, 1), make_span("now", 17 * 10**14, 5)])
        self.assertEqual(
            list_intervals(self.parse_export(path, "chrome")),
            [(0, 1, "boot"), (17 * 10**14, 5, "now")],
        )

    def test_dropped_data_is_reported(self):
        flow = make_event("s", "link", 0, id=1)
        path = self.write_trace([make_span("a", 0, 1, args={"key": 1}), flow])
        stderr = self.run_tool("convert", path, "out.pftrace").stderr.decode()
        self.assertRegex(stderr, r"(?s)argument.*flow")

    def test_trace_is_never_overwritten(self):
        path = self.write_trace(EVENTS)
        message = self.run_expecting_error("convert", path, path, "--to", "kuitrace")
        self.assertIn("is the input itself", message)
