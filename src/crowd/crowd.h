/* What a crowd is made of.
 *
 * An agent gets one exact route from nav (planner.c). As it walks, the next stretch of that route
 * is bent round the traffic that other agents have laid (steer.c). Each round, a resolver picks one
 * step for every walker (pibt.c, joint.c), and all of them are taken at once (move.c). */
#ifndef TESSI_CROWD_CROWD_H
#define TESSI_CROWD_CROWD_H

#include "crowd/agent.h"
#include "crowd/blocks.h"
#include "nav/distances.h"
#include "pool/pool.h"

/* A spot counts traffic in the few directions that most classes have, until one has more. */
enum { TESSI_FEW_HEADINGS = 4, TESSI_HEADINGS = 8 };

/* What is on one tile. All of it follows from the agents and the signs. */
typedef struct {
  uint32_t holder; /* 1 + a row, or 0; under the free resolver, how many stand here */
  uint8_t marks;
  uint8_t homes;    /* how many resting agents count it as theirs */
  uint16_t traffic; /* laid steps that leave it: all of them, then by direction */
  uint8_t leaving[];
} tessi_spot_t;

enum {
  TESSI_SPOT_CLAIMED = 1 << 0, /* only during a round */
  TESSI_SPOT_PINNED = 1 << 1,
  TESSI_SPOT_RESERVED = 1 << 2,
  TESSI_SPOT_GATE = 1 << 3,
  TESSI_SIGN_MARKS = TESSI_SPOT_RESERVED | TESSI_SPOT_GATE
};

/* A reservation or a closed gate. */
typedef struct {
  uint64_t reserved_for;
  tess_coord_t tile;
  uint32_t marks;
} tessi_sign_t;

/* By node. */
typedef struct {
  uint8_t *bytes;
  size_t size; /* of one */
  uint32_t count, capacity;
} tessi_spots_t;

typedef struct {
  tessi_grid_t grid;
  tessi_spots_t spots;
  tess_cursor_t *residency;
  TESSI_VEC(tessi_sign_t) signs; /* in no fixed order */
  tessi_map_t sign_by_tile;
  tessi_stamp_t signs_stamp;
  tessi_pair_vec_t sign_order; /* scratch */
  uint32_t pins, gates;        /* how many agents are pinned, and gates closed */
} tessi_board_t;

/* One goal, shared by all the agents of one class that were given it. */
typedef struct {
  tess_goal_t shape; /* with no pointer: see tessi_goal_shape */
  uint64_t hash;     /* of the shape and its tiles */
  uint32_t class_index;
  uint32_t tiles_at;
  uint32_t users, queued;
  uint32_t reach; /* the highest cost that its field holds, or 0 while it has none */
  uint32_t field; /* where that is among the fields */
} tessi_shared_goal_t;

typedef struct {
  uint32_t goal;
  uint64_t built_at; /* 1 + the serial that its class had then, or 0 */
  tessi_distances_t distances;
} tessi_goal_field_t;

typedef struct {
  TESSI_VEC(tessi_shared_goal_t) table; /* indices decide nothing */
  tessi_stamp_vec_t stamps;
  TESSI_VEC(tessi_goal_field_t) fields;
  tessi_u32_vec_t spare;
  tessi_map_t by_hash;
  bool has_unbuilt_fields;
} tessi_goals_t;

typedef struct {
  tess_nav_t *nav;
  tess_cursor_t *changes;
} tessi_class_t;

/* Rows in the order they joined. It has room for every row twice, so joining cannot fail. */
typedef struct {
  tessi_u32_vec_t rows;
  uint32_t front;
} tessi_line_t;

/* The one search that may go on from tick to tick. */
typedef struct {
  uint32_t holder;   /* 1 + the row that it is for, or 0 */
  uint32_t restarts; /* how often the world has changed under it */
  uint64_t work;     /* since it last started; 0 if it has to start again */
} tessi_long_search_t;

/* How long the agents with routes have got no further. All zero starts afresh. */
typedef struct {
  uint64_t least_left; /* the fewest steps that they have had left between them */
  uint64_t ticks;      /* since then */
} tessi_standstill_t;

typedef struct {
  tess_observer_fn *tell;
  void *context;
} tessi_observer_t;

