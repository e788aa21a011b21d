/*
 * Writes a log from a script on standard input, a line for each call to the writer. Times are in
 * seconds, ~ in a word is a space, and a line that starts with # is a comment.
 *
 *	run [WALL [MONOTONIC]]		end [TIME]		flush WATERMARK
 *	tag KEY VALUE			info KEY VALUE		result NAME VALUE [UNIT]
 *	stream NAME KIND [unit=U period=S update=S scale=X wrap=X form=N flags=N alias=A caveat=C]
 *	mapping PATH [id=BUILD_ID start=N size=N offset=N main]
 *	TIME STREAM VALUE[,EXTRA...] [estimated after_loss]
 *		(in place of a value, a state's name or the reason that it is missing)
 *	TIME phase|begin|end|lost NAME [TRACK [PROCESS [off_main]]]
 *	START kernel|copy|fill NAME DURATION [call=TIME device=gpu0 queue=N process=N track=T op=OP
 *		grid=X,Y,Z block=X,Y,Z registers=N bytes=N carried]
 *	total KIND NAME COUNT DURATION [device=gpu0 min=S p50=S max=S]
 *	launches [DEVICE FLAGS]		(they are expected)
 *	TIME note TEXT [KIND COUNT]	TIME clocks WALL MONOTONIC
 *	TIME sample WEIGHT EVENT PID TID [KEY=VALUE]... [FRAME]...
 *		(a frame is MAPPING,ADDRESS[,FUNCTION,FILE,LINE[,inlined]])
 */
#include <stdio.h>
#include <unistd.h>

#include "common/base/intern.h"
#include "common/log/writer.h"

#define MAX_WORDS 16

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

static bool has_word(char **words, const char *word)
{
	while (**words && strcmp(*words, word) != 0)
		words++;
	return **words;
}

static uint64_t integer(const char *text)
{
	return text ? strtoull(text, NULL, 0) : 0;
}

