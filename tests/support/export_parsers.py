"""Parses each export format into a ParsedTrace, and asserts what its viewer requires."""
import struct
from collections import defaultdict, namedtuple

from cli_test_case import CliTestCase, parse_strict_json

# Times are microseconds. `duration` is None for an instant, and `depth` where the format has none.
Slice = namedtuple("Slice", "row name category start duration depth args")
EXTENSIONS = {
    "chrome": ".json",
    "perfetto": ".pftrace",
    "speedscope": ".speedscope.json",
    "firefox": ".firefox.json",
}


def convert_to_us(ticks, unit_ns):
    return ticks if unit_ns == 1000 else ticks / 1000


class ParsedTrace:
    def __init__(self):
        self.rows, self.slices, self.series = [], [], defaultdict(list)

    def find_all(self, name):
        return [item for item in self.slices if item.name == name]

    def find_one(self, name):
        (match,) = self.find_all(name)
        return match

    def list_spans(self):
        return [
            item
            for item in self.slices
            if item.duration is not None and item.category not in ("frame", "present", "loop")
        ]


def parse_chrome(raw):
    trace = ParsedTrace()
    trace.document = parse_strict_json(raw)
    events = trace.document["traceEvents"]

    def collect_metadata(name, key):
        return {
            event["tid"]: event["args"][key]
            for event in events
            if (event["ph"], event["name"]) == ("M", name)
        }

    names, order = collect_metadata("thread_name", "name"), collect_metadata(
        "thread_sort_index", "sort_index"
    )
    trace.rows = [names[tid] for tid in sorted(order, key=order.get)]
    trace.threads = {name: tid for tid, name in names.items()}
    for event in events:
        assert event["ph"] in "XICM"
        if event["ph"] in "XI":
            trace.slices.append(
                Slice(
                    names[event["tid"]],
                    event["name"],
                    event["cat"],
                    event["ts"],
                    event.get("dur"),
                    None,
                    event["args"],
                )
            )
        elif event["ph"] == "C":
            ((key, value),) = event["args"].items()
            trace.series[event["name"], key == "value"].append((event["ts"], value))
    return trace


def parse_speedscope(raw):
    trace = ParsedTrace()
    trace.document = parse_strict_json(raw)
    frames = trace.document["shared"]["frames"]
    for profile in trace.document["profiles"]:
        trace.rows.append(profile["name"])
        stack, clock = [], profile["startValue"]
        unit_ns = {"microseconds": 1000, "nanoseconds": 1}[profile["unit"]]
        for event in profile["events"]:
            assert clock <= event["at"] <= profile["endValue"]
            clock, frame = event["at"], frames[event["frame"]]
            if event["type"] == "O":
                stack.append(event)
                continue
            opened = stack.pop()
            assert opened["frame"] == event["frame"]
            trace.slices.append(
                Slice(
                    profile["name"],
                    frame["name"],
                    frame["file"],
                    convert_to_us(opened["at"], unit_ns),
                    convert_to_us(clock - opened["at"], unit_ns),
                    len(stack),
                    {},
                )
            )
        assert not stack
    return trace


def parse_firefox(raw):
    """Also sets `self_us`, the call tree's self time by row and stack."""
    trace = ParsedTrace()
    document = trace.document = parse_strict_json(raw)
    strings, trace.self_us = document["shared"]["stringArray"], defaultdict(int)
    declared = {
        item["name"]: {f["key"] for f in item["fields"]}
        for item in document["meta"]["markerSchema"]
    }
    for thread in sorted(document["threads"], key=lambda thread: not thread["isMainThread"]):
        row, stacks, samples = thread["name"], [], thread["samples"]
        trace.rows.append(row)
        for table in (table for table in thread.values() if isinstance(table, dict)):
            assert all(
                len(column) == table["length"]
                for column in table.values()
                if isinstance(column, list)
            )
        for frame, prefix in zip(thread["stackTable"]["frame"], thread["stackTable"]["prefix"]):
            name = strings[thread["funcTable"]["name"][thread["frameTable"]["func"][frame]]]
            stacks.append((*(() if prefix is None else stacks[prefix]), name))
        assert samples["time"] == sorted(samples["time"]) and samples["stack"][-1:] in ([], [None])
        for stack, weight in zip(samples["stack"], samples["weight"]):
            if stack is not None:
                trace.self_us[(row, *stacks[stack])] += round(weight * 1000, 3)
        columns = ("name", "category", "startTime", "endTime", "data")
        for name, category, start, end, data in zip(*map(thread["markers"].get, columns)):
            kind, start = data.pop("type"), round(start * 1000, 3)
            assert set(data) <= declared[kind]
            if kind in ("Counter", "Gauge"):
                trace.series[strings[name], kind == "Gauge"].append((start, data["value"]))
            else:
                trace.slices.append(
                    Slice(
                        row,
                        strings[name],
                        document["meta"]["categories"][category]["name"],
                        start,
                        None if end is None else round(end * 1000 - start, 3),
                        None,
                        data,
                    )
                )
    return trace


def decode_varint(raw, offset):
    value = shift = 0
    while raw[offset] > 127:
        value, shift, offset = value | (raw[offset] & 127) << shift, shift + 7, offset + 1
    return value | raw[offset] << shift, offset + 1


