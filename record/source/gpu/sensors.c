#include "record/source/gpu/sensors.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <unistd.h>

#include "common/perf/pmu.h"
#include "record/source/gpu/busy_counter.h"
#include "record/source/proc_text.h"

#define MAX_CHANNELS 8
/* The driver widens a 32-bit register only as it is read, and at 1 kW that wraps in 4 minutes. */
#define ENERGY_PERIOD_NS (60 * NS_PER_S)
#define AMD_MI300A 0x74a0

enum sensor_role {
	AS_READ,
	POWER,
	LIMIT,	 /* 0 if it is off */
	ENERGY,	 /* also gives `power`, which Intel's cards do not report */
	IDLE_MS, /* becomes a load */
};

struct sensor {
	enum sensor_role role;
	struct stream form; /* for its unit and scale */
	int fd, stream, power_stream;
	struct budget budget;
	int64_t due_ns;
	bool has_last;
	int64_t last, last_ns;
	struct gpu_load load;
};

struct sensors {
	struct source source;
	int power_state_fd;
	ARRAY(struct sensor) list;
};

static enum missing missing_from_errno(int cause)
{
	switch (cause) {
	/* amdgpu's answers while it is suspended or being reset */
	case EPERM:
	case EBUSY:
		return MISSING_ASLEEP;
	case ENODEV:
	case ENOENT:
		return MISSING_LOST;
	case EOPNOTSUPP:
	case EINVAL:
	case ENODATA:
		return MISSING_UNSUPPORTED;
	case EACCES:
		return MISSING_DENIED;
	default:
		return MISSING_FAILED;
	}
}

static enum missing read_sensor(const struct sensor *s, int64_t *value)
{
	char text[64], *end;

	if (text_read(s->fd, text, sizeof(text)) < 0)
		return missing_from_errno(errno);
	errno = 0;
	*value = strtoll(text, &end, 10);
	if (errno || end == text || end[strspn(end, " \t\r\n")])
		return MISSING_FAILED;
	if (s->role == LIMIT && !*value)
		return MISSING_UNSUPPORTED;
	/* Battlemage gives an energy of 0 when it cannot read it. */
	if ((s->role == ENERGY && *value <= 0) || (s->role == IDLE_MS && *value < 0) ||
	    !gpu_reading_is_possible(&s->form, *value))
		return MISSING_FAILED;
	return MISSING_NO;
}

static void put_power_from_energy(struct source *src, struct sensor *s, int64_t now_ns,
				  enum missing missing, int64_t microjoules)
{
	int64_t elapsed_ns = now_ns - s->last_ns;

	if (missing || (s->has_last && microjoules < s->last)) {
		source_put_missing(src, s->power_stream, now_ns,
				   missing ? missing : MISSING_FAILED);
	} else if (!s->has_last) {
		/* Marks where the next mean starts, unless that is the run's start. */
		if (s->last_ns >= 0)
			source_put_missing(src, s->power_stream, now_ns, MISSING_UNKNOWN);
	} else if (elapsed_ns < min_ns(src->period_ns / 2, 10 * NS_PER_MS)) {
		return;
	} else {
		source_put_value(src, s->power_stream, now_ns,
				 number_from_int(llround((double)(microjoules - s->last) /
							 seconds_from_ns(elapsed_ns))));
	}
	s->has_last = !missing;
	s->last = microjoules;
	s->last_ns = now_ns;
}

/* The counter may stand still while the card sleeps, but that is idle time too. */
static void advance_idle(struct sensor *s, int64_t now_ns, enum missing missing, int64_t idle_ms)
{
	int64_t elapsed_ns = s->last_ns < 0 ? 0 : now_ns - s->last_ns;

	if (missing && missing != MISSING_ASLEEP)
		return;
	gpu_load_add(&s->load,
		     !missing && s->has_last ? (double)(idle_ms - s->last) * NS_PER_MS
					     : (double)elapsed_ns,
		     elapsed_ns);
	s->has_last = !missing;
	s->last = idle_ms;
	s->last_ns = now_ns;
}

