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

/* For one side, or for both. */
struct symbolizer_request {
	struct profile *profile;
	enum side first, last;
	uint8_t *site_sides, *module_sides; /* a bit for each side that has it */
	uint32_t *mapping_of;		    /* by module, from 1 */
	ARRAY(uint32_t) module_of;	    /* by mapping, from 0 */
};

static void survey_run(struct symbolizer_request *r, const struct replicate *run)
{
	for (size_t i = 0; i < run->modules.count; i++) {
		uint32_t module = run->modules.items[i];

		r->module_sides[module] |= 1u << run->side;
		if (r->mapping_of[module])
			continue;
		*ARRAY_ADD(r->module_of) = module;
		r->mapping_of[module] = (uint32_t)r->module_of.count;
	}
	for (size_t i = 0; i < run->cells.count; i++) {
		size_t count;
		const uint32_t *sites =
			stack_items(&r->profile->stacks, run->cells.items[i].stack, &count);

		r->profile->sides[run->side].site_weights[sites[0]] += run->cells.items[i].weight;
		while (count)
			r->site_sides[sites[--count]] |= 1u << run->side;
	}
}

static int by_address(const void *left, const void *right, void *profile)
{
	const struct stack_frame *sites = ((const struct profile *)profile)->sites.items;
	const struct stack_frame *a = &sites[*(const uint32_t *)left],
				 *b = &sites[*(const uint32_t *)right];

	return COMPARE(a->mapping, b->mapping) ?: COMPARE(a->address, b->address) ?: COMPARE(a, b);
}

/* A sample's thread is the number of its site. Its weight lets gpusymbolize say what it missed. */
static void put_site(const struct symbolizer_request *r, struct log_writer *w, uint32_t site)
{
	struct stack_frame frame = r->profile->sites.items[site];
	double weight = 0;

	for (enum side side = r->first; side <= r->last; side++)
		weight += r->profile->sides[side].site_weights[site];
	frame.mapping = r->mapping_of[frame.mapping];
	log_put_sample(w, &(struct sample){ .tid = site,
					    .weight = number_from_double(weight),
					    .frames = &frame,
					    .frame_count = 1 });
}

