"""The queries on imported traces, with and without frames, and `spans` on profiles."""
import json
import re
import shlex

from cli_test_case import CliTestCase


def build_trace(parse_us=2000.25):
    """Ten requests on thread 1, each around `parse`, and a 125 ns span per request on thread 2."""
    events = [
        {"ph": "M", "name": "process_name", "pid": 1, "args": {"name": "server"}},
        {"ph": "M", "name": "thread_name", "pid": 1, "tid": 1, "args": {"name": "loop"}},
        {"ph": "M", "name": "thread_name", "pid": 1, "tid": 2, "args": {"name": "io"}},
    ]
    for index in range(10):
        for name, tid, offset_us, duration_us in (
            ("request", 1, 0, parse_us + 500),
            ("parse", 1, 100, parse_us),
            ("poll", 2, 5, 0.125),
        ):
            start_us = index * 50_000 + offset_us
            events.append(
                {"ph": "X", "name": name, "pid": 1, "tid": tid, "ts": start_us, "dur": duration_us}
            )
    return json.dumps(events).encode()


class TraceQueryTest(CliTestCase):
    def setUp(self):
        super().setUp()
        self.path = self.write_file(build_trace(), "trace.json")

    def test_spans_are_exact_to_the_nanosecond(self):
        rows = self.run_json("spans", self.path)["data"]
        self.assertEqual(
            [(row["name"], row["self"], row["worst"]) for row in rows],
            [("parse", 20.0025, 2.00025), ("request", 5, 2.50025), ("poll", 0.00125, 0.000125)],
        )
        self.assertRegex(self.run_text("spans", self.path), r"\npoll +host +10 +1250 ns .* 125 ns ")
        self.assertIn(",0.001250,", self.run_text("spans", self.path, "--format", "csv"))

    def test_summary_without_frames_lists_tracks_and_spans(self):
        self.assert_json_subset(
            self.run_json("summary", self.path, "--time", "0ms:100ms")["data"],
            {
                "frames": 0,
                "duration": 100,
                "tracks": [
                    {"track": "server: loop", "calls": 4, "self": 5.0005},
                    {"track": "server: io", "calls": 2, "self": 0.00025},
                ],
                "spans": [{"name": "parse"}, {"name": "request"}, {"name": "poll"}],
            },
        )
        process = self.run_tool("summary", self.path, "--time", "0ms:100ms")
        self.assertRegex(process.stdout.decode(), r"\nserver: loop +4 +5.001 ms")
        self.assertEqual(process.stderr, b"")

    def test_summary_without_frames_names_the_hidden_span(self):
        self.assertNotIn("hiding", self.run_text("summary", self.path))
        path = self.write_file(build_trace().replace(b"poll", b"devtools"), "devtools.json")
        self.assertIn("without frames · hiding devtools\n", self.run_text("summary", path))

    def test_summary_title_shows_the_overridden_budget(self):
        text = self.run_text("summary", self.path, "--frame-span", "request", "--frame-budget=2ms")
        self.assertIn("(2.00 ms budget)", text.splitlines()[0])

    def test_frames_shows_the_verdict_of_a_hitch(self):
        events = [
            {"ph": "X", "name": name, "pid": 1, "tid": 1, "ts": start_us, "dur": duration_us}
            for name, start_us, duration_us in (
                ("draw", 0, 1000),
                ("load", 2000, 12_000),
                ("draw", 14_000, 8000),
            )
        ]
        path = self.write_file(json.dumps(events).encode(), "hitch.json")
        args = ("frames", path, "--frame-span", "draw", "--verdict")
        self.assertRegex(self.run_text(*args, "fine"), r"20.000 ms +fine \(hitch\) ")
        self.assertIn("frames --sort stall", self.run_expecting_error(*args, "hitch", status=2))

    def test_track_option_selects_spans(self):
        rows = self.run_json("spans", self.path, "--track", "*: io")["data"]
        self.assertEqual([row["name"] for row in rows], ["poll"])

    def test_frame_queries_without_frames_name_the_options(self):
        for command in ("frames", "hitches"):
            self.assertIn("--frame-span", self.run_text(command, self.path))

    def test_frames_of_a_trace_get_no_kui_diagnosis(self):
        options = ("--frame-span", "request", "--frame-budget", "2ms")
        self.assert_json_subset(
            self.run_json("hitches", self.path, *options)["data"],
            [{"cause": "parse", "frames": 10, "lost": 5.0025, "worst": 2.50025}],
        )
        text = self.run_text("summary", self.path, *options)
        self.assertIn("took 2.500 ms; 2.000 ms in parse", text)
        self.assertNotRegex(text, "overflow|burn|layout|vsync|phase")
        verdict = self.run_json("frames", self.path, *options)["data"][0]["verdict"]
        self.assert_json_subset(verdict, {"kind": "slow", "phase": None, "span": "parse"})

    def test_next_command_repeats_the_input_options(self):
        text = self.run_text("summary", self.path, "--frame-span", "request", "--track", "*: loop")
        for expected_prefix in ("Frame ", "Span "):
            text = self.run_text(*shlex.split(re.search(r"\nnext: kui-trace (.*)\n$", text)[1]))
            self.assertTrue(text.startswith(expected_prefix), text)
            self.assertIn("parse", text.partition("\n")[0])

    def test_compare_without_frames_shows_totals(self):
        after = self.write_file(build_trace(parse_us=3000.25), "after.json")
        self.assertRegex(
            self.run_text("compare", self.path, after),
            r"total self time.*\nparse +host +20.00\d ms +30.00\d ms +\+10.000 ms",
        )

    def test_spans_lists_the_functions_of_a_profile(self):
        path = self.write_file(b"main;parse;parse 30\nmain;draw 10\n", "in.folded")
        rows = self.run_json("spans", path)["data"]
        self.assertEqual(
            [(row["name"], row["self"], row["total"]) for row in rows],
            [("parse", 30, 30), ("draw", 10, 10), ("main", 0, 40)],
        )
        self.assertIn("flame", self.run_expecting_error("hitches", path))
