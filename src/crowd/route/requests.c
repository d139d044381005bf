/* Requests are served by priority and then earliest deadline first. A deadline is later for a long
 * trip and for an agent that has steps to be going on with, but only by so much: nobody starves. */
#include "crowd/route/requests.h"
#include "crowd/route/closures.h"

enum { STEPS_PER_TICK_OF_WAITING = 16, MOST_PATIENCE = 32 };

/* A goal that moves by no more than this many steps is the same trip, however near it is. */
enum { SLIGHT_MOVE = 4 };

static tessi_goal_routing_t *edit_goal(tess_crowd_t *crowd, const tessi_agent_t *agent) {
  return &tessi_goal_edit(crowd, tessi_record_of(crowd, agent)->goal)->route;
}

static uint64_t steps_between(const tess_crowd_t *crowd, const tessi_agent_t *agent,
                              tess_coord_t from, tess_coord_t to) {
  return tessi_moves_steps(tessi_nav_moves(tessi_nav_of(crowd, agent)), tessi_coord_sub(to, from));
}

/* Walls aside, and for a set by its first tile. */
static uint64_t steps_to_goal(const tess_crowd_t *crowd, const tessi_agent_t *agent,
                              tess_coord_t from) {
  const tess_goal_t *goal = &tessi_goal_of(crowd, agent)->shape;
  const uint64_t steps = steps_between(crowd, agent, from, goal->tile);
  return steps - TESSI_MIN(steps, tessi_goal_reach(goal));
}

/* ---- The queue ---- */

static void enqueue(tess_crowd_t *crowd, tessi_agent_t *agent, uint64_t patience) {
  uint32_t *deadline = &tessi_record_of(crowd, agent)->route.deadline;
  const uint32_t wanted = (uint32_t)(crowd->ticks + TESSI_MIN(patience, MOST_PATIENCE));
  const bool waits = tessi_agent_has(agent, TESS_AGENT_QUEUED | TESSI_DUE_STRETCH);
  if (!waits || wanted - *deadline > INT32_MAX) *deadline = wanted;
  tessi_agent_touch(crowd, agent);
  tessi_queue_push(crowd, &crowd->route.searches, agent);
}

static uint64_t urgency_key(const tess_crowd_t *crowd, uint32_t row) {
  const tessi_record_t *record = &crowd->records.items[row];
  const uint32_t from_now = record->route.deadline - (uint32_t)crowd->ticks + INT32_MAX;
  return (uint64_t)(UINT8_MAX - record->priority) << 32 | from_now;
}

/* What was left from the last tick is in order still, so only the rest is sorted, and merged in. */
tess_status_t tessi_requests_sort(tess_crowd_t *crowd, tessi_pair_vec_t *order) {
  tessi_queue_t *queue = &crowd->route.searches;
  const uint32_t count = tessi_queue_length(queue);
  if (count < 2) return TESS_OK;
  TESSI_TRY(TESSI_RESERVE(tessi_crowd_env(crowd), order, count));
  uint32_t *rows = queue->rows.items + queue->front, sorted = 0;
  tessi_pair_t *pairs = order->items;
  for (uint32_t i = 0; i < count; i++) {
    pairs[i] = (tessi_pair_t){urgency_key(crowd, rows[i]), (uint64_t)i << 32 | rows[i]};
    sorted += sorted == i && (i == 0 || pairs[i - 1].key <= pairs[i].key);
  }
  tessi_sort_pairs(pairs + sorted, count - sorted);
  for (uint32_t older = 0, newer = sorted, i = 0; i < count; i++) {
    const bool is_older =
        newer == count || (older < sorted && pairs[older].key <= pairs[newer].key);
    rows[i] = (uint32_t)pairs[is_older ? older++ : newer++].value;
  }
  return TESS_OK;
}

/* ---- Requests ---- */

static void request(tess_crowd_t *crowd, tessi_agent_t *agent) {
  enqueue(crowd, agent,
          steps_to_goal(crowd, agent, agent->tile) / STEPS_PER_TICK_OF_WAITING +
              (tessi_agent_walks(agent) ? agent->route.length / 2 : 0));
  if (tessi_agent_has(agent, TESS_AGENT_QUEUED)) return;
  tessi_agent_set(crowd, agent, TESS_AGENT_QUEUED);
  edit_goal(crowd, agent)->queued++;
  crowd->route.queued++;
  crowd->stats.requests++;
}

void tessi_agent_request(tess_crowd_t *crowd, tessi_agent_t *agent) {
  tessi_agent_clear(crowd, agent, TESSI_KEEPS_COURSE);
  request(crowd, agent);
}

void tessi_agent_request_mending(tess_crowd_t *crowd, tessi_agent_t *agent) {
  if (!tessi_agent_has(agent, TESS_AGENT_QUEUED)) tessi_agent_set(crowd, agent, TESSI_KEEPS_COURSE);
  request(crowd, agent);
}

void tessi_agent_request_stretch(tess_crowd_t *crowd, tessi_agent_t *agent) {
  if (tessi_agent_has(agent, TESS_AGENT_QUEUED | TESSI_DUE_STRETCH)) return;
  enqueue(crowd, agent, agent->route.length / 2);
  tessi_agent_set(crowd, agent, TESSI_DUE_STRETCH);
}

