/* Movement classes, routes, distance fields and reachability, in a town. */
#include "common/map.h"
#include "common/program.h"
#include "survey.h"

enum { FAR_TRIPS = 8, TABLE_SIDE = 32 };

static const sizes_t by_links = {"links", 10, 1000};

static void set_up_town(scene_t *scene) {
  make_town(scene, scene->size, TESS_DIAGONALS_BOTH_CLEAR, 0);
}

static void set_up_town_again(scene_t *scene) {
  clear_scene(scene);
  set_up_town(scene);
}

static uint64_t create_class(scene_t *scene) {
  add_class(scene, TESS_DIAGONALS_BOTH_CLEAR, 0);
  return tile_count(scene);
}

static void set_up_far(scene_t *scene) {
  set_up_town(scene);
  choose_far_trips(scene);
}

static void set_up_far_weighted(scene_t *scene) {
  make_town(scene, scene->size, TESS_DIAGONALS_BOTH_CLEAR, 1);
  choose_far_trips(scene);
}

static void set_up_near(scene_t *scene) {
  set_up_town(scene);
  choose_near_trips(scene);
}

static void set_up_near_weighted(scene_t *scene) {
  make_town(scene, scene->size, TESS_DIAGONALS_BOTH_CLEAR, 1);
  choose_near_trips(scene);
}

static void set_up_fences(scene_t *scene) {
  set_up_town(scene);
  add_fences(scene);
  choose_near_trips(scene);
}

static uint32_t find_route(scene_t *scene, tess_trip_t trip, uint32_t flags) {
  const tess_path_query_t query = {TESS_SIZED(tess_path_query_t), flags, trip.start,
                                   .goal.tile = trip.goal};
  tess_path_t path = {TESS_SIZED(tess_path_t)};
  DO(nav_find_path, scene->nav, &query, &path);
  scene->sum += path.cost;
  return path.length;
}

static uint64_t find_far_routes(scene_t *scene) {
  uint64_t steps = 0;
  for (int i = 0; i < FAR_TRIPS; i++) steps += find_route(scene, scene->trips[i], 0);
  return steps;
}

static uint64_t find_near_routes(scene_t *scene) {
  for (int i = 0; i < BATCH; i++) find_route(scene, scene->trips[i], 0);
  return BATCH;
}

static uint64_t find_routes_together(scene_t *scene) {
  tess_trip_result_t results[BATCH];
  DO(nav_find_paths, scene->nav, NULL, scene->trips, BATCH, results);
  for (int i = 0; i < BATCH; i++) scene->sum += results[i].cost;
  return BATCH;
}

/* As when a player clicks on a wall. */
static void set_up_walled_goals(scene_t *scene) {
  set_up_near(scene);
  for (int i = 0; i < FAR_TRIPS; i++)
    DO(tile_set, scene->world, scene->wall, scene->trips[i].goal, 1);
}

static uint64_t find_partial_routes(scene_t *scene) {
  for (int i = 0; i < FAR_TRIPS; i++) find_route(scene, scene->trips[i], TESS_PATH_PARTIAL);
  return FAR_TRIPS;
}

static uint64_t edit_and_find_routes(scene_t *scene) {
  for (int i = 0; i < BATCH; i++) {
    DO(tile_set, scene->world, scene->wall, scene->trips[(i + 1) % BATCH].goal, 1);
    DO(tile_set, scene->world, scene->wall, scene->trips[i].goal, 0);
    find_route(scene, scene->trips[i], 0);
  }
  return BATCH;
}

/* Walls a square of 7 tiles in, and clears it. Each changes which tiles are connected. */
static uint64_t fence_and_ask(scene_t *scene) {
  for (int i = 0; i < BATCH; i++) {
    const tess_trip_t trip = scene->trips[i / 2];
    const int32_t x = trip.goal.x % (scene->side - 7), y = trip.goal.y % (scene->side - 7);
    const tess_box_t fence = {{x, y, 0}, {x + 6, y + 6, 0}};
    const tess_box_t yard = {{x + 1, y + 1, 0}, {x + 5, y + 5, 0}};
    DO(box_fill, scene->world, scene->wall, fence, &(uint8_t){i % 2 == 0}, 1);
    DO(box_fill, scene->world, scene->wall, yard, &(uint8_t){0}, 1);
    scene->sum += can_reach(scene, (tess_trip_t){trip.start, yard.min});
  }
  return BATCH;
}

static void set_up_portals(scene_t *scene) {
  make_town(scene, by_tiles.usual, TESS_DIAGONALS_BOTH_CLEAR, 0);
  choose_near_trips(scene);
  for (uint32_t i = 0; i < scene->size; i++) {
    tess_link_t link = {roll_tile(scene)};
    link.to = (tess_coord_t){(link.from.x + NEAR) % scene->side, link.from.y, 0};
    DO(nav_add_links, scene->nav, &link, 1);
  }
}

