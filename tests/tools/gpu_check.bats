#!/usr/bin/env bats
# What `make gpu-check` runs, against stand-ins of NVML and nvidia-smi.
# shellcheck disable=SC2016 # an inner shell expands it
load common
load gpu

check() {
	python3 -B "$ROOT/record/gpu-check/check.py" --root root --seconds 0.3 "$@"
}

@test "with no GPU it says so and fails" {
	use_nvml ''
	run -1 check
	contains "$output" 'this machine has no GPU'
	contains "$(<gpu-check.txt)" 'this machine has no GPU'
}

@test "it shows how far each stream is from the vendor's, and fails on a wide gap" {
	use_nvml pascal
	mkdir bin
	cat >bin/nvidia-smi <<-'END'
		#!/bin/sh
		[ "$2" = 0000:ca:00.0 ] || exit
		echo 'timestamp, utilization.gpu [%], power.draw [W], temperature.gpu, pstate'
		[ -e loaded ] && watts=200 || watts=245
		for ms in 100 200 300; do echo "2025/01/02 03:04:05.$ms, 80 %, $watts.00 W, 65, P2"; done
	END
	chmod +x bin/nvidia-smi
	PATH=$PWD/bin:$PATH run -1 check --nvcc "$PWD/none" --load ': >loaded; exec sleep 60'
	output=$(tr -s ' ' <<<"$output")
	contains "$output" $'gpu0.power 250 W 245 +5 +2.0%\n'
	contains "$output" 'gpu0.power 250 W 200 +50 +25.0% DIFFERS'
	contains "$output" 'A tick costs'
	contains "$output" '7 of 8 comparisons agree'
}

@test "with a CUDA compiler it measures a square wave's phases, and what each watcher costs" {
	use_nvml h200
	export STANDIN_WAVE=$FIXTURES/h200/wave-130ms.csv
	mkdir bin
	printf '#!/bin/sh\nln -s "%s"/tests/*/"${4##*/}"_standin.* "$4"\n' "$ROOT" >bin/nvcc
	cat >bin/nvidia-smi <<-'END'
		#!/usr/bin/env python3
		import os, time
		print("timestamp, temperature.gpu\n2025/01/02 03:04:05.100, 65\n2025/01/02 03:04:05.200, 65")
		while True:
		    open("watched", "w").close()
		    os.utime("watched", (time.time(), time.time()))
		    time.sleep(0.002)
	END
	chmod +x bin/*
	PATH=$PWD/bin:$PATH run -0 check --seconds 0.9
	same "$output" "$(<gpu-check.txt)"$'\nThe report is in gpu-check.txt.'
	read -r on off < <(grep -A1 '^  130 ms on' gpu-check.txt | awk '$1 == "gpu0.power" { print $2, $3 }')
	between "$on" 220 305
	between "$off" 120 190
	for loop in 1 2; do
		between "$(awk '$1 == "nvidia-smi" { print $2 }' gpu-check.txt | sed -n ${loop}p)" 1.3 4
	done
	same "$(grep -c 'gpurec -I 10ms .* to ' gpu-check.txt)" 2
	contains "$output" '25 of 25 comparisons agree'
}
