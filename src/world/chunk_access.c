/* The public calls on resident chunks: their metadata and their spans. */
#include "world/layer.h"

#include <string.h>

tess_chunk_t tess_chunk_at(const tess_world_t *world, tess_coord_t tile) {
  if (!world || !tessi_box_contains(world->shape.bounds, tile)) return (tess_chunk_t){0};
  return tessi_shape_chunk(&world->shape, tile);
}

tess_status_t tess_chunk_info(const tess_world_t *world, tess_chunk_t chunk,
                              tess_chunk_info_t *info) {
  TESSI_ENTER_WORLD(world);
  TESSI_REQUIRE_GIVEN(call, info);
  TESSI_TRY(TESSI_CHECK_RESULT(call, info));
  TESSI_TRY(tessi_shape_check_chunk(call, &world->shape, chunk));
  tess_chunk_info_t found = {.box = tessi_shape_chunk_box(&world->shape, chunk)};
  const tessi_slot_t slot = tessi_world_slot(world, chunk);
  if (slot != TESSI_NO_SLOT) {
    const tessi_resident_t *resident = &world->chunks.slots.items[slot];
    found.resident = 1;
    found.handle = (tess_chunk_handle_t){chunk, resident->generation};
    found.content_version = tessi_chunk_content_version(world, slot);
    found.topology_version = tessi_chunk_topology_version(world, slot);
    found.active_mask = resident->active_mask;
    found.pins = resident->pins;
  }
  TESSI_WRITE_RESULT(info, &found);
  return TESS_OK;
}

static tess_status_t find_page(tessi_call_t call, const tess_world_t *world, tess_field_t field,
                               tess_chunk_handle_t handle, tessi_layer_t **layer,
                               tessi_slot_t *slot) {
  TESSI_TRY(tessi_world_layer(call, world, field, layer));
  TESSI_TRY(tessi_shape_check_chunk(call, &world->shape, handle.chunk));
  *slot = tessi_world_slot(world, handle.chunk);
  if (*slot == TESSI_NO_SLOT || world->chunks.slots.items[*slot].generation != handle.generation)
    return TESSI_FAIL(call, TESS_ERROR_STALE, "chunk %llu was evicted after handle was made",
                      (unsigned long long)handle.chunk.key);
  return TESS_OK;
}

tess_status_t tess_chunk_read(const tess_world_t *world, tess_field_t field,
                              tess_chunk_handle_t handle, tess_span_t *span) {
  TESSI_ENTER_WORLD(world);
  TESSI_REQUIRE_GIVEN(call, span);
  TESSI_TRY(TESSI_CHECK_RESULT(call, span));
  tessi_layer_t *layer;
  tessi_slot_t slot;
  TESSI_TRY(find_page(call, world, field, handle, &layer, &slot));
  const tess_span_t found = tessi_layer_span(layer, slot);
  TESSI_WRITE_RESULT(span, &found);
  return TESS_OK;
}

tess_status_t tess_chunk_edit(tess_world_t *world, tess_field_t field, tess_chunk_handle_t handle,
                              tess_span_fn *edit, void *context) {
  TESSI_ENTER_WORLD(world);
  TESSI_REQUIRE_GIVEN(call, edit);
  TESSI_TRY(tessi_world_check_writable(call, world));
  tessi_layer_t *layer;
  tessi_slot_t slot;
  TESSI_TRY(find_page(call, world, field, handle, &layer, &slot));
  tess_span_t span = tessi_layer_span(layer, slot);
  span.draft = memcpy(layer->draft, span.values, span.bytes);
  tessi_world_freeze(world);
  const tess_status_t status = edit(context, &span);
  tessi_world_thaw(world);
  if (status == TESS_OK) tessi_layer_commit(layer, slot, layer->draft);
  return status;
}

tess_status_t tess_world_list_chunks(tess_world_t *world, uint32_t active_mask,
                                     tess_chunk_t *chunks, uint32_t capacity, uint32_t *count) {
  TESSI_ENTER_WORLD(world);
  TESSI_REQUIRE_GIVEN(call, count);
  TESSI_REQUIRE(call, chunks || capacity == 0, "chunks is NULL");
  tessi_pair_vec_t *selected = &world->chunks.selected;
  TESSI_TRY(tessi_chunks_select(world, world->shape.bounds, active_mask, selected));
  for (uint32_t i = 0; i < TESSI_MIN(capacity, selected->count); i++)
    chunks[i].key = selected->items[i].key;
  *count = selected->count;
  return TESS_OK;
}

static tess_status_t select_to_change(tessi_call_t call, tess_world_t *world, tess_box_t box) {
  TESSI_TRY(tessi_world_check_writable(call, world));
  TESSI_TRY(tessi_check_box(call, box));
  return tessi_chunks_select(world, box, 0, &world->chunks.selected);
}

tess_status_t tess_world_set_active(tess_world_t *world, tess_box_t box, uint32_t set,
                                    uint32_t clear) {
  TESSI_ENTER_WORLD(world);
  TESSI_TRY(select_to_change(call, world, box));
  tessi_chunks_t *chunks = &world->chunks;
  for (uint32_t i = 0; i < chunks->selected.count; i++) {
    const tessi_slot_t slot = (tessi_slot_t)chunks->selected.items[i].value;
    tessi_chunk_set_active(chunks, slot, (chunks->slots.items[slot].active_mask & ~clear) | set);
  }
  return TESS_OK;
}

tess_status_t tess_world_mark(tess_world_t *world, tess_box_t box, uint32_t dirty_mask,
                              uint32_t flags) {
  TESSI_ENTER_WORLD(world);
  TESSI_TRY(tessi_check_flags(call, flags, TESS_MARK_TOPOLOGY));
  TESSI_TRY(select_to_change(call, world, box));
  const tessi_chunks_t *chunks = &world->chunks;
  for (uint32_t i = 0; i < chunks->selected.count; i++) {
    const tessi_slot_t slot = (tessi_slot_t)chunks->selected.items[i].value;
    tessi_world_mark(world, slot, tessi_box_intersection(box, chunks->slots.items[slot].box),
                     dirty_mask, flags & TESS_MARK_TOPOLOGY);
  }
  return TESS_OK;
}
