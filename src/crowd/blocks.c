#include "crowd/blocks.h"

#include <string.h>

uint8_t tessi_block_grade(uint64_t bytes) {
  uint8_t grade = 1;
  while (tessi_block_size(grade) < bytes) grade++;
  return grade;
}

static uint64_t sheets_for(uint64_t bytes) {
  return (bytes + TESSI_SHEET_BYTES - 1) / TESSI_SHEET_BYTES;
}

tess_status_t tessi_blocks_reserve(tessi_env_t *env, tessi_blocks_t *blocks, uint64_t bytes) {
  TESSI_TRY(TESSI_RESERVE(env, &blocks->bytes, bytes));
  return TESSI_RESERVE(env, &blocks->serials, sheets_for(blocks->bytes.capacity));
}

tess_status_t tessi_blocks_take(tessi_env_t *env, tessi_blocks_t *blocks, uint32_t grade,
                                uint32_t *at) {
  const uint64_t size = tessi_block_size(grade);
  if (grade < TESSI_BLOCK_GRADES && blocks->spare[grade]) {
    *at = blocks->spare[grade] - 1;
    memcpy(&blocks->spare[grade], blocks->bytes.items + *at, sizeof *at);
  } else {
    /* A grade past the last is more than an array can hold, so this refuses it. */
    TESSI_TRY(tessi_blocks_reserve(env, blocks, blocks->bytes.count + size));
    *at = blocks->bytes.count;
    blocks->bytes.count += (uint32_t)size;
  }
  tessi_blocks_touch(blocks, *at, (uint32_t)size);
  return TESS_OK;
}

void tessi_blocks_give(tessi_blocks_t *blocks, uint32_t grade, uint32_t at) {
  if (grade == 0) return;
  memcpy(blocks->bytes.items + at, &blocks->spare[grade], sizeof at);
  tessi_blocks_touch(blocks, at, sizeof at);
  blocks->spare[grade] = at + 1;
}

/* ---- Snapshots ---- */

static void copy_sheet(uint8_t *to, const uint8_t *from, uint32_t sheet, uint32_t byte_count) {
  const uint32_t first = sheet * TESSI_SHEET_BYTES;
  memcpy(to + first, from + first, TESSI_MIN(byte_count - first, TESSI_SHEET_BYTES));
}

/* A section's room still holds what it was last given, and is zero beyond that. */
tess_status_t tessi_blocks_save(tessi_blocks_t *blocks, tess_state_t *state, tessi_stamp_t *stamp) {
  const uint32_t count = blocks->bytes.count, sheets = (uint32_t)sheets_for(count);
  void *bytes, *room;
  TESSI_TRY(tessi_state_room(state, "blocks", NULL, count, 1, &bytes));
  TESSI_TRY(tessi_state_room(state, "sheets", stamp, sheets, sizeof(uint64_t), &room));
  uint64_t *live = blocks->serials.items, *saved = room;
  for (uint32_t sheet = 0; saved && sheet < sheets; sheet++) {
    if (live[sheet] == 0) live[sheet] = stamp->serial;
    if (live[sheet] == saved[sheet]) continue;
    copy_sheet(bytes, blocks->bytes.items, sheet, count);
    saved[sheet] = live[sheet];
  }
  return TESS_OK;
}

void tessi_blocks_rewind(tessi_blocks_t *blocks, const uint8_t *bytes, uint32_t count,
                         const uint64_t *serials) {
  uint64_t *live = blocks->serials.items;
  for (uint32_t sheet = 0; sheet < sheets_for(count); sheet++) {
    if (live[sheet] == serials[sheet]) continue;
    copy_sheet(blocks->bytes.items, bytes, sheet, count);
    live[sheet] = serials[sheet];
  }
  blocks->bytes.count = count;
}
