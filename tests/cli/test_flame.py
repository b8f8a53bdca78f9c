"""`flame`: the SVG as it is shown without its script. tests/browser covers the script."""
import gzip
import re
from types import SimpleNamespace
from xml.etree import ElementTree

from call_tree_fixtures import COMPILER_PROFILE, build_layout_recording
from cli_test_case import RECORDINGS, CliTestCase, get_fixture_path

SVG = "{http://www.w3.org/2000/svg}"
PALETTES = "hot mem io wakeup chain java js perl red green blue aqua yellow purple orange origin"


def parse_bars(image):
    """Maps the name of each bar in the static image to its attributes."""
    bars = {}
    for group in image.find(f"{SVG}g[@id='frames']"):
        tooltip, rectangle = group.findtext(f"{SVG}title"), group.find(f"{SVG}rect")
        bars[tooltip.rpartition(" (")[0]] = SimpleNamespace(
            **{key: float(rectangle.get(key)) for key in ("x", "y", "width", "height")},
            color=tuple(map(int, re.findall(r"\d+", rectangle.get("fill")))),
            fill=rectangle.get("fill"),
            tooltip=tooltip,
            label=group.findtext(f"{SVG}text"),
        )
    return bars


def list_caption_lines(image):
    return [text.text for text in image.findall(f"{SVG}text")]


def get_chroma(bar):
    return max(bar.color) - min(bar.color)


class FlameTestCase(CliTestCase):
    def draw_image(self, *args, **options):
        return ElementTree.fromstring(self.run_tool("flame", *args, **options).stdout)

    def draw_bars(self, stacks, *args):
        return parse_bars(self.draw_image("-", *args, input=stacks.encode()))


class FlameGeometryTest(FlameTestCase):
    def test_flame_writes_well_formed_xml_for_every_recording(self):
        for path in RECORDINGS:
            for args in ((), ("--icicle", "--reverse"), (get_fixture_path("odd-text"),)):
                with self.subTest(path=path.name, args=args):
                    self.assertEqual(
                        len(list(self.draw_image(path, *args).iter(f"{SVG}script"))), 1
                    )

    def test_flame_positions_bars_by_share_name_and_depth(self):
        bars = self.draw_bars("m;z 1\nm;b 2\nm 1\n", "--width", 424, "--height", 30)
        top = bars["all"].y
        self.assertEqual(
            {name: (b.x, top - b.y, b.width, b.height) for name, b in bars.items()},
            {
                "all": (12, 0, 399, 29),
                "m": (12, 30, 399, 29),
                "b": (12, 60, 199, 29),
                "z": (212, 60, 99, 29),
            },
        )
        self.assertEqual(
            bars["m"].tooltip, "m (4 samples in subtree, 100.00%; 1 in function, 25.00%)"
        )

    def test_flame_inverted_puts_root_on_top(self):
        bars = self.draw_bars("m;b 2\n", "--inverted")
        self.assertEqual(bars["b"].y - bars["all"].y, 36)

    def test_flame_truncates_labels_between_characters(self):
        bars = self.draw_bars(f"{'表' * 40} 5\n{'&' * 40} 5\ntiny 1\nrest 89\n")
        self.assertEqual(
            [bars[name].label for name in ("表" * 40, "&" * 40, "tiny", "rest")],
            ["表表表…", "&&&&&&…", None, "rest"],
        )

    def test_flame_minwidth_accepts_pixels_and_percent(self):
        stacks = "a 1\nb 4\nc 95\n"
        for min_width, names in (("0", "abc"), ("20", "bc"), ("4%", "bc"), ("5%", "c")):
            self.assertEqual(
                set(self.draw_bars(stacks, "--minwidth", min_width)), {"all", *names}, min_width
            )
        self.assertIn(
            "Narrower than 5%, so not drawn: 2 frames",
            list_caption_lines(self.draw_image("-", "--minwidth", "5%", input=stacks.encode())),
        )

    def test_flame_escapes_text(self):
        special, escaped = '<&>"]]>\x1b\ufffe', '<&>"]]>\\x1b\ufffd'
        image = self.draw_image(
            "-",
            "--title",
            special,
            "--subtitle",
            special + "\udcff",
            "--countname",
            special,
            input=f"{special} 2".encode(),
        )
        self.assertEqual(list_caption_lines(image)[:2], [escaped, escaped + "\ufffd"])
        self.assertEqual(
            parse_bars(image)[escaped].tooltip,
            f"{escaped} (2 {escaped} in subtree, 100.00%; 2 in function, 100.00%)",
        )
        self.assertLessEqual(
            {"[u8; 32]", "frame 12", "nul\\x00inside"},
            set(parse_bars(self.draw_image(get_fixture_path("odd-text")))),
        )

    def test_flame_omits_input_directory(self):
        svg = self.run_text("flame", COMPILER_PROFILE)
        self.assertIn("compiler.folded: 1,856 samples", svg)
        self.assertNotIn("testdata", svg)


