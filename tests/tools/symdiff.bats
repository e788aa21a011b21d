#!/usr/bin/env bats
# shellcheck disable=SC2154 # run sets stderr
load common
load symbols

# Two checkouts of one program, in different folders and under different names.
setup_file() {
	cd "$BATS_FILE_TMPDIR" || return
	build_c old gcc -g
	build_c deeper/new gcc -g -fstack-protector-all
	mv deeper/new/app deeper/new/app2
	export OLD=$PWD/old/app NEW=$PWD/deeper/new/app2
}

diff_builds() {
	gpusymdiff --base-obj "$OLD" --head-obj "$NEW" "$@"
}

# changes <CSV: the real ones, in order.
changes() {
	awk -F , '$NF == "higher" || $NF == "lower" { print $1, $2, $NF }'
}

# Over three runs the noise cancels: inner goes from 400 to 600, and the rest stay.
inner_grows() {
	lines old 3 "$(at "$OLD" inner):400" "$(at "$OLD" outer):300" "$(at "$OLD" main):200" "$(at "$OLD" scale):100"
	lines new 3 "$(at "$NEW" inner):600" "$(at "$NEW" outer):300" "$(at "$NEW" main):200" "$(at "$NEW" scale):100"
}

# folded PREFIX STACK:WEIGHT...: three runs.
folded() {
	local run pair
	for run in 1 2 3; do
		for pair in "${@:2}"; do echo "${pair%:*} $((${pair##*:} + 3 * (run - 2)))"; done >"$1$run.txt"
	done
}

@test "an inlined function that grew is first and alone, though every share moved" {
	inner_grows
	diff_builds old?.log --vs new?.log >out.csv
	same "$(head -n 1 out.csv)" function,file,module,base_weight,head_weight,base_share_pct,head_share_pct,share_delta_pp,base_per_run,head_per_run,change_pct,ci_low_pct,ci_high_pct,p_value,verdict
	same "$(sed -n 2p out.csv | cut -d , -f 1-11)" inner,main.c,app2,1200,1800,40,50,10,400,600,50
	same "$(changes <out.csv)" 'inner main.c higher'
	between "$(cells ci_low_pct function=inner <out.csv)" 40 49.9
	between "$(cells ci_high_pct function=inner <out.csv)" 50.1 60
	same "$(cells share_delta_pp function=outer <out.csv)" -5

	diff_builds --attribute enclosing old?.log --vs new?.log >out.csv
	same "$(changes <out.csv) $(cells head_weight function=outer <out.csv)" 'outer main.c higher 2700'
	diff_builds --attribute inclusive old?.log --vs new?.log >out.csv
	same "$(changes <out.csv | cut -d ' ' -f 1 | sort | xargs)" 'inner middle outer'
}

@test "the gate trips on a real rise, and fails if it cannot judge" {
	inner_grows
	run -4 --separate-stderr diff_builds --fail-above 20 old?.log --vs new?.log
	contains "$stderr" 'inner is higher (+50.0%)'
	contains "$output" inner,main.c
	run -0 diff_builds --fail-above 60% old?.log --vs new?.log
	run -1 diff_builds --fail-above 20 old1.log new1.log
	contains "$output" 'cannot judge'
	same "$(diff_builds old1.log new1.log | sed -n 2p | cut -d , -f 1,12-)" 'inner,,,,'
}

@test "static functions of one name are two rows, wherever the compiler ran" {
	local old_helpers new_helpers
	mapfile -t old_helpers < <(symbol "$OLD" helper)
	lines old 3 "${old_helpers[0]}:500" "${old_helpers[1]}:500"
	cp -r "$SOURCES" v2
	gcc -g -O2 -o app v2/main.c v2/a/util.c v2/b/util.c
	mapfile -t new_helpers < <(symbol app helper)
	lines new 3 "${new_helpers[0]}:300" "${new_helpers[1]}:700"
	gpusymdiff --base-obj "$OLD" --head-obj app old?.log --vs new?.log >out.csv
	same "$(tail -n +2 out.csv | cut -d , -f 1,2,11,15 | sort)" $'helper,a/util.c,-40,lower\nhelper,b/util.c,40,higher'

	# Work that went from one to the other is no moved folder.
	lines from 1 "${old_helpers[0]}:500" "$(at "$OLD" outer):100"
	lines to 1 "${old_helpers[1]}:500" "$(at "$OLD" outer):100"
	same "$(gpusymdiff --base-obj "$OLD" --head-obj "$OLD" from1.log to1.log | cells file function=helper | sort)" \
		$'a/util.c\nb/util.c'
}

