"""The streaming results equal the reference model's, in any record order and across blocks."""
import json
import os

from cli_test_case import CliTestCase
from reference_model import ReferenceModel, to_ms

SEEDS = range(int(os.environ.get("MODEL_SEEDS", 12)))
ALL_SPANS = "--all", "--include-devtools", "--sort", "name"


class ReferenceModelTest(CliTestCase):
    def assert_groups(self, path, expected, *scope):
        self.assert_json_subset(self.run_json("spans", path, *ALL_SPANS, *scope)["data"], expected)

    def check_whole_recording(self, model, path):
        frame_rows = [model.get_frame_row(index) for index in range(len(model.frames))]
        result = self.run_json("frames", path, "--all", "--sort", "frame")
        self.assert_json_subset(result["data"], frame_rows)
        self.assert_json_subset(self.run_json("stats", path)["gaps"], model.get_gap_sums())
        self.assert_groups(path, model.get_group_rows())
        slow_frames = [
            row["frame"]
            for row in frame_rows
            if row["verdict"] and row["verdict"]["kind"] == "slow"
        ]
        self.assert_groups(path, model.get_group_rows(slow_frames), "--verdict", "slow")

    def check_frame_range(self, model, path):
        first_frame = model.rng.choice(model.frames).number
        frame_numbers = range(first_frame, first_frame + 10)
        scope = "--frames", f"{first_frame}:{frame_numbers[-1]}"
        expected_groups = model.get_group_rows(frame_numbers)
        self.assert_groups(path, expected_groups, *scope)
        self.run_tool("convert", path, *scope, "cut")
        self.assert_groups("cut", expected_groups, *scope)

        lines = self.run_text("dump", path, *scope, "--json").splitlines()
        records = [json.loads(line) for line in lines]
        self.assertEqual(
            {record["id"] for record in records if record["type"] == "span"},
            {span.id for span in model.spans if model.get_owner_frame(span.start) in frame_numbers},
        )
        self.assertEqual(
            {record["frame"] for record in records if record["type"] == "counter"},
            {frame.number for frame in model.frames if frame.number in frame_numbers},
        )

    def check_frame_detail(self, model, path):
        expected = model.get_frame_row(model.rng.randrange(len(model.frames)))
        actual = self.run_json("frame", path, expected["frame"])["data"]
        self.assert_json_subset(actual, expected)
        # A stall does not depend on the frame at which a pass starts.
        rows = self.run_json("frames", path, "--all")["data"]
        row = next(row for row in rows if row["frame"] == expected["frame"])
        self.assertEqual((actual["stall"], actual["cause"]), (row["stall"], row["cause"]))
        self.assertEqual(
            {span["id"]: span["self"] for span in actual["spans"]},
            {
                span.id: to_ms(model.get_self_time(span))
                for span in model.spans
                if model.get_owner_frame(span.start) == expected["frame"]
            },
        )

    def check_span_details(self, model, path):
        for span in model.rng.sample(model.spans, 2):
            self.assert_json_subset(
                self.run_json("span", path, span.id)["data"],
                {
                    "name": model.get_display_name(span),
                    "self": to_ms(model.get_self_time(span)),
                    "frame": model.get_owner_frame(span.start),
                    "children": sorted(
                        child.id for child in model.spans if child.parent == span.id
                    ),
                },
            )

    def test_queries_match_model_on_edge_case_recordings(self):
        for seed in SEEDS:
            with self.subTest(seed=seed):
                model = ReferenceModel(seed)
                recording = model.encode(
                    disorder=(0, 0.05, 1)[seed % 3], padding=(8000, 2000, 40000, 0)[seed % 4]
                )
                path = self.write_file(recording)
                self.check_whole_recording(model, path)
                self.check_frame_range(model, path)
                self.check_frame_detail(model, path)
                self.check_span_details(model, path)
