/* The tiles within some distance of a centre. */
#ifndef TESSI_WORLD_ROUND_H
#define TESSI_WORLD_ROUND_H

#include "world/shape.h"

typedef struct {
  tess_coord_t centre;
  tess_box_t bounds; /* holds them all */
  int64_t radius;
  tess_metric_t metric;
  tess_lattice_t lattice;
} tessi_round_t;

tess_status_t tessi_round_init(tessi_call_t call, tessi_round_t *round, tess_lattice_t lattice,
                               tess_coord_t centre, uint32_t radius, tess_metric_t metric);

bool tessi_round_contains(const tessi_round_t *round, tess_coord_t tile);

/* Narrows a run of tiles along x to those that are in the area, or gives false if none is. */
bool tessi_round_clip(const tessi_round_t *round, tess_coord_t *first, uint32_t *length);

#endif
