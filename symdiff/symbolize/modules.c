#include "symdiff/symbolize/modules.h"

#include "common/cli/cli.h"
#include "common/log/stack.h"

/* A stripped system library that holds less of the weight than this is not worth a warning. */
#define NOTABLE_SHARE 0.1
#define HOW_TO_NAME "--obj (--base-obj and --head-obj in gpusymdiff)"

int modules_give(struct modules *m, const char *path, struct error *err)
{
	struct elf_file *file = elf_file_open(path, err);

	if (!file)
		return -1;
	ARRAY_ADD(m->given)->binary =
		(struct binary){ .file = file, .debug_folders = m->debug_folders };
	return 0;
}

/* With no build id, go by the files that the user gave: one of the same name, or the first one for
 * the main program. */
static struct given_binary *find_given(struct modules *m, const struct mapping *mapping)
{
	for (size_t i = 0; i < m->given.count; i++) {
		const struct elf_file *file = m->given.items[i].binary.file;
		const char *name = mapping_name(&(struct mapping){ .path = file->path });

		if (*mapping->build_id ? elf_file_has_id(file, mapping->build_id)
				       : !strcmp(name, mapping_name(mapping)))
			return &m->given.items[i];
	}
	return m->given.count && !*mapping->path && !*mapping->build_id ? m->given.items : NULL;
}

struct module *modules_add(struct modules *m, const struct mapping *mapping)
{
	if (!mapping_is_file(mapping))
		return NULL;

	size_t index = names_addf(&m->keys, "%s %s", mapping->build_id, mapping->path);
	if (index < m->all.count)
		return m->all.items[index];

	struct module *module = xcalloc(1, sizeof(*module));
	struct given_binary *given = find_given(m, mapping);
	*ARRAY_ADD(m->all) = module;
	module->identity = (struct mapping){ .path = xstrdup(mapping->path),
					     .build_id = xstrdup(mapping->build_id),
					     .is_main = mapping->is_main };
	if (given) {
		given->is_used = true;
		module->binary = &given->binary;
	}
	return module;
}

static struct elf_file *open_recorded(struct module *module, const char *const *debug_folders)
{
	const struct mapping *wanted = &module->identity;

	if (!*wanted->build_id) {
		error_set(&module->trouble, STATUS_FAILED,
			  "the input has no build id to check %s by", wanted->path);
		return NULL;
	}

	struct elf_file *file = elf_file_open(wanted->path, &module->trouble);
	if (file && elf_file_has_id(file, wanted->build_id))
		return file;
	module->is_rebuilt = file;
	if (file)
		error_set(&module->trouble, STATUS_FAILED,
			  "%s does not match the recording: its build id is %s, and was %s",
			  wanted->path, file->build_id, wanted->build_id);
	elf_file_close(file);
	return elf_file_find_by_id(wanted->build_id, debug_folders);
}

int modules_open(struct modules *m, struct module *module, struct error *err)
{
	if (module->binary || module->is_sought)
		return 0;
	if (!*module->identity.path)
		return error_set(err, STATUS_USAGE,
				 "the input does not say which binary its addresses are in; "
				 "name it with " HOW_TO_NAME);
	module->is_sought = true;

	struct elf_file *file = open_recorded(module, m->debug_folders);
	if (file) {
		module->binary = xcalloc(1, sizeof(*module->binary));
		*module->binary =
			(struct binary){ .file = file, .debug_folders = m->debug_folders };
	} else if (module->is_rebuilt && module->identity.is_main) {
		return error_set(err, STATUS_FAILED,
				 "%s; name a copy of the recorded one with " HOW_TO_NAME
				 ", or record again",
				 module->trouble.text);
	}
	return 0;
}

static int report_strays(const struct module *module, double total_weight, struct error *err)
{
	AUTO_FREE char *cause = binary_explain_stray(module->binary, module->stray_address);
	int rc = 0;

	if (module->stray_weight >= total_weight)
		rc = error_set(err, STATUS_FAILED, "every address is unresolved: %s", cause);
	else
		cli_warn("%.3g%% of the weight is unresolved: %s",
			 100 * module->stray_weight / total_weight, cause);
	return rc;
}

static int report_module(const struct module *module, double total_weight, struct error *err)
{
	const struct binary *binary = module->binary;
	double share = module->unnamed_weight / total_weight;

	if (!binary) {
		if (module->unnamed_weight > 0)
			cli_warn_partial(
				"%.3g%% of the weight is unresolved: %s; name the recorded "
				"file with " HOW_TO_NAME,
				100 * share, module->trouble.text);
		return 0;
	}
	if (binary->trouble.status)
		cli_warn("%s; inlined functions there go unnamed", binary->trouble.text);
	if (share >= NOTABLE_SHARE) {
		AUTO_FREE char *cause = binary_explain_unnamed(binary);

		cli_warn("%.3g%% of the weight is unresolved: %s", 100 * share, cause);
	}
	return module->stray_weight > 0 ? report_strays(module, total_weight, err) : 0;
}

static int report_unused(const struct modules *m, const struct elf_file *file, struct error *err)
{
	for (size_t i = 0; i < m->all.count; i++)
		if (*m->all.items[i]->identity.build_id)
			return error_set(err, STATUS_FAILED,
					 "%s does not match the recording: no binary in it has the "
					 "build id %s",
					 file->path, file->build_id);
	cli_warn("%s was not used: the input has no addresses in a file of that name", file->path);
	return 0;
}

int modules_report(const struct modules *m, struct error *err)
{
	for (size_t i = 0; i < m->given.count; i++)
		if (!m->given.items[i].is_used &&
		    report_unused(m, m->given.items[i].binary.file, err) < 0)
			return -1;
	for (size_t i = 0; i < m->all.count; i++)
		if (report_module(m->all.items[i], m->total_weight, err) < 0)
			return -1;
	return 0;
}

void modules_free(struct modules *m)
{
	for (size_t i = 0; i < m->all.count; i++) {
		AUTO_FREE struct module *module = m->all.items[i];

		if (module->binary && module->is_sought) {
			binary_close(module->binary);
			free(module->binary);
		}
		free((char *)module->identity.path);
		free((char *)module->identity.build_id);
	}
	for (size_t i = 0; i < m->given.count; i++)
		binary_close(&m->given.items[i].binary);
	free(m->given.items);
	free(m->all.items);
	names_clear(&m->keys);
}
