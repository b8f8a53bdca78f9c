"""The command line: options, help, errors and colour."""
import re
import shlex
import shutil
import subprocess

from cli_test_case import BINARY, ROOT, CliTestCase, get_fixture_path

EDITOR = get_fixture_path("editor")
HEAP_PROFILE = ROOT / "testdata/profiles/captured/go-heap.pb.gz"


class UsageTest(CliTestCase):
    def list_commands(self):
        return re.findall(r"^  (\w+) ", self.run_text("--help"), re.M)

    def test_help_and_version(self):
        self.assertEqual({self.run_text("help"), self.run_text("-h")}, {self.run_text("--help")})
        self.assertRegex(self.run_text("--version"), r"^kui-trace \d+\.\d+\.\d+\n$")
        self.assertIn(b"usage:", self.run_tool(status=2).stderr)

    def create_example_inputs(self):
        """Creates the files and directories that the examples in help name."""
        self.run_tool("synth", "--frames", 3200, "app.kuitrace")
        for name in ("before", "after", "runs", "new-runs", "history"):
            (self.directory / name).mkdir()
            for index in range(5):
                path = f"{name}/{index}.kuitrace"
                self.run_tool("synth", "--frames", 100, "--seed", index, path)
                if name == "history":
                    self.run_tool("baseline", path, "-o", f"history/{index}.json")
        for name in ("before", "after"):
            shutil.copy(EDITOR, self.directory / f"{name}.kuitrace")
            shutil.copy(HEAP_PROFILE, self.directory / f"{name}.pprof")
        shutil.copy(HEAP_PROFILE, self.directory / "cpu.pprof")
        self.write_file(b'[{"ph":"X","name":"tick","ts":0,"dur":5}]', "trace.json")
        for name in ("allocations", "perf"):
            self.write_file(b"main;parse 12\n", f"{name}.folded")

    def test_every_example_in_help_runs(self):
        self.create_example_inputs()
        self.assertGreater(len(self.list_commands()), 18)
        for command in self.list_commands():
            text = self.run_text(command, "--help")
            self.assertEqual(text, self.run_text("help", command))
            examples = re.findall(r"^  kui-trace (.*)", text, re.M)
            self.assertTrue(examples, command)
            # The examples of baseline add a build with other options to the history.
            (self.directory / "history/0042.json").unlink(missing_ok=True)
            for example in examples:
                if command != "view" and "--follow" not in example:
                    process = subprocess.run(
                        f"{shlex.quote(BINARY)} {example}",
                        shell=True,
                        cwd=self.directory,
                        capture_output=True,
                    )
                    # Status 1 is also a gate's verdict; a gate's errors are 2 and 3.
                    expected = (0, 1) if command in ("diff", "check", "trend") else (0,)
                    with self.subTest(example=example):
                        self.assertIn(process.returncode, expected, process.stderr)

    def test_options_are_accepted_in_any_position(self):
        expected = self.run_text("stats", EDITOR, "--top", "2")
        self.assertEqual(self.run_text("--top", "2", "stats", EDITOR), expected)
        self.assertEqual(self.run_text("stats", "--top=2", "--", EDITOR), expected)
        self.assertEqual(
            self.run_text("stats", EDITOR, "--top", 2, env={"POSIXLY_CORRECT": "1"}), expected
        )

    def test_usage_errors_name_valid_values(self):
        for args, message in (
            ("sats X", "unknown command sats"),
            ("stats X --to json", "which is for convert"),
            ("stats X --jso", "unknown option --jso"),
            ("stats X --top", "needs a value"),
            ("stats X --json=1", "takes no value"),
            ("stats", "takes IN, but got 0"),
            ("stats X --top -1", "whole number"),
            ("diff X X --fail-over nan", "0.1x"),
            ("diff X X --fail-over -1%", "0.1x"),
            ("diff - -", "only one input"),
            ("frames X --sort self", "work stall frame start latency"),
            ("frames X --verdict slow,", "late blocked slow"),
            ("frames X --frames 5:4", "must not be below"),
            ("frames X --frames 5", "100:250"),
            ("frames X --time 1:2", "us, ms or s"),
            ("frames X --time 1S:2S", "us, ms or s"),
            ("frames X --time -0.1us:1s", "us, ms or s"),
            ("frames X --time 0s:1e30s", "us, ms"),
            ("frames X --time 1.1us:1.2us", "must come after"),
            ("frames X --time 0s:1s --frames 1:2", "one range"),
            ("frames X --all --limit 3", "one --limit or --all"),
            ("frames X --all --all", "one --limit or --all"),
            ("frames X --json --format csv", "contradicts"),
            ("frames X --name a", "which is for spans"),
            ("summary X --limit 1", "does not take"),
            ("frame X 1 --frames 1:2", "does not take"),
            ("frame X one", "invalid frame number 'one'"),
            ("span X 4294967296", "0 to 2^32 - 1"),
            ("compare X X --frames 1:2", "does not take"),
            ("stats X --threads 0", "at least 1"),
            ("stats X --frame-budget 8", "such as 8.3ms"),
            ("stats X --frame-span a --frame-mark b", "cannot be combined"),
            ("stats X --follow --track main", "takes no --track"),
            ("dump - --follow", "needs a file"),
            ("synth X --hz 0", "refresh rate"),
            ("synth X --frames 99999999999", "limit"),
            ("synth X --frames 9000000 --spans-per-frame 9000", "limit"),
        ):
            with self.subTest(args=args):
                self.assertIn(message, self.run_expecting_error(*args.split(), status=2))

    def test_time_endpoints(self):
        for text, ends in (
            (".5ms:1.ms", [0.5, 1]),
            ("-0s:+1E3us", [0, 1]),
            ("0.5us:2s", [0.001, 2000]),
        ):
            requested = self.run_json("summary", EDITOR, "--time", text)["scope"]["requested"]
            self.assertEqual([requested["from"], requested["to"]], ends)

    def test_colour_is_for_terminals_only(self):
        for args in (
            ("stats", EDITOR),
            ("summary", EDITOR),
            ("dump", get_fixture_path("nesting")),
            ("diff", EDITOR, get_fixture_path("editor-slower")),
            ("frame", EDITOR, 82),
        ):
            plain, colored = self.run_text(*args), self.run_on_terminal(*args)
            self.assertNotEqual(colored, plain)
            self.assertEqual(re.sub("\x1b\\[\\d*m", "", colored), plain)
            self.assertEqual(self.run_on_terminal(*args, env={"NO_COLOR": "1"}), plain)

    def test_bash_completes_commands_options_and_values(self):
        def get_completions(*argv):
            script = (
                f"{self.run_text('completions', 'bash')}\nCOMP_WORDS=(kui-trace \"$@\")\n"
                'COMP_CWORD=$#\n_kui_trace kui-trace "${COMP_WORDS[$#]}" '
                '"${COMP_WORDS[$#-1]}"\necho "${COMPREPLY[@]}"'
            )
            return subprocess.check_output(["bash", "-c", script, "-", *argv], text=True).split()

        self.assertEqual(get_completions("fra"), ["frame", "frames"])
        self.assertEqual(get_completions("diff", "a", "--fa"), ["--fail-over"])
        self.assertEqual(get_completions("frames", "--sort", "l"), ["latency"])
        self.assertEqual(get_completions("frames", "ap"), [])

    def test_the_man_page_and_completions_have_every_option(self):
        pages = [
            self.run_text("help", "--man").replace("\\-", "-"),
            self.run_text("completions", "zsh"),
            self.run_text("completions", "fish").replace(" -l ", " --"),
        ]
        for command in self.list_commands():
            for option in re.findall(
                r"^  (?:-\w, )?(--[\w-]+)", self.run_text("help", command), re.M
            ):
                self.assertTrue(all(option in page for page in pages), option)
