#include "crowd/blocks.h"

#include "base/call.h"

#include <string.h>

uint8_t tessi_block_grade(uint64_t bytes) {
  uint8_t grade = 1;
  while (tessi_block_size(grade) < bytes) grade++;
  return grade;
}

tess_status_t tessi_blocks_take(tessi_env_t *env, tessi_blocks_t *blocks, uint32_t grade,
                                uint32_t *at) {
  if (grade < TESSI_BLOCK_GRADES && blocks->spare[grade]) {
    *at = blocks->spare[grade] - 1;
    memcpy(&blocks->spare[grade], blocks->bytes.items + *at, sizeof *at);
    return TESS_OK;
  }
  /* A grade past the last is more than an array can hold, so this refuses it. */
  TESSI_TRY(TESSI_RESERVE_MORE(env, &blocks->bytes, tessi_block_size(grade)));
  *at = blocks->bytes.count;
  blocks->bytes.count += (uint32_t)tessi_block_size(grade);
  return TESS_OK;
}

void tessi_blocks_give(tessi_blocks_t *blocks, uint32_t grade, uint32_t at) {
  if (grade == 0) return;
  memcpy(blocks->bytes.items + at, &blocks->spare[grade], sizeof at);
  blocks->spare[grade] = at + 1;
}
