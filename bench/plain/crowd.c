/* Agents choose in the order of their goals' age. One that wants a tile where another stands has
 * that one choose first, and takes its next best tile if the other cannot get away. */
#include "common/mix.h"
#include "common/program.h"
#include "plain.h"

#include <stdlib.h>

enum { CHOICES = 5 /* four sides, or to stay */ };

typedef struct {
  int32_t tile, next; /* `next` is PLAIN_NO_TILE until it has chosen */
  plain_distance_t *distances;
} agent_t;

struct plain_crowd_t {
  const plain_grid_t *grid;
  uint32_t count;
  agent_t *agents;
  uint32_t *order;
  agent_t **standing; /* by tile */
  bool *claimed;      /* by tile, for after this tick */
  int32_t *queue;
  uint64_t dice;
};

plain_crowd_t *plain_crowd_create(const plain_grid_t *grid, const tess_coord_t *starts,
                                  uint32_t count) {
  plain_crowd_t *crowd = TOOL_NEW(plain_crowd_t, 1);
  *crowd = (plain_crowd_t){grid,
                           count,
                           TOOL_NEW(agent_t, count),
                           TOOL_NEW(uint32_t, count),
                           TOOL_NEW(agent_t *, grid->count),
                           TOOL_NEW(bool, grid->count),
                           TOOL_NEW(int32_t, grid->count)};
  for (uint32_t i = 0; i < count; i++) {
    crowd->agents[i] = (agent_t){plain_index(grid, starts[i]), PLAIN_NO_TILE,
                                 TOOL_NEW(plain_distance_t, grid->count)};
    crowd->standing[crowd->agents[i].tile] = &crowd->agents[i];
    crowd->order[i] = i;
  }
  return crowd;
}

void plain_crowd_destroy(plain_crowd_t *crowd) {
  for (uint32_t i = 0; i < crowd->count; i++) free(crowd->agents[i].distances);
  void *const arrays[] = {crowd->agents,  crowd->order, crowd->standing,
                          crowd->claimed, crowd->queue, crowd};
  for (size_t i = 0; i < TOOL_COUNT(arrays); i++) free(arrays[i]);
}

void plain_crowd_set_goal(plain_crowd_t *crowd, uint32_t agent, tess_coord_t goal) {
  plain_flood(crowd->grid, plain_index(crowd->grid, goal), PLAIN_NO_TILE,
              crowd->agents[agent].distances, crowd->queue);
}

tess_coord_t plain_crowd_tile(const plain_crowd_t *crowd, uint32_t agent) {
  return plain_tile(crowd->grid, crowd->agents[agent].tile);
}

/* Lists an agent's open choices, nearest to its goal first and with ties at random. */
static size_t rank_choices(plain_crowd_t *crowd, const agent_t *agent, int32_t tiles[CHOICES]) {
  const int32_t steps[CHOICES] = {0, 1, -1, crowd->grid->row, -crowd->grid->row};
  uint32_t keys[CHOICES];
  uint64_t luck = tool_mix(crowd->dice++);
  size_t count = 0;
  for (size_t i = 0; i < CHOICES; i++, luck >>= 8) {
    const int32_t tile = agent->tile + steps[i];
    if (!crowd->grid->costs[tile]) continue;
    const uint32_t key = (uint32_t)agent->distances[tile] << 8 | (uint8_t)luck;
    size_t at = count++;
    for (; at > 0 && keys[at - 1] > key; at--) {
      keys[at] = keys[at - 1];
      tiles[at] = tiles[at - 1];
    }
    keys[at] = key;
    tiles[at] = tile;
  }
  return count;
}

/* Gives false if the agent has to stay on a tile that its pusher wanted. */
/* NOLINTNEXTLINE(misc-no-recursion): it is as deep as a chain of pushes is long */
static bool choose(plain_crowd_t *crowd, agent_t *agent) {
  int32_t tiles[CHOICES];
  const size_t count = rank_choices(crowd, agent, tiles);
  for (size_t i = 0; i < count; i++) {
    agent_t *other = crowd->standing[tiles[i]];
    const bool would_swap = other && other != agent && other->next == agent->tile;
    if (crowd->claimed[tiles[i]] || would_swap) continue;
    agent->next = tiles[i];
    crowd->claimed[tiles[i]] = true;
    if (!other || other->next != PLAIN_NO_TILE || choose(crowd, other)) return true;
  }
  agent->next = agent->tile;
  return false;
}

uint32_t plain_crowd_tick(plain_crowd_t *crowd, uint32_t *arrived) {
  for (uint32_t i = 0; i < crowd->count; i++) {
    agent_t *agent = &crowd->agents[crowd->order[i]];
    if (agent->next == PLAIN_NO_TILE) choose(crowd, agent);
  }
  for (uint32_t i = 0; i < crowd->count; i++) crowd->standing[crowd->agents[i].tile] = NULL;

  /* Those that arrive go to the back of the order. */
  uint32_t walking = 0, arrivals = 0;
  for (uint32_t i = 0; i < crowd->count; i++) {
    const uint32_t id = crowd->order[i];
    agent_t *agent = &crowd->agents[id];
    agent->tile = agent->next;
    agent->next = PLAIN_NO_TILE;
    crowd->standing[agent->tile] = agent;
    crowd->claimed[agent->tile] = false;
    if (agent->distances[agent->tile] == 0)
      arrived[arrivals++] = id;
    else
      crowd->order[walking++] = id;
  }
  for (uint32_t i = 0; i < arrivals; i++) crowd->order[walking + i] = arrived[i];
  return arrivals;
}
