/* Tasks, events, jobs and grid loops. */
#include "survey.h"

enum { SINGLETONS = 26, LONG_SLEEP = 1 << 30, FIRE = 1 };

static const sizes_t by_events = {"events a tick", 100, 10000}, by_jobs = {"jobs", 100, 10000};

static const tess_member_t number = {"number", TESS_TYPE_U32};

static uint64_t tick(scene_t *scene) {
  return run_ticks(scene, TICKS);
}

static uint64_t tick_for_each(scene_t *scene) {
  return tick(scene) * scene->size;
}

/* ---- Tasks ---- */

static tess_status_t count_call(void *context, tess_slice_t *slice) {
  ((scene_t *)context)->sum += slice->tick;
  return TESS_OK;
}

static void set_up_plain_tasks(scene_t *scene) {
  make_map(scene, 1);
  for (uint32_t i = 0; i < scene->size; i++) add_task(scene, (tess_task_desc_t){.run = count_call});
  DO(schedule_seal, scene->schedule);
}

static void add_declared_tasks(scene_t *scene, tess_cadence_t cadence) {
  make_map(scene, 1);
  tess_component_t singletons[SINGLETONS];
  for (int i = 0; i < SINGLETONS; i++)
    singletons[i] = add_pair(scene, (char[]){(char)('a' + i), 0}, TESS_COMPONENT_SINGLETON);
  for (uint32_t i = 0; i < scene->size; i++) {
    const uint32_t written = roll(scene, SINGLETONS);
    const uint32_t read = (written + 1 + roll(scene, SINGLETONS - 1)) % SINGLETONS;
    const tess_access_t access[] = {{TESS_WRITE, singletons[written]},
                                    {TESS_READ, singletons[read]}};
    add_task(scene,
             (tess_task_desc_t){
                 .run = count_call, .cadence = cadence, .access = access, .access_count = 2});
  }
}

static void set_up_unsealed(scene_t *scene) {
  clear_scene(scene);
  add_declared_tasks(scene, TESS_CADENCE_TICK);
}

static uint64_t seal(scene_t *scene) {
  DO(schedule_seal, scene->schedule);
  return scene->size;
}

static void set_up_declared_tasks(scene_t *scene) {
  add_declared_tasks(scene, TESS_CADENCE_TICK);
  seal(scene);
}

static void set_up_resting_tasks(scene_t *scene) {
  add_declared_tasks(scene, TESS_CADENCE_MANUAL);
  seal(scene);
}

/* ---- Events and jobs ---- */

static tess_status_t send_events(void *context, tess_slice_t *slice) {
  const scene_t *scene = context;
  for (uint32_t i = 0; i < scene->size; i++) DO(slice_send, slice, scene->stream, &i, 1, sizeof i);
  return TESS_OK;
}

static tess_status_t read_events(void *context, tess_slice_t *slice) {
  ((scene_t *)context)->sum += slice->event_count;
  return TESS_OK;
}

static void set_up_events(scene_t *scene) {
  make_map(scene, 1);
  DO(stream_create, schedule_of(scene),
     DESC(stream, .name = "news", .event_size = 4, .members = &number, .member_count = 1),
     &scene->stream);
  add_task(scene,
           (tess_task_desc_t){.run = send_events,
                              .access = &(tess_access_t){TESS_WRITE, .stream = scene->stream},
                              .access_count = 1});
  add_task(scene, (tess_task_desc_t){.run = read_events,
                                     .cadence = TESS_CADENCE_HANDLER,
                                     .stream = scene->stream});
  seal(scene);
}

/* A job's state is the ticks to wait, or 0 to end at once. */
static tess_status_t nap(void *context, tess_slice_t *slice) {
  ((scene_t *)context)->sum++;
  const uint32_t ticks = *(const uint32_t *)slice->state;
  return ticks ? CALL(slice_wait, slice, ticks, (tess_stream_t){0}) : TESS_OK;
}

static void set_up_job_kind(scene_t *scene) {
  make_map(scene, 1);
  add_task(scene, (tess_task_desc_t){.run = nap,
                                     .cadence = TESS_CADENCE_JOB,
                                     .state_size = 4,
                                     .members = &number,
                                     .member_count = 1});
  seal(scene);
}

