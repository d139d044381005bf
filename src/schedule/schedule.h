/* What a schedule is made of, and what other rooms may ask of it. */
#ifndef TESSI_SCHEDULE_SCHEDULE_H
#define TESSI_SCHEDULE_SCHEDULE_H

#include "schedule/task.h"

typedef TESSI_VEC(tessi_task_t *) tessi_task_vec_t;

/* Turns real time into ticks. It is not state. */
typedef struct {
  uint32_t ticks_per_second, max_ticks_per_frame, speed;
  double banked_ticks;
} tessi_accumulator_t;

struct tess_schedule_t {
  tess_world_t *world;
  tess_part_t part;
  uint64_t tick;
  bool sealed;
  tessi_task_vec_t tasks; /* by id - 1 */
  tessi_task_vec_t order, views;
  tessi_accumulator_t accumulator;
  tess_tick_stats_t last_tick;
};

/* Opens a public function that takes a schedule. */
#define TESSI_ENTER_SCHEDULE(schedule) TESSI_ENTER(schedule, &(schedule)->world->env)

/* Adds all of the tasks or none. `descs` are of this version; `tasks` may be NULL. */
tess_status_t tessi_schedule_add(tessi_call_t call, tess_schedule_t *schedule,
                                 const tess_task_desc_t *descs, uint32_t count, tess_task_t *tasks);

/* Removes the newest tasks until `count` are left, to undo a set-up that failed part way. */
void tessi_schedule_truncate(tess_schedule_t *schedule, uint32_t count);

/* Refuses to go on unless things may still be added to the schedule. */
tess_status_t tessi_schedule_check_open(tessi_call_t call, const tess_schedule_t *schedule);

/* Refuses to go on unless a tick could start now. */
tess_status_t tessi_schedule_check_runnable(tessi_call_t call, const tess_schedule_t *schedule);

/* Hands bits to the tasks that wait for them. Workers may do so at once. */
void tessi_schedule_raise(tess_schedule_t *schedule, uint32_t dirty_mask, uint32_t event_mask);

/* Does the same with those bits of `mask` that tile writes and marks have raised. */
static inline void tessi_schedule_relay(tess_schedule_t *schedule, uint32_t mask) {
  const uint32_t raised = tessi_world_take_raised(schedule->world, mask);
  if (raised) tessi_schedule_raise(schedule, raised, 0);
}

/* Runs one tick of a schedule that is runnable. */
tess_status_t tessi_schedule_tick(tessi_call_t call, tess_schedule_t *schedule);

#endif
