#include "common/label/client.h"

#include <errno.h>
#include <poll.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "common/label/link.h"

atomic_bool label_client_is_off;

/* A forked child shares the link. A replaced link is never freed: other threads may hold it. */
static struct label_link *_Atomic current_link;

/* State for the time in which the recorder does not answer. */
static struct {
	_Atomic int64_t first_ns, retry_ns, first_lost_ns;
	atomic_uint trouble;
} silence;

static bool is_label(enum message_kind kind)
{
	return kind <= MESSAGE_END;
}

static void set_if_zero(_Atomic int64_t *place, int64_t value)
{
	atomic_compare_exchange_strong(place, &(int64_t){ 0 }, value);
}

static struct message_head make_head(const struct label_request *request)
{
	return (struct message_head){
		.kind = request->kind,
		.value = request->value,
		.track = request->track ? request->track : (uint32_t)syscall(SYS_gettid),
	};
}

static void set_texts(struct message *message, const struct label_request *request)
{
	message_set_texts(message, request->name ? request->name : "",
			  request->text ? request->text : "");
}

static void wake_recorder(void)
{
	struct label_address address;
	struct message wake;

	wake.head = (struct message_head){ .kind = MESSAGE_WAKE };
	message_set_texts(&wake, "", "");
	if (label_address_find(&address))
		label_datagram_send(&address, &wake);
}

static _Atomic int64_t *claim_slot(struct label_page *page, uint32_t track, int64_t now_ns)
{
	for (uint32_t i = 0; i < LABEL_SLOTS; i++) {
		_Atomic int64_t *slot = &page->pending_ns[(track + i) % LABEL_SLOTS];

		if (atomic_compare_exchange_strong(slot, &(int64_t){ 0 }, now_ns))
			return slot;
	}
	return NULL;
}

/* Rate limiter, shared by all the run's processes. */
static bool take_turn(_Atomic int64_t *next_turn_ns, int64_t now_ns, int rate, int burst)
{
	int64_t next_ns = *next_turn_ns, step_ns = NS_PER_S / rate;

	do {
		if (next_ns - now_ns >= burst * step_ns)
			return false;
	} while (!atomic_compare_exchange_weak(next_turn_ns, &next_ns,
					       max_ns(next_ns, now_ns) + step_ns));
	return true;
}

static struct label_allowance *allowance_of(struct label_page *page, enum message_kind kind)
{
	return kind == MESSAGE_PHASE ? &page->phases : &page->ranges;
}

static bool may_read_events(struct label_page *page, enum message_kind kind, int64_t now_ns)
{
	return take_turn(&allowance_of(page, kind)->next_read_ns, now_ns, LABEL_READ_RATE,
			 LABEL_READ_BURST);
}

static void ask_for_read(struct label_page *page, enum message_kind kind, int64_t now_ns)
{
	if (!page->recorder_reads || page->read_is_asked ||
	    !take_turn(&allowance_of(page, kind)->next_wake_ns, now_ns, LABEL_WAKE_RATE,
		       LABEL_WAKE_BURST))
		return;
	page->read_is_asked = true;
	wake_recorder();
}

/* Waits briefly for a busy recorder, which beats losing the label. A stalled recorder is waited for
 * only once. */
static bool write_message(const struct label_link *link, struct message *message)
{
	int fd = link->fds[WELCOME_PIPE];
	int64_t deadline_ns = 0;

	while (!link->page->stalled) {
		if (write(fd, message, message->head.size) > 0)
			return true;
		if (errno != EAGAIN)
			return false;
		if (!deadline_ns) {
			deadline_ns = clock_ns(CLOCK_MONOTONIC) + LABEL_PATIENCE_NS;
			message->head.trouble |= TROUBLE_WAITED;
			wake_recorder();
		}
		if (!label_wait(fd, POLLOUT, deadline_ns))
			link->page->stalled = true;
	}
	return false;
}

