#include "symdiff/profile/match_functions.h"

#include <fnmatch.h>

#include "common/cli/cli.h"
#include "common/log/stack.h"
#include "symdiff/profile/moved_files.h"

#define MIN_SAMPLES_TO_JUDGE 10

/* How much a side knows of a module's code. */
enum detail { DETAIL_NONE, DETAIL_SYMBOLS, DETAIL_SOURCE };

struct module_role {
	const char *module; /* its name in the head, or else in the base */
	bool is_file;
	double weights[SIDE_COUNT], named_weights[SIDE_COUNT];
	double lined_weights[SIDE_COUNT]; /* of the code that has source lines */
	bool has_lines[SIDE_COUNT];
	enum detail detail; /* that both sides can be compared in */
};

/* The functions of one role, file and name, but for their parameters. */
struct family {
	const char *names[SIDE_COUNT]; /* the first of each side */
	bool has_overloads;
};

struct matcher {
	struct profile *profile;
	struct names role_keys, definition_keys, family_keys, function_keys;
	ARRAY(struct module_role) roles;
	uint32_t *role_of[SIDE_COUNT]; /* by module; 0 is for frames in none */
	ARRAY(struct definition) definitions;
	ARRAY(struct family) families;
};

/* Generated code is one module, though perf names its files after each process. */
static bool is_generated(const char *name)
{
	return !fnmatch("perf-[0-9]*.map", name, 0) || !fnmatch("jitted-[0-9]*-[0-9]*.so", name, 0);
}

static const char *module_name(const struct side_profile *side, size_t module)
{
	const char *path = side->module_paths[module];
	const char *name = path ? mapping_name(&(struct mapping){ .path = path }) : "";

	return is_generated(name) ? "[anon]" : name;
}

static bool side_has_program(const struct profile *p, enum side side, const char *name)
{
	for (size_t i = 1; i <= p->modules.count; i++)
		if (p->modules.items[i - 1].is_main &&
		    !strcmp(module_name(&p->sides[side], i), name))
			return true;
	return false;
}

/* Less its version: libz.so.1.3 and libz-1.3.so are both libz.so. The caller frees it. */
static char *library_name(const char *name)
{
	const char *suffix = strstr(name, ".so");

	while (suffix && suffix[3] && suffix[3] != '.')
		suffix = strstr(suffix + 1, ".so");
	if (!suffix)
		return xstrdup(name);

	const char *end = suffix;
	while (end > name && strchr("0123456789.", end[-1]))
		end--;
	end = end > name && end < suffix && end[-1] == '-' ? end - 1 : suffix;
	return xasprintf("%.*s.so", (int)(end - name), name);
}

/* A program that both sides run, such as a shell, keeps its name. Any other main program has the
 * role "the program". */
static char *role_key(const struct profile *p, enum side side, size_t module)
{
	const char *name = module_name(&p->sides[side], module);

	if (module && !p->modules.items[module - 1].is_main)
		return library_name(name);
	return xstrdup(side_has_program(p, !side, name) ? name : "");
}

static void find_roles(struct matcher *m, enum side which)
{
	const struct profile *p = m->profile;
	const struct side_profile *side = &p->sides[which];

	m->role_of[which] = xcalloc(p->modules.count + 1, sizeof(uint32_t));
	for (size_t i = 0; i <= p->modules.count; i++) {
		if (i && !side->module_paths[i])
			continue;

		/* An address in no mapping is not the program's, unless there are no mappings. */
		AUTO_FREE char *key = !i && p->modules.count ? xstrdup("/") : role_key(p, which, i);
		size_t index = names_add(&m->role_keys, key);
		if (index == m->roles.count)
			*ARRAY_ADD(m->roles) =
				(struct module_role){ .module = "", .is_file = true };
		m->role_of[which][i] = (uint32_t)index;
		if (i)
			m->roles.items[index].is_file = mapping_is_file(&p->modules.items[i - 1]);
	}
}

static struct module_role *role_of(const struct matcher *m, enum side side,
				   const struct named_frame *frame)
{
	return &m->roles.items[m->role_of[side][frame->module]];
}

