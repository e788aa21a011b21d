#include "replay/dump/symbolize.h"

#include <unistd.h>

#include "common/base/io.h"
#include "common/cli/sibling.h"
#include "common/log/copy.h"
#include "common/log/stack.h"

#define SYMBOLIZER "gpusymbolize"
#define TEMPORARY "a temporary file"

/* Without a build id, gpusymbolize needs the user to name the binary. */
static bool can_be_named(const struct log_run *run, const struct sample *sample)
{
	for (size_t i = 0; i < sample->frame_count; i++) {
		const struct mapping *mapping = frame_mapping(run, &sample->frames[i]);

		if (!*sample->frames[i].function && mapping_is_file(mapping) && *mapping->build_id)
			return true;
	}
	return false;
}

/* Returns 1 if the copy has samples to name. */
static int copy_input(struct dump *d, struct error *err)
{
	struct log_writer *w = log_writer_to_fd(d->copy_fd, TEMPORARY);
	struct log_event event;
	bool any = false;
	int rc;

	log_writer_prefer_speed(w);
	while ((rc = input_next(d->input, &event, err)) > 0) {
		any = any || (event.type == LOG_SAMPLE && can_be_named(event.run, &event.sample));
		if (event.type != LOG_READING && (rc = log_copy_event(w, &event, err)) < 0)
			break;
	}
	log_writer_free(w);
	return rc < 0 ? -1 : any;
}

/* Whatever stops gpusymbolize, the addresses can still be shown. It gives its own reasons. */
static int name_copy(struct dump *d, struct error *err)
{
	int named_fd = temp_file_open(err);
	struct error ignored = { 0 };

	if (named_fd < 0)
		return -1;
	lseek(d->copy_fd, 0, SEEK_SET);

	pid_t pid = sibling_start((char *[]){ SYMBOLIZER, NULL }, d->copy_fd, named_fd, &ignored);
	int status = pid < 0 ? -1 : sibling_wait(pid, SYMBOLIZER, &ignored);
	bool is_named = status == 0 || status == STATUS_PARTIAL;

	close(is_named ? d->copy_fd : named_fd);
	if (is_named)
		d->copy_fd = named_fd;
	return 0;
}

int dump_name_samples(struct dump *d, struct error *err)
{
	if ((d->copy_fd = temp_file_open(err)) < 0)
		return -1;

	int rc = copy_input(d, err);
	if (rc > 0)
		rc = name_copy(d, err);
	/* Of a badly damaged log, not even a run may be left. */
	if (rc < 0 || lseek(d->copy_fd, 0, SEEK_END) <= 0) {
		close(d->copy_fd);
		return rc;
	}
	d->copy = log_reader_of_temporary(d->copy_fd);
	return 0;
}

void dump_drop_copy(struct dump *d)
{
	if (d->copy)
		close(d->copy_fd);
	log_reader_free(d->copy);
}
