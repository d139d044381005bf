/* The crowd workload: agents with endless errands on a map. */
#include "common/errands.h"
#include "plain/plain.h"
#include "workloads.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <tess/crowd.h>

enum { TICKS = 1000 };

typedef struct {
  bench_t *bench;
  tess_world_t *world;
  tess_nav_t *nav;
  tess_crowd_t *crowd;
  tess_agent_t *agents;
  plain_grid_t grid; /* with --plain, this and the next stand in for those */
  plain_crowd_t *plain;
  tool_errands_t errands;
  tess_coord_t *goals;
  uint32_t *arrived; /* the agents that need their next goals */
  uint32_t arrived_count;

  /* For checking each tick from outside. */
  tess_pose_t *before, *after;
  uint32_t *holders; /* by tile, before the tick: 1 + an agent, or 0 */
} run_t;

typedef struct {
  double tick_us[TICKS]; /* each tick's best time, since every pass does the same work */
  double setup_us;
  size_t setup_bytes;
  bench_result_t result;
} measures_t;

static void set_up(run_t *run, measures_t *measures) {
  bench_t *bench = run->bench;
  tess_nav_desc_t walkers = {TESS_SIZED(tess_nav_desc_t)};
  run->world = tool_map_create_world(&bench->map, &bench->world, &walkers.blocked_by);
  const size_t bytes = bench->bytes;
  const double began = tool_now_us();
  tool_check(tess_nav_create(run->world, &walkers, &run->nav));
  tool_check(tess_nav_refresh(run->nav));
  tool_check(tess_crowd_create(run->world, NULL, &run->crowd));
  measures->setup_us = fmin(measures->setup_us, tool_now_us() - began);
  measures->setup_bytes = bench->bytes - bytes;
}

static void spawn(run_t *run) {
  const bench_t *bench = run->bench;
  for (uint32_t i = 0; i < bench->agents; i++) {
    tool_check(tess_agent_spawn(run->crowd, run->nav, run->errands.tiles[i], &run->agents[i]));
    tool_check(tess_agent_set_user(run->crowd, run->agents[i], i));
  }
  const uint32_t across = (uint32_t)(bench->map.width + bench->map.height);
  tool_check(tess_crowd_reserve(run->crowd, bench->agents, across));
}

static void begin_pass(run_t *run, measures_t *measures) {
  const bench_t *bench = run->bench;
  run->errands = tool_errands_create(&bench->map, bench->agents);
  for (uint32_t i = 0; i < bench->agents; i++) run->arrived[i] = i;
  run->arrived_count = bench->agents;
  if (bench->plain) {
    run->grid = plain_grid_create((tess_coord_t){bench->map.width, bench->map.height, 1},
                                  bench->map.walls, 1);
    run->plain = plain_crowd_create(&run->grid, run->errands.tiles, bench->agents);
  } else {
    set_up(run, measures);
    spawn(run);
  }
}

static void end_pass(run_t *run) {
  tool_errands_free(&run->errands);
  tess_world_destroy(run->world);
  if (run->plain) plain_crowd_destroy(run->plain);
  free(run->grid.costs);
}

static void tick_with_tess(run_t *run) {
  tool_check(tess_crowd_tick(run->crowd));
  const tess_agent_event_t *events;
  uint32_t count;
  tool_check(tess_crowd_events(run->crowd, &events, &count));
  run->arrived_count = 0;
  for (uint32_t i = 0; i < count; i++)
    if (events[i].kind == TESS_EVENT_ARRIVED)
      run->arrived[run->arrived_count++] = (uint32_t)events[i].user;
}

static void tick(run_t *run) {
  for (uint32_t i = 0; i < run->arrived_count; i++) {
    const uint32_t agent = run->arrived[i];
    run->goals[agent] = tool_errands_next_goal(&run->errands, agent);
    if (run->plain)
      plain_crowd_set_goal(run->plain, agent, run->goals[agent]);
    else
      tool_check(tess_agent_set_goal(run->crowd, run->agents[agent], run->goals[agent]));
  }
  if (run->plain)
    run->arrived_count = plain_crowd_tick(run->plain, run->arrived);
  else
    tick_with_tess(run);
}

static uint32_t *holder_of(const run_t *run, tess_coord_t tile) {
  return &run->holders[tool_map_index(&run->bench->map, tile)];
}