static void weigh_roles(struct matcher *m, enum side which)
{
	struct side_profile *side = &m->profile->sides[which];
	AUTO_FREE double *heaviest = xcalloc(m->roles.count, sizeof(*heaviest));

	for (size_t site = 0; site < m->profile->sites.count; site++) {
		if (!side->spans[site].count)
			continue;

		const struct named_frame *frame = &side->frames.items[side->spans[site].first];
		struct module_role *role = role_of(m, which, frame);
		double weight = side->site_weights[site];
		role->weights[which] += weight;
		role->named_weights[which] += *frame->name ? weight : 0;
		role->lined_weights[which] += frame->has_line ? weight : 0;
		role->has_lines[which] |= frame->has_line;
		m->profile->list.totals[which].unresolved_weight +=
			!*frame->name && role->is_file ? weight : 0;
		/* A wrapper script's programs share the role, and must not lend it their name. */
		if (weight > heaviest[role - m->roles.items] || !*role->module) {
			heaviest[role - m->roles.items] = weight;
			role->module = module_name(side, frame->module);
		}
	}
}

static enum detail detail_on(const struct module_role *role, enum side side)
{
	if (role->has_lines[side])
		return DETAIL_SOURCE;
	return role->named_weights[side] * 2 > role->weights[side] ? DETAIL_SYMBOLS : DETAIL_NONE;
}

/* Both sides are reduced to the detail of the poorer one. Otherwise every function that only one
 * side can name would seem to have come or gone. */
static void choose_detail(const struct profile *p, struct module_role *role)
{
	enum detail details[] = { detail_on(role, SIDE_BASE), detail_on(role, SIDE_HEAD) };
	enum side poorer = details[SIDE_HEAD] < details[SIDE_BASE] ? SIDE_HEAD : SIDE_BASE;
	double least_weight = MIN_SAMPLES_TO_JUDGE * p->sample_weight;

	role->detail = DETAIL_SOURCE;
	if (details[SIDE_BASE] == details[SIDE_HEAD] || role->weights[poorer] < least_weight ||
	    !*role->module)
		return;
	/* A scrap of the module has debug information, and only one side happened to sample it. */
	if (details[poorer] == DETAIL_SYMBOLS && role->lined_weights[!poorer] < least_weight)
		return;
	/* Both are stripped, and a few exported functions have taken more of the weight. */
	if (details[!poorer] == DETAIL_SYMBOLS &&
	    role->named_weights[poorer] * 4 > role->named_weights[!poorer])
		return;
	role->detail = details[poorer];
	cli_warn("%s has no %s for %s, so on both sides %s", p->list.totals[poorer].name,
		 role->detail == DETAIL_NONE ? "names" : "debug information", role->module,
		 role->detail == DETAIL_NONE ? "that is one row"
					     : "inlined functions count as their callers");
}

static void reduce_to_detail(struct profile *p, struct named_frame *frame, enum detail detail)
{
	if (detail == DETAIL_SOURCE)
		return;
	frame->is_dropped = frame->inlined;
	frame->file = names_intern(&p->strings, "");
	if (detail == DETAIL_NONE)
		frame->name = frame->file;
}

/* The name less its parameters: "a::f" for "a::f(int) const". */
static const char *stem_of(struct profile *p, const char *name)
{
	const char *at = strrchr(name, ')');

	if (!at || at[1 + strspn(at + 1, " &constvlaie")])
		return name;
	for (int depth = 1; depth && at > name;) {
		at--;
		depth += (*at == ')') - (*at == '(');
	}
	if (at == name || at[-1] == ' ')
		return name;

	AUTO_FREE char *text = xstrndup(name, (size_t)(at - name));

	return names_intern(&p->strings, text);
}

/* Leaves the number of its definition in frame->function, for the steps that follow. */
static void add_definition(struct matcher *m, enum side side, struct named_frame *frame)
{
	uint32_t role = m->role_of[side][frame->module];

	reduce_to_detail(m->profile, frame, m->roles.items[role].detail);

	const char *stem = stem_of(m->profile, frame->name);
	uintptr_t key[] = { side, role, (uintptr_t)stem, (uintptr_t)frame->file };
	frame->function = (uint32_t)names_add_bytes(&m->definition_keys, key, sizeof(key));
	if (frame->function == m->definitions.count)
		*ARRAY_ADD(m->definitions) = (struct definition){ role, stem, frame->file, side };
}

