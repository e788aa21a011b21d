/* What was lost in the runs behind a figure. A set of these marks it. */
#pragma once

enum loss_kind {
	LOSS_OF_READINGS = 1,
	LOSS_OF_COUNTS = 2,
	LOSS_OF_LAUNCHES = 4,
	LOSS_OF_LABELS = 8,
};

#define LOSS_TEXT_SIZE 64

/* As "readings and labels were lost"; "" for the empty set. */
const char *loss_describe(char out[LOSS_TEXT_SIZE], unsigned losses);
