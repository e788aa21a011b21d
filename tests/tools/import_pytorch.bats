#!/usr/bin/env bats
load common
load import
load traces

ADD='void add<4, true>(float*, int)'

@test "a launch has its call, range and operator, to the nanosecond" {
	same "$(launches "$TRACES/pytorch.json")" "$(rows \
		"0.000300001,0.000020002,gpu1,7,kernel,\"$ADD\",0.00002,50,ProfilerStep,aten::add,8x2x1,128x1x1,18," \
		'0.00031,0.0001,gpu1,9,kernel,gemm,0.00011,50,backward,aten::mm,4x1x1,256x1x1,64,' \
		'0.0005,0.000003,gpu1,7,copy,copy HtoD,0.00016,50,ProfilerStep,,,,,4096' \
		'0.00051,0.000001,gpu1,7,fill,fill,0.00016,50,ProfilerStep,,,,,512')"
	quiet
	# The two kernels overlap from 310 us, and so take from 300.001 to 410 us.
	near "$(figure total gpu1.busy)" 0.000113999
}

@test "the rank, clock and model are kept, though they follow the events, and nothing else is" {
	run -0 gpudump --info "$TRACES/pytorch.json"
	contains "$output" 'rank=3'
	contains "$output" '2024-02-03'
	contains "$output" 'gpu1.model: Test GPU'
	[[ $output != *Unused* && $output != *secret* ]]
}

@test "traces of 2021 have other categories, and ids as text" {
	same "$(launches "$TRACES/pytorch-2021.json")" "$(rows \
		'0.000031,0,gpu0,7,kernel,relu,0.00002,50,ProfilerStep,aten::relu,,,,' \
		'0.00004,0.000002,gpu0,7,copy,copy DtoH,,50,ProfilerStep,,,,,4' \
		'0.00005,0.000001,gpu0,7,fill,fill,,50,ProfilerStep,,,,,8')"
	contains "$(gpudump --info log.gpr)" 2021-06-08
}

@test "on ROCm in 2023, where a kernel's id names the wrong operator, the one around its call is taken" {
	same "$(launches "$TRACES/pytorch-rocm.json")" '0.00001,0.000017,gpu2,0,kernel,Cijk_Alik_Bljk,0,50,,aten::mm,,,,'
}

@test "a trace reads the same on one line, through gzip and a pipe, and as a bare array" {
	launches "$TRACES/pytorch.json" >expected
	same "$(wc -l <expected)" 4
	tr -d '\n' <"$TRACES/pytorch.json" | gzip | launches - | cmp - expected
	{ echo '[' && sed -n '/"ph"/,/^  \]/p' "$TRACES/pytorch.json" | sed '$s/,//'; } >array.json
	launches array.json | cmp - expected
	same "$(cat "$TRACES"/pytorch{,-rocm}.json | gpudump -K | cells run | paste -sd ' ')" '1 1 1 1 2'
}

@test "calls and operators that have waited on disk find their launches" {
	awk 'function event(category, name, start, length_us) {
		printf "{\"ph\": \"X\", \"cat\": \"%s\", \"name\": \"%s\", \"pid\": 1, \"tid\": 1, ", category, name
		printf "\"ts\": %d, \"dur\": %d, \"args\": {\"correlation\": %d}},\n", start, length_us, i
	}
	BEGIN {
		print "{\"traceEvents\": ["
		for (i = 1; i <= 10000; i++) {
			event("kernel", "k" i, 10 * i + 25, 1)
			event("cpu_op", "op" i, 10 * i, 5)
			event("cuda_runtime", "cudaLaunchKernel", 10 * i + 1, 1)
		}
		print "{}]}"
	}' >many.json
	same "$(launches many.json | grep -c ',k\([0-9]*\),.*,op\1,')" 10000
}

@test "a trace that is cut short gives its whole events, a warning and exit 3" {
	sed '/Memcpy HtoD/q' "$TRACES/pytorch.json" >cut.json
	same "$(kernels cut.json)" "$ADD|gemm"
	exited 3
	said 'the trace is cut short'
	run -3 gpusummary -K cut.json
	same "$(grep -c 'cut short' <<<"$output")" 1
	same "$(gpusummary --format table cut.json 2>&1 | grep -c 'cut short')" 1
}

@test "the log of a trace that was cut short marks its figures, and is no replicate" {
	sed '/Memcpy HtoD/q' "$TRACES/pytorch.json" >cut.json
	run -3 gpuimport -o cut.gpr cut.json
	contains "$(gpusummary cut.gpr 2>&1)" 'cut short'
	same "$(gpusummary cut.gpr | cells note | sort -u)" 'launches were lost'
	run -3 gpusymdiff "$TRACES/pytorch.json" --vs "$TRACES/pytorch.json" cut.gpr
	contains "$output" 'run 3 lost launches, and is left out'
}

@test "a broken string loses only its own event, with a warning and exit 3" {
	for name in 'a "quote" b' 'a\nnewline' 'C:\\path'; do
		sed "/aten::linear/{p; s/.*/{\"ph\": \"X\", \"name\": \"$name\"},/}" \
			"$TRACES/pytorch.json" >broken.json
		same "$(kernels broken.json)" "$ADD|gemm|copy HtoD|fill"
		exited 3
		said 'the JSON is broken in 1 place'
		contains "$(gpudump --info log.gpr)" 'rank=3'
	done
}

@test "bytes that are not UTF-8 lose nothing" {
	sed 's/train.py/\xff\xfe/' "$TRACES/pytorch.json" >bytes.json
	same "$(kernels bytes.json)" "$ADD|gemm|copy HtoD|fill"
}

@test "a start of 0 and an end before the start are left out, and counted" {
	sed 's/7000000000300.001/0/; s/"dur": 3,/"dur": -3,/' "$TRACES/pytorch.json" >untrue.json
	same "$(kernels untrue.json)" 'gemm|fill'
	said 'left out 2 launches with times that cannot be true'
	contains "$(gpusummary -K log.gpr 2>&1)" 'launches lost or left out: 2'
}

@test "a trace with no kernels says so, and another program's trace is refused" {
	sed 's/"cat": "kernel"/"cat": "cuda_sync"/' "$TRACES/pytorch-rocm.json" >none.json
	same "$(launches none.json)" ''
	exited 0
	said 'the trace has no kernels; was ProfilerActivity.CUDA profiled?'
	refused 'not from torch.profiler' '{"traceEvents": [{"ph": "X", "cat": "v8", "ts": 1, "dur": 1}]}'
}

@test "a string past the limit is refused by name" {
	{ printf '{"traceEvents": [\n{"name": "' && head -c 8000000 /dev/zero | tr '\0' x; } >long.json
	run -1 gpuimport -o log.gpr long.json
	contains "$output" 'limit of 4 MiB'
}