static void add_to_backlog(const struct label_link *link, uint32_t size)
{
	uint32_t before = atomic_fetch_add(&link->page->backlog_bytes, size);

	if (before < link->wake_bytes && before + size >= link->wake_bytes)
		wake_recorder();
}

static int send_linked(const struct label_link *link, const struct label_request *request)
{
	struct label_page *page = link->page;
	struct message message;
	int64_t begun_ns = clock_ns(CLOCK_MONOTONIC) + link->clock_offset_ns;

	message.head = make_head(request);

	_Atomic int64_t *slot = claim_slot(page, message.head.track, begun_ns);
	if (is_label(request->kind) && link->group_count) {
		if (!page->stalled && may_read_events(page, request->kind, begun_ns))
			message.head.word_count = (uint16_t)link->word_count;
		else
			message.head.trouble |= TROUBLE_TOO_FAST;
	}
	set_texts(&message, request);
	if (message.head.word_count)
		perf_groups_read(link->groups, link->group_count, message.body);
	message.head.time_ns = clock_ns(CLOCK_MONOTONIC) + link->clock_offset_ns;

	bool sent = write_message(link, &message);
	if (sent)
		add_to_backlog(link, message.head.size);
	else if (is_label(request->kind))
		set_if_zero(&page->first_lost_ns, message.head.time_ns);
	else
		page->trouble |= TROUBLE_LOST_VALUES;
	if (slot)
		atomic_compare_exchange_strong(slot, &begun_ns, 0);
	if (sent && is_label(request->kind))
		ask_for_read(page, request->kind, begun_ns);
	return sent ? 0 : ETIMEDOUT;
}

/* The socket keeps a few messages for a recorder that does not answer now. */
static int send_unlinked(const struct label_address *address, const struct label_request *request)
{
	struct message message;

	message.head = make_head(request);
	set_texts(&message, request);
	message.head.time_ns = clock_ns(CLOCK_MONOTONIC);
	if (label_datagram_send(address, &message) == 0)
		return 0;
	if (errno == ECONNREFUSED)
		label_client_is_off = true;
	else if (is_label(request->kind))
		set_if_zero(&silence.first_lost_ns, message.head.time_ns);
	else
		silence.trouble |= TROUBLE_LOST_VALUES;
	return errno == EAGAIN ? ETIMEDOUT : errno;
}

/* Each try may cost a wait, so they grow ever further apart. */
static struct label_link *try_to_link(const struct label_address *address, struct label_link *stale)
{
	int64_t now_ns = clock_ns(CLOCK_MONOTONIC);

	if (now_ns < silence.retry_ns)
		return NULL;

	struct label_link *link = label_link_open(address);
	if (!link) {
		set_if_zero(&silence.first_ns, now_ns);
		silence.retry_ns = now_ns + (now_ns - silence.first_ns) + 4 * LABEL_PATIENCE_NS;
		return NULL;
	}
	if (!atomic_compare_exchange_strong(&current_link, &stale, link)) {
		label_link_close(link);
		return stale; /* now the link of the thread that was faster */
	}

	int64_t lost_ns = atomic_exchange(&silence.first_lost_ns, 0);
	if (lost_ns)
		set_if_zero(&link->page->first_lost_ns, lost_ns + link->clock_offset_ns);
	link->page->trouble |= atomic_exchange(&silence.trouble, 0);
	return link;
}

static int deliver(const struct label_request *request)
{
	struct label_link *link = current_link;
	struct label_address address;

	if (link && !link->page->run_is_over && label_link_is_intact(link))
		return send_linked(link, request);
	if ((link && link->page->run_is_over) || !label_address_find(&address)) {
		label_client_is_off = true;
		return 0;
	}
	link = try_to_link(&address, link);
	return link ? send_linked(link, request) : send_unlinked(&address, request);
}

int label_send(const struct label_request *request)
{
	int callers_errno = errno;
	int cause = label_client_is_off ? 0 : deliver(request);

	errno = callers_errno;
	return cause;
}
