#!/usr/bin/env bats
# Which runs are compared with which, and when there is no verdict.
load common
load compare

# hyperfine_of 'COMMAND|SECONDS|KEY=VALUE...|STATUS'...: hyperfine's JSON, with six runs of each.
hyperfine_of() {
	python3 -IS - "$@" <<-'END'
		import json, sys
		results = []
		for command, seconds, pairs, status in ((word + "||").split("|")[:4] for word in sys.argv[1:]):
		    results.append({"command": command, "times": [float(seconds)] * 6, "exit_codes": [json.loads(status or "0")] * 6,
		                    "parameters": dict(sorted(pair.split("=") for pair in pairs.split()))})
		print(json.dumps({"results": results}, indent=2))
	END
}

# benchmarks_of 'NAME NS MEMBERS'...: Google Benchmark's JSON, with six repetitions of each.
benchmarks_of() {
	local name ns members i row comma=
	echo '{"context": {"num_cpus": 2}, "benchmarks": ['
	for row; do
		read -r name ns members <<<"$row"
		for i in {0..5}; do
			echo "$comma{\"name\": \"$name\", \"repetitions\": 6, \"repetition_index\": $i, $members \"real_time\": $ns}"
			comma=,
		done
	done
	echo ']}'
}

@test "the gate allows for the number of workloads, and names its rule" {
	runs 6 variant,workload,wall '"a", "x", 1; "b", "x", 2 + r / 100; "a", "y", 1; "b", "y", 1' >six.csv
	run -4 gpucompare --fail-above 5 six.csv
	contains "$output" "(t test, p = "
	contains "$output" "Holm's correction for 2 gated rows"
	runs 8 variant,workload,wall '"a", "x", 1; "b", "x", 2 + r / 100; "a", "y", 1; "b", "y", 1' >eight.csv
	run -4 gpucompare --fail-above 5 eight.csv
	contains "$output" "(rank test, p = 0.016 with"
	runs 6 variant,workload,wall '"a", "x", 1; "b", "x", r < 6 ? 1.1 : 3; "a", "y", 1; "b", "y", 1' >weak.csv
	run -0 gpucompare --fail-above 5 weak.csv
	contains "$output" "may be chance, so they do not trip the gate; more rounds would tell: wall on x"
	run -4 gpucompare --fail-above 5 <(grep -v y, weak.csv)
	contains "$output" "(rank test, p = 0.031)"
}

@test "the bootstrap is no surer than six pairs allow" {
	same "$(runs 6 variant,wall '"a", 1; "b", 2' | gpucompare --method bootstrap | fields p_value)" 0.03125
}

@test "a few runs far from the rest get a note, if only one side has them" {
	run -0 --separate-stderr gpucompare <(runs 20 variant,wall '"a", 1 + r / 1e4; "b", (r % 10 ? 1 : 3) + r / 1e4')
	contains "${stderr-}" "b has outliers"
	contains "$stderr" "wall (2 of 20, as far as 3)"
	run -0 --separate-stderr gpucompare <(runs 20 variant,wall '"a", r % 9 ? 1 : 3; "b", r % 10 ? 1 : 3')
	same "$stderr" ""
}

