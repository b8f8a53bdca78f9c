"""Generates scripted runs for the tests of diff, check, baseline and trend."""
import gzip
import random

from cli_test_case import CliTestCase
from recording_builder import KUI, RecordingBuilder

GATE = "--fail-over", "10%"
JOB_ROW = "span decode [host] µs/frame"


def build_session(
    frame_count=120,
    build_us=2000,
    job_us=0,
    input_delay_us=0,
    spike_us=0,
    freeze_us=0,
    burn_frame_count=0,
    burn_us=100,
    builds_per_present=1,
    has_emit=True,
    heap=1.0,
    get_speed=lambda index: 1.0,
    job_name="decode",
    **builder_options,
):
    """One key press per present, paced by vsync, and then a burn without input.

    `spike_us` is added to every tenth frame, and `freeze_us` to one gap. `get_speed` returns the
    factor on the times of a frame, given its index.
    """
    recording, now_us, number = RecordingBuilder(**builder_options), 0, 0
    for index in range(frame_count + burn_frame_count):
        recording.sleep(now_us)
        recording.woke(now_us := now_us + 200)
        speed, length_us = get_speed(index), burn_us
        if index < frame_count:
            recording.input(now_us)
            recording.span("handler", now_us, 400)
            now_us += 400
            if freeze_us and index == frame_count // 2:
                recording.span("save", now_us, freeze_us)
                now_us += freeze_us
            recording.sleep(now_us)
            recording.woke(now_us := now_us + input_delay_us)
            length_us = build_us + spike_us * (index % 10 == 9)
        length_us = int(length_us * speed)
        for _ in range(builds_per_present):
            recording.begin(now_us, number := number + 1)
            recording.span("build", now_us, length_us, origin=KUI)
            if has_emit:
                recording.span("emit", now_us + length_us - 1, 0, origin=KUI)
            if job_us and index < frame_count:
                recording.span(job_name, now_us, int(job_us * speed), track=2)
            recording.gauge(now_us, "heap", heap)
            recording.end(now_us := now_us + length_us, number)
        wait_us = -length_us % 8000
        recording.present(now_us := now_us + wait_us, number, 0, wait_us)
    return recording


class GateTestCase(CliTestCase):
    def write_runs(self, directory, run_count=5, seed=1, noise=0.03, **session_options):
        """Writes runs whose speeds differ by up to `noise`, and returns `directory`."""
        (self.directory / directory).mkdir(parents=True)
        generator = random.Random(seed)
        for index in range(run_count):
            speed = generator.uniform(1 - noise, 1 + noise)
            options = {"frame_count": 40, "job_us": 1000, "get_speed": lambda _: speed}
            content = bytes(build_session(**{**options, **session_options}))
            if index % 2:
                self.write_file(gzip.compress(content), f"{directory}/{index}.kuitrace.gz")
            else:
                self.write_file(content, f"{directory}/{index}.kuitrace")
        return directory

    def write_profiles(self, directory, weights_by_run):
        """Writes one file of folded stacks for each dictionary of weights by function."""
        (self.directory / directory).mkdir()
        for index, weights in enumerate(weights_by_run):
            lines = "".join(f"main;{name} {weight}\n" for name, weight in weights.items())
            self.write_file(lines.encode(), f"{directory}/{index}.folded")
        return directory

    def get_rows(self, *args, **options):
        return {row["what"]: row for row in self.run_json(*args, **options)["rows"]}

    def list_regressions(self, *args):
        """Returns the rows of a diff that regress, and checks its exit status as a gate."""
        rows = self.get_rows("diff", *args)
        names = [name for name, row in rows.items() if row["verdict"] == "regressed"]
        self.run_tool("diff", *args, *GATE, status=int(bool(names)))
        return names
