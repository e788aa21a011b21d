#!/usr/bin/env bats
# The streams that launches give, gpusummary -K and gpudump -K, and launches in rewritten logs.
# shellcheck disable=SC2154 # run sets stderr
load common

TRACE=$ROOT/man/pytorch-fused.json.gz

# total PHASE STREAM <SUMMARY
total() {
	cells total "phase=$1" "stream=$2"
}

@test "a range has the time of what it launched, though that ran after it" {
	log_of 'run; 0.001 begin r 1 1; 0.0011 end r 1 1' \
		"$(for i in 1 2 3 4 5; do echo "$((2 * i))e-3 kernel k 0.002 call=0.0010$i track=1 process=1"; done)" \
		'end 0.012' | gpusummary >out
	same "$(total r gpu0.launched <out) $(total r gpu0.launches <out) $(total r gpu0.busy <out)" '0.01 5 0'
	same "$(total '(all)' gpu0.busy <out) $(total '(all)' gpu0.starved <out)" '0.01 0.00101'
	same "$(cells note <out | sort -u)" ''
}

@test "a collective counts only while no other kernel runs, and a copy while no kernel does" {
	log_of 'run; 0 kernel gemm<FuncClamp,SrcClass> 0.004; 0.001 kernel ncclDevKernel_AllReduce 0.005 queue=2' \
		'0.005 copy copy~DtoH 0.002 queue=3; end 0.01' >a.gpr
	same "$(gpusummary a.gpr | cells stream | xargs)" \
		'gpu0.busy gpu0.busy.compute gpu0.busy.collective gpu0.busy.copy gpu0.launches gpu0.launched'
	same "$(gpusummary a.gpr | cells total | xargs)" '0.007 0.004 0.002 0.001 3 0.011'
	same "$(gpusummary --when 'gpu0.busy<100' a.gpr | cells start_s)" 0.007
}

@test "summaries, grids, slices and merges of random launches agree with a count of each tick" {
	"${PYTHON:-python3}" -IS "$ROOT/tests/faults/launch_model.py" 1 2 3 4 7
}

@test "a real trace: what another thread launched is in backward, and cells add up" {
	gpuimport -o a.gpr "$TRACE"
	same "$(gpusummary -K --phase backward a.gpr | cells launches kind=kernel | sum)" 552
	same "$(gpudump -K a.gpr | cells kernel kind=kernel range=backward | wc -l)" 552
	for stream in busy starved launched; do
		near "$(gpuresample -s 37us -m total a.gpr | cells "gpu0.$stream" | sum)" \
			"$(gpusummary a.gpr | total '(all)' "gpu0.$stream")"
	done
	run -0 on_terminal 80 gpusummary a.gpr
	contains "$output" 'nvjet_sm90_tst_256x128'
	contains "$output" 'more: see -K'
	run -0 on_terminal 80 gpusummary -K a.gpr
	contains "$output" GeluBackward
}

@test "a device that a live log names late was idle until then, beside other streams" {
	log_of 'run; stream p level; 0 p 1; 0 phase load; 1 p 1; 2 p 1; 2 phase work; 3 p 1; flush 3.5' \
		'5 kernel k 1 call=4; 6 p 1; end 6' >a.gpr
	same "$(gpusummary a.gpr | cells total stream=gpu0.starved | xargs)" '4 2 2'
	same "$(gpusummary a.gpr | cells mean stream=gpu0.busy | xargs)" '16.6666667 0 25'
	same "$(gpuresample -s 1s a.gpr | cells gpu0.starved | xargs)" '100 100 100 100 0 0'
	# shellcheck disable=SC2002 # a pipe cannot be looked through first
	same "$(cat a.gpr | gpuresample -s 1s -e p,gpu0.starved | cells gpu0.starved | paste -sd,)" ',,,100,0,0'
}

@test "in a merged run, a device is not called idle outside its own log's time" {
	log_of 'run 100; tag rank 0; stream p level; 0 p 1; 6 p 1; end 6' \
		'run 102; tag rank 1; 1 kernel k 1 call=1; end 2' | gpureplay --merge >a.gpr
	same "$(gpuresample -s 1s a.gpr | cells rank1.gpu0.starved | paste -sd,)" ',,100,0,,'
	same "$(gpureplay --start 1s a.gpr | gpuresample -s 1s | cells rank1.gpu0.busy | paste -sd,)" ',0,100,,'
	same "$(gpusummary a.gpr | cells mean stream=rank1.gpu0.busy)" 50
	contains "$(gpusummary a.gpr | cells note stream=rank1.gpu0.busy)" 'cover 33% of the time'
}

@test "gpusummary -K has a row for each device and name, largest first" {
	log_of 'run; tag variant v; 0 kernel _Z4scanPf 1; 1 kernel _Z4scanPf 2; 3 kernel _Z4scanPf 6' \
		'9 copy =copy 1; 0 kernel _Z4scanPf 4 device=gpu1; end 10' \
		'run; tag variant v; total kernel _Z4scanPf 5 3 min=0.5 p50=0.55 max=0.9; end' >a.gpr
	same "$(gpusummary -K a.gpr)" "$(rows \
		run,variant,workload,phase,device,kind,kernel,launches,total_s,share_pct,mean_s,min_s,p50_s,p95_s,max_s,note \
		'1,v,,(all),gpu0,kernel,scan(float*),3,9,90,3,1,2,6,6,' \
		'1,v,,(all),gpu1,kernel,scan(float*),1,4,100,4,4,4,4,4,' \
		"1,v,,(all),gpu0,copy,'=copy,1,1,10,1,1,1,1,1," \
		'2,v,,(all),gpu0,kernel,scan(float*),5,3,100,0.6,0.5,0.55,,0.9,')"
	same "$(gpusummary -K --average a.gpr | cells total_s | xargs)" '6 4 0.5'
	same "$(gpusummary -K --average a.gpr | cells share_pct device=gpu0 | xargs)" '95 5'
	same "$(gpusummary -K --average a.gpr | cells note device=gpu1)" 'in 1 of 2 runs'
}

