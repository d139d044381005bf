/* What tasks read and write, and why one must wait for another. */
#ifndef TESSI_SCHEDULE_ACCESS_H
#define TESSI_SCHEDULE_ACCESS_H

#include "entity/component.h"

#include <tess/schedule.h>

typedef struct tessi_task_t tessi_task_t;

/* A field counts as its part. */
typedef enum { TESSI_COMPONENT, TESSI_PART, TESSI_STREAM } tessi_resource_t;

typedef enum {
  TESSI_LISTED,  /* in the task's `access`, and reached through its slice */
  TESSI_COLUMN,  /* of its query */
  TESSI_IMPLIED, /* by its grid, its triggers or a part that it lists */
} tessi_origin_t;

typedef struct {
  tessi_resource_t resource;
  uint32_t id;
  tess_mode_t mode;
  tessi_origin_t origin;
  _Atomic bool was_read, was_written;
} tessi_access_t;

typedef TESSI_VEC(tessi_access_t) tessi_access_vec_t;

/* Works out a new task's access, and what follows from that. Its grid must have been read. */
tess_status_t tessi_access_declare(tessi_call_t call, tess_schedule_t *schedule, tessi_task_t *task,
                                   const tess_task_desc_t *desc);

/* Adds what only the seal can know. */
tess_status_t tessi_access_complete(tess_schedule_t *schedule, tessi_task_t *task);

/* Refuses what a slice may not do, and otherwise notes that it was done. */
tess_status_t tessi_access_use(tessi_call_t call, tess_slice_t *slice, tessi_resource_t resource,
                               uint32_t id, tess_mode_t mode);

/* Whether a task may write a component by id. */
bool tessi_task_lists_write(const tessi_task_t *task, const tessi_component_t *component);

const char *tessi_resource_name(const tess_schedule_t *schedule, tessi_resource_t resource,
                                uint32_t id);

/* Why a task waits for an earlier one. The first three are about some resource. */
typedef enum {
  TESSI_BOTH_WRITE,
  TESSI_READS_WHAT_IT_WRITES,
  TESSI_WRITES_WHAT_IT_READS,
  TESSI_SHARES_TRIGGER,
  TESSI_NEEDS_REAL_IDS,
  TESSI_ORDERED,
  TESSI_UNDECLARED,
  TESSI_REASON_COUNT
} tessi_reason_t;

/* Gives a bit for each reason, but TESSI_ORDERED. */
uint32_t tessi_conflicts(const tessi_task_t *earlier, const tessi_task_t *later);

/* Gives a bit for each reason why one item of the later task's access waits for the earlier task.
 */
uint32_t tessi_access_conflicts(const tessi_task_t *earlier, const tessi_task_t *later,
                                const tessi_access_t *access);

#endif
