#!/usr/bin/env bats
load common
load import
load traces

@test "nsys's trace has kernels, copies and fills, in the unit of its heading" {
	same "$(launches "$TRACES/nsys-trace.csv")" "$(rows \
		'0,0.000003,gpu1,7,copy,copy HtoD,,,,,,,,4000' \
		'0.000010001,0.000020002,gpu1,7,kernel,"void add<(int)4, (bool)1>(float *, int)",,,,,8x2x1,128x1x1,18,' \
		'0.00002,0.0001,gpu1,9,kernel,gemm,,,,,4x1x1,256x1x1,64,' \
		'0.0002,0.000001,gpu1,7,fill,fill,,,,,,,,512000')"
	quiet
	contains "$(gpudump --info log.gpr)" 'gpu1.model: Test GPU'
	rows 'Start(sec),Duration(usec),Device,Strm,Name' '1.5,2.5,T4 (0),7,a' '1.75,4,T4 (0),7,b' >old.csv
	same "$(launches old.csv | cut -d, -f1,2)" "$(rows 0,0.0000025 0.25,0.000004)"
}

@test "nsys's summary gives totals, and no streams" {
	same "$(totals "$TRACES/nsys-summary.csv")" "$(rows kernel,gemm,3,0.0003,0.00008,0.00009,0.00013 \
		'kernel,void add<(int)4, (bool)1>(float *, int),5,0.0001,0.000019,0.00002,0.000021')"
	same "$(figure total gpu0.busy)" ''
}

@test "of all that nsys stats prints, only the GPU's work is taken" {
	rows 'Processing [r.sqlite] with [cuda_api_sum.py]...' 'Time (%),Total Time (ns),Num Calls,Name' '100,9,1,cudaFree' '' \
		"$(cat "$TRACES/nsys-summary.csv")" '' 'Processing [r.sqlite] with [cuda_gpu_mem_size_sum.py]...' \
		'Total (MB),Count,Operation' '1.5,2,[CUDA memset]' >all.csv
	same "$(totals all.csv | cut -d, -f2 | paste -sd '|')" 'gemm|void add<(int)4'
	exited 0
	said 'a table of another kind'
	rows 'Time (%),Total Time (ns),Instances,Category,Operation' 90,900,1,CUDA_API,cudaFree 9,90,2,CUDA_KERNEL,gemm \
		'1,10,1,MEMORY_OPER,[CUDA memset]' >both.csv
	same "$(kernels both.csv)" 'gemm|fill'
}

@test "nvprof's trace has a row of units, and kilobytes of 1,024" {
	same "$(launches "$TRACES/nvprof-trace.csv")" "$(rows \
		'0,0.000003,gpu0,7,copy,copy HtoD,,,,,,,,4096' \
		'0.00001,0.000020002,gpu0,7,kernel,"void add<int=4, bool=1>(float*, int)",,,,,8x2x1,128x1x1,18,' \
		'0.00002,0.0001,gpu0,9,kernel,gemm,,,,,4x1x1,256x1x1,64,')"
	quiet
	sed 's/"gemm"/"_Z4gemmPf [12]"/' "$TRACES/nvprof-trace.csv" >old.csv
	contains "$(kernels old.csv)|" '|gemm(float*)|'
	sed 's/,4,1,1,256,/,4.000,1,1,256,/' "$TRACES/nvprof-trace.csv" >thousands.csv
	contains "$(launches thousands.csv)" ,4000x1x1,
}

@test "nvprof's summary leaves out the host's calls, with or without their column" {
	local expected
	expected=$(rows kernel,gemm,3,0.0003,0.00008,,0.00013 'copy,copy HtoD,5,0.0001,0.000019,,0.000021')
	same "$(totals "$TRACES/nvprof-summary.csv")" "$expected"
	cut -d, -f2- "$TRACES/nvprof-summary.csv" >old.csv
	same "$(totals old.csv)" "$expected"
	said "left out 1 row of the host's calls"
}

