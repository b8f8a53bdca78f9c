"""Checks the #include graph: the layer rules of docs/architecture.md, and the absence of cycles.

A module is a .c file together with the header of the same name. Run from the repository root.
"""
import graphlib
import re
import sys
from pathlib import Path

# Each layer may include the public headers, the listed layers, and whatever those may include.
DIRECT_DEPENDENCIES: dict[str, list[str]] = {
    "src/base": [],
    "src/io": ["src/base"],
    "src/format": ["src/io"],
    "src/calltree": ["src/io"],
    "src/synth": ["src/format"],
    "src/recorder": ["src/format"],
    "src/import": ["src/format", "src/calltree"],
    "src/index": ["src/import"],
    "src/timeline": ["src/index"],
    "src/analysis": ["src/timeline"],
    "src/metrics": ["src/analysis"],
    "src/query": ["src/metrics"],
    "src/regression": ["src/metrics"],
    "src/layout": ["src/timeline"],
    "src/export": ["src/layout", "src/analysis"],
    "src/render": ["src/io"],
    "src/report": ["src/render", "src/query", "src/regression", "src/layout"],
    "tools/kui-trace/cli": ["src/render", "src/import"],
    "tools/kui-trace/view": ["tools/kui-trace/cli", "src/report"],
    "tools/kui-trace/commands": ["tools/kui-trace/view", "src/export", "src/synth"],
    "tools/kui-trace": ["tools/kui-trace/commands"],
}
INCLUDE_ROOTS = [Path("src"), Path("tools")]


def get_layer(path: Path) -> str | None:
    """Returns the innermost layer that contains `path`, or None."""
    return next(
        (str(parent) for parent in path.parents if str(parent) in DIRECT_DEPENDENCIES), None
    )


def get_allowed_layers(layer: str) -> set[str]:
    """Returns `layer` and its transitive dependencies."""
    return {layer}.union(*map(get_allowed_layers, DIRECT_DEPENDENCIES[layer]))


def list_includes(path: Path) -> list[Path]:
    """Returns the private project headers that the file at `path` includes."""
    names = re.findall(r'^#include "(.+)"', path.read_text(), re.MULTILINE)
    return [root / name for name in names for root in INCLUDE_ROOTS if (root / name).exists()]


def find_violations(paths: list[Path]) -> list[str]:
    """Returns a message for each forbidden include in `paths`, and for the first module cycle."""
    messages = []
    module_graph: dict[Path, set[Path]] = {}
    for path in paths:
        layer = get_layer(path)
        if layer is None:
            messages.append(f"{path}: the directory is not listed in DIRECT_DEPENDENCIES")
            continue
        module = path.with_suffix("")
        for header in list_includes(path):
            if get_layer(header) not in get_allowed_layers(layer):
                messages.append(f"{path}: layer {layer} may not include {header}")
            if header.with_suffix("") != module:
                module_graph.setdefault(module, set()).add(header.with_suffix(""))
    try:
        graphlib.TopologicalSorter(module_graph).prepare()
    except graphlib.CycleError as error:
        messages.append("include cycle: " + " -> ".join(map(str, reversed(error.args[1]))))
    return messages


def main() -> int:
    roots = [Path("src"), Path("tools/kui-trace")]
    messages = find_violations(sorted(path for root in roots for path in root.rglob("*.[ch]")))
    for message in messages:
        print(message, file=sys.stderr)
    return 1 if messages else 0


if __name__ == "__main__":
    sys.exit(main())