@test "runs that ended differently get no verdict, and do not pass the gate" {
	local status old new expected
	while read -r status old new expected; do
		hyperfine_of "old|2||$old" "new|1||$new" >in.json
		run "-$status" --separate-stderr gpucompare --fail-above 5 in.json
		same "$(fields change_pct,verdict <<<"$output")" "$expected"
	done <<-'END'
		0 0 0 -50,lower
		0 1 1 -50,lower
		1 0 1 ,inconclusive
		1 1 0 ,inconclusive
		1 1 139 ,inconclusive
		1 0 null ,inconclusive
	END
	run -1 gpucompare --fail-above 5 <(runs 8 variant,workload,wall '"a", "x", 1; "b", "x", r != 1 ? 1 : "timeout"')
	contains "$output" "on x, b failed in 1 of 8 runs, and a in 0 of 8"
	run -1 gpucompare --fail-above 5 <(runs 8 variant,wall,exit_code '"a", 2, r == 1; "b", 1, r != 1')
	contains "$output" "b failed in 7 of 8 runs, and a in 1 of 8"
	run -1 gpucompare --fail-above 5 <(runs 6 variant,workload,wall '"a", "x", 1; "b", "x", ""; "a", "y", 1; "b", "y", 1')
	contains "$output" "wall on x is on one side only"
	gpubench -r 6 -w 0 --ignore-failure true false >ab.gpr
	run -1 gpucompare --fail-above 5 --format table ab.gpr
	contains "$output" "runs failed"
}

@test "a table's other ways to say that a run failed keep the gate from passing" {
	local column good bad
	while read -r column good bad; do
		run -1 gpucompare --fail-above 5 <(runs 6 "variant,wall,$column" "\"a\", 2, $good; \"b\", 1, $bad")
		contains "$output" "b failed in 6 of 6 runs, and a in 0 of 6"
	done <<-'END'
		status "ok" "FAILED"
		status 200 137
		success "True" "False"
		success 1 0
		error "" "RuntimeError"
		Exitval 0 1
	END
	run -1 gpucompare --fail-above 5 <(runs 6 variant,wall '"a", 2; "b", -1')
	run -1 gpucompare --fail-above 5 <(runs 12 variant,wall '"a", 1; "b", r % 3 ? 1 : "NaN"')
	contains "$output" "in b, many runs have no figure"
	run -0 gpucompare --fail-above 5 <(runs 12 variant,wall '"a", 1; "b", r % 4 ? 1 : "NaN"')
}

@test "a program that crashed under perf stat does not pass the gate" {
	local totals=" Performance counter stats for './a':\n 5 faults\n 1.0 seconds time elapsed\n"
	printf '%b' "$totals"{,,,,,} >old.txt
	printf '%b' "$totals" "./a: Segmentation fault\n$totals" "$totals"{,,,} >new.txt
	run -1 gpucompare --fail-above 5 old.txt new.txt
	contains "$output" "new.txt failed in 1 of 6 runs"
}

@test "the gate does not pass on the median of unlike runs in a round" {
	run -1 gpucompare --fail-above 5 <(runs 6 variant,wall '"a", 1; "a", 9; "a", 99; "b", 2; "b", 9; "b", 99')
	contains "$output" "runs that share a round differ over twofold"
}

@test "a benchmark that failed or crashed does not pass the gate, but one that was removed does" {
	benchmarks_of 'A 1' 'B 1' >old.json
	run -0 gpucompare --fail-above 5 old.json <(benchmarks_of 'A 1')
	run -1 gpucompare --fail-above 5 old.json <(benchmarks_of 'A 1' 'B 0 "error_occurred": true,')
	contains "$output" "failed in 6 of 6 runs"
	head -n 8 old.json | head -c -9 >cut.json
	run -1 --separate-stderr gpucompare --fail-above 5 old.json cut.json
	same "$(fields workload,n <<<"$output")" A,6
	contains "$stderr" "cut.json is cut short, and lacks B"
}

@test "benchmarks of one name are kept apart" {
	benchmarks_of 'A 100 "family_index": 0,' 'A 9000 "family_index": 1,' >old.json
	benchmarks_of 'A 9000 "family_index": 3,' 'A 150 "family_index": 2,' >new.json
	same "$(gpucompare old.json new.json | fields workload,n,change_pct)" "$(rows A,6,50 A#2,6,0)"
	same "$(gpucompare old.json <(benchmarks_of 'A 150' 'A 9000') | fields workload,n,change_pct)" "$(rows A,6,50 A#2,6,0)"
}

