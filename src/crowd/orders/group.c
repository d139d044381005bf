/* Marching in formation: each member walks from its place at one waypoint to its place at the next.
 * Members share no state. Who belongs together is told by the digest of their order. */
#include "crowd/orders/places.h"

enum {
  LOOK_AHEAD = 4, /* a member takes the next waypoint when it is this near to its own */

  /* At the same pace, by how many steps a member may lead the last before it slows, and waits. */
  SLOWING_LEAD = 2,
  WAITING_LEAD = 6,
  PATIENCE_STEPS = 8 /* nobody waits for one that has been blocked for longer */
};

/* A patrol's waypoints are counted on from round to round, so that they can be compared. */
static uint32_t index_of(const tessi_order_t *order, uint32_t waypoint) {
  if (waypoint < order->tile_count) return waypoint;
  return order->loop_from + (waypoint - order->loop_from) % (order->tile_count - order->loop_from);
}

static const tessi_order_t *paced_order(const tess_crowd_t *crowd, const tessi_agent_t *agent) {
  if (!tessi_orders_of(crowd, agent)->progress.begun) return NULL;
  const tessi_order_t *order = tessi_order_at(crowd, agent, 0);
  return order->flags & TESS_ORDER_SAME_PACE ? order : NULL;
}

/* How far it has come, in steps from some point before the start. */
static uint64_t distance_come(const tess_crowd_t *crowd, const tessi_agent_t *agent) {
  const tessi_order_progress_t *progress = &tessi_orders_of(crowd, agent)->progress;
  const uint64_t left = progress->aimed
                            ? tessi_moves_steps(tessi_nav_moves(tessi_nav_of(crowd, agent)),
                                                tessi_coord_sub(progress->aim, agent->tile))
                            : TESSI_WAYPOINT_SPACING;
  return (uint64_t)progress->waypoint * TESSI_WAYPOINT_SPACING + TESSI_MAX_OFFSET_STEPS -
         TESSI_MIN(left, TESSI_MAX_OFFSET_STEPS);
}

static bool is_worth_waiting_for(const tess_crowd_t *crowd, const tessi_agent_t *agent) {
  return !tessi_record_of(crowd, agent)->is_still && !tessi_agent_is_asleep(agent) &&
         agent->blocked_ticks < tessi_ticks_for_steps(crowd, agent, PATIENCE_STEPS);
}

tess_status_t tessi_groups_survey(tess_crowd_t *crowd) {
  tessi_orders_t *scratch = &crowd->orders;
  tessi_env_t *env = tessi_crowd_env(crowd);
  TESSI_TRY(tessi_map_restart(env, &scratch->group_by_digest, scratch->groups.count));
  scratch->groups.count = 0;
  for (uint32_t i = 0; i < tessi_queue_length(&scratch->directed); i++) {
    const tessi_agent_t *agent = tessi_queue_at(crowd, &scratch->directed, i);
    const tessi_order_t *order = paced_order(crowd, agent);
    if (!order || !is_worth_waiting_for(crowd, agent)) continue;
    uint32_t index = tessi_map_get(&scratch->group_by_digest, order->digest);
    if (index == TESSI_ABSENT) {
      index = scratch->groups.count;
      TESSI_TRY(tessi_map_reserve(env, &scratch->group_by_digest, index + 1));
      TESSI_TRY(TESSI_PUSH(env, &scratch->groups, (tessi_group_t){.rear = UINT64_MAX}));
      tessi_map_put(&scratch->group_by_digest, order->digest, index);
    }
    tessi_group_t *group = &scratch->groups.items[index];
    const uint64_t come = distance_come(crowd, agent);
    const uint32_t speed = tessi_agent_own_speed(crowd, agent);
    group->rear = TESSI_MIN(group->rear, come);
    group->front = TESSI_MAX(group->front, come);
    group->has_unpaced |= speed == 0;
    if (speed && (!group->pace || speed < group->pace)) group->pace = speed;
  }
  return TESS_OK;
}

static const tessi_group_t *group_of(const tess_crowd_t *crowd, const tessi_agent_t *agent) {
  const tessi_order_t *order = paced_order(crowd, agent);
  const uint32_t index =
      order ? tessi_map_get(&crowd->orders.group_by_digest, order->digest) : TESSI_ABSENT;
  return index == TESSI_ABSENT ? NULL : &crowd->orders.groups.items[index];
}

/* One that has fallen behind hurries. Gives whether it is so far ahead that it should wait. To
 * dawdle in a narrow place would hold up those that it waits for. */
