#include "common/label/client.h"
#include "record/lib/gpurec.h"

void gpurec_phase(const char *name)
{
	label_send_named(MESSAGE_PHASE, name, 0);
}

void gpurec_begin(const char *name)
{
	label_send_named(MESSAGE_BEGIN, name, 0);
}

void gpurec_end(const char *name)
{
	label_send_named(MESSAGE_END, name, 0);
}

void gpurec_count(const char *name, double amount)
{
	label_send_named(MESSAGE_COUNT, name, amount);
}

void gpurec_level(const char *name, double value)
{
	label_send_named(MESSAGE_LEVEL, name, value);
}

void gpurec_result(const char *name, double value)
{
	label_send_named(MESSAGE_RESULT, name, value);
}

void gpurec_reconnect(void)
{
	label_client_reset();
}
