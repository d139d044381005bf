#include "world/shape.h"

enum { DENSE_TILE_BITS = 30, SPARSE_TILE_BITS = 60 };

typedef struct {
  int32_t min, max, shift, chunks;
} axis_t;

static tess_status_t cut_axis(tessi_call_t call, char name, int32_t origin, int32_t extent,
                              int32_t side, int32_t default_side, axis_t *axis) {
  TESSI_REQUIRE(call, extent >= 0, "extent.%c is negative: %d", name, (int)extent);
  if (extent == 0) extent = 1;
  if (origin < -TESS_MAX_COORD || (int64_t)origin + extent > TESS_MAX_COORD)
    return TESSI_FAIL(call, TESS_ERROR_LIMIT, "origin.%c and extent.%c reach past +-%d", name, name,
                      TESS_MAX_COORD);
  if (side == 0)
    for (side = default_side; side / 2 >= extent;) side /= 2;
  TESSI_REQUIRE(call, side > 0 && side <= TESS_MAX_CHUNK_SIDE && (side & (side - 1)) == 0,
                "chunk_extent.%c is %d, not a power of two up to %d", name, (int)side,
                TESS_MAX_CHUNK_SIDE);
  *axis = (axis_t){origin, origin + extent - 1, (int32_t)tessi_lowest_bit((uint64_t)side),
                   (extent + side - 1) / side};
  return TESS_OK;
}

static tess_status_t check_size(tessi_call_t call, const tessi_shape_t *shape, bool sparse) {
  if (shape->chunk_tiles > TESS_MAX_CHUNK_TILES)
    return TESSI_FAIL(call, TESS_ERROR_LIMIT, "chunk_extent holds %u tiles; the limit is %d",
                      shape->chunk_tiles, TESS_MAX_CHUNK_TILES);
  const tess_coord_t extent = tessi_box_extent(shape->bounds);
  const int bits = sparse ? SPARSE_TILE_BITS : DENSE_TILE_BITS;
  if ((uint64_t)extent.x * (uint64_t)extent.y > (UINT64_C(1) << bits) / (uint64_t)extent.z)
    return TESSI_FAIL(call, TESS_ERROR_LIMIT,
                      "extent " TESSI_XYZ_FORMAT " holds more than 2^%d tiles%s", TESSI_XYZ(extent),
                      bits, sparse ? "" : "; use TESS_WORLD_SPARSE");
  if (!sparse && shape->chunk_count > TESS_MAX_RESIDENT_CHUNKS)
    return TESSI_FAIL(call, TESS_ERROR_LIMIT,
                      "extent needs more than %d chunks; use a larger chunk_extent",
                      TESS_MAX_RESIDENT_CHUNKS);
  return TESS_OK;
}

tess_status_t tessi_shape_init(tessi_call_t call, tessi_shape_t *shape,
                               const tess_world_desc_t *desc) {
  TESSI_REQUIRE(call, desc->lattice <= TESS_LATTICE_HEX, "lattice %u is unknown", desc->lattice);
  const tess_coord_t origin = desc->origin, extent = desc->extent, side = desc->chunk_extent;
  const int32_t default_side = extent.x > 1 && extent.y > 1 && extent.z > 1 ? 16 : 32;
  axis_t x, y, z;
  TESSI_TRY(cut_axis(call, 'x', origin.x, extent.x, side.x, default_side, &x));
  TESSI_TRY(cut_axis(call, 'y', origin.y, extent.y, side.y, default_side, &y));
  TESSI_TRY(cut_axis(call, 'z', origin.z, extent.z, side.z, default_side, &z));
  *shape = (tessi_shape_t){
      .bounds = {{x.min, y.min, z.min}, {x.max, y.max, z.max}},
      .lattice = desc->lattice,
      .shift = {x.shift, y.shift, z.shift},
      .chunks = {x.chunks, y.chunks, z.chunks},
      .mask = {(1 << x.shift) - 1, (1 << y.shift) - 1, (1 << z.shift) - 1},
      .stride_y = 1 << x.shift,
      .stride_z = 1 << (x.shift + y.shift),
      .chunk_tiles = 1U << (x.shift + y.shift + z.shift),
      .chunk_count = (uint64_t)x.chunks * (uint64_t)y.chunks * (uint64_t)z.chunks,
  };
  return check_size(call, shape, desc->flags & TESS_WORLD_SPARSE);
}

