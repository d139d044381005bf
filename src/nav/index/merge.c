/* The halves' costs between their portals go into one matrix of the vertices. The pivots' square is
 * closed by the algorithm of Floyd and Warshall, and each portal's costs are then passed through
 * it. */
#include "nav/index/merge.h"

#include <string.h>

/* A repair takes the cube of the one and the square of the other. They let 512² open tiles be one
 * block. */
enum { MOST_PIVOTS = 640, MOST_PORTALS = 1152 };

typedef struct {
  tessi_builder_t *builder;
  const tessi_nav_cluster_t *cluster;
  const tessi_made_t *halves;
  const tessi_front_t *front;
  size_t pivots, portals;

  tessi_weight_t *matrix; /* from each vertex to each */
  size_t stride;
  tessi_weight_t *backward; /* to each pivot from each vertex, with the same stride */
  tessi_weight_t *sides;
  uint32_t *rows;
} merge_t;

static const tessi_front_t *front_of_half(const merge_t *merge, uint32_t half) {
  const tessi_made_t *made = &merge->halves[half];
  if (made->kind == TESSI_BOX_MADE)
    return (const tessi_front_t *)&merge->builder->words.items[made->front];
  return tessi_root_front(
      tessi_cluster(merge->builder->clusters, merge->cluster->children[made->front]));
}

static tessi_table_t costs_of_half(const merge_t *merge, uint32_t half) {
  const tessi_made_t *made = &merge->halves[half];
  if (made->kind == TESSI_BOX_MADE)
    return (tessi_table_t){&merge->builder->matrices.items[made->matrix], .stride = made->stride};
  return tessi_crossing_table(
      tessi_cluster(merge->builder->clusters, merge->cluster->children[made->front]));
}

/* ---- Vertices ---- */

enum { LINK_STAYS = 1, LINK_LEAVES = 2 };

static uint32_t links_of_tile(const tess_nav_t *nav, const tess_box_t *box, tess_coord_t tile) {
  uint32_t kinds = 0;
  if (!(nav->cells.items[tessi_grid_node(&nav->grid, tile)] & TESSI_CELL_LINKED)) return 0;
  for (tessi_heading_t heading = TESSI_FORWARD; heading <= TESSI_BACKWARD; heading++) {
    tessi_link_walk_t walk = tessi_links_at(nav, tile, heading);
    for (const tessi_link_t *link; (link = tessi_links_next(&walk)) != NULL;)
      kinds |= tessi_box_contains(*box, link->there) ? LINK_STAYS : LINK_LEAVES;
  }
  return kinds;
}

/* Vertices are ordered by these, and then as tiles are. So neighbours stay together, in long runs.
 */
enum { RANK_SHARED, RANK_LINKED, RANK_FIRST_FACE };

static void list_vertex(tessi_pair_vec_t *order, const tess_box_t *box, tess_coord_t tile,
                        uint32_t rank, uint32_t half, uint32_t portal) {
  const uint64_t key = (uint64_t)rank << 32 | tessi_spot_of(tessi_coord_sub(tile, box->min));
  TESSI_APPEND(order, (tessi_pair_t){key, (uint64_t)half << 32 | portal});
}

/* Lists each portal of each half, once for each vertex that it is. */
static tess_status_t list_vertices(const merge_t *merge, const tessi_front_t *front) {
  const tessi_clusters_t *clusters = merge->builder->clusters;
  tessi_pair_vec_t *order = &merge->builder->order;
  order->count = 0;
  for (uint32_t half = 0; half < 2; half++) {
    if (merge->halves[half].kind == TESSI_BOX_EMPTY) continue;
    const tessi_front_t *part = front_of_half(merge, half);
    const bool has_sibling = merge->halves[!half].kind != TESSI_BOX_EMPTY;
    TESSI_TRY(TESSI_RESERVE_MORE(merge->builder->env, order, 2 * (uint64_t)part->portal_count));
    for (uint32_t i = 0; i < part->portal_count; i++) {
      const tess_coord_t tile = tessi_spot_tile(&front->box, tessi_portal_spots(part)[i]);
      const uint32_t links =
          merge->cluster->linked ? links_of_tile(clusters->nav, &front->box, tile) : 0;
      const uint32_t face = tessi_face_of_tile(clusters, &front->box, tile);
      const bool is_shared = has_sibling && tessi_along(tile, front->axis) == front->middle;
      if (is_shared || links & LINK_STAYS)
        list_vertex(order, &front->box, tile, is_shared ? RANK_SHARED : RANK_LINKED, half, i);
      if (face < TESSI_FACES || links & LINK_LEAVES)
        list_vertex(order, &front->box, tile, RANK_FIRST_FACE + face, half, i);
    }
  }
  tessi_sort_pairs(order->items, order->count);
  return TESS_OK;
}

