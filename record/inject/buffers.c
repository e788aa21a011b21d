#include "record/inject/buffers.h"

#include <pthread.h>
#include <stdlib.h>
#include <sys/queue.h>

#include "common/base/clock.h"

/*
 * A flush leaves CUPTI any buffer with a launch that has not ended, so while the GPU is never idle,
 * a buffer comes back only once it is full. Its size therefore follows the rate of launches: it is
 * small enough to fill soon, and large enough to be handed over seldom.
 */
#define LEAST_BYTES (32u << 10)
#define MOST_BYTES (512u << 10)
#define GROW_BELOW_NS (20 * NS_PER_MS)
#define SHRINK_ABOVE_NS (150 * NS_PER_MS)
#define MAX_SPARES 16

struct buffer {
	TAILQ_ENTRY(buffer) link;
	int64_t given_ns;
	_Alignas(8) uint8_t data[MOST_BYTES];
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static TAILQ_HEAD(, buffer) out = TAILQ_HEAD_INITIALIZER(out); /* oldest first */
static struct buffer *spares[MAX_SPARES];
static size_t spare_count, next_size = LEAST_BYTES;
static uint64_t given, returned;
static int64_t last_given_ns;

uint8_t *buffer_give(int64_t now_ns, size_t *size)
{
	pthread_mutex_lock(&lock);
	if (now_ns - last_given_ns > SHRINK_ABOVE_NS)
		next_size = LEAST_BYTES;
	else if (now_ns - last_given_ns < GROW_BELOW_NS && next_size < MOST_BYTES)
		next_size *= 2;
	last_given_ns = now_ns;

	struct buffer *buffer = spare_count ? spares[--spare_count] : malloc(sizeof(*buffer));
	*size = buffer ? next_size : 0;
	if (buffer) {
		buffer->given_ns = now_ns;
		TAILQ_INSERT_TAIL(&out, buffer, link);
		given++;
	}
	pthread_mutex_unlock(&lock);
	return buffer ? buffer->data : NULL;
}

bool buffer_is_ours(const uint8_t *data)
{
	pthread_mutex_lock(&lock);

	struct buffer *buffer = TAILQ_FIRST(&out);
	while (buffer && buffer->data != data)
		buffer = TAILQ_NEXT(buffer, link);
	pthread_mutex_unlock(&lock);
	return buffer;
}

void buffer_return(uint8_t *data)
{
	struct buffer *buffer = (struct buffer *)(data - offsetof(struct buffer, data));

	pthread_mutex_lock(&lock);
	TAILQ_REMOVE(&out, buffer, link);
	returned++;
	if (spare_count < MAX_SPARES)
		spares[spare_count++] = buffer;
	else
		free(buffer);
	pthread_mutex_unlock(&lock);
}

struct buffer_counts buffers_count(void)
{
	pthread_mutex_lock(&lock);

	struct buffer_counts counts = { given, returned,
					TAILQ_EMPTY(&out) ? INT64_MAX
							  : TAILQ_FIRST(&out)->given_ns };
	pthread_mutex_unlock(&lock);
	return counts;
}
