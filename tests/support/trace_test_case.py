"""The base class and the event constructors for tests of imported traces."""
import json

from cli_test_case import ROOT, CliTestCase, parse_strict_json

CHROME_DIRECTORY = ROOT / "testdata/chrome"
PERFETTO_DIRECTORY = ROOT / "testdata/perfetto"
TRACE_DIRECTORY = ROOT / "testdata/traces"


def make_event(phase, name, time_us, **members):
    return {"ph": phase, "name": name, "ts": time_us, "pid": 1, "tid": 1, **members}


def make_span(name, start_us, duration_us, **members):
    return make_event("X", name, start_us, dur=duration_us, **members)


def make_thread_name(name, **members):
    return make_event("M", "thread_name", 0, args={"name": name}, **members)


class DumpTestCase(CliTestCase):
    """Reads an input's records back through `dump --json`."""

    def write_trace(self, events, name="trace.json"):
        return self.write_file(json.dumps(events).encode(), name)

    def read_records(self, *args, record_type=None, **options):
        lines = self.run_tool("dump", *args, "--json", **options).stdout.splitlines()
        records = map(parse_strict_json, lines)
        return [record for record in records if record_type in (None, record["type"])]

    def read_fields(self, record_type, keys, *args):
        """Returns a tuple of the space-separated `keys` for each record of `record_type`."""
        records = self.read_records(*args, record_type=record_type)
        return [tuple(record[key] for key in keys.split()) for record in records]

    def read_spans(self, *args):
        """Returns (name, start, duration, parent's name or None) for each span, in time order."""
        spans = self.read_records(*args, record_type="span")
        names = {span["id"]: span["name"] for span in spans}
        return [
            (span["name"], span["time_us"], span["duration_us"], names.get(span["parent"]))
            for span in spans
        ]

    def read_warnings(self, *args):
        return self.run_tool("stats", *args).stderr.decode()
