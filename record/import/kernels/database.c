#include "record/import/kernels/database.h"

#include <sys/mman.h>
#include <unistd.h>

#include "common/base/io.h"

#define COPY_SIZE (256u << 10)
#define ROWS_BETWEEN_RELEASES 65536
/* Places in the file's header. */
#define AT_PAGE_SIZE 16
#define AT_JOURNAL_MODES 18
#define AT_PAGE_COUNT 28
#define HEADER_SIZE 100

static int copy_input(struct import *im, int fd, struct error *err)
{
	AUTO_FREE char *buffer = xcalloc(COPY_SIZE, 1);
	ssize_t got;

	while ((got = import_read_bytes(im, buffer, COPY_SIZE, err)) > 0)
		if (write_all(fd, buffer, (size_t)got) < 0)
			return error_errno(
				err, "cannot write a temporary file (TMPDIR chooses the folder)");
	return (int)got;
}

static int map_file(struct database *db, struct import *im, int fd, struct error *err)
{
	off_t size = lseek(fd, 0, SEEK_END);

	if (size < HEADER_SIZE)
		return import_fail(im, 0, err, "it is too short to be an SQLite database");

	void *map = mmap(NULL, (size_t)size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_NORESERVE,
			 fd, 0);
	if (map == MAP_FAILED)
		return error_errno(err, "cannot read %s", im->name);
	db->map = map;
	db->size = (size_t)size;
	return 0;
}

/* SQLite reads in any order, so a pipe or gzip data goes through a temporary file. */
static int map_input(struct database *db, struct import *im, struct error *err)
{
	char start[sizeof(DATABASE_SIGNATURE)];

	if (im->is_file && pread(im->fd, start, sizeof(start), 0) == sizeof(start) &&
	    !memcmp(start, DATABASE_SIGNATURE, sizeof(start)))
		return map_file(db, im, im->fd, err);

	int fd = temp_file_open(err);
	if (fd < 0)
		return -1;

	int rc = copy_input(im, fd, err) < 0 ? -1 : map_file(db, im, fd, err);
	close(fd);
	return rc;
}

static size_t big_endian(const uint8_t *at, size_t size)
{
	size_t value = 0;

	while (size--)
		value = value << 8 | *at++;
	return value;
}

int database_open(struct database *db, struct import *im, struct error *err)
{
	*db = (struct database){ 0 };
	if (map_input(db, im, err) < 0)
		return -1;

	/* A page's rows lie at its end, so a page that is cut would give rows of zeros. */
	size_t page_size = big_endian(db->map + AT_PAGE_SIZE, 2);
	page_size = page_size > 1 ? page_size : 65536;
	size_t pages = db->size / page_size;
	db->is_cut_short = pages < big_endian(db->map + AT_PAGE_COUNT, 4);
	/* SQLite will not open a database in memory that asks for a write-ahead log. */
	memset(db->map + AT_JOURNAL_MODES, 1, 2);

	/* With writable_schema, it reads a file that is shorter than its header says. */
	sqlite3_int64 size = (sqlite3_int64)pages * (sqlite3_int64)page_size;
	if (sqlite3_open_v2(":memory:", &db->sqlite, SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX,
			    NULL) ||
	    sqlite3_deserialize(db->sqlite, "main", db->map, size, size,
				SQLITE_DESERIALIZE_READONLY) ||
	    sqlite3_exec(db->sqlite, "PRAGMA writable_schema = ON; SELECT * FROM sqlite_master",
			 NULL, NULL, NULL))
		return import_fail(im, 0, err, "SQLite cannot read it: %s",
				   db->is_cut_short ? "it is cut short"
						    : sqlite3_errmsg(db->sqlite));
	return 0;
}

void database_close(struct database *db)
{
	sqlite3_close(db->sqlite);
	if (db->map)
		munmap(db->map, db->size);
	free(db->damage);
}

static bool has_column(struct database *db, const char *table, const char *column)
{
	return !sqlite3_table_column_metadata(db->sqlite, NULL, table, column, NULL, NULL, NULL,
					      NULL, NULL);
}

bool database_has_table(struct database *db, const char *table)
{
	return has_column(db, table, NULL);
}

/* The caller frees it. */
static char *select_text(struct database *db, const char *table, const char *const *columns,
			 const char *name_id)
{
	char *sql = NULL;

	for (; *columns; columns++)
		xappendf(&sql, has_column(db, table, *columns) ? "%s t.[%s]" : "%s NULL AS [%s]",
			 sql ? "," : "SELECT", *columns);
	if (name_id && has_column(db, table, name_id) && database_has_table(db, "StringIds"))
		xappendf(&sql, ", s.value FROM %s t LEFT JOIN StringIds s ON s.id = t.%s", table,
			 name_id);
	else
		xappendf(&sql, ", NULL FROM %s t", table);
	return sql;
}

/* What has been read would otherwise count as our memory. The first page has our change in it. */
static void release_pages(struct database *db)
{
	size_t first = (size_t)sysconf(_SC_PAGESIZE);

	if (db->size > first)
		madvise(db->map + first, db->size - first, MADV_DONTNEED);
}

void database_each_row(struct database *db, const char *table, const char *const *columns,
		       const char *name_id, void (*take)(void *context, sqlite3_stmt *row),
		       void *context)
{
	if (!database_has_table(db, table))
		return;

	AUTO_FREE char *sql = select_text(db, table, columns, name_id);
	sqlite3_stmt *row;
	int rc = sqlite3_prepare_v2(db->sqlite, sql, -1, &row, NULL);

	for (size_t count = 1; row && (rc = sqlite3_step(row)) == SQLITE_ROW; count++) {
		take(context, row);
		if (count % ROWS_BETWEEN_RELEASES == 0)
			release_pages(db);
	}
	if (rc != SQLITE_DONE && !db->damage)
		db->damage = xasprintf("%s, in %s", sqlite3_errmsg(db->sqlite), table);
	sqlite3_finalize(row);
}
