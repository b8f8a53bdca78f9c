"""The importers of sampled profiles, and the commands that read them."""
import collections
import csv
import gzip
import io
import json

from cli_test_case import ROOT, CliTestCase, get_fixture_path
from recording_builder import encode_message

PROFILE_DIRECTORY = ROOT / "testdata/profiles"
CAPTURES = sorted(
    path for path in PROFILE_DIRECTORY.glob("captured/*") if ".expected." not in path.name
)

EDGE_CASE_STACKS = {
    "perf_script": {
        "Worker_1;[libc.so.6];(anonymous namespace)::Parser::operator();do_read": 100,
        "java;[[vdso]];java/io/A:::run;java/io/B:::write_[i]": 20,
        "java": 3,
        "7;sort.(*T).Less": 4,
    },
    "pprof_raw": {
        "main.main;main.run;main.Map[go.shape.struct { a int: b int }]": 200,
        "main.main;<unknown>;[indexer]": 50,
    },
    "dtrace": {
        "0x104d08831;app`run;step_[i];app`Ptr::operator->;unix`sys_read": 3,
        "(unnamed)": 2,
    },
    "systemtap": {"ksys_read;0xffffffff817d96ff;read_zero": 2},
    "bpftrace": {"app;0x7f56f8e4ac63;Parser::parse;read_zero": 3, "idle": 2},
    "jstack": {"pool-1-thread;App.run;App.sort": 2, 'the "main" one;App.main': 1},
    "speedscope": {"one;main;a:b": 750, "two;main": 3, "two;main;a:b": 4},
    "cpuprofile": {"main": 2, "main;(anonymous main.js:5)": 2, "(idle)": 1},
    "heapprofile": {"main": 16, "main;(anonymous)": 4096},
}


def read_edge_cases(format_name):
    return next(PROFILE_DIRECTORY.glob(f"{format_name}/edge-cases.*")).read_bytes()


def parse_folded(text):
    weights = collections.Counter()
    for line in text.splitlines():
        stack, _, weight = line.rpartition(" ")
        weights[stack] += float(weight)
    return dict(weights)


def build_pprof(samples, drop_frames="", keep_frames=""):
    """`samples` are (names, weight) pairs, root first. The location ids are sparse and unpacked."""
    names = sorted({name for stack, _ in samples for name in stack})
    strings = ["", "space", "bytes", drop_frames, keep_frames, *names]
    ids = {name: 1000 * (index + 1) for index, name in enumerate(names)}
    fields = [
        (2, encode_message(*[(1, ids[name]) for name in reversed(stack)], (2, weight)))
        for stack, weight in samples
    ]
    for index, name in enumerate(names):
        fields.append((4, encode_message((1, ids[name]), (4, encode_message((1, ids[name]))))))
        fields.append((5, encode_message((1, ids[name]), (2, 5 + index))))
    fields += [(1, encode_message((1, 1), (2, 2))), (7, 3), (8, 4)]
    return encode_message(*fields, *[(6, string.encode()) for string in strings])


class ProfileTestCase(CliTestCase):
    def convert(self, content, *args):
        """Returns the weight of each stack of `content`, and the messages about it."""
        process = self.run_tool("convert", "-", "-", "--to", "folded", *args, input=content)
        return parse_folded(process.stdout.decode()), process.stderr.decode()

    def read_stacks(self, content, *args):
        return self.convert(content, *args)[0]

    def read_error(self, content, *args, status=1):
        path = self.write_file(content, "in")
        return self.run_expecting_error("tree", path.name, *args, status=status)


