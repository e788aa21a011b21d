#include "common/base/gunzip.h"

#include <string.h>
#include <zlib.h>

#include "common/base/alloc.h"

#define MAGIC "\x1f\x8b"
#define MAGIC_SIZE 2
#define READ_SIZE (64u << 10)
#define GZIP_WINDOW_BITS (16 + MAX_WBITS)

bool is_gzip(const void *data, size_t size)
{
	return size >= MAGIC_SIZE && !memcmp(data, MAGIC, MAGIC_SIZE);
}

static size_t unused(const struct gunzip *g)
{
	return g->packed.size - g->used;
}

static ssize_t read_more(struct gunzip *g, struct error *err)
{
	if (!unused(g))
		g->packed.size = g->used = 0;

	ssize_t got = g->read(g->context, bytes_room(&g->packed, READ_SIZE), READ_SIZE, err);
	g->packed.size += got > 0 ? (size_t)got : 0;
	return got;
}

/* Also done after each gzip member, as files that were joined with cat have several. */
static ssize_t decide(struct gunzip *g, struct error *err)
{
	ssize_t got = 1;

	while (got > 0 && (!unused(g) || (unused(g) == 1 && g->packed.data[g->used] == *MAGIC)))
		got = read_more(g, err);
	if (got < 0 || !unused(g))
		return got;
	g->state = is_gzip(g->packed.data + g->used, unused(g)) ? GUNZIP_INFLATING : GUNZIP_PLAIN;
	if (g->state == GUNZIP_PLAIN)
		return 1;
	if (g->zlib)
		inflateEnd(g->zlib);
	else
		g->zlib = xcalloc(1, sizeof(*g->zlib));
	if (inflateInit2(g->zlib, GZIP_WINDOW_BITS) != Z_OK)
		return error_set(err, STATUS_FAILED, "out of memory");
	return 1;
}

static ssize_t read_plain(struct gunzip *g, void *data, size_t size, struct error *err)
{
	if (!unused(g))
		return g->read(g->context, data, size, err);
	size = size < unused(g) ? size : unused(g);
	memcpy(data, g->packed.data + g->used, size);
	g->used += size;
	return (ssize_t)size;
}

/* Returns how many bytes it made, which may be none. */
static size_t inflate_some(struct gunzip *g, void *data, size_t size)
{
	z_stream *z = g->zlib;

	z->next_in = g->packed.data + g->used;
	z->avail_in = (uInt)unused(g);
	z->next_out = data;
	z->avail_out = (uInt)size;

	int rc = inflate(z, Z_NO_FLUSH);
	g->used = g->packed.size - z->avail_in;
	if (rc == Z_STREAM_END)
		g->state = GUNZIP_UNDECIDED;
	else if (rc != Z_OK && rc != Z_BUF_ERROR)
		g->damage = "has damaged gzip data, so what was read of it may be wrong";
	return size - z->avail_out;
}

ssize_t gunzip_read(void *gunzip, void *data, size_t size, struct error *err)
{
	struct gunzip *g = gunzip;
	ssize_t got;

	while (!g->damage) {
		if (g->state == GUNZIP_UNDECIDED && (got = decide(g, err)) <= 0)
			return got;
		if (g->state == GUNZIP_PLAIN)
			return read_plain(g, data, size, err);
		if ((got = (ssize_t)inflate_some(g, data, size)))
			return got;
		if (g->damage || g->state != GUNZIP_INFLATING)
			continue;
		if ((got = read_more(g, err)) < 0)
			return -1;
		if (!got)
			g->damage = "is cut short in its gzip data";
	}
	return 0;
}

void gunzip_free(struct gunzip *g)
{
	if (g->zlib)
		inflateEnd(g->zlib);
	free(g->zlib);
	free(g->packed.data);
	*g = (struct gunzip){ 0 };
}

void gunzip_start(const void *data, size_t size, struct bytes *out, size_t most)
{
	z_stream z = { .next_in = (Bytef *)data, .avail_in = (uInt)size, .avail_out = (uInt)most };

	out->size = 0;
	z.next_out = bytes_room(out, most);
	if (inflateInit2(&z, GZIP_WINDOW_BITS) != Z_OK)
		return;
	while (inflate(&z, Z_NO_FLUSH) == Z_STREAM_END)
		inflateReset(&z);
	out->size = most - z.avail_out;
	inflateEnd(&z);
}
