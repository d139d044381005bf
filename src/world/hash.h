/* The hashes of fields and chunks. Each is a sum over pages, so that a change to one page
 * replaces one term. */
#ifndef TESSI_WORLD_HASH_H
#define TESSI_WORLD_HASH_H

#include "world/layer.h"

/* Hash callbacks for parts: a field's values, and everything else about the world's chunks. */
uint64_t tessi_hash_field(void *layer);
uint64_t tessi_hash_chunks(void *world);

/* A page is about to go. */
void tessi_hash_drop_page(tessi_layer_t *layer, tessi_slot_t slot);

#endif
