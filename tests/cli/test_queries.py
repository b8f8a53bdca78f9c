"""The queries on recordings: text, CSV, and the JSON that the original does not have."""
import csv
import io
import re
import shlex

from cli_test_case import RECORDINGS, CliTestCase, get_fixture_path
from recording_builder import KUI, RecordingBuilder
from reference_model import ReferenceModel

LAUNCH = get_fixture_path("launch")
EDITOR = get_fixture_path("editor")


def build_burn_recording():
    """A key press, the frame that follows it, and 40 frames that a spinner requests."""
    recording = RecordingBuilder()
    recording.input(50, "key")
    for number in range(1, 42):
        begin_us = number * 10000
        recording.begin(begin_us, number, ["owed"] + ["wake"] * (number % 10 == 0))
        recording.holder(number, "cycle", "spinner", 7)
        recording.holder(number, "cycle", "spinner", 7)
        recording.span("fill kit", begin_us, 100, origin="kit")
        why = f"hover {number:016x}" if number % 4 == 0 else ""
        recording.placement(begin_us + 100, "kit/list", "reads" if why else "replayed", why)
        recording.span("emit", begin_us + 200, 50, origin=KUI)
        recording.end(begin_us + 1000, number, unchanged=number > 31)
        recording.present(begin_us + 1500, number, render=500)
    return recording


