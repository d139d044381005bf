#include "web/demo.h"

#include "common/program.h"
#include "web/history.h"
#include "web/jobs.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { ERASER_REACH = 2 };

struct web_demo_t {
  web_jobs_t *jobs;
  tess_pool_t *pool;
  web_scene_t scene;
  colony_t *colony;
  web_history_t history;
  web_mirror_t mirror;
  uint8_t blueprints[WEB_TILES];
  double alpha;
  web_figures_t figures;
  char hash[17];
};

web_demo_t *web_create(uint32_t threads) {
  web_demo_t *demo = TOOL_NEW(web_demo_t, 1);
  if (threads > 1) demo->jobs = web_jobs_create(threads - 1);
  const tess_pool_desc_t pool = {TESS_SIZED(tess_pool_desc_t), .threads = threads,
                                 .submit = web_jobs_submit, .submit_context = demo->jobs};
  if (demo->jobs) tool_check(tess_pool_create(&pool, &demo->pool));
  return demo;
}

void web_destroy(web_demo_t *demo) {
  if (demo->colony) colony_destroy(demo->colony);
  tess_pool_destroy(demo->pool);
  if (demo->jobs) web_jobs_destroy(demo->jobs);
  free(demo);
}

/* ---- Time ---- */

static void show_at_rest(web_demo_t *demo) {
  demo->alpha = 1;
  tool_check(tess_schedule_run_views(demo->colony->schedule, demo->alpha));
}

static void queue_blueprints(web_demo_t *demo) {
  for (int32_t at = 0; at < WEB_TILES; at++)
    if (demo->blueprints[at])
      colony_set_wall(demo->colony, (tess_coord_t){at % COLONY_SIDE, at / COLONY_SIDE},
                      demo->blueprints[at] == WEB_BUILD);
}

static void after_ticks(web_demo_t *demo) {
  for (int32_t at = 0; at < WEB_TILES; at++)
    if (demo->blueprints[at] == (demo->mirror.walls[at] ? WEB_BUILD : WEB_ERASE))
      demo->blueprints[at] = WEB_NO_BLUEPRINT;
  web_history_record(&demo->history, colony_tick(demo->colony));
}

void web_frame(web_demo_t *demo, double seconds, uint32_t speed) {
  if (speed > 0) queue_blueprints(demo);
  tess_frame_stats_t frame = {TESS_SIZED(tess_frame_stats_t)};
  tool_check(tess_schedule_set_speed(demo->colony->schedule, speed));
  tool_check(tess_schedule_run_frame(demo->colony->schedule, seconds, &frame));
  demo->alpha = speed > 0 ? frame.alpha : 1;
  if (frame.ticks > 0) after_ticks(demo);
}

void web_step(web_demo_t *demo, uint32_t ticks) {
  for (uint32_t i = 0; i < ticks; i++) {
    queue_blueprints(demo);
    tool_check(tess_schedule_run_tick(demo->colony->schedule, NULL));
    show_at_rest(demo);
    after_ticks(demo);
  }
}

void web_seek(web_demo_t *demo, uint32_t moment) {
  memset(demo->blueprints, WEB_NO_BLUEPRINT, sizeof demo->blueprints);
  web_history_seek(&demo->history, moment);
  show_at_rest(demo);
}

/* ---- Starting again ---- */

void web_start(web_demo_t *demo, web_scene_t scene, uint32_t agents) {
  if (scene >= WEB_SCENE_COUNT || agents < 1 || agents > COLONY_AGENTS)
    tool_refuse("there is no scene %u for %u agents", scene, agents);
  colony_settings_t settings = {.swap_policy = TESS_SWAP_PERMIT};
  if (demo->colony) {
    settings = demo->colony->settings;
    colony_destroy(demo->colony);
  }
  settings.agents = agents;
  const tess_collector_desc_t frames = {TESS_SIZED(tess_collector_desc_t),
                                        .flags = TESS_COLLECTOR_EVERY_STEP};
  const colony_host_t host = {demo->pool, web_mirror_apply, &demo->mirror, &frames};
  demo->scene = scene;
  demo->colony = web_scene_start(scene, settings, &host);
  tool_check(tess_schedule_set_profiling(demo->colony->schedule, 1, 0));
  demo->mirror.colony = demo->colony;
  demo->mirror.version = 0;
  demo->history = (web_history_t){demo->colony->world};
  memset(demo->blueprints, WEB_NO_BLUEPRINT, sizeof demo->blueprints);
  show_at_rest(demo);
  after_ticks(demo);
}

void web_reset(web_demo_t *demo, uint32_t agents) {
  uint8_t wanted[WEB_TILES];
  for (int32_t at = 0; at < WEB_TILES; at++)
    wanted[at] = demo->blueprints[at] ? demo->blueprints[at] == WEB_BUILD : demo->mirror.walls[at];
  web_start(demo, demo->scene, agents);
  for (int32_t at = 0; at < WEB_TILES; at++)
    if (wanted[at] != demo->mirror.walls[at])
      demo->blueprints[at] = wanted[at] ? WEB_BUILD : WEB_ERASE;
}

