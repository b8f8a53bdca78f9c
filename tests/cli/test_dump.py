"""`dump` beyond the original's output: JSON Lines, scopes and imported traces."""
from cli_test_case import RECORDINGS, get_fixture_path
from recording_builder import RecordingBuilder
from trace_test_case import DumpTestCase, make_span, make_thread_name


class DumpTest(DumpTestCase):
    def test_json_has_one_line_per_text_line(self):
        for path in RECORDINGS:
            line_count = self.run_text("dump", path).count("\n")
            self.assertEqual(len(self.read_records(path)), line_count, path)

    def test_json_preserves_every_digit(self):
        path = get_fixture_path("odd-numbers")
        gauge_values = [value for value, in self.read_fields("gauge", "value", path)]
        self.assertEqual(gauge_values[:6], ["NaN", "inf", "-inf", 0, 0.1, 1 / 3])
        self.assertEqual(self.read_fields("counter", "value", path)[0], (2**53 + 1,))
        expected = {
            "type": "span",
            "time_us": 300,
            "track_id": 0,
            "track": "main",
            "id": 1,
            "parent": 0,
            "name": "keyed",
            "origin": "host",
            "duration_us": 1,
            "cpu_us": 0,
            "node": "f" * 16,
            "cut": False,
        }
        self.assertIn(expected, self.read_records(path))

    def test_scope_selects_frames_and_their_spans(self):
        self.run_tool("synth", "--frames", 2000, "long")
        for path, first in (("long", 1500), (get_fixture_path("out-of-order"), 50)):
            scope = "--frames", f"{first}:{first + 2}"
            records = self.read_records(path, *scope)
            stats = self.run_json("stats", path, *scope, "--top", 99)
            frame_numbers = {record["frame"] for record in records if "frame" in record}
            self.assertEqual(frame_numbers, {first, first + 1, first + 2})
            self.assertEqual(stats["frames"], 3)
            self.assertEqual(
                sum(record["type"] == "span" for record in records),
                sum(group["calls"] for group in stats["spans"]),
            )

    def test_empty_scope_prints_warning(self):
        for command in ("dump", "stats", "summary", "spans"):
            process = self.run_tool(command, get_fixture_path("editor"), "--frames", "900:901")
            self.assertIn(b"no frame is selected; it has frames 1 to 240", process.stderr)
            self.assertNotIn(b"layout", process.stdout)

    def test_block_larger_than_job_buffer_is_complete(self):
        recording, name = RecordingBuilder(), "x" * 20_000
        recording.begin(0, 1, [name] * 100)
        for time_us in range(200):
            recording.mark(time_us, name)
        path = self.write_file(recording)
        self.assertEqual(self.read_fields("frame_begin", "causes", path), [([name] * 100,)])
        self.assertEqual(
            self.read_fields("mark", "time_us name", path), [(i, name) for i in range(200)]
        )

    def test_imported_trace_has_nanoseconds_and_track_filter(self):
        path = self.write_trace(
            [
                make_thread_name("worker"),
                make_span("decode", 10, 0.342, cat="codec"),
                make_span("other", 10.5, 2, tid=2),
            ]
        )
        self.assertEqual(
            self.run_text("dump", path, "--track", "*worker").splitlines(),
            [
                "session chrome trace",
                "track 2 process 1: worker",
                "     0.000000 span process 1: worker [codec] decode 0.000342 ms",
            ],
        )
