"""Runs each `$ kui-trace` line of the manual's console blocks, and checks the lines under it."""
import os
import re
import subprocess
from pathlib import Path

from cli_test_case import BINARY, ROOT, CliTestCase

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


class DocsTest(CliTestCase):
    def check_example(self, command, expected_output):
        path = f"{Path(BINARY).parent}:{os.environ['PATH']}"
        process = subprocess.run(
            ["bash", "-o", "pipefail", "-c", command],
            cwd=self.directory,
            text=True,
            env={**os.environ, "PATH": path},
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
        )
        self.assertEqual(process.returncode, 0, process.stdout)
        lines = iter(process.stdout.splitlines())
        for line in expected_output.splitlines():
            self.assertTrue(
                line.strip() in ("...", "") or line in lines, f"{line}\n{process.stdout}"
            )

    def test_console_examples_print_their_output(self):
        (self.directory / "testdata").symlink_to(ROOT / "testdata")
        count = 0
        for page in PAGES:
            for block in re.findall(r"^```console\n(.*?)^```", page.read_text(), re.M | re.S):
                for example in re.split(r"^\$ ", block, flags=re.M)[1:]:
                    command, _, expected_output = example.partition("\n")
                    if "kui-trace " in command:
                        count += 1
                        with self.subTest(page=page.name, command=command):
                            self.check_example(command, expected_output)
        self.assertGreater(count, 10)

    def test_links_have_existing_targets(self):
        for page in PAGES:
            for target in re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text()):
                self.assertTrue((page.parent / target).exists(), f"{page.name}: {target}")
