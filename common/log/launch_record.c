#include "common/log/launch_record.h"

static struct launch_column open_column(struct cursor *body)
{
	struct launch_column c = { cursor_sized(body), 0 };

	if (cursor_left(&c.values))
		c.divisor = cursor_uint(&c.values);
	return c;
}

static inline uint64_t next_value(struct launch_column *c)
{
	return cursor_left(&c->values) ? (uint64_t)cursor_int(&c->values) * c->divisor : 0;
}

static bool is_duration(uint64_t ns)
{
	return ns <= LOG_MAX_TIME_NS;
}

/* In a slice, a call or a start may lie before the run's time zero. */
static bool is_time(uint64_t ns)
{
	return ns + LOG_MAX_TIME_NS <= 2 * (uint64_t)LOG_MAX_TIME_NS;
}

static bool read_site(struct launch_column *columns, size_t index, struct read_site *site)
{
	uint64_t f[SITE_FIELDS], small = 0;

	for (int i = 0; i < SITE_FIELDS; i++) {
		f[i] = next_value(&columns[i]);
		if (columns[i].values.bad)
			return false;
		if (i >= SITE_NAME && i <= SITE_REGISTERS && i != SITE_QUEUE)
			small |= f[i];
	}

	bool is_total = f[SITE_FLAGS] & SITE_IS_TOTAL;
	site->is_unknown = f[SITE_KIND] > LAUNCH_FILL;
	site->history = (struct site_history){ .lane = (uint32_t)f[SITE_LANE] };
	site->launch = (struct launch){
		.kind = site->is_unknown ? LAUNCH_KERNEL : (enum launch_kind)f[SITE_KIND],
		.has_call = f[SITE_FLAGS] & SITE_HAS_CALL,
		.is_carried = f[SITE_FLAGS] & SITE_IS_CARRIED,
		.is_total = is_total,
		.count = is_total ? f[SITE_COUNT] : 1,
		.min_ns = (int64_t)f[SITE_MIN],
		.p50_ns = (int64_t)f[SITE_P50],
		.max_ns = (int64_t)f[SITE_MAX],
		.process = (uint32_t)f[SITE_PROCESS],
		.registers = (uint32_t)f[SITE_REGISTERS],
		.queue = f[SITE_QUEUE],
		.bytes = f[SITE_BYTES],
		.name_id = (uint32_t)f[SITE_NAME],
		.device_id = (uint32_t)f[SITE_DEVICE],
		.op_id = (uint32_t)f[SITE_OP],
		.track_id = (uint32_t)f[SITE_TRACK],
	};
	for (int i = 0; i < 3; i++) {
		site->launch.grid[i] = (uint32_t)f[SITE_GRID + i];
		site->launch.block[i] = (uint32_t)f[SITE_BLOCK + i];
	}
	return small <= UINT32_MAX && f[SITE_LANE] <= index && site->launch.count &&
	       is_duration(f[SITE_COUNT]) && is_duration(f[SITE_MIN]) && is_duration(f[SITE_P50]) &&
	       is_duration(f[SITE_MAX]);
}

bool launch_reader_open(struct launch_reader *r, struct cursor body)
{
	struct launch_column site_columns[SITE_FIELDS];

	r->rows_left = cursor_bounded(&body, LAUNCH_RECORD_MAX_ROWS);
	/* Sites differ, so each takes a byte. That keeps a tiny record from claiming much memory.
	 */
	size_t sites = cursor_bounded(&body, r->rows_left);
	if (!sites || sites > cursor_left(&body))
		return false;
	for (int i = 0; i < ROW_FIELDS; i++)
		r->columns[i] = open_column(&body);
	for (int i = 0; i < SITE_FIELDS; i++)
		site_columns[i] = open_column(&body);

	ARRAY_RESERVE(r->sites, sites);
	r->sites.count = sites;
	r->site = r->sites_met = 0;
	for (size_t i = 0; i < sites; i++)
		if (!read_site(site_columns, i, &r->sites.items[i]))
			return false;
	return !body.bad;
}

uint64_t launch_reader_step(struct launch_reader *r)
{
	r->rows_left--;
	return next_value(&r->columns[ROW_STEP]);
}

static bool move_to_site(struct launch_reader *r)
{
	uint32_t *successor = &r->sites.items[r->site].history.successor;
	uint64_t code = next_value(&r->columns[ROW_SITE]);
	uint64_t site = !code ? *successor : code == UINT64_MAX ? r->sites_met++ : code - 1;

	r->site = *successor = (uint32_t)site;
	return site < r->sites_met && site < r->sites.count;
}

enum launch_result launch_reader_read(struct launch_reader *r, int64_t time_ns,
				      struct launch *launch)
{
	if (!move_to_site(r))
		return LAUNCH_MALFORMED;

	struct read_site *site = &r->sites.items[r->site];
	struct site_history *lane = &r->sites.items[site->history.lane].history;
	uint64_t call_ns = (uint64_t)time_ns + next_value(&r->columns[ROW_CALL]);
	uint64_t start_ns = next_value(&r->columns[ROW_START]);
	uint64_t duration_ns = site->history.duration_ns += next_value(&r->columns[ROW_DURATION]);
	bool bad = false;

	start_ns += site->launch.has_call ? expected_start_ns(lane, time_ns) : (uint64_t)time_ns;
	lane->lane_end_ns = start_ns + duration_ns;
	for (int i = 0; i < ROW_FIELDS; i++)
		bad |= r->columns[i].values.bad;
	if (bad || !is_time(call_ns) || !is_time(start_ns) || !is_duration(duration_ns))
		return LAUNCH_MALFORMED;

	*launch = site->launch;
	launch->time_ns = time_ns;
	launch->call_ns = (int64_t)call_ns;
	launch->start_ns = (int64_t)start_ns;
	launch->duration_ns = (int64_t)duration_ns;
	return site->is_unknown ? LAUNCH_UNKNOWN : LAUNCH_READ;
}
