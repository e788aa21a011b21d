#!/usr/bin/env bats
load common

export LC_ALL=C.UTF-8

svg() {
	python3 -IS "$ROOT/tests/tools/svg.py" "$@"
}

# 100 s at 40 W, with one reading of 100 W and nothing from 50 to 60 s.
spiky() {
	awk 'BEGIN { print "run\nstream power level unit=W period=0.002"
		for (i = 0; i <= 50000; i++) if (i <= 25000 || i >= 30000) print i / 500, "power", i == 10250 ? 100 : 40
		print "end" }' | makelog
}

benchmark() {
	local round
	for round in 1 2 3; do
		log_of "run; tag variant new; info variant_index 1; result wall 0.$((round + 4)) s" \
			"stream e counter unit=J; 0 e 0; 1 e $round; end" \
			"run; tag variant old; info variant_index 0; result wall 0.$round s" \
			"stream e counter unit=J; 0 e 0; 1 e 7; end"
	done
}

@test "one spike in thousands of readings shows in the envelope, and a gap stays open" {
	spiky | gpuplot >out.svg
	same "$(svg envelope power <out.svg)" "$(rows '0.00 0.50 40 100' '0.60 1.00 40 40')"
	same "$(svg mean power <out.svg | cut -d' ' -f1-3)" "$(rows '0.00 0.50 40' '0.60 1.00 40')"
	between "$(svg mean power <out.svg | head -n 1 | cut -d' ' -f4)" 40 42
	same "$(spiky | gpuplot --max-gap 20s | svg mean power | wc -l)" 1
	(($(wc -c <out.svg) < 5000))
}

@test "each unit has a panel, where a counter is its rate and a read at a label is no spike" {
	log_of "run; stream p level unit=W; stream cpu counter unit=s; stream e counter unit=J; stream n amount flags=2" \
		"0 p 10; 4 p 50; 0 e 0; 4 e 80; 0 cpu 0; 2 cpu 1; 2.000001 cpu 1.001; 4 cpu 2; 1 n 4; 2 n 6; end" |
		gpuplot >out.svg
	same "$(svg texts <out.svg | grep -v '^[0-9]' | paste -sd' ')" "W p e % cpu total n"
	same "$(svg mean p <out.svg)" "0.00 1.00 10 50"
	same "$(svg mean e <out.svg)" "0.00 1.00 20 20"
	same "$(svg mean cpu <out.svg)$(svg envelope cpu <out.svg)" "0.00 1.00 50 50"
	same "$(svg mean n <out.svg)" "0.00 1.00 0 10"
}

@test "phases, ranges and states are named, however short, and stay text" {
	log_of "run; info command a<b; stream s state; 0 s P8; 5 s P0; 0 phase <x>&\"; 5 phase blink; 5.05 phase "$'\e\xff'c \
		"2.1 begin io; 3.9 end io; end 10" >in.gpr
	same "$(gpuplot in.gpr | svg texts | grep -v '^[0-9]' | paste -sd' ')" \
		'a<b phase <x>&" \x1b�c blink range io s P8 P0'
	gpuplot --format text --width 49 in.gpr >out.txt
	same "$(sed -n 2,3p out.txt)" \
		"$(rows '  phase ├<x>&"──────────────├\x1b�c─────────────' '  range         ├io─────')"
}

@test "runs lie end to end, and a merged log's ranks get a row each" {
	for rank in 0 1; do
		log_of "run 1000; tag rank $rank; stream x level; 0 x $((rank + 1)); 1 x $((rank + 1)); 0 phase p$rank; end" >$rank.gpr
	done
	gpuplot 0.gpr 1.gpr >out.svg
	same "$(svg tips <out.svg | paste -sd,)" "run 1,run 2,p0,p1,x"
	same "$(gpureplay --merge 0.gpr 1.gpr | gpuplot | svg texts | head -n 4 | paste -sd' ')" "phase p0 rank1 p1"
}