/* In the order of their addresses, the sites are named with far fewer cache misses. */
static int write_request(const struct symbolizer_request *r, int fd, struct error *err)
{
	struct profile *p = r->profile;
	struct log_writer *w = log_writer_to_fd(fd, TEMPORARY);
	AUTO_FREE uint32_t *order = xcalloc(p->sites.count, sizeof(*order));
	size_t count = 0;

	for (uint32_t site = 0; site < p->sites.count; site++)
		if (r->site_sides[site])
			order[count++] = site;
	qsort_r(order, count, sizeof(*order), by_address, p);
	log_writer_keep_plain(w, SIZE_MAX);
	log_begin_run(w, 0, 0);
	for (size_t i = 0; i < r->module_of.count; i++)
		log_add_mapping(w, &p->modules.items[r->module_of.items[i] - 1]);
	for (size_t i = 0; i < count; i++)
		put_site(r, w, order[i]);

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

static void take_names(struct symbolizer_request *r, struct side_profile *side,
		       const struct sample *sample)
{
	size_t site = sample->tid;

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

static void take_event(struct symbolizer_request *r, const struct log_event *event,
		       size_t *mappings)
{
	struct profile *p = r->profile;
	bool is_site = event->type == LOG_SAMPLE && event->sample.tid < p->sites.count;
	uint32_t module = event->type == LOG_MAPPING && *mappings < r->module_of.count
				  ? r->module_of.items[(*mappings)++]
				  : 0;

	for (enum side side = r->first; side <= r->last; side++) {
		if (r->module_sides[module] >> side & 1)
			p->sides[side].module_paths[module] =
				names_intern(&p->strings, event->mapping->path);
		if (is_site && r->site_sides[event->sample.tid] >> side & 1)
			take_names(r, &p->sides[side], &event->sample);
	}
}

static int read_reply(struct symbolizer_request *r, int fd, struct error *err)
{
	struct log_reader *reader = log_reader_of_temporary(fd);
	struct log_event event;
	size_t mappings = 0;
	int got;

	while ((got = log_next(reader, &event, err)) > 0 && event.type != LOG_DAMAGE)
		take_event(r, &event, &mappings);
	if (got > 0)
		got = error_set(err, STATUS_FAILED, "%s", event.damage);
	log_reader_free(reader);
	return got;
}

static int exchange(struct symbolizer_request *r, const int fds[2], struct error *err)
{
	const struct run_list *list = &r->profile->list;
	AUTO_FREE char *name = xstrdup(list->totals[r->first].name);

	if (fds[0] < 0 || fds[1] < 0 || write_request(r, fds[0], err) < 0)
		return -1;
	if (r->last != r->first)
		xappendf(&name, " or %s", list->totals[r->last].name);

	int status = run_symbolizer(list->settings, r->first, fds[0], fds[1], err);
	if (status == STATUS_PARTIAL)
		cli_warn_partial("some functions of %s have no names", name);
	else if (status > 0)
		return error_set(err, status == STATUS_USAGE ? STATUS_USAGE : STATUS_FAILED,
				 "cannot name the functions of %s", name);
	return status < 0 ? -1 : read_reply(r, fds[1], err);
}

static int name_sides(struct profile *p, enum side first, enum side last, struct error *err)
{
	struct symbolizer_request r = { .profile = p,
					.first = first,
					.last = last,
					.site_sides = xcalloc(p->sites.count, 1),
					.module_sides = xcalloc(p->modules.count + 1, 1),
					.mapping_of = xcalloc(p->modules.count + 1,
							      sizeof(*r.mapping_of)) };
	int fds[] = { temp_file_open(err), temp_file_open(err) };

	FOR_EACH_RUN(run, &p->list)
	if (run->side >= first && run->side <= last)
		survey_run(&r, run);

	int rc = exchange(&r, fds, err);
	for (size_t i = 0; i < COUNT_OF(fds); i++)
		if (fds[i] >= 0)
			close(fds[i]);
	free(r.site_sides);
	free(r.module_sides);
	free(r.mapping_of);
	free(r.module_of.items);
	return rc;
}

static bool sides_have_same_objects(const struct diff_settings *s)
{
	bool is_same = s->objects[SIDE_BASE].count == s->objects[SIDE_HEAD].count;

	for (size_t i = 0; is_same && i < s->objects[SIDE_BASE].count; i++)
		is_same = !strcmp(s->objects[SIDE_BASE].items[i], s->objects[SIDE_HEAD].items[i]);
	return is_same;
}

static bool has_any_name(const struct side_profile *side)
{
	for (size_t i = 0; i < side->frames.count; i++)
		if (*side->frames.items[i].name)
			return true;
	return false;
}

int profile_symbolize(struct profile *p, struct error *err)
{
	const struct diff_settings *s = p->list.settings;

	for (struct side_profile *side = p->sides; side < p->sides + SIDE_COUNT; side++) {
		side->site_weights = xcalloc(p->sites.count, sizeof(*side->site_weights));
		side->spans = xcalloc(p->sites.count, sizeof(*side->spans));
		side->module_paths = xcalloc(p->modules.count + 1, sizeof(*side->module_paths));
	}
	if (p->list.has_one_side)
		return name_sides(p, SIDE_BASE, SIDE_BASE, err);
	if (!sides_have_same_objects(s))
		return name_sides(p, SIDE_BASE, SIDE_BASE, err) < 0
			       ? -1
			       : name_sides(p, SIDE_HEAD, SIDE_HEAD, err);

	/* The sides share their libraries or more, whose debug information is then read only once.
	 */
	if (name_sides(p, SIDE_BASE, SIDE_HEAD, err) < 0)
		return -1;
	/* The other side's good addresses must not hide that a side has the wrong binary. */
	for (enum side side = SIDE_BASE; side < SIDE_COUNT; side++)
		if (s->objects[side].count && !has_any_name(&p->sides[side]) &&
		    has_any_name(&p->sides[!side]))
			return error_set(
				err, STATUS_FAILED,
				"cannot name the functions of %s: none of its addresses is in %s",
				p->list.totals[side].name, s->objects[side].items[0]);
	return 0;
}
