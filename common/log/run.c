#include "common/log/run.h"

#include <stdlib.h>

#include "common/log/keys.h"

static char *attribute_key(enum attribute_kind kind, const char *key)
{
	return xasprintf("%d%s", (int)kind, key);
}

size_t run_set_attribute(struct log_run *run, struct attribute a)
{
	AUTO_FREE char *key = attribute_key(a.kind, a.key);
	size_t index = names_add(&run->attribute_keys, key);

	if (index == run->attributes.count)
		ARRAY_ADD(run->attributes)->text = NULL;
	free((char *)run->attributes.items[index].text);
	a.key = run->attribute_keys.items[index].text + 1;
	a.text = xstrdup(a.text);
	run->attributes.items[index] = a;
	run->is_merged |= a.kind == ATTRIBUTE_INFO && !strcmp(a.key, INFO_MERGED_RUNS);
	return index;
}

const struct attribute *run_attribute(const struct log_run *run, enum attribute_kind kind,
				      const char *key)
{
	AUTO_FREE char *both = attribute_key(kind, key);
	size_t index = names_find(&run->attribute_keys, both);

	return index == NAMES_NONE ? NULL : &run->attributes.items[index];
}

const char *run_tag(const struct log_run *run, const char *key)
{
	const struct attribute *tag = run_attribute(run, ATTRIBUTE_TAG, key);

	return tag ? tag->text : NULL;
}

const char *run_info(const struct log_run *run, const char *key)
{
	const struct attribute *info = run_attribute(run, ATTRIBUTE_INFO, key);

	return info ? info->text : NULL;
}

const char *run_caveat(const struct log_run *run, const char *name)
{
	AUTO_FREE char *key = xasprintf("%s" INFO_NOTE_SUFFIX, name);

	return run_info(run, key);
}

const char *run_state_name(const struct log_run *run, uint32_t stream, size_t state)
{
	return ((const struct run_stream *)run->streams.items[stream])->states.items[state];
}
