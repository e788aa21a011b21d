#!/usr/bin/env bats
# shellcheck disable=SC2016,SC2086,SC2317 # scripts in quotes; a row is a command's words; each() calls the checks
load common
load recording

# What each tool reads on standard input, and its command.
READERS=(
	'a.gpr gpudump'
	'a.gpr gpudump --info'
	'a.gpr gpudump --samples'
	'a.gpr gpudump --format trace'
	'a.gpr gpuresample'
	'a.gpr gpusummary'
	'a.csv gpusummary'
	'a.gpr gpucompare'
	'a.gpr gpuplot'
	'a.gpr gpureplay'
	'a.gpr gpureplay --start 1s'
	'a.gpr gpureplay --merge'
	'a.gpr gpusymbolize'
	'a.gpr gpusymdiff'
	'a.csv gpuimport'
	'a.mp gpuimport'
	'a.json gpuimport'
	'a.keys gpudrive --backend print --wait 0s'
)
WRITERS=(
	"${READERS[@]}"
	'/dev/null gpurec -d 10ms'
	'/dev/null gpurec --list'
	'/dev/null gpubench -r 1 -w 0 true'
	'/dev/null gpumark --help'
)

setup_file() {
	cd "$BATS_FILE_TMPDIR" || return
	local round variant script=()
	for round in 1 2 3; do
		for variant in 1 2; do
			script+=("run 100$round$variant 1; tag variant v$variant; tag round $round"
				"stream power level unit=W; 0 power 5; 0 phase work; 1 sample ${variant}0$round cycles 1 1 0,0,main"
				"2 power 7; result wall $variant.0$round s; end 2")
		done
	done
	log_of "${script[@]}" >a.gpr
	rows 'time,power [W]' 0,5 1,6.5 2,7 3,8 >a.csv
	rows '#MP:L:1700000000000000:work' '#MP:M:W:1700000000'{0,1,2}'00000:5000' >a.mp
	cp "$FIXTURES/compare/hyperfine-2.json" a.json
	rows 'key a' >a.keys
}

setup() {
	cd "$BATS_TEST_TMPDIR" && cp "$BATS_FILE_TMPDIR"/a.* .
}

# each CHECK ROW...: calls CHECK with $input set and the command's words.
each() {
	local row input command
	for row in "${@:2}"; do
		read -r input command <<<"$row"
		echo "$command <$input"
		$1 $command
	done
}

# ends_with STATUS COMMAND...: its messages are left in the file `said`.
ends_with() {
	local status=0
	"${@:2}" 2>said || status=$?
	# shellcheck disable=SC2053 # STATUS is a pattern
	[[ $status == $1 ]] || { echo "status $status: $(<said)" >&2 && false; }
}

@test "the table has every tool" {
	same "$(rows "${WRITERS[@]}" | cut -d' ' -f2 | sort -u)" "$(ls "$BUILD/bin")"
}

@test "a full disk is a failure that says so" {
	check() {
		ends_with 1 "$@" <"$input" >/dev/full
		contains "$(<said)" 'cannot write standard output: No space left on device'
	}
	each check "${WRITERS[@]}"
}

@test "a closed pipe ends a tool quietly, even if it was started with SIGPIPE ignored" {
	check() {
		ends_with '@(0|141)' env --default-signal=PIPE "$@" <"$input" >&6
		same "$(grep -v -e warning: -e note: said)" ''
		ends_with '@(0|1|141)' env --ignore-signal=PIPE "$@" <"$input" >&6
		same "$(grep -v -e warning: -e note: said)" ''
	}
	mkfifo pipe
	# shellcheck disable=SC2094 # the reading end is there only to let the other open
	exec 5<>pipe 6>pipe 5<&-
	each check "${WRITERS[@]}"
}

@test "input that comes a byte at a time gives the same" {
	shown() {
		if [[ $1 == gpu@(replay|symbolize|import) ]]; then gpusummary; else cat; fi
	}
	check() {
		set -o pipefail
		"$@" < <(cat "$input") | shown "$1" >whole
		"${PYTHON:-python3}" -IS "$ROOT/tests/faults/dribble.py" <"$input" | "$@" | shown "$1" >dribbled
		[[ -s whole ]]
		same "$(<dribbled)" "$(<whole)"
	}
	each check "${READERS[@]}"
}

