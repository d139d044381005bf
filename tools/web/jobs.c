#include "web/jobs.h"

#include "common/program.h"

#include <pthread.h>
#include <stdbool.h>
#include <stdlib.h>

enum { MOST_WAITING = 64 };

typedef struct {
  void (*run)(void *argument);
  void *argument;
} job_t;

struct web_jobs_t {
  pthread_mutex_t lock;
  pthread_cond_t changed;
  job_t waiting[MOST_WAITING];
  uint32_t waiting_count;
  bool closing;
  pthread_t *workers;
  uint32_t worker_count;
};

/* Gives a job with nothing to run once there will be no more. */
static job_t take(web_jobs_t *jobs) {
  pthread_mutex_lock(&jobs->lock);
  while (jobs->waiting_count == 0 && !jobs->closing) pthread_cond_wait(&jobs->changed, &jobs->lock);
  const job_t job = jobs->waiting_count ? jobs->waiting[--jobs->waiting_count] : (job_t){0};
  pthread_mutex_unlock(&jobs->lock);
  return job;
}

static void *work(void *jobs) {
  for (job_t job = take(jobs); job.run; job = take(jobs)) job.run(job.argument);
  return NULL;
}

void web_jobs_submit(void *context, void (*helper)(void *argument), void *argument) {
  web_jobs_t *jobs = context;
  pthread_mutex_lock(&jobs->lock);
  const bool fits = jobs->waiting_count < MOST_WAITING;
  if (fits) jobs->waiting[jobs->waiting_count++] = (job_t){helper, argument};
  pthread_mutex_unlock(&jobs->lock);
  if (fits)
    pthread_cond_signal(&jobs->changed);
  else
    helper(argument);
}

web_jobs_t *web_jobs_create(uint32_t workers) {
  web_jobs_t *jobs = TOOL_NEW(web_jobs_t, 1);
  jobs->workers = TOOL_NEW(pthread_t, workers);
  jobs->worker_count = workers;
  if (pthread_mutex_init(&jobs->lock, NULL) || pthread_cond_init(&jobs->changed, NULL))
    tool_fail("cannot make a lock");
  for (uint32_t i = 0; i < workers; i++)
    if (pthread_create(&jobs->workers[i], NULL, work, jobs)) tool_fail("cannot start a thread");
  return jobs;
}

void web_jobs_destroy(web_jobs_t *jobs) {
  pthread_mutex_lock(&jobs->lock);
  jobs->closing = true;
  pthread_mutex_unlock(&jobs->lock);
  pthread_cond_broadcast(&jobs->changed);
  for (uint32_t i = 0; i < jobs->worker_count; i++) pthread_join(jobs->workers[i], NULL);
  pthread_cond_destroy(&jobs->changed);
  pthread_mutex_destroy(&jobs->lock);
  free(jobs->workers);
  free(jobs);
}