static void sensors_read(struct source *src, int64_t now_ns)
{
	struct sensors *all = (struct sensors *)src;
	bool is_asleep = gpu_is_asleep(all->power_state_fd);

	for (size_t i = 0; i < all->list.count; i++) {
		struct sensor *s = &all->list.items[i];
		int64_t value = 0, start_ns = clock_ns(CLOCK_MONOTONIC);

		if (now_ns < s->due_ns && !src->run->is_last_read)
			continue;

		enum missing missing = is_asleep ? MISSING_ASLEEP : read_sensor(s, &value);
		if (!is_asleep)
			budget_charge(&s->budget, clock_ns(CLOCK_MONOTONIC) - start_ns);
		/* Rounded down to the tick that this read belongs to. */
		s->due_ns = now_ns - now_ns % src->period_ns + s->budget.period_ns;
		/* A read may wait for the firmware, and a rate needs the true time. */
		if (s->role == ENERGY || s->role == IDLE_MS)
			now_ns = src->run->is_last_read ? now_ns : source_now_ns(src);
		if (s->role == ENERGY)
			put_power_from_energy(src, s, now_ns, missing, value);
		if (s->role == IDLE_MS)
			advance_idle(s, now_ns, missing, value);
		if (missing)
			source_put_missing(src, s->stream, now_ns, missing);
		else if (s->role == IDLE_MS)
			gpu_load_put(src, s->stream, now_ns, &s->load);
		else
			source_put_value(src, s->stream, now_ns, number_from_int(value));
	}
}

static void sensors_begin(struct source *src)
{
	struct sensors *all = (struct sensors *)src;

	for (size_t i = 0; i < all->list.count; i++) {
		all->list.items[i].has_last = false;
		all->list.items[i].last_ns = -1;
		all->list.items[i].due_ns = 0;
		all->list.items[i].load = (struct gpu_load){ 0 };
	}
}

static void sensors_close(struct source *src)
{
	AUTO_FREE struct sensors *all = (struct sensors *)src;

	for (size_t i = 0; i < all->list.count; i++)
		close(all->list.items[i].fd);
	if (all->power_state_fd >= 0)
		close(all->power_state_fd);
	free(all->list.items);
}

#define SCALED(name_, unit_, exp_) \
	.name = (name_), .unit = (unit_), .scale = { .digits = 1, .exp = (exp_) }
#define BYTES(name_) .name = (name_), .unit = "MiB", .scale = GPU_SCALE_MIB_PER_BYTE
#define JOULES SCALED("energy", "J", -6), .kind = KIND_COUNTER
#define PACKAGE_ONLY "of the chip's package, not the whole card"

