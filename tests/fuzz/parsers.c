/* The small parsers: of options, scripts, and what other programs send. */
#include <fcntl.h>

#include "analyze/figures/expression.h"
#include "common/base/duration.h"
#include "common/perf/event.h"
#include "common/run/tag_test.h"
#include "record/bench/reported.h"
#include "record/bench/template.h"
#include "record/source/gpu/fdinfo.h"
#include "record/source/label_message.h"
#include "replay/drive/schedule.h"
#include "tests/fuzz/fuzz.h"

#define MAX_CUES 2000

void fuzz_events(const char *data, size_t size)
{
	static int root_fd;
	struct perf_events events = { 0 };
	struct error err;

	if (!root_fd)
		root_fd = open("tests/fixtures/perf/hybrid", O_PATH);
	REQUIRE(root_fd > 0 && perf_item_length(data) <= size);
	perf_item_is_event(root_fd, data);
	REQUIRE(perf_events_parse(&events, root_fd, data, &err) == 0 || !events.count);
	perf_events_clear(&events);
}

void fuzz_derive(const char *data, size_t size)
{
	struct expression e = { 0 };
	struct error err;

	if (expression_parse(&e, data, &err) == 0) {
		double *values = xcalloc(e.terms.count, sizeof(*values));

		for (size_t i = 0; i < e.terms.count; i++)
			values[i] = (double)i;
		expression_evaluate(&e, values, (double)size);
		free(values);
	}
	expression_free(&e);
}

/* The test is also tried on its own value, which is read as a duration and as a number too. */
void fuzz_where(const char *data, size_t size)
{
	struct tag_tests tests = { 0 };
	struct error err;

	if (tag_tests_add(&tests, "--where", data, &err) == 0) {
		const struct tag_test *t = tests.items;
		char text[NUMBER_TEXT_SIZE];
		int64_t ns;

		REQUIRE(tag_test_passes(t, t->value) == !!(t->accepted & TEST_EQUAL) ||
			!t->is_number);
		tag_test_passes(t, t->key);
		tag_test_passes(t, data + size);
		tag_test_passes(t, NULL);
		if (duration_parse("-s", t->value, NS_PER_MS, &ns, &err) == 0)
			REQUIRE(ns >= 0 && ns <= DURATION_MAX_NS && *duration_format(text, ns));
		if (t->is_number) {
			struct number again;

			number_format(text, t->number);
			REQUIRE(number_parse(text, &again) &&
				number_difference(again, t->number) == 0);
		}
	}
	tag_tests_free(&tests);
}

struct keyboard {
	bool is_down[LAST_KEY + 1];
	int64_t now_ns;
	size_t cues;
};

static int take_cue(void *keyboard, const struct cue *cue)
{
	struct keyboard *k = keyboard;

	if (cue->kind != CUE_UP && ++k->cues > MAX_CUES)
		return -1;
	REQUIRE(k->cues > MAX_CUES || cue->time_ns >= k->now_ns);
	k->now_ns = cue->time_ns;
	if (cue->kind == CUE_DOWN || cue->kind == CUE_UP) {
		REQUIRE(k->is_down[cue->code] == (cue->kind == CUE_UP));
		k->is_down[cue->code] = cue->kind == CUE_DOWN;
	}
	return 0;
}

/* French has dead keys and AltGr. However a script ends, no key may stay down. */
void fuzz_keys(const char *data, size_t size)
{
	static struct layout *layout;
	struct keyboard keyboard = { 0 };
	struct script script = { 0 };
	struct error err;

	REQUIRE(layout || (layout = layout_by_name("fr", &err)));
	if (script_parse(&script, data, size, layout) == 0)
		schedule_walk(&script, script.duration_ns && size % 2 ? NS_PER_S : 0, take_cue,
			      &keyboard);
	REQUIRE(!memchr(keyboard.is_down, true, sizeof(keyboard.is_down)));
	script_clear(&script);
}

void fuzz_report(const char *data, size_t size)
{
	char *text = xmemdup(data, size + 1), *line = reported_last_line(text);
	struct reported reported = { 0 };
	struct error err;

	if (reported_parse(&reported, line, &err) > 0)
		reported_find(&reported, REPORTED_SECONDS);
	reported_clear(&reported);
	free(text);
}

/* As a command; and as a value, which must come through every kind of quoting as it is. */
void fuzz_words(const char *data, size_t size)
{
	const struct template_binding bindings[] = { { "a", data },
						     { "b", data + size / 2 },
						     { 0 } };
	const char *const commands[] = { data, "x -{a}", "x '-{a}'", "x \"-{a}\"" };

	free(template_unbound(data, bindings));
	free(template_fill_text(data, bindings));
	template_uses(data, "a");
	for (size_t i = 0; i < COUNT_OF(commands); i++) {
		char *filled = template_fill_command(commands[i], bindings);
		struct command_words c = command_split(filled);

		command_program(&c);
		REQUIRE(!i || (c.words.count == 2 && !strcmp(c.words.items[1] + 1, data)));
		command_words_free(&c);
		free(filled);
	}
}

static void take_message(void *end, const struct message_head *head, const char *name,
			 const char *text)
{
	REQUIRE(name >= (const char *)((const uint64_t *)(head + 1) + head->word_count));
	REQUIRE(name + strlen(name) < text && text + strlen(text) < (const char *)end);
}

static void ignore_warning(void *context, const char *text)
{
	(void)context;
	(void)text;
}

void fuzz_labels(const char *data, size_t size)
{
	char *bytes = xmemdup(data, size);
	struct inbox_handlers handlers = { .context = bytes + size,
					   .take = take_message,
					   .warn = ignore_warning };

	label_messages_parse(&handlers, 1 + size / 8 % 2, (uint64_t *)bytes, size);
	free(bytes);
}

void fuzz_fdinfo(const char *data, size_t size)
{
	struct fdinfo info;

	if (!fdinfo_parse(data, &info))
		return;
	REQUIRE(strlen(info.driver) < size && info.engine_count <= FDINFO_MAX_ENGINES);
	for (size_t i = 0; i < info.engine_count; i++)
		REQUIRE(info.engines[i].capacity &&
			strlen(info.engines[i].name) < FDINFO_NAME_SIZE);
}