@test "clones are one function, and so is one that gained a parameter; instances are two" {
	folded old 'main;work:600' 'main;lib::run::h0123456789abcdef:100' 'main;_Z3hotIjET_S0_:300' \
		'main;_Z3hotImET_S0_:300' 'main;_Z4loadi:50' 'main;_Z3maxi:70' 'main;_Z3maxd:80'
	folded new 'main;work.constprop.0:100' 'main;work.isra.0:100' 'main;work.part.0:100' 'main;work.cold:100' \
		'main;work.lto_priv.0:100' 'main;work.llvm.123:100' 'main;lib::run::hfedcba9876543210:100' \
		'main;_Z3hotIjET_S0_:450' 'main;_Z3hotImET_S0_:150' 'main;_Z4loadii:50' 'main;_Z3maxi:70' 'main;_Z3maxd:80'
	gpusymdiff old?.txt --vs new?.txt >out.csv
	same "$(paste <(cells function <out.csv) <(cells change_pct <out.csv) | LC_ALL=C sort)" \
		"$(printf '%s\t%s\n' 'hot<unsigned int>(unsigned int)' 50 'hot<unsigned long>(unsigned long)' -50 \
			lib::run 0 'load(int, int)' 0 'max(double)' 0 'max(int)' 0 work 0)"
}

@test "a library is itself in another version, and is not the program" {
	printf 'app 7 1.0: %s cycles: 4011d0 crc (%s)\n' 100 /a/app 200 /a/libz.so.1.2 >old.txt
	printf 'app 7 1.0: %s cycles: 4011d0 crc (%s)\n' 100 /b/app2 300 /b/libz-1.3.so >new.txt
	same "$(gpusymdiff old.txt new.txt | tail -n +2 | cut -d , -f 3-5)" $'libz-1.3.so,200,300\napp2,100,100'
}

@test "recursion counts once in a sample" {
	printf 'main;walk;walk;walk 75\nmain 25\n' >deep.txt
	same "$(gpusymdiff --attribute inclusive deep.txt deep.txt | cells base_share_pct | xargs)" '100 75'
}

@test "a side that has no debug information, or no symbols, makes no false changes" {
	lines run 3 "$(at "$OLD" inner):400" "$(at "$OLD" outer):300" "$(at "$OLD" main):200"
	objcopy --strip-debug "$OLD" symbols
	run -0 --separate-stderr gpusymdiff --base-obj "$OLD" --head-obj symbols run?.log --vs run?.log
	contains "$stderr" 'has no debug information'
	same "$(tail -n +2 <<<"$output" | cut -d , -f 1,4,5)" $'outer,2100,2100\nmain,600,600'

	objcopy --strip-all "$OLD" stripped
	run -0 --separate-stderr gpusymdiff --format json --base-obj "$OLD" --head-obj stripped run?.log --vs run?.log
	contains "$stderr" '100% of the weight is unresolved: stripped is stripped'
	contains "$output" '{"function":"[unknown]","file":null,"module":"stripped","base_weight":2700,"head_weight":2700'
	contains "$output" '"total_weight":2700,"unresolved_weight":2700'
}

