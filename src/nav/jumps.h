/* Tables for jump point search (Harabor and Grastien), on a flat map whose tiles all cost the same.
 *
 * Among the shortest routes there is always one that sweeps as early as it can, and otherwise
 * scans. With diagonals, a sweep is diagonal and a scan straight; without, a sweep runs along v and
 * a scan along u. Such a route turns out of a scan only at a jump point: a tile with an open side
 * that the tile before it lacked. So a search need queue nothing else. */
#ifndef TESSI_NAV_JUMPS_H
#define TESSI_NAV_JUMPS_H

#include "nav/class.h"

/* A length this long goes on from the tile that is one fewer steps away. */
enum { TESSI_LONG_SCAN = UINT8_MAX };

/* How many steps a scan from a tile takes, to a jump point or up to a wall. */
typedef struct {
  uint8_t by_direction[TESSI_PLANE_SIDES];
} tessi_scan_lengths_t;

struct tessi_jumps_t {
  /* By node. The bit of a scan's direction: it ends on a jump point. That of a sweep's: it is an
   * exit. A sweep reads only these, so they are kept apart. */
  uint8_t *signs;
  tessi_scan_lengths_t *lengths;
  tessi_watch_t watch;
  bool built;
};

/* Whether a class, with its cells fresh, can be searched by jumps. */
bool tessi_jumps_apply(const tess_nav_t *nav);

tess_status_t tessi_jumps_refresh(tess_nav_t *nav);
void tessi_jumps_destroy(tess_nav_t *nav);

/* Scans have the directions below this, and sweeps the rest. */
static inline uint32_t tessi_scan_count(const tessi_moves_t *moves) {
  return moves->count / 2;
}

/* The sides, as exits, that make a tile a jump point for a scan, by its cell and the one before. */
static inline uint32_t tessi_jump_turns(uint32_t before, uint32_t cell, uint32_t direction) {
  const uint32_t along_u = 0x3, along_v = 0xC;
  return cell & ~before & (direction < 2 ? along_v : along_u);
}

#endif
