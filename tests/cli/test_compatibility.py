"""Compares the output with the expected output of the original."""
import gzip
import hashlib
import json
import re

from cli_test_case import FIXTURE_DIRECTORY, ROOT, CliTestCase, parse_strict_json

EXPECTED = ROOT / "testdata/expected"


class CompatibilityTest(CliTestCase):
    def assert_expected_output(self, case):
        # --exact gives the verdict of the original.
        args = case["args"] + (["--exact"] if "--fail-over" in case["args"] else [])
        output = self.run_tool(*args, cwd=FIXTURE_DIRECTORY, status=case["exit"]).stdout
        if "sha256" in case:
            self.assertEqual(hashlib.sha256(output).hexdigest(), case["sha256"])
            return
        opener = gzip.open if case["stdout"].endswith(".gz") else open
        with opener(EXPECTED / case["stdout"], "rb") as file:
            expected = file.read()
        if "--json" in case["args"]:
            self.assert_json_subset(parse_strict_json(output), json.loads(expected))
        elif case.get("any_padding"):
            self.assertEqual(re.sub(b" +", b" ", output), re.sub(b" +", b" ", expected))
        else:
            self.assertEqual(output.decode(), expected.decode())

    def test_output_matches_for_every_indexed_command(self):
        cases = json.loads((EXPECTED / "index.json").read_text())
        self.assertGreater(len(cases), 100)
        for case in cases:
            with self.subTest(args=case["args"]):
                self.assert_expected_output(case)
