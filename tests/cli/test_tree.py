"""`tree`: totals, scopes, selections and comparisons."""
import fcntl
import os
import pty
import struct
import subprocess
import termios
from collections import Counter

from call_tree_fixtures import COMPILER_PROFILE, build_layout_recording, index_nodes_by_path
from cli_test_case import BINARY, RECORDINGS, TIMEOUT_SECONDS, CliTestCase, get_fixture_path
from recording_builder import KUI, RecordingBuilder


class TreeTestCase(CliTestCase):
    def write_folded(self, text, name="in.folded"):
        return self.write_file(text.encode(), name)

    def get_node_fields(self, keys, *args):
        nodes = index_nodes_by_path(self.run_json("tree", *args))
        return {path: tuple(node[key] for key in keys.split()) for path, node in nodes.items()}


class RecordingTreeTest(TreeTestCase):
    def test_tree_self_times_and_calls_equal_spans(self):
        scopes = ((), ("--verdict", "slow,late"), ("--frames", "20:90", "--hide-unchanged"))
        for path in RECORDINGS:
            for scope in scopes if path.stem in ("launch", "out-of-order") else scopes[:1]:
                with self.subTest(path=path.name, scope=scope):
                    groups = self.run_json("spans", path, "--all", "--include-devtools", *scope)[
                        "data"
                    ]
                    document = self.run_json("tree", path, *scope)
                    for key in ("self", "calls"):
                        self.assertAlmostEqual(
                            sum(node[key] for node in document["nodes"]),
                            sum(group[key] for group in groups),
                        )
                    self.assertAlmostEqual(
                        document["total"], sum(group["self"] for group in groups)
                    )

    def test_tree_text_has_expected_columns(self):
        self.write_file(build_layout_recording(300, 500))
        self.assertEqual(
            self.run_text("tree", "in.kuitrace"),
            """\
in.kuitrace: 1.000 ms in 2 frames over 0.011 s

   total   share      self       cpu  calls  per frame  per second  origin  name
1.000 ms  100.0%  0.000 ms         -      -   0.500 ms   93.449 ms          main
1.000 ms  100.0%  0.200 ms  0.900 ms      2   0.500 ms   93.449 ms  kui       build
0.800 ms   80.0%  0.800 ms  0.800 ms      2   0.400 ms   74.759 ms  host        layout

Hotspot: layout, 0.800 ms self (80.0%)
  in main > build > layout
""",
        )

    def test_tree_groups_roots_by_track_and_separates_origins(self):
        recording = RecordingBuilder()
        recording.span("orphan", 0, 1000, parent=99)
        recording.span("job", 0, 2000, track=recording.track(5, "worker"))
        recording.span("job", 0, 3000, track=9)
        recording.span("twin", 2000, 200)
        recording.span("twin", 3000, 100, origin=KUI)
        nodes = self.run_json("tree", self.write_file(recording))["nodes"]
        self.assertEqual(
            [(node["name"], node["origin"], node["total"]) for node in nodes],
            [
                ("track 9", None, 3),
                ("job", "host", 3),
                ("worker", None, 2),
                ("job", "host", 2),
                ("main", None, 1.3),
                ("orphan", "host", 1),
                ("twin", "host", 0.2),
                ("twin", "kui", 0.1),
            ],
        )

    def test_tree_applies_frame_filter(self):
        actual = self.get_node_fields(
            "calls self",
            self.write_file(build_layout_recording(300, 2000, 300)),
            "--verdict",
            "slow",
        )
        self.assertEqual(actual["main;build;layout"], (1, 2))

    def test_tree_retains_caller_that_starts_before_scope(self):
        recording = build_layout_recording(300, 300, 300)
        job = recording.span("job", 0, 25_000, track=recording.track(5, "worker"))
        recording.span("step", 20_050, 1000, parent=job, track=5)
        actual = self.get_node_fields(
            "calls total self", self.write_file(recording), "--frames", "2:2"
        )
        self.assertEqual((actual["worker;job"], actual["worker;job;step"]), ((0, 1, 0), (1, 1, 1)))

    def test_tree_accepts_empty_scope(self):
        self.assertIn(
            "No spans in scope",
            self.run_text("tree", get_fixture_path("editor"), "--time", "99s:100s"),
        )

    def test_tree_escapes_control_characters(self):
        text = self.run_text("tree", get_fixture_path("odd-text"), get_fixture_path("nesting"))
        self.assertIn("\\x1b[2Jclear", text)
        self.assertNotRegex(text, "[\0-\t\x0b-\x1f]")

    def test_tree_rejects_excessive_depth(self):
        recording, parent = RecordingBuilder(), 0
        for depth in range(10_000):
            parent = recording.span("recurse", depth, 2 * (10_000 - depth), parent=parent)
        self.assertIn(
            "in.kuitrace: past the limit of 10000 levels",
            self.run_expecting_error("tree", self.write_file(recording)),
        )


