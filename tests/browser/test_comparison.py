"""The HTML reports of two builds and of a trend."""
from call_tree_fixtures import build_layout_recording
from report_test_case import ReportTestCase


class ComparisonReportTest(ReportTestCase):
    def write_runs(self, name, layout_duration):
        (self.directory / name).mkdir()
        for index in range(5):
            recording = build_layout_recording(9000 + index, *[layout_duration] * 4)
            self.write_file(recording, f"{name}/{index}.kuitrace")
        return name

    def test_comparison_shows_verdict_rows_distributions_and_flame_graph(self):
        args = (self.write_runs("before", 300), self.write_runs("after", 600), "--warmup", 1)
        self.open_report(*args)
        expected_lines = self.run_text("diff", *args).splitlines()
        self.assertEqual(self.browser.get_text("#headline"), expected_lines[0])
        row = next(row for row in self.list_table_rows("#rows") if "span layout" in row[0])
        self.assertEqual(row[4], "+100.0% to +100.0%")
        self.assertIn(" ".join(row).split(), [line.split() for line in expected_lines])
        self.assertIn(
            "Largest regression: layout, +0.300 ms self per frame (+100.0%)",
            self.browser.list_texts(".finding"),
        )
        self.browser.get_property("#distributions", "scrollIntoView()")
        rectangles = self.list_operations("fillRect", "#distributions canvas")
        bounds = self.browser.get_bounds("#distributions canvas")
        tooltips = []
        for _, _, x, _, width, height in rectangles:
            if width > 2 and height > 50:
                self.browser.move_pointer(bounds["x"] + x + width / 2, bounds["y"] + 20)
                tooltips.append(self.browser.list_texts(".tooltip div"))
        self.assertEqual(
            tooltips,
            [
                ["before: 20 frames, 100.0%", "after: 0 frames, 0.0%"],
                ["before: 0 frames, 0.0%", "after: 20 frames, 100.0%"],
            ],
        )

    def test_comparison_of_profiles_uses_mean_of_runs(self):
        for name, weight, run_count in (("before", 100, 4), ("after", 200, 8)):
            (self.directory / name).mkdir()
            for index in range(run_count):
                self.write_file(f"# {index}\nm;f {weight}\n".encode(), f"{name}/{index}.folded")
        self.open_report("before", "after/")
        self.assertIn("after, sum of 8 runs: 1,600 samples", self.browser.get_text(".flame-notes"))
        self.assertIn(
            "Largest regression: f, +100 samples self (+100.0%)",
            self.browser.list_texts(".finding"),
        )

    def test_trend_charts_changed_metrics_and_marks_onset(self):
        paths = [
            self.write_file(
                build_layout_recording(*[600 if index > 6 else 300] * 5), f"b{index:02}"
            )
            for index in range(12)
        ]
        self.open_report(*paths, "--format", "html", command="trend")
        changes = self.run_json("trend", *paths)["changes"]
        self.assertEqual(
            self.browser.evaluate_script("[...document.querySelectorAll('h2')].map(h => h.title)"),
            [change["what"] for change in changes],
        )
        self.assertRegex(self.browser.get_text(".trend p"), r"^\+\d+\.\d% step at b07: ")
        rectangles = self.list_operations("fillRect", ".trend canvas")
        (marker_x,) = [x for _, _, x, _, width, _ in rectangles if width == 2]
        bounds = self.browser.get_bounds(".trend canvas")
        self.browser.move_pointer(bounds["x"] + marker_x, bounds["y"] + 50)
        self.assertEqual(self.browser.get_text(".tooltip b"), "b07")
