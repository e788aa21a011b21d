/* mem.*: the machine's memory, from /proc/meminfo. */
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "record/source/core/source_api.h"
#include "record/source/proc_text.h"

struct mem {
	struct source source;
	int fd;
	int used, available, swap_used;
};

/* Gives the value of a line such as "MemTotal:  16 kB". */
static bool find_kib(const char *text, const char *key, uint64_t *kib)
{
	const char *line = strstr(text, key);

	return line && text_scan_uints(line + strlen(key), kib, 1) == 1;
}

static void put_difference(struct mem *m, int stream, int64_t now_ns, const char *text,
			   const char *whole_key, const char *part_key)
{
	uint64_t whole, part = 0;

	if (find_kib(text, whole_key, &whole) && (!part_key || find_kib(text, part_key, &part)) &&
	    part <= whole)
		source_put_value(&m->source, stream, now_ns, number_from_uint(whole - part));
	else
		source_put_missing(&m->source, stream, now_ns, MISSING_FAILED);
}

static void mem_read(struct source *src, int64_t now_ns)
{
	struct mem *m = (struct mem *)src;
	char text[4096];

	text_read(m->fd, text, sizeof(text));
	put_difference(m, m->used, now_ns, text, "MemTotal:", "MemAvailable:");
	put_difference(m, m->available, now_ns, text, "MemAvailable:", NULL);
	put_difference(m, m->swap_used, now_ns, text, "SwapTotal:", "SwapFree:");
}

static void mem_close(struct source *src)
{
	close(((struct mem *)src)->fd);
	free(src);
}

static int add_level(struct mem *m, const char *name, enum offer offer)
{
	struct stream level = { .name = name, .unit = "MiB", .scale = MIB_PER_KIB };

	return source_add_stream(&m->source, &level, offer);
}

source_open_fn mem_open;
int mem_open(struct setup *setup, struct error *err)
{
	static const struct source_ops ops = { .name = "mem",
					       .read = mem_read,
					       .close = mem_close };
	int fd = openat(setup->proc_fd, "meminfo", O_RDONLY | O_CLOEXEC);

	(void)err;
	if (fd < 0) {
		setup_unavailable(setup, "mem.*", "cannot read %s/proc/meminfo: %s", setup->root,
				  strerror(errno));
		return 0;
	}

	struct mem *m = xcalloc(1, sizeof(*m));
	setup_add_source(setup, &m->source, &ops);
	m->source.has_budget = true;
	m->fd = fd;
	m->used = add_level(m, "mem.used", OFFER_DEFAULT);
	m->available = add_level(m, "mem.available", OFFER_DEFAULT);
	m->swap_used = add_level(m, "mem.swap_used", OFFER_DEFAULT);
	return 0;
}
