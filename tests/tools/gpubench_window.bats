#!/usr/bin/env bats
# shellcheck disable=SC2016 # the commands are for gpubench's shells
load common
load desktop
load gpu

teardown() {
	stop_desktop
}

# figures COLUMN STREAM [PHASE]: of each run in ./log.
figures() {
	gpusummary log | cells "$1" "stream=$2" "phase=${3:-(all)}"
}

# Each process of ./pids has ended, and has been reaped.
all_gone() {
	[[ -s pids ]]
	run -1 ps -o pid=,args= -p "$(paste -sd, pids)"
}

@test "-d measures after the lead-in and --ready, six rounds of the default streams, and ends everything" {
	use_nvml ''
	gpubench --root root -d 50ms --lead-in 10ms -o log -n only \
		--prepare 'rm -f settled; echo prepare >>order' --conclude 'echo conclude >>order' \
		--ready 'until [ -e settled ]; do sleep 0.01; done; kill -0 $GPUBENCH_PID && echo ready >>order' \
		'echo start >>order; setsid sleep 100 & echo $! >>pids; echo $$ >>pids
		burner callers=100; gpumark resting; : >settled; exec sleep 100'
	same "$(xargs <order)" "$(yes 'prepare start ready conclude' | head -n 6 | xargs)"
	same "$(figures total proc.cpu | wc -l)" 6
	# The lead-in used 0.6 s.
	between "$(figures total proc.cpu | sum)" 0 0.1
	same "$(gpudump --labels log | cells time_s name=resting | sort -u)" 0
	between "$(figures duration_s proc.cpu | sort -n | head -n 1)" 0.05 0.5
	info=$(gpudump --info log)
	contains "$info" "primary_metric: proc.cpu"
	[[ $info != *"result cpu"* && $info != *max_rss* && $info != *exit_status* ]]
	all_gone
}

@test "any command can drive and label, and is no part of the program's figures" {
	use_nvml ''
	gpubench --root root -r 1 --ready true -L ms 200 -o log \
		--driver 'burner callers={ms}; cat; sleep 100 & echo $! >pids' 'sleep 100' 'sleep 101'
	between "$(figures duration_s proc.cpu callers | sum)" 0.4 20
	between "$(figures total proc.cpu | sum)" 0 0.1
	all_gone
}

@test "events and samples cover only the window" {
	needs_permit user
	gpubench -r 1 -e task-clock -F 999 -g -o log --ready 'until [ -e settled ]; do sleep 0.01; done' \
		--driver ': >go; until [ -e finished ]; do sleep 0.01; done' \
		'burner library=300; : >settled; until [ -e go ]; do sleep 0.01; done; burner thread=100; : >finished; sleep 100'
	between "$(gpusummary -e 'task-clock*' log | cells total 'phase=(all)')" 0.09 0.29
	stacks=$(gpusymbolize log 2>/dev/null | gpudump --format folded)
	contains "$stacks" 'in_thread;spin'
	[[ $stacks != *adler32* ]]
}

@test "a program that exits early, or a hook that fails, fails the run and says when" {
	while IFS='|' read -r program ready driver message; do
		rm -f pids
		run -1 gpubench --ready "$ready" --driver "echo \$\$ >>pids; $driver" -o log "$program"
		contains "$output" "$message"
		[[ ! -e log ]]
		if [[ $message == *--ready* || $message == *"cannot run"* ]]; then [[ ! -e pids ]]; else all_gone; fi
	done <<'END'
./no-such-program|sleep 100|true|cannot run the program: No such file
sh -c 'echo no display >&2; exit 3'|sleep 100|true|exited with status 3 during --ready
sh -c 'until [ -s pids ]; do sleep 0.01; done'|true|sleep 100|the program exited while the driver ran
sleep 100|echo no window >&2; false|true|--ready echo no window >&2; false exited with status 1
sleep 100|true|exit 7|exited with status 7
sleep 100|true|gpudrive --backend print no.keys|no.keys: No such file
sleep 100|true|gpudrive --version|without gpudrive saying that it began
END
	run -1 gpubench --scan --lead-in 1m -d 1s -o log 'echo "#MP:L:1:early"'
	contains "$output" "the program exited during the lead-in"
	run -1 gpubench --timeout 100ms --ready 'sleep 100' -d 1s -o log 'sleep 100'
	contains "$output" "the --timeout of 100 ms ran out during --ready"
	for wrong in '--lead-in 1s' '--ready true' '-d 1s --driver true' '-d 1s -i'; do
		# shellcheck disable=SC2086
		run -2 gpubench $wrong -o log true
	done
	run -2 gpubench -d 1s -o log 'sleep {iterations}'
}

@test "an interrupt ends the driver before the program" {
	hold='trap "echo $0 >>order; exit" TERM; echo $$ >>pids; while :; do sleep 0.01; done'
	gpubench --ready 'until [ -s pids ]; do sleep 0.01; done' --driver "exec sh -c '$hold' driver" -o log \
		"sh -c '$hold' program" 2>errors 3>&- &
	both_run() { [[ -e pids && $(wc -l <pids) == 2 ]]; }
	wait_until both_run
	kill -TERM $!
	wait $! || same $? 143
	same "$(xargs <order)" "driver program"
	all_gone
}

@test "the window leaves out gpudrive's wait, and opens with the script's first phase" {
	start_desktop
	printf 'phase one\nsleep 50ms\n' >one.keys
	printf 'phase two\nsleep 50ms\n' >two.keys
	gpubench -r 1 --ready true -o log 'sleep 100' \
		--driver 'gpudrive --backend x11 --wait 1s one.keys && gpudrive --backend x11 <two.keys'
	same "$(gpudump --labels log | cells name | xargs)" "one two"
	same "$(gpudump --labels log | cells time_s name=one)" 0
	between "$(figures duration_s proc.cpu)" 0.1 0.99
}

@test "an A/B of two xterm settings gives engine load and CPU use per phase" {
	needs_device_events
	add_i915 rcs0=busy vcs0=idle
	start_desktop
	printf 'delay 2ms\nphase typing\ntype the quick brown fox\nkey ctrl+u\nsleep 60ms\n' >ab.keys
	printf 'phase flood\ntype seq 1 4000; echo done >>typed\nkey enter\nsleep 120ms\n' >>ab.keys
	gpubench --root root -I 20ms --lead-in 50ms -o log -n jump -n smooth \
		--prepare 'rm -f window' --driver 'gpudrive --backend x11 ab.keys; until [ -s typed ]; do sleep 0.01; done; rm typed' \
		--ready 'until [ -s window ]; do sleep 0.01; done; until xdotool windowfocus --sync $(cat window); do :; done' \
		-L scroll -j,+j 'xterm {scroll} -e sh -c "echo \$PPID >>pids; echo \$\$ >>pids; echo \$WINDOWID >window; exec sh"'
	gpucompare log >report
	same "$(cells metric primary=true <report)" gpu0.util
	for phase in '(all)' typing flood; do
		same "$(cells n "phase=$phase" metric=proc.cpu stat=mean <report)" 6
		for stat in mean max; do
			between "$(cells baseline_median "phase=$phase" metric=gpu0.rcs0 stat=$stat <report)" 90 110
			same "$(cells candidate_median "phase=$phase" metric=gpu0.vcs0 stat=$stat <report)" 0
		done
	done
	same "$(cells phase <report | sort -u | xargs)" "(all) flood typing"
	same "$(wc -l <pids)" 24
	all_gone
}
