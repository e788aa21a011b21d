#include "record/source/sampling/address_maps.h"

#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <unistd.h>

#include "common/base/clock.h"

/* Other threads may outlive the first, and be sampled for a while after its exit. */
#define EXITS_KEPT 256
#define ANONYMOUS "[anon]"

/* What is left of a mapping after later ones have covered parts of it. */
struct region {
	uint64_t from, to;
	struct code_mapping mapping; /* its strings are in spaces.texts */
	uint32_t logged;
};

struct sampled_process {
	uint32_t pid;
	unsigned known_in; /* the spaces.era in which its regions were complete */
	bool awaits_program, has_exited;
	const char *program;
	ARRAY(struct region) regions; /* by address */
};

struct spaces {
	struct log_writer *log;
	struct identity_cache *cache;
	struct names texts;
	ARRAY(struct sampled_process *) processes; /* by pid */
	unsigned era;				   /* counts losses, from 1 */
	uint32_t kernel;
	uint32_t exited[EXITS_KEPT];
	size_t exit_count;
};

struct spaces *spaces_new(struct log_writer *log, struct identity_cache *cache)
{
	return xmemdup(&(struct spaces){ .log = log, .cache = cache, .era = 1 },
		       sizeof(struct spaces));
}

static void free_process(struct sampled_process *p)
{
	free(p->regions.items);
	free(p);
}

void spaces_free(struct spaces *s)
{
	if (!s)
		return;
	for (size_t i = 0; i < s->processes.count; i++)
		free_process(s->processes.items[i]);
	free(s->processes.items);
	names_clear(&s->texts);
	free(s);
}

static const char *keep_text(struct spaces *s, const char *text)
{
	return names_intern(&s->texts, text);
}