void web_set_switches(web_demo_t *demo, tess_resolver_t resolver, tess_swap_policy_t swap_policy,
                      bool spreading, bool replanning) {
  colony_settings_t *settings = &demo->colony->settings;
  const bool was_free = settings->resolver == TESS_RESOLVER_FREE;
  settings->resolver = resolver;
  settings->swap_policy = swap_policy;
  settings->crowd_flags =
      (spreading ? 0U : TESS_CROWD_NO_SPREADING) | (replanning ? TESS_CROWD_REPLAN_EVERY_TICK : 0U);
  if (was_free != (resolver == TESS_RESOLVER_FREE))
    web_reset(demo, settings->agents);
  else
    colony_apply_switches(demo->colony);
}

/* ---- Walls ---- */

static void lay_blueprint(web_demo_t *demo, int32_t x, int32_t y, bool built) {
  if (x < 0 || y < 0 || x >= COLONY_SIDE || y >= COLONY_SIDE) return;
  const int32_t at = y * COLONY_SIDE + x;
  /* An edit for an earlier blueprint may be in the queue, so that needs undoing too. */
  if (demo->blueprints[at] || demo->mirror.walls[at] != built)
    demo->blueprints[at] = built ? WEB_BUILD : WEB_ERASE;
}

static void dab(web_demo_t *demo, int32_t x, int32_t y, bool built) {
  const int32_t reach = built ? 0 : ERASER_REACH;
  for (int32_t down = -reach; down <= reach; down++)
    for (int32_t across = -reach; across <= reach; across++)
      lay_blueprint(demo, x + across, y + down, built);
}

/* It steps along one axis at a time, so that a slanted wall's tiles share edges. */
void web_stroke(web_demo_t *demo, int32_t from_x, int32_t from_y, int32_t to_x, int32_t to_y,
                bool built) {
  const int32_t width = abs(to_x - from_x), height = abs(to_y - from_y);
  for (int32_t across = 0, down = 0; across <= width && down <= height;) {
    dab(demo, from_x + (to_x < from_x ? -across : across), from_y + (to_y < from_y ? -down : down),
        built);
    if ((2 * across + 1) * height < (2 * down + 1) * width)
      across++;
    else
      down++;
  }
}

void web_clear_walls(web_demo_t *demo) {
  for (int32_t at = 0; at < WEB_TILES; at++)
    lay_blueprint(demo, at % COLONY_SIDE, at / COLONY_SIDE, false);
}

/* ---- Looking ---- */

void web_show_routes(web_demo_t *demo, bool all, uint32_t followed) {
  const colony_t *colony = demo->colony;
  const bool follows = followed < colony->settings.agents;
  demo->mirror.followed = follows ? colony->agents[followed] : (tess_agent_t){0};
  tool_check(tess_collector_show_routes(colony->collector, all ? NULL : &demo->mirror.followed,
                                        all || follows));
}

const web_figures_t *web_figures(web_demo_t *demo) {
  const colony_t *colony = demo->colony;
  tess_crowd_info_t crowd = {TESS_SIZED(tess_crowd_info_t)};
  tess_tick_stats_t tick = {TESS_SIZED(tess_tick_stats_t)};
  tess_pool_stats_t pool = {TESS_SIZED(tess_pool_stats_t)};
  tool_check(tess_crowd_info(colony->crowd, &crowd));
  tool_check(tess_schedule_last_tick(colony->schedule, &tick));
  if (demo->pool) tool_check(tess_pool_stats(demo->pool, &pool));
  const uint32_t *in = crowd.by_state;
  demo->figures = (web_figures_t){
      .tick = (double)colony_tick(demo->colony),
      .alpha = demo->alpha,
      .tick_us = (double)tick.ns / 1000,
      .agents = crowd.agents,
      .moving = in[TESS_AGENT_MOVING],
      .arrived = in[TESS_AGENT_ARRIVED],
      .pending = in[TESS_AGENT_PLANNING],
      .blocked = in[TESS_AGENT_BLOCKED] + in[TESS_AGENT_CROWD_BLOCKED],
      .unreachable = in[TESS_AGENT_STRANDED] + in[TESS_AGENT_UNREACHABLE],
      .arrivals = (double)colony->progress.arrivals,
      .resolver = colony->settings.resolver,
      .swap_policy = colony->settings.swap_policy,
      .spreading = !(colony->settings.crowd_flags & TESS_CROWD_NO_SPREADING),
      .replanning = !!(colony->settings.crowd_flags & TESS_CROWD_REPLAN_EVERY_TICK),
      .moments = demo->history.count,
      .moment = demo->history.shown,
      .helped_items = (double)pool.helped_items,
      .wall_changes = demo->mirror.wall_changes,
      .route_length = demo->mirror.route_length,
  };
  return &demo->figures;
}

const char *web_hash(web_demo_t *demo) {
  uint64_t hash;
  tool_check(tess_world_hash(demo->colony->world, &hash));
  (void)snprintf(demo->hash, sizeof demo->hash, "%016" PRIx64, hash);
  return demo->hash;
}

const uint8_t *web_walls(const web_demo_t *demo) {
  return demo->mirror.walls;
}

const uint8_t *web_blueprints(const web_demo_t *demo) {
  return demo->blueprints;
}

const web_sprite_t *web_sprites(const web_demo_t *demo) {
  return demo->mirror.sprites;
}

const uint16_t *web_traffic(const web_demo_t *demo) {
  return demo->mirror.traffic[0];
}

const web_tile_t *web_route(const web_demo_t *demo) {
  return demo->mirror.route;
}
