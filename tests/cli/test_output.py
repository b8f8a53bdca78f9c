"""Output files and streams: failures, signals, and protection of existing files."""
import gzip
import os
import resource
import select
import signal
import subprocess

from cli_test_case import TIMEOUT_SECONDS, CliTestCase, get_fixture_path

LAUNCH = get_fixture_path("launch").read_bytes()


class OutputTest(CliTestCase):
    def test_output_to_closed_pipe_exits_silently(self):
        self.run_tool("synth", "--frames", 5000, "big")
        for args, status in (
            (("dump", "big"), 0),
            (("frames", "big", "--all", "--json"), 0),
            (("synth", "--frames", 30000000, "-"), 0),
            (("dump", "big", "--follow"), 0),
        ):
            process = self.start_tool(*args, stdout=subprocess.PIPE, stderr=subprocess.PIPE)
            process.stdout.read(10)
            process.stdout.close()
            self.assertEqual((process.wait(TIMEOUT_SECONDS), process.stderr.read()), (status, b""))

    def test_output_to_closed_pipe_preserves_gate_status(self):
        read_fd, write_fd = os.pipe()
        os.close(read_fd)
        self.addCleanup(os.close, write_fd)
        self.run_tool(
            "diff",
            get_fixture_path("editor"),
            get_fixture_path("editor-slower"),
            "--fail-over",
            10,
            stdout=write_fd,
            status=1,
        )

    def test_output_write_error_preserves_existing_file(self):
        def limit_file_size():
            resource.setrlimit(resource.RLIMIT_FSIZE, (500, 500))

        old = self.write_file(b"old", "out")
        self.assertIn(
            "out: File too large",
            self.run_expecting_error(
                "convert", get_fixture_path("ring"), "out", preexec_fn=limit_file_size
            ),
        )
        self.assertEqual((old.read_bytes(), list(self.directory.iterdir())), (b"old", [old]))
        self.assertIn(
            "temporary file",
            self.run_expecting_error("stats", "-", input=LAUNCH, preexec_fn=limit_file_size),
        )
        for args, status in (
            (("stats", get_fixture_path("ring")), 1),
            (("diff", get_fixture_path("ring"), get_fixture_path("ring")), 3),
        ):
            with open(old, "wb") as file:
                self.assertIn(
                    "standard output: File too large",
                    self.run_expecting_error(
                        *args, stdout=file, preexec_fn=limit_file_size, status=status
                    ),
                )

    def test_output_is_removed_after_any_catchable_signal(self):
        def reset_signals():
            resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
            for signal_number in catchable_signals:
                signal.signal(signal_number, signal.SIG_DFL)

        names = "SIGINT SIGTERM SIGHUP SIGQUIT SIGALRM SIGUSR1 SIGUSR2 SIGXCPU SIGABRT".split()
        catchable_signals = [signal.Signals[name] for name in names]
        for number in (*catchable_signals, signal.SIGKILL):
            process = self.start_tool(
                "synth", "--frames", 30000000, "out.gz", preexec_fn=reset_signals
            )
            self.wait_until(lambda: any(self.directory.iterdir()))
            process.send_signal(number)
            self.assertEqual(process.wait(TIMEOUT_SECONDS), -number)
            self.assertFalse((self.directory / "out.gz").exists())
            self.assertEqual(len(list(self.directory.iterdir())), number == signal.SIGKILL)

    def test_output_of_another_kind_replaces_recording_only_if_forced(self):
        source = get_fixture_path("ring")
        for content in (LAUNCH, gzip.compress(LAUNCH), b"KUITRACE\2\0"):
            for args in (
                ("flame", source, "-o", "valuable"),
                ("convert", source, "--to", "chrome", "valuable"),
            ):
                path = self.write_file(content, "valuable")
                self.assertIn(
                    "valuable: its data (kui recording) would be lost",
                    self.run_expecting_error(*args),
                )
                self.assertEqual(path.read_bytes(), content)
                self.run_tool(*args, "--force")
                self.assertIn(path.read_bytes()[:1], (b"<", b"{"))
        path = self.write_file(LAUNCH, "valuable")
        self.run_tool("convert", source, "valuable")
        self.assertEqual(path.read_bytes(), source.read_bytes())

    def test_output_of_another_format_replaces_trace_or_profile_only_if_forced(self):
        source = get_fixture_path("ring")
        for name in ("chrome", "perfetto", "pprof", "speedscope", "folded"):
            path = self.directory / name
            for _ in range(2):
                self.run_tool("convert", source, "--to", name, path)
            content = path.read_bytes()
            for command in ("flame", "report", "baseline"):
                self.assertIn(
                    "would be lost",
                    self.run_expecting_error(
                        command, source, "-o", path, status=3 if command == "baseline" else 1
                    ),
                )
            self.assertIn("would be lost", self.run_expecting_error("convert", source, path))
            self.assertEqual(path.read_bytes(), content)
            self.run_tool("flame", source, "-o", path, "--force")

    def test_folded_stacks_that_start_with_a_root_are_not_replaced(self):
        content = b"# comment\n(idle) 7\nmain 5\nmain;parse 3\n"
        path = self.write_file(content, "stacks")
        message = self.run_expecting_error("flame", get_fixture_path("ring"), "-o", path)
        self.assertIn("would be lost", message)
        self.assertEqual(path.read_bytes(), content)

    def test_output_replaces_a_file_of_the_same_format(self):
        formats = "kuitrace chrome perfetto speedscope firefox folded pprof".split()
        commands = [("convert", "--to", name) for name in formats]
        commands += [(name, "-o") for name in ("flame", "report", "baseline")]
        for name in ("editor", "nesting", "odd-text"):
            for index, (command, *flags) in enumerate(commands):
                path = self.directory / f"out{index}"
                self.run_tool(command, get_fixture_path(name), *flags, path)
                content = path.read_bytes()
                self.run_tool(command, get_fixture_path(name), *flags, path)
                self.assertEqual(path.read_bytes(), content)

    def test_output_never_replaces_input(self):
        path = self.write_file(b"a;b 1\n", "stacks")
        (self.directory / "link").symlink_to("stacks")
        with open(path, "rb") as file:
            for args in (
                ("stacks", "-o", "stacks"),
                ("stacks", "-o", "link"),
                ("-", "-o", "stacks"),
            ):
                message = self.run_expecting_error("flame", *args, "--force", stdin=file)
                self.assertIn("is the input itself", message)
        self.assertEqual(path.read_bytes(), b"a;b 1\n")

    def test_output_follows_dangling_symlinks(self):
        (self.directory / "sub").mkdir()
        (self.directory / "first").symlink_to("sub/second")
        (self.directory / "sub/second").symlink_to("target")
        self.run_tool("convert", get_fixture_path("launch"), "first")
        self.assertTrue((self.directory / "first").is_symlink())
        self.assertEqual((self.directory / "sub/target").read_bytes(), LAUNCH)
        (self.directory / "cycle").symlink_to("cycle")
        message = self.run_expecting_error("convert", get_fixture_path("launch"), "cycle")
        self.assertIn("cycle: Too many levels of symbolic links", message)

    def test_output_preserves_mode_and_owner_of_replaced_file(self):
        path = self.write_file(b"old", "out.json")
        owner = (4321, 8765) if os.geteuid() == 0 else (os.geteuid(), os.getegid())
        os.chown(path, *owner)
        path.chmod(0o640)
        self.run_tool("convert", get_fixture_path("ring"), path)
        status = path.stat()
        self.assertGreater(status.st_size, 1000)
        self.assertEqual((status.st_uid, status.st_gid, status.st_mode & 0o777), (*owner, 0o640))

    def test_output_waits_on_nonblocking_stdout(self):
        read_fd, write_fd = os.pipe()
        os.set_blocking(write_fd, False)
        self.start_tool("dump", get_fixture_path("editor"), stdout=write_fd)
        self.wait_until(lambda: not select.select([], [write_fd], [], 0)[1])
        os.close(write_fd)
        with open(read_fd, "rb") as pipe:
            self.assertEqual(pipe.read(), self.run_tool("dump", get_fixture_path("editor")).stdout)

    def test_output_rejects_binary_data_on_terminal(self):
        self.assertIn("refusing to write binary", self.run_on_terminal("synth", "-", status=1))

    def test_output_ignores_locale(self):
        german_env = {"LC_ALL": "de_DE.UTF-8", "LOCPATH": os.environ["TEST_LOCALES"]}
        for args in (
            ("dump", get_fixture_path("odd-numbers")),
            ("summary", get_fixture_path("ring"), "--json"),
            ("diff", get_fixture_path("ring"), get_fixture_path("ring"), "--fail-over", "2.5"),
        ):
            self.assertEqual(self.run_text(*args, env=german_env), self.run_text(*args))
