/* Showing the host a box or a radius as runs of tiles. */
#include "world/layer.h"

#include <math.h>
#include <stdlib.h>

typedef struct {
  tess_coord_t centre;
  int64_t radius;
  tess_metric_t metric;
} round_area_t;

typedef struct {
  tessi_layer_t *layer;
  const round_area_t *round; /* NULL for a plain box */
  tess_run_fn *visit;
  void *context;
} visitor_t;

/* Offsets along x, both included. Empty if low > high. */
typedef struct {
  int64_t low, high;
} range_t;

static int64_t floor_sqrt(int64_t square) {
  int64_t root = (int64_t)sqrt((double)square);
  while (root * root > square) root--;
  while ((root + 1) * (root + 1) <= square) root++;
  return root;
}

static int64_t floor_half(int64_t value) {
  return (value - (value & 1)) / 2;
}

/* The part of the row at (dy, dz) from the centre that is within the radius. */
static range_t row_within(const round_area_t *area, bool hex, int64_t dy, int64_t dz) {
  const range_t none = {1, 0};
  if (area->metric == TESS_METRIC_STEPS) {
    const int64_t left = area->radius - llabs(dz);
    if (llabs(dy) > left) return none;
    if (hex) return (range_t){-left - TESSI_MIN(dy, 0), left - TESSI_MAX(dy, 0)};
    return (range_t){llabs(dy) - left, left - llabs(dy)};
  }
  /* Hexes are dx^2 + dx dy + dy^2 apart squared, which is ((2 dx + dy)^2 + 3 dy^2) / 4. */
  const int64_t flat = area->radius * area->radius - dz * dz;
  const int64_t square = hex ? 4 * flat - 3 * dy * dy : flat - dy * dy;
  if (square < 0) return none;
  const int64_t root = floor_sqrt(square);
  return hex ? (range_t){-floor_half(root + dy), floor_half(root - dy)} : (range_t){-root, root};
}

static tess_status_t visit_piece(const visitor_t *visitor, tessi_slot_t slot, tess_box_t box) {
  const round_area_t *round = visitor->round;
  const bool hex = visitor->layer->world->shape.lattice == TESS_LATTICE_HEX;
  tessi_row_t scratch;
  TESSI_FOR_ROWS(row, box) {
    range_t run = {box.min.x, box.max.x};
    if (round) {
      const tess_coord_t from_centre = tessi_coord_sub(row, round->centre);
      const range_t within = row_within(round, hex, from_centre.y, from_centre.z);
      run.low = TESSI_MAX(run.low, round->centre.x + within.low);
      run.high = TESSI_MIN(run.high, round->centre.x + within.high);
      if (run.low > run.high) continue;
    }
    const tess_coord_t first = {(int32_t)run.low, row.y, row.z};
    const uint32_t length = (uint32_t)(run.high - run.low + 1);
    TESSI_TRY(visitor->visit(visitor->context, first, length,
                             tessi_layer_row(visitor->layer, slot, first, length, &scratch)));
  }
  return TESS_OK;
}

static tess_status_t visit_small_box(const visitor_t *visitor, tess_box_t box) {
  const tess_world_t *world = visitor->layer->world;
  for (tessi_pieces_t piece = tessi_pieces(&world->shape, box); tessi_pieces_next(&piece);) {
    const tessi_slot_t slot = tessi_world_slot(world, piece.chunk);
    if (slot != TESSI_NO_SLOT) TESSI_TRY(visit_piece(visitor, slot, piece.box));
  }
  return TESS_OK;
}

/* For a box of far more chunks than are resident. The list is its own, since visits may nest. */
static tess_status_t visit_huge_box(const visitor_t *visitor, tess_box_t box) {
  tess_world_t *world = visitor->layer->world;
  tessi_pair_vec_t resident = {0};
  tess_status_t status = tessi_chunks_select(world, box, 0, &resident);
  for (uint32_t i = 0; status == TESS_OK && i < resident.count; i++) {
    const tessi_slot_t slot = (tessi_slot_t)resident.items[i].value;
    status = visit_piece(visitor, slot,
                         tessi_box_intersection(box, world->chunks.slots.items[slot].box));
  }
  tessi_release(&world->env, resident.items);
  return status;
}

static tess_status_t visit_area(tessi_call_t call, tess_world_t *world, tess_field_t field,
                                tess_box_t box, visitor_t visitor) {
  enum { CHEAP_LOOKUPS = 1024 };
  TESSI_TRY(tessi_world_layer(call, world, field, &visitor.layer));
  TESSI_REQUIRE(call, visitor.visit, "visit is NULL");
  box = tessi_box_intersection(box, world->shape.bounds);
  const bool huge =
      tessi_shape_count_chunks(&world->shape, box) > world->chunks.resident_count + CHEAP_LOOKUPS;
  atomic_fetch_add_explicit(&world->busy, 1, memory_order_relaxed);
  const tess_status_t status =
      huge ? visit_huge_box(&visitor, box) : visit_small_box(&visitor, box);
  atomic_fetch_sub_explicit(&world->busy, 1, memory_order_relaxed);
  return status;
}

tess_status_t tess_box_visit(tess_world_t *world, tess_field_t field, tess_box_t box,
                             tess_run_fn *visit, void *context) {
  TESSI_ENTER_WORLD(world);
  TESSI_TRY(tessi_check_box(call, box));
  return visit_area(call, world, field, box, (visitor_t){.visit = visit, .context = context});
}

tess_status_t tess_radius_visit(tess_world_t *world, tess_field_t field, tess_coord_t centre,
                                uint32_t radius, tess_metric_t metric, tess_run_fn *visit,
                                void *context) {
  TESSI_ENTER_WORLD(world);
  TESSI_REQUIRE(call, metric <= TESS_METRIC_STRAIGHT, "metric %u is unknown", metric);
  const int32_t far = TESS_MAX_COORD;
  if (radius > TESS_MAX_COORD ||
      !tessi_box_contains((tess_box_t){{-far, -far, -far}, {far, far, far}}, centre))
    return TESSI_FAIL(call, TESS_ERROR_LIMIT, "centre or radius is beyond %d", TESS_MAX_COORD);
  /* In axial coordinates a disc reaches 2 / sqrt(3) of its radius. */
  const int32_t reach = (int32_t)(radius + radius / 6 + 1);
  const tess_coord_t corner = {reach, reach, reach};
  const round_area_t round = {centre, radius, metric};
  return visit_area(call, world, field,
                    (tess_box_t){tessi_coord_sub(centre, corner), tessi_coord_add(centre, corner)},
                    (visitor_t){.round = &round, .visit = visit, .context = context});
}
