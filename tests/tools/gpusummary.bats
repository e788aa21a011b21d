#!/usr/bin/env bats
load common

# figures PHASE STREAM COLUMN... <CSV
figures() {
	local csv column
	csv=$(cat)
	for column in "${@:3}"; do cells "$column" "phase=$1" "stream=$2" <<<"$csv"; done | paste -sd' '
}

@test "a level has a time-weighted mean, percentiles and an integral" {
	run -0 gpusummary <(log_of "run; tag variant v; stream power level unit=W; 0 power 10; 9 power 10; 10 power 100" \
		"result wall 10.5 s; end")
	same "$output" "$(rows \
		run,variant,workload,phase,start_s,count,duration_s,stream,unit,readings,mean,min,max,p50,p95,total,total_unit,note,visit_mean_s,visit_p50_s,visit_p95_s,visit_max_s \
		'1,v,,(all),0,1,10,power,W,3,14.5,10,100,10,10,145,J,,10,10,10,10' '1,v,,(all),0,1,10,wall,s,1,10.5,,,,,10.5,s,,10,10,10,10')"
}

@test "a phase that recurs is one row, and the phases add up to the run" {
	log_of "run; stream n counter; 0 n 0; 1 n 1; 2 n 11; 3 n 111; 4 n 1111" \
		"1 phase a; flush 2; 2 phase b; 3 phase a; end" | gpusummary >out.csv
	same "$(tail -n +2 out.csv | cut -d, -f4-7,16)" "$(rows '(all),0,1,4,1111' '(start),0,1,1,1' a,1,2,2,1010 b,2,1,1,100)"
	same "$(figures a n min max mean <out.csv)" "10 1000 505"
}

@test "ranges nest and overlap, and one left open is noted" {
	log_of "run; stream n counter; 0 n 0; 10 n 100; 0 phase r" \
		"1 begin r 1; 2 begin r 2; 3 end r 1; 4 end r 2; 6 begin r 1; 7 end r 1; 8 begin open; end" | gpusummary >out.csv
	same "$(figures 'r (range)' n start_s count duration_s total <out.csv)" "1 3 4 40"
	same "$(figures r n total <out.csv)" 100
	same "$(figures open n total note <out.csv)" \
		"20 begins and ends do not pair up; its edges are interpolated between readings"
}

@test "a state has a row per value" {
	log_of "run; stream p state; 0 p P8; 1 p P0; 3 p P0; end 4" | gpusummary >out.csv
	same "$(figures '(all)' p=P0 mean unit total total_unit <out.csv)" "75 % 3 s"
}

@test "doubtful figures have a note, and exact ones none" {
	log_of "run; stream exact counter; stream polled counter; stream slow counter update=0.1; stream shared counter form=2" \
		"stream holed level period=0.01; stream stalled counter period=0.01" \
		"0 exact 0; 0.5 exact 0; 0.503 exact 1000; 1 exact 1000; 0 polled 0; 1 polled 1000" \
		"0 slow 0; 0.5 slow 0; 0.503 slow 0; 1 slow 5; 0 shared 0,0,0; 1 shared 10,100,25" \
		"0 holed 1; 0.1 holed 1; 1 holed 1; 0 stalled 0; 1 stalled 7; 0.5 phase short; 0.503 phase rest; end" | gpusummary >out.csv
	same "$(figures short exact total note <out.csv)" "1000 "
	same "$(figures short polled total note <out.csv)" "3 shorter than the update period of 1 s"
	same "$(figures short slow note <out.csv)" "shorter than the update period of 100 ms"
	same "$(figures '(all)' shared total note <out.csv)" "40 multiplexed: a scaled estimate"
	same "$(figures '(all)' holed note <out.csv)" "gaps: readings cover 10% of the time"
	same "$(figures '(all)' stalled mean total note <out.csv)" "7 7 spread evenly over gaps"
}

