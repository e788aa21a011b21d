#!/usr/bin/env bats
# shellcheck disable=SC2154 # bats sets stderr
load common

# column LOG OPTION...: the first stream's cells, on one line.
column() {
	gpuresample "$@" 2>/dev/null | awk -F, 'NR > 1 { printf "%s%s", sep, $4; sep = " " }'
}

@test "each method gives its figure of a level" {
	log_of "run; stream power level unit=W; 0 power 10; 9 power 10; 10 power 100; end" >a.gpr
	same "$(gpuresample -s 10s a.gpr)" "$(rows 'time_s,run,phase,power [W]' 0,1,,14.5)"
	same "$(gpuresample -s 10s -m total a.gpr)" "$(rows 'time_s,run,phase,power [J]' 0,1,,145)"
	same "$(column -s 4750ms a.gpr)" "10 12.3684211 77.5"
	same "$(column -s 4750ms -m max a.gpr)" "10 55 100"
	same "$(column -s 4750ms -m min a.gpr)" "10 10 55"
	same "$(column -s 4750ms -m linear a.gpr)" "10 10 55"
	same "$(column -s 4750ms -m hold a.gpr)" "10 10 10"
	same "$(column -s 5s -m linear a.gpr)" "10 10 100"
}

@test "a missing reading is bridged, and a gap is not" {
	log_of "run; stream a level; 0 a 20; 1 a unknown; 2 a 40; 14 a 5; 15 a 7; end" >a.gpr
	run -0 --separate-stderr gpuresample -s 2s a.gpr
	same "$(cells a <<<"$output" | paste -sd,)" "30,40,,,,,,6"
	contains "$stderr" "12 s lay in gaps"
	same "$(column -s 2s --max-gap 12s a.gpr | cut -d' ' -f1-2)" "30 37.0833333"
}

@test "a counter shows as a rate, and its total cells add up across a gap" {
	log_of "run; stream e counter unit=J wrap=1000; 0 e 900; 1 e 100; 21 e 500; end" >a.gpr
	same "$(gpuresample -s 7s a.gpr 2>/dev/null)" "$(rows 'time_s,run,phase,e [W]' 0,1,,200 7,1,, 14,1,,)"
	same "$(column -s 7s -m total a.gpr)" "320 140 140"
}

@test "what comes at the very end of a run has a row" {
	same "$(column -s 1s <(log_of "run; stream a level; 0 a 4; end"))" 4
	same "$(column -s 1s -m total <(log_of "run; stream n amount flags=2; 0.5 n 3; 2 n 4; end"))" "3 0 4"
}

@test "an empty stretch of over 10,000 cells is left out" {
	log_of "run; stream a level; 0 a 1; 1 a 1; 10002 a 2; 10003 a 2; 90000000 a 3; 90000001 a 3; end" >a.gpr
	run -0 --separate-stderr gpuresample a.gpr
	same "${#lines[@]}" $((1 + 10004 + 1))
	same "${lines[-1]}" 90000000,1,,3
	contains "$stderr" "$((90000000 - 10004)) empty rows were left out"
}

@test "rows carry their phase and state, and runs share columns but nothing else" {
	log_of "run; stream a level period=2; stream p state period=2; 0 a 1; 4 a 1; 0 p P8; 1 p P0; 1 phase x; end" \
		"run; stream b level period=1; stream a level; 0 a 5; 2 a 5; 0 b 7; 2 b 7; end" >a.gpr
	same "$(gpuresample a.gpr)" "$(rows time_s,run,phase,a,p,b '0,1,(start),1,P8,' 2,1,x,1,P0, 0,2,,5,,7)"
	same "$(gpuresample -e b,a --long a.gpr | tail -n 2)" "$(rows 0,2,,b,,7 0,2,,a,,5)"
	same "$(gpuresample -s 2s -e b --format json a.gpr | tr -d '\n')" '{"rows":[{"time_s":0,"run":2,"phase":null,"b":7}]}'
}