@test "tests of one name are kept apart" {
	tests_of() {
		printf '{"benchmarks": [{"fullname": "t", "stats": {"data": [%s]}}, {"fullname": "t", "stats": {"data": [90]}}]}' "$1"
	}
	same "$(gpucompare <(tests_of 2) <(tests_of 3) | fields workload,change_pct)" "$(rows t,50 t#2,0)"
}

@test "numbers in quotes are numbers, but a label is not" {
	same "$(gpucompare <(benchmarks_of 'A "100" "label": "7", "bytes": "8",') 2>/dev/null | fields metric,baseline_median)" "$(rows wall,0.0000001 bytes,8)"
	run -1 gpucompare --fail-above 5 <(hyperfine_of 'old|2' 'new|1||"1"')
	contains "$output" 'new failed in 6 of 6'
}

@test "hyperfine's matrix is found with several lists, a reference, or its end missing" {
	pairs() { hyperfine_of "$@" | gpucompare --fail-above 400 | fields workload,baseline,candidate,change_pct; }
	local by_size
	by_size=$(rows 'n=1,old {n},new {n},100' 'n=9,old {n},new {n},200')
	same "$(pairs 'old 1|1|v=old n=1' 'new 1|2|v=new n=1' 'old 9|9|v=old n=9' 'new 9|27|v=new n=9')" "$by_size"
	same "$(pairs 'old 1|1|v=old n=1' 'old 9|9|v=old n=9' 'new 1|2|v=new n=1' 'new 9|27|v=new n=9')" "$by_size"
	same "$(pairs 'ref|5' 'old 1|1|n=1' 'new 1|2|n=1' 'old 9|9|n=9' 'new 9|27|n=9')" "$by_size"
	same "$(pairs 'old 1|1|n=1' 'new 1|2|n=1' 'new 9|27|n=9' 'old 9|9|n=9' 'old 5|5|n=5')" "$by_size"
	same "$(pairs 'a -t 2 3|1|t=2 n=3' 'a -t 4 3|2|t=4 n=3' 'a -t 2 9|9|t=2 n=9' 'a -t 4 9|27|t=4 n=9')" \
		"$(rows 'n=3,a -t 2 {n},a -t 4 {n},100' 'n=9,a -t 2 {n},a -t 4 {n},200')"
	same "$(pairs 'ref|1' 'a 1|2|n=1' 'a 9|3|n=9')" "$(rows ',ref,a 1,100' ',ref,a 9,200')"
}

@test "a table's column that looks like a setting gets a warning" {
	run -0 --separate-stderr gpucompare <(runs 3 variant,size,wall,rss '"a", 1, 1, r; "b", 1, 2, 9; "a", 8, 8, r; "b", 8, 16, 9')
	same "$(grep -o 'differ in .* are pooled' <<<"$stderr")" "differ in size are pooled"
}

@test "each command in a file of perf stat is a variant, and -r has only means" {
	totals() { printf " Performance counter stats for '%s'%s:\n\n  5  cycles %s\n\n  %s seconds time elapsed\n" "$1" "${3-}" "${4-}" "$2"; }
	{ totals './old 1' 1 && totals ./new 3 && totals './old 1' 3 && totals ./new 5; } >both.txt
	same "$(gpucompare --metric wall both.txt | fields baseline,candidate,n,candidate_median)" './old 1,./new,2,4'
	same "$(gpucompare --metric wall both.txt both.txt | fields workload,change_pct)" "$(rows './old 1,0' ./new,0)"
	totals ./old 2 ' (10 runs)' '( +- 0.10% )' >old.txt
	totals ./new 3 ' (10 runs)' '( +- 0.10% )' >new.txt
	run -0 --separate-stderr gpucompare --metric wall old.txt new.txt
	same "$(fields baseline,change_pct <<<"$output")" old.txt,50
	contains "$stderr" "perf stat -r keeps only the means"
	same "$(grep -c 'too few' <<<"$stderr")" 0
}

