"""The flame graph's SVG in a browser."""
from browser_test_case import BrowserTestCase
from cli_test_case import get_fixture_path

STACKS = """\
main;parse;tokenize_the_whole_input 50
main;parse 150
main;render;paint 300
main;render;paint;paint 100
main;render;Paint[x] 100
main;run;p1;p2;p3;p4;p5;p6;work 300
"""
# memcpy has 40% of the samples, in frames that are each narrower than 0.1 pixels.
NARROW_STACKS = "main;idle 12000\n" + "".join(f"main;copy;c{i};memcpy 1\n" for i in range(8000))
FOLD_LABEL = "7 frames: run to p6"
FULL_WIDTH = 1175  # The window's width, less the margins and the gap after a bar.

# The labeled bars by label. Of two bars with one label, the one nearer the root.
LIST_BARS = """Object.fromEntries([...document.querySelectorAll(".bar.labeled")].reverse()
    .map(bar => {
    const {x, y, width} = bar.getBoundingClientRect();
    return [bar.textContent, {x, y, width, color: getComputedStyle(bar).backgroundColor}];
}))"""


class FlameBrowserTest(BrowserTestCase):
    def open_graph(self, *args, stacks=STACKS, has_scripts=True):
        if stacks:
            args = (self.write_file(stacks.encode(), "in.folded"), *args)
        self.run_tool("flame", *args, "-o", "out.svg")
        self.browser.open_file(self.directory / "out.svg", has_scripts=has_scripts)

    def list_bars(self):
        return self.browser.evaluate_script(LIST_BARS)

    def get_bar_center(self, label):
        bar = self.list_bars()[label]
        return bar["x"] + bar["width"] / 2, bar["y"] + 8

    def click_bar(self, label, button="left"):
        self.browser.click_position(*self.get_bar_center(label), button)

    def get_details(self):
        return self.browser.get_text(".flame-details")

    def get_stack(self):
        return self.browser.get_text(".flame-stack")

    def search_text(self, query):
        self.browser.press_keys("/", *query)
        return self.browser.get_text(".search-status")

    def test_hover_shows_same_text_as_static_tooltip(self):
        editor, slower = get_fixture_path("editor"), get_fixture_path("editor-slower")
        for args, stacks, name in (
            (("--countname", "bytes", "--factor", 100), STACKS, "parse"),
            ((editor,), None, "highlight"),
            ((editor, slower), None, "layout"),
        ):
            self.open_graph(*args, stacks=stacks, has_scripts=False)
            tooltips = self.browser.list_texts("#frames title")
            self.open_graph(*args, stacks=stacks)
            self.browser.move_pointer(*self.get_bar_center(name))
            self.assertTrue(self.get_details().startswith(f"{name} ("), self.get_details())
            self.assertIn(self.get_details(), tooltips)

    def test_hover_labels_subtree_and_function_weights(self):
        self.open_graph("--nametype", "Function:")
        self.browser.move_pointer(*self.get_bar_center("parse"))
        self.assertEqual(
            self.get_details(),
            "Function: parse (200 samples in subtree, 20.00%; 150 in function, 15.00%)",
        )
        self.assertEqual(self.get_stack(), "main > parse")

    def test_click_zooms_and_ancestor_zooms_out(self):
        self.open_graph()
        initial_bars = self.list_bars()
        self.click_bar("parse")
        bars = self.list_bars()
        self.assertEqual(set(bars), {"all", "main", "parse", "tokenize_the_whole_input"})
        self.assertEqual(bars["parse"]["width"], FULL_WIDTH)
        self.assertEqual(bars["tokenize_the_whole_input"]["width"], (FULL_WIDTH + 1) / 4 - 1)
        self.browser.move_pointer(0, 0)
        self.assertEqual(self.get_stack(), "main > parse")
        self.click_bar("all")
        self.assertEqual(self.list_bars(), initial_bars)

    def test_reset_and_escape_zoom_out(self):
        self.open_graph("--inverted")
        initial_bars = self.list_bars()
        for reset_view in (
            lambda: self.browser.click_element(".reset"),
            lambda: self.browser.press_keys("Escape"),
        ):
            self.assertTrue(self.browser.get_property(".reset", "disabled"))
            self.click_bar("render")
            self.assertNotIn("parse", self.list_bars())
            reset_view()
            self.assertEqual(self.list_bars(), initial_bars)

    def test_search_counts_nested_matches_once(self):
        self.open_graph()
        self.assertEqual(self.search_text("paint"), "Matched 50.00%")
        self.assertEqual(sorted(self.browser.list_texts(".match")), ["Paint[x]", "paint", "paint"])
        self.click_bar("render")
        self.assertEqual(self.browser.get_text(".search-status"), "Matched 50.00%, 100.00% of view")
        self.browser.press_keys("Escape")
        self.assertEqual(self.browser.list_texts(".match"), [])

    def test_search_is_literal_unless_between_slashes(self):
        self.open_graph()
        for query, expected in (
            ("t[x", "Matched 10.00%"),
            ("/^(parse|work)$/", "Matched 50.00%"),
            ("all", "No match"),
            ("/(/", "Bad pattern"),
        ):
            self.assertEqual(self.search_text(query), expected, query)
            self.browser.press_keys("Escape")

    def test_search_includes_frames_too_narrow_to_draw(self):
        self.open_graph(stacks=NARROW_STACKS)
        self.assertEqual(self.search_text("memcpy"), "Matched 40.00%")
        self.assertEqual(self.browser.list_texts(".match"), ["8,000 narrow callees"])
        self.browser.press_keys("Enter")
        self.assertEqual(self.get_stack(), "main > copy > c0 > memcpy")
        self.assertIn("memcpy", self.list_bars())

    def test_search_includes_frames_pruned_from_data(self):
        stacks = "".join(f"main;copy;c{i:0200};memcpy 1\n" for i in range(12000))
        self.open_graph(stacks=f"main;idle 18000\n{stacks}")
        self.assertIn("callees too small to include", self.list_bars())
        self.assertEqual(self.search_text("memcpy"), "Matched 40.00%")
        self.assertLess((self.directory / "out.svg").stat().st_size, 200_000)

    def test_zoomed_frame_shows_narrow_callees(self):
        self.open_graph(stacks=NARROW_STACKS)
        self.click_bar("copy")
        self.assertEqual(self.list_bars()["8,000 narrow callees"]["width"], FULL_WIDTH)

    def test_graph_fits_window_unless_width_is_set(self):
        self.open_graph()
        self.browser.set_window_size(700, 500)
        self.assertEqual(self.list_bars()["main"]["width"], 675)
        self.open_graph("--width", 424)
        self.assertEqual(self.list_bars()["main"]["width"], 399)

    def test_embedded_graph_retains_its_intrinsic_size(self):
        self.open_graph()
        self.browser.open_file(self.write_file(b'<object data="out.svg"></object>', "page.html"))
        self.assertTrue(self.browser.requested_urls.pop().endswith("/out.svg"))
        self.assertEqual(self.browser.get_bounds("object")["width"], 1200)

    def test_tall_graph_keeps_controls_and_details_in_view(self):
        self.open_graph(stacks=";".join(f"f{depth}" for depth in range(400)) + " 1\n")
        for name in ("f0", "f399"):
            self.assertTrue(0 < self.get_bar_center(name)[1] < 800, name)
            self.assertGreaterEqual(self.browser.get_bounds(".search")["top"], 0)
            self.assertLessEqual(self.browser.get_bounds(".flame-stack")["bottom"], 800)
            self.browser.get_property(".flame-scroller", "scrollTo(0, 0)")
            self.browser.wait_until()

    def test_keyboard_selects_and_zooms(self):
        self.open_graph()
        for keys, expected in (
            (["ArrowUp", "ArrowUp"], "main"),
            (["ArrowUp"], "main > render"),
            (["ArrowRight"], "main > run"),
            (["ArrowLeft", "ArrowLeft", "ArrowLeft"], "main > parse"),
            (["ArrowUp", "ArrowDown", "Enter"], "main > parse"),
        ):
            self.browser.press_keys(*keys)
            self.assertEqual(self.get_stack(), expected, keys)
        self.assertEqual(self.list_bars()["parse"]["width"], FULL_WIDTH)

    def test_fold_opens_and_closes(self):
        self.open_graph("--icicle")
        initial_bars = self.list_bars()
        self.assertNotIn("p3", initial_bars)
        for button, close_fold in (
            ("left", lambda: self.browser.click_element(".fold-toggle")),
            ("middle", lambda: self.click_bar("p3", "middle")),
        ):
            self.click_bar(FOLD_LABEL, button)
            bars = self.list_bars()
            offsets = [bars[name]["y"] - bars["main"]["y"] for name in ("run", "p3", "p6", "work")]
            self.assertEqual(offsets, [18, 72, 126, 144])
            close_fold()
            self.assertEqual(self.list_bars(), initial_bars)

    def test_closed_fold_stays_above_zoomed_bar_and_shows_matches(self):
        self.open_graph("--icicle")
        self.click_bar("work")
        self.assertEqual(self.list_bars()[FOLD_LABEL]["width"], FULL_WIDTH)
        self.assertEqual(self.search_text("p4"), "Matched 30.00%, 0.00% of view")
        self.assertEqual(self.browser.list_texts(".match"), [FOLD_LABEL])

    def test_context_menu_offers_call_subtree_and_function(self):
        self.open_graph()
        self.click_bar("paint", "right")
        self.assertEqual(
            self.browser.list_texts(".menu button"),
            [
                "This call300 samples in function, 30.00%",
                "Its subtree400 samples in subtree, 40.00%",
                "All calls of this function"
                "400 samples in subtrees, 40.00%; 400 in function, 40.00%",
            ],
        )
        self.browser.click_element(".menu button")
        undimmed = self.browser.list_texts(".bar:not(.dimmed)")
        self.assertEqual(undimmed, ["all", "main", "render", "paint"])
        self.browser.press_keys("m", "ArrowDown", "Enter")
        self.assertEqual(self.list_bars()["paint"]["width"], FULL_WIDTH)
        self.browser.press_keys("m", "ArrowUp", "Enter")
        self.assertEqual(self.browser.list_texts(".match"), ["paint", "paint"])
        self.assertEqual(self.browser.list_texts(".menu"), [])

    def test_finding_selects_its_frame(self):
        self.open_graph(stacks="m;a 10 50\nm;b 50 20\n")
        self.assertEqual(
            self.browser.list_texts(".finding")[-1],
            "Largest improvement: b, -30 samples self (-60.0%)",
        )
        self.browser.click_element(".finding:last-of-type")
        self.assertEqual(self.get_stack(), "m > b")

    def test_static_image_has_same_bars_and_no_controls(self):
        self.open_graph()
        expected = self.list_bars()
        self.open_graph(has_scripts=False)
        actual = self.browser.evaluate_script(
            """[...document.querySelectorAll("#frames > g")]
            .map(({children: [title, rect, text]}) =>
                [title.textContent.split(" (")[0], rect.getBBox().x, getComputedStyle(rect).fill,
                 text.getComputedTextLength() < rect.getBBox().width])"""
        )
        for name, x, color, does_label_fit in actual:
            self.assertAlmostEqual(x, expected[name]["x"], delta=0.05, msg=name)
            self.assertEqual((color, does_label_fit), (expected[name]["color"], True), name)
        self.assertEqual(len(actual), 16)
        self.assertEqual(self.browser.list_texts("input"), [])

    def test_names_are_not_parsed_as_markup(self):
        names = [
            '"><script>window.ran=1</script>',
            "]]></metadata><img src=x onerror=window.ran=1>",
        ]
        self.open_graph("--title", names[0], stacks="".join(f"{name} 5\n" for name in names))
        for name in names:
            self.browser.move_pointer(*self.get_bar_center(name))
            self.assertEqual(self.get_stack(), name)
        self.assertIsNone(self.browser.evaluate_script("window.ran"))
        self.assertEqual(len(self.browser.list_texts("script, img")), 1)

    def test_empty_graph_shows_message(self):
        self.open_graph(get_fixture_path("header-only"), stacks=None)
        self.assertIn("Nothing to draw", self.browser.get_text(".summary"))
