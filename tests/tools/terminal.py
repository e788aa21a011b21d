"""terminal.py [--columns N] [--interrupt-at FILE] COMMAND...

Runs it on a terminal, and prints the screen.

With --interrupt-at, it types Ctrl-C once that file exists. It exits as a shell would say.
"""
import fcntl
import os
import pty
import select
import struct
import sys
import termios

command = sys.argv[1:]
cue, columns = None, 0
if command[0] == "--columns":
    columns, command = int(command[1]), command[2:]
if command[0] == "--interrupt-at":
    cue, command = command[1], command[2:]

pid, terminal = pty.fork()
if pid == 0:
    fcntl.ioctl(0, termios.TIOCSWINSZ, struct.pack("4H", 40 if columns else 0, columns, 0, 0))
    os.execvpe(command[0], command, {**os.environ, "TERM": "xterm", "NO_COLOR": "1"})
while True:
    if cue and os.path.exists(cue):
        os.write(terminal, b"\3")
        cue = None
    if not select.select([terminal], [], [], 0.02)[0]:
        continue
    try:
        shown = os.read(terminal, 4096)
    except OSError:
        break
    if not shown:
        break
    sys.stdout.buffer.write(shown.replace(b"\r\n", b"\n"))
status = os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
sys.exit(128 - status if status < 0 else status)
