/* What a crowd knows of one agent. Both halves are found by the agent's row. */
#ifndef TESSI_CROWD_AGENT_H
#define TESSI_CROWD_AGENT_H

#include "nav/steps.h"

#include <tess/crowd.h>

/* The queues that an agent can stand in, at most once each. */
typedef enum {
  TESSI_LINE_SEARCH,
  TESSI_LINE_LONG_SEARCH,
  TESSI_LINE_REFRESH,
  TESSI_LINE_CHORES,
  TESSI_LINE_SLEEPERS,
  TESSI_LINE_COUNT
} tessi_line_id_t;

/* The lowest flags are the public ones. */
enum {
  TESSI_PUBLIC_FLAGS = (1 << 5) - 1,
  TESSI_OWNS_ID = 1 << 5,
  TESSI_RESTING = 1 << 6, /* on the map with no goal: the end of its route is its home */
  TESSI_WIDE = 1 << 7,    /* it covers several tiles */
  TESSI_PACED = 1 << 8,   /* it has a speed */
  TESSI_HAS_RESERVED = 1 << 9,

  TESSI_EXACT = 1 << 10,
  TESSI_GATHERING = 1 << 11,   /* its route leads to a place near its goal, which was taken */
  TESSI_USES_LINKS = 1 << 12,  /* its route may hold one */
  TESSI_LONG_SEARCH = 1 << 13, /* its search did not fit in a tick */
  TESSI_ROUND_PINS = 1 << 14,  /* its search is known to need the overlay of pinned agents */
  TESSI_MAY_IMPROVE = 1 << 15, /* an edit may have opened a better route */

  TESSI_CHORE_CHECK = 1 << 16, /* an edit may have broken its route */
  TESSI_CHORE_STEER = 1 << 17,
  TESSI_CHORE_GATHER = 1 << 18,
  TESSI_CHORE_SKIRT = 1 << 19,    /* steering is to go round wide agents, if it can */
  TESSI_CHORE_GIVE_WAY = 1 << 20, /* it or the one in its way is to do so */
  TESSI_CHORES = TESSI_CHORE_CHECK | TESSI_CHORE_STEER | TESSI_CHORE_GATHER | TESSI_CHORE_SKIRT |
                 TESSI_CHORE_GIVE_WAY,

  TESSI_EVICTED = 1 << 21,    /* its home is in the way, so its next tile will be its new one */
  TESSI_GIVING_WAY = 1 << 22, /* its route leads out of another's way, and not to its goal */

  TESSI_HEADSTRONG = 1 << 23, /* for a while, it backs out of nothing */
  TESSI_FRUSTRATED = 1 << 24, /* it has been stuck for so long that it evicts whom it meets */

  /* Shifted by a line's id. An agent that has no more business there is dropped at the front. */
  TESSI_IN_LINE = 1 << 25,
  TESSI_IN_ANY_LINE = ((1 << TESSI_LINE_COUNT) - 1) * TESSI_IN_LINE
};

/* A code that no step has. */
enum { TESSI_STAY = TESSI_FIRST_LINK - 1 };

/* Strain rises while an agent gets nowhere, and falls by one for each step along its route. These
 * are the levels at which it tries something else. */
enum {
  TESSI_STRAIN_PER_TICK = 2,
  TESSI_STRAIN_PUSHY = 8,      /* it pushes wide agents, and looks for another place to gather */
  TESSI_STRAIN_WEARY = 32,     /* if gathering, it stays where it is */
  TESSI_STRAIN_WARY = 48,      /* it looks out for dead ends everywhere */
  TESSI_STRAIN_RUDE = 60,      /* it no longer holds back for others */
  TESSI_STRAIN_IMPATIENT = 64, /* it gets haste by chance, which breaks up standing patterns */
  TESSI_STRAIN_HOMELESS = 250  /* if on its way home, it makes do with where it is */
};

/* After this many, an agent settles for where it is. */
enum { TESSI_MAX_SETBACKS = 8 };

/* How far an agent is in a round of moves. */
enum { TESSI_UNDECIDED, TESSI_DECIDING, TESSI_GOING, TESSI_STAYING };