@test "empty input is a failure that names it, and leaves the output as it was" {
	check() {
		ends_with 1 "$@" < <(:) >out
		contains "$(<said)" 'standard input'
		same "$(<out)" ''
		[[ $1 != gpudrive ]] || return 0
		ends_with 1 "$@" -o kept empty
		contains "$(<said)" empty
		same "$(<kept)" before
	}
	echo before >kept
	touch empty
	each check "${READERS[@]}"
}

@test "a signal ends a tool that waits for input, and leaves no process or file behind" {
	waits() {
		[[ $(ps -o stat=,comm= -p "$1") == S*gpu* ]] && ! read -rt 0 -u 5
	}
	session_is_over() {
		[[ $(ps -o stat= -s "$1") != *[RSD]* ]]
	}
	check() {
		mkfifo pipe
		exec 5<>pipe
		head -c -1 "$input" >&5
		TMPDIR=$PWD/tmp setsid "$@" <pipe >/dev/null 3>&- 5>&- &
		wait_until waits $!
		kill -TERM $!
		ends_with 143 wait $!
		wait_until session_is_over $!
		same "$(ls -A tmp)" ''
		rm pipe
	}
	mkdir tmp
	each check "${READERS[@]}"
}

@test "a recorder that was suspended leaves a gap, keeps totals and does not catch up" {
	gpurec -I 5ms -e 'mem.used,proc.cpu' -o a.gpr sh -c '
		touch ready; until [ -e stopped ]; do sleep 0.02; done
		burner callers=100; sleep 0.3; touch burnt; until [ -e go ]; do sleep 0.02; done; sleep 0.1' 3>&- &
	wait_until test -e ready
	kill -STOP $!
	touch stopped
	wait_until test -e burnt
	kill -CONT $!
	touch go
	wait $!
	contains "$(figure a.gpr note mem.used)" 'gaps: readings cover'
	contains "$(figure a.gpr note proc.cpu)" 'spread evenly over gaps'
	near "$(figure a.gpr total proc.cpu)" "$(figure a.gpr mean cpu)" 0.1
	between "$(figure a.gpr readings mem.used)" 2 "$(figure a.gpr duration_s mem.used | awk '{ print ($1 - 0.4) * 200 + 3 }')"
	same "$(gpudump --labels a.gpr | cells name)" callers
}

@test "a step of the wall clock moves no reading, label or #MP: line, and --clock wall follows it" {
	for step in 3600 -3600; do
		rm -f step
		WALL_STEP_LINK=$PWD/step LD_PRELOAD=$BUILD/tests/wall_step.so ASAN_OPTIONS=verify_asan_link_order=0 \
			gpurec -I 10ms -e mem.used --scan -o a.gpr sh -c '
			line() { echo "#MP:M:W:$(date +%s%6N):$1"; }
			buffered=$(line 1000); sleep 0.05; gpumark before; ln -s -- "$0" step
			line 2000; sleep 0.1; gpumark after; line 3000; echo "$buffered"' "$step" >/dev/null
		between "$(figure a.gpr mean wall)" 0.15 60
		between "$(figure a.gpr duration_s mem.used)" 0.15 60
		same "$(gpudump -e power a.gpr | cells value | xargs)" '1 2 3'
		same "$(gpusummary -e power a.gpr | cells readings | xargs)" '3 1 1 1'
		between "$(gpudump --clock wall -e mem.used a.gpr | cells time_s |
			awk 'NR == 1 { first = $1 } END { print $1 - first }')" "$step" $((step + 60))
	done
}

@test "a command may fork 1,000 children at once, with few descriptors to spare" {
	cat >fork.py <<-'END'
		import os, time
		gate, opener = os.pipe()
		for _ in range(1000):
		    if not os.fork():
		        os.close(opener)
		        os.read(gate, 1)
		        os._exit(0)
		os.system("until gpudump -e proc.threads a.gpr 2>&1 | grep -q ,100.$; do sleep 0.2; done")
		os.close(opener)
		for _ in range(1000):
		    os.wait()
	END
	(ulimit -n 128 && gpurec -e 'proc.*' -d 60s -o a.gpr "${PYTHON:-python3}" -IS fork.py)
	same "$(facts a.gpr 'info["exit_status"]')" 0
	between "$(figure a.gpr max proc.threads)" 1001 1005
	near "$(figure a.gpr total proc.cpu)" "$(figure a.gpr mean cpu)" 0.05
	gpudump -e proc.cpu a.gpr | cells value | sort -c -g
}
