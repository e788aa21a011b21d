# Loaded by every bats file: the tools and tests/programs are on PATH, and each test has an empty folder.
bats_require_minimum_version 1.5.0

ROOT=$(cd "$BATS_TEST_DIRNAME/../.." && pwd)
BUILD=${GPUREC_BUILD:-$ROOT/build}
export FIXTURES=$ROOT/tests/fixtures
export PATH=$BUILD/bin:$BUILD/tests/programs:$PATH
export TZ=UTC

setup() {
	cd "$BATS_TEST_TMPDIR" || return
}

# Sets DATA to the real files of other tools, which are not ours to ship.
needs_data() {
	export DATA=${GPUREC_DATA:-$ROOT/../shared/data}
	[[ -d $DATA ]] || skip "no real files of other tools (GPUREC_DATA names their folder)"
}

# needs_permit WHAT: skips the test unless the kernel allows that; see tests/programs/perf_permit.c.
needs_permit() {
	local status=0
	perf_permit "$1" || status=$?
	((status != 1)) || skip "perf events are forbidden: $1"
	return $status
}

has_pmu() {
	compgen -G '/sys/bus/event_source/devices/cpu*' >/dev/null || compgen -G '/sys/bus/event_source/devices/*/cpus' >/dev/null
}

# same ACTUAL EXPECTED
same() {
	[[ $1 == "$2" ]] || { diff -u <(echo "$2") <(echo "$1") | tail -n +3 | head -n 40 && false; }
}

# contains TEXT PART
contains() {
	[[ $1 == *"$2"* ]] || { echo "no '$2' in: $1" && false; }
}

# between VALUE LEAST MOST
between() {
	awk -v x="$1" -v a="$2" -v b="$3" 'BEGIN { exit !(x ~ /[0-9]/ && x + 0 >= a && x + 0 <= b) }' ||
		{ echo "'$1' is not from $2 to $3" && false; }
}

# near VALUE EXPECTED [RELATIVE_ERROR]
near() {
	awk -v x="$1" -v y="$2" -v e="${3:-1e-7}" 'BEGIN { exit !(x ~ /[0-9]/ && (x - y) ^ 2 <= (e * y) ^ 2) }' ||
		{ echo "'$1' is not near $2" && false; }
}

# cells COLUMN [COLUMN=VALUE]... <CSV: that column of the matching rows. A unit may be left off its name.
cells() {
	"${PYTHON:-python3}" -IS "$ROOT/tests/tools/cells.py" "$@"
}

# on_terminal COLUMNS COMMAND...: what it prints on a terminal of that width. It fails if a line wraps.
on_terminal() {
	local screen
	screen=$("${PYTHON:-python3}" -IS "$ROOT/tests/tools/terminal.py" --columns "$@") || { echo "$screen" && return 1; }
	echo "$screen"
	(($(LC_ALL=C.UTF-8 wc -L <<<"$screen") <= $1))
}

# sum <NUMBERS
sum() {
	awk '{ total += $1 } END { printf "%.12g\n", total }'
}

# wait_until COMMAND...: for up to 20 s.
wait_until() {
	local _
	for _ in {1..1000}; do
		"$@" && return
		sleep 0.02
	done
	echo "never came true: $*" && false
}

# log_of LINE...: a log from lines for tests/programs/makelog.c, several of which may share one with ";".
log_of() {
	printf '%s\n' "${@//;/$'\n'}" | makelog
}

# rows LINE...
rows() {
	printf '%s\n' "$@"
}
