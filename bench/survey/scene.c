/* The pieces that scenes are made of. */
#include "common/program.h"
#include "survey.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

const sizes_t by_tiles = {"tiles", 64 * 64, 512 * 512}, by_agents = {"agents", 50, 1000},
              by_entities = {"entities", 1000, 100000}, by_tasks = {"tasks", 10, 400};

tess_coord_t roll_tile(scene_t *scene) {
  const int32_t x = (int32_t)roll(scene, (uint32_t)scene->side);
  return (tess_coord_t){x, (int32_t)roll(scene, (uint32_t)scene->side), 0};
}

tess_box_t whole_map(const scene_t *scene) {
  return (tess_box_t){{0, 0, 0}, {scene->side - 1, scene->side - 1, 0}};
}

uint64_t tile_count(const scene_t *scene) {
  return (uint64_t)scene->side * (uint64_t)scene->side;
}

void clear_scene(scene_t *scene) {
  CALL(world_destroy, scene->world);
  CALL(archive_destroy, scene->archive);
  free(scene->bytes);
  free(scene->agents);
  free(scene->entities);
  *scene = (scene_t){scene->size, scene->base, .passes = scene->passes, .sum = scene->sum};
}

/* ---- Maps ---- */

void make_map(scene_t *scene, uint32_t tiles) {
  tess_world_desc_t desc = scene->base;
  scene->side = (int32_t)sqrt(tiles);
  desc.extent = (tess_coord_t){scene->side, scene->side, 1};
  DO(world_create, &desc, &scene->world);
  DO(field_create, scene->world, DESC(field, .name = "wall"), &scene->wall);
  DO(field_create, scene->world, DESC(field, .name = "soil"), &scene->soil);
  scene->byte_count = (size_t)tile_count(scene);
  scene->bytes = TOOL_NEW(uint8_t, scene->byte_count);
}

/* Leaves the map's edge alone, so that a street runs round the town. */
static void paint(scene_t *scene, tess_coord_t corner, int32_t width, int32_t height,
                  uint8_t value) {
  for (int32_t y = corner.y; y < corner.y + height && y < scene->side - 1; y++)
    for (int32_t x = corner.x; x < corner.x + width && x < scene->side - 1; x++)
      if (x > 0 && y > 0) scene->bytes[y * scene->side + x] = value;
}

static void build_something(scene_t *scene) {
  const tess_coord_t at = roll_tile(scene);
  const int32_t width = 5 + (int32_t)roll(scene, 14), height = 5 + (int32_t)roll(scene, 14);
  paint(scene, at, width, height, 1);
  if (roll(scene, 5) == 0) return; /* a pond */
  paint(scene, (tess_coord_t){at.x + 1, at.y + 1, 0}, width - 2, height - 2, 0);
  paint(scene, (tess_coord_t){at.x + width / 2, at.y, 0}, 2, height, 0); /* doors */
}

void add_class(scene_t *scene, tess_diagonals_t diagonals, uint32_t weighted) {
  tess_nav_desc_t desc = scene->rules;
  desc.size = sizeof desc;
  desc.blocked_by = scene->wall;
  desc.diagonals = diagonals;
  if (weighted) desc.cost_field = scene->soil;
  DO(nav_create, scene->world, &desc, &scene->nav);
  DO(nav_refresh, scene->nav);
}

void make_town(scene_t *scene, uint32_t tiles, tess_diagonals_t diagonals, uint32_t weighted) {
  make_map(scene, tiles);
  memset(scene->bytes, 2, scene->byte_count);
  for (uint32_t i = 0; i < tiles / 200; i++) {
    const uint8_t cost = (uint8_t)(1 + roll(scene, 4));
    paint(scene, roll_tile(scene), 9 + cost, 15 - cost, cost);
  }
  DO(box_write, scene->world, scene->soil, whole_map(scene), scene->bytes, scene->byte_count);
  memset(scene->bytes, 0, scene->byte_count);
  for (uint32_t i = 0; i < tiles / 50; i++) paint(scene, roll_tile(scene), 1, 1, 1);
  for (uint32_t i = 0; i < tiles / 400; i++) build_something(scene);
  DO(box_write, scene->world, scene->wall, whole_map(scene), scene->bytes, scene->byte_count);
  add_class(scene, diagonals, weighted);
}

void add_fences(scene_t *scene) {
  enum { PLOT = 24, GATE = 3 };
  tess_barrier_t barriers[] = {{TESS_BARRIER_WALL}, {TESS_BARRIER_DOOR, .cost = 3, .delay = 10}};
  DO(field_create, scene->world, DESC(field, .name = "fence"), &barriers[0].sides);
  DO(field_create, scene->world, DESC(field, .name = "gate"), &barriers[1].sides);
  DO(field_create, scene->world, DESC(field, .name = "open"), &barriers[1].open);
  for (int32_t x = PLOT; x < scene->side - 1; x += PLOT)
    for (int32_t y = 0; y < scene->side; y++)
      DO(tile_set, scene->world, barriers[y % PLOT < GATE].sides, (tess_coord_t){x, y, 0},
         TESS_SIDE_PLUS_X);
  scene->rules = (tess_nav_desc_t){.barriers = barriers, .barrier_count = TOOL_COUNT(barriers)};
  add_class(scene, TESS_DIAGONALS_BOTH_CLEAR, 1);
  scene->rules = (tess_nav_desc_t){0};
}