class ImportTest(ProfileTestCase):
    def test_importers_match_expected_stacks_of_captures(self):
        self.assertEqual(len(CAPTURES), 10)
        for path in CAPTURES:
            with self.subTest(path.name):
                expected_path = path.with_name(path.name.split(".")[0] + ".expected.folded.gz")
                expected = gzip.decompress(expected_path.read_bytes()).decode()
                self.assertEqual(self.read_stacks(path.read_bytes()), parse_folded(expected))

    def test_importers_handle_edge_cases_however_saved(self):
        for format_name, expected in EDGE_CASE_STACKS.items():
            content = read_edge_cases(format_name)
            for variant_name, variant in {
                "LF": content,
                "CR LF": content.replace(b"\n", b"\r\n"),
                "CR": content.replace(b"\n", b"\r"),
                "byte order mark": b"\xef\xbb\xbf" + content,
                "no final line break": content.rstrip(),
                "blank lines around": b"\n" + content + b"\n\n",
                "gzip": gzip.compress(content),
            }.items():
                with self.subTest(format_name, variant=variant_name):
                    self.assertEqual(self.read_stacks(variant), expected)

    def test_importers_repair_invalid_utf8(self):
        for format_name in ("jstack", "cpuprofile", "pprof_raw"):
            with self.subTest(format_name):
                stacks = self.read_stacks(read_edge_cases(format_name).replace(b"main", b"m\xe4in"))
                self.assertIn("m\ufffdin", "".join(stacks))

    def test_importers_report_units(self):
        for format_name, args, unit in (
            ("perf_script", (), "nanoseconds"),
            ("perf_script", ("--event-filter", "page-faults"), "page-faults"),
            ("perf_script", ("--sample-type", "samples"), "samples"),
            ("pprof_raw", (), "bytes"),
            ("pprof_raw", ("--sample-type", "alloc_objects"), "objects"),
            ("speedscope", (), "milliseconds"),
            ("cpuprofile", ("--sample-type", "time"), "microseconds"),
            ("heapprofile", (), "bytes"),
            ("dtrace", ("--countname", "bytes"), "bytes"),
        ):
            with self.subTest(format_name, args=args):
                result = self.run_json("spans", "-", *args, input=read_edge_cases(format_name))
                self.assertEqual(result["unit"], unit)

    def test_note_names_unselected_sample_types(self):
        for format_name, note, option, name, expected in (
            (
                "perf_script",
                "also has page-faults",
                "event-filter",
                "page-faults",
                {"#a:b;touch": 1},
            ),
            ("bpftrace", "@cpu; the profile also has @calls", "sample-type", "calls", {"app": 70}),
            ("speedscope", "also has bytes", "sample-type", "bytes", {"heap;main": 4096}),
        ):
            with self.subTest(format_name):
                content = read_edge_cases(format_name)
                self.assertIn(note, self.convert(content)[1])
                self.assertEqual(self.read_stacks(content, f"--{option}", name), expected)
                self.assertRegex(self.read_error(content, f"--{option}", "x"), f"'x'; .*{name}")

    def test_event_filter_warns_unless_the_input_is_perf(self):
        warning = "ignored the event filter 'cycles'"
        self.assertIn(warning, self.convert(b"main 1\n", "--event-filter", "cycles")[1])
        perf = b"app 1 1.0: cycles:\n\t1 f (/a)\n"
        self.assertNotIn(warning, self.convert(perf, "--event-filter", "cycles")[1])

    def test_perf_accepts_color_codes_inside_names(self):
        perf = b"\x1b[1mapp\x1b[m 1 1.0: cycles:\n\t1 f\x1b[m\n"
        self.assertEqual(self.read_stacks(perf), {"_[1mapp_[m;f_[m": 1})

    def test_perf_options_change_roots_and_annotations(self):
        content = read_edge_cases("perf_script")
        for option, fragments in {
            "--pid": ("Worker_1--1;", "java-7;", "7-?;"),
            "--tid": ("Worker_1--1/-1;", "java-7/9;", "7-?/9;"),
            "--addrs": ("[libc.so.6 <139b>]",),
            "--kernel": ("do_read_[k]", "[[vdso]];java/io/A:::run;"),
            "--all": ("do_read_[k]", "run_[j];java/io/B:::write_[i]\n"),
        }.items():
            stacks = "".join(f"{stack}\n" for stack in self.read_stacks(content, option))
            for fragment in fragments:
                self.assertIn(fragment, stacks, option)

    def test_perf_removes_only_argument_lists(self):
        for symbol, expected in {
            "std::function<bool (char)>::call(char) const": "std::function<bool (char)>::call",
            "main::{lambda(int)#1}::operator()(int) const": "main::{lambda(int)#1}::operator()",
            "f(int)::Local::operator<<(int)": "f(int)::Local::operator<<",
            "decltype (a<b) g<int>(int)": "decltype (a<b) g<int>",
            "Ptr::operator->() const": "Ptr::operator->",
            "cooperator(int)": "cooperator",
        }.items():
            content = f"app 1 1.0: cycles:\n\t1f {symbol}+0x1 (/bin/app)\n".encode()
            self.assertEqual(self.read_stacks(content), {f"app;{expected}": 1})

    def test_perf_reads_other_field_selections(self):
        for header, frame in (
            ("app 1 cycles:", "1f main (/bin/app)"),
            ("app [002] 1.5: cycles:", "\t1f main (/bin/app)"),
            ("app 1 1.5:", "\t1f main"),
        ):
            self.assertEqual(self.read_stacks(f"{header}\n{frame}\n".encode()), {"app;main": 1})

    def test_perf_counts_every_sample_when_addresses_are_distinct(self):
        content = "".join(
            f"app 1 1.0: cycles:\n\t{i:x} {'f' * 150}{i % 3} (/app)\n\t1 main (/app)\n\n"
            for i in range(60_000)
        )
        self.assertEqual(
            self.read_stacks(content.encode()),
            {f"app;main;{'f' * 150}{i}": 20_000 for i in range(3)},
        )

    def test_perf_truncated_gzip_keeps_whole_samples(self):
        content = b"app 1 1.0: cycles:\n\t1 leaf (/app)\n\t2 main (/app)\n\n" * 3
        stacks, messages = self.convert(gzip.compress(content, compresslevel=0)[:-26])
        self.assertEqual(stacks, {"app;main;leaf": 2})
        self.assertIn("warning", messages)

    def test_input_that_ends_inside_a_frame_keeps_whole_samples(self):
        perf = b"app 1 1.0: cycles:\n\t  1 leaf (/app)\n\t  2 main+0x1f (/app)"
        jstack = b'"app" #1\n   java.lang.Thread.State: RUNNABLE\n\tat leaf(A)\n\tat main(A)'
        for sample in (perf, jstack):
            for size in range(sample.rindex(b"\t") + 1, len(sample) + 1):
                with self.subTest(sample[:size]):
                    stacks, messages = self.convert(sample + b"\n\n" + sample[:size])
                    is_complete = size == len(sample)
                    self.assertEqual(stacks, {"app;main;leaf": 1 + is_complete})
                    self.assertEqual("warning" in messages, not is_complete)

    def test_pprof_skips_stacks_with_negative_sums(self):
        stacks, messages = self.convert(build_pprof([("ab", -3), ("ab", 5), ("ac", -4), ("a", 0)]))
        self.assertEqual(stacks, {"a;b": 2})
        self.assertIn("skipped 1 stack with a negative weight", messages)

    def test_pprof_drops_matching_frames_and_their_callees(self):
        samples = [
            (["runtime.main", "main", "runtime.malloc", "sweep"], 1),
            (["main", "runtime.panic", "print"], 2),
            (["main", "operator new[](unsigned long)"], 4),
            (["main", "my_runtime.x"], 8),
        ]
        content = build_pprof(samples, r"runtime\..*|operator new(\[\])?", r"runtime\.panic")
        self.assertEqual(
            self.read_stacks(content),
            {
                "runtime.main;main": 1,
                "main;runtime.panic;print": 2,
                "main": 4,
                "main;my_runtime.x": 8,
            },
        )
        stacks, messages = self.convert(build_pprof(samples, "(a{999}){999}"))
        self.assertEqual(len(stacks), 4)
        self.assertIn("ignored drop_frames", messages)

    def test_pprof_is_detected_when_samples_fill_the_prefix(self):
        self.assertEqual(self.read_stacks(build_pprof([("ab", 1)] * 10_000)), {"a;b": 10_000})

    def test_speedscope_intervals_are_exact_at_unix_time_in_nanoseconds(self):
        def build_profile(start, offsets):
            events = [
                {"type": event_type, "frame": frame, "at": start + offset}
                for event_type, frame, offset in zip("OOCC", (0, 1, 1, 0), offsets, strict=True)
            ]
            profile = {"type": "evented", "unit": "nanoseconds", "events": events}
            shared = {"frames": [{"name": "a"}, {"name": "b"}]}
            return json.dumps({"shared": shared, "profiles": [profile]}).encode()

        for start in (0, -50, 0.5, 17 * 10**17):
            with self.subTest(start=start):
                content = build_profile(start, (1, 11, 111, 1001))
                self.assertEqual(self.read_stacks(content), {"a": 900, "a;b": 100})
        content = build_profile(17 * 10**17, (1, 11, 10, 1001))
        self.assertIn("less than the previous one by 1 ", self.read_error(content))

    def test_cpuprofile_negative_delta_does_not_shift_later_samples(self):
        self.assertEqual(
            self.read_stacks(read_edge_cases("cpuprofile"), "--sample-type", "time"),
            {"main": 100, "(idle)": 20, "main;(anonymous main.js:5)": 7},
        )

    def test_cpuprofile_old_format_has_an_extra_timestamp(self):
        head = {"functionName": "(root)", "id": 1, "children": [{"functionName": "f", "id": 2}]}
        content = json.dumps({"head": head, "samples": [2, 2], "timestamps": [10, 13, 20]}).encode()
        self.assertEqual(self.read_stacks(content, "--sample-type", "time"), {"f": 3})

    def test_heapprofile_nests_to_the_depth_limit(self):
        def build_chain(depth):
            node = '{"callFrame":{"functionName":"f"},"selfSize":1,"children":['
            return f'{{"head":{node * depth}{"]}" * depth}}}'.encode()

        self.assertEqual(self.run_json("spans", "-", input=build_chain(10_000))["total"], 10_000)
        self.assertIn("limit of 10000 levels", self.read_error(build_chain(10_001)))

    def test_errors_name_the_position_and_the_cause(self):
        def replace(format_name, old, new):
            self.assertIn(old, read_edge_cases(format_name))
            return read_edge_cases(format_name).replace(old, new)

        pprof = build_pprof([("a", 1)])
        for content, pattern in (
            (pprof[:-1], r"truncated or malformed field \(at byte \d+\)"),
            (pprof + encode_message((2, b"\x08\x07\x10\x01")), r"undefined location 7 \(at byte"),
            (pprof + encode_message((2, b"")), "0 values, expected 1"),
            (pprof + encode_message((5, b"\x10\x63")), "string index 99"),
            (replace("pprof_raw", b"4 5 30", b"4 6"), "line 8: .*undefined location"),
            (replace("pprof_raw", b"200 ", b""), "line 6: expected one value per sample type"),
            (read_edge_cases("pprof_raw")[:180], "ends before its Locations"),
            (replace("speedscope", b"[0, 2]", b"[0, 4]"), r"frame index 4.*\(at byte"),
            (replace("speedscope", b"9, ", b""), "3 samples but 2 weights"),
            (replace("speedscope", b'"at": 8', b'"at": 6'), "less than the previous"),
            (replace("speedscope", b'"C", "frame": 1', b'"C", "frame": 0'), "not the innermost"),
            (replace("speedscope", b'"C", "frame": 0', b'"O", "frame": 0'), "still open"),
            (replace("cpuprofile", b"[20, 30", b"[21, 30"), r"undefined node id 21 \(at byte"),
            (replace("cpuprofile", b'"parent": 10', b'"parent": 30'), "cycle"),
            (read_edge_cases("heapprofile")[:150], r"at byte \d+"),
            (b"app 1 1.0: cycles:\n" + b"\t1 f (/a)\n" * 10_001, r"10000 levels.*line 10002"),
            (b"\x1b[32mapp 1 1.0: 5 cycles:\x1b[0m\n\t1 f (/a)\n", "line 1: .*ANSI color codes"),
            (b"\x1b[1;32m# ====\x1b[m\napp 1 cycles:\n\t1 f (/a)\n", "line 1: .*ANSI color codes"),
            (b"app 1 cycles:\n\x1b[32m\t1 f (/a)\x1b[0m\n", "line 2: .*ANSI color codes"),
            (gzip.compress(read_edge_cases("dtrace"))[:-9], "gzip data is truncated"),
        ):
            with self.subTest(pattern):
                self.assertRegex(self.read_error(content), f"kui-trace: in: .*{pattern}")

    def test_flame_chart_keeps_sample_order(self):
        content = b"a;b 1\nc 1\na;b 1\n"
        merged, chart = (
            self.run_text("flame", "-", *args, input=content) for args in ((), ("--flamechart",))
        )
        self.assertEqual((merged.count(">b<"), chart.count(">b<")), (1, 2))


