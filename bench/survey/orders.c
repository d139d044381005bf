/* The orders of armies and workers, at a game's speeds, in a town with costs and diagonals. */
#include "survey.h"

enum { SQUAD = 25, LONG_TICKS = 48 };

static void command(const scene_t *scene, uint32_t first, uint32_t count, tess_order_t order) {
  order.size = sizeof order;
  DO(crowd_command, scene->crowd, &scene->agents[first], count, &order, 0);
}

static uint64_t run_crowd(scene_t *scene) {
  for (int i = 0; i < LONG_TICKS; i++) DO(crowd_tick, scene->crowd);
  return (uint64_t)LONG_TICKS * scene->size;
}

static void set_up_friends(scene_t *scene) {
  set_up_soldiers(scene);
  DO(crowd_set_enemies, scene->crowd, 0, 1, 0);
}

static void set_up_errands(scene_t *scene) {
  set_up_friends(scene);
  send_agents(scene);
  tick_until_planned(scene);
}

static uint64_t run_errands(scene_t *scene) {
  for (int i = 0; i < LONG_TICKS; i++) tick_errands(scene);
  return (uint64_t)LONG_TICKS * scene->size;
}

static void set_up_gates(scene_t *scene) {
  set_up_errands(scene);
  add_fences(scene);
  const tess_traits_t fenced = {TESS_SIZED(tess_traits_t), .nav = scene->nav};
  DO(crowd_set_traits, scene->crowd, scene->agents, scene->size, &fenced, 0);
  tick_until_planned(scene);
}

/* One in four stands still, and is an enemy to half of the rest. */
static void set_up_sentries(scene_t *scene) {
  set_up_soldiers(scene);
  send_agents(scene);
  for (uint32_t i = 0; i < scene->size; i += 4)
    command(scene, i, 1, (tess_order_t){.kind = TESS_ORDER_STOP});
  tick_until_planned(scene);
}

static void patrol(scene_t *scene, uint32_t agent) {
  tess_coord_t posts[3];
  for (int i = 0; i < 3; i++) posts[i] = roll_street(scene);
  command(scene, agent, 1,
          (tess_order_t){.kind = TESS_ORDER_PATROL, .tiles = posts, .tile_count = 3});
}

static void set_up_patrols(scene_t *scene) {
  set_up_friends(scene);
  for (uint32_t i = 0; i < scene->size; i++) patrol(scene, i);
  tick_until_planned(scene);
}

static void set_up_chase(scene_t *scene) {
  set_up_soldiers(scene);
  for (uint32_t i = 0; i + 1 < scene->size; i += 2) {
    patrol(scene, i);
    command(scene, i + 1, 1,
            (tess_order_t){.kind = TESS_ORDER_FOLLOW, .target = scene->agents[i].id, .range = 3});
  }
  tick_until_planned(scene);
}

/* One in ten patrols, and the other team keeps away from it. */
static void set_up_wolves(scene_t *scene) {
  set_up_soldiers(scene);
  for (uint32_t i = 0; i < scene->size; i++) {
    const tess_traits_t traits = {TESS_SIZED(tess_traits_t), TESS_TRAIT_TEAM, .team = i % 10 == 0};
    DO(agent_set_traits, scene->crowd, scene->agents[i], &traits);
    if (traits.team) patrol(scene, i);
  }
  run_crowd(scene);
}

static uint64_t flee(scene_t *scene) {
  for (uint32_t i = 0; i < scene->size; i += 10)
    command(scene, i + 1, 9, (tess_order_t){.kind = TESS_ORDER_FLEE, .teams = 1 << 1, .range = 8});
  return run_crowd(scene);
}

/* Each squad is the agents nearest to a tile, and a few are sent somewhere in each pass. */
static uint64_t march(scene_t *scene) {
  for (uint32_t i = 0; i <= scene->size / SQUAD / 8; i++) {
    tess_agent_t squad[SQUAD];
    const tess_agent_query_t query = {TESS_SIZED(tess_agent_query_t), .tile = roll_street(scene),
                                      .range = 40};
    uint32_t count = 0;
    DO(crowd_find, scene->crowd, &query, squad, SQUAD, &count);
    const tess_order_t order = {TESS_SIZED(tess_order_t), TESS_ORDER_GROUP | TESS_ORDER_SAME_PACE,
                                .tile = roll_street(scene)};
    DO(crowd_command, scene->crowd, squad, count < SQUAD ? count : SQUAD, &order, 0);
  }
  return run_crowd(scene);
}

static void set_up_marches(scene_t *scene) {
  set_up_friends(scene);
  for (int i = 0; i < 8; i++) march(scene);
}

/* ---- Questions ---- */

static uint64_t find_neighbours(scene_t *scene) {
  for (uint32_t i = 0; i < scene->size; i++) {
    const tess_agent_query_t query = {TESS_SIZED(tess_agent_query_t), .from = scene->agents[i],
                                      .range = 12};
    tess_agent_t found[SQUAD];
    uint32_t count = 0;
    DO(crowd_find, scene->crowd, &query, found, SQUAD, &count);
    scene->sum += count;
  }
  return scene->size;
}

static uint64_t find_nearest_enemies(scene_t *scene) {
  for (uint32_t i = 0; i < scene->size; i++) {
    const tess_agent_query_t query = {TESS_SIZED(tess_agent_query_t), TESS_FIND_ENEMIES,
                                      scene->agents[i]};
    tess_agent_t found = {0};
    DO(crowd_nearest, scene->crowd, &query, &found);
    scene->sum += found.id;
  }
  return scene->size;
}

static uint64_t change_traits(scene_t *scene) {
  const uint32_t turn = (uint32_t)(scene->passes % 2);
  const tess_traits_t traits = {TESS_SIZED(tess_traits_t), .speed = TESS_SPEED_ONE / (4 + turn),
                                .team = 1 + turn};
  DO(crowd_set_traits, scene->crowd, scene->agents, scene->size, &traits, 0);
  return scene->size;
}

static uint64_t pose_smoothly(scene_t *scene) {
  for (uint32_t i = 0; i < scene->size; i++) {
    tess_smooth_pose_t pose;
    DO(crowd_smooth_poses, scene->crowd, &scene->agents[i], 1, &pose);
  }
  return scene->size;
}

const feature_t order_features[] = {
    {"order-errands", "agent's tick", &by_agents, set_up_errands, run_errands},
    {"order-gates", "agent's tick", &by_agents, set_up_gates, run_errands},
    {"order-sentries", "agent's tick", &by_agents, set_up_sentries, run_errands},
    {"order-patrol", "agent's tick", &by_agents, set_up_patrols, run_crowd},
    {"order-follow", "agent's tick", &by_agents, set_up_chase, run_crowd},
    {"order-flee", "agent's tick", &by_agents, set_up_wolves, flee},
    {"order-group", "agent's tick", &by_agents, set_up_marches, march},
    {"agents-find", "disc of radius 12", &by_agents, set_up_soldiers, find_neighbours},
    {"agents-nearest", "nearest enemy", &by_agents, set_up_soldiers, find_nearest_enemies},
    {"agents-traits", "agent", &by_agents, set_up_errands, change_traits},
    {"agents-smooth", "pose", &by_agents, set_up_errands, pose_smoothly},
    {0}};
