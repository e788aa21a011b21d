#include "record/source/gpu/device.h"

#include <dirent.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <limits.h>
#include <stdio.h>
#include <unistd.h>

#include "common/perf/pmu.h"
#include "record/source/core/deadline.h"
#include "record/source/proc_text.h"

#define PCI_FOLDER "sys/bus/pci/devices"
#define PCI_CLASS_DISPLAY 3
/* If this many of a GPU's sensors do not answer, it has hung. */
#define MAX_UNANSWERED 2

struct names gpu_list_folder(int dir_fd, const char *glob, const char *path_fmt, ...)
{
	struct names found = { 0 };
	struct dirent **entries = NULL;
	char path[PATH_MAX];
	va_list args;

	va_start(args, path_fmt);
	vsnprintf(path, sizeof(path), path_fmt, args);
	va_end(args);

	int count = scandirat(dir_fd, path, &entries, NULL, versionsort);
	for (int i = 0; i < count; i++) {
		if (!fnmatch(glob, entries[i]->d_name, FNM_PERIOD | FNM_EXTMATCH))
			names_add(&found, entries[i]->d_name);
		free(entries[i]);
	}
	free(entries);
	return found;
}

/* Copies the value of a line "KEY=value", or "". */
static void uevent_value(const char *text, const char *key, char value[GPU_NAME_SIZE])
{
	size_t size = strlen(key);

	*value = '\0';
	for (const char *line = text; *line; line += *line == '\n') {
		if (!strncmp(line, key, size) && line[size] == '=')
			snprintf(value, GPU_NAME_SIZE, "%.*s",
				 (int)strcspn(line + size + 1, "\r\n"), line + size + 1);
		line += strcspn(line, "\n");
	}
}

/* Fills in what gpu->folder says. Returns the device's PCI base class, or 0. */
static unsigned long read_identity(struct gpu *gpu, int root_fd)
{
	char text[2048], value[GPU_NAME_SIZE], *rest;

	if (!perf_read_text(root_fd, text, sizeof(text), "%s/uevent", gpu->folder))
		return 0;
	uevent_value(text, "DRIVER", gpu->driver);
	uevent_value(text, "PCI_SLOT_NAME", gpu->address);
	uevent_value(text, "PCI_ID", value);
	gpu->vendor = strtoul(value, &rest, 16);
	gpu->product = *rest == ':' ? strtoul(rest + 1, NULL, 16) : 0;
	uevent_value(text, "PCI_CLASS", value);
	return strtoul(value, NULL, 16) >> 16;
}

/* A server's BMC and a firmware framebuffer have no render node. Virtual adapters may have one. */
static bool does_gpu_work(const struct gpu *gpu)
{
	if (!fnmatch("@(i915|xe|amdgpu|radeon|nouveau|nvidia)", gpu->driver, FNM_EXTMATCH))
		return true;
	return *gpu->render_node && *gpu->driver &&
	       fnmatch("@(virtio*|vmwgfx|vgem|faux_driver|evdi)", gpu->driver, FNM_EXTMATCH);
}

struct gpu *gpu_list_at(struct gpu_list *list, const char *address)
{
	for (size_t i = 0; *address && i < list->gpus.count; i++)
		if (!strcmp(list->gpus.items[i].address, address))
			return &list->gpus.items[i];

	struct gpu *gpu = ARRAY_ADD(list->gpus);
	*gpu = (struct gpu){ 0 };
	snprintf(gpu->address, sizeof(gpu->address), "%s", address);
	return gpu;
}

static void read_optional(int root_fd, const struct gpu *gpu, const char *file,
			  char text[GPU_TEXT_SIZE])
{
	if (!perf_read_text(root_fd, text, GPU_TEXT_SIZE, "%s/%s", gpu->folder, file))
		*text = '\0';
}

static void add_card(struct gpu_list *list, int root_fd, const char *card)
{
	struct gpu gpu = { 0 };

	snprintf(gpu.card, sizeof(gpu.card), "%s", card);
	snprintf(gpu.folder, sizeof(gpu.folder), GPU_DRM_FOLDER "/%s/device", card);
	read_identity(&gpu, root_fd);

	struct names nodes = gpu_list_folder(root_fd, "renderD*", "%s/drm", gpu.folder);
	if (nodes.count)
		snprintf(gpu.render_node, sizeof(gpu.render_node), "%s", nodes.items[0].text);
	names_clear(&nodes);
	if (!does_gpu_work(&gpu))
		return;
	if (gpu_driver_is(&gpu, "amdgpu")) {
		read_optional(root_fd, &gpu, "product_name", gpu.model);
		read_optional(root_fd, &gpu, "unique_id", gpu.uuid);
	}
	*gpu_list_at(list, gpu.address) = gpu;
}