static uint64_t find_some_near_routes(scene_t *scene) {
  for (int i = 0; i < FAR_TRIPS; i++) find_route(scene, scene->trips[i], 0);
  return FAR_TRIPS;
}

static uint64_t link_and_ask(scene_t *scene) {
  for (int i = 0; i < FAR_TRIPS; i++) {
    const tess_link_t link = {scene->trips[i].start, scene->trips[i + 1].goal};
    DO(nav_add_links, scene->nav, &link, 1);
    scene->sum += can_reach(scene, scene->trips[i]);
    DO(nav_remove_links, scene->nav, &link, 1);
  }
  return FAR_TRIPS;
}

static uint64_t ask_reach(scene_t *scene) {
  for (int i = 0; i < BATCH; i++) scene->sum += can_reach(scene, scene->trips[i]);
  return BATCH;
}

static void build_field(scene_t *scene, tess_trip_t trip, uint32_t max_cost) {
  uint32_t cost = 0;
  if (!scene->distances) DO(distances_create, scene->nav, &scene->distances);
  DO(distances_build, scene->distances,
     DESC(distances, .goal.tile = trip.goal, .max_cost = max_cost));
  DO(distances_at, scene->distances, trip.start, &cost);
  scene->sum += cost;
}

static uint64_t build_whole_field(scene_t *scene) {
  build_field(scene, scene->trips[scene->passes % BATCH], 0);
  return tile_count(scene);
}

static uint64_t list_ranges(scene_t *scene) {
  for (int i = 0; i < BATCH; i++) {
    const tess_reached_t *tiles = NULL;
    uint32_t count = 0;
    build_field(scene, scene->trips[i], 8 * TESS_COST_STRAIGHT);
    DO(distances_tiles, scene->distances, &tiles, &count);
    scene->sum += count;
  }
  return BATCH;
}

/* Each edit is read from the far end of a trip. */
static void set_up_field(scene_t *scene) {
  set_up_far_weighted(scene);
  build_field(scene, scene->trips[0], 0);
}

/* Plants a tree, or in the next pass fells it. */
static void flip_tile(scene_t *scene, int trip) {
  const tess_trip_t *trips = &scene->trips[FAR_TRIPS + (scene->passes - 1) / 2 % 16 * FAR_TRIPS];
  DO(tile_set, scene->world, scene->wall, trips[trip].goal, scene->passes % 2);
}

static uint64_t edit_and_read_field(scene_t *scene) {
  for (int i = 0; i < FAR_TRIPS; i++) {
    uint32_t cost = 0;
    flip_tile(scene, i);
    DO(distances_at, scene->distances, scene->trips[i].start, &cost);
    scene->sum += cost;
  }
  return FAR_TRIPS;
}

/* As before a tower is placed. */
static uint64_t ask_what_if(scene_t *scene) {
  for (int i = 0; i < BATCH; i++) {
    const tess_path_query_t query = {TESS_SIZED(tess_path_query_t),
                                     .goal.tile = scene->trips[0].goal,
                                     .blocked = &scene->trips[i].start, .blocked_count = 1};
    uint32_t cut_off = 0;
    DO(nav_what_if, scene->nav, &query, &scene->trips[1].goal, 1, &cut_off);
    scene->sum += cut_off;
  }
  return BATCH;
}

/* ---- Quick routes and the index, over terrain with costs ---- */

static void set_up_quick(scene_t *scene) {
  scene->rules.flags = TESS_NAV_PREPARE_QUICK;
  set_up_far_weighted(scene);
}

static void set_up_index(scene_t *scene) {
  scene->rules.index_tile_bytes = TOOL_INDEX_TILE_BYTES;
  set_up_far_weighted(scene);
}

static void set_up_near_index(scene_t *scene) {
  scene->rules.index_tile_bytes = TOOL_INDEX_TILE_BYTES;
  set_up_near_weighted(scene);
}

static void drop_class(scene_t *scene) {
  DO(nav_destroy, scene->nav);
}

static uint64_t create_weighted_class(scene_t *scene) {
  add_class(scene, TESS_DIAGONALS_BOTH_CLEAR, 1);
  return tile_count(scene);
}

static uint64_t find_quick_routes(scene_t *scene) {
  uint64_t steps = 0;
  for (int i = 0; i < FAR_TRIPS; i++) steps += find_route(scene, scene->trips[i], TESS_PATH_QUICK);
  return steps;
}

static uint64_t find_stretches(scene_t *scene, tess_goal_t goal) {
  for (int i = 0; i < BATCH; i++) {
    goal.tile = scene->trips[i].goal;
    const tess_path_query_t query = {TESS_SIZED(tess_path_query_t), TESS_PATH_QUICK,
                                     scene->trips[i].start, .goal = goal, .stretch = 16};
    tess_path_t path = {TESS_SIZED(tess_path_t)};
    DO(nav_find_path, scene->nav, &query, &path);
    scene->sum += path.cost + path.rest_cost;
  }
  return BATCH;
}

