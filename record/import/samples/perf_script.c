/* The text of `perf script`, with whichever fields it was asked for. */
#include "common/base/clock.h"
#include "common/log/stack.h"
#include "record/import/samples/perf_line.h"
#include "record/import/samples/sample_writer.h"

#define LOST_RECORD "PERF_RECORD_LOST"

struct perf_script_import {
	struct sample_writer writer;
	bool has_origin;
	int64_t origin_ns;
	bool all_have_time, all_have_event; /* as the first sample did; other lines are stray */
	uint64_t samples;

	/* The sample being read. Its strings are in `texts`: COMM, event, then each frame's. */
	bool is_open, has_call_graph;
	uint64_t first_line;
	struct perf_header header;
	struct bytes texts;
	ARRAY(struct stack_frame) frames;
};

static bool is_empty(const char *line)
{
	return !line[strspn(line, " \t")];
}

static void keep_text(struct perf_script_import *p, struct perf_text text)
{
	if (text.size)
		bytes_add(&p->texts, text.at, text.size);
	bytes_add(&p->texts, "", 1);
}

static const char *next_text(const char **texts)
{
	const char *text = *texts;

	*texts += strlen(text) + 1;
	return text;
}

static void add_frame(struct perf_script_import *p, const struct perf_frame *frame)
{
	*ARRAY_ADD(p->frames) =
		(struct stack_frame){ .address = frame->address, .inlined = frame->inlined };
	keep_text(p, frame->symbol);
	keep_text(p, frame->module);
}

static void name_frames(struct perf_script_import *p, const char *texts)
{
	struct stack_frame *frames = p->frames.items;

	for (size_t i = 0; i < p->frames.count; i++) {
		frames[i].function = next_text(&texts);

		const char *module = next_text(&texts);
		/* A bare address is taken to be the program's, which --obj can then name. */
		if (*module ? strcmp(module, FUNCTION_UNKNOWN) != 0 &&
				      strcmp(module, "unknown") != 0
			    : !*frames[i].function)
			frames[i].mapping = sample_writer_module(&p->writer, module);
	}
	/* perf prints "(inlined)" in place of the module. */
	for (size_t i = p->frames.count; i > 1; i--)
		if (frames[i - 2].inlined && !frames[i - 2].mapping)
			frames[i - 2].mapping = frames[i - 1].mapping;
}

static int64_t time_in_run(struct perf_script_import *p, const struct perf_header *h)
{
	if (!h->has_time)
		return 0;
	if (!p->has_origin)
		p->origin_ns = h->time_ns;
	p->has_origin = true;
	return max_ns(h->time_ns - p->origin_ns, 0);
}

static void finish_sample(struct perf_script_import *p)
{
	const struct perf_header *h = &p->header;

	if (!p->is_open)
		return;
	p->is_open = false;
	if (!p->has_call_graph && !h->has_time && !h->has_frame && !(p->samples && h->event.size)) {
		import_skip(p->writer.im, p->first_line, "it is not a sample of perf script");
		return;
	}
	if (!p->samples++) {
		p->all_have_time = h->has_time;
		p->all_have_event = h->event.size;
	}

	const char *texts = (const char *)p->texts.data;
	struct sample_tag comm = { "comm", next_text(&texts) };
	struct sample sample = { .time_ns = time_in_run(p, h),
				 .weight = h->period,
				 .event = next_text(&texts),
				 .pid = h->pid,
				 .tid = h->tid,
				 .tags = &comm,
				 .tag_count = *comm.value ? 1 : 0,
				 .frames = p->frames.items,
				 .frame_count = p->frames.count };
	name_frames(p, texts);
	sample_writer_put(&p->writer, &sample);
}

static void begin_sample(struct perf_script_import *p, const struct perf_header *h, uint64_t line)
{
	finish_sample(p);
	p->is_open = true;
	p->has_call_graph = false;
	p->first_line = line;
	p->header = *h;
	p->texts.size = p->frames.count = 0;
	keep_text(p, h->comm);
	keep_text(p, h->event);
	if (h->has_frame)
		add_frame(p, &h->frame);
}

static int take_frame(struct perf_script_import *p, const struct perf_frame *frame, uint64_t line,
		      struct error *err)
{
	if (!p->is_open && (p->all_have_time || p->all_have_event)) {
		import_skip(p->writer.im, line, "it is a frame outside any sample");
		return 0;
	}
	if (!p->is_open)
		begin_sample(p, &(struct perf_header){ .period = number_from_uint(1) }, line);
	/*
	 * What looked like an address on the first line was something else, such as a data address.
	 */
	if (!p->has_call_graph) {
		p->frames.count = 0;
		p->texts.size = p->header.comm.size + p->header.event.size + 2;
	}
	p->has_call_graph = true;
	if (p->frames.count == LOG_MAX_STACK)
		return import_fail(p->writer.im, line, err,
				   "over the limit of %d frames in a stack", LOG_MAX_STACK);
	add_frame(p, frame);
	return 0;
}

