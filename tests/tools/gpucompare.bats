#!/usr/bin/env bats
load common
load compare

FILES=$FIXTURES/compare

# bench ROUNDS SCRIPT: a log as gpubench writes it. In SCRIPT, for log_of, @ is 1 for old and 2 for new.
bench() {
	local round lines=()
	for ((round = 1; round <= $1; round++)); do
		lines+=("run; tag variant new; info variant_index 1; tag round $round; info benchmark ${ID:-x}; ${2//@/2}"
			"run; tag variant old; info variant_index 0; tag round $round; info benchmark ${ID:-x}; ${2//@/1}")
	done
	log_of "${lines[@]}"
}

@test "paired rounds cancel drift, and only the other rows are corrected together" {
	runs 8 'variant,wall [s],a,b' '"old", r, r, 100; "new", 1.1 * r, 0.5 * r, 100.5' >runs.csv
	run -0 --separate-stderr gpucompare runs.csv
	same "$(cut -d, -f1-15 <<<"$output")" "$(rows \
		workload,phase,metric,stat,unit,baseline,candidate,n,baseline_median,candidate_median,change_pct,ci_low_pct,ci_high_pct,p_value,verdict \
		',(all),wall,value,s,old,new,8,4.5,4.95,10,10,10,0.0078125,higher' \
		',(all),a,value,,old,new,8,4.5,2.25,-50,-50,-50,0.015625,lower' \
		',(all),b,value,,old,new,8,100,100.5,0.5,0.5,0.5,0.015625,same')"
	same "${stderr-}" ""
	same "$(gpucompare --metric b --metric wall --tolerance 0.2 runs.csv | fields metric,primary,p_value,verdict)" \
		"$(rows b,true,0.0078125,higher wall,false,0.0078125,higher)"
}

@test "the baseline is the first command given, or the one named" {
	same "$(bench 6 'result wall @ s; end' | gpucompare | fields baseline,candidate,change_pct)" old,new,100
	runs 6 variant,wall '"a", 1; "b", 2; "\"c,d\"", 4' | gpuimport >abc.gpr
	same "$(gpucompare abc.gpr | cells change_pct)" "$(rows 100 300)"
	same "$(gpucompare --baseline b abc.gpr | cells change_pct)" "$(rows -50 100)"
	same "$(gpucompare --pair c,d,a --pair b,c,d abc.gpr | cells change_pct)" "$(rows -75 100)"
	run -1 gpucompare --pair a,e abc.gpr
	contains "$output" "no variant matches 'e'; there are: a, b, c,d"
}

@test "rounds pair only within one benchmark" {
	ID=monday bench 6 'result wall @ s; end' >monday.gpr
	ID=friday bench 6 'result wall @.5 s; end' >friday.gpr
	same "$(cat monday.gpr friday.gpr | gpucompare | fields n,paired)" 12,true
	run -0 --separate-stderr gpucompare monday.gpr friday.gpr
	same "$(fields workload,baseline,candidate,paired,change_pct <<<"$output")" \
		"$(rows old,monday.gpr,friday.gpr,false,50 new,monday.gpr,friday.gpr,false,25)"
	contains "$stderr" "drift is not controlled"
	run -0 --separate-stderr gpucompare <(cat monday.gpr monday.gpr)
	same "$(fields n <<<"$output")" 6
	contains "$stderr" "count once"
}

@test "files are sides, alone or around --vs" {
	for i in 1 2 3 4 5 6 7 8; do log_of "run; result wall $i s; end" >$i.gpr; done
	same "$(gpucompare {1..4}.gpr --vs {5..8}.gpr | fields baseline,candidate,n,p_value,verdict)" \
		1.gpr...,5.gpr...,4,0.0285714286,higher
	same "$(gpucompare 2.gpr - 2.gpr <4.gpr | fields candidate,change_pct,ci_low_pct,verdict)" \
		"$(rows stdin,100,,inconclusive 2.gpr#3,0,,inconclusive)"
	local usage
	for usage in "--vs 1.gpr" "1.gpr --vs" "1.gpr --vs 2.gpr --vs 3.gpr" "- -" "--pair a 1.gpr" \
		"--pair a,b --baseline a 1.gpr" "--method t 1.gpr" "--fail-above -1 1.gpr" "--derive wall=1 1.gpr"; do
		read -ra words <<<"$usage"
		run -2 gpucompare "${words[@]}"
	done
}

