#!/usr/bin/env bats
load common
load import
load traces

ADD='void add<(int)4>(float *)'

# database [SQL]: report.sqlite, from the fixture and then this.
database() {
	rm -f report.sqlite
	{ echo 'PRAGMA synchronous = OFF;' && cat "$TRACES/nsys.sql" && echo "${1:-}"; } | sqlite3 report.sqlite >/dev/null
}

@test "a launch has the call of its own process, and its NVTX range and operator" {
	database
	same "$(launches report.sqlite)" "$(rows \
		"0.000300001,0.000020002,gpu0,7,kernel,$ADD,0.00002,50,forward,aten::add,8x2x1,128x1x1,18," \
		'0.00031,0.0001,gpu1,9,kernel,gemm,0.00003,60,,,4x1x1,256x1x1,64,' \
		'0.0005,0.000003,gpu0,7,copy,copy DtoH,0.00011,50,io:read,,,,,4096' \
		'0.00051,0.000001,gpu0,7,fill,fill,0.00016,50,rest,,,,,512')"
	quiet
	same "$(gpudump --labels log.gpr | cells time_s name=loaded | paste -sd ' ')" '0.000145 0.000145'
}

@test "the clock and the model are kept, and the environment is not" {
	database
	gpuimport -o log.gpr report.sqlite
	run -0 gpudump --info log.gpr
	contains "$output" 2023-11-14
	contains "$output" 'gpu0.model: Test GPU'
	[[ $output$(gpudump --format trace log.gpr) != *secret* ]]
}

@test "processes that each call their own GPU device 0 are kept apart" {
	local tables="CREATE TABLE TARGET_INFO_CUDA_DEVICE (gpuId, cudaId, pid);
		INSERT INTO TARGET_INFO_GPU VALUES (2, 'Other GPU'); UPDATE CUPTI_ACTIVITY_KIND_KERNEL SET deviceId = 0;"
	database "$tables INSERT INTO TARGET_INFO_CUDA_DEVICE VALUES (0, 0, 50), (2, 0, 60);"
	same "$(launches report.sqlite | cut -d , -f 3 | xargs)" 'gpu0 gpu2 gpu0 gpu0'
	said 'number the GPUs differently'
	contains "$(gpudump --info log.gpr)" 'gpu2.model: Other GPU'
	database "$tables INSERT INTO TARGET_INFO_CUDA_DEVICE VALUES (2, 0, 50), (2, 0, 60);"
	same "$(launches report.sqlite | cut -d , -f 3 | xargs)" 'gpu0 gpu0 gpu0 gpu0'
	quiet
	contains "$(gpudump --info log.gpr)" 'gpu0.model: Other GPU'
}

@test "a database reads the same through gzip and a pipe, and with a write-ahead log" {
	database
	launches report.sqlite >expected
	same "$(wc -l <expected)" 4
	gzip <report.sqlite | launches - | cmp - expected
	database 'PRAGMA journal_mode = WAL;'
	launches report.sqlite | cmp - expected
}

@test "tables may be absent, and a database with no kernels says so" {
	database 'DROP TABLE NVTX_EVENTS; DROP TABLE CUPTI_ACTIVITY_KIND_RUNTIME; DROP TABLE TARGET_INFO_GPU;'
	same "$(kernels report.sqlite)" "$ADD|gemm|copy DtoH|fill"
	database 'DROP TABLE CUPTI_ACTIVITY_KIND_KERNEL;'
	same "$(kernels report.sqlite)" 'copy DtoH|fill'
	said 'the trace has no kernels; did nsys profile have --trace cuda?'
}

@test "a graph that was traced as a whole is one kernel, with a warning" {
	database 'CREATE TABLE CUPTI_ACTIVITY_KIND_GRAPH_TRACE AS SELECT 1600000 AS start, 1700000 AS end;'
	same "$(kernels report.sqlite)" "$ADD|gemm|copy DtoH|fill|CUDA graph"
	said --cuda-graph-trace=node
}

@test "times in a database that cannot be true are left out, and counted" {
	database 'UPDATE CUPTI_ACTIVITY_KIND_MEMCPY SET start = 0; UPDATE CUPTI_ACTIVITY_KIND_MEMSET SET end = 5;
		UPDATE NVTX_EVENTS SET end = 5 WHERE eventType = 60;'
	same "$(kernels report.sqlite)" "$ADD|gemm"
	said 'left out 2 launches'
	said 'left out 1 range'
}

@test "a database that is cut short gives the tables that are whole, and exit 3" {
	database
	head -c -100 report.sqlite >cut.sqlite
	same "$(kernels cut.sqlite)" "$ADD|gemm|copy DtoH|fill"
	exited 3
	said 'the trace is cut short'
}

@test "a report gets the command that exports it, and other databases are named" {
	printf 'NVIDIA Tegra Profiler Report 2024@5@1.\n\0\1\2\377' >'my run.nsys-rep'
	run -1 gpusummary -K 'my run.nsys-rep'
	contains "$output" "nsys export --type sqlite 'my run.nsys-rep'"
	for table in 'StringTable:--print-gpu-trace' 'rocpd_string:--output-format csv' 'notes:not from Nsight Systems'; do
		sqlite3 "${table%%:*}.db" "CREATE TABLE ${table%%:*} (id)"
		run -1 gpuimport -o log.gpr "${table%%:*}.db"
		contains "$output" "${table#*:}"
	done
}
