"""Queries on the selected frames give the same results in a cut as in its source."""
import random

from cli_test_case import CliTestCase, get_fixture_path
from recording_builder import KUI, RecordingBuilder, encode_varints


def normalize_frame(frame):
    """Removes the index, and the fields that depend on the length of a burn."""
    del frame["index"]
    frame.pop("burn", None)
    if frame["verdict"] and frame["verdict"]["kind"] in ("burn", "fine"):
        frame["verdict"] = "burn or fine"
    return frame


def build_edge_case_recording(seed):
    """Returns adjacent, empty and unfinished frames, with spans and points on their bounds."""
    generator, recording, time = random.Random(seed), RecordingBuilder(budget_ms=0.05), 100
    recording.end(generator.choice((10, 100)), 999)
    for frame in range(1, 13):
        begin = time + generator.choice((0, 20, 120))
        time = begin + generator.choice((0, 30, 60))
        recording.begin(begin, frame, [generator.choice(("key", "owed"))])
        for _ in range(4):
            start, duration = generator.choice((begin - 5, begin, time)), generator.choice(
                (0, 10, 200)
            )
            parent = recording.span(
                generator.choice(("fill kit", "build", "handler")),
                start,
                duration,
                origin=KUI,
                track=generator.choice((0, 0, 2)),
            )
            recording.span(
                "child", start + generator.choice((0, duration // 2, duration)), 7, parent=parent
            )
            recording.placement(
                start + duration + generator.choice((0, 50, 51)), f"kit/{frame}", "params"
            )
        recording.note(generator.choice((begin, time)), f"note {frame}")
        recording.counter(time, frame, "rows", frame)
        if generator.random() < 0.3:
            recording.input(begin - generator.choice((0, 10, 100)))
        if generator.random() < 0.85:
            recording.end(time, frame)
            if generator.random() < 0.7:
                recording.present(time + generator.choice((0, 15)), frame, render=5)
    recording.sleep(generator.randrange(time))
    return recording


class CutTests(CliTestCase):
    def query_frames(self, path, first, last):
        scope = ("--frames", f"{first}:{last}")
        frames = self.run_json("frames", path, *scope, "--all", "--sort", "frame")["data"]
        spans = self.run_json("spans", path, *scope, "--all", "--include-devtools")["data"]
        return (
            list(map(normalize_frame, frames)),
            spans,
            normalize_frame(self.run_json("frame", path, last)["data"]),
        )

    def assert_cut_matches_source(self, path, first, last):
        self.run_tool("convert", path, "--frames", f"{first}:{last}", "cut")
        self.assertEqual(
            self.query_frames("cut", first, last),
            self.query_frames(path, first, last),
            f"{path} {first}:{last}",
        )

    def test_cut_of_generated_recordings_matches_source(self):
        generator = random.Random(1)
        for name in "launch", "ring", "out-of-order", "cut-off", "windows":
            numbers = [
                row["frame"]
                for row in self.run_json(
                    "frames", get_fixture_path(name), "--all", "--sort", "frame"
                )["data"]
            ]
            for first in (0, len(numbers) - 2, generator.randrange(len(numbers))):
                self.assert_cut_matches_source(
                    get_fixture_path(name),
                    numbers[first],
                    numbers[first : first + generator.randint(2, 9)][-1],
                )

    def test_cut_of_edge_cases_matches_source(self):
        for seed in (*range(22), 46, 158, 179):
            first = seed % 12 + 1
            self.assert_cut_matches_source(
                self.write_file(build_edge_case_recording(seed), f"seed-{seed}"),
                first,
                min(first + seed % 5, 12),
            )

    def test_cut_by_filter_has_a_lead_in_for_each_run(self):
        slow = ("--verdict", "slow")
        stderr = self.run_tool("convert", get_fixture_path("launch"), *slow, "cut").stderr
        self.assertIn(b"one before each later run", stderr)
        source, cut = (
            self.run_json("frames", path, *slow, "--all")["data"]
            for path in (get_fixture_path("launch"), "cut")
        )
        self.assertGreater(len(source), 1)
        self.assertEqual(list(map(normalize_frame, cut)), list(map(normalize_frame, source)))

    def test_cut_omits_unused_names_and_tracks(self):
        recording = RecordingBuilder()
        for i in range(70_000):
            recording.name(f"secret {i}")
        recording.track(3, "secret track")
        for frame in range(1, 6):
            recording.begin(frame * 100, frame)
            recording.span(
                f"work {frame}", frame * 100, 10, origin="kit", track=recording.track(2, "jobs")
            )
            recording.end(frame * 100 + 50, frame)
        process = self.run_tool("convert", self.write_file(recording), "--time", "360us:410us", "-")
        self.assertIn(b"kept frame 3 as a lead-in", process.stderr)
        self.assertLess(len(process.stdout), 200)
        self.assertEqual(
            [
                line.split(None, 1)[1]
                for line in self.run_text("dump", "-", input=process.stdout).splitlines()[1:]
            ],
            [
                "2 jobs",
                "frame+ #3 ",
                "span jobs [kit] work 3 0.010 ms",
                "frame- #3 1 nodes",
                "frame+ #4 ",
                "span jobs [kit] work 4 0.010 ms",
                "frame- #4 1 nodes",
            ],
        )

    def test_cut_retains_a_distant_loop_record(self):
        recording = RecordingBuilder()
        recording.sleep(0)
        for frame in range(1, 9001):
            recording.begin(frame * 100_000, frame)
            recording.end(frame * 100_000 + 50, frame)
            recording.present(frame * 100_000 + 60, frame)
        self.run_tool("convert", self.write_file(recording), "--frames", "9000:9000", "cut")
        self.assertEqual(self.run_json("frame", "cut", 9000)["data"]["verdict"]["kind"], "blocked")

    def test_min_us_drops_only_short_spans(self):
        recording = RecordingBuilder()
        recording.span("short", 0, 9)
        recording.span("long", 0, 10)
        recording.put(11, 20, encode_varints(recording.name("parser")))
        process = self.run_tool("convert", self.write_file(recording), "--min-us", 10, "-")
        self.assertNotIn(b"short", process.stdout)
        self.assertEqual(
            self.run_text("dump", "-", input=process.stdout).splitlines(),
            [
                line
                for line in self.run_text("dump", "in.kuitrace").splitlines()
                if "short" not in line
            ],
        )
