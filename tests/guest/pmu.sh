# Real hardware counters. The loop is two instructions a turn, and the guest has six counters.
# shellcheck shell=dash disable=SC2046 # the figures are split into words on purpose

FOUR='{instructions:u,instructions:u,instructions:u,instructions:u}'

test_instructions_grow_tenfold_with_ten_times_the_work() {
	set -- $(pmu 1000000 instructions:u) $(pmu 10000000 instructions:u)
	report "$2 and $6 instructions"
	same "$1 $5" '0 0'
	between "$2" 2000000 2000500
	between "$6" 20000000 20000500
}

test_a_second_read_is_twice_the_first() {
	set -- $(pmu twice instructions:u)
	report "$2, then $6"
	same "$1 $5" '0 0'
	between "$2" 20000000 20010000
	between "$6" 40000000 40020000
}

test_raw_and_named_pmu_events_count() {
	for event in r08:u armv8_pmuv3/event=0x8/u armv8_pmuv3/inst_retired/u inst_retired:u; do
		set -- $(pmu 1000000 "$event")
		same "$1" 0
		between "$2" 2000000 2000500
	done
}

test_too_many_events_give_a_partial_read() {
	set -- $(pmu 50000000 "$FOUR,$FOUR")
	report "$2 instructions, running for $4 of $3 ns"
	same "$1" -2
	between $((100 * $4 / $3)) 40 60
	between $(($2 * $3 / $4)) 99000000 101000000
}

test_retrying_gives_up_at_its_bound() {
	set -- $(pmu retry "$FOUR" 99)
	same "$1 $5" '-2 5'
	[ "$3" -gt "$4" ]
}

test_retrying_succeeds_when_contention_ends() {
	set -- $(pmu retry "$FOUR" 2)
	same "$1 $5 $3" "0 3 $4"
	between "$2" 20000000 20000500
}

test_a_pinned_event_with_no_counter_is_a_partial_read() {
	same "$(pmu 1000 "$FOUR:D,$FOUR:D" | cut -d ' ' -f 1)" -2
}

test_refusals_name_cause_and_cure() {
	contains "$(pmu 1 "${FOUR%\}},${FOUR#\{}")" 'split the group'
	contains "$(pmu 1 LLC-prefetch-misses)" 'cannot count that event'
	contains "$(su nobody -c 'pmu 1 instructions')" 'is 3, which forbids every perf event'
}
