#!/usr/bin/env bats
load common

# 10 s: a ramp of 10 W a second, 100 counts a second, and three phases.
ramp() {
	log_of "run 1000 50; tag variant v; stream power level unit=W period=2; stream n counter period=2" \
		"0 power 0; 4 power 40; 10 power 100; 0 n 500; 4 n 900; 10 n 1500" \
		"1 phase a; 3 phase b; 7 phase a; 2 begin r 9; 5 end r 9; tag late yes; result wall 10 s; end"
}

totals() {
	gpusummary | cells total 'phase=(all)' "stream=$1" | paste -sd' '
}

# Ten seconds, sent a tenth at a time.
ticks() {
	awk 'BEGIN { print "run\nstream x level period=0.1"
		for (t = 0; t <= 100; t++) print t / 10, "x", t "\nflush", t / 10; print "end" }' | makelog
}

has_lines() {
	[[ -e $1 ]] && (($(wc -l <"$1") >= $2))
}

@test "a repack holds the same, in less room" {
	{ ticks && ramp; } >in.gpr
	gpureplay -o out.gpr in.gpr
	for view in --labels --info --verbatim; do
		same "$(gpudump $view out.gpr)" "$(gpudump $view in.gpr)"
	done
	(($(wc -c <out.gpr) * 3 < $(wc -c <in.gpr)))
}

@test "a damaged log becomes a clean one, and the loss is told and kept" {
	ticks >in.gpr
	size=$(wc -c <in.gpr)
	head -c 200 /dev/zero | dd of=in.gpr bs=1 seek=$((size / 2)) conv=notrunc status=none
	truncate -s -300 in.gpr
	run -3 gpureplay -o out.gpr in.gpr
	contains "$output" "in.gpr: byte "
	contains "$output" "run 1: readings are lost between "
	contains "$output" "run 1: what is intact ends at 9."
	gpusummary out.gpr >clean.csv
	same "$(cells total <clean.csv)" "$(gpusummary in.gpr 2>/dev/null | cells total)"
	contains "$(gpudump --info out.gpr)" "in.gpr: byte "
}

@test "a log at a limit of the format is read, and one past it is refused by name" {
	while read -r what most step limit; do
		"${PYTHON:-python3}" -IS "$ROOT/tests/faults/past_limit.py" "$what" "$most" >in.gpr
		gpudump --labels in.gpr
		"${PYTHON:-python3}" -IS "$ROOT/tests/faults/past_limit.py" "$what" $((most + step)) >in.gpr
		run -3 gpudump --labels in.gpr
		contains "$output" "limit of $limit"
	done <<-END
		tags 256 1 256 tags on a sample
		stack 8192 1 8192 frames in a stack
		streams 65536 1 65536 streams in a run
		states 4096 1 4096 states in a stream
		devices 4096 1 4096 launch devices in a run
		megabytes 67 1 64 MiB of definitions
		frame 16777200 16 16 MiB
	END
}

@test "a slice by time has its own clocks, readings at the cuts, labels under way and no results" {
	ramp >in.gpr
	gpureplay --start 2.5s --end 6s in.gpr >out.gpr
	same "$(gpudump -e power --clock wall out.gpr | cut -d, -f2,5)" "$(rows time_s,value 1002.5,25 1004,40 1006,60)"
	same "$(gpudump -e n --clock monotonic out.gpr | cut -d, -f2,5)" "$(rows time_s,value 52.5,750 54,900 56,1100)"
	same "$(gpudump --labels out.gpr | tail -n +2)" "$(rows 1,0,phase,a, 1,0,begin,r,9 1,0.5,phase,b, 1,2.5,end,r,9)"
	same "$(gpusummary out.gpr | cells stream 'phase=(all)')" "$(rows power n)"
	same "$(gpureplay --start 3s in.gpr | gpudump --labels | cells name | head -n 1)" b
}

# hours WALL COUNT [LINE]...: a level that is the number of hours since the start, read every hour.
hours() {
	log_of "run $(date -d "$1" +%s) 1; stream h level period=3600" "${@:3}" \
		"$(seq 0 "$2" | awk '{ print $1 * 3600, "h", $1 }')" end
}

