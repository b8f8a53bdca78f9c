"""`dump --follow` and `stats --follow` on a file that grows."""
import signal
import subprocess

from cli_test_case import BINARY, TIMEOUT_SECONDS, CliTestCase, get_fixture_path


class FollowTest(CliTestCase):
    def setUp(self):
        super().setUp()
        self.output_path, self.live_path = self.directory / "output", self.directory / "live"

    def start_following(self, command):
        with open(self.output_path, "wb") as output:
            process = self.start_tool(
                command, "live", "--follow", stdout=output, stderr=subprocess.PIPE
            )
        self.assertIn(b"live: waiting for the file", process.stderr.readline())
        return process

    def append_bytes(self, content):
        with open(self.live_path, "ab") as file:
            file.write(content)

    def wait_for_suffix(self, expected):
        self.wait_until(lambda: self.output_path.read_text().endswith(expected))

    def interrupt_process(self, process):
        process.send_signal(signal.SIGINT)
        self.assertEqual(process.wait(TIMEOUT_SECONDS), 0)

    def test_dump_prints_each_record_once_and_restarts(self):
        process, content = self.start_following("dump"), get_fixture_path("cut-off").read_bytes()
        self.append_bytes(content[:20001])
        self.wait_until(self.output_path.read_text)
        self.append_bytes(content[20001:])
        lines = self.run_text("dump", get_fixture_path("cut-off")).splitlines()
        self.wait_for_suffix(lines[-1] + "\n")
        self.assertCountEqual(self.output_path.read_text().splitlines(), lines)
        self.live_path.write_bytes(get_fixture_path("no-frames").read_bytes())
        self.wait_for_suffix(self.run_text("dump", get_fixture_path("no-frames")))
        self.interrupt_process(process)
        self.assertIn(b"truncated or replaced", process.stderr.read())

    def test_stats_updates_and_restarts(self):
        process, content = self.start_following("stats"), get_fixture_path("launch").read_bytes()
        for chunk in (content[:60001], content[60001:]):
            self.append_bytes(chunk)
            self.wait_for_suffix(self.run_text("stats", "live"))
        self.write_file(get_fixture_path("ring").read_bytes(), "other").replace(self.live_path)
        self.wait_for_suffix(self.run_text("stats", get_fixture_path("ring")))
        self.interrupt_process(process)

    def test_stats_redraws_on_terminal(self):
        content = get_fixture_path("launch").read_bytes()
        self.append_bytes(content[:9000])
        self.run_tmux("new", "-d", "-x", "100", "-y", "40", f"exec '{BINARY}' stats live --follow")
        self.addCleanup(self.run_tmux, "kill-server")
        for chunk in (b"", content[9000:]):
            self.append_bytes(chunk)
            expected = self.run_text("stats", "live").rstrip()
            self.wait_until(
                lambda: self.run_tmux("capture-pane", "-p", "-S", "-99").rstrip() == expected
            )

    def test_other_formats_are_rejected(self):
        self.write_file(b"<html>", "page")
        for command in ("dump", "stats"):
            message = self.run_expecting_error(command, "page", "--follow")
            self.assertIn("page: not a kui recording", message)
            self.assertIn("--follow reads only an uncompressed .kuitrace file", message)
