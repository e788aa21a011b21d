#include "record/import/unread_formats.h"

#include <fnmatch.h>
#include <string.h>

#define MAX_LINE 300 /* which bounds what a glob costs */
#define QUERY "nvidia-smi --query-gpu=timestamp,index,utilization.gpu,power.draw --format=csv -l 1"
#define AMD_CSV "amd-smi monitor --csv -w 1"
#define HYPERFINE "hyperfine --export-json FILE"
#define BENCHMARK "PROGRAM --benchmark_repetitions=10 --benchmark_out=FILE"
#define LACKS(tool, columns) \
	"it looks like " tool "'s table of kernels, but lacks a column of these: " columns
#define LABELLED \
	"its lines start with a host's or a task's label; import each one's by themselves, as from sed -n 's/^LABEL: //p'"
#define INSTEAD(what, command) "it is " what ", which is not read; record `" command "` instead"

/* Each has a glob for a line that gives it away. */
static const struct {
	const char *line, *advice;
} formats[] = {
	{ "*=NVSMI LOG=*", INSTEAD("the report of nvidia-smi -q", QUERY) },
	{ "*<nvidia_smi_log>*", INSTEAD("the XML of nvidia-smi -q -x", QUERY) },
	{ "#*gpu*pid*type*command*",
	  INSTEAD("nvidia-smi pmon's table of processes", "nvidia-smi dmon -o DT") },
	{ "*\\[[0-9]*\\] *| *C, *% |* / * MB*", INSTEAD("gpustat's output", QUERY) },
	{ "*=*ROCm System Management Interface*", INSTEAD("rocm-smi's report", AMD_CSV) },
	{ "*| AMD-SMI *", INSTEAD("amd-smi's default table", AMD_CSV) },
	{ "GPU *POWER *GFX*", INSTEAD("the plain table of amd-smi monitor", AMD_CSV) },
	{ "*: bus *, gpu *%, ee *", INSTEAD("radeontop's dump", AMD_CSV) },
	{ "# TYPE DCGM_FI_*", INSTEAD("a page of dcgm-exporter", "dcgmi dmon -e 155,203") },
	{ "top - *load average*", INSTEAD("top's output", "gpurec -o FILE") },
	{ "[0-9]*, pwrDraw *, *", INSTEAD("the output of nvidia-smi stats", QUERY) },
	{ "*\"query_time\": *", INSTEAD("gpustat's JSON", QUERY) },
	{ "*{\"card[0-9]*\": {*", INSTEAD("rocm-smi's JSON", AMD_CSV) },
	{ "*\"gfx_activity\": *", INSTEAD("amd-smi's JSON", AMD_CSV) },
	{ "command,mean,stddev,median,*", INSTEAD("hyperfine's CSV of means", HYPERFINE) },
	{ "*Time (mean * \u03c3):*", INSTEAD("hyperfine's report", HYPERFINE) },
	{ "name,iterations,real_time,cpu_time,*", INSTEAD("Google Benchmark's CSV", BENCHMARK) },
	{ "Benchmark  *Time  *CPU *Iterations*", INSTEAD("Google Benchmark's report", BENCHMARK) },
	{ "*- benchmark*: * tests -*",
	  INSTEAD("pytest-benchmark's report", "pytest --benchmark-json FILE") },
	{ "# Overhead  *Symbol*", INSTEAD("perf report's output", "perf script") },
	{ "*Total Time (*s)*Instances*", LACKS("nsys", "Name") },
	{ "*Duration (*s)*CorrId*", LACKS("nsys", "Start, Name") },
	{ "*Duration*Grid X*Registers Per Thread*", LACKS("nvprof", "Start, Name") },
	{ "*queue-id*DispatchNs*", LACKS("rocprof", "KernelName, BeginNs, EndNs") },
	{ "*: 20[0-9]?/[01]?/[0-3]? ??:??:??.???, *", LABELLED },
	{ "*[0-9]: | NVIDIA-SMI *", LABELLED },
	{ "*| NVIDIA-SMI *",
	  "it has nvidia-smi's table among other text; gpuimport --from nvidia-smi-table reads that" },
};

const char *unread_format_advice(const struct head *head)
{
	for (size_t i = 0; i < head->lines.count; i++)
		for (size_t k = 0; k < COUNT_OF(formats) && strlen(head->lines.items[i]) < MAX_LINE;
		     k++)
			if (!fnmatch(formats[k].line, head->lines.items[i], 0))
				return formats[k].advice;
	return NULL;
}
