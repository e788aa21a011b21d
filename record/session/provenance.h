/* Where a recording was made: the machine, and the rank that a cluster's launcher gave it. */
#pragma once

#include "record/source/core/source_api.h"

void provenance_describe_machine(struct setup *setup);
/* NULL unless Open MPI, MPICH, Slurm or torchrun has started us. */
const char *provenance_rank(void);
/* Under such a launcher, sets the tags `host` and `rank`. */
void provenance_tag_rank(struct log_writer *log);