@test "--where filters on tags, --by compares within them, and JSON has the totals" {
	local inner outer
	inner=$(at "$OLD" inner) outer=$(at "$OLD" outer)
	cat >app.log <<-END
		#MP:L:1700000000000000:start
		[P] pc=$inner lod=9 stage=mesh phase=init weight=1
		[P] pc=$inner lod=10 stage=mesh phase=build weight=2
		[P] pc=$inner lod=8.0 stage=light weight=4
		[P] pc=$outer lod=2 stage=mesh phase=build weight=8
		[P] pc=$outer lod=2 stage=mesh phase=build weight=8
	END
	same_build() {
		gpusymdiff --base-obj "$OLD" --head-obj "$OLD" app.log app.log "$@" 2>errors
	}
	local case
	for case in 'lod<=8 20' 'lod>9 2' 'lod=8 4' 'stage=mesh 19' 'phase!=init 22'; do
		same "$(same_build --where "${case% *}" | cells base_weight | sum)" "${case#* }"
	done
	same "$(same_build --by lod --where stage=mesh --where 'lod<10' | cut -d , -f 1,2,5,7)" \
		$'lod,function,base_weight,base_share_pct\n2,outer,16,100\n9,inner,1,100'
	same_build --by stage --where 'lod>=8' --format json | python3 -c '
import json, sys
d = json.load(sys.stdin)
assert (d["by"], d["where"], d["base"]["runs"], d["head"]["total_weight"]) == ("stage", ["lod>=8"], 1, 7), d
assert [(g["value"], g["head_weight"]) for g in d["groups"]] == [("light", 4), ("mesh", 3)], d'

	run -1 same_build --where 'lod>99'
	contains "$(<errors)" 'no samples that pass --where'
	run -1 same_build --where lood=1
	contains "$(<errors)" "no tag matches 'lood'; there are: lod, stage, phase"
	run -2 same_build --where 'lod=<8'
}

@test "one log: its variants are the sides, and its workloads are not mixed" {
	folded small 'main;f:100' 'main;g:100'
	folded large 'main;f:1000' 'main;g:1000'
	folded worse 'main;f:1000' 'main;g:2000'
	{
		gpuimport --tag variant=old --tag workload=1k small?.txt
		gpuimport --tag variant=new --tag workload=1k small?.txt
		gpuimport --tag variant=old --tag workload=1m large?.txt
		gpuimport --tag variant=new --tag workload=1m worse?.txt
	} >ab.gpr
	same "$(gpusymdiff <ab.gpr | cut -d , -f 1,9,10,16)" \
		$'function,base_per_run,head_per_run,workload\nf,100,100,1k\ng,100,100,1k\ng,1000,2000,1m\nf,1000,1000,1m'
	same "$(gpusymdiff --where workload=1m ab.gpr | changes)" 'g  higher'

	# A run that was cut short is no replicate.
	run -3 --separate-stderr gpusymdiff --where workload=1m <(cat ab.gpr && gpuimport --tag variant=new \
		--tag workload=1m small1.txt | head -c -20)
	same "$(cells head_per_run function=g <<<"$output")" 2000

	gpuimport --tag variant=third small1.txt >>ab.gpr
	run -1 gpusymdiff ab.gpr
	contains "$output" '3 variants'
	run -2 gpusymdiff small?.txt
}

@test "--sort share orders by the share's change" {
	printf 'x;a 500\nx;b 400\nx;c 100\n' >old.txt
	printf 'x;a 1100\nx;b 500\nx;c 400\n' >new.txt
	same "$(gpusymdiff old.txt new.txt | cells function | xargs)" 'a c b'
	same "$(gpusymdiff --sort share old.txt new.txt | cells function | xargs)" 'b c a'
}

@test "both sides use one event, whichever comes first in their files" {
	printf 'app 7 1.%s: %s: 4011d0 f (/bin/app)\n' 1 '900 cycles' 2 '5 instructions' >old.txt
	printf 'app 7 1.%s: %s: 4011d0 f (/bin/app)\n' 1 '6 instructions' 2 '990 cycles' >new.txt
	run -0 --separate-stderr gpusymdiff old.txt new.txt
	same "$(cells change_pct <<<"$output")" 10
	contains "$stderr" 'leaving out those of instructions'
	same "$(gpusymdiff -e instructions old.txt new.txt | cells change_pct)" 20
}

