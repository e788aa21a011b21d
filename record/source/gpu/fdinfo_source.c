#include "record/source/gpu/fdinfo_source.h"

#include <stdio.h>
#include <unistd.h>

#include "record/source/gpu/busy_counter.h"
#include "record/source/gpu/drm_clients.h"
#include "record/source/gpu/drm_fd_scan.h"

#define VISIBLE_ONLY "covers only the processes that this user can see"
/* Each read takes the driver's locks and walks a client's buffers. */
#define MIN_PERIOD_NS (10 * NS_PER_MS)
#define TEXT_SIZE 8192
#define MAX_UNSEEN_SHARE 0.05

static const struct driver {
	const char *name;
	const char *keys[FDINFO_MAX_ENGINES];
	const char *intel_classes[FDINFO_MAX_ENGINES]; /* the keys as the PMU names them */
	bool omits_idle_engines, read_wakes;
} drivers[] = {
	{ .name = "i915",
	  .keys = { "render", "copy", "video", "video-enhance", "compute" },
	  .intel_classes = { "rcs", "bcs", "vcs", "vecs", "ccs" } },
	{ .name = "xe",
	  .keys = { "rcs", "bcs", "vcs", "vecs", "ccs" },
	  .intel_classes = { "rcs", "bcs", "vcs", "vecs", "ccs" },
	  .read_wakes = true },
	{ .name = "amdgpu",
	  .keys = { "gfx", "compute", "dma", "dec", "enc", "enc_1", "jpeg", "vpe" },
	  .omits_idle_engines = true },
	{ .name = "msm", .keys = { "gpu" } },
	{ .name = "panfrost", .keys = { "fragment", "vertex-tiler" } },
	{ .name = "panthor", .keys = { "panthor" } },
	{ .name = "v3d", .keys = { "bin", "render", "tfu", "csd" } },
};

/* The streams of one set of processes on one GPU. */
struct view {
	int util, engines[FDINFO_MAX_ENGINES];
	struct gpu_load util_load, loads[FDINFO_MAX_ENGINES];
	bool wanted;
};

struct card {
	struct gpu gpu;
	const struct driver *driver;
	int power_state_fd;
	struct clients clients;
	struct view tree, all;
	int mem_used, mem_host;

	int64_t last_ns;	  /* -1 before a run's first poll */
	bool is_asleep, was_read; /* at the poll before */
	double tree_work, tree_unseen_work;
	bool has_mute_file; /* one is open that says nothing of its use */
	/* What has been learned of the driver. */
	unsigned engines_named;
	bool lacks_engines, lacks_memory;
};

struct usage {
	struct source source;
	ARRAY(struct card) cards;
	struct holders holders;
	struct pid_list pids;
	bool watches_everyone, tree_is_denied, tree_used_kfd;
};

static bool owns_node(const struct card *card, const char *node)
{
	return *node && (!strcmp(card->gpu.card, node) || !strcmp(card->gpu.render_node, node));
}

static bool owns_client(const struct card *card, const struct fdinfo *info)
{
	return *info->address ? !strcmp(info->address, card->gpu.address)
			      : !*card->gpu.address && !strcmp(info->driver, card->driver->name);
}

static bool is_read(const struct card *card, const struct holder *holder)
{
	return !card->is_asleep && (holder->in_tree || card->all.wanted);
}

static void observe_file(struct usage *u, const struct holder *holder, const struct held_file *file)
{
	struct card *owner = NULL;
	struct fdinfo info;
	char text[TEXT_SIZE];

	for (size_t i = 0; i < u->cards.count; i++)
		if (owns_node(&u->cards.items[i], file->node))
			owner = &u->cards.items[i];
	if ((owner && !is_read(owner, holder)) ||
	    !holders_read(u->source.setup->proc_fd, holder->pid, file->fd, text, sizeof(text)))
		return;
	if (!fdinfo_parse(text, &info)) {
		/* The descriptor may have become another file's since the scan. */
		if (owner && holders_still_has(u->source.setup->proc_fd, holder->pid, file))
			owner->has_mute_file = true;
		return;
	}
	for (size_t i = 0; i < u->cards.count; i++)
		if (owns_client(&u->cards.items[i], &info) && is_read(&u->cards.items[i], holder))
			clients_observe(&u->cards.items[i].clients, &info, holder->in_tree,
					source_now_ns(&u->source));
}

