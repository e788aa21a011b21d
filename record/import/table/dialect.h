/* A dialect says what the columns of one tool's tables mean. */
#pragma once

#include "common/log/model.h"

#define RULE_NAME_SIZE 64
#define TABLE_NO_TIME \
	"the table has no time column; give gpuimport --interval with the time between its rows, or --time with the column"

enum rule_flag {
	RULE_TEXT = 1,	 /* even if it looks like a number: a tag, or a state if it changes */
	RULE_DEVICE = 2, /* tells the rows' devices apart; the first such rule that fits is used */
	RULE_ENGINE = 4, /* the busiest of these is the GPU's util */
	RULE_INTERVAL = 8, /* the time that its row covers */
	RULE_TIME = 16,
	RULE_NO_STREAM = 32,
	RULE_REASONS = 64, /* NVML's mask of throttle reasons, or with `reason` one of them */
	RULE_FRAME = 128,  /* the length of a frame, whose inverse is fps */
	RULE_SOURCE = 256, /* these together say whose row it is, and the first of them names it */
	RULE_SHARED = 512, /* with RULE_DEVICE: several devices may have the same */
	RULE_FROM_STAMP = 1024, /* with RULE_INTERVAL: it starts at its row's stamp */
};

#define RULES_THAT_DERIVE (RULE_ENGINE | RULE_REASONS | RULE_FRAME)

/* The first rule to match a column applies, unless the column is in another unit than its own. */
struct column_rule {
	const char *keys; /* as key_matches() takes them */
	const char *unit;
	const char *live; /* the live stream that means the same; an earlier rule has first claim */
	enum stream_kind kind;
	unsigned flags;
	const char *live_unit; /* of the value times `scale`, if that is set */
	struct number scale;
	const char *or_else; /* its name if another column has `live` */
	const char *info;    /* the provenance that constant text also gives */
	const char *caveat;
	unsigned reason; /* a bit of NVML's mask */
	/* If set, it applies only with a column that has such a key, or such a first cell of its
	 * own. */
	const char *beside, *first_cell;
};

struct dialect {
	const struct column_rule *rules; /* ends with a zeroed one */
	bool of_gpus;			 /* its streams go behind gpuN. */
	bool names_devices;		 /* its device cells are prefixes as they stand */
	bool ends_lines;		 /* so a last line with no newline was cut */
	bool is_unbroken;		 /* its window means and amounts are STREAM_UNBROKEN */
	int64_t default_interval_ns;	 /* 0 if the tool has none */
	bool lacks_stamps;		 /* whatever its columns are called */
	int64_t tick_ns;		 /* if set, the unit of the column with RULE_TIME */
	/*
	 * If set, it may work out a name for a column whose rule has no `live`, or leave it empty.
	 */
	void (*name_column)(const char *key, char name[RULE_NAME_SIZE], const char **caveat);
};

extern const struct dialect plain_dialect;