void tessi_agent_request_refresh(tess_crowd_t *crowd, tessi_agent_t *agent) {
  tessi_agent_set(crowd, agent, TESSI_MAY_IMPROVE);
  tessi_queue_push(crowd, &crowd->route.refreshes, agent);
}

void tessi_agent_withdraw(tess_crowd_t *crowd, tessi_agent_t *agent) {
  if (!tessi_agent_has(agent, TESS_AGENT_QUEUED)) return;
  tessi_agent_clear(crowd, agent, TESS_AGENT_QUEUED | TESSI_LONG_SEARCH | TESSI_KEEPS_COURSE);
  edit_goal(crowd, agent)->queued--;
  crowd->route.queued--;
  if (crowd->route.long_search.holder == tessi_row_of(crowd, agent) + 1)
    crowd->route.long_search = (tessi_long_search_t){0};
}

void tessi_crowd_replan_all(tess_crowd_t *crowd) {
  for (uint32_t row = 0; row < crowd->agents.count; row++)
    if (tessi_agent_has(&crowd->agents.items[row], TESS_AGENT_HAS_GOAL))
      tessi_agent_request(crowd, &crowd->agents.items[row]);
}

/* Whether the way to the old goal is most of the way to the new one. */
static bool is_same_trip(const tess_crowd_t *crowd, const tessi_agent_t *agent) {
  if (!tessi_agent_is_routed(agent) || agent->route.length == 0 ||
      tessi_agent_has(agent, TESSI_DIVERTED))
    return false;
  const tess_coord_t end = tessi_record_of(crowd, agent)->route.end;
  return steps_to_goal(crowd, agent, end) <=
         SLIGHT_MOVE + steps_between(crowd, agent, agent->tile, end) / 2;
}

void tessi_agent_redirect(tess_crowd_t *crowd, tessi_agent_t *agent) {
  tessi_record_t *record = tessi_record_of(crowd, agent);
  const bool goes_on = is_same_trip(crowd, agent);
  if (!goes_on || record->last_search != TESS_PATH_FOUND) tessi_avoid_nobody(crowd, agent);
  tessi_agent_flag(crowd, agent, TESSI_GOAL_MOVES, goes_on);
  if (!goes_on) {
    tessi_agent_lose_route(crowd, agent);
    return;
  }
  /* A goal that moves in every tick must not put its search off for ever. */
  tessi_agent_flag(crowd, agent, TESSI_DUE_STRETCH,
                   tessi_queue_holds(&crowd->route.searches, agent));
  tessi_agent_set(crowd, agent, TESSI_UNFINISHED);
  tessi_agent_request_mending(crowd, agent);
}

void tessi_agent_lose_route(tess_crowd_t *crowd, tessi_agent_t *agent) {
  tessi_route_clear(crowd, agent);
  if (!tessi_agent_has(agent, TESS_AGENT_HAS_GOAL)) return;
  tessi_record_of(crowd, agent)->last_search = TESS_PATH_NOT_COMPUTED;
  tessi_agent_set_state(crowd, agent, TESS_AGENT_PLANNING);
  tessi_agent_request(crowd, agent);
}

/* ---- Sleep ---- */

/* It stays active for as long as it has retries or probes to come. */
static void fall_asleep(tess_crowd_t *crowd, tessi_agent_t *agent, tess_agent_state_t state,
                        tess_agent_event_kind_t kind) {
  if (agent->state != state) tessi_agent_raise(crowd, agent, kind);
  tessi_agent_withdraw(crowd, agent);
  tessi_route_clear(crowd, agent);
  tessi_agent_set_state(crowd, agent, state);
  tessi_queue_push(crowd, &crowd->route.sleepers, agent);
  tessi_agent_activate(crowd, agent);
}

void tessi_agent_strand(tess_crowd_t *crowd, tessi_agent_t *agent) {
  fall_asleep(crowd, agent, TESS_AGENT_STRANDED, TESS_EVENT_STRANDED);
}

void tessi_agent_block_by_crowd(tess_crowd_t *crowd, tessi_agent_t *agent) {
  fall_asleep(crowd, agent, TESS_AGENT_CROWD_BLOCKED, TESS_EVENT_CROWD_BLOCKED);
  if (tessi_crowd_has(crowd, TESS_CROWD_PIN_ON_ARRIVAL))
    tessi_agent_drop_blocked_goal(crowd, agent);
}

tess_status_t tessi_route_adopt(tess_crowd_t *crowd, tessi_agent_t *agent,
                                const tessi_known_route_t *known) {
  const bool walks = tessi_agent_is_routed(agent) || tessi_agent_has(agent, TESSI_RESTING);
  if (tessi_agent_has(agent, TESS_AGENT_QUEUED))
    tessi_queue_push(crowd, &crowd->route.searches, agent);
  if (known && walks) {
    TESSI_TRY(tessi_route_continue(crowd, agent, 0, known));
    tessi_record_of(crowd, agent)->route.dearness = UINT32_MAX; /* any edit may shorten it */
    tessi_agent_activate(crowd, agent);
    tessi_agent_request_check(crowd, agent);
  } else if (tessi_agent_is_asleep(agent)) {
    tessi_route_clear(crowd, agent);
    tessi_queue_push(crowd, &crowd->route.sleepers, agent);
  } else {
    tessi_agent_lose_route(crowd, agent);
  }
  return TESS_OK;
}
