#include "common/log/block.h"

enum { MARK_REASON = 0x0f, MARK_ESTIMATED = 0x10, MARK_AFTER_LOSS = 0x20 };

static void series_grow(struct series *s)
{
	s->capacity = s->capacity ? s->capacity * 2 : 16;
	s->times_ns = xrealloc(s->times_ns, s->capacity, sizeof(*s->times_ns));
	s->marks = xrealloc(s->marks, s->capacity, sizeof(*s->marks));
	for (unsigned i = 0; i < s->width; i++)
		s->numbers[i] = xrealloc(s->numbers[i], s->capacity, sizeof(struct number));
	if (s->digits)
		s->digits = xrealloc(s->digits, s->capacity, sizeof(*s->digits));
}

static void digits_to_numbers(struct series *s)
{
	for (size_t i = 0; s->has_digits && i < s->count; i++)
		s->numbers[0][i] = numbers_at(&(struct numbers){ s->digits, s->exp, NULL }, i);
	s->has_digits = false;
}

static bool can_keep_digits(const struct series *s, const struct readings *b)
{
	const struct numbers *values = &b->numbers[0];

	if (s->width > 1 || b->missing || values->in_full || !values->digits || values->exp > 0)
		return false;
	return !s->count || (s->has_digits && values->exp == s->exp &&
			     b->times_ns[0] >= s->times_ns[s->count - 1]);
}

void series_add(struct series *s, const struct reading *r)
{
	if (s->count == s->capacity)
		series_grow(s);
	digits_to_numbers(s);

	size_t row = s->count++;
	s->unsorted |= row && r->time_ns < s->times_ns[row - 1];
	s->times_ns[row] = r->time_ns;
	s->marks[row] = (uint8_t)(r->missing | (r->estimated ? MARK_ESTIMATED : 0) |
				  (r->after_loss ? MARK_AFTER_LOSS : 0));
	s->has_marks |= s->marks[row] != 0;
	s->numbers[0][row] = r->value;
	for (unsigned i = 1; i < s->width; i++)
		s->numbers[i][row] = r->extra[i - 1];
}

void series_add_block(struct series *s, const struct readings *b)
{
	while (s->count + b->count > s->capacity)
		series_grow(s);

	size_t row = s->count;
	if (can_keep_digits(s, b)) {
		if (!s->digits)
			s->digits = xcalloc(s->capacity, sizeof(*s->digits));
		memcpy(&s->digits[row], b->numbers[0].digits, b->count * sizeof(int64_t));
		s->exp = b->numbers[0].exp;
		s->has_digits = true;
	} else {
		digits_to_numbers(s);
	}
	s->count += b->count;
	s->unsorted |= row && b->times_ns[0] < s->times_ns[row - 1];
	memcpy(&s->times_ns[row], b->times_ns, b->count * sizeof(int64_t));
	memset(&s->marks[row], (int)b->missing | (b->estimated ? MARK_ESTIMATED : 0), b->count);
	s->marks[row] |= b->after_loss ? MARK_AFTER_LOSS : 0;
	s->has_marks |= s->marks[row] != 0;
	for (unsigned k = 0; k < s->width && !s->has_digits; k++) {
		const struct numbers from = b->numbers[k];
		struct number *to = &s->numbers[k][row];

		for (size_t i = 0; i < b->count; i++)
			to[i] = numbers_at(&from, i);
	}
}

static int compare_rows(const void *left, const void *right, void *times)
{
	const int64_t *times_ns = times;
	size_t a = *(const size_t *)left, b = *(const size_t *)right;

	return COMPARE(times_ns[a], times_ns[b]) ?: COMPARE(a, b);
}

static void permute(void *items, size_t size, const size_t *order, size_t count)
{
	AUTO_FREE char *old = xmemdup(items, count * size);

	for (size_t i = 0; i < count; i++)
		memcpy((char *)items + i * size, old + order[i] * size, size);
}

void series_sort(struct series *s)
{
	if (!s->unsorted)
		return;

	AUTO_FREE size_t *order = xcalloc(s->count, sizeof(*order));
	for (size_t i = 0; i < s->count; i++)
		order[i] = i;
	qsort_r(order, s->count, sizeof(*order), compare_rows, s->times_ns);
	permute(s->times_ns, sizeof(*s->times_ns), order, s->count);
	permute(s->marks, sizeof(*s->marks), order, s->count);
	for (unsigned i = 0; i < s->width; i++)
		permute(s->numbers[i], sizeof(struct number), order, s->count);
	s->unsorted = false;
}

bool series_share_stamps(const struct series *a, const struct series *b)
{
	return a->count == b->count &&
	       !memcmp(a->times_ns, b->times_ns, a->count * sizeof(int64_t));
}

void series_free(struct series *s)
{
	free(s->times_ns);
	free(s->marks);
	free(s->digits);
	for (unsigned i = 0; i < s->width; i++)
		free(s->numbers[i]);
}

