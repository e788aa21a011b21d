/* One way of showing a log. Each view is a file here, and a row in gpudump.c. */
#pragma once

#include "common/cli/input.h"
#include "common/cli/selection.h"
#include "common/cli/time_axis.h"
#include "common/output/report.h"

struct dump {
	struct input *input;
	struct out *out;
	enum format format;
	struct time_axis axis;
	struct selection streams;
	const char *event;	 /* what -e means for samples; NULL if it was not given */
	ARRAY(bool) selected;	 /* by stream, in the current run */
	struct log_reader *copy; /* if set, read in place of the input */
	int copy_fd;
};

/* As input_next(). It keeps `axis` and `selected` current, and leaves out unselected readings. */
int dump_next(struct dump *d, struct log_event *event, struct error *err);
/* CSV or JSON Lines, as the format says. */
struct report dump_report(const struct dump *d, const char *const *columns, size_t count);
/* The cells run and time_s. */
void dump_run_and_time(const struct dump *d, struct report *r, const struct log_event *event);

/* For the two views of samples: is gpusymbolize still to name it, and should the user be told? */
bool dump_lacks_name(const struct log_run *run, const struct sample *sample);
void dump_warn_of_samples(const struct dump *d, uint64_t count, uint64_t unnamed);
