/* Which code each sampled process has at which address, updated from the kernel's records. */
#pragma once

#include "common/log/writer.h"
#include "record/source/sampling/build_id.h"

/* Executable memory, as a process mapped it. */
struct code_mapping {
	uint64_t start, size, file_offset;
	const char *path;
	const char *build_id; /* NULL if the kernel gave none: then the next two find the file */
	uint64_t inode;
	int64_t mapped_wall_ns;
};

struct spaces;

/* For one run. The log gets each mapping when it is first sampled. */
struct spaces *spaces_new(struct log_writer *log, struct identity_cache *cache);
/* Accepts NULL. */
void spaces_free(struct spaces *s);

void spaces_map(struct spaces *s, uint32_t pid, const struct code_mapping *mapping);
void spaces_fork(struct spaces *s, uint32_t parent, uint32_t child);
void spaces_exec(struct spaces *s, uint32_t pid);
void spaces_exit(struct spaces *s, uint32_t pid);
/* Takes what a process mapped before the records began from /proc, unless that is known. */
void spaces_catch_up(struct spaces *s, uint32_t pid);
/* Records were lost, so each process's mappings will be read from /proc again. */
void spaces_doubt(struct spaces *s);

/* These give the log's number for a mapping; 0 if the process has no code at the address. */
uint32_t spaces_find(struct spaces *s, uint32_t pid, uint64_t address, bool *is_generated);
uint32_t spaces_kernel(struct spaces *s);
