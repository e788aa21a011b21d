#!/usr/bin/env python3
"""Writes a log that grows format 1 in every way that gpurec-log(5) allows.

Today's writer cannot. format1/future.script says what a reader of format 1 sees in it.
"""
import struct
import sys
import zlib

SECOND = 10**9
MORE = b"\x07later\0"  # fields after the known ones
NEW_BIT = 0x40


def uint(*values):
    out = bytearray()
    for n in values:
        while n >= 0x80:
            out.append(n & 0x7f | 0x80)
            n >>= 7
        out.append(n)
    return bytes(out)


def sized(data):
    return uint(len(data)) + data


def text(*texts):
    return b"".join(sized(each.encode() + b"\0") for each in texts)


def record(record_type, body):
    return uint(record_type) + sized(body + MORE)


def frame(frame_type, flags, sequence, payload, run_id=0x1234):
    header = struct.pack("<4sBBBBIIII", b"\x89GPR", 1, frame_type, flags | NEW_BIT, NEW_BIT, run_id,
                         sequence, len(payload), zlib.crc32(payload))
    return header + struct.pack("<I", zlib.crc32(header)) + payload


def listed(record_type, time, strings, *items):
    return record(record_type, uint(time, 0, len(items), len(strings)) + text(*strings)
                  + b"".join(uint(0) + sized(item + MORE) for item in items))


def stream(name, unit, kind, flags):
    return record(3, text(name, "", unit, "") + uint(kind, 0, flags, 0, 1, 0, 0, SECOND, 0))


def clocks(wall, monotonic):
    return uint(2 * wall, 2 * monotonic)


def steps(first, step):
    return sized(uint(0, 0, 2 * first, 1, 2 * step))


DEFINITIONS = [
    record(1, clocks(1700000300 * SECOND, 11 * SECOND)),
    record(8, b""),
    record(2, uint(0) + text("variant", "future") + uint(0, 0)),
    record(2, uint(9)),
    stream("power", "W", 0, 4 | NEW_BIT | 1 << 40),
    record(1000, b""),
    stream("mode", "", 4, 0),
    record(5, uint(1) + text("on")),
    record(4, text("/opt/app/bin/app", "abcd") + uint(4096, 8192, 0, 1 | NEW_BIT)),
    record(6, b""),
]
FIRST_DATA = [
    listed(32, SECOND // 2, ["work", "7"], uint(9), uint(0, 1, 2)),
    record(46, b"\xff" * 12),
    record(33, uint(0, 2 * SECOND, 2, 3) + steps(0, SECOND)
           + uint(0, 1) + sized(uint(NEW_BIT, 1, 9, 1, 0x110, 1)) + uint(0) + steps(100, 2)
           + uint(1, 1) + sized(b"") + uint(0) + steps(0, 0)),
    record(42, uint(SECOND)),
]
LAST_DATA = [
    listed(34, SECOND, ["of a new kind"], uint(9, 2, 1)),
    listed(36, 3 * SECOND // 2, [], clocks(1700000301_500000000, 12_500000000)),
    listed(38, 7 * SECOND // 4, ["cycles", "comm", "app", "main", "app.c"],
           uint(0, 3, 1, 7, 8, 1, 2, 3, 1, 1 | NEW_BIT, 1, 4100, 4, 5, 9)),
    record(40, uint(SECOND // 2) + text("work")),
    record(44, uint(3 * SECOND)),
]

sys.stdout.buffer.write(
    frame(9, 0, 0, b"before a run", run_id=0)
    + frame(1, 2, 0, uint(0) + b"".join(DEFINITIONS))
    + frame(2, 0, 0, uint(len(DEFINITIONS), 0) + b"".join(FIRST_DATA))
    + frame(3, 7, 99, b"within a run, with flags of its own")
    + frame(2, 4, 1, uint(len(DEFINITIONS), 2) + b"".join(LAST_DATA))
    + frame(9, 0, 2, b"after a run"))
