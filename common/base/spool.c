#include "common/base/spool.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "common/base/alloc.h"
#include "common/base/io.h"

#define MEMORY_BUDGET (4u << 20)

struct spool_entry {
	struct spool_entry *next;
	size_t size;
	uint8_t data[];
};

/* Before each entry in the file. */
struct link {
	uint64_t next_offset, size;
};

static struct {
	size_t memory_used;
	int fd;
	uint64_t file_size, filed;
} shared = { .fd = -1 };

static int file_write(const void *data, size_t size, uint64_t offset, struct error *err)
{
	if (lseek(shared.fd, (off_t)offset, SEEK_SET) < 0 || write_all(shared.fd, data, size) < 0)
		return error_errno(err,
				   "cannot write a temporary file (TMPDIR chooses the folder)");
	return 0;
}

static int file_read(void *data, size_t size, uint64_t offset, struct error *err)
{
	errno = EIO;
	if (pread(shared.fd, data, size, (off_t)offset) != (ssize_t)size)
		return error_errno(err, "cannot read back a temporary file");
	return 0;
}

static int push_to_file(struct spool *s, const void *data, size_t size, struct error *err)
{
	struct link link = { .size = size };

	if (shared.fd < 0 && (shared.fd = temp_file_open(err)) < 0)
		return -1;
	if (!shared.filed)
		shared.file_size = 0;

	uint64_t offset = shared.file_size;
	if (file_write(&link, sizeof(link), offset, err) < 0 ||
	    file_write(data, size, offset + sizeof(link), err) < 0 ||
	    (s->filed && file_write(&offset, sizeof(offset), s->last_offset, err) < 0))
		return -1;
	if (!s->filed++)
		s->first_offset = offset;
	s->last_offset = offset;
	shared.file_size += sizeof(link) + size;
	shared.filed++;
	return 0;
}

int spool_push(struct spool *s, const void *data, size_t size, struct error *err)
{
	size_t cost = sizeof(struct spool_entry) + size;

	if (s->filed || shared.memory_used + cost > MEMORY_BUDGET)
		return push_to_file(s, data, size, err);

	struct spool_entry *entry = xrealloc(NULL, cost, 1);
	entry->next = NULL;
	entry->size = size;
	if (size)
		memcpy(entry->data, data, size);
	*(s->first ? &s->last->next : &s->first) = entry;
	s->last = entry;
	shared.memory_used += cost;
	return 0;
}

static void drop_first(struct spool *s)
{
	AUTO_FREE struct spool_entry *entry = s->first;

	s->first = entry->next;
	shared.memory_used -= sizeof(*entry) + entry->size;
}

int spool_pop(struct spool *s, struct bytes *out, struct error *err)
{
	struct link link;

	out->size = 0;
	if (s->first) {
		bytes_add(out, s->first->data, s->first->size);
		drop_first(s);
		return 1;
	}
	if (!s->filed)
		return 0;
	if (file_read(&link, sizeof(link), s->first_offset, err) < 0 ||
	    file_read(bytes_room(out, link.size), link.size, s->first_offset + sizeof(link), err) <
		    0)
		return -1;
	out->size = link.size;
	s->first_offset = link.next_offset;
	s->filed--;
	shared.filed--;
	return 1;
}

void spool_clear(struct spool *s)
{
	while (s->first)
		drop_first(s);
	shared.filed -= s->filed;
	*s = (struct spool){ 0 };
}
