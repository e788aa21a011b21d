#include "common/label/client.h"

#include <errno.h>
#include <pthread.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "common/label/lanes.h"

atomic_bool label_client_is_off;

/* A forked child shares the link. A replaced link is never freed: other threads may hold it. */
static struct label_link *_Atomic current_link;

/* State for the time in which there is no link, as the recorder does not answer. */
static struct {
	_Atomic int64_t first_ns, retry_ns;
	struct label_losses losses;
} silence;

/* What a thread keeps between labels, since a system call would cost more than all the rest. */
struct sender {
	uint32_t thread, process;
	uint32_t owner; /* of the lanes that it claims; 0 until its first */
	uint32_t lane;
	int64_t last_ns;
};

static _Thread_local struct sender this_sender;

static void forget_parent(void)
{
	this_sender = (struct sender){ 0 };
	memset(&silence.losses, 0, sizeof(silence.losses));
}

__attribute__((constructor)) static void watch_forks(void)
{
	pthread_atfork(NULL, NULL, forget_parent);
}

static struct sender *find_sender(void)
{
	struct sender *self = &this_sender;

	if (!self->thread) {
		self->process = (uint32_t)getpid();
		self->lane = self->thread = (uint32_t)syscall(SYS_gettid);
	}
	return self;
}

int64_t label_clock_offset_ns(void)
{
	const struct label_link *link = current_link;

	return link ? link->clock_offset_ns : 0;
}

static bool is_label(enum message_kind kind)
{
	return kind <= MESSAGE_END || kind == MESSAGE_MARK;
}

static void set_if_zero(_Atomic int64_t *place, int64_t value)
{
	atomic_compare_exchange_strong(place, &(int64_t){ 0 }, value);
}

static void count_loss(struct label_losses *losses, enum message_kind kind, uint64_t count,
		       int64_t now_ns)
{
	if (is_label(kind))
		set_if_zero(&losses->first_label_ns, now_ns);
	losses->counts[is_label(kind)		  ? LOST_LABELS
		       : kind == MESSAGE_LAUNCHES ? LOST_LAUNCHES
						  : LOST_VALUES] += count;
}

static int64_t recorder_now_ns(const struct label_link *link)
{
	return clock_ns(CLOCK_MONOTONIC) + link->clock_offset_ns;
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

static struct label_allowance *allowance_of(const struct label_link *link, enum message_kind kind)
{
	return kind == MESSAGE_PHASE ? &link->memory->phases : &link->memory->ranges;
}

static void plan_read_of_events(const struct label_link *link, struct message_head *head)
{
	if (take_turn(&allowance_of(link, head->kind)->next_read_ns, recorder_now_ns(link),
		      LABEL_READ_RATE, LABEL_READ_BURST))
		head->word_count = (uint16_t)link->word_count;
	else
		head->trouble |= TROUBLE_TOO_FAST;
}

/* For counters that only the recorder can read, such as proc.cpu. */
static void ask_for_read(const struct label_link *link, const struct message_head *head)
{
	if (!link->memory->recorder_reads || link->memory->read_is_asked ||
	    !take_turn(&allowance_of(link, head->kind)->next_wake_ns, head->time_ns,
		       LABEL_WAKE_RATE, LABEL_WAKE_BURST))
		return;
	link->memory->read_is_asked = true;
	label_wake_recorder(&link->address);
}

/* The stamp is taken while the lane is held, which is how the recorder knows what may still come.
 * A thread's stamps always rise, so that they keep its messages in order across lanes. */
static int send_linked(const struct label_link *link, struct sender *self,
		       struct message_head *head, uint64_t count)
{
	if (!self->owner)
		self->owner = link->memory->pid_namespace == label_namespace("pid")
				      ? self->thread
				      : LANE_OWNER_FOREIGN;

	uint32_t lane = self->lane;
	struct message_head *place = lane_claim(link, self->owner, head->size, &lane);
	if (!place) {
		count_loss(&link->memory->losses, head->kind, count, recorder_now_ns(link));
		return ETIMEDOUT;
	}
	memcpy(place, head, head->size);
	if (is_label(head->kind) && head->word_count)
		perf_groups_read(link->groups, link->group_count, (uint64_t *)(place + 1));
	place->time_ns = head->time_ns = max_ns(recorder_now_ns(link), self->last_ns + 1);
	self->last_ns = head->time_ns;
	self->lane = lane;
	lane_publish(link, lane, head->size);
	if (is_label(head->kind))
		ask_for_read(link, head);
	return 0;
}

/* The socket keeps a few messages for a recorder that does not answer now. */
static int send_unlinked(const struct label_address *address, struct message *message)
{
	message->head.time_ns = clock_ns(CLOCK_MONOTONIC);
	if (label_datagram_send(address, message) == 0)
		return 0;
	if (errno == ECONNREFUSED)
		label_client_is_off = true;
	count_loss(&silence.losses, message->head.kind, 1, message->head.time_ns);
	return errno == EAGAIN ? ETIMEDOUT : errno;
}

static void hand_over_losses(const struct label_link *link)
{
	int64_t lost_ns = atomic_exchange(&silence.losses.first_label_ns, 0);

	if (lost_ns)
		set_if_zero(&link->memory->losses.first_label_ns, lost_ns + link->clock_offset_ns);
	for (int i = 0; i < LOSS_KINDS; i++)
		link->memory->losses.counts[i] += atomic_exchange(&silence.losses.counts[i], 0);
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
		silence.retry_ns = now_ns + (now_ns - silence.first_ns) + NS_PER_S;
		return NULL;
	}
	if (!atomic_compare_exchange_strong(&current_link, &stale, link)) {
		label_link_close(link);
		return stale; /* now the link of the thread that was faster */
	}
	hand_over_losses(link);
	return link;
}

