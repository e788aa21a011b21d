"""Copies standard input to a pipe so that each read of it gives one byte."""
import fcntl
import os
import sys

# In packet mode a read never takes more than one write.
fcntl.fcntl(1, fcntl.F_SETFL, os.O_DIRECT)
for byte in sys.stdin.buffer.read():
    os.write(1, bytes([byte]))