static void add_mapping(char **words)
{
	log_add_mapping(w, &(struct mapping){ .path = words[1],
					      .build_id = setting(words, "id="),
					      .start = integer(setting(words, "start=")),
					      .size = integer(setting(words, "size=")),
					      .file_offset = integer(setting(words, "offset=")),
					      .is_main = has_word(words + 2, "main") });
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

static void put_reading(int64_t time_ns, size_t stream, char **words)
{
	const char *value = words[2];
	struct reading r = { .time_ns = time_ns,
			     .stream = (uint32_t)stream,
			     .estimated = has_word(words + 2, "estimated"),
			     .after_loss = has_word(words + 2, "after_loss"),
			     .state = value };

	for (enum missing reason = MISSING_UNKNOWN; reason <= MISSING_LOST; reason++)
		if (!strcmp(value, missing_name(reason)))
			r.missing = reason;
	number_scan(value, strlen(value), &r.value);
	for (int i = 0; i < 2 && (value = strchr(value, ',')); i++)
		r.extra[i] = number(++value);
	log_put_reading(w, &r);
}

static void put_note(int64_t time_ns, char **words)
{
	enum note_kind kind = NOTE_LOST_LAUNCHES;

	while (kind > NOTE_WARNING && strcmp(note_kind_name(kind), words[3]) != 0)
		kind--;
	log_put_note(w, &(struct note){ time_ns, kind, integer(words[4]), words[2] });
}

static struct stack_frame stack_frame(char *word)
{
	struct stack_frame frame = { .mapping = (uint32_t)integer(strsep(&word, ",")) };

	frame.address = integer(strsep(&word, ","));
	frame.function = strsep(&word, ",");
	frame.file = strsep(&word, ",");
	frame.line = (uint32_t)integer(strsep(&word, ","));
	frame.inlined = word;
	return frame;
}

static void put_sample(int64_t time_ns, char **words)
{
	struct sample_tag tags[MAX_WORDS];
	struct stack_frame frames[MAX_WORDS];
	struct sample sample = { .time_ns = time_ns,
				 .weight = number(words[2]),
				 .event = words[3],
				 .pid = (uint32_t)integer(words[4]),
				 .tid = (uint32_t)integer(words[5]),
				 .tags = tags,
				 .frames = frames };

	for (words += 6; **words; words++) {
		char *value = *words, *key = strsep(&value, "=");

		if (value)
			tags[sample.tag_count++] = (struct sample_tag){ key, value };
		else
			frames[sample.frame_count++] = stack_frame(key);
	}
	log_put_sample(w, &sample);
}

static void read_triple(const char *text, uint32_t *values)
{
	for (int i = 0; i < 3 && text; i++, text = strchr(text, ','))
		values[i] = (uint32_t)integer(text += i > 0);
}

/* words are the kind, the name, and for a total its count; then the duration and the settings. */
static void put_launch(int64_t start_ns, char **words, bool is_total)
{
	char **settings = words + 3;
	struct launch l = {
		.start_ns = start_ns,
		.duration_ns = nanoseconds(words[2 + is_total]),
		.call_ns = nanoseconds(setting(settings, "call=")),
		.has_call = *setting(settings, "call="),
		.is_carried = has_word(settings, "carried"),
		.is_total = is_total,
		.count = is_total ? integer(words[2]) : 1,
		.min_ns = nanoseconds(setting(settings, "min=")),
		.p50_ns = nanoseconds(setting(settings, "p50=")),
		.max_ns = nanoseconds(setting(settings, "max=")),
		.name = words[1],
		.device = *setting(settings, "device=") ? setting(settings, "device=") : "gpu0",
		.op = setting(settings, "op="),
		.track = setting(settings, "track="),
		.process = (uint32_t)integer(setting(settings, "process=")),
		.registers = (uint32_t)integer(setting(settings, "registers=")),
		.queue = integer(setting(settings, "queue=")),
		.bytes = integer(setting(settings, "bytes=")),
	};

	while (l.kind < LAUNCH_FILL && strcmp(launch_kind_name(l.kind), words[0]) != 0)
		l.kind++;
	read_triple(setting(settings, "grid="), l.grid);
	read_triple(setting(settings, "block="), l.block);
	log_put_launch(w, &l);
}

static void put_timed(char **words)
{
	int64_t time_ns = nanoseconds(words[0]);
	enum label_kind kind = LABEL_PHASE;

	while (kind < LABEL_LOST && strcmp(label_kind_name(kind), words[1]) != 0)
		kind++;
	if (names_find(&streams, words[1]) != NAMES_NONE)
		put_reading(time_ns, names_find(&streams, words[1]), words);
	else if (!strcmp(words[1], "note"))
		put_note(time_ns, words);
	else if (!strcmp(words[1], "sample"))
		put_sample(time_ns, words);
	else if (!strcmp(words[1], "kernel") || !strcmp(words[1], "copy") ||
		 !strcmp(words[1], "fill"))
		put_launch(time_ns, words + 1, false);
	else if (!strcmp(words[1], "clocks"))
		log_put_clocks(w, &(struct clock_pair){ time_ns, nanoseconds(words[2]),
							nanoseconds(words[3]) });
	else
		log_put_label(w, &(struct label){ .time_ns = time_ns,
						  .kind = kind,
						  .name = words[2],
						  .track = words[3],
						  .process = (uint32_t)integer(words[4]),
						  .is_off_main = !strcmp(words[5], "off_main") });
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
	} else if (!strcmp(words[0], "mapping")) {
		add_mapping(words);
	} else if (!strcmp(words[0], "total")) {
		put_launch(0, words + 1, true);
	} else if (!strcmp(words[0], "launches")) {
		log_expect_launches(
			w, &(struct launch_device){ .name = words[1],
						    .flags = (unsigned)integer(words[2]) });
	} else if (*words[0] && *words[0] != '#') {
		put_timed(words);
	}
}

int main(void)
{
	char line[4096];

	w = log_writer_to_fd(STDOUT_FILENO, "standard output");
	while (fgets(line, sizeof(line), stdin)) {
		char *words[MAX_WORDS + 1], *rest;

		for (int i = 0; i <= MAX_WORDS; i++) {
			char *word =
				i < MAX_WORDS ? strtok_r(i ? NULL : line, " \t\n", &rest) : NULL;

			words[i] = word ? word : "";
			while (word && (word = strchr(word, '~')))
				*word = ' ';
		}
		act(words);
	}
	log_writer_free(w);
	names_clear(&streams);
	if (err.status)
		fprintf(stderr, "makelog: %s\n", err.text);
	return (int)err.status;
}
