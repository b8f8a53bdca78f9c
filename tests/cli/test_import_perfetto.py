"""Importing Perfetto protobuf traces."""
import zlib

from recording_builder import encode_message, encode_varints
from trace_test_case import PERFETTO_DIRECTORY, DumpTestCase

BEGIN, END, INSTANT, COUNTER = 1, 2, 3, 4
THREAD_UUID = 10


def encode_packet(*fields):
    return encode_message((1, encode_message((10, 1), *fields)))


def encode_track(uuid, *fields):
    return encode_packet((60, encode_message((1, uuid), *fields)))


def encode_event(time_ns, event_type, *fields, uuid=THREAD_UUID):
    return encode_packet((8, time_ns), (11, encode_message((9, event_type), (11, uuid), *fields)))


def encode_span(name, start_ns, end_ns, *fields, uuid=THREAD_UUID):
    begin = encode_event(start_ns, BEGIN, (23, name), *fields, uuid=uuid)
    return begin + encode_event(end_ns, END, uuid=uuid)


def encode_zstd_frame(content):
    """Returns a Zstandard frame with one uncompressed block of less than 256 bytes."""
    block_header = (len(content) << 3 | 1).to_bytes(3, "little")
    return b"\x28\xb5\x2f\xfd\x20" + bytes([len(content)]) + block_header + content


PROCESS = encode_track(1, (3, encode_message((1, 7), (6, "app"))))
THREAD = encode_track(THREAD_UUID, (4, encode_message((1, 7), (2, 8), (5, "ui"))))


