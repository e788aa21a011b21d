#include "common/log/model.h"

const char *stream_kind_name(enum stream_kind kind)
{
	static const char *const names[] = { "level", "window_mean", "counter", "amount", "state" };

	return names[kind];
}

const char *missing_name(enum missing reason)
{
	static const char *const names[] = { "",       "unknown",     "failed", "unsupported",
					     "denied", "not_counted", "asleep", "lost" };

	return names[reason];
}

const char *label_kind_name(enum label_kind kind)
{
	static const char *const names[] = { "phase", "begin", "end", "lost" };

	return names[kind];
}

const char *note_kind_name(enum note_kind kind)
{
	static const char *const names[] = { "warning", "missed_ticks", "lost_samples", "dropped",
					     "lost_launches" };

	return names[kind];
}

const char *launch_kind_name(enum launch_kind kind)
{
	static const char *const names[] = { "kernel", "copy", "fill" };

	return names[kind];
}