@test "a benchmark shows each variant's runs and median, the baseline first" {
	benchmark >ab.gpr
	same "$(gpuplot ab.gpr | svg texts | grep -v ' ms$' | head -n 6)" \
		"$(rows ab.gpr wall old '200 ms, n=3' new '600 ms, n=3')"
	gpuplot ab.gpr | svg dots >xs
	same "$(wc -l <xs)" 6
	sort -cnu xs
	same "$(gpuplot -e e --format text ab.gpr | grep -oE 'total e \[J\]|[0-9]+ J, n=3')" \
		"$(rows 'total e [J]' '7 J, n=3' '2 J, n=3')"
	contains "$(gpuplot --view time ab.gpr | svg tips)" "run 6"
}

@test "text fits its width, keeps the spike and the gap, and can be ASCII" {
	spiky >in.gpr
	LC_ALL=C gpuplot --width 59 --title '' -o out.txt in.gpr
	same "$(head -n 2 out.txt)" "$(rows '      W power mean 40, max 100' '    100           :')"
	sed -n 5p out.txt | grep -E "^ {8}[.:']{25,26} {4,5}[.:']{20}\$"
	run -1 grep -P '[^ -~]' out.txt
	for width in 40 200; do
		for log in <(cat in.gpr) <(benchmark); do
			between "$(gpuplot --format text --width $width "$log" | wc -L)" 20 $width
		done
	done
}

@test "a terminal gets text, in colour" {
	command -v script >/dev/null || skip "no script(1) to make a terminal"
	spiky >in.gpr
	contains "$(TERM=xterm NO_COLOR='' script -qc 'gpuplot in.gpr' /dev/null)" $'\e[34mpower'
}

@test "odd values and lengths still give a picture" {
	for readings in "0 x 5" "0 x 0; 1 x 0" "0 x -3; 1 x 1e-30" "0 x 1e200; 1 x -1e200; 2 x 1e300" \
		"0 x 1; 0.000000003 x 2" "0 x 1; 1000000000 x 2" "0 x 1000000000000; 1 x 1000000000001"; do
		log_of "run; stream x level; $readings; end" >in.gpr
		same "$(gpuplot in.gpr | svg tips | uniq)" x
		run -1 grep -iE 'nan|inf' <(gpuplot in.gpr && gpuplot --format text in.gpr)
	done
}

@test "what cannot be drawn is said" {
	log_of "run; stream x level; stream gone level; 0 x 1; 0 gone denied; end 1" >in.gpr
	log_of "run; end" >empty.gpr
	log_of "run" "stream s"{1..257}" level" "0 s1 1; end" >many.gpr
	{ cat in.gpr && head -c -5 in.gpr; } >cut.gpr
	while IFS='|' read -r status message arguments; do
		# shellcheck disable=SC2086
		run "-$status" gpuplot -o out.svg $arguments
		contains "$output" "$message"
	done <<-'END'
		0|gone has no values|in.gpr
		1|there are: x, gone|-e y in.gpr
		1|no values or labels|empty.gpr
		1|no results|--view runs in.gpr
		2|writes SVG|-o out.png in.gpr
		2|at least 400|--width 80 in.gpr
		3|first 256 streams|many.gpr
		3|cut short|cut.gpr
	END
}

# Two hours from 2026-01-01 23:30 UTC, in which gpu5 idles for the second half hour.
eight_gpus() {
	awk 'BEGIN { print "run 1767310200"
		for (g = 0; g < 8; g++) printf "stream gpu%d.util level unit=%%\nstream gpu%d.mem_util level unit=%%\nstream gpu%d.throttle state\n", g, g, g
		for (t = 0; t <= 7200; t += 10) for (g = 0; g < 8; g++) {
			idle = g == 5 && t >= 1800 && t <= 3600
			printf "%d gpu%d.util %d\n%d gpu%d.mem_util 30\n%d gpu%d.throttle %s\n", t, g, idle ? 0 : 90 + g, t, g, t, g, idle ? "idle" : "none"
		}
		print "end" }' | makelog
}