@test "ncu's launches count once each, in the unit of their row, on either page" {
	same "$(totals "$TRACES/ncu.csv" | cut -d, -f2-5)" "$(rows gemm,2,0.0020005,0.0007505 'void add<4, 1>(float *, int),1')"
	same "$(cells total_s <totals.csv | tail -n 1)" 0.000063779
	contains "$(gpusummary -K log.gpr 2>&1)" 'ncu replays each kernel alone'
	same "$(totals "$TRACES/ncu-raw.csv" | cut -d, -f2-5)" gemm,2,0.0020005,0.0007505
	sed 's/63,779/63.779/; s/750\.5/750,5/; s/1\.25/1,25/' "$TRACES/ncu.csv" >german.csv
	same "$(totals german.csv)" "$(totals "$TRACES/ncu.csv")"
	refused 'give ncu --metrics gpu__time_duration.sum' "$(head -n 3 "$TRACES/ncu.csv")\n"
}

@test "rocprof's grids are in work-items, and its dispatch is the call" {
	same "$(launches "$TRACES/rocprof.csv" | sed 's/kernel,.*\(add\|gemm\)[^0-9]*/\1,/')" "$(rows \
		0.000010001,0.000020002,gpu2,1,add,0,50,,,16x1x1,128x1x1,16, \
		0.00005,0.0001,gpu2,1,gemm,0.00002,50,,,4x1x1,256x1x1,64,)"
	same "$(launches "$TRACES/rocprofv3.csv")" "$(rows \
		'0,0.000020002,gpu4,1,kernel,"void add<4, true>(float*, int)",,,,,8x2x1,128x1x1,16,' \
		'0.00002,0.0001,gpu4,2,kernel,gemm,,,,,4x1x1,256x1x1,64,')"
}

@test "rocprof's statistics tell kernels from copies and calls" {
	{ cat "$TRACES/rocprof-stats.csv" && rows MEMORY_COPY_HOST_TO_DEVICE,2,5000,2500,1 hipMemcpy,2,900000,450000,1; } >stats.csv
	same "$(totals stats.csv | sed 's/,\(add\|gemm\)[^0-9]*/,\1,/')" \
		"$(rows kernel,gemm,3,0.0003,,, kernel,add,5,0.0001,,, 'copy,copy HtoD,2,0.000005,,,')"
}

@test "a spreadsheet's row of sums is no kernel, and its headings may be spelled as words" {
	rows 'name;calls;Total Duration Ns;average_ns' 'gemm;3;300;100' 'total;1;5;5' 'Total;4;305;' >saved.csv
	same "$(kernels saved.csv)" 'gemm|total'
	said "line 4: left out the row 'Total'"
}

@test "a table that is cut short or has a broken line gives the rest, and exit 3" {
	for bytes in 4 40; do
		head -c -$bytes "$TRACES/nsys-trace.csv" >cut.csv
		same "$(launches cut.csv | wc -l)" 3
		exited 3
		said 'the trace is cut short'
	done
	sed '2s/,3000,.*/,30/' "$TRACES/nsys-trace.csv" >broken.csv
	same "$(launches broken.csv | wc -l)" 3
	exited 3
	said 'line 2'
}

@test "a table's times that cannot be true are counted, and those that lost digits are refused" {
	sed 's/900020000,900120000/0,900120000/' "$TRACES/rocprofv3.csv" >zero.csv
	same "$(launches zero.csv | wc -l)" 1
	said 'left out 1 launch with'
	sed 's/,130000,/,4000000000000000000,/; s/,100000,5,/,100000,4000000000000000000,/' "$TRACES/nsys-summary.csv" >huge.csv
	same "$(launches huge.csv)" ''
	said 'left out 4 launches with'
	gpudump --info log.gpr >/dev/null
	refused 'has lost digits' "$(sed 's/900020000/9.0002E+08/' "$TRACES/rocprofv3.csv")\n"
}

@test "each real trace gives the count, total, busy time and top kernel that were worked out for it" {
	needs_data
	python3 "$ROOT/tests/tools/traces_real_files.py" "$DATA/kernels"
}
