#include "os/crew.h"

#include "os/procfs.h"

#include <stdlib.h>

/* One caller cannot take results faster than this many make them. */
enum {
	MOST_THREADS = 3,
	MOST_AHEAD = 16
};

/* With the lock held. False if no task may begin now. */
static bool do_next(struct crew *crew)
{
	if (crew->next >= crew->tasks || crew->next > crew->awaited + MOST_AHEAD)
		return false;
	size_t task = crew->next++;
	pthread_mutex_unlock(&crew->lock);
	crew->work(crew->context, task);
	pthread_mutex_lock(&crew->lock);
	crew->is_done[task] = true;
	pthread_cond_broadcast(&crew->changed);
	return true;
}

static void *serve(void *argument)
{
	struct crew *crew = argument;
	pthread_mutex_lock(&crew->lock);
	while (crew->next < crew->tasks)
		if (!do_next(crew))
			pthread_cond_wait(&crew->changed, &crew->lock);
	pthread_mutex_unlock(&crew->lock);
	return NULL;
}

void crew_start(struct crew *crew)
{
	pthread_t thread;
	pthread_mutex_init(&crew->lock, NULL);
	pthread_cond_init(&crew->changed, NULL);
	crew->is_done = mem_alloc(crew->tasks, sizeof(*crew->is_done));
	for (int64_t i = 1; i < machine_cores() && i <= MOST_THREADS && (size_t)i < crew->tasks;
	     i++)
		if (!pthread_create(&thread, NULL, serve, crew))
			VEC_ADD(&crew->threads, thread);
}

void crew_await(struct crew *crew, size_t task)
{
	pthread_mutex_lock(&crew->lock);
	crew->awaited = task;
	pthread_cond_broadcast(&crew->changed);
	while (!crew->is_done[task])
		if (!do_next(crew))
			pthread_cond_wait(&crew->changed, &crew->lock);
	pthread_mutex_unlock(&crew->lock);
}

void crew_stop(struct crew *crew)
{
	pthread_mutex_lock(&crew->lock);
	crew->next = crew->tasks;
	pthread_cond_broadcast(&crew->changed);
	pthread_mutex_unlock(&crew->lock);
	VEC_EACH(thread, &crew->threads)
		pthread_join(*thread, NULL);
	pthread_mutex_destroy(&crew->lock);
	pthread_cond_destroy(&crew->changed);
	free(crew->threads.items);
	free(crew->is_done);
}