@test "gpubench's log is paired, in the order of its commands" {
	gpubench -r 6 -w 0 --report -n b -n a "echo '{\"seconds\": 2}'" "echo '{\"seconds\": 3}'" >ab.gpr
	same "$(gpucompare ab.gpr | fields primary,paired,metric,baseline,change_pct | grep ^true)" true,true,seconds,b,50
}

@test "the ranks of a job are no repeats" {
	log_of "run; tag rank "{0,1}"; result wall 1 s; end" >a.gpr
	same "$(gpucompare a.gpr a.gpr | fields workload,n)" "$(rows rank=0,1 rank=1,1)"
}

@test "streams are compared per phase, by their totals or means, and so is what is derived" {
	bench 6 'stream energy counter unit=J; stream power level unit=W; stream pstate state; result tokens 4
		0 energy 0; 1 energy 10; 3 energy @10; 0 power 10; 3 power @0; 0 pstate P0; 1 phase work; result wall 3.5 s; end 3' >ab.gpr
	same "$(gpucompare ab.gpr | grep -v start | fields phase,metric,stat,unit,baseline_median,candidate_median)" "$(rows \
		'(all),wall,value,s,3.5,3.5' '(all),tokens,value,,4,4' '(all),energy,total,J,110,210' '(all),power,mean,W,10,15' \
		work,wall,value,s,2,2 work,energy,total,J,100,200 work,power,mean,W,10,16.6666667)"
	same "$(gpucompare --metric 'max(pow*),total(power)' --derive 'j=total(energy)/tokens' ab.gpr |
		grep -v -e start -e work, | fields metric,stat,unit,candidate_median,primary)" \
		"$(rows power,max,W,20,true power,total,J,45,false j,value,,52.5,false)"
	same "$(gpucompare --derive 'j=total(energy)/tokens' ab.gpr | cells phase metric=j)" "(all)"
	same "$(gpucompare -e power ab.gpr | cells metric 'phase=(all)')" "$(rows wall power)"
	run -1 gpucompare --metric joules ab.gpr
	contains "$output" "no metric matches 'joules'; there are: tokens, wall, energy, power"
}

@test "a glob in the log makes every GPU's load primary, and adds each engine's peak" {
	bench 6 'info primary_metric gpu*.util; stream gpu0.util level unit=%; stream gpu1.util level unit=%
		stream gpu0.rcs0 level unit=%; stream gpu0.vcs0 level unit=%; stream gpu0.clock level unit=MHz
		0 gpu0.util 30; 2 gpu0.util 30; 0 gpu1.util @0; 2 gpu1.util @0; 0 gpu0.rcs0 0; 2 gpu0.rcs0 @0
		0 gpu0.vcs0 0; 2 gpu0.vcs0 0; 0 gpu0.clock 900; 2 gpu0.clock 900; 0 phase type; 1 phase scroll; end' >ab.gpr
	run -4 --separate-stderr gpucompare --fail-above 5 ab.gpr
	same "$(fields primary,metric,stat,p_value <<<"$output" | grep ^true)" \
		"$(rows true,gpu0.util,mean,1 true,gpu1.util,mean,0.03125)"
	same "$(fields metric,phase,stat,candidate_median <<<"$output" | grep rcs0,type)" \
		"$(rows gpu0.rcs0,type,mean,5 gpu0.rcs0,type,max,10)"
	contains "$stderr" "only a primary metric can be significant; run 11 rounds"
	run -0 gpucompare --format table ab.gpr
	same "$(grep -c 'max(gpu0.rcs0)' <<<"$output") $(grep -c vcs0 <<<"$output")" "3 0"
	contains "$(gpucompare --format table --all ab.gpr)" vcs0
}

