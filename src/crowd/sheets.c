#include "crowd/sheets.h"

#include <string.h>

bool tessi_sheets_next(const tessi_stamp_t *live, const tessi_stamp_t *saved, uint32_t count,
                       tessi_sheet_run_t *run) {
  uint32_t first = run->end;
  while (first < count && tessi_is_as_saved(&live[first], &saved[first])) first++;
  uint32_t end = first;
  while (end < count && !tessi_is_as_saved(&live[end], &saved[end])) end++;
  *run = (tessi_sheet_run_t){first, end};
  return first < end;
}

void tessi_sheets_stamp(tessi_stamp_t *to, const tessi_stamp_t *from, tessi_sheet_run_t run) {
  memcpy(to + run.first, from + run.first, (run.end - run.first) * sizeof *to);
}

/* A section's room still holds what it was last given, and is zero beyond that. */
tess_status_t tessi_sheets_save(tess_state_t *state, tessi_stamp_t *whole, tessi_stamp_t *stamps,
                                uint32_t sheet_items, const tessi_array_t *arrays, uint32_t count) {
  const uint64_t items = arrays->count;
  const uint32_t sheets = (uint32_t)((items + sheet_items - 1) / sheet_items);
  void *rooms[TESSI_MAX_SHEETED_ARRAYS], *saved;
  for (uint32_t i = 0; i < count; i++)
    TESSI_TRY(tessi_state_room(state, arrays[i].name, NULL, arrays[i].count, arrays[i].item_size,
                               &rooms[i]));
  TESSI_TRY(tessi_state_room(state, "stamps", whole, sheets, sizeof *stamps, &saved));

  for (tessi_sheet_run_t run = {0}; saved && tessi_sheets_next(stamps, saved, sheets, &run);) {
    const size_t first = (size_t)run.first * sheet_items;
    const size_t end = (size_t)TESSI_MIN((uint64_t)run.end * sheet_items, items);
    for (uint32_t i = 0; i < count; i++) {
      const size_t size = arrays[i].item_size;
      memcpy((char *)rooms[i] + first * size, (const char *)arrays[i].items + first * size,
             (end - first) * size);
    }
    for (uint32_t sheet = run.first; sheet < run.end; sheet++)
      tessi_stamp_seal(state->world, &stamps[sheet]);
    tessi_sheets_stamp(saved, stamps, run);
  }
  return TESS_OK;
}
