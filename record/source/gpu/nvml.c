#include "record/source/gpu/nvml.h"

#include <dlfcn.h>
#include <math.h>
#include <stdio.h>
#include <unistd.h>

#include "record/source/core/deadline.h"

/* Without persistence mode, the driver brings each GPU up as NVML starts, and down as it ends. */
#define START_DEADLINE_NS (2 * NS_PER_S)
#define START_DEADLINE_PER_GPU_NS (4 * NS_PER_S)
#define SHUTDOWN_DEADLINE_NS (2 * NS_PER_S)

const char *nvml_explain(int status)
{
	switch (status) {
	case NV_NOT_SUPPORTED:
	case NV_INVALID_ARGUMENT:
		return "this GPU does not report it";
	case NV_FUNCTION_NOT_FOUND:
	case NV_WRONG_STRUCT_VERSION:
		return "this NVIDIA driver is too old for it; install a newer one";
	case NV_NO_PERMISSION:
		return "NVML denies permission; join the group that owns /dev/nvidiactl "
		       "(`sudo usermod -aG video $USER`, and log in again), or run as root";
	case NV_BLOCKED_BY_SYSTEM:
		return "this job or container may not use the GPU; start it with `--gpus all` "
		       "(Docker) or `--gres gpu:N` (Slurm)";
	case NV_DRIVER_NOT_LOADED:
		return "NVIDIA's kernel driver is not loaded; run `sudo modprobe nvidia`";
	case NV_VERSION_MISMATCH:
		return NV_LIBRARY " and the loaded kernel driver differ in version, as after an "
				  "upgrade; reboot, or reload the nvidia modules";
	case NV_TIMEOUT:
		return GPU_NO_ANSWER;
	case NV_GPU_IS_LOST:
		return "the GPU has fallen off the bus; see `dmesg`, and reboot";
	case NV_RESET_REQUIRED:
		return "the GPU needs a reset; run `sudo nvidia-smi --gpu-reset`";
	default:
		return "NVML fails; see what `nvidia-smi` and `dmesg` say";
	}
}

enum missing nvml_missing(int status)
{
	switch (status) {
	case NV_OK:
		return MISSING_NO;
	case NV_NOT_SUPPORTED:
	case NV_INVALID_ARGUMENT:
	case NV_FUNCTION_NOT_FOUND:
	case NV_WRONG_STRUCT_VERSION:
		return MISSING_UNSUPPORTED;
	case NV_NO_PERMISSION:
	case NV_BLOCKED_BY_SYSTEM:
		return MISSING_DENIED;
	case NV_GPU_IS_LOST:
	case NV_RESET_REQUIRED:
	case NV_DRIVER_NOT_LOADED:
	case NV_UNINITIALIZED:
		return MISSING_LOST;
	case NV_NO_DATA:
		return MISSING_UNKNOWN;
	default:
		return MISSING_FAILED;
	}
}

int nvml_value(int type, union nv_value got, int64_t *value)
{
	switch (type) {
	case NV_DOUBLE:
		*value = llround(got.as_double);
		return isfinite(got.as_double) ? NV_OK : NV_NO_DATA;
	case NV_UINT32:
		*value = got.as_uint32;
		return NV_OK;
	case NV_ULONG:
		*value = (int64_t)got.as_ulong;
		return NV_OK;
	case NV_UINT64:
	case NV_INT64:
		*value = got.as_int64;
		return NV_OK;
	case NV_INT32:
		*value = got.as_int32;
		return NV_OK;
	case NV_UINT16:
		*value = got.as_uint16;
		return NV_OK;
	default:
		return NV_UNKNOWN;
	}
}

int nvml_field(const struct nvml *nv, struct nvml_device *device, int id, int64_t *value)
{
	struct nv_field field = { .id = id };
	int status = NVML_CALL(nv, fields, device, 1, &field);

	if (status || field.status)
		return status ? status : field.status;
	return nvml_value(field.type, field.value, value);
}

static struct nvml *load(struct error *problem)
{
	void *library = dlopen(NV_LIBRARY, RTLD_LAZY | RTLD_LOCAL);

	if (!library) {
		error_set(problem, STATUS_FAILED,
			  "cannot load NVML (%s); install the NVIDIA driver's libnvidia-ml, or "
			  "start the container with `--gpus all`",
			  dlerror());
		return NULL;
	}

