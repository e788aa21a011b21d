/* What was lost in the runs behind a figure. A set of these marks it. */
#pragma once

enum loss_kind {
	LOSS_OF_READINGS = 1,
	LOSS_OF_COUNTS = 2,
	LOSS_OF_LAUNCHES = 4,
	LOSS_OF_LABELS = 8,
	LOSS_OF_RESULTS = 16, /* so the one that was kept may not be the last */
};

#define LOSS_TEXT_SIZE 80

/* As "readings and labels were lost"; "" for the empty set. */
const char *loss_describe(char out[LOSS_TEXT_SIZE], unsigned losses);
