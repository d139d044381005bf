/* Workloads of queued edits and the pool. Each is timed beside a baseline that differs in one way.
 */
#include "common/options.h"
#include "workloads.h"

#include <math.h>
#include <tess/tess.h>

enum {
  CHUNK_SIDE = 32,
  TICKS_PER_PASS = 16,
  TURNS = 8,          /* the two sides take turns, so that a noisy moment costs both */
  ROUNDS_PER_US = 300 /* of tool_mix, roughly */
};

typedef struct {
  int32_t side;        /* of the world, in tiles */
  uint32_t operations; /* in each tick, on every chunk */
  uint32_t kernel_us;
} shape_t;

typedef struct {
  shape_t shape;
  tess_world_t *world;
  tess_field_t field;
  tess_ops_t *ops;
  tess_op_kind_t kind;
  tess_schedule_t *schedule;
} scene_t;

/* Changes the chunk's first tile, after as much arithmetic as the scene asks for. */
static tess_status_t stir(void *context, tess_op_chunk_t *chunk) {
  const scene_t *scene = context;
  uint8_t *first = chunk->writes[0]->draft;
  uint64_t state = *first + chunk->chunk.key;
  for (uint32_t i = 0; i < scene->shape.kernel_us * ROUNDS_PER_US; i++) state = tool_mix(state);
  *first = (uint8_t)(*first + (state | 1));
  return TESS_OK;
}

static void open_scene(scene_t *scene, tess_world_desc_t desc, shape_t shape) {
  scene->shape = shape;
  desc.extent = (tess_coord_t){shape.side, shape.side, 1};
  tool_check(tess_world_create(&desc, &scene->world));
  tool_check(tess_field_create(scene->world,
                               &(tess_field_desc_t){TESS_SIZED(tess_field_desc_t), .name = "heat"},
                               &scene->field));
  tool_check(tess_ops_create(scene->world, NULL, &scene->ops));
  const tess_op_kind_desc_t kind = {
      TESS_SIZED(tess_op_kind_desc_t), .name = "stir",  .run = stir, .context = scene,
      .writes = &scene->field,         .write_count = 1};
  tool_check(tess_op_kind_create(scene->ops, &kind, &scene->kind));
  tool_check(tess_schedule_create(scene->world, NULL, &scene->schedule));
  tool_check(tess_ops_add_task(scene->ops, scene->schedule, 0, NULL));
}

/* Check: the first tile of the first chunk. */
static double stir_every_chunk(void *context) {
  const scene_t *scene = context;
  const tess_op_desc_t everywhere = {TESS_SIZED(tess_op_desc_t), .kind = scene->kind,
                                     .domain = TESS_OP_DOMAIN_RESIDENT};
  for (int tick = 0; tick < TICKS_PER_PASS; tick++) {
    for (uint32_t i = 0; i < scene->shape.operations; i++)
      tool_check(tess_ops_queue(scene->ops, &everywhere));
    tool_check(tess_schedule_run_tick(scene->schedule, NULL));
  }
  int64_t value = 0;
  tool_check(tess_tile_get(scene->world, scene->field, (tess_coord_t){0, 0, 0}, &value));
  return (double)value;
}

/* Reports `job`, with the time of `baseline` and the ratio of the two. */
static void compare(const bench_t *bench, bench_job_t job, bench_job_t baseline) {
  const bench_t turn = {.millis = bench->millis / TURNS};
  bench_result_t result = bench_time(&turn, &job), base = bench_time(&turn, &baseline);
  for (int i = 1; bench->millis > 0 && i < TURNS; i++) {
    result.us = fmin(result.us, bench_time(&turn, &job).us);
    base.us = fmin(base.us, bench_time(&turn, &baseline).us);
  }
  if (result.check != base.check)
    tool_fail("the check is %.0f, but the baseline's is %.0f", result.check, base.check);
  bench_report(bench, result,
               json_pack("{so so}", "baseline_us", tool_json_rounded(base.us, 3), "ratio",
                         tool_json_rounded(result.us / base.us, 3)));
}