/* Appends the front, with its counts, its runs and its spots. */
static tess_status_t write_vertices(tessi_builder_t *builder, tessi_front_t front) {
  const tessi_pair_vec_t *order = &builder->order;
  tessi_u32_vec_t *words = &builder->words;
  TESSI_TRY(TESSI_RESERVE_MORE(builder->env, words,
                               TESSI_FRONT_WORDS + (uint64_t)order->count * (TESSI_RUN_WORDS + 1)));
  tessi_front_t *stored = (tessi_front_t *)&words->items[words->count];
  tessi_run_t *runs = (tessi_run_t *)(stored + 1), *last[2] = {NULL, NULL};
  tessi_spot_t *spots = (tessi_spot_t *)(runs + order->count);
  for (uint32_t i = 0; i < order->count; i++) {
    const tessi_pair_t *pair = &order->items[i];
    if (i == 0 || pair->key != pair[-1].key) {
      const tess_coord_t offset = tessi_spot_tile(&(tess_box_t){0}, (tessi_spot_t)pair->key);
      spots[tessi_vertex_count(&front)] = tessi_spot_of(tessi_coord_add(front.box.min, offset));
      ++*(pair->key >> 32 < RANK_FIRST_FACE ? &front.pivot_count : &front.portal_count);
    }
    const tessi_run_t next = {(uint16_t)pair->value, (uint16_t)(tessi_vertex_count(&front) - 1), 1,
                              (uint16_t)(pair->value >> 32)};
    tessi_run_t *run = last[next.half];
    if (run && run->portal + run->count == next.portal && run->vertex + run->count == next.vertex)
      run->count++;
    else
      *(last[next.half] = &runs[front.run_count++]) = next;
  }
  memmove(runs + front.run_count, spots, tessi_vertex_count(&front) * sizeof *spots);
  *stored = front;
  words->count +=
      TESSI_FRONT_WORDS + front.run_count * TESSI_RUN_WORDS + tessi_vertex_count(&front);
  return TESS_OK;
}

/* ---- Costs ---- */

/* The lanes past a run's end are masked, as runs are mostly too short for a loop with a tail. */
TESSI_INLINE void lower_by_run(tessi_weight_t *restrict out, const void *entries, size_t first,
                               uint32_t count, bool narrow) {
  static const uint32_t lanes[TESSI_LANES] = {0, 1, 2, 3, 4, 5, 6, 7};
  for (uint32_t done = 0; done < count; done += TESSI_LANES) {
    TESSI_FOR_LANES(lane) {
      const tessi_weight_t entry =
          tessi_entry(entries, first + done + lane, narrow) | (0U - (lanes[lane] >= count - done));
      out[done + lane] = TESSI_MIN(out[done + lane], entry);
    }
  }
}

TESSI_INLINE void take_costs(const merge_t *merge, uint32_t half, const tessi_table_t *costs,
                             bool narrow) {
  const tessi_run_t *runs = tessi_front_runs(merge->front), *end = runs + merge->front->run_count;
  for (const tessi_run_t *from = runs; from < end; from++)
    for (const tessi_run_t *to = runs; from->half == half && to < end; to++) {
      const size_t rows = to->half == half ? from->count : 0, stride = merge->stride,
                   step = costs->stride;
      tessi_weight_t *out = &merge->matrix[from->vertex * stride + to->vertex];
      const size_t first = from->portal * step + to->portal;
      const uint32_t count = to->count;
      for (size_t row = 0; row < rows; row++)
        lower_by_run(&out[row * stride], costs->entries, first + row * step, count, narrow);
    }
}

static void take_links(const merge_t *merge) {
  const tess_nav_t *nav = merge->builder->clusters->nav;
  const tessi_front_t *front = merge->front;
  for (uint32_t from = 0; from < front->pivot_count; from++) {
    const tess_coord_t tile = tessi_vertex_tile(front, from);
    if (!(nav->cells.items[tessi_grid_node(&nav->grid, tile)] & TESSI_CELL_LINKED)) continue;
    tessi_link_walk_t walk = tessi_links_at(nav, tile, TESSI_FORWARD);
    for (const tessi_link_t *link; (link = tessi_links_next(&walk)) != NULL;) {
      if (!tessi_box_contains(front->box, link->there)) continue;
      const uint32_t to =
          tessi_find_spot(tessi_front_spots(front), front->pivot_count, link->there);
      if (to == TESSI_ABSENT) continue;
      tessi_weight_t *entry = &merge->matrix[from * merge->stride + to];
      *entry = TESSI_MIN(*entry, tessi_nav_link_cost(nav, link));
    }
  }
}

