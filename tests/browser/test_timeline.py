"""The timeline of the HTML report."""
import json

from recording_builder import RecordingBuilder
from report_test_case import ReportTestCase

LONG_NAME = "a_function_with_a_very_long_name_" * 8
FULL_VIEW = (0, 100_000)


def build_recording():
    """Returns 100 ms without frames. The ids are 1 to 5 for the named spans."""
    recording = RecordingBuilder()
    root = recording.span("root", 0, 60_000)
    first = recording.span("first", 10_000, 15_000, parent=root)
    recording.span("leaf", 12_000, 8000, parent=first)
    recording.span("second", 30_000, 20_000, parent=root)
    recording.span(LONG_NAME, 80_000, 20_000)
    for index in range(1000):
        recording.span("tiny", 62_000 + 10 * index, 8)
    return recording


class TimelineTest(ReportTestCase):
    def open_timeline(self, fragment=""):
        self.open_report(self.write_file(build_recording()), fragment=fragment)
        self.bounds = self.browser.get_bounds("#timeline-canvas")

    def get_empty_position(self, fraction):
        return self.bounds["x"] + fraction * self.bounds["width"], self.bounds["bottom"] - 30

    def assert_view(self, expected, delta=150):
        for actual_ticks, expected_ticks in zip(self.get_view(), expected):
            self.assertAlmostEqual(actual_ticks, expected_ticks, delta=delta)

    def list_ruler_labels(self):
        return [label.text for label in self.list_labels() if label.y < self.bounds["y"] + 20]

    def test_ruler_picks_unit_and_thins_ticks(self):
        event = {"ph": "X", "name": "span", "pid": 1, "tid": 1, "ts": 0, "dur": 600e6}
        self.open_report(self.write_file(json.dumps([event]).encode(), "trace.json"))
        self.bounds = self.browser.get_bounds("#timeline-canvas")
        for view, expected in (
            ("0:600000000000", ["0 s", "100 s"]),
            ("0:80000000", ["0 ms", "10 ms"]),
            ("421853000000:421853800000", ["421.853 s", "+100 µs"]),
            ("421853636000:421853636800", ["421.853636 s", "+200 ns"]),
        ):
            self.browser.set_fragment(f"#view={view}")
            self.assertEqual(self.list_ruler_labels()[:2], expected)
        self.assertEqual(len(self.list_ruler_labels()), 7)
        self.browser.set_window_size(400, 800)
        self.bounds = self.browser.get_bounds("#timeline-canvas")
        self.assertLessEqual(len(self.list_ruler_labels()), 4)

    def test_labels_are_truncated_and_stay_visible(self):
        self.open_timeline()
        label = next(label for label in self.list_labels() if label.text.startswith("a_f"))
        self.assertRegex(label.text, r"^\w{15,35}…$")
        self.reopen_report("#view=40000:45000")
        self.assertLess(self.get_label_position("root")[0], self.bounds["x"] + 12)

    def test_subpixel_spans_merge_into_one_gray_run(self):
        self.open_timeline()
        rectangles = self.list_operations("fillRect", "#timeline-canvas")
        runs = [(color, width) for color, _, _, _, width, height in rectangles if height == 12]
        self.assertEqual([color for color, _ in runs], ["#b4bcc7"])
        self.assertAlmostEqual(runs[0][1], self.bounds["width"] / 10, delta=2)
        self.assertEqual(len({color for color, *_, height in rectangles if height == 18}), 5)

    def test_wheel_zooms_about_pointer(self):
        self.open_timeline()
        self.browser.scroll_wheel(*self.get_empty_position(0.25), delta_y=-231)
        self.assert_view((12_500, 62_500))

    def test_shift_wheel_sideways_scroll_and_drag_pan(self):
        self.open_timeline("#view=0:20000")
        position, distance = self.get_empty_position(0.75), self.bounds["width"] / 2
        self.browser.scroll_wheel(*position, delta_y=distance, has_shift=True)
        self.assert_view((10_000, 30_000))
        self.browser.scroll_wheel(*position, delta_x=distance)
        self.assert_view((20_000, 40_000))
        self.browser.drag_pointer(self.get_empty_position(0.25), position)
        self.assert_view((10_000, 30_000))

    def test_click_selects_and_double_click_zooms_or_fits(self):
        self.open_timeline()
        self.browser.click_position(*self.get_label_position("first"))
        self.assertEqual((self.get_selection(), self.get_view()), ("span=2", FULL_VIEW))
        self.assertEqual(
            self.browser.list_texts("#slice-details dd")[:3], ["15.000 ms", "7.000 ms", "25.0%"]
        )
        self.browser.click_position(*self.get_label_position("second"), click_count=2)
        self.assert_view((29_200, 50_800))
        self.browser.click_position(*self.get_empty_position(0.5), click_count=2)
        self.assertEqual((self.get_selection(), self.get_view()), ("", FULL_VIEW))

    def test_hover_shows_name_duration_and_share_of_parent(self):
        self.open_timeline()
        self.browser.move_pointer(*self.get_label_position("first"))
        self.assertEqual(
            self.browser.list_texts(".tooltip > *"), ["first", "15.000 ms · 25.0% of root"]
        )

    def test_arrows_move_selection_and_view_follows(self):
        self.open_timeline("#span=3")
        for key, expected_id, (span_start, span_end) in (
            ("ArrowUp", 2, (10_000, 25_000)),
            ("ArrowRight", 4, (30_000, 50_000)),
            ("ArrowRight", 4, (30_000, 50_000)),
            ("ArrowLeft", 2, (10_000, 25_000)),
            ("ArrowUp", 1, (0, 60_000)),
            ("ArrowDown", 2, (10_000, 25_000)),
            ("PageDown", 3, (12_000, 20_000)),
        ):
            self.browser.press_keys(key)
            self.assertEqual(self.get_selection(), f"span={expected_id}", key)
            start, end = self.get_view()
            self.assertTrue(start < span_end and end > span_start, (key, start, end))

    def test_keys_pan_zoom_and_fit(self):
        self.open_timeline("#span=4&view=20000:60000")
        for key, expected in (
            ("+", (30_000, 50_000)),
            ("-", (20_000, 60_000)),
            ("Shift+ArrowRight", (30_000, 70_000)),
            ("Shift+ArrowLeft", (20_000, 60_000)),
            ("Home", FULL_VIEW),
            ("Enter", (29_200, 50_800)),
            ("F", FULL_VIEW),
            (" ", (29_200, 50_800)),
            ("Escape", FULL_VIEW),
        ):
            self.browser.press_keys(key)
            self.assertEqual((self.get_selection(), self.get_view()), ("span=4", expected), key)
        self.browser.press_keys("Escape")
        self.assertEqual(self.get_selection(), "")

    def test_search_counts_and_steps_through_matches(self):
        self.open_timeline()
        self.browser.press_keys("/", *"/^(leaf|second)$/")
        self.assertEqual(self.browser.get_text("#timeline .search-status"), "2 matches")
        for key, expected in (("Enter", 3), ("n", 4), ("n", 3), ("N", 4)):
            self.browser.press_keys(key)
            self.assertEqual(self.get_selection(), f"span={expected}", key)

    def test_zoom_animates_unless_motion_is_reduced(self):
        self.open_timeline("#span=4")
        # A stopped clock holds an animation at its start.
        self.browser.evaluate_script("performance.now = () => window.now ?? 0")
        self.browser.set_preferences(reduced_motion="no-preference")
        self.browser.press_keys("f")
        label_sets = []
        for milliseconds in (0, 40, 1000):
            self.browser.evaluate_script(f"window.now = {milliseconds}")
            label_sets.append(tuple(self.list_ruler_labels()))
        self.assertEqual(len(set(label_sets)), 3, label_sets)
        self.browser.set_preferences(reduced_motion="reduce")
        self.browser.press_keys("Enter")
        self.assertEqual(tuple(self.list_ruler_labels()), label_sets[0])
