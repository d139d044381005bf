/* Where tiles are: a world's bounds, and how they are cut into chunks. */
#ifndef TESSI_WORLD_SHAPE_H
#define TESSI_WORLD_SHAPE_H

#include "base/box.h"
#include "base/call.h"

#include <tess/world.h>

typedef struct {
  tess_box_t bounds;
  tess_lattice_t lattice;
  tess_coord_t shift;         /* log2 of a chunk's extent */
  tess_coord_t chunks;        /* how many there are along each axis */
  tess_coord_t mask;          /* a chunk's extent, less one */
  int32_t stride_y, stride_z; /* among a chunk's values */
  uint32_t chunk_tiles;
  uint64_t chunk_count;
} tessi_shape_t;

tess_status_t tessi_shape_init(tessi_call_t call, tessi_shape_t *shape,
                               const tess_world_desc_t *desc);

static inline tess_coord_t tessi_shape_chunk_extent(const tessi_shape_t *shape) {
  return (tess_coord_t){1 << shape->shift.x, 1 << shape->shift.y, 1 << shape->shift.z};
}

/* Then tiles that follow each other in y do so in a page too, and in any array of a box. */
static inline bool tessi_shape_rows_run_along_y(const tessi_shape_t *shape) {
  return shape->shift.x == 0 && shape->chunks.x == 1;
}

/* Where in the grid of chunks a tile is. Here and below, tiles must be inside the world. */
static inline tess_coord_t tessi_shape_cell(const tessi_shape_t *shape, tess_coord_t tile) {
  const tess_coord_t at = tessi_coord_sub(tile, shape->bounds.min);
  return (tess_coord_t){at.x >> shape->shift.x, at.y >> shape->shift.y, at.z >> shape->shift.z};
}

static inline tess_chunk_t tessi_shape_chunk_in_cell(const tessi_shape_t *shape,
                                                     tess_coord_t cell) {
  const uint64_t row = (uint64_t)cell.z * (uint64_t)shape->chunks.y + (uint64_t)cell.y;
  return (tess_chunk_t){1 + row * (uint64_t)shape->chunks.x + (uint64_t)cell.x};
}

static inline tess_chunk_t tessi_shape_chunk(const tessi_shape_t *shape, tess_coord_t tile) {
  return tessi_shape_chunk_in_cell(shape, tessi_shape_cell(shape, tile));
}

/* Where a tile is among its chunk's values. */
static inline uint32_t tessi_shape_index(const tessi_shape_t *shape, tess_coord_t tile) {
  const tess_coord_t at = tessi_coord_sub(tile, shape->bounds.min);
  return (uint32_t)((at.x & shape->mask.x) + (at.y & shape->mask.y) * shape->stride_y +
                    (at.z & shape->mask.z) * shape->stride_z);
}

/* A nonzero number for a tile, to key a map or feed a hash. It rises along x, then y, then z. */
static inline uint64_t tessi_shape_tile_key(const tessi_shape_t *shape, tess_coord_t tile) {
  const tess_coord_t at = tessi_coord_sub(tile, shape->bounds.min);
  const tess_coord_t extent = tessi_box_extent(shape->bounds);
  const uint64_t row = (uint64_t)at.z * (uint64_t)extent.y + (uint64_t)at.y;
  return 1 + row * (uint64_t)extent.x + (uint64_t)at.x;
}

/* A chunk's tiles that are inside the world. */
tess_box_t tessi_shape_chunk_box(const tessi_shape_t *shape, tess_chunk_t chunk);

/* How many chunks a box touches. It must be inside the world, or empty. */
uint64_t tessi_shape_count_chunks(const tessi_shape_t *shape, tess_box_t box);

/* A box, cut along chunk borders and clipped to the world, in key order:
 * `for (tessi_pieces_t piece = tessi_pieces(shape, box); tessi_pieces_next(&piece);)`. */
typedef struct {
  tess_chunk_t chunk;
  tess_box_t box;
  const tessi_shape_t *shape;
  tess_box_t whole;
  tess_coord_t next;
} tessi_pieces_t;

tessi_pieces_t tessi_pieces(const tessi_shape_t *shape, tess_box_t box);
bool tessi_pieces_next(tessi_pieces_t *pieces);

tess_status_t tessi_shape_check_tile(tessi_call_t call, const tessi_shape_t *shape,
                                     tess_coord_t tile);
tess_status_t tessi_shape_check_chunk(tessi_call_t call, const tessi_shape_t *shape,
                                      tess_chunk_t chunk);

/* Refuses a box whose corners are the wrong way round. */
tess_status_t tessi_check_box(tessi_call_t call, tess_box_t box);

#endif