	struct nvml *nv = xcalloc(1, sizeof(*nv));
	nv->library = library;
	pthread_mutex_init(&nv->lock, NULL);
#define NV_LOOK_UP(name, symbol, parameters) \
	nv->name = (__typeof__(nv->name))dlsym(library, #symbol);
	NV_FUNCTIONS(NV_LOOK_UP)
#undef NV_LOOK_UP
	return nv;
}

static int initialize(struct nvml *nv)
{
	pthread_mutex_lock(&nv->lock);
	if (!nv->tried_init)
		nv->init_status = nv->init ? nv->init() : NV_FUNCTION_NOT_FOUND;
	nv->tried_init = true;
	pthread_mutex_unlock(&nv->lock);
	return nv->init_status;
}

int nvml_attach(struct nvml *nv, const char *address, struct nvml_device **device)
{
	int status = initialize(nv);

	return status ? status : NVML_CALL(nv, by_address, address, device);
}

static void shut_down(void *function)
{
	int (*const *shutdown)(void) = function;

	(*shutdown)();
}

/* The library stays loaded: it may have threads of its own. */
void nvml_close(struct nvml *nv)
{
	if (!nv || nv->is_stuck)
		return;
	if (nv->tried_init && nv->init_status == NV_OK && nv->shutdown)
		call_with_deadline(shut_down, &nv->shutdown, sizeof(nv->shutdown),
				   SHUTDOWN_DEADLINE_NS);
	pthread_mutex_destroy(&nv->lock);
	free(nv);
}

static bool all_are_asleep(const struct gpu_list *list, int root_fd)
{
	size_t count = 0, asleep = 0;

	for (size_t i = 0; i < list->gpus.count; i++) {
		if (!gpu_driver_is(&list->gpus.items[i], "nvidia"))
			continue;

		int fd = gpu_open_power_state(&list->gpus.items[i], root_fd);
		count++;
		asleep += gpu_is_asleep(fd);
		if (fd >= 0)
			close(fd);
	}
	return count && asleep == count;
}

static void end_text(char text[GPU_TEXT_SIZE], int status)
{
	text[status == NV_OK ? GPU_TEXT_SIZE - 1 : 0] = '\0';
}

static void add_gpu(struct nvml *nv, struct gpu_list *list, unsigned index,
		    struct nvml_device *device)
{
	char address[GPU_NAME_SIZE] = "";
	struct nv_pci pci = { 0 };

	if (NVML_CALL(nv, pci, device, &pci) == NV_OK) {
		const char *dot = memchr(pci.bus_id, '.', sizeof(pci.bus_id) - 1);

		snprintf(address, sizeof(address), "%04x:%02x:%02x.%c", pci.domain, pci.bus,
			 pci.device, dot ? dot[1] : '0');
	}

	struct gpu *gpu = gpu_list_at(list, address);
	gpu->nvml = device;
	gpu->vendor = GPU_VENDOR_NVIDIA;
	gpu->product = pci.product_and_vendor >> 16;
	gpu->vendor_index = index;
	snprintf(gpu->driver, sizeof(gpu->driver), "nvidia");
	end_text(gpu->model, NVML_CALL(nv, name, device, gpu->model, GPU_TEXT_SIZE));
	end_text(gpu->uuid, NVML_CALL(nv, uuid, device, gpu->uuid, GPU_TEXT_SIZE));
	end_text(gpu->driver_version,
		 NVML_CALL(nv, driver_version, gpu->driver_version, GPU_TEXT_SIZE));
}

/* In a container or batch job, sysfs lists all of the host's GPUs, not only the job's own. */
static void drop_hidden(struct gpu_list *list)
{
	size_t kept = 0;

	for (size_t i = 0; i < list->gpus.count; i++)
		if (list->gpus.items[i].nvml || !gpu_driver_is(&list->gpus.items[i], "nvidia"))
			list->gpus.items[kept++] = list->gpus.items[i];
	list->gpus.count = kept;
}

/* Returns how many it added. */
static unsigned add_gpus(struct nvml *nv, struct gpu_list *list, struct error *problem)
{
	unsigned count = 0, added = 0;
	int status = initialize(nv);
	bool one_is_broken = false;

	if (status || (status = NVML_CALL(nv, count, &count))) {
		error_set(problem, STATUS_FAILED, "%s", nvml_explain(status));
		return 0;
	}
	for (unsigned index = 0; index < count; index++) {
		struct nvml_device *device = NULL;

		status = NVML_CALL(nv, by_index, index, &device);
		if (status == NV_OK) {
			add_gpu(nv, list, index, device);
			added++;
		} else {
			error_set(problem, STATUS_FAILED, "%s", nvml_explain(status));
			one_is_broken |= nvml_missing(status) != MISSING_DENIED;
		}
	}
	if (!count)
		error_set(problem, STATUS_FAILED, "%s", nvml_explain(NV_BLOCKED_BY_SYSTEM));
	/* A broken GPU keeps its number, so that the others keep theirs. */
	if (added && !one_is_broken) {
		drop_hidden(list);
		*problem = (struct error){ 0 };
	}
	return added;
}

/* It has a list of its own, since a start that is given up on may yet go on. */
struct nvml_start {
	struct nvml *nv;
	struct gpu_list list;
	struct error problem;
	unsigned added;
};

static void run_start(void *start)
{
	struct nvml_start *s = start;

	s->added = add_gpus(s->nv, &s->list, &s->problem);
}

struct nvml *nvml_open(struct gpu_list *list, int root_fd, struct error *problem)
{
	struct nvml_start start = { .nv = load(problem) };
	int64_t deadline_ns = START_DEADLINE_NS;

	if (!start.nv || all_are_asleep(list, root_fd))
		return start.nv;
	for (size_t i = 0; i < list->gpus.count; i++) {
		*ARRAY_ADD(start.list.gpus) = list->gpus.items[i];
		if (gpu_driver_is(&list->gpus.items[i], "nvidia"))
			deadline_ns += START_DEADLINE_PER_GPU_NS;
	}
	if (!call_with_deadline(run_start, &start, sizeof(start), deadline_ns)) {
		error_set(problem, STATUS_FAILED, "%s", nvml_explain(NV_TIMEOUT));
		return NULL;
	}
	free(list->gpus.items);
	*list = start.list;
	*problem = start.problem;
	if (start.added)
		return start.nv;
	nvml_close(start.nv);
	return NULL;
}
