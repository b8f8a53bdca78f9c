"""The timeline in a real terminal: every key and mouse action, and the terminal's state on exit."""
import os
import re
import shlex
import signal

from cli_test_case import ROOT, BINARY, CliTestCase, get_fixture_path
from recording_builder import RecordingBuilder

LEFT, NO_BUTTON, SHIFT, MOTION, WHEEL = 0, 3, 4, 32, 64
FITTED, NO_SELECTION = "700.00 ms from 0.000 s", "Nothing is selected"


def build_recording():
    """Lasts 700 ms, so that a column of an 80-column screen is 10 ms. Frames 2 and 4 are slow."""
    builder = RecordingBuilder(budget_ms=100)
    for frame, (begin, work) in enumerate([(0, 50), (100, 200), (400, 50), (500, 150)], 1):
        begin, work = begin * 1000, work * 1000
        builder.begin(begin, frame, ["key"])
        build = builder.span("build", begin, work, cpu=work)
        builder.span(f"Left{frame}", begin, work // 4, build, cpu=work // 5)
        builder.span(f"right{frame}", begin + work // 4, work // 2, build)
        builder.end(begin + work, frame)
        builder.present(begin + work, frame)
    builder.span("job", 600_000, 100_000, track=builder.track(2, "worker"))
    return builder


class TerminalTestCase(CliTestCase):
    """Runs a shell in a private tmux server."""

    def setUp(self):
        super().setUp()
        self.write_file(build_recording())
        self.run_tmux(
            "new-session",
            "-d",
            "-x",
            "80",
            "-y",
            "24",
            "-c",
            self.directory,
            "env -u NO_COLOR -u ENV -u LINES -u COLUMNS LC_ALL=C PS1='ready ' "
            f"K={shlex.quote(BINARY)} sh",
        )
        self.addCleanup(self.run_tmux, "kill-server")
        self.wait_for_text("ready")

    def wait_for_text(self, *expected):
        return self.wait_for_value(
            lambda: self.run_tmux("capture-pane", "-p"),
            lambda screen: all(text in screen for text in expected),
            expected,
        )

    def run_command(self, command, *expected):
        self.run_tmux("send-keys", "-l", command + "\n")
        return self.wait_for_text(*expected)

    def start_view(self, arguments="in.kuitrace", *expected, prefix=""):
        return self.run_command(f'{prefix} "$K" view {arguments}', "q quit", *expected)

    def press_keys(self, keys, *expected):
        self.run_tmux("send-keys", *keys.split())
        return self.wait_for_text(*expected)

    def send_mouse(self, reports, *expected):
        """Each report is a button, a column and a line from 0, and M or m for a release."""
        self.run_tmux(
            "send-keys",
            "-l",
            "".join(f"\x1b[<{button};{x + 1};{y + 1}{end}" for button, x, y, end in reports),
        )
        return self.wait_for_text(*expected)

    def click_cell(self, x, y, *expected, count=1):
        return self.send_mouse([(LEFT, x, y, "M"), (LEFT, x, y, "m")] * count, *expected)

    def wait_for_modes(self, expected):
        """Waits for the flags of the alternate screen, the cursor and two mouse modes."""
        flags = "#{alternate_on}#{cursor_flag}#{mouse_any_flag}#{mouse_sgr_flag}"
        self.wait_for_value(
            lambda: self.run_tmux("display", "-p", flags).strip(), expected.__eq__, expected
        )

    def quit_view(self):
        self.press_keys("q")
        self.wait_for_modes("0100")


class KeyTests(TerminalTestCase):
    def test_arrow_keys_move_the_selection(self):
        self.start_view("in.kuitrace --frame 2", "Frame 2 was slow")
        self.press_keys("Down", "build  host · span 4", "200.00 ms · self 50.00 ms · CPU 200.00 ms")
        self.press_keys("Down", "Left2  host", "25.0% of build")
        self.press_keys("Right", "right2  host", "50.0% of build")
        self.press_keys("Right", "Left3  host", "▏right3")
        self.press_keys("Left Up", "span 4")
        self.press_keys("Up", "Frame 2 was slow")
        self.press_keys("Tab Tab", "job  host")
        self.press_keys("BTab", "span 10")

    def test_keys_zoom_and_pan(self):
        self.start_view("in.kuitrace --span 6", "110.00 ms from 0.145 s", "right2  host")
        self.press_keys("+", "55.00 ms from 0.17")
        self.press_keys("- -", "220.00 ms from 0.090 s")
        self.press_keys("S-Right", "220.00 ms from 0.145 s")
        self.press_keys("S-Left S-Left", "220.00 ms from 0.035 s")
        for fit, zoom in ("f", "Enter"), ("Home", "Space"):
            self.press_keys(fit, FITTED)
            self.press_keys(zoom, "110.00 ms from 0.145 s")
        self.press_keys("Escape", FITTED, "right2  host")
        self.press_keys("Escape", NO_SELECTION)

    def test_keys_jump_and_search(self):
        self.start_view()
        self.press_keys("]", "Frame 2 was slow")
        self.press_keys("]", "Frame 4 was slow")
        self.press_keys("]", "No later frame is over budget")
        self.press_keys("[", "Frame 2 was slow")
        self.press_keys("] w c", "right2  host")
        self.press_keys("f / l E f q BSpace", "/lEf ")
        self.press_keys("Enter", "Left3  host")
        self.press_keys("n", "Left4  host")
        self.press_keys("n", "Left1  host", "from the start")
        self.press_keys("N", "Left4  host")
        self.press_keys("/ x", "Esc cancel")
        self.press_keys("Escape", "q quit")
        self.press_keys("?", "Double click", "The previous or next burn")
        self.press_keys("q", "Left4  host")

    def test_burn_keys_and_maximized_frame_report(self):
        path = get_fixture_path("launch")
        burns = self.run_json("burns", path, "--sort", "start")["data"]
        self.start_view(shlex.quote(str(path)))
        for key, burn in ("}", 0), ("}", 1), ("{", 0):
            self.press_keys(
                key, f"Burn {burn + 1} of {len(burns)}: {burns[burn]['frames']} consecutive frames"
            )
        worst_frame = self.run_json("summary", path)["data"]["worst"][0]["frame"]
        self.press_keys("w", f"Frame {worst_frame} ", "more lines: d")
        self.run_tmux("resize-window", "-x", "150", "-y", "60")
        report = self.run_text("frame", path, worst_frame).partition("\nnext:")[0]
        self.press_keys("d", "Esc back", *report.splitlines())

    def test_deep_stack_scrolls(self):
        builder = RecordingBuilder()
        for depth in range(60):
            builder.span(f"level{depth}.", 0, 1000 - depth, parent=depth)
        self.write_file(builder)
        self.start_view("in.kuitrace", "0 above, 44 below")
        self.press_keys("NPage", "16 above", "level16.")
        self.send_mouse([(LEFT, 40, 10, "M"), (MOTION, 40, 5, "M"), (LEFT, 40, 5, "m")], "21 above")
        self.send_mouse([(WHEEL + 1, 2, 5, "M")], "24 above")
        self.press_keys("PPage", " 8 above")
        self.press_keys("Down " * 41, "level48.  host", "33 above")


class MouseTests(TerminalTestCase):
    def test_mouse_actions_work_on_each_terminal_type(self):
        for term in "xterm-256color", "tmux-256color", "screen":
            with self.subTest(term):
                self.start_view("in.kuitrace", FITTED, prefix=f"TERM={term}")
                self.wait_for_modes("1011")
                self.send_mouse([(MOTION + NO_BUTTON, 22, 7, "M")], "Left2  host")
                self.send_mouse([(MOTION + NO_BUTTON, 45, 7, "M")], NO_SELECTION)
                self.click_cell(30, 7, "right2  host", FITTED)
                self.click_cell(45, 7, NO_SELECTION)
                self.click_cell(31, 7, "110.00 ms from 0.145 s", count=2)
                self.send_mouse([(WHEEL + 3, 30, 7, "M")], "from 0.156 s")
                self.send_mouse([(WHEEL + 2, 30, 7, "M")], "from 0.145 s")
                self.send_mouse([(WHEEL + SHIFT, 30, 7, "M")], "from 0.134 s")
                self.send_mouse([(WHEEL + SHIFT + 1, 30, 7, "M")], "from 0.145 s")
                self.send_mouse(
                    [(LEFT, 50, 7, "M"), (MOTION, 43, 7, "M"), (LEFT, 43, 7, "m")],
                    "from 0.156 s",
                    "right2  host",
                )
                self.press_keys("S-Left", "from 0.12")
                self.click_cell(20, 8, FITTED, NO_SELECTION, count=2)
                self.send_mouse([(WHEEL, 45, 7, "M")], "466.67 ms from 0.118 s")
                self.send_mouse([(WHEEL + 1, 45, 7, "M")], FITTED)
                self.click_cell(75, 2, "Frame 4 was slow", "165.00 ms")
                self.quit_view()

    def test_mouse_works_past_column_223(self):
        self.start_view()
        self.run_tmux("resize-window", "-x", "300", "-y", "24")
        self.wait_for_text("▏Left2 50.00 ms")
        self.click_cell(290, 8, "job  host")


class ScreenTests(TerminalTestCase):
    def capture_color_codes(self, prefix):
        self.start_view("in.kuitrace --frame 2", "Frame 2 was", prefix=prefix)
        codes = re.findall(r"\x1b\[([\d;]+)m", self.run_tmux("capture-pane", "-p", "-e"))
        self.quit_view()
        return " ".join(codes)

    def test_colors_match_the_terminal(self):
        self.assertRegex(self.capture_color_codes("TERM=xterm-256color"), "48;5;")
        self.assertRegex(self.capture_color_codes("TERM=screen"), r"^(?!.*;5;).*\b4[1-6]\b")
        self.assertRegex(self.capture_color_codes("NO_COLOR=1"), r"^(?!.*\b[34][0-8]\b).*\b7\b")

    def test_recorded_text_is_escaped_and_aligned(self):
        builder = RecordingBuilder()
        builder.span("日本e\u0301\u200b語", 0, 350)
        builder.span("\x1b]2;owned\x07\x9b", 350, 350)
        self.write_file(builder)
        self.start_view(
            "in.kuitrace",
            "[日本e\u0301語 350 µs" + "─" * 19 + r"][\x1b]2;owned\x07\x9b",
            prefix="NO_COLOR=1",
        )
        self.press_keys("Right", r"\x1b]2;owned\x07\x9b  host")
        self.assertNotIn("owned", self.run_tmux("display", "-p", "#{pane_title}"))

    def test_view_opens_on_a_range_and_on_standard_input(self):
        self.start_view("in.kuitrace --time 100ms:0.25s", "150.00 ms from 0.100 s")
        self.quit_view()
        self.start_view("- --frames 2:3", "385.00 ms from 0.08", prefix="cat in.kuitrace |")
        self.press_keys("]", "Frame 4 was slow")

    def test_modified_file_is_reported_in_the_pane(self):
        self.start_view()
        self.write_file(b"")
        self.press_keys("w", "▏frame 2", "in.kuitrace: ")

    def test_terminal_is_restored_on_exit_and_suspend(self):
        self.run_command("stty -g >before")
        for exit_key in "q", "C-c":
            self.start_view()
            self.press_keys(exit_key)
            self.wait_for_modes("0100")
        self.start_view(prefix="""sh -c 'echo $$ >pid; exec "$@"' sh""")
        self.press_keys("C-z")
        self.wait_for_modes("0100")
        self.run_command("stty -g >stopped; fg", FITTED)
        self.wait_for_modes("1011")
        self.press_keys("w", "Frame 2 was slow")
        os.kill(int((self.directory / "pid").read_text()), signal.SIGTERM)
        self.wait_for_modes("0100")
        self.run_command("echo status $?; stty -g >after; echo saved $?", "status 143", "saved 0")
        for name in "stopped", "after":
            self.assertEqual(
                (self.directory / name).read_text(), (self.directory / "before").read_text()
            )

    def test_errors_leave_the_terminal_unchanged(self):
        self.write_file(RecordingBuilder(), "empty")
        self.run_tmux("resize-window", "-x", "150", "-y", "24")
        for number, (prefix, arguments, message) in enumerate(
            [
                ("", "in.kuitrace --frame 9", "frames 1 to 4"),
                ("", "in.kuitrace --span 99", "ids range from 1 to 13"),
                ("", "in.kuitrace --span 1 --track worker", "span 1 is not on a selected track"),
                ("", "in.kuitrace --frames 7:9", "the range selects nothing; it has frames 1"),
                ("", "in.kuitrace --time 7s:9s", "the range selects nothing; it has frames 1"),
                ("", "empty", "the recording is empty"),
                ("TERM=unheard-of", "in.kuitrace", "TERM names no terminal"),
            ]
        ):
            self.run_command(
                f'printf "\\033[H\\033[J"; {prefix} "$K" view {arguments}; '
                f"echo case {number}: $?",
                message,
                f"case {number}: 1",
            )
            self.wait_for_modes("0100")


class SelfRecordingTests(TerminalTestCase):
    def test_view_records_its_frames_inputs_and_spans(self):
        for _ in range(2):
            self.start_view(prefix="KUI_PERF_TRACE=view.kuitrace")
            self.press_keys("w", "Frame 2 was slow")
            self.quit_view()
        self.assertEqual(self.run_json("summary", "view.kuitrace")["data"]["frames"], 2)
        spans = self.run_json("spans", "view.kuitrace", "--all")["data"]
        call_counts = {row["name"]: row["calls"] for row in spans}
        self.assert_json_subset(call_counts, {"build index": 1, "draw rows": 2, "emit": 2})
        self.assertEqual(self.run_json("frame", "view.kuitrace", 2)["data"]["path"]["input"], "key")

    def test_view_does_not_record_over_another_file(self):
        original = self.write_file(build_recording(), "app.kuitrace").read_bytes()
        for path, reason in (
            ("in.kuitrace", "it is the input"),
            ("app.kuitrace", "view did not write it"),
            ("new.json", "only uncompressed"),
        ):
            self.start_view(prefix=f"KUI_PERF_TRACE={path}")
            self.quit_view()
            self.wait_for_value(
                lambda: self.run_tmux("capture-pane", "-p", "-J"),
                lambda screen: reason in screen,
                reason,
            )
        for name in "in.kuitrace", "app.kuitrace":
            self.assertEqual((self.directory / name).read_bytes(), original)
        self.assertFalse((self.directory / "new.json").exists())


class RecordedViewerTests(CliTestCase):
    def test_startup_is_the_worst_hitch_and_idle_time_is_none(self):
        path = ROOT / "testdata/recorded/view.kuitrace"
        hitches = self.run_json("hitches", path)["data"]
        self.assert_json_subset(hitches[0], {"cause": "build index", "worst_frame": 1})
        self.assertNotIn("(untimed)", [row["cause"] for row in hitches])
        self.assertNotIn("overflow", self.run_text("summary", path))


class NoTerminalTests(CliTestCase):
    def test_view_without_a_terminal_fails(self):
        self.assertIn(
            "requires a terminal", self.run_expecting_error("view", get_fixture_path("launch"))
        )

    def test_view_rejects_multiple_initial_targets(self):
        self.assertIn(
            "at most one of",
            self.run_expecting_error(
                "view", get_fixture_path("launch"), "--frame", 1, "--time", "1s:2s", status=2
            ),
        )
