"""Folded stacks as input, and the export of recordings to folded stacks and pprof."""
import collections
import gzip
import itertools
import random

from call_tree_fixtures import build_layout_recording, index_nodes_by_path
from cli_test_case import RECORDINGS, ROOT, CliTestCase, get_fixture_path
from export_parsers import decode_message, decode_varint
from recording_builder import RecordingBuilder

STACKS = "main;größe 12.5\nmain;frame 12 7\nmain;a b;c 1500\nmain 3\n"
TOO_DEEP_LINE = b"a;" * 10_000 + b"a 1\n"


class FoldedImportTest(CliTestCase):
    def read_tree(self, content, *args):
        raw = content if isinstance(content, bytes) else content.encode()
        return self.run_json("tree", "-", *args, input=raw)

    def read_self_weights(self, content, *args):
        nodes = index_nodes_by_path(self.read_tree(content, *args))
        return {path: node["self"] for path, node in nodes.items()}

    def read_messages(self, content):
        return self.run_tool("tree", "-", "--depth", 1, input=content).stderr.decode()

    def test_import_reads_names_and_weights(self):
        self.assertEqual(
            self.read_self_weights(STACKS),
            {"main": 3, "main;größe": 12.5, "main;frame 12": 7, "main;a b": 0, "main;a b;c": 1500},
        )

    def test_import_ignores_formatting_differences(self):
        lines = STACKS.splitlines()
        for name, content in {
            "CR LF": STACKS.replace("\n", "\r\n"),
            "CR": STACKS.replace("\n", "\r"),
            "no final line break": STACKS.rstrip(),
            "byte order marks": "".join(f"\ufeff{line}\n" for line in lines),
            "comments and blank lines": "# 1 2\n#title\n\n" + "\n \t\n  # x 5\n".join(lines),
            "padding": "".join(f"  {line} \t\n" for line in lines),
            "tabs": "\n".join("\t".join(line.rsplit(" ", 1)) for line in lines),
            "heaptrack's final ';'": "\n".join("; ".join(line.rsplit(" ", 1)) for line in lines),
            "spaces after some ';'": STACKS.replace("1500", "1000\nmain; a b;  c 500"),
            "reverse order": "\n".join(reversed(lines)),
            "repeated stacks": STACKS.replace("1500", "1e3\nmain 0\nmain;a b;c 500.0"),
            "gzip": gzip.compress(STACKS.encode()),
        }.items():
            with self.subTest(name):
                self.assertEqual(self.read_tree(content), self.read_tree(STACKS))

    def test_import_reads_a_hash_sign_with_a_weight_as_a_stack(self):
        self.assertEqual(
            self.read_self_weights("# duration: 5000\n#<Module:0x1>.run 90\n"),
            {"#<Module:0x1>.run": 90},
        )

    def test_import_merges_names_after_repairing_utf8(self):
        self.assertEqual(
            self.read_self_weights(b"z 1\nw\xe2\x82;a 1\ny 1\nw\xff;a 2\n"),
            {"z": 1, "y": 1, "w\ufffd": 0, "w\ufffd;a": 3},
        )

    def test_import_separates_names_with_a_common_prefix(self):
        self.assertEqual(
            self.read_self_weights("a;b;c 1\na;bc 2\na;b 4\na 8\nab;c 16\na;b;c 32\n"),
            {"a": 8, "a;b": 4, "a;b;c": 33, "a;bc": 2, "ab": 0, "ab;c": 16},
        )

    def test_import_sums_a_large_file_in_any_order(self):
        rng = random.Random(1)
        names = ["a", "ab", "b c", "a longer name"]
        stacks = [
            (";".join(rng.choices(names, k=rng.randint(1, 5))), rng.randint(1, 9))
            for _ in range(40_000)
        ]
        sums = collections.Counter()
        for stack, weight in stacks:
            sums[stack] += weight
        for order, terminator in ((stacks, "\n"), (sorted(stacks), "\r\n"), (stacks[::-1], "\r")):
            content = "".join(f"{stack} {weight}{terminator}" for stack, weight in order)
            self.assertEqual(self.read_self_weights(content), sums)
        content = "".join(f"{stack} {weight} {2 * weight}\n" for stack, weight in stacks)
        nodes = index_nodes_by_path(self.read_tree(content))
        self.assertEqual(
            {path: (node["before"]["self"], node["after"]["self"]) for path, node in nodes.items()},
            {path: (weight, 2 * weight) for path, weight in sums.items()},
        )

    def test_import_accepts_chunk_boundaries_anywhere_in_a_line(self):
        for padding_size in range(7):
            content = "# " + "x" * padding_size + "\n" + "a;b 1\r\n" * 40_000
            self.assertEqual(self.read_self_weights(content), {"a": 0, "a;b": 40_000})
        comments = "# comment\n" * 40_000
        for content in (comments + "a 1", "a 1\n" + comments):
            self.assertEqual(self.read_self_weights(content), {"a": 1})

    def test_import_skips_a_few_invalid_lines_with_one_warning(self):
        content = (
            b"a 1\n" * 50_000 + b"WARNING: 2 traces were lost.\n" + b"a 1\n" * 50_000 + b"b -4"
        )
        self.assertEqual(self.read_self_weights(content), {"a": 100_000})
        self.assertRegex(self.read_messages(content), r"\A.*warning: .*\b2 .*line 50001\b.*\n\Z")

    def test_error_has_the_line_number_in_a_large_file(self):
        valid_lines = b"a;b 1\n" * 100_000
        for line in (b"b 1e31\n", b"b\0 1\n", TOO_DEEP_LINE):
            self.assertRegex(
                self.run_expecting_error("tree", "-", input=valid_lines + line + b"a 1"),
                r"line 100001\b",
            )

    def test_error_names_the_first_fatal_line(self):
        for first, second in itertools.permutations((b"b 1e31\n", b"\0 1\n", TOO_DEEP_LINE), 2):
            content = b"a 1\n" * 20 + first + second
            self.assertRegex(
                self.run_expecting_error("tree", "-", input=content),
                r"line 21\b",
            )

    def test_two_large_inputs_share_their_nodes(self):
        rng = random.Random(2)
        expected = {}
        for side in ("before", "after"):
            stacks = [";".join(rng.choices("abc", k=rng.randint(1, 9))) for _ in range(20_000)]
            self.write_file("".join(f"{stack} 1\n" for stack in stacks).encode(), side)
            expected[side] = collections.Counter(stacks)
        document = self.run_json("tree", "before", "after")
        nodes = index_nodes_by_path(document)
        self.assertEqual(len(nodes), len(document["nodes"]))
        for side, counts in expected.items():
            actual = collections.Counter({path: node[side]["self"] for path, node in nodes.items()})
            self.assertEqual(+actual, counts)

    def test_import_names_empty_frames(self):
        self.assertEqual(
            self.read_self_weights("z 1\na;;b 1\nz 1\na;(unnamed);b 2\n" * 100),
            {"z": 200, "a": 0, "a;(unnamed)": 0, "a;(unnamed);b": 300},
        )
        self.assertEqual(
            self.read_self_weights(" 5\na;;b 1\n"),
            {"(unnamed)": 5, "a": 0, "a;(unnamed)": 0, "a;(unnamed);b": 1},
        )

    def test_import_reads_two_weights_only_if_every_line_has_two(self):
        content = "main;a 10 30\n# note\nmain;frame 12 5 0\n"
        node = index_nodes_by_path(self.read_tree(content))["main;frame 12"]
        self.assertEqual((node["before"]["self"], node["after"]["self"]), (5, 0))
        self.assertIn("before and after", self.read_messages(content.encode()))
        one_weight = {"main": 0, "main;a 10": 30, "main;frame 12 5": 0}
        self.assertEqual(self.read_self_weights(content + "main 0\n"), one_weight)
        self.assertEqual(self.read_self_weights(content, "--weights", 1), one_weight)

    def test_two_inputs_have_one_weight_each(self):
        path = self.write_file(b"Thread 1 30\n")
        self.assertEqual(self.read_tree("Thread 1 40\n", path)["nodes"][0]["name"], "Thread 1")
        self.assertIn(
            "only input", self.run_expecting_error("tree", path, path, "--weights", 2, status=2)
        )

    def test_weight_count_depends_on_the_last_line_of_a_large_file(self):
        content = "a 1 2\n" * 50_000
        self.assertEqual(self.read_self_weights(content + "b 4\n"), {"a 1": 100_000, "b": 4})
        self.assertEqual(
            self.read_self_weights(content + "a -1 3\nb 4\n"), {"a 1": 100_000, "a -1": 3, "b": 4}
        )
        self.assertIn("line 50001", self.read_messages(f"{content}a -1 3".encode()))
        node = self.read_tree("# comment\n" * 30_000 + content)["nodes"][0]
        self.assertEqual((node["before"]["self"], node["after"]["self"]), (50_000, 100_000))

    def test_error_names_the_file_and_the_cause(self):
        for content, message in (
            (b"a 1\r\n\r\nb\r\n", "1 of 2 lines are not folded stacks; line 3: ends in 'b', not"),
            (b"a 1\nb 1,5\n", "line 2: ends in '1,5'"),
            (b"a 1\nb nan\n", "line 2: ends in 'nan'"),
            (b"a 1\nb -4\n", "line 2: ends in '-4', but a weight cannot be negative"),
            (b"a 1\nb 1e31\n", "line 2: the weight 1e31 is outside the limits"),
            (b"a 1\n" * 20 + b"b\0 1\n", "line 21: contains a NUL byte"),
            (STACKS.encode("utf-16"), "UTF-16"),
            (gzip.compress(STACKS.encode())[:-9], "the gzip data is truncated"),
            (b"<html>\n", "folded"),
            (b"# comment\n" * 8000, "no stacks"),
            (b"KUITRACE\2\0", "a version 2 recording"),
            (b"a 1\n" + TOO_DEEP_LINE, "limit of 10000 levels in a stack (at line 2)"),
            (b"a" * (1 << 24) + b" 1\n", "line 1: exceeds the limit of 16777216 bytes"),
        ):
            with self.subTest(message):
                stderr = self.run_expecting_error("tree", self.write_file(content, "in.txt").name)
                self.assertTrue(stderr.startswith("kui-trace: in.txt: "), stderr)
                self.assertIn(message, stderr)

    def test_import_accepts_the_maximum_depth(self):
        self.assertEqual(self.read_tree("a;" * 9_999 + "a 1")["nodes"][-1]["depth"], 10_000)

    def test_import_rejects_too_many_distinct_stacks(self):
        content = "".join(f"r{i};{'a;' * 9_998}a 1\n" for i in range(1700)).encode()
        self.assertIn(
            "limit of 16777216 distinct stacks (at line 1678)",
            self.run_expecting_error("tree", self.write_file(content)),
        )

    def test_sample_files_have_their_findings(self):
        for name, args, line in (
            ("compiler", (), "unify, 388 samples self"),
            ("compiler-change", (), "Largest regression: occurs, +234 samples self"),
            ("allocations", ("--countname", "bytes"), "reserve(unsigned long), 3.00 MiB self"),
        ):
            self.assertIn(
                line, self.run_text("tree", ROOT / f"testdata/folded/{name}.folded", *args)
            )