/* Of the rows with one name, the first that works serves. */
static const struct row {
	struct stream stream;
	/*
	 * In the device's folder, or behind "hwmon/". With a label, the channel's number is sought.
	 */
	const char *file, *label;
	enum sensor_role role;
	enum offer offer;
} rows[] = {
	{ { SCALED("util", "%", 0) }, "gpu_busy_percent", NULL, AS_READ, OFFER_DEFAULT },
	{ { SCALED("power", "W", -6) }, "hwmon/power1_input", NULL, POWER, OFFER_DEFAULT },
	{ { SCALED("power", "W", -6), .kind = KIND_WINDOW_MEAN,
	    .caveat = "the firmware's average" },
	  "hwmon/power1_average",
	  NULL,
	  POWER,
	  OFFER_DEFAULT },
	{ { JOULES }, "hwmon/energy", "card", ENERGY, OFFER_DEFAULT },
	{ { JOULES, .caveat = PACKAGE_ONLY }, "hwmon/energy", "pkg", ENERGY, OFFER_DEFAULT },
	{ { JOULES }, "hwmon/energy1_input", NULL, ENERGY, OFFER_DEFAULT },
	{ { SCALED("clock", "MHz", -6) }, "hwmon/freq1_input", NULL, AS_READ, OFFER_DEFAULT },
	{ { SCALED("mem_clock", "MHz", -6) }, "hwmon/freq2_input", NULL, AS_READ, OFFER_DEFAULT },
	{ { SCALED("mem_util", "%", 0) }, "mem_busy_percent", NULL, AS_READ, OFFER_DEFAULT },
	{ { BYTES("mem_used") }, "mem_info_vram_used", NULL, AS_READ, OFFER_DEFAULT },
	{ { BYTES("mem_host") }, "mem_info_gtt_used", NULL, AS_READ, OFFER_DEFAULT },
	{ { SCALED("temp", "C", -3) }, "hwmon/temp", "pkg", AS_READ, OFFER_DEFAULT },
	{ { SCALED("temp", "C", -3) }, "hwmon/temp1_input", NULL, AS_READ, OFFER_DEFAULT },
	{ { SCALED("temp", "C", -3), .caveat = "at the junction" },
	  "hwmon/temp",
	  "junction",
	  AS_READ,
	  OFFER_DEFAULT },
	{ { SCALED("junction_temp", "C", -3) }, "hwmon/temp", "junction", AS_READ, OFFER_DEFAULT },
	{ { SCALED("mem_temp", "C", -3) }, "hwmon/temp", "mem", AS_READ, OFFER_DEFAULT },
	{ { SCALED("mem_temp", "C", -3) }, "hwmon/temp", "vram", AS_READ, OFFER_DEFAULT },
	{ { SCALED("video_util", "%", 0) }, "vcn_busy_percent", NULL, AS_READ, OFFER_ON_REQUEST },
	{ { SCALED("power_average", "W", -6), .kind = KIND_WINDOW_MEAN },
	  "hwmon/power1_average",
	  NULL,
	  POWER,
	  OFFER_ON_REQUEST },
	/* Intel's sustained limit. Its power1_cap is that for bursts; amdgpu has no other. */
	{ { SCALED("power_limit", "W", -6) }, "hwmon/power1_max", NULL, LIMIT, OFFER_ON_REQUEST },
	{ { SCALED("power_limit", "W", -6) }, "hwmon/power1_cap", NULL, LIMIT, OFFER_ON_REQUEST },
	{ { SCALED("power_limit", "W", -6), .caveat = PACKAGE_ONLY },
	  "hwmon/power2_max",
	  NULL,
	  LIMIT,
	  OFFER_ON_REQUEST },
	{ { BYTES("mem_total") }, "mem_info_vram_total", NULL, AS_READ, OFFER_ON_REQUEST },
	{ { SCALED("voltage", "V", -3) }, "hwmon/in0_input", NULL, AS_READ, OFFER_ON_REQUEST },
	{ { SCALED("voltage", "V", -3) }, "hwmon/in", "pkg", AS_READ, OFFER_ON_REQUEST },
	{ { SCALED("fan1", "RPM", 0) }, "hwmon/fan1_input", NULL, AS_READ, OFFER_ON_REQUEST },
	{ { SCALED("fan2", "RPM", 0) }, "hwmon/fan2_input", NULL, AS_READ, OFFER_ON_REQUEST },
	{ { SCALED("fan3", "RPM", 0) }, "hwmon/fan3_input", NULL, AS_READ, OFFER_ON_REQUEST },
};

struct sensor_opening {
	struct sensors *all;
	struct setup *setup;
	const struct gpu *gpu;
	struct pmu_outcome *pmu;
	char hwmon[PATH_MAX / 2];
	bool is_asleep, is_apu;
	int unanswered;
};

struct sensor_trial {
	struct sensor sensor;
	enum missing missing;
	int64_t cost_ns;
};

/* A first read is often slower than the rest. */
static void try_sensor(void *trial)
{
	struct sensor_trial *t = trial;

	for (int i = 0; i < 2; i++) {
		int64_t value, start_ns = clock_ns(CLOCK_MONOTONIC);

		t->missing = read_sensor(&t->sensor, &value);
		t->cost_ns = min_ns(t->cost_ns, clock_ns(CLOCK_MONOTONIC) - start_ns);
	}
}

/*
 * A sleeping card cannot be tested, so its sensor is assumed to work, as is one whose failure may
 * pass. The file of one that does not work is closed, unless a read of it is stuck.
 */
static bool works(struct sensor_opening *o, const struct sensor *s, const char *name,
		  int64_t *cost_ns)
{
	struct sensor_trial t = { .sensor = *s, .cost_ns = INT64_MAX };

	if (o->is_asleep)
		return true;
	if (!gpu_try(o->setup, o->gpu, name, &o->unanswered, try_sensor, &t, sizeof(t))) {
		gpu_unavailable(o->setup, o->gpu, name, GPU_NO_ANSWER);
		return false;
	}
	*cost_ns = t.cost_ns;
	if (t.missing != MISSING_UNSUPPORTED && !(s->role == ENERGY && t.missing == MISSING_FAILED))
		return true;
	close(s->fd);
	return false;
}

