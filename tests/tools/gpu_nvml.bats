#!/usr/bin/env bats
# NVIDIA GPUs, through the stand-in library of tests/gpu/nvml_standin.c, which has the values.
# shellcheck disable=SC2016,SC2030,SC2031 # inner shells expand these; each test is its own shell
load common
load recording
load gpu

@test "GPUs are numbered by address, and each has the streams that it supports" {
	use_nvml 'hopper pascal'
	record_gpus -I 20ms -d 500ms -e 'gpu*'
	has_means gpu0.util=81% gpu0.power=250W gpu1.util=80% gpu1.power=300W gpu1.clock=1980MHz \
		gpu1.mem_clock=2619MHz gpu1.mem_util=30% gpu1.mem_used=1024MiB gpu1.temp=65C \
		gpu1.pstate=P2=100% gpu1.throttle=power_cap+sw_thermal+0x1000=100% \
		gpu1.occupancy=3.5% gpu1.sm_active=2.5% gpu1.tensor_active=5.5% gpu1.dram_active=10.5% \
		gpu1.pcie_tx=20.5MiB/s gpu1.power_average=250W gpu1.power_limit=700W gpu1.mem_temp=71C \
		gpu1.mem_total=8192MiB gpu1.sm_clock=1965MHz gpu1.video_clock=1755MHz gpu1.encoder=11% \
		gpu1.decoder=12% gpu0.fan=40%
	same "$(cells stream <summary.csv | grep -cE 'gpu0.(energy|occupancy)')" 0
	same "$(figure mean gpu1.nvlink_rx)" ''
	between "$(figure total gpu1.energy)" 90 210
	contains "$(gpusummary --format table log)" \
		"gpu0: Stand-in pascal, 0000:bf:00.0, nvidia 999.1, vendor's index 1, GPU-00000000-0000-4000-8000-000000000100"

	run -125 gpurec --root root -e gpu0.occupancy -o log -- true
	contains "$output" 'came with Hopper'
}

@test "streams have their true kinds and periods" {
	use_nvml 'hopper ampere pascal'
	record_gpus -I 10ms -d 500ms -e 'gpu?.power,gpu2.energy*,gpu2.occupancy,gpu2.util'
	same "$(declared gpu0.power)" 'level W 10 ms 20 ms'
	same "$(declared gpu1.power)" 'window_mean W 10 ms 100 ms'
	same "$(declared gpu2.power)" 'window_mean W 10 ms 20 ms'
	same "$(declared gpu2.occupancy)" 'window_mean % 200 ms 100 ms'
	same "$(declared gpu2.util)" 'window_mean % 10 ms 167 ms'
	same "$(declared gpu2.energy)" 'counter J 100 ms 20 ms'
	# Between its steps the driver's counter is not recorded.
	same "$(declared gpu2.energy_counter)" 'counter J 100 ms 100 ms'
	between "$(values gpu2.energy_counter | wc -l)" 2 8
}

@test "an old driver's calls serve where the new ones are absent" {
	use_nvml ampere old
	record_gpus -d 50ms
	has_means gpu0.mem_used=1536MiB gpu0.throttle=none=100% gpu0.power=250W
	contains "$(figure note gpu0.mem_used)" reserves
	contains "$(gpurec --root root --list)" 'gpu0.occupancy: this NVIDIA driver is too old'
}

@test "a call that blocks, and a GPU that is lost, cost only their own readings" {
	use_nvml 'hopper pascal'
	STANDIN_FAULTS='0:*Temperature:200ms:slow 0:*PerformanceState:999:slow 1:*:15:lost' \
		record_gpus -I 20ms -e 'gpu*,mem.used' -- \
		sh -c 'sleep 0.1; : >slow; sleep 0.3; : >lost; sleep 0.7'
	local ticks
	ticks=$(values mem.used | wc -l)
	# A sensor that lags may have a further reading at each end.
	for stream in gpu1.clock gpu1.throttle gpu1.pstate gpu0.power gpu0.temp; do
		between "$(values "$stream" | wc -l)" $((ticks * 2 / 3)) $((ticks + 2))
	done
	between "$(values gpu1.temp | wc -l)" 3 $((ticks / 2))
	same "$(values gpu0.power | uniq)" $'250\nlost'
	same "$(values gpu1.pstate | uniq)" $'P2\nfailed'
	has_means gpu0.power=250W gpu1.temp=65C
	contains "$(<messages)" 'gpu0 no longer answers: the GPU has fallen off the bus'
	contains "$(<messages)" 'gpu1.temp: NVML took'
}

@test "power falls back to the older call, however the instant reading fails" {
	use_nvml hopper
	STANDIN_FAULTS='0:*FieldValues:999 0:*GetSamples:3' record_gpus -d 50ms -e gpu0.power
	has_means gpu0.power=250W
}

@test "Ctrl-C while NVML is starting keeps the command from running" {
	use_nvml hopper
	echo old >log
	STANDIN_MARK=starting STANDIN_FAULTS=0:nvmlInit_v2:600000ms \
		run -130 on_terminal --interrupt-at starting gpurec --root root -o log -- touch ran
	[[ ! -e ran ]]
	same "$(<log)" old
}