static void check_step(const run_t *run, uint32_t agent) {
  const tess_coord_t from = run->before[agent].tile, to = run->after[agent].tile;
  if (!tool_map_is_open(&run->bench->map, to) || abs(to.x - from.x) + abs(to.y - from.y) > 1)
    tool_fail("agent %u took an illegal step", agent);
  const uint32_t other = *holder_of(run, to);
  if (other && other != agent + 1 && same_tile(run->after[other - 1].tile, from))
    tool_fail("agents %u and %u swapped", agent, other - 1);
}

/* Reads where the agents are now, and checks how they got there unless this is the start. */
static void observe(run_t *run, bool start, FILE *plan) {
  const uint32_t count = run->bench->agents;
  if (run->plain)
    for (uint32_t i = 0; i < count; i++) run->after[i].tile = plain_crowd_tile(run->plain, i);
  else
    tool_check(tess_crowd_poses(run->crowd, run->agents, count, run->after));
  for (uint32_t i = 0; !start && i < count; i++) check_step(run, i);
  for (uint32_t i = 0; !start && i < count; i++) *holder_of(run, run->before[i].tile) = 0;
  uint32_t on_goals = 0;
  for (uint32_t i = 0; i < count; i++) {
    const tess_coord_t tile = run->after[i].tile;
    if (*holder_of(run, tile)) tool_fail("two agents share (%d, %d)", tile.x, tile.y);
    *holder_of(run, tile) = i + 1;
    if (plan) (void)fprintf(plan, "%d,%d%c", tile.x, tile.y, i + 1 < count ? ' ' : '\n');
  }
  for (uint32_t i = 0; !start && i < run->arrived_count; i++)
    on_goals += same_tile(run->after[run->arrived[i]].tile, run->goals[run->arrived[i]]);
  if (!start && on_goals != run->arrived_count) tool_fail("an agent arrived away from its goal");
  memcpy(run->before, run->after, count * sizeof *run->after);
}

/* Only the first pass is checked and written. */
static void run_pass(run_t *run, measures_t *measures) {
  bench_t *bench = run->bench;
  const bool first = measures->result.passes++ == 0;
  begin_pass(run, measures);

  FILE *plan = first && bench->plan ? tool_create_file(bench->plan) : NULL;
  if (first) observe(run, true, plan);
  double total_us = 0, arrivals = 0;
  for (uint32_t t = 0; t < TICKS; t++) {
    const double start = tool_now_us();
    tick(run);
    const double us = tool_now_us() - start;
    if (first || us < measures->tick_us[t]) measures->tick_us[t] = us;
    total_us += us;
    arrivals += run->arrived_count;
    if (first) observe(run, false, plan);
  }
  if (plan) tool_close_file(plan, bench->plan);
  if (first) measures->result.check = arrivals;
  if (arrivals != measures->result.check) tool_fail("two passes had different arrivals");
  if (first || total_us / TICKS < measures->result.us) measures->result.us = total_us / TICKS;
  end_pass(run);
}

void bench_crowd(bench_t *bench) {
  const size_t tiles = tool_map_tile_count(&bench->map);
  if (bench->agents > tiles) tool_refuse("the map has fewer than %u tiles", bench->agents);
  run_t run = {.bench = bench,
               .agents = TOOL_NEW(tess_agent_t, bench->agents),
               .goals = TOOL_NEW(tess_coord_t, bench->agents),
               .arrived = TOOL_NEW(uint32_t, bench->agents),
               .before = TOOL_NEW(tess_pose_t, bench->agents),
               .after = TOOL_NEW(tess_pose_t, bench->agents),
               .holders = TOOL_NEW(uint32_t, tiles)};
  measures_t measures = {.setup_us = INFINITY};
  const double began = tool_now_us();
  while (bench_goes_on(bench, measures.result.passes, began)) run_pass(&run, &measures);

  double worst_us = 0;
  for (uint32_t t = 0; t < TICKS; t++)
    if (measures.tick_us[t] > worst_us) worst_us = measures.tick_us[t];
  bench_report(
      bench, measures.result,
      bench->plain
          ? NULL
          : json_pack(
                "{so so s{so so}}", "worst_tick_us", tool_json_rounded(worst_us, 1), "peak_mib",
                tool_json_rounded((double)bench->peak_bytes / (1 << 20), 1), "setup", "ns_per_tile",
                tool_json_rounded(measures.setup_us * 1000 / (double)tiles, 1), "bytes_per_tile",
                tool_json_rounded((double)measures.setup_bytes / (double)tiles, 1)));
  void *const arrays[] = {run.agents, run.goals, run.arrived, run.before, run.after, run.holders};
  for (size_t i = 0; i < TOOL_COUNT(arrays); i++) free(arrays[i]);
}
