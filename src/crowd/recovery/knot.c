#include "crowd/recovery/knot.h"

#include "base/hash.h"
#include "crowd/step/round.h"

typedef struct {
  tessi_knot_t *knot;
  const tess_crowd_t *crowd;
  bool shut[TESSI_MAX_PLACES]; /* somebody is to stop there */
} builder_t;

static const tessi_agent_t *agent_of(const builder_t *builder, uint32_t member) {
  return &builder->crowd->agents.items[builder->knot->members[member].row];
}

/* ---- The area ---- */

static bool is_member(const builder_t *builder, const tessi_agent_t *agent) {
  for (uint32_t i = 0; i < builder->knot->member_count; i++)
    if (agent_of(builder, i) == agent) return true;
  return false;
}

static bool may_join(const builder_t *builder, const tessi_agent_t *agent) {
  if (tessi_agent_has(agent, TESSI_SCRIPTED) ||
      tessi_marks_under(builder->crowd, agent, agent->node) & TESSI_MARK_CLAIMED ||
      !tessi_nav_is_open(tessi_nav_of(builder->crowd, agent), agent->node))
    return false;
  for (uint32_t i = 0; i < builder->knot->member_count; i++)
    if (!tessi_can_displace(builder->crowd, agent_of(builder, i), agent)) return false;
  return true;
}

static tessi_node_t node_of(const tess_crowd_t *crowd, const tessi_crowd_cell_t *cell) {
  const tessi_crowd_cells_t cells = crowd->occupancy.cells;
  return (tessi_node_t)((size_t)((const uint8_t *)cell - cells.bytes) / cells.size);
}

/* A member comes with all the tiles that it covers. */
static bool add_member(builder_t *builder, const tessi_agent_t *agent) {
  tessi_knot_t *knot = builder->knot;
  const tess_crowd_t *crowd = builder->crowd;
  const uint64_t size = tessi_box_volume(tessi_cover(crowd, agent, agent->tile));
  if (knot->member_count == TESSI_MAX_MEMBERS || knot->area.count + size > TESSI_MAX_PLACES)
    return false;
  const tessi_crowd_cell_t *cell;
  TESSI_FOR_COVER(cell, crowd, agent, agent->node)
  tessi_bounded_search_add(&knot->area, (tessi_place_t){.node = node_of(crowd, cell)});
  knot->members[knot->member_count++] =
      (tessi_member_t){.row = tessi_row_of(crowd, agent),
                       .size = (uint16_t)size,
                       .start = (uint16_t)tessi_bounded_search_find(&knot->area, agent->node)};
  return true;
}

/* Gives false if the knot is full. */
static bool add_cell(builder_t *builder, const tessi_crowd_cell_t *cell) {
  tessi_knot_t *knot = builder->knot;
  const tessi_node_t node = node_of(builder->crowd, cell);
  if (tessi_bounded_search_find(&knot->area, node) != TESSI_ABSENT) return true;
  const tessi_agent_t *holder = tessi_holder(builder->crowd, cell);
  knot->lively = knot->lively || cell->marks & TESSI_MARK_CLAIMED ||
                 (holder && tessi_agent_has(holder, TESSI_SCRIPTED));
  if (cell->marks & TESSI_MARK_CLAIMED) return true;
  if (holder)
    return !may_join(builder, holder) || is_member(builder, holder) || add_member(builder, holder);
  if (!cell->marks) tessi_bounded_search_add(&knot->area, (tessi_place_t){.node = node});
  return knot->area.count < TESSI_MAX_PLACES;
}

/* Breadth first, by the steps of one member's class. */
static bool grow_from(builder_t *builder, const tessi_agent_t *agent, tessi_node_t node) {
  const tess_nav_t *nav = tessi_nav_of(builder->crowd, agent);
  if (!tessi_nav_is_open(nav, node)) return true;
  tessi_steps_t steps = tessi_steps(nav, node, TESSI_FORWARD);
  for (tessi_step_t step; tessi_steps_next(&steps, &step);) {
    if (tessi_nav_meets_shut_door(nav, node, step.node)) continue;
    const tessi_crowd_cell_t *cell;
    TESSI_FOR_COVER(cell, builder->crowd, agent, step.node) {
      if (!add_cell(builder, cell)) return false;
    }
  }
  return true;
}

static bool grow_area(builder_t *builder, uint32_t most_places) {
  tessi_knot_t *knot = builder->knot;
  const tessi_agent_t *examples[TESSI_MAX_MEMBERS];
  uint32_t example_count = 0;
  uint64_t known = 0;
  for (uint32_t at = 0, seen = 0; at < knot->area.count; at++) {
    for (; seen < knot->member_count; seen++) {
      const tessi_agent_t *agent = agent_of(builder, seen);
      if (known >> agent->class_index & 1) continue;
      known |= (uint64_t)1 << agent->class_index;
      examples[example_count++] = agent;
      at = 0;
    }
    if (knot->area.count >= most_places) return false;
    for (uint32_t i = 0; i < example_count; i++)
      if (!grow_from(builder, examples[i], knot->area.places[at].node)) return false;
  }
  return true;
}