@test "the GPU comes first, and nothing is flattened by a neighbour" {
	log_of "run" "stream "{cpu.util,proc.cpu,gpu0.util}" level unit=%" "stream "{mem.available,proc.rss,gpu0.mem_used}" level unit=MiB" \
		{0,1}" "{"cpu.util 10","proc.cpu 1400","gpu0.util 50","mem.available 120000","proc.rss 900","gpu0.mem_used 800"} end | gpuplot >out.svg
	same "$(svg texts <out.svg | grep -v '^[0-9]' | paste -sd' ')" \
		"% gpu0.util MiB gpu0.mem_used % cpu.util % proc.cpu MiB mem.available MiB proc.rss"
}

@test "logs that follow one another keep the clock, and runs with a pause between them do not" {
	hour() { log_of "run $((1767225600 + $1)); stream x level; 0 x 1; 3601 x 2; end"; }
	contains "$(gpuplot <(hour 0) <(hour 3600) <(hour 7200) | svg texts | paste -sd,)" "Jan 1 00:00,00:30,01:00"
	run -1 grep 00:30 <(gpuplot <(hour 0) <(hour 3900))
}

@test "each day has its own date, also after the clocks go back" {
	# From 21 October 2026, 12:40 in Berlin. The 25th has 25 hours.
	log_of "run 1792579200; stream x level; 0 x 1; 488000 x 2; end" >in.gpr
	same "$(TZ=CET-1CEST,M3.5.0,M10.5.0/3 gpuplot --format text --width 120 in.gpr | grep -oE '10-2[0-9]' | head -n 5 | xargs)" \
		"10-22 10-23 10-24 10-25 10-26"
}

@test "several GPUs get a panel for each quantity and a clock, and the odd one stands out" {
	eight_gpus >in.gpr
	gpuplot in.gpr >out.svg
	same "$(svg texts <out.svg | grep -E '\[|throttle' | paste -sd,)" "gpu5.throttle,others.throttle,util [%],mem_util [%]"
	same "$(svg apart gpu5.util <out.svg | cut -d' ' -f1-3)" "0.25 0.50 0"
	same "$(grep -c 'class="apart"' out.svg)" 1
	same "$(svg texts <out.svg | grep : | head -n 4 | paste -sd,)" "Jan 1 23:30,23:45,Jan 2 00:00,00:15"
	contains "$(TZ=NPT-5:45 gpuplot in.gpr | svg texts | paste -sd,)" "Jan 2 05:15,05:30"
	on_terminal 80 gpuplot in.gpr >screen
	same "$(grep -oE '(others|gpu5|all GPUs).* mean [0-9]+' screen | sed 's/\x1b[^m]*m//g' | grep -oE '(others|gpu5|all GPUs) mean [0-9]+' | paste -sd,)" \
		"others mean 93,gpu5 mean 71,all GPUs mean 30"
}

@test "--overlay starts each run at zero, and a variant's repeats share a line" {
	log_of "run; stream x level; 0 x 10; 4 x 10; 0 phase step1; 2 phase step2; end" >a.gpr
	log_of "run; stream x level; 0 x 20; 2 x 20; end" >b.gpr
	gpuplot --overlay --fold-numbers a.gpr b.gpr >out.svg
	same "$(svg mean 'a.gpr: x' <out.svg), $(svg mean 'b.gpr: x' <out.svg)" "0.00 1.00 10 10, 0.00 0.50 20 20"
	same "$(svg texts <out.svg | head -n 2 | paste -sd,)" "a.gpr: phase,step#"
	benchmark | gpuplot --overlay >out.svg
	same "$(svg mean 'new: e' <out.svg), $(svg envelope 'new: e' <out.svg)" "0.00 1.00 2 2, 0.00 1.00 1 3"
}

@test "launches come first, as the share of each pixel's time that the GPU was busy" {
	awk 'BEGIN { print "run\nstream gpu0.power level unit=W\n0 gpu0.power 1\n1 gpu0.power 1"
		for (i = 0; i < 20000; i++) print i * 50 "e-6 kernel k 20e-6"; print "end 1" }' | makelog | gpuplot >out.svg
	same "$(svg texts <out.svg | grep -m1 gpu0)" gpu0.busy
	read -r _ _ least most < <(svg mean gpu0.busy <out.svg)
	between "$least" 38 40
	between "$most" 40 42
	same "$(svg envelope gpu0.busy <out.svg)" ""
}
