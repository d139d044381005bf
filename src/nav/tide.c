/* The flood of any class: Dijkstra's algorithm, a level at a time.
 *
 * A level is a range of costs that is no wider than the cheapest step, so its tiles cannot improve
 * on each other, and may go in any order. They go in batches: first the steps that gain are found,
 * without a branch, and then those are queued. No route is traced, so arrivals are used again. */
#include "nav/distances.h"
#include "nav/searcher.h"

#include <string.h>

/* Beyond this share of the nodes, a map of costs would be larger than an array. */
enum { FEW_IS_ONE_IN = 16 };

enum { MAX_BATCH = 64, MAX_GAINS = MAX_BATCH * TESSI_MAX_DIRECTIONS };

typedef struct {
  tessi_node_t node;
  uint32_t label; /* see tessi_frontier_t */
  uint32_t ways;  /* a bit for each direction in which to go on */
} entry_t;

typedef struct {
  tessi_distances_t *field;
  tess_search_t *search;
  const tess_nav_t *nav;
  const tessi_flood_t *flood;
  uint32_t most; /* the highest cost that belongs in the field */
  bool bounded;
  uint32_t spare;      /* the first of a list of arrivals that have been taken */
  uint32_t next_until; /* those before it have their costs, */
  uint32_t dearest;    /* of which this is the highest */
  bool listing;        /* `search->settled` holds every node that has been taken */
} tide_t;

/* Gives how many of the arrivals that it took had not been overtaken. */
static size_t take_batch(tide_t *tide, entry_t *batch) {
  tessi_frontier_t *frontier = &tide->search->frontier;
  tessi_arrival_t *arrivals = frontier->arrivals.items;
  const uint32_t first = *tessi_frontier_equals(frontier);
  size_t count = 0;
  uint32_t last = first;
  for (uint32_t index = first; index && count < MAX_BATCH; index = arrivals[index].next) {
    const entry_t entry = {arrivals[index].node, ~arrivals[index].cost, arrivals[index].code};
    batch[count] = entry;
    count += frontier->labels.items[entry.node] == entry.label;
    last = index;
  }
  *tessi_frontier_equals(frontier) = arrivals[last].next;
  arrivals[last].next = tide->spare;
  tide->spare = first;
  return count;
}

static tess_status_t list_batch(tide_t *tide, const entry_t *batch, size_t count) {
  tessi_u32_vec_t *settled = &tide->search->settled;
  tide->listing &= settled->count + count <= tide->nav->cells.count / FEW_IS_ONE_IN;
  if (!tide->listing) return TESS_OK;
  TESSI_TRY(TESSI_RESERVE_MORE(tide->search->env, settled, count));
  for (size_t i = 0; i < count; i++) TESSI_APPEND(settled, batch[i].node);
  return TESS_OK;
}

/* Lists the step if it gains. A label of 0 never does. */
TESSI_INLINE entry_t *offer(uint32_t *labels, entry_t step, entry_t *gains) {
  const uint32_t old = labels[step.node];
  labels[step.node] = TESSI_MAX(step.label, old);
  *gains = step;
  return gains + (step.label > old);
}

static entry_t *leave_any_tile(const tide_t *tide, entry_t from, entry_t *gains) {
  uint32_t *labels = tide->search->frontier.labels.items;
  const tessi_heading_t heading = tide->flood->heading;
  if (tide->nav->grid.paged)
    tide->field->meets_unknown |= tessi_nav_borders_unknown(tide->nav, from.node, heading);
  tessi_step_t step;
  for (tessi_steps_t it = tessi_steps(tide->nav, from.node, heading); tessi_steps_next(&it, &step);)
    if (step.cost < from.label)
      gains = offer(labels, (entry_t){step.node, from.label - step.cost, TESSI_EVERY_WAY}, gains);
    else
      tide->field->overflowed |= !tide->bounded && labels[step.node] == 0;
  return gains;
}

/* Its neighbours must be at the usual offsets, and no cost may overflow. */
TESSI_INLINE entry_t *leave_plain_tile(const tess_nav_t *nav, uint32_t *restrict labels,
                                       entry_t from, entry_t *gains, uint32_t directions,
                                       tessi_heading_t heading) {
  const tessi_moves_t *moves = &nav->moves;
  const uint32_t exits = nav->cells.items[from.node], own_cost = nav->costs.items[from.node];
  TESSI_UNROLL(10)
  for (uint32_t way = 0; way < directions; way++) {
    const tessi_node_t node = from.node + moves->offset[way];
    const uint32_t cost = heading == TESSI_FORWARD ? nav->costs.items[node] : own_cost;
    const uint32_t label = from.label - (directions < 8 ? cost : cost * moves->factor[way]);
    gains =
        offer(labels, (entry_t){node, label & (0 - (exits >> way & 1)), TESSI_EVERY_WAY}, gains);
  }
  return gains;
}