/* What a load has found, until every part has been read and the crowd can take it in. */
typedef struct {
  tess_state_t state; /* at the crowd's first section */
  tess_nav_t *classes[TESS_MAX_CROWD_CLASSES];
  uint32_t class_count;
  bool unfinished; /* one failed halfway, so the board does not follow from the agents */
} tessi_load_t;

typedef struct tessi_planner_t tessi_planner_t;
typedef struct tessi_steering_t tessi_steering_t;

/* One agent in a chain of pushes, and the steps that it has yet to try. */
enum { TESSI_MAX_OPTIONS = 16 };
typedef struct {
  uint32_t row;
  uint32_t partner; /* 1 + the row that it backs away from, or 0 */
  uint8_t count, tried;
  bool ranked;
  tessi_code_t options[TESSI_MAX_OPTIONS];
} tessi_push_t;

struct tess_crowd_t {
  tess_world_t *world;
  tess_part_t part;
  tess_crowd_desc_t options; /* with the defaults filled in */
  uint64_t ticks;
  bool tick_begun;
  bool pins_changed, pins_lifted; /* since the long search, and the sleepers, last heard */

  TESSI_VEC(tessi_agent_t) agents;
  TESSI_VEC(tessi_record_t) records; /* only its capacity is kept */
  tessi_stamp_vec_t row_stamps;
  tessi_u32_vec_t spare_rows;
  tessi_map_t row_by_id;
  uint32_t by_state[TESS_AGENT_STATE_COUNT];
  uint32_t queued;
  uint64_t typical_search; /* a running mean of their work */

  /* The rows that a round of moves visits, oldest goal first, with TESSI_ABSENT in the gaps. */
  tessi_u32_vec_t walkers;
  tessi_line_t lines[TESSI_LINE_COUNT];
  tessi_long_search_t long_search;
  tessi_standstill_t standstill;
  tessi_blocks_t blocks;
  tessi_goals_t goals;
  tessi_board_t board;
  /* Those in use, in the order of their first agents. A restore can put some out of use: they
   * follow, up to `known_classes`. */
  TESSI_VEC(tessi_class_t) classes;
  uint32_t known_classes;
  bool has_wide_class; /* or had one; it only rules out shortcuts */
  TESSI_VEC(tess_agent_event_t) events;

  TESSI_VEC(tessi_observer_t) observers;
  tess_crowd_stats_t stats, earlier_stats;
  tess_flow_t flow;
  uint32_t oldest, newest; /* 1 + the rows of the outstanding goals, or 0 */

  tessi_stamp_t stamp; /* of all but its classes */
  tessi_load_t load;

  /* Scratch. */
  uint64_t long_search_serial; /* 1 + that of its class when its memory was last right, or 0 */
  uint64_t dice;               /* of this round */
  uint32_t probes_left;        /* in this tick */
  tessi_planner_t *planner;
  tessi_steering_t *steering;
  TESSI_VEC(tess_motion_t) motions;
  TESSI_VEC(tessi_push_t) pushes;
  tessi_u32_vec_t hasty, sorted, strays, held, goal_numbers;
};

/* The two stages, for a caller that has the right to change the crowd. */
tess_status_t tessi_crowd_plan(tessi_call_t call, tess_crowd_t *crowd);
tess_status_t tessi_crowd_move(tess_crowd_t *crowd);

/* If `*agent` is a live id that something else owns, spawns an agent under that, on the nearest
 * tile that has room; with none, it fails quietly with TESS_ERROR_STATE. Despawning it leaves the
 * id alive. If it is none, it is set to a new id. */
tess_status_t tessi_agent_spawn(tessi_call_t call, tess_crowd_t *crowd, tess_nav_t *nav,
                                tess_coord_t tile, tess_agent_t *agent);
tess_status_t tessi_agent_despawn(tessi_call_t call, tess_crowd_t *crowd, tess_agent_t agent);

/* Opens a public function that changes a crowd. */
#define TESSI_ENTER_CROWD(crowd)                                                                   \
  TESSI_ENTER(crowd, &(crowd)->world->env);                                                        \
  TESSI_TRY(tessi_world_check_writable(call, (crowd)->world));                                     \
  TESSI_TRY(tessi_crowd_begin_change(crowd))

/* Follows the world's residency. */
tess_status_t tessi_board_sync(tess_crowd_t *crowd);

/* Must have worked before any change to a crowd. */
static inline tess_status_t tessi_crowd_begin_change(tess_crowd_t *crowd) {
  tessi_touch(&crowd->stamp);
  return tessi_board_sync(crowd);
}

