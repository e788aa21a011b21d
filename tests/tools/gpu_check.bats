#!/usr/bin/env bats
# What `make gpu-check` runs, against stand-ins of NVML and nvidia-smi.
load common
load gpu

check() {
	python3 -B "$ROOT/record/gpu-check/check.py" --root root --seconds 0.3 "$@"
}

@test "with no GPU it says so and fails" {
	use_nvml ''
	run -1 check
	contains "$output" 'this machine has no GPU'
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
	PATH=$PWD/bin:$PATH run -1 check --load ': >loaded; exec sleep 60'
	output=$(tr -s ' ' <<<"$output")
	contains "$output" $'gpu0.power 250 W 245 +5 +2.0%\n'
	contains "$output" 'gpu0.power 250 W 200 +50 +25.0% DIFFERS'
	contains "$output" 'A tick costs'
	contains "$output" '7 of 8 comparisons agree'
}
