/* A crowd's state, packed with nothing in it that depends on where things lie in memory. It is made
 * when a hash or a snapshot needs it, and a load unpacks it again. */
#ifndef TESSI_CROWD_STATE_H
#define TESSI_CROWD_STATE_H

#include "crowd/plan.h"
#include "world/state.h"

/* The options that are numbers start the descriptor. */
enum { TESSI_OPTION_BYTES = offsetof(tess_crowd_desc_t, plan_work) + sizeof(uint64_t) };

typedef struct {
  uint8_t options[TESSI_OPTION_BYTES];
  uint64_t ticks, typical_search;
  tessi_long_search_t long_search;
  uint32_t spare_rows, walkers, lines[TESSI_LINE_COUNT]; /* how many of `rows` each has */
  uint8_t tick_begun, pins_changed, pins_lifted, unused;
} tessi_packed_totals_t;

typedef struct {
  tess_coord_t tile;
  uint32_t kind, range, metric, tile_count;
  uint32_t class_index, reach;
} tessi_packed_goal_t;

enum { TESSI_PACKED_SECTIONS = 9 };

struct tessi_packed_t {
  TESSI_VEC(tessi_agent_t) agents;
  TESSI_VEC(tessi_record_t) records; /* their goals count from 1 in `goals` */
  tessi_packed_totals_t totals;
  tessi_u8_vec_t routes;
  TESSI_VEC(tessi_packed_goal_t) goals; /* in the order of their first users */
  tessi_coord_vec_t goal_tiles;
  tessi_u32_vec_t rows;
  TESSI_VEC(tessi_sign_t) signs; /* by tile */
  TESSI_VEC(tess_agent_event_t) events;
  tessi_stamp_t stamps[TESSI_PACKED_SECTIONS];

  /* From a load until it has been unpacked: which of the known classes each saved one is. */
  uint32_t class_count;
  tess_nav_t *classes[TESS_MAX_CROWD_CLASSES];
  bool half_unpacked;

  tessi_u32_vec_t goal_numbers; /* scratch */
  tessi_pair_vec_t sign_order;
};

tess_state_fn tessi_crowd_transfer, tessi_crowd_settle;
void tessi_packed_free(tessi_env_t *env, tessi_packed_t *packed);

#endif
