/* The order in which PIBT tries an agent's steps.
 *
 * Each is priced by what it adds to the agent's trip. One that is forced off its tile takes the
 * cheapest that it can get. Any other leaves its route only for a free tile, only forwards, and
 * only if that loses less time than waiting would. */
#include "crowd/step/round.h"
#include "crowd/step/settle.h"

#include "base/hash.h"

/* What else counts against a step, in the units of a loss. Tuned on the crowd and play workloads.
 */
enum {
  MEETS_TRAFFIC = 1,
  PUSHES = 2,
  IN_PUSHERS_WAY = 4,
  TURNS_BACK = 20,
  PUSHES_ANOTHER_ASIDE = 20, /* for the route's own step; with diagonals, going round is less */
  RESTS_IN_PUSHERS_WAY = 48, /* it would only be pushed again */
  LOSS_IN_A_QUEUE = 14,      /* enough to draw up beside the one in front, with diagonals */
  LOSS_BEHIND_SLOWER = 100,  /* it would have to wait again at every step */
  LOSS_HEAD_ON = 32,
  MAX_LOSS = 1 << 20,
  PUSHERS_SIGHT = 3
};

typedef struct {
  const tess_crowd_t *crowd;
  const tess_nav_t *nav;
  const tessi_agent_t *agent, *pusher;
  const tessi_distances_t *field;
  bool by_oracle;
  bool forced;
  int32_t tolerance; /* the most that it would lose rather than wait */
} ranking_t;

/* How long it expects to wait for its next tile, as a loss. */
static int32_t expected_wait(const tess_crowd_t *crowd, const tessi_agent_t *agent) {
  const tessi_agent_t *other = tessi_other_under(crowd, agent, agent->step.wanted);
  if (!other) return LOSS_IN_A_QUEUE;
  const bool head_on = tessi_is_head_on(crowd, agent, other);
  if (!tessi_is_busy(other))
    return head_on || !tessi_agent_walks(other) ? PUSHES_ANOTHER_ASIDE : LOSS_IN_A_QUEUE;
  const uint64_t ticks = (uint32_t)(-other->credit / tessi_credit_per_tick(crowd, other)) + 1;
  const uint64_t own_step = TESSI_MAX(agent->speed ? agent->last_charge : 0, TESS_SPEED_ONE);
  const uint64_t wait = ticks * tessi_pace_of(agent) * TESSI_STEP_LOSS / own_step;
  if (head_on) return (int32_t)TESSI_MIN(wait, LOSS_HEAD_ON) + PUSHES_ANOTHER_ASIDE;
  const bool is_slower = tessi_pace_of(other) < tessi_pace_of(agent);
  return (int32_t)TESSI_MIN(wait, is_slower ? LOSS_BEHIND_SLOWER : LOSS_IN_A_QUEUE);
}

static bool is_in_pushers_way(const ranking_t *ranking, const tessi_step_t *step) {
  const tess_crowd_t *crowd = ranking->crowd;
  const tessi_agent_t *agent = ranking->agent, *pusher = ranking->pusher;
  if (!((agent->flags | pusher->flags) & TESSI_WIDE))
    return tessi_route_peek(crowd, pusher, 1) == step->code;
  const tess_box_t cover =
      tessi_cover(crowd, agent, tessi_nav_follow(ranking->nav, agent->tile, step->code));
  tess_coord_t tile = pusher->tile;
  for (uint32_t i = 0; i < TESSI_MIN(pusher->route.length, PUSHERS_SIGHT); i++) {
    tile = tessi_nav_follow(tessi_nav_of(crowd, pusher), tile, tessi_route_peek(crowd, pusher, i));
    if (!tessi_box_is_empty(tessi_box_intersection(cover, tessi_cover(crowd, pusher, tile))))
      return true;
  }
  return false;
}

static int32_t hindrance(const ranking_t *ranking, const tessi_step_t *step,
                         const tessi_agent_t *holder) {
  const tess_crowd_t *crowd = ranking->crowd;
  const tessi_agent_t *agent = ranking->agent;
  int32_t against = holder && holder->step.stage == TESSI_UNDECIDED ? PUSHES : 0;
  /* A link has no heading, and its code means another link on each tile. */
  if (step->code >= TESSI_FIRST_LINK) return against;
  const bool walks_on = tessi_agent_is_routed(agent);
  if (ranking->pusher && (step->code != agent->step.planned || !walks_on) &&
      is_in_pushers_way(ranking, step))
    against += walks_on ? IN_PUSHERS_WAY : RESTS_IN_PUSHERS_WAY;
  if (step->code == agent->step.planned) return against;
  if (!walks_on) return against * (holder ? 8 : 1);
  if (tessi_nav_direction_count(ranking->nav) > TESSI_PLANE_SIDES &&
      tessi_alignment(ranking->nav, step->code, agent->last_code) < 0)
    against += TURNS_BACK;
  if (tessi_crowd_cell(crowd, step->node)->leaving[tessi_heading_of(tessi_opposite(step->code))] >
      tessi_crowd_cell(crowd, agent->node)->leaving[tessi_heading_of(step->code)])
    against += MEETS_TRAFFIC;
  return against;
}

