"""Inputs that are damaged, compressed, piped or past a limit."""
import gzip
import os
import subprocess
import time

from cli_test_case import TIMEOUT_SECONDS, CliTestCase, get_fixture_path
from recording_builder import RecordingBuilder, encode_string, encode_varints

LAUNCH = get_fixture_path("launch").read_bytes()


class InputTest(CliTestCase):
    def test_input_from_pipe_or_gzip_matches_file(self):
        two_members = gzip.compress(LAUNCH[:5000]) + gzip.compress(LAUNCH[5000:])
        for command in ("dump", "stats"):
            expected = self.run_text(command, get_fixture_path("launch"))
            self.assertEqual(
                self.run_text(command, self.write_file(two_members, "no-extension")), expected
            )
            self.assertEqual(self.run_text(command, "-", input=LAUNCH), expected)
            self.assertEqual(self.run_text(command, "-", input=two_members), expected)
            with open(get_fixture_path("launch"), "rb") as file:
                self.assertEqual(self.run_text(command, "-", stdin=file), expected)

    def test_input_larger_than_buffers_matches_file(self):
        expected = self.run_tool("synth", "--frames", 8000, "-").stdout
        self.assertGreater(len(expected), 3 * 2**20)
        self.run_tool("synth", "--frames", 8000, "compressed.gz")
        for source, options in (("-", {"input": expected}), ("compressed.gz", {})):
            self.assertTrue(self.run_tool("convert", source, "-", **options).stdout == expected)
        stacks = "".join(f"main;step {n % 1000};leaf{n} 1\n" for n in range(150000)).encode()
        self.assertIn("150,000 samples", self.run_text("tree", "-", "--depth", 1, input=stacks))

    def test_input_error_names_file_and_cause(self):
        damaged = bytearray(gzip.compress(LAUNCH))
        damaged[-6] ^= 1
        for content, cause in (
            (b"KUITRACE\1", "not a kui recording (no KUITRACE header)"),
            (b"KUITRACE\2\0", "a version 2 recording; this reads 1"),
            (damaged, "corrupt gzip data"),
        ):
            self.write_file(content, "bad")
            for command in ("dump", "stats", "summary"):
                self.assertIn(f"kui-trace: bad: {cause}", self.run_expecting_error(command, "bad"))
            self.assertIn(
                f"bad: {cause}",
                self.run_expecting_error("diff", get_fixture_path("ring"), "bad", status=3),
            )
        self.assertIn("missing: No such file", self.run_expecting_error("stats", "missing"))
        self.assertIn(".: Is a directory", self.run_expecting_error("stats", "."))
        self.assertIn("a\\x1b[2J: No such file", self.run_expecting_error("stats", "a\x1b[2J"))

    def test_input_damage_gives_one_warning(self):
        recording = RecordingBuilder()
        recording.mark(5, "first")
        offset = len(recording.raw)
        recording.put(8, 6, b"\0")
        recording.put(8, 7, b"")
        recording.mark(9, "first")
        process = self.run_tool("dump", self.write_file(bytes(recording) + b"\x08\x30abc").name)
        self.assertEqual(
            process.stdout.decode().splitlines()[1:],
            ["     0.005 mark main first", "     0.009 mark main first"],
        )
        self.assertEqual(
            process.stderr.decode(),
            (
                f"kui-trace: in.kuitrace: warning: skipped 2 malformed records, the first at byte "
                f"{offset}; cut off at byte {len(recording.raw)} "
                "(5 bytes of a last record ignored)\n"
            ),
        )

    def test_input_truncated_gzip_yields_complete_records(self):
        path = self.write_file(gzip.compress(LAUNCH)[:20000])
        process = self.run_tool("dump", path)
        self.assertIn(b"warning: cut off at byte", process.stderr)
        self.assertGreater(len(process.stdout), 50000)
        self.assertTrue(
            self.run_tool("dump", get_fixture_path("launch")).stdout.startswith(process.stdout)
        )

    def test_input_limit_error_names_limit(self):
        def build_recording(add_records):
            result = RecordingBuilder()
            add_records(result)
            return result

        for unit, add_records in (
            (
                "bytes in one record",
                lambda builder: builder.put(17, 0, encode_string(bytes(2**24))),
            ),
            ("causes of one frame", lambda builder: builder.begin(0, 1, ["a"] * 4097)),
            ("tracks", lambda builder: [builder.track(n, "") for n in range(100001)]),
            (
                "names",
                lambda builder: [
                    builder.put(2, None, encode_varints(n << 16, 0)) for n in range(1, 258)
                ],
            ),
            (
                "overlapping spans with one id",
                lambda builder: [builder.span("a", n, 999, parent=1, number=1) for n in range(99)],
            ),
        ):
            with self.subTest(unit=unit):
                self.assertRegex(
                    self.run_expecting_error(
                        "stats", self.write_file(build_recording(add_records))
                    ),
                    rf"in.kuitrace: past the limit of \d+ {unit} \(at byte \d+\)",
                )

    def test_input_rejects_gzip_bomb_and_oversized_file(self):
        bomb = gzip.compress(bytes(RecordingBuilder())) + gzip.compress(bytes(2**22)) * 200
        for message in (
            self.run_expecting_error("stats", self.write_file(bomb)),
            self.run_expecting_error("stats", "-", input=bomb),
        ):
            self.assertRegex(message, r"gzip compression ratio \d+ exceeds the limit of 200")
        os.truncate(self.write_file(RecordingBuilder()), 2**35 + 1)
        self.assertIn("bytes in one input", self.run_expecting_error("stats", "in.kuitrace"))

    def test_input_uses_last_name_last_session_and_first_track(self):
        recording = RecordingBuilder(app="first")
        recording.span("old", 0, 5, track=recording.track(2, "first"))
        recording.track(2, "ignored")
        recording.put(2, None, encode_varints(recording.name("old")) + encode_string("new"))
        recording.put(2, None, encode_varints(70000) + encode_string("too far"))
        recording.put(11, 1, encode_varints(70000))
        recording.raw += RecordingBuilder(app="second").raw[10:]
        lines = self.run_text("dump", self.write_file(recording)).splitlines()
        self.assertIn("· second ·", lines[0])
        self.assertEqual(
            lines[1:],
            ["track 2 first", "     0.000 span first [host] new 0.005 ms", "     0.001 wake "],
        )

    def test_input_warns_of_data_after_gzip_member(self):
        for command, content in (("stats", LAUNCH), ("dump", LAUNCH), ("tree", b"a;b 100\n")):
            member = gzip.compress(content)
            padded = self.run_tool(command, self.write_file(member + bytes(700)))
            self.assertEqual(padded.stderr, b"")
            process = self.run_tool(command, self.write_file(member + b"a;c 900\n"))
            self.assertEqual(process.stdout, padded.stdout)
            self.assertRegex(process.stderr.decode(), f"warning: .*gzip.* {len(member)}")

    def test_input_waits_on_nonblocking_pipe_with_split_gzip_header(self):
        read_fd, write_fd = os.pipe()
        os.set_blocking(read_fd, False)
        process = self.start_tool("stats", "-", stdin=read_fd, stdout=subprocess.PIPE)
        os.close(read_fd)
        compressed = gzip.compress(LAUNCH)
        with open(write_fd, "wb") as pipe:
            for byte in compressed[:12]:
                pipe.write(bytes([byte]))
                pipe.flush()
                time.sleep(0.005)
            pipe.write(compressed[12:])
        actual = process.communicate(timeout=TIMEOUT_SECONDS)[0].decode()
        self.assertEqual(actual, self.run_text("stats", get_fixture_path("launch")))