def decode_packed(raw):
    offset = 0
    while offset < len(raw):
        value, offset = decode_varint(raw, offset)
        yield value


class StackExportTest(CliTestCase):
    def export_folded(self, path, *args):
        self.run_tool("convert", path, "out.folded", *args)
        return (self.directory / "out.folded").read_text("utf-8").splitlines()

    def export_pprof(self, path):
        """Returns the sample types, and the samples as (stack, values)."""
        self.run_tool("convert", path, "out.pprof")
        profile = decode_message(gzip.decompress((self.directory / "out.pprof").read_bytes()))
        types, samples, locations, functions = (
            [decode_message(raw) for raw in profile[number]] for number in (1, 2, 4, 5)
        )
        strings = [raw.decode() for raw in profile[6]]
        self.assertEqual(strings[0], "")
        function_names = {function[1][0]: strings[function[2][0]] for function in functions}
        names = {
            location[1][0]: function_names[decode_message(location[4][0])[1][0]]
            for location in locations
        }
        return (
            [f"{strings[type_[1][0]]}/{strings[type_[2][0]]}" for type_ in types],
            [
                ([names[i] for i in decode_packed(sample[1][0])], list(decode_packed(sample[2][0])))
                for sample in samples
            ],
        )

    def test_weights_sum_to_the_self_time_of_all_spans(self):
        for path in RECORDINGS:
            with self.subTest(path.name):
                groups = self.run_json("spans", path, "--all", "--include-devtools")["data"]
                self_us = sum(round(group["self"] * 1000) for group in groups)
                lines, (_, samples) = self.export_folded(path), self.export_pprof(path)
                self.assertEqual(sum(int(line.split()[-1]) for line in lines), self_us)
                self.assertEqual(sum(values[2] for _, values in samples), self_us * 1000)

    def test_exports_keep_the_nanoseconds_of_a_trace(self):
        path = self.write_file(b'[{"ph":"X","name":"f","ts":1,"dur":0.123,"pid":1,"tid":1}]', "in")
        self.assertRegex(self.export_folded(path)[0], r";f 0\.123$")
        self.assertEqual(self.export_pprof(path)[1][0][1][2], 123)

    def test_folded_export_imports_as_the_same_tree(self):
        self.export_folded(get_fixture_path("launch"))
        expected, actual = (
            index_nodes_by_path(self.run_json("tree", path))
            for path in (get_fixture_path("launch"), "out.folded")
        )
        self.assertEqual(
            {path: node["total"] for path, node in actual.items()},
            {path: round(node["total"] * 1000) for path, node in expected.items()},
        )

    def test_folded_export_replaces_syntax_in_names(self):
        recording = RecordingBuilder()
        for i, name in enumerate(("[u8; 32]", "a\nb", "a\tb", "frame 12", "v 1.5", "end ", "")):
            recording.span(name, i * 100, 10)
        outer = recording.span("row 1", 1000, 10, track=recording.track(4, "# 2"))
        recording.span("x", 1000, 10, parent=outer, track=4)
        self.assertEqual(
            self.export_folded(self.write_file(recording)),
            [
                "_#_2;row_1;x 10",
                "main;(unnamed) 10",
                "main;[u8: 32] 10",
                "main;a_b 20",
                "main;end_ 10",
                "main;frame_12 10",
                "main;v_1.5 10",
            ],
        )

    def test_folded_export_applies_scope_and_minimum_duration(self):
        path = self.write_file(build_layout_recording(300, 500, extra_span="short"))
        self.assertEqual(
            self.export_folded(path, "--frames", "1:1", "--min-us", 50),
            ["main;build 100", "main;build;layout 500"],
        )

    def test_pprof_export_has_calls_and_self_times_leaf_first(self):
        recording = RecordingBuilder()
        outer = recording.span("outer", 0, 1500, cpu=1000)
        middle = recording.span("unmeasured", 0, 800, parent=outer)
        recording.span("inner", 0, 200, parent=middle, cpu=150)
        recording.span("inner", 300, 200, parent=middle, cpu=150)
        recording.span("elsewhere", 1000, 100, parent=outer, cpu=90, track=7)
        types, samples = self.export_pprof(self.write_file(recording))
        self.assertEqual(types, ["calls/count", "cpu/nanoseconds", "wall/nanoseconds"])
        self.assertCountEqual(
            samples,
            [
                (["outer", "main"], [1, 700_000, 600_000]),
                (["unmeasured", "outer", "main"], [1, 0, 400_000]),
                (["inner", "unmeasured", "outer", "main"], [2, 300_000, 400_000]),
                (["elsewhere", "outer", "main"], [1, 90_000, 100_000]),
            ],
        )
