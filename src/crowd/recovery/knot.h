/* A knot: the area round a stuck agent, and those in it, as a small problem of its own. Its places
 * are numbered from 0, and every step between them can be taken back. */
#ifndef TESSI_CROWD_RECOVERY_KNOT_H
#define TESSI_CROWD_RECOVERY_KNOT_H

#include "crowd/core/bounded_search.h"
#include "crowd/core/crowd.h"

enum { TESSI_MAX_MEMBERS = 64, TESSI_MAX_WAYS = 12, TESSI_NOWHERE = UINT16_MAX };

/* The steps of one class out of one place. */
typedef struct {
  uint16_t to[TESSI_MAX_WAYS];
  uint16_t count;
  uint16_t diagonals; /* a bit for each of them that is one */
  uint16_t component; /* TESSI_NOWHERE if the class cannot stand there */
} tessi_ways_t;

typedef enum {
  TESSI_AIM_STOP,  /* it has to end on its target */
  TESSI_AIM_LEAVE, /* it walks out of the area from there, and so is gone */
  TESSI_AIM_NONE
} tessi_aim_t;

typedef struct {
  uint32_t row;
  uint32_t ways_at, covers_at; /* those of its class for place 0 */
  uint16_t size;               /* how many places it covers */
  uint16_t start, target;
  uint16_t aim;
} tessi_member_t;

typedef struct {
  tessi_bounded_search_t area;
  tessi_member_t members[TESSI_MAX_MEMBERS]; /* the stuck agent is the first */
  uint32_t member_count;
  TESSI_VEC(tessi_ways_t) ways;
  TESSI_VEC(uint16_t) covers;
  bool closed;          /* a larger area would be no different */
  bool lively;          /* somebody in it is still getting on */
  uint64_t fingerprint; /* of all that a search reads; never 0 */
} tessi_knot_t;

/* With `alone`, only the stuck agent has anywhere to be. The script's cells must be claimed. */
tess_status_t tessi_knot_build(tessi_knot_t *knot, const tess_crowd_t *crowd,
                               const tessi_agent_t *stuck, uint32_t most_places, bool alone);

static inline const tessi_ways_t *tessi_ways_of(const tessi_knot_t *knot,
                                                const tessi_member_t *member, uint32_t place) {
  return &knot->ways.items[member->ways_at + place];
}

/* Visits the places that a member covers when it is on `place`. */
/* NOLINTBEGIN(bugprone-macro-parentheses): the argument is a name */
#define TESSI_FOR_PLACES(covered, knot, member, place)                                             \
  for (const uint16_t *                                                                            \
           covered =                                                                               \
              &(knot)->covers.items[(member)->covers_at + (size_t)(place) * (member)->size],       \
          *covered##_end = covered + (member)->size;                                               \
       covered < covered##_end; covered++)
/* NOLINTEND(bugprone-macro-parentheses) */

#endif
