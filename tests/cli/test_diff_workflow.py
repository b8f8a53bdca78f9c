"""Runs the shell steps of the GitHub Actions workflow in docs/ci-gate.md, with a stub of kui."""
import os
import re
import shutil
import subprocess
import textwrap
from pathlib import Path

from cli_test_case import BINARY, ROOT
from gate_test_case import GateTestCase, build_session

PAGE = (ROOT / "docs/ci-gate.md").read_text()
WORKFLOW = re.search(r"^```yaml\n(.*?)^```", PAGE, re.M | re.S)[1]
STEP_PATTERN = re.compile(
    r"- name: ([^\n]+)\n(?: {8}(?!run:)[^\n]*\n)* {8}run: \|\n((?: {10}[^\n]*\n)+)"
)
STEPS = {name: textwrap.dedent(script) for name, script in STEP_PATTERN.findall(WORKFLOW)}

# The stub of kui copies the next of the recordings that lie beside the app's directory.
STUBS = {
    "kui": """[ "$1 $2" = "run --headless" ] && test -f "$3" || exit 1
        [ -n "$KUI_PERF_TRACE" ] || exit 0
        cp "runs/$(basename "$KUI_PERF_TRACE")" "$KUI_PERF_TRACE"
    """,
    "gh": 'cp "$5" comment.md',
    "git": 'echo "$*" >> commands.log',
    "make": 'echo "$CC $*" >> commands.log',
    "sudo": '"$@"',
}


class WorkflowTest(GateTestCase):
    def setUp(self):
        super().setUp()
        (self.directory / "bin").mkdir()
        for name, script in STUBS.items():
            self.write_file(f"#!/bin/sh\n{script}\n".encode(), f"bin/{name}").chmod(0o755)

    def write_checkout(self, side, job_us):
        for name in ("ci", "runs"):
            (self.directory / side / name).mkdir(parents=True, exist_ok=True)
        self.write_file(b"", f"{side}/ci/session.lua")
        self.write_file(b"span decode * p95=1.5ms\n", f"{side}/ci/limits.txt")
        for index in range(1, 6):
            self.write_file(
                build_session(70, job_us=job_us + index), f"{side}/runs/{index}.kuitrace"
            )

    def run_job(self, run_number, old_job_us, new_job_us):
        """Returns the names of the steps that fail."""
        for name in ("before", "after"):
            shutil.rmtree(self.directory / name, ignore_errors=True)
        self.write_file(b"", "report.md")
        self.write_checkout("old", old_job_us)
        self.write_checkout("new", new_job_us)
        environment = {
            **os.environ,
            "PATH": f"{self.directory / 'bin'}:{Path(BINARY).parent}:{os.environ['PATH']}",
            "GITHUB_WORKSPACE": str(self.directory),
            "GITHUB_STEP_SUMMARY": "summary.md",
            "GITHUB_RUN_NUMBER": str(run_number),
            "KUI_TRACE_GIT": "kui-trace.git",
            "PULL_REQUEST": "1",
        }
        processes = {
            name: subprocess.run(
                ["bash", "-eo", "pipefail", "-c", script],
                cwd=self.directory,
                env=environment,
                capture_output=True,
                timeout=60,
            )
            for name, script in STEPS.items()
        }
        return [name for name, process in processes.items() if process.returncode]

    def test_every_shell_step_is_extracted(self):
        self.assertEqual(len(STEPS), WORKFLOW.count("        run:"))

    def test_workflow_fails_on_a_regression_a_limit_and_a_drift(self):
        self.assertEqual(self.run_job(1, 1000, 1000), [])
        self.assertIn("CC=clang-22", (self.directory / "commands.log").read_text())
        self.assertEqual(self.run_job(2, 1000, 1070), [])
        self.assertEqual(self.run_job(3, 1070, 1145), ["Look for drift"])
        self.assertEqual(
            self.run_job(4, 1145, 2000),
            ["Compare with the base", "Check the limits", "Look for drift"],
        )
        self.assertEqual((self.directory / "comment.md").read_text().count("### ❌"), 3)