static uint64_t start_jobs(const scene_t *scene, uint32_t count, uint32_t ticks) {
  for (uint32_t i = 0; i < count; i++)
    DO(job_start, scene->schedule, scene->task, &ticks, sizeof ticks, NULL);
  return run_ticks(scene, 1);
}

static uint64_t run_short_jobs(scene_t *scene) {
  return start_jobs(scene, scene->size, 0) * scene->size;
}

static void set_up_sleeping_jobs(scene_t *scene) {
  set_up_job_kind(scene);
  start_jobs(scene, scene->size, LONG_SLEEP);
}

static uint64_t run_one_job_a_tick(scene_t *scene) {
  for (int i = 0; i < TICKS; i++) start_jobs(scene, 1, 0);
  return TICKS;
}

static uint64_t cancel_jobs(scene_t *scene) {
  for (int i = 0; i < BATCH; i++) {
    tess_job_t job;
    DO(job_start, scene->schedule, scene->task, NULL, 0, &job);
    DO(job_cancel, scene->schedule, job);
    DO(job_release, scene->schedule, job);
  }
  run_ticks(scene, 1);
  return BATCH;
}

/* ---- Grid loops ---- */

static tess_status_t blur(void *context, tess_slice_t *slice) {
  (void)context;
  const tess_patch_t patch = *slice->patch;
  const ptrdiff_t row = patch.stride_y, width = patch.box.max.x - patch.box.min.x + 1;
  for (ptrdiff_t y = 0; y <= patch.box.max.y - patch.box.min.y; y++) {
    const uint8_t *before = (const uint8_t *)patch.before[0] + y * row;
    uint8_t *after = (uint8_t *)patch.after[0] + y * row;
    for (ptrdiff_t x = 0; x < width; x++)
      after[x] = (uint8_t)(before[x - 1] + before[x + 1] + before[x - row] + before[x + row] + 1);
  }
  return TESS_OK;
}

static tess_status_t burn_out(void *context, tess_slice_t *slice) {
  (void)context;
  *(uint8_t *)slice->patch->after[0] = 0;
  return TESS_OK;
}

static void add_grid(scene_t *scene, tess_task_fn *step, uint32_t active_mask) {
  make_map(scene, scene->size);
  const tess_grid_field_t soil = {scene->soil, TESS_WRITE};
  add_task(scene, (tess_task_desc_t){.run = step,
                                     .grid = DESC(grid, .flags = active_mask ? TESS_GRID_WAKE : 0,
                                                  .active_mask = active_mask, .halo = 1,
                                                  .fields = &soil, .field_count = 1)});
  seal(scene);
}

static void set_up_busy_grid(scene_t *scene) {
  add_grid(scene, blur, 0);
}

static uint64_t step_grid(scene_t *scene) {
  return run_ticks(scene, 1) * tile_count(scene);
}

static void set_up_quiet_grid(scene_t *scene) {
  add_grid(scene, burn_out, FIRE);
}

static uint64_t spark_and_step(scene_t *scene) {
  for (int i = 0; i < TICKS; i++) {
    DO(tile_set, scene->world, scene->soil, (tess_coord_t){0, 0, 0}, 1);
    run_ticks(scene, 1);
  }
  return TICKS;
}

const feature_t schedule_features[] = {
    {"tasks-seal", "task", &by_tasks, set_up_unsealed, seal, set_up_unsealed},
    {"tasks-plain", "task's run", &by_tasks, set_up_plain_tasks, tick_for_each},
    {"tasks-declared", "task's run", &by_tasks, set_up_declared_tasks, tick_for_each},
    {"tasks-resting", "tick", &by_tasks, set_up_resting_tasks, tick},
    {"events", "event", &by_events, set_up_events, tick_for_each},
    {"jobs", "job", &by_jobs, set_up_job_kind, run_short_jobs},
    {"jobs-asleep", "tick, with one job due", &by_jobs, set_up_sleeping_jobs, run_one_job_a_tick},
    {"jobs-cancel", "job", &by_jobs, set_up_sleeping_jobs, cancel_jobs},
    {"grid", "tile", &by_tiles, set_up_busy_grid, step_grid},
    {"grid-asleep", "tick, with one spark", &by_tiles, set_up_quiet_grid, spark_and_step},
    {0}};