class QueryTest(CliTestCase):
    def run_csv(self, *args):
        text = self.run_text(*args, "--format", "csv")
        return list(csv.DictReader(io.StringIO(text, newline="")))

    def get_data(self, *args):
        return self.run_json(*args)["data"]

    def test_burns_lists_a_burn_if_any_frame_is_selected(self):
        path = self.write_file(build_burn_recording())
        expected = {
            "first_frame": 2,
            "last_frame": 41,
            "frames": 40,
            "unchanged": 10,
            "begin": 20,
            "length": 391,
            "cost": 60,
            "input": "key",
            "input_at": 0.05,
            "causes": [{"name": "owed", "count": 40}, {"name": "wake", "count": 4}],
            "holders": [{"what": "cycle", "name": "spinner", "node": "7", "count": 40}],
        }
        self.assert_json_subset(self.get_data("burns", path, "--frames", "9:9"), [expected])
        self.assertEqual(self.get_data("burns", path, "--frames", "1:1"), [])
        self.assertRegex(self.run_text("summary", path), "2:41 +40 +60.000 ms +cycle spinner")

    def test_components_merges_reasons_that_differ_by_node(self):
        expected = {
            "name": "kit/list",
            "placed": 41,
            "replayed": 31,
            "fresh": 10,
            "total": 4.1,
            "reasons": [{"name": "reads: hover", "count": 10}],
        }
        path = self.write_file(build_burn_recording())
        self.assertEqual(self.get_data("components", path), [expected])

    def test_components_of_an_export_has_no_replay_counts(self):
        self.run_tool("convert", self.write_file(build_burn_recording()), "export.json")
        self.assert_json_subset(
            self.get_data("components", "export.json"),
            [{"name": "kit/list", "placed": None, "replayed": None, "fresh": 10}],
        )

    def test_components_truncates_long_reasons(self):
        recording = RecordingBuilder()
        recording.placement(1, "kit/list", "a" + "é" * 500, "why")
        reasons = self.get_data("components", self.write_file(recording))[0]["reasons"]
        self.assertEqual(reasons, [{"name": "a" + "é" * 127 + "…: why", "count": 1}])

    def test_spans_by_origin_sums_the_groups_by_name(self):
        groups = self.get_data("spans", LAUNCH, "--all")
        rows = self.get_data("spans", LAUNCH, "--by", "origin", "--sort", "name")
        self.assertEqual([row["origin"] for row in rows], ["host", "kit", "kui"])
        for row in rows:
            for key in ("calls", "self"):
                expected = sum(group[key] for group in groups if group["origin"] == row["origin"])
                self.assertAlmostEqual(row[key], expected)

    def test_spans_by_track_has_a_row_per_track(self):
        recording = RecordingBuilder()
        recording.track(2, "worker")
        recording.span("child", 10, 300, parent=recording.span("parent", 0, 1000))
        recording.span("job", 0, 5000, track=2)
        recording.span("job", 0, 700, track=9)
        path = self.write_file(recording)
        self.assert_json_subset(
            self.run_json("spans", path, "--by", "track"),
            {
                "operation": "spans",
                "data": [
                    {"track": "worker", "calls": 1, "self": 5.0},
                    {"track": "main", "calls": 2, "self": 1.0},
                    {"track": "track 9", "calls": 1, "self": 0.7},
                ],
            },
        )
        rows = self.run_csv("spans", path, "--by", "track", "--name", "job", "--sort", "name")
        self.assertEqual([row["track"] for row in rows], ["track 9", "worker"])

    def test_frames_sorts_absent_latency_last(self):
        for direction in ("--asc", "--desc"):
            rows = self.get_data("frames", LAUNCH, "--sort", "latency", "--all", direction)
            totals = [row["path"]["total"] for row in rows if row["path"]]
            self.assertEqual(totals, sorted(totals, reverse=direction == "--desc"))
            self.assertFalse(any(row["path"] for row in rows[len(totals) :]))

    def test_frames_rows_equal_those_of_frame(self):
        for row in self.get_data("frames", LAUNCH, "--all", "--sort", "stall")[::20]:
            detail = self.get_data("frame", LAUNCH, row["frame"])
            del detail["spans"]
            self.assertEqual(detail, row)

    def test_limit_retains_the_first_rows(self):
        rows = self.get_data("frames", EDITOR, "--all")
        for limit in (0, 1, 7, 240):
            self.assertEqual(self.get_data("frames", EDITOR, "--limit", limit), rows[:limit])
        self.assertIn("233 more of 240", self.run_text("frames", EDITOR, "--limit", 7))
        self.assertIn(b"20 of 240 rows", self.run_tool("frames", EDITOR, "--format", "csv").stderr)

    def test_filters_accumulate_in_order(self):
        options = (
            "--hide-name a --hide-name devtools --include-devtools --hide-name b --origin x,,y "
            "--origin x --name no --name -y --verdict slow --verdict slow,late"
        )
        self.assert_json_subset(
            self.run_json("spans", EDITOR, *options.split())["filters"],
            {
                "hide_names": ["a", "b"],
                "origins": ["x", "", "y", "x"],
                "name": "-y",
                "verdicts": ["slow", "slow", "late"],
            },
        )

    def assert_formats_match(self, command, path, text_formats):
        """`text_formats` maps JSON keys to the format strings with which text shows them."""
        json_rows = self.get_data(command, path, "--all")
        if command == "counters":
            json_rows = json_rows["counters"] + json_rows["gauges"]
            json_rows.sort(key=lambda row: row["name"])
        lines = self.run_text(command, path, "--all").split("\n\n")[1].splitlines()[1:]
        csv_rows = self.run_csv(command, path, "--all")
        self.assertEqual(len(csv_rows), len(json_rows))
        self.assertTrue(json_rows, command)
        for json_row, csv_row, line in zip(json_rows, csv_rows, lines):
            values = {**json_row, **json_row.get("phases", {})}
            for key, cell in csv_row.items():
                if type(values.get(key)) in (int, float):
                    self.assertEqual(float(cell), values[key], key)
            for key, text_format in text_formats.items():
                if values[key] is not None:
                    self.assertIn(f" {text_format.format(values[key])} ", f" {line} ")

    def test_formats_report_the_same_values(self):
        ms = "{:.3f} ms"
        common_formats = {
            "frames": {"frame": "{}", "work": ms, "stall": ms},
            "spans": {"calls": "{}", "total": ms, "self": ms, "example_id": "{}"},
            "counters": {"avg": "{:.2f}", "max": "{}"},
            "components": {"placed": "{}", "fresh": "{}"},
        }
        generated_formats = {
            **common_formats,
            "burns": {"frames": "{}", "cost": ms},
            "marks": {"name": "{}"},
            "hitches": {"frames": "{}", "lost": ms, "worst": ms, "worst_frame": "{}"},
        }
        for seed in range(1, 4):
            self.run_tool("synth", "--seed", seed, "--frames", 400, "generated")
            for command, text_formats in generated_formats.items():
                self.assert_formats_match(command, "generated", text_formats)
            path = self.write_file(ReferenceModel(seed).encode(0.1, 0))
            for command, text_formats in common_formats.items():
                self.assert_formats_match(command, path, text_formats)

    def test_csv_neutralizes_formulas(self):
        names = ["=1+1", "+1", "-1", "@SUM(A1)", "  =1", "＝1", "\t=1", "\r=1", 'a";=1', "a,b\nc"]
        recording = RecordingBuilder()
        for time_us, name in enumerate(names):
            recording.mark(time_us, name)
        self.assertEqual(
            [row["name"] for row in self.run_csv("marks", self.write_file(recording))],
            [f"'{name}" for name in names[:6]] + ["\\t=1", "\\r=1", 'a";=1', "a,b\\nc"],
        )

    def test_text_shortens_long_names_and_csv_does_not(self):
        name = "first/" + "x" * 700 + "/last.h"
        recording = RecordingBuilder()
        recording.span(name, 0, 5)
        path = self.write_file(recording)
        self.assertRegex(self.run_text("spans", path), r"\nfirst/x{34}…x{32}/last\.h  host")
        self.assertEqual(self.run_csv("spans", path)[0]["name"], name)

    def test_summary_fits_a_screen_and_suggests_valid_commands(self):
        for path in RECORDINGS:
            copy = self.write_file(path.read_bytes(), "it's here.kuitrace")
            text = self.run_text("summary", copy.name)
            self.assertLessEqual(text.count("\n"), 32)
            self.assertIn("\nnext: ", text)
            for _ in range(2):
                argv = shlex.split("".join(re.findall(r"\nnext: kui-trace (.*)\n$", text)))
                if argv[:1] not in ([], ["view"]):
                    text = self.run_text(*argv)

    def test_summary_counts_every_frame_once(self):
        summary = self.get_data("summary", LAUNCH)
        frames = self.get_data("frames", LAUNCH, "--all", "--sort", "stall")
        self.assertEqual(summary["worst"], frames[:5])
        kinds = [frame["verdict"]["kind"] for frame in frames if frame["verdict"]]
        self.assertEqual(summary["verdicts"], {kind: kinds.count(kind) for kind in kinds})
        edges = [-1] + [bar["to"] or 1e9 for bar in summary["histogram"]]
        self.assertEqual(edges[4], summary["budget"])
        work_values = [frame["work"] for frame in frames if frame["verdict"]]
        self.assertEqual(
            [bar["frames"] for bar in summary["histogram"]],
            [sum(low < ms <= high for ms in work_values) for low, high in zip(edges, edges[1:])],
        )

    def test_summary_labels_the_histogram_with_ranges(self):
        labels = re.findall(r"\d+–\d+%|> \d+%", self.run_text("summary", LAUNCH))
        self.assertEqual(labels, ["0–25%", "25–50%", "50–75%", "75–100%", "100–200%", "> 200%"])

    def test_overflow_is_reported(self):
        self.assertIn("12 frames probably overflowed", self.run_text("summary", LAUNCH))
        self.assertIn("overflowed the recorder", self.run_text("frame", LAUNCH, 14))
        self.assertNotIn("overflowed", self.run_text("summary", EDITOR))

    def test_frame_shows_only_the_longest_spans(self):
        self.run_tool("synth", "--frames", 12, "--spans-per-frame", 400, "dense")
        text = self.run_text("frame", "dense", 11)
        span_count = len(self.get_data("frame", "dense", 11)["spans"])
        self.assertRegex(text, r"reflow .* ◀")
        self.assertIn(f"{span_count - 40} more of at most", text)

    def test_frame_limits_the_spans_of_other_tracks(self):
        recording = RecordingBuilder()
        recording.begin(0, 1)
        for index in range(50):
            recording.span("short", index * 10, 5)
            recording.span("long", index * 10, 9000, track=2)
        recording.end(1000, 1)
        text = self.run_text("frame", self.write_file(recording), 1)
        self.assertEqual((text.count("\nshort "), text.count("\nlong ")), (32, 8))
        self.assertIn("42 more on other tracks of at most 9.000 ms", text)

    def test_frame_lists_a_parent_before_a_child_of_equal_extent(self):
        spans = self.get_data("frame", get_fixture_path("nesting"), 1)["spans"]
        self.assertEqual(
            [(span["name"], span["depth"]) for span in spans[:4]],
            [("outer", 0), ("same extent", 1), ("holds empties", 0), ("empty", 1)],
        )

    def test_frame_lists_a_child_under_the_enclosing_span_when_ids_repeat(self):
        recording = RecordingBuilder()
        recording.begin(1000, 1)
        for name, start_us in (("first", 1000), ("second", 2000)):
            recording.span(f"in {name}", start_us + 10, 100, parent=77)
            recording.span(name, start_us, 500, number=77)
        recording.end(3000, 1)
        spans = self.get_data("frame", self.write_file(recording), 1)["spans"]
        self.assertEqual(
            [(span["name"], span["depth"]) for span in spans],
            [("first", 0), ("in first", 1), ("second", 0), ("in second", 1)],
        )

    def test_sort_choices_are_accepted_and_start_with_the_default(self):
        for command in ("hitches", "frames", "spans", "burns", "components", "counters", "marks"):
            help_text = self.run_text(command, "--help")
            keys = re.search(r"the first by default:([a-z\s]+)--", help_text)[1].split()
            with self.subTest(command):
                self.assertEqual(self.run_json(command, LAUNCH)["sort"], keys[0])
                for key in keys:
                    self.assertEqual(self.run_json(command, LAUNCH, "--sort", key)["sort"], key)

    def test_frames_without_a_clock_share_all_placements(self):
        recording = RecordingBuilder()
        for number in range(20000):
            recording.begin(0, number)
            recording.placement(0, "kit/list", "params")
            recording.end(0, number)
        path = self.write_file(recording)
        self.assertEqual(len(self.run_csv("frames", path, "--all")), 20000)
        rows = self.get_data("frames", path, "--limit", 2)
        self.assertEqual([len(row["fresh"]) for row in rows], [20000, 20000])

    def test_not_found_errors_give_the_valid_range(self):
        for command, fixture_name, subject, expected in (
            ("frame", "editor", 999, "no frame 999; it has frames 1 to 240"),
            ("span", "nesting", 99, "no span 99; its span ids range from 1 to 18"),
            ("span", "header-only", 1, "it has no spans"),
        ):
            path = get_fixture_path(fixture_name)
            self.assertIn(expected, self.run_expecting_error(command, path, subject))

    def test_compare_lists_the_largest_span_changes_first(self):
        text = self.run_text("compare", EDITOR, get_fixture_path("editor-slower"))
        self.assertRegex(text, r"self time a frame.*\nlayout +kui .*\+108.1%\nhighlight ")

    def test_compare_escapes_names_as_the_original_does(self):
        recording = RecordingBuilder()
        recording.span("a\"\\\n\0\x1b'é\u00a0\u0301", 0, 5)
        path = self.write_file(recording)
        self.assertEqual(
            self.get_data("compare", path, path, "--all")[51]["metric"],
            'span["a\\"\\\\\\n\\0\\u{1b}\'é\\u{a0}\\u{301}","host"].calls',
        )
