/* A one-lane passage belongs to one direction at a time, and is served in turn.
 *
 * Nothing is stored for a passage. An agent reads it off its own route as it comes up to it, and
 * waits, short of the mouth, while anybody in it comes the other way. In each round, those who are
 * held up near one post their turns at both its ends. One that has been through, and was given its
 * goal after such a one began to wait, lets that one go first. */
#include "crowd/step/round.h"

#include "base/hash.h"

#include <string.h>

enum {
  MAX_LENGTH = 64,   /* of what it can see of a passage */
  QUEUE_SIGHT = 8,   /* one that is held up within this many steps of it awaits its turn, */
  HOLDING_SIGHT = 6, /* and comes no nearer than this until then */
  NAME_BITS = 16,
  LONGEST_TURN = 32, /* steps, besides the passage's own; then older goals have to wait as well */
  /* In a shorter one, pushing back costs less than waiting does. Measured on the crowd workloads.
   */
  MIN_ONE_WAY_LENGTH = 3
};

typedef struct {
  uint32_t distance, length; /* in steps: to its first tile, and through it */
  tessi_node_t first, last;
  bool ends_route;
  const tessi_agent_t *opponent; /* the first who comes the other way, or will have to */
} passage_t;

/* Two wide agents cannot pass unless there is room for a second one beside the first. */
static bool is_one_lane(const tess_nav_t *nav, const tessi_agent_t *agent, tessi_node_t node,
                        uint32_t code) {
  if (tessi_is_narrow(nav, node)) return true;
  if (!tessi_agent_has(agent, TESSI_WIDE) || code >= TESSI_PLANE_SIDES) return false;
  const uint32_t width = (uint32_t)tessi_nav_spread(nav).x + 1;
  uint32_t room = 0;
  for (uint32_t side = 0; side < 2; side++)
    for (tessi_node_t at = node; room < width; room++) {
      at = tessi_step_target(nav, at, (code ^ 2) ^ side);
      if (at == TESSI_NO_NODE) break;
    }
  return room < width;
}

static bool opposes(const tess_crowd_t *crowd, const tessi_agent_t *agent,
                    const tessi_agent_t *other, uint32_t code) {
  return other && tessi_agent_is_routed(other) && !tessi_are_enemies(crowd, agent, other) &&
         tessi_alignment(tessi_nav_of(crowd, agent), code, tessi_route_peek(crowd, other, 0)) < 0;
}

/* Then one of them will have to come out again. */
static bool share_a_free_end(const tess_crowd_t *crowd, const tessi_agent_t *agent,
                             const tessi_agent_t *other, tessi_node_t end) {
  return other && tessi_agent_is_routed(other) && !tessi_is_taken(crowd, agent, end) &&
         tessi_coord_equal(tessi_route_end(crowd, agent), tessi_route_end(crowd, other));
}

/* Gives false if none begins within `sight` steps, or the agent is in it already. */
static bool find_passage(const tess_crowd_t *crowd, const tessi_agent_t *agent, uint32_t sight,
                         passage_t *passage) {
  const tess_nav_t *nav = tessi_nav_of(crowd, agent);
  tessi_node_t node = agent->node;
  uint32_t i = 0;
  for (;; i++) {
    if (i == sight || !tessi_route_take(crowd, agent, i, &node)) return false;
    if (is_one_lane(nav, agent, node, tessi_route_peek(crowd, agent, i))) break;
  }
  if (i == 0 && is_one_lane(nav, agent, agent->node, tessi_route_peek(crowd, agent, 0)))
    return false;
  *passage = (passage_t){.distance = i + 1, .first = node};
  const tessi_agent_t *inmost = NULL;
  for (;;) {
    const uint32_t code = tessi_route_peek(crowd, agent, i);
    const tessi_agent_t *other = tessi_other_under(crowd, agent, node);
    const bool inside = is_one_lane(nav, agent, node, code);
    /* Of two at the two mouths, the one that chooses first goes. */
    if (!passage->opponent && opposes(crowd, agent, other, code) &&
        (inside || other->step.stage == TESSI_GOING ||
         (passage->distance > 1 && other->state == TESS_AGENT_MOVING)))
      passage->opponent = other;
    if (!inside) return true;
    passage->last = node;
    inmost = other ? other : inmost;
    if (++passage->length == MAX_LENGTH || !tessi_route_take(crowd, agent, ++i, &node)) break;
  }
  passage->ends_route = i == agent->route.length && tessi_route_is_last_stretch(agent);
  if (passage->ends_route && !passage->opponent &&
      share_a_free_end(crowd, agent, inmost, passage->last))
    passage->opponent = inmost;
  return true;
}

/* ---- Turns ---- */

static uint32_t ticks_waited(const tess_crowd_t *crowd, const tessi_agent_t *agent) {
  return tessi_agent_has(agent, TESSI_AWAITS_TURN)
             ? (uint32_t)crowd->ticks - tessi_record_of(crowd, agent)->step.awaits_from
             : 0;
}

bool tessi_turn_comes_before(const tess_crowd_t *crowd, const tessi_agent_t *agent,
                             const tessi_agent_t *other) {
  const uint32_t waited = ticks_waited(crowd, agent);
  return waited > 0 &&
         waited > (uint32_t)crowd->ticks - tessi_record_of(crowd, other)->step.set_out_at;
}

