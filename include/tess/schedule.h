/* The schedule: the tasks that make up a tick, their order, and the clock that drives them. */
#ifndef TESS_SCHEDULE_H
#define TESS_SCHEDULE_H

#include <tess/world.h>

/* A world has at most one. */
typedef struct tess_schedule_t tess_schedule_t;

/* Tasks count from 1, in the order they were added. */
typedef struct tess_task_t {
  uint32_t id;
} tess_task_t;

enum { TESS_MAX_TASKS = 4096 };

/* ---- Slices ---- */

/* One call of a task. It lasts until the task returns. */
typedef struct tess_slice_t {
  uint32_t size;
  tess_task_t task;
  uint32_t dirty_mask, event_mask; /* the bits that this run consumed */
  uint32_t budget;                 /* of a background task: the most items that it may do now */
  float alpha;                     /* of a view: as in tess_frame_stats_t */
  uint64_t tick;                   /* the first is 1 */
  uint64_t elapsed_ticks;          /* since the task last ran */
  tess_world_t *world;
} tess_slice_t;

/* Returns TESS_OK, or any other status to fail: see tess_schedule_run_tick. */
typedef tess_status_t tess_task_fn(void *context, tess_slice_t *slice);

/* Triggers the on-dirty and on-event tasks that wait for these bits: in this tick if their turn is
 * still to come, otherwise in the next. */
TESS_API tess_status_t tess_slice_raise(tess_slice_t *slice, uint32_t dirty_mask,
                                        uint32_t event_mask);

/* Tells how much of its budget a background task has just used, and whether to run it again next
 * tick. More items than the budget has left are an error. */
TESS_API tess_status_t tess_slice_report(tess_slice_t *slice, uint32_t items, uint32_t more_work);

/* ---- Tasks ---- */

/* Lower phases come first. Values in between are phases too: TESS_PHASE_AI + 1, say. */
typedef uint32_t tess_phase_t;
enum {
  TESS_PHASE_INPUT = 100,
  TESS_PHASE_PRE_UPDATE = 200,
  TESS_PHASE_AI = 300,
  TESS_PHASE_PATHING = 400,
  TESS_PHASE_MOVEMENT = 500,
  TESS_PHASE_COMMIT = 600,
  TESS_PHASE_TOPOLOGY = 700,
  TESS_PHASE_FIELDS = 800,
  TESS_PHASE_BACKGROUND = 900,
  TESS_PHASE_RENDER_DELTA = 1000,
  TESS_PHASE_DIAGNOSTICS = 1100,
  TESS_MAX_PHASE = 1199
};

/* When a task runs. */
typedef uint32_t tess_cadence_t;
enum {
  TESS_CADENCE_TICK = 0,   /* every tick, or every `period` ticks */
  TESS_CADENCE_ON_DIRTY,   /* after a bit of `mask` was raised, or one of `fields` changed */
  TESS_CADENCE_ON_EVENT,   /* after an event bit of `mask` was raised */
  TESS_CADENCE_BACKGROUND, /* once requested, every tick for as long as it reports more work */
  TESS_CADENCE_MANUAL,     /* when requested */
  TESS_CADENCE_VIEW        /* once a frame, after its ticks, with the world read-only */
};

typedef struct tess_task_desc_t {
  uint32_t size;
  uint32_t flags;
  tess_phase_t phase; /* default: TESS_PHASE_AI; for a view, TESS_PHASE_DIAGNOSTICS */
  tess_cadence_t cadence;
  uint32_t period, offset; /* it is due when `tick % period == offset` */
  uint32_t mask;
  uint32_t budget; /* items in each run of a background task */
  uint32_t field_count;
  uint32_t reserved;
  const char *name; /* required; tasks may share one */
  tess_task_fn *run;
  void *context;
  const tess_field_t *fields;
} tess_task_desc_t;

typedef struct tess_task_stats_t {
  uint32_t size;
  tess_status_t last_status;
  uint64_t runs; /* failed ones included */
  uint64_t failures;
  uint64_t skips;    /* times that it was due but disabled, or behind a task that failed */
  uint64_t items;    /* that it reported */
  uint64_t last_run; /* a tick, or 0 */
} tess_task_stats_t;

