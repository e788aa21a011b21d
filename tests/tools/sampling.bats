#!/usr/bin/env bats
load common

setup() {
	cd "$BATS_TEST_TMPDIR" || return
	needs_permit user
}

teardown() {
	[[ -z ${BACKGROUND:-} ]] || kill -CONT "$BACKGROUND" 2>/dev/null || true
	[[ -z ${BACKGROUND:-} ]] || kill "$BACKGROUND" 2>/dev/null || true
	[[ -z ${PUBLIC:-} ]] || rm -r "$PUBLIC"
}

# percent LOG PATTERN [OF_PATTERN]: the share of the weight whose folded stack matches.
percent() {
	gpusymbolize "$1" 2>/dev/null | gpudump --format folded |
		awk -v part="$2" -v all="${3:-.}" '$0 ~ all { total += $NF; some += ($0 ~ part) * $NF } END { print 100 * some / total }'
}

# weight LOG [COLUMN=VALUE]...
weight() {
	gpudump --samples "$1" 2>/dev/null | cells weight "${@:2}" | sum
}

ratio() {
	awk -v a="$1" -v b="$2" 'BEGIN { print a / b }'
}

@test "-g finds the callers, in threads, children, programs run later and libraries that come and go" {
	gpurec -F 1999 -g -o a.gpr -- sh -c 'burner callers=200 thread=100 child=100 library=100; true'
	between "$(percent a.gpr 'main;burn;heavy;spin' ';(heavy|light);')" 65 85
	for stack in 'in_thread;spin' 'main;burn;in_child;spin' 'adler32'; do
		between "$(percent a.gpr "$stack")" 10 30
	done
	between "$(percent a.gpr 'spin;spin')" 0 0
	contains "$(gpudump --info a.gpr)" "burner, build id $(readelf -n "$BUILD/tests/programs/burner" | awk '/Build ID/ { print $3 }')"
}

@test "weights are CPU time whatever the rate, and carry their phase even when the ring fills first" {
	gpurec -I 1m -F 499 -o slow.gpr -- burner callers=200
	gpurec -I 1m -F 4999 -g -o fast.gpr -- burner callers=200 thread=200
	between "$(ratio "$(weight fast.gpr phase=callers)" "$(weight slow.gpr phase=callers)")" 0.7 1.4
	between "$(ratio "$(weight fast.gpr phase=callers)" "$(weight fast.gpr phase=thread)")" 0.7 1.4
	if has_pmu; then
		# The weights are cycles: 200 ms at 0.5 to 6 GHz.
		between "$(weight slow.gpr)" 0.1e9 1.2e9
	else
		near "$(weight slow.gpr)" 200e6 0.3
	fi
}

@test "-p samples threads that run already, in code that was mapped before" {
	burner thread=60000 3>&- &
	BACKGROUND=$!
	has_thread() { (($(find "/proc/$BACKGROUND/task" -mindepth 1 -maxdepth 1 | wc -l) >= 2)); }
	wait_until has_thread
	gpurec -F 1999 -g -p $BACKGROUND -d 300ms -o a.gpr
	between "$(percent a.gpr 'in_thread;spin')" 80 100
}

@test "an ordinary user samples user code, and a file with no build id is known by its content" {
	# That user may not enter our folders.
	PUBLIC=$(mktemp -d /tmp/gpurec-test.XXXXXX)
	cp "$BUILD/bin/gpurec" "$PUBLIC"
	objcopy --remove-section .note.gnu.build-id "$BUILD/tests/programs/burner" "$PUBLIC/bare"
	chmod -R a+rX "$PUBLIC"
	as_user=()
	if [[ $(id -u) == 0 ]]; then
		(($(</proc/sys/kernel/perf_event_paranoid) == 2)) || skip "perf_event_paranoid is not 2"
		as_user=(setpriv --reuid=65534 --regid=65534 --clear-groups)
	fi
	"${as_user[@]}" "$PUBLIC/gpurec" -F 999 -g -- "$PUBLIC/bare" callers=100 >a.gpr
	[[ $(id -u) != 0 || $(gpudump --info a.gpr) =~ sample.event:\ (cpu-clock|cycles):u ]]
	crc=$(python3 -c 'import sys, zlib; print("%08x" % zlib.crc32(sys.stdin.buffer.read()))' <"$PUBLIC/bare")
	contains "$(gpudump --info a.gpr)" "bare, build id crc32:$crc"
	between "$(percent a.gpr 'heavy;spin')" 55 90
}

@test "samples that a stopped recorder loses are counted" {
	(($(</proc/sys/kernel/perf_event_max_sample_rate) >= 40000)) || skip "the kernel would throttle"
	mkfifo go
	# On one CPU, whose ring holds 13,107 samples.
	cpu=$(awk '/^Cpus_allowed_list/ { print $2 + 0 }' /proc/self/status)
	gpurec -F 19999 -o a.gpr -- taskset -c "$cpu" sh -c ': >started; read -r _ <go; burner callers=1200; : >finished' 2>errors 3>&- &
	BACKGROUND=$!
	wait_until test -e started
	kill -STOP $BACKGROUND
	echo >go
	wait_until test -e finished
	kill -CONT $BACKGROUND
	wait $BACKGROUND
	contains "$(<errors)" "samples were lost"
	BACKGROUND=
	lost=$(gpudump --info a.gpr | awk '/note: lost samples/ { print $4 }' | sum)
	between "$lost" 1 24000
	near $((lost + $(gpudump --samples a.gpr 2>/dev/null | wc -l))) 24000 0.3
}

@test "-a finds the code of any process" {
	needs_permit machine
	cp "$BUILD/tests/programs/burner" only_here
	gpurec -a -F 999 -o a.gpr -- ./only_here callers=100
	# Its 100 ms of CPU time are 100 samples, whatever else runs.
	between "$(gpudump --samples a.gpr 2>/dev/null | cells weight module=only_here | wc -l)" 60 140
}

@test "processes too short to be sampled get a warning" {
	! has_pmu || skip 'this machine has a PMU'
	run -0 gpurec -F 9 -o a.gpr -- bash -c 'for i in {1..40}; do (:); done'
	contains "$output" "too briefly"
}

@test "a rate that the kernel would refuse is refused by name" {
	run gpurec -F $(($(</proc/sys/kernel/perf_event_max_sample_rate) + 1)) -o a.gpr -- touch ran
	[[ $status == 125 && $output == *-F:* && ! -e ran && ! -e a.gpr ]]
}
