/* cpu.*: shares of all the machine's CPUs, from the first line of /proc/stat. */
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "record/source/core/source_api.h"
#include "record/source/proc_text.h"

/* The line's fields. Time in guests follows them, but is part of USER and NICE already. */
enum { USER, NICE, SYSTEM, IDLE, IOWAIT, IRQ, SOFTIRQ, STEAL, FIELD_COUNT };

#define IN_USER (1u << USER | 1u << NICE)
#define IN_KERNEL (1u << SYSTEM | 1u << IRQ | 1u << SOFTIRQ)

static const struct {
	const char *name;
	unsigned fields;
	enum offer offer;
} shares[] = {
	{ "cpu.util", IN_USER | IN_KERNEL, OFFER_DEFAULT },
	{ "cpu.user", IN_USER, OFFER_DEFAULT },
	{ "cpu.system", IN_KERNEL, OFFER_DEFAULT },
	{ "cpu.iowait", 1u << IOWAIT, OFFER_DEFAULT },
	{ "cpu.steal", 1u << STEAL, OFFER_DEFAULT },
};

struct cpu {
	struct source source;
	int fd;
	int streams[COUNT_OF(shares)];
	uint64_t all_ticks;
};

static uint64_t sum_fields(const uint64_t *ticks, unsigned fields)
{
	uint64_t sum = 0;

	for (unsigned i = 0; i < FIELD_COUNT; i++)
		sum += fields >> i & 1 ? ticks[i] : 0;
	return sum;
}

static void cpu_read(struct source *src, int64_t now_ns)
{
	struct cpu *c = (struct cpu *)src;
	uint64_t ticks[FIELD_COUNT] = { 0 };
	struct reading reading = { .time_ns = now_ns };
	char text[256];

	text_read(c->fd, text, sizeof(text));
	if (strncmp(text, "cpu ", 4) != 0 || text_scan_uints(text + 4, ticks, FIELD_COUNT) <= IDLE)
		reading.missing = MISSING_FAILED;
	/* The kernel may take back time that it had counted as iowait. */
	if (sum_fields(ticks, ~0u) > c->all_ticks)
		c->all_ticks = sum_fields(ticks, ~0u);
	reading.extra[0] = number_from_uint(c->all_ticks);
	for (size_t i = 0; i < COUNT_OF(shares); i++) {
		reading.value = number_from_uint(sum_fields(ticks, shares[i].fields));
		source_put(src, c->streams[i], &reading);
	}
}

static void cpu_close(struct source *src)
{
	close(((struct cpu *)src)->fd);
	free(src);
}

source_open_fn cpu_open;
int cpu_open(struct setup *setup, struct error *err)
{
	static const struct source_ops ops = { .name = "cpu",
					       .read = cpu_read,
					       .close = cpu_close };
	int64_t tick_ns = NS_PER_S / sysconf(_SC_CLK_TCK);
	int fd = openat(setup->proc_fd, "stat", O_RDONLY | O_CLOEXEC);

	(void)err;
	if (fd < 0) {
		setup_unavailable(setup, "cpu.*", "cannot read %s/proc/stat: %s", setup->root,
				  strerror(errno));
		return 0;
	}

	struct cpu *c = xcalloc(1, sizeof(*c));
	setup_add_source(setup, &c->source, &ops);
	c->source.period_ns = max_ns(setup->interval_ns, tick_ns);
	c->source.has_budget = true;
	c->fd = fd;
	for (size_t i = 0; i < COUNT_OF(shares); i++) {
		struct stream share = { .name = shares[i].name,
					.unit = "s",
					.kind = KIND_COUNTER,
					.form = FORM_CLOCKED,
					.flags = STREAM_MAY_DIP,
					.scale = number_decimal(tick_ns, -9),
					.update_ns = tick_ns };

		c->streams[i] = source_add_stream(&c->source, &share, shares[i].offer);
	}
	return 0;
}
