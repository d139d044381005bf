/* Loading agents whose movement classes have changed, merged or gone since they were saved. */
#include "crowd/state/state.h"

#include "crowd/core/placing.h"
#include "crowd/core/reservations.h"
#include "crowd/orders/orders.h"
#include "crowd/route/follow.h"
#include "world/loading.h"

static void report(const tess_state_t *state, tess_mismatch_t kind, uint64_t id, const char *what) {
  tessi_load_report(state,
                    (tess_load_report_t){
                        .kind = kind, .subject = TESS_SUBJECT_CROWD, .id = id, .name = state->name},
                    "has agent %#llx, which %s", (unsigned long long)id, what);
}

/* ---- Before the agents are checked ---- */

static void drop_agent(tess_crowd_t *crowd, const tess_state_t *state, uint32_t row) {
  const uint64_t id = crowd->agents.items[row].id;
  tessi_ids_t *ids = &crowd->world->ids;
  report(state, TESS_MISMATCH_DROPPED, id, "is dropped with its class");
  if (tessi_ids_alive(ids, id) && tessi_id_place(ids, id) == 0) tessi_ids_retire(ids, id);
  tessi_reservations_forget(crowd, id);
  tessi_crowd_blank_row(crowd, row);
}

/* Sight through a class that is gone becomes sight through the agent's own. */
static void renumber_sights(tess_crowd_t *crowd, const tessi_agent_t *agent) {
  const tessi_load_t *load = &crowd->state->load;
  tessi_order_t *order;
  TESSI_FOR_ORDERS(order, crowd, agent) {
    if (!tessi_order_fits(crowd, agent, word)) return;
    if (order->sight == 0 || order->sight > load->saved_count) continue;
    const uint8_t index = load->saved[order->sight - 1].index;
    order->sight = 1U + (index == TESSI_DROPPED_CLASS ? agent->class_index : index);
  }
}

static tess_status_t renumber_agent(tess_crowd_t *crowd, tess_state_t *state, uint32_t row) {
  const tessi_load_t *load = &crowd->state->load;
  tessi_agent_t *agent = &crowd->agents.items[row];
  TESSI_EXPECT(state, agent->class_index < load->saved_count, "an agent's class is missing");
  const tessi_saved_class_t class = load->saved[agent->class_index];
  if (class.index == TESSI_DROPPED_CLASS) {
    drop_agent(crowd, state, row);
    return TESSI_PUSH(tessi_crowd_env(crowd), &crowd->spare_rows, row);
  }
  agent->class_index = class.index;
  renumber_sights(crowd, agent);
  /* It gets an empty route while it has no flags, since its home is not on the cells yet. */
  const uint32_t flags = agent->flags & TESSI_CORE_FLAGS;
  tessi_agent_clear(crowd, agent, UINT32_MAX);
  tessi_route_clear(crowd, agent);
  tessi_agent_set(crowd, agent, flags);
  const uint32_t directions = tessi_nav_direction_count(tessi_nav_of(crowd, agent));
  if (class.has_changed || (agent->last_code >= directions && agent->last_code < TESSI_STAY)) {
    agent->last_code = TESSI_STAY;
    agent->credit = 0;
  }
  if (class.has_changed && tessi_agent_is_routed(agent))
    report(state, TESS_MISMATCH_FITTED, agent->id, "will find a new route for its class");
  return TESS_OK;
}

tess_status_t tessi_crowd_renumber_classes(tess_crowd_t *crowd, tess_state_t *state) {
  const tessi_load_t *load = &crowd->state->load;
  for (uint32_t i = 0; i < crowd->goals.table.count; i++) {
    uint32_t *index = &crowd->goals.table.items[i].class_index;
    TESSI_EXPECT(state, *index < load->saved_count, "a goal's class is missing");
    *index = load->saved[*index].index;
  }
  for (uint32_t row = 0; row < crowd->agents.count; row++)
    if (crowd->agents.items[row].id) TESSI_TRY(renumber_agent(crowd, state, row));
  for (uint32_t i = 0; i < crowd->classes.count; i++)
    TESSI_TRY(tessi_nav_refresh(crowd->classes.items[i].nav, 0));
  return TESS_OK;
}

/* ---- Misfits ---- */

static bool fits(const tess_crowd_t *crowd, const tessi_agent_t *agent) {
  if (!tessi_cover_is_resident(crowd, agent, agent->tile)) return false;
  const tessi_node_t node = tessi_grid_node(&crowd->occupancy.grid, agent->tile);
  if (tessi_other_under(crowd, agent, node)) return false;
  if (tessi_nav_is_open(tessi_nav_of(crowd, agent), node)) return true;
  /* It is the game that has built over it, if the crowd has noticed or has edits to look at. */
  return tessi_agent_has(agent, TESS_AGENT_WALLED_IN) ||
         tessi_cursor_is_behind(crowd->classes.items[agent->class_index].changes);
}

tess_status_t tessi_crowd_set_aside_misfit(tess_crowd_t *crowd, tessi_agent_t *agent) {
  if (!tessi_agent_is_placed(agent) || fits(crowd, agent)) return TESS_OK;
  TESSI_TRY(TESSI_PUSH(tessi_crowd_env(crowd), &crowd->state->load.misfits, *agent));
  tessi_agent_clear(crowd, agent, ~(uint32_t)(TESSI_OWNS_ID | TESSI_WIDE | TESSI_WORKER));
  agent->state = TESS_AGENT_PARKED;
  agent->credit = 0;
  return TESS_OK;
}

tess_status_t tessi_crowd_fit_misfits(tess_crowd_t *crowd, tess_state_t *state) {
  const tessi_load_t *load = &crowd->state->load;
  for (uint32_t i = 0; i < load->misfits.count; i++) {
    const tessi_agent_t *saved = &load->misfits.items[i];
    tessi_agent_t *agent = tessi_crowd_lookup(crowd, (tess_agent_t){saved->id});
    tess_coord_t tile = saved->tile;
    const tess_status_t status = tessi_agent_find_room(crowd, agent, &tile);
    if (status == TESS_ERROR_MEMORY) return status;
    if (status == TESS_OK) tessi_agent_resume(crowd, agent, saved, tile);
    report(state, TESS_MISMATCH_FITTED, saved->id,
           status == TESS_OK ? "has moved to where its class has room"
                             : "is parked, since its class has no room nearby");
  }
  return TESS_OK;
}
