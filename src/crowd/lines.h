/* The queues of agents, and the list of walkers. None of these calls can fail. */
#ifndef TESSI_CROWD_LINES_H
#define TESSI_CROWD_LINES_H

#include "crowd/crowd.h"

/* Does nothing to an agent that is in the line already. */
void tessi_line_join(tess_crowd_t *crowd, tessi_line_id_t id, tessi_agent_t *agent);

static inline uint32_t tessi_line_length(const tess_crowd_t *crowd, tessi_line_id_t id) {
  return crowd->lines[id].rows.count - crowd->lines[id].front;
}

static inline tessi_agent_t *tessi_line_at(const tess_crowd_t *crowd, tessi_line_id_t id,
                                           uint32_t index) {
  const tessi_line_t *line = &crowd->lines[id];
  return &crowd->agents.items[line->rows.items[line->front + index]];
}

/* Gives NULL if the line is empty. */
tessi_agent_t *tessi_line_pop(tess_crowd_t *crowd, tessi_line_id_t id);

static inline void tessi_add_chore(tess_crowd_t *crowd, tessi_agent_t *agent, uint32_t chore) {
  agent->flags |= chore;
  tessi_line_join(crowd, TESSI_LINE_CHORES, agent);
}

/* Each does nothing if it is so already. Joining may close the gaps, unless a round is on. */
void tessi_walkers_join(tess_crowd_t *crowd, tessi_agent_t *agent);
void tessi_walkers_leave(tess_crowd_t *crowd, tessi_agent_t *agent);

/* Makes every list a plain array, with no gaps and its front at 0, and touches the walkers. */
void tessi_lines_tidy(tess_crowd_t *crowd);

/* Visits the walkers in order, and those that join meanwhile. */
#define TESSI_FOR_WALKERS(agent, crowd)                                                            \
  for (uint32_t place = 0; place < (crowd)->walkers.count; place++)                                \
    if ((crowd)->walkers.items[place] != TESSI_ABSENT &&                                           \
        ((agent) = &(crowd)->agents.items[(crowd)->walkers.items[place]], true))

#endif
