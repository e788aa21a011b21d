/*
 * A capture is what CUPTI and NVTX delivered on a real GPU, in their order. Its lines have fields
 * that are parted by tabs, and times in nanoseconds. Lines of other kinds are skipped.
 *
 *	kernel  start end correlation device stream graph grid block registers shared queued name
 *	copy    start end correlation device stream graph direction bytes
 *	fill    start end correlation device stream graph bytes
 *	call    start end correlation thread
 *	buffer  time                  a buffer was handed over, with the records that follow
 *	push, pop, begin, end, mark   time thread id domain text
 */
#pragma once

#include "common/base/intern.h"
#include "tests/cuda/cupti_standin.h"

enum action { FILL_BUFFER, HAND_OVER, PUSH, POP, BEGIN, END, MARK };

struct step {
	uint64_t time_ns;
	enum action action;
	size_t line;
	uint32_t thread; /* 0 for the first in the capture, and so on */
	uint32_t id;	 /* of a range; or the buffer's queue in the stand-in */
	const char *domain, *text;
	size_t first_record, record_count;
};

struct capture {
	ARRAY(struct step) steps;    /* in order of time */
	ARRAY(union record) records; /* a call's thread is numbered as a step's */
	struct names texts, threads;
};

/* It may be gzipped. Its times are made to start at 0, and each pause of over 100 ms, such as that
 * in which Python starts, is cut to 1 ms. */
void capture_read(struct capture *c, const char *path);
/* Adds that to all its times. */
void capture_move(struct capture *c, uint64_t by_ns);
void capture_free(struct capture *c);
