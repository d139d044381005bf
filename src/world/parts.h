/* How other rooms attach their state to a world. */
#ifndef TESSI_WORLD_PARTS_H
#define TESSI_WORLD_PARTS_H

#include "world/world.h"

/* Attaches a part, which the world will hash and destroy. A part with no name is called
 * `default_name`, followed by a number if that is taken; the library's start with "tess.". */
tess_status_t tessi_part_attach(tessi_call_t call, tess_world_t *world, tess_part_desc_t desc,
                                const char *default_name, tess_part_t *part);

/* Forgets a part without calling its `destroy`. Its id is not used again. */
void tessi_part_detach(tess_world_t *world, tess_part_t part);

/* Gives NULL if the id is not that of one of the world's parts. */
const tess_part_desc_t *tessi_part(const tess_world_t *world, tess_part_t part);

/* Whether any part stands on a tile. */
bool tessi_world_is_occupied(const tess_world_t *world, tess_coord_t tile);

/* Destroys every part, newest first. */
void tessi_parts_destroy(tess_world_t *world);

#endif
