#!/usr/bin/env bats
# shellcheck disable=SC2016
# gpurec and gpubench when a helper, a file or a pipe fails them.
load common
load recording

# Says who it and its keeper are, and has a child.
WAITER='sleep 30 & echo $! >child; echo $PPID >keeper; echo $$ >pid; wait'

# ends_with STATUS PID
ends_with() {
	local status=0
	wait_until is_gone "$2"
	wait "$2" || status=$?
	same "$status" "$1"
}

@test "a killed keeper is named, and its command is not left behind" {
	killed() {
		rm -f pid
		"${@:2}" 2>errors 3>&- &
		wait_until test -s pid
		kill -9 "$(cat keeper)"
		ends_with "$1" $!
		contains "$(cat errors)" 'the keeper, the helper process that runs commands, was killed'
		is_gone "$(cat pid)"
		is_gone "$(cat child)"
	}
	killed 125 gpurec -o a.gpr sh -c "$WAITER"
	gpudump a.gpr >/dev/null
	killed 1 gpubench --ignore-failure -o a.gpr "$WAITER"
	killed 1 gpubench --prepare "$WAITER" -o a.gpr true
}

@test "a stopped keeper is named and continued, and a signal ends a stopped command" {
	gpurec -o a.gpr sh -c "$WAITER" 2>errors 3>&- &
	wait_until test -s pid
	kill -STOP "$(cat keeper)" "$(cat pid)"
	kill -TERM $!
	ends_with 143 $!
	contains "$(cat errors)" 'keeper, the helper process that runs commands, was stopped'
	wait_until is_gone "$(cat child)"
}

@test "a signal ends a recorder that cannot open its output" {
	is_watching() { (($(find "/proc/$1/fd" -lname '*signalfd*' | wc -l))); }
	mkfifo unread
	for tool in gpurec gpubench; do
		$tool -o unread 'touch ran' 2>errors 3>&- &
		wait_until is_watching $!
		kill -TERM $!
		ends_with 143 $!
		contains "$(cat errors)" 'ended by a signal'
	done
	[[ ! -e ran ]]
}

@test "a log that is being recorded is written by no other tool" {
	gpurec -o b.gpr true
	gpurec -o a.gpr sh -c 'gpumark --count n=3; touch ready; until [ -e go ]; do sleep 0.02; done; gpumark --count n=4' 3>&- &
	wait_until test -e ready
	ln a.gpr link.gpr
	run -125 gpurec -o link.gpr touch ran
	contains "$output" 'link.gpr is being recorded by another process'
	run -125 sh -c 'gpurec touch ran >>a.gpr'
	run -1 gpubench -o a.gpr true
	run -1 gpureplay -o a.gpr b.gpr
	touch go
	wait $!
	[[ ! -e ran ]]
	same "$(figure a.gpr total n)" 7
	gpurec -o a.gpr true
	run -127 gpurec -o new.gpr ./nonesuch
	[[ ! -e new.gpr ]]
}

@test "a log that is being recorded is read so far, even if it ends in mid-frame" {
	gpurec -o b.gpr true
	gpurec -I 20ms -o a.gpr sh -c 'gpumark --count n=3; until [ -e go ]; do sleep 0.02; done' 3>&- &
	has_count() { [[ $(figure a.gpr total n 2>/dev/null) == 3 ]]; }
	wait_until has_count
	run -0 --separate-stderr gpusummary -e n a.gpr
	contains "${stderr-}" 'a.gpr is still being recorded'
	contains "$output" 'still being recorded'
	gpuresample a.gpr >/dev/null
	gpudump <a.gpr >/dev/null
	contains "$(gpucompare b.gpr a.gpr 2>&1)" 'still being recorded, and left out'

	kill -STOP $!
	head -c 40 b.gpr >>a.gpr
	run -0 gpusummary a.gpr
	kill -9 $!
	wait $! || true
	touch go
	run -3 gpusummary a.gpr
}

@test "a check fails if what it must look at could not be kept" {
	# The limit on a file's size stands in for a full TMPDIR. Both variants agree up to it.
	limited() { (ulimit -f "$1" && exec gpubench -r 1 -w 0 -o /dev/null "${@:2}"); }
	local long='trap "" XFSZ; head -c 20000 /dev/zero; echo'
	run -1 limited 16 --same-output "$long a; true" "$long b; true"
	contains "$output" TMPDIR
	run -1 limited 16 --same-check --check "$long {variant}; true" -n a true -n b true
	contains "$output" TMPDIR
	limited 64 --same-output "$long a; true" "$long a;  true"
	# ThreadSanitizer writes a file of its own at the start.
	[[ ${SANITIZE-} != thread ]] || return 0
	run -1 limited 0 --fail-on-stderr 'trap "" XFSZ; echo a >&2; true'
	contains "$output" TMPDIR
}

@test "many files share a few threads, and each is read" {
	for i in {1..200}; do echo "$i" >"f$i"; done
	gpurec -e "$(seq -f file:f%g -s, 200)" -o a.gpr sh -c 'ls "/proc/$(($(ps -o ppid= -p $PPID)))/task" >threads'
	between "$(wc -l <threads)" 32 40
	same "$(gpusummary a.gpr | cells mean | head -n 200)" "$(seq 200)"
}