@test "gpusummary -K names phases and ranges as it does without -K" {
	log_of 'run; 0 phase a; 1 begin a 1; 1 begin step1 1; 1 begin step1 1; 1 kernel k 1 track=1' \
		'2 end step1 1; 2 end step1 1; 2 end a 1; 3 begin step2 1; 3 kernel k 2 track=1; 4 end step2 1; end 5' >a.gpr
	same "$(gpusummary -K --phase '*' a.gpr | cut -d, -f4,9 | tail -n +2 | paste -sd' ')" \
		'(all),3 a,3 a (range),1 step1,1 step2,2'
	same "$(gpusummary -K --fold-numbers --phase 'step#' a.gpr | cells launches)" 2
	run -1 --separate-stderr gpusummary -K --phase stpe a.gpr
	contains "$stderr" step1
	run -2 gpusummary -K -e k a.gpr
	log_of 'run; end 1' >none.gpr
	run -1 --separate-stderr gpusummary -K none.gpr
	contains "$stderr" 'holds no launches; record them with -K'
}

@test "lost and late launches are noted in every tool, and in every slice" {
	log_of 'run; 0 note bad~times lost_launches 3; 1 kernel k 1; flush 3; 2 kernel k 1; 4 kernel k 1; end 5' >a.gpr
	local note='launches lost or left out: 3; launches that reached the log late: 1'
	same "$(gpusummary a.gpr | cells note | sort -u)" "$note"
	same "$(gpusummary -K a.gpr | cells note)" "$note"
	contains "$(gpuresample a.gpr 2>&1 >/dev/null)" "$note"
	contains "$(gpuplot a.gpr 2>&1 >/dev/null)" "$note"
	contains "$(gpucompare --format markdown a.gpr --vs a.gpr 2>&1)" "$note"
	same "$(gpureplay --start 4s a.gpr | gpusummary -K | cells note)" 'launches lost or left out: 3'
	same "$(log_of 'run; 1 kernel k 1; 2 note killed lost_launches 0; end' | gpusummary -K | cells note)" \
		'launches were lost'
}

@test "a slice notes a loss that is found out after its end, once, and keeps its figures" {
	local run='run; 0 phase a; 1 kernel k 1; 2 phase b; flush 3; 3 kernel k 1; 4 phase a; flush 5; 5 kernel k 1'
	log_of "$run" '6 note dropped lost_launches 3; end 8' >counted.gpr
	log_of "$run" '8 note killed lost_launches 0; end 8' >killed.gpr
	for input in counted.gpr <(cat counted.gpr); do
		same "$(gpureplay --phase a "$input" | gpusummary -K | cells note | paste -sd,)" \
			'launches lost or left out: 3,launches lost or left out: 3'
	done
	gpureplay --end 2s <(cat killed.gpr) >slice.gpr
	same "$(gpusummary -K slice.gpr | cells note)" 'launches were lost'
	same "$(gpuresample -s 1s slice.gpr | cells gpu0.busy | xargs)" '0 100'
}

@test "where damage took launches away, the GPU is not called idle, even after a repair" {
	local lines=('run; 0 kernel k 1 call=0; flush 1' '1 kernel k 1 call=1; flush 2' '2 kernel k 1 call=2; flush 3')
	log_of "${lines[@]}" '3 kernel k 1 call=3; end 4' >a.gpr
	printf x | dd of=a.gpr bs=1 seek="$(($(log_of "${lines[@]:0:2}" | wc -c) - 1))" conv=notrunc status=none
	run -3 --separate-stderr gpuresample -s 1s a.gpr
	same "$(cells gpu0.busy <<<"$output" | paste -sd,)" '100,,,100'
	run -3 gpureplay -o repaired.gpr a.gpr
	same "$(gpudump -K repaired.gpr | cells time_s | xargs)" '0 2 3'
	same "$(gpuresample -s 1s repaired.gpr | cells gpu0.busy | paste -sd,)" '100,,,100'
	same "$(gpureplay --start 2.5s repaired.gpr | gpuresample -s 0.5s | cells gpu0.busy | paste -sd,)" ',100,100'
	same "$(gpusummary -K repaired.gpr | cells note)" 'launches were lost'
}

@test "a log whose launches release 1.0 dropped is noticed" {
	# What its gpureplay leaves: the attribute, and none of the new records.
	log_of 'run; info launches recorded; stream p level; 0 p 1; end 1' >a.gpr
	log_of 'run; info merge.runs 2; info rank1.launches recorded; stream p level; 0 p 1; end 1' >merged.gpr
	for command in 'gpusummary a.gpr' 'gpudump -K a.gpr' 'gpureplay -o b.gpr a.gpr' 'gpuresample merged.gpr'; do
		# shellcheck disable=SC2086
		run -3 --separate-stderr $command
		contains "$stderr" 'run 1 had launches, which release 1.0 left out'
	done
}