@test "the gate trips only on a significant change for the worse, and fails if it cannot trip" {
	runs 6 variant,wall,fps,noisy,faults '"a", 10, 60, 10, 0; "b", 11, 30, r % 3 ? 20 : 5, r' | gpuimport >ab.gpr
	runs 5 variant,wall '"a", 1; "b", 2' >five.csv
	runs 6 variant,time '"a", 1; "b", 2' >no-wall.csv
	runs 6 variant,workload,wall '"a", "x", 1; "b", "y", 2' >apart.csv
	runs 6 variant,wall,time '"a", 1, 1; "b", "", 2' >one-sided.csv
	runs 6 variant,wall '"a", 1' >lone.csv
	local status arguments words part
	while IFS='|' read -r status arguments part; do
		read -ra words <<<"$arguments"
		run "-$status" gpucompare --fail-above "${words[@]}"
		contains "$output" "$part"
	done <<-'END'
		4|9.9 ab.gpr|b is worse than a by more than 9.9%: wall is +10%
		0|10% ab.gpr|higher
		0|5 --baseline b ab.gpr|lower
		0|5 --metric noisy ab.gpr|inconclusive
		0|5 --metric fps ab.gpr|without --higher-is-better
		4|5 --metric fps --higher-is-better f* ab.gpr|fps is -50%
		4|5 --metric faults ab.gpr|faults is up from zero
		1|5 five.csv|wall has too few runs
		1|5 no-wall.csv|no primary metric
		1|5 apart.csv|no workload in common
		1|5 one-sided.csv|wall is on one side only
		1|5 lone.csv|only one variant
	END
}

@test "the table ends with the geometric mean, and says what was left out" {
	runs 6 'variant,workload,wall [s]' '"old", "s", 0.01; "new", "s", 0.02; "old", "l", 1; "new", "l", 8; "new", "x|y", 1' >runs.csv
	same "$(gpucompare --format table runs.csv)" "$(rows \
		'old -> new: medians of 6 rounds' \
		'workload        metric    old    new  change    95% interval  verdict' \
		's               wall    10 ms  20 ms   +100%  +100% to +100%  slower' \
		'l               wall      1 s    8 s   +700%  +700% to +700%  slower' \
		'geometric mean  wall                   +300%                  2 workloads' \
		'' 'Note: only new has these workloads, so they are not compared: x|y')"
	run -0 gpucompare --format markdown runs.csv
	contains "$output" '| s | wall | 10 ms | 20 ms | **+100%** | +100% to +100% | **slower** |'
	contains "$output" 'x\|y'
}

@test "JSON has every sample, and each variant's figures" {
	runs 4 variant,wall '"a", r == 4 ? 100 : 10 * r; "b\"", 1' | gpucompare --format json >out.json
	same "$(python3 -c 'import json
report = json.load(open("out.json"))
a, row = report["variants"][0], report["rows"][0]
print(*(a[key] for key in "samples median mean min max p95 mad_pct".split()), row["candidate"], row["p_value"])')" \
		'[10, 20, 30, 100] 25 40 10 100 89.5 40 b" None'
}

@test "a run that was cut short is left out, with its partner" {
	bench 7 'result wall @ s; end' | head -c -3 >cut.gpr
	run -3 --separate-stderr gpucompare cut.gpr
	same "$(fields n,verdict <<<"$output")" 6,higher
	contains "$stderr" "cut short, and left out: 14"
}