@test "on a pipe a late stream needs -e or --long, and in a file nothing" {
	log_of "run; stream a level; 0 a 1; 2 a 1; flush 2; stream b level unit=W; 2 b 5; 3 b 5; 3 a 1; end" >a.gpr
	same "$(gpuresample <a.gpr | cells b | paste -sd,)" ",,5"
	run -3 gpuresample <(cat a.gpr)
	contains "$output" "b: left out"
	run -0 gpuresample -e a,b <(cat a.gpr)
	same "${lines[-1]}" 2,1,,1,5
	run -0 gpuresample --long <(cat a.gpr)
	same "${lines[-1]}" 2,1,,b,W,5
}

@test "rows come while the input is open, and after Ctrl-C the rest" {
	log_of "run; stream a level; 0 a 1; 2 a 1; 2.5 a 1; flush 2.5" >head.gpr
	mkfifo live
	set -m
	gpuresample live >out.csv 2>/dev/null 3>&- &
	exec 5>live
	cat head.gpr >&5
	wait_until grep -q '^1,1,,1' out.csv
	kill -INT $!
	exec 5>&-
	wait $! || same $? 3
	same "$(tail -n 1 out.csv)" 2,1,,1
}

@test "--derive works on each cell" {
	log_of "run; stream page-faults counter; stream w amount; stream c amount" \
		"0 page-faults 0; 2 page-faults 10; 1 w 24; 1 c 1; 2 w 72; 2 c 2; result size 4; end" >a.gpr
	run -0 gpuresample -e c --derive 'occupancy[%]=100*total(w)/total(c)/48' \
		--derive 'x=-(1+{page-faults})*duration' --derive 'y=total(w)/size' --derive 'z=c/0' a.gpr
	same "$output" "$(rows 'time_s,run,phase,c [/s],occupancy [%],x,y,z' 0,1,,1,50,-6,6, 1,1,,2,75,-6,18,)"
}

@test "--align puts a phase's start at zero, and --average joins the runs there" {
	log_of "run; stream a level; 0 a 0; 3 a 30; 1 phase x; end" \
		"run; stream a level; 0 a 100; 3 a 100; 2 phase x; end" >a.gpr
	same "$(gpuresample --align x --average a.gpr)" \
		"$(rows time_s,run,phase,a '-2,,(start),100' '-1,,(start),52.5' 0,,x,57.5 1,,x,25)"
	same "$(gpuresample --average a.gpr | cells phase | paste -sd' ')" "(start) (mixed) x"
	run -3 gpuresample --align x a.gpr <(log_of "run; stream a level; 0 a 1; end")
	contains "$output" "1 of 3 runs have no phase 'x'"
	run -1 gpuresample --align y a.gpr
	contains "$output" "no phase matches 'y'; there are: x"
}

@test "--clock shows absolute times" {
	log_of "run 1000.25 7; stream a level; 0 a 1; 1 clocks 2001.25 8; 2 a 1; end" >a.gpr
	same "$(gpuresample --clock wall a.gpr | cells time_s)" "$(rows 1000.25 2001.25)"
}

@test "billions of cells that readings leave empty are passed over" {
	log_of "run; stream a amount scale=1e10; 0 a 0; 1000 a 1e300; 1000.000000002 a 6e-10; end" >a.gpr
	run -0 --separate-stderr timeout 20 gpuresample -s 1ns -m total a.gpr
	same "$(cells a <<<"$output" | tail -n 2 | xargs)" '3 3'
	contains "$stderr" 'empty rows were left out'
}

@test "mistakes are named before any row" {
	log_of "run; stream a level; 0 a 1; 2 a 1; end" >a.gpr
	while IFS='|' read -r expected options message; do
		# shellcheck disable=SC2086 # the options are several words
		run "-$expected" --separate-stderr gpuresample $options a.gpr
		contains "$stderr" "$message"
		same "$output" ""
	done <<-'END'
		2|-s 50|'50' needs a unit
		2|-s 0s|must be above zero
		2|-m median|not one of: mean, total
		2|--aver|did you mean --average?
		2|--average --clock wall|no absolute time
		1|-e b|no stream matches 'b'; there are: a
		1|--derive x=b|no stream or result matches 'b'
	END
}
