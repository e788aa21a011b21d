#include "common/log/reader.h"

#include <inttypes.h>
#include <unistd.h>

#include "common/base/clock.h"
#include "common/base/io.h"
#include "common/base/spool.h"
#include "common/log/frame_decode.h"

#define PROGRESS_EVERY 4096   /* events */
#define SMALLEST_TO_SKIP 1024 /* bytes; a smaller frame costs little more than its head */

/* Precedes the payload of a data frame that is kept until lost definitions are repeated. */
struct waiting_frame {
	uint64_t offset;
	uint32_t sequence;
};

struct run_state {
	bool open, begun, closing, ended;
	uint32_t id, next_frame;
	struct catalog catalog;
	struct frame_decoder decoder;
	struct spool waiting;
	struct bytes first_waiting;
	int64_t progress_ns;
	size_t events_since_progress;
	bool told_malformed;
};

struct log_reader {
	struct frame_scanner scanner;
	struct frame frame;
	bool frame_held, skip_data, at_end, just_damaged, met_unknown, expects_cut;
	const struct block_fences *bulk;
	int runs;
	struct run_state run;
	struct error damage; /* to be given as an event, if it has a status */
};

struct log_reader *log_reader_new(const char *name, log_read_fn *read, void *context,
				  int runs_before)
{
	struct log_reader *r = xcalloc(1, sizeof(*r));

	r->scanner = (struct frame_scanner){ .name = name, .read = read, .context = context };
	r->runs = runs_before;
	return r;
}

static ssize_t read_temporary(void *fd, void *data, size_t size, struct error *err)
{
	ssize_t got = read_some((int)(intptr_t)fd, data, size);

	return got < 0 ? error_errno(err, "cannot read back a temporary file") : got;
}

struct log_reader *log_reader_of_temporary(int fd)
{
	lseek(fd, 0, SEEK_SET);
	return log_reader_new("a temporary file", read_temporary, (void *)(intptr_t)fd, 0);
}

void log_reader_skip_data(struct log_reader *r)
{
	r->skip_data = true;
}

void log_reader_read_in_bulk(struct log_reader *r, const struct block_fences *fences)
{
	static const struct block_fences none;

	r->bulk = fences ? fences : &none;
}

void log_reader_expect_cut(struct log_reader *r)
{
	r->expects_cut = true;
}

bool log_reader_met_unknown(const struct log_reader *r)
{
	return r->met_unknown || r->run.catalog.met_unknown || r->run.decoder.merge.met_unknown;
}

static void forget_run(struct log_reader *r)
{
	struct run_state *run = &r->run;

	r->met_unknown = log_reader_met_unknown(r);
	catalog_clear(&run->catalog);
	time_merge_clear(&run->decoder.merge);
	spool_clear(&run->waiting);
	free(run->first_waiting.data);
	*run = (struct run_state){ 0 };
}

void log_reader_free(struct log_reader *r)
{
	if (!r)
		return;
	forget_run(r);
	frame_scanner_free(&r->scanner);
	free(r);
}

static void report(struct log_reader *r, uint64_t offset, const char *cause)
{
	error_set(&r->damage, STATUS_PARTIAL, "%s: byte %" PRIu64 ": %s", r->scanner.name, offset,
		  cause);
}

/* The cause is the limit that was passed, if there is one. */
static void report_malformed(struct log_reader *r, uint64_t offset, const char **limit,
			     const char *otherwise)
{
	AUTO_FREE char *cause =
		*limit ? xasprintf("over the log's limit of %s", *limit) : xstrdup(otherwise);

	report(r, offset, cause);
	*limit = NULL;
}

/* Acts on what frame_decoder_frame() or catalog_add_frame() returned. */
static int check_decoding(struct log_reader *r, int result, uint64_t offset, struct error *err)
{
	if (result == DECODE_TOO_NEW)
		return error_set(err, STATUS_FAILED,
				 "%s: byte %" PRIu64 ": the log needs a newer gpurec to read it",
				 r->scanner.name, offset);
	if (result == DECODE_MALFORMED)
		report_malformed(r, offset, &r->run.catalog.limit, MALFORMED_FRAME);
	return result < 0 ? error_set(err, err->status, "%s: %s", r->scanner.name, err->text) : 0;
}

static bool is_defined(const struct run_state *run, struct cursor payload)
{
	return run->catalog.definitions && cursor_uint(&payload) <= run->catalog.definitions;
}

