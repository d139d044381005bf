/* One round of moves. A resolver leaves each ready agent going, staying or undecided, which also
 * means staying, and claims the cells that the first two will cover.
 *
 * An agent is ready when it has finished its last step. One that waits has a beat: the first tick
 * of each span of time in which it could have taken a step. It looks for other ways, and loses
 * patience, only on its beat, so slowing everybody alike only stretches time. */
#ifndef TESSI_CROWD_STEP_ROUND_H
#define TESSI_CROWD_STEP_ROUND_H

#include "crowd/step/step.h"

/* What an agent does as its stall rises. */
enum {
  TESSI_STALL_PUSHY = 3, /* it pushes those who cross its way, and wide agents */
  TESSI_STALL_WEARY = 6, /* it stops being polite, and gives up a place that it cannot reach */
  TESSI_STALL_STUCK = 12 /* it is for the recovery layer to help */
};

enum {
  TESSI_MAX_PRECEDENCE = 63,
  /* One that has just come through a narrow place chooses first for a while, to clear the way. */
  TESSI_NARROW_PRECEDENCE = 6
};

/* Choices that are no code of a step: past workers along the route, and off a blocked tile. */
enum { TESSI_SQUEEZE = TESSI_STAY - 1, TESSI_ESCAPE = TESSI_STAY - 2 };

/* Moves the crowd for one tick. */
tess_status_t tessi_run_rounds(tess_crowd_t *crowd);

/* ---- Before the resolver ---- */

/* Does something about whatever is on or beside an agent's next tile, which may change its route.
 * It sets the agent's `planned` and `wanted`. */
tess_status_t tessi_approach(tess_crowd_t *crowd, tessi_agent_t *agent);

/* Whether it waits beside its goal, which it would be pinned to, for others to cross that first. */
bool tessi_holds_back(const tess_crowd_t *crowd, const tessi_agent_t *agent);

/* Each changes the next few steps of a route if it can: to pass a slower agent, or to go round all
 * who stand in the way. */
tess_status_t tessi_overtake(tess_crowd_t *crowd, tessi_agent_t *agent);
tess_status_t tessi_bypass(tess_crowd_t *crowd, tessi_agent_t *agent, bool *found);

/* Has an agent whose tile is blocked want the next tile on the shortest way out, if any. */
void tessi_seek_escape(tess_crowd_t *crowd, tessi_agent_t *agent);

/* ---- Resolvers. They list the strays: those that go, but not along their routes. ---- */

void tessi_resolve_pibt(tess_crowd_t *crowd, bool first_round);
void tessi_resolve_one_by_one(tess_crowd_t *crowd);

/* With TESSI_SCRIPTED, it is for the scripted agents alone, and with 0 for the rest. */
void tessi_resolve_joint(tess_crowd_t *crowd, uint32_t scripted);

/* The agent that this one should back away from, so that the two can change order. Or NULL. */
tessi_agent_t *tessi_find_swap_partner(const tess_crowd_t *crowd, const tessi_agent_t *agent);

/* Sets a push's options: the steps that its agent would take, best first. */
void tessi_rank_options(const tess_crowd_t *crowd, tessi_push_t *push, const tessi_agent_t *pusher);

/* ---- One-lane passages ---- */

/* Whether an agent has to wait before the passage that it is coming to.  */
bool tessi_must_await_turn(tess_crowd_t *crowd, tessi_agent_t *agent);

/* For one that is held up: it awaits its turn from now on, if a passage is near. */
void tessi_join_queue(tess_crowd_t *crowd, tessi_agent_t *agent);

/* Makes known, for this round, what those who await their turns are waiting for. */
void tessi_post_turns(tess_crowd_t *crowd, const tessi_u32_vec_t *rows);

/* For one that has just stepped into a narrow place, in a round with turns. */
void tessi_note_turn_taken(tess_crowd_t *crowd, tessi_agent_t *agent);

/* Whether the agent was awaiting its turn already when the other was given its goal. */
bool tessi_turn_comes_before(const tess_crowd_t *crowd, const tessi_agent_t *agent,
                             const tessi_agent_t *other);

/* ---- Bodies ---- */