@test "a call that blocks at the start costs only its own streams, and the command runs" {
	use_nvml hopper
	for call in nvmlInit_v2 '*Temperature' '*GetSamples' '*SampleGet' list_processes '*MigMode' '*Get[CMT][le]*'; do
		mkdir -p "$call/root"
		(cd "$call" && STANDIN_FAULTS="0:$call:600000ms" record_gpus -- touch ran) &
	done
	wait
	for call in */; do
		[[ $call == root/ ]] && continue
		[[ -e $call/ran ]]
		contains "$(<"$call/messages")" 'the driver does not answer'
	done
	contains "$(<'*Get[CMT][le]*/messages')" 'nor are its further sensors'
	cd '*Temperature'
	contains "$(<messages)" 'gpu0.temp is not recorded'
	has_means gpu0.clock=1980MHz gpu0.pstate=P2=100%
	cd '../*GetSamples'
	has_means gpu0.power=300W
}

@test "a call that is slow from the start gets a period to match" {
	use_nvml pascal
	STANDIN_FAULTS='0:*Temperature:120ms' record_gpus -I 10ms -d 700ms -e gpu0.temp,gpu0.clock
	between "$(declared gpu0.temp | cut -d' ' -f3)" 150 999
	between "$(figure total gpu0.temp)" 6.5 50
}

@test "a call that never returns does not hold up the end" {
	use_nvml pascal
	STANDIN_FAULTS='0:*Temperature:600000ms:stuck' record_gpus -I 20ms -- sh -c ': >stuck; sleep 0.1'
	has_means gpu0.clock=1980MHz
}

@test "with MIG on, each instance has its own memory and activity" {
	use_nvml mig
	record_gpus -I 50ms -d 450ms
	has_means gpu0.power=300W gpu0.mig0.mem_used=1029MiB gpu0.mig2.mem_used=1034MiB \
		gpu0.mig0.occupancy=8.5% gpu0.mig2.occupancy=13.5%
	contains "$(gpurec --root root --list)" 'gpu0.util: NVML does not report it while MIG is on'
}

@test "the command's memory is counted once, and is missing where its pid cannot be told" {
	use_nvml hopper
	export STANDIN_PROCESSES=processes
	record_gpus -I 10ms -e proc.gpu0.mem_used -- sh -c \
		'{ yes 1 1000 | head -n 99; echo $$ 3145728; } >new; mv new processes; sleep 0.3'
	same "$(figure max proc.gpu0.mem_used)" 3

	echo 2147483000 3145728 >processes
	record_gpus -I 10ms -e proc.gpu0.mem_used -- sleep 0.2
	same "$(values proc.gpu0.mem_used | uniq)" unknown
	contains "$(<messages)" '--pid host'
}

@test "a sleeping GPU is left asleep, and recorded once it wakes" {
	use_nvml ampere
	export STANDIN_MARK=woken
	add_card card1 nvidia 0000:ca:00.0 10DE:2560 power/runtime_status=suspended
	record_gpus -I 20ms -e gpu0.clock -- sh -c \
		'sleep 0.1; test ! -e woken && echo "active   " 1<>"$0" && sleep 0.2' \
		root/sys/class/drm/card1/device/power/runtime_status
	same "$(values gpu0.clock | uniq)" $'asleep\n1980'
}

@test "a GPU that cannot be recorded is named, with the cure" {
	use_nvml hopper
	put_files sys/bus/pci/devices/0000:ca:00.0 vendor=0x10de \
		'uevent=DRIVER=nvidia\nPCI_CLASS=30200\nPCI_ID=10DE:2330\nPCI_SLOT_NAME=0000:ca:00.0'
	while read -r fault cure; do
		export STANDIN_FAULTS=0:$fault
		record_gpus -- true
		contains "$(<messages)" "gpu0 is not recorded"
		contains "$(gpurec --root root --list)" "$cure"
		run -125 gpurec --root root -e gpu0.power -o log -- true
		contains "$output" "$cure"
	done <<-'END'
		nvmlInit_v2:18 reboot, or reload the nvidia modules
		nvmlInit_v2:9 modprobe nvidia
		nvmlInit_v2:4 usermod -aG video
		*ByIndex_v2:15 fallen off the bus
	END
}

@test "a container's numbers leave out the host's other GPUs, but a broken one keeps its own" {
	add_card card0 nvidia 0000:bf:00.0 10DE:2330
	add_card card1 nvidia 0000:ca:00.0 10DE:2330
	use_nvml hopper
	record_gpus -- true
	has_means gpu0.clock=1980MHz
	same "$(<messages)" ''

	use_nvml 'hopper hopper'
	STANDIN_FAULTS='1:*ByIndex_v2:15' record_gpus -d 200ms
	has_means gpu1.clock=1980MHz
	contains "$(<messages)" 'gpu0 is not recorded'
}

@test "--list fits a terminal of 80 columns, and cuts no text" {
	use_nvml mig
	run -0 on_terminal --columns 80 gpurec --root root --list
	between "$(wc -L <<<"$output")" 60 80
	contains "$output" 'gpu0.mig2.tensor_active '
	contains "$output" 'gpu0: Stand-in mig (0000:ca:00.0, nvidia 999.1)'
}