static void observe_holders(struct usage *u)
{
	size_t in_tree = 0, denied = 0;

	for (size_t i = 0; i < u->holders.list.count; i++) {
		const struct holder *holder = &u->holders.list.items[i];

		in_tree += holder->in_tree;
		denied += holder->in_tree && holder->denied;
		u->tree_used_kfd |= holder->in_tree && holder->has_kfd;
		for (size_t f = 0; f < holder->files.count; f++)
			observe_file(u, holder, &holder->files.items[f]);
	}
	/* Nobody can read the descriptors of a process that has ended. */
	if (!u->source.run->is_last_read)
		u->tree_is_denied = in_tree && denied == in_tree;
}

/* A driver that gives no figures must not pass for an idle GPU. */
static void learn_driver(struct usage *u, struct card *card, const struct client_sum *sum)
{
	bool is_silent = card->has_mute_file && !sum->clients;

	card->engines_named |= sum->engines_named;
	if (is_silent || sum->clients) {
		card->lacks_engines =
			is_silent || (!card->engines_named && !card->driver->omits_idle_engines);
		card->lacks_memory = !sum->with_memory;
	}
	if (card->lacks_engines)
		source_warn(
			&u->source,
			"gpu%u: %s gives no engine times in fdinfo; it needs a newer kernel, or "
			"`profiling` set in its sysfs folder",
			card->gpu.number, card->gpu.driver);
	if (card->lacks_memory && card->mem_used != STREAM_UNWANTED)
		source_warn(
			&u->source,
			"proc.gpu%u.mem_used is missing: %s gives no memory in fdinfo; it needs a "
			"newer kernel",
			card->gpu.number, card->gpu.driver);
}

static void advance_view(struct view *view, const struct client_sum *sum, int64_t elapsed_ns)
{
	int64_t busiest_ns = 0;

	for (size_t i = 0; i < FDINFO_MAX_ENGINES; i++)
		busiest_ns = max_ns(busiest_ns,
				    gpu_load_add(&view->loads[i], sum->busy_ns[i], elapsed_ns));
	gpu_load_add(&view->util_load, (double)busiest_ns, elapsed_ns);
}

static void put_load(struct usage *u, int stream, int64_t now_ns, const struct gpu_load *load,
		     enum missing missing)
{
	if (missing)
		source_put_missing(&u->source, stream, now_ns, missing);
	else
		gpu_load_put(&u->source, stream, now_ns, load);
}

static void put_view(struct usage *u, const struct card *card, const struct view *view,
		     int64_t now_ns)
{
	bool is_tree = view == &card->tree;
	bool uses_rocm = is_tree && u->tree_used_kfd && gpu_driver_is(&card->gpu, "amdgpu");
	enum missing missing = is_tree && u->tree_is_denied	  ? MISSING_DENIED
			       : card->lacks_engines || uses_rocm ? MISSING_UNSUPPORTED
								  : MISSING_NO;

	if (uses_rocm && view->wanted)
		source_warn(&u->source,
			    "proc.gpu%u's loads are missing: ROCm's work does not show in fdinfo; "
			    "gpu%u.util has it",
			    card->gpu.number, card->gpu.number);
	put_load(u, view->util, now_ns, &view->util_load, missing);
	for (size_t i = 0; card->driver->keys[i]; i++) {
		bool is_absent = card->engines_named && !(card->engines_named >> i & 1) &&
				 !card->driver->omits_idle_engines;

		put_load(u, view->engines[i], now_ns, &view->loads[i],
			 !missing && is_absent ? MISSING_UNSUPPORTED : missing);
	}
}

static void put_memory(struct usage *u, const struct card *card, const struct client_sum *sum,
		       int64_t now_ns)
{
	struct reading reading = { .time_ns = now_ns,
				   .missing = u->tree_is_denied	   ? MISSING_DENIED
					      : card->is_asleep	   ? MISSING_ASLEEP
					      : card->lacks_memory ? MISSING_UNSUPPORTED
								   : MISSING_NO };

	/* After the command has exited, a reading of 0 would be misleading. */
	if (u->source.run->is_last_read && !sum->clients)
		return;
	reading.value = number_from_uint(sum->device_bytes);
	source_put(&u->source, card->mem_used, &reading);
	reading.value = number_from_uint(sum->host_bytes);
	source_put(&u->source, card->mem_host, &reading);
}

