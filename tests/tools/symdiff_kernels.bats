#!/usr/bin/env bats
# shellcheck disable=SC2154 # run sets stderr
load common

# rounds COUNT VARIANT NAME:LAUNCHES:MICROSECONDS[:OP]...: makelog's lines for so many runs. Their
# times differ by up to 0.1%, which cancels over six runs.
rounds() {
	awk -v count="$1" -v variant="$2" -v kernels="${*:3}" 'BEGIN {
		n = split(kernels, list, " ")
		for (run = 0; run < count; run++) {
			print "run\ntag variant " variant
			for (i = 1; i <= n; i++) {
				split(list[i], k, ":")
				noise = 1 + ((run + i + length(variant)) % 3 - 1) / 1000
				for (j = 0; j < k[2]; j++)
					printf "%d kernel %s %.9f op=%s\n", ++time, k[1], k[3] * noise / 1e6, k[4]
			}
			print "end"
			time = 0
		}
	}'
}

# once NAME...: a run that launches each for 1 ms.
once() {
	{ echo run && printf '1 kernel %s 0.001\n' "${@// /\~}" && echo end; } | makelog
}

# changes <CSV: the real ones, in order.
changes() {
	awk -F , '$15 == "higher" || $15 == "lower" { print $1, $15 }'
}

# Two steps of 3 ms and 1 ms, whose kernels run after they end; one is launched by another thread.
two_steps() {
	log_of run '0 phase warm' '0.5 kernel gemm 0.1 call=0.5 track=1' '1 phase train' \
		'1 begin step~1 1' '1 begin forward 1' '5 kernel gemm 0.002 call=1.1 track=1 op=aten::mm' '2 end forward 1' \
		'6 kernel grad 0.001 call=2.1 track=2' '3 end step~1 1' \
		'3 begin step~2 1' '7 copy copy~HtoD 0.001 call=3.1 track=1 device=gpu1' '4 end step~2 1' 'end 8'
}

@test "a kernel of 4 us that triples beside twenty of 2 ms is higher, and trips the gate" {
	{ rounds 6 old big{1..20}:1:2000 small:1:4 && rounds 6 newer big{1..20}:1:2000 small:1:12; } | makelog >ab.gpr
	gpusymdiff ab.gpr >out.csv
	same "$(head -n 1 out.csv | cut -d , -f 15-)" verdict,base_launches,head_launches,base_each,head_each
	same "$(sed -n 2p out.csv | cut -d , -f 1,9,10,15-17)" '(total),40004000,40012000,same,21,21'
	same "$(sed -n 3p out.csv | cut -d , -f 1,4,5,11,15-)" small,24000,72000,200,higher,1,1,4000,12000
	same "$(changes <out.csv)" 'small higher'
	run -4 --separate-stderr gpusymdiff --fail-above 5 ab.gpr
	contains "$stderr" 'small is higher (+200%)'
	run -0 gpusymdiff --fail-above 250 ab.gpr
}

@test "under five runs, or runs that failed on one side, give no verdict and pass no gate" {
	{ rounds 4 old a:1:100 && rounds 4 newer a:1:200; } | makelog >few.gpr
	same "$(gpusymdiff few.gpr | tail -n 1 | cut -d , -f 1,11-15)" a,99.95,,,,
	run -1 gpusymdiff --fail-above 5 few.gpr
	contains "$output" 'kernels take 5 runs'

	{ rounds 6 old a:9:100 && rounds 6 newer a:1:100 | sed 's/^end/info exit_status 1\nresult wall 1 s\nend/'; } | makelog >failed.gpr
	run -1 gpusymdiff --format table --fail-above 5 failed.gpr
	contains "$output" 'No verdicts: the sides did not end alike: old failed in 0 of 6 runs, and newer in 6 of 6'
}

@test "a kernel that replaces another trips the gate only if the total is higher" {
	{ rounds 6 old a:1:900 went:1:100 && rounds 6 newer a:1:900 came:1:50; } | makelog >better.gpr
	run -0 gpusymdiff --fail-above 5 better.gpr
	same "$(changes <<<"$output")" $'(total) lower\nwent lower\ncame higher'
	{ rounds 6 old a:1:900 went:1:100 && rounds 6 newer a:1:900 came:1:200; } | makelog >worse.gpr
	run -4 gpusymdiff --fail-above 5 worse.gpr
	contains "$output" 'came is higher (new)'
}

