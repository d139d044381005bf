/* The starts and endless goals of a crowd on a map: the `crowd` workload of docs/performance.md. */
#ifndef TOOL_ERRANDS_H
#define TOOL_ERRANDS_H

#include "common/map.h"

typedef struct {
  tess_coord_t *tiles; /* the map's largest connected region; agent i starts on tiles[i] */
  uint32_t tile_count;
  uint32_t agent_count;
  uint32_t *goals_taken; /* by agent */
} tool_errands_t;

/* Refuses more agents than the region has tiles. */
tool_errands_t tool_errands_create(const tool_map_t *map, uint32_t agent_count);
void tool_errands_free(tool_errands_t *errands);

/* An agent's first goal, then on each call its next. It may be the tile that the agent is on. */
tess_coord_t tool_errands_next_goal(tool_errands_t *errands, uint32_t agent);

#endif
