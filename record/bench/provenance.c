#include "record/bench/provenance.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sha2.h>
#include <stdio.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/base/intern.h"
#include "record/session/shell_quote.h"
#include "record/source/proc_text.h"

#define TEXT_SIZE 64

struct hashed {
	struct stat st;
	char hex[SHA256_DIGEST_STRING_LENGTH]; /* "" if the file cannot be read */
};

struct bench_provenance {
	const struct bench_options *options;
	char *arguments;
	uint64_t id;
	int loadavg_fd;
	char start[TEXT_SIZE], load_before[TEXT_SIZE], governor[TEXT_SIZE];
	struct names paths;
	ARRAY(struct hashed) hashes;
};

static void format_now(char text[TEXT_SIZE])
{
	time_t now = (time_t)(clock_ns(CLOCK_REALTIME) / NS_PER_S);
	struct tm utc;

	if (!gmtime_r(&now, &utc) || !strftime(text, TEXT_SIZE, "%Y-%m-%dT%H:%M:%SZ", &utc))
		*text = '\0';
}

/* The three load averages. */
static void read_load(const struct bench_provenance *c, char text[TEXT_SIZE])
{
	text_read(c->loadavg_fd, text, TEXT_SIZE);
	for (int blanks = 0; *text; text++)
		if (*text == '\n' || (*text == ' ' && ++blanks == 3))
			break;
	*text = '\0';
}

static void read_governor(struct bench_provenance *c, const char *root)
{
	int cpu = 0;

	while (c->options->cpu_list && !CPU_ISSET(cpu, &c->options->cpus))
		cpu++;

	AUTO_FREE char *path =
		xasprintf("%s/sys/devices/system/cpu/cpu%d/cpufreq/scaling_governor", root, cpu);
	if (text_read_at(AT_FDCWD, path, c->governor, TEXT_SIZE) <= 0)
		snprintf(c->governor, TEXT_SIZE, "none");
	c->governor[strcspn(c->governor, "\n")] = '\0';
}

struct bench_provenance *bench_provenance_open(const struct bench_options *o)
{
	struct bench_provenance *c = xcalloc(1, sizeof(*c));
	const char *root = o->record.root ? o->record.root : "";
	AUTO_FREE char *loadavg = xasprintf("%s/proc/loadavg", root);

	c->options = o;
	c->arguments = words_join(o->argv + 1);
	if (getrandom(&c->id, sizeof(c->id), GRND_NONBLOCK) != sizeof(c->id))
		c->id = (uint64_t)clock_ns(CLOCK_REALTIME);
	c->loadavg_fd = open(loadavg, O_RDONLY | O_CLOEXEC);
	format_now(c->start);
	read_load(c, c->load_before);
	read_governor(c, root);
	return c;
}

void bench_provenance_close(struct bench_provenance *c)
{
	if (!c)
		return;
	if (c->loadavg_fd >= 0)
		close(c->loadavg_fd);
	names_clear(&c->paths);
	free(c->hashes.items);
	free(c->arguments);
	free(c);
}

char *bench_provenance_find_program(const char *name)
{
	const char *folders = getenv("PATH");

	if (strchr(name, '/'))
		return xstrdup(name);
	for (const char *at = folders ? folders : "/bin:/usr/bin";; at++) {
		int size = (int)strcspn(at, ":");
		char *path = xasprintf("%.*s/%s", size ? size : 1, size ? at : ".", name);
		struct stat st;

		if (stat(path, &st) == 0 && S_ISREG(st.st_mode) && access(path, X_OK) == 0)
			return path;
		free(path);
		at += size;
		if (!*at)
			return NULL;
	}
}

static bool is_unchanged(const struct stat *a, const struct stat *b)
{
	return a->st_dev == b->st_dev && a->st_ino == b->st_ino && a->st_size == b->st_size &&
	       a->st_ctim.tv_sec == b->st_ctim.tv_sec && a->st_ctim.tv_nsec == b->st_ctim.tv_nsec;
}

/* A hook may rebuild a program between runs. Returns whether it has a hash now, or sets errno. */
static bool refresh_hash(struct bench_provenance *c, const char *path)
{
	size_t index = names_add(&c->paths, path);
	struct hashed *h = index < c->hashes.count ? &c->hashes.items[index] : ARRAY_ADD(c->hashes);
	struct stat st;
	bool exists = stat(path, &st) == 0;

	if (exists && *h->hex && is_unchanged(&st, &h->st))
		return true;
	if (exists && !S_ISREG(st.st_mode))
		errno = S_ISDIR(st.st_mode) ? EISDIR : ESPIPE;
	if (!exists || !S_ISREG(st.st_mode) || !SHA256File(path, h->hex)) {
		*h->hex = '\0';
		return false;
	}
	h->st = st;
	return true;
}

int bench_provenance_hash(struct bench_provenance *c, const char *program_path, struct error *err)
{
	const struct texts *files = &c->options->hashed_files;

	if (program_path)
		refresh_hash(c, program_path);
	for (size_t i = 0; i < files->list.count; i++)
		if (!refresh_hash(c, files->list.items[i]))
			return error_errno(err, "--hash: cannot read %s", files->list.items[i]);
	return 0;
}

static void put_known(struct log_writer *log, const char *key, const char *text)
{
	if (text && *text)
		log_set_info(log, key, "%.*s", (int)LOG_MAX_TEXT, text);
}

static const char *hash_of(const struct bench_provenance *c, const char *path)
{
	return path ? c->hashes.items[names_find(&c->paths, path)].hex : NULL;
}

void bench_provenance_put(struct bench_provenance *c, const char *program_path,
			  struct log_writer *log)
{
	const struct bench_options *o = c->options;
	char now[TEXT_SIZE], load[TEXT_SIZE];

	format_now(now);
	read_load(c, load);
	log_set_info(log, INFO_BENCHMARK, "%016" PRIx64, c->id);
	put_known(log, "arguments", c->arguments);
	log_set_info(log, "seed", "%" PRId64, o->seed);
	put_known(log, "governor", c->governor);
	put_known(log, "pinned_to", o->cpu_list);
	put_known(log, "start", c->start);
	put_known(log, "end", now);
	put_known(log, "load_before", c->load_before);
	put_known(log, "load_after", load);
	put_known(log, "program", program_path);
	put_known(log, "program.sha256", hash_of(c, program_path));
	for (size_t i = 0; i < o->hashed_files.list.count; i++) {
		AUTO_FREE char *key = xasprintf("sha256.%s", o->hashed_files.list.items[i]);

		put_known(log, key, hash_of(c, o->hashed_files.list.items[i]));
	}
}