static void add_to_family(struct matcher *m, enum side side, struct named_frame *frame)
{
	const struct definition *d = &m->definitions.items[frame->function];
	uintptr_t key[] = { d->role, (uintptr_t)d->stem, (uintptr_t)d->file };

	frame->file = d->file;
	frame->function = (uint32_t)names_add_bytes(&m->family_keys, key, sizeof(key));
	if (frame->function == m->families.count)
		*ARRAY_ADD(m->families) = (struct family){ 0 };

	struct family *family = &m->families.items[frame->function];
	if (!family->names[side])
		family->names[side] = frame->name;
	family->has_overloads |= family->names[side] != frame->name;
}

/* Parameters tell overloads apart. Otherwise a function that gains one is still itself. */
static void add_function(struct matcher *m, enum side side, struct named_frame *frame)
{
	const struct family *family = &m->families.items[frame->function];
	const struct module_role *role = role_of(m, side, frame);
	const char *name = family->has_overloads || !family->names[SIDE_HEAD]
				   ? frame->name
				   : family->names[SIDE_HEAD];
	uintptr_t key[] = { frame->function, (uintptr_t)name };

	frame->function = (uint32_t)names_add_bytes(&m->function_keys, key, sizeof(key));
	if (!*name)
		name = role->is_file || *role->module != '[' ? FUNCTION_UNKNOWN : role->module;
	if (frame->function == m->profile->functions.count)
		*ARRAY_ADD(m->profile->functions) = (struct function){ .name = name,
								       .file = frame->file,
								       .module = role->module };
}

static void for_each_frame(struct matcher *m,
			   void (*step)(struct matcher *, enum side, struct named_frame *))
{
	for (enum side side = SIDE_BASE; side < SIDE_COUNT; side++)
		for (size_t i = 0; i < m->profile->sides[side].frames.count; i++)
			step(m, side, &m->profile->sides[side].frames.items[i]);
}

static void warn_of_doubts(const struct matcher *m)
{
	bool shares_any = false;

	for (enum side which = SIDE_BASE; which < SIDE_COUNT; which++) {
		const struct side_totals *side = &m->profile->list.totals[which];

		if (side->unresolved_weight * 2 > side->weight)
			cli_warn(
				"%.3g%% of the weight of %s is unresolved, in rows named " FUNCTION_UNKNOWN
				": its code is stripped, missing or generated",
				100 * side->unresolved_weight / side->weight, side->name);
	}
	for (size_t i = 0; i < m->families.count; i++)
		shares_any |= m->families.items[i].names[SIDE_BASE] &&
			      m->families.items[i].names[SIDE_HEAD];
	if (!shares_any && !m->profile->list.has_one_side)
		cli_warn(
			"the two sides have no function in common; are they builds of one program?");
}

void profile_match_functions(struct profile *p)
{
	struct matcher m = { .profile = p };

	find_roles(&m, SIDE_BASE);
	find_roles(&m, SIDE_HEAD);
	weigh_roles(&m, SIDE_BASE);
	weigh_roles(&m, SIDE_HEAD);
	for (size_t i = 0; i < m.roles.count; i++)
		choose_detail(p, &m.roles.items[i]);
	for_each_frame(&m, add_definition);
	moved_files_match(p, m.definitions.items, m.definitions.count);
	for_each_frame(&m, add_to_family);
	for_each_frame(&m, add_function);
	warn_of_doubts(&m);

	names_clear(&m.role_keys);
	names_clear(&m.definition_keys);
	names_clear(&m.family_keys);
	names_clear(&m.function_keys);
	free(m.roles.items);
	free(m.role_of[SIDE_BASE]);
	free(m.role_of[SIDE_HEAD]);
	free(m.definitions.items);
	free(m.families.items);
}