static tess_status_t queue_gains(tide_t *tide, const entry_t *gains, const entry_t *end) {
  tessi_frontier_t *frontier = &tide->search->frontier;
  TESSI_TRY(TESSI_RESERVE_MORE(tide->search->env, &frontier->arrivals, (size_t)(end - gains)));
  tessi_arrival_t *arrivals = frontier->arrivals.items;
  const tess_box_t *box = tide->flood->box;
  const uint32_t most = tide->most, shift = frontier->rounding.shift;
  uint32_t spare = tide->spare;
  for (const entry_t *gain = gains; gain < end; gain++) {
    const uint32_t cost = ~gain->label;
    if (cost > most ||
        (box && !tessi_box_contains(*box, tessi_grid_tile(&tide->nav->grid, gain->node)))) {
      if (frontier->labels.items[gain->node] == gain->label) frontier->labels.items[gain->node] = 0;
      continue;
    }
    const uint32_t index = spare ? spare : frontier->arrivals.count++;
    spare = spare ? arrivals[index].next : 0;
    arrivals[index].node = gain->node;
    arrivals[index].cost = cost;
    arrivals[index].code = gain->ways;
    arrivals[index].key = cost;
    tessi_frontier_file(frontier, index, cost >> shift);
  }
  tide->spare = spare;
  return TESS_OK;
}

/* Deals with the tiles that are not plain, and keeps the rest. */
static tess_status_t sift(tide_t *tide, entry_t *batch, size_t *count) {
  const uint32_t unusual = TESSI_CELL_LINKED | TESSI_CELL_SEAM | TESSI_CELL_FRINGE;
  size_t kept = 0;
  for (size_t i = 0; i < *count; i++) {
    entry_t gains[TESSI_MAX_STEPS];
    if (tide->nav->cells.items[batch[i].node] & unusual || batch[i].label <= TESSI_DEAREST_STEP)
      TESSI_TRY(queue_gains(tide, gains, leave_any_tile(tide, batch[i], gains)));
    else
      batch[kept++] = batch[i];
  }
  *count = kept;
  return TESS_OK;
}

/* See tessi_nav_can_prune. The steps of eight tiles share a word, so that they share a loop. */
static tess_status_t expand_pruned(tide_t *tide, const entry_t *batch, size_t count) {
  const tess_nav_t *nav = tide->nav;
  uint32_t *restrict labels = tide->search->frontier.labels.items;
  entry_t gains[MAX_GAINS], *end = gains;
  for (size_t first = 0; first < count; first += 8) {
    uint64_t ways = 0;
    for (size_t i = TESSI_MIN(first + 8, count); i-- > first;)
      ways = ways << 8 | (batch[i].ways & tessi_nav_exits(nav, batch[i].node));
    for (; ways; ways &= ways - 1) {
      const uint32_t bit = tessi_lowest_bit(ways), way = bit % 8;
      const entry_t *from = &batch[first + bit / 8];
      const tessi_node_t node = from->node + nav->moves.offset[way];
      const uint32_t label = from->label - nav->cheapest * nav->moves.factor[way];
      end =
          offer(labels, (entry_t){node, label, tessi_nav_ways_on(nav, from->node, way, node)}, end);
    }
  }
  return queue_gains(tide, gains, end);
}

TESSI_INLINE tess_status_t expand_as(tide_t *tide, const entry_t *batch, size_t count,
                                     uint32_t directions, tessi_heading_t heading) {
  uint32_t *labels = tide->search->frontier.labels.items;
  entry_t gains[MAX_GAINS], *end = gains;
  for (size_t i = 0; i < count; i++)
    end = leave_plain_tile(tide->nav, labels, batch[i], end, directions, heading);
  return queue_gains(tide, gains, end);
}

TESSI_INLINE tess_status_t expand_heading(tide_t *tide, const entry_t *batch, size_t count,
                                          tessi_heading_t heading) {
  switch (tide->nav->moves.count) {
  case 4: return expand_as(tide, batch, count, 4, heading);
  case 6: return expand_as(tide, batch, count, 6, heading);
  case 8: return expand_as(tide, batch, count, 8, heading);
  default: return expand_as(tide, batch, count, TESSI_MAX_DIRECTIONS, heading);
  }
}

