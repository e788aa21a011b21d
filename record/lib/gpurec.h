/*
 * libgpurec: labels for a recording by gpurec or gpubench, and perf events counted in process.
 * Link with -lgpurec. libgpurec(3) is the manual.
 */
#ifndef GPUREC_H
#define GPUREC_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Labels. Any thread of the recorded program or of its descendants may call these. With no recorder
 * they do nothing. They never fail and leave errno alone. Names are copied. */

/* Starts a phase, which lasts until the next one. */
void gpurec_phase(const char *name);
/* Begin and end a range. Ranges may nest or overlap, and end in another thread or process. */
void gpurec_begin(const char *name);
void gpurec_end(const char *name);
/* Adds to the stream `name`, now. A unit may follow the name: "read [MiB]". */
void gpurec_count(const char *name, double amount);
/* Gives the stream `name` a reading of a level, such as a loss, now. A unit may follow the name. */
void gpurec_level(const char *name, double value);
/* Sets a number for the whole run; the last call wins. A unit may follow the name. */
void gpurec_result(const char *name, double value);
/* Sends later labels to the recorder that GPUREC_LABELS names now: see gpurec --ready-fd. */
void gpurec_reconnect(void);

/* Counting in process, with no recorder. A set of counters is for one thread at a time. Functions
 * that return int give one of these, and gpurec_error() then words the cause. */
enum {
	GPUREC_OK = 0,
	GPUREC_FAILED = -1,
	/* The readings are filled in, but some event was counted for only a part of the time. */
	GPUREC_PARTIAL = -2
};

/* Also count the threads and processes that the calling thread starts after the opening. */
#define GPUREC_INHERIT 1u

struct gpurec_counters;

/* Since the opening or the last reset. The count is never scaled; it is full if the times are
 * equal. */
struct gpurec_reading {
	uint64_t count;
	uint64_t enabled_ns;
	uint64_t running_ns;
};

/* Opens events such as "instructions,LLC-load-misses,r10c7" on the calling thread, disabled.
 * `flags` is 0 or GPUREC_INHERIT. Returns NULL on failure. */
struct gpurec_counters *gpurec_counters_open(const char *events, unsigned flags);
/* Accepts NULL. */
void gpurec_counters_close(struct gpurec_counters *counters);

/* How many events there are. */
size_t gpurec_counters_size(const struct gpurec_counters *counters);
/* As typed, with ":u" if only user mode may be counted. Good until the close; NULL past the end. */
const char *gpurec_counters_name(const struct gpurec_counters *counters, size_t index);

int gpurec_counters_enable(struct gpurec_counters *counters);
int gpurec_counters_disable(struct gpurec_counters *counters);
/* Sets the counts and both times to zero. */
int gpurec_counters_reset(struct gpurec_counters *counters);
/* Fills a reading for each event, enabled or not. `size` is how many fit in `readings`. */
int gpurec_counters_read(struct gpurec_counters *counters, struct gpurec_reading *readings,
			 size_t size);

/* Counts function(argument) alone, and leaves the counters disabled. */
int gpurec_measure(struct gpurec_counters *counters, void (*function)(void *), void *argument,
		   struct gpurec_reading *readings, size_t size);
/* The same, again and again while the read is partial, but at most max_tries times. */
int gpurec_measure_until_full_read(struct gpurec_counters *counters, void (*function)(void *),
				   void *argument, struct gpurec_reading *readings, size_t size,
				   unsigned max_tries);

/* Cause and cure of the calling thread's last failure or partial read. Good until its next one. */
const char *gpurec_error(void);

#ifdef __cplusplus
}
#endif

#endif
