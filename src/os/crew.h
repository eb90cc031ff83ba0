/* Does numbered tasks on other threads, a little ahead of a caller who takes them in order. */
#pragma once

#include "base/mem.h"

#include <pthread.h>

/* Set the first three, and zero the rest. */
struct crew {
	void (*work)(void *context, size_t task);
	void *context;
	size_t tasks;

	pthread_mutex_t lock;
	pthread_cond_t changed;
	VEC(pthread_t) threads;
	size_t next, awaited;
	bool *is_done;
};

void crew_start(struct crew *crew);
/* Rather than sit idle, the caller does tasks too. So it needs no other thread. */
void crew_await(struct crew *crew, size_t task);
/* Waits for the tasks that have begun, and drops the rest. */
void crew_stop(struct crew *crew);
