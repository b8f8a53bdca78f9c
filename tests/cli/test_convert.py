"""The convert command: format selection, and atomic output that never overwrites the input."""
import gzip
import os
import pty
import resource
import subprocess
import unittest

from export_parsers import EXTENSIONS
from cli_test_case import BINARY, RECORDINGS, CliTestCase, get_fixture_path
from recording_builder import RecordingBuilder

ALL_EXTENSIONS = (*EXTENSIONS.values(), ".kuitrace", ".folded", ".pprof")


class FormatTests(CliTestCase):
    def test_extension_selects_the_format(self):
        for name, format_name in (
            ("a.JSON", "chrome"),
            ("a.Speedscope.json.gz", "speedscope"),
            ("a.firefox.json", "firefox"),
            ("a.perfetto-trace", "perfetto"),
            ("a.collapsed", "folded"),
            ("a.pb.gz", "pprof"),
            ("a.bin", "kuitrace"),
        ):
            self.assertEqual(
                self.run_tool("convert", get_fixture_path("nesting"), name).stderr.decode(),
                f"kui-trace: wrote {name} ({format_name})\n",
            )

    def test_to_option_overrides_the_extension(self):
        process = self.run_tool("--to=pftrace", "convert", get_fixture_path("nesting"), "a.json")
        self.assertIn(b"(perfetto)", process.stderr)
        self.assertIn(
            "speedscope",
            self.run_expecting_error(
                "convert", get_fixture_path("nesting"), "--to", "svg", "a", status=2
            ),
        )

    def test_foreign_extension_is_rejected_with_the_right_command(self):
        source = get_fixture_path("nesting")
        for name, advice in (
            ("a.svg", "kui-trace flame"),
            ("a.HTML", "kui-trace report"),
            ("a.csv.gz", "--format csv"),
            ("a.md", "--format markdown"),
            ("a.png", "kui-trace flame"),
            ("a.txt", "kui-trace dump"),
            ("a.json.zst", ".gz"),
        ):
            self.assertIn(advice, self.run_expecting_error("convert", source, name, status=2))
        self.assertEqual(os.listdir(self.directory), [])
        self.run_tool("convert", source, "a.txt", "--to", "folded")

    def test_gz_compresses_once(self):
        for extension in ALL_EXTENSIONS:
            self.run_tool("convert", get_fixture_path("nesting"), "a" + extension)
            self.run_tool("convert", get_fixture_path("nesting"), f"a{extension}.gz")
            plain = (self.directory / f"a{extension}").read_bytes()
            self.assertEqual(
                gzip.decompress((self.directory / f"a{extension}.gz").read_bytes()),
                gzip.decompress(plain) if extension == ".pprof" else plain,
            )

    def test_copy_preserves_every_complete_record(self):
        for path in RECORDINGS:
            process, raw = self.run_tool("convert", path, "-"), path.read_bytes()
            if b"cut off" in process.stderr:
                self.assertTrue(
                    raw.startswith(process.stdout) and len(raw) - len(process.stdout) < 64
                )
                self.assertFalse(self.run_tool("dump", "-", input=process.stdout).stderr)
            else:
                self.assertEqual(process.stdout, raw)

    def test_large_json_output_prints_a_warning(self):
        recording = RecordingBuilder()
        for i in range(260):
            recording.span("x" * 1_000_000, i, 1)
        path = self.write_file(recording)
        lines = self.run_tool("convert", path, "--to", "json", os.devnull).stderr.splitlines()
        self.assertRegex(lines[0], b"viewers may not load 260 MB of JSON.*--time.*--min-us")
        self.assertEqual(lines[1:], [b"kui-trace: wrote /dev/null (chrome)"])


