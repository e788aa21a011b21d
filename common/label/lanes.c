#include "common/label/lanes.h"

#include <errno.h>
#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

#define WAKE_BYTES (LANE_BYTES / 2)

static uint32_t backlog_of(struct lane *lane)
{
	uint32_t taken = lane->taken;

	return lane->written - taken;
}

static void *try_lanes(struct label_memory *memory, uint32_t owner, uint32_t size, uint32_t *index)
{
	for (uint32_t step = 0; step < LABEL_LANES; step++) {
		uint32_t i = (*index + step) % LABEL_LANES;
		struct lane *lane = &memory->lanes[i];

		if (backlog_of(lane) > LANE_BYTES - size ||
		    !atomic_compare_exchange_strong(&lane->owner, &(uint32_t){ 0 }, owner))
			continue;
		/* Another thread may have filled it just before the claim. */
		if (backlog_of(lane) <= LANE_BYTES - size) {
			*index = i;
			return memory->bytes[i] + lane->written % LANE_BYTES;
		}
		lane->owner = 0;
	}
	return NULL;
}

/* Returns whether the recorder has made room since `seen`. Signals do not cut the pause short. */
static bool pause_for_room(struct label_memory *memory, uint32_t seen)
{
	struct timespec until = timespec_from_ns(clock_ns(CLOCK_MONOTONIC) + LABEL_PAUSE_NS);

	while (syscall(SYS_futex, &memory->progress, FUTEX_WAIT_BITSET, seen, &until, NULL,
		       FUTEX_BITSET_MATCH_ANY) < 0 &&
	       errno == EINTR)
		continue;
	return memory->progress != seen;
}

/* A stalled recorder is waited for only once, by all of the run's processes together. */
static void *await_lane(const struct label_link *link, uint32_t owner, uint32_t size,
			uint32_t *index)
{
	struct label_memory *memory = link->memory;
	struct label_patience patience = { 0 };

	while (!memory->stalled && !memory->run_is_over) {
		uint32_t seen = memory->progress;

		memory->has_waiters = true;

		void *place = try_lanes(memory, owner, size, index);
		if (place)
			return place;
		if (!label_keep_waiting(&link->address, &patience)) {
			memory->stalled = true;
			break;
		}
		memory->trouble |= TROUBLE_WAITED;
		label_wake_recorder(&link->address);
		if (pause_for_room(memory, seen))
			patience = (struct label_patience){ 0 };
	}
	return NULL;
}

void *lane_claim(const struct label_link *link, uint32_t owner, uint32_t size, uint32_t *index)
{
	if (link->memory->stalled)
		return NULL;
	return try_lanes(link->memory, owner, size, index) ?: await_lane(link, owner, size, index);
}

void lane_publish(const struct label_link *link, uint32_t index, uint32_t size)
{
	struct lane *lane = &link->memory->lanes[index];
	uint32_t before = backlog_of(lane);

	atomic_store_explicit(&lane->written, lane->written + size, memory_order_release);
	atomic_store_explicit(&lane->owner, 0, memory_order_release);
	if (before < WAKE_BYTES && before + size >= WAKE_BYTES)
		label_wake_recorder(&link->address);
}
