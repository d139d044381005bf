#include "world/layer.h"

#include "world/hash.h"

#include <string.h>

static void tell_readers(tessi_layer_t *layer, tessi_slot_t slot, const tess_box_t *bounds,
                         uint32_t dirty_mask) {
  for (uint32_t i = 0; i < layer->watches.count; i++) {
    tessi_watch_t *watch = layer->watches.items[i];
    if (watch->only_mask == 0 || (watch->only_mask & dirty_mask))
      tessi_watch_note(watch, slot, bounds, dirty_mask, TESS_CHANGE_TILES);
  }
}

static void announce(tessi_layer_t *layer, tessi_slot_t slot, const tess_box_t *bounds,
                     uint32_t dirty_mask, bool topology) {
  tessi_page_t *page = &layer->pages.items[slot];
  page->content_version++;
  page->topology_version += topology;
  tessi_hash_note_page(layer, slot);
  tell_readers(layer, slot, bounds, dirty_mask);
  tessi_world_raise(layer->world, dirty_mask);
}

static bool announce_if_changed(tessi_layer_t *layer, tessi_slot_t slot,
                                const tess_box_t *changed) {
  if (tessi_box_is_empty(*changed)) return false;
  announce(layer, slot, changed, layer->dirty_mask, layer->shapes_topology);
  return true;
}

void tessi_world_mark(tess_world_t *world, tessi_slot_t slot, tess_box_t box, uint32_t dirty_mask,
                      bool topology) {
  announce(world->layers.items[TESSI_MARKS], slot, &box, dirty_mask, topology);
}

static uint8_t bit_at(const uint8_t *page, uint32_t index) {
  return page[index / 8] >> index % 8 & 1;
}

static const uint8_t *row_of(const tessi_layer_t *layer, const uint8_t *page, tess_coord_t first,
                             uint32_t length, uint8_t *scratch) {
  const uint32_t index = tessi_shape_index(&layer->world->shape, first);
  if (layer->type != TESS_TYPE_BIT) return page + (size_t)index * layer->layout.size;
  for (uint32_t i = 0; i < length; i++) scratch[i] = bit_at(page, index + i);
  return scratch;
}

const void *tessi_layer_row(const tessi_layer_t *layer, tessi_slot_t slot, tess_coord_t first,
                            uint32_t length, tessi_row_t *scratch) {
  return row_of(layer, layer->pages.items[slot].values, first, length, scratch->bytes);
}

void tessi_layer_get(const tessi_layer_t *layer, tessi_slot_t slot, tess_coord_t tile,
                     void *value) {
  const uint8_t *found = row_of(layer, layer->pages.items[slot].values, tile, 1, value);
  if (layer->layout.size == 1)
    *(uint8_t *)value = *found;
  else
    memcpy(value, found, layer->layout.size);
}

/* Stores one value as the field keeps it, and gives whether that changed anything. */
static bool store_value(const tessi_layer_t *layer, uint8_t *page, uint32_t index,
                        const uint8_t *value) {
  if (layer->type == TESS_TYPE_BIT) {
    const unsigned differs = bit_at(page, index) != (*value != 0);
    page[index / 8] ^= (uint8_t)(differs << index % 8);
    return differs;
  }
  const tessi_layout_t *layout = &layer->layout;
  uint8_t *stored = page + (size_t)index * layout->size, differs = 0;
  for (uint32_t byte = 0; byte < layout->size; byte++) {
    const uint8_t kept = layout->used ? value[byte] & layout->used[byte] : value[byte];
    differs |= stored[byte] ^ kept;
    stored[byte] = kept;
  }
  return differs;
}

bool tessi_layer_set(tessi_layer_t *layer, tessi_slot_t slot, tess_coord_t tile,
                     const void *value) {
  const uint32_t index = tessi_shape_index(&layer->world->shape, tile);
  return store_value(layer, layer->pages.items[slot].values, index, value) &&
         announce_if_changed(layer, slot, &(tess_box_t){tile, tile});
}

