/* A small job system, which stands where a game engine's would: tess starts no thread itself. */
#ifndef WEB_JOBS_H
#define WEB_JOBS_H

#include <tess/pool.h>

typedef struct web_jobs_t web_jobs_t;

web_jobs_t *web_jobs_create(uint32_t workers);

/* Runs the jobs that are still waiting, and joins the workers. */
void web_jobs_destroy(web_jobs_t *jobs);

/* The hook for a pool, whose `submit_context` is the job system. */
tess_submit_fn web_jobs_submit;

#endif
