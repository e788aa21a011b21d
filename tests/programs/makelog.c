/*
 * Writes a log from a script on standard input, a line for each call to the writer. Times are in
 * seconds, and ~ in a word is a space.
 *
 *	run [WALL [MONOTONIC]]		end [TIME]		flush WATERMARK
 *	tag KEY VALUE			info KEY VALUE		result NAME VALUE [UNIT]
 *	stream NAME KIND [unit=U period=S update=S scale=X wrap=X form=N flags=N alias=A caveat=C]
 *	TIME STREAM VALUE[,EXTRA...]	(or a state's name, or the reason that it is missing)
 *	TIME phase|begin|end NAME [TRACK]	TIME note TEXT		TIME clocks WALL MONOTONIC
 */
#include <stdio.h>
#include <unistd.h>

#include "common/base/names.h"
#include "common/log/writer.h"

#define MOST_WORDS 16

static struct log_writer *w;
static struct names streams;
static struct error err;

static struct number number(const char *text)
{
	struct number n;

	if (!number_scan(text, strlen(text), &n) && *text) {
		fprintf(stderr, "makelog: '%s' is not a number\n", text);
		exit(2);
	}
	return *text ? n : (struct number){ 0 };
}

static int64_t nanoseconds(const char *seconds)
{
	int64_t ns = 0;

	number_in_units(number(seconds), -9, &ns);
	return ns;
}

static const char *setting(char **words, const char *key)
{
	for (; **words; words++)
		if (!strncmp(*words, key, strlen(key)))
			return *words + strlen(key);
	return "";
}

static void add_stream(char **words)
{
	struct stream s = {
		.name = words[1],
		.alias = setting(words, "alias="),
		.unit = setting(words, "unit="),
		.caveat = setting(words, "caveat="),
		.form = (enum counter_form)number(setting(words, "form=")).digits,
		.flags = (unsigned)number(setting(words, "flags=")).digits,
		.scale = number(setting(words, "scale=")),
		.wrap = number(setting(words, "wrap=")),
		.period_ns =
			nanoseconds(*setting(words, "period=") ? setting(words, "period=") : "1"),
		.update_ns = nanoseconds(setting(words, "update=")),
	};

	while (s.kind < KIND_STATE && strcmp(stream_kind_name(s.kind), words[2]) != 0)
		s.kind++;
	names_add(&streams, s.name);
	log_add_stream(w, &s);
}

static void put_reading(int64_t time_ns, size_t stream, const char *value)
{
	struct reading r = { .time_ns = time_ns, .stream = (uint32_t)stream, .state = value };

	for (enum missing reason = MISSING_UNKNOWN; reason <= MISSING_LOST; reason++)
		if (!strcmp(value, missing_name(reason)))
			r.missing = reason;
	number_scan(value, strlen(value), &r.value);
	for (int i = 0; i < 2 && (value = strchr(value, ',')); i++)
		r.extra[i] = number(++value);
	log_put_reading(w, &r);
}

static void put_timed(char **words)
{
	int64_t time_ns = nanoseconds(words[0]);
	enum label_kind kind = LABEL_PHASE;

	while (kind < LABEL_LOST && strcmp(label_kind_name(kind), words[1]) != 0)
		kind++;
	if (names_find(&streams, words[1]) != NAMES_NONE)
		put_reading(time_ns, names_find(&streams, words[1]), words[2]);
	else if (!strcmp(words[1], "note"))
		log_put_note(w, &(struct note){ .time_ns = time_ns, .text = words[2] });
	else if (!strcmp(words[1], "clocks"))
		log_put_clocks(w, &(struct clock_pair){ time_ns, nanoseconds(words[2]),
							nanoseconds(words[3]) });
	else
		log_put_label(w, &(struct label){ time_ns, kind, words[2], words[3] });
}

static void act(char **words)
{
	if (!strcmp(words[0], "run")) {
		names_clear(&streams);
		log_begin_run(w, nanoseconds(words[1]), nanoseconds(words[2]));
	} else if (!strcmp(words[0], "end")) {
		log_end_run(w, nanoseconds(words[1]), &err);
	} else if (!strcmp(words[0], "flush")) {
		log_set_watermark(w, nanoseconds(words[1]));
		log_flush(w, &err);
	} else if (!strcmp(words[0], "tag")) {
		log_set_tag(w, words[1], words[2]);
	} else if (!strcmp(words[0], "info")) {
		log_set_info(w, words[1], "%s", words[2]);
	} else if (!strcmp(words[0], "result")) {
		log_set_result(w, words[1], words[3], number(words[2]));
	} else if (!strcmp(words[0], "stream")) {
		add_stream(words);
	} else if (*words[0]) {
		put_timed(words);
	}
}

int main(void)
{
	char line[4096];

	w = log_writer_to_fd(STDOUT_FILENO, "standard output");
	while (fgets(line, sizeof(line), stdin)) {
		char *words[MOST_WORDS + 1], *rest;

		for (int i = 0; i <= MOST_WORDS; i++) {
			char *word =
				i < MOST_WORDS ? strtok_r(i ? NULL : line, " \t\n", &rest) : NULL;

			words[i] = word ? word : "";
			while (word && (word = strchr(word, '~')))
				*word = ' ';
		}
		act(words);
	}
	log_writer_free(w);
	names_clear(&streams);
	return (int)err.status;
}