@test "the table splits a change into launches and the time of each, and adds up" {
	{ rounds 6 old more:10:100 slower:4:100 went:1:300 calm{1..3}:1:10 &&
		rounds 6 newer more:20:100 slower:4:200 came:1:500 calm{1..3}:1:10; } | makelog >ab.gpr
	same "$(on_terminal 72 gpusymdiff --top 4 ab.gpr | tr -s ' ' | sed -n '4,18p')" \
		"$(rows '(total) 1.73 ms 3.33 ms +1.6 ms +92.5% higher 18 to 28' 'more 1 ms 2 ms +1 ms +100% higher 10 to 20 +0.0%' \
			'went 300 us -300 us gone lower 1' 'came 500 us +500 us new higher 1' \
			'slower 400 us 800 us +400 us +100% higher 4 +100%' '(3 more) 30 us 30 us 0 +0.0% 3' '' ' diff comes from' \
			' +1 ms the number of launches' '+400 us the time of each launch' '-300 us kernels that went' \
			'+500 us kernels that came' '' '3 higher and 1 lower, of 7 tested.' \
			"Matched by name: 82.7% of the base's time, and 85.0% of the head's.")"
}

@test "a run that lost launches, or has none, is no replicate" {
	{ rounds 6 old a:10:100 && rounds 6 newer a:10:100 && rows run 'tag variant old' end &&
		rounds 1 newer a:2:100 | sed 's/^end/3 note dropped lost_launches 8\nend/'; } | makelog >ab.gpr
	run -3 --separate-stderr gpusymdiff ab.gpr
	same "$(cells change_pct function=a <<<"$output")" 0
	contains "$stderr" 'run 13 has no launches, and is left out'
	contains "$stderr" 'run 14 lost launches, and is left out'
}

@test "--per, --by and --where go by the launch's call" {
	two_steps >steps.gpr
	totals() {
		gpusymdiff "$@" steps.gpr | grep -F '(total)' | sed 's/(total),,,//; s/,,.*//' | paste -s -d ' '
	}
	same "$(gpusymdiff --per 'step*' steps.gpr | tail -n +2 | cut -d , -f 1,9,16,18)" \
		"$(rows '(total),2000000,1.5,1333333.33' gemm,1000000,0.5,2000000 'copy HtoD,500000,0.5,1000000' grad,500000,0.5,1000000)"
	same "$(totals --per train)" 4000000
	same "$(totals --per '[sf][to]*')" 2000000
	same "$(totals --fold-numbers --per 'step #')" 2000000
	same "$(totals --by range)" ',100000000 step 1,3000000 forward,2000000 step 2,1000000'
	same "$(totals --by range --fold-numbers --where phase=train)" 'step #,4000000 forward,2000000'
	same "$(totals --by op --where 'range=step*')" ',2000000 aten::mm,2000000'
	same "$(totals --by device --where 'range!=forward')" 'gpu0,101000000 gpu1,1000000'
	same "$(totals --by kind) $(totals --by phase)" 'copy,1000000 kernel,103000000 train,4000000 warm,100000000'
	run -1 gpusymdiff --per stop steps.gpr
	contains "$output" "no range matches 'stop'; there are: warm, forward, step 1"
}

@test "--per divides a device's time among the visits of the ranks that used it" {
	# Rank 1 has two steps of 4 ms on gpu0. Ranks 2 and 3 have a step each, of 1 and 5 ms, on gpu1.
	log_of run '0 begin step 1 1' '0 begin step 2 2' '0 begin step 3 3' \
		'1 kernel k 0.004 call=1 track=1 process=1' '1 kernel k 0.001 call=1 track=2 process=2 device=gpu1' \
		'1 kernel k 0.005 call=1 track=3 process=3 device=gpu1' '2 end step 1 1' '2 begin step 1 1' \
		'3 kernel k 0.004 call=3 track=1 process=1' 'end 4' >job.gpr
	per_step() {
		gpusymdiff --per step "$@" job.gpr | cells base_per_run function=k | xargs
	}
	same "$(per_step) $(per_step --where 'device=gpu*')" '3500000 3500000'
	same "$(per_step --by device)" '4000000 3000000'
	same "$(per_step --where device=gpu1)" 3000000
	same "$(gpusymdiff --per step --by device job.gpr | cells base_launches | xargs)" '1 1 1 1'
}

@test "launches before a live log's first phase are in (start), as in gpusummary" {
	log_of 'run; 1 kernel early 0.5 call=0.9; flush 2; 3 phase work; 4 kernel k 0.25 call=3.5; end 5' >live.gpr
	same "$(gpusummary -K --phase '(start)' live.gpr | cells kernel)" early
	same "$(gpusymdiff --by phase live.gpr | cells phase function=early)" '(start)'
	same "$(gpusymdiff --where 'phase=(start)' live.gpr | cells base_weight 'function=(total)')" 500000000
	same "$(gpusymdiff --per '(start)' live.gpr | cells base_per_run 'function=(total)')" 500000000
}

@test "--per says if a visit launched nothing, or got launches from before the trace" {
	log_of run '0 begin step 1' '0.5 kernel late 0.001' '2 kernel gemm 0.003 call=1 track=1' '3 end step 1' \
		'3 begin step 1' '4 end step 1' end >steps.gpr
	for format in table csv; do
		run -0 gpusymdiff --format $format --per step steps.gpr
		contains "$output" '1 of the 2 visits launched nothing'
		contains "$output" '25.0% of the time of steps.gpr is in launches with no known call'
	done
}

