/* The attributes and sample tags that more than one tool knows. gpurec-log(5) describes them. */
#pragma once

#define TAG_VARIANT "variant"
#define TAG_WORKLOAD "workload"
#define TAG_ROUND "round"
#define TAG_POSITION "position"
#define TAG_RANK "rank"
#define TAG_HOST "host"
#define TAG_VISIT "visit"

#define INFO_COMMAND "command"
#define INFO_HOST "host"
#define INFO_BOOT_ID "boot_id"
#define INFO_EXIT_STATUS "exit_status"
#define INFO_BENCHMARK "benchmark"
#define INFO_VARIANT_INDEX "variant_index"
#define INFO_WORKLOAD_INDEX "workload_index"
#define INFO_PRIMARY_METRIC "primary_metric"
#define INFO_IMPORT_FILE "import.file"
#define INFO_IMPORT_FORMAT "import.format"
#define INFO_IMPORT_CUT_SHORT "import.cut_short"
#define INFO_IMPORT_SUMMARY "import.summary"
#define INFO_MERGED_RUNS "merge.runs"
#define INFO_LAUNCHES "launches"
#define INFO_SAMPLES_INCOMPLETE "samples.incomplete"
#define INFO_NOTE_SUFFIX ".note" /* after a stream's name */

#define RESULT_WALL "wall"
#define RESULT_CPU "cpu"
#define RESULT_MAX_RSS "max_rss"

#define SAMPLE_TAG_PHASE "phase"
#define SAMPLE_TAG_SOURCE "source"
#define SAMPLE_TAG_COUNT "(samples)"
