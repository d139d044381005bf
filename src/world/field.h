/* Making and freeing layers and their pages. */
#ifndef TESSI_WORLD_FIELD_H
#define TESSI_WORLD_FIELD_H

#include "world/layer.h"

/* Adds the layer of marks, which must be the first. */
tess_status_t tessi_marks_create(tess_world_t *world);

tess_status_t tessi_layer_reserve(tessi_layer_t *layer, uint32_t slots);
void tessi_layer_free(tessi_layer_t *layer);

/* Gives a slot a page of default values, and takes it away. */
tess_status_t tessi_page_create(tessi_layer_t *layer, tessi_slot_t slot);
void tessi_page_free(tessi_layer_t *layer, tessi_slot_t slot);

/* The bytes of tile values in one chunk, over all fields. */
uint64_t tessi_world_chunk_bytes(const tess_world_t *world);

#endif
