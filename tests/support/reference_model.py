"""Generated edge-case recordings, and their expected results computed by brute force."""
import random
from types import SimpleNamespace

from recording_builder import HOST, KUI, RecordingBuilder

BUDGET_US = 1000
TIME_STEP_US = 10
PHASES = ("handler", "build", "devtools", "layout", "emit")
ORIGIN_NAMES = ("kui", "host")
MAX_PLACEMENT_DELAY_US = 50


def to_ms(time_us):
    return None if time_us is None else time_us / 1000


class ReferenceModel:
    """All times are multiples of TIME_STEP_US, so that ties and empty spans are common."""

    def __init__(self, seed, frame_count=60):
        self.rng = random.Random(seed)
        self.frames, self.spans, self.points = [], [], []
        time = self.generate_time(0, 100)
        for number in range(7, 7 + frame_count):
            time = self.add_frame(number, time)
        self.add_spans(time + 10, time + 300)
        self.first_time = min(
            self.frames[0].begin,
            *(span.start for span in self.spans),
            *(point.time for point in self.points),
        )

    # Generating the recording.

    def generate_time(self, low, high):
        return self.rng.randint(low // TIME_STEP_US, high // TIME_STEP_US) * TIME_STEP_US

    def add_span(self, start, duration, parent=0, track=0):
        """Adds a span with a random name, and returns its id."""
        span = SimpleNamespace(
            id=len(self.spans) + 1,
            name=self.rng.choice(PHASES + ("fill kit", "rows", "rows")),
            start=start,
            duration=duration,
            end=start + duration,
            parent=parent,
            track=track,
            origin=self.rng.choice((KUI, KUI, HOST)),
            cpu=self.rng.choice((None, 0, duration)),
        )
        self.spans.append(span)
        if span.name == "fill kit":
            time = span.end + self.generate_time(0, 70)
            component = self.rng.choice(("kit/a", "kit/b", "kitchen/c"))
            self.points.append(SimpleNamespace(kind="placement", time=time, component=component))
        return span.id

    def add_spans(self, low, high, parent=0, depth=0):
        """Adds random trees of spans that start in [low, high], and may overlap or overrun."""
        for _ in range(self.rng.randint(0, 3 - depth)):
            start = self.generate_time(low, high)
            duration = self.generate_time(0, high - start + 20)
            span_id = self.add_span(start, duration, parent, self.rng.choice((0,) * 9 + (2,)))
            self.add_spans(start, start + duration + 10, span_id, depth + 1)

    def add_frame(self, number, gap_start):
        """Adds a frame with its gap, and returns the time at which the next gap starts."""
        begin = gap_start + self.rng.choice((0, 10, 200, 500, 3000))
        is_finished = self.rng.random() >= 0.05
        if is_finished:
            end = begin + self.rng.choice((0, 300, 600, 1200))
        else:
            end = begin = begin + 10
        self.frames.append(
            SimpleNamespace(
                number=number,
                begin=begin,
                end=end,
                is_finished=is_finished,
                present=end + self.generate_time(0, 300) if self.rng.random() < 0.9 else None,
                render=self.generate_time(0, 200),
                is_unchanged=self.rng.random() < 0.1,
                row_count=self.rng.randint(-5, 5),
            )
        )
        self.add_spans(gap_start, begin)
        self.add_spans(begin, end)
        # A run of frames without input, which is sometimes long enough to be a burn.
        kinds = ("sleep", "woke") if 20 < number < 47 else ("sleep", "woke", "input")
        for kind in self.rng.choices(kinds, k=self.rng.randint(0, 4)):
            self.points.append(SimpleNamespace(kind=kind, time=self.generate_time(gap_start, end)))
        if self.rng.random() < 0.1:
            start = self.generate_time(0, gap_start)
            job_id = self.add_span(start, gap_start - start, track=self.rng.choice((0, 2, 3)))
            self.add_spans(start, gap_start, job_id, 2)
        return end

    def encode(self, disorder, padding):
        """Returns a RecordingBuilder with the records of the model.

        The fraction `disorder` of the records is at a random position. Up to `padding` bytes follow
        each, which spreads the records over many blocks.
        """
        builder, writes = RecordingBuilder(budget_ms=BUDGET_US / 1000), []

        def choose_write_time(time):
            is_displaced = self.rng.random() < disorder
            return self.rng.uniform(0, self.frames[-1].end) if is_displaced else time

        for span in self.spans:
            writes.append((choose_write_time(span.end), span, self.write_span))
        for point in self.points:
            writes.append((choose_write_time(point.time), point, self.write_point))
        for frame in self.frames:
            writes.append((frame.begin, frame, self.write_frame_begin))
            end_write_time = max(frame.end, choose_write_time(frame.end))
            writes.append((end_write_time, frame, self.write_frame_end))
        writes.sort(key=lambda write: write[0])
        for file_index, (_, item, write_item) in enumerate(writes):
            item.file_index = file_index
            write_item(builder, item)
            builder.put(99, None, bytes(self.rng.randint(0, padding)))
        self.spans.sort(key=lambda span: (span.start, -span.duration, span.file_index))
        self.points.sort(key=lambda point: (point.time, point.file_index))
        return builder

    @staticmethod
    def write_span(builder, span):
        fields = (
            span.name,
            span.start,
            span.duration,
            span.parent,
            span.origin,
            span.track,
            span.cpu,
        )
        builder.span(*fields, number=span.id)

    @staticmethod
    def write_point(builder, point):
        if point.kind == "placement":
            builder.placement(point.time, point.component, "params")
        else:
            getattr(builder, point.kind)(point.time)

    @staticmethod
    def write_frame_begin(builder, frame):
        builder.begin(frame.begin, frame.number)

    @staticmethod
    def write_frame_end(builder, frame):
        builder.counter(frame.end, frame.number, "rows", frame.row_count)
        if frame.is_finished:
            builder.end(frame.end, frame.number, frame.is_unchanged)
        if frame.present is not None:
            builder.present(frame.present, frame.number, frame.render)

    # Spans.

    def find_points(self, kind, low, high):
        return [point for point in self.points if point.kind == kind and low <= point.time < high]

    def find_spans(self, low, high):
        return [span for span in self.spans if low <= span.start < high]

    def find_main_spans(self, low, high):
        return [span for span in self.find_spans(low, high) if not span.track]

    def find_children(self, span):
        candidates = self.find_spans(span.start, span.end + 1)
        return [child for child in candidates if child.parent == span.id]

    def get_self_time(self, span):
        children = self.find_children(span)
        child_time = sum(min(child.duration, span.end - child.start) for child in children)
        return max(0, span.duration - child_time)

    def get_display_name(self, span):
        placements = self.find_points("placement", span.end, span.end + MAX_PLACEMENT_DELAY_US + 1)
        if span.name == "fill kit" and placements and placements[0].component.startswith("kit/"):
            return placements[0].component
        return span.name

    def get_owner_frame(self, time):
        """Returns the number of the frame that owns the spans that start at `time`, or None."""
        for index, frame in enumerate(self.frames):
            if (max(frame.end, frame.begin + 1) if frame.is_finished else frame.begin) > time:
                return frame.number if self.get_gap_start(index) <= time else None
        return None if self.frames[-1].is_finished else self.frames[-1].number

    def get_group_rows(self, frame_numbers=None):
        """Returns the rows of `spans --sort name`, for all spans or those of `frame_numbers`."""
        groups = {}
        for span in self.spans:
            if frame_numbers is None or self.get_owner_frame(span.start) in frame_numbers:
                key = self.get_display_name(span), ORIGIN_NAMES[span.origin]
                groups.setdefault(key, []).append(span)
        return [
            {
                "name": name,
                "origin": origin,
                "calls": len(spans),
                "total": to_ms(sum(span.duration for span in spans)),
                "self": to_ms(sum(map(self.get_self_time, spans))),
                "example_id": min(spans, key=lambda span: (-span.duration, span.id)).id,
            }
            for (name, origin), spans in sorted(groups.items())
        ]

    # Frames.

    def get_gap_start(self, index):
        return self.frames[index - 1].end if index else self.first_time

    def get_phases(self, index):
        frame = self.frames[index]
        phases = dict.fromkeys(PHASES, 0)
        for span in self.find_main_spans(
            self.get_gap_start(index), max(frame.end, frame.begin + 1)
        ):
            is_counted = span.start < frame.begin if span.name == "handler" else span.origin == KUI
            if is_counted and span.name in phases:
                phases[span.name] += span.duration
        return phases

    def get_input_time(self, index):
        gap_start = self.get_gap_start(index)
        inputs = self.find_points("input", gap_start, max(self.frames[index].begin, gap_start + 1))
        return inputs[0].time if inputs else None

    def is_in_burn(self, index):
        input_indexes = [i for i in range(len(self.frames)) if self.get_input_time(i) is not None]
        next_index = min((i for i in input_indexes if i >= index), default=len(self.frames))
        previous_index = max((i for i in input_indexes if i <= index), default=-1)
        return next_index - previous_index - 1 >= 30

    def get_verdict(self, index):
        frame, input_time = self.frames[index], self.get_input_time(index)
        if not frame.is_finished or frame.present is None:
            return None
        if input_time is not None and frame.begin - input_time > BUDGET_US:
            return {
                "kind": "late",
                "slept": bool(self.find_points("sleep", input_time, frame.begin)),
            }
        gap = self.get_gap_start(index), frame.begin
        if index and not self.find_points("sleep", *gap) and gap[1] - gap[0] > 2 * BUDGET_US:
            span_time = sum(span.duration for span in self.find_main_spans(*gap) if not span.parent)
            return {"kind": "blocked", "busy": to_ms(max(0, gap[1] - gap[0] - span_time))}
        spans = self.find_main_spans(frame.begin, max(frame.end, frame.begin + 1))
        if frame.end - frame.begin + frame.render > BUDGET_US:
            dominant_span = max(reversed(spans), key=self.get_self_time, default=None)
            return {"kind": "slow", "span_id": dominant_span and dominant_span.id}
        roots = [span for span in spans if not span.parent]
        wall_time = sum(span.duration for span in roots)
        off_cpu_time = wall_time - sum(span.cpu or 0 for span in roots)
        if any(span.cpu is not None for span in roots) and off_cpu_time > max(2000, wall_time // 3):
            return {"kind": "waited"}
        if frame.is_unchanged:
            return {"kind": "wasted"}
        return {"kind": "burn" if self.is_in_burn(index) else "fine"}

    def get_input_path(self, index):
        frame, input_time = self.frames[index], self.get_input_time(index)
        if input_time is None:
            return None
        spans = self.find_spans(input_time, frame.begin)
        handler = next((span for span in spans if span.name == "handler"), None)
        legs = [handler.start - input_time, handler.duration] if handler else []
        legs.append(max(0, frame.begin - input_time - sum(legs)))
        if frame.is_finished:
            legs.append(frame.end - frame.begin)
        if frame.is_finished and frame.present is not None:
            legs.append(frame.present - frame.end)
        return {
            "total": to_ms((frame.end if frame.present is None else frame.present) - input_time),
            "legs": [{"ms": to_ms(leg)} for leg in legs],
        }

    def get_frame_row(self, index):
        frame = self.frames[index]
        placements = self.find_points("placement", frame.begin, frame.end + 1)
        return {
            "frame": frame.number,
            "gap": to_ms(frame.begin - self.get_gap_start(index)),
            "verdict": self.get_verdict(index),
            "path": self.get_input_path(index),
            "counters": {"rows": frame.row_count},
            "fresh": [{"component": placement.component} for placement in placements],
            "phases": {
                name: to_ms(time) if frame.is_finished else None
                for name, time in self.get_phases(index).items()
            },
        }

    def get_gap_sums(self):
        """Returns the `gaps` object of `stats --json`."""
        handler_time = sleep_time = 0
        for previous, frame in zip(self.frames, self.frames[1:]):
            for span in self.find_spans(previous.end, frame.begin):
                if span.name == "handler":
                    handler_time += min(span.end, frame.begin) - span.start
            sleep_start = None
            for point in self.points:
                if not previous.end <= point.time < frame.begin:
                    continue
                if point.kind == "sleep":
                    sleep_start = point.time
                elif point.kind == "woke" and sleep_start is not None:
                    sleep_time, sleep_start = sleep_time + point.time - sleep_start, None
            if sleep_start is not None:
                sleep_time += frame.begin - sleep_start
        return {"handlers": to_ms(handler_time), "asleep": to_ms(sleep_time)}
