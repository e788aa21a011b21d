/* The CSV files of nsys stats, nvprof, ncu and rocprof. */
#include "record/import/csv_reader.h"
#include "record/import/kernels/trace_table.h"

/* Defines ID_format, for the layouts that follow its name and its few words. */
#define TABLE_FORMAT(id, format_name, words, ...)                                     \
	static const struct trace_table *const id##_tables[] = { __VA_ARGS__, NULL }; \
	static bool is_##id##_header(const struct text_row *row)                      \
	{                                                                             \
		return trace_table_of(row, id##_tables);                              \
	}                                                                             \
	static bool detect_##id(const struct head *head)                              \
	{                                                                             \
		return csv_reader_detect(head, is_##id##_header);                     \
	}                                                                             \
	static int read_##id(struct import *im, struct error *err)                    \
	{                                                                             \
		return trace_table_read(im, is_##id##_header, id##_tables, err);      \
	}                                                                             \
	const struct import_format id##_format = { .name = (format_name),             \
						   .about = (words),                  \
						   .holds_launches = true,            \
						   .detect = detect_##id,             \
						   .read = read_##id }

/* cuda_gpu_trace, once gputrace. */
static const struct trace_table nsys_trace = {
	.columns = {
		[COLUMN_SIGN] = "Strm",
		[COLUMN_NAME] = "Name",
		[COLUMN_START] = "Start",
		[COLUMN_DURATION] = "Duration",
		[COLUMN_BYTES] = "Bytes",
		[COLUMN_DEVICE] = "Device",
		[COLUMN_QUEUE] = "Strm",
		[COLUMN_REGISTERS] = "Reg/Trd",
		[COLUMN_GRID] = "GrdX", "GrdY", "GrdZ",
		[COLUMN_BLOCK] = "BlkX", "BlkY", "BlkZ",
	},
};

/* cuda_gpu_kern_sum, once gpukernsum; cuda_gpu_sum; and cuda_api_gpu_sum. */
static const struct trace_table nsys_summary = {
	.columns = {
		[COLUMN_SIGN] = "Time (%)",
		[COLUMN_NAME] = "Name|Operation",
		[COLUMN_DURATION] = "Total Time",
		[COLUMN_COUNT] = "Instances",
		[COLUMN_MIN] = "Min|Minimum",
		[COLUMN_P50] = "Med|Median",
		[COLUMN_MAX] = "Max|Maximum",
		[COLUMN_ACTIVITY] = "Category",
	},
};

TABLE_FORMAT(nsys_csv, "nsys-csv", "nsys stats' trace or summary of kernels", &nsys_trace,
	     &nsys_summary);

static const struct trace_table nvprof_trace = {
	.columns = {
		[COLUMN_SIGN] = "Context",
		[COLUMN_NAME] = "Name",
		[COLUMN_START] = "Start",
		[COLUMN_DURATION] = "Duration",
		[COLUMN_BYTES] = "Size",
		[COLUMN_DEVICE] = "Device",
		[COLUMN_QUEUE] = "Stream",
		[COLUMN_REGISTERS] = "Registers Per Thread",
		[COLUMN_GRID] = "Grid X", "Grid Y", "Grid Z",
		[COLUMN_BLOCK] = "Block X", "Block Y", "Block Z",
	},
	.has_binary_sizes = true,
};

static const struct trace_table nvprof_summary = {
	.columns = {
		[COLUMN_SIGN] = "Time(%)",
		[COLUMN_NAME] = "Name",
		[COLUMN_DURATION] = "Time",
		[COLUMN_COUNT] = "Calls",
		[COLUMN_MIN] = "Min",
		[COLUMN_MAX] = "Max",
		[COLUMN_ACTIVITY] = "Type",
	},
	.may_sum_calls = true,
};

TABLE_FORMAT(nvprof, "nvprof", "nvprof's CSV", &nvprof_trace, &nvprof_summary);

/* The page of details has a row for each metric, and the raw page a column. */
static const struct trace_table ncu_page = {
	.columns = {
		[COLUMN_SIGN] = "Process ID",
		[COLUMN_NAME] = "Kernel Name",
		[COLUMN_DURATION] = "Metric Value|gpu__time_duration.sum",
		[COLUMN_DEVICE] = "Device",
		[COLUMN_QUEUE] = "Stream",
		[COLUMN_PROCESS] = "Process ID",
		[COLUMN_GRID] = "Grid Size",
		[COLUMN_BLOCK] = "Block Size",
		[COLUMN_METRIC] = "Metric Name",
		[COLUMN_METRIC_UNIT] = "Metric Unit",
		[COLUMN_ID] = "ID",
	},
	.has_short_rows = true,
	.caveat = "ncu replays each kernel alone, so compare its times only with others from ncu",
};

TABLE_FORMAT(ncu, "ncu", "Nsight Compute's CSV", &ncu_page);

/* Of each version, and of rocprofiler-compute. rocprofv3's file of counters has a row for each. */
static const struct trace_table rocprof_trace = {
	.columns = {
		[COLUMN_SIGN] = "GPU_ID|Agent_Id",
		[COLUMN_NAME] = "Kernel_Name",
		[COLUMN_START] = "BeginNs|Start_Timestamp",
		[COLUMN_END] = "EndNs|End_Timestamp",
		[COLUMN_CALL] = "DispatchNs",
		[COLUMN_DEVICE] = "GPU_ID|Agent_Id",
		[COLUMN_QUEUE] = "Queue_Id",
		[COLUMN_PROCESS] = "pid|Process_Id",
		[COLUMN_THREAD] = "tid|Thread_Id",
		[COLUMN_REGISTERS] = "arch_vgpr|vgpr|VGPR_Count",
		[COLUMN_GRID] = "grd|Grid_Size|Grid_Size_X", "Grid_Size_Y", "Grid_Size_Z",
		[COLUMN_BLOCK] = "wgr|Workgroup_Size|Workgroup_Size_X", "Workgroup_Size_Y", "Workgroup_Size_Z",
		[COLUMN_METRIC] = "Counter_Name",
		[COLUMN_ID] = "Dispatch_Id",
	},
	.grid_counts_threads = true,
};

static const struct trace_table rocprof_summary = {
	.columns = {
		[COLUMN_SIGN] = "AverageNs",
		[COLUMN_NAME] = "Name",
		[COLUMN_DURATION] = "TotalDurationNs",
		[COLUMN_COUNT] = "Calls",
		[COLUMN_MIN] = "MinNs",
		[COLUMN_MAX] = "MaxNs",
	},
	.may_sum_calls = true,
};

TABLE_FORMAT(rocprof, "rocprof", "the CSV of rocprof and rocprofv3", &rocprof_trace,
	     &rocprof_summary);