@test "Google Benchmark's repetitions are runs, and its aggregates and failures are not" {
	run -0 --separate-stderr gpucompare --method bootstrap "$FILES"/benchmark-{before,after}.json
	same "$(fields workload,metric,unit,n,baseline_median,change_pct,verdict <<<"$output")" "$(rows \
		BM_copy/8,wall,s,3,0.00001,100,inconclusive BM_copy/8,cpu,s,3,0.000005,100,inconclusive \
		BM_copy/8,bytes_per_second,B/s,3,800000,-50,inconclusive)"
	contains "$stderr" BM_broken
	contains "$stderr" "too few runs"
	same "$(gpuimport "$FILES"/benchmark-{before,after}.json | gpucompare --metric wall | fields n)" 3
	same "$(gpucompare --metric wall "$FILES/benchmark-untyped.json" | fields workload,n,baseline_median)" \
		"$(rows BM_sort,2,0.02 BM_running_mean,1,0.005)"
	grep -v '"run_type": "iteration", "rep' "$FILES/benchmark-before.json" >aggregates.json
	run -1 gpucompare aggregates.json
	contains "$output" "only aggregates"
}

@test "hyperfine's commands are variants, and its parameters workloads" {
	run -0 --separate-stderr gpucompare "$FILES/hyperfine-matrix.json"
	same "$(fields workload,metric,baseline,candidate,change_pct <<<"$output")" \
		"$(rows 'n=1,wall,v1/app -n {n},v2/app -n {n},100' 'n=10,wall,v1/app -n {n},v2/app -n {n},700')"
	contains "$stderr" "v2/app -n {n} failed in 1 of its runs"
	echo '{"results": [{"command": "a", "times": [1]}, {"command": "a", "times": [2]}]}' >twice.json
	same "$(gpucompare twice.json | fields baseline,candidate,change_pct)" a,a#2,100
	same "$(gpucompare "$FILES/hyperfine-2.json" | fields baseline,metric,baseline_median)" \
		"$(rows fast,wall,0.5 fast,cpu,0.375 fast,max_rss,3 fast,instructions,12345)"
	run -1 gpucompare - <<<'{"results": [{"command": "a", "mean": 1}]}'
	contains "$output" "'a' has no times"
}

@test "a CSV of runs may have units, gaps and text" {
	same "$(gpucompare "$FILES/runs.csv" | fields workload,metric,unit,n,change_pct)" \
		"$(rows small,wall,ms,3,10 small,energy,J,2,0)"
	run -0 --separate-stderr gpucompare <(rows 'Variant;Wall' 'a;900,5 ms' 'b;1,801 s' 'b;timeout')
	same "$(fields metric,unit,candidate_n,candidate_median <<<"$output")" wall,ms,1,1801
	contains "$stderr" "line 4: wall is not a number"
	same "$(gpucompare <(rows variant,round,wall a,1,5 b,1.0,6) | fields paired)" true
	rows time,variant,power 1,a,5 2,a,7 >either.csv
	same "$(gpucompare either.csv | fields metric,stat,n)" "$(rows time,value,2 power,value,2)"
	same "$(gpuimport --time time either.csv | gpusummary | cells total stream=power)" 6
	run -1 gpucompare <(rows variant,x,x a,1,2)
	contains "$output" "two columns are named 'x'"
}

@test "real files of hyperfine and Google Benchmark are read" {
	needs_data
	local file rows runs
	while read -r file rows runs; do
		same "$file $(gpucompare --metric wall "$DATA/$file" | cells n | uniq -c | xargs)" "$file $rows $runs"
	done <<-'END'
		hyperfine/mdfind-old.json 1 3
		hyperfine/one-command.json 1 214
		hyperfine/two-commands.json 1 13
		google-benchmark/dtoa-v1.9.json 234 1
		google-benchmark/no-repetitions.json 2 1
		google-benchmark/repetitions-2018-gpu0.json 26 5
		google-benchmark/repetitions-2018-gpu2.json 26 5
	END
}

@test "task-clock is compared by its total, and a load by its mean" {
	bench 6 'stream task-clock:u counter unit=s; stream proc.cpu counter unit=s; 0 task-clock:u 0; 0 proc.cpu 0; @ task-clock:u @; @ proc.cpu @; end' >ab.gpr
	same "$(gpucompare --metric task-clock:u,proc.cpu ab.gpr | fields metric,stat,unit,change_pct)" \
		"$(rows task-clock:u,total,s,100 proc.cpu,mean,%,0)"
}
