/* What a crowd knows of one agent. Both halves are found by the agent's row.
 *
 * The plain members are what a player can see. Each layer has a struct of its own in both. */
#ifndef TESSI_CROWD_CORE_AGENT_H
#define TESSI_CROWD_CORE_AGENT_H

#include "crowd/orders/members.h"
#include "crowd/recovery/members.h"
#include "crowd/route/members.h"
#include "crowd/step/members.h"

#include <tess/crowd.h>

/* The lowest flags are the public ones. Bits 14 to 23 are the route layer's, and the rest belong to
 * the step and recovery layers. */
enum {
  TESSI_PUBLIC_FLAGS = (1 << 6) - 1,
  TESSI_NEAR = 1 << 6,   /* if there is no way to its goal, it goes as near as it can */
  TESSI_WORKER = 1 << 7, /* it works whenever it rests */
  TESSI_OWNS_ID = 1 << 8,
  TESSI_RESTING = 1 << 9,   /* on the map with no goal, so it has a home */
  TESSI_WIDE = 1 << 10,     /* it covers several tiles */
  TESSI_EXACT = 1 << 11,    /* its order was TESS_ORDER_EXACT */
  TESSI_SETTLING = 1 << 12, /* its goal is taken, and it has chosen a home to go to instead */
  TESSI_HAS_HOME = TESSI_RESTING | TESSI_SETTLING,
  TESSI_CORE_FLAGS = (1 << 13) - 1
};

enum { TESSI_TEAMS = 32 };

/* A code that no step has. */
enum { TESSI_STAY = TESSI_FIRST_LINK - 1 };

/* What every tick reads of an agent that walks. */
typedef struct {
  uint64_t id; /* 0 in a spare row */
  tess_coord_t tile;
  uint32_t flags; /* written only by tessi_agent_set and tessi_agent_clear */
  tessi_node_t node;
  uint32_t active_at;   /* 1 + where it is among the active agents, or 0 */
  int32_t credit;       /* left to spend in this tick; below 0, what its last step still costs */
  uint32_t speed;       /* at which it walks now, or 0 */
  uint32_t last_charge; /* what its last step cost, as speeds count it */
  uint16_t blocked_ticks;
  uint8_t state;
  uint8_t class_index;
  uint8_t team;
  uint8_t last_code; /* of its last step */
  uint8_t last_move; /* why its next step was refused */
  uint8_t queues;    /* a bit for each that it stands in */
  tessi_agent_routing_t route;
  tessi_agent_stepping_t step;
} tessi_agent_t;

/* The rest. */
typedef struct {
  uint64_t user;
  uint64_t target; /* of its present or last order */
  uint64_t ordered_at;
  uint32_t older, newer; /* 1 + the rows whose outstanding goals are next in age, or 0 */
  tess_coord_t home;     /* where it belongs, while it rests or settles */
  tess_coord_t link_end; /* where it came from, if its last step was a link */
  uint32_t own_speed;    /* while a group sets its pace: 1 + the speed that the host gave; or 0 */
  uint32_t goal;         /* 1 + the index of its present or last goal, or 0 */
  int8_t leans[2][3];    /* on the tile that it came from and on its own: see route/lean.h */
  uint8_t last_search;
  uint8_t priority;     /* of its order; higher ones are served first */
  uint8_t is_stopover;  /* its order goes on after its goal, so reaching that is no news */
  uint8_t tells_choice; /* its arrival names the tile of the goal that it chose */
  uint8_t holds;        /* it is pinned whenever it has no order under way */
  uint8_t is_still;     /* it is pinned in any case */
  tessi_record_orders_t orders;
  tessi_record_routing_t route;
  tessi_record_stepping_t step;
  tessi_record_recovery_t recovery;
} tessi_record_t;

static inline bool tessi_is_wide(const tess_nav_t *nav) {
  return !tessi_coord_equal(tessi_nav_spread(nav), (tess_coord_t){0});
}

static inline bool tessi_agent_has(const tessi_agent_t *agent, uint32_t flags) {
  return (agent->flags & flags) != 0;
}

static inline bool tessi_agent_is_routed(const tessi_agent_t *agent) {
  return agent->state == TESS_AGENT_MOVING || agent->state == TESS_AGENT_BLOCKED;
}

static inline bool tessi_agent_is_placed(const tessi_agent_t *agent) {
  return agent->id && agent->state != TESS_AGENT_PARKED;
}

/* It has a goal, and waits for a route to it to open. */
static inline bool tessi_agent_is_asleep(const tessi_agent_t *agent) {
  return agent->flags & TESS_AGENT_HAS_GOAL &&
         (agent->state == TESS_AGENT_STRANDED || agent->state == TESS_AGENT_CROWD_BLOCKED);
}

#endif
