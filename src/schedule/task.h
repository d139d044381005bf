/* One task: what it was described as, and what is pending for it. */
#ifndef TESSI_SCHEDULE_TASK_H
#define TESSI_SCHEDULE_TASK_H

#include "world/cursor.h"

#include <tess/schedule.h>

typedef struct tessi_task_t tessi_task_t;

typedef struct {
  tess_slice_t shown; /* first, so that the caller's pointer is also one to this */
  tess_schedule_t *schedule;
} tessi_slice_t;

struct tessi_task_t {
  tess_task_t id;
  tess_task_desc_t desc;
  tess_task_stats_t stats;
  tess_cursor_t *changes; /* of the fields that trigger it, or NULL */

  /* State. */
  bool disabled, requested;
  _Atomic uint32_t pending; /* bits of its mask */
};

tess_status_t tessi_task_find(tessi_call_t call, const tess_schedule_t *schedule, tess_task_t id,
                              tessi_task_t **task);
void tessi_task_destroy(tessi_env_t *env, tessi_task_t *task);
uint64_t tessi_task_hash(const tessi_task_t *task, uint32_t unrelayed);

#endif
