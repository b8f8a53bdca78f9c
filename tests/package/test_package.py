"""Installs the build, and uses it from outside the checkout as C and C++ programs would."""
import os
import re
import shlex
import subprocess
import tarfile
import unittest

from cli_test_case import ROOT, CliTestCase, get_fixture_path, parse_strict_json

OLD_CC = "cc -U__clang_major__ -U__GNUC__ -D__GNUC__=15"
WARNING_FLAGS = ["-Wall", "-Wextra", "-Werror"]


class PackageTest(CliTestCase):
    def run_command(self, *args, **env):
        # The descriptors of make's job server must stay open.
        return subprocess.check_output(
            args, cwd=self.directory, text=True, env={**os.environ, **env}, close_fds=False
        )

    def run_make(self, *args):
        self.run_command("make", "-s", "-C", ROOT, *args)

    def list_files(self, directory):
        return sorted(str(p.relative_to(directory)) for p in directory.rglob("*") if not p.is_dir())

    def install_build(self):
        self.prefix = self.directory / "my prefix"
        self.run_make("install", f"PREFIX={self.prefix}")

    def get_flags(self, *args):
        search_path = str(self.prefix / "lib/pkgconfig")
        return shlex.split(
            self.run_command("pkg-config", *args, "kuitrace", PKG_CONFIG_PATH=search_path)
        )

    def build_example(self, name):
        """Yields after each build of ./example: static as C23, and shared as C11 and as C++23."""
        self.install_build()
        static_libraries = [
            str(self.prefix / "lib/libkuitrace.a") if flag == "-lkuitrace" else flag
            for flag in self.get_flags("--static", "--libs")
        ]
        shared_libraries = [*self.get_flags("--libs"), f"-Wl,-rpath,{self.prefix}/lib"]
        source = ROOT / f"docs/examples/{name}.c"
        for compiler, libraries in (
            (["cc", "-std=c23"], static_libraries),
            (["cc", "-std=c11"], shared_libraries),
            (["c++", "-std=c++23", "-x", "c++"], shared_libraries),
        ):
            flags = [*WARNING_FLAGS, *self.get_flags("--cflags")]
            self.run_command(*compiler, *flags, source, *libraries, "-o", "example")
            yield

    def run_installed_json(self, *args):
        return parse_strict_json(self.run_command(self.prefix / "bin/kui-trace", *args, "--json"))

    def test_query_example_names_the_slow_frame(self):
        for _ in self.build_example("slow_frame"):
            output = self.run_command("./example")
            self.assertEqual(output, "frame 2 was slow: 12000 us in layout\n")

    def test_recorder_example_records_the_slow_span(self):
        for _ in self.build_example("record_frames"):
            self.run_command("./example", KUI_PERF_TRACE="app.kuitrace")
            rows = self.run_installed_json("spans", "app.kuitrace", "--sort", "name")["data"]
            call_counts = {row["name"]: row["calls"] for row in rows}
            self.assertEqual(call_counts, {"draw": 60, "load font": 1})

    def test_gate_example_fails_only_the_slower_recording(self):
        before, after = get_fixture_path("editor"), get_fixture_path("editor-slower")
        for _ in self.build_example("gate"):
            self.run_command("./example", before, before)
            with self.assertRaises(subprocess.CalledProcessError) as raised:
                self.run_command("./example", before, after)
            self.assertEqual(raised.exception.returncode, 1)
            self.assertIn("frame work avg: ", raised.exception.output)

    def test_libraries_export_exactly_the_public_functions(self):
        self.install_build()
        headers = "".join(path.read_text() for path in self.prefix.glob("include/kuitrace/*.h"))
        declared = set(re.findall(r"^KT_API[^(]*\b(kt_\w+)\(", headers, re.M))
        for library in self.prefix.glob("lib/libkuitrace.*"):
            symbols = self.run_command("nm", "-g", library)
            exported = re.findall(r" [B-TV-Z] _?(\w+)$", symbols, re.M)
            self.assertEqual(set(exported), declared, library)

    def test_uninstall_removes_every_file(self):
        self.install_build()
        self.run_make("uninstall", f"PREFIX={self.prefix}")
        self.assertEqual(self.list_files(self.prefix), [])

    @unittest.skipUnless((ROOT / ".git").exists(), "make dist requires a git checkout")
    def test_dist_archives_exactly_the_committed_files(self):
        self.run_make("dist", f"BUILD={self.directory}")
        with tarfile.open(next(self.directory.glob("*.tar.gz"))) as archive:
            actual = {member.name.split("/", 1)[1] for member in archive if not member.isdir()}
        expected = self.run_command("git", "-C", ROOT, "ls-tree", "-rz", "--name-only", "HEAD")
        self.assertEqual(actual, set(expected.split("\0")[:-1]))

    def test_make_rejects_an_old_compiler_by_name(self):
        process = subprocess.run(
            ["make", "-C", ROOT, f"BUILD={self.directory}", f"CC={OLD_CC}"],
            capture_output=True,
            text=True,
        )
        self.assertNotEqual(process.returncode, 0)
        message = f"needs GCC 16 or clang 22, or later, and '{OLD_CC}' is neither"
        self.assertIn(message, process.stderr)

    def test_install_of_a_build_needs_no_new_compiler(self):
        self.run_make("install", f"PREFIX={self.directory}", f"CC={OLD_CC}")
        self.assertIn("bin/kui-trace", self.list_files(self.directory))

    def test_destdir_stages_the_files_for_their_prefix(self):
        self.run_make("install", f"DESTDIR={self.directory}", "PREFIX=/opt/k")
        staged = self.directory / "opt/k"
        self.assertLessEqual(
            {
                "bin/kui-trace",
                "share/man/man1/kui-trace.1",
                "share/bash-completion/completions/kui-trace",
                "share/zsh/site-functions/_kui-trace",
                "share/fish/vendor_completions.d/kui-trace.fish",
            },
            set(self.list_files(staged)),
        )
        self.assertIn("libdir=/opt/k/lib\n", (staged / "lib/pkgconfig/kuitrace.pc").read_text())
