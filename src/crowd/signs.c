/* Reservations and gates. */
#include "crowd/board.h"

static uint64_t key_of(const tess_crowd_t *crowd, tess_coord_t tile) {
  return tessi_shape_tile_key(&crowd->world->shape, tile);
}

/* A tile with no sign gives a blank one. */
static tessi_sign_t read_sign(const tess_crowd_t *crowd, tess_coord_t tile) {
  const uint32_t index = tessi_map_get(&crowd->board.sign_by_tile, key_of(crowd, tile));
  return index == TESSI_ABSENT ? (tessi_sign_t){.tile = tile} : crowd->board.signs.items[index];
}

static void remove_sign(tess_crowd_t *crowd, uint32_t index) {
  tessi_board_t *board = &crowd->board;
  const tess_coord_t tile = board->signs.items[index].tile;
  const tessi_sign_t last = board->signs.items[--board->signs.count];
  board->signs.items[index] = last;
  tessi_map_put(&board->sign_by_tile, key_of(crowd, last.tile), index);
  tessi_map_remove(&board->sign_by_tile, key_of(crowd, tile));
}

/* There must be room for a new one. */
static void write_sign(tess_crowd_t *crowd, tessi_sign_t sign) {
  tessi_board_t *board = &crowd->board;
  const uint32_t index = tessi_map_get(&board->sign_by_tile, key_of(crowd, sign.tile));
  if (index != TESSI_ABSENT) {
    if (board->signs.items[index].marks & TESSI_SPOT_GATE) board->gates--;
    remove_sign(crowd, index);
  }
  if (sign.marks) {
    if (sign.marks & TESSI_SPOT_GATE) board->gates++;
    tessi_map_put(&board->sign_by_tile, key_of(crowd, sign.tile), board->signs.count);
    TESSI_APPEND(&board->signs, sign);
  }
  tessi_spot_t *spot = tessi_spot_at(crowd, sign.tile);
  if (spot) spot->marks = (uint8_t)((spot->marks & ~(uint32_t)TESSI_SIGN_MARKS) | sign.marks);
}

static void end_reservation(tess_crowd_t *crowd, tessi_sign_t sign) {
  write_sign(crowd, (tessi_sign_t){.tile = sign.tile, .marks = sign.marks & TESSI_SPOT_GATE});
}

static tess_coord_t tile_of(const tess_crowd_t *crowd, const tessi_spot_t *spot) {
  return tessi_grid_tile(&crowd->board.grid, (tessi_node_t)(spot - crowd->board.spots.items));
}

tess_move_status_t tessi_signs_check(const tess_crowd_t *crowd, const tessi_agent_t *agent,
                                     tessi_node_t node, uint64_t *reserved_for) {
  tess_move_status_t status = TESS_MOVE_OK;
  const tessi_spot_t *spot;
  TESSI_FOR_COVER(spot, crowd, agent, node) {
    if (!(spot->marks & TESSI_SIGN_MARKS)) continue;
    const tessi_sign_t sign = read_sign(crowd, tile_of(crowd, spot));
    /* A wide agent does not enter the tiles that it covers already. */
    const bool placed = agent->state != TESS_AGENT_PARKED;
    if (placed && tessi_box_contains(tessi_cover(crowd, agent, agent->tile), sign.tile)) continue;
    if (sign.marks & TESSI_SPOT_RESERVED && (!agent->id || sign.reserved_for != agent->id)) {
      if (reserved_for) *reserved_for = sign.reserved_for;
      return TESS_MOVE_RESERVED;
    }
    if (sign.marks & TESSI_SPOT_GATE) status = TESS_MOVE_GATE_CLOSED;
  }
  return status;
}

void tessi_signs_enter(tess_crowd_t *crowd, const tessi_agent_t *agent) {
  const tessi_spot_t *spot;
  TESSI_FOR_COVER(spot, crowd, agent, agent->node) {
    if (!(spot->marks & TESSI_SPOT_RESERVED)) continue;
    const tessi_sign_t sign = read_sign(crowd, tile_of(crowd, spot));
    if (sign.reserved_for == agent->id) end_reservation(crowd, sign);
  }
}

void tessi_signs_forget(tess_crowd_t *crowd, const tessi_agent_t *agent) {
  if (!tessi_agent_has(agent, TESSI_HAS_RESERVED)) return;
  for (uint32_t i = crowd->board.signs.count; i-- > 0;)
    if (crowd->board.signs.items[i].reserved_for == agent->id)
      end_reservation(crowd, crowd->board.signs.items[i]);
}

tess_status_t tessi_signs_put(tess_crowd_t *crowd, tessi_sign_t sign) {
  tessi_board_t *board = &crowd->board;
  const uint32_t wanted = board->signs.count + 1;
  TESSI_TRY(TESSI_RESERVE(tessi_crowd_env(crowd), &board->signs, wanted));
  TESSI_TRY(tessi_map_reserve(tessi_crowd_env(crowd), &board->sign_by_tile, wanted));
  write_sign(crowd, sign);
  return TESS_OK;
}

/* Gives the tile's sign, with a mark set or cleared. */
static tess_status_t prepare_sign(tessi_call_t call, const tess_crowd_t *crowd, tess_coord_t tile,
                                  uint32_t mark, uint32_t wanted, tessi_sign_t *sign) {
  TESSI_TRY(tessi_shape_check_tile(call, &crowd->world->shape, tile));
  TESSI_REQUIRE(call, wanted <= 1, "%u is neither 0 nor 1", wanted);
  *sign = read_sign(crowd, tile);
  sign->marks = wanted ? sign->marks | mark : sign->marks & ~mark;
  return TESS_OK;
}

tess_status_t tess_crowd_set_reserved(tess_crowd_t *crowd, tess_coord_t tile, uint32_t reserved,
                                      tess_agent_t agent) {
  TESSI_ENTER_CROWD(crowd);
  tessi_agent_t *owner = NULL;
  if (reserved && agent.id) TESSI_TRY(tessi_crowd_find(call, crowd, agent, &owner));
  tessi_sign_t sign;
  TESSI_TRY(prepare_sign(call, crowd, tile, TESSI_SPOT_RESERVED, reserved, &sign));
  sign.reserved_for = owner ? owner->id : 0;
  TESSI_TRY(tessi_signs_put(crowd, sign));
  if (owner) owner->flags |= TESSI_HAS_RESERVED;
  return TESS_OK;
}

uint32_t tess_crowd_gate_is_closed(const tess_crowd_t *crowd, tess_coord_t tile) {
  return crowd && tessi_box_contains(crowd->world->shape.bounds, tile) &&
         read_sign(crowd, tile).marks & TESSI_SPOT_GATE;
}

tess_status_t tess_crowd_set_gate(tess_crowd_t *crowd, tess_coord_t tile, uint32_t closed) {
  TESSI_ENTER_CROWD(crowd);
  tessi_sign_t sign;
  TESSI_TRY(prepare_sign(call, crowd, tile, TESSI_SPOT_GATE, closed, &sign));
  return tessi_signs_put(crowd, sign);
}