/* Warns of work done before the first read. Else a short command would look like a light load. */
static void tell_unseen_work(struct usage *u, struct card *card, const struct client_sum *tree)
{
	card->tree_work += tree->work;
	card->tree_unseen_work += card->was_read ? tree->past_work : 0;
	card->was_read = !card->is_asleep;
	if (u->source.run->is_last_read && card->tree.wanted &&
	    card->tree_unseen_work > MAX_UNSEEN_SHARE * card->tree_work)
		source_warn(
			&u->source,
			"proc.gpu%u's loads are too low: they leave out what clients did before "
			"their first read; use a shorter -I, or a longer run",
			card->gpu.number);
}

/* A sleeping GPU's clients are not read, which could wake it. Its engines are known to be idle. */
static void usage_read(struct source *src, int64_t now_ns)
{
	struct usage *u = (struct usage *)src;

	for (size_t i = 0; i < u->cards.count; i++) {
		struct card *card = &u->cards.items[i];

		card->is_asleep = card->driver->read_wakes && gpu_is_asleep(card->power_state_fd);
		card->has_mute_file = false;
	}
	if (src->run->pid)
		source_pids(src, &u->pids);
	/* A client that is found now could add nothing. */
	if (!src->run->is_last_read)
		holders_update(&u->holders, src->setup->proc_fd, &u->pids, u->watches_everyone,
			       now_ns);
	/* The scan may have taken a while. */
	now_ns = src->run->is_last_read ? now_ns : source_now_ns(src);
	observe_holders(u);
	for (size_t i = 0; i < u->cards.count; i++) {
		struct card *card = &u->cards.items[i];
		struct client_poll poll;

		clients_sum(&card->clients, &poll);
		learn_driver(u, card, &poll.all);
		tell_unseen_work(u, card, &poll.tree);
		if (!poll.stood_still) {
			advance_view(&card->all, &poll.all,
				     card->last_ns < 0 ? 0 : now_ns - card->last_ns);
			advance_view(&card->tree, &poll.tree,
				     card->last_ns < 0 ? 0 : now_ns - card->last_ns);
			card->last_ns = now_ns;
		}
		put_view(u, card, &card->all, now_ns);
		put_view(u, card, &card->tree, now_ns);
		put_memory(u, card, &poll.tree, now_ns);
	}
}

static void restart_view(struct view *view)
{
	view->util_load = (struct gpu_load){ 0 };
	memset(view->loads, 0, sizeof(view->loads));
}

/* The first scan of all processes is the costly one, so it is done before time zero. */
static int usage_attach(struct source *src, struct error *err)
{
	struct usage *u = (struct usage *)src;

	(void)err;
	holders_clear(&u->holders);
	holders_update(&u->holders, src->setup->proc_fd, &(struct pid_list){ 0 },
		       u->watches_everyone, 0);
	return 0;
}

static void usage_begin(struct source *src)
{
	struct usage *u = (struct usage *)src;

	u->tree_is_denied = u->tree_used_kfd = false;
	for (size_t i = 0; i < u->cards.count; i++) {
		clients_forget(&u->cards.items[i].clients);
		restart_view(&u->cards.items[i].tree);
		restart_view(&u->cards.items[i].all);
		u->cards.items[i].last_ns = -1;
		u->cards.items[i].was_read = false;
		u->cards.items[i].tree_work = u->cards.items[i].tree_unseen_work = 0;
	}
}

static void usage_close(struct source *src)
{
	struct usage *u = (struct usage *)src;

	for (size_t i = 0; i < u->cards.count; i++) {
		clients_free(&u->cards.items[i].clients);
		if (u->cards.items[i].power_state_fd >= 0)
			close(u->cards.items[i].power_state_fd);
	}
	holders_clear(&u->holders);
	free(u->pids.pids.items);
	free(u->cards.items);
	free(u);
}

/* fdinfo has only the mean of a class of engines. Where an Intel class is known to have one engine,
 * the stream has the name that the PMU gives that. Returns false if it is known to have none. */
static bool name_engine(const struct driver *driver, size_t slot, const struct names *listed,
			char name[GPU_NAME_SIZE])
{
	const char *class = driver->intel_classes[slot];
	size_t count = 0;

	for (size_t i = 0; class && i < listed->count; i++)
		count += !strncmp(listed->items[i].text, class, strlen(class));
	snprintf(name, GPU_NAME_SIZE, "%s%s", class ? class : driver->keys[slot],
		 class && (count == 1 || !strcmp(class, "rcs")) ? "0" : "");
	return count || !listed->count;
}

