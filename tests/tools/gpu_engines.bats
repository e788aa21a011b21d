#!/usr/bin/env bats
# Engine load, from Intel's PMUs and from DRM fdinfo.
# shellcheck disable=SC2016,SC2030,SC2031 # inner shells expand these; each test is its own shell
load common
load gpu

add_xe() {
	add_card card0 xe 0000:03:00.0 8086:E20B drm/renderD128/dev=226:128 tile0/gt0/freq0/act_freq=400 "$@"
}

# client PID FD ID [LINE]...: a descriptor of $DRIVER's GPU, replaced in one step.
client() {
	mkdir -p "root/proc/$1"/{fd,fdinfo}
	[[ $1 != "$$" ]] || ln -sf "/proc/$1/stat" "root/proc/$1/stat"
	ln -sfn /dev/dri/renderD128 "root/proc/$1/fd/$2"
	printf 'drm-%s\n' "driver: $DRIVER" "pdev: $ADDRESS" "client-id: $3" "${@:4}" >"new.$1"
	mv "new.$1" "root/proc/$1/fdinfo/$2"
}
export -f client
export ADDRESS=0000:03:00.0

@test "an i915 engine that is always busy reads 100%, and an idle one 0%" {
	needs_device_events
	add_i915 rcs0=busy bcs0=idle vcs0=idle vcs1=busy
	add_pmu i915 "events/rc6-residency=$PMU_IDLE" "events/actual-frequency=$PMU_BUSY" \
		events/rcs0-busy.unit=ns
	put_files sys/class/drm/card0 gt_act_freq_mhz=300 gt_cur_freq_mhz=350
	record_gpus -I 10ms -d 200ms
	for stream in rcs0 vcs1 util; do
		between "$(figure mean gpu0.$stream)" 99.5 100
		between "$(figure max gpu0.$stream)" 99.5 100.000001
	done
	has_means gpu0.bcs0=0% gpu0.vcs0=0% gpu0.rc6=0% gpu0.clock_requested=350MHz
	# It counts MHz*s, and cpu-clock counts 10^9 a second.
	near "$(figure mean gpu0.clock)" 1e9 0.2
	same "$(figure unit gpu0.clock)" MHz
	same "$(<messages)" ''

	record_gpus -d 20ms -e gpu0.util
	between "$(figure mean gpu0.util)" 99 100
}

@test "each GPU has its own PMU, which may go away" {
	needs_device_events
	add_i915 rcs0=busy
	add_card card1 i915 0000:0b:00.0 8086:56A5
	add_card card2 i915 0000:0c:00.0 8086:56A5
	add_pmu i915_0000_0b_00.0 "events/rcs0-busy=$PMU_IDLE" events/rc6-residency-gt{0,1}="$PMU_IDLE"
	record_gpus -I 10ms -- sh -c 'sleep 0.05; rm -r root/sys/bus/*/*/i915_0*; sleep 0.05'
	between "$(figure mean gpu0.util)" 99 100
	has_means gpu1.util=0% gpu1.rc6=0% gpu1.gt1.rc6=0% gpu2.util=0%
	same "$(values gpu1.util | uniq)" $'0\nlost'
	contains "$(<messages)" "gpu2's load covers only the processes that this user can see: i915 has no PMU"
}

@test "xe's engines are found by trying, and its PMU is left alone unless they are wanted" {
	needs_device_events
	add_xe
	add_pmu xe_0000_03_00.0 format/{event=config:0-11,engine_{instance=config:12-19,class=config:20-27},gt=config:60-63} \
		events/{engine-{active,total}-ticks=event=0x00,gt-{c6-residency,actual-frequency}=event=0x09}
	record_gpus -I 20ms -d 100ms -e 'gpu0.*'
	same "$(cells stream <summary.csv | xargs)" 'gpu0.util gpu0.rcs0 gpu0.clock gpu0.rc6'
	between "$(figure mean gpu0.rcs0)" 99 100
	has_means gpu0.clock=0MHz
	contains "$(figure note gpu0.rc6)" 'keep the GPU out of RC6'

	record_gpus -d 10ms -e gpu0.clock
	has_means gpu0.clock=400MHz

	put_files sys/class/drm/card0/device power/runtime_status=suspended
	record_gpus -d 10ms
	contains "$(<messages)" 'opening its PMU would wake it'
}

@test "where the PMU is forbidden, fdinfo serves under the same names, and says so" {
	(($(</proc/sys/kernel/perf_event_paranoid) > 0)) || skip "everyone may open a PMU here"
	add_i915 rcs0=busy bcs0=idle vcs0=idle vcs1=idle
	export DRIVER=i915 ADDRESS=0000:00:02.0
	client 70 3 1 'engine-render: 9000000000 ns' 'engine-video: 0 ns' 'engine-capacity-video: 2'
	use_nvml ''
	unprivileged gpurec --root root -I 20ms -e 'gpu*' -o log -- bash -c 'sleep 0.15
		client 70 3 1 "engine-render: 9030000000 ns" "engine-video: 40000000 ns" "engine-capacity-video: 2"
		sleep 0.1' 2>messages
	gpusummary log >summary.csv
	same "$(cells stream <summary.csv | grep gpu | xargs)" 'gpu0.util gpu0.rcs0 gpu0.bcs0 gpu0.vcs'
	near "$(figure total gpu0.rcs0)" 0.03
	near "$(figure total gpu0.vcs)" 0.02
	near "$(figure total gpu0.util)" 0.03
	same "$(values gpu0.bcs0 | uniq)" unsupported
	contains "$(figure note gpu0.rcs0)" 'only the processes'
	contains "$(<messages)" 'only the processes that this user can see: PMU i915:'
	[[ $(</proc/sys/kernel/perf_event_paranoid) != 2 ]] ||
		contains "$(unprivileged gpurec --root root --list)" 'setcap cap_perfmon+ep'
}

