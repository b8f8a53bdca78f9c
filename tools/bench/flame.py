"""Times `flame` beside flamegraph.pl on generated folded stacks, and prints a Markdown table.

The two programs alternate, and each writes its SVG to a new file. Each time is the median of whole
processes, with the input in the page cache.
"""
import argparse
import itertools
import multiprocessing
import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

Stacks = Iterator[list[str]]
Shape = Callable[[random.Random, list[str]], Stacks]
RUNS_PER_REFERENCE_RUN = 5


def generate_branching(rng: random.Random, names: list[str]) -> Stacks:
    """Each stack diverges from an earlier one near its leaf."""
    stacks = [["app", "main"]]
    while True:
        stack = rng.choice(stacks)
        stack = stack[: rng.randint(max(2, len(stack) - 3), len(stack))]
        stacks.append(stack + rng.choices(names, k=rng.randint(1, 6)))
        yield stacks[-1]


def generate_extending(rng: random.Random, names: list[str]) -> Stacks:
    """Each stack extends an earlier one by one or two names."""
    stacks = [["main"]]
    while True:
        stacks.append(rng.choice(stacks) + rng.choices(names, k=rng.randint(1, 2)))
        yield stacks[-1]


def generate_call_graph(rng: random.Random, names: list[str]) -> Stacks:
    """Each function has six callees, with exponentially distributed probabilities."""
    callees = {name: rng.sample(names, 6) for name in names}
    while True:
        stack = [names[0]]
        for _ in range(rng.randint(5, 25)):
            stack.append(callees[stack[-1]][min(int(rng.expovariate(1.2)), 5)])
        yield stack


def generate_repeating(rng: random.Random, names: list[str]) -> Stacks:
    """Repeats 5,000 distinct stacks in random order."""
    stacks = list(itertools.islice(generate_branching(rng, names), 5000))
    while True:
        yield rng.choice(stacks)


def generate_unrelated(rng: random.Random, names: list[str]) -> Stacks:
    """Stacks share no more than their first few names."""
    while True:
        depth = rng.randint(8, 20)
        yield ["main"] + [rng.choice(names[: 4 * d + 4] if d < 6 else names) for d in range(depth)]


SHORT_NAME = "fn_{0}"
TYPICAL_NAME = "module_{1}::function_{0}"
LONG_NAME = (
    "std::vector<kui::Widget{1}, std::allocator<kui::Widget{1}>>::method_{0}(int, char const*)"
)


class Input(NamedTuple):
    shape: Shape
    pattern: str
    name_count: int = 3000
    weight_count: int = 1


INPUTS = {
    "Branching": Input(generate_branching, TYPICAL_NAME),
    "Branching, C++ names": Input(generate_branching, LONG_NAME),
    "Branching, 100,000 names": Input(generate_branching, TYPICAL_NAME, name_count=100_000),
    "Branching, two weights": Input(generate_branching, TYPICAL_NAME, weight_count=2),
    "Repeating": Input(generate_repeating, TYPICAL_NAME),
    "Extending, short names": Input(generate_extending, SHORT_NAME),
    "Call graph, short names": Input(generate_call_graph, SHORT_NAME),
    "Unrelated, short names": Input(generate_unrelated, SHORT_NAME, name_count=2000),
}


def write_inputs(kind: Input, seed: int, megabytes: float, directory: Path) -> None:
    rng = random.Random(seed)
    lines, size = [], 0
    for stack in kind.shape(rng, [kind.pattern.format(i, i % 50) for i in range(kind.name_count)]):
        weights = "".join(f" {rng.randint(1, 1000)}" for _ in range(kind.weight_count))
        lines.append(f"{';'.join(stack)}{weights}\n")
        size += len(lines[-1])
        if size >= megabytes * 1e6:
            break
    (directory / "sorted").write_text("".join(sorted(lines)))
    rng.shuffle(lines)
    (directory / "shuffled").write_text("".join(lines))


def measure_command(argv: list[str]) -> tuple[float, float]:
    """Returns the wall time in milliseconds and the peak memory in MB."""
    with tempfile.TemporaryFile() as svg:
        start = time.perf_counter()
        process = subprocess.Popen(argv, stdout=svg, stderr=subprocess.DEVNULL)
        _, status, usage = os.wait4(process.pid, 0)
        elapsed_ms = (time.perf_counter() - start) * 1000
    if status:
        sys.exit(f"{' '.join(argv)} failed with wait status {status}")
    return elapsed_ms, usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)


def compare_programs(build: Path, script: str, path: Path, run_count: int) -> str:
    """Returns the cells of one table row."""
    reference_times, results = [], []
    for _ in range(run_count):
        reference_times.append(measure_command(["perl", script, str(path)])[0])
        for _ in range(RUNS_PER_REFERENCE_RUN):
            results.append(measure_command([str(build / "kui-trace"), "flame", str(path)]))
    reference_ms = statistics.median(reference_times)
    actual_ms = statistics.median(time_ms for time_ms, _ in results)
    peak_mb = max(memory_mb for _, memory_mb in results)
    ratio = reference_ms / actual_ms
    return f"{reference_ms / 1000:.1f} s | {actual_ms:.0f} ms | {ratio:.0f}x | {peak_mb:.0f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path)
    parser.add_argument("script", help="the path of flamegraph.pl")
    parser.add_argument("--only", default="", help="only the inputs whose titles contain this")
    parser.add_argument("--megabytes", type=float, default=50)
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    print("| Stacks | Order | flamegraph.pl | `flame` | Ratio | Peak MB |")
    print("|:--|:--|--:|--:|--:|--:|")
    for title in (title for title in INPUTS if options.only in title):
        with tempfile.TemporaryDirectory() as directory:
            # In another process, or this one's memory would count as each child's peak.
            with multiprocessing.Pool(1) as pool:
                pool.apply(
                    write_inputs, (INPUTS[title], options.seed, options.megabytes, Path(directory))
                )
            for order in ("sorted", "shuffled"):
                cells = compare_programs(
                    options.build, options.script, Path(directory, order), options.runs
                )
                print(f"| {title} | {order} | {cells} |", flush=True)


if __name__ == "__main__":
    main()