/* Follows the host's callbacks, which may have hashed the crowd halfway through a change. */
static inline void tessi_crowd_thaw(tess_crowd_t *crowd) {
  tessi_world_thaw(crowd->world);
  tessi_touch(&crowd->stamp);
}

static inline bool tessi_crowd_holds(const tess_crowd_t *crowd, uint64_t id) {
  return tessi_map_get(&crowd->row_by_id, id) != TESSI_ABSENT;
}

/* Finds a caller's agent: to read it, to change it, or to change it unless it is parked. */
tess_status_t tessi_crowd_find(tessi_call_t call, const tess_crowd_t *crowd, tess_agent_t id,
                               const tessi_agent_t **agent);
tess_status_t tessi_crowd_edit(tessi_call_t call, tess_crowd_t *crowd, tess_agent_t id,
                               tessi_agent_t **agent);
tess_status_t tessi_crowd_edit_placed(tessi_call_t call, tess_crowd_t *crowd, tess_agent_t id,
                                      tessi_agent_t **agent);

tess_status_t tessi_crowd_reserve_rows(tess_crowd_t *crowd, uint32_t rows);
void tessi_crowd_tell(tess_crowd_t *crowd, const tess_motion_t *motions, uint32_t count);
void tessi_crowd_add_stats(tess_crowd_stats_t *sum, const tess_crowd_stats_t *more);
void tessi_crowd_replan_all(tess_crowd_t *crowd);

/* Checks options, and fills in their defaults. */
tess_status_t tessi_crowd_complete_options(tessi_call_t call, tess_crowd_desc_t *options);

/* Finds a class among the known ones, or adds it. Using it moves it to the end of those in use. */
tess_status_t tessi_crowd_know_class(tessi_call_t call, tess_crowd_t *crowd, tess_nav_t *nav,
                                     uint32_t *index);
uint32_t tessi_crowd_use_class(tess_crowd_t *crowd, uint32_t index);

/* For when what the long search has seen so far may no longer be true. */
static inline void tessi_restart_long_search(tess_crowd_t *crowd) {
  if (crowd->long_search.work > 0) crowd->long_search.restarts++;
  crowd->long_search.work = 0;
}

/* For when the steps that are left can no longer be compared with those before. */
static inline void tessi_end_standstill(tess_crowd_t *crowd) {
  crowd->standstill = (tessi_standstill_t){0};
}

static inline uint32_t tessi_crowd_under_way(const tess_crowd_t *crowd) {
  return crowd->by_state[TESS_AGENT_PLANNING] + crowd->by_state[TESS_AGENT_MOVING] +
         crowd->by_state[TESS_AGENT_BLOCKED];
}

static inline tessi_env_t *tessi_crowd_env(const tess_crowd_t *crowd) {
  return &crowd->world->env;
}

static inline bool tessi_crowd_has(const tess_crowd_t *crowd, uint32_t flags) {
  return (crowd->options.flags & flags) != 0;
}

static inline bool tessi_crowd_collides(const tess_crowd_t *crowd) {
  return crowd->options.resolver != TESS_RESOLVER_FREE;
}

/* A planner's routes are the host's choice, so they are left as they are. */
static inline bool tessi_crowd_spreads(const tess_crowd_t *crowd) {
  return !tessi_crowd_has(crowd, TESS_CROWD_NO_SPREADING) && tessi_crowd_collides(crowd) &&
         !crowd->options.planner;
}

static inline uint32_t tessi_row_of(const tess_crowd_t *crowd, const tessi_agent_t *agent) {
  return (uint32_t)(agent - crowd->agents.items);
}

/* Must go with every change to an agent or its record, unless it is a walker: those all count as
 * changed whenever the crowd does. Joining or leaving a list touches it too. */
static inline void tessi_agent_touch(tess_crowd_t *crowd, const tessi_agent_t *agent) {
  tessi_touch(&crowd->row_stamps.items[tessi_row_of(crowd, agent)]);
}

static inline tessi_record_t *tessi_record_of(const tess_crowd_t *crowd,
                                              const tessi_agent_t *agent) {
  return &crowd->records.items[tessi_row_of(crowd, agent)];
}

static inline tess_nav_t *tessi_nav_of(const tess_crowd_t *crowd, const tessi_agent_t *agent) {
  return crowd->classes.items[agent->class_index].nav;
}

#endif
