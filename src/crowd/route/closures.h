/* The passages that an agent has found closed by obstacles on its present trip, each as a box.
 *
 * Its coarse route avoids only those who stand in these. A search goes tile by tile wherever it has
 * somebody to avoid, so knowing of all would make every such search one of the whole map. */
#ifndef TESSI_CROWD_ROUTE_CLOSURES_H
#define TESSI_CROWD_ROUTE_CLOSURES_H

#include "crowd/core/crowd.h"

/* Whether a box meets any of them. */
bool tessi_closures_meet(const tess_crowd_t *crowd, const tessi_agent_t *agent, tess_box_t box);

/* Makes them hold a tile and those round it. `*is_new` is false if they did already. */
tess_status_t tessi_closures_add(tess_crowd_t *crowd, tessi_agent_t *agent, tess_coord_t tile,
                                 bool *is_new);

/* Forgets them. */
void tessi_avoid_nobody(tess_crowd_t *crowd, tessi_agent_t *agent);

#endif
