#include "symdiff/profile/symbolize.h"

#include <unistd.h>

#include "common/base/io.h"
#include "common/cli/cli.h"
#include "common/cli/sibling.h"
#include "common/log/reader.h"
#include "common/log/stack.h"
#include "common/log/writer.h"

#define SYMBOLIZER "gpusymbolize"
#define TEMPORARY "a temporary file"

struct symbolizer_request {
	struct profile *profile;
	struct side_profile *side;
	const char *side_name;
	bool *has_site;
	uint32_t *mapping_of;	   /* by module, from 1 */
	ARRAY(uint32_t) module_of; /* by mapping, from 0 */
};

static void survey_run(struct symbolizer_request *r, const struct replicate *run)
{
	for (size_t i = 0; i < run->modules.count; i++) {
		uint32_t module = run->modules.items[i];

		if (r->mapping_of[module])
			continue;
		*ARRAY_ADD(r->module_of) = module;
		r->mapping_of[module] = (uint32_t)r->module_of.count;
	}
	for (size_t i = 0; i < run->cells.count; i++) {
		size_t count;
		const uint32_t *sites =
			stack_items(&r->profile->stacks, run->cells.items[i].stack, &count);

		r->side->site_weights[sites[0]] += run->cells.items[i].weight;
		while (count)
			r->has_site[sites[--count]] = true;
	}
}

/* A sample's time is the number of its site. Its weight lets gpusymbolize say what it missed. */
static int write_request(const struct symbolizer_request *r, int fd, struct error *err)
{
	const struct profile *p = r->profile;
	struct log_writer *w = log_writer_to_fd(fd, TEMPORARY);

	log_begin_run(w, 0, 0);
	for (size_t i = 0; i < r->module_of.count; i++)
		log_add_mapping(w, &p->modules.items[r->module_of.items[i] - 1]);
	for (size_t i = 0; i < p->sites.count; i++) {
		struct stack_frame frame = p->sites.items[i];

		if (!r->has_site[i])
			continue;
		frame.mapping = r->mapping_of[frame.mapping];
		log_set_watermark(w, (int64_t)i);
		log_put_sample(
			w, &(struct sample){ .time_ns = (int64_t)i,
					     .weight = number_from_double(r->side->site_weights[i]),
					     .frames = &frame,
					     .frame_count = 1 });
	}

	int rc = log_end_run(w, 0, err);
	log_writer_free(w);
	return rc;
}

static int run_symbolizer(const struct diff_settings *s, enum side side, int request_fd,
			  int reply_fd, struct error *err)
{
	ARRAY(char *) argv = { 0 };

	*ARRAY_ADD(argv) = SYMBOLIZER;
	for (size_t i = 0; i < s->objects[side].count; i++) {
		*ARRAY_ADD(argv) = "--obj";
		*ARRAY_ADD(argv) = s->objects[side].items[i];
	}
	for (size_t i = 0; i < s->debug_folders.count; i++) {
		*ARRAY_ADD(argv) = "--debug-dir";
		*ARRAY_ADD(argv) = s->debug_folders.items[i];
	}
	*ARRAY_ADD(argv) = NULL;
	lseek(request_fd, 0, SEEK_SET);

	pid_t pid = sibling_start(argv.items, request_fd, reply_fd, err);
	free(argv.items);
	return pid < 0 ? -1 : sibling_wait(pid, SYMBOLIZER, err);
}

static void take_names(struct symbolizer_request *r, const struct sample *sample)
{
	struct side_profile *side = r->side;
	size_t site = (size_t)sample->time_ns;

	side->spans[site] =
		(struct frame_span){ (uint32_t)side->frames.count, (uint32_t)sample->frame_count };
	for (size_t i = 0; i < sample->frame_count; i++) {
		const struct stack_frame *frame = &sample->frames[i];

		*ARRAY_ADD(side->frames) = (struct named_frame){
			.name = names_intern(&r->profile->strings,
					     frame_has_name(frame) ? frame->function : ""),
			.file = names_intern(&r->profile->strings, frame->file),
			.module = r->profile->sites.items[site].mapping,
			.inlined = frame->inlined,
			.has_line = frame->line,
		};
	}
}

static int read_reply(struct symbolizer_request *r, int fd, struct error *err)
{
	struct log_reader *reader = log_reader_of_temporary(fd);
	struct log_event event;
	size_t mappings = 0;
	int got;

	while ((got = log_next(reader, &event, err)) > 0 && event.type != LOG_DAMAGE) {
		if (event.type == LOG_MAPPING && mappings < r->module_of.count)
			r->side->module_paths[r->module_of.items[mappings++]] =
				names_intern(&r->profile->strings, event.mapping->path);
		if (event.type == LOG_SAMPLE && (size_t)event.time_ns < r->profile->sites.count)
			take_names(r, &event.sample);
	}
	if (got > 0)
		got = error_set(err, STATUS_FAILED, "%s", event.damage);
	log_reader_free(reader);
	return got;
}

static int exchange(struct symbolizer_request *r, const struct diff_settings *s, enum side side,
		    const int fds[2], struct error *err)
{
	if (fds[0] < 0 || fds[1] < 0 || write_request(r, fds[0], err) < 0)
		return -1;

	int status = run_symbolizer(s, side, fds[0], fds[1], err);
	if (status == STATUS_PARTIAL)
		cli_warn_partial("some functions of %s have no names", r->side_name);
	else if (status > 0)
		return error_set(err, status == STATUS_USAGE ? STATUS_USAGE : STATUS_FAILED,
				 "cannot name the functions of %s", r->side_name);
	return status < 0 ? -1 : read_reply(r, fds[1], err);
}

static int name_side(struct profile *p, const struct diff_settings *s, enum side which,
		     struct error *err)
{
	struct side_profile *side = &p->sides[which];
	struct symbolizer_request r = { .profile = p,
					.side = side,
					.side_name = p->list.totals[which].name,
					.has_site = xcalloc(p->sites.count, sizeof(*r.has_site)),
					.mapping_of = xcalloc(p->modules.count + 1,
							      sizeof(*r.mapping_of)) };
	int fds[] = { temp_file_open(err), temp_file_open(err) };

	side->site_weights = xcalloc(p->sites.count, sizeof(*side->site_weights));
	side->spans = xcalloc(p->sites.count, sizeof(*side->spans));
	side->module_paths = xcalloc(p->modules.count + 1, sizeof(*side->module_paths));
	FOR_EACH_RUN(run, &p->list)
	if (run->side == which)
		survey_run(&r, run);

	int rc = !p->list.totals[which].runs ? 0 : exchange(&r, s, which, fds, err);
	for (size_t i = 0; i < COUNT_OF(fds); i++)
		if (fds[i] >= 0)
			close(fds[i]);
	free(r.has_site);
	free(r.mapping_of);
	free(r.module_of.items);
	return rc;
}

int profile_symbolize(struct profile *p, const struct diff_settings *s, struct error *err)
{
	return name_side(p, s, SIDE_BASE, err) < 0 ? -1 : name_side(p, s, SIDE_HEAD, err);
}