class FlameColorTest(FlameTestCase):
    def test_flame_color_depends_only_on_name(self):
        for palette in PALETTES.split():
            first = self.draw_bars("a;parse 1\n", "--colors", palette)
            second = self.draw_bars("parse 9\nz 1\n", "--colors", palette, "--hash", "--cp")
            self.assertEqual(first["parse"].color, second["parse"].color)
            self.assertNotEqual(first["parse"].color, first["a"].color)

    def test_flame_palettes_have_expected_hues(self):
        for palette, name, channel in (
            ("hot", "f", 0),
            ("mem", "f", 1),
            ("io", "f", 2),
            ("red", "f", 0),
            ("green", "f", 1),
            ("blue", "f", 2),
            ("java", "java/util/Map.get", 1),
            ("java", "read", 0),
            ("js", "f /app/a.js", 1),
            ("perl", "Perl_pp_add", 1),
            ("chain", "f", 2),
        ):
            color = self.draw_bars(f"{name} 1", "--colors", palette)[name].color
            self.assertEqual(color.index(max(color)), channel, (palette, name))

    def test_flame_colors_recording_by_origin(self):
        bars = parse_bars(self.draw_image(get_fixture_path("editor")))
        for name, channel in (("editor", 0), ("kit/table", 1), ("layout", 2)):
            self.assertEqual(bars[name].color.index(max(bars[name].color)), channel, name)


class DifferentialFlameTest(FlameTestCase):
    STACKS = "much 10 50\nlittle 10 15\nless 50 10\nsame 10 10\nnew 0 15\nold;older 20 0\n"

    def test_flame_colors_by_change(self):
        bars = self.draw_bars(self.STACKS, "--width", 1024)
        self.assertEqual((bars["much"].width, bars["less"].width), (499, 99))
        self.assertGreater(bars["much"].color[0], bars["much"].color[2])
        self.assertLess(bars["less"].color[0], bars["less"].color[2])
        self.assertEqual(get_chroma(bars["same"]), 0)
        self.assertEqual(
            sorted(("much", "new", "little"), key=lambda name: sum(bars[name].color)),
            ["new", "much", "little"],
        )
        self.assertIn("+40, +400.0%", bars["much"].tooltip)
        negated = self.draw_bars(self.STACKS, "--negate")
        self.assertEqual(negated["much"].color, bars["less"].color)

    def test_flame_reports_vanished_calls(self):
        process = self.run_tool("flame", "-", input=self.STACKS.encode())
        for output in (process.stdout, process.stderr):
            self.assertIn(b"so not drawn: old, 20 samples (20.0% of before)", output)

    def test_flame_compares_recordings_per_frame(self):
        before = self.write_file(build_layout_recording(*[301] * 3), "before.kuitrace")
        image = self.draw_image(before, self.write_file(build_layout_recording(*[301] * 7)))
        self.assertEqual({get_chroma(bar) for bar in parse_bars(image).values()}, {0})


class IcicleTest(FlameTestCase):
    def list_folds(self, stacks):
        return [name for name, bar in self.draw_bars(stacks, "--icicle").items() if not bar.color]

    def test_flame_icicle_folds_chains_longer_than_five(self):
        self.assertEqual(self.list_folds("a;b;c;d;e;leaf 9"), [])
        bars = self.draw_bars("a;b;c;d;e;f;leaf 900\na;b 1", "--icicle")
        self.assertEqual(bars["6 frames: a to f"].fill, "url(#hatch)")
        self.assertEqual(list(bars), ["all", "6 frames: a to f", "leaf"])
        self.assertEqual(bars["leaf"].y - bars["all"].y, 36)

    def test_flame_icicle_fold_excludes_self_weight_and_forks(self):
        self.assertEqual(self.list_folds("a;b;c;d;e;f;leaf 90\na;b;c 10"), [])
        self.assertEqual(self.list_folds("a;b;c;d;e;f;leaf 90\na;b;c;other 10"), [])
        self.assertEqual(
            self.list_folds("a;b;c;d;e;f;x 90\na;b;c;d;e;f;y 10"), ["6 frames: a to f"]
        )
        uniform_self_weights = "".join("f;" * depth + "f 1\n" for depth in range(300))
        self.assertEqual(self.list_folds(uniform_self_weights), [])

    def test_flame_icicle_colors_by_branch_and_self_weight(self):
        stacks = "m;a;a1 10\nm;a 10\nm;b;b1 40\nm;b 10\n"
        bars = self.draw_bars(stacks, "--icicle")
        self.assertEqual(bars["a"].color, bars["a1"].color)
        self.assertNotEqual(bars["a"].color, bars["b"].color)
        self.assertLess(sum(bars["b1"].color), sum(bars["b"].color))
        greyed = self.draw_bars(stacks, "--icicle", "--system", "x", "--system", "a")
        self.assertLess(get_chroma(greyed["a1"]), get_chroma(bars["a1"]) / 2)
        self.assertEqual(greyed["b"].color, bars["b"].color)


