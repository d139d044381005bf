/* Showing the host a query's matches: all of them, or those in an area. */
#include "entity/position.h"
#include "entity/query.h"
#include "world/round.h"

static tessi_cell_filter_t filter_of(const tess_query_t *query) {
  return (tessi_cell_filter_t){query->tiers, .buckets = 1};
}

typedef struct {
  const tess_query_t *query;
  uint64_t since_tick;
  tess_rows_fn *visit;
  void *context;
} visitor_t;

static tess_status_t visit_cluster(void *context, uint32_t cluster) {
  const visitor_t *visitor = context;
  const tess_query_t *query = visitor->query;
  if (query->changed_only &&
      !tessi_changed_after(tessi_query_changed_at(query, cluster), visitor->since_tick))
    return TESS_OK;
  tessi_imprint_t imprint;
  tessi_query_imprint(query, cluster, tessi_query_watched_writes(query), &imprint);
  const tessi_row_bits_t match = tessi_query_match(query, cluster);
  void *columns[TESS_MAX_TERMS];
  tess_rows_t rows = {TESS_SIZED(tess_rows_t), .columns = columns};
  tess_status_t status = TESS_OK;
  for (uint32_t row = 0; status == TESS_OK && (rows.count = tessi_next_run(&match, &row)) > 0;
       row += rows.count) {
    rows.entities = query->store->clusters.items[cluster].entities + row;
    tessi_query_point(query, cluster, row, columns);
    status = visitor->visit(visitor->context, &rows);
  }
  if (query->writes) tessi_cluster_touch(query->store, cluster);
  tessi_query_note_writes(query, cluster, &imprint, query->store->now);
  return status;
}

tess_status_t tess_query_visit(const tess_query_t *query, uint64_t since_tick, tess_rows_fn *visit,
                               void *context) {
  TESSI_ENTER(query, &query->store->world->env);
  TESSI_REQUIRE_GIVEN(call, visit);
  tess_world_t *world = query->store->world;
  if (query->writes) TESSI_TRY(tessi_world_check_writable(call, world));
  visitor_t visitor = {query, since_tick, visit, context};
  world->busy++;
  const tess_status_t status = tessi_query_walk(query, filter_of(query), visit_cluster, &visitor);
  world->busy--;
  /* The callback may have set values by id, even if the query writes none. */
  if (query->store->strayed_count > 0 && !tessi_world_is_in_use(world))
    TESSI_TRY(tessi_store_commit_now(query->store));
  return status;
}

typedef struct {
  const tess_query_t *query;
  uint64_t count;
} counter_t;

static tess_status_t count_cluster(void *context, uint32_t cluster) {
  counter_t *counter = context;
  const tessi_row_bits_t match = tessi_query_match(counter->query, cluster);
  for (uint32_t w = 0; w < TESSI_ROW_WORDS; w++) counter->count += tessi_count_bits(match.words[w]);
  return TESS_OK;
}

uint64_t tess_query_count(const tess_query_t *query) {
  counter_t counter = {query, 0};
  if (query) tessi_query_walk(query, filter_of(query), count_cluster, &counter);
  return counter.count;
}

/* ---- Areas ---- */

typedef struct {
  const tess_query_t *query;
  tess_box_t box;
  const tessi_round_t *round; /* or NULL */
  tess_entity_t *entities;
  uint32_t capacity, count;
} finder_t;

static tess_status_t search_cluster(void *context, uint32_t index) {
  finder_t *finder = context;
  const tessi_store_t *store = finder->query->store;
  const tessi_cluster_t *cluster = &store->clusters.items[index];
  const tess_tiers_t tiers = finder->query->tiers;
  if (tiers && !tessi_cell_in_tiers(store->world->tiers, tessi_cluster_cell(cluster), tiers))
    return TESS_OK;
  const tessi_component_t *position = cluster->archetype->position;
  const tessi_row_bits_t match = tessi_query_match(finder->query, index);
  for (uint32_t row = 0; row < cluster->count; row++) {
    if (!(match.words[row / 64] >> row % 64 & 1)) continue;
    tess_coord_t tile =
        tessi_position_tile(store, position, tessi_value_at(position, tessi_place(index, row)));
    if (!tessi_box_contains(finder->box, tile)) continue;
    if (finder->round && !tessi_round_clip(finder->round, &tile, &(uint32_t){1})) continue;
    if (finder->count < finder->capacity) finder->entities[finder->count] = cluster->entities[row];
    finder->count++;
  }
  return TESS_OK;
}

static void search(finder_t *finder) {
  const tessi_store_t *store = finder->query->store;
  const tessi_tiers_t *tiers = store->world->tiers;
  const tess_box_t cells = {tessi_shape_cell(&tiers->grid, finder->box.min),
                            tessi_shape_cell(&tiers->grid, finder->box.max)};
  for (uint32_t i = 0; i < finder->query->archetypes.count; i++) {
    const tessi_archetype_t *archetype = finder->query->archetypes.items[i];
    if (!archetype->position) continue;
    TESSI_FOR_ROWS(row, cells) {
      const uint32_t first = (uint32_t)tessi_shape_chunk_in_cell(&tiers->grid, row).key - 1;
      tessi_archetype_walk(store, archetype, first, first + (uint32_t)tessi_box_extent(cells).x,
                           search_cluster, finder);
    }
  }
}

tess_status_t tessi_query_find(tessi_call_t call, const tess_query_t *query,
                               const tess_area_t *area, tess_entity_t *entities, uint32_t capacity,
                               uint32_t *count) {
  const tess_world_t *world = query->store->world;
  TESSI_REQUIRE_GIVEN(call, count);
  TESSI_REQUIRE(call, entities || capacity == 0, "entities is NULL");
  TESSI_TRY(tessi_check_tiers(call, world, TESS_TIERS_ALL));
  tess_area_t given;
  TESSI_TRY(TESSI_READ_DESC(call, &given, area));
  TESSI_TRY(tessi_check_flags(call, given.flags, TESS_AREA_BOX | TESS_AREA_RADIUS));
  TESSI_REQUIRE(call, given.flags, "area->flags names neither a box nor a radius");

  finder_t finder = {query, world->shape.bounds, .entities = entities, .capacity = capacity};
  tessi_round_t round;
  if (given.flags & TESS_AREA_BOX) {
    TESSI_TRY(tessi_check_box(call, given.box));
    finder.box = tessi_box_intersection(finder.box, given.box);
  }
  if (given.flags & TESS_AREA_RADIUS) {
    TESSI_TRY(tessi_round_init(call, &round, world->shape.lattice, given.centre, given.radius,
                               given.metric));
    finder.box = tessi_box_intersection(finder.box, round.bounds);
    finder.round = &round;
  }
  if (!tessi_box_is_empty(finder.box)) search(&finder);
  *count = finder.count;
  return TESS_OK;
}

tess_status_t tess_query_find(const tess_query_t *query, const tess_area_t *area,
                              tess_entity_t *entities, uint32_t capacity, uint32_t *count) {
  TESSI_ENTER(query, &query->store->world->env);
  return tessi_query_find(call, query, area, entities, capacity, count);
}