class OutputTests(CliTestCase):
    def test_labels_past_their_limit_are_rejected(self):
        long_name = "x" * 100_000
        placements, holders, causes = RecordingBuilder(), RecordingBuilder(), RecordingBuilder()
        holders.begin(0, 1)
        causes.begin(0, 1, [long_name] * 300)
        for i in range(300):
            placements.placement(i, long_name, f"answer {i}")
            holders.holder(1, "request", long_name)
        for recording in placements, holders, causes:
            message = self.run_expecting_error("convert", self.write_file(recording), "out.json")
            self.assertRegex(message, r"past the limit of \d+ bytes of labels")

    def test_empty_selection_creates_no_file(self):
        for extension in ALL_EXTENSIONS:
            self.assertRegex(
                self.run_expecting_error(
                    "convert", get_fixture_path("nesting"), "--frames", "8:9", extension
                ),
                "no frame is selected.* frames 1 to 3",
            )
        self.assertEqual(os.listdir(self.directory), [])

    def test_input_is_never_overwritten(self):
        raw = get_fixture_path("newer-writer").read_bytes()
        path = self.write_file(raw)
        (self.directory / "link.json").symlink_to(path)
        for args in (
            ("link.json",),
            (path, "--to", "perfetto"),
            (path, "--frames", "1:2"),
            (path, "--min-us", "1"),
            (path, "--hide-unchanged"),
        ):
            self.assertIn("is the input itself", self.run_expecting_error("convert", path, *args))
        with path.open("ab") as appended:
            self.run_expecting_error("convert", path, "-", stdout=appended)
        with path.open("rb") as stdin:
            self.run_expecting_error("convert", "-", "link.json", stdin=stdin)
        with path.open("ab") as recorder:
            self.run_tool("convert", path, path)
            recorder.write(b"more")
        self.assertEqual(path.read_bytes(), raw + b"more")

    def test_truncated_input_is_not_overwritten(self):
        path = self.write_file(get_fixture_path("cut-off").read_bytes())
        self.run_expecting_error("convert", path, path)
        self.assertEqual(path.read_bytes(), get_fixture_path("cut-off").read_bytes())

    def test_write_failure_preserves_the_existing_file(self):
        def limit_file_size():
            resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))

        for extension in ALL_EXTENSIONS:
            old = self.write_file(b"old", "out" + extension)
            self.run_expecting_error(
                "convert", get_fixture_path("launch"), old.name, preexec_fn=limit_file_size
            )
            self.assertEqual((os.listdir(self.directory), old.read_bytes()), ([old.name], b"old"))
            old.unlink()

    @unittest.skipUnless(os.path.exists("/dev/full"), "needs /dev/full")
    def test_failed_final_write_is_an_error(self):
        for format_name in (*EXTENSIONS, "kuitrace"):
            self.assertIn(
                "/dev/full: ",
                self.run_expecting_error(
                    "convert", get_fixture_path("nesting"), "--to", format_name, "/dev/full"
                ),
            )

    def test_closed_pipe_exits_silently(self):
        self.run_tool("synth", "--frames", 3000, "big")
        for format_name in (*EXTENSIONS, "kuitrace"):
            with subprocess.Popen(
                [BINARY, "convert", self.directory / "big", "--to", format_name, "-"],
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
            ) as child:
                child.stdout.read(1)
                child.stdout.close()
                self.assertEqual((child.stderr.read(), child.wait()), (b"", 0))

    def test_binary_output_to_a_terminal_is_rejected(self):
        master_fd, slave_fd = pty.openpty()
        self.addCleanup(os.close, master_fd)
        self.addCleanup(os.close, slave_fd)
        for format_name in "kuitrace", "perfetto", "pprof":
            self.assertIn(
                "terminal",
                self.run_expecting_error(
                    "convert",
                    get_fixture_path("header-only"),
                    "--to",
                    format_name,
                    "-",
                    stdout=slave_fd,
                ),
            )
        self.run_tool(
            "convert", get_fixture_path("header-only"), "--to", "speedscope", "-", stdout=slave_fd
        )
        self.assertTrue(os.read(master_fd, 100).startswith(b'{"$schema"'))