class CommandTest(ProfileTestCase):
    RECURSIVE = b"main;walk;walk;walk;hash 60\nmain;walk 10\nmain;hash 20\nmain;devtools 10\n"

    def list_functions(self, *args):
        rows = self.run_json("spans", "-", *args, input=self.RECURSIVE)["data"]
        return [(row["name"], row["self"], row["total"]) for row in rows]

    def test_spans_counts_recursion_once(self):
        self.assertEqual(
            self.list_functions(),
            [("hash", 80, 80), ("walk", 10, 70), ("devtools", 10, 10), ("main", 0, 100)],
        )

    def test_spans_sorts_filters_and_limits(self):
        self.assertEqual(self.list_functions("--sort", "total", "--limit", 1), [("main", 0, 100)])
        self.assertEqual(self.list_functions("--name", "ALK"), [("walk", 10, 70)])
        self.assertEqual(
            self.list_functions("--hide-name", "hash"),
            [("walk", 10, 70), ("devtools", 10, 10), ("main", 0, 100)],
        )

    def test_spans_reports_rates(self):
        args = ("spans", "-", "--frame-count", 4, "--duration", "2s")
        row = next(
            csv.DictReader(
                io.StringIO(self.run_text(*args, "--format", "csv", input=self.RECURSIVE))
            )
        )
        self.assertEqual((row["self_per_frame"], row["self_per_second"]), ("20", "40"))
        self.assertRegex(self.run_text(*args, input=self.RECURSIVE), r"80 +80.0% .* 20 .* 40 +hash")
        perf = self.run_json("spans", "-", input=read_edge_cases("perf_script"))
        self.assertEqual((perf["duration"], perf["data"][0]["self_per_second"]), (2000, 50))

    def test_tree_compares_rates_of_two_profiles(self):
        paths = [self.write_file(b"a 600", "before"), self.write_file(b"a 12", "after")]
        for args in (("--frame-count", "10,20"), ("--duration", "10s,20s")):
            node = self.run_json("tree", *paths, *args)["nodes"][0]
            self.assertAlmostEqual(node["percent"], -99)

    def test_tree_merges_profiles_of_different_formats(self):
        content = read_edge_cases("jstack")
        self.run_tool("convert", self.write_file(content, "dump"), "dump.folded")
        for paths in (("dump.folded", "dump"), ("dump", "dump.folded")):
            self.assertEqual([n["change"] for n in self.run_json("tree", *paths)["nodes"]], [0] * 5)

    def test_tree_converts_time_units_and_rejects_other_mismatches(self):
        for name in ("perf_script", "speedscope", "heapprofile"):
            self.write_file(read_edge_cases(name), name)
        result = self.run_json("tree", "speedscope", "perf_script")
        self.assertEqual((result["unit"], result["before"]["total"]), ("nanoseconds", 757e6))
        self.assertIn(
            "weights in bytes cannot be compared",
            self.run_expecting_error("tree", "perf_script", "heapprofile"),
        )
        self.assertIn(
            "not a recording",
            self.run_expecting_error("tree", "perf_script", get_fixture_path("nesting")),
        )

    def test_tree_rejects_different_sample_types_of_one_unit(self):
        self.write_file(read_edge_cases("heapprofile"), "heap")
        self.write_file(build_pprof([("a", 1)]), "pprof")
        self.assertIn(
            "sample type space cannot be compared with the sample type inuse_space of heap",
            self.run_expecting_error("tree", "heap", "pprof"),
        )

    def test_tree_omits_time_sample_types_that_differ(self):
        self.write_file(b"app 1 1.0: 5 cpu-clock:\n\t1 f (/a)\n", "cpu")
        self.write_file(b"app 1 1.0: 5 task-clock:\n\t1 f (/a)\n", "task")
        self.assertNotIn("clock", self.run_text("tree", "cpu", "task"))
        self.assertIn("of cpu-clock", self.run_text("tree", "cpu", "cpu"))

    def test_reverse_bounds_the_size_of_a_deep_chain(self):
        nodes = [
            {"id": i, "callFrame": {"functionName": f"f{i}"}, "children": [i + 1], "hitCount": 1}
            for i in range(9000)
        ]
        nodes[-1]["children"] = []
        content = json.dumps({"nodes": nodes}).encode()
        process = self.run_tool("tree", "-", "--reverse", "--depth", 1, "--json", input=content)
        self.assertEqual(json.loads(process.stdout)["total"], 9000)
        self.assertIn(b"222 innermost frames", process.stderr)

    def test_focus_suggests_similar_names(self):
        content = b"main;kui::Layout::measure 5\nmain;measure_text 9\nmain;draw 1\n"
        self.assertIn(
            "similar names: 'measure_text', 'kui::Layout::measure'\n",
            self.read_error(content, "--focus", "Mesure"),
        )
        self.assertNotIn("similar", self.read_error(content, "--focus", "xyzzy"))
        self.assertIn(
            "similar names: 'main', 'std::min'\n",
            self.read_error(b"main;std::min 9\n", "--focus", "mian"),
        )

    def test_strip_hex_replaces_only_addresses(self):
        content = b"idct_10x5;f+0x1F;g_0xab;0x5y 1\n"
        nodes = self.run_json("tree", "-", "--strip-hex", input=content)["nodes"]
        self.assertEqual([n["name"] for n in nodes], ["idct_10x5", "f+0x...", "g_0x...", "0x5y"])

    def test_convert_keeps_stacks_and_unit(self):
        for format_name, expected in EDGE_CASE_STACKS.items():
            path = self.write_file(read_edge_cases(format_name), "in")
            for output_name in ("out.pprof", "out.speedscope.json"):
                with self.subTest(format_name, output=output_name):
                    self.run_tool("convert", path, output_name)
                    content = (self.directory / output_name).read_bytes()
                    self.assertEqual(self.read_stacks(content), expected)
                    self.assertEqual(
                        self.run_json("spans", output_name)["unit"],
                        self.run_json("spans", path)["unit"],
                    )

    def test_convert_to_pprof_does_not_round_away_fractions(self):
        path = self.write_file(b"a 0.25\n", "in")
        self.assertIn("integer weights", self.run_expecting_error("convert", path, "out.pprof"))
        self.assertFalse((self.directory / "out.pprof").exists())
        process = self.run_tool("convert", path, "out.pprof", "--countname", "seconds")
        self.assertIn(b"(pprof, in nanoseconds)", process.stderr)
        result = self.run_json("spans", "out.pprof")
        self.assertEqual((result["unit"], result["total"]), ("nanoseconds", 250_000_000))
        self.assertEqual(result["sample_type"], "time")

    def test_convert_to_speedscope_writes_a_sampled_profile(self):
        document = json.loads(
            self.run_text("convert", "-", "-", "--to", "speedscope", input=b"a;b 2\na 1\n")
        )
        profile, frames = document["profiles"][0], document["shared"]["frames"]
        stacks = [[frames[index]["name"] for index in sample] for sample in profile["samples"]]
        self.assertEqual((stacks, profile["weights"]), ([["a"], ["a", "b"]], [1, 2]))
        self.assertEqual((profile["unit"], profile["endValue"]), ("none", 3))

    def test_commands_reject_what_requires_a_timeline(self):
        path = self.write_file(self.RECURSIVE, "in.folded")
        for args, status, message in (
            (("convert", path, "out.json"), 1, "no timeline"),
            (("convert", path, path), 1, "input"),
            (("tree", path, "--frames", "1:2"), 2, "--frames requires a recording"),
            (("spans", path, "--by", "origin"), 2, "--by origin requires a recording"),
            (("spans", path, "--sort", "calls"), 2, "expected self, total or name"),
            (("spans", path, "--duration", "30"), 2, "such as 30s"),
            (("spans", path, "--frame-count", "1,2"), 2, "two inputs"),
            (("summary", path), 1, "tree"),
        ):
            with self.subTest(args):
                self.assertIn(message, self.run_expecting_error(*args, status=status))
        self.assertEqual(path.read_bytes(), self.RECURSIVE)