static uint64_t set_out_for_tiles(scene_t *scene) {
  return find_stretches(scene, (tess_goal_t){.kind = TESS_GOAL_ON});
}

static uint64_t set_out_for_areas(scene_t *scene) {
  return find_stretches(scene, (tess_goal_t){.kind = TESS_GOAL_WITHIN, .range = 8});
}

static uint64_t edit_and_repair(scene_t *scene) {
  for (int i = 0; i < FAR_TRIPS; i++) {
    flip_tile(scene, i);
    DO(nav_refresh, scene->nav);
  }
  return FAR_TRIPS;
}

static uint64_t edit_and_find_far_routes(scene_t *scene) {
  uint64_t steps = 0;
  for (int i = 0; i < FAR_TRIPS; i++) {
    flip_tile(scene, i);
    steps += find_route(scene, scene->trips[i], 0);
  }
  return steps;
}

static uint64_t fill_table(scene_t *scene) {
  tess_coord_t starts[TABLE_SIDE], ends[TABLE_SIDE];
  uint32_t costs[TABLE_SIDE * TABLE_SIDE];
  for (int i = 0; i < TABLE_SIDE; i++)
    starts[i] = scene->trips[i].start, ends[i] = scene->trips[i].goal;
  DO(nav_cost_table, scene->nav,
     DESC(cost_table, TABLE_SIDE, TABLE_SIDE, .starts = starts, .ends = ends), costs,
     TOOL_COUNT(costs));
  for (size_t i = 0; i < TOOL_COUNT(costs); i++) scene->sum += costs[i];
  return TOOL_COUNT(costs);
}

const feature_t nav_features[] = {
    {"nav-create", "tile", &by_tiles, set_up_town, create_class, set_up_town_again},
    {"route-far", "step", &by_tiles, set_up_far, find_far_routes},
    {"route-far-costs", "step", &by_tiles, set_up_far_weighted, find_far_routes},
    {"route-near", "route", &by_tiles, set_up_near, find_near_routes},
    {"route-near-costs", "route", &by_tiles, set_up_near_weighted, find_near_routes},
    {"route-near-fences", "route", &by_tiles, set_up_fences, find_near_routes},
    {"route-batch", "near route", &by_tiles, set_up_near, find_routes_together},
    {"route-partial", "near route", &by_tiles, set_up_walled_goals, find_partial_routes},
    {"route-edit", "edit and near route", &by_tiles, set_up_near, edit_and_find_routes},
    {"route-edit-costs", "edit and near route", &by_tiles, set_up_near_weighted,
     edit_and_find_routes},
    {"route-edit-far", "step", &by_tiles, set_up_far_weighted, edit_and_find_far_routes},
    {"quick-create", "tile", &by_tiles, set_up_quick, create_weighted_class, drop_class},
    {"quick-far", "step", &by_tiles, set_up_quick, find_quick_routes},
    {"quick-first", "first 16 steps", &by_tiles, set_up_quick, set_out_for_tiles},
    {"quick-range", "the same, to within 8", &by_tiles, set_up_quick, set_out_for_areas},
    {"quick-repair", "edit", &by_tiles, set_up_quick, edit_and_repair},
    {"index-create", "tile", &by_tiles, set_up_index, create_weighted_class, drop_class},
    {"index-far", "step", &by_tiles, set_up_index, find_far_routes},
    {"index-near", "route", &by_tiles, set_up_near_index, find_near_routes},
    {"index-edit", "edit and near route", &by_tiles, set_up_near_index, edit_and_find_routes},
    {"index-edit-far", "step", &by_tiles, set_up_index, edit_and_find_far_routes},
    {"index-repair", "edit", &by_tiles, set_up_index, edit_and_repair},
    {"index-table", "entry of 32 × 32", &by_tiles, set_up_index, fill_table},
    {"reach", "question", &by_tiles, set_up_far, ask_reach},
    {"reach-fence", "fence and question", &by_tiles, set_up_far, fence_and_ask},
    {"reach-what-if", "question", &by_tiles, set_up_far, ask_what_if},
    {"links-route", "near route", &by_links, set_up_portals, find_some_near_routes},
    {"links-edit", "link and question", &by_links, set_up_portals, link_and_ask},
    {"field", "tile", &by_tiles, set_up_far, build_whole_field},
    {"field-costs", "tile", &by_tiles, set_up_far_weighted, build_whole_field},
    {"field-edit", "edit and read", &by_tiles, set_up_field, edit_and_read_field},
    {"field-range", "range of 8", &by_tiles, set_up_near, list_ranges},
    {0}};
