#!/usr/bin/env bats
# The questions that people bring to a long recording.
# shellcheck disable=SC2154 # run sets stderr
load common

# An hour from 2026-01-01 00:00 UTC. Each GPU draws 500 W, gpu1 idles from 600 to 1200 s, and gpu2 throttles.
night() {
	awk 'BEGIN { print "run 1767225600"
		for (g = 0; g < 4; g++) printf "stream gpu%d.util level unit=%%\nstream gpu%d.power level unit=W\nstream gpu%d.throttle state\n", g, g, g
		for (t = 0; t <= 3600; t += 10) for (g = 0; g < 4; g++) {
			print t, "gpu" g ".util", (g == 1 && t >= 600 && t <= 1200 ? 0 : 100)
			print t, "gpu" g ".power 500"
			print t, "gpu" g ".throttle", (g == 2 && t >= 1800 && t < 2100 ? "sw_thermal" : "none")
		}
		print "end" }' | makelog
}

@test "--when gives each span, where a level crosses the value and where a state changes" {
	night >in.gpr
	same "$(gpusummary --when 'gpu*.util<10' in.gpr)" "$(rows run,stream,start_s,end_s,duration_s,start,end \
		1,gpu1.util,599,1201,602,2026-01-01T00:09:59.000,2026-01-01T00:20:01.000)"
	same "$(gpusummary --when 'gpu*.throttle!=none' in.gpr | tail -n +2 | cut -d, -f2-5)" gpu2.throttle,1800,2100,300
	same "$(TZ=EET-2 gpusummary --when 'gpu2.throttle=sw*' in.gpr | cells start)" 2026-01-01T02:30:00.000
	contains "$(on_terminal 80 gpusummary --when 'gpu*.power>600' in.gpr)" "never held"
}

@test "--when tests a counter's rate, stops at a gap, and refuses what it cannot test" {
	log_of "run; stream e counter unit=J; stream x level period=1; stream s state; 0 s a" \
		"0 e 0; 1 e 5; 2 e 105; 3 e 110; 0 x 1; 1 x 1; 50 x 1; 51 x 1; end" >in.gpr
	same "$(gpusummary --when 'e>=100' in.gpr | tail -n +2)" 1,e,1,2,1,,
	same "$(gpusummary --when x=1 in.gpr | cells start_s | xargs)" "0 50"
	run -1 gpusummary --when 's<3' in.gpr
	contains "$output" "s is a state"
	run -1 gpusummary --when 'x=1W' in.gpr
	contains "$output" "with no unit"
	run -1 gpusummary --when 'y>1' in.gpr
	contains "$output" "there are: e, x, s"
}

@test "--when finds a throttle reason that came with others" {
	log_of "run; stream t state period=1; 0 t none; 1 t power_cap; 2 t power_cap+sw_thermal" \
		"4 t sw_thermal; 5 t none; end 6" >in.gpr
	spans() { gpusummary --when "$1" in.gpr | tail -n +2 | cut -d, -f3,4 | xargs; }
	same "$(spans t=sw_thermal) $(spans t=power_cap) $(spans t=power_cap+sw_thermal)" "2,5 1,4 2,4"
	same "$(spans 't!=sw_thermal')" "0,2 5,6"
	same "$(spans t=thermal)" ""
}

@test "--when says that a count is tested by its total, and --when and gpuplot tell of losses" {
	log_of "run; stream n amount flags=2; 1 n 5; 2 n 5; 3 n 5; 3 note counts~were~lost; end 4" >in.gpr
	run --separate-stderr gpusummary --when 'n>=10' in.gpr
	same "${lines[1]}" 1,n,2,4,2,,
	contains "$stderr" "running total"
	contains "$stderr" "counts were lost"
	run --separate-stderr gpuplot in.gpr
	contains "$stderr" "counts were lost"
}

@test "a derived figure has each note of its streams and results once" {
	log_of "run; stream a1 level caveat=polled; stream a2 level caveat=polled; info a2.note slow" \
		"result r 2; info r.note stale; 0 a1 1; 0 a2 1; 1 a1 1; 1 a2 1; end" >in.gpr
	same "$(gpusummary --derive 'x=r*mean(a*)' in.gpr | cells note stream=x)" "stale; polled; slow"
	contains "$(NO_COLOR=1 on_terminal 80 gpusummary in.gpr)" "r (a) 2"
}

@test "a stream's or result's long name is shortened to fit the terminal" {
	local name=file:/sys/devices/pci0000:00/0000:00:02.0/drm/card0/device/tile0/gt0/freq0/act_freq
	log_of "run; stream $name level; result r$name 7; 0 $name 1234; 1 phase a; 2 $name 1234; end" >in.gpr
	NO_COLOR=1 on_terminal 80 gpusummary in.gpr >screen
	grep -E '^rfile:.*act_freq 7$' screen
	grep -E '^a +1 s +1234$' screen
}

@test "several GPUs get a row each and one for all, in kWh, within the terminal's width" {
	night >in.gpr
	for width in 80 120; do
		NO_COLOR=1 on_terminal $width gpusummary in.gpr >screen
		grep -E '^gpu1 +83.* 500 W' screen
		grep -E '^gpu2 .* 5 min sw_thermal' screen
		grep -E '^all .* 2 kW +2 kWh' screen
	done
}

@test "--derive adds, averages and takes the extreme of a glob's streams" {
	night | gpusummary --derive 'e=total(gpu*.power)' --derive 'w=mean(gpu*.power)' --derive 'u=min(gpu*.util)' >out.csv
	same "$(for name in e w u; do cells mean stream=$name <out.csv; done | xargs)" "7200000 500 0"
	run -1 gpusummary --derive 'x=total(gpu0.[up]*)' <(night)
	contains "$output" "not of one kind and unit"
	same "$(log_of "run; stream a1 level; stream a2 level; 0 a1 1; 1 a1 1; end" |
		gpusummary --derive 'x=total(a*)' | cells mean stream=x)" ""
}

@test "a visit's length has a mean, a median, a 95th percentile and a longest" {
	# Steps of 1 to 20 s, all open at once, and one that never ends.
	log_of "run; stream x level; 0 x 1" "$(for i in {1..20}; do echo "0 begin step$i; $i end step$i"; done)" \
		"0 begin step99; end 50" >in.gpr
	same "$(gpusummary --fold-numbers in.gpr | grep 'step#' | sed 's/.*",//')" 10.5,10,19,20
	same "$(gpusummary --fold-numbers in.gpr | cells count 'phase=step#')" 21
}

@test "past the limit on names, the rest is still given, and --fold-numbers is the cure" {
	awk 'BEGIN { print "run\nstream x level\n0 x 3\n0 phase train"
		for (i = 0; i <= 100000; i++) printf "%de-3 begin step%d\n%de-3 end step%d\n", i, i, i + 1, i
		print "101 x 3\nend" }' | makelog >in.gpr
	run -3 --separate-stderr gpusummary -o out.csv in.gpr
	contains "$stderr" "'step100000' and later names are left out; --fold-numbers"
	same "$(head -n 3 out.csv | cut -d, -f4,11 | xargs)" "phase,mean (all),3 train,3"
	same "$(gpusummary --fold-numbers in.gpr | cells count 'phase=step#')" 100001
	same "$(gpusummary --phase train in.gpr | cells mean)" 3
}
