/* The state of the world's own parts, as snapshots and archives hold it. Chunks come first and
 * return to the slots that they were saved from; each layer then has a page for every slot. */
#ifndef TESSI_WORLD_TRANSFER_H
#define TESSI_WORLD_TRANSFER_H

#include "world/layer.h"
#include "world/state.h"

#define TESSI_CHUNKS_PART "tess.chunks"

typedef struct {
  tess_box_t bounds;
  tess_coord_t chunk_extent;
  tess_lattice_t lattice;
  uint32_t flags, reserved;
} tessi_saved_shape_t;

typedef struct {
  tess_chunk_t chunk; /* none for a free slot */
  uint64_t generation, used_at, counted_version;
  uint32_t pins, active_mask;
} tessi_saved_slot_t;

/* The page's values follow it. */
typedef struct {
  uint64_t content_version, topology_version, stored_version;
} tessi_saved_page_t;

/* Neither is used for hashing: see world/hash.h. */
tess_status_t tessi_transfer_chunks(void *world, tess_state_t *state);
tess_status_t tessi_transfer_field(void *layer, tess_state_t *state);

/* The layer of marks is saved with the chunks. */
tess_status_t tessi_transfer_marks(tess_state_t *state);

#endif
