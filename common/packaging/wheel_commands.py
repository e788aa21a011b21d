"""What pip's commands run: it replaces Python with the tool of the command's name.

It lies outside the package gpurec, so that a command neither waits for that import nor loads the
library.
"""
import os
import signal
import sys


def main() -> None:
    tool = os.path.join(os.path.dirname(__file__), "gpurec", "bin", os.path.basename(sys.argv[0]))
    # Python ignores these signals, and may set LC_CTYPE. A recorded program must inherit neither.
    for number in signal.SIGPIPE, signal.SIGXFSZ:
        signal.signal(number, signal.SIG_DFL)
    with open("/proc/self/environ", "rb") as first:
        pairs = (entry.partition(b"=") for entry in first.read().split(b"\0"))
    os.execve(tool, [tool, *sys.argv[1:]], {name: value for name, _, value in pairs if name})