uint32_t can_reach(const scene_t *scene, tess_trip_t trip) {
  const tess_path_query_t query = {TESS_SIZED(tess_path_query_t), .start = trip.start,
                                   .goal.tile = trip.goal};
  tess_path_status_t status = TESS_PATH_NOT_COMPUTED;
  DO(nav_reachable, scene->nav, &query, &status);
  return status == TESS_PATH_FOUND;
}

tess_coord_t roll_street(scene_t *scene) {
  tess_trip_t trip = {0};
  do trip.goal = roll_tile(scene);
  while (!can_reach(scene, trip));
  return trip.goal;
}

void choose_far_trips(scene_t *scene) {
  for (int i = 0; i < BATCH; i++) {
    scene->trips[i].start = roll_street(scene);
    scene->trips[i].goal = roll_street(scene);
  }
}

void choose_near_trips(scene_t *scene) {
  for (tess_trip_t *trip = scene->trips; trip < scene->trips + BATCH;) {
    trip->goal = trip->start = roll_street(scene);
    trip->goal.x += (int32_t)roll(scene, 2 * NEAR) - NEAR;
    trip->goal.y += (int32_t)roll(scene, 2 * NEAR) - NEAR;
    trip += can_reach(scene, *trip);
  }
}

/* ---- Inhabitants ---- */

void add_agents(scene_t *scene, uint32_t count) {
  DO(crowd_create, scene->world, NULL, &scene->crowd);
  scene->agents = TOOL_NEW(tess_agent_t, count);
  while (scene->agent_count < count) {
    const tess_coord_t tile = roll_street(scene);
    if (CALL(crowd_agent_at, scene->crowd, tile).id) continue;
    DO(agent_spawn, scene->crowd, scene->nav, tile, &scene->agents[scene->agent_count++]);
  }
}

void send_agents(scene_t *scene) {
  for (uint32_t i = 0; i < scene->agent_count; i++)
    DO(agent_set_goal, scene->crowd, scene->agents[i], roll_street(scene));
}

void tick_errands(scene_t *scene) {
  const tess_agent_event_t *events = NULL;
  uint32_t count = 0;
  DO(crowd_tick, scene->crowd);
  DO(crowd_events, scene->crowd, &events, &count);
  for (uint32_t i = 0; i < count; i++)
    if (events[i].kind <= TESS_EVENT_ARRIVED_NEARBY)
      DO(agent_set_goal, scene->crowd, events[i].agent, roll_street(scene));
}

void tick_until_planned(scene_t *scene) {
  tess_crowd_info_t info = {TESS_SIZED(tess_crowd_info_t)};
  do {
    DO(crowd_tick, scene->crowd);
    DO(crowd_info, scene->crowd, &info);
  } while (info.by_state[TESS_AGENT_PLANNING] > 0);
}

void set_up_soldiers(scene_t *scene) {
  make_town(scene, scene->size * TILES_PER_AGENT, TESS_DIAGONALS_BOTH_CLEAR, 1);
  add_agents(scene, scene->size);
  for (uint32_t i = 0; i < scene->size; i++) {
    const tess_traits_t traits = {TESS_SIZED(tess_traits_t),
                                  .speed = TESS_SPEED_ONE / (4 + i % 3 * 4), .team = i % 2};
    DO(agent_set_traits, scene->crowd, scene->agents[i], &traits);
  }
}

tess_component_t add_pair(const scene_t *scene, const char *name, uint32_t flags) {
  static const tess_member_t members[] = {{"x", TESS_TYPE_I32, offsetof(pair_t, x)},
                                          {"y", TESS_TYPE_I32, offsetof(pair_t, y)}};
  tess_component_t component;
  DO(component_create, scene->world,
     DESC(component, .name = name, .flags = flags, .value_size = sizeof(pair_t), .members = members,
          .member_count = 2),
     &component);
  return component;
}

void add_entities(scene_t *scene, uint32_t count, uint32_t place_flags) {
  scene->place = add_pair(scene, "place", place_flags);
  scene->pace = add_pair(scene, "pace", 0);
  scene->load = add_pair(scene, "load", 0);
  pair_t *places = TOOL_NEW(pair_t, count);
  for (uint32_t i = 0; i < count; i++) {
    const tess_coord_t tile = roll_tile(scene);
    places[i] = (pair_t){tile.x, tile.y};
  }
  const tess_values_t values[] = {
      {scene->place, .values = places, .bytes = count * sizeof *places},
      {scene->pace, .values = &(pair_t){1, 1}, .bytes = sizeof(pair_t)}};
  scene->entities = TOOL_NEW(tess_entity_t, count);
  DO(entities_spawn, scene->world, values, 2, scene->entities, count);
  free(places);
  const tess_term_t terms[] = {{scene->place, TESS_WRITE}, {scene->pace, TESS_READ}};
  DO(query_create, scene->world, DESC(query, .terms = terms, .term_count = 2), &scene->query);
}

/* ---- Ticks ---- */

tess_schedule_t *schedule_of(scene_t *scene) {
  if (!scene->schedule) DO(schedule_create, scene->world, NULL, &scene->schedule);
  return scene->schedule;
}

tess_task_t add_task(scene_t *scene, tess_task_desc_t desc) {
  desc.size = sizeof desc;
  desc.name = "task";
  desc.context = scene;
  DO(task_create, schedule_of(scene), &desc, &scene->task);
  return scene->task;
}

uint64_t run_ticks(const scene_t *scene, uint32_t count) {
  for (uint32_t i = 0; i < count; i++) DO(schedule_run_tick, scene->schedule, NULL);
  return count;
}
