"""examples.py DATA_FOLDER DOCUMENT...: runs the documents' examples in the current folder.

An example is a line in a fenced block that starts with "$ ". A block whose first line is a comment
naming a file is saved as that file. The tools, pkg-config's gpurec and the Python module are
whichever the environment gives.
"""
import os
import pathlib
import re
import shutil
import subprocess
import sys

# What an example may need that a machine may lack, and a command that shows whether it is there.
NEEDS = {"instructions": "gpurec -e instructions,LLC-load-misses -- true",
         "page-faults": "gpurec -e page-faults -- true",
         "-F": "gpurec -F 99 -- true",
         "sampled.gpr": "test -s sampled.gpr"}
# Five seconds stand in for two minutes.
QUICK_BENCH = """#!/bin/sh
case $* in *--driver*) set -- "$@" --runs 1 --lead-in 100ms ;; esac
exec {} "$@"
"""


def shell(command, **options):
    return subprocess.run(["bash", "-eo", "pipefail", "-c", command], stdin=subprocess.DEVNULL,
                          capture_output=True, timeout=300, **options)


def make_stand_ins():
    for recording in pathlib.Path(sys.argv[1]).glob("*.g[zp]*"):
        shutil.copy(recording, ".")
    source = pathlib.Path(__file__).with_name("app.c")
    shell(f"""mkdir old new shims
        cc -O2 -g '{source}' $(pkg-config --cflags --libs gpurec) -o old/app
        cc -O2 -g -DMORE_HASHING '{source}' $(pkg-config --cflags --libs gpurec) -o new/app
        cp old/app app; cp old/app train
        for side in old new; do for run in 1 2 3; do
            nm $side/app | awk '$3 == "main" {{ print "[Sample] pc=0x" $1 " lod=3 weight=50" }}' \
                >$side-r$run.log
        done; done""", check=True)
    rows = (f"2026/01/05 23:00:{s:02}.000, {100 + s} W, {s} %\n" for s in range(60))
    pathlib.Path("smi.csv").write_text("timestamp, power.draw [W], utilization.gpu [%]\n"
                                       + "".join(rows))
    shim = pathlib.Path("shims/gpubench").resolve()
    shim.write_text(QUICK_BENCH.format(shutil.which("gpubench")))
    shim.chmod(0o755)
    os.environ["PATH"] = f"{shim.parent}:{os.environ['PATH']}"


def blocks(document):
    text = pathlib.Path(document).read_text()
    if document.endswith(".scd"):
        text = text.replace("\\\\", "\\")
    return re.findall(r"^```\w*\n(.*?)^```$", text, re.M | re.S)


def run_example(command):
    for word, probe in NEEDS.items():
        if word in command and "-o " + word not in command and shell(probe).returncode:
            print(f"skipped, since this machine cannot run `{probe}`: {command}")
            return
    done = shell(command.replace("/usr/local/share/gpurec", sys.argv[1]))
    if done.returncode:
        sys.exit(f"status {done.returncode}: {command}\n{done.stderr.decode()}")
    print(f"ran: {command}\n{done.stdout.decode()}")


make_stand_ins()
for document in sys.argv[2:]:
    for block in blocks(document):
        if named := re.match(r"(?:/\*|#) (\w+\.\w+)\b", block):
            pathlib.Path(named[1]).write_text(block)
        for command in re.findall(r"^\$ ((?:.*[\\|]\n)*.*)", block, re.M):
            run_example(command)