static int take_data(struct log_reader *r, const struct frame *f, struct error *err)
{
	struct run_state *run = &r->run;
	struct waiting_frame head = { f->offset, f->sequence };
	struct bytes entry = { 0 };

	if (!run->first_waiting.size && is_defined(run, f->payload))
		return check_decoding(
			r, frame_decoder_frame(&run->decoder, f->sequence, f->payload, err),
			f->offset, err);

	if (!run->first_waiting.size && !r->just_damaged)
		report(r, f->offset, "the definitions before this frame are missing");
	struct bytes *to = run->first_waiting.size ? &entry : &run->first_waiting;
	bytes_add(to, &head, sizeof(head));
	bytes_add(to, f->payload.at, cursor_left(&f->payload));
	int rc = to == &entry ? spool_push(&run->waiting, entry.data, entry.size, err) : 0;
	free(entry.data);
	return rc;
}

/* Takes in a frame that waited, if it can be read now or never will be. Returns 1, 0 or -1. */
static int take_waiting(struct log_reader *r, struct error *err)
{
	struct run_state *run = &r->run;
	struct waiting_frame head;

	if (!run->first_waiting.size || !run->begun)
		return 0;
	memcpy(&head, run->first_waiting.data, sizeof(head));

	struct cursor payload = cursor_over(run->first_waiting.data + sizeof(head),
					    run->first_waiting.size - sizeof(head));
	if (!run->closing && !is_defined(run, payload))
		return 0;
	if (check_decoding(r, frame_decoder_frame(&run->decoder, head.sequence, payload, err),
			   head.offset, err) < 0)
		return -1;
	return spool_pop(&run->waiting, &run->first_waiting, err) < 0 ? -1 : 1;
}

/* Passes over a data frame, if its head shows that it holds only readings that nothing wants. */
static bool skip_unwanted(struct log_reader *r, const struct frame *f)
{
	struct run_state *run = &r->run;
	int64_t wanted_from_ns = INT64_MAX;
	uint8_t room[EXTENT_HEAD_SIZE];
	struct extent extent;

	if (cursor_left(&f->payload) < SMALLEST_TO_SKIP || f->sequence != run->decoder.next_frame ||
	    run->first_waiting.size || !run->catalog.run.streams.count)
		return false;
	for (size_t i = 0; i < run->catalog.run.streams.count; i++) {
		wanted_from_ns = min_ns(wanted_from_ns, run_wanted_from_ns(&run->catalog.run, i));
		if (wanted_from_ns <= run->decoder.watermark_ns)
			return false;
	}

	struct cursor head = frame_head(f, room, sizeof(room));
	if (!is_defined(run, head) || !extent_find(head, &extent) ||
	    extent.last_ns >= wanted_from_ns)
		return false;
	frame_decoder_skip(&run->decoder, &extent);
	return true;
}

static int take_frame(struct log_reader *r, struct frame *f, struct error *err)
{
	struct run_state *run = &r->run;
	bool is_data = f->type == FRAME_DATA;

	if (!r->just_damaged &&
	    (run->open ? f->sequence != run->next_frame : !(f->flags & FRAME_FIRST)))
		report(r, f->offset, "frames are missing before this one");
	run->open = true;
	run->decoder.merge.run = &run->catalog.run;
	run->decoder.merge.bulk = r->bulk;
	run->id = f->run_id;
	run->next_frame = f->sequence + is_data;
	run->closing = f->flags & FRAME_LAST;
	if (is_data && (r->skip_data || skip_unwanted(r, f)))
		return 0;

	const char *fault = frame_inflate(&r->scanner, f);
	if (fault) {
		report(r, f->offset, fault);
		return 0;
	}
	if (is_data)
		return take_data(r, f, err);
	return check_decoding(r, (int)catalog_add_frame(&run->catalog, f->payload), f->offset, err);
}

static void close_cut_run(struct log_reader *r)
{
	r->run.closing = true;
	r->run.catalog.run.is_unfinished = r->expects_cut && r->at_end;
	if (!r->just_damaged && !r->run.catalog.run.is_unfinished)
		report(r, r->frame.offset, "the log is cut short; was the recorder killed?");
}

static int read_frame(struct log_reader *r, struct error *err)
{
	struct frame *f = &r->frame;
	struct run_state *run = &r->run;

	switch (r->frame_held ? SCAN_FRAME : frame_scan(&r->scanner, f, err)) {
	case SCAN_FAILED:
		return -1;
	case SCAN_DAMAGE:
		if (!r->expects_cut || !r->scanner.met_cut)
			r->damage = *err;
		err->status = STATUS_OK;
		r->just_damaged = true;
		return 0;
	case SCAN_END:
		r->at_end = true;
		if (run->open)
			close_cut_run(r);
		return f->offset ? 0
				 : error_set(err, STATUS_FAILED, "%s: the input is empty",
					     r->scanner.name);
	case SCAN_FRAME:
		break;
	}

	/* A frame of a later release may stand anywhere, even between runs, as an index would. */
	if (f->type != FRAME_DEFINITIONS && f->type != FRAME_DATA) {
		r->met_unknown = true;
		return 0;
	}
	r->frame_held = run->open && (f->run_id != run->id || f->flags & FRAME_FIRST ||
				      f->sequence < run->next_frame);
	if (r->frame_held) {
		close_cut_run(r);
		return 0;
	}
	int rc = take_frame(r, f, err);
	r->just_damaged = false;
	return rc;
}

