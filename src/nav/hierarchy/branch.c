/* A branch's tables, from those of its children: Bellman-Ford, a child at a time, with a whole row
 * for each stop in place of one distance. */
#include "nav/hierarchy/builder.h"

#include <string.h>

/* ---- Stops ---- */

/* Leaves the draft of each member in `of_member`, and joins those that a child does. */
static void draft_stops(tessi_builder_t *builder, const tessi_nav_cluster_t *branch,
                        uint32_t *of_member) {
  for (uint32_t index = 0; index < TESSI_MAX_CHILDREN; index++) {
    const tessi_nav_cluster_t *child = tessi_cluster(builder->clusters, branch->children[index]);
    if (!child) continue;
    uint32_t *drafts = &of_member[branch->first_member[index]];
    for (uint32_t i = 0; i < child->portal_count; i++) {
      drafts[i] = tessi_draft_on(builder, child->stops[i].tile);
      builder->drafts.items[drafts[i]].faces |= child->promoted[i];
      tessi_set_join(builder->parts.items, drafts[i], drafts[child->stops[i].first]);
    }
  }
}

/* A link that leaves the branch makes a portal. One between two of its stops is a way within it,
 * and any other is within a child. */
static tess_status_t draft_links(tessi_builder_t *builder, const tessi_nav_cluster_t *branch,
                                 uint32_t index, tessi_heading_t heading) {
  const tess_nav_t *nav = builder->clusters->nav;
  tessi_draft_t *draft = &builder->drafts.items[index];
  if (!(nav->cells.items[tessi_grid_node(&nav->grid, draft->tile)] & TESSI_CELL_LINKED))
    return TESS_OK;
  tessi_link_walk_t walk = tessi_links_at(nav, draft->tile, heading);
  for (const tessi_link_t *link; (link = tessi_links_next(&walk)) != NULL;) {
    if (!tessi_box_contains(branch->box, link->there)) {
      draft->is_portal = true;
      continue;
    }
    const uint32_t other = tessi_find_draft(builder, link->there);
    if (other == TESSI_ABSENT || heading == TESSI_BACKWARD) continue;
    tessi_set_join(builder->parts.items, index, other);
    const tessi_inner_link_t inner = {
        {index, other}, (tessi_weight_t)tessi_weight_of_cost(nav, tessi_nav_link_cost(nav, link))};
    TESSI_TRY(TESSI_PUSH(builder->env, &builder->links, inner));
  }
  return TESS_OK;
}

/* ---- Tables ---- */

typedef struct {
  const tessi_builder_t *builder;
  const tessi_nav_cluster_t *branch;
  tessi_heading_t heading;
  uint8_t *pending;       /* by stop: a bit for each child that has yet to see its row */
  const uint8_t *holders; /* by stop: a bit for each child that has it */
  bool too_heavy;
} closure_t;

/* Lowers a row to the least of some others, each with a weight added. Gives whether it changed. */
TESSI_INLINE bool lower_row(tessi_weight_t *row, uint32_t width,
                            const tessi_weight_t *const *others, const tessi_weight_t *weights,
                            uint32_t count) {
  bool changed = false;
  for (uint32_t column = 0; column < width; column += TESSI_LANES) {
    tessi_weight_t least[TESSI_LANES];
    TESSI_FOR_LANES(lane) least[lane] = TESSI_NO_WEIGHT;
    for (uint32_t i = 0; i < count; i++) {
      const tessi_weight_t *other = others[i] + column, weight = weights[i];
      TESSI_FOR_LANES(lane) least[lane] = TESSI_MIN(least[lane], other[lane] + weight);
    }
    changed |= tessi_lower_to(&row[column], least);
  }
  return changed;
}

/* Passes the pending rows of one group of a child on to all of it. Gives whether it had any. */
TESSI_INLINE bool cross_group(const closure_t *closure, const tessi_nav_cluster_t *child,
                              uint32_t index, uint32_t first) {
  const tessi_nav_cluster_t *branch = closure->branch;
  const uint16_t *members = &branch->members[branch->first_member[index] + first];
  const uint32_t size = child->stops[first].count, bit = 1U << index;
  const tessi_weight_t *rows[TESSI_MAX_GROUP];
  uint32_t columns[TESSI_MAX_GROUP], count = 0;
  for (uint32_t i = 0; i < size; i++) {
    if (!(closure->pending[members[i]] & bit)) continue;
    closure->pending[members[i]] &= (uint8_t)~bit;
    rows[count] = tessi_row(branch, closure->heading, members[i]);
    columns[count++] = i;
  }
  if (count == 0) return false;
  for (uint32_t i = 0; i < size; i++) {
    const tessi_weight_t *legs = tessi_row(child, closure->heading, first + i);
    tessi_weight_t weights[TESSI_MAX_GROUP];
    for (uint32_t k = 0; k < count; k++) weights[k] = legs[columns[k]];
    if (lower_row(tessi_row(branch, closure->heading, members[i]), branch->stops[members[i]].count,
                  rows, weights, count))
      closure->pending[members[i]] |= (uint8_t)(closure->holders[members[i]] & ~bit);
  }
  return true;
}