class FlameOutputTest(FlameTestCase):
    def test_flame_output_is_identical_in_file_and_gzip(self):
        expected = self.run_tool("flame", COMPILER_PROFILE).stdout
        self.run_tool("flame", COMPILER_PROFILE, "-o", "out.svg")
        self.run_tool("flame", COMPILER_PROFILE, "--output", "out.svg.gz")
        self.assertEqual((self.directory / "out.svg").read_bytes(), expected)
        self.assertEqual(gzip.decompress((self.directory / "out.svg.gz").read_bytes()), expected)

    def test_flame_never_overwrites_input(self):
        path = self.write_file(b"a 1\n", "in.folded")
        (self.directory / "link").symlink_to(path)
        for inputs in ((path,), (COMPILER_PROFILE, path), (path, COMPILER_PROFILE)):
            self.assertIn(
                "is the input itself", self.run_expecting_error("flame", *inputs, "-o", "link")
            )
        self.assertEqual(path.read_bytes(), b"a 1\n")

    def test_flame_preserves_output_on_invalid_input(self):
        old = self.write_file(b"old", "out.svg")
        self.run_expecting_error("flame", "-", "-o", old, input=b"a\nb\n")
        self.assertEqual([path.read_bytes() for path in self.directory.iterdir()], [b"old"])

    def test_flame_rejects_invalid_options(self):
        for args in (
            ("--width", 10),
            ("--height", 0),
            ("--minwidth", "x"),
            ("--minwidth", "200%"),
            ("--colors", "pink"),
            ("--system", "std"),
            ("--bgcolors", "#12345"),
            ("--fontsize", 0),
            ("--factor", 0),
            ("--total", -1),
        ):
            self.run_expecting_error("flame", COMPILER_PROFILE, *args, status=2)


class FlameGraphPlOptionTest(FlameTestCase):
    def test_flame_reads_stdin_without_operand_and_removes_annotations(self):
        image = self.draw_image("--color=java", input=b"java;run_[j];read_[k];_[k] 5\n")
        bars = parse_bars(image)
        self.assertEqual(
            [bar.label for bar in bars.values()], ["all", "java", "run", "read", "_[k]"]
        )
        self.assertEqual(bars["run"].color.index(max(bars["run"].color)), 1)

    def test_flame_flamechart_preserves_input_order(self):
        image = self.draw_image(
            "--flamechart", "--width", 524, input=b"m;z 1\nm;z 1\nm 1\nm;a 1\nm;z 1\n"
        )
        self.assertEqual(
            [
                (group.findtext(f"{SVG}text"), float(group.find(f"{SVG}rect").get("x")))
                for group in image.find(f"{SVG}g[@id='frames']")
            ],
            [("all", 12), ("m", 12), ("z", 12), ("a", 312), ("z", 412)],
        )

    def test_flame_factor_and_total_scale_weights_and_widths(self):
        bar = self.draw_bars("a 10\n", "--factor", 2.5, "--total", 100, "--width", 424)["a"]
        self.assertEqual(bar.tooltip, "a (25 samples in subtree, 25.00%; 25 in function, 25.00%)")
        self.assertEqual(bar.width, 99)
        process = self.run_tool("flame", "--total", 5, input=b"a 10\n")
        self.assertIn(b"--total is less", process.stderr)
        self.assertIn(b"a (10 samples in subtree, 100.00%", process.stdout)

    def test_flame_applies_font_background_and_notes(self):
        args = ("--fonttype", 'Verdana"<', "--fontsize", 20, "--notes", "a --> <b>")
        image = self.draw_image(*args, "--bgcolors", "#102030", input=b"a 1\n")
        self.assertEqual(image.get("font-family"), 'Verdana"<')
        self.assertEqual(image.find(f"{SVG}g[@id='frames']").get("font-size"), "20")
        self.assertEqual(parse_bars(image)["a"].height, 27)
        self.assertEqual(image.findtext(f"{SVG}desc"), "a --> <b>")
        self.assertEqual(image.find(f"{SVG}rect[@id='background']").get("fill"), "#102030")

    def test_flame_random_varies_shade_by_position(self):
        first, second = (self.draw_bars(f"a {n}\nf 1\n", "--random")["f"] for n in (1, 2))
        self.assertNotEqual(first.color, second.color)

    def test_flame_chain_palette_colors_frames_above_separator_as_wakers(self):
        bars = self.draw_bars("blocked;--;waker 1\n", "--colors", "chain")
        self.assertEqual(
            bars["waker"].color, self.draw_bars("waker 1", "--colors", "aqua")["waker"].color
        )
        self.assertEqual(
            bars["blocked"].color, self.draw_bars("blocked 1", "--colors", "blue")["blocked"].color
        )

    def test_flame_names_largest_regression_and_improvement(self):
        lines = list_caption_lines(self.draw_image(input=DifferentialFlameTest.STACKS.encode()))
        self.assertIn("Largest regression: much, +40 samples self (+400.0%)", lines)
        self.assertIn("Largest improvement: less, -40 samples self (-80.0%)", lines)