/* What a round of moves reads: one cache line. */
typedef struct {
  uint64_t id; /* 0 in a spare row */
  tess_coord_t tile;
  uint32_t flags;
  uint32_t length; /* of its route */
  int32_t
      credit; /* what it may still spend in this tick; below 0, what its last step still costs */
  uint16_t blocked_ticks;
  uint8_t state;
  uint8_t class_index;
  uint8_t last_code; /* of its last step */
  uint8_t laid;      /* how many of its next steps are counted as traffic */
  uint8_t haste;     /* higher decides earlier; it drops by one a round */
  uint8_t strain;    /* rises while it gets nowhere */

  /* The rest is not state. */
  uint8_t route_grade;
  uint8_t planned; /* the code of its route's next step, when the round began */
  uint8_t stage, choice;
  uint32_t route_at;
  uint32_t place; /* 1 + where it is among the walkers, or 0 */
  tessi_node_t node;
  tessi_node_t wanted; /* where its route's next step leads, if it can try that in this round */
  tessi_node_t next;   /* where `choice` leads */
} tessi_agent_t;

/* The rest. */
typedef struct {
  uint64_t user;
  uint64_t probe_at;     /* the tick of its next recovery probe, or 0 */
  tess_coord_t end;      /* of its route */
  tess_coord_t link_end; /* where it came from, if its last step was a link */
  uint32_t speed;
  uint32_t last_charge; /* what its last step cost, as speeds count it */
  uint32_t dearness;    /* the mean cost of its route's steps, rounded up */
  uint8_t probes;       /* since it last moved */
  uint8_t last_move, last_search;
  uint8_t setbacks; /* how often it has failed to gather at this goal, or given way */
  uint32_t goal;    /* 1 + the index of its present or last goal, or 0 */

  /* The rest is not state. */
  uint32_t digested; /* how many words from the far end of its route are in `digest` */
  uint64_t digest;
  uint64_t ordered_at;
  uint32_t older, newer; /* 1 + the rows whose outstanding goals are next in age, or 0 */
} tessi_record_t;

/* How much of each half is state. */
enum {
  TESSI_AGENT_BYTES = offsetof(tessi_agent_t, route_grade),
  TESSI_RECORD_BYTES = offsetof(tessi_record_t, digested)
};

_Static_assert(sizeof(tessi_agent_t) == TESSI_CACHE_LINE && TESSI_AGENT_BYTES == 40 &&
                   TESSI_RECORD_BYTES == 60,
               "they are saved, so they may have no padding");

static inline bool tessi_is_wide(const tess_nav_t *nav) {
  return !tessi_coord_equal(nav->spread, (tess_coord_t){0});
}

static inline bool tessi_agent_has(const tessi_agent_t *agent, uint32_t flags) {
  return (agent->flags & flags) != 0;
}

static inline void tessi_agent_clear(tessi_agent_t *agent, uint32_t flags) {
  agent->flags &= ~flags;
}

static inline bool tessi_agent_is_routed(const tessi_agent_t *agent) {
  return agent->state == TESS_AGENT_MOVING || agent->state == TESS_AGENT_BLOCKED;
}

static inline bool tessi_agent_is_placed(const tessi_agent_t *agent) {
  return agent->id && agent->state != TESS_AGENT_PARKED;
}

static inline bool tessi_agent_is_at_home(const tessi_agent_t *agent) {
  return agent->flags & TESSI_RESTING && agent->length == 0;
}

/* One on its way home pushes nobody who has a goal or is at home, unless it is giving way. */
static inline bool tessi_agent_is_polite(const tessi_agent_t *agent) {
  return (agent->flags & (TESSI_RESTING | TESSI_GIVING_WAY)) == TESSI_RESTING;
}

/* It has a goal, and waits for a route to it to open. */
static inline bool tessi_agent_is_asleep(const tessi_agent_t *agent) {
  return agent->flags & TESS_AGENT_HAS_GOAL &&
         (agent->state == TESS_AGENT_STRANDED || agent->state == TESS_AGENT_CROWD_BLOCKED);
}

/* An agent that is pushed aside while it waits for a search keeps the way back, but does not take
 * it. */
static inline bool tessi_agent_walks(const tessi_agent_t *agent) {
  return agent->length > 0 && (tessi_agent_is_routed(agent) || agent->flags & TESSI_RESTING);
}

#endif