@test "pytest-benchmark's rounds are runs, and without them each test's median is one" {
	saved() { echo "{\"machine_info\": {\"node\": \"h\"}, \"benchmarks\": [{\"name\": \"t\", \"fullname\": \"a.py::t[1]\", \"stats\": {$1}}]}"; }
	saved '"median": 2, "iterations": 10, "data": [2, 2, 2, 2]' >old.json
	same "$(gpucompare old.json <(saved '"data": [3, 3, 3, 3]') | fields workload,unit,n,change_pct,verdict)" 'a.py::t[1],s,4,50,higher'
	run -0 --separate-stderr gpucompare old.json <(saved '"median": 3, "rounds": 9')
	same "$(fields n,change_pct <<<"$output")" 1,50
	contains "$stderr" --benchmark-save-data
}

@test "shuffling the runs of a file changes no verdict" {
	local seed columns method
	runs 9 variant,workload,wall,rss '"a", "x", 1 + rand(), int(3 * rand()); "b", "x", 1.3 + rand(), int(4 * rand()); "a", "y", 5 + rand(), 1; "b", "y", 5 + rand(), r' >runs.csv
	judged() { cut -d, -f"$columns" | gpucompare --baseline a --method "$method" --fail-above 5 2>&1 | sort; }
	for columns in 1- 2-; do
		for method in hl bootstrap; do
			for seed in 1 2 3; do
				same "$(head -n 1 runs.csv | cat - <(awk -v s=$seed 'BEGIN { srand(s) } NR > 1 { print rand(), $0 }' runs.csv | sort | cut -d' ' -f2) | judged | grep -v note:)" \
					"$(judged <runs.csv | grep -v note:)"
			done
		done
	done
}

@test "two single recordings show each change, and get no verdict" {
	local i streams=()
	for i in {1..30}; do streams+=("stream s$i level unit=W; 0 s$i @; 1 s$i @"); done
	log_of run "${streams[@]//@/10}" end >a.gpr
	log_of run "${streams[@]//@/15}" end >b.gpr
	run -0 gpucompare --format table a.gpr b.gpr
	same "$(grep -c ' +50.0%$' <<<"$output")" 30
	contains "$output" "one run a side cannot give a verdict"
}

@test "the tables fit a terminal, and keep the change and the verdict" {
	local long=a_name_that_goes_on_and_on_and_on_for_longer_than_it_should columns
	runs 6 "variant,workload,wall [s],$long [MiB]" "\"old_$long\", \"$long\", 1234.5 + r, r; \"new_$long\", \"$long\", 2469 + 2 * r, r" >runs.csv
	for columns in 80 120; do
		run -0 on_terminal $columns gpucompare --all runs.csv
		contains "$output" +100%
		contains "$output" slower
	done
}

# lossy_rounds: six rounds, in one of which b loses readings of w and counts of n, in its phase late.
lossy_rounds() {
	local round variant mark
	for round in {1..6}; do
		for variant in a b; do
			[[ $round$variant == 3b ]] && mark=after_loss || mark=
			log_of run "tag variant $variant; tag round $round; stream w level; stream n amount flags=2; stream v level" \
				'0 phase early; 0 w 1; 0 v 1; 1 w 1; 1 n 1; 2 phase late; 3 w 1; 3 n 1' "4 w 1 $mark; 4 n 1 $mark; 4 v 1; end 4"
		done
	done
}