static void clear_view(struct view *view)
{
	view->util = STREAM_UNWANTED;
	for (size_t i = 0; i < FDINFO_MAX_ENGINES; i++)
		view->engines[i] = STREAM_UNWANTED;
}

static int add_load(struct usage *u, struct card *card, struct view *view, const char *name,
		    enum offer offer)
{
	bool is_tree = view == &card->tree;
	struct stream stream = gpu_load_stream(name, is_tree ? NULL : VISIBLE_ONLY);

	stream.flags = is_tree ? STREAM_OF_PROCESS : 0;
	int number = gpu_add_stream(&u->source, &card->gpu, stream, offer);
	view->wanted |= number != STREAM_UNWANTED;
	return number;
}

static void add_engines(struct usage *u, struct card *card, struct view *view,
			const struct names *listed, enum offer offer)
{
	char name[GPU_NAME_SIZE];

	for (size_t i = 0; card->driver->keys[i]; i++)
		if (name_engine(card->driver, i, listed, name))
			view->engines[i] = add_load(u, card, view, name, offer);
}

static int add_memory(struct usage *u, const struct card *card, const char *name, enum offer offer)
{
	struct stream stream = { .name = name,
				 .unit = "MiB",
				 .flags = STREAM_OF_PROCESS,
				 .scale = GPU_SCALE_MIB_PER_BYTE };

	return gpu_add_stream(&u->source, &card->gpu, stream, offer);
}

static void add_streams(struct usage *u, struct setup *setup, struct card *card,
			const struct pmu_outcome *others)
{
	bool lacks_util = names_find(&others->taken, "util") == NAMES_NONE;

	clear_view(&card->all);
	clear_view(&card->tree);
	card->mem_used = card->mem_host = STREAM_UNWANTED;
	if (lacks_util)
		card->all.util = add_load(u, card, &card->all, "util", OFFER_DEFAULT);
	/* Watching every process is costly, so where a sensor gives the load, these streams are on
	 * request only. */
	if (lacks_util || card->gpu.vendor != GPU_VENDOR_INTEL)
		add_engines(u, card, &card->all, &others->engines,
			    lacks_util ? OFFER_DEFAULT : OFFER_ON_REQUEST);
	u->watches_everyone |= card->all.wanted;
	if (card->all.wanted && others->refusal.status && !setup->listing)
		setup_warn(setup, "gpu%u's load " VISIBLE_ONLY ": %s", card->gpu.number,
			   others->refusal.text);
	if (setup->target == TARGET_NONE && !setup->listing)
		return;
	card->tree.util = add_load(u, card, &card->tree, "util", OFFER_DEFAULT);
	add_engines(u, card, &card->tree, &others->engines, OFFER_DEFAULT);
	card->mem_used = add_memory(u, card, "mem_used", OFFER_DEFAULT);
	card->mem_host = add_memory(u, card, "mem_host", OFFER_ON_REQUEST);
}

void gpu_usage_open(struct setup *setup, const struct gpu *gpu, const struct pmu_outcome *others)
{
	static const struct source_ops ops = { .name = "fdinfo",
					       .attach = usage_attach,
					       .begin = usage_begin,
					       .read = usage_read,
					       .close = usage_close };
	const struct driver *driver = NULL;

	/* By prefix, as msm's device is bound to msm_dpu or the like. */
	for (size_t i = 0; i < COUNT_OF(drivers); i++)
		if (!strncmp(gpu->driver, drivers[i].name, strlen(drivers[i].name)))
			driver = &drivers[i];
	if (!driver)
		return;

	struct usage *u = (struct usage *)setup_find_source(setup, &ops);
	if (!u) {
		u = xcalloc(1, sizeof(*u));
		setup_add_source(setup, &u->source, &ops);
		u->source.period_ns = gpu_period_ns(&u->source, MIN_PERIOD_NS);
		u->source.has_thread = u->source.has_budget = true;
	}

	struct card *card = ARRAY_ADD(u->cards);
	card->gpu = *gpu;
	card->driver = driver;
	card->power_state_fd = gpu_open_power_state(gpu, setup->root_fd);
	for (size_t i = 0; driver->keys[i]; i++)
		names_add(&card->clients.engines, driver->keys[i]);
	add_streams(u, setup, card, others);
}