@test "a kernel is itself in another spelling, and not with other template arguments" {
	once _Z4scanILi7EEvPf 'void scan<8>(float*)' 'add(float*).kd' triton_poi_fused_add_12 'max(int)' 'max(float)' \
		'void k<true, 4u>(const float*)' >old.gpr
	once 'void scan<(int)7>(float *)' 'void scan<9>(float*)' 'add(float*, int)' triton_poi_fused_add_3 'max(int)' \
		'max(float)' 'void k<(bool)1, (unsigned int)4>(float const*)' >new.gpr
	same "$(gpusymdiff old.gpr new.gpr | cells function change_pct=0 | LC_ALL=C sort)" \
		"$(rows '(total)' 'add(float*, int)' 'max(float)' 'max(int)' triton_poi_fused_add_3 \
			'void k<(bool)1, (unsigned int)4>(float const*)' 'void scan<(int)7>(float *)')"
	same "$(gpusymdiff --exact-names old.gpr new.gpr | grep -c triton)" 2
}

@test "names of 2 kB stay distinct in 80 and 100 columns" {
	local long width
	long=$(printf 'Argument%d,' {1..90})
	{ rounds 6 old "outer<${long}"{Sine,Cosine}"Functor,${long}int>:9:100" && rounds 6 newer "outer<${long}"{Sine,Cosine}"Functor,${long}int>:18:150"; } |
		makelog >ab.gpr
	for width in 80 100; do
		run -0 on_terminal $width gpusymdiff ab.gpr
		same "$(grep -cE '^outer<.*(Sine|Cosine)Functor.* \+200% .*higher +9 to 18 +\+50.0%$' <<<"$output")" 2
	done
}

@test "the flame graph stacks phase, ranges, operator and kernel" {
	boxes() {
		gpusymdiff --format svg "$@" | python3 -c '
import sys, xml.etree.ElementTree as tree
for g in tree.parse(sys.stdin).iterfind("{*}g"):
    print(g.get("class"), g.find("{*}text").text, sep=":")' | paste -s -d ,
	}
	two_steps >steps.gpr
	same "$(boxes --per forward steps.gpr)" 'alone:all,alone:train,alone:step 1,alone:forward,alone:aten::mm,alone:gemm'
	{ rounds 6 old a:1:100:mm b:1:100:add && rounds 6 newer a:1:200:mm b:1:100:add; } | makelog >ab.gpr
	same "$(boxes ab.gpr)" 'higher:all +50.0%,more:mm +100%,higher:a +100%,unchanged:add,unchanged:b'
	same "$(boxes <(once a b) <(once a a b))" 'more:all +50.0%,more:a +100%,unchanged:b'
}

@test "with samples too, a table shows both, and CSV the functions unless -K" {
	log_of run 'tag variant old' '1 sample 5 cycles 1 1 0,0,work,,0' '2 kernel gemm 0.001' end \
		run 'tag variant new' '1 sample 6 cycles 1 1 0,0,work,,0' '2 kernel gemm 0.002' end >ab.gpr
	same "$(gpusymdiff --format table ab.gpr | grep -oE '^(work|gemm)' | xargs)" 'work gemm'
	same "$(gpusymdiff ab.gpr | cells function)" work
	same "$(gpusymdiff -K ab.gpr | cells change_pct function=gemm)" 100
	same "$(gpusymdiff --by kind ab.gpr | cells function | xargs)" '(total) gemm'
}

@test "real traces: a shorter one is no speed-up, and two makes of GPU pair by operator" {
	needs_data
	run -0 on_terminal 100 gpusymdiff "$DATA"/kernels/nsys-sqlite/h100-{before,after}.sqlite.gz
	grep -E '^flash_fwd.* -31.6 ms .* 68 to 60 +\+0.2%$' <<<"$output"
	contains "$output" 'Most of the change is in the number of launches'
	gpusymdiff --by op "$DATA"/kernels/kineto/bert-{h100,mi300}.json.gz >out.csv
	same "$(grep -F 'aten::addmm,(total)' out.csv | cut -d , -f 17,18)" 26,26
	same "$(cells function op=aten::_flash_attention_forward <out.csv | grep -oE 'flash_fwd_kernel<|attn_fwd' | xargs)" \
		'attn_fwd flash_fwd_kernel<'
}

@test "real traces: PyTorch's steps, with what another thread launched" {
	local traces=("$ROOT"/man/pytorch-{fused,manual}.json.gz)
	run -0 on_terminal 100 gpusymdiff --per step "${traces[@]}"
	contains "$(tr '\n' ' ' <<<"$output" | tr -d ' ')" '(1runof11.93ms)'
	same "$(grep -E ' (gone|new) ' <<<"$output" | grep -oE 'Gelu|tanh' | xargs)" 'Gelu Gelu tanh tanh'
	same "$(gpusymdiff --where range=backward --where kind=kernel "${traces[0]}" | cells base_launches 'function=(total)')" 552
}