/* Gives false for a step that it will not take. */
static bool price_by_route(const ranking_t *ranking, const tessi_step_t *step,
                           const tessi_agent_t *holder, int32_t *loss) {
  const tess_crowd_t *crowd = ranking->crowd;
  const tessi_agent_t *agent = ranking->agent;
  if (step->code == agent->step.planned) {
    const bool pushes = holder && holder->step.stage == TESSI_UNDECIDED &&
                        (!tessi_agent_walks(holder) || tessi_is_head_on(crowd, agent, holder));
    *loss = pushes ? PUSHES_ANOTHER_ASIDE : -PUSHES - 1;
    if (agent->step.wanted != TESSI_NO_NODE) return true;
    /* It had a reason to wait. */
    *loss = tessi_agent_has(agent, TESSI_RESTING) ? 0 : 4 * TESSI_STEP_LOSS;
    return ranking->forced &&
           !(tessi_agent_has(agent, TESSI_AWAITS_TURN) && agent->step.stall < TESSI_STALL_PUSHY &&
             tessi_is_narrow(ranking->nav, step->node));
  }
  if (!ranking->forced && ((holder && holder->step.stage != TESSI_GOING) ||
                           tessi_alignment(ranking->nav, step->code, agent->step.planned) < 0 ||
                           tessi_alignment(ranking->nav, step->code, agent->last_code) < 0))
    return false;
  tessi_rejoin_t rejoin;
  if (!tessi_route_find_rejoin(crowd, agent, step, &rejoin)) return false;
  *loss = TESSI_MIN(TESSI_MAX(rejoin.loss, 0), MAX_LOSS);
  return ranking->forced || rejoin.loss <= ranking->tolerance;
}

/* The field knows nothing of pinned agents, and the route does. */
static uint32_t rank_by_host(const ranking_t *ranking, const tessi_step_t *step) {
  const tess_crowd_t *crowd = ranking->crowd;
  if (ranking->by_oracle)
    return crowd->options.rank(crowd->options.context, (tess_agent_t){ranking->agent->id},
                               tessi_grid_tile(&crowd->occupancy.grid, step->node));
  return step->node == ranking->agent->step.wanted ? 0
                                                   : tessi_distance_at(ranking->field, step->node);
}

/* Nobody is pushed along a link that its route does not take, unless it leads back or an oracle is
 * there to judge it. */
static bool host_may_rank(const ranking_t *ranking, const tessi_step_t *step) {
  tessi_rejoin_t rejoin;
  return step->code < TESSI_FIRST_LINK || step->code == ranking->agent->step.planned ||
         ranking->by_oracle ||
         tessi_route_find_rejoin(ranking->crowd, ranking->agent, step, &rejoin);
}

static bool is_open_to(const ranking_t *ranking, const tessi_step_t *step,
                       const tessi_agent_t *holder) {
  const tess_crowd_t *crowd = ranking->crowd;
  const tessi_agent_t *agent = ranking->agent;
  if (tessi_marks_under(crowd, agent, step->node) & (TESSI_MARK_CLAIMED | TESSI_MARK_PINNED) ||
      tessi_corner_is_barred(crowd, agent, agent->node, step->code))
    return false;
  if (step->code == agent->step.planned) return true;
  if (step->code >= TESSI_FIRST_LINK && step->node == agent->step.wanted) return false;
  /* A gathering is not stirred up to make way for those who are still to join it. */
  return !holder || !tessi_agent_is_routed(agent) || !tessi_is_fellow(crowd, agent, holder);
}

/* Puts a key into a sorted list, which has room for one more than it keeps. Gives the count. */
static uint32_t keep_best(uint64_t *keys, uint32_t count, uint64_t key) {
  uint32_t at = count;
  for (; at > 0 && keys[at - 1] > key; at--) keys[at] = keys[at - 1];
  keys[at] = key;
  return TESSI_MIN(count + 1, TESSI_MAX_OPTIONS);
}

void tessi_rank_options(const tess_crowd_t *crowd, tessi_push_t *push,
                        const tessi_agent_t *pusher) {
  const tessi_agent_t *agent = &crowd->agents.items[push->row];
  ranking_t ranking = {crowd,
                       tessi_nav_of(crowd, agent),
                       agent,
                       pusher,
                       .field = tessi_route_field(crowd, agent),
                       .by_oracle = crowd->options.rank && tessi_agent_is_routed(agent),
                       .forced = push->forced || push->partner};
  const bool by_host = ranking.by_oracle || ranking.field;
  if (!ranking.forced && agent->step.wanted != TESSI_NO_NODE)
    ranking.tolerance = expected_wait(crowd, agent);
  uint64_t dice = tessi_mix(crowd->step.dice ^ agent->id);
  uint64_t keys[TESSI_MAX_OPTIONS + 1];
  uint32_t count = 0;

  tessi_steps_t steps = tessi_steps(ranking.nav, agent->node, TESSI_FORWARD);
  tessi_step_t step = {agent->node, 0, TESSI_STAY};
  for (bool more = by_host || tessi_steps_next(&steps, &step); more;
       more = tessi_steps_next(&steps, &step)) {
    const bool moves = step.code != TESSI_STAY;
    const tessi_agent_t *holder = tessi_other_under(crowd, agent, step.node);
    if (moves && !is_open_to(&ranking, &step, holder)) continue;
    int32_t loss = 0;
    if (by_host ? !host_may_rank(&ranking, &step) : !price_by_route(&ranking, &step, holder, &loss))
      continue;
    const int32_t against = moves ? hindrance(&ranking, &step, holder) : 0;
    uint32_t rank = by_host ? rank_by_host(&ranking, &step)
                            : (uint32_t)(loss + PUSHES + 1 + (push->partner ? 0 : against));
    /* One that backs out goes furthest from its way, and last of all along it. */
    if (push->partner) rank = !by_host && step.code == agent->step.planned ? UINT32_MAX : ~rank;
    dice = dice >> 5 | dice << 59;
    const uint64_t key =
        (uint64_t)rank << 32 | (uint32_t)against << 16 | (dice & 0x1F00) | step.code;
    count = keep_best(keys, count, key);
  }

  for (uint32_t i = 0; i < count; i++) push->options[i] = (tessi_code_t)keys[i];
  push->count = (uint8_t)count;
  push->tried = 0;
  push->ranked = true;
}
