#!/usr/bin/env bats
# shellcheck disable=SC2016
load common
load recording

# total_of STREAM: over all the logs here.
total_of() {
	gpusummary ./*.gpr | cells total 'phase=(all)' "stream=$1" | sum
}

# await_logs COUNT: a script that ends once there are so many.
await_logs() {
	echo "until [ \$(ls *.gpr | wc -l) -ge $1 ]; do sleep 0.02; done"
}

@test "rotated logs open alone, and carry on the counts, the phase and the ranges" {
	run -7 gpurec --rotate 1s -I 20ms --tag a=b -o 'job-%t.gpr' sh -c '
		gpumark train; gpumark --begin epoch; gpumark --result early=1; n=0
		until [ $(ls *.gpr | wc -l) -ge 3 ]; do gpumark --count steps=1 --result same=1; n=$((n + 1)); done
		gpumark --end epoch; echo $n >steps; exit 7'
	local logs=(job-????????T??????.gpr) log
	between ${#logs[@]} 3 4
	same "$(total_of steps)" "$(cat steps)"
	for log in "${logs[@]:0:3}"; do
		gpusummary "$log" >/dev/null
		same "$(gpudump --labels "$log" | cells name | head -n 2 | xargs)" 'train epoch'
		same "$(facts "$log" 'tags["a"]')" b
	done
	same "$(facts <(cat "${logs[@]:0:2}") '",".join(sorted(results))' | xargs)" 'early,same same'
	same "$(facts "${logs[-1]}" '",".join(set(results) - {"same"})')" ''
	same "$(facts "${logs[-1]}" 'info["exit_status"]')" 7
}

@test "a counter's totals in rotated logs add up to its whole rise" {
	needs_permit user
	gpurec --rotate 1s -I 300ms -e task-clock,proc.cpu -o %t.gpr sh -c "burner callers=300; gpumark wait; $(await_logs 3)"
	local stream whole
	for stream in proc.cpu "$(gpudump -e 'task-clock*' ./*.gpr | cells stream | head -n 1)"; do
		# The raw readings run on from log to log.
		whole=$(gpudump -e "$stream" ./*.gpr | cells value | sed -n '1p;$p' | xargs | awk '{ printf "%.12g", $2 - $1 }')
		between "$whole" 0.29 10
		near "$(total_of "$stream")" "$whole"
	done
}

@test "--keep deletes only the oldest logs of its own pattern" {
	gpurec -o model true
	local others=(a.gpr a-2020.gpr a-20200101T000000.gpr.bak b-20200101T000000.gpr a-2020010xT000000.gpr) name
	for name in "${others[@]}" a-20200101T00000{0,1,2}.gpr; do cp model "$name"; done
	echo words >a-20190101T000000.gpr
	ln -s model a-20190101T000001.gpr
	run -127 gpurec --rotate 1s --keep 1 -o a-%t.gpr ./nonesuch
	gpurec --rotate 1s --keep 3 -d 2s -o a-%t.gpr
	ls "${others[@]}" a-20190101T00000{0,1}.gpr
	same "$(echo a-20200101T*.gpr)" a-20200101T000002.gpr
	same "$(find . -name 'a-????????T??????.gpr' | wc -l)" 6
}

@test "a name with the time replaces no file" {
	for _ in 1 2 3; do gpurec -o %t.gpr true; done
	same "$(gpusummary ./*.gpr | cells run | uniq | xargs)" '1 2 3'
}

@test "a log that cannot be rotated says why" {
	run -2 gpurec --rotate 1s -o a.gpr
	contains "$output" %t
	run -2 gpurec --rotate 1s -o %t/a.gpr
	run -2 gpurec --rotate 1s -o %%t.gpr
	run -2 gpurec --rotate 1s -I 2s -o %t.gpr
	run -2 gpurec --keep 2 -o %t.gpr
	run -125 gpurec --rotate 1s --scan -o %t.gpr true
	run -125 gpurec --rotate 1s -K -o %t.gpr true
	contains "$output" "exclude each other"
	mkdir logs
	run -125 gpurec --rotate 1s -o logs/%t.gpr sh -c 'until [ -s logs/*.gpr ]; do sleep 0.02; done; mv logs moved; sleep 1.5; touch ended'
	contains "$output" 'cannot write logs/2'
	[[ -e ended ]]
	gpusummary moved/*.gpr >/dev/null
}
