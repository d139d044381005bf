/* Making and freeing layers and their pages. */
#ifndef TESSI_WORLD_FIELD_H
#define TESSI_WORLD_FIELD_H

#include "world/layer.h"

/* Adds the layer of marks, which must be the first. */
tess_status_t tessi_marks_create(tess_world_t *world);

tess_status_t tessi_layer_reserve(tessi_layer_t *layer, uint32_t slots);
void tessi_layer_free(tessi_layer_t *layer);

/* Gives a slot a page of default values in every layer, or in none, and takes them away. */
tess_status_t tessi_pages_create(tess_world_t *world, tessi_slot_t slot);
void tessi_pages_free(tess_world_t *world, tessi_slot_t slot);

/* How many chunks the byte budget lets be resident. */
uint32_t tessi_world_chunk_room(const tess_world_t *world);

/* The bytes of tile values in one chunk, over all fields. */
uint64_t tessi_world_chunk_bytes(const tess_world_t *world);

#endif
