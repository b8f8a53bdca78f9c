"""Measures how often the gate and `trend` are wrong on this machine's timing noise.

Records 30 runs of gate_workload.c and 15 with 25% more work in one span: once alone, and once
beside a busy loop on the same core. Each trial then draws its runs from those, so the trials are
not independent. Build the programs first: make build/kui-trace build/tools/bench/gate_workload
"""
import argparse
import os
import random
import subprocess
import sys
import tempfile
from pathlib import Path

UNCHANGED_RUN_COUNT = 30
DIFF_CASES: list[tuple[str, int, list[str]]] = [
    ("`diff`, five runs a side", 5, []),
    ("`diff`, two files", 1, []),
    ("`diff --exact`, two files", 1, ["--exact"]),
]


def record_runs(build: Path, directory: Path) -> None:
    directory.mkdir()
    program = build / "tools/bench/gate_workload"
    for index in range(UNCHANGED_RUN_COUNT):
        subprocess.run([program, directory / f"unchanged-{index}.kuitrace", "100"], check=True)
        if index % 2:
            subprocess.run([program, directory / f"slower-{index}.kuitrace", "125"], check=True)


def record_runs_beside_competitor(build: Path, directory: Path) -> None:
    """Needs Linux, to keep both processes on one core."""
    cpus = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {min(cpus)})
    competitor = subprocess.Popen([sys.executable, "-c", "while True: pass"])
    try:
        record_runs(build, directory)
    finally:
        competitor.kill()
        competitor.wait()
        os.sched_setaffinity(0, cpus)


def run_gate(build: Path, before: list[Path], after: list[Path], flags: list[str]) -> int:
    """Returns the exit status of diff on the two lists of runs."""
    with tempfile.TemporaryDirectory() as temp_directory:
        sides = []
        for name, paths in (("before", before), ("after", after)):
            directory = Path(temp_directory, name)
            directory.mkdir()
            for path in paths:
                (directory / path.name).symlink_to(path.resolve())
            sides.append(directory if len(paths) > 1 else paths[0])
        command: list[str | Path] = [
            build / "kui-trace",
            "diff",
            *sides,
            "--fail-over",
            "10%",
            *flags,
        ]
        return subprocess.run(command, capture_output=True).returncode


def print_rates(build: Path, directory: Path, trial_count: int) -> None:
    unchanged, slower = (sorted(directory.glob(f"{name}-*")) for name in ("unchanged", "slower"))
    generator = random.Random(1)
    for label, run_count, flags in DIFF_CASES:
        false_alarm_count = detected_count = 0
        for _ in range(trial_count):
            runs = generator.sample(unchanged, 2 * run_count)
            before = runs[:run_count]
            false_alarm_count += run_gate(build, before, runs[run_count:], flags) != 0
            detected_count += (
                run_gate(build, before, generator.sample(slower, run_count), flags) == 1
            )
        print_row(directory, label, false_alarm_count / trial_count, detected_count / trial_count)

    false_alarm_count = detected_count = 0
    for _ in range(trial_count):
        runs = generator.sample(unchanged, len(unchanged))
        command: list[str | Path] = [
            build / "kui-trace",
            "trend",
            "--fail-over",
            "10%",
            "--format",
            "csv",
        ]
        flat = subprocess.run([*command, *runs], capture_output=True)
        false_alarm_count += flat.returncode != 0 or flat.stdout.count(b"\n") > 1
        history = runs[:20] + generator.sample(slower, 10)
        detected_count += subprocess.run([*command, *history], capture_output=True).returncode == 1
    label = "`trend`, 30 builds of one run"
    print_row(directory, label, false_alarm_count / trial_count, detected_count / trial_count)


def print_row(directory: Path, label: str, false_alarm_rate: float, detection_rate: float) -> None:
    print(
        f"| {directory.name} | {label} | {false_alarm_rate:.1%} | {detection_rate:.1%} |",
        flush=True,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path)
    parser.add_argument(
        "directories", type=Path, nargs="*", help="use these unchanged-* and slower-* runs instead"
    )
    parser.add_argument("--trials", type=int, default=200)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as temp_directory:
        directories = options.directories
        if not directories:
            directories = [Path(temp_directory, name) for name in ("alone", "beside a busy loop")]
            record_runs(options.build, directories[0])
            record_runs_beside_competitor(options.build, directories[1])
        print("| Runs recorded | Command | Fails unchanged code | Catches 25% more in one span |")
        print("|---|---|--:|--:|")
        for directory in directories:
            print_rates(options.build, directory, options.trials)


if __name__ == "__main__":
    main()
