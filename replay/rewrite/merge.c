/*
 * The logs are read twice, one at a time, so that one descriptor serves any number of them. The
 * first pass places them in time. The second writes them into a reorder buffer, which gives the
 * merged run in time order.
 */
#include "replay/rewrite/merge.h"

#include <unistd.h>

#include "common/base/io.h"
#include "common/cli/cli.h"
#include "common/log/copy.h"
#include "replay/rewrite/merge_write.h"
#include "replay/rewrite/reorder_buffer.h"

/* The buffer holds one record of each member in memory, so they are kept small. */
#define EVENTS_PER_FLUSH 16384

struct merge {
	struct input *input;
	struct members members;
	/* What came from a pipe is kept here for the second reading. */
	int kept_fd;
	struct log_writer *pipe_copy;
	struct log_reader *kept;
};

static int survey(struct merge *m, struct run_filter *choice, struct error *err)
{
	struct log_event event;
	int rc;

	if (input_can_rewind(m->input))
		input_rewind(m->input, PASS_PREVIEW);
	else if ((m->kept_fd = temp_file_open(err)) < 0)
		return -1;
	else
		m->pipe_copy = log_writer_to_fd(m->kept_fd, "a temporary file");

	while ((rc = input_next(m->input, &event, err)) > 0) {
		if (m->pipe_copy && log_copy_event(m->pipe_copy, &event, err) < 0)
			return -1;
		if (event.type != LOG_RUN_END ||
		    (run_filter_takes_number(choice, event.run->number) &&
		     run_filter_takes_tags(choice, event.run)))
			members_survey(&m->members, &event, input_name(m->input));
	}
	if (rc < 0 || run_filter_check(choice, err) < 0)
		return -1;

	if (m->pipe_copy) {
		m->kept = log_reader_of_temporary(m->kept_fd);
	} else {
		input_rewind(m->input, PASS_LAST);
	}
	return members_place(&m->members, err);
}

static int write_members(struct merge *m, struct merge_writer *merge_writer,
			 struct reorder_buffer *buffer, struct sink *sink, struct error *err)
{
	const struct member *member = m->members.list.items, *end = member + m->members.list.count;
	struct log_event event;
	int rc;

	merge_writer_begin(merge_writer);
	for (unsigned events = 1; (rc = m->kept ? log_next(m->kept, &event, err)
						: input_next(m->input, &event, err)) > 0;
	     events++) {
		if (member == end || !event.run || event.run->number != member->run_number)
			continue;
		if (merge_writer_event(merge_writer, member, &event, err) < 0 ||
		    (events % EVENTS_PER_FLUSH == 0 && log_flush(buffer->writer, err) < 0) ||
		    reorder_buffer_drain(buffer, sink, err) < 0)
			return -1;
		member += event.type == LOG_RUN_END;
	}
	if (rc < 0 || log_end_run(buffer->writer, m->members.duration_ns, err) < 0)
		return -1;
	return reorder_buffer_drain(buffer, sink, err);
}

static int write_in_time_order(struct merge *m, const struct merge_options *options,
			       struct sink *sink, struct error *err)
{
	struct reorder_buffer buffer;

	reorder_buffer_init(&buffer);
	struct merge_writer merge_writer = { .writer = buffer.writer,
					     .members = &m->members,
					     .max_gap_ns = options->max_gap_ns };
	int rc = write_members(m, &merge_writer, &buffer, sink, err);
	if (!rc && merge_writer.shared.repeats)
		cli_say("some logs shared a machine; its own streams are kept once, under the "
			"name of the first");
	merge_writer_free(&merge_writer);
	reorder_buffer_free(&buffer);
	return rc;
}

int merge_input(struct input *input, const struct merge_options *options, struct sink *sink,
		struct error *err)
{
	struct merge m = { .input = input, .members = { .sync = options->sync }, .kept_fd = -1 };
	int rc = survey(&m, options->choice, err) < 0 ? -1
						      : write_in_time_order(&m, options, sink, err);

	members_free(&m.members);
	log_writer_free(m.pipe_copy);
	log_reader_free(m.kept);
	if (m.kept_fd >= 0)
		close(m.kept_fd);
	return rc;
}
