/* Reading a crowd. */
#include "crowd/crowd.h"

#include "crowd/core/spatial_index.h"
#include "crowd/orders/list.h"
#include "crowd/route/follow.h"

#define ENTER(crowd) TESSI_ENTER(crowd, &(crowd)->world->env)

static tess_coord_t chosen_by(const tess_crowd_t *crowd, const tessi_agent_t *agent) {
  if (!tessi_record_of(crowd, agent)->goal) return agent->tile;
  return tessi_agent_choice(
      crowd, agent, tessi_agent_is_routed(agent) ? tessi_route_end(crowd, agent) : agent->tile);
}

tess_status_t tess_agent_info(const tess_crowd_t *crowd, tess_agent_t agent,
                              tess_agent_info_t *info) {
  ENTER(crowd);
  TESSI_REQUIRE_GIVEN(call, info);
  TESSI_TRY(TESSI_CHECK_RESULT(call, info));
  const tessi_agent_t *found;
  TESSI_TRY(tessi_crowd_find(call, crowd, agent, &found));
  const tessi_record_t *record = tessi_record_of(crowd, found);
  const tess_agent_info_t described = {
      .flags = found->flags & TESSI_PUBLIC_FLAGS,
      .state = found->state,
      .tile = found->tile,
      .goal = record->goal ? tessi_goal_of(crowd, found)->shape.tile : found->tile,
      .speed = tessi_agent_speed_trait(crowd, found),
      .route_length = tessi_agent_is_routed(found) ? tessi_route_left(crowd, found) : 0,
      .blocked_ticks = found->blocked_ticks,
      .last_move = found->last_move,
      .last_search = record->last_search,
      .user = record->user,
      .nav = tessi_nav_of(crowd, found),
      .target = record->target,
      .chosen = chosen_by(crowd, found),
      .order = record->orders.kind,
      .order_count = tessi_orders_count(crowd, found)};
  TESSI_WRITE_RESULT(info, &described);
  return TESS_OK;
}

tess_status_t tess_agent_route(const tess_crowd_t *crowd, tess_agent_t agent, tess_coord_t *tiles,
                               uint32_t capacity, uint32_t *count) {
  ENTER(crowd);
  TESSI_REQUIRE_GIVEN(call, count);
  TESSI_REQUIRE(call, tiles || capacity == 0, "tiles is NULL");
  const tessi_agent_t *found;
  TESSI_TRY(tessi_crowd_find(call, crowd, agent, &found));
  if (tessi_agent_is_routed(found)) return tessi_route_list(crowd, found, tiles, capacity, count);
  *count = 0;
  return TESS_OK;
}

tess_agent_t tess_crowd_agent_at(const tess_crowd_t *crowd, tess_coord_t tile) {
  if (!crowd || !tessi_is_open(TESSI_CALL(&crowd->world->env))) return (tess_agent_t){0};
  const tessi_crowd_cell_t *cell = tessi_crowd_cell_at(crowd, tile);
  if (!cell || !cell->holder) return (tess_agent_t){0};
  if (tessi_crowd_collides(crowd)) return (tess_agent_t){tessi_holder(crowd, cell)->id};
  const tessi_vicinity_t here = {
      {tile, tile}, {tile, tile}, &(tessi_moves_t){0}, .teams = UINT32_MAX};
  tess_agent_t first = {0};
  if (tessi_index_nearest(crowd, &here, &first, 1, false, &(uint32_t){0}) == TESS_OK) return first;
  /* There is no memory for the index, and no way to say so. */
  for (uint32_t row = 0; row < crowd->agents.count; row++) {
    const tessi_agent_t *agent = &crowd->agents.items[row];
    if (tessi_agent_is_placed(agent) &&
        tessi_box_contains(tessi_cover(crowd, agent, agent->tile), tile))
      return (tess_agent_t){agent->id};
  }
  return (tess_agent_t){0};
}

tess_status_t tess_crowd_list(const tess_crowd_t *crowd, tess_agent_t *agents, uint32_t capacity,
                              uint32_t *count) {
  ENTER(crowd);
  TESSI_REQUIRE_GIVEN(call, count);
  TESSI_REQUIRE(call, agents || capacity == 0, "agents is NULL");
  *count = crowd->row_by_id.count;
  for (uint32_t row = 0, written = 0; row < crowd->agents.count && written < capacity; row++)
    if (crowd->agents.items[row].id) agents[written++].id = crowd->agents.items[row].id;
  return TESS_OK;
}

tess_status_t tess_crowd_events(const tess_crowd_t *crowd, const tess_agent_event_t **events,
                                uint32_t *count) {
  ENTER(crowd);
  TESSI_REQUIRE_GIVEN(call, events);
  TESSI_REQUIRE_GIVEN(call, count);
  *events = crowd->events.items;
  *count = crowd->events.count;
  tessi_news_show(crowd->world, &crowd->news, events, count);
  return TESS_OK;
}

tess_status_t tess_crowd_info(const tess_crowd_t *crowd, tess_crowd_info_t *info) {
  ENTER(crowd);
  TESSI_REQUIRE_GIVEN(call, info);
  TESSI_TRY(TESSI_CHECK_RESULT(call, info));
  tess_crowd_info_t counts = {.part = crowd->part,
                              .agents = crowd->row_by_id.count,
                              .under_way = tessi_crowd_under_way(crowd) +
                                           crowd->by_state[TESS_AGENT_WAITING],
                              .queued = crowd->route.queued,
                              .ticks = crowd->ticks};
  for (uint32_t state = 0; state < TESS_AGENT_STATE_COUNT; state++)
    counts.by_state[state] = crowd->by_state[state];
  TESSI_WRITE_RESULT(info, &counts);
  return TESS_OK;
}

tess_status_t tess_crowd_stats(const tess_crowd_t *crowd, tess_crowd_stats_t *latest,
                               tess_crowd_stats_t *total, tess_flow_t *goals) {
  ENTER(crowd);
  TESSI_TRY(TESSI_CHECK_RESULT(call, latest));
  TESSI_TRY(TESSI_CHECK_RESULT(call, total));
  TESSI_TRY(TESSI_CHECK_RESULT(call, goals));
  tess_crowd_stats_t sums = crowd->earlier_stats;
  tessi_crowd_add_stats(&sums, &crowd->stats);
  TESSI_WRITE_RESULT(latest, &crowd->stats);
  TESSI_WRITE_RESULT(total, &sums);
  TESSI_WRITE_RESULT(goals, &crowd->flow);
  return TESS_OK;
}
