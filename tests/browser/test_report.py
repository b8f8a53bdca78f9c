"""The sections of the HTML report, and the links between them."""
from call_tree_fixtures import COMPILER_PROFILE, build_layout_recording
from cli_test_case import RECORDINGS, get_fixture_path
from recording_builder import RecordingBuilder
from report_test_case import ReportTestCase

LAUNCH = get_fixture_path("launch")
MARKUP = "</script><img src=//localhost:1/x onerror=window.ran=1><!--"


def format_ms(milliseconds):
    return f"{milliseconds:.3f} ms"


class RecordingReportTest(ReportTestCase):
    def open_frames(self, *args, fragment=""):
        """Frames 2 and 4 are hitches, and 4 is the worst."""
        path = self.write_file(build_layout_recording(300, 300, 2000, 300, 5000, 300))
        self.open_report(path, *args, fragment=fragment)

    def get_ruler_colors(self):
        rectangles = self.list_operations("fillRect", "#timeline-canvas")
        return {color for color, *_, height in rectangles if height == 24}

    def test_report_opens_on_worst_frame_with_verdict_and_span_tree(self):
        self.open_frames()
        self.assertEqual(self.get_selection(), "frame=4")
        expected = self.run_text("frame", "in.kuitrace", 4).splitlines()[0]
        self.assertEqual(self.browser.get_text("#verdict"), expected)
        self.assertEqual(
            self.list_table_rows("#frame-details"),
            [["build", "5.100 ms", "0.100 ms"], ["  layout", "5.000 ms", "5.000 ms"]],
        )
        self.browser.click_element("tr.cause")
        self.assertEqual(self.get_selection(), "span=10")
        self.browser.click_element("#frame-details tbody tr")
        self.assertEqual(
            self.browser.list_texts("#slice-details dd")[:3], ["5.100 ms", "0.100 ms", "5.050 ms"]
        )

    def test_table_values_equal_command_output(self):
        scope = ("--frames", "20:200")
        self.open_report(LAUNCH, *scope)
        self.assertEqual(
            self.list_table_rows("#hitches"),
            [
                [row["cause"], str(row["frames"]), format_ms(row["lost"]), format_ms(row["worst"])]
                for row in self.run_json("hitches", LAUNCH, *scope)["data"]
            ],
        )
        self.browser.click_element("#spans .more")
        self.assertEqual(
            [[row[0], *row[2:5]] for row in self.list_table_rows("#spans")],
            [
                [row["name"], format_ms(row["self"]), format_ms(row["total"]), str(row["calls"])]
                for row in self.run_json("spans", LAUNCH, "--all", *scope)["data"]
            ],
        )

    def test_bar_and_hitch_show_their_frame(self):
        self.open_frames()
        bounds = self.browser.get_bounds("#frame-canvas")
        self.browser.click_position(bounds["x"] + 60, bounds["y"] + 50)
        self.assertEqual(self.get_selection(), "frame=1")
        start, end = self.get_view()
        self.assertTrue(9000 < start <= 10_000 and 10_500 <= end < 11_000, (start, end))
        for expected in (4, 2, 4):
            self.browser.click_element("#hitches tbody tr")
            self.assertEqual(self.browser.get_text("#details h2"), f"Frame {expected}slow")

    def test_address_restores_selection_and_view(self):
        self.open_frames()
        self.browser.press_keys("[", "ArrowDown", "ArrowDown", "+")
        fragment = self.get_fragment()
        self.assertTrue(fragment.startswith("#span=6&view="), fragment)
        self.reopen_report(fragment)
        self.assertEqual(self.get_fragment(), fragment)
        self.assertEqual(self.browser.get_text("#slice-details h3"), "layout")
        for fragment, expected in (("#frame=1", 1), ("#frame=99&span=x&slice=-1.5&view=9:1", 4)):
            self.reopen_report(fragment)
            self.assertEqual(self.get_selection(), f"frame={expected}")

    def test_table_sorts_and_links_to_longest_span(self):
        self.open_frames(fragment="#frame=0")
        for expected in (["build", "layout"], ["layout", "build"]):
            self.browser.click_element("#spans th button")
            self.assertEqual([row[0] for row in self.list_table_rows("#spans")], expected)
        self.browser.click_element("#spans tbody tr")
        self.assertEqual(self.get_selection(), "span=10")
        self.assertEqual(self.browser.list_texts(".match"), ["layout"])

    def test_flame_graph_switches_to_icicle(self):
        self.open_report(COMPILER_PROFILE)
        self.assertEqual(self.browser.list_texts("section h2"), ["Calls", "Functions"])
        self.assertEqual(self.list_table_rows("#spans")[0], ["unify", "", "388", "505"])
        top = self.browser.get_bounds(".flame-bars")["y"]
        self.assertGreater(self.browser.get_bounds(".bar")["y"], top + 100)
        self.browser.click_element(".tabs button:last-child")
        self.assertEqual(
            self.browser.get_bounds(".bar")["y"], self.browser.get_bounds(".flame-bars")["y"]
        )
        self.assertEqual(len(self.browser.list_texts(".bar.fold")), 1)

    def test_series_graph_retains_peak_and_links_to_its_frame(self):
        recording = build_layout_recording(*[300] * 5)
        for index in range(20_000):
            recording.gauge(2 * index, "memory", 1000 if index == 10_101 else index % 7)
        self.open_report(self.write_file(recording))
        self.assertEqual(self.browser.get_text(".caption"), "memorymin 0 · max 1,000 · last 0")
        self.browser.get_property("#series", "scrollIntoView()")
        bounds = self.browser.get_bounds("#series canvas")
        top_row = f"getContext('2d').getImageData(0, 4, {int(bounds['width'])}, 1).data"
        self.assertEqual(
            self.browser.get_property("#series canvas", f"{top_row}.filter(Boolean).length > 0"),
            True,
        )
        self.browser.click_position(bounds["x"] + 0.4 * bounds["width"], bounds["y"] + 10)
        self.assertEqual(self.get_selection(), "frame=2")

    def test_large_timeline_retains_worst_frames_and_reports_omission(self):
        self.open_frames("--max-slices", 8)
        self.assertIn(
            "The timeline has 6 of 18 slices. It omits those shorter than 8.192 ms, except in the "
            "2 worst frames. All other figures cover everything.",
            self.browser.list_texts("header .note"),
        )
        self.browser.press_keys("[")
        self.assertEqual(len(self.list_table_rows("#frame-details")), 2)
        self.reopen_report("#frame=1")
        self.assertEqual(self.list_table_rows("#frame-details"), [])
        self.assertIn("Frame 1 was", self.browser.get_text("#verdict"))

    def test_every_control_is_reachable_by_keyboard(self):
        self.open_frames()
        self.browser.press_keys(*["Shift+Tab"] * 9, "ArrowRight")
        self.assertEqual(self.browser.evaluate_script("document.activeElement.id"), "frame-canvas")
        self.assertEqual(self.get_selection(), "frame=5")
        self.browser.press_keys(*["Tab"] * 4, "Enter")
        self.assertEqual(self.get_selection(), "frame=4")

    def test_page_fits_window_in_both_themes(self):
        self.open_report(LAUNCH)
        for width in (400, 1000, 2560):
            self.browser.set_window_size(width, 900)
            self.assertLessEqual(self.browser.get_property("html", "scrollWidth"), width)
        self.assertEqual(self.get_ruler_colors(), {"#f3f5f8"})
        self.browser.set_preferences(color_scheme="dark")
        self.assertEqual(self.get_ruler_colors(), {"#212731"})
        self.browser.click_element("#theme")
        self.assertEqual(self.get_ruler_colors(), {"#f3f5f8"})

    def test_names_are_not_parsed_as_markup(self):
        recording = RecordingBuilder(budget_ms=1, app=MARKUP)
        recording.begin(0, 1, [MARKUP])
        recording.span(MARKUP, 0, 5000, origin=MARKUP)
        recording.span("job", 0, 5000, track=recording.track(1, MARKUP))
        recording.counter(5000, 1, MARKUP, 1)
        recording.note(5000, MARKUP)
        recording.end(5000, 1)
        recording.present(5000, 1)
        self.open_report(self.write_file(recording, "<img src=x onerror=window.ran=1>"))
        self.browser.press_keys("c")
        self.browser.move_pointer(*self.get_label_position(MARKUP))
        for selector in ("#headline", "h1", "#hitches", "#details", "#flame", "#spans", "#series"):
            self.assertIn(MARKUP, self.browser.get_text(selector), selector)
        self.assertIn(MARKUP, self.browser.get_text(".tooltip"))
        self.assertIsNone(self.browser.evaluate_script("window.ran"))
        self.assertEqual(len(self.browser.list_texts("script, img")), 1)

    def test_every_fixture_opens_without_error(self):
        for path in RECORDINGS:
            with self.subTest(path=path.name):
                self.open_report(path)
                self.browser.press_keys("ArrowDown", "]", "c", "Enter", "f")
                self.browser.wait_until()
                self.assertEqual(self.browser.errors, [])
                self.assertIn("Timeline", self.browser.list_texts("h2"))
