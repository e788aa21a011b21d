"""Sends labels byte for byte as release 1.0's library does. Programs hold that library, so the
recorder must always take this. Never change what it sends."""
import array
import mmap
import os
import socket
import struct
import time

PHASE, BEGIN, END, COUNT, RESULT, TAG, HELLO = range(7)
TEXT_CUT = 1
PAGE_BYTES = 576


def message(kind, name, value=0.0, trouble=0):
    texts = name.encode() + b"\0\0"
    texts += bytes(-len(texts) % 8)
    return struct.pack("=qdIHHII", time.monotonic_ns(), value, os.getpid(), 32 + len(texts), 0,
                       kind, trouble) + texts


address, secret = os.environ["GPUREC_LABELS"].split(":")
link = socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM)
link.bind("")
link.connect("\0gpurec-%016x" % int(address, 16))
link.send(struct.pack("=QQ", int(secret, 16), 1) + message(HELLO, ""))
welcome, rights, _, _ = link.recvmsg(1000, 1000)
assert len(welcome) == 272 and struct.unpack_from("=qII", welcome)[1] > 0
pipe, _, page = array.array("i", rights[0][2])
assert len(mmap.mmap(page, 0)) == PAGE_BYTES
for fields in ((PHASE, "old"), (BEGIN, "step"), (COUNT, "items", 2.5), (END, "step", 0, TEXT_CUT),
               (RESULT, "score", 7)):
    os.write(pipe, message(*fields))