/* Whether a diagonal step would cross another that is being taken. */
bool tessi_crosses_another(const tess_crowd_t *crowd, const tessi_agent_t *agent, uint32_t code);

/* Slows a step that has just begun, if it would end inside one who is still leaving that tile. */
void tessi_keep_distance(tess_crowd_t *crowd, tessi_agent_t *agent);

/* Whether `agent`, on `node`, would share a tile with `other` where that is now. */
bool tessi_would_touch(const tess_crowd_t *crowd, const tessi_agent_t *agent, tessi_node_t node,
                       const tessi_agent_t *other);

/* Whether `other` is to walk into the agent next. */
bool tessi_is_head_on(const tess_crowd_t *crowd, const tessi_agent_t *agent,
                      const tessi_agent_t *other);

/* Whether `other`, which is on the agent's next tile, goes on the same way from there. */
bool tessi_is_ahead_in_queue(const tess_crowd_t *crowd, const tessi_agent_t *agent,
                             const tessi_agent_t *other);

/* Above 0 for directions that are less than a right angle apart, and below for more. */
static inline int32_t tessi_alignment(const tess_nav_t *nav, uint32_t first, uint32_t second) {
  if (first >= tessi_nav_direction_count(nav) || second >= tessi_nav_direction_count(nav)) return 0;
  const tess_coord_t a = tessi_nav_vector(nav, first), b = tessi_nav_vector(nav, second);
  const int32_t lean = tessi_nav_moves(nav)->hex ? a.x * b.y + a.y * b.x : 0;
  return 2 * (a.x * b.x + a.y * b.y + a.z * b.z) + lean;
}

/* ---- After the resolver ---- */

/* Counts a tick against an agent that could not move, or has no route to move along. */
void tessi_note_held(tess_crowd_t *crowd, tessi_agent_t *agent);

/* Counts one more step in which it got no nearer. */
void tessi_add_stall(tess_crowd_t *crowd, tessi_agent_t *agent);

static inline void tessi_reset_stall(tessi_agent_t *agent) {
  agent->step.stall = 0;
  agent->step.least_left = 0;
}

/* ---- Shared ---- */

static inline int32_t tessi_credit_per_tick(const tess_crowd_t *crowd, const tessi_agent_t *agent) {
  return (int32_t)(TESSI_MAX(agent->speed, 1U) * crowd->options.steps_per_tick);
}

static inline bool tessi_is_on_beat(const tessi_agent_t *agent) {
  return agent->step.clock == 0;
}

/* It has a step to finish before it can take another. */
static inline bool tessi_is_busy(const tessi_agent_t *agent) {
  return agent->active_at && agent->credit <= 0;
}

/* How many plain steps `agent` could take before `other` has finished its own. */
static inline uint32_t tessi_steps_until_free(const tessi_agent_t *agent,
                                              const tessi_agent_t *other) {
  return (uint32_t)((uint64_t)-TESSI_MIN(other->credit, 0) * tessi_pace_of(agent) /
                    tessi_pace_of(other) / TESS_SPEED_ONE);
}

static inline bool tessi_is_between_tiles(const tessi_agent_t *agent) {
  return agent->credit < 0 && agent->last_code != TESSI_STAY;
}

/* Where such a one came from. */
static inline tess_coord_t tessi_origin_of(const tess_crowd_t *crowd, const tessi_agent_t *agent) {
  if (agent->last_code >= TESSI_FIRST_LINK) return tessi_record_of(crowd, agent)->link_end;
  return tessi_coord_sub(agent->tile,
                         tessi_nav_vector(tessi_nav_of(crowd, agent), agent->last_code));
}

/* Small searches go on for as long as the tick has work left for them. */
static inline void tessi_charge_step_work(tess_crowd_t *crowd, uint32_t work) {
  crowd->step.work_left -= TESSI_MIN(work, crowd->step.work_left);
  crowd->stats.work += work;
}

/* Visits the ready agents in order, and those that join meanwhile. */
#define TESSI_FOR_READY(agent, crowd)                                                              \
  for (uint32_t place = 0;                                                                         \
       place < (crowd)->step.ready.count &&                                                        \
       ((agent) = &(crowd)->agents.items[(crowd)->step.ready.items[place]], true);                 \
       place++)

