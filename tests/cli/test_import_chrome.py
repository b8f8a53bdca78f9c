"""Importing Chrome trace JSON, and detecting input formats."""
import collections
import gzip
import json
import random

from trace_test_case import (
    CHROME_DIRECTORY,
    DumpTestCase,
    make_event,
    make_span,
    make_thread_name,
)

# The spans of each fixture: (name, start, duration, parent's name).
EXPECTED_SPANS = {
    "async-ids": [
        ("local", 0, 10, None),
        ("local", 2, 76, None),
        ("global", 20, 15, None),
        ("category", 40, 20, None),
        ("category", 45, 33, None),
        ("legacy", 70, 8, None),
    ],
    "begin-end-mismatch": [
        ("outer", 5, 40, None),
        ("inner", 15, 10, "outer"),
        ("no_end", 55, 10, None),
        ("no_duration", 65, 0, None),
    ],
    "bom-crlf": [("task", 0, 5, None)],
    "duplicate-keys-escapes": [
        ("duplicate", 0, 6, None),
        ('a -> "b" \U0001F600', 10, 2, None),
        ('a -> "b" \U0001F600', 20, 3, None),
        ("C:\\", 30, 4, None),
    ],
    "fractional-times": [
        ("parent", 0, 2, None),
        ("child", 0.2, 0.3, "parent"),
        ("child", 1.2, 0.6, "parent"),
        ("exponent", 9.6, 1500, None),
    ],
    "metadata-last": [("task", 0, 5, None)],
    "non-finite": [("nan_argument", 0, 5, None), ("last", 20, 2, None)],
    "partial-overlap": [
        ("x_first", 0, 20, None),
        ("x_second", 10, 20, None),
        ("pair_first", 90, 20, None),
        ("pair_second", 100, 40, None),
    ],
    "string-fields": [
        ("strings", 0, 4.25, None),
        ("default_tid", 9.5, 6, None),
        ("process_8", 19.5, 2, None),
        ("process_9", 20.5, 9, None),
    ],
    "truncated-object": [("complete", 0, 5, None), ("open", 10, 0, None)],
    "unsorted-ties": [
        ("parent", 0, 10, None),
        ("child", 0, 3, "parent"),
        ("first", 20, 10, None),
        ("second", 30, 10, None),
    ],
    "unterminated-array": [("first", 0, 5, None), ("second", 10, 7, None)],
}


def match_spans(events):
    """The reference: returns a count for each (name, start, duration, is cut) of `events`."""
    start_us = min(event["ts"] for event in events)
    end_us = max(event["ts"] + event.get("dur", 0) for event in events)
    stacks, spans = collections.defaultdict(list), []
    for event in sorted(events, key=lambda event: event["ts"]):
        stack = stacks[("async", event["id"]) if "id" in event else event["tid"]]
        if event["ph"] == "X":
            spans.append((event["name"], event["ts"] - start_us, event["dur"], False))
        elif event["ph"] in "Bb":
            stack.append(event)
        else:
            indexes = [i for i, begin in enumerate(stack) if event["name"] in ("", begin["name"])]
            if indexes:
                begin = stack.pop(indexes[-1])
                spans.append(
                    (begin["name"], begin["ts"] - start_us, event["ts"] - begin["ts"], False)
                )
    for begin in sum(stacks.values(), []):
        spans.append((begin["name"], begin["ts"] - start_us, end_us - begin["ts"], True))
    return collections.Counter(spans)


