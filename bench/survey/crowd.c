/* Crowds in a town, and the frames that show them. */
#include "survey.h"

#include <stdbool.h>

enum { WALKERS = 8 };

static void set_up_idle(scene_t *scene) {
  make_town(scene, scene->size * TILES_PER_AGENT, TESS_DIAGONALS_NONE, 0);
  add_agents(scene, scene->size);
}

static uint64_t respawn(scene_t *scene) {
  for (uint32_t i = 0; i < scene->size; i++) {
    tess_pose_t pose;
    DO(crowd_poses, scene->crowd, &scene->agents[i], 1, &pose);
    DO(agent_despawn, scene->crowd, scene->agents[i]);
    DO(agent_spawn, scene->crowd, scene->nav, pose.tile, &scene->agents[i]);
  }
  return scene->size;
}

static void set_up_errands(scene_t *scene) {
  set_up_idle(scene);
  send_agents(scene);
  tick_until_planned(scene);
}

static uint64_t run_errands(scene_t *scene) {
  for (int i = 0; i < TICKS; i++) tick_errands(scene);
  return (uint64_t)TICKS * scene->size;
}

/* Each tick plants a tree on the street, and fells the last. */
static uint64_t run_errands_and_edits(scene_t *scene) {
  for (int i = 0; i < TICKS; i++) {
    const tess_coord_t tile = roll_street(scene);
    const bool is_free = !CALL(crowd_agent_at, scene->crowd, tile).id && tile.x + tile.y > 1;
    DO(tile_set, scene->world, scene->wall, tile, is_free);
    tick_errands(scene);
    DO(tile_set, scene->world, scene->wall, tile, 0);
  }
  return (uint64_t)TICKS * scene->size;
}

static uint64_t rally(scene_t *scene) {
  const tess_goal_t goal = {roll_street(scene)};
  DO(crowd_order, scene->crowd, scene->agents, scene->size, &goal, 0);
  tick_until_planned(scene);
  return scene->size;
}

static void set_up_few_walking(scene_t *scene) {
  set_up_idle(scene);
  for (int i = 0; i < WALKERS; i++)
    DO(agent_set_goal, scene->crowd, scene->agents[i], roll_street(scene));
}

static uint64_t run_ticks_of_few(scene_t *scene) {
  return run_errands(scene) / scene->size;
}

/* A tile that is an agent's own can be reserved for it, and be a gate. */
static uint64_t reserve_and_close(scene_t *scene) {
  for (uint32_t shut = 2; shut-- > 0;)
    for (uint32_t i = 0; i < scene->size; i++) {
      tess_pose_t pose;
      DO(crowd_poses, scene->crowd, &scene->agents[i], 1, &pose);
      DO(crowd_set_reserved, scene->crowd, pose.tile, shut, scene->agents[i]);
      DO(crowd_set_gate, scene->crowd, pose.tile, shut);
    }
  return scene->size;
}

/* Nearly all of them stand still. */
static void set_up_pawns(scene_t *scene) {
  make_town(scene, scene->size * TILES_PER_AGENT, TESS_DIAGONALS_NONE, 0);
  DO(crowd_create, scene->world, NULL, &scene->crowd);
  DO(sim_add, schedule_of(scene), DESC(sim, .crowd = scene->crowd));
  tess_values_t values = {.bytes = sizeof(tess_pawn_t)};
  DO(pawn_component_create, scene->schedule, DESC(pawn, .crowd = scene->crowd, .nav = scene->nav),
     &values.component);
  DO(schedule_seal, scene->schedule);
  for (uint32_t i = 0; i < scene->size; i++) {
    tess_pawn_t pawn = {roll_street(scene), .order = i < WALKERS ? TESS_PAWN_GO : TESS_PAWN_STOP};
    pawn.goal = roll_street(scene);
    values.values = &pawn;
    DO(entities_spawn, scene->world, &values, 1, NULL, 1);
  }
}

static uint64_t tick_for_each(scene_t *scene) {
  return run_ticks(scene, TICKS) * scene->size;
}

/* Each order differs from the agent's last, and the crowd does not tick. */
static tess_status_t order_all(void *context, tess_slice_t *slice) {
  scene_t *scene = context;
  for (uint32_t i = 0; i < scene->agent_count; i++) {
    const tess_order_t order = {TESS_SIZED(tess_order_t), .tile = roll_tile(scene)};
    DO(slice_command, slice, scene->crowd, &scene->agents[i], 1, &order, 0);
  }
  return TESS_OK;
}

static void set_up_commander(scene_t *scene) {
  set_up_idle(scene);
  add_task(scene, (tess_task_desc_t){.run = order_all, .flags = TESS_TASK_DECLARED});
  DO(schedule_seal, scene->schedule);
}

/* ---- Frames ---- */

static uint64_t publish(scene_t *scene) {
  tess_delta_frame_t frame = {TESS_SIZED(tess_delta_frame_t)};
  DO(collector_publish, scene->collector, &frame);
  scene->sum += frame.chunk_count + frame.tile_count + frame.agent_count;
  return frame.agent_count;
}

static void watch(scene_t *scene) {
  DO(collector_create, scene->world, NULL, &scene->collector);
  DO(collector_follow, scene->collector, scene->crowd);
  publish(scene);
}

static void set_up_watched_errands(scene_t *scene) {
  set_up_errands(scene);
  watch(scene);
}

static void set_up_watched_idle(scene_t *scene) {
  set_up_idle(scene);
  watch(scene);
}

static uint64_t run_watched_errands(scene_t *scene) {
  for (int i = 0; i < TICKS; i++) {
    tick_errands(scene);
    publish(scene);
  }
  return (uint64_t)TICKS * scene->size;
}

static uint64_t publish_edits(scene_t *scene) {
  for (int i = 0; i < BATCH; i++) {
    DO(tile_set, scene->world, scene->soil, roll_tile(scene), i);
    publish(scene);
  }
  return BATCH;
}

static uint64_t publish_baseline(scene_t *scene) {
  DO(collector_request_baseline, scene->collector);
  return publish(scene);
}

const feature_t crowd_features[] = {
    {"crowd-respawn", "agent", &by_agents, set_up_idle, respawn},
    {"crowd-errands", "agent's tick", &by_agents, set_up_errands, run_errands},
    {"crowd-edits", "agent's tick", &by_agents, set_up_errands, run_errands_and_edits},
    {"crowd-rally", "agent given a route", &by_agents, set_up_idle, rally},
    {"crowd-idle", "tick, with 8 walking", &by_agents, set_up_few_walking, run_ticks_of_few},
    {"crowd-gates", "gate and reservation", &by_agents, set_up_idle, reserve_and_close},
    {"crowd-pawns", "pawn's tick", &by_agents, set_up_pawns, tick_for_each},
    {"crowd-task-orders", "order from a task", &by_agents, set_up_commander, tick_for_each},
    {"frame-errands", "agent's tick", &by_agents, set_up_watched_errands, run_watched_errands},
    {"frame-edit", "edit and frame", &by_agents, set_up_watched_idle, publish_edits},
    {"frame-baseline", "agent", &by_agents, set_up_watched_idle, publish_baseline},
    {0}};
