"""Times the commands on generated inputs, and prints Markdown tables.

Each time is the median of whole processes, with the input in the page cache, standard output sent
to /dev/null and any OUT written to a new file. Peak memory is from one more run under GNU time.
"""
import argparse
import gzip
import random
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Literal, NamedTuple

EXPORT_FORMATS = "chrome perfetto speedscope firefox folded pprof kuitrace".split()
RECORDING_COMMANDS = [
    "stats IN",
    "calls IN",
    "dump IN",
    "dump IN --json",
    "diff IN FILE",
    "diff IN FILE --strict",
    "summary IN",
    "hitches IN",
    "frames IN",
    "frames IN --all --json",
    "frames IN --all --format csv",
    "frame IN 1",
    "spans IN",
    "spans IN --verdict slow",
    "span IN 1",
    "burns IN",
    "components IN",
    "counters IN",
    "marks IN",
    "compare IN FILE",
    "tree IN",
    "flame IN -o OUT",
    "report IN -o OUT",
    *(f"convert IN --to {name} OUT" for name in EXPORT_FORMATS),
    "convert IN --frames 1:200 OUT",
    "convert IN OUT.json.gz",
    *(f"library {name} IN OUT" for name in ("read", "feed", "rewrite", "summary", "chrome")),
]
IMPORT_COMMANDS = ["spans IN", "flame IN -o OUT", "diff IN FILE", "convert IN --to pprof OUT"]
FRAME_COUNTS = {"600 frames": 600, "1M spans": 60_000, "10M spans": 600_000}
PERF_SCRIPT_BYTES = 100_000_000


class Input(NamedTuple):
    title: str
    path: Path
    transport: Literal["file", "pipe", "gzip"] = "file"


def run_command(
    build: Path, command: str, source: Input, prefix: list[str]
) -> tuple[float, subprocess.CompletedProcess[bytes]]:
    """Runs `command` on `source` after the arguments `prefix`. Returns milliseconds and result."""
    operand = {"file": str(source.path), "pipe": "-", "gzip": f"{source.path}.gz"}[source.transport]
    names = {"IN": operand, "FILE": str(source.path), "library": f"{build}/tools/bench/library"}
    program = [] if command.startswith("library") else [f"{build}/kui-trace"]
    if source.transport == "pipe":
        prefix = ["sh", "-c", 'cat "$0" | "$@"', str(source.path), *prefix]
    with tempfile.TemporaryDirectory() as directory:
        args = [names.get(arg, arg.replace("OUT", f"{directory}/out")) for arg in command.split()]
        start = time.perf_counter()
        process = subprocess.run(
            prefix + program + args, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE
        )
        return (time.perf_counter() - start) * 1000, process


def measure_command(build: Path, command: str, source: Input, run_count: int) -> str:
    """Returns a table cell: the median milliseconds, and the peak MB in parentheses."""
    if command.startswith("library feed") and source.transport != "file":
        return "-"
    process = run_command(build, command, source, ["env", "time", "-f", "%M"])[1]
    if process.returncode:
        return f"exit {process.returncode}"
    peak_mb = int(process.stderr.split()[-1]) / 1024
    median_ms = statistics.median(
        run_command(build, command, source, [])[0] for _ in range(run_count)
    )
    return f"{median_ms:.{int(median_ms < 20)}f} ({peak_mb:.0f})"


def run_tool(build: Path, *args: object) -> bytes:
    """Runs the program of `build`, and returns its standard output."""
    command = [str(build / "kui-trace"), *map(str, args)]
    return subprocess.run(command, check=True, capture_output=True).stdout


def generate_recordings(build: Path, directory: Path, is_large: bool) -> list[Input]:
    inputs = []
    for title, frame_count in FRAME_COUNTS.items():
        if is_large or frame_count < 100_000:
            path = directory / f"{frame_count}.kuitrace"
            run_tool(build, "synth", "--frames", frame_count, "--spans-per-frame", 17, path)
            inputs.append(Input(title, path))
    path = inputs[1].path
    with open(path, "rb") as plain, gzip.open(f"{path}.gz", "wb", 6) as compressed:
        shutil.copyfileobj(plain, compressed)
    return [*inputs, Input("1M, pipe", path, "pipe"), Input("1M, gzip", path, "gzip")]


