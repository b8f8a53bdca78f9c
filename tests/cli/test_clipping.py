"""`--time` on an input without frames counts exactly the time inside the interval."""
import random

from recording_builder import RecordingBuilder
from trace_test_case import DumpTestCase, make_span

END_US = 2_000_000


def generate_spans(generator, spans, start, end, track, parent_id=0, depth=0):
    """Appends (name, start, end, track, id, parent id) for a random tree, children first."""
    span_id = generator.getrandbits(31) + 1
    if depth < 6 and end - start > 20:
        bounds = sorted(generator.sample(range(start, end + 1), 2 * generator.randint(2, 5)))
        for child_start, child_end in zip(bounds[::2], bounds[1::2]):
            generate_spans(generator, spans, child_start, child_end, track, span_id, depth + 1)
    spans.append((f"f{depth}{generator.choice('ab')}", start, end, track, span_id, parent_id))


def build_recording(spans):
    recording = RecordingBuilder()
    recording.track(2, "worker")
    for name, start, end, track, span_id, parent_id in spans:
        recording.span(name, start, end - start, parent=parent_id, track=track, number=span_id)
    return recording


class ClippingTest(DumpTestCase):
    def list_rows(self, *args):
        rows = self.run_json("spans", *args, "--all", "--sort", "name")["data"]
        return [(row["name"], row["calls"], row["total"], row["self"]) for row in rows]

    def list_stacks(self, *args):
        return sorted(self.run_text("convert", *args, "--to", "folded", "-").splitlines())

    def test_span_that_began_earlier_is_the_cause(self):
        path = self.write_trace(
            [
                make_span("compile", 0, 10_000, tdur=9000),
                make_span("parse", 1000, 5000),
                make_span("lex", 4000, 500),
                make_span("emit", 6500, 2000),
            ]
        )
        self.assertEqual(
            self.list_rows(path, "--time", "3ms:7ms"),
            [
                ("compile", 1, 4.0, 0.5),
                ("emit", 1, 0.5, 0.5),
                ("lex", 1, 0.5, 0.5),
                ("parse", 1, 3.0, 2.5),
            ],
        )
        self.assertEqual(
            [span[:3] for span in self.read_spans(path, "--time", "5ms:6ms")],
            [("compile", 0, 10_000), ("parse", 1000, 5000)],
        )

    def test_commands_and_exports_equal_those_of_clipped_input(self):
        generator = random.Random(1)
        spans = []
        for track in (0, 2):
            for start in range(0, END_US, END_US // 4):
                generate_spans(generator, spans, start, start + END_US // 4, track)
        spans.sort(key=lambda span: span[2])
        for trial in range(6):
            if trial == 4:
                generator.shuffle(spans)
            from_us, to_us = sorted(generator.choice(spans)[1 + trial % 2] for _ in range(2))
            clipped_spans = [
                (name, max(start, from_us), min(end, to_us), *others)
                for name, start, end, *others in spans
                if start < to_us and end > from_us
            ]
            expected_path = self.write_file(build_recording(clipped_spans), "clipped.kuitrace")
            expected_rows = self.list_rows(expected_path)
            args = (self.write_file(build_recording(spans)), "--time", f"{from_us}us:{to_us}us")
            with self.subTest(from_us=from_us, to_us=to_us):
                self.assertEqual(self.list_rows(*args), expected_rows)
                self.assertEqual(self.list_stacks(*args), self.list_stacks(expected_path))
                for name in ("out.kuitrace", "out.json", "out.pftrace"):
                    self.run_tool("convert", *args, name)
                    self.assertEqual(self.list_rows(name), expected_rows, name)
