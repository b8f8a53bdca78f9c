"""Times `trend` on 1,000 baselines and `diff` on twenty runs a side, and prints a Markdown table.

The runs are generated recordings of 600 frames. Each baseline holds five of them, and there are 40
distinct baselines. In the last third of the history, every metric of a span is 30% higher.
"""
import json
import random
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

BUILD_COUNT = 1000
DISTINCT_RUN_COUNT = 40
REPETITION_COUNT = 5


def run_tool(program: Path, *args: object) -> bytes:
    return subprocess.run([program, *map(str, args)], check=True, capture_output=True).stdout


def copy_runs(runs: list[Path], directory: Path) -> Path:
    shutil.rmtree(directory, ignore_errors=True)
    directory.mkdir()
    for path in runs:
        shutil.copy(path, directory)
    return directory


def scale_spans(content: bytes, factor: float) -> bytes:
    baseline = json.loads(content)
    for run in baseline["scenarios"][0]["runs"]:
        for family, _, _, values, summaries in run["all"]:
            if family == "span":
                values[:] = [value and value * factor for value in values]
                for summary in summaries:
                    summary[2] *= factor
    return json.dumps(baseline, separators=(",", ":")).encode()


def write_history(program: Path, runs: list[Path], directory: Path) -> list[Path]:
    generator = random.Random(1)
    baselines = [
        run_tool(program, "baseline", copy_runs(generator.sample(runs, 5), directory / "runs"))
        for _ in range(DISTINCT_RUN_COUNT)
    ]
    slower = [scale_spans(content, 1.3) for content in baselines]
    paths = [directory / f"{index:04}.json" for index in range(BUILD_COUNT)]
    for index, path in enumerate(paths):
        path.write_bytes(generator.choice(slower if index >= BUILD_COUNT * 2 // 3 else baselines))
    return paths


def print_measurement(title: str, program: Path, *args: object) -> None:
    seconds = []
    for _ in range(REPETITION_COUNT):
        start = time.perf_counter()
        run_tool(program, *args)
        seconds.append(time.perf_counter() - start)
    command = ["time", "-f", "%M", str(program), *map(str, args)]
    peak_kb = int(subprocess.run(command, check=True, capture_output=True).stderr.split()[-1])
    print(f"| {title} | {statistics.median(seconds) * 1000:.0f} | {peak_kb / 1024:.0f} |")


def main() -> None:
    program = Path(sys.argv[1]) / "kui-trace"
    with tempfile.TemporaryDirectory() as temp_directory:
        directory = Path(temp_directory)
        runs = [directory / f"{seed}.kuitrace" for seed in range(1, DISTINCT_RUN_COUNT + 1)]
        for seed, path in enumerate(runs, 1):
            run_tool(program, "synth", "--seed", seed, path)
        history = write_history(program, runs, directory)
        sides = copy_runs(runs[:20], directory / "before"), copy_runs(
            runs[20:], directory / "after"
        )
        print("| Command | ms | MB |\n|---|--:|--:|")
        size_kb = history[0].stat().st_size // 1000
        print_measurement(
            f"`trend`, {BUILD_COUNT} baselines of {size_kb} KB", program, "trend", *history
        )
        print_measurement("`diff`, 20 runs a side", program, "diff", *sides)


if __name__ == "__main__":
    main()
