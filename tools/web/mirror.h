/* What the page draws, kept in step with the colony by delta frames. page/model.js reads these
 * arrays in place. */
#ifndef WEB_MIRROR_H
#define WEB_MIRROR_H

#include "colony/colony.h"

enum { WEB_TILES = COLONY_SIDE * COLONY_SIDE };

typedef struct {
  uint8_t x, y;
} web_tile_t;

typedef struct {
  web_tile_t from, to; /* before and after the latest tick */
  web_tile_t goal;
  uint8_t state; /* a tess_agent_state_t */
  uint8_t has_goal;
} web_sprite_t;

typedef struct {
  const colony_t *colony;
  uint64_t version;
  uint32_t wall_changes; /* rises whenever `walls` must be drawn again */
  uint8_t walls[WEB_TILES];
  web_sprite_t sprites[COLONY_AGENTS];
  /* How many of the frame's routes lead between each tile and the next to its right, and below. */
  uint16_t traffic[WEB_TILES][2];
  tess_agent_t followed;
  uint32_t route_length; /* of the followed agent, up to as many tiles as fit */
  web_tile_t route[WEB_TILES];
} web_mirror_t;

/* A renderer for a collector that reports every step. Its context is the mirror. */
tess_renderer_fn web_mirror_apply;

#endif