@test "a loss marks the figures that it touches, in every format" {
	lossy_rounds >ab.gpr
	same "$(gpucompare --derive d=w+v ab.gpr 2>/dev/null | fields phase,metric,note | grep -v ',$' | sort)" \
		"$(rows {'(all)',late},{'d,readings','n,counts','w,readings'}' were lost')"
	for format in table markdown; do
		same "$(gpucompare --format $format -e w,v ab.gpr | grep -c 'lossy')" 2
	done
	# Two rows, and b's two series.
	same "$(gpucompare --format json -e w,v ab.gpr 2>/dev/null | grep -c '"note": *"readings were lost"')" 4
	same "$(gpureplay --where variant=b ab.gpr | gpucompare --metric n 2>/dev/null | fields note | head -n 1)" 'counts were lost'
	run -0 gpucompare --metric w --fail-above 5 ab.gpr
	run -1 gpucompare --metric n --fail-above 5 ab.gpr
	contains "$output" 'in doubt, as counts were lost'
}

@test "a result whose last value may have been lost is marked, and so is what derives from it" {
	log_of 'run; result fps 60; result size 1; end 1' >a.gpr
	log_of 'run; result fps 30; result size 1; info fps.note lost; end 1' >b.gpr
	same "$(gpucompare --derive half=fps/2 a.gpr b.gpr 2>/dev/null | fields metric,note | grep -v ',$' | sort)" \
		"$(rows {fps,half},'results were lost')"
}

@test "lost labels mark the phases, and lost launches their streams" {
	log_of run '0 phase p; 0 kernel k 1; end 2' >a.gpr
	log_of run '0 phase p; 0 kernel k 1; 1 note full lost_launches 7; 1.5 lost (unknown); end 2' >b.gpr
	same "$(gpucompare --metric wall,gpu0.busy a.gpr b.gpr 2>/dev/null | fields phase,metric,note)" \
		"$(rows '(all),wall,' '(all),gpu0.busy,launches were lost' 'p,wall,labels were lost' 'p,gpu0.busy,launches and labels were lost')"
}

@test "--fold-numbers makes one of numbered steps, and without it too many are compared in part" {
	steps() {
		awk -v count="$1" -v each="$2" 'BEGIN { print "run"
			for (i = 0; i < count; i++) print i * each " begin step~" i "\n" (i + 1) * each " end step~" i
			print "end" }' | makelog
	}
	steps 100001 2 >a.gpr
	steps 10 3 >b.gpr
	run -3 --separate-stderr gpucompare a.gpr b.gpr
	contains "$stderr" --fold-numbers
	same "$(fields phase,candidate_median <<<"$output" | head -n 2)" "$(rows '(all),30' 'step 0,3')"
	same "$(gpucompare --fold-numbers a.gpr b.gpr 2>/dev/null | fields phase,baseline_median)" "$(rows {'(all)','step #'},200002)"
}

@test "shuffling a log's runs, or a benchmark file's rows, changes no verdict" {
	local round variant seed
	for round in {1..7}; do
		for variant in 1 2; do
			log_of run "tag variant v$variant; tag round $round; result wall $((round * 37 % 11 + round % 3 * variant + 20)) s; end" >"$round$variant.gpr"
		done
		echo "{\"name\": \"A\", \"family_index\": 0, \"repetition_index\": $round, \"real_time\": $((100 + round))},"
		echo "{\"name\": \"A\", \"family_index\": 1, \"repetition_index\": $round, \"real_time\": $((900 - round))},"
	done >rows
	shuffled() { awk -v s="$1" 'BEGIN { srand(s) } { print s ? rand() : 0, $0 }' | sort -s -k1,1 | cut -d' ' -f2-; }
	benchmarks_of 'A 90 "family_index": 0,' 'A 896 "family_index": 1,' >old.json
	for seed in 0 1 2 3; do
		rows ./*.gpr | shuffled $seed | xargs cat | gpucompare --baseline v1 >"verdicts$seed"
		{ echo '{"context": {"num_cpus": 2}, "benchmarks": [' && shuffled $seed <rows | sed '$s/,$/]}/'; } >new.json
		gpucompare old.json new.json | sort >>"verdicts$seed"
		same "$(cat "verdicts$seed")" "$(cat verdicts0)"
	done
	contains "$(cat verdicts0)" ,higher,
}
