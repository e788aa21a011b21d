# Labels from gpumark and libgpurec, and what the recorder makes of them.
# shellcheck disable=SC2016 # an inner shell expands them
load common
load perf

# Of a phase that touches 1,000 pages. ThreadSanitizer faults in pages of its own.
MOST_FAULTS=1020
[[ ${SANITIZE:-} != thread ]] || MOST_FAULTS=1200
# Of starting a small program. A sanitizer maps much more.
START_FAULTS=400
[[ -z ${SANITIZE:-} ]] || START_FAULTS=5000

teardown() {
	[[ -z ${recorder:-} ]] || kill -CONT "$recorder" 2>/dev/null || true
	touch go resumed
}

# flood_stopped_recorder ARGUMENT...: the recorder is stopped while labeler floods it, then goes on.
flood_stopped_recorder() {
	gpurec -I 10ms -e mem.used -- labeler "$@" >log 2>errors &
	recorder=$!
	wait_until test -e waiting
	kill -STOP "$recorder"
	touch go
	wait_until test -e flooded
	kill -CONT "$recorder"
}

# lost WORD <INFO: the number in the note of a loss that starts with that word.
lost() {
	sed -nE "s/.*$1.* were lost .*\(x([0-9]+)\).*/\1/p"
}

@test "a phase of a few milliseconds gets its own page faults, and the phases add up" {
	needs_perf
	gpurec -I 100ms -e page-faults,task-clock -- labeler faults 1000 >log
	between "$(total log touch "page-faults$U")" 1000 "$MOST_FAULTS"
	near "$(gpusummary log | grep -v '(all)' | cells total "stream=page-faults$U" | sum)" \
		"$(total log '(all)' "page-faults$U")"
}

@test "a phase between two ticks gets its own CPU time, with no perf event" {
	gpurec -I 30s -e proc.cpu -- sh -c \
		'gpumark before; sleep 0.2; burner child=100; gpumark after; sleep 0.2; gpumark end' >log
	between "$(total log child proc.cpu)" 0.07 0.5
	between "$(total log after proc.cpu)" 0 "$(total log child proc.cpu | awk '{ print $1 / 2 }')"
}

@test "gpumark sends phases, ranges, counts, results and tags" {
	gpurec -e mem.used -- sh -c '
		gpumark "a, b" --begin outer --count tokens=5 --result "time [ms]=1" --tag k=v
		gpumark --count tokens=0.5 --end outer --result "time [ms]=12.5" -- -next
		gpumark --count tokens=2' >log
	gpudump --labels --verbatim log >labels
	same "$(cells kind <labels | xargs)" 'phase begin end phase'
	same "$(cells name <labels | paste -sd '|')" 'a, b|outer|outer|-next'
	same "$(cells track <labels | sort -u | wc -l)" 1
	same "$(total log 'a, b' tokens) $(total log '(all)' tokens)" '5.5 7.5'
	same "$(gpusummary log | cells mean stream=time unit=ms)" 12.5
	gpureplay --where k=v log | gpudump --labels | grep -q outer
}

@test "gpumark does nothing with no recorder, and refuses wrong usage" {
	run -0 gpumark phase --count a=1
	same "$output" ''
	GPUREC_LABELS=0:0 run -0 gpumark phase
	contains "$output" 'recorder has ended'
	for arguments in '' 'two words' '--count a' '--count a=x' '--result a=nan' '--tag =v' "$(printf '%01023d' 0)"; do
		# shellcheck disable=SC2086 # several words
		run -2 gpumark $arguments
	done
}

@test "threads that label fast lose nothing, and no counter steps back" {
	needs_perf
	gpurec -I 1ms -e page-faults,task-clock -- labeler threads 5000 >log 2>errors
	# ThreadSanitizer can hold a busy machine below that rate.
	[[ ${SANITIZE:-} == thread ]] || contains "$(<errors)" 'faster than 10000 a second'
	same "$(gpudump --labels log | grep -c step)" 40000
	gpudump log >readings
	gpusummary log >summary
	same "$(cells total 'phase=(all)' stream=steps <summary)" 20000
	same "$(cells mean stream=last <summary)" 4999
	between "$(cells total phase=touch "stream=page-faults$U" <summary)" 1000 "$MOST_FAULTS"
	for stream in page-faults task-clock; do
		grep "$stream" readings | cut -d, -f5 | never_falls
	done
	# 20,000 results are a few definitions.
	between "$(wc -c <log)" 1 600000
}

@test "200 threads that label flat out lose nothing" {
	gpurec -e mem.used -- labeler crowd 500 >log
	same "$(total log '(all)' items)" 100000
	same "$(gpudump --labels log | cut -d, -f3 | sort | uniq -c | xargs)" '100000 begin 100000 end 1 kind'
}

@test "senders that die in mid-message hold up nobody" {
	gpurec -e mem.used -- labeler killed-senders 1000 >log
	same "$(total log '(all)' items)" 1000
}

@test "a count keeps its total while the log's reader is stalled" {
	gpurec -e mem.used --buffer 64 -- labeler paced 100000 2>errors | (wait_until test -e sent && cat) >log
	contains "$(<errors)" 'reader stalled'
	same "$(total log '(all)' items)" 100000
	contains "$(gpusummary log | cells note stream=noise)" 'readings were lost'
}

@test "a level runs straight from one reading to the next, however far apart" {
	gpurec -I 10ms -e mem.used -- sh -c 'gpumark --level "loss [nat]=3"; sleep 0.3; gpumark --level "loss [nat]=1"' >log
	gpusummary log >summary
	same "$(for column in mean min max unit; do cells $column stream=loss <summary; done | xargs)" '2 1 3 nat'
	between "$(cells total stream=loss <summary)" 0.6 20
}

