/* A renderer that knows nothing but what frames cover, for flat worlds with one integer field. */
#ifndef TESTS_SUPPORT_MIRROR_H
#define TESTS_SUPPORT_MIRROR_H

#include "support/testing.h"

enum { MIRROR_SIDE = 128, MIRROR_IDS = 2048, MIRROR_ABSENT = -1 };

typedef struct {
  const tess_world_t *world;
  tess_field_t field;
  uint64_t version;
  uint32_t baselines;
  int16_t tiles[MIRROR_SIDE][MIRROR_SIDE];
  struct {
    uint64_t id; /* 0 while hidden */
    tess_coord_t tile;
  } agents[MIRROR_IDS]; /* by the low half of the id */
} mirror_t;

/* A tess_renderer_fn. */
uint32_t mirror_apply(void *mirror, const tess_delta_frame_t *frame);

/* Asserts that it has exactly the resident tiles and the crowd's agents that are in `tiers`, or all
 * of them if that is 0. With tiers, cells must be chunks. */
void assert_mirrors(const mirror_t *mirror, const tess_crowd_t *crowd, tess_tiers_t tiers);

#endif