/* The whole cell, which may stick out of the world. */
static tess_box_t cell_box(const tessi_shape_t *shape, tess_coord_t cell) {
  const tess_coord_t side = tessi_shape_chunk_extent(shape);
  const tess_coord_t min = tessi_coord_add(
      shape->bounds.min, (tess_coord_t){cell.x * side.x, cell.y * side.y, cell.z * side.z});
  return (tess_box_t){min, {min.x + side.x - 1, min.y + side.y - 1, min.z + side.z - 1}};
}

tess_box_t tessi_shape_chunk_box(const tessi_shape_t *shape, tess_chunk_t chunk) {
  const uint64_t across = (uint64_t)shape->chunks.x, down = (uint64_t)shape->chunks.y;
  const uint64_t row = (chunk.key - 1) / across;
  const tess_coord_t cell = {(int32_t)((chunk.key - 1) % across), (int32_t)(row % down),
                             (int32_t)(row / down)};
  return tessi_box_intersection(cell_box(shape, cell), shape->bounds);
}

uint64_t tessi_shape_count_chunks(const tessi_shape_t *shape, tess_box_t box) {
  if (tessi_box_is_empty(box)) return 0;
  return tessi_box_volume(
      (tess_box_t){tessi_shape_cell(shape, box.min), tessi_shape_cell(shape, box.max)});
}

tessi_pieces_t tessi_pieces(const tessi_shape_t *shape, tess_box_t box) {
  tessi_pieces_t pieces = {.shape = shape, .whole = tessi_box_intersection(box, shape->bounds)};
  pieces.next = pieces.whole.min;
  return pieces;
}

bool tessi_pieces_next(tessi_pieces_t *pieces) {
  const tess_box_t whole = pieces->whole;
  tess_coord_t *next = &pieces->next;
  if (!tessi_box_contains(whole, *next)) return false;
  const tess_coord_t cell = tessi_shape_cell(pieces->shape, *next);
  pieces->chunk = tessi_shape_chunk_in_cell(pieces->shape, cell);
  pieces->box = tessi_box_intersection(cell_box(pieces->shape, cell), whole);

  const tess_coord_t last = pieces->box.max;
  if (last.x < whole.max.x)
    next->x = last.x + 1;
  else if (last.y < whole.max.y)
    *next = (tess_coord_t){whole.min.x, last.y + 1, next->z};
  else
    *next = (tess_coord_t){whole.min.x, whole.min.y, last.z + 1};
  return true;
}

tess_status_t tessi_shape_check_tile(tessi_call_t call, const tessi_shape_t *shape,
                                     tess_coord_t tile) {
  TESSI_REQUIRE(call, tessi_box_contains(shape->bounds, tile),
                "tile " TESSI_XYZ_FORMAT " is outside the world, " TESSI_XYZ_FORMAT
                " to " TESSI_XYZ_FORMAT,
                TESSI_XYZ(tile), TESSI_XYZ(shape->bounds.min), TESSI_XYZ(shape->bounds.max));
  return TESS_OK;
}

tess_status_t tessi_shape_check_chunk(tessi_call_t call, const tessi_shape_t *shape,
                                      tess_chunk_t chunk) {
  TESSI_REQUIRE(call, chunk.key > 0 && chunk.key <= shape->chunk_count,
                "chunk %llu is not one of the world's, 1 to %llu", (unsigned long long)chunk.key,
                (unsigned long long)shape->chunk_count);
  return TESS_OK;
}

tess_status_t tessi_check_box(tessi_call_t call, tess_box_t box) {
  TESSI_REQUIRE(call, !tessi_box_is_empty(box),
                "box.max " TESSI_XYZ_FORMAT " is below box.min " TESSI_XYZ_FORMAT,
                TESSI_XYZ(box.max), TESSI_XYZ(box.min));
  return TESS_OK;
}