class TreeSelectionTest(TreeTestCase):
    def setUp(self):
        super().setUp()
        self.stacks = self.write_folded(
            "a;b 1\na;b;c 2\na;b;c;b 4\na;b;c;b;d 8\na;c 16\ne;b;d 32\n"
        )

    def test_tree_root_selects_subtree(self):
        self.assertEqual(
            self.get_node_fields("total self", self.stacks, "--root", "a;b;c"),
            {"c": (14, 2), "c;b": (12, 4), "c;b;d": (8, 8)},
        )
        self.assertIn(
            "14 samples (22.2% of 63)", self.run_text("tree", self.stacks, "--root", "a;b;c")
        )

    def test_tree_root_accepts_optional_track_and_semicolons(self):
        for root in ("main;[u8; 32]", "[u8; 32]"):
            self.assertEqual(
                self.get_node_fields("total", get_fixture_path("odd-text"), "--root", root),
                {"[u8; 32]": (0.36,)},
            )

    def test_tree_focus_counts_recursive_calls_once(self):
        self.assertEqual(
            self.get_node_fields("total self", self.stacks, "--focus", "b"),
            {"b": (47, 5), "b;d": (40, 40), "b;c": (2, 2)},
        )

    def test_tree_reverse_lists_callers(self):
        actual = self.get_node_fields("total self", self.stacks, "--reverse", "--depth", 3)
        self.assertEqual(
            actual,
            {
                "d": (40, 40),
                "d;b": (40, 0),
                "d;b;e": (32, 0),
                "d;b;c": (8, 0),
                "c": (18, 18),
                "c;a": (16, 0),
                "c;b": (2, 0),
                "c;b;a": (2, 0),
                "b": (5, 5),
                "b;c": (4, 0),
                "b;c;b": (4, 0),
                "b;a": (1, 0),
            },
        )
        self.assertEqual(
            self.run_json("tree", self.stacks, "--reverse")["hotspot"]["stack"], ["e", "b", "d"]
        )

    def test_tree_reverse_with_focus_lists_callers(self):
        self.assertEqual(
            self.get_node_fields("total", self.stacks, "--focus", "b", "--reverse"),
            {"b": (47,), "b;e": (32,), "b;c": (12,), "b;c;b": (12,), "b;c;b;a": (12,), "b;a": (3,)},
        )

    def test_tree_reverse_preserves_call_counts(self):
        calls = Counter()
        for node in self.run_json("tree", get_fixture_path("launch"))["nodes"]:
            calls[node["name"]] += node["calls"]
        roots = self.run_json("tree", get_fixture_path("launch"), "--reverse", "--depth", 1)[
            "nodes"
        ]
        self.assertEqual({node["name"]: node["calls"] for node in roots}, +calls)

    def test_tree_pruning_reports_omitted_rows_and_hotspot(self):
        text = self.run_text("tree", self.stacks, "--depth", 2, "--min-share", "25%")
        self.assertIn(
            "Left out: 5 rows deeper than 2 or under 25%, holding 47 samples (74.6%)", text
        )
        self.assertIn("self (63.5%) over 2 stacks\n  32 samples in e > b > d\n", text)

    def test_tree_min_share_is_inclusive(self):
        self.assertIn(
            "a",
            self.get_node_fields("total", self.write_folded("a 7\nb 93\n"), "--min-share", "7%"),
        )

    def test_tree_rejects_invalid_options(self):
        self.assertIn(
            "no stack starts with 'a;x'",
            self.run_expecting_error("tree", self.stacks, "--root", "a;x"),
        )
        self.assertIn(
            "no call is named 'x'", self.run_expecting_error("tree", self.stacks, "--focus", "x")
        )
        for args in (
            ("--depth", 0),
            ("--min-share", "-1%"),
            ("--min-share", "x"),
            ("--verdict", "slow"),
            ("--before-frames", "1:2"),
        ):
            self.run_expecting_error("tree", self.stacks, *args, status=2)

    def test_tree_formats_bytes(self):
        text = self.run_text(
            "tree", self.write_folded("a 512\nb 1536\nc 3145728\n"), "--countname", "bytes"
        )
        for size in ("512 B", "1.50 KiB", "Hotspot: c, 3.00 MiB self"):
            self.assertIn(size, text)