# The first and last values of each slice.
edges() {
	gpureplay "$@" | gpusummary | awk -F, 'NR == 1 { for (i = 1; i <= NF; i++) at[$i] = i }
		NR > 1 { print $at["min"] "-" $at["max"] }' | paste -sd' '
}

@test "--start and --end take a time of day, a date, or a time before the end" {
	hours '2026-12-23 22:00' 8 >night.gpr
	same "$(edges --start 01:00 --end 1:30:00 night.gpr)" 3-3.5
	same "$(edges --start 23:00 --end 01:00 < <(cat night.gpr))" 1-3
	same "$(edges --start 21:00 --end 23:00 night.gpr) $(edges --start 22:00 night.gpr)" "0-1 0-8"
	same "$(edges --start 2026-12-24 --end '2026-12-24 00:00:09.000' night.gpr)" 2-2.0025
	same "$(edges --start 2026-12-24T03:00+02:00 --end 20261224T040000 night.gpr)" 3-6
	same "$(TZ=EET-2 edges --start 01:00 --end 2026-12-24T00:00Z night.gpr)" 1-2
	same "$(edges --start -90min night.gpr) $(edges --start 04:00 --end -1h night.gpr)" "6.5-8 6-7"
	hours '2026-12-24 06:00' 2 >morning.gpr
	same "$(edges --start -1h night.gpr morning.gpr)" "7-8 1-2"
	same "$(edges --start 05:00 night.gpr morning.gpr) $(edges --end 05:00 night.gpr morning.gpr)" "7-8 0-2 0-7"
}

@test "a time of day follows summer time and a clock that was set, and says which day it took" {
	export TZ=CET-1CEST,M3.5.0,M10.5.0/3
	hours '2026-03-28 22:00' 8 >spring.gpr
	same "$(edges --start 01:00 --end 04:00 spring.gpr)" 3-5
	hours '2026-01-01 10:00' 8 "3600 clocks $(date -d '2026-01-01 13:00' +%s) 3601" >set.gpr
	same "$(edges --start 14:00 --end 15:00 set.gpr) $(edges --start 12:00 < <(cat set.gpr))" "2-3 1-8"
	hours '2026-01-01 10:00' 50 >days.gpr
	same "$(edges --start 11:00 --end 12:00 days.gpr 2>err)" 1-2
	contains "$(<err)" "--start 11:00 comes on more than one day, and was taken as 2026-01-01 11:00:00"
}

@test "a time that cannot be placed is refused with its cause" {
	hours '2026-12-23 22:00' 8 >night.gpr
	run -1 gpureplay -o out.gpr --start 21:00 night.gpr
	contains "$output" "--start is 2026-12-24 21:00:00, and the input lasts from 2026-12-23 22:00:00 to 2026-12-24 06:00:00"
	run -1 gpureplay -o out.gpr --end -9h night.gpr
	contains "$output" "the longest lasts 8 h"
	ticks >no-clock.gpr
	run -1 gpureplay -o out.gpr --end 01:00 no-clock.gpr
	contains "$output" "run 1 has no wall clock"
	run -2 gpureplay -o out.gpr --start -1h <(cat night.gpr)
	contains "$output" "needs a finished file"
	for time in 25:00 1:00pm 2026-02-30 24/12/2026; do
		run -2 gpureplay -o out.gpr --start $time night.gpr
		contains "$output" "'$time' is not a time"
	done
	run -2 gpureplay -o out.gpr --start -1h --end -2h night.gpr
}

