/* Finds the very binary behind each of a log's mappings, and keeps count of what went unnamed. */
#pragma once

#include "common/base/intern.h"
#include "symdiff/symbolize/binary.h"

/* What all the mappings of one path and build id share. */
struct module {
	struct mapping identity;
	struct binary *binary; /* NULL if there is none to trust, as `trouble` then says */
	bool is_sought, is_rebuilt;
	struct error trouble;
	/* Of the samples whose innermost frame is here, and has no name. */
	double unnamed_weight, stray_weight;
	uint64_t stray_address; /* one that lies outside the code */
};

struct given_binary {
	struct binary binary;
	bool is_used;
};

/* Set debug_folders and zero the rest. */
struct modules {
	const char *const *debug_folders;
	ARRAY(struct given_binary) given;
	struct names keys;
	ARRAY(struct module *) all;
	double total_weight;
};

/* A file to use in place of the recorded path. Give them all before the first mapping. */
int modules_give(struct modules *m, const char *path, struct error *err);
/* NULL for a mapping that is no file. */
struct module *modules_add(struct modules *m, const struct mapping *mapping);
/* Opens its binary, unless that was tried before. It fails where no result would be of use. */
int modules_open(struct modules *m, struct module *module, struct error *err);
/* At the end: warns of what went unnamed, and fails if a given file was not the recorded one. */
int modules_report(const struct modules *m, struct error *err);
void modules_free(struct modules *m);