/* ---- The steps of each class ---- */

static bool list_cover(const builder_t *builder, const tessi_agent_t *agent, tessi_node_t node,
                       uint16_t *places) {
  if (!tessi_nav_is_open(tessi_nav_of(builder->crowd, agent), node)) return false;
  const tessi_crowd_cell_t *cell;
  TESSI_FOR_COVER(cell, builder->crowd, agent, node) {
    const uint32_t place =
        tessi_bounded_search_find(&builder->knot->area, node_of(builder->crowd, cell));
    if (place == TESSI_ABSENT) return false;
    *places++ = (uint16_t)place;
  }
  return true;
}

static bool leads_to(const tessi_ways_t *ways, uint32_t place) {
  for (uint32_t i = 0; i < ways->count; i++)
    if (ways->to[i] == place) return true;
  return false;
}

static void add_way(tessi_ways_t *ways, uint32_t to, bool is_diagonal) {
  ways->diagonals = (uint16_t)(ways->diagonals | (uint32_t)is_diagonal << ways->count);
  ways->to[ways->count++] = (uint16_t)to;
}

static void list_ways(const builder_t *builder, const tessi_agent_t *agent, tessi_ways_t *all,
                      uint32_t from) {
  const tess_nav_t *nav = tessi_nav_of(builder->crowd, agent);
  const tessi_node_t node = builder->knot->area.places[from].node;
  tessi_steps_t steps = tessi_steps(nav, node, TESSI_FORWARD);
  for (tessi_step_t step, back; tessi_steps_next(&steps, &step);) {
    const uint32_t to = tessi_bounded_search_find(&builder->knot->area, step.node);
    if (to == TESSI_ABSENT || to <= from || all[to].component == TESSI_NOWHERE ||
        TESSI_MAX(all[from].count, all[to].count) == TESSI_MAX_WAYS ||
        tessi_corner_is_barred(builder->crowd, agent, node, step.code) ||
        tessi_nav_meets_shut_door(nav, node, step.node) ||
        tessi_nav_meets_shut_door(nav, step.node, node) ||
        (step.code >= TESSI_FIRST_LINK &&
         (leads_to(&all[from], to) || !tessi_nav_step_to(nav, step.node, node, &back))))
      continue;
    const bool is_diagonal = tessi_is_diagonal(nav, step.code);
    add_way(&all[from], to, is_diagonal);
    add_way(&all[to], from, is_diagonal);
  }
}

/* Each is named by 1 + its first place. */
static void label_components(tessi_ways_t *all, uint32_t count) {
  uint16_t queue[TESSI_MAX_PLACES];
  for (uint32_t first = 0; first < count; first++) {
    if (all[first].component != 0) continue;
    uint32_t queued = 0;
    queue[queued++] = (uint16_t)first;
    all[first].component = (uint16_t)(first + 1);
    for (uint32_t at = 0; at < queued; at++)
      for (uint32_t i = 0; i < all[queue[at]].count; i++) {
        const uint16_t to = all[queue[at]].to[i];
        if (all[to].component != 0) continue;
        all[to].component = (uint16_t)(first + 1);
        queue[queued++] = to;
      }
  }
}

static tess_status_t describe_class(const builder_t *builder, uint32_t index) {
  tessi_knot_t *knot = builder->knot;
  tessi_member_t *member = &knot->members[index];
  const tessi_agent_t *agent = agent_of(builder, index);
  for (uint32_t i = 0; i < index; i++) {
    if (agent_of(builder, i)->class_index != agent->class_index) continue;
    member->ways_at = knot->members[i].ways_at;
    member->covers_at = knot->members[i].covers_at;
    return TESS_OK;
  }
  const uint32_t count = knot->area.count;
  tessi_env_t *env = tessi_crowd_env(builder->crowd);
  TESSI_TRY(TESSI_RESERVE_MORE(env, &knot->ways, count));
  TESSI_TRY(TESSI_RESERVE_MORE(env, &knot->covers, (uint64_t)count * member->size));
  member->ways_at = knot->ways.count;
  member->covers_at = knot->covers.count;
  knot->ways.count += count;
  knot->covers.count += count * member->size;
  tessi_ways_t *all = &knot->ways.items[member->ways_at];
  uint16_t *covers = &knot->covers.items[member->covers_at];
  memset(covers, 0, (size_t)count * member->size * sizeof *covers);
  for (uint32_t place = 0; place < count; place++) {
    const bool fits = list_cover(builder, agent, knot->area.places[place].node,
                                 covers + (size_t)place * member->size);
    all[place] = (tessi_ways_t){.component = fits ? 0 : TESSI_NOWHERE};
  }
  for (uint32_t place = 0; place < count; place++)
    if (all[place].component == 0) list_ways(builder, agent, all, place);
  label_components(all, count);
  return TESS_OK;
}

