"""`stats` beyond the original's output: JSON, --top and imported traces."""
from cli_test_case import get_fixture_path
from trace_test_case import DumpTestCase, make_span, make_thread_name


class StatsTest(DumpTestCase):
    def test_json_agrees_with_text(self):
        stats = self.run_json("stats", get_fixture_path("editor"))
        text = self.run_text("stats", get_fixture_path("editor"))
        self.assertIn("work: avg {avg:.3f} ms · p95 {p95:.3f} ms".format(**stats["work"]), text)
        self.assertIn("asleep {asleep:.3f} ms · busy {busy:.3f} ms".format(**stats["gaps"]), text)

    def test_top_limits_span_groups(self):
        path = get_fixture_path("editor")
        expected = self.run_json("stats", path)["spans"][:3]
        self.assertEqual(self.run_json("stats", path, "--top", 3)["spans"], expected)

    def test_trace_without_frames_lists_tracks(self):
        path = self.write_trace(
            [
                make_thread_name("server"),
                make_span("request", 0, 3000),
                make_span("parse", 100, 1000.25),
                make_span("log", 5000, 1000, tid=2),
            ]
        )
        stats = self.run_json("stats", path)
        self.assertEqual(
            [(track["name"], track["spans"], track["busy"]) for track in stats["tracks"]],
            [("process 1: server", 2, 3), ("process 1: thread 2", 1, 1)],
        )
        self.assertEqual(stats["spans"][0]["self"], 1.99975)
        text = self.run_text("stats", path)
        self.assertIn("2 tracks in 0.006 s, no frames\n", text)
        self.assertNotIn("burns", text)

    def test_imported_header_needs_importer_session(self):
        self.run_tool("convert", self.write_trace([make_span("a", 0, 1)]), "converted.kuitrace")
        self.assertTrue(self.run_text("stats", "converted.kuitrace").startswith("chrome trace\n"))
        content = (self.directory / "converted.kuitrace").read_bytes()
        path = self.write_file(content.replace(b"chrome", b"plan-9"))
        self.assertTrue(self.run_text("stats", path).startswith(" · kui  · plan-9 · "))

    def test_time_range_without_frames_selects_spans(self):
        path = self.write_trace([make_span("early", 0, 10), make_span("late", 5000, 10)])
        process = self.run_tool("stats", path, "--time", "4ms:6ms")
        self.assertEqual(process.stderr, b"")
        self.assertIn(b"late", process.stdout)
        self.assertNotIn(b"early", process.stdout)