/* A box as rows that are contiguous in a page. They run along x or, in a world that is one tile
 * wide, along y. */
typedef struct {
  tess_box_t firsts;
  uint32_t length;
  bool along_y;
  tess_box_t changed; /* holds every value that storing them has altered */
} rows_t;

static rows_t rows_of(const tessi_layer_t *layer, tess_box_t box) {
  const tess_coord_t extent = tessi_box_extent(box);
  const bool along_y = tessi_shape_rows_run_along_y(&layer->world->shape);
  if (along_y) box.max.y = box.min.y;
  return (rows_t){box, (uint32_t)(along_y ? extent.y : extent.x), along_y, TESSI_EMPTY_BOX};
}

TESSI_INLINE void widen(rows_t *rows, tess_coord_t first, uint32_t low, uint32_t high) {
  const int32_t dx = !rows->along_y, dy = rows->along_y, from = (int32_t)low, to = (int32_t)high;
  const tess_box_t run = {{first.x + dx * from, first.y + dy * from, first.z},
                          {first.x + dx * to, first.y + dy * to, first.z}};
  rows->changed = tessi_box_union(rows->changed, run);
}

TESSI_INLINE void store_row(const tessi_layer_t *layer, uint8_t *page, tess_coord_t first,
                            const uint8_t *values, rows_t *rows) {
  const uint32_t index = tessi_shape_index(&layer->world->shape, first), length = rows->length;
  const size_t size = layer->layout.size;
  uint32_t low = length, high = 0;
  if (layer->type == TESS_TYPE_BIT || layer->layout.used) {
    for (uint32_t i = 0; i < length; i++) {
      if (!store_value(layer, page, index + i, values + i * size)) continue;
      low = TESSI_MIN(low, i);
      high = i;
    }
    if (low == length) return;
  } else {
    uint8_t *stored = page + index * size;
    size_t from = 0, to = length * size;
    if (memcmp(stored, values, to) == 0) return;
    while (stored[from] == values[from]) from++;
    while (stored[to - 1] == values[to - 1]) to--;
    memmove(stored + from, values + from, to - from);
    low = (uint32_t)(from / size);
    high = (uint32_t)((to - 1) / size);
  }
  widen(rows, first, low, high);
}

/* The same from another page of bits, a byte at a time. */
static void store_bit_row(const tessi_layer_t *layer, uint8_t *page, tess_coord_t first,
                          const uint8_t *draft, rows_t *rows) {
  const uint32_t start = tessi_shape_index(&layer->world->shape, first), end = start + rows->length;
  uint32_t low = end, high = 0;
  for (uint32_t byte = start / 8; byte * 8 < end; byte++) {
    uint32_t differs = page[byte] ^ draft[byte];
    if (!differs) continue;
    if (byte == start / 8) differs &= UINT32_MAX << start % 8;
    if (byte == end / 8) differs &= ~(UINT32_MAX << end % 8);
    if (!differs) continue;
    page[byte] ^= (uint8_t)differs;
    low = TESSI_MIN(low, byte * 8 + tessi_lowest_bit(differs));
    high = byte * 8 + tessi_highest_bit(differs);
  }
  if (low < end) widen(rows, first, low - start, high - start);
}

void tessi_layer_read(const tessi_layer_t *layer, tessi_slot_t slot, tess_box_t box, void *values,
                      size_t stride_y, size_t stride_z) {
  const rows_t rows = rows_of(layer, box);
  const size_t bytes = (size_t)rows.length * layer->layout.size;
  TESSI_FOR_ROWS(first, rows.firsts) {
    uint8_t *out = (uint8_t *)values + (size_t)(first.y - box.min.y) * stride_y +
                   (size_t)(first.z - box.min.z) * stride_z;
    const uint8_t *row = row_of(layer, layer->pages.items[slot].values, first, rows.length, out);
    if (bytes == 1)
      *out = *row; /* a column of a halo, say */
    else if (row != out)
      memcpy(out, row, bytes);
  }
}