/* ---- Where each has to get to ---- */

static bool can_reach(const tessi_knot_t *knot, const tessi_member_t *member, uint32_t place) {
  return place != TESSI_ABSENT && tessi_ways_of(knot, member, place)->component ==
                                      tessi_ways_of(knot, member, member->start)->component;
}

/* Whether an agent could walk on to a node beyond the area. */
static bool is_way_out(const builder_t *builder, const tessi_agent_t *agent, tessi_node_t node) {
  const tessi_crowd_cell_t *cell;
  TESSI_FOR_COVER(cell, builder->crowd, agent, node) {
    const tessi_agent_t *holder = tessi_holder(builder->crowd, cell);
    if (cell->marks || (holder && !is_member(builder, holder))) return false;
  }
  return true;
}

/* Its goal or its home if that is in the area, and otherwise as far as its route stays in it. */
static void find_target(const builder_t *builder, tessi_member_t *member) {
  const tess_crowd_t *crowd = builder->crowd;
  const tessi_knot_t *knot = builder->knot;
  const tessi_agent_t *agent = &crowd->agents.items[member->row];
  member->target = member->start;
  member->aim = TESSI_AIM_NONE;
  if (!tessi_agent_is_routed(agent) && !tessi_agent_has(agent, TESSI_RESTING)) return;
  member->aim = TESSI_AIM_STOP;
  const uint32_t end = tessi_bounded_search_find(
      &knot->area, tessi_grid_node(&crowd->occupancy.grid, tessi_route_end(crowd, agent)));
  if (can_reach(knot, member, end)) {
    member->target = (uint16_t)end;
    return;
  }
  tessi_node_t node = agent->node;
  for (uint32_t i = 0; tessi_route_take(crowd, agent, i, &node); i++) {
    const uint32_t place = tessi_bounded_search_find(&knot->area, node);
    if (!can_reach(knot, member, place)) {
      if (is_way_out(builder, agent, node)) member->aim = TESSI_AIM_LEAVE;
      return;
    }
    member->target = (uint16_t)place;
  }
}

/* Of two that would stop on one tile, the second may end anywhere. */
static void take_target(builder_t *builder, tessi_member_t *member) {
  if (member->aim != TESSI_AIM_STOP) return;
  TESSI_FOR_PLACES(place, builder->knot, member, member->target) {
    if (builder->shut[*place]) member->aim = TESSI_AIM_NONE;
  }
  if (member->aim != TESSI_AIM_STOP) return;
  TESSI_FOR_PLACES(place, builder->knot, member, member->target) builder->shut[*place] = true;
}

static uint64_t fingerprint_of(const tessi_knot_t *knot) {
  uint64_t hash = tessi_hash_bytes(0, knot->ways.items, knot->ways.count * sizeof(tessi_ways_t));
  hash = tessi_hash_bytes(hash, knot->covers.items, knot->covers.count * sizeof(uint16_t));
  for (uint32_t i = 0; i < knot->member_count; i++) {
    tessi_member_t member = knot->members[i];
    member.row = 0; /* rows differ after a load */
    hash = tessi_hash_bytes(hash, &member, sizeof member);
  }
  return hash | 1;
}

tess_status_t tessi_knot_build(tessi_knot_t *knot, const tess_crowd_t *crowd,
                               const tessi_agent_t *stuck, uint32_t most_places, bool alone) {
  builder_t builder = {.knot = knot, .crowd = crowd};
  knot->member_count = knot->ways.count = knot->covers.count = 0;
  knot->closed = false;
  knot->lively = tessi_marks_under(crowd, stuck, stuck->node) & TESSI_MARK_CLAIMED;
  knot->fingerprint = 1;
  tessi_bounded_search_start(&knot->area, stuck->node);
  if (knot->lively || !add_member(&builder, stuck)) return TESS_OK;
  knot->closed = grow_area(&builder, most_places * knot->members[0].size);
  for (uint32_t i = 0; i < knot->member_count; i++) {
    const tessi_agent_t *agent = agent_of(&builder, i);
    TESSI_TRY(describe_class(&builder, i));
    find_target(&builder, &knot->members[i]);
    if (alone && i > 0) knot->members[i].aim = TESSI_AIM_NONE;
    /* One on its way home lets those who have goals untangle themselves first. */
    const bool goes_on =
        agent->step.stall < TESSI_STALL_WEARY || tessi_agent_has(stuck, TESSI_RESTING);
    knot->lively = knot->lively || agent->state == TESS_AGENT_PLANNING ||
                   (tessi_agent_is_routed(agent) && goes_on);
  }
  take_target(&builder, &knot->members[0]);
  for (uint32_t resting = 2; resting-- > 0;)
    for (uint32_t i = 1; i < knot->member_count; i++)
      if (tessi_agent_has(agent_of(&builder, i), TESSI_RESTING) == resting)
        take_target(&builder, &knot->members[i]);
  knot->fingerprint = fingerprint_of(knot);
  return TESS_OK;
}
