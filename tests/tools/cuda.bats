# gpurec -K, on the stand-ins of tests/cuda. The captures are from an H200.
# shellcheck disable=SC2030,SC2031 # each test has its own environment
load common
load gpu
load recording

CAPTURES=$FIXTURES/cupti

setup() {
	cd "$BATS_TEST_TMPDIR" || return
	use_nvml pascal
	export STANDIN_DEVICES=@0000:CA:00.0
}

teardown() {
	[[ -z ${recorder:-} ]] || kill -CONT "$recorder" 2>/dev/null || true
	touch go
}

# trace [OPTION... --] COMMAND...: leaves ./log and ./messages.
trace() {
	gpurec --root root -e mem.used -K -o log "$@" 2>messages
}

# launches [COLUMN [COLUMN=VALUE]...]: in ./log, how many; or that column of them.
launches() {
	if (($#)); then gpudump -K log | cells "$@" | xargs; else gpudump -K log | tail -n +2 | wc -l; fi
}

# Less those that a busy machine causes.
notes() {
	gpudump --info log | sed -n '/missed ticks/d; s/^ *note: //p'
}

# total PHASE STREAM
total() {
	gpusummary log | cells total "phase=$1" "stream=gpu0.$2"
}

@test "a real GPU's capture gives each range its own launches, with no device sync" {
	trace cuda_app "replay=$CAPTURES/mixed.tsv"
	same "$(<messages)$(notes)" ''
	near "$(total unsynced launched)" 0.010 0.001
	between "$(total unsynced busy)" 0 0.0002
	near "$(total overlap launched)" 0.010 0.001
	near "$(total overlap busy)" 0.005 0.005
	near "$(total 'other thread' launched)" 0.001 0.001
	same "$(launches kind range=replay)" 'kernel kernel kernel fill kernel kernel kernel fill'
	same "$(total capture launches)" 0
	same "$(launches kernel range=io:download), $(launches bytes range=io:download)" 'copy DtoH, 16777216'
	same "$(launches)" 21
}

@test "CUPTI 12.1 is used with all calls on, and launches with no calls are noted" {
	export STANDIN_CUPTI=$BUILD/tests/cuda/libcupti.so.12
	trace cuda_app "replay=$CAPTURES/mixed-every-call.tsv"
	same "$(launches) $(total unsynced launches) $(notes)" '21 5 '
	trace cuda_app "replay=$CAPTURES/mixed-cupti-12.1.tsv"
	same "$(launches)" 21
	contains "$(notes)" 'without its call, so its start decides its phase and ranges (x21)'
}

@test "a launch finds its call in an earlier or a later buffer, and the outer of two calls counts" {
	tr ' ' '\t' >capture <<-'END'
		push 1000 7 1  first
		pop 2000 7 0
		push 3000 7 2  second
		pop 4000 7 0
		buffer 10000
		call 1100 1900 1 7
		kernel 6000 7000 2 0 0 0 1,1,1 1,1,1 0 0 0 b
		buffer 11000
		call 2100 2200 1 7
		kernel 5000 6000 1 0 0 0 2,3,4 5,6,7 32 0 0 a
		call 3100 3900 2 7
	END
	trace cuda_app replay=capture
	same "$(launches kernel), $(launches range), $(notes)" 'a b, first second, '
	same "$(launches registers kernel=a)" 32
}

@test "a launch that CUPTI holds for seconds keeps its range, also on a pipe" {
	gpurec --root root -e mem.used -K -- cuda_app push=slow hold launch=1 pop sleep=3600 release launch=1 | cat >log
	same "$(launches range) $(notes)" 'slow '
}

@test "each process's devices are matched to gpuN by UUID or address, whatever their order" {
	use_nvml 'pascal pascal pascal'
	# The stand-in NVML's addresses fall as its indexes rise: index 0 is gpu2.
	trace sh -c 'STANDIN_DEVICES=@0000:CA:00.0,@0000:B4:00.0 cuda_app name=a launch=1 device=1 name=b launch=1
		STANDIN_DEVICES=00000000000040008000000000000100@ cuda_app name=c launch=1'
	same "$(launches kernel), $(launches device), $(notes)" 'a b c, gpu2 gpu0 gpu1, '
	STANDIN_DEVICES=@,@0000:01:00.0 trace cuda_app device=1 launch=1
	same "$(launches device)" gpu1
	contains "$(notes)" "CUDA's device 1 matches no GPU"
}

@test "a reader of a pipe has the GPU's columns, though CUDA starts late" {
	gpurec --root root -K -- sh -c 'sleep 0.3; cuda_app launch=3' | gpuresample -s 100ms >grid
	contains "$(head -n 1 grid)" gpu0.busy
}

@test "CUPTI is found in the program, in its wheels, in a toolkit, or where the user says" {
	used() {
		trace cuda_app launch=1 && same "$(launches)" 1 && contains "$(facts log 'info["cupti"]')" "$1"
	}
	install -D -t site-packages/nvidia/cu13/lib "$BUILD/tests/cuda/libcupti.so.13"
	install -D -t site-packages/nvidia/cuda_cupti/lib "$BUILD/tests/cuda/libcupti.so.12"
	install -D -t toolkit/extras/CUPTI/lib64 "$BUILD/tests/cuda/libcupti.so.13"
	cc -shared -x c /dev/null -o site-packages/libtorch.so
	CUDA_HOME=$PWD/toolkit used "$BUILD/tests/"
	GPUREC_CUPTI=$PWD/site-packages/nvidia/cuda_cupti/lib/libcupti.so.12 used cuda_cupti/lib/libcupti.so.12
	STANDIN_CUPTI='' CUDA_HOME=$PWD/toolkit used toolkit/extras/CUPTI/lib64/libcupti.so.13
	export STANDIN_CUPTI=$PWD/site-packages/libtorch.so
	CUDA_HOME=$PWD/toolkit used cu13/lib/libcupti.so.13
	STANDIN_DRIVER=12040 used cuda_cupti/lib/libcupti.so.12
}

@test "a CUPTI that is missing or refuses is named with the cure, and the program runs" {
	GPUREC_CUPTI=/no/libcupti.so run -7 trace cuda_app push=a launch=1 exit=7
	contains "$(<messages)" 'cuda_app found no CUPTI that it can use (GPUREC_CUPTI: /no/libcupti.so'
	same "$(gpudump --labels log | cells name | xargs)" 'a a'
	STANDIN_REFUSE=cuptiSubscribe=39 trace cuda_app launch=1
	contains "$(notes)" 'another profiler has it'
	STANDIN_REFUSE=cuptiActivityEnable=35 trace cuda_app launch=1
	contains "$(notes)" 'lost launches: an unknown number (CUPTI'
	contains "$(notes)" NVreg_RestrictProfilingToAdminUsers
}

@test "a run with no CUDA is pointed out, and a process that only starts CUDA is not" {
	trace true
	contains "$(<messages)" 'no process started CUDA'
	run -0 on_terminal gpurec --root root -e mem.used -K true
	same "$(grep -c 'no process started CUDA' <<<"$output")" 1
	trace sh -c 'cuda_app; cuda_app _exit=0; cuda_app launch=2 fork launch=1'
	same "$(launches) $(grep gpurec: messages)$(notes)" '3 '
}

@test "a program that is killed or calls _exit ends as it would, and the log says what is missing" {
	run -137 trace cuda_app launch=1000 sleep=1000 signal=9
	same "$(launches)" 1000
	contains "$(notes)" 'cuda_app ended without its last flush'
	run -3 trace cuda_app hold launch=5 _exit=3
	contains "$(notes)" 'cuda_app ended without its last flush'
}

@test "records that are dropped, untimed or untrue are counted, and mark the figures" {
	trace cuda_app launch=2 drop=40 untimed mistimed mistimed mistimed sleep=700 unfinished
	same "$(launches)" 2
	for note in '40 (CUPTI dropped' '3 (their records cannot be true' '(they had not ended'; do
		contains "$(notes)" "$note"
	done
	same "$(notes | cut -d' ' -f3 | sum)" 45
	contains "$(gpusummary log | cells note stream=gpu0.busy)" lost
}

@test "a profiler that takes CUPTI over is noticed, by its clock or by a buffer that stays out" {
	trace cuda_app takeover=clock launch=1
	contains "$(notes)" "such as PyTorch's, took CUPTI over"
	trace cuda_app hold launch=1 takeover
	contains "$(notes)" "such as PyTorch's, took CUPTI over"
}

@test "with the recorder stopped the program runs to its end, and every launch is kept or counted" {
	gpurec --root root -e mem.used -K -o log -- \
		sh -c 'cuda_app touch=waiting await=go launch=250000; touch ended' 2>messages &
	recorder=$!
	wait_until test -e waiting
	kill -STOP "$recorder"
	touch go
	wait_until test -e ended
	kill -CONT "$recorder"
	wait "$recorder"
	contains "$(<messages)" 'the recorder was held up'
	same "$(($(total '(all)' launches) + $(notes | sed -nE 's/lost launches: ([0-9]+) .*/\1/p' | sum)))" 250000
}

@test "launches are counted while the log's reader is stalled" {
	gpurec --root root -e mem.used -K --buffer 1 -- cuda_app steadily=300 touch=sent 2>messages |
		(wait_until test -e sent && cat) >log
	contains "$(<messages)" "the log's reader was stalled"
	same "$(($(total '(all)' launches) + $(notes | sed -nE 's/lost launches: ([0-9]+) .*/\1/p' | sum)))" 300000
}

@test "gpubench keeps each run's launches, and after a lead-in only those of its window" {
	gpubench --root root -K -r 2 -w 1 -n a 'cuda_app push=step launch=2' -n b 'cuda_app push=step launch=3' >log
	same "$(gpusummary log | cells total phase=step stream=gpu0.launches | sort | xargs) $(notes)" '2 2 3 3 '
	gpubench --root root -K -r 1 -e mem.used --ready 'until [ -e ready ]; do sleep 0.01; done' \
		--driver 'touch go; until [ -e sent ]; do sleep 0.01; done' \
		'cuda_app launch=5 touch=ready await=go launch=7 touch=sent sleep=20000' >log
	same "$(launches) $(notes)" '7 '
}

@test "make gpu-check fails a GPU that launches what its program does not" {
	STANDIN_STEPS='push=capture launch=1 pop' PYTHONPATH=$ROOT/record/gpu-check run -1 python3 -B -c '
import kernels, pathlib, sys
sys.exit(not all(kernels.check(["gpurec", "--root", "root"], sys.argv[1], pathlib.Path())))' \
		"$ROOT/tests/cuda/known_standin.sh"
	same "$(grep DIFFERS <<<"$output" | sort -u | xargs)" 'capture: launches 1 0 DIFFERS'
}

@test "twelve real runs of a GPT show which kernels a slower GELU changed" {
	needs_data
	local round variant
	for round in 1 2 3 4 5 6; do
		for variant in fused manual; do
			gpurec --root root -e mem.used -K --tag "variant=$variant" --tag "round=$round" -o "$round$variant.gpr" -- \
				cuda_app "replay=$DATA/../h200/cupti/gpt-$variant-$round.tsv.gz" &
		done
	done
	trace cuda_app "replay=$DATA/../h200/cupti/gpt-slow-loader.tsv.gz"
	wait
	near "$(gpusummary log | cells mean phase=train stream=gpu0.busy)" 34.6 0.002
	near "$(gpusummary log | cells mean phase=train stream=gpu0.starved)" 63.3 0.002
	cat ./*.gpr | gpusymdiff --per step --top 0 --format csv >diff.csv
	near "$(cells change_pct 'function=(total)' <diff.csv)" 44 0.01
	same "$(cells function verdict=lower head_launches=0 <diff.csv | grep -oE 'Gelu(Backward)?CUDA' | sort -u | xargs)" \
		'GeluBackwardCUDA GeluCUDA'
	same "$(cells function verdict=higher base_launches=0 <diff.csv | wc -l)" 5
	near "$(grep -E '^function|CUDAFunctor_add<c10::BFloat16>' diff.csv | cells change_pct verdict=higher)" 500 0.01
	grep -E '^function|nvjet|gemm|sdpa' diff.csv | cells verdict >verdicts
	same "$(wc -l <verdicts)" "$(zcat "$DATA"/../h200/cupti/gpt-fused-1.tsv.gz | cut -f13 | sort -u | grep -cE 'nvjet|gemm|sdpa')"
	run -1 grep -E 'higher|lower' verdicts
}