static void offer(struct sensor_opening *o, struct stream stream, enum sensor_role role,
		  enum offer how, const char *path)
{
	struct sensor s = { .role = role,
			    .form = { .name = "", .unit = stream.unit, .scale = stream.scale },
			    .power_stream = STREAM_UNWANTED };
	int64_t cost_ns = 0;
	struct source *src = &o->all->source;

	if (names_find(&o->pmu->taken, stream.name) != NAMES_NONE ||
	    !(gpu_may_want(o->setup, o->gpu, stream.name) ||
	      (role == ENERGY && gpu_may_want(o->setup, o->gpu, "power"))))
		return;
	s.fd = openat(o->setup->root_fd, path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	if (s.fd < 0) {
		if (errno != ENOENT)
			gpu_unavailable(o->setup, o->gpu, stream.name,
					"cannot open %s/%s: %s; run as root, or make it readable",
					o->setup->root, path, strerror(errno));
		return;
	}
	if (!works(o, &s, stream.name, &cost_ns))
		return;
	if (role == POWER && o->is_apu)
		stream.caveat = "includes the CPU";
	if (role == ENERGY && o->pmu->keeps_awake)
		stream.caveat = stream.caveat ? PACKAGE_ONLY "; " XE_AWAKE_CAVEAT : XE_AWAKE_CAVEAT;
	s.stream = gpu_add_stream(src, o->gpu, stream, how);
	names_add(&o->pmu->taken, stream.name);
	if (role == ENERGY && names_find(&o->pmu->taken, "power") == NAMES_NONE)
		s.power_stream = gpu_add_stream(src, o->gpu,
						(struct stream){ SCALED("power", "W", -6),
								 .kind = KIND_WINDOW_MEAN,
								 .caveat = stream.caveat },
						how);
	if (s.stream == STREAM_UNWANTED && s.power_stream == STREAM_UNWANTED) {
		close(s.fd);
		return;
	}
	s.budget = (struct budget){ .interval_ns = src->period_ns,
				    .longest_ns = role == ENERGY ? ENERGY_PERIOD_NS : 0 };
	budget_open(&s.budget, src, s.stream == STREAM_UNWANTED ? s.power_stream : s.stream,
		    cost_ns);
	*ARRAY_ADD(o->all->list) = s;
}

/* The number of the channel, such as temp2, that has the label; or -1. */
static int find_channel(const struct sensor_opening *o, const char *type, const char *label)
{
	char text[GPU_NAME_SIZE];

	for (int number = 0; number < MAX_CHANNELS; number++)
		if (perf_read_text(o->setup->root_fd, text, sizeof(text), "%s/%s%d_label", o->hwmon,
				   type, number) &&
		    strcspn(text, "\r\n") == strlen(label) && !strncmp(text, label, strlen(label)))
			return number;
	return -1;
}

static void offer_row(struct sensor_opening *o, const struct row *row)
{
	const char *in_hwmon = strchr(row->file, '/');
	char path[PATH_MAX];
	int channel;

	/* Some cards' own energy is always 0, and a sleeping card cannot be tried. */
	if (row->label && !strcmp(row->label, "card") && o->is_asleep &&
	    find_channel(o, "energy", "pkg") >= 0)
		return;
	if (!in_hwmon)
		snprintf(path, sizeof(path), "%s/%s", o->gpu->folder, row->file);
	else if (*o->hwmon && !row->label)
		snprintf(path, sizeof(path), "%s%s", o->hwmon, in_hwmon);
	else if (*o->hwmon && (channel = find_channel(o, in_hwmon + 1, row->label)) >= 0)
		snprintf(path, sizeof(path), "%s%s%d_input", o->hwmon, in_hwmon, channel);
	else
		return;
	offer(o, row->stream, row->role, row->offer, path);
}

/* `files` are those of the actual and the requested frequency, and of the idle time. */
static void offer_gt(struct sensor_opening *o, unsigned gt, const char *folder,
		     const char *const files[3])
{
	static const char *const names[] = { "clock", "clock_requested", "rc6" };

	for (size_t i = 0; i < COUNT_OF(names); i++) {
		char name[GPU_NAME_SIZE], path[PATH_MAX];
		struct stream mhz = { .name = name,
				      .unit = "MHz",
				      .caveat = i ? NULL : "idle time counts as 0 MHz" };
		bool is_idle = i == 2;

		gpu_name_in_gt(name, gt, names[i]);
		snprintf(path, sizeof(path), "%s/%s", folder, files[i]);
		offer(o,
		      is_idle ? gpu_load_stream(name, o->pmu->keeps_awake ? XE_AWAKE_CAVEAT : NULL)
			      : mhz,
		      is_idle ? IDLE_MS : AS_READ, OFFER_DEFAULT, path);
	}
}

static void offer_intel_gts(struct sensor_opening *o)
{
	static const char *const i915[] = { "rps_act_freq_mhz", "rps_cur_freq_mhz",
					    "rc6_residency_ms" };
	static const char *const old_i915[] = { "gt_act_freq_mhz", "gt_cur_freq_mhz",
						"power/rc6_residency_ms" };
	static const char *const xe[] = { "freq0/act_freq", "freq0/cur_freq",
					  "gtidle/idle_residency_ms" };
	char folder[PATH_MAX / 2];

	for (unsigned gt = 0; gt < GPU_MAX_GTS && gpu_driver_is(o->gpu, "i915"); gt++) {
		snprintf(folder, sizeof(folder), GPU_DRM_FOLDER "/%s/gt/gt%u", o->gpu->card, gt);
		offer_gt(o, gt, folder, i915);
		snprintf(folder, sizeof(folder), GPU_DRM_FOLDER "/%s", o->gpu->card);
		if (!gt)
			offer_gt(o, gt, folder, old_i915);
	}
	for (unsigned gt = 0; gt < GPU_MAX_GTS && gpu_driver_is(o->gpu, "xe"); gt++) {
		for (unsigned tile = 0; tile <= gt; tile++) {
			snprintf(folder, sizeof(folder), "%s/tile%u/gt%u", o->gpu->folder, tile,
				 gt);
			offer_gt(o, gt, folder, xe);
		}
	}
}

/* i915 may have further ones, for single tiles. */
static void find_hwmon(struct sensor_opening *o)
{
	int root_fd = o->setup->root_fd;
	struct names found = gpu_list_folder(root_fd, "hwmon*", "%s/hwmon", o->gpu->folder);
	char name[GPU_NAME_SIZE];

	for (size_t i = 0; i < found.count && !*o->hwmon; i++)
		if (!perf_read_text(root_fd, name, sizeof(name), "%s/hwmon/%s/name", o->gpu->folder,
				    found.items[i].text) ||
		    !strstr(name, "_gt"))
			snprintf(o->hwmon, sizeof(o->hwmon), "%s/hwmon/%s", o->gpu->folder,
				 found.items[i].text);
	names_clear(&found);
}

void gpu_sensors_open(struct setup *setup, const struct gpu *gpu, struct pmu_outcome *pmu)
{
	static const struct source_ops ops = { .name = "gpu-sysfs",
					       .begin = sensors_begin,
					       .read = sensors_read,
					       .close = sensors_close };
	struct sensors *all = xcalloc(1, sizeof(*all));
	struct sensor_opening o = { .all = all, .setup = setup, .gpu = gpu, .pmu = pmu };

	setup_add_source(setup, &all->source, &ops);
	if (gpu->vendor == GPU_VENDOR_INTEL)
		all->source.period_ns = min_ns(all->source.period_ns, ENERGY_PERIOD_NS);
	all->power_state_fd = gpu_open_power_state(gpu, setup->root_fd);
	o.is_asleep = gpu_is_asleep(all->power_state_fd);
	find_hwmon(&o);
	/* Only an APU has a northbridge's voltage, and of those only the MI300A lacks it. */
	o.is_apu = (*o.hwmon && find_channel(&o, "in", "vddnb") >= 0) ||
		   (gpu->vendor == GPU_VENDOR_AMD && gpu->product == AMD_MI300A);
	for (size_t i = 0; i < COUNT_OF(rows); i++)
		offer_row(&o, &rows[i]);
	offer_intel_gts(&o);
	all->source.has_thread = all->list.count;
}