@test "a counter is doubtful by how far a phase's edges lie from its readings" {
	log_of "run; stream far counter period=1; stream near counter period=9" \
		"0 far 0; 1 far 0; 2 far 50; 3 far 150; 4 far 150; 0 near 0; 1.501 near 0; 3.001 near 150; 4 near 150" \
		"1.5 phase work; 3 phase rest; end" | gpusummary >out.csv
	same "$(figures work far total note <out.csv)" "125 its edges are interpolated between readings"
	same "$(figures work near note <out.csv)" ""
}

@test "--derive gives a figure per phase, and refuses a result against a rate" {
	log_of "run; stream gpu0.energy counter unit=J; stream tokens amount flags=2; stream page-faults counter" \
		"0 gpu0.energy 0; 1 gpu0.energy 10; 2 gpu0.energy 50; 0.5 tokens 5; 1.5 tokens 10; 0 phase a; 1 phase b" \
		"result size 25; end" >a.gpr
	gpusummary --derive 'j[J]=total(gpu0.energy)/total(tokens)' --derive half=size/2 a.gpr >out.csv
	same "$(cells mean stream=j <out.csv | paste -sd' ')" "3.33333333 2 4"
	same "$(cells mean stream=half <out.csv)" 12.5
	run -1 gpusummary --derive x=gpu0.energy/size a.gpr
	contains "$output" "write total(gpu0.energy)"
	run -1 gpusummary --derive 'x={page-faults}/size' a.gpr
	contains "$output" "write total({page-faults})"
	run -1 gpusummary --derive x=page-faults a.gpr
	contains "$output" "write {page-faults}"
}

@test "--average keeps variants apart, and counts a state that a run lacks as zero" {
	for values in "old 10 P0" "new 70 P0" "old 30 P8"; do
		read -r variant level pstate <<<"$values"
		log_of "run; tag variant $variant; stream a level; stream p state; 0 a $level; 1 a $level; 0 p $pstate; end"
	done | gpusummary --average >out.csv
	same "$(tail -n +2 out.csv | cut -d, -f1,2,8,11)" "$(rows ,old,a,20 ,old,p=P0,50 ,old,p=P8,50 ,new,a,70 ,new,p=P0,100)"
}

@test "the table scales units, marks doubts and shows no control characters" {
	log_of "run; info gpu0.model H100; info gpu0.address 0000:03:00.0; stream gpu0.energy counter unit=J update=0.1" \
		"0 gpu0.energy 0; 1 gpu0.energy 2000; 0.5 phase "$'\e'"[2Jx; 0.51 phase b; 0 note hot; end" >a.gpr
	run -0 gpusummary --format table a.gpr
	for part in "gpu0: H100, 0000:03:00.0" hot "2 kW" "2 kJ" '\x1b[2Jx' "10 ms" "(a) 20 J" "(a) shorter than"; do
		contains "$output" "$part"
	done
	run -0 gpusummary --format table --phase b a.gpr
	contains "$output" "b  (490 ms)"
	run -1 gpusummary --phase c a.gpr
	contains "$output" "no phase matches 'c'; there are: (all), (start)"
}

@test "JSON has the rows under the CSV's names" {
	run -0 python3 -c 'import json, sys; row = json.load(sys.stdin)["rows"][0]; print(row["mean"], row["total"], row["variant"])' \
		< <(log_of "run; stream a level; 0 a 20; 0 a 40; end" | gpusummary --format json)
	same "$output" "30 None None"
}

@test "a heading leaves out empty tags, those that name a GPU, and all after the eighth" {
	run -0 gpusummary --format table <(log_of 'run; info gpu0.model T4; tag gpu0.name T4' 'tag '{a..j}' 1' end)
	same "${lines[1]}" 'a=1  b=1  c=1  d=1  e=1  f=1  g=1  h=1  and 2 more: see gpudump --info'
	same "${lines[2]}" 'gpu0: T4'
	contains "$(gpubench -r 1 -w 0 true | gpusummary --format table)" 'variant=true  round=1'
}

@test "--average lists a benchmark's variants as they were given, whichever ran first" {
	log_of 'run; tag variant new; info variant_index 1; result x 2; end' \
		'run; tag variant old; info variant_index 0; result x 1; end' >ab.gpr
	same "$(gpusummary --average ab.gpr | cut -d, -f2,11)" "$(rows variant,mean old,1 new,2)"
}
