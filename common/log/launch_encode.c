#include "common/log/launch_encode.h"

#define DEVICE_IS_DEFINED 0x80

static void define(struct frame_encoder *frames, enum record_type type, struct bytes *body)
{
	frame_encoder_add_definition(frames, type, body);
	free(body->data);
}

static uint32_t look_up_text(struct launch_encoder *e, struct frame_encoder *frames,
			     const char *text)
{
	size_t known = e->texts.count, index = names_add(&e->texts, text);

	if (index == known) {
		struct bytes body = { 0 };

		if (e->texts.items[index].size > LOG_MAX_TEXT && !frames->failure.status)
			error_set(&frames->failure, STATUS_FAILED,
				  "over the log's limit of %u bytes in one text", LOG_MAX_TEXT);
		bytes_add_text(&body, text);
		define(frames, RECORD_LAUNCH_TEXT, &body);
	}
	return (uint32_t)index + 1;
}

/* A kernel's name can be 2 kB long, and comparing it is several times quicker than hashing it. */
static uint32_t text_number(struct launch_encoder *e, struct frame_encoder *frames,
			    const char *text)
{
	if (!text || !*text)
		return 0;
	if (!e->text_by_address)
		e->text_by_address = xcalloc(LAUNCH_TEXT_CACHE, sizeof(*e->text_by_address));

	uint32_t *guess = &e->text_by_address[((uintptr_t)text * 0x9e3779b97f4a7c15u >> 40) %
					      LAUNCH_TEXT_CACHE];
	if (!*guess || strcmp(e->texts.items[*guess - 1].text, text) != 0)
		*guess = look_up_text(e, frames, text);
	return *guess;
}

static void expect_device(struct launch_encoder *e, struct frame_encoder *frames, uint32_t device,
			  unsigned flags, const struct launch_device *span)
{
	struct bytes body = { 0 };

	flags = (flags & DEVICE_FLAGS) | DEVICE_IS_DEFINED;
	ARRAY_RESERVE(e->device_flags, (size_t)device + 1);
	if (!(flags & ~e->device_flags.items[device]))
		return;
	if (!e->device_flags.items[device] && ++e->devices > LOG_MAX_LAUNCH_DEVICES &&
	    !frames->failure.status)
		error_set(&frames->failure, STATUS_FAILED,
			  "over the log's limit of %d devices in a run", LOG_MAX_LAUNCH_DEVICES);
	e->device_flags.items[device] |= (uint8_t)flags;
	bytes_add_uint(&body, device);
	bytes_add_uint(&body,
		       (e->device_flags.items[device] & ~(DEVICE_IS_DEFINED | DEVICE_HAS_SPAN)) |
			       (span ? DEVICE_HAS_SPAN : 0));
	if (span) {
		bytes_add_uint(&body, (uint64_t)span->from_ns);
		bytes_add_uint(&body, (uint64_t)span->until_ns);
	}
	define(frames, RECORD_LAUNCH_DEVICE, &body);
	if (e->is_expected)
		return;

	/* Release 1.0 copies this and not the launches, which is how their loss is noticed. */
	e->is_expected = true;
	body = (struct bytes){ 0 };
	encode_attribute(&body, &(struct attribute){ .kind = ATTRIBUTE_INFO,
						     .key = INFO_LAUNCHES,
						     .text = "recorded" });
	define(frames, RECORD_ATTRIBUTE, &body);
}

void launch_encoder_expect(struct launch_encoder *e, struct frame_encoder *frames,
			   const struct launch_device *device)
{
	expect_device(e, frames, text_number(e, frames, device->name), device->flags,
		      device->flags & DEVICE_HAS_SPAN ? device : NULL);
}

/* Programs repeat their launches in one order, and checking a guess is quicker than hashing. */
static uint32_t site_number(struct launch_encoder *e, const uint64_t site[SITE_FIELDS])
{
	const size_t size = SITE_FIELDS * sizeof(*site);
	uint32_t previous = e->rows.count ? e->rows.items[e->rows.count - 1].site : 0;

	ARRAY_RESERVE(e->successors, (size_t)previous + 1);

	uint32_t *guess = &e->successors.items[previous];
	if (*guess >= e->sites.count || memcmp(e->sites.items[*guess].text, site, size) != 0)
		*guess = (uint32_t)names_add_bytes(&e->sites, site, size);
	return *guess;
}

