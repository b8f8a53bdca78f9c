"""Peak memory depends on frames and names, but not on the number of spans."""
import subprocess
import sys
import unittest
from pathlib import Path

from cli_test_case import BINARY, TIMEOUT_SECONDS, CliTestCase

IS_SANITIZED = any(name in Path(BINARY).read_bytes() for name in (b"__asan_init", b"__tsan_init"))
MAX_GROWTH_KIB = 4096
PRINT_CHILD_PEAK = "from resource import *; print(getrusage(RUSAGE_CHILDREN).ru_maxrss)"


@unittest.skipIf(IS_SANITIZED or sys.platform != "linux", "needs Linux and the system allocator")
class InputMemoryTest(CliTestCase):
    def measure_peak_kib(self, command, path):
        """Returns the maximum resident set size. The shell's fork excludes Python's own."""
        args = command.replace("IN", path).split()
        script = '"$@" >/dev/null 2>&1 && exec "$0" -c "' + PRINT_CHILD_PEAK + '"'
        process = subprocess.run(
            ["sh", "-c", script, sys.executable, BINARY, *args, "--threads", "2"],
            cwd=self.directory,
            capture_output=True,
            check=True,
            timeout=TIMEOUT_SECONDS,
        )
        return int(process.stdout)

    def test_memory_does_not_grow_with_span_count(self):
        for path, span_count in (("small", 200), ("large", 1000)):
            self.run_tool("synth", "--frames", 1000, "--spans-per-frame", span_count, path)
        for command in (
            "stats IN",
            "spans IN",
            "summary IN",
            "tree IN",
            "dump IN",
            "diff IN IN",
            "convert IN --to chrome -",
        ):
            with self.subTest(command=command):
                small_kib = self.measure_peak_kib(command, "small")
                self.assertLess(self.measure_peak_kib(command, "large"), small_kib + MAX_GROWTH_KIB)
