/*
 * What a log holds, as the writer takes it and the reader gives it. gpurec-log(5) has the bytes,
 * and the enums' values are part of them. Times are nanoseconds since the run's start. The writer
 * takes NULL for any empty string; the reader never gives NULL for one.
 */
#pragma once

#include "common/base/number.h"
#include "common/log/keys.h"
#include "common/log/launch.h"

#define LOG_MAX_TIME_NS (INT64_C(1) << 61) /* 73 years */
#define LOG_MAX_STREAMS 65536
#define LOG_MAX_STATES 4096 /* of one stream */
#define LOG_MAX_LAUNCH_DEVICES 4096
#define LOG_MAX_TEXT (1u << 20)
#define LOG_MAX_STACK 8192
#define LOG_MAX_SAMPLE_TAGS 256

/* The clocks at a moment, for a run's start and then now and again. 0 means unknown. */
struct clock_pair {
	int64_t time_ns;
	int64_t wall_ns, monotonic_ns;
};

enum attribute_kind {
	ATTRIBUTE_TAG,	  /* the user's key=value, such as variant or rank */
	ATTRIBUTE_INFO,	  /* provenance, such as command, host or exit_status */
	ATTRIBUTE_RESULT, /* one number for the whole run */
};

/* A later attribute replaces one of the same kind and key. */
struct attribute {
	enum attribute_kind kind;
	const char *key;
	const char *text;    /* the value; a result's unit */
	struct number value; /* of a result */
};

enum stream_kind { KIND_LEVEL, KIND_WINDOW_MEAN, KIND_COUNTER, KIND_AMOUNT, KIND_STATE };

/* What a counter's readings hold. Each value is also the count of a reading's extra numbers. */
enum counter_form {
	FORM_PLAIN,
	FORM_CLOCKED,	  /* busy ticks, and extra[0] all ticks: a share of the time, 0 to 100% */
	FORM_MULTIPLEXED, /* a count, extra[0] the time enabled and extra[1] the time running */
};

enum stream_flag {
	STREAM_MAY_DIP = 1,    /* a counter that steps back for a while; other falls are resets */
	STREAM_INSTANT = 2,    /* an amount that belongs to its stamp, not to the time before it */
	STREAM_OF_PROCESS = 4, /* about the recorded processes, not about the machine */
	/*
	 * Each window mean or amount covers all the time since the one before, or the run's start.
	 */
	STREAM_UNBROKEN = 8,
};

struct stream {
	const char *name;
	const char *alias; /* the name as typed or imported, if that differs */
	/* The unit of reading x scale. For a counter it is the total's: "s", "J", or "" for a
	 * count. */
	const char *unit;
	const char *caveat; /* what a reader of its figures should know, if anything */
	enum stream_kind kind;
	enum counter_form form;
	unsigned flags;
	struct number scale; /* reading x scale is in `unit`; the writer takes 0 as 1 */
	struct number wrap;  /* a counter's modulus, unscaled; 0 if it does not wrap */
	int64_t period_ns;   /* between readings; 0 if there is no rhythm */
	int64_t update_ns;   /* how often the sensor itself has a new value; 0 if at every read */
	bool is_of_launches; /* derived, and exact between its readings; no log holds it */
};

/* Why a reading has no value. */
enum missing {
	MISSING_NO,
	MISSING_UNKNOWN,     /* the source gave no reason, as with N/A */
	MISSING_FAILED,	     /* the read failed */
	MISSING_UNSUPPORTED, /* the device has no such value */
	MISSING_DENIED,	     /* no permission */
	MISSING_NOT_COUNTED, /* the event had no hardware counter */
	MISSING_ASLEEP,	     /* the device was, so nothing is bridged across it */
	MISSING_LOST,	     /* the device or process is gone; a counter starts afresh after it */
};

struct reading {
	int64_t time_ns;
	uint32_t stream; /* streams count from 0 in each run, in the order they were added */
	enum missing missing;
	bool estimated;	 /* the source scaled it up from a partial count */
	bool after_loss; /* readings just before it were lost */
	struct number value;
	struct number extra[2];
	const char *state; /* a state's name; the reader also gives its number as `value` */
};

enum label_kind {
	LABEL_PHASE,
	LABEL_BEGIN,
	LABEL_END,
	LABEL_LOST, /* labels were lost here: the phase is PHASE_UNKNOWN, and open ranges end */
};

#define PHASE_ALL "(all)"
#define PHASE_START "(start)"
#define PHASE_UNKNOWN "(unknown)"
#define PHASE_END "(end)" /* of a merged run, after the log that gave the phases */

struct label {
	int64_t time_ns;
	enum label_kind kind;
	const char *name;
	const char *track; /* a thread id; in a merged run, "MEMBER/THREAD" or "MEMBER" */
	uint32_t process;  /* 0 if unknown */
	/* Set by the reader: in a merged run, this range is a phase of one of the merged logs. */
	bool is_member_phase;
	/* Its thread is not the process's main one, even if a slice makes it the first to begin. */
	bool is_off_main;
};

#define MERGED_TRACK_SEPARATOR '/'

static inline bool label_starts_phase(const struct label *label)
{
	return label->kind == LABEL_PHASE || label->kind == LABEL_LOST;
}

enum note_kind {
	NOTE_WARNING,
	NOTE_MISSED_TICKS,
	NOTE_LOST_SAMPLES,
	NOTE_DROPPED,	    /* `count` readings, because the log's reader stalled */
	NOTE_LOST_LAUNCHES, /* `count` of them, lost or left out; the text says so, and why */
};

struct note {
	int64_t time_ns;
	enum note_kind kind;
	uint64_t count;
	const char *text;
};

/* A file's code in a process. With size 0 it only names a module. */
struct mapping {
	const char *path;
	const char *build_id; /* in hex; or "ALGORITHM:HEX" of the content, where it has none */
	uint64_t start, size, file_offset;
	bool is_main; /* the program, not a library */
};

struct stack_frame {
	/* In the process if its mapping has a size, else in the ELF file. 0 if unknown. */
	uint64_t address;
	uint32_t mapping; /* mappings count from 1 in each run; 0 is none */
	uint32_t line;
	const char *function, *file;
	bool inlined; /* into the next frame */
};

struct sample_tag {
	const char *key, *value;
};

struct sample {
	int64_t time_ns;
	struct number weight;
	const char *event;
	uint32_t pid, tid;
	const struct sample_tag *tags;
	size_t tag_count;
	const struct stack_frame *frames; /* innermost first */
	size_t frame_count;
};

/* One lowercase word each, as gpudump shows them. */
const char *stream_kind_name(enum stream_kind kind);
const char *missing_name(enum missing reason);
const char *label_kind_name(enum label_kind kind);
const char *note_kind_name(enum note_kind kind);