void launch_encoder_add(struct launch_encoder *e, struct frame_encoder *frames,
			const struct launch *l, int64_t time_ns)
{
	bool has_call = l->has_call && !l->is_total;
	uint64_t site[SITE_FIELDS];

	site[SITE_KIND] = l->kind;
	site[SITE_FLAGS] = (has_call ? SITE_HAS_CALL : 0) | (l->is_carried ? SITE_IS_CARRIED : 0) |
			   (l->is_total ? SITE_IS_TOTAL : 0);
	site[SITE_PROCESS] = l->process;
	site[SITE_QUEUE] = l->queue;
	site[SITE_REGISTERS] = l->registers;
	site[SITE_BYTES] = l->bytes;
	site[SITE_LANE] = site[SITE_COUNT] = site[SITE_MIN] = site[SITE_P50] = site[SITE_MAX] = 0;
	site[SITE_DEVICE] = text_number(e, frames, l->device);
	site[SITE_TRACK] = text_number(e, frames, l->track);
	site[SITE_OP] = text_number(e, frames, l->op);
	site[SITE_NAME] = text_number(e, frames, l->name);
	for (int i = 0; i < 3; i++) {
		site[SITE_GRID + i] = l->grid[i];
		site[SITE_BLOCK + i] = l->block[i];
	}
	if (l->is_total) {
		site[SITE_COUNT] = l->count ? l->count : 1;
		site[SITE_MIN] = (uint64_t)l->min_ns;
		site[SITE_P50] = (uint64_t)l->p50_ns;
		site[SITE_MAX] = (uint64_t)l->max_ns;
	}
	expect_device(e, frames, (uint32_t)site[SITE_DEVICE],
		      (l->is_total ? 0 : DEVICE_HAS_STARTS) | (has_call ? DEVICE_HAS_CALLS : 0),
		      NULL);

	size_t row = e->rows.count;
	uint32_t number = site_number(e, site);
	e->unsorted |= row && time_ns < e->rows.items[row - 1].time_ns;
	*ARRAY_ADD(e->rows) = (struct launch_row){
		.time_ns = time_ns,
		.call_ns = has_call ? l->call_ns : time_ns,
		.start_ns = l->is_total ? time_ns : l->start_ns,
		.duration_ns = l->duration_ns,
		.site = number,
		.arrival = (uint32_t)row,
	};
}

/* Traces in whole microseconds have a divisor of 1000. Zeros at a column's end are left out. */
static void add_column(struct bytes *out, struct bytes *scratch, const uint64_t *values,
		       size_t count)
{
	uint64_t divisor = 0;

	while (count && !values[count - 1])
		count--;
	for (size_t i = 0; i < count && divisor != 1; i++) {
		for (uint64_t other = (int64_t)values[i] < 0 ? -values[i] : values[i]; other;) {
			uint64_t rest = divisor % other;

			divisor = other;
			other = rest;
		}
	}
	divisor = divisor > INT64_MAX ? 1 : divisor;
	scratch->size = 0;
	if (count)
		bytes_add_uint(scratch, divisor);
	for (size_t i = 0; i < count; i++)
		bytes_add_int(scratch, divisor > 1 ? (int64_t)values[i] / (int64_t)divisor
						   : (int64_t)values[i]);
	bytes_add_sized(out, scratch->data, scratch->size);
}

/* A record under construction. Its sites are numbered in the order of their first rows. */
struct record_columns {
	size_t rows, sites, sites_met;
	uint64_t *row_fields, *site_fields; /* one column after another */
	uint32_t *numbers;		    /* by the encoder's site: 1 + its number, or 0 */
	struct site_history *history;
	struct names lanes;
	ARRAY(uint32_t) first_sites; /* by lane */
};

static void meet_site(struct record_columns *c, const struct name *key)
{
	uint64_t f[SITE_FIELDS];
	size_t site = c->sites_met++;

	memcpy(f, key->text, sizeof(f));

	uint64_t lane_key[] = { f[SITE_DEVICE], f[SITE_PROCESS], f[SITE_QUEUE] };
	size_t lane = names_add_bytes(&c->lanes, lane_key, sizeof(lane_key));
	if (lane == c->first_sites.count)
		*ARRAY_ADD(c->first_sites) = (uint32_t)site;
	f[SITE_LANE] = c->history[site].lane = c->first_sites.items[lane];
	for (size_t i = 0; i < SITE_FIELDS; i++)
		c->site_fields[i * c->sites + site] = f[i];
}

