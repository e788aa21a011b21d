#include "record/source/gpu/drm_clients.h"

struct client_engine {
	uint64_t most_busy, total_cycles; /* the former in ns or cycles; it may dip for a while */
	int64_t time_ns;		  /* when total_cycles was read */
	double risen_ns;
	bool has_total;
};

struct client {
	uint64_t id, device_bytes, host_bytes;
	struct client_engine engines[FDINFO_MAX_ENGINES];
	double work; /* since the last poll, in ns or cycles */
	unsigned engines_named;
	bool is_known, is_seen, in_tree, has_memory;
	bool clock_moved, clock_stood;
};

static struct client *client_with_id(struct clients *set, uint64_t id)
{
	for (size_t i = 0; i < set->list.count; i++)
		if (set->list.items[i].id == id)
			return &set->list.items[i];

	struct client *client = ARRAY_ADD(set->list);
	*client = (struct client){ .id = id };
	return client;
}

static double rise_to(struct client_engine *engine, uint64_t busy)
{
	uint64_t rise = busy > engine->most_busy ? busy - engine->most_busy : 0;

	engine->most_busy += rise;
	return (double)rise;
}

/* total_cycles is a timestamp, taken as each client is read: it is never summed over clients. */
static double busy_ns_from_cycles(struct client *client, struct client_engine *engine,
				  const struct fdinfo_engine *now, int64_t time_ns)
{
	bool has_base = engine->has_total && now->total_cycles >= engine->total_cycles;

	if (has_base && now->total_cycles == engine->total_cycles) {
		client->clock_stood = true;
		return 0;
	}

	double cycles = rise_to(engine, now->cycles), busy_ns = 0;
	if (has_base)
		busy_ns = cycles / (double)(now->total_cycles - engine->total_cycles) *
			  (double)(time_ns - engine->time_ns);
	engine->total_cycles = now->total_cycles;
	engine->time_ns = time_ns;
	engine->has_total = true;
	client->clock_moved |= has_base;
	return busy_ns;
}

static void observe_engine(struct clients *set, struct client *client,
			   const struct fdinfo_engine *now, int64_t time_ns)
{
	if (!now->has_ns && !(now->has_cycles && now->has_total_cycles))
		return;

	size_t slot = set->engines.count < FDINFO_MAX_ENGINES
			      ? names_add(&set->engines, now->name)
			      : names_find(&set->engines, now->name);
	if (slot == NAMES_NONE)
		return;

	/* amdgpu leaves a key out while it is zero, so a known client's new key rose from there. */
	struct client_engine *engine = &client->engines[slot];
	uint64_t before = engine->most_busy;
	double busy_ns = now->has_ns ? rise_to(engine, now->busy_ns)
				     : busy_ns_from_cycles(client, engine, now, time_ns);
	engine->risen_ns = client->is_known ? busy_ns / (double)now->capacity : 0;
	client->work += (double)(engine->most_busy - before);
	client->engines_named |= 1u << slot;
}

void clients_observe(struct clients *set, const struct fdinfo *info, bool in_tree, int64_t time_ns)
{
	struct client *client = client_with_id(set, info->client_id);

	client->in_tree |= in_tree;
	if (client->is_seen)
		return;
	client->is_seen = true;
	client->has_memory = info->has_memory;
	client->device_bytes = info->device_bytes;
	client->host_bytes = info->host_bytes;
	for (size_t i = 0; i < info->engine_count; i++)
		observe_engine(set, client, &info->engines[i], time_ns);
}

static void add_client(struct client_sum *sum, const struct client *client)
{
	for (size_t i = 0; i < FDINFO_MAX_ENGINES; i++)
		sum->busy_ns[i] += client->engines[i].risen_ns;
	*(client->is_known ? &sum->work : &sum->past_work) += client->work;
	sum->device_bytes += client->device_bytes;
	sum->host_bytes += client->host_bytes;
	sum->clients++;
	sum->with_engines += client->engines_named != 0;
	sum->with_memory += client->has_memory;
	sum->engines_named |= client->engines_named;
}

void clients_sum(struct clients *set, struct client_poll *poll)
{
	bool moved = false, stood = false;
	size_t kept = 0;

	*poll = (struct client_poll){ 0 };
	for (size_t i = 0; i < set->list.count; i++) {
		struct client *client = &set->list.items[i];

		if (!client->is_seen)
			continue;
		add_client(&poll->all, client);
		if (client->in_tree)
			add_client(&poll->tree, client);
		moved |= client->clock_moved;
		stood |= client->clock_stood;
		for (size_t e = 0; e < FDINFO_MAX_ENGINES; e++)
			client->engines[e].risen_ns = 0;
		client->work = 0;
		/* A read that the driver gave up on has no figures, so later reads cannot be
		 * compared with it. */
		client->is_known |= client->has_memory || client->engines_named;
		client->is_seen = client->in_tree = false;
		client->clock_moved = client->clock_stood = false;
		set->list.items[kept++] = *client;
	}
	set->list.count = kept;
	poll->stood_still = stood && !moved;
}

void clients_forget(struct clients *set)
{
	set->list.count = 0;
}

void clients_free(struct clients *set)
{
	free(set->list.items);
	names_clear(&set->engines);
}