/* The entry for one end of a passage, or the free one where it would go. */
static tessi_passage_end_t *turn_at(const tess_crowd_t *crowd, tessi_node_t end) {
  const uint32_t size = crowd->step.turns.count;
  uint32_t slot = (uint32_t)((uint64_t)(end * 0x9E3779B1U) * size >> 32);
  while (crowd->step.turns.items[slot].end != end + 1 && crowd->step.turns.items[slot].end)
    slot = slot + 1 < size ? slot + 1 : 0;
  return &crowd->step.turns.items[slot];
}

static void post(tess_crowd_t *crowd, const tessi_agent_t *agent, tessi_node_t end, bool far) {
  tessi_passage_end_t *turn = turn_at(crowd, end);
  turn->end = end + 1;
  uint32_t *eldest = &turn->eldest[far];
  if (!*eldest ||
      ticks_waited(crowd, agent) > ticks_waited(crowd, &crowd->agents.items[*eldest - 1]))
    *eldest = tessi_row_of(crowd, agent) + 1;
}

void tessi_post_turns(tess_crowd_t *crowd, const tessi_u32_vec_t *rows) {
  crowd->step.turns.count = rows->count * TESSI_TURNS_PER_AGENT;
  if (rows->count == 0) return;
  memset(crowd->step.turns.items, 0, crowd->step.turns.count * sizeof(tessi_passage_end_t));
  for (uint32_t i = 0; i < rows->count; i++) {
    tessi_agent_t *agent = &crowd->agents.items[rows->items[i]];
    passage_t passage;
    if (!tessi_agent_is_routed(agent) || !find_passage(crowd, agent, QUEUE_SIGHT, &passage)) {
      tessi_agent_clear(crowd, agent, TESSI_AWAITS_TURN);
      continue;
    }
    tessi_route_note_queueing(crowd, agent);
    post(crowd, agent, passage.first, false);
    if (passage.length > 1 && !passage.ends_route) post(crowd, agent, passage.last, true);
  }
}

/* Two ends may share one, which only makes somebody more polite than it need be. */
static uint64_t name_of(const tess_crowd_t *crowd, tessi_node_t end) {
  const tess_coord_t tile = tessi_grid_tile(&crowd->occupancy.grid, end);
  return tessi_hash_bytes(0, &tile, sizeof tile) % ((1U << NAME_BITS) - 1) + 1;
}

void tessi_note_turn_taken(tess_crowd_t *crowd, tessi_agent_t *agent) {
  if (!turn_at(crowd, agent->node)->end) return;
  tessi_agent_clear(crowd, agent, TESSI_AWAITS_TURN);
  uint64_t *names = &tessi_record_of(crowd, agent)->step.turns_taken;
  *names = *names << NAME_BITS | name_of(crowd, agent->node);
}

static bool has_had_a_turn(const tess_crowd_t *crowd, const tessi_agent_t *agent,
                           const passage_t *passage) {
  const uint64_t first = name_of(crowd, passage->first), last = name_of(crowd, passage->last);
  for (uint64_t names = tessi_record_of(crowd, agent)->step.turns_taken; names; names >>= NAME_BITS)
    if (names % (1U << NAME_BITS) == first || names % (1U << NAME_BITS) == last) return true;
  return false;
}

/* One whose turn comes before the agent's, or NULL. */
static const tessi_agent_t *find_earlier(const tess_crowd_t *crowd, const tessi_agent_t *agent,
                                         const passage_t *passage) {
  if (crowd->step.turns.count == 0) return NULL;
  const tessi_passage_end_t *turn = turn_at(crowd, passage->first);
  for (uint32_t far = 0; far < 2; far++) {
    if (!turn->eldest[far]) continue;
    const tessi_agent_t *other = &crowd->agents.items[turn->eldest[far] - 1];
    if (other->step.stall >= TESSI_STALL_STUCK || other == agent) continue;
    const uint64_t wait = ticks_waited(crowd, other);
    const uint64_t steps = wait * tessi_pace_of(other) / TESS_SPEED_ONE;
    if ((tessi_turn_comes_before(crowd, other, agent) && has_had_a_turn(crowd, agent, passage)) ||
        (far && passage->length >= MIN_ONE_WAY_LENGTH && wait > ticks_waited(crowd, agent) &&
         steps > LONGEST_TURN + 2 * passage->length))
      return other;
  }
  return NULL;
}

void tessi_join_queue(tess_crowd_t *crowd, tessi_agent_t *agent) {
  passage_t passage;
  if (tessi_agent_has(agent, TESSI_AWAITS_TURN) ||
      !find_passage(crowd, agent, QUEUE_SIGHT, &passage))
    return;
  tessi_agent_set(crowd, agent, TESSI_AWAITS_TURN);
  tessi_record_of(crowd, agent)->step.awaits_from = (uint32_t)crowd->ticks;
}

bool tessi_must_await_turn(tess_crowd_t *crowd, tessi_agent_t *agent) {
  const bool awaits = tessi_agent_has(agent, TESSI_AWAITS_TURN);
  passage_t passage;
  if (!find_passage(crowd, agent, awaits ? HOLDING_SIGHT : 2, &passage)) return false;
  const bool is_one_way = passage.length >= MIN_ONE_WAY_LENGTH || passage.ends_route ||
                          tessi_agent_has(agent, TESSI_WIDE);
  const tessi_agent_t *other = find_earlier(crowd, agent, &passage);
  if (!other && is_one_way) other = passage.opponent;
  if (!other) return false;
  if (tessi_is_on_beat(agent)) agent->step.stall = TESSI_MIN(agent->step.stall, other->step.stall);
  return true;
}