/* As --show-lost-events prints it: PERF_RECORD_LOST lost 12 */
static void take_record(struct perf_script_import *p, const struct perf_header *h)
{
	const char *count = strstr(h->record, "lost ");

	finish_sample(p);
	if (count && p->writer.is_begun && !strncmp(h->record, LOST_RECORD, strlen(LOST_RECORD)))
		log_put_note(
			p->writer.im->log,
			&(struct note){ .time_ns = time_in_run(p, h),
					.kind = NOTE_LOST_SAMPLES,
					.count = strtoull(count + strlen("lost "), NULL, 10) });
}

static int take_line(struct perf_script_import *p, const struct text_line *line, struct error *err)
{
	const char *text = line->text;
	struct perf_header header;
	struct perf_frame frame;
	bool inlined;

	if (is_empty(text) || (*text == '#' && (!text[1] || text[1] == ' '))) {
		/* A header may be parted from its frames, but not a frame from the next. */
		if (p->has_call_graph || !p->header.has_time)
			finish_sample(p);
		return 0;
	}
	if (*text == '\t' && perf_parse_frame(text, &frame))
		return take_frame(p, &frame, line->number, err);
	if (p->is_open && p->frames.count && perf_parse_source_line(text, &inlined)) {
		p->frames.items[p->frames.count - 1].inlined |= inlined;
		return 0;
	}
	perf_parse_header(text, &header);
	/* A frame whose tab has become spaces, or is gone. */
	if (p->is_open && !p->header.has_frame && !header.has_time &&
	    (p->header.has_time || !header.event.size) && perf_parse_frame(text, &frame) &&
	    (*text == ' ' || p->header.has_time || p->header.event.size || frame.module.size))
		return take_frame(p, &frame, line->number, err);

	if (header.record)
		take_record(p, &header);
	else if (((p->all_have_time || (p->is_open && p->header.has_time)) && !header.has_time) ||
		 (p->all_have_event && !header.event.size) || strchr(text, TEXT_DAMAGE))
		import_skip(p->writer.im, line->number, "it is not a sample of perf script");
	else
		begin_sample(p, &header, line->number);
	return 0;
}

/* Samples are written as they come, so -e cycles must know now whether to pass over cycles:u. */
static void look_for_exact_event(struct perf_script_import *p)
{
	const struct import *im = p->writer.im;
	struct perf_header h;

	p->writer.event.wanted = im->options->event;
	for (size_t i = 0; im->options->event && i < im->head.lines.count; i++) {
		perf_parse_header(im->head.lines.items[i], &h);
		if (h.event.size == strlen(im->options->event) &&
		    !strncmp(h.event.at, im->options->event, h.event.size))
			event_choice_prefer(&p->writer.event, im->options->event);
	}
}

static int read_perf_script(struct import *im, struct error *err)
{
	struct perf_script_import p = { .writer.im = im };
	struct text_line line;
	int rc;

	look_for_exact_event(&p);
	while ((rc = text_next(im->text, &line, err)) > 0 && (rc = take_line(&p, &line, err)) == 0)
		continue;
	finish_sample(&p);
	free(p.texts.data);
	free(p.frames.items);
	return sample_writer_finish(&p.writer, rc, err);
}

/* A tab, then an address padded to 16; or an address and a module. */
static bool is_surely_frame(const char *line, bool follows_event)
{
	struct perf_frame frame;
	size_t padding = strspn(line, " \t");

	if ((!padding && !follows_event) || !strncmp(line + padding, "0x", 2) ||
	    !perf_parse_frame(line, &frame))
		return false;
	if (frame.module.size && (*frame.module.at == '/' || *frame.module.at == '['))
		return true;
	return *line == '\t' && padding + strcspn(line + padding, " ") == 17;
}

static bool has_hex_letter(uint64_t address)
{
	while (address && address % 16 < 10)
		address /= 16;
	return address;
}

static bool detect_perf_script(const struct head *head)
{
	size_t lines = 0, bare_frames = 0;
	bool has_letters = false;
	struct perf_header h = { 0 };

	for (size_t i = 0; i < head->lines.count; i++) {
		const char *line = head->lines.items[i];

		if (is_surely_frame(line, h.event.size) ||
		    !strncmp(line, "# perf version :", strlen("# perf version :")))
			return true;
		perf_parse_header(line, &h);
		if (h.has_time &&
		    (h.record || (h.event.size && h.tid && (h.has_frame || h.period.digits > 1))))
			return true;
		if (h.has_frame && h.frame.module.size &&
		    (h.has_time || h.event.size || *h.frame.module.at == '/' ||
		     *h.frame.module.at == '['))
			return true;
		lines += !is_empty(line) && *line != '#';
		bare_frames += h.has_frame;
		has_letters |= h.has_frame &&
			       (h.has_time || h.event.size || has_hex_letter(h.frame.address));
	}
	/*
	 * With few fields it is only a padded number, as in many a table, so every line must fit.
	 */
	return head->complete && has_letters && bare_frames == lines;
}

const struct import_format perf_script_format = {
	.name = "perf-script",
	.about = "perf script's text",
	.holds_samples = true,
	.detect = detect_perf_script,
	.read = read_perf_script,
};