/* Goes through a few pivots at once. Their own rows come first, and then any other row needs only
 * those of them that it does not reach by way of the one beside. */
TESSI_INLINE void close_square(const merge_t *merge) {
  enum { GROUP = 2 * TESSI_LANES };
  const size_t pivots = merge->pivots, stride = merge->stride;
  for (size_t first = 0; first < pivots; first += GROUP) {
    tessi_weight_t *rows = &merge->matrix[first * stride];
    const tessi_table_t group = {rows, .stride = (uint32_t)stride};
    tessi_table_t corner = {rows + first, .rows = (uint32_t)TESSI_MIN(GROUP, pivots - first),
                            .stride = (uint32_t)stride};
    for (uint32_t via = 0; via < corner.rows; via++)
      for (size_t row = 0; row < corner.rows; row++)
        if (row != via)
          tessi_lower(&rows[row * stride], &group, 0, pivots,
                      (tessi_terms_t){&via, &rows[row * stride + first], 1}, false);
    tessi_table_note_sides(&corner, merge->sides);
    for (size_t row = 0; row < pivots; row++) {
      if (row - first < GROUP) continue;
      tessi_weight_t *out = &merge->matrix[row * stride], weights[1 + GROUP + 1] = {0};
      memcpy(&weights[1], &out[first], GROUP * sizeof *weights);
      const uint32_t count =
          tessi_list_undominated(&corner, &weights[1], TESSI_NO_WEIGHT, merge->rows);
      if (count)
        tessi_lower(out, &group, 0, pivots, (tessi_terms_t){merge->rows, &weights[1], count},
                    false);
    }
  }
}

static void transpose(tessi_weight_t *restrict to, size_t to_stride, const tessi_weight_t *from,
                      size_t from_stride, size_t rows, size_t columns) {
  size_t row = 0;
  for (; row + TESSI_LANES <= rows; row += TESSI_LANES)
    for (size_t column = 0; column < columns; column++) {
      TESSI_UNROLL(8)
      for (size_t i = 0; i < TESSI_LANES; i++)
        to[column * to_stride + row + i] = from[(row + i) * from_stride + column];
    }
  for (; row < rows; row++)
    for (size_t column = 0; column < columns; column++)
      to[column * to_stride + row] = from[row * from_stride + column];
}

static tessi_table_t table_in(const merge_t *merge, const tessi_weight_t *entries) {
  return (tessi_table_t){entries, .rows = (uint32_t)merge->pivots,
                         .stride = (uint32_t)merge->stride};
}

/* Lists the pivots that reach one of some columns more cheaply than by way of a pivot beside. */
TESSI_INLINE uint32_t list_exits(const merge_t *merge, size_t first, size_t count) {
  const size_t pivots = merge->pivots, stride = merge->stride;
  uint32_t listed = 0;
  for (size_t row = 0; row < pivots; row++) {
    const tessi_weight_t *own = &merge->matrix[row * stride];
    const size_t before = row - (row > 0), after = row + (row + 1 < pivots);
    const tessi_weight_t to_before = before < row ? own[before] : TESSI_NO_WEIGHT;
    const tessi_weight_t to_after = after > row ? own[after] : TESSI_NO_WEIGHT;
    uint32_t matters = 0;
    for (size_t column = first; column < first + count; column += TESSI_LANES) {
      TESSI_FOR_LANES(lane) {
        const size_t at = column + lane;
        const tessi_weight_t beside = TESSI_MIN(to_before + merge->matrix[before * stride + at],
                                                to_after + merge->matrix[after * stride + at]);
        matters |= own[at] < TESSI_MIN(beside, TESSI_NO_WEIGHT);
      }
    }
    merge->rows[listed] = (uint32_t)row;
    listed += matters;
  }
  return listed;
}

/* First the ways from the pivots to the portals, a strip of columns at a time, and then each
 * portal's row. Both work in place, since an entry is at all times the cost of some way. */
TESSI_INLINE void pass_portals(const merge_t *merge) {
  enum { STRIP = 4 * TESSI_LANES };
  const size_t pivots = merge->pivots, vertices = pivots + merge->portals, stride = merge->stride;
  tessi_table_t table = table_in(merge, merge->matrix);
  for (size_t first = pivots; first < vertices; first += STRIP) {
    const size_t count = TESSI_MIN(STRIP, vertices - first);
    const uint32_t listed = list_exits(merge, first, count);
    for (size_t row = 0; row < pivots; row++) {
      tessi_weight_t *out = &merge->matrix[row * stride];
      tessi_lower(&out[first], &table, first, count, (tessi_terms_t){merge->rows, out, listed},
                  false);
    }
  }
  tessi_table_note_sides(&table, merge->sides);
  for (size_t row = pivots; row < vertices; row++) {
    tessi_weight_t *out = &merge->matrix[row * stride];
    const uint32_t listed = tessi_list_undominated(&table, out, TESSI_NO_WEIGHT, merge->rows);
    tessi_lower(out, &table, 0, vertices, (tessi_terms_t){merge->rows, out, listed}, false);
  }
  transpose(merge->backward, stride, merge->matrix, stride, vertices, pivots);
}