/* NVIDIA's driver has no DRM card unless nvidia-drm is loaded, and it may not be loaded at all. */
static void add_if_nvidia(struct gpu_list *list, int root_fd, const char *address)
{
	struct gpu gpu = { 0 };
	char vendor[16];

	/* This file is the cheaper to read, and a server has hundreds of devices. */
	if (perf_read_text(root_fd, vendor, sizeof(vendor), PCI_FOLDER "/%s/vendor", address) &&
	    strtoul(vendor, NULL, 16) != GPU_VENDOR_NVIDIA)
		return;
	snprintf(gpu.folder, sizeof(gpu.folder), PCI_FOLDER "/%s", address);
	if (read_identity(&gpu, root_fd) != PCI_CLASS_DISPLAY || gpu.vendor != GPU_VENDOR_NVIDIA ||
	    (*gpu.driver && !gpu_driver_is(&gpu, "nvidia")))
		return;

	struct gpu *place = gpu_list_at(list, gpu.address);
	if (!*place->card)
		*place = gpu;
}

void gpu_list_scan(struct gpu_list *list, int root_fd)
{
	struct names cards = gpu_list_folder(root_fd, "card+([0-9])", GPU_DRM_FOLDER);
	struct names devices = gpu_list_folder(root_fd, "*", PCI_FOLDER);

	for (size_t i = 0; i < cards.count; i++)
		add_card(list, root_fd, cards.items[i].text);
	for (size_t i = 0; i < devices.count; i++)
		add_if_nvidia(list, root_fd, devices.items[i].text);
	names_clear(&cards);
	names_clear(&devices);
}

static int compare_places(const void *left, const void *right)
{
	const struct gpu *a = left, *b = right;
	size_t a_size = strlen(a->address), b_size = strlen(b->address);

	if (!a_size && !b_size)
		return a->nvml && b->nvml ? (int)a->vendor_index - (int)b->vendor_index
					  : strverscmp(a->card, b->card);
	if (!a_size || !b_size)
		return a_size ? -1 : 1;
	/* Only the domain, which comes first, varies in width. */
	if (a_size != b_size)
		return a_size < b_size ? -1 : 1;
	return strcmp(a->address, b->address);
}

void gpu_list_number(struct gpu_list *list)
{
	struct gpu *gpus = list->gpus.items;

	if (list->gpus.count)
		qsort(gpus, list->gpus.count, sizeof(*gpus), compare_places);
	for (size_t i = 0; i < list->gpus.count; i++) {
		gpus[i].number = i;
		for (size_t j = 0; j < i && !gpus[i].nvml; j++)
			gpus[i].vendor_index += gpus[j].vendor == gpus[i].vendor;
	}
}

/* The file has a line "VVVV  vendor", and under it one "\tDDDD  model" for each product. */
static void find_model(struct gpu *gpu, FILE *ids)
{
	char line[512], vendor[16], product[16];
	bool in_vendor = false;

	snprintf(vendor, sizeof(vendor), "%04x  ", gpu->vendor);
	snprintf(product, sizeof(product), "\t%04x  ", gpu->product);
	while (fgets(line, sizeof(line), ids)) {
		if (!strchr("\t#\n", *line)) {
			in_vendor = !strncmp(line, vendor, strlen(vendor));
		} else if (in_vendor && !strncmp(line, product, strlen(product))) {
			const char *name = line + strlen(product);

			snprintf(gpu->model, sizeof(gpu->model), "%.*s", (int)strcspn(name, "\n"),
				 name);
			return;
		}
	}
}

void gpu_name_model(struct gpu *gpu)
{
	static const char *const places[] = { "/usr/share/misc/pci.ids",
					      "/usr/share/hwdata/pci.ids" };

	for (size_t i = 0; i < COUNT_OF(places) && gpu->vendor && !*gpu->model; i++) {
		FILE *ids = fopen(places[i], "re");

		if (ids) {
			find_model(gpu, ids);
			fclose(ids);
		}
	}
	if (*gpu->model)
		return;
	if (!gpu->vendor) {
		snprintf(gpu->model, sizeof(gpu->model), "%s", gpu->driver);
		return;
	}
	snprintf(gpu->model, sizeof(gpu->model), "%s %04x:%04x",
		 gpu->vendor == GPU_VENDOR_AMD	    ? "AMD"
		 : gpu->vendor == GPU_VENDOR_INTEL  ? "Intel"
		 : gpu->vendor == GPU_VENDOR_NVIDIA ? "NVIDIA"
						    : "PCI",
		 gpu->vendor, gpu->product);
}

