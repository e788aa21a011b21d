/* Threads with small stacks, since each takes its whole stack from the address space. */
#pragma once

#include <pthread.h>

/* As pthread_create(). */
int thread_start(pthread_t *thread, void *(*run)(void *context), void *context);
