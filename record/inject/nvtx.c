/* NVTX's functions, in all their forms. A domain's or a registered string's handle is its text. */
#include <stdlib.h>
#include <string.h>
#include <wchar.h>

#include "common/label/client.h"
#include "record/inject/nvtx_abi.h"
#include "record/inject/nvtx_ranges.h"

/* Room for one character past a label's limit, so that the client sees that a text was too long. */
struct utf8 {
	char text[LABEL_MAX_TEXT + 5];
};

struct domain {
	struct domain *next;
	char name[];
};

static struct domain *_Atomic domains;

/* wcstombs() would follow the program's locale, which is often "C". */
static const char *from_wide(const wchar_t *wide, struct utf8 *out)
{
	char *at = out->text;

	for (; wide && *wide && at < out->text + LABEL_MAX_TEXT; wide++) {
		uint32_t code = (uint32_t)*wide <= 0x10ffff ? (uint32_t)*wide : 0xfffd;
		int more = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);

		*at++ = (char)(more ? 0xff80 >> more | code >> 6 * more : code);
		while (more--)
			*at++ = (char)(0x80 | (code >> 6 * more & 0x3f));
	}
	*at = '\0';
	return out->text;
}

static const char *text_of(const struct nvtx_event *event, struct utf8 *out)
{
	if (!event || !event->text)
		return "";
	if (event->text_type == NVTX_TEXT_ASCII || event->text_type == NVTX_TEXT_REGISTERED)
		return event->text;
	return event->text_type == NVTX_TEXT_WIDE ? from_wide(event->text, out) : "";
}

/* Libraries that create a domain of one name share its ranges. */
static const char *create_domain_a(const char *name)
{
	struct domain *first = domains, *made = NULL;

	if (!name || !*name)
		return NULL;
	do {
		for (const struct domain *known = first; known; known = known->next) {
			if (!strcmp(known->name, name)) {
				free(made);
				return known->name;
			}
		}
		if (!made && !(made = malloc(sizeof(*made) + strlen(name) + 1)))
			return NULL;
		memcpy(made->name, name, strlen(name) + 1);
		made->next = first;
	} while (!atomic_compare_exchange_strong(&domains, &first, made));
	return made->name;
}

static const char *create_domain_w(const wchar_t *name)
{
	struct utf8 text;

	return create_domain_a(from_wide(name, &text));
}

/* NVTX has no call that frees a registered string. */
static const char *register_a(const char *domain, const char *text)
{
	(void)domain;
	return strndup(text ?: "", LABEL_MAX_TEXT) ?: "";
}

static const char *register_w(const char *domain, const wchar_t *wide)
{
	struct utf8 text;

	return register_a(domain, from_wide(wide, &text));
}

/* Defines the four forms of one call: with a text, a wide text, an event, or that in a domain. */
#define DEFINE_FORMS(type, verb, give)                                            \
	static type verb##_a(const char *text)                                    \
	{                                                                         \
		give range_##verb(NULL, text ?: "");                              \
	}                                                                         \
	static type verb##_w(const wchar_t *wide)                                 \
	{                                                                         \
		struct utf8 text;                                                 \
		give range_##verb(NULL, from_wide(wide, &text));                  \
	}                                                                         \
	static type verb##_in(const char *domain, const struct nvtx_event *event) \
	{                                                                         \
		struct utf8 text;                                                 \
		give range_##verb(domain, text_of(event, &text));                 \
	}                                                                         \
	static type verb##_ex(const struct nvtx_event *event)                     \
	{                                                                         \
		give verb##_in(NULL, event);                                      \
	}

DEFINE_FORMS(void, mark, )
DEFINE_FORMS(uint64_t, start, return )
DEFINE_FORMS(int, push, return )

static int pop(void)
{
	return range_pop(NULL);
}

static void end_in(const char *domain, uint64_t id)
{
	(void)domain;
	range_end(id);
}

static const struct {
	int module;
	unsigned index;
	nvtx_function function;
} hooks[] = {
	{ NVTX_MODULE_CORE, NVTX_MARK_EX, (nvtx_function)mark_ex },
	{ NVTX_MODULE_CORE, NVTX_MARK_A, (nvtx_function)mark_a },
	{ NVTX_MODULE_CORE, NVTX_MARK_W, (nvtx_function)mark_w },
	{ NVTX_MODULE_CORE, NVTX_START_EX, (nvtx_function)start_ex },
	{ NVTX_MODULE_CORE, NVTX_START_A, (nvtx_function)start_a },
	{ NVTX_MODULE_CORE, NVTX_START_W, (nvtx_function)start_w },
	{ NVTX_MODULE_CORE, NVTX_END, (nvtx_function)range_end },
	{ NVTX_MODULE_CORE, NVTX_PUSH_EX, (nvtx_function)push_ex },
	{ NVTX_MODULE_CORE, NVTX_PUSH_A, (nvtx_function)push_a },
	{ NVTX_MODULE_CORE, NVTX_PUSH_W, (nvtx_function)push_w },
	{ NVTX_MODULE_CORE, NVTX_POP, (nvtx_function)pop },
	{ NVTX_MODULE_CORE2, NVTX_DOMAIN_MARK, (nvtx_function)mark_in },
	{ NVTX_MODULE_CORE2, NVTX_DOMAIN_START, (nvtx_function)start_in },
	{ NVTX_MODULE_CORE2, NVTX_DOMAIN_END, (nvtx_function)end_in },
	{ NVTX_MODULE_CORE2, NVTX_DOMAIN_PUSH, (nvtx_function)push_in },
	{ NVTX_MODULE_CORE2, NVTX_DOMAIN_POP, (nvtx_function)range_pop },
	{ NVTX_MODULE_CORE2, NVTX_REGISTER_A, (nvtx_function)register_a },
	{ NVTX_MODULE_CORE2, NVTX_REGISTER_W, (nvtx_function)register_w },
	{ NVTX_MODULE_CORE2, NVTX_DOMAIN_CREATE_A, (nvtx_function)create_domain_a },
	{ NVTX_MODULE_CORE2, NVTX_DOMAIN_CREATE_W, (nvtx_function)create_domain_w },
};

/* The functions that are left unset do nothing. */
int InitializeInjectionNvtx2(const void *(*get_export_table)(uint32_t id))
{
	const struct nvtx_callbacks *callbacks = get_export_table(NVTX_TABLE_OF_CALLBACKS);

	if (!callbacks)
		return 0;
	ranges_prepare();
	for (size_t i = 0; i < sizeof(hooks) / sizeof(*hooks); i++) {
		nvtx_function **table;
		unsigned size;

		if (callbacks->get_table(hooks[i].module, &table, &size) && hooks[i].index < size &&
		    table[hooks[i].index])
			*table[hooks[i].index] = hooks[i].function;
	}
	return 1;
}
