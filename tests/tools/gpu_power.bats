#!/usr/bin/env bats
# NVIDIA's power, energy and lagging sensors, as the stand-in replays a real H200's. Under the load
# that GPU drew 303 W and was 98% busy, and at rest it drew 121 W.
# shellcheck disable=SC2016,SC2030,SC2031 # inner shells expand these; each test is its own shell
load common
load gpu

use_wave() {
	use_nvml h200
	export STANDIN_WAVE=$FIXTURES/h200/wave-$1.csv
}

# record_in FOLDER [GPUREC'S ARGUMENTS]: in the background, since most of it is waiting.
record_in() {
	mkdir -p "$1/root"
	(cd "$1" && record_gpus "${@:2}") &
	recorders+=($!)
}

await_recorders() {
	local pid
	for pid in "${recorders[@]}"; do
		wait "$pid" || return
	done
}

# phases_are STREAM LEAST_ON MOST_OFF [ERROR]: for ./log. With ERROR, its total is that near the counter's.
phases_are() {
	local on off total
	read -r on off total < <(python3 -IS "$ROOT/tests/gpu/wave_means.py" log "$STANDIN_WAVE" "$1")
	echo "$PWD $1"
	between "$on" "$2" 307 && between "$off" 0 "$3" || return
	[[ ! $4 ]] || near "$total" "$(counted_in_wave)" "$4"
}

# What the real counter rose by in one turn of the wave, in joules.
counted_in_wave() {
	awk -F, '$2 == "energy_mj" { if (!first) first = $3; last = $3 } END { print (last - first) / 1000 }' \
		"$STANDIN_WAVE"
}

@test "phases of 130 and 170 ms each get their own power, at any interval and on any clock" {
	use_wave 130ms
	record_in default -d 1.2s
	STANDIN_CLOCK=boot record_in short -d 1.2s -I 10ms
	record_in long -d 1.2s -I 5s
	STANDIN_FAULTS='0:*GetSamples:3' record_in polled -d 1.2s -I 10ms
	STANDIN_CLOCK=own record_in unknown -d 1.2s
	await_recorders
	for folder in default short long; do
		cd "$BATS_TEST_TMPDIR/$folder"
		phases_are gpu0.power 275 145
		phases_are gpu0.energy 275 145 0.015
		same "$(figure note gpu0.power)" ''
	done
	cd ../polled
	phases_are gpu0.power 240 160
	contains "$(figure note gpu0.power)" "polled, for want of the driver's buffer"
	contains "$(figure note gpu0.energy)" "polled, for want of the driver's buffer"
	cd ../unknown
	phases_are gpu0.power 240 160
	contains "$(figure note gpu0.power)" 'unknown clock'
	# The default step is still the interval.
	same "$(gpuresample -e gpu0.power,gpu0.energy ../default/log | sed -n '3s/,.*//p')" 0.1
}

@test "phases of 2 s get their own load, and their power though the buffer stops" {
	use_wave 2s
	record_in whole -d 4s -I 20ms -e gpu0.util,gpu0.energy,gpu0.energy_counter
	STANDIN_BUFFER_PAUSE='2 99' record_in stops -d 4s
	STANDIN_BUFFER_PAUSE='1 2.5' record_in resumes -d 4s
	use_wave 20ms
	record_in fast -d 1s
	await_recorders
	cd fast
	# Phases of 20 and 30 ms are too short even for the buffer, but the total holds.
	phases_are gpu0.energy 220 185 0.015

	use_wave 2s
	cd ../whole
	phases_are gpu0.util 93 5
	phases_are gpu0.energy 298 126 0.015
	# The counter may be off by one step of 100 ms at 303 W.
	phases_are gpu0.energy_counter 285 139 0.036
	for folder in stops resumes; do
		cd "../$folder"
		# An edge that is misplaced by 100 ms moves a phase's mean by 9 W.
		phases_are gpu0.power 285 139
		phases_are gpu0.energy 285 139
		contains "$(figure note gpu0.power)" 'buffer stopped filling'
		same "$(figure note gpu0.energy | grep -c gaps)" 0
	done
	# The buffer gives 50 readings a second, and polling 10.
	between "$(figure readings gpu0.power)" 130 160
}

