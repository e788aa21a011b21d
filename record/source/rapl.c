/* rapl.*: the energy of the CPU's power domains, from powercap. */
#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "common/perf/pmu.h"
#include "record/source/core/source_api.h"
#include "record/source/gpu/device.h"
#include "record/source/proc_text.h"

#define FOLDER "sys/class/powercap"
#define NAME_SIZE 64
#define UPDATE_NS NS_PER_MS
/* Two wraps between readings would pass for one. The least range, 65 kJ, lasts 65 s at 1 kW. */
#define LONGEST_PERIOD_NS (30 * NS_PER_S)

struct zone {
	int fd, stream;
};

struct rapl {
	struct source source;
	ARRAY(struct zone) zones;
};

static bool scan_whole(const char *text, uint64_t *value)
{
	const char *rest = text + strspn(text, "0123456789");

	return text_scan_uints(text, value, 1) == 1 && !rest[strspn(rest, " \t\r\n")];
}

static void rapl_read(struct source *src, int64_t now_ns)
{
	struct rapl *r = (struct rapl *)src;

	for (size_t i = 0; i < r->zones.count; i++) {
		const struct zone *zone = &r->zones.items[i];
		uint64_t microjoules;
		char text[32];

		if (text_read(zone->fd, text, sizeof(text)) > 0 && scan_whole(text, &microjoules))
			source_put_value(src, zone->stream, now_ns, number_from_uint(microjoules));
		else
			source_put_missing(src, zone->stream, now_ns, MISSING_FAILED);
	}
}

static void rapl_close(struct source *src)
{
	AUTO_FREE struct rapl *r = (struct rapl *)src;

	for (size_t i = 0; i < r->zones.count; i++)
		close(r->zones.items[i].fd);
	free(r->zones.items);
}

static bool read_name(int root_fd, const char *zone, size_t zone_size, char name[NAME_SIZE])
{
	if (!perf_read_text(root_fd, name, NAME_SIZE, FOLDER "/%.*s/name", (int)zone_size, zone))
		return false;
	name[strcspn(name, "\r\n")] = '\0';
	return *name;
}

/* Each package has a "core" and a "dram". The first package's go by those names alone. */
static char *name_zone(int root_fd, const char *zone)
{
	const char *first_colon = strchr(zone, ':'), *last_colon = strrchr(zone, ':');
	char name[NAME_SIZE], parent[NAME_SIZE];

	if (!read_name(root_fd, zone, strlen(zone), name))
		return NULL;
	if (first_colon == last_colon || !read_name(root_fd, zone, last_colon - zone, parent) ||
	    !strcmp(parent, "package-0"))
		return xasprintf("rapl.%s", name);
	return xasprintf("rapl.%s.%s", parent, name);
}

/* The counter that the kernel reads there belongs to one core of each package. */
static bool is_one_core(const struct setup *setup, const char *name)
{
	char text[256];

	if (strcmp(strrchr(name, '.'), ".core") != 0)
		return false;
	text_read_at(setup->proc_fd, "cpuinfo", text, sizeof(text));
	return strstr(text, "AuthenticAMD") || strstr(text, "HygonGenuine");
}

static void add_zone(struct rapl *r, struct setup *setup, const char *zone, const char *name)
{
	struct stream stream = { .name = name,
				 .unit = "J",
				 .caveat = is_one_core(setup, name)
						   ? "on AMD CPUs this is one core, not all"
						   : NULL,
				 .kind = KIND_COUNTER,
				 .scale = number_decimal(1, -6),
				 .update_ns = UPDATE_NS };
	char text[32], *path = xasprintf(FOLDER "/%s/energy_uj", zone);
	int fd = openat(setup->root_fd, path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	int cause = errno;
	uint64_t range;

	free(path);
	if (fd < 0) {
		setup_unavailable(setup, name, "cannot read %s/" FOLDER "/%s/energy_uj: %s%s",
				  setup->root, zone, strerror(cause),
				  cause == EACCES ? "; run as root, or `sudo chmod a+r /" FOLDER
						    "/intel-rapl:*/energy_uj`"
						  : "");
		return;
	}
	if (perf_read_text(setup->root_fd, text, sizeof(text), FOLDER "/%s/max_energy_range_uj",
			   zone) &&
	    scan_whole(text, &range))
		stream.wrap = number_from_uint(range);

	int number = source_add_stream(&r->source, &stream, OFFER_DEFAULT);
	if (number == STREAM_UNWANTED)
		close(fd);
	else
		*ARRAY_ADD(r->zones) = (struct zone){ .fd = fd, .stream = number };
}

source_open_fn rapl_open;
int rapl_open(struct setup *setup, struct error *err)
{
	static const struct source_ops ops = {
		.name = "rapl", .read = rapl_read, .read_at_label = rapl_read, .close = rapl_close
	};
	struct names zones, names = { 0 };

	(void)err;
	if (!setup_may_want(setup, "rapl."))
		return 0;
	/* intel-rapl-mmio:* repeats the package. AMD's zones have Intel's name too. */
	zones = gpu_list_folder(setup->root_fd, "intel-rapl:*", FOLDER);
	if (!zones.count) {
		setup_unavailable(setup, "rapl.*",
				  "no zone is in %s/" FOLDER ", as in most virtual machines; on an "
				  "Intel or AMD machine, run `sudo modprobe intel_rapl_msr`",
				  setup->root);
		return 0;
	}

	struct rapl *r = xcalloc(1, sizeof(*r));
	setup_add_source(setup, &r->source, &ops);
	r->source.period_ns = min_ns(r->source.period_ns, LONGEST_PERIOD_NS);
	r->source.has_budget = true;
	for (size_t i = 0; i < zones.count; i++) {
		AUTO_FREE char *name = name_zone(setup->root_fd, zones.items[i].text);
		size_t known = names.count;

		/* Some machines show their one psys zone once for each package. */
		if (name && names_add(&names, name) == known)
			add_zone(r, setup, zones.items[i].text, name);
	}
	names_clear(&zones);
	names_clear(&names);
	return 0;
}
