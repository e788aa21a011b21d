#!/usr/bin/env bats
# Finding GPUs, their sensors in sysfs, and RAPL.
# shellcheck disable=SC2016 # inner shells expand these
load common
load gpu

DEVICE=root/sys/class/drm/card0/device
HWMON=hwmon/hwmon3

add_radeon() {
	add_card card0 amdgpu 0000:03:00.0 1002:744C gpu_busy_percent=42 mem_busy_percent=7 \
		mem_info_vram_used=1610612736 mem_info_gtt_used=524288 $HWMON/name=amdgpu \
		$HWMON/power1_{input=120500000,average=99000000} $HWMON/freq{1,2}_input=2100000000 \
		$HWMON/temp1_{input=-1500,label=edge} $HWMON/temp2_{input=61000,label=junction} "$@"
}

# use_snapshot NAME CLASS
use_snapshot() {
	rm -rf root && mkdir -p "root/sys/class/$2"
	cp -r --no-preserve=mode "$DATA/sysfs/$1"/* "root/sys/class/$2"
	record_gpus -d 30ms -I 10ms -e "$3"
}

@test "GPUs are numbered by PCI address across vendors, without display-only adapters" {
	use_nvml hopper
	add_card card0 ast 0000:02:00.0 1A03:2000
	add_card card1 amdgpu 10000:01:00.0 1002:744C gpu_busy_percent=5 product_name=Instinct unique_id=ab12
	add_card card2 amdgpu 0000:0a:00.0 1002:744C gpu_busy_percent=6
	add_card card3 i915 0000:00:02.0 8086:46A6
	add_card card3-eDP-1 i915 0000:00:01.0 8086:46A6
	add_card card4 virtio-pci 0000:00:01.0 1AF4:1050 drm/renderD131/dev=226:131
	add_card card5 nvidia 0000:ca:00.0 10DE:2330
	put_files sys/class/drm/card6/device uevent=DRIVER=panthor drm/renderD132/dev=226:132
	put_files sys/class/drm/card7/device uevent=MODALIAS=platform:amdgpu_xcp_0 drm/renderD133/dev=
	record_gpus -d 200ms
	same "$(gpudump --info log | sed -nE 's/^ *(gpu.\.(address|driver|vendor_index)): /\1=/p' | xargs)" \
		"$(xargs <<-'END'
			gpu0.address=0000:00:02.0 gpu0.driver=i915 gpu0.vendor_index=0
			gpu1.address=0000:0a:00.0 gpu1.driver=amdgpu gpu1.vendor_index=0
			gpu2.address=0000:ca:00.0 gpu2.driver=nvidia 999.1 gpu2.vendor_index=0
			gpu3.address=10000:01:00.0 gpu3.driver=amdgpu gpu3.vendor_index=1
			gpu4.driver=panthor gpu4.vendor_index=0
		END
		)"
	has_means gpu1.util=6% gpu2.util=80% gpu3.util=5%
	contains "$(gpusummary --format table log)" "gpu3: Instinct, 10000:01:00.0, amdgpu, vendor's index 1, ab12"
	same "$(cells stream <summary.csv | sort | uniq -d)" ''
}

@test "with no GPU, the default set is recorded quietly, and asking for one says why not" {
	record_gpus -- true
	same "$(<messages)" ''
	run -125 gpurec --root root -e 'gpu0.*' -o log -- true
	contains "$output" 'no GPU is in root/sys/class/drm'
}

@test "Intel's power limit is the sustained one, and one that is off is not 0 W" {
	add_card card0 xe 0000:03:00.0 8086:E20B $HWMON/power1_{max=200000000,cap=400000000}
	record_gpus -d 10ms -e gpu0.power_limit
	has_means gpu0.power_limit=200W
	put_files sys/class/drm/card0/device $HWMON/power1_max=0
	record_gpus -d 10ms -e gpu0.power_limit
	has_means gpu0.power_limit=400W
}

@test "amdgpu's sensors come in the common units, and power is the instant one if there is one" {
	add_radeon
	record_gpus -d 20ms
	has_means gpu0.util=42% gpu0.mem_util=7% gpu0.power=120.5W gpu0.clock=2100MHz \
		gpu0.mem_clock=2100MHz gpu0.mem_used=1536MiB gpu0.mem_host=0.5MiB gpu0.temp=-1.5C \
		gpu0.junction_temp=61C
	same "$(declared gpu0.power)" 'level W 100 ms'

	rm $DEVICE/$HWMON/{power1_input,temp1_*}
	record_gpus -d 20ms
	has_means gpu0.power=99W gpu0.temp=61C
	same "$(declared gpu0.power)" 'window_mean W 100 ms'
}

@test "a sensor's nonsense is missing, not a number" {
	add_radeon gpu_busy_percent=65535 $HWMON/power1_input=12x $HWMON/freq1_input= \
		mem_info_vram_used=99999999999999999999
	record_gpus -d 10ms
	same "$(values gpu0.util,gpu0.power,gpu0.clock,gpu0.mem_used | uniq)" failed

	add_radeon $HWMON/{power1_input=4294967295,freq1_input=65535000000,temp1_input=65535000} \
		$HWMON/{in0_input=65535,fan1_input=65535} mem_busy_percent=-1
	record_gpus -d 10ms -e 'gpu0.*'
	same "$(values gpu0.power,gpu0.clock,gpu0.temp,gpu0.voltage,gpu0.fan1,gpu0.mem_util | uniq)" failed
}

@test "power that includes the CPU, and RAPL's core on AMD, have notes" {
	add_card card0 amdgpu 0000:01:00.0 1002:74A0 $HWMON/power1_input=450000000
	add_card card1 amdgpu 0000:02:00.0 1002:74A1 $HWMON/power1_input=450000000
	put_files sys/class/powercap intel-rapl:0/{name=package-0,energy_uj=9} intel-rapl:0:0/{name=core,energy_uj=5}
	put_files proc 'cpuinfo=processor\t: 0\nvendor_id\t: AuthenticAMD'
	record_gpus -d 50ms -e 'gpu?.power,rapl.*'
	same "$(grep 'includes the CPU' summary.csv | grep -o 'gpu.\.power')" gpu0.power
	same "$(grep 'one core' summary.csv | grep -o 'rapl[^,]*')" rapl.core
}

@test "xe on DG2 has its voltage and limit in the package's channel" {
	add_card card0 xe 0000:03:00.0 8086:56A0 $HWMON/in1_{input=850,label=pkg} $HWMON/power2_max=190000000
	record_gpus -d 10ms -e gpu0.voltage,gpu0.power_limit
	has_means gpu0.voltage=0.85V gpu0.power_limit=190W
}

@test "a sleeping card's sensors are not read" {
	add_radeon power/runtime_status=suspended
	touch -a -d 2001-01-01 $DEVICE/gpu_busy_percent
	record_gpus -I 10ms -e gpu0.util -- sh -c \
		'sleep 0.05; stat -c %x $0/gpu_busy_percent >accessed; echo "active   " 1<>$0/power/runtime_status; sleep 0.05' $DEVICE
	contains "$(<accessed)" 2001-01-01
	same "$(values gpu0.util | uniq)" $'asleep\n42'
}

@test "Intel's energy also gives power, and a reading of 0 is a failure" {
	add_card card0 xe 0000:03:00.0 8086:E20B $HWMON/energy1_{input=0,label=card} \
		$HWMON/energy2_{input=5000000,label=pkg} tile0/gt0/freq0/{act_freq=400,cur_freq=450} \
		tile0/gt1/freq0/act_freq=1200 tile0/gt0/gtidle/idle_residency_ms=1000
	record_gpus -I 10ms -e 'gpu0.*' -- sh -c 'sleep 0.1; echo 8000000 1<>$0; echo 1050 1<>$1; sleep 0.15' \
		$DEVICE/$HWMON/energy2_input $DEVICE/tile0/gt0/gtidle/idle_residency_ms
	same "$(figure total gpu0.energy)" 3
	near "$(figure total gpu0.power)" 3 1e-5
	near "$(figure total gpu0.rc6)" 0.05
	contains "$(figure note gpu0.energy)" package
	has_means gpu0.clock=400MHz gpu0.clock_requested=450MHz gpu0.gt1.clock=1200MHz

	record_gpus -I 10ms -e gpu0.energy -- sh -c \
		'sleep 0.05; echo 0000000 1<>$0; sleep 0.1; echo 9000000 1<>$0' $DEVICE/$HWMON/energy2_input
	same "$(values gpu0.energy | uniq)" $'8\nfailed\n9'
	same "$(figure total gpu0.energy)" 1
}

@test "a RAPL counter that wraps from 900,000 to 100,000 uJ in 1 s is 0.2 W" {
	put_files sys/class/powercap intel-rapl:0/{name=package-0,energy_uj=900000,max_energy_range_uj=1000000} \
		intel-rapl:0:0/{name=dram,energy_uj=5} intel-rapl:1/{name=package-1,energy_uj=5} \
		intel-rapl:1:0/{name=dram,energy_uj=5} intel-rapl-mmio:0/{name=package-0,energy_uj=5}
	record_gpus -d 1s -e 'rapl.*' -- sh -c 'echo 100000 1<>$0; exec sleep 9' \
		root/sys/class/powercap/intel-rapl:0/energy_uj
	same "$(figure total rapl.package-0)" 0.2
	near "$(figure mean rapl.package-0)" 0.2 0.2
	same "$(cells stream <summary.csv | grep rapl | xargs)" \
		'rapl.package-0 rapl.dram rapl.package-1 rapl.package-1.dram'
}

@test "RAPL that only root may read gives the cure" {
	put_files sys/class/powercap intel-rapl:0/{name=package-0,energy_uj=1}
	chmod 0 root/sys/class/powercap/intel-rapl:0/energy_uj
	contains "$(unprivileged gpurec --root root --list)" 'Permission denied; run as root, or `sudo chmod a+r'
}

@test "snapshots of real machines give the values in their files" {
	needs_data
	use_snapshot rx7900xtx drm 'gpu0.*'
	has_means gpu0.util=3% gpu0.power=68W gpu0.clock=31MHz gpu0.mem_clock=1249MHz gpu0.temp=53C \
		gpu0.junction_temp=61C gpu0.mem_temp=68C gpu0.power_limit=290W gpu0.voltage=0.686V
	use_snapshot vangogh drm default
	has_means gpu0.util=0% gpu0.power=4.057W gpu0.clock=200MHz gpu0.temp=56C
	contains "$(figure note gpu0.power)" 'includes the CPU'
	use_snapshot a380-i915 drm default
	has_means gpu0.clock=600MHz gpu0.temp=55C gpu0.energy=0W gpu0.rc6=0%
	same "$(values gpu0.energy | uniq)" 25637.161804
	use_snapshot b580-6.16 drm 'gpu0.*'
	has_means gpu0.clock=400MHz gpu0.gt1.clock=0MHz gpu0.temp=46C gpu0.mem_temp=48C gpu0.fan2=418RPM
	same "$(values gpu0.energy | uniq)" 29523.753173
	use_snapshot powercap powercap 'rapl.*'
	same "$(values rapl.package-0,rapl.package-10 | uniq)" 240422.366267
	same "$(values rapl.core | uniq)" 118821.284256
}
