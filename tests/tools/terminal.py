"""terminal.py [--interrupt-at FILE] COMMAND...: runs it on a terminal, and prints the screen.

With the option, it types Ctrl-C once that file exists. It exits as a shell would say.
"""
import os
import pty
import select
import sys

command = sys.argv[1:]
cue = None
if command[0] == "--interrupt-at":
    cue, command = command[1], command[2:]

pid, terminal = pty.fork()
if pid == 0:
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
