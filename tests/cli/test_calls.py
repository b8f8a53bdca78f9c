"""calls: a CSV row for each span."""
import collections
import csv
import io

from cli_test_case import get_fixture_path
from trace_test_case import DumpTestCase, make_span, make_thread_name


class CallsTest(DumpTestCase):
    def test_rows_are_exact_ordered_and_escaped(self):
        path = self.write_trace(
            [
                make_thread_name("io", tid=2),
                make_thread_name("ui"),
                make_span('=inner "x"', 1000.5, 0.25),
                make_span("read", 500, 100, tid=2),
                make_span("outer", 0, 3000, tdur=2000),
            ]
        )
        self.assertEqual(
            self.run_text("calls", path).splitlines(),
            [
                "name,origin,track,start,duration,self,cpu,id,parent,frame,cut",
                '"outer","host","process 1: ui",0,3,2.99975,2,1,,,false',
                '"read","host","process 1: io",0.5,0.1,0.1,,2,,,false',
                '"\'=inner ""x""","host","process 1: ui",1.0005,0.00025,0.00025,,3,1,,false',
            ],
        )
        self.assertEqual(
            self.run_text("calls", path, "--time", "1ms:2ms", "--min-us", 1).splitlines()[1:],
            ['"outer","host","process 1: ui",1,1,0.99975,,1,,,true'],
        )

    def test_rows_add_up_to_spans(self):
        args = (get_fixture_path("editor"), "--frames", "20:40")
        rows = list(csv.DictReader(io.StringIO(self.run_text("calls", *args))))
        self.assertEqual({int(row["frame"]) for row in rows}, set(range(20, 41)))
        self_times = collections.Counter()
        for row in rows:
            self_times[row["name"]] += float(row["self"])
        groups = self.run_json("spans", *args, "--all")["data"]
        self.assertGreater(len(groups), 5)
        for group in groups:
            self.assertAlmostEqual(self_times[group["name"]], group["self"], msg=group["name"])
