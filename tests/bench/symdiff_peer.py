"""symdiff_peer.py ELF BASE HEAD: the script that a user would write around llvm-symbolizer."""
import collections
import re
import subprocess
import sys

SAMPLE = re.compile(r"\[[^]]*\] (pc=.*)")


def weights_by_function(binary, path):
    by_address = collections.Counter()
    with open(path) as lines:
        for line in lines:
            found = SAMPLE.search(line)
            if not found:
                continue
            tags = dict(pair.split("=", 1) for pair in found[1].split())
            if float(tags["lod"]) <= 8:
                by_address[int(tags["pc"], 16)] += float(tags.get("weight", 1))
    stacks = subprocess.run(["llvm-symbolizer", "--inlines", "--obj", binary], check=True,
                            input="".join(f"{address:#x}\n" for address in by_address),
                            capture_output=True, text=True).stdout.split("\n\n")
    by_function = collections.Counter()
    for weight, stack in zip(by_address.values(), stacks):
        function, place = stack.split("\n")[:2]
        by_function[function, place.split(":")[0]] += weight
    return by_function


base, head = (weights_by_function(sys.argv[1], path) for path in sys.argv[2:4])
for key in sorted(base.keys() | head.keys(), key=lambda key: -abs(head[key] - base[key])):
    print(*key, base[key], head[key], sep=",")
