/* The checks that come before a caller's tiles are read or written. */
#ifndef TESSI_WORLD_TILES_H
#define TESSI_WORLD_TILES_H

#include "world/layer.h"

/* Checks the arguments of tess_tile_set. */
tess_status_t tessi_check_tile_set(tessi_call_t call, const tess_world_t *world, tess_field_t field,
                                   tess_coord_t tile, int64_t value, tessi_layer_t **layer);

/* Checks the arguments of tess_tiles_read or tess_tiles_write. */
tess_status_t tessi_check_tile_list(tessi_call_t call, const tessi_layer_t *layer,
                                    const tess_coord_t *tiles, uint32_t count, const void *values,
                                    size_t bytes);

/* Those calls, once the field is known and may be used. */
tess_status_t tessi_tiles_read(tessi_call_t call, const tessi_layer_t *layer,
                               const tess_coord_t *tiles, uint32_t count, void *values,
                               size_t bytes);
tess_status_t tessi_tiles_write(tessi_call_t call, tessi_layer_t *layer, const tess_coord_t *tiles,
                                uint32_t count, const void *values, size_t bytes);

#endif