@test "an xe client whose cycles rise by 300 while total cycles rise by 1,000 is 30% busy" {
	add_xe
	export DRIVER=xe
	client 70 3 8 'cycles-rcs: 5000' 'total-cycles-rcs: 70000'
	client 71 4 8 'cycles-rcs: 5000' 'total-cycles-rcs: 70000'
	record_gpus -I 20ms -- bash -c 'sleep 0.1; client 70 3 8 "cycles-rcs: 5300" "total-cycles-rcs: 71000"; sleep 0.1'
	near "$(figure mean gpu0.rcs0)" 30 0.1
	near "$(figure mean gpu0.util)" 30 0.1
}

@test "proc.gpu0 has the command's clients alone, and one that arrives with a past adds none of it" {
	add_card card0 amdgpu $ADDRESS 1002:744C gpu_busy_percent=9
	export DRIVER=amdgpu
	client 70 3 1 'engine-gfx: 1 ns' 'memory-vram: 8 MiB'
	record_gpus -I 10ms -e default,gpu0.gfx -- bash -c '
		client $$ 5 2 "engine-gfx: 7000000000 ns" "memory-vram: 2048 KiB" "memory-gtt: 1 MiB"
		sleep 0.2
		client $$ 5 2 "engine-gfx: 7020000000 ns" "engine-dma: 4000000 ns" "memory-vram: 3 MiB"
		sleep 0.1
		client 70 3 1 "engine-gfx: 10000001 ns" "memory-vram: 8 MiB"
		sleep 0.1
		rm -r root/proc/$$
		sleep 0.05'
	near "$(figure total proc.gpu0.gfx)" 0.02
	near "$(figure total proc.gpu0.dma)" 0.004
	near "$(figure total gpu0.gfx)" 0.03
	same "$(values proc.gpu0.mem_used | uniq | tail -n 3 | xargs)" '2 3 0'
	has_means gpu0.util=9%
	contains "$(<messages)" "proc.gpu0's loads are too low"
}

@test "work that fdinfo cannot show is missing, not idle" {
	add_card card0 amdgpu $ADDRESS 1002:744C gpu_busy_percent=9 drm/renderD128/dev=226:128
	export DRIVER=amdgpu
	mkdir root/proc
	record_gpus -I 10ms -- bash -c 'client $$ 5 2 "memory-vram: 0"; ln -sfn /dev/kfd root/proc/$$/fd/5; sleep 0.15'
	same "$(values proc.gpu0.util | tail -n 1)" unsupported
	contains "$(<messages)" ROCm

	record_gpus -I 10ms -- bash -c 'client $$ 5 2; echo "pos: 0" >root/proc/$$/fdinfo/5; sleep 0.15'
	same "$(values proc.gpu0.util | tail -n 1)" unsupported
	contains "$(<messages)" 'gives no engine times'
}

@test "a sleeping xe's clients are not read, and its engines are idle" {
	add_xe power/runtime_status=suspended
	DRIVER=xe client 70 3 8 'cycles-rcs: 5000' 'total-cycles-rcs: 70000'
	touch -a -d 2001-01-01 root/proc/70/fdinfo/3
	record_gpus -I 10ms -d 50ms
	contains "$(stat -c %x root/proc/70/fdinfo/3)" 2001-01-01
	has_means gpu0.util=0%
}

@test "real clients' memory is read, and two descriptors of one client count once" {
	needs_data
	add_card card0 xe 0000:00:02.0 8086:64A0
	mkdir root/proc
	local take='mkdir -p new/fdinfo; ln -s /proc/$$/stat new; n=3
		for f; do cp $f new/fdinfo/$((n += 1)); done; mv new root/proc/$$; sleep 0.15'
	record_gpus -I 10ms -- sh -c "$take" - "$DATA"/fdinfo/xe-*
	near "$(figure max proc.gpu0.mem_used)" "$(awk 'BEGIN { printf "%.6f", 1325340 / 1024 }')"
	rm -r root/proc/*
	add_card card0 i915 0000:00:02.0 8086:46A6
	record_gpus -I 10ms -- sh -c "$take" - "$DATA"/fdinfo/i915.txt
	near "$(figure max proc.gpu0.mem_used)" "$(awk 'BEGIN { printf "%.6f", 164476 / 1024 }')"
	has_means proc.gpu0.util=0%
}
