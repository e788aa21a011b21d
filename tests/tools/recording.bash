# For the tests of gpurec and gpubench.

on_terminal() {
	"${PYTHON:-python3}" -IS "$ROOT/tests/tools/terminal.py" "$@"
}

# facts LOG EXPRESSION: a line for each run, from Python's view of its tags, info and results.
facts() {
	gpudump --info --format jsonl "$1" | "${PYTHON:-python3}" -IS -c '
import json, sys
for line in sys.stdin:
    run = json.loads(line)
    value = eval(sys.argv[1], run)
    print(*value if isinstance(value, tuple) else [value])' "$2"
}

# figure LOG COLUMN STREAM: over the whole run.
figure() {
	gpusummary "$1" | cells "$2" 'phase=(all)' "stream=$3"
}

# is_gone PID: a zombie counts, since not every container's init reaps.
is_gone() {
	[[ $(ps -o stat= -p "$1") != [^Z]* ]]
}

# has_readings LOG COUNT: at least so many, in a log that may still be growing.
has_readings() {
	(($(gpudump "$1" 2>/dev/null | wc -l) > $2))
}