static void fill_columns(struct record_columns *c, const struct launch_encoder *e)
{
	int64_t time_ns = e->rows.items[0].time_ns;
	uint32_t previous = 0;

	for (size_t i = 0; i < c->rows; i++) {
		const struct launch_row *row = &e->rows.items[i];
		uint64_t *f = &c->row_fields[i];
		bool is_new = !c->numbers[row->site];

		if (is_new) {
			meet_site(c, &e->sites.items[row->site]);
			c->numbers[row->site] = (uint32_t)c->sites_met;
		}

		uint32_t site = c->numbers[row->site] - 1;
		struct site_history *own = &c->history[site], *lane = &c->history[own->lane];
		bool has_call = c->site_fields[SITE_FLAGS * c->sites + site] & SITE_HAS_CALL;

		f[ROW_STEP * c->rows] = (uint64_t)(row->time_ns - time_ns);
		time_ns = row->time_ns;
		f[ROW_SITE * c->rows] = is_new					 ? UINT64_MAX
					: site == c->history[previous].successor ? 0
										 : site + 1;
		f[ROW_CALL * c->rows] = (uint64_t)row->call_ns - (uint64_t)time_ns;
		f[ROW_START * c->rows] =
			(uint64_t)row->start_ns -
			(has_call ? expected_start_ns(lane, time_ns) : (uint64_t)time_ns);
		f[ROW_DURATION * c->rows] = (uint64_t)row->duration_ns - own->duration_ns;
		previous = c->history[previous].successor = site;
		own->duration_ns = (uint64_t)row->duration_ns;
		lane->lane_end_ns = (uint64_t)row->start_ns + own->duration_ns;
	}
}

static int compare_rows(const void *left, const void *right)
{
	const struct launch_row *a = left, *b = right;

	return a->time_ns != b->time_ns ? COMPARE(a->time_ns, b->time_ns)
					: COMPARE(a->arrival, b->arrival);
}

void launch_encoder_flush(struct launch_encoder *e, struct frame_encoder *frames)
{
	size_t rows = e->rows.count, sites = e->sites.count;
	struct bytes body = { 0 }, scratch = { 0 };

	if (!rows)
		return;
	if (e->unsorted)
		ARRAY_SORT(e->rows, compare_rows);

	AUTO_FREE uint64_t *fields = xcalloc(rows * ROW_FIELDS + sites * SITE_FIELDS, 8);
	AUTO_FREE uint32_t *numbers = xcalloc(sites, sizeof(*numbers));
	AUTO_FREE struct site_history *history = xcalloc(sites, sizeof(*history));
	struct record_columns c = { .rows = rows,
				    .sites = sites,
				    .row_fields = fields,
				    .site_fields = fields + rows * ROW_FIELDS,
				    .numbers = numbers,
				    .history = history };
	fill_columns(&c, e);

	bytes_add_uint(&body, (uint64_t)e->rows.items[0].time_ns);
	bytes_add_uint(&body,
		       (uint64_t)(e->rows.items[rows - 1].time_ns - e->rows.items[0].time_ns));
	bytes_add_uint(&body, rows);
	bytes_add_uint(&body, sites);
	for (size_t i = 0; i < ROW_FIELDS; i++)
		add_column(&body, &scratch, &c.row_fields[i * rows], rows);
	for (size_t i = 0; i < SITE_FIELDS; i++)
		add_column(&body, &scratch, &c.site_fields[i * sites], sites);
	frame_encoder_add_data(frames, RECORD_LAUNCHES, &body, rows);

	free(body.data);
	free(scratch.data);
	free(c.first_sites.items);
	names_clear(&c.lanes);
	names_clear(&e->sites);
	e->rows.count = 0;
	e->unsorted = false;
}

void launch_encoder_clear(struct launch_encoder *e)
{
	names_clear(&e->texts);
	names_clear(&e->sites);
	free(e->text_by_address);
	free(e->device_flags.items);
	free(e->rows.items);
	free(e->successors.items);
	*e = (struct launch_encoder){ 0 };
}
