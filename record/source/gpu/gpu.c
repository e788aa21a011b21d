/* gpuN.* and proc.gpuN.*: finds the GPUs, and gives each stream to the best source that has it. */
#include <stdio.h>

#include "record/source/core/source_api.h"
#include "record/source/gpu/fdinfo_source.h"
#include "record/source/gpu/nvidia.h"
#include "record/source/gpu/sensors.h"

static void set_info(struct setup *setup, const struct gpu *gpu, const char *name, const char *text)
{
	char key[GPU_NAME_SIZE];

	snprintf(key, sizeof(key), "gpu%u.%s", gpu->number, name);
	if (*text)
		setup_set_info(setup, key, "%s", text);
}

static void describe(struct setup *setup, const struct gpu *gpu)
{
	char name[GPU_NAME_SIZE], index[16];
	AUTO_FREE char *driver = xasprintf("%s%s%s", gpu->driver, *gpu->driver_version ? " " : "",
					   gpu->driver_version);
	AUTO_FREE char *about =
		xasprintf("%s (%s%s%s)", gpu->model, gpu->address, *gpu->address ? ", " : "",
			  *driver ? driver : "no driver");

	snprintf(name, sizeof(name), "gpu%u", gpu->number);
	snprintf(index, sizeof(index), "%u", gpu->vendor_index);
	set_info(setup, gpu, "model", gpu->model);
	set_info(setup, gpu, "address", gpu->address);
	set_info(setup, gpu, "uuid", gpu->uuid);
	set_info(setup, gpu, "driver", driver);
	set_info(setup, gpu, "vendor_index", index);
	setup_list(setup, name, "", about);
}

static bool needs_nvml(const struct gpu *gpu)
{
	return gpu->vendor == GPU_VENDOR_NVIDIA && !gpu_driver_is(gpu, "nouveau");
}

/* Warns of a GPU that cannot be recorded, even if no option named it. */
static void tell_unserved(struct setup *setup, const struct gpu *gpu, const char *problem)
{
	const char *reason =
		*gpu->driver && *problem ? problem : nvml_explain(NV_DRIVER_NOT_LOADED);

	gpu_unavailable(setup, gpu, "*", "%s", reason);
	if (!setup->listing && gpu_may_want(setup, gpu, ""))
		setup_warn(setup, "gpu%u is not recorded: %s", gpu->number, reason);
}

static int open_drm_gpu(struct setup *setup, const struct gpu *gpu, struct error *err)
{
	struct pmu_outcome outcome = { 0 };
	int rc = intel_pmu_open(setup, gpu, &outcome, err);

	if (rc == 0) {
		if (outcome.refusal.status)
			gpu_unavailable(setup, gpu, "*cs[0-9]", "%s", outcome.refusal.text);
		gpu_sensors_open(setup, gpu, &outcome);
		gpu_usage_open(setup, gpu, &outcome);
	}
	names_clear(&outcome.taken);
	names_clear(&outcome.engines);
	return rc;
}

static void tell_none(struct setup *setup, const struct error *nvml_problem)
{
	AUTO_FREE char *reason =
		xasprintf("no GPU is in %s/" GPU_DRM_FOLDER "; for an NVIDIA GPU: %s", setup->root,
			  nvml_problem->text);

	/* Only a driver that is there can hang, whatever sysfs shows. */
	if (!setup->listing && !strcmp(nvml_problem->text, GPU_NO_ANSWER))
		setup_warn(setup, "no NVIDIA GPU is recorded: " GPU_NO_ANSWER);
	setup_unavailable(setup, "gpu*", "%s", reason);
	if (!setup->listing)
		setup_unavailable(setup, "proc.gpu*", "%s", reason);
}

source_open_fn gpu_open;
int gpu_open(struct setup *setup, struct error *err)
{
	struct gpu_list list = { 0 };
	struct error problem = { 0 };
	int rc = 0;

	if (!setup->kernels && !setup_may_want(setup, "gpu") && !setup_may_want(setup, "proc.gpu"))
		return 0;
	gpu_list_scan(&list, setup->root_fd);

	struct nvml *nv = nvml_open(&list, setup->root_fd, &problem);
	bool told_problem = false;
	gpu_list_number(&list);
	for (size_t i = 0; i < list.gpus.count && rc == 0; i++) {
		struct gpu *gpu = &list.gpus.items[i];

		gpu_name_model(gpu);
		describe(setup, gpu);
		if (!needs_nvml(gpu)) {
			rc = open_drm_gpu(setup, gpu, err);
		} else if (!nvml_serves(nv, gpu)) {
			tell_unserved(setup, gpu, problem.text);
			told_problem = true;
		}
	}
	if (!list.gpus.count)
		tell_none(setup, &problem);
	else if (nv && problem.status && !told_problem)
		setup_warn(setup, "an NVIDIA GPU is not recorded: %s", problem.text);
	if (nv && rc == 0)
		rc = nvidia_open(setup, nv, &list, err);
	else
		nvml_close(nv);
	free(list.gpus.items);
	return rc;
}
