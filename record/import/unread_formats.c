#include "record/import/unread_formats.h"

#include <fnmatch.h>
#include <string.h>

#define MAX_LINE 300 /* which bounds what a glob costs */
#define QUERY "nvidia-smi --query-gpu=timestamp,index,utilization.gpu,power.draw --format=csv -l 1"
#define AMD_CSV "amd-smi monitor --csv -w 1"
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
