/* Reservations and gates. */
#include "crowd/board.h"

#include "base/hash.h"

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
  tessi_touch(&board->signs_stamp);
  tessi_spot_t *spot = tessi_spot_at(crowd, sign.tile);
  if (spot) spot->marks = (uint8_t)((spot->marks & ~(uint32_t)TESSI_SIGN_MARKS) | sign.marks);
}

static void end_reservation(tess_crowd_t *crowd, tessi_sign_t sign) {
  write_sign(crowd, (tessi_sign_t){.tile = sign.tile, .marks = sign.marks & TESSI_SPOT_GATE});
}

static tess_coord_t tile_of(const tess_crowd_t *crowd, const tessi_spot_t *spot) {
  const size_t offset = (size_t)((const uint8_t *)spot - crowd->board.spots.bytes);
  return tessi_grid_tile(&crowd->board.grid, (tessi_node_t)(offset / crowd->board.spots.size));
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

/* Replaces the sign on a tile of the world. One with no marks is none. */
static tess_status_t put_sign(tess_crowd_t *crowd, tessi_sign_t sign) {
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
  if (reserved && agent.id) TESSI_TRY(tessi_crowd_edit(call, crowd, agent, &owner));
  tessi_sign_t sign;
  TESSI_TRY(prepare_sign(call, crowd, tile, TESSI_SPOT_RESERVED, reserved, &sign));
  sign.reserved_for = owner ? owner->id : 0;
  TESSI_TRY(put_sign(crowd, sign));
  if (owner) owner->flags |= TESSI_HAS_RESERVED;
  return TESS_OK;
}

uint32_t tess_crowd_gate_is_closed(const tess_crowd_t *crowd, tess_coord_t tile) {
  return crowd && tessi_is_open(TESSI_CALL(&crowd->world->env)) &&
         tessi_box_contains(crowd->world->shape.bounds, tile) &&
         read_sign(crowd, tile).marks & TESSI_SPOT_GATE;
}

tess_status_t tess_crowd_set_gate(tess_crowd_t *crowd, tess_coord_t tile, uint32_t closed) {
  TESSI_ENTER_CROWD(crowd);
  tessi_sign_t sign;
  TESSI_TRY(prepare_sign(call, crowd, tile, TESSI_SPOT_GATE, closed, &sign));
  return put_sign(crowd, sign);
}

/* ---- State ---- */

static tess_status_t hash_signs(const tessi_board_t *board, tess_state_t *state) {
  uint64_t sum = 0;
  for (uint32_t i = 0; i < board->signs.count; i++)
    sum += tessi_hash_bytes(0, &board->signs.items[i], sizeof(tessi_sign_t));
  return TESSI_STATE_VALUE(state, "signs", &sum);
}

static tess_status_t save_signs(tess_crowd_t *crowd, tess_state_t *state) {
  tessi_board_t *board = &crowd->board;
  const tessi_sign_t *signs = board->signs.items;
  const uint32_t count = board->signs.count;
  TESSI_TRY(TESSI_RESERVE(tessi_crowd_env(crowd), &board->sign_order, count));
  void *room;
  TESSI_TRY(tessi_state_room(state, "signs", &board->signs_stamp, count, sizeof *signs, &room));
  if (!room) return TESS_OK;
  tessi_pair_t *order = board->sign_order.items;
  for (uint32_t i = 0; i < count; i++) order[i] = (tessi_pair_t){key_of(crowd, signs[i].tile), i};
  tessi_sort_pairs(order, count);
  for (uint32_t i = 0; i < count; i++) ((tessi_sign_t *)room)[i] = signs[order[i].value];
  return TESS_OK;
}

static tess_status_t load_signs(tess_crowd_t *crowd, tess_state_t *state) {
  tessi_board_t *board = &crowd->board;
  tessi_stamp_t stamp = board->signs_stamp;
  const void *items;
  uint32_t count;
  TESSI_TRY(tessi_state_get(state, "signs", &stamp, sizeof(tessi_sign_t), &items, &count));
  if (!items) return TESS_OK;
  while (board->signs.count > 0)
    write_sign(crowd, (tessi_sign_t){.tile = board->signs.items[0].tile});
  for (uint32_t i = 0; i < count; i++) {
    const tessi_sign_t sign = ((const tessi_sign_t *)items)[i];
    TESSI_EXPECT(state,
                 tessi_box_contains(crowd->world->shape.bounds, sign.tile) && sign.marks &&
                     !(sign.marks & ~(uint32_t)TESSI_SIGN_MARKS),
                 "a sign is outside the world or means nothing");
    TESSI_TRY(put_sign(crowd, sign));
    TESSI_EXPECT(state, board->signs.count == i + 1, "a tile has two signs");
  }
  board->signs_stamp = stamp;
  return TESS_OK;
}

tess_status_t tessi_signs_transfer(tess_crowd_t *crowd, tess_state_t *state) {
  if (state->mode == TESSI_HASHING) return hash_signs(&crowd->board, state);
  return state->mode == TESSI_SAVING ? save_signs(crowd, state) : load_signs(crowd, state);
}
