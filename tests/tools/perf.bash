# For tests that count perf events.

# Sets U to the ":u" that names gain where only user mode may be counted.
needs_perf() {
	needs_permit user
	export U=
	perf_permit kernel || U=:u
}

# total LOG PHASE STREAM
total() {
	gpusummary "$1" | cells total "phase=$2" "stream=$3"
}

# Whether the readings on standard input never fall.
never_falls() {
	awk 'NR > 1 && $1 < last { print "fell from", last, "to", $1; exit 1 } { last = $1 } END { if (!NR) exit 1 }'
}