class PerfettoImportTest(DumpTestCase):
    def write_packets(self, *packets):
        return self.write_file(b"".join(packets), "trace")

    def test_interned_names_are_per_sequence_and_lost_packets_are_skipped(self):
        path = PERFETTO_DIRECTORY / "interning.pftrace"
        self.assertEqual(
            self.read_fields("span", "name duration_us", path),
            [("other_sequence", 5), ("first", 2), ("first", 0.5), ("after_reset", 7)],
        )
        self.assertIn("skipped 2 packets after the producer dropped data", self.read_warnings(path))

    def test_interned_ids_may_be_sparse_and_redefined(self):
        packets = []
        for index, (iid, name) in enumerate(
            [(2**63, "large"), (1, "small"), (1, ""), (40, "far")]
        ):
            entry = encode_message((1, iid), (2, name))
            packets.append(encode_packet((12, encode_message((2, entry)))))
            packets.append(encode_event(index, INSTANT, (10, iid)))
        names = self.read_fields("mark", "name", self.write_packets(*packets))
        self.assertEqual(names, [("large",), ("small",), ("",), ("far",)])

    def test_incremental_clock_and_cpu_time(self):
        path = PERFETTO_DIRECTORY / "incremental-clock.pftrace"
        self.assertEqual(
            self.read_fields("span", "name time_us duration_us cpu_us", path),
            [("request", 0, 40, None), ("task", 8, 25, 18)],
        )

    def test_compressed_legacy_events(self):
        path = PERFETTO_DIRECTORY / "compressed-legacy.pftrace"
        self.assertEqual(
            self.read_fields("span", "name duration_us", path),
            [("legacy_complete", 4), ("legacy_async", 3)],
        )
        self.assertEqual(self.read_fields("mark", "name", path), [("legacy_mark",)])
        self.assertEqual(self.read_fields("gauge", "name value", path), [("load", 1.5)])

    def test_batches_of_each_codec_and_size(self):
        span = encode_span("task", 1000, 1500)
        large_batch = zlib.compress(span + encode_packet((900, bytes(1_000_000))), 0)
        for field in ((133, encode_zstd_frame(span)), (50, large_batch)):
            path = self.write_packets(encode_message((1, encode_message(field))))
            self.assertEqual(self.read_spans(path), [("task", 0, 0.5, None)])

    def test_descriptors_may_follow_events(self):
        path = self.write_packets(
            encode_span("draw", 0, 10, (22, "gfx"), (22, "input")),
            encode_span("first", 0, 10, uuid=20),
            encode_span("second", 2, 5, uuid=21),
            encode_span("unnamed", 20, 30, uuid=22),
            encode_track(20, (5, 1), (2, "requests")),
            encode_track(21, (5, THREAD_UUID), (10, "requests")),
            encode_track(22, (5, 1)),
            THREAD,
            PROCESS,
        )
        self.assertEqual(
            self.read_fields("span", "name track origin parent", path),
            [
                ("draw", "app: ui", "gfx,input", 0),
                ("first", "app: requests", "host", 0),
                ("second", "app: requests", "host", 0),
                ("unnamed", "app: unnamed", "host", 0),
            ],
        )
        self.assertEqual(len(self.read_records(path, record_type="track")), 3)

    def test_instant_on_unnamed_track_moves_to_writing_thread(self):
        path = self.write_packets(
            PROCESS + THREAD + encode_track(20, (5, 1), (2, "requests")),
            encode_packet((59, encode_message((11, encode_message((11, THREAD_UUID)))))),
            encode_event(0, INSTANT, (23, "sent"), uuid=20),
            encode_event(1, INSTANT, (23, "loaded"), uuid=0),
        )
        self.assertEqual(
            self.read_fields("mark", "track", path), [("app: requests",), ("app: ui",)]
        )

    def test_counters_are_scaled_and_accumulated(self):
        path = self.write_packets(
            encode_track(30, (2, "heap"), (8, encode_message((4, 1024), (5, 1)))),
            encode_event(0, COUNTER, (30, 3), uuid=30),
            encode_event(1, COUNTER, (30, -1), uuid=30),
            encode_event(2, INSTANT, (31, encode_varints(30)), (12, encode_varints(2))),
        )
        self.assertEqual(self.read_fields("gauge", "value", path), [(3072,), (2048,), (4096,)])

    def test_label_reads_annotations(self):
        def encode_data(*fields):
            return 4, encode_message((10, "data"), *fields)

        entry = encode_message((10, "size"), (5, 2.5))
        path = self.write_packets(
            encode_span("a", 0, 1, encode_data((11, encode_message((10, "x"))), (11, entry))),
            encode_span("b", 2, 3, encode_data((9, '{"size":"large"}'))),
            encode_span("c", 4, 5, (4, encode_message((10, "data.size"), (4, -3)))),
        )
        self.assertEqual(
            self.read_fields("span", "name", path, "--label", "data.size"),
            [("a 2.5",), ("b large",), ("c -3",)],
        )

    def test_repeated_text_of_kui_export_is_limited(self):
        interned = encode_message((29, encode_message((1, 1), (2, "x" * 100_000))))
        note = encode_event(1, INSTANT, (22, "note"), (4, encode_message((10, "text"), (17, 1))))
        prefix = encode_packet((12, interned)) + encode_span("asleep", 0, 1, (22, "loop"))
        path = self.write_packets(prefix, note * 2)
        self.assertEqual(self.read_fields("note", "text", path), [("x" * 100_000,)] * 2)
        path = self.write_packets(prefix, note * 1000)
        self.assertIn("bytes of names", self.run_expecting_error("stats", path))

    def test_truncated_trace_keeps_complete_packets(self):
        complete = THREAD + encode_span("task", 0, 1000)
        last_packet = encode_event(2000, INSTANT, (23, "x" * 200))
        for size in (1, 2, 3, len(last_packet) - 1):
            path = self.write_packets(complete, last_packet[:size])
            self.assertEqual(self.read_spans(path), [("task", 0, 1, None)])
            self.assertIn(f"what precedes byte {len(complete)}", self.read_warnings(path))

    def test_malformed_trace_is_rejected_with_offset(self):
        prefix = THREAD * 20
        for suffix, expected in (
            (b"\x0a\x02\x5a\x7f", "malformed Perfetto packet"),
            (encode_packet((11, b"\x0f")), "malformed Perfetto packet"),
            (encode_packet((60, b"\x12\x7f")), "malformed Perfetto packet"),
            (encode_packet((50, b"text")), "malformed Perfetto batch of compressed packets"),
            (b"\x0f\x00", "malformed Perfetto trace: expected a packet"),
            (b"\x0a" + encode_varints(2**40), "past the limit of 67108864 bytes in one packet"),
        ):
            self.write_packets(prefix, suffix)
            message = self.run_expecting_error("stats", "trace")
            self.assertIn(f"trace: {expected} (at byte {len(prefix)})", message)
