/* Hashing a crowd's agents, with their routes and goals. */
#include "crowd/state.h"

#include "base/hash.h"

#include <string.h>

enum { LOOK_AHEAD = 24 };

/* An agent, with hashes instead of the places of its goal and route. */
typedef struct {
  uint8_t agent[TESSI_AGENT_BYTES], record[offsetof(tessi_record_t, goal)];
  uint64_t goal, route;
} row_t;

static uint64_t hash_row(const tess_crowd_t *crowd, uint32_t row) {
  const tessi_agent_t *agent = &crowd->agents.items[row];
  const tessi_record_t *record = &crowd->records.items[row];
  row_t plain = {.goal = record->goal ? tessi_goal_of(crowd, agent)->hash : 0,
                 .route = tessi_route_hash(crowd, agent)};
  memcpy(plain.agent, agent, sizeof plain.agent);
  memcpy(plain.record, record, sizeof plain.record);
  return tessi_hash_bytes(row, &plain, sizeof plain);
}

uint64_t tessi_crowd_hash_agents(tess_crowd_t *crowd) {
  const uint32_t count = crowd->agents.count;
  uint64_t sum = 0;
  for (uint32_t row = 0; row < count; row++) {
    tessi_stamp_t *stamp = &crowd->row_stamps.items[row];
    tessi_stamp_seal(crowd->world, stamp);
    if (stamp->hash == 0) {
      const tessi_agent_t *ahead = &crowd->agents.items[TESSI_MIN(row + LOOK_AHEAD, count - 1)];
      if (ahead->length > 0) TESSI_PREFETCH(tessi_route_code(crowd, ahead, 0));
      stamp->hash = hash_row(crowd, row);
    }
    sum += stamp->hash;
  }
  for (uint32_t place = 0; place < crowd->goals.fields.count; place++) {
    const tessi_shared_goal_t *goal =
        &crowd->goals.table.items[crowd->goals.fields.items[place].goal];
    sum += tessi_hash_word(goal->hash, (uint64_t)goal->reach << 32 | goal->class_index);
  }
  return sum;
}
