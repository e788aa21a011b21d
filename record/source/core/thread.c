#include "record/source/core/thread.h"

/* Our own code needs far less. The rest is for vendors' libraries. */
#define STACK_BYTES (1u << 20)

int thread_start(pthread_t *thread, void *(*run)(void *context), void *context)
{
	pthread_attr_t attributes;

	pthread_attr_init(&attributes);
	pthread_attr_setstacksize(&attributes, STACK_BYTES);

	int cause = pthread_create(thread, &attributes, run, context);
	pthread_attr_destroy(&attributes);
	return cause;
}
