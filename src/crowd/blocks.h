/* Blocks of bytes in one array, named by where they start, for routes and sets of goal tiles. */
#ifndef TESSI_CROWD_BLOCKS_H
#define TESSI_CROWD_BLOCKS_H

#include "base/vec.h"

/* A block of grade g holds 16 << g bytes. Grade 0 is no block. */
enum { TESSI_BLOCK_GRADES = 28 };

typedef struct {
  tessi_u8_vec_t bytes;
  uint32_t spare[TESSI_BLOCK_GRADES]; /* 1 + the first of a list that runs through the blocks */
} tessi_blocks_t;

static inline uint64_t tessi_block_size(uint32_t grade) {
  return grade ? (uint64_t)16 << grade : 0;
}

/* The lowest grade that holds this many bytes. */
uint8_t tessi_block_grade(uint64_t bytes);

/* It may move every block. */
tess_status_t tessi_blocks_take(tessi_env_t *env, tessi_blocks_t *blocks, uint32_t grade,
                                uint32_t *at);
void tessi_blocks_give(tessi_blocks_t *blocks, uint32_t grade, uint32_t at);

#endif