int gpu_open_power_state(const struct gpu *gpu, int root_fd)
{
	char path[PATH_MAX];

	snprintf(path, sizeof(path), "%s/power/runtime_status", gpu->folder);
	return *gpu->folder ? openat(root_fd, path, O_RDONLY | O_CLOEXEC) : -1;
}

bool gpu_is_asleep(int power_state_fd)
{
	char text[32];

	/* "suspended" or "suspending"; a read would wait for one that is resuming. */
	return power_state_fd >= 0 && text_read(power_state_fd, text, sizeof(text)) > 0 &&
	       (!strncmp(text, "suspend", 7) || !strncmp(text, "resuming", 8));
}

int gpu_add_stream(struct source *src, const struct gpu *gpu, struct stream stream,
		   enum offer offer)
{
	char name[2 * GPU_NAME_SIZE];

	snprintf(name, sizeof(name), "%sgpu%u.%s", stream.flags & STREAM_OF_PROCESS ? "proc." : "",
		 gpu->number, stream.name);
	stream.name = name;
	return source_add_stream(src, &stream, offer);
}

bool gpu_may_want(const struct setup *setup, const struct gpu *gpu, const char *name)
{
	char full[2 * GPU_NAME_SIZE];

	snprintf(full, sizeof(full), "gpu%u.%s", gpu->number, name);
	return setup_may_want(setup, full);
}

bool gpu_may_be_named(const struct setup *setup, const struct gpu *gpu, const char *name)
{
	AUTO_FREE char *full = xasprintf("gpu%u.%s", gpu->number, name);

	return setup_may_be_named(setup, full);
}

void gpu_unavailable(struct setup *setup, const struct gpu *gpu, const char *name, const char *fmt,
		     ...)
{
	char full[2 * GPU_NAME_SIZE];

	AUTO_FREE char *reason = FORMAT_ARGUMENTS(fmt);
	snprintf(full, sizeof(full), "gpu%u.%s", gpu->number, name);
	setup_unavailable(setup, full, "%s", reason);
}

void gpu_name_in_gt(char full[GPU_NAME_SIZE], unsigned gt, const char *name)
{
	if (gt)
		snprintf(full, GPU_NAME_SIZE, "gt%u.%s", gt, name);
	else
		snprintf(full, GPU_NAME_SIZE, "%s", name);
}

bool gpu_try(struct setup *setup, const struct gpu *gpu, const char *name, int *unanswered,
	     void (*call)(void *data), void *data, size_t size)
{
	if (*unanswered >= MAX_UNANSWERED)
		return false;
	if (call_with_deadline(call, data, size, GPU_TRIAL_DEADLINE_NS))
		return true;
	++*unanswered;
	setup_warn(setup, "gpu%u.%s is not recorded%s: " GPU_NO_ANSWER, gpu->number, name,
		   *unanswered == MAX_UNANSWERED ? ", nor are its further sensors" : "");
	return false;
}

bool gpu_reading_is_possible(const struct stream *stream, int64_t value)
{
	static const struct {
		const char *unit;
		double least, most;
	} ranges[] = { { "%", 0, 100 },	    { "W", 0, 4000 },	 { "C", -100, 250 }, { "V", 0, 50 },
		       { "MHz", 0, 20000 }, { "RPM", 0, 60000 }, { "MiB", 0, 1e9 } };
	double scaled =
		(double)value * (stream->scale.digits ? number_to_double(stream->scale) : 1);

	/* NVML gives a fan's speed as a share of a limit that it may pass. */
	if (!strcmp(stream->name, "fan"))
		scaled /= 2;
	for (size_t i = 0; i < COUNT_OF(ranges) && stream->unit; i++)
		if (!strcmp(stream->unit, ranges[i].unit))
			return scaled >= ranges[i].least && scaled <= ranges[i].most;
	return true;
}

int64_t gpu_period_ns(const struct source *src, int64_t least_ns)
{
	return round_up_ns(least_ns, src->period_ns);
}