@test "a program that speaks the protocol of release 1.0 is still heard, beside a new one" {
	gpurec -e mem.used -- sh -c 'gpumark new; python3 "$0"; gpumark --count items=1' \
		"$ROOT/tests/compat/send_protocol1.py" >log 2>errors
	same "$(gpudump --labels log | cut -d, -f3,4 | xargs)" 'kind,name phase,new phase,old begin,step end,step'
	same "$(total log '(all)' items) $(total log '(all)' score)" '3.5 7'
	contains "$(<errors)" 'names of labels were cut'
}

@test "a process with another /proc gets its channel by asking" {
	unshare -Urpf --mount-proc true || skip 'no PID namespaces'
	gpurec -e mem.used -- unshare -Urpf --mount-proc labeler paced 1000 >log
	same "$(total log '(all)' items)" 1000
}

@test "a read that comes too late is dropped, and one that is stale is no reset" {
	needs_perf
	gpurec -I 10ms -e page-faults -- labeler stale-reads 1000 | cat >log
	gpudump log | cells value | never_falls
	between "$(total log '(all)' "page-faults$U")" 1000 $((MOST_FAULTS + START_FAULTS))
}

@test "a stopped recorder does not hang the program, and the loss is in the log" {
	flood_stopped_recorder flood 250000
	wait_until sh -c 'gpudump --labels log 2>/dev/null | grep -q flood'
	touch resumed
	wait "$recorder"
	contains "$(<errors)" 'labels were lost'
	contains "$(<errors)" 'counts, results or tags were lost'
	same "$(gpudump --labels log | cut -d, -f4 | uniq | xargs)" 'name first flood (unknown) last'
	gpudump --info log >info
	same "$(($(gpudump --labels log | grep -c flood) + $(lost labels <info)))" 250000
	same "$(($(total log '(all)' items) + $(lost levels <info)))" 250000
}

@test "a loss marks a result that is not set again, and a count whose first amounts it took" {
	flood_stopped_recorder lost-values 500000
	wait_until grep -q 'were lost' errors
	touch resumed
	wait "$recorder"
	gpusummary log >summary
	same "$(for name in late stale fresh; do cells note stream=$name <summary; done)" \
		"$(rows 'counts were lost' 'a later value may have been lost')"
}

@test "a recorder that is stopped before the first label still gets them all" {
	gpurec -e mem.used -- sh -c 'touch waiting; until [ -e go ]; do sleep 0.01; done; 
		for i in $(seq 30); do gpumark $i; done; touch sent' >log &
	recorder=$!
	wait_until test -e waiting
	kill -STOP "$recorder"
	touch go
	wait_until test -e sent
	kill -CONT "$recorder"
	wait "$recorder"
	same "$(gpudump --labels log | cells name | xargs)" "$(seq 30 | xargs)"
}

@test "a killed recorder does not kill the program" {
	gpurec -e mem.used -- setsid -fw sh -c 'labeler flood 250000; echo $? >status' >log 2>&1 &
	wait_until test -e waiting
	kill -KILL $!
	touch go resumed
	wait_until test -s status
	same "$(<status)" 0
}

@test "a program may fork, and close every descriptor" {
	gpurec -e mem.used -- labeler closes-files >log
	same "$(gpudump --labels log | cells name | xargs)" 'first child second'
	[[ -e victim && ! -s victim ]]
}

@test "labels from a time namespace are on the recorder's clock" {
	unshare -Ur --time --fork true || skip 'no time namespaces'
	gpurec -e mem.used -- sh -c 'gpumark a; unshare -Ur --time --fork --monotonic 86400 gpumark b; gpumark c' >log
	same "$(gpudump --labels log | cells name | xargs)" 'a b c'
}

@test "odd names and values are kept apart, cut or left out, with a warning" {
	needs_perf
	gpurec -e page-faults -- labeler odd-values >log 2>errors
	for part in 'limit of 1022 bytes' "count 'size [B]'" "result 'loss'" "result 'wall'"; do
		contains "$(<errors)" "$part"
	done
	same "$(gpudump --labels log | cells name | xargs)" "(unnamed) $(printf 'é%.0s' {1..511})"
	same "$(total log '(all)' size) $(total log '(all)' 'size#2')" '1 2'
	between "$(total log '(all)' "page-faults$U")" 20 "$START_FAULTS"
	between "$(total log '(all)' wall)" 0 10
}

@test "each of gpubench's runs has its own labels and counts" {
	needs_perf
	gpubench -r 2 -w 1 -e page-faults 'labeler faults 1000' 'gpumark only --result score=3' >log
	gpusummary log >summary
	for faults in $(cells total phase=touch "stream=page-faults$U" <summary); do
		between "$faults" 1000 "$MOST_FAULTS"
	done
	same "$(gpudump --labels log | cells name | sort | xargs)" 'after after before before only only touch touch'
	same "$(cells total stream=score <summary | xargs)" '3 3'
}

@test "after a lead-in, the phase and the open ranges stand at time zero, and its counts are left out" {
	cat >program <<-'END'
		gpumark old --begin done --begin open --count n=5 --result kept=1
		for i in $(seq 12); do gpumark warm; done
		gpumark --end done
		touch ready
		until [ -e driven ]; do sleep 0.01; done
		gpumark work --end open --count n=2
		touch marked
		exec sleep 20
	END
	gpubench -r 1 -w 0 -e mem.used --ready 'until [ -e ready ]; do sleep 0.01; done' \
		--driver 'touch driven; until [ -e marked ]; do sleep 0.01; done' 'sh program' >log
	same "$(gpudump --labels log | cells name time_s=0 | xargs)" 'open warm'
	same "$(total log '(all)' n) $(total log '(all)' kept)" '2 1'
}
