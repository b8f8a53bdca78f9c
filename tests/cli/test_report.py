"""`report`: its files, options and static content. tests/browser covers its script."""
import base64
import json
import re
import zlib

from call_tree_fixtures import COMPILER_PROFILE, build_layout_recording
from cli_test_case import RECORDINGS, CliTestCase, get_fixture_path

EDITOR = get_fixture_path("editor")


def parse_report_data(html):
    payload = re.search(r'<script id="json-data" type="text/plain">(.*?)</script>', html)[1]
    return json.loads(zlib.decompress(base64.b64decode(payload)))


def list_notes(html):
    return re.findall(r'<p class="note">(.*?)</p>', html)


class ReportTest(CliTestCase):
    def test_report_has_every_frame_and_span(self):
        for path in RECORDINGS:
            with self.subTest(path=path.name):
                data = parse_report_data(self.run_text("report", path))["recording"]
                frames = self.run_json("frames", path, "--all")["data"]
                self.assertEqual(data["frameCount"], len(frames))
                self.run_tool("convert", path, "trace.json")
                events = json.loads((self.directory / "trace.json").read_bytes())["traceEvents"]
                self.assertEqual(
                    sum(lane["count"] for lane in data["lanes"] if lane["level"]),
                    sum(event["ph"] == "X" for event in events),
                )

    def test_report_summarizes_scope_without_scripts(self):
        path = self.write_file(build_layout_recording(300, 300, 2800, 300, 4800))
        html = self.run_text("report", path, "--frames", "1:3")
        self.assertRegex(html, r"3 of 5 frames .*: 1 hitch lost 2.000 ms, 100% of it to layout\.")

    def test_report_shows_only_budget_in_use(self):
        header = self.run_text("report", EDITOR, "--frame-budget", "3ms").split("<header>")[1]
        self.assertIn('<dt>budget</dt><dd class="">3.000 ms</dd>', header)
        self.assertNotIn("8.33", header.split("</header>")[0])

    def test_report_is_small_deterministic_and_omits_directories(self):
        self.run_tool("synth", "600.kuitrace", "--frames", 600)
        path = self.directory / "600.kuitrace"
        html = self.run_text("report", path, "--threads", 1)
        self.assertEqual(self.run_text("report", path, "--threads", 4), html)
        self.assertLess(len(html), 500_000)
        self.assertNotIn(self.directory.name, html + json.dumps(parse_report_data(html)))

    def test_report_never_exceeds_max_slices(self):
        for name in ("launch", "no-frames"):
            for limit in (0, 3, 1000):
                html = self.run_text("report", get_fixture_path(name), "--max-slices", limit)
                lanes = parse_report_data(html)["recording"]["lanes"]
                self.assertLessEqual(sum(lane["count"] for lane in lanes), limit)

    def test_report_reads_profile_from_pipe(self):
        data = parse_report_data(self.run_text("report", "-", input=b"a;b 2\na;b;a 3\n"))
        self.assertEqual(
            data["spans"]["rows"],
            [{"name": "a", "self": 3, "total": 5}, {"name": "b", "self": 2, "total": 5}],
        )
        self.assertNotIn("recording", data)

    def test_report_reads_two_weights_as_before_and_after(self):
        data = parse_report_data(self.run_text("report", "-", input=b"a;b 10 30\na;c 5 2\n"))
        self.assertEqual([row["name"] for row in data["spans"]["rows"]], ["b", "c", "a"])
        self.assertEqual(data["flame"]["nodes"]["before"], [15, 15, 10, 5])

    def test_report_notes_truncated_input(self):
        notes = list_notes(self.run_text("report", get_fixture_path("cut-off")))
        self.assertTrue(any(note.startswith("Truncated") for note in notes), notes)

    def test_comparison_with_baseline_or_pipe_has_rows_but_no_graphs(self):
        self.run_tool("baseline", EDITOR, "-o", "baseline.json")
        for before in ("baseline.json", "-"):
            html = self.run_text("report", before, EDITOR, input=EDITOR.read_bytes())
            self.assertEqual(list(parse_report_data(html)), ["comparison"])
            self.assertIn("There are no graphs", list_notes(html)[-1])

    def test_comparison_with_fail_over_writes_report_and_exits_1(self):
        args = ("report", EDITOR, get_fixture_path("editor-slower"), "-o", "out.html")
        self.run_tool(*args, "--fail-over", "10%", status=1)
        self.assertIn("Regressed: ", (self.directory / "out.html").read_text())
        self.run_tool(*args)

    def test_comparison_of_unusable_input_exits_3(self):
        for after in (get_fixture_path("cut-off"), "missing.kuitrace", COMPILER_PROFILE):
            self.run_expecting_error(
                "report", EDITOR, after, "--fail-over", 10, "-o", "out.html", status=3
            )
        self.assertEqual(list(self.directory.iterdir()), [])

    def test_comparison_prints_each_warning_once(self):
        path = self.write_file(b"a 1\nb 2\nnot a stack\nc 3\n", "in.folded")
        expected = self.run_tool("diff", path, COMPILER_PROFILE).stderr
        self.assertIn(b"warning", expected)
        self.assertEqual(self.run_tool("report", path, COMPILER_PROFILE).stderr, expected)

    def test_report_never_overwrites_input_or_run(self):
        for side in ("before", "after"):
            (self.directory / side).mkdir()
            for index in range(4):
                self.write_file(f"f {100 + index}\n".encode(), f"{side}/{index}.folded")
        for inputs, status in ((["after/0.folded"], 1), (["before", "after"], 3)):
            self.assertIn(
                "would be lost",
                self.run_expecting_error("report", *inputs, "-o", "after/0.folded", status=status),
            )
        self.assertEqual((self.directory / "after/0.folded").read_text(), "f 100\n")

    def test_report_rejects_options_that_do_not_apply(self):
        for args in (
            (EDITOR, "--strict"),
            (".",),
            (EDITOR, EDITOR, "--verdict", "slow"),
            (COMPILER_PROFILE, "--frames", "1:2"),
            (EDITOR, "--max-slices", "x"),
        ):
            self.run_expecting_error("report", *args, "-o", "out.html", status=2)
        self.assertEqual(list(self.directory.iterdir()), [])
        self.assertIn("-o OUT.html", self.run_on_terminal("report", EDITOR, status=2))
