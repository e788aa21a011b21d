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
