/* The hashes of fields and chunks. Each is a sum over pages, so that a change to one page
 * replaces one term. */
#ifndef TESSI_WORLD_HASH_H
#define TESSI_WORLD_HASH_H

#include "world/layer.h"

/* Hash callbacks for parts: a field's values, and everything else about the world's chunks. */
uint64_t tessi_hash_field(void *layer);
uint64_t tessi_hash_chunks(void *world);

/* A page has appeared or changed: its hash, and every snapshot's copy, is out of date. */
static inline void tessi_hash_note_page(tessi_layer_t *layer, tessi_slot_t slot) {
  tessi_touch(&layer->pages.items[slot].stamp);
  if (!layer->unhashed.by_slot.items[slot].kinds)
    tessi_watch_note(&layer->unhashed, slot, &TESSI_EMPTY_BOX, 0, TESS_CHANGE_TILES);
}

/* A page is about to go. */
void tessi_hash_drop_page(tessi_layer_t *layer, tessi_slot_t slot);

#endif