static bool keep_pace(tess_crowd_t *crowd, tessi_agent_t *agent, const tessi_group_t *group,
                      bool has_room) {
  const uint32_t own = tessi_agent_own_speed(crowd, agent);
  const uint64_t come = distance_come(crowd, agent);
  uint32_t pace = group->has_unpaced ? TESSI_MIN(group->pace, TESS_SPEED_ONE) : group->pace;
  if (come + SLOWING_LEAD < group->front || (own && own < pace))
    pace = own;
  else if (has_room && come > group->rear + SLOWING_LEAD)
    pace -= pace / 4;
  if (pace != agent->speed) tessi_agent_set_pace(crowd, agent, pace);
  return has_room && come > group->rear + WAITING_LEAD;
}

/* Groups that share a pass would each wait beyond it for stragglers whom the other's ranks hold up.
 * So one that stands next to a passing stranger moves on. */
static bool is_in_the_way(const tess_crowd_t *crowd, const tessi_agent_t *agent,
                          const tessi_group_t *group) {
  if (tessi_agent_has(agent, TESS_AGENT_HAS_GOAL) || !tessi_crowd_collides(crowd)) return false;
  const tess_coord_t stride = tessi_nav_moves(tessi_nav_of(crowd, agent))->stride;
  const tess_box_t cover = tessi_cover(crowd, agent, agent->tile);
  const tess_box_t near = {tessi_coord_sub(cover.min, stride), tessi_coord_add(cover.max, stride)};
  TESSI_FOR_ROWS(first, near) {
    for (tess_coord_t tile = first; tile.x <= near.max.x; tile.x++) {
      const tessi_crowd_cell_t *cell = tessi_crowd_cell_at(crowd, tile);
      const tessi_agent_t *other = cell ? tessi_holder(crowd, cell) : NULL;
      if (other && tessi_agent_is_routed(other) && group_of(crowd, other) != group) return true;
    }
  }
  return false;
}

static bool is_near_waypoint(const tess_crowd_t *crowd, const tessi_agent_t *agent,
                             uint32_t marks) {
  if (!tessi_agent_has(agent, TESS_AGENT_HAS_GOAL)) return true;
  const tess_coord_t gap =
      tessi_coord_sub(tessi_orders_of(crowd, agent)->progress.aim, agent->tile);
  /* A waypoint that an edit has cut off is passed over. */
  return tessi_agent_is_asleep(agent) ||
         tessi_moves_steps(tessi_nav_moves(tessi_nav_of(crowd, agent)), gap) <=
             (marks & TESSI_WAYPOINT_GIVEN ? 1 : LOOK_AHEAD);
}

tess_status_t tessi_march(tess_crowd_t *crowd, tessi_agent_t *agent, tessi_budget_t *budget) {
  tessi_record_orders_t *orders = tessi_orders_of(crowd, agent);
  tessi_order_progress_t *progress = &orders->progress;
  const tessi_order_t *order = tessi_order_at(crowd, agent, 0);
  const tessi_group_t *group = group_of(crowd, agent);
  const bool loops = order->kind == TESS_ORDER_PATROL;
  const uint32_t now = index_of(order, progress->waypoint), marks = tessi_order_marks(order)[now];
  const bool waits = group && keep_pace(crowd, agent, group, marks & TESSI_WAYPOINT_ROOMY);
  if (progress->aimed) {
    if (now + 1 == order->tile_count && (!loops || orders->length > tessi_order_words(order))) {
      if (!tessi_agent_has(agent, TESS_AGENT_HAS_GOAL)) tessi_orders_pop(crowd, agent);
      return TESS_OK;
    }
    if ((waits && !is_in_the_way(crowd, agent, group)) || !is_near_waypoint(crowd, agent, marks))
      return TESS_OK;
  }

  const tess_nav_t *nav = tessi_nav_of(crowd, agent);
  const uint32_t next = progress->waypoint + progress->aimed, index = index_of(order, next);
  const bool ends = !loops && index + 1 == order->tile_count;
  uint64_t work = 0;
  const tess_goal_t goal = {
      ends ? tessi_place_in_shape(nav, tessi_order_tiles(order)[index], order->offset, &work)
           : tessi_place_on_way(nav, order, index, &work)};
  tessi_budget_charge(crowd, budget, work);
  TESSI_TRY(tessi_order_aim(crowd, agent, &goal,
                            TESS_ORDER_NEAR | (ends ? order->flags : TESSI_ORDER_STOPOVER)));
  progress->waypoint = next;
  progress->aim = goal.tile;
  progress->aimed = true;
  tessi_agent_touch(crowd, agent);
  return TESS_OK;
}
