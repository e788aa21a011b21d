# gpurec's perf events. tests/guest has those that need hardware counters.
load common
load perf

# as_user COMMAND...: unprivileged, with programs from a folder that anyone can read.
as_user() {
	if [[ $(id -u) == 0 ]]; then
		setpriv --reuid=65534 --regid=65534 --clear-groups "$@"
	else
		"$@"
	fi
}

@test "the cells of a command's events add up to its counts, children included" {
	needs_perf
	for pages in 1 2001; do
		gpurec -I 10ms -e task-clock,page-faults,'cpu.*' -- sh -c "labeler faults $pages; labeler faults $pages" >log
		faults[pages]=$(gpuresample -s 50ms -m total log | cells "page-faults$U" | sum)
		near "${faults[pages]}" "$(gpudump log | cells value "stream=page-faults$U" | tail -n 1)" 1e-6
	done
	between "$(awk "BEGIN { print ${faults[2001]} - ${faults[1]} }")" 3800 4200
	same "$(gpusummary log | cells total_unit 'phase=(all)' "stream=task-clock$U")" s
}

@test "-p counts the threads that are already running" {
	needs_perf
	labeler waiting-threads 10000 &
	wait_until test -e waiting
	gpurec -p $! -I 10ms -e page-faults >log &
	wait_until test -s log
	touch go
	wait
	between "$(total log '(all)' "page-faults$U")" 40000 45000
}

@test "-a counts every CPU" {
	needs_permit machine
	gpurec -a -e cpu-clock -d 200ms >log
	near "$(gpusummary log | cells mean stream=cpu-clock)" $((100 * $(getconf _NPROCESSORS_ONLN))) 0.2
}

@test "an ordinary user counts user mode, where context-switches is missing and not 0" {
	[[ $(</proc/sys/kernel/perf_event_paranoid) == 2 ]] || skip 'perf_event_paranoid is not 2'
	needs_perf
	# By descriptor, as the build folder may be out of that user's reach.
	as_user /proc/self/fd/9 -e page-faults,context-switches -- sleep 0.01 9<"$BUILD/bin/gpurec" >log 2>errors
	contains "$(<errors)" 'perf_event_paranoid=1'
	between "$(total log '(all)' page-faults:u)" 20 2000
	same "$(gpudump log | cells value stream=context-switches:u | sed 's/^$/missing/' | sort -u)" missing
	run -125 as_user /proc/self/fd/9 -o /dev/null -a -e cpu-clock -- true 9<"$BUILD/bin/gpurec"
	contains "$output" 'perf_event_paranoid=0'
}

@test "a device's event has the scale and unit that sysfs gives it" {
	needs_permit machine
	# The stand-in is cpu-clock on one CPU, so a second is 1e9 / 2^32 J.
	gpurec --root "$FIXTURES/perf/hybrid" -e power/energy-pkg/ -- sleep 0.2 >log
	near "$(gpusummary log | cells mean stream=power/energy-pkg/ unit=W)" 0.2328 0.2
}

@test "an event in two groups is two streams" {
	needs_perf
	gpurec -e '{task-clock,faults}:u,{faults,cpu-clock}:u' -- true >log
	same "$(total log '(all)' 'faults:u#2')" "$(total log '(all)' faults:u)"
}

@test "a bad event is an error that names the cure, and the command does not run" {
	while IFS='|' read -r event part; do
		run -125 gpurec -o log -e "$event" -- touch ran
		contains "$output" "$part"
	done <<-'END'
		page-faults:z|bad modifier 'z'
		nopmu/x/|no PMU 'nopmu'
		{page-faults,nonsense}|gpurec --list
	END
	[[ ! -e ran && ! -e log ]]
}

@test "with no PMU, instructions is an error that suggests task-clock" {
	! has_pmu || skip 'this machine has a PMU'
	run -125 gpurec -o log -e instructions -- true
	contains "$output" 'no PMU'
	contains "$output" task-clock
	contains "$(gpurec --list)" 'no PMU'
}
