"""Encodes .kuitrace recordings and protobuf messages for tests."""
import struct

KUI, HOST = 0, 1


def encode_varints(*values):
    out = bytearray()
    for value in values:
        while value > 127:
            out.append(value & 127 | 128)
            value >>= 7
        out.append(value)
    return bytes(out)


def encode_zigzag(value):
    return value * 2 if value >= 0 else -value * 2 - 1


def encode_string(text):
    raw = text if isinstance(text, bytes) else text.encode()
    return encode_varints(len(raw)) + raw


def encode_optional(value):
    return 0 if value is None else value + 1


def encode_message(*fields):
    """Encodes protobuf (field number, value) pairs. A value is an int, float, str or bytes."""
    message = b""
    for number, value in fields:
        if isinstance(value, int):
            message += encode_varints(number << 3, value % 2**64)
        elif isinstance(value, float):
            message += encode_varints(number << 3 | 1) + struct.pack("<d", value)
        else:
            content = value.encode() if isinstance(value, str) else value
            message += encode_varints(number << 3 | 2, len(content)) + content
    return message


class RecordingBuilder:
    """An encoder that shares nothing with the program's. Times are in microseconds."""

    def __init__(self, budget_ms=1000 / 120, app="test"):
        self.raw, self.now, self.names, self.last_id = bytearray(b"KUITRACE\1\0"), 0, {"": 0}, 0
        if budget_ms:
            self.put(
                1,
                None,
                encode_string("0.1")
                + encode_string(app)
                + encode_string("linux")
                + struct.pack("<fff", 1000 / budget_ms, budget_ms, 1)
                + encode_varints(0),
            )

    def __bytes__(self):
        return bytes(self.raw)

    def put(self, tag, time, body):
        if time is not None:
            body, self.now = encode_varints(encode_zigzag(time - self.now)) + body, time
        self.raw += bytes([tag]) + encode_string(body)

    def name(self, text):
        if text not in self.names:
            self.names[text] = len(self.names)
            self.put(2, None, encode_varints(self.names[text]) + encode_string(text))
        return self.names[text]

    def track(self, number, name):
        self.put(3, None, encode_varints(number, self.name(name)))
        return number

    def begin(self, time, frame, causes=()):
        self.put(4, time, encode_varints(frame, len(causes), *map(self.name, causes)))

    def holder(self, frame, what, who, node=0):
        self.put(5, None, encode_varints(frame, self.name(what), self.name(who), node))

    def end(self, time, frame, unchanged=False, nodes=1):
        self.put(6, time, encode_varints(frame, 2 if unchanged else 1, nodes))

    def present(self, time, frame, render=0, wait=0):
        self.put(7, time, encode_varints(frame, render, wait))

    def span(
        self, name, start, length, parent=0, origin=HOST, track=0, cpu=None, node=0, number=None
    ):
        """Returns its id. An origin given as text is an extension."""
        self.last_id += 1
        number = number or self.last_id
        origin = origin if isinstance(origin, int) else self.name(origin) + 2
        self.put(
            8,
            start,
            encode_varints(
                track,
                number,
                parent,
                self.name(name),
                origin,
                length,
                encode_optional(cpu),
                node,
                0,
            ),
        )
        return number

    def input(self, time, kind="key"):
        self.put(9, time, encode_varints(self.name(kind), 0, 1, 0))

    def sleep(self, time):
        self.put(13, time, encode_varints(0, 0))

    def woke(self, time, by="timer"):
        self.put(13, time, encode_varints(1, self.name(by)))

    def counter(self, time, frame, name, value):
        self.put(14, time, encode_varints(frame, self.name(name), encode_zigzag(value)))

    def gauge(self, time, name, value):
        self.put(15, time, encode_varints(self.name(name)) + struct.pack("<d", value))

    def mark(self, time, name, track=0):
        self.put(16, time, encode_varints(track, self.name(name)))

    def note(self, time, text):
        self.put(17, time, encode_string(text))

    def placement(self, time, component, answer, why="", node=1):
        self.put(18, time, encode_varints(node, *map(self.name, (component, answer, why))))
