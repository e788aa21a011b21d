#include "record/import/samples/sample_writer.h"

#include "common/base/clock.h"

/* How far out of order a sample may be and keep its time. */
#define REORDER_NS (10 * NS_PER_S)

static void begin(struct sample_writer *s)
{
	if (s->is_begun)
		return;
	s->is_begun = true;
	s->event.wanted = s->im->options->event;
	s->condenser =
		(struct condenser){ .tests = &s->im->options->condense_tests, .log = s->im->log };
	/* Sums go straight to gpusymdiff, so deflating them would only take time. */
	if (s->im->options->condenses)
		log_writer_keep_plain(s->im->log, SIZE_MAX);
	import_begin_run(s->im, 0, 0);
}

static bool is_program(const char *path)
{
	const char *name = strrchr(path, '/');

	name = name ? name + 1 : path;
	if (*path == '[' || !strncmp(name, "vmlinu", strlen("vmlinu")) || !strcmp(path, "//anon"))
		return false;
	for (const char *dot = name; (dot = strchr(dot, '.')); dot++)
		if (((!strncmp(dot, ".so", 3) || !strncmp(dot, ".ko", 3)) &&
		     (!dot[3] || dot[3] == '.')) ||
		    !strcmp(dot, ".map"))
			return false;
	return true;
}

uint32_t sample_writer_module(struct sample_writer *s, const char *path)
{
	size_t known = s->modules.count, index = names_add(&s->modules, path);

	begin(s);
	if (index == known)
		log_add_mapping(s->im->log,
				&(struct mapping){ .path = path, .is_main = is_program(path) });
	return (uint32_t)index + 1;
}

void sample_writer_put(struct sample_writer *s, const struct sample *sample)
{
	begin(s);
	/* gpusymdiff chooses the event itself, so that all its inputs have the same one. */
	if (s->im->options->condenses && !s->keeps_lines) {
		condenser_put(&s->condenser, sample);
	} else if (event_choice_offer(&s->event, sample->event)) {
		log_set_watermark(s->im->log, sample->time_ns - REORDER_NS);
		log_put_sample(s->im->log, sample);
	}
}

static int end_run(struct sample_writer *s, struct error *err)
{
	if (event_choice_check(&s->event, err) < 0)
		return import_fail(s->im, 0, err, "%s", err->text);

	AUTO_FREE char *warning = event_choice_warning(&s->event);
	if (warning)
		import_warn(s->im, 0, "%s", warning);
	return import_end_run(s->im, 0, err);
}

int sample_writer_finish(struct sample_writer *s, int rc, struct error *err)
{
	condenser_flush(&s->condenser);
	if (!rc && s->is_begun)
		rc = end_run(s, err);
	names_clear(&s->modules);
	event_choice_free(&s->event);
	return rc;
}

bool sample_weight_parse(const char *text, size_t size, struct number *weight)
{
	if (size > 1 && text[size - 1] == '.')
		size--;
	return size && number_scan(text, size, weight) == size && !weight->negative;
}

bool sample_address_parse(const char *text, size_t size, uint64_t *address)
{
	size_t start = size > 2 && text[0] == '0' && (text[1] | ' ') == 'x' ? 2 : 0;
	uint64_t value = 0;
	bool is_hex = true;

	for (size_t i = start; i < size; i++) {
		unsigned c = (uint8_t)text[i];

		/* Digits and letters come at random, so this takes no branch on which it is. */
		is_hex &= (c - '0' <= 9) | ((c | ' ') - 'a' <= 5);
		value = value << 4 | ((c & 0xf) + 9 * (c >> 6));
	}
	*address = value;
	return is_hex && size && size - start <= 16;
}
