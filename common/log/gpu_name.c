#include "common/log/gpu_name.h"

#include <string.h>

size_t gpu_name_size(const char *stream)
{
	const char *gpu = strstr(stream, "gpu");

	for (; gpu && !strstr(stream, "proc.gpu"); gpu = strstr(gpu + 1, "gpu")) {
		const char *number = gpu + strlen("gpu"),
			   *end = number + strspn(number, "0123456789");

		if (end > number && *end == '.' && (gpu == stream || strchr("./", gpu[-1])))
			return (size_t)(end - stream);
	}
	return 0;
}
