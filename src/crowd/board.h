/* The crowd's view of the tiles: who holds them, whose homes they are, and the signs on them. */
#ifndef TESSI_CROWD_BOARD_H
#define TESSI_CROWD_BOARD_H

#include "base/compiler.h"
#include "crowd/crowd.h"

tess_status_t tessi_board_init(tessi_call_t call, tess_crowd_t *crowd);
void tessi_board_free(tessi_env_t *env, tessi_board_t *board);

/* Makes room on each spot for the traffic of a class. */
tess_status_t tessi_board_admit(tess_crowd_t *crowd, const tess_nav_t *nav);

/* Takes off every agent and sign, at the cost of every spot. */
void tessi_board_wipe(tessi_board_t *board);

static inline tessi_spot_t *tessi_spot_in(tessi_spots_t spots, tessi_node_t node) {
  return (tessi_spot_t *)(void *)(spots.bytes + node * spots.size);
}

static inline tessi_spot_t *tessi_spot(const tess_crowd_t *crowd, tessi_node_t node) {
  return tessi_spot_in(crowd->board.spots, node);
}

/* A spot may lie across two cache lines. */
TESSI_INLINE void tessi_prefetch_spot(const tess_crowd_t *crowd, tessi_node_t node) {
  TESSI_PREFETCH(tessi_spot(crowd, node));
  TESSI_PREFETCH(&tessi_spot(crowd, node)->leaving[TESSI_FEW_HEADINGS - 1]);
}

/* Gives NULL for a tile that is outside the world or not resident. */
tessi_spot_t *tessi_spot_at(const tess_crowd_t *crowd, tess_coord_t tile);

/* Gives NULL if the spot is free. Not under the free resolver. */
static inline tessi_agent_t *tessi_holder(const tess_crowd_t *crowd, const tessi_spot_t *spot) {
  return spot->holder ? &crowd->agents.items[spot->holder - 1] : NULL;
}

/* Whether a node has at most two exits, so that nobody can pass there. */
static inline bool tessi_is_narrow(const tess_nav_t *nav, tessi_node_t node) {
  uint32_t exits = tessi_nav_exits(nav, node);
  exits &= exits - 1;
  return (exits & (exits - 1)) == 0;
}

/* The tiles that an agent covers when it is on `tile`. */
static inline tess_box_t tessi_cover(const tess_crowd_t *crowd, const tessi_agent_t *agent,
                                     tess_coord_t tile) {
  return (tess_box_t){tile, tessi_coord_add(tile, tessi_nav_of(crowd, agent)->spread)};
}

/* The tiles of a footprint are counted by their offsets, with a byte for each axis. */
enum { TESSI_COVER_Y = 1 << 8, TESSI_COVER_Z = 1 << 16, TESSI_COVER_END = 1 << 24 };

static inline uint32_t tessi_cover_next(tess_coord_t spread, uint32_t at) {
  if (at % TESSI_COVER_Y < (uint32_t)spread.x) return at + 1;
  if (at % TESSI_COVER_Z / TESSI_COVER_Y < (uint32_t)spread.y)
    return (at | (TESSI_COVER_Y - 1)) + 1;
  return at / TESSI_COVER_Z < (uint32_t)spread.z ? (at | (TESSI_COVER_Z - 1)) + 1 : TESSI_COVER_END;
}

tessi_spot_t *tessi_covered_spot(const tess_crowd_t *crowd, tessi_node_t node, uint32_t at);

/* Visits the spots that an agent covers when it is on `node`. All of them must be resident. */
#define TESSI_FOR_COVER(spot, crowd, agent, node)                                                  \
  for (uint32_t covered = 0;                                                                       \
       covered != TESSI_COVER_END &&                                                               \
       ((spot) = covered ? tessi_covered_spot(crowd, node, covered) : tessi_spot(crowd, node));    \
       covered = (agent)->flags & TESSI_WIDE                                                       \
                     ? tessi_cover_next(tessi_nav_of(crowd, agent)->spread, covered)               \
                     : TESSI_COVER_END)