TESSI_INLINE void costs_kernel(merge_t *merge) {
  tessi_fill_weights(merge->matrix, (merge->pivots + merge->portals) * merge->stride);
  for (uint32_t half = 0; half < 2; half++) {
    if (merge->halves[half].kind == TESSI_BOX_EMPTY) continue;
    const tessi_table_t costs = costs_of_half(merge, half);
    if (costs.narrow)
      take_costs(merge, half, &costs, true);
    else
      take_costs(merge, half, &costs, false);
  }
  if (merge->pivots == 0) return;
  if (merge->cluster->linked) take_links(merge);
  close_square(merge);
  pass_portals(merge);
}

TESSI_VECTORIZED(find_costs, costs_kernel, merge_t)

static tess_status_t lay_out(merge_t *merge) {
  tessi_builder_t *builder = merge->builder;
  const size_t pivots = merge->pivots, vertices = pivots + merge->portals;
  /* An odd number of lanes keeps a column from filling one set of the cache. */
  merge->stride = (tessi_whole_lanes((uint32_t)vertices) + TESSI_LANES) | TESSI_LANES;
  const size_t backward = pivots * merge->stride, vector = pivots + TESSI_SLACK;
  builder->matrices.count = tessi_whole_lanes(builder->matrices.count);
  TESSI_TRY(
      TESSI_RESERVE_MORE(builder->env, &builder->matrices, vertices * merge->stride + TESSI_SLACK));
  TESSI_TRY(TESSI_RESERVE(builder->env, &builder->spare, backward + 3 * vector + TESSI_SLACK));
  merge->matrix = &builder->matrices.items[builder->matrices.count];
  builder->matrices.count += (uint32_t)(vertices * merge->stride);
  merge->backward = builder->spare.items;
  merge->sides = merge->backward + backward;
  merge->rows = merge->sides + 2 * vector;
  return TESS_OK;
}

tess_status_t tessi_merge(tessi_builder_t *builder, const tessi_nav_cluster_t *cluster,
                          tessi_front_t front, const tessi_made_t halves[2], uint64_t most_words,
                          tessi_made_t *whole) {
  tessi_u32_vec_t *words = &builder->words;
  const uint32_t at = words->count;
  for (uint32_t half = 0; half < 2; half++)
    front.halves[half] = halves[half].kind == TESSI_BOX_EMPTY ? TESSI_ABSENT
                         : halves[half].kind == TESSI_BOX_MADE
                             ? at - halves[half].front
                             : TESSI_HALF_IS_CLUSTER + halves[half].front;
  merge_t merge = {builder, cluster, halves};
  TESSI_TRY(list_vertices(&merge, &front));
  TESSI_TRY(write_vertices(builder, front));
  merge.front = (const tessi_front_t *)&words->items[at];
  merge.pivots = merge.front->pivot_count;
  merge.portals = merge.front->portal_count;
  const uint32_t vertices = tessi_vertex_count(merge.front);
  *whole = (tessi_made_t){TESSI_BOX_TOO_LARGE};
  if (merge.pivots > MOST_PIVOTS || merge.portals > MOST_PORTALS ||
      words->count + merge.pivots * vertices > most_words)
    return TESS_OK;

  TESSI_TRY(lay_out(&merge));
  find_costs(builder->clusters->wide, &merge);
  for (uint32_t heading = TESSI_FORWARD; heading <= TESSI_BACKWARD; heading++) {
    const tessi_table_t table =
        table_in(&merge, heading == TESSI_FORWARD ? merge.matrix : merge.backward);
    const size_t member = offsetof(tessi_front_t, tables) + heading * sizeof(tessi_stored_table_t);
    TESSI_TRY(tessi_table_store(builder->env, builder->clusters->wide, words,
                                at + (uint32_t)(member / sizeof(uint32_t)), &table, vertices));
  }
  const size_t corner =
      (size_t)(merge.matrix - builder->matrices.items) + merge.pivots * (merge.stride + 1);
  *whole = (tessi_made_t){TESSI_BOX_MADE, at, (uint32_t)corner, (uint32_t)merge.stride};
  return TESS_OK;
}
