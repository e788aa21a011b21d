"""gpusymbolize and gpusymdiff beside llvm-symbolizer"""
import csv
import random
import re
import shutil
import subprocess
import sys

import harness

PYTHON_DBG = "/usr/bin/python3.11-dbg"
CONTAINERS = harness.ROOT / "tests/fixtures/symdiff/containers.cc"
PEER_DIFF = harness.ROOT / "tests/bench/symdiff_peer.py"


def text_addresses(binary, count):
    sections = subprocess.check_output(["readelf", "-SW", binary], text=True)
    text = re.search(r" \.text +\w+ +(\w+) \w+ (\w+)", sections)
    start, size = int(text[1], 16), int(text[2], 16)
    return [start + random.randrange(size) for _ in range(count)]


def bare_name(name):
    """A function's own identifier, however its scope, templates and parameters are spelled."""
    name = re.sub(r"\[(clone |abi:)[^]]*\]", "", name)
    name = re.sub(r"operator ?(\(\)|[<>=-]*[<>]=?(?=[ <(]|$)|[^\w (<]+|(?= ))",
                  lambda found: "operator_" + (found[1] or "").encode().hex() + "_", name)
    changed = True
    while changed:
        name, changed = re.subn(r"<[^<>()]*>|\([^<>()]*\)|\{[^{}]*\}", "", name)
    name = re.sub(r"(operator__) .*", r"\1", name)
    return re.sub(r"( const| &+)+ *$", "", name).split("::")[-1].split()[-1].split(".")[0]


def agreement(what, binary):
    """Times both on 100,000 addresses, and compares the innermost functions."""
    with open("addresses", "w") as out:
        out.writelines(f"{address:#x}\n" for address in text_addresses(binary, 100_000))
    ours = ["gpusymbolize", "--obj", binary, "--addresses", "addresses"]
    peers = f"llvm-symbolizer --inlines --obj {binary} <addresses"
    harness.measure(ours, "ours.csv")
    harness.measure(f"{peers} --no-demangle | c++filt", "peers.txt")
    with open("ours.csv") as our_file, open("peers.txt") as peer_file:
        pairs = [(row["function"], stack.split("\n")[0]) for row, stack in
                 zip(csv.DictReader(our_file), peer_file.read().split("\n\n"))]
    assert len(pairs) == 100_000
    differ = {(a, b) for a, b in set(pairs) if bare_name(a or "??") != bare_name(b)}
    harness.target(f"% of addresses named otherwise, {what}",
                   sum(pair in differ for pair in pairs) / 1000, 0.1)
    return ours, peers


def write_sample_lines(name, addresses, lines):
    with open(name, "w") as out:
        for address in random.choices(addresses, k=lines):
            out.write(f"[Profile] pc={address:#x} lod={random.randrange(12)} "
                      f"stage={random.choice(['mesh', 'light', 'post'])} "
                      f"route={random.choice(['near', 'far'])} phase=build "
                      f"halo={random.randrange(2)} weight={random.randrange(1, 4)}\n")


def diff_of_sample_lines():
    addresses = text_addresses(PYTHON_DBG, 10_000)
    write_sample_lines("old.log", addresses, 500_000)
    write_sample_lines("new.log", addresses, 500_000)
    diff = ["gpusymdiff", "--base-obj", PYTHON_DBG, "--head-obj", PYTHON_DBG, "--where", "lod<=8"]
    ours, peers = harness.compare([*diff, "old.log", "new.log"],
                                  [sys.executable, PEER_DIFF, PYTHON_DBG, "old.log", "new.log"])
    harness.ratio("CPU time of a diff of 1 M lines", ours.cpu_s, peers.cpu_s, 0.08)
    subprocess.run("cat old.log old.log old.log old.log >long.log", shell=True, check=True)
    longer = harness.measure([*diff, "long.log", "long.log"])
    harness.ratio("its memory with 4 times the lines", longer.peak_mb, ours.peak_mb, 1.1, "MB")


def main():
    for program in "llvm-symbolizer", "g++", "clang++", PYTHON_DBG:
        if not shutil.which(program):
            raise harness.Skip(f"{program} is not installed")
    random.seed(1)
    ours, peers = harness.compare(*agreement("python3.11-dbg", PYTHON_DBG), rounds=5)
    harness.ratio("CPU time for 100,000 addresses", ours.cpu_s, peers.cpu_s, 0.25)
    for build in "g++ -gdwarf-5", "g++ -gdwarf-4 -flto", "clang++ -gdwarf-5":
        subprocess.run([*build.split(), "-O2", "-o", "containers", CONTAINERS], check=True)
        agreement(build, "containers")
    diff_of_sample_lines()