@test "a slice of a long log has the readings of its time, and damage outside it is still told" {
	noisy_trace log 40000 >in.gpr
	inside() {
		awk -F, '$2 > 0 && $2 < 9.9 { print $3, $5 }'
	}
	same "$(gpureplay --start 20s --end 29.9s in.gpr | gpudump | inside | cksum)" \
		"$(gpudump in.gpr | awk -F, '$2 > 20 && $2 < 29.9 { print $3, $5 }' | cksum)"
	# A frame holds 8.192 s. At its edge, the reading before the cut is in the frame before.
	same "$(gpureplay --start 16.3835s --end 17s in.gpr | gpuresample -m linear -s 1s | sed -n 2p | cut -d, -f4-)" \
		"$(gpuresample -m linear -s 16.3835s in.gpr | sed -n 3p | cut -d, -f4-)"

	printf damage | dd of=in.gpr bs=1 seek=$(($(wc -c <in.gpr) / 2)) conv=notrunc status=none
	for cut in --start=39s --end=1s; do
		run -3 gpureplay -o out.gpr $cut in.gpr
		contains "$output" "readings are lost between 16.38"
		contains "$output" " s and 24.576 s"
	done
}

@test "a cut keeps every digit of a large counter" {
	log_of "run; stream n counter; 0 n 18000000000000000001; 1 n 18000000000000000011; end" >in.gpr
	same "$(gpureplay --end 300ms in.gpr | totals n) $(gpureplay --start 300ms in.gpr | totals n)" "3 7"
}

@test "each visit of a phase or range is a run, from a file or a pipe" {
	ramp >in.gpr
	same "$(gpureplay --phase a in.gpr | totals power)" "40 255"
	same "$(ramp | gpureplay --phase a | totals n)" "200 300"
	same "$(gpureplay --phase a in.gpr | totals wall)" "2 3"
	same "$(gpureplay --phase r in.gpr | totals n)" 300
	same "$(gpureplay --phase '[ab]' --end 8s in.gpr | totals n)" "200 400 100"
	same "$(gpureplay --phase '(start)' in.gpr | totals n)" 100
	same "$(gpureplay --phase a in.gpr | gpureplay --where visit=2 --where late=yes | totals n)" 300
}

@test "--run, --where and -e choose, even by a tag that comes late" {
	for i in 1 2 3 4; do
		log_of "run; stream x level; stream n counter; 0 x 1; 0 n 0; flush 0.5; 1 n $i; flush 2; tag odd $((i % 2))" \
			"result wall $i s; end"
	done >in.gpr
	same "$(gpureplay --run 1,3- in.gpr | totals n)" "1 3 4"
	same "$(gpureplay --where odd=0 in.gpr | totals wall)" "2 4"
	same "$(gpureplay --where odd=1 --run 2-3 <(cat in.gpr) | totals n)" 3
	same "$(gpureplay --run 2 -e n in.gpr | gpudump | tail -n +2)" "$(rows 1,0,n,,0 1,1,n,,2)"
}

@test "what matches nothing is an error that says what there is, and leaves the output alone" {
	ramp >in.gpr
	echo before >out.gpr
	while IFS='|' read -r status message options; do
		# shellcheck disable=SC2086
		run "-$status" gpureplay -o out.gpr $options in.gpr
		contains "$output" "$message"
		same "$(cat out.gpr)" before
	done <<-'END'
		1|there are: a, r, b|--phase c
		1|there are: power, n|-e x
		1|there is no run 2; the input has 1|--run 2
		1|there are: variant=v, late=yes|--where variant=w
		1|no run lasts over 10 s|--start 11s
		1|meets all the options|--phase b --start 8s
		1|there are: a, r, b|--merge --sync c
		2|--end must be after --start|--start 2s --end 1s
		2|--start|--start 2
		2|--run|--run 3-1
		2|--speed|--speed 0
		2|--sync needs --merge|--sync a
		2|--follow takes one file|--follow in.gpr
	END
	run -2 gpureplay -o in.gpr in.gpr
}

@test "--speed takes the recorded time over X, and changes no stamp" {
	ticks >in.gpr
	start=$EPOCHREALTIME
	gpureplay --speed 25 in.gpr >out.gpr
	between "$(awk "BEGIN { print $EPOCHREALTIME - $start }")" 0.4 2
	same "$(gpudump out.gpr)" "$(gpudump in.gpr)"
}