/* Where the process is in the list, or would be. */
static size_t place_of(const struct spaces *s, uint32_t pid)
{
	size_t low = 0, high = s->processes.count;

	while (low < high) {
		size_t middle = (low + high) / 2;

		if (s->processes.items[middle]->pid < pid)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

static struct sampled_process *process_of(struct spaces *s, uint32_t pid)
{
	size_t at = place_of(s, pid), after = s->processes.count - at;

	if (after && s->processes.items[at]->pid == pid)
		return s->processes.items[at];
	(void)ARRAY_ADD(s->processes);

	struct sampled_process **slot = &s->processes.items[at];

	memmove(slot + 1, slot, after * sizeof(*slot));
	*slot = xcalloc(1, sizeof(**slot));
	(*slot)->pid = pid;
	return *slot;
}

/* The first region that ends above the address, or the count. */
static size_t region_above(const struct sampled_process *p, uint64_t address)
{
	size_t low = 0, high = p->regions.count;

	while (low < high) {
		size_t middle = (low + high) / 2;

		if (p->regions.items[middle].to <= address)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

static void insert_region(struct sampled_process *p, struct region new)
{
	size_t first = region_above(p, new.from), end = first, count = 0;
	struct region parts[3];

	while (end < p->regions.count && p->regions.items[end].from < new.to)
		end++;
	if (first < end && p->regions.items[first].from < new.from) {
		parts[count] = p->regions.items[first];
		parts[count++].to = new.from;
	}
	parts[count++] = new;
	if (first < end && p->regions.items[end - 1].to > new.to) {
		parts[count] = p->regions.items[end - 1];
		parts[count++].from = new.to;
	}

	size_t after = p->regions.count - end;

	p->regions.count = first + count + after;
	ARRAY_RESERVE(p->regions, p->regions.count);
	memmove(p->regions.items + first + count, p->regions.items + end, after * sizeof(new));
	memcpy(p->regions.items + first, parts, count * sizeof(new));
}

static bool is_mapped_so(const struct sampled_process *p, const struct region *new)
{
	size_t at = region_above(p, new->from);
	const struct region *old = at < p->regions.count ? &p->regions.items[at] : NULL;

	return old && old->from == new->from && old->to == new->to &&
	       old->mapping.path == new->mapping.path &&
	       old->mapping.start - old->mapping.file_offset ==
		       new->from - new->mapping.file_offset;
}

static struct region make_region(struct spaces *s, const struct code_mapping *m)
{
	struct region r = { m->start, m->start + m->size, *m, 0 };
	bool is_anonymous = !*m->path || !strncmp(m->path, "//", 2) ||
			    !strncmp(m->path, "/memfd:", 7) || !strncmp(m->path, "/dev/zero", 9);

	r.mapping.path = keep_text(s, is_anonymous ? ANONYMOUS : m->path);
	r.mapping.build_id = m->build_id ? keep_text(s, m->build_id) : NULL;
	return r;
}

void spaces_map(struct spaces *s, uint32_t pid, const struct code_mapping *mapping)
{
	struct sampled_process *p = process_of(s, pid);
	struct region r = make_region(s, mapping);

	if (r.to <= r.from)
		return;
	/* An exec maps the program before its loader. */
	if (p->awaits_program && *r.mapping.path == '/') {
		p->program = r.mapping.path;
		p->awaits_program = false;
	}
	insert_region(p, r);
}

/* "START-END PERMISSIONS OFFSET DEVICE INODE PATH". Gives false unless it is executable. */
static bool parse_maps_line(char *line, struct code_mapping *m)
{
	char *at;

	m->start = strtoull(line, &at, 16);
	m->size = *at ? strtoull(at + 1, &at, 16) - m->start : 0;
	if (strlen(at) < 5 || at[3] != 'x')
		return false;
	m->file_offset = strtoull(at + 5, &at, 16);
	at += strspn(at, " ");
	m->inode = strtoull(at + strcspn(at, " "), &at, 10);
	at[strcspn(at, "\n")] = '\0';
	m->path = at + strspn(at, " ");
	return m->start + m->size > m->start;
}

static void read_program(struct spaces *s, struct sampled_process *p)
{
	char link[64], program[PATH_MAX];

	snprintf(link, sizeof(link), "/proc/%" PRIu32 "/exe", p->pid);

	ssize_t size = readlink(link, program, sizeof(program) - 1);

	if (size > 0) {
		program[size] = '\0';
		p->program = keep_text(s, program);
		p->awaits_program = false;
	}
}

static struct sampled_process *caught_up(struct spaces *s, uint32_t pid)
{
	struct sampled_process *p = process_of(s, pid);
	struct code_mapping m = { 0 };
	char path[64], *line = NULL;
	size_t capacity = 0;

	if (p->known_in == s->era)
		return p;
	p->known_in = s->era;
	snprintf(path, sizeof(path), "/proc/%" PRIu32 "/maps", pid);

	FILE *maps = fopen(path, "re");

	if (!maps)
		return p;
	m.mapped_wall_ns = clock_ns(CLOCK_REALTIME);
	read_program(s, p);
	while (getline(&line, &capacity, maps) > 0) {
		if (!parse_maps_line(line, &m))
			continue;

		struct region r = make_region(s, &m);

		if (!is_mapped_so(p, &r))
			insert_region(p, r);
	}
	free(line);
	fclose(maps);
	return p;
}

void spaces_catch_up(struct spaces *s, uint32_t pid)
{
	caught_up(s, pid);
}

void spaces_doubt(struct spaces *s)
{
	s->era++;
}

static struct sampled_process *start_afresh(struct spaces *s, uint32_t pid)
{
	struct sampled_process *p = process_of(s, pid);

	*p = (struct sampled_process){ .pid = pid, .known_in = s->era, .regions = p->regions };
	p->regions.count = 0;
	return p;
}

void spaces_fork(struct spaces *s, uint32_t parent, uint32_t child)
{
	if (parent == child)
		return;

	const struct sampled_process *from = caught_up(s, parent);
	struct sampled_process *to = start_afresh(s, child);

	to->program = from->program;
	for (size_t i = 0; i < from->regions.count; i++)
		*ARRAY_ADD(to->regions) = from->regions.items[i];
	if (!to->regions.count)
		to->known_in = 0;
}

void spaces_exec(struct spaces *s, uint32_t pid)
{
	start_afresh(s, pid)->awaits_program = true;
}

static void forget_if_exited(struct spaces *s, uint32_t pid)
{
	size_t at = place_of(s, pid);

	if (at == s->processes.count)
		return;

	struct sampled_process **slot = &s->processes.items[at];

	if ((*slot)->pid != pid || !(*slot)->has_exited)
		return;
	/* If the process still exists, its mappings can be read from /proc again. */
	free_process(*slot);
	memmove(slot, slot + 1, (--s->processes.count - at) * sizeof(*slot));
}

void spaces_exit(struct spaces *s, uint32_t pid)
{
	uint32_t *oldest = &s->exited[s->exit_count++ % EXITS_KEPT];

	forget_if_exited(s, *oldest);
	*oldest = pid;
	process_of(s, pid)->has_exited = true;
}

static const char *identify(struct spaces *s, uint32_t pid, const struct code_mapping *m)
{
	if (m->build_id || *m->path != '/')
		return m->build_id;

	/* Paths to try: ours, the process's own in a container, and two that lead even to a deleted
	 * file. */
	char *paths[] = { xstrdup(m->path), xasprintf("/proc/%" PRIu32 "/root%s", pid, m->path),
			  xasprintf("/proc/%" PRIu32 "/exe", pid),
			  xasprintf("/proc/%" PRIu32 "/map_files/%" PRIx64 "-%" PRIx64, pid,
				    m->start, m->start + m->size) };
	const char *id = NULL;

	for (size_t i = 0; i < COUNT_OF(paths); i++) {
		if (!id)
			id = identity_of_file(s->cache, paths[i], m->inode, m->mapped_wall_ns);
		free(paths[i]);
	}
	return id;
}

uint32_t spaces_find(struct spaces *s, uint32_t pid, uint64_t address, bool *is_generated)
{
	struct sampled_process *p = caught_up(s, pid);
	size_t at = region_above(p, address);

	if (at == p->regions.count || p->regions.items[at].from > address)
		return 0;

	struct region *r = &p->regions.items[at];
	const struct code_mapping *m = &r->mapping;

	*is_generated = !strcmp(m->path, ANONYMOUS);
	if (!r->logged)
		r->logged = log_add_mapping(s->log,
					    &(struct mapping){ .path = m->path,
							       .build_id = identify(s, pid, m),
							       .start = m->start,
							       .size = m->size,
							       .file_offset = m->file_offset,
							       .is_main = m->path == p->program });
	return r->logged;
}

uint32_t spaces_kernel(struct spaces *s)
{
	if (!s->kernel)
		s->kernel = log_add_mapping(s->log, &(struct mapping){ .path = "[kernel]" });
	return s->kernel;
}