@test "the last phase has its readings, and a phase that is too short for a sensor has a note" {
	use_nvml hopper
	record_gpus -e gpu0.power,gpu0.energy,gpu0.util -- sh -c 'gpumark first; sleep 0.17; gpumark last; sleep 0.09'
	# Each total is the steady value for all of the phase.
	same "$(awk -F, '$4 == "last" { printf "%s %.1f ", $8, $16 / $7 }' summary.csv)" \
		'gpu0.power 300.0 gpu0.energy 300.0 gpu0.util 80.0 '
	contains "$(grep 'first.*gpu0.util' summary.csv)" 'update period of 167 ms'
	same "$(cells note phase=first stream=gpu0.power <summary.csv)" ''
}

@test "the energy has a note if the driver's counter disagrees" {
	use_nvml hopper
	STANDIN_COUNTER_PERCENT=300 record_in off -d 600ms
	record_in right -d 600ms
	await_recorders
	cd off
	contains "$(figure note gpu0.energy)" "the run has "
	contains "$(figure note gpu0.energy)" "by the driver's counter"
	cd ../right
	same "$(figure note gpu0.energy)" ''
}

@test "a fetch that blocks or fails is made up for by polling, and holds no row back" {
	use_nvml hopper
	for fault in 1500ms 999; do
		STANDIN_FAULTS="0:*GetSamples:$fault:broken" record_in "$fault" -e gpu0.power -- \
			sh -c ': >broken; sleep 1'
	done
	await_recorders
	for fault in 1500ms 999; do
		cd "$BATS_TEST_TMPDIR/$fault"
		near "$(figure total gpu0.power)" "$(figure duration_s gpu0.power | awk '{ print 300 * $1 }')" 0.001
		contains "$(figure note gpu0.power)" 'partly polled'
	done
}

@test "a costly call is spaced out, unless it is named, and then comes with a warning" {
	use_nvml h200
	export STANDIN_FAULTS='0:*GetSamples:3'
	record_in default -d 1s -I 10ms
	record_in named -d 1s -I 10ms -e gpu0.energy,gpu0.energy_counter
	STANDIN_FAULTS='0:*Temperature:5ms:slow' record_in later -I 10ms -- sh -c ': >slow; sleep 0.9'
	await_recorders
	# 3.1 ms is 0.5% of 620 ms.
	cd default
	between "$(values gpu0.energy | wc -l)" 2 3
	same "$(grep -c costs messages)" 0
	cd ../named
	between "$(values gpu0.energy | wc -l)" 6 13
	contains "$(<messages)" 'gpu0.energy costs'
	cd ../later
	between "$(values gpu0.temp | wc -l)" 3 $(($(values gpu0.clock | wc -l) / 3))
	contains "$(figure note gpu0.temp)" 'read only every'

	read -r period unit cost _ < <(STANDIN_FAULTS='' gpurec --root root --list |
		awk '$1 == "gpu0.energy_counter" { print $(NF - 3), $(NF - 2), $(NF - 1) }')
	between "$cost" 3.1 50
	[[ $unit == s ]] || between "$period" 620 999
}

@test "a value of all ones is missing" {
	use_nvml hopper
	STANDIN_FAULTS='0:*:ones' record_gpus -d 100ms -e gpu0.power,gpu0.energy_counter,gpu0.clock
	same "$(values gpu0.power,gpu0.energy_counter,gpu0.clock | uniq)" failed
}

@test "a log that release 1.0 made on an H200 keeps its figures, which are nvidia-smi's" {
	gpusummary "$ROOT/man/h200-train.gpr" >summary.csv
	same "$(figure total gpu0.energy)" 5089.637
	near "$(figure total gpu0.power)" \
		"$(gpusummary "$FIXTURES/h200/train-nvidia-smi.csv" | cells total stream=gpu0.power)" 0.002
}

@test "each of gpubench's runs has its own energy" {
	use_nvml hopper
	gpubench --root root -r 3 -e gpu0.energy -o log 'sleep 0.1' >/dev/null
	same "$(gpusummary -e gpu0.energy log | awk -F, 'NR > 1 { printf "%.0f ", $16 / $7 }')" '300 300 300 '
}