void tessi_layer_write(tessi_layer_t *layer, tessi_slot_t slot, tess_box_t box, const void *values,
                       size_t stride_y, size_t stride_z) {
  rows_t rows = rows_of(layer, box);
  TESSI_FOR_ROWS(first, rows.firsts) {
    const size_t offset =
        (size_t)(first.y - box.min.y) * stride_y + (size_t)(first.z - box.min.z) * stride_z;
    store_row(layer, layer->pages.items[slot].values, first, (const uint8_t *)values + offset,
              &rows);
  }
  announce_if_changed(layer, slot, &rows.changed);
}

tess_span_t tessi_layer_bare_span(const tessi_layer_t *layer, tess_chunk_t chunk, tess_box_t box) {
  const tess_coord_t shift = layer->world->shape.shift;
  return (tess_span_t){TESS_SIZED(tess_span_t),
                       .field = layer->field,
                       .chunk = chunk,
                       .box = box,
                       .stride_y = 1U << shift.x,
                       .stride_z = 1U << (shift.x + shift.y),
                       .bytes = layer->page_bytes};
}

tess_span_t tessi_layer_span(const tessi_layer_t *layer, tessi_slot_t slot) {
  const tessi_resident_t *resident = &layer->world->chunks.slots.items[slot];
  tess_span_t span = tessi_layer_bare_span(layer, resident->chunk, resident->box);
  span.values = layer->pages.items[slot].values;
  return span;
}

/* Whether a draft can be copied whole, and differs in two corners that span the box. */
static bool differs_throughout(const tessi_layer_t *layer, const uint8_t *page, tess_box_t box,
                               const uint8_t *draft) {
  const size_t size = layer->layout.size, last = layer->page_bytes - size;
  if (layer->type == TESS_TYPE_BIT || layer->layout.used ||
      tessi_box_volume(box) != layer->world->shape.chunk_tiles)
    return false;
  if (page[0] != draft[0] && page[last] != draft[last]) return true;
  return memcmp(page, draft, size) != 0 && memcmp(page + last, draft + last, size) != 0;
}

/* Goes by rows, so that what a draft holds outside the world, or in padding, is left behind. */
static tess_box_t store_draft(tessi_layer_t *layer, tessi_slot_t slot, tess_box_t box,
                              const uint8_t *draft) {
  uint8_t *page = layer->pages.items[slot].values;
  if (differs_throughout(layer, page, box, draft)) {
    memcpy(page, draft, layer->page_bytes);
    return box;
  }
  if (memcmp(page, draft, layer->page_bytes) == 0) return TESSI_EMPTY_BOX;
  rows_t rows = rows_of(layer, box);
  TESSI_FOR_ROWS(first, rows.firsts) {
    if (layer->type == TESS_TYPE_BIT)
      store_bit_row(layer, page, first, draft, &rows);
    else
      store_row(layer, page, first, row_of(layer, draft, first, rows.length, NULL), &rows);
  }
  return rows.changed;
}

void tessi_layer_restore(tessi_layer_t *layer, tessi_slot_t slot, const void *values) {
  const tess_box_t changed =
      store_draft(layer, slot, layer->world->chunks.slots.items[slot].box, values);
  if (!tessi_box_is_empty(changed)) tell_readers(layer, slot, &changed, layer->dirty_mask);
}

bool tessi_layer_commit(tessi_layer_t *layer, tessi_slot_t slot, const void *draft) {
  const tess_box_t changed =
      store_draft(layer, slot, layer->world->chunks.slots.items[slot].box, draft);
  return announce_if_changed(layer, slot, &changed);
}

void tessi_layer_adopt(tessi_layer_t *layer, tessi_slot_t slot, tess_box_t box, const void *draft) {
  store_draft(layer, slot, box, draft);
}
