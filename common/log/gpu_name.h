/* Streams of a GPU are named gpuN.QUANTITY. In a merged log, a rank or host may come first. */
#pragma once

#include <stddef.h>

/* How many of the name's first bytes name a GPU; a dot and the quantity follow. 0 for any other
 * stream, such as proc.gpu0.util, which is of a process. */
size_t gpu_name_size(const char *stream);
