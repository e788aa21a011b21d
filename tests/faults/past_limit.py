"""past_limit.py WHAT COUNT: a log with that many of something, which the writer might refuse."""
import struct
import sys
import zlib


def uint(n):
    return bytes([n & 127 | 128]) + uint(n >> 7) if n > 127 else bytes([n])


def sized(data):
    return uint(len(data)) + data


def text(name):
    return sized(name.encode() + b"\0")


def record(kind, body):
    return uint(kind) + sized(body)


def stream(name, kind):
    return record(3, text(name) + 3 * text("") + bytes([kind, 0, 0, 0, 1, 0, 0, 0, 0]))


def samples(tags, frames):
    item = bytes([0, 1, 0, 1, 1]) + uint(tags) + bytes(2 * tags) + uint(frames) + bytes(3 * frames)
    return record(38, bytes([0, 0, 1, 0, 0]) + sized(item))


def write_frame(kind, flags, payload):
    stored = zlib.compress(payload, 1)[2:-4]
    header = struct.pack("<4sBBBxIIII", b"\x89GPR", 1, kind, flags | 1, 7, 0, len(stored),
                         zlib.crc32(stored))
    sys.stdout.buffer.write(header + struct.pack("<I", zlib.crc32(header)) + stored)


what, count = sys.argv[1], int(sys.argv[2])
groups = [[record(1, bytes(2))]]  # of definitions, a frame each
data = b""
if what == "streams":
    groups.append([stream(f"s{i}", 0) for i in range(count)])
elif what == "states":
    groups.append([stream("s", 4)] + [record(5, uint(0) + text(str(i))) for i in range(count)])
elif what == "devices":
    groups.append([record(10, text(f"gpu{i}")) + record(12, uint(i + 1) + uint(0))
                   for i in range(count)])
elif what == "megabytes":
    groups += [[record(2, uint(1) + text("key") + text(1_000_000 * "x") + bytes(2))]] * count
elif what == "frame":
    data = record(42, bytes(count))
else:
    data = samples(count, 0) if what == "tags" else samples(0, count)

for number, group in enumerate(groups):
    write_frame(1, 0 if number else 2, uint(sum(map(len, groups[:number]))) + b"".join(group))
write_frame(2, 4, bytes([1, 0]) + data + record(44, uint(1)))