def generate_events(generator, event_count):
    """Returns unsorted events with many equal times, unmatched ends and overlaps."""
    events = []
    for _ in range(event_count):
        phase = generator.choice("BEEbeeX")
        name = generator.choice(["a", "b", "c", ""] if phase in "Ee" else "abc")
        event = make_event(phase, name, generator.randrange(event_count // 2))
        event["tid"] = generator.randrange(3)
        if phase == "X":
            event["dur"] = generator.randrange(20)
        elif phase in "be":
            event["id"] = generator.randrange(5)
        events.append(event)
    return events


class ChromeImportTest(DumpTestCase):
    def test_fixtures_have_expected_spans(self):
        for name, expected in EXPECTED_SPANS.items():
            self.assertEqual(self.read_spans(CHROME_DIRECTORY / f"{name}.json"), expected, name)

    def test_instants_and_counters_become_marks_and_gauges(self):
        path = CHROME_DIRECTORY / "instants-counters.json"
        self.assertEqual(
            self.read_fields("mark", "name time_us", path),
            [("thread", 0), ("process", 1), ("global", 2), ("mark", 3)],
        )
        self.assertEqual(
            self.read_fields("gauge", "name value", path), [("heap used", 1.5), ("heap total", 4)]
        )

    def test_counters_of_other_processes_and_ids_stay_separate(self):
        sources = [{"pid": 1}, {"pid": 2}, {"pid": 1, "id": 5}, {"pid": 1, "tid": 2}]
        events = [
            make_event("C", "heap", i, args={"used": i}, **source)
            for i, source in enumerate(sources)
        ]
        self.assertEqual(
            self.read_fields("gauge", "name value", self.write_trace(events)),
            [("heap used", 0), ("heap used (2)", 1), ("heap used (3)", 2), ("heap used", 3)],
        )

    def test_random_events_match_reference(self):
        """The largest trace has several sorted runs, and spills the matcher's queue."""
        for seed, event_count in enumerate([20, 50, 300, 3000, 120_000]):
            events = generate_events(random.Random(seed), event_count)
            events.append(make_event("B", "root", -1, tid=9))
            spans = self.read_records(self.write_trace(events), record_type="span")
            actual = collections.Counter(
                (span["name"], span["time_us"], span["duration_us"], span["cut"]) for span in spans
            )
            self.assertEqual(actual, match_spans(events), f"seed {seed}")
            spans_by_id = {span["id"]: span for span in spans}
            for child in filter(lambda span: span["parent"], spans):
                parent = spans_by_id[child["parent"]]
                margin_us = child["time_us"] - parent["time_us"]
                self.assertTrue(0 <= margin_us <= parent["duration_us"] - child["duration_us"])
                self.assertEqual(child["track_id"], parent["track_id"])

    def test_equal_spans_nest_in_producer_order(self):
        outer, inner = make_span("outer", 20, 5), make_span("inner", 20, 5)
        parent, child = make_span("parent", 0, 10), make_span("child", 2, 3)
        for events in ([parent, child, outer, inner], [child, parent, inner, outer]):
            self.assertIn(("inner", 20, 5, "outer"), self.read_spans(self.write_trace(events)))

    def test_concurrent_async_spans_share_track_without_nesting(self):
        events = [
            make_event("b", "fetch", 0, id=1),
            make_event("b", "fetch", 1, id=2),
            make_event("b", "decode", 2, id=2),
            make_event("e", "decode", 3, id=2),
            make_event("e", "fetch", 4, id=2, tid=2),
            make_event("e", "fetch", 9, id=1),
        ]
        path = self.write_trace(events)
        self.assertEqual(
            self.read_spans(path),
            [("fetch", 0, 9, None), ("fetch", 1, 3, None), ("decode", 2, 1, "fetch")],
        )
        self.assertEqual(self.read_fields("track", "name", path), [("process 1: fetch",)])

    def test_tracks_categories_and_cpu_time(self):
        events = [
            make_span("complete", 0, 10, tdur=4.5, cat="gc"),
            make_event("B", "pair", 20, tts=100),
            make_event("E", "pair", 30, tts=107),
            make_thread_name("worker"),
            make_event("M", "process_name", 0, args={"name": "server"}),
        ]
        self.assertEqual(
            self.read_fields("span", "track origin cpu_us", self.write_trace(events)),
            [("server: worker", "gc", 4.5), ("server: worker", "host", 7)],
        )

    def test_numeric_ids_may_be_strings_or_floats(self):
        ids = [7, "7", 7.0, -1, "gpu"]
        path = self.write_trace([make_span("a", i, 1, tid=tid) for i, tid in enumerate(ids)])
        self.assertEqual(
            self.read_fields("track", "name", path),
            [("process 1: thread 7",), ("process 1: thread -1",), ("process 1: gpu",)],
        )

    def test_label_appends_argument(self):
        events = [
            make_span("call", 0, 1, args={"name": "no", "data": {"line": 1, "name": "draw"}}),
            make_event("B", "source", 2, args={"data.name": 7}),
            make_event("E", "source", 3),
            make_event("B", "late", 4),
            make_event("E", "late", 5, args={"data": {"name": True}}),
            make_span("plain", 6, 1, args={"data": None}),
        ]
        path = self.write_trace(events)
        self.assertEqual(
            self.read_fields("span", "name", path, "--label", "data.name"),
            [("call draw",), ("source 7",), ("late true",), ("plain",)],
        )
        self.assertIn("no event has the label", self.read_warnings(path, "--label", "missing"))

    def test_clang_totals_are_omitted(self):
        events = [
            make_span("Frontend", 50, 10),
            make_span("Total Frontend", 0, 10, tid=2, args={"count": 1, "avg ms": 0}),
            make_span("Total cost", 70, 10),
        ]
        self.assertEqual(
            self.read_spans(self.write_trace(events)),
            [("Frontend", 0, 10, None), ("Total cost", 20, 10, None)],
        )

    def test_damage_is_reported(self):
        for name, expected in {
            "non-finite": "skipped 1 event without a valid time or duration (at byte 106)",
            "truncated-object": "truncated; imported what precedes byte 127",
        }.items():
            self.assertIn(expected, self.read_warnings(CHROME_DIRECTORY / f"{name}.json"))
        for name in ("unterminated-array", "bom-crlf", "instants-counters"):
            self.assertEqual(self.read_warnings(CHROME_DIRECTORY / f"{name}.json"), "")

    def test_convert_reports_omitted_events(self):
        for name, expected in {
            "begin-end-mismatch": b"skipped 2 end events without a begin",
            "instants-counters": b"omitted 2 events of other types",
            "metadata-last": b"omitted the arguments of 1 event",
        }.items():
            process = self.run_tool("convert", CHROME_DIRECTORY / f"{name}.json", "out.pftrace")
            self.assertIn(expected, process.stderr)

    def test_command_line_as_process_name_is_shortened(self):
        for name, expected in {
            "/opt/web browser/browser --type=renderer --pid=7": "browser --type=renderer",
            "/usr/bin/server -p /run/7": "server",
            "C:/tools - nightly": "C:/tools - nightly",
        }.items():
            events = [make_span("a", 0, 1), make_event("M", "process_name", 0, args={"name": name})]
            tracks = self.read_fields("track", "name", self.write_trace(events))
            self.assertEqual(tracks, [(f"{expected}: thread 1",)])

    def test_truncated_trace_keeps_complete_events(self):
        events = [make_span("é\n", 0, 1.5, args={"a": [True]}), make_span("second", 5, 1)]
        text = json.dumps({"traceEvents": events}).encode()
        first_end = text.index(b"}}") + 2
        for size in range(text.index(b"[") + 1, len(text) - 2, 3):
            spans = self.read_spans(self.write_file(text[:size], "cut.json"))
            self.assertEqual(len(spans), size >= first_end, text[:size])

    def test_invalid_json_is_rejected_with_offset(self):
        for content, expected in {
            b'[{"ph":"X",oops}]': "invalid JSON: expected a key, found 'o' (at byte 11)",
            b'{"traceEvents":[]} []': "invalid JSON: expected the end of the input",
            b'{"traceEvents":7}': "invalid JSON: expected an array, found '7' (at byte 15)",
            b'{"version":1}': 'JSON, but not a trace or a profile: it has no "traceEvents"',
            b'[{"id":1}]': "JSON, but not a trace: no event has",
            b'[{"args":' + b"[" * 40_000: "past the limit of 32768 levels of JSON nesting",
            b'[{"name":"' + b"x" * 9_000_000: "past the limit of 8388608 bytes in one JSON string",
        }.items():
            self.write_file(gzip.compress(content, 1), "bad")
            self.assertIn(f"bad: {expected}", self.run_expecting_error("stats", "bad"))

    def test_concatenated_names_are_limited(self):
        long_name = "x" * 100_000
        for events in (
            [make_event("C", long_name, 0, args={str(key): 1 for key in range(1000)})],
            [make_event("M", "process_name", 0, args={"name": long_name})]
            + [make_span("a", 0, 1, tid=tid) for tid in range(1000)],
        ):
            message = self.run_expecting_error("stats", self.write_trace(events))
            self.assertRegex(message, "past the limit of [0-9]+ bytes of names")

    def test_pipe_and_gzip_give_same_records(self):
        content = json.dumps({"otherData": "x" * 100_000, "traceEvents": [make_span("a", 1, 2)]})
        expected = self.read_records(self.write_file(content.encode()))
        self.assertEqual(expected[-1]["name"], "a")
        for piped in (content.encode(), gzip.compress(content.encode())):
            self.assertEqual(self.read_records("-", input=piped), expected)

    def test_unknown_format_is_explained(self):
        for content, expected in {
            b"<html>": "The formats are kuitrace, perfetto,",
            b"": "empty",
            b"PERFILE2\0\0": "perf script -i input",
            "[]".encode("utf-16"): "UTF-16",
        }.items():
            self.write_file(content, "input")
            self.assertIn(expected, self.run_expecting_error("stats", "input"))

    def test_from_overrides_detection(self):
        self.write_file(b"[1]", "input")
        message = self.run_expecting_error("stats", "input", "--from", "chrome")
        self.assertIn("expected an object, found '1' (at byte 1)", message)
