/* The orders layer: it turns what the host has asked for into one goal after another. The layers
 * below see only goals, pins and speeds. */
#ifndef TESSI_CROWD_ORDERS_ORDERS_H
#define TESSI_CROWD_ORDERS_ORDERS_H

#include "crowd/core/budget.h"
#include "crowd/core/traits.h"
#include "crowd/orders/list.h"

/* ---- What is wrong with an order, or with all of an agent's; or NULL (check.c) ---- */

const char *tessi_order_check(const tess_crowd_t *crowd, const tessi_order_t *order,
                              const tess_coord_t *tiles);
const char *tessi_orders_check(const tess_crowd_t *crowd, const tessi_agent_t *agent);

/* Whether one tile of a world can be so far from another. */
bool tessi_offset_fits(tess_coord_t offset);

/* ---- Giving orders (start.c) ---- */

/* The goal that an order's reach makes of some tiles. */
tess_goal_t tessi_order_goal(const tessi_order_t *order, const tessi_agent_t *agent,
                             const tess_coord_t *tiles, uint32_t count);

/* Begins a plain order, whose goal is held already unless it is to stop. */
void tessi_order_start_plain(tess_crowd_t *crowd, tessi_agent_t *agent, const tessi_order_t *order,
                             uint32_t goal);

/* Begins the first listed order. It takes one goal, which for a plain order has its tiles. */
tess_status_t tessi_order_start_listed(tess_crowd_t *crowd, tessi_agent_t *agent);

/* Gives an agent its next goal. `flags` are an order's, with TESSI_ORDER_STOPOVER if the order
 * goes on after it. The goal's tiles must not lie in a block, unless there is room for a copy. */
tess_status_t tessi_order_aim(tess_crowd_t *crowd, tessi_agent_t *agent, const tess_goal_t *goal,
                              uint32_t flags);

/* Drops every order, and makes the agent idle. */
void tessi_orders_cancel(tess_crowd_t *crowd, tessi_agent_t *agent);

/* A still agent is pinned, and keeps its orders for later. */
void tessi_agent_set_still(tess_crowd_t *crowd, tessi_agent_t *agent, bool still);

/* ---- Carrying them out (direct.c) ---- */

/* Before planning, looks at every agent that has listed orders. After moving, when `budget` is
 * NULL, looks at those whose goals have just ended. */
tess_status_t tessi_orders_direct(tess_crowd_t *crowd, tessi_budget_t *budget);

/* Each sees to an order that has begun, and pops it if it is over. Without work left, they put off
 * what needs a search. */
tess_status_t tessi_pursue(tess_crowd_t *crowd, tessi_agent_t *agent, tessi_budget_t *budget);
tess_status_t tessi_flee(tess_crowd_t *crowd, tessi_agent_t *agent, tessi_budget_t *budget);
tess_status_t tessi_march(tess_crowd_t *crowd, tessi_agent_t *agent, tessi_budget_t *budget);

/* The tiles that the agent or entity with an id covers. False if it is gone or parked. */
bool tessi_locate_target(const tess_crowd_t *crowd, uint64_t id, tess_box_t *cover);

/* About how many ticks so many of its steps take. */
static inline uint32_t tessi_ticks_for_steps(const tess_crowd_t *crowd, const tessi_agent_t *agent,
                                             uint32_t steps) {
  return 1 + steps * TESS_SPEED_ONE / (tessi_pace_of(agent) * crowd->options.steps_per_tick);
}

/* Whether its goal has ended in a way that ends the order too. */
static inline bool tessi_has_given_up(const tessi_agent_t *agent) {
  return !tessi_agent_has(agent, TESS_AGENT_HAS_GOAL) &&
         (agent->state == TESS_AGENT_UNREACHABLE || agent->state == TESS_AGENT_CROWD_BLOCKED);
}

/* ---- Groups (way.c and group.c) ---- */

/* Finds the way that some agents are to share, and makes `whole` the order for it, but for each
 * one's offset. `offsets` may be NULL. The order's arrays last until the layer's next call. */
tess_status_t tessi_group_plan(tess_crowd_t *crowd, const tess_agent_t *agents, uint32_t count,
                               const tess_coord_t *offsets, tessi_whole_order_t *whole,
                               tess_coord_t *middle);

/* Where an agent will be when an order with these flags begins, as far as can be told. */
tess_coord_t tessi_group_origin(const tess_crowd_t *crowd, const tessi_agent_t *agent,
                                uint32_t flags);

/* Must come before tessi_march in each pass. */
tess_status_t tessi_groups_survey(tess_crowd_t *crowd);

#endif
