/* The route layer's part of a crowd, of an agent and of a goal. layer.c says what is state. */
#ifndef TESSI_CROWD_ROUTE_MEMBERS_H
#define TESSI_CROWD_ROUTE_MEMBERS_H

#include "crowd/core/queue.h"
#include "nav/nav.h"

/* Bits 14 to 23 of an agent's flags. */
enum {
  TESSI_USES_LINKS = 1 << 14,  /* its steps may hold one */
  TESSI_LONG_SEARCH = 1 << 15, /* its search did not fit in a tick */
  TESSI_DIVERTED = 1 << 16,    /* its route leads to a place of another layer's choosing */
  TESSI_MAY_IMPROVE = 1 << 17, /* a better route may have opened */

  TESSI_DUE_CHECK = 1 << 18, /* an edit may have broken its steps */
  TESSI_DUE_STEER = 1 << 19,
  TESSI_MAINTENANCE_DUE = TESSI_DUE_CHECK | TESSI_DUE_STEER,

  TESSI_DUE_STRETCH = 1 << 20,  /* it waits for more steps of the route that it has */
  TESSI_UNFINISHED = 1 << 21,   /* its steps do not end where it is going */
  TESSI_KEEPS_COURSE = 1 << 22, /* the search that it waits for mends its coarse route */
  TESSI_GOAL_MOVES = 1 << 23    /* so steps far ahead would be wasted */
};

/* Whom an agent's coarse route goes round. It goes down this list as it finds the way closed. */
typedef enum {
  TESSI_AVOIDS_NOBODY,
  TESSI_AVOIDS_ALL,     /* who will not make way */
  TESSI_AVOIDS_FRIENDS, /* of those; it walks up to enemies */
  TESSI_STOPS_SHORT     /* it is going as near as it can, which is up to whoever closes the way */
} tessi_avoidance_t;

typedef struct {
  uint32_t length;
  uint32_t at; /* this and the grade name the block of its steps */
  uint8_t grade;
  uint8_t laid;     /* how many of its next steps are counted as traffic */
  uint8_t setbacks; /* steps that have lengthened its way since it was last steered */
} tessi_agent_routing_t;

typedef struct {
  uint64_t digest;
  uint32_t digested;             /* how many words from the far end of its steps are in `digest` */
  tess_coord_t end, stretch_end; /* of the whole route, and of its steps */
  uint32_t dearness;             /* the mean cost of its steps, rounded up */
  uint32_t waypoints_at, waypoint_count;
  uint32_t steps_beyond;               /* its stretch, estimated */
  uint32_t deadline;                   /* of its request: the low bits of a tick */
  uint32_t closures_at, closure_count; /* see closures.h */
  uint8_t waypoints_grade, closures_grade;
  uint8_t avoidance;
} tessi_record_routing_t;

typedef struct {
  uint32_t queued; /* of its users */
  uint32_t reach;  /* the highest cost that its field holds, or 0 while it has none */
  uint32_t field;  /* where that is among the fields */
} tessi_goal_routing_t;

typedef struct {
  uint32_t goal;     /* its index */
  uint64_t key;      /* of that goal and its reach */
  uint64_t built_at; /* 1 + the serial that its class had then, or 0 */
  tessi_distances_t distances;
} tessi_goal_field_t;

/* The one search that may go on from tick to tick. */
typedef struct {
  uint32_t holder;   /* 1 + the row that it is for, or 0 */
  uint32_t restarts; /* how often its question or its map has changed */
  uint64_t question; /* a hash of all that it depends on but the map, or 0 after an edit */
  uint64_t paid;     /* the work that it has been granted since it last started */
} tessi_long_search_t;

typedef struct tessi_planner_t tessi_planner_t;
typedef struct tessi_steering_t tessi_steering_t;

typedef struct {
  tessi_queue_t searches, long_searches, refreshes, checks, steers, sleepers;
  uint32_t queued;
  uint32_t unjudged;     /* how many sleepers, from the front, an edit may have let through */
  uint32_t steps;        /* that agents have taken along their routes since the crowd planned */
  uint32_t refresh_debt; /* work that refreshes have spent ahead of their share */
  uint32_t edit_work;    /* that edits have caused since the crowd planned */
  tessi_long_search_t long_search;
  uint8_t pins_lifted, enemies_left; /* since the crowd last caught up */

  TESSI_VEC(tessi_goal_field_t) fields;
  bool has_unbuilt_fields;
  uint32_t unrepaired; /* edits since it last had its classes' portals repaired */
  tessi_planner_t *planner;
  tessi_steering_t *steering;
} tessi_routing_t;

#endif
