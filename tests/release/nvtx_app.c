/* Has one NVTX range. */
#include <unistd.h>

#include "tests/cuda/nvtx_client.h"

int main(void)
{
	nvtx_load();
	nvtx_push("", "forward");
	usleep(50000);
	nvtx_pop("");
	return 0;
}
