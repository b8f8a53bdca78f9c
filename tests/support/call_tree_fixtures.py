"""Inputs and parsers for the tests of `tree`, `flame` and `report`."""
from cli_test_case import ROOT
from recording_builder import KUI, RecordingBuilder

COMPILER_PROFILE = ROOT / "testdata/folded/compiler.folded"


def index_nodes_by_path(document):
    """Maps the ';'-joined path of each node in the JSON of `tree` to that node."""
    names = []
    for node in document["nodes"]:
        prefix = "" if node["parent"] is None else names[node["parent"]] + ";"
        names.append(prefix + node["name"])
    return dict(zip(names, document["nodes"]))


def build_layout_recording(*layout_durations, extra_span=None):
    """Returns a recording with one frame per duration, in which `build` calls `layout`."""
    recording = RecordingBuilder(budget_ms=1)
    for number, duration in enumerate(layout_durations):
        start = number * 10_000
        recording.begin(start, number)
        build = recording.span("build", start, duration + 100, origin=KUI, cpu=duration + 50)
        recording.span("layout", start + 10, duration, parent=build, cpu=duration)
        if extra_span:
            recording.span(extra_span, start + duration + 100, 40)
        recording.end(start + duration + 200, number)
        recording.present(start + duration + 200, number)
    return recording
