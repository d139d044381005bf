#include "crowd/lines.h"

#include <string.h>

static void move_up(tessi_line_t *line) {
  if (line->front == 0) return;
  line->rows.count -= line->front;
  memmove(line->rows.items, line->rows.items + line->front, line->rows.count * sizeof(uint32_t));
  line->front = 0;
}

static void close_gaps(tess_crowd_t *crowd) {
  uint32_t *rows = crowd->walkers.items, kept = 0;
  const uint32_t count = crowd->walkers.count;
  while (kept < count && rows[kept] != TESSI_ABSENT) kept++;
  for (uint32_t i = kept; i < count; i++) {
    if (rows[i] == TESSI_ABSENT) continue;
    rows[kept++] = rows[i];
    crowd->agents.items[rows[i]].place = kept;
  }
  crowd->walkers.count = kept;
}

void tessi_lines_tidy(tess_crowd_t *crowd) {
  for (uint32_t id = 0; id < TESSI_LINE_COUNT; id++) move_up(&crowd->lines[id]);
  close_gaps(crowd);
  for (uint32_t i = 0; i < crowd->walkers.count; i++)
    tessi_touch(&crowd->row_stamps.items[crowd->walkers.items[i]]);
}

void tessi_line_join(tess_crowd_t *crowd, tessi_line_id_t id, tessi_agent_t *agent) {
  if (tessi_agent_has(agent, (uint32_t)TESSI_IN_LINE << id)) return;
  agent->flags |= (uint32_t)TESSI_IN_LINE << id;
  tessi_agent_touch(crowd, agent);
  tessi_line_t *line = &crowd->lines[id];
  if (line->rows.count == line->rows.capacity) move_up(line);
  TESSI_APPEND(&line->rows, tessi_row_of(crowd, agent));
}

tessi_agent_t *tessi_line_pop(tess_crowd_t *crowd, tessi_line_id_t id) {
  if (tessi_line_length(crowd, id) == 0) return NULL;
  tessi_agent_t *agent = tessi_line_at(crowd, id, 0);
  tessi_agent_clear(agent, (uint32_t)TESSI_IN_LINE << id);
  tessi_agent_touch(crowd, agent);
  tessi_line_t *line = &crowd->lines[id];
  if (++line->front == line->rows.count) line->front = line->rows.count = 0;
  return agent;
}

void tessi_walkers_join(tess_crowd_t *crowd, tessi_agent_t *agent) {
  if (agent->place) return;
  if (crowd->walkers.count == crowd->walkers.capacity) close_gaps(crowd);
  TESSI_APPEND(&crowd->walkers, tessi_row_of(crowd, agent));
  agent->place = crowd->walkers.count;
}

void tessi_walkers_leave(tess_crowd_t *crowd, tessi_agent_t *agent) {
  if (!agent->place) return;
  crowd->walkers.items[agent->place - 1] = TESSI_ABSENT;
  tessi_agent_touch(crowd, agent);
  tessi_agent_clear(agent, TESSI_GIVING_WAY);
  agent->place = 0;
  agent->credit = 0;
  agent->haste = agent->strain = 0;
}
