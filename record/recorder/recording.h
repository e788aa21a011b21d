/* gpurec's one run: of a command, of a process, or of the machine. */
#pragma once

#include "record/recorder/rotation.h"
#include "record/session/session.h"

/* The exit statuses of timeout(1) and the shells. */
enum { EXIT_OWN_FAILURE = 125, EXIT_CANNOT_RUN, EXIT_NOT_FOUND };

struct recording {
	struct session_setup setup;
	char *const *command; /* NULL for none */
	size_t buffer_bytes;
	struct destination *destination;
	struct rotation rotation;
	/* Told at once when the log fails while the command goes on. */
	void (*on_failure)(const struct error *err);

	/* The outcome. */
	int status; /* the command's, or why it could not start; 0 without one */
	bool reader_left;
	uint64_t left_out;
};

int recording_run(struct recording *r, struct session *session, struct error *err);