@test "the flame graph colours only real changes, and names stay text there and in Markdown" {
	folded old 'main;a<b>&|c:400' 'main;calm:300' 'main;gone:200'
	folded new 'main;a<b>&|c:600' 'main;calm:303'
	gpusymdiff -o out.svg old?.txt --vs new?.txt
	same "$(python3 -c '
import xml.etree.ElementTree as tree
for g in tree.parse("out.svg").iterfind("{*}g"):
    print(g.get("class"), g.find("{*}text").text, round(float(g.find("{*}rect").get("width")) * 1103 / 1176, -1))')" \
		'unchanged all 1100.0
unchanged main 1100.0
higher a<b>&|c +50.0% 600.0
unchanged calm 300.0
lower gone -100% 200.0'
	gpusymdiff --format markdown old?.txt --vs new?.txt >out.md
	contains "$(<out.md)" '\|c** | 400 | 600 | **+50.0%** |'
	contains "$(gpusymdiff --format table old?.txt --vs old?.txt)" 'No function changed'
}

@test "the base is gpubench's first command, whichever ran first" {
	needs_permit user
	cc -O2 -g -o app "$SOURCES/workload.c"
	local seed
	for seed in 1 2 3; do
		gpubench -F 999 -r 1 -w 0 --seed $seed -n z -n a -o ab.gpr './app 500' './app 500'
		contains "$(gpusymdiff --format json ab.gpr)" '"base":{"name":"z","runs":1'
	done
}

@test "a real recording names inlined functions, in a program and after it is gone" {
	needs_permit user
	cc -O2 -g -fno-omit-frame-pointer -o app "$SOURCES/workload.c"
	gpurec -F 999 -g -o app.gpr -- ./app 3000 >/dev/null
	gpusymbolize -o named.gpr app.gpr
	gpusymdiff app.gpr app.gpr >before.csv
	rm app
	same "$(gpusymdiff named.gpr named.gpr)" "$(<before.csv)"
	same "$(cells file function=blend <before.csv)" workload.c
	contains "$(gpudump --format folded named.gpr)" 'main;render;blend '
}

@test "one sample more in each of two runs is no real change" {
	printf 'f 400\ng 300\nh 2\n' | tee a1.txt >a2.txt
	printf 'f 800\ng 300\nh 3\n' | tee b1.txt >b2.txt
	same "$(gpusymdiff a?.txt --vs b?.txt | changes)" 'f  higher'
}

@test "line numbers, tiers, addresses and serial numbers do not part a function, unless asked to" {
	# shellcheck disable=SC2016 # the dollars are Java's
	local pairs=('parse (job.py:12)|parse (job.py:14)' 'Main.sum_[j]|Main.sum_[1]' 'JS:~calc /a/x.js:3:9|JS:*calc /a/x.js:5:9'
		'A$$Lambda$14/0x0000000800c01234.run|A$$Lambda$15/0x0000000800c09999.run' 'julia_step_101|julia_step_734'
		'each - job.rb:3|each - job.rb:9' 'App::Run()[QuickJitted]|App::Run()[OptimizedTier1]' 'scan+0x1c|scan+0x40'
		'bpf_prog_6deef7357e7b4530_f|bpf_prog_a04f5eef06a7f555_f')
	printf 'main;%s 100\n' "${pairs[@]%|*}" sha1 >old.txt
	printf 'main;%s 100\n' "${pairs[@]#*|}" sha256 >new.txt
	# shellcheck disable=SC2016
	same "$(gpusymdiff old.txt new.txt | cells function change_pct=0 | LC_ALL=C sort | paste -s -d ' ')" \
		'A$$Lambda.run App::Run() Main.sum bpf_prog_f calc each julia_step parse scan'
	same "$(gpusymdiff --exact-names old.txt new.txt | cells function change_pct=0)" ''
}