@test "rows come while it plays, and an interrupt ends the log cleanly" {
	ticks >in.gpr
	mkfifo pipe
	env --default-signal=INT gpureplay --speed 0.5 in.gpr >pipe &
	player=$!
	gpudump <pipe >out.csv &
	wait_until has_lines out.csv 3
	kill -INT "$player"
	wait "$player"
	wait "$!"
	between "$(wc -l <out.csv)" 3 100
}

@test "a slice of a live pipe comes as the input does" {
	ticks >in.gpr
	mkfifo pipe
	gpureplay --start 1.05s <pipe | gpudump >out.csv &
	{
		head -c 2000 in.gpr
		wait_until has_lines out.csv 5 >&2
		tail -c +2001 in.gpr
	} >pipe
	wait "$!"
	same "$(sed -n '2p;$p' out.csv)" "$(rows 1,0,x,,10.5 1,8.95,x,,100)"
}

@test "--follow waits for a file and in mid-frame, and ends with the recorder" {
	ticks >in.gpr
	gpureplay --follow live.gpr >>out.gpr &
	{
		head -c 2001 in.gpr
		wait_until test -s out.gpr >&2
		tail -c +2002 in.gpr
	} >live.gpr
	wait "$!"
	same "$(gpudump out.gpr)" "$(gpudump in.gpr)"
	echo 'time,power' >text.csv
	run -1 gpureplay --follow text.csv
	contains "$output" "is not a log"
}

# rank N WALL HOST LINE...: its label `go` is at 1002 s on a true wall clock.
rank() {
	log_of "run $2 $((86400 * $1 + 7)); tag rank $1; tag host $3; info host $3; info boot_id $3; tag job j" \
		"stream gpu0.energy counter unit=J; stream proc.cpu counter unit=s flags=4" "${@:4}" >"job.$1.gpr"
}

@test "--merge lays logs on the wall clock, with the first one's phases and the others' as ranges" {
	rank 0 1001 a "0 gpu0.energy 0; 4 gpu0.energy 400; 1 phase go; 3 phase stop; result wall 4 s; end"
	rank 1 1000 b "0 gpu0.energy 0; 6 gpu0.energy 60; 2 phase go; 3 begin io 77; end"
	gpureplay --merge job.0.gpr job.1.gpr >out.gpr
	same "$(gpudump --labels --clock wall out.gpr | tail -n +2 | cut -d, -f2-)" "$(rows \
		1002,phase,go,rank0 1002,begin,go,rank1 1003,begin,io,rank1/77 1004,phase,stop,rank0 \
		'1005,phase,(end),rank0' 1006,end,io,rank1/77 1006,end,go,rank1)"
	same "$(gpusummary out.gpr | cells total phase=go)" "$(rows 200 '' 20 '')"
	same "$(totals rank0.wall <out.gpr)" 4
	same "$(gpureplay --where job=j out.gpr | totals rank1.gpu0.energy)" 60
	run -1 gpudump --clock monotonic out.gpr
	same "$(cat job.*.gpr | gpureplay --merge | gpudump)" "$(gpudump out.gpr)"
	same "$(gpureplay --merge --phase go -e 'rank1.gpu*' job.*.gpr | totals rank1.gpu0.energy)" 20
	same "$(gpureplay --phase 'go (range)' out.gpr | totals rank1.gpu0.energy)" 40
	same "$(gpureplay --merge --where host=b job.*.gpr | gpudump | cells stream | uniq)" rank1.gpu0.energy
}

@test "--sync lines up a label where the clocks disagree" {
	rank 0 1001 a "1 phase go; end 3"
	rank 1 5000 b "2 phase go; end 4"
	run -0 gpureplay --merge -o out.gpr job.*.gpr
	contains "$output" "no time in common"
	gpureplay --merge --sync go job.*.gpr >out.gpr
	same "$(gpudump --labels --clock wall out.gpr | cells time_s | paste -sd' ')" "1002 1002 1004"

	log_of "run; stream x level; 0 x 1; end" >plain.gpr
	run -1 gpureplay --merge -o out.gpr job.0.gpr plain.gpr
	contains "$output" "plain.gpr has no wall-clock time"
	same "$(gpureplay --merge --sync '(start)' job.0.gpr plain.gpr | gpudump | tail -n 1)" 1,0,plain.x,,1
}