/* Adds a task to a schedule that is not sealed yet. `task` may be NULL. */
TESS_API tess_status_t tess_task_create(tess_schedule_t *schedule, const tess_task_desc_t *desc,
                                        tess_task_t *task);

/* Makes a task due at its next turn, whatever its cadence. */
TESS_API tess_status_t tess_task_request(tess_schedule_t *schedule, tess_task_t task);

/* Turns a task off or on again. Meanwhile it keeps its triggers and its place in its period. */
TESS_API tess_status_t tess_task_set_enabled(tess_schedule_t *schedule, tess_task_t task,
                                             uint32_t enabled);

/* Counts since the task was added. */
TESS_API tess_status_t tess_task_stats(const tess_schedule_t *schedule, tess_task_t task,
                                       tess_task_stats_t *stats);

/* ---- Schedules ---- */

typedef struct tess_schedule_desc_t {
  uint32_t size;
  uint32_t flags;
  uint32_t ticks_per_second;    /* at speed 1; default: 60 */
  uint32_t max_ticks_per_frame; /* default: 8 */
} tess_schedule_desc_t;

typedef struct tess_schedule_info_t {
  uint32_t size;
  uint32_t task_count;
  uint32_t speed;
  uint32_t ticks_per_second; /* at that speed, or UINT32_MAX if that is less */
  uint64_t tick;             /* the one that is running, or else the last that ran */
} tess_schedule_info_t;

typedef struct tess_tick_stats_t {
  uint32_t size;
  uint32_t tasks_run, tasks_skipped;
  tess_task_t failed_task; /* the first in order, or none */
  uint64_t tick;
  uint64_t items; /* that background tasks reported */
} tess_tick_stats_t;

typedef struct tess_frame_stats_t {
  uint32_t size;
  uint32_t ticks;         /* that ran */
  double alpha;           /* the part of a tick that is still in the bank, from 0 to 1 */
  double dropped_seconds; /* of simulated time, given up to stay within the cap */
} tess_frame_stats_t;

/* Gives a world its schedule, which the world owns. */
TESS_API tess_status_t tess_schedule_create(tess_world_t *world, const tess_schedule_desc_t *desc,
                                            tess_schedule_t **schedule);

/* Puts the tasks in order: by phase, then as they were added. No more can be added afterwards. */
TESS_API tess_status_t tess_schedule_seal(tess_schedule_t *schedule);

/* Describes a schedule. */
TESS_API tess_status_t tess_schedule_info(const tess_schedule_t *schedule,
                                          tess_schedule_info_t *info);

/* Raises bits as tess_slice_raise does, from outside a task. Tile writes and marks raise their
 * dirty bits by themselves. */
TESS_API tess_status_t tess_schedule_raise(tess_schedule_t *schedule, uint32_t dirty_mask,
                                           uint32_t event_mask);

/* Advances the clock of a sealed schedule and runs the tasks that are due. `stats` may be NULL.
 *
 * If a task fails, its status is returned. It gets its triggers back, and the tasks that wait for
 * it are skipped and keep theirs. The clock still advances, and nothing is undone. */
TESS_API tess_status_t tess_schedule_run_tick(tess_schedule_t *schedule, tess_tick_stats_t *stats);

/* Banks `seconds` of real time, runs the whole ticks that the bank holds, and then the views. NaN
 * and negative times bank nothing. At the cap on ticks, time beyond one more tick is dropped. A
 * tick that fails ends the frame, and the ticks that did not run stay in the bank. `stats` may be
 * NULL. */
TESS_API tess_status_t tess_schedule_run_frame(tess_schedule_t *schedule, double seconds,
                                               tess_frame_stats_t *stats);

/* Runs the views alone, for a host that calls tess_schedule_run_tick itself. */
TESS_API tess_status_t tess_schedule_run_views(tess_schedule_t *schedule, double alpha);

/* What the last tick did; all zero before the first. */
TESS_API tess_status_t tess_schedule_last_tick(const tess_schedule_t *schedule,
                                               tess_tick_stats_t *stats);

/* Multiplies the time that frames bank: 0 pauses, and 1 is the default. Speed is not state. */
TESS_API tess_status_t tess_schedule_set_speed(tess_schedule_t *schedule, uint32_t speed);

#endif