static void compare_pools(bench_t *bench, uint32_t baseline_threads, shape_t shape) {
  scene_t scene, baseline;
  tess_world_desc_t baseline_desc = bench->world;
  baseline_desc.pool = tool_create_pool(baseline_threads);
  open_scene(&scene, bench->world, shape);
  open_scene(&baseline, baseline_desc, shape);
  tool_check(tess_schedule_seal(scene.schedule));
  tool_check(tess_schedule_seal(baseline.schedule));
  compare(bench, (bench_job_t){stir_every_chunk, NULL, &scene, TICKS_PER_PASS},
          (bench_job_t){stir_every_chunk, NULL, &baseline, TICKS_PER_PASS});
  tess_world_destroy(scene.world);
  tess_world_destroy(baseline.world);
  tess_pool_destroy(baseline_desc.pool);
}

void bench_autoexec_trivial(bench_t *bench) {
  compare_pools(bench, 1, (shape_t){.side = 16 * CHUNK_SIDE, .operations = 1});
}

void bench_autoexec_heavy(bench_t *bench) {
  compare_pools(bench, 1, (shape_t){.side = 16 * CHUNK_SIDE, .operations = 1, .kernel_us = 20});
}

/* Many short phases, so that waking and waiting for workers counts. */
void bench_pool(bench_t *bench) {
  compare_pools(bench, 2, (shape_t){.side = 4 * CHUNK_SIDE, .operations = 16, .kernel_us = 5});
}

/* ---- A tick with one edit ---- */

enum { SMALL_SIDE = 128, LARGE_SIDE = 4096, EDITS_PER_PASS = 2048 };

typedef struct {
  scene_t scene;
  tess_nav_t *walkers; /* or NULL */
  tess_cursor_t *renderer;
  uint32_t redrawn;
} site_t;

static tess_status_t refresh_and_redraw(void *context, tess_slice_t *slice) {
  (void)slice;
  site_t *site = context;
  const tess_change_t *changes = NULL;
  uint32_t count = 0;
  tool_check(tess_cursor_take(site->renderer, &changes, &count));
  site->redrawn += count;
  return site->walkers ? tess_nav_refresh(site->walkers) : TESS_OK;
}

static void open_site(site_t *site, const bench_t *bench, int32_t side, bool with_walkers) {
  scene_t *scene = &site->scene;
  open_scene(scene, bench->world, (shape_t){.side = side});
  if (with_walkers) {
    const tess_nav_desc_t walkers = {TESS_SIZED(tess_nav_desc_t), .blocked_by = scene->field};
    tool_check(tess_nav_create(scene->world, &walkers, &site->walkers));
    tool_check(tess_nav_refresh(site->walkers));
  }
  tool_check(tess_cursor_create(scene->world, NULL, &site->renderer));
  const tess_task_desc_t task = {TESS_SIZED(tess_task_desc_t),
                                 .name = "refresh",
                                 .cadence = TESS_CADENCE_ON_DIRTY,
                                 .fields = &scene->field,
                                 .field_count = 1,
                                 .run = refresh_and_redraw,
                                 .context = site};
  tool_check(tess_task_create(scene->schedule, &task, NULL));
  tool_check(tess_schedule_seal(scene->schedule));
}

/* Builds a wall anywhere in the world on one tick, and erases it on the next.
 * Check: the chunks redrawn. */
static double edit_every_tick(void *context) {
  site_t *site = context;
  const scene_t *scene = &site->scene;
  const uint64_t side = (uint64_t)scene->shape.side;
  site->redrawn = 0;
  for (uint64_t tick = 0; tick < EDITS_PER_PASS; tick++) {
    const uint64_t draw = tool_mix(tick / 2);
    const tess_coord_t tile = {(int32_t)(draw % side), (int32_t)(draw / side % side), 0};
    tool_check(tess_ops_set_tile(scene->ops, scene->field, tile, tick % 2 == 0, TESS_EDIT_IF_VACANT,
                                 NULL));
    tool_check(tess_schedule_run_tick(scene->schedule, NULL));
  }
  return site->redrawn;
}

static void compare_sizes(const bench_t *bench, bool with_walkers) {
  site_t large = {0}, small = {0};
  open_site(&large, bench, LARGE_SIDE, with_walkers);
  open_site(&small, bench, SMALL_SIDE, with_walkers);
  compare(bench, (bench_job_t){edit_every_tick, NULL, &large, EDITS_PER_PASS},
          (bench_job_t){edit_every_tick, NULL, &small, EDITS_PER_PASS});
  tess_world_destroy(large.scene.world);
  tess_world_destroy(small.scene.world);
}

void bench_one_edit(bench_t *bench) {
  compare_sizes(bench, false);
}

void bench_one_edit_nav(bench_t *bench) {
  compare_sizes(bench, true);
}
