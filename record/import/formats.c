#include "record/import/formats.h"

/* The first to claim an input gets it, so the more particular formats come first. */
/* clang-format off */
#define FORMATS(ROW) \
	/* Formats that start in a way of their own. */ \
	ROW(nsys_sqlite_format) \
	ROW(pytorch_format) \
	ROW(hyperfine_format) \
	ROW(pytest_benchmark_format) \
	ROW(google_benchmark_format) \
	ROW(nsys_csv_format) \
	ROW(nvprof_format) \
	ROW(ncu_format) \
	ROW(rocprof_format) \
	ROW(mangohud_format) \
	ROW(nvidia_smi_format) \
	ROW(nvidia_smi_table_format) \
	ROW(nvidia_dmon_format) \
	ROW(dcgmi_dmon_format) \
	ROW(amd_smi_format) \
	ROW(intel_gpu_top_format) \
	ROW(tegrastats_format) \
	ROW(presentmon_format) \
	ROW(turbostat_format) \
	ROW(codecarbon_format) \
	/* Lines among other output. */ \
	ROW(mp_format) \
	ROW(sample_lines_format) \
	/* Tables, and other text that only its shape gives away. */ \
	ROW(runs_csv_format) \
	ROW(table_format) \
	ROW(perf_stat_format) \
	ROW(perf_script_format) \
	ROW(folded_format) \
	/* The end. */
/* clang-format on */

#define DECLARE(format) extern const struct import_format format;
#define ADDRESS(format) &(format),

FORMATS(DECLARE)

const struct import_format *const import_formats[] = { FORMATS(ADDRESS) NULL };