/* With NULL, either the client is now off, or `address` is that of a silent recorder. */
static const struct label_link *find_link(struct label_address *address)
{
	struct label_link *link = current_link;

	if (link && !link->memory->run_is_over && label_link_is_intact(link))
		return link;
	if (link)
		*address = link->address;
	if (link ? link->memory->run_is_over : !label_address_find(address)) {
		label_client_is_off = true;
		return NULL;
	}
	return try_to_link(address, link);
}

void label_client_reset(void)
{
	struct label_link *link = atomic_exchange(&current_link, NULL);

	/* Once its run is over, no thread reads the link's events again. */
	if (link && link->memory->run_is_over && label_link_is_intact(link))
		label_link_close_descriptors(link);
	silence.first_ns = silence.retry_ns = 0;
	memset(&silence.losses, 0, sizeof(silence.losses));
	label_client_is_off = false;
}

static int deliver(const struct label_request *request)
{
	struct label_address address;
	const struct label_link *link = find_link(&address);
	struct message message;

	if (label_client_is_off)
		return 0;

	struct sender *self = find_sender();
	message.head = (struct message_head){ .kind = request->kind,
					      .value = request->value,
					      .trouble = (uint16_t)request->trouble,
					      .track = request->track ?: self->thread,
					      .process = request->process ?: self->process };
	if (link && link->group_count && is_label(request->kind))
		plan_read_of_events(link, &message.head);
	message_set_texts(&message.head, request->name ?: "", request->text ?: "");
	return link ? send_linked(link, self, &message.head, 1) : send_unlinked(&address, &message);
}

int label_send(const struct label_request *request)
{
	int callers_errno = errno;
	int cause = label_client_is_off ? 0 : deliver(request);

	errno = callers_errno;
	return cause;
}

void label_send_ready(struct message_head *head)
{
	const struct label_link *link = current_link;
	struct sender *self = find_sender();

	head->process = self->process;
	head->track = head->track ?: self->thread;
	if (!link || link->group_count || link->memory->run_is_over) {
		label_send(&(struct label_request){ .kind = head->kind,
						    .name = (const char *)(head + 1),
						    .trouble = head->trouble,
						    .track = head->track });
		return;
	}

	int callers_errno = errno;
	send_linked(link, self, head, 1);
	errno = callers_errno;
}

int label_send_launches(struct message_head *head, uint64_t launch_count)
{
	struct label_address address;
	const struct label_link *link = label_client_is_off ? NULL : find_link(&address);
	struct sender *self = find_sender();

	head->process = self->process;
	if (link)
		return send_linked(link, self, head, launch_count);
	count_loss(&silence.losses, MESSAGE_LAUNCHES, launch_count, 0);
	return label_client_is_off ? 0 : ETIMEDOUT;
}