/* False if the event refers to definitions that the run lacks. */
static bool complete(struct run_state *run, struct log_event *event)
{
	const struct time_merge *merge = &run->decoder.merge;

	if (event->type == LOG_READING)
		return catalog_complete_readings(&run->catalog, &event->readings, merge->width,
						 merge->losses);
	if (event->type == LOG_LAUNCH)
		return catalog_complete_launch(&run->catalog, &event->launch);
	if (event->type == LOG_LABEL)
		event->label.is_member_phase = run->catalog.run.is_merged &&
					       !strchr(event->label.track, MERGED_TRACK_SEPARATOR);
	for (size_t i = 0; event->type == LOG_SAMPLE && i < event->sample.frame_count; i++)
		if (event->sample.frames[i].mapping > run->catalog.run.mappings.count)
			return false;
	return true;
}

static int give(struct log_event *event, enum log_event_type type, int64_t time_ns)
{
	event->type = type;
	event->time_ns = time_ns;
	return 1;
}

static int give_progress(struct run_state *run, struct log_event *event, int64_t time_ns)
{
	run->events_since_progress = 0;
	run->progress_ns = time_ns;
	return give(event, LOG_PROGRESS, time_ns);
}

/* The next event up to the watermark. Returns 1, 0 or -1. */
static int next_timed(struct log_reader *r, struct log_event *event, struct error *err)
{
	struct run_state *run = &r->run;
	bool is_last = run->closing && !run->first_waiting.size;
	int64_t until_ns = is_last ? INT64_MAX : run->decoder.watermark_ns;

	for (;;) {
		enum time_merge_result result =
			time_merge_next(&run->decoder.merge, until_ns,
					run->events_since_progress >= PROGRESS_EVERY, event, err);

		if (result == MERGE_FAILED)
			return -1;
		if (result == MERGE_NONE)
			break;
		if (result == MERGE_PROGRESS)
			return give_progress(run, event, event->time_ns);
		if (result == MERGE_EVENT && complete(run, event)) {
			run->events_since_progress +=
				event->type == LOG_READING ? event->readings.count : 1;
			run->progress_ns = event->time_ns;
			return 1;
		}
		if (!run->told_malformed)
			report_malformed(
				r, r->frame.offset, &run->decoder.merge.limit,
				"records before here are malformed, or lost their definitions");
		run->told_malformed = true;
	}
	if (is_last || (until_ns <= run->progress_ns && !run->events_since_progress))
		return 0;
	return give_progress(run, event, until_ns);
}

/* The next event of the run that needs no further frame. Returns 1, 0 or -1. */
static int next_in_run(struct log_reader *r, struct log_event *event, struct error *err)
{
	struct run_state *run = &r->run;

	event->run = &run->catalog.run;
	if (!run->begun) {
		run->begun = true;
		run->catalog.run.number = ++r->runs;
		return give(event, LOG_RUN_BEGIN, 0);
	}
	if (run->catalog.pending.count && catalog_next_definition(&run->catalog, event))
		return give(event, event->type, run->progress_ns);
	return next_timed(r, event, err);
}

int log_next(struct log_reader *r, struct log_event *event, struct error *err)
{
	struct run_state *run = &r->run;

	if (run->ended)
		forget_run(r);
	for (;;) {
		if (r->damage.status) {
			r->damage.status = STATUS_OK;
			run->catalog.run.damaged |= run->open;
			event->run = run->begun ? &run->catalog.run : NULL;
			event->damage = r->damage.text;
			return give(event, LOG_DAMAGE, run->progress_ns);
		}

		int rc = run->catalog.definitions ? next_in_run(r, event, err) : 0;
		if (rc)
			return rc;
		if (r->damage.status)
			continue;
		rc = take_waiting(r, err);
		if (!rc && run->closing && run->begun) {
			run->ended = true;
			return give(event, LOG_RUN_END, run->decoder.last_ns);
		}
		if (!rc && run->closing)
			forget_run(r);
		if (!rc && r->at_end)
			return 0;
		if (rc < 0 || (!rc && read_frame(r, err) < 0))
			return -1;
	}
}