/* The agents of a large crowd, and their tiles, do not fit in the cache. Each pass over them then
 * asks for what it will need some places ahead. */
enum { TESSI_LARGE_CROWD = 4096, TESSI_LOOK_AHEAD = 24 };

static inline bool tessi_crowd_is_large(const tess_crowd_t *crowd) {
  return crowd->active.count > TESSI_LARGE_CROWD;
}

static inline const tessi_agent_t *tessi_ready_ahead(const tess_crowd_t *crowd, uint32_t place,
                                                     uint32_t strides) {
  const tessi_u32_vec_t *ready = &crowd->step.ready;
  return &crowd->agents
              .items[ready->items[TESSI_MIN(place + strides * TESSI_LOOK_AHEAD, ready->count - 1)]];
}

TESSI_INLINE void tessi_prefetch_node(const tess_crowd_t *crowd, const tessi_agent_t *agent,
                                      tessi_node_t node) {
  if (node >= crowd->occupancy.cells.count) return;
  tessi_prefetch_cell(crowd, node);
  tessi_nav_prefetch(tessi_nav_of(crowd, agent), node);
}

/* A next tile is three loads away: the agent, its route, and the tile. This asks for the first two,
 * and gives the agent for which they should have come by now. */
TESSI_INLINE const tessi_agent_t *tessi_prefetch_ready(const tess_crowd_t *crowd, uint32_t place) {
  const tessi_agent_t *agent = tessi_ready_ahead(crowd, place, 3);
  TESSI_PREFETCH(agent);
  TESSI_PREFETCH(&agent->step.clock);
  agent = tessi_ready_ahead(crowd, place, 2);
  if (agent->route.length > 0) TESSI_PREFETCH(tessi_route_code(crowd, agent, 0));
  return tessi_ready_ahead(crowd, place, 1);
}

/* For the passes that come after each ready agent's wanted node has been found. */
TESSI_INLINE const tessi_agent_t *tessi_prefetch_wanted(const tess_crowd_t *crowd, uint32_t place) {
  const tessi_agent_t *agent = tessi_prefetch_ready(crowd, place);
  tessi_prefetch_node(crowd, agent, agent->step.wanted);
  return agent;
}

static inline void tessi_claim(tess_crowd_t *crowd, const tessi_agent_t *agent, tessi_node_t node) {
  tessi_crowd_cell_t *cell;
  TESSI_FOR_COVER(cell, crowd, agent, node) cell->marks |= TESSI_MARK_CLAIMED;
}

static inline void tessi_unclaim(tessi_crowd_cell_t *cell) {
  cell->marks &= (uint8_t)~TESSI_MARK_CLAIMED;
}

/* Sends an agent to the node that it wants. */
static inline void tessi_admit(tess_crowd_t *crowd, tessi_agent_t *agent) {
  agent->step.stage = TESSI_GOING;
  agent->step.choice = agent->step.planned;
  agent->step.next = agent->step.wanted;
  tessi_claim(crowd, agent, agent->step.next);
}

static inline void tessi_stay(tess_crowd_t *crowd, tessi_agent_t *agent) {
  agent->step.stage = TESSI_STAYING;
  agent->step.next = agent->node;
  tessi_claim(crowd, agent, agent->node);
}

/* Most steps are no diagonals, so this is the call to use. */
static inline bool tessi_would_cross(const tess_crowd_t *crowd, const tessi_agent_t *agent,
                                     uint32_t code) {
  return tessi_is_diagonal(tessi_nav_of(crowd, agent), code) &&
         tessi_crosses_another(crowd, agent, code);
}

static inline bool tessi_may_swap(const tess_crowd_t *crowd, const tessi_agent_t *a,
                                  const tessi_agent_t *b) {
  if (tessi_are_enemies(crowd, a, b)) return false;
  if (crowd->options.swap_policy != TESS_SWAP_ON_DEADLOCK)
    return crowd->options.swap_policy == TESS_SWAP_PERMIT;
  return TESSI_MIN(a->blocked_ticks, b->blocked_ticks) >= crowd->options.deadlock_ticks;
}

#endif
