"""The base class for tests that run the program."""
import contextlib
import json
import os
import pty
import subprocess
import tempfile
import time
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BINARY = os.environ.get("KUI_TRACE", str(ROOT / "build/kui-trace"))
FIXTURE_DIRECTORY = ROOT / "testdata/good"
TIMEOUT_SECONDS = 60
RECORDINGS = sorted(FIXTURE_DIRECTORY.glob("*.kuitrace"))


def get_fixture_path(name):
    return FIXTURE_DIRECTORY / f"{name}.kuitrace"


def parse_strict_json(raw):
    """Parses `raw`, rejecting the NaN and Infinity that json.loads accepts by default."""

    def reject_constant(word):
        raise ValueError(f"{word} is not JSON")

    return json.loads(raw, parse_constant=reject_constant)


class CliTestCase(unittest.TestCase):
    """Runs each test in a new temporary directory, `self.directory`."""

    maxDiff = 2000

    def setUp(self):
        temp_directory = tempfile.TemporaryDirectory()
        self.addCleanup(temp_directory.cleanup)
        self.directory = Path(temp_directory.name)

    def run_tool(self, *args, status=0, **options):
        options.setdefault("stdout", subprocess.PIPE)
        options.setdefault("cwd", self.directory)
        process = subprocess.run(
            [BINARY, *map(str, args)], stderr=subprocess.PIPE, timeout=120, **options
        )
        self.assertEqual(process.returncode, status, f"{args}: {process.stderr!r}")
        return process

    def run_text(self, *args, **options):
        return self.run_tool(*args, **options).stdout.decode()

    def run_json(self, *args, **options):
        return parse_strict_json(self.run_text(*args, "--json", **options))

    def run_expecting_error(self, *args, status=1, **options):
        """Asserts that the command exits with `status` and no output, and returns its stderr."""
        process = self.run_tool(*args, status=status, **options)
        self.assertFalse(process.stdout)
        self.assertTrue(process.stderr.startswith(b"kui-trace: "), process.stderr)
        return process.stderr.decode()

    def assert_json_subset(self, actual, expected, json_path="$"):
        """`actual` may have additional keys, and a float may differ in its last digits."""
        if isinstance(expected, dict):
            for key, value in expected.items():
                self.assert_json_subset(actual[key], value, f"{json_path}.{key}")
        elif isinstance(expected, list):
            self.assertEqual(len(actual), len(expected), json_path)
            for index, value in enumerate(expected):
                self.assert_json_subset(actual[index], value, f"{json_path}[{index}]")
        elif isinstance(expected, float) and actual is not None:
            self.assertAlmostEqual(
                actual, expected, delta=1e-9 + abs(expected) * 1e-7, msg=json_path
            )
        else:
            self.assertEqual(actual, expected, json_path)

    def wait_for_value(self, read_value, predicate, expected):
        """Polls read_value() until predicate(value) is true, and returns that value."""
        deadline = time.monotonic() + TIMEOUT_SECONDS
        while not predicate(actual := read_value()):
            if time.monotonic() > deadline:
                self.fail(f"timed out: expected {expected!r}, actual:\n{actual}")
            time.sleep(0.005)
        return actual

    def wait_until(self, predicate):
        self.wait_for_value(predicate, bool, True)

    def run_tmux(self, *args):
        """Runs a command on this test's private tmux server, and returns its output."""
        command = ["tmux", "-u", "-S", self.directory / "tmux", "-f", "/dev/null", *args]
        return subprocess.check_output(
            command, cwd=self.directory, encoding="utf-8", timeout=TIMEOUT_SECONDS
        )

    def start_tool(self, *args, **options):
        """Starts the program, which is killed when the test ends."""
        process = subprocess.Popen([BINARY, *map(str, args)], cwd=self.directory, **options)
        self.addCleanup(process.__exit__, None, None, None)
        self.addCleanup(process.kill)
        return process

    def run_on_terminal(self, *args, env=(), status=0):
        """Returns what the program writes when stdout and stderr are the same pseudoterminal."""
        master_fd, slave_fd = pty.openpty()
        base_env = {key: value for key, value in os.environ.items() if key != "NO_COLOR"}
        process = self.start_tool(
            *args, stdout=slave_fd, stderr=slave_fd, env={**base_env, "TERM": "xterm", **dict(env)}
        )
        os.close(slave_fd)
        output = bytearray()
        with open(master_fd, "rb", buffering=0) as terminal, contextlib.suppress(OSError):
            while chunk := terminal.read(65536):
                output += chunk
        self.assertEqual(process.wait(TIMEOUT_SECONDS), status, output)
        return output.decode().replace("\r\n", "\n")

    def write_file(self, content, name="in.kuitrace"):
        path = self.directory / name
        path.write_bytes(bytes(content))
        return path