/* The marks on any of those spots. */
static inline uint32_t tessi_marks_under(const tess_crowd_t *crowd, const tessi_agent_t *agent,
                                         tessi_node_t node) {
  uint32_t marks = 0;
  const tessi_spot_t *spot;
  TESSI_FOR_COVER(spot, crowd, agent, node) marks |= spot->marks;
  return marks;
}

/* The first other agent on those spots, or NULL. */
tessi_agent_t *tessi_other_under(const tess_crowd_t *crowd, const tessi_agent_t *agent,
                                 tessi_node_t node);

/* Whether any of them is the home of a resting agent. */
static inline bool tessi_is_taken(const tess_crowd_t *crowd, const tessi_agent_t *agent,
                                  tessi_node_t node) {
  const tessi_spot_t *spot;
  TESSI_FOR_COVER(spot, crowd, agent, node) {
    if (spot->homes) return true;
  }
  return false;
}

/* Takes an agent off its spots, or puts it on them. When several move at once, each may be lifted
 * and set down in turn: it leaves a spot alone that another has been set on. With `plain`, the
 * agent is known to cover one tile, and to collide. */
TESSI_INLINE void tessi_board_lift(tess_crowd_t *crowd, const tessi_agent_t *agent, bool plain) {
  const uint32_t self = tessi_row_of(crowd, agent) + 1;
  const bool collides = plain || tessi_crowd_collides(crowd);
  tessi_spot_t *spot;
  TESSI_FOR_COVER(spot, crowd, agent, agent->node) {
    spot->holder = !collides ? spot->holder - 1 : spot->holder * (spot->holder != self);
    if (plain) break;
  }
}

TESSI_INLINE void tessi_board_set_down(tess_crowd_t *crowd, const tessi_agent_t *agent,
                                       bool plain) {
  const uint32_t self = tessi_row_of(crowd, agent) + 1;
  const bool collides = plain || tessi_crowd_collides(crowd);
  tessi_spot_t *spot;
  TESSI_FOR_COVER(spot, crowd, agent, agent->node) {
    spot->holder = collides ? self : spot->holder + 1;
    if (plain) break;
  }
}

/* Adds 1 or -1 to the homes at the end of an agent's route, within a box. */
void tessi_board_count_home(tess_crowd_t *crowd, const tessi_agent_t *agent, int change,
                            tess_box_t within);

/* The same for its pin. One may be added before another on its spots is taken away. */
void tessi_board_count_pin(tess_crowd_t *crowd, const tessi_agent_t *agent, int change);

/* Puts on or takes off all that shows of an agent, but for its traffic. */
TESSI_INLINE void tessi_board_count_agent(tess_crowd_t *crowd, const tessi_agent_t *agent,
                                          int change) {
  if (change > 0)
    tessi_board_set_down(crowd, agent, false);
  else
    tessi_board_lift(crowd, agent, false);
  if (tessi_agent_has(agent, TESS_AGENT_PINNED)) tessi_board_count_pin(crowd, agent, change);
  if (tessi_agent_has(agent, TESSI_RESTING))
    tessi_board_count_home(crowd, agent, change, crowd->world->shape.bounds);
}

/* What a sign on the spots under `node` says to this agent: reserved, gate closed or OK. */
tess_move_status_t tessi_signs_check(const tess_crowd_t *crowd, const tessi_agent_t *agent,
                                     tessi_node_t node, uint64_t *reserved_for);

/* In any mode, as one section. */
tess_status_t tessi_signs_transfer(tess_crowd_t *crowd, tess_state_t *state);

/* Ends the reservations under an agent, or all that were made for it. */
void tessi_signs_enter(tess_crowd_t *crowd, const tessi_agent_t *agent);
void tessi_signs_forget(tess_crowd_t *crowd, const tessi_agent_t *agent);

#endif
