#include "common/value/throttle.h"

#include <stdio.h>

#include "common/base/alloc.h"

void throttle_name(uint64_t bits, char *name, size_t size)
{
	static const char *const reasons[] = { "idle",	      "app_clocks",  "power_cap",
					       "hw_slowdown", "sync_boost",  "sw_thermal",
					       "hw_thermal",  "power_brake", "display_clock" };
	uint64_t unknown = bits >> COUNT_OF(reasons) << COUNT_OF(reasons);
	size_t used = 0;

	snprintf(name, size, "none");
	for (size_t i = 0; i < COUNT_OF(reasons); i++)
		if (bits >> i & 1)
			used += snprintf(name + used, size - used, "%s%s", used ? "+" : "",
					 reasons[i]);
	if (unknown)
		snprintf(name + used, size - used, "%s%#llx", used ? "+" : "",
			 (unsigned long long)unknown);
}
