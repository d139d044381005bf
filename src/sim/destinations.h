/* Where pawns may be sent: the tiles of the entities that match a query. */
#ifndef TESSI_SIM_DESTINATIONS_H
#define TESSI_SIM_DESTINATIONS_H

#include "entity/query.h"

/* Only the query lasts from tick to tick. The rest is listed when the first pawn needs it. */
typedef struct {
  const tess_query_t *query;
  bool listed;
  TESSI_VEC(tess_entity_t) entities;
  TESSI_VEC(tess_coord_t) tiles;
} tessi_destination_t;

/* Fills `tiles`, unless they are listed. Entities with no position in the world are left out. */
tess_status_t tessi_destination_list(tessi_call_t call, tessi_destination_t *destination);

void tessi_destination_free(tessi_env_t *env, tessi_destination_t *destination);

#endif