@test "ranks on one node count its GPUs once, over all the time that any of them saw" {
	rank 0 1002 a "0 gpu0.energy 0; 4 gpu0.energy 400; 0 proc.cpu 0; 4 proc.cpu 4; end"
	rank 1 1000 a "0 gpu0.energy 7000; 9 gpu0.energy 7900; 0 proc.cpu 0; 9 proc.cpu 9; end"
	rank 2 1003 a "0 gpu0.energy 0; 1 gpu0.energy 100; end"
	gpureplay --merge job.*.gpr | gpusummary >out.csv
	same "$(cells stream <out.csv | paste -sd' ')" "rank0.gpu0.energy rank0.proc.cpu rank1.proc.cpu rank2.proc.cpu"
	near "$(cells total stream=rank0.gpu0.energy <out.csv)" 900
	same "$(cells total stream=rank1.proc.cpu <out.csv)" 9
}

@test "a GPU is known by its identity and not its number, and runs in turn share nothing" {
	energy="0 gpu0.energy 0; 1 gpu0.energy 5"
	rank 0 1000 a "info gpu0.uuid A; $energy; end"
	rank 1 1000 a "info gpu0.uuid B; $energy; end"
	rank 2 1000 a "info gpu0.uuid C; info gpu1.uuid A; stream gpu1.energy counter unit=J; 0 gpu1.energy 0; 1 gpu1.energy 5; end"
	rank 3 2000 a "info gpu0.uuid A; $energy; end"
	same "$(gpureplay --merge --sync '(start)' job.*.gpr | gpudump | cells stream | sort -u | paste -sd' ')" \
		"rank0.gpu0.energy rank1.gpu0.energy rank3.gpu0.energy"
}

@test "a log is named by its rank, else its host, else its file, else its run" {
	one() { log_of "run 1000; $1; stream x level flags=4; 0 x 1; end 1"; }
	one "info host n1.example.com" >a.gpr
	one "info host n2" >b.gpr
	one "info host n2" >c.gpr
	{ one "" && one ""; } >d.gpr
	same "$(gpureplay --merge ./?.gpr | gpudump | cells stream | paste -sd' ')" "n1.x b.x c.x run4.x run5.x"
}

@test "another tool's trace gets a program's labels, and only for the time that it ran" {
	rows 'timestamp, power.draw [W]' '2026/01/01 00:00:0'{0,1,2,3,4,5,6}'.000, 100 W' >smi.csv
	log_of "run 1767225602; 1 phase work; end 3" >app.gpr
	gpureplay --merge smi.csv app.gpr | gpusummary >out.csv
	same "$(cells phase <out.csv | paste -sd' ') $(cells total <out.csv | paste -sd' ')" \
		"(all) (start) work (end) 600 300 200 100"
}

@test "a merge needs few descriptors" {
	for i in {0..39}; do rank "$i" 1000 "h$i" "0 gpu0.energy 0; 1 gpu0.energy $i; end"; done
	(ulimit -n 20 && exec gpureplay --merge job.*.gpr 3>&- 4>&-) >out.gpr
	same "$(gpusummary -e '*.energy' out.gpr | cells total | sum)" 780
}

@test "merged samples keep their modules, and say which log they came from" {
	rows 'a 1 [000] 1.000: 1 cycles:' $'\t10 f+0x1 (/bin/a)' '' >a.txt
	rows 'b 2 [000] 1.000: 3 cycles:' $'\t20 g+0x1 (/bin/b)' '' >b.txt
	gpureplay --merge --sync '(start)' a.txt b.txt | gpudump --samples >out.csv
	same "$(cells module function=f source=a <out.csv) $(cells module function=g source=b <out.csv)" "a b"
}
