/* tess against a textbook A*, on generated worlds. Both must find the same costs. */
#include "nav_terrain.h"
#include "plain/plain.h"
#include "workloads.h"

#include <math.h>
#include <stdlib.h>

enum {
  MAX_TRIPS = 64,
  MAX_LINKS = 64,
  TILES_FOR_ALL_TRIPS = 1 << 23,
  MIN_TRIPS = 4,
  MOST_TRIES = 1 << 22
};

static const char *const terrain_names[] = {
    "caves", "rooms", "maze", "narrow maze", "20% clutter", "30% clutter", "0.1% clutter"};

typedef struct {
  const terrain_t *terrain;
  bool has_index;
  tess_world_t *world;
  tess_nav_t *nav;
  plain_search_t *plain;
  tess_link_t links[MAX_LINKS];
  tess_trip_t trips[MAX_TRIPS];
  uint32_t trip_count;
  uint64_t dice;
} duel_t;

static size_t tile_count(const terrain_t *terrain) {
  return (size_t)terrain->side * (size_t)terrain->side * (size_t)terrain->floors;
}

static void make_world(const bench_t *bench, duel_t *duel, const movement_t *movement) {
  const terrain_t *terrain = duel->terrain;
  const tess_box_t box = {{0, 0, 0}, {terrain->side - 1, terrain->side - 1, terrain->floors - 1}};
  tess_world_desc_t world = bench->world;
  world.extent = (tess_coord_t){terrain->side, terrain->side, terrain->floors};
  world.lattice = movement->hex ? TESS_LATTICE_HEX : TESS_LATTICE_SQUARE;
  if (movement->sparse) {
    world.flags = TESS_WORLD_SPARSE;
    world.extent.x = world.extent.y = 1 << 20;
  }
  tool_check(tess_world_create(&world, &duel->world));
  tess_nav_desc_t nav = {TESS_SIZED(tess_nav_desc_t), .diagonals = movement->diagonals,
                         .footprint = movement->footprint,
                         .index_tile_bytes = duel->has_index ? TOOL_INDEX_TILE_BYTES : 0,
                         .flags = movement->link_count ? TESS_NAV_LEVEL : 0};
  tool_check(tess_field_create(duel->world,
                               &(tess_field_desc_t){TESS_SIZED(tess_field_desc_t), .name = "wall"},
                               &nav.blocked_by));
  tool_check(tess_chunks_load(duel->world, box));
  tool_check(tess_box_write(duel->world, nav.blocked_by, box, terrain->walls, tile_count(terrain)));
  tool_check(tess_nav_create(duel->world, &nav, &duel->nav));
}

static bool is_open(const duel_t *duel, tess_coord_t tile) {
  uint32_t cost = 0;
  tool_check(tess_nav_tile_cost(duel->nav, tile, &cost));
  return cost != 0;
}

static tess_coord_t roll_tile(duel_t *duel) {
  const uint64_t side = (uint64_t)duel->terrain->side;
  const uint64_t i = tool_mix(duel->dice++) % tile_count(duel->terrain);
  return (tess_coord_t){(int32_t)(i % side), (int32_t)(i / side % side),
                        (int32_t)(i / side / side)};
}

static void add_links(duel_t *duel, uint32_t count) {
  for (uint32_t made = 0; made < count;) {
    const tess_coord_t from = roll_tile(duel), above = {from.x, from.y, from.z + 1};
    const tess_coord_t to = duel->terrain->floors > 1 ? above : roll_tile(duel);
    if (!is_open(duel, from) || !is_open(duel, to)) continue;
    duel->links[made++] = (tess_link_t){.from = from, .to = to};
    duel->links[made++] = (tess_link_t){.from = to, .to = from};
  }
  tool_check(tess_nav_add_links(duel->nav, duel->links, count));
}

static tess_path_query_t make_query(tess_trip_t trip) {
  return (tess_path_query_t){TESS_SIZED(tess_path_query_t), .start = trip.start,
                             .goal.tile = trip.goal};
}

static void choose_trips(duel_t *duel) {
  const size_t wanted = MIN_TRIPS + TILES_FOR_ALL_TRIPS / tile_count(duel->terrain);
  while (duel->trip_count < wanted && duel->trip_count < MAX_TRIPS && duel->dice < MOST_TRIES) {
    tess_trip_t *trip = &duel->trips[duel->trip_count];
    trip->start = roll_tile(duel);
    trip->goal = roll_tile(duel);
    const tess_path_query_t query = make_query(*trip);
    tess_path_status_t status = TESS_PATH_NOT_COMPUTED;
    tool_check(tess_nav_reachable(duel->nav, &query, &status));
    duel->trip_count += status == TESS_PATH_FOUND;
  }
}

