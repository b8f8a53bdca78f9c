"""Output does not depend on the thread count. `make test-threads` runs this file under TSan."""
import gzip
import hashlib
import os
import random
import subprocess
import sys
import unittest

from cli_test_case import CliTestCase

FORMATS = "kuitrace chrome perfetto speedscope firefox folded pprof".split()


def generate_extending_stacks():
    """Returns folded stacks in which each line extends a prefix of a recent one."""
    rng, stacks = random.Random(1), [["main"]]
    for i in range(10_000):
        stacks.append([*rng.choice(stacks[-300:])[: rng.randint(5, 60)], f"f{i}"])
    return "".join(f"{';'.join(stack)} 1\n" for stack in stacks)


class ThreadsTest(CliTestCase):
    def assert_same_output(self, command):
        digests = {
            hashlib.sha256(self.run_tool(*command.split(), "--threads", count).stdout).digest()
            for count in (1, 2, 8)
        }
        self.assertEqual(len(digests), 1, command)

    def test_threads_do_not_change_output_for_recordings(self):
        self.run_tool("synth", "--frames", 2500, "a")
        self.run_tool("synth", "--frames", 2500, "--seed", 2, "b.gz")
        (self.directory / "runs").mkdir()
        for seed in range(4):
            self.run_tool("synth", "--frames", 100, "--seed", seed, f"runs/{seed}.kuitrace")
        for command in (
            "calls a",
            "dump a",
            "dump b.gz --json",
            "stats a",
            "summary b.gz --json",
            "hitches a --json",
            "tree a b.gz",
            "frames a --all --format csv",
            "compare a b.gz --all",
            "diff a b.gz --strict",
            "diff runs runs",
            "flame a",
            *(f"convert a --to {name} -" for name in FORMATS),
        ):
            self.assert_same_output(command)

    def test_threads_do_not_change_output_for_imports(self):
        self.run_tool("synth", "--frames", 600, "a")
        for name in ("a.json", "a.pftrace"):
            self.run_tool("convert", "a", name)
            self.assert_same_output(f"dump {name}")
        stacks = "".join(f"f{i % 7};g{i % 13};h{i % 31} {i / 10}\n" for i in range(50_000))
        (self.directory / "stacks").write_text(stacks)
        (self.directory / "extending").write_text(generate_extending_stacks())
        self.assert_same_output("flame stacks")
        self.assert_same_output("flame extending --minwidth 0")

    def test_threads_do_not_change_gzip_file(self):
        self.run_tool("synth", "--frames", 1500, "a")
        files = set()
        for count in (1, 2, 8):
            self.run_tool("convert", "a", f"{count}.json.gz", "--threads", count)
            files.add((self.directory / f"{count}.json.gz").read_bytes())
        self.assertEqual(len(files), 1)
        expected = self.run_tool("convert", "a", "--to", "chrome", "-").stdout
        self.assertTrue(gzip.decompress(files.pop()) == expected)

    @unittest.skipUnless(sys.platform == "linux", "needs CPU affinity and /proc")
    def test_threads_are_limited_by_option_and_affinity(self):
        def count_threads(*args, **options):
            """Returns the thread count of a dump that is blocked on its output."""
            process = self.start_tool("dump", "a", *args, stdout=subprocess.PIPE, **options)
            process.stdout.read(1)
            return len(os.listdir(f"/proc/{process.pid}/task"))

        def use_one_cpu():
            os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])

        self.run_tool("synth", "--frames", 4000, "a")
        self.assertEqual(count_threads("--threads", 1), 1)
        self.assertEqual(count_threads(preexec_fn=use_one_cpu), 1)
        # TSan adds a thread of its own with the first worker.
        self.assertIn(count_threads("--threads", 6), (6, 7))