@test "a hybrid CPU's two events are one, and -e takes an exact name first" {
	printf 'app 7 1.%s: %s: 4011d0 f (/bin/app)\n' 1 '2 cpu_atom/cycles/P' 2 '18 cpu_core/cycles/P' >old.txt
	printf 'app 7 1.%s: %s: 4011d0 f (/bin/app)\n' 1 '1 cpu_atom/cycles/P' 2 '39 cpu_core/cycles/P' >new.txt
	same "$(gpusymdiff old.txt new.txt | cells change_pct) $(gpusymdiff -e cycles old.txt new.txt | cells change_pct)" '100 100'
	same "$(gpusymdiff -e 'cpu_atom/*' old.txt new.txt | cells change_pct)" -50
	printf 'app 7 1.%s: %s: 4011d0 f (/bin/app)\n' 1 '7 cycles:u' 2 '5000 cycles' >both.txt
	same "$(gpusymdiff -e cycles both.txt | cells base_weight)" 5000
}

@test "perf's frames may have lost their indent" {
	printf 'app 7 1.%s: 1 cycles:\n4011d0 leaf (/bin/app)\n401200 main (/bin/app)\n\n' 1 2 >in.txt
	same "$(gpusymdiff in.txt | tail -n +2 | cut -d , -f 1,4)" leaf,2
}

@test "one side is ranked and drawn, and passes no gate" {
	printf 'main;small 25\nmain;large 75\n' >one.txt
	same "$(gpusymdiff one.txt | tail -n +2)" $'large,,,75,,75,,,75,,,,,,\nsmall,,,25,,25,,,25,,,,,,'
	contains "$(gpusymdiff --format table one.txt | tr -s ' ')" $'function per run share\nlarge 75 75.0%'
	contains "$(gpusymdiff --format svg one.txt)" 'here, with what it calls: 75 per run'
	run -1 gpusymdiff --fail-above 5 one.txt
}

@test "--fold-numbers joins phases, and --by puts numbers in order" {
	printf '[P] pc=%s phase=%s\n' "$(at "$OLD" inner)" '"step 1" lod=10' "$(at "$OLD" inner)" '"step 22" lod=9' \
		"$(at "$OLD" inner)" 'init lod=100' >app.log
	same "$(gpusymdiff --base-obj "$OLD" --fold-numbers --by phase app.log | tail -n +2 | cut -d , -f 1,5)" $'init,1\nstep #,2'
	same "$(gpusymdiff --base-obj "$OLD" --fold-numbers --where 'phase=step #' app.log | cells base_weight)" 2
	same "$(gpusymdiff --base-obj "$OLD" --by lod app.log | cells lod | xargs)" '9 10 100'
}

@test "the table fits 80 and 120 columns" {
	local name
	name=$(printf 'long_name_%d' {1..12})
	folded old "main;${name}_a (src/jobs/job.py:1):400" 'main;calm:300'
	folded new "main;${name}_a (src/jobs/job.py:1):600" 'main;calm:303'
	contains "$(on_terminal 120 gpusymdiff old?.txt --vs new?.txt)" '95% interval'
	run -0 on_terminal 80 gpusymdiff old?.txt --vs new?.txt
	grep -E '^long_name_1.*_a +400 +600 +\+50.0% +higher' <<<"$output"
}

@test "sums are exact over many addresses, tags and spellings of one frame" {
	awk -v base=$(($(at "$OLD" inner))) 'BEGIN { srand(1); for (i = 0; i < 60000; i++)
		printf "[P] pc=%x lod=%d weight=%d\n", base + (i % 2 ? int(rand() * 40000) : 0), rand() * 5, 1 + i % 3 }' >app.log
	same "$(gpusymdiff --base-obj "$OLD" --by lod app.log 2>/dev/null | cells base_weight lod=3 | sum)" \
		"$(sed -n 's/.*lod=3 weight=//p' app.log | sum)"
	printf 'app 7 1.0: 5 cycles: %s f (/bin/app)\n' {4011d0,4011e4,4011f8}{,,} >perf.txt
	printf 'app 7 1.0: 5 cycles: %s f (/bin/app)\n' 4011d0 4011e4 >>perf.txt
	same "$(gpusymdiff perf.txt | cells base_weight)" 55
}

@test "one binary for both sides must fit each" {
	lines good 1 "$(at "$OLD" inner):400"
	lines bad 1 0x7f0000001000:400
	run -1 gpusymdiff --base-obj "$OLD" --head-obj "$OLD" good1.log bad1.log
	contains "$output" 'cannot name the functions of bad1.log'
}