static double run_tess(void *context) {
  const duel_t *duel = context;
  double total = 0;
  for (uint32_t i = 0; i < duel->trip_count; i++) {
    const tess_path_query_t query = make_query(duel->trips[i]);
    tess_path_t path = {TESS_SIZED(tess_path_t)};
    tool_check(tess_nav_find_path(duel->nav, &query, &path));
    total += path.cost;
  }
  return total;
}

static double run_plain(void *context) {
  const duel_t *duel = context;
  double total = 0;
  for (uint32_t i = 0; i < duel->trip_count; i++)
    total += plain_search_run(duel->plain, duel->trips[i]).cost;
  return total;
}

/* What all duels come to: the geometric mean of tess's times, and the sum of the costs. */
typedef struct {
  double log_us, cost;
  uint32_t count;
  json_t *speedups;
} score_t;

typedef struct {
  const char *name;
  int32_t side, floors;
  movement_t movement;
  bool has_index;
} contest_t;

/* Gives how many times faster tess is, or null if the unit fits nowhere. */
static json_t *fight(const bench_t *bench, const terrain_t *terrain, const contest_t *contest,
                     score_t *score) {
  duel_t duel = {terrain, contest->has_index};
  movement_t movement = contest->movement;
  make_world(bench, &duel, &movement);
  add_links(&duel, movement.link_count);
  movement.links = duel.links;
  choose_trips(&duel);
  if (duel.trip_count == 0) {
    tess_world_destroy(duel.world);
    return json_null();
  }
  const plain_grid_t grid =
      plain_grid_create((tess_coord_t){terrain->side, terrain->side, terrain->floors},
                        terrain->walls, movement.footprint ? (int32_t)movement.footprint : 1);
  duel.plain = plain_search_create(&grid, &movement);
  bench_job_t job = {.pass = run_tess, .context = &duel, .operations = duel.trip_count};
  const bench_result_t tess = bench_time(bench, &job);
  job.pass = run_plain;
  const bench_result_t plain = bench_time(bench, &job);
  if (tess.check != plain.check) tool_fail("tess and the plain search find different costs");
  plain_search_destroy(duel.plain);
  free(grid.costs);
  tess_world_destroy(duel.world);
  score->log_us += log(tess.us);
  score->cost += tess.check;
  score->count++;
  return tool_json_rounded(plain.us / tess.us, 2);
}

static void hold_contests(bench_t *bench, const contest_t *contests, size_t count) {
  score_t score = {.speedups = json_object()};
  bench->millis /= (uint32_t)count * TERRAIN_KINDS;
  for (size_t i = 0; i < count; i++) {
    json_t *row = json_object();
    for (terrain_kind_t kind = 0; kind < TERRAIN_KINDS; kind++) {
      const terrain_t terrain = terrain_generate(kind, contests[i].side, contests[i].floors);
      json_object_set_new(row, terrain_names[kind], fight(bench, &terrain, &contests[i], &score));
      free(terrain.walls);
    }
    json_object_set_new(score.speedups, contests[i].name, row);
  }
  const bench_result_t result = {exp(score.log_us / score.count), score.cost, score.count};
  bench_report(bench, result, json_pack("{so}", "speedups", score.speedups));
}

void bench_terrains(bench_t *bench) {
  const movement_t eight = {.diagonals = TESS_DIAGONALS_BOTH_CLEAR};
  const contest_t contests[] = {{"64², 4 ways", 64, 1},     {"64², 8 ways", 64, 1, eight},
                                {"512², 4 ways", 512, 1},   {"512², 8 ways", 512, 1, eight},
                                {"4096², 4 ways", 4096, 1}, {"4096², 8 ways", 4096, 1, eight}};
  hold_contests(bench, contests, TOOL_COUNT(contests));
}

void bench_shapes(bench_t *bench) {
  const contest_t contests[] = {
      {"384², hex", 384, 1, {.hex = true}},
      {"384², hex, index", 384, 1, {.hex = true}, true},
      {"128² × 8", 128, 8},
      {"128² × 8, index", 128, 8, .has_index = true},
      {"192² × 4, 32 stairs", 192, 4, {.link_count = MAX_LINKS}},
      {"384², 4 portals", 384, 1, {.link_count = 8}},
      {"384², footprint 2", 384, 1, {.footprint = 2}},
      {"384², one side clear", 384, 1, {.diagonals = TESS_DIAGONALS_ONE_CLEAR}},
      {"384², one side clear, index", 384, 1, {.diagonals = TESS_DIAGONALS_ONE_CLEAR}, true},
      {"384² of a sparse world, 4 ways", 384, 1, {.sparse = true}},
      {"384² of a sparse world, 8 ways",
       384,
       1,
       {.sparse = true, .diagonals = TESS_DIAGONALS_BOTH_CLEAR}}};
  hold_contests(bench, contests, TOOL_COUNT(contests));
}