static tess_status_t expand(tide_t *tide, const entry_t *batch, size_t count) {
  if (tessi_nav_can_prune(tide->nav)) return expand_pruned(tide, batch, count);
  return tide->flood->heading == TESSI_FORWARD ? expand_heading(tide, batch, count, TESSI_FORWARD)
                                               : expand_heading(tide, batch, count, TESSI_BACKWARD);
}

/* Whether every open `until` tile is on this level or below, and so has its cost. */
static bool is_fulfilled(tide_t *tide) {
  const tessi_frontier_t *frontier = &tide->search->frontier;
  for (; tide->next_until < tide->flood->until_count; tide->next_until++) {
    const tessi_node_t node =
        tessi_grid_node(&tide->nav->grid, tide->flood->until[tide->next_until]);
    if (!tessi_nav_is_open(tide->nav, node)) continue;
    const uint32_t cost = tessi_frontier_cost(frontier, node);
    if (cost == TESS_NO_COST || tessi_rank(frontier->rounding, cost) > frontier->rank) return false;
    tide->dearest = TESSI_MAX(tide->dearest, cost);
  }
  tide->most = TESSI_MIN(tide->most, tide->dearest);
  return true;
}

/* It empties the queue even when it is fulfilled, so that every label is listed. */
static tess_status_t rise(tide_t *tide) {
  tessi_frontier_t *frontier = &tide->search->frontier;
  while (*tessi_frontier_equals(frontier) || tessi_frontier_advance(frontier)) {
    entry_t batch[MAX_BATCH];
    size_t count = take_batch(tide, batch);
    TESSI_TRY(list_batch(tide, batch, count));
    if (tide->flood->until && is_fulfilled(tide)) continue;
    TESSI_TRY(sift(tide, batch, &count));
    TESSI_TRY(expand(tide, batch, count));
  }
  return TESS_OK;
}

/* ---- Moving the costs from the labels into the field ---- */

static tess_status_t keep_few(const tide_t *tide) {
  tessi_distances_t *field = tide->field;
  const tessi_u32_vec_t *settled = &tide->search->settled;
  TESSI_TRY(tessi_map_restart(tide->search->env, &field->few, settled->count));
  for (uint32_t i = 0; i < settled->count; i++) {
    uint32_t *label = &tide->search->frontier.labels.items[settled->items[i]];
    if (~*label <= tide->most) tessi_map_put(&field->few, (uint64_t)settled->items[i] + 1, ~*label);
    *label = 0;
  }
  field->reached = field->few.count;
  return TESS_OK;
}

static tess_status_t keep_all(const tide_t *tide) {
  tessi_distances_t *field = tide->field;
  const size_t count = tide->nav->cells.count;
  TESSI_TRY(TESSI_RESERVE(tide->search->env, &field->wide, count));
  uint32_t *restrict labels = tide->search->frontier.labels.items;
  uint32_t *restrict costs = field->wide.items;
  const uint32_t most = tide->most;
  uint32_t reached = 0;
  for (size_t node = 0; node < count; node++) {
    const uint32_t cost = ~labels[node];
    costs[node] = cost <= most ? cost : TESS_NO_COST;
    reached += cost <= most;
    labels[node] = 0;
  }
  field->form = TESSI_FORM_WIDE;
  field->reached = reached;
  return TESS_OK;
}

tess_status_t tessi_tide_spread(tessi_distances_t *field, tess_search_t *search,
                                const tess_nav_t *nav, const tessi_flood_t *flood) {
  const bool bounded = (flood->max_cost || flood->bounded) && flood->max_cost != TESS_NO_COST;
  const uint32_t cheapest = tessi_links_count(&nav->links) ? 1 : nav->cheapest;
  tide_t tide = {.field = field,
                 .search = search,
                 .nav = nav,
                 .flood = flood,
                 .most = bounded ? flood->max_cost : TESS_NO_COST - 1,
                 .bounded = bounded,
                 .listing = true};
  search->frontier.rounding.shift = tessi_highest_bit((uint64_t)cheapest * nav->moves.straight);
  search->settled.count = 0;
  tess_status_t status = rise(&tide);
  if (status == TESS_OK) status = tide.listing ? keep_few(&tide) : keep_all(&tide);
  /* The arrivals no longer tell the next search which labels to clear. */
  if (status != TESS_OK)
    memset(search->frontier.labels.items, 0, nav->cells.count * sizeof(uint32_t));
  field->work = (uint64_t)field->reached * TESSI_FLOOD_WORK;
  return status;
}
