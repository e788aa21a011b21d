/* The machine's GPUs: which there are, in what order, and what their sources share. */
#pragma once

#include "common/base/intern.h"
#include "record/source/core/source_api.h"

#define GPU_VENDOR_AMD 0x1002
#define GPU_VENDOR_INTEL 0x8086
#define GPU_VENDOR_NVIDIA 0x10de

#define GPU_DRM_FOLDER "sys/class/drm"
#define GPU_TRIAL_DEADLINE_NS NS_PER_S
#define GPU_NO_ANSWER "the driver does not answer; see `dmesg`"
#define GPU_MAX_GTS 4
#define GPU_NAME_SIZE 64
#define GPU_TEXT_SIZE 96
#define GPU_PATH_SIZE 320
#define GPU_SCALE_MIB_PER_BYTE                       \
	{                                            \
		.digits = 95367431640625, .exp = -20 \
	}

/* Holds no resources, so a source keeps a copy. An unknown text is "". */
struct gpu {
	unsigned number; /* the N of gpuN */
	unsigned vendor, product, vendor_index;
	char address[GPU_NAME_SIZE]; /* PCI, as in 0000:03:00.0 */
	char driver[GPU_NAME_SIZE], driver_version[GPU_TEXT_SIZE];
	char model[GPU_TEXT_SIZE], uuid[GPU_TEXT_SIZE];
	char card[GPU_NAME_SIZE], render_node[GPU_NAME_SIZE]; /* as in /dev/dri */
	char folder[GPU_PATH_SIZE];			      /* the device's, under the root */
	struct nvml_device *nvml;			      /* its handle, if NVML gave one */
};

struct gpu_list {
	ARRAY(struct gpu) gpus;
};

/* Adds what sysfs shows, without waking anything. */
void gpu_list_scan(struct gpu_list *list, int root_fd);
/* The GPU at that address, which is added if it is new. */
struct gpu *gpu_list_at(struct gpu_list *list, const char *address);
/* Sorts by PCI address, with other devices last, and numbers them. */
void gpu_list_number(struct gpu_list *list);
/* Looks the model up in the system's pci.ids, unless the driver has named it. */
void gpu_name_model(struct gpu *gpu);

static inline bool gpu_driver_is(const struct gpu *gpu, const char *driver)
{
	return !strcmp(gpu->driver, driver);
}

/* A descriptor for gpu_is_asleep(), or -1, which that accepts. */
int gpu_open_power_state(const struct gpu *gpu, int root_fd);
bool gpu_is_asleep(int power_state_fd);

/* Adds the stream, with "gpuN." before its name, and "proc." before that if it is a process's. */
int gpu_add_stream(struct source *src, const struct gpu *gpu, struct stream stream,
		   enum offer offer);

/* These take a name, or the start of one or a glob, less its "gpuN.". */
bool gpu_may_want(const struct setup *setup, const struct gpu *gpu, const char *name);
bool gpu_may_be_named(const struct setup *setup, const struct gpu *gpu, const char *name);
void gpu_unavailable(struct setup *setup, const struct gpu *gpu, const char *name, const char *fmt,
		     ...) PRINTF_LIKE(4);
/* An Intel GPU's first GT has the plain name, and a further one "gt1." before it. */
void gpu_name_in_gt(char full[GPU_NAME_SIZE], unsigned gt, const char *name);
/* The least multiple of the source's period that is no shorter than `least_ns`. */
int64_t gpu_period_ns(const struct source *src, int64_t least_ns);

/*
 * How long before a poll the middle of the time lies that its value tells of, on average. The
 * sensor has a new value each step_ns, which is a mean over the window_ns before.
 */
static inline int64_t gpu_sensor_lag_ns(int64_t step_ns, int64_t window_ns)
{
	return (step_ns + window_ns) / 2;
}

/*
 * As call_with_deadline(), for the trial of the GPU's stream `name`. If it gives up, it warns and
 * counts that in *unanswered. Once the GPU seems to have hung, it gives up without trying.
 */
bool gpu_try(struct setup *setup, const struct gpu *gpu, const char *name, int *unanswered,
	     void (*call)(void *data), void *data, size_t size);

/*
 * Whether a GPU could have that reading of the stream. Firmware that has no value answers with all
 * ones, of 16 or 32 bits.
 */
bool gpu_reading_is_possible(const struct stream *stream, int64_t value);

/* The entries of a folder that match a glob, in natural order. Free them with names_clear(). */
struct names gpu_list_folder(int dir_fd, const char *glob, const char *path_fmt, ...)
	PRINTF_LIKE(3);
