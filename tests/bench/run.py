"""Runs each tests/bench/bench_*.py (those with a given word in their name), and fails on a miss."""
import importlib
import os
import pathlib
import sys
import tempfile

import harness

here = pathlib.Path(__file__).parent
for path in sorted(here.glob("bench_*.py")):
    if len(sys.argv) > 1 and not any(word in path.stem for word in sys.argv[1:]):
        continue
    module = importlib.import_module(path.stem)
    print(f"\n{module.__doc__.splitlines()[0]}", flush=True)
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        try:
            module.main()
        except harness.Skip as reason:
            harness.skipped(reason)
        os.chdir(harness.ROOT)

print("\n{met} met, {missed} missed, {skipped} skipped".format(**harness.counts))
sys.exit(harness.counts["missed"] > 0)
