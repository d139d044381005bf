/* Hashing a crowd's agents, with their routes and goals. */
#include "crowd/state.h"

#include "base/hash.h"

#include <string.h>

enum { BATCH = 64, LOOK_AHEAD = 16 };

/* An agent, with hashes instead of the places of its goal and route. */
typedef struct {
  uint8_t agent[TESSI_AGENT_BYTES], record[offsetof(tessi_record_t, goal)];
  uint64_t goal, route;
} row_t;

static void gather(const tess_crowd_t *crowd, uint32_t row, row_t *out) {
  const tessi_agent_t *agent = &crowd->agents.items[row];
  const tessi_record_t *record = &crowd->records.items[row];
  memcpy(out->agent, agent, sizeof out->agent);
  memcpy(out->record, record, sizeof out->record);
  const tessi_shared_goal_t *goal = record->goal ? tessi_goal_of(crowd, agent) : NULL;
  out->goal = goal ? goal->hash + goal->reach : 0;
  out->route = tessi_route_hash(crowd, agent);
}

uint64_t tessi_crowd_hash_agents(const tess_crowd_t *crowd) {
  const uint32_t count = crowd->agents.count;
  uint64_t hash = count;
  row_t batch[BATCH];
  for (uint32_t row = 0; row < count; row++) {
    const tessi_agent_t *ahead = &crowd->agents.items[TESSI_MIN(row + LOOK_AHEAD, count - 1)];
    if (ahead->length > 0) TESSI_PREFETCH(tessi_route_code(crowd, ahead, 0));
    gather(crowd, row, &batch[row % BATCH]);
    if (row % BATCH == BATCH - 1 || row == count - 1)
      hash = tessi_hash_bytes(hash, batch, (row % BATCH + 1) * sizeof *batch);
  }
  return hash;
}