/* Runs of (mark, count), less a last run of plain readings. */
static void encode_marks(struct bytes *out, const struct series *s)
{
	size_t count = s->has_marks ? s->count : 0;

	while (count && !s->marks[count - 1])
		count--;
	for (size_t i = 0; i < count;) {
		size_t first = i;

		while (i < count && s->marks[i] == s->marks[first])
			i++;
		bytes_add_uint(out, s->marks[first]);
		bytes_add_uint(out, i - first);
	}
}

/* Missing readings take no place in a column. Returns how many others there are. */
static size_t close_up(struct number *numbers, const struct series *s)
{
	size_t kept = 0;

	for (size_t i = 0; i < s->count; i++) {
		if (s->marks[i] & MARK_REASON)
			continue;
		if (kept != i)
			numbers[kept] = numbers[i];
		kept++;
	}
	return kept;
}

struct block_encoder {
	struct bytes *out, part;
	struct names columns; /* those stored so far, since times enabled and running repeat */
	int64_t *scratch;
};

static void encode_member(struct block_encoder *e, struct series *s)
{
	bytes_add_uint(e->out, s->stream);
	bytes_add_uint(e->out, s->width);
	e->part.size = 0;
	encode_marks(&e->part, s);
	bytes_add_sized(e->out, e->part.data, e->part.size);

	for (unsigned i = 0; i < s->width; i++) {
		size_t stored = e->columns.count;

		e->part.size = 0;
		if (s->has_digits)
			column_encode_integers(&e->part, s->digits, s->count, s->exp);
		else
			column_encode(&e->part, s->numbers[i], close_up(s->numbers[i], s),
				      e->scratch);
		size_t index = names_add_bytes(&e->columns, e->part.data, e->part.size);
		bytes_add_uint(e->out, index < stored ? index + 1 : 0);
		if (index == stored)
			bytes_add_sized(e->out, e->part.data, e->part.size);
	}
	s->count = 0;
	s->has_marks = false;
}

void block_encode(struct bytes *out, struct series *const *members, size_t count)
{
	size_t rows = members[0]->count;
	int64_t *times_ns = members[0]->times_ns;
	struct block_encoder e = { .out = out, .scratch = xrealloc(NULL, rows, sizeof(int64_t)) };

	bytes_add_uint(out, (uint64_t)times_ns[0]);
	bytes_add_uint(out, (uint64_t)(times_ns[rows - 1] - times_ns[0]));
	bytes_add_uint(out, count);
	bytes_add_uint(out, rows);
	for (size_t i = 0; i < rows; i++)
		e.scratch[i] = times_ns[i] - times_ns[0];
	column_encode_integers(&e.part, e.scratch, rows, 0);
	bytes_add_sized(out, e.part.data, e.part.size);
	for (size_t i = 0; i < count; i++)
		encode_member(&e, members[i]);
	free(e.part.data);
	free(e.scratch);
	names_clear(&e.columns);
}

bool block_open(struct block_reader *b, struct cursor body)
{
	struct cursor stored[BLOCK_MAX_STREAMS * MAX_NUMBERS];
	size_t stored_count = 0, count = cursor_bounded(&body, BLOCK_MAX_STREAMS);

	b->rows_left = cursor_bounded(&body, BLOCK_MAX_ROWS);
	column_open(&b->times, cursor_sized(&body));
	b->members.count = 0;
	while (b->members.count < count && !body.bad) {
		struct block_member *m = ARRAY_ADD(b->members);

		m->stream = (uint32_t)cursor_bounded(&body, LOG_MAX_STREAMS - 1);
		m->width = (unsigned)cursor_bounded(&body, MAX_NUMBERS);
		m->marks = cursor_sized(&body);
		m->mark_left = 0;
		m->is_skipped = false;
		body.bad |= !m->width;
		for (unsigned i = 0; i < m->width; i++) {
			size_t index = cursor_bounded(&body, stored_count);

			if (!index) {
				stored[stored_count] = cursor_sized(&body);
				index = ++stored_count;
			}
			column_open(&m->columns[i], stored[index - 1]);
		}
	}
	return count && b->rows_left && !body.bad && !b->times.in_full && !b->times.exp;
}

bool block_read(struct block_member *m, size_t most, union column_room room[MAX_NUMBERS],
		struct readings *b)
{
	if (!m->mark_left) {
		bool more = cursor_left(&m->marks);

		m->mark = more ? cursor_uint(&m->marks) : 0;
		m->mark_left = more ? cursor_uint(&m->marks) : UINT64_MAX;
		if (!m->mark_left)
			return false;
	}

	unsigned reason = m->mark & MARK_REASON;
	*b = (struct readings){
		.stream = m->stream,
		.count = m->mark & MARK_AFTER_LOSS ? 1
			 : m->mark_left < most	   ? m->mark_left
						   : most,
		.missing = reason > MISSING_LOST ? MISSING_UNKNOWN : (enum missing)reason,
		.estimated = m->mark & MARK_ESTIMATED,
		.after_loss = m->mark & MARK_AFTER_LOSS,
	};
	m->mark_left -= b->count;
	for (unsigned i = 0; i < m->width && !reason; i++) {
		b->numbers[i] = column_read(&m->columns[i], b->count, &room[i]);
		if (m->columns[i].data.bad)
			return false;
	}
	return true;
}
