/* The short forms of log_set_attribute(). */
#include "common/base/alloc.h"
#include "common/log/writer.h"

void log_set_tag(struct log_writer *w, const char *key, const char *value)
{
	log_set_attribute(w,
			  &(struct attribute){ .kind = ATTRIBUTE_TAG, .key = key, .text = value });
}

void log_set_info(struct log_writer *w, const char *key, const char *fmt, ...)
{
	AUTO_FREE char *text = FORMAT_ARGUMENTS(fmt);
	log_set_attribute(w,
			  &(struct attribute){ .kind = ATTRIBUTE_INFO, .key = key, .text = text });
}

void log_set_result(struct log_writer *w, const char *name, const char *unit, struct number value)
{
	log_set_attribute(w, &(struct attribute){ ATTRIBUTE_RESULT, name, unit, value });
}