class TreeComparisonTest(TreeTestCase):
    def test_tree_compares_recordings_per_frame(self):
        before = self.write_file(
            build_layout_recording(300, 300, 300, extra_span="old"), "before.kuitrace"
        )
        document = self.run_json(
            "tree", before, self.write_file(build_layout_recording(400, extra_span="new"))
        )
        self.assertTrue(document["per_frame"])
        self.assertEqual(index_nodes_by_path(document)["main;build"]["self_change"], 0)
        self.assertEqual(document["regression"]["stack"], ["main", "build", "layout"])
        self.assertAlmostEqual(document["regression"]["self_change"], 0.1)
        self.assertEqual(document["improvement"]["name"], "old")
        self.assertAlmostEqual(document["vanished"]["weight"], 0.04)
        self.assertIsNone(index_nodes_by_path(document)["main;new"]["percent"])

    def test_tree_compares_two_ranges_of_one_recording(self):
        path = self.write_file(build_layout_recording(300, 600))
        document = self.run_json(
            "tree", path, path, "--before-frames", "0:0", "--after-frames", "1:1"
        )
        self.assertEqual(document["regression"]["percent"], 100)

    def test_tree_comparison_text_has_changes_and_findings(self):
        self.write_folded("a;b 10\na;c 30\na;d;e 5\n", "1.folded")
        self.write_folded("a;b 25\na;c 20\na;f 1\n", "2.folded")
        self.assertEqual(
            self.run_text("tree", "1.folded", "2.folded"),
            """\
before  1.folded: 45 samples
after   2.folded: 46 samples
shown   totals

before  after  change        %  self change  name
    45     46      +1    +2.2%            0  a
    30     20     -10   -33.3%          -10    c
    10     25     +15  +150.0%          +15    b
     5      0      -5     gone            0    d
     5      0      -5     gone           -5      e
     0      1      +1      new           +1    f

Hotspot: b, 25 samples self (54.3%)
  in a > b
Largest regression: b, +15 samples self (+150.0%)
  in a > b
Largest improvement: c, -10 samples self (-33.3%)
  in a > c
Vanished: d, 5 samples (11.1% of before)
  in a > d
""",
        )

    def test_tree_normalizes_and_strips_hex(self):
        sides = (
            self.write_folded("f 0x1a;g 1\nh 2\n", "1.folded"),
            self.write_folded("f 0xFF;g 7\nh 14\n"),
        )
        document = self.run_json("tree", *sides, "-n", "-s")
        self.assertEqual(list(index_nodes_by_path(document)), ["h", "f 0x...", "f 0x...;g"])
        self.assertEqual((document["regression"], document["improvement"]), (None, None))

    def test_tree_rejects_recording_compared_with_profile(self):
        for sides in (
            (get_fixture_path("editor"), COMPILER_PROFILE),
            (COMPILER_PROFILE, get_fixture_path("editor")),
        ):
            self.assertIn(
                "compiler.folded: not a recording", self.run_expecting_error("tree", *sides)
            )


class TreeHotspotTest(TreeTestCase):
    def test_tree_hotspot_sums_self_weight_over_stacks(self):
        stacks = "".join(f"main;caller{index};memcpy {4 + (index == 0)}\n" for index in range(21))
        path = self.write_folded(stacks + "main;parse 15\n")
        self.assertEqual(
            self.run_text("tree", path).split("\n\n")[-1],
            "Hotspot: memcpy, 85 samples self (85.0%) over 21 stacks\n"
            "  5 samples in main > caller0 > memcpy\n"
            "Heaviest stack: parse, 15 samples self (15.0%)\n"
            "  in main > parse\n",
        )
        self.assert_json_subset(
            self.run_json("tree", path),
            {
                "hot_function": {"name": "memcpy", "self": 85, "self_share": 0.85, "stacks": 21},
                "hotspot": {"name": "parse", "stack": ["main", "parse"], "stack_weight": 15},
            },
        )

    def test_tree_reverse_names_stack_with_its_actual_weight(self):
        path = self.write_folded("f;f 50\nmain;f;f 1\ng;f 9\n")
        self.assertIn(
            "Hotspot: f, 60 samples self (100.0%) over 3 stacks\n  50 samples in f > f\n",
            self.run_text("tree", path, "--reverse"),
        )


class TreeTerminalWidthTest(TreeTestCase):
    def run_with_terminal_width(self, column_count, *args):
        master_fd, slave_fd = pty.openpty()
        self.addCleanup(os.close, master_fd)
        self.addCleanup(os.close, slave_fd)
        fcntl.ioctl(slave_fd, termios.TIOCSWINSZ, struct.pack("4H", 24, column_count, 0, 0))
        subprocess.run(
            [BINARY, "tree", *args],
            stdout=slave_fd,
            env={**os.environ, "NO_COLOR": "1"},
            check=True,
            timeout=TIMEOUT_SECONDS,
        )
        os.write(slave_fd, b"\0")
        output = b""
        while not output.endswith(b"\0"):
            output += os.read(master_fd, 65536)
        return output.decode().splitlines()

    def test_tree_shortens_names_only_on_terminal(self):
        arguments = "std::basic_string<char, std::allocator<char>>, " * 8
        template = f"std::map<{arguments}int>::operator<<({arguments}int)"
        path = self.write_folded(f"main;{template} 9\nmain;{'表' * 300}::end 1\n")
        lines = self.run_with_terminal_width(80, path)
        self.assertTrue(lines[4].endswith("    std::map<…>::operator<<(…)"), lines[4])
        self.assertRegex(lines[5], "表…表+::end$")
        self.assertIn(len(lines[5]) + lines[5].count("表"), (79, 80))
        self.assertIn("Hotspot: std::map<…>::operator<<(…), 9 samples self (90.0%)", lines)
        self.assertIn(f"Hotspot: {template}, 9", self.run_text("tree", path))

    def test_tree_limits_indentation_on_terminal(self):
        lines = self.run_with_terminal_width(80, self.write_folded("call;" * 35 + "leaf 1\n"))
        rows = [line for line in lines if "%" in line]
        self.assertLessEqual(max(map(len, rows)), 80)
        self.assertTrue(rows[-2].endswith("[36] leaf"), rows[-2])
