/* Every source. Each row's function is in the file of its name. */
#ifndef RECORD_SOURCE_TABLE_H
#define RECORD_SOURCE_TABLE_H

#include "record/source/source.h"

source_open_fn gpu_open;
source_open_fn rapl_open;
source_open_fn cpu_open;
source_open_fn mem_open;
source_open_fn proc_open;
source_open_fn file_open;
source_open_fn perf_open;
source_open_fn labels_open;
source_open_fn sampling_open;

/* Ends with NULL. */
extern source_open_fn *const source_table[];

#endif
