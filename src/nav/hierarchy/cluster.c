#include "nav/hierarchy/cluster.h"

/* A leaf has about as many portals in 3D as in a plane. */
static const tess_coord_t FLAT_SHIFT = {5, 5, 5}, DEEP_SHIFT = {4, 4, 3};

static int32_t last_cell(int32_t extent, int32_t shared, int32_t shift) {
  return TESSI_MAX(extent - 1 - shared, 0) >> shift;
}

void tessi_clusters_init(tessi_clusters_t *clusters, const tess_nav_t *nav) {
  const tess_box_t bounds = nav->world->shape.bounds;
  const tess_coord_t shared = nav->moves.stride, extent = tessi_box_extent(bounds);
  const tess_coord_t full = shared.x && shared.y && shared.z ? DEEP_SHIFT : FLAT_SHIFT;
  const int32_t less = (int32_t)nav->shrink;
  const tess_coord_t shift = {(full.x - less) * shared.x, (full.y - less) * shared.y,
                              TESSI_MAX(full.z - less, 1) * shared.z};
  *clusters = (tessi_clusters_t){.nav = nav,
                                 .origin = bounds.min,
                                 .shared = shared,
                                 .shift = shift,
                                 .last_leaf = {last_cell(extent.x, shared.x, shift.x),
                                               last_cell(extent.y, shared.y, shift.y),
                                               last_cell(extent.z, shared.z, shift.z)},
                                 .mark_stride_z = !shared.x   ? 1
                                                  : !shared.y ? 1U << 11
                                                              : 1U << 22,
                                 .wide = nav->wide_vectors};
  for (uint32_t direction = 0; direction < nav->moves.count; direction++)
    clusters->factor[direction] =
        direction < nav->moves.side_count ? TESSI_STRAIGHT_WEIGHT : TESSI_DIAGONAL_WEIGHT;
}

uint32_t tessi_levels_below_root(const tessi_clusters_t *clusters) {
  const tess_coord_t last = clusters->last_leaf, shared = clusters->shared;
  const uint32_t bits = (uint32_t)(last.x * shared.x | last.y * shared.y | last.z * shared.z);
  return bits ? tessi_highest_bit(bits) + 1 : 0;
}

tess_box_t tessi_box_grown(const tessi_clusters_t *clusters, tess_box_t box, tess_coord_t margin) {
  const tess_coord_t shared = clusters->shared;
  const tess_coord_t more = {margin.x * shared.x, margin.y * shared.y, margin.z * shared.z};
  return tessi_box_intersection(
      (tess_box_t){tessi_coord_sub(box.min, more), tessi_coord_add(box.max, more)},
      clusters->nav->world->shape.bounds);
}

tess_box_t tessi_cluster_box(const tessi_clusters_t *clusters, tess_coord_t cell, uint32_t level) {
  const tess_coord_t shared = clusters->shared, shift = clusters->shift;
  const tess_coord_t side = {shared.x << shift.x << level, shared.y << shift.y << level,
                             shared.z << shift.z << level};
  const tess_coord_t at = {cell.x * TESSI_MAX(side.x, 1), cell.y * TESSI_MAX(side.y, 1),
                           cell.z * TESSI_MAX(side.z, 1)};
  const tess_coord_t min = tessi_coord_add(clusters->origin, at);
  return (tess_box_t){
      min, tessi_coord_min(tessi_coord_add(min, side), clusters->nav->world->shape.bounds.max)};
}

bool tessi_cell_has_face(const tessi_clusters_t *clusters, tess_coord_t cell, uint32_t level,
                         uint32_t face) {
  const uint32_t axis = face / 2;
  const tess_coord_t last = tessi_cell_above(clusters, clusters->last_leaf, level);
  return tessi_along(clusters->shared, axis) &&
         tessi_along(cell, axis) != (face % 2 ? tessi_along(last, axis) : 0);
}

tess_box_t tessi_home_box(const tessi_clusters_t *clusters, const tessi_nav_cluster_t *cluster) {
  tess_box_t box = cluster->box;
  for (uint32_t axis = 0; axis < 3; axis++)
    if (tessi_cell_has_face(clusters, cluster->cell, cluster->level, 2 * axis + 1))
      box.max = tessi_coord_sub(box.max, tessi_unit(axis, 1));
  return box;
}

/* Rounding up keeps the triangle inequality, which tables rely on. */
tessi_weight_t tessi_crow_weight(const tess_nav_t *nav, tess_coord_t from, tess_coord_t to) {
  const uint32_t squared = (uint32_t)tessi_moves_squared(&nav->moves, tessi_coord_sub(to, from));
  if (squared == 0) return 0;
  uint32_t below = 0;
  for (uint32_t bit = 1U << tessi_highest_bit(squared) / 2; bit; bit /= 2)
    below += (below + bit) * (below + bit) < squared ? bit : 0;
  return below + 1;
}

static uint32_t *take_words(uint32_t **next, size_t count) {
  *next += count;
  return *next - count;
}

tess_status_t tessi_cluster_make_room(tessi_env_t *env, tessi_nav_cluster_t *cluster,
                                      uint32_t extra) {
  const size_t stop_words = cluster->stop_count * (sizeof(tessi_stop_t) / sizeof(uint32_t));
  const size_t table_words = (size_t)cluster->stop_count * cluster->width;
  const size_t promoted_words = cluster->portal_count / sizeof(uint32_t) + 1;
  const size_t words = 2 * table_words + stop_words + cluster->stop_count + promoted_words + extra;
  if (words > cluster->memory.capacity) {
    /* A vector would double, and what it holds is of no more use. */
    uint32_t *larger = TESSI_NEW(env, uint32_t, words);
    if (!larger) return TESS_ERROR_MEMORY;
    tessi_release(env, cluster->memory.items);
    cluster->memory = (tessi_u32_vec_t){larger, 0, (uint32_t)words};
  }
  uint32_t *next = cluster->memory.items;
  cluster->tables[TESSI_FORWARD] = take_words(&next, table_words);
  cluster->tables[TESSI_BACKWARD] = take_words(&next, table_words);
  cluster->stops = (tessi_stop_t *)take_words(&next, stop_words);
  cluster->marks = take_words(&next, cluster->stop_count);
  cluster->promoted = (uint8_t *)take_words(&next, promoted_words);
  cluster->flow = next;
  cluster->members = (uint16_t *)next;
  return TESS_OK;
}