def decode_message(raw):
    """Returns a protobuf message as a list of values for each field number."""
    message, offset = defaultdict(list), 0
    while offset < len(raw):
        key, offset = decode_varint(raw, offset)
        value, offset = (8, offset) if key & 7 == 1 else decode_varint(raw, offset)
        if key & 7:
            value, offset = raw[offset : offset + value], offset + value
        message[key >> 3].append(value)
    return message


def decode_signed(value):
    return value - (value >> 63 << 64)


class PerfettoSequence:
    """The incremental state of one packet sequence, and the open slices of its thread."""

    def __init__(self, packet):
        self.interned, self.stack, self.cpu, self.row = {}, [], 0, None
        for snapshot in packet[6]:
            boot_clock, delta = map(decode_message, decode_message(snapshot)[1])
            (self.unit_ns,) = delta[4]
            assert (delta[3], boot_clock[2]) == ([1], [delta[2][0] * self.unit_ns])
            self.clock = delta[2][0]

    def add_interned_data(self, data):
        for table, entries in decode_message(data).items():
            for entry in map(decode_message, entries):
                assert entry[1][0] and (table, entry[1][0]) not in self.interned
                self.interned[table, entry[1][0]] = entry[2][0].decode()

    def parse_annotation(self, raw):
        annotation = decode_message(raw)
        value = (
            self.interned[29, annotation[17][0]]
            if annotation[17]
            else annotation[6][0].decode()
            if annotation[6]
            else bool(annotation[2][0])
            if annotation[2]
            else struct.unpack("<d", annotation[5][0])[0]
            if annotation[5]
            else annotation[3][0]
        )
        return self.interned[3, annotation[1][0]], value

    def add_event(self, trace, delta, event):
        self.clock += delta
        self.cpu += sum(map(decode_signed, event[12]))
        if event[9] == [2]:
            opened, start, cpu = self.stack.pop()
            assert int(opened.args.get("cpu_us", 0)) > 2**50 or (
                opened.args.get("cpu_us")
                == (convert_to_us(self.cpu - cpu, self.unit_ns) if event[12] else None)
            )
            trace.slices.append(
                opened._replace(duration=convert_to_us(self.clock - start, self.unit_ns))
            )
            return
        name = event[23][0].decode() if event[23] else self.interned[2, event[10][0]]
        item = Slice(
            self.row,
            name,
            self.interned[1, event[3][0]],
            convert_to_us(self.clock, self.unit_ns),
            None,
            len(self.stack),
            dict(map(self.parse_annotation, event[4])),
        )
        for flow in event[47] + event[48]:
            trace.flows[flow].append((name, self.clock))
        if event[9] == [1]:
            self.stack.append((item, self.clock, self.cpu))
        else:
            trace.slices.append(item)


def parse_perfetto(raw):
    trace, sequences, counters, ranks = ParsedTrace(), {}, {}, []
    trace.flows, trace.metadata, trace.times = defaultdict(list), {}, []
    for packet in map(decode_message, decode_message(raw)[1]):
        (sequence_id,), (flags,) = packet[10], packet[13]
        assert sequence_id and flags == (2 if sequence_id in sequences else 3)
        sequence = sequences[sequence_id] = sequences.get(sequence_id) or PerfettoSequence(packet)
        assert packet[58] == ([6] if packet[5] else [])
        if packet[5] or packet[6]:
            trace.times.append(sequence.clock if packet[6] else packet[8][0] // 1000)
        for entry in (
            decode_message(event) for bundle in packet[5] for event in decode_message(bundle)[2]
        ):
            trace.metadata[entry[1][0].decode()] = entry[2][0].decode()
        for data in packet[12]:
            sequence.add_interned_data(data)
        for track in map(decode_message, packet[60]):
            if track[4]:
                sequence.row = decode_message(track[4][0])[5][0].decode()
                ranks.append((track[12][0], sequence.row))
            elif track[2]:
                counters[track[1][0]] = track[2][0].decode()
        for event in map(decode_message, packet[11]):
            if event[9] != [4]:
                sequence.add_event(trace, packet[8][0], event)
                continue
            value = (
                struct.unpack("<d", event[44][0])[0] if event[44] else decode_signed(event[30][0])
            )
            trace.series[counters[event[11][0]], bool(event[44])].append(
                (packet[8][0] // 1000, value)
            )
    assert not any(sequence.stack for sequence in sequences.values())
    trace.rows = [row for _, row in sorted(ranks)]
    return trace


PARSERS = {
    "chrome": parse_chrome,
    "perfetto": parse_perfetto,
    "speedscope": parse_speedscope,
    "firefox": parse_firefox,
}


class ExportTestCase(CliTestCase):
    def parse_export(self, recording, format_name, *flags):
        path = recording if hasattr(recording, "exists") else self.write_file(recording)
        return PARSERS[format_name](
            self.run_tool("convert", path, "--to", format_name, "-", *flags).stdout
        )

    def check_each_format(self, recording, check, *flags, formats=tuple(PARSERS)):
        for format_name in formats:
            with self.subTest(format_name):
                check(self.parse_export(recording, format_name, *flags))
