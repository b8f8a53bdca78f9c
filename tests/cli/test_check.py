"""check: absolute limits."""
from gate_test_case import JOB_ROW, GateTestCase, build_session


class CheckTest(GateTestCase):
    def test_limit_sets_the_exit_status(self):
        path = self.write_file(build_session(job_us=500, heap=3 * 2**20))
        for limit, status in (
            ("frame work p95=2ms", 0),
            ("frame work p95 = 1999us", 1),
            ("frame work p95=0.002s", 0),
            ("span decode *=500000ns", 0),
            ("span decode * calls/frame=0.5", 1),
            ("over budget share=0%", 0),
            ("burn time=0", 0),
            ("gauge heap max=3MiB", 0),
            ("gauge heap max=3071KiB", 1),
            ("frame work p95=fast", 2),
            ("frame work p95=8", 2),
            ("frames=8ms", 2),
            ("frame work p95", 2),
            ("=8ms", 2),
            ("span missing * p95=1ms", 3),
        ):
            with self.subTest(limit=limit):
                self.run_tool("check", path, "--max", limit, status=status)

    def test_call_percentiles_are_recorded_values(self):
        recording = build_session(1)
        for index in range(201):
            recording.span("row", 10_000 + index * 1000, index * 37 % 201 + 1, track=2)
        rows = self.get_rows("check", self.write_file(recording), "--max", "span row * p9?=1ms")
        self.assertEqual(
            {name: row["value"] for name, row in rows.items()},
            {"span row [host] p99": 0.199, "span row [host] p95": 0.191},
        )

    def test_median_of_runs_is_checked_against_the_lowest_limit(self):
        (self.directory / "runs").mkdir()
        for job_us in (600, 750, 9000):
            self.write_file(build_session(40, job_us=job_us), f"runs/{job_us}.kuitrace")
        row = self.get_rows(
            "check", "runs", "--max", f"{JOB_ROW}=1ms", "--max", "span * µs/frame=5ms"
        )[JOB_ROW]
        self.assert_json_subset(
            row, {"value": 0.75, "limit": 1, "headroom": 0.25, "headroom_percent": 25.0}
        )

    def test_reports_list_exceeded_rows_first(self):
        args = (
            "check",
            self.write_file(build_session()),
            "--max",
            "frames=500",
            "--max",
            "frame work avg=1ms",
        )
        lines = self.run_text(*args, status=1).splitlines()
        self.assertEqual(lines[0], "Over the limit: 1 of 2 rows.")
        self.assertRegex(
            lines[3], r"^frame work avg +2.000 ms +1.000 ms +-1.000 ms +-100.0% +exceeded$"
        )
        self.assertTrue(
            self.run_text(*args, "--format", "markdown", status=1).startswith(
                "### ❌ Over the limit"
            )
        )

    def test_text_shows_small_times_and_sizes_in_their_units(self):
        path = self.write_file(build_session(heap=2048))
        text = self.run_text(
            "check", path, "--max", "span emit * p95=300ns", "--max", "gauge heap max=1MiB"
        )
        self.assertRegex(text, "gauge heap max +2.00 KiB +1.00 MiB ")
        self.assertIn(" 300 ns ", text)

    def test_limits_file_accepts_comments_and_any_line_ending(self):
        path = self.write_file(build_session())
        for newline in ("\n", "\r\n", "\r"):
            content = newline.join(("\ufeff# Limits", "", "  frame work avg=3ms ", "frames=120"))
            self.write_file(content.encode(), "limits")
            self.assertEqual(len(self.get_rows("check", path, "--limits", "limits")), 2)
        for content, cause in (
            (b"frames=1\r\n\r\nframes\r\n", "limits:3: invalid limit 'frames'"),
            (b"# Empty\n", "limits: no limit"),
            ("frames=1".encode("utf-16"), "UTF-16"),
        ):
            self.write_file(content, "limits")
            self.assertIn(
                cause, self.run_expecting_error("check", path, "--limits", "limits", status=2)
            )

    def test_suggested_limits_pass_noise_and_fail_a_regression(self):
        name = "#odd*[a]=\\\n?\0name"
        self.write_file(
            self.run_tool("check", self.write_runs("runs", job_name=name), "--suggest").stdout,
            "limits",
        )
        self.run_tool("check", self.write_runs("same", seed=2, job_name=name), "--limits", "limits")
        report = self.run_json(
            "check",
            self.write_runs("slower", job_us=1400, job_name=name),
            "--limits",
            "limits",
            status=1,
        )
        self.assertEqual(report["exceeded"], 2)

    def test_profile_has_limits_in_its_unit(self):
        path = self.write_file(b"main;draw 204800\n", "in.folded")
        flags = "--countname", "bytes", "--frame-count", "100"
        self.run_tool("check", path, *flags, "--max", "total/frame=2KiB")
        self.run_tool("check", path, *flags, "--max", "function draw *=1KiB", status=1)

    def test_unusable_input_and_missing_limits_are_errors(self):
        path = self.write_file(bytes(build_session())[:-1])
        self.assertIn(
            "cut off", self.run_expecting_error("check", path, "--max", "frames=500", status=3)
        )
        self.assertIn("--suggest", self.run_expecting_error("check", path, status=2))
