/* An input as an SQLite database, whether it is a file, a pipe or gzip data. */
#pragma once

#include <sqlite3.h>

#include "record/import/import.h"

#define DATABASE_SIGNATURE "SQLite format 3"

struct database {
	sqlite3 *sqlite;
	uint8_t *map;
	size_t size;
	bool is_cut_short;
	char *damage; /* what SQLite said of the first thing that it could not read, or NULL */
};

/* Close it whether or not this fails. */
int database_open(struct database *db, struct import *im, struct error *err);
void database_close(struct database *db);

bool database_has_table(struct database *db, const char *table);
/*
 * Gives each row of a table to `take`, up to any damage. The columns, a list that ends with NULL,
 * are null where the table lacks them. If `name_id` is set, one more column follows them: the text
 * that this column refers to in StringIds.
 */
void database_each_row(struct database *db, const char *table, const char *const *columns,
		       const char *name_id, void (*take)(void *context, sqlite3_stmt *row),
		       void *context);