def write_perf_script(path: Path) -> None:
    """Writes samples drawn from 5,000 stacks of 5 to 40 frames, over 3,000 functions."""
    generator = random.Random(1)
    lines = [
        f"\t{0x55D000000000 + index * 64:16x} module_{index % 50}::function_{index}+0x1c"
        " (/usr/lib/x86_64-linux-gnu/libexample.so)\n"
        for index in range(3000)
    ]
    stacks = ["".join(generator.sample(lines, generator.randint(5, 40))) for _ in range(5000)]
    with open(path, "w") as output:
        for index in range(PERF_SCRIPT_BYTES * len(stacks) // sum(map(len, stacks))):
            header = f"example  4242 {100 + index / 999:.6f}:    1001001 cpu-clock:pppH: \n"
            output.write(f"{header}{generator.choice(stacks)}\n")


def generate_imports(build: Path, recording: Path) -> list[Input]:
    """Returns `recording` in the two trace formats, and a generated `perf script` output."""
    paths = {
        "Chrome JSON": recording.with_suffix(".json"),
        "Perfetto": recording.with_suffix(".pftrace"),
        "perf script": recording.with_suffix(".perf"),
    }
    run_tool(build, "convert", recording, paths["Chrome JSON"])
    run_tool(build, "convert", recording, paths["Perfetto"])
    write_perf_script(paths["perf script"])
    inputs = [
        Input(f"{title}, {path.stat().st_size / 1e6:.0f} MB", path) for title, path in paths.items()
    ]
    return [*inputs, Input("perf script, pipe", paths["perf script"], "pipe")]


def print_table(options: argparse.Namespace, commands: list[str], inputs: list[Input]) -> None:
    print("\n| Milliseconds (peak MB) |", " | ".join(source.title for source in inputs), "|")
    print("|:--|" + "--:|" * len(inputs))
    for command in commands:
        if options.only in command:
            cells = [
                measure_command(options.build, command, source, options.runs) for source in inputs
            ]
            print(f"| `{command}` |", " | ".join(cells), "|", flush=True)


def run_dedicated_benchmarks(
    options: argparse.Namespace, inputs: list[Input], output: Path
) -> None:
    """Runs the benchmarks that have their own program, if --only matches their name."""
    programs = options.build / "tools/bench"
    benchmarks: list[tuple[str, list[str | Path]]] = [
        (f"view, {source.title}", [programs / "view", source.path])
        for source in inputs
        if source.transport == "file"
    ]
    if not options.files:
        benchmarks.append(("recorder", [programs / "recorder", output]))
        for name in ("trend", "report"):
            script = Path(__file__).with_name(f"{name}.py")
            benchmarks.append((name, [sys.executable, "-B", script, options.build]))
    for title, args in benchmarks:
        if options.only in title:
            print(f"\n{title}:", flush=True)
            subprocess.run(args, check=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path)
    parser.add_argument("files", type=Path, nargs="*", help="inputs to time instead")
    parser.add_argument("--large", action="store_true", help="add ten million spans")
    parser.add_argument("--only", default="", help="only the commands that contain this")
    parser.add_argument("--runs", type=int, default=5)
    options = parser.parse_intermixed_args()
    with tempfile.TemporaryDirectory() as directory:
        inputs = [Input(path.stem, path) for path in options.files] or generate_recordings(
            options.build, Path(directory), options.large
        )
        print_table(options, RECORDING_COMMANDS, inputs)
        if not options.files and any(options.only in command for command in IMPORT_COMMANDS):
            print_table(options, IMPORT_COMMANDS, generate_imports(options.build, inputs[1].path))
        run_dedicated_benchmarks(options, inputs, Path(directory, "recorder.kuitrace"))


if __name__ == "__main__":
    main()