TESSI_INLINE bool cross_links(const closure_t *closure) {
  const tessi_nav_cluster_t *branch = closure->branch;
  bool changed = false;
  for (uint32_t i = 0; i < closure->builder->links.count; i++) {
    const tessi_inner_link_t *link = &closure->builder->links.items[i];
    const uint32_t near = link->ends[closure->heading], far = link->ends[!closure->heading];
    const tessi_weight_t *beyond = tessi_row(branch, closure->heading, far);
    if (!lower_row(tessi_row(branch, closure->heading, near), branch->stops[near].count, &beyond,
                   &link->weight, 1))
      continue;
    closure->pending[near] = closure->holders[near];
    changed = true;
  }
  return changed;
}

TESSI_INLINE void close_kernel(closure_t *closure) {
  const tessi_nav_cluster_t *branch = closure->branch;
  for (bool busy = true; busy;) {
    busy = cross_links(closure);
    for (uint32_t index = 0; index < TESSI_MAX_CHILDREN; index++) {
      const tessi_nav_cluster_t *child =
          tessi_cluster(closure->builder->clusters, branch->children[index]);
      for (uint32_t first = 0; child && first < child->portal_count;
           first += child->stops[first].count)
        busy |= cross_group(closure, child, index, first);
    }
  }
  const tessi_weight_t *table = branch->tables[closure->heading];
  tessi_weight_t bits = 0;
  for (size_t i = 0, count = (size_t)branch->stop_count * branch->width; i < count; i++)
    bits |= table[i] == TESSI_NO_WEIGHT ? 0 : table[i];
  closure->too_heavy |= bits >= TESSI_HEAVIEST_LEG;
}

TESSI_VECTORIZED(close_table, close_kernel, closure_t)

static tess_status_t fill_tables(tessi_builder_t *builder, tessi_nav_cluster_t *branch) {
  const uint32_t stops = branch->stop_count;
  TESSI_TRY(TESSI_RESERVE(builder->env, &builder->pending, 2 * (uint64_t)stops + 1));
  uint8_t *pending = builder->pending.items, *holders = pending + stops;
  memset(pending, 0, 2 * (size_t)stops);
  for (uint32_t index = 0; index < TESSI_MAX_CHILDREN; index++) {
    const tessi_nav_cluster_t *child = tessi_cluster(builder->clusters, branch->children[index]);
    for (uint32_t i = 0; child && i < child->portal_count; i++)
      holders[branch->members[branch->first_member[index] + i]] |= (uint8_t)(1U << index);
  }
  closure_t closure = {builder, branch, TESSI_FORWARD, pending, holders};
  for (; closure.heading <= TESSI_BACKWARD; closure.heading++) {
    for (uint32_t portal = 0; portal < branch->portal_count; portal++) {
      tessi_row(branch, closure.heading, portal)[portal - branch->stops[portal].first] = 0;
      pending[portal] = holders[portal];
    }
    close_table(builder->clusters->wide, &closure);
  }
  branch->tabled = !closure.too_heavy;
  return TESS_OK;
}

tess_status_t tessi_branch_build(tessi_builder_t *builder, tessi_nav_cluster_t *branch,
                                 bool *inhabited) {
  const uint32_t members = tessi_adopt_children(builder->clusters, branch, inhabited);
  if (!*inhabited || !branch->tabled) return TESS_OK;
  branch->tabled = false;
  TESSI_TRY(tessi_drafts_restart(builder, members));
  TESSI_TRY(TESSI_RESERVE(builder->env, &builder->parts, 2 * (uint64_t)members + 1));
  uint32_t *parts = builder->parts.items, *of_member = parts + members;
  for (uint32_t i = 0; i < members; i++) parts[i] = i;
  draft_stops(builder, branch, of_member);
  tessi_draft_t *drafts = builder->drafts.items;
  builder->links.count = 0;
  for (uint32_t i = 0; branch->linked && i < builder->drafts.count; i++) {
    TESSI_TRY(draft_links(builder, branch, i, TESSI_FORWARD));
    TESSI_TRY(draft_links(builder, branch, i, TESSI_BACKWARD));
  }
  for (uint32_t i = 0; i < builder->drafts.count; i++) {
    drafts[i].is_portal |= drafts[i].faces != 0;
    drafts[i].group = tessi_set_root(parts, i);
  }
  if (!tessi_drafts_arrange(builder, branch, TESSI_MAX_GROUP)) return TESS_OK;

  TESSI_TRY(tessi_cluster_make_room(builder->env, branch, members / 2 + 1));
  tessi_drafts_store(builder, branch);
  for (uint32_t i = 0; i < members; i++) branch->members[i] = (uint16_t)drafts[of_member[i]].stop;
  for (uint32_t i = 0; i < builder->links.count; i++)
    for (uint32_t end = 0; end < 2; end++)
      builder->links.items[i].ends[end] = drafts[builder->links.items[i].ends[end]].stop;
  return fill_tables(builder, branch);
}
