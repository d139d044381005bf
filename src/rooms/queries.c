/* Questions about rooms. Each may run on several threads at once, so none keeps scratch memory. */
#include "rooms/rooms.h"

static uint32_t id_at(const tess_rooms_t *rooms, tess_coord_t tile) {
  if (!tessi_box_contains(rooms->world->shape.bounds, tile)) return 0;
  const tessi_slot_t slot = tessi_world_slot_at(rooms->world, tile);
  return slot == TESSI_NO_SLOT ? 0 : *tessi_census_row(&rooms->census, slot, tile);
}

tess_room_t tess_rooms_at(const tess_rooms_t *rooms, tess_coord_t tile) {
  if (!rooms || !tessi_is_open(TESSI_CALL(&rooms->world->env))) return (tess_room_t){0};
  return (tess_room_t){id_at(rooms, tile)};
}

/* A room whose chunks have all been evicted since the last update has no tiles. */
static tess_status_t find_room(tessi_call_t call, tess_rooms_t *rooms, tess_room_t id,
                               tessi_room_t *room) {
  if (tessi_rooms_place(rooms, id.id) == TESSI_ABSENT)
    return TESSI_FAIL(call, TESS_ERROR_STALE, "there is no room %u", id.id);
  if (tessi_cursor_is_behind(rooms->census.changes)) {
    tessi_lock(&rooms->lock);
    const bool behind = tessi_cursor_is_behind(rooms->census.changes);
    const tess_status_t status = behind ? tessi_census_refresh(&rooms->census) : TESS_OK;
    tessi_unlock(&rooms->lock);
    TESSI_TRY(status);
  }
  const tessi_room_t *found = tessi_census_find(&rooms->census, id.id);
  *room = found ? *found : (tessi_room_t){id.id, .bounds = TESSI_EMPTY_BOX};
  return TESS_OK;
}

/* ---- Size and bounds ---- */

static bool is_at_edge(const tess_rooms_t *rooms, const tessi_room_t *room) {
  const tess_box_t world = rooms->world->shape.bounds;
  const tess_coord_t stride = tessi_nav_moves(rooms->nav)->stride;
  const tess_coord_t reach = tessi_coord_add(stride, tessi_nav_spread(rooms->nav));
  return room->tiles > 0 &&
         !(tessi_box_contains(world, tessi_coord_sub(room->bounds.min, stride)) &&
           tessi_box_contains(world, tessi_coord_add(room->bounds.max, reach)));
}

/* Whether a step in one direction leads from a tally's tiles into a chunk that is not resident. */
static bool leads_to_unknown(const tess_rooms_t *rooms, const tessi_tally_t *tally,
                             tess_coord_t step) {
  const tess_box_t moved = {tessi_coord_add(tally->bounds.min, step),
                            tessi_coord_add(tally->bounds.max, step)};
  for (tessi_pieces_t piece = tessi_pieces(&rooms->world->shape, moved);
       tessi_pieces_next(&piece);) {
    if (tessi_world_slot(rooms->world, piece.chunk) != TESSI_NO_SLOT) continue;
    TESSI_FOR_ROWS(first, piece.box) {
      for (tess_coord_t tile = first; tile.x <= piece.box.max.x; tile.x++)
        if (id_at(rooms, tessi_coord_sub(tile, step)) == tally->room) return true;
    }
  }
  return false;
}

static bool is_at_unknown(const tess_rooms_t *rooms, const tessi_room_t *room) {
  if (!rooms->world->residency.sparse) return false;
  const tessi_tally_t *tallies = rooms->census.tallies.items;
  for (uint32_t at = room->first_tally; at; at = tallies[at].next)
    for (uint32_t side = 0; side < tessi_nav_side_count(rooms->nav); side++)
      if (leads_to_unknown(rooms, &tallies[at], tessi_nav_vector(rooms->nav, side))) return true;
  return false;
}

tess_status_t tess_room_info(tess_rooms_t *rooms, tess_room_t room, tess_room_info_t *info) {
  TESSI_ENTER(rooms, &rooms->world->env);
  TESSI_REQUIRE_GIVEN(call, info);
  TESSI_TRY(TESSI_CHECK_RESULT(call, info));
  tessi_room_t found;
  TESSI_TRY(find_room(call, rooms, room, &found));
  const tess_room_info_t result = {.flags =
                                       (is_at_edge(rooms, &found) ? TESS_ROOM_AT_EDGE : 0U) |
                                       (is_at_unknown(rooms, &found) ? TESS_ROOM_AT_UNKNOWN : 0U),
                                   .tile_count = found.tiles,
                                   .bounds = found.bounds};
  TESSI_WRITE_RESULT(info, &result);
  return TESS_OK;
}

/* ---- Lists ---- */

typedef struct listing_t listing_t;

/* A walk over one room's tiles, and the caller's array that it fills. */
struct listing_t {
  tess_rooms_t *rooms;
  uint32_t room;
  tess_status_t (*see_tile)(listing_t *listing, tess_coord_t tile);
  tess_status_t (*see_door)(listing_t *listing, tess_room_door_t door);
  void *items;
  uint32_t capacity, count;
  tessi_pair_vec_t neighbours;
};

static tess_status_t check_list(tessi_call_t call, const void *items, uint32_t capacity,
                                const uint32_t *count) {
  TESSI_REQUIRE(call, items || capacity == 0, "the array is NULL, but has a capacity of %u",
                capacity);
  TESSI_REQUIRE_GIVEN(call, count);
  return TESS_OK;
}

/* Whether all steps from a tile plainly stay in its room, as they do from most. `offsets` lead from
 * its id to those of its sides. */
static bool is_inland(const tess_nav_t *nav, tessi_node_t node, const uint32_t *id,
                      const ptrdiff_t *offsets) {
  uint32_t foreign = 0;
  for (uint32_t side = 0; side < tessi_nav_side_count(nav); side++)
    foreign |= (uint32_t)(id[offsets[side]] != *id) << side;
  return !(foreign & tessi_nav_exits(nav, node)) && !tessi_nav_is_linked(nav, node);
}

static tess_status_t walk_tally(listing_t *listing, const tessi_tally_t *tally) {
  const tess_nav_t *nav = listing->rooms->walkers;
  const tessi_shape_t *shape = &listing->rooms->world->shape;
  const tess_coord_t stride = tessi_nav_moves(nav)->stride;
  const tess_box_t inner = {tessi_coord_add(tally->bounds.min, stride),
                            tessi_coord_sub(tally->bounds.max, stride)};
  ptrdiff_t offsets[TESSI_MAX_DIRECTIONS];
  for (uint32_t side = 0; side < tessi_nav_side_count(nav); side++) {
    const tess_coord_t step = tessi_nav_vector(nav, side);
    offsets[side] =
        step.x + step.y * (ptrdiff_t)shape->stride_y + step.z * (ptrdiff_t)shape->stride_z;
  }
  TESSI_FOR_ROWS(first, tally->bounds) {
    const uint32_t *id = tessi_census_row(&listing->rooms->census, tally->slot, first);
    tessi_node_t node = listing->see_door ? tessi_nav_node(nav, first) : 0;
    for (tess_coord_t tile = first; tile.x <= tally->bounds.max.x; tile.x++, id++, node++)
      if (*id == listing->room && !(listing->see_door && tessi_box_contains(inner, tile) &&
                                    is_inland(nav, node, id, offsets)))
        TESSI_TRY(listing->see_tile(listing, tile));
  }
  return TESS_OK;
}

static tess_status_t walk_room(tessi_call_t call, listing_t *listing) {
  tess_world_t *world = listing->rooms->world;
  tessi_room_t room;
  TESSI_TRY(find_room(call, listing->rooms, (tess_room_t){listing->room}, &room));
  if (listing->see_door) TESSI_TRY(tessi_nav_refresh(listing->rooms->walkers, 0));
  const tessi_tally_t *tallies = listing->rooms->census.tallies.items;
  tessi_pair_vec_t chunks = {0};
  tess_status_t status = TESS_OK;
  for (uint32_t at = room.first_tally; at && status == TESS_OK; at = tallies[at].next) {
    const tess_chunk_t chunk = world->chunks.slots.items[tallies[at].slot].chunk;
    status = TESSI_PUSH(&world->env, &chunks, (tessi_pair_t){chunk.key, at});
  }
  tessi_sort_pairs(chunks.items, chunks.count);
  for (uint32_t i = 0; i < chunks.count && status == TESS_OK; i++)
    status = walk_tally(listing, &tallies[chunks.items[i].value]);
  tessi_release(&world->env, chunks.items);
  return status;
}

static tess_status_t list_tile(listing_t *listing, tess_coord_t tile) {
  if (listing->count < listing->capacity) ((tess_coord_t *)listing->items)[listing->count] = tile;
  listing->count++;
  return TESS_OK;
}

tess_status_t tess_rooms_list(const tess_rooms_t *rooms, tess_room_t *list, uint32_t capacity,
                              uint32_t *count) {
  TESSI_ENTER(rooms, &rooms->world->env);
  TESSI_TRY(check_list(call, list, capacity, count));
  *count = rooms->live.count;
  for (uint32_t i = 0; i < TESSI_MIN(capacity, *count); i++) list[i].id = rooms->live.items[i];
  return TESS_OK;
}

tess_status_t tess_room_tiles(tess_rooms_t *rooms, tess_room_t room, tess_coord_t *tiles,
                              uint32_t capacity, uint32_t *count) {
  TESSI_ENTER(rooms, &rooms->world->env);
  TESSI_TRY(check_list(call, tiles, capacity, count));
  listing_t listing = {rooms, room.id, list_tile, .items = tiles, .capacity = capacity};
  TESSI_TRY(walk_room(call, &listing));
  *count = listing.count;
  return TESS_OK;
}

/* ---- Doors ---- */

static bool is_side_or_link(const tess_nav_t *nav, tessi_step_t step) {
  return step.code < tessi_nav_side_count(nav) || step.code >= TESSI_FIRST_LINK;
}

/* Tells of each other room that is one step from a tile of a doorway, and says if there was one. */
static tess_status_t look_beyond(listing_t *listing, tess_room_door_t door, tessi_node_t node,
                                 bool *found) {
  const tess_nav_t *nav = listing->rooms->walkers;
  uint32_t told[TESSI_MAX_STEPS], count = 0;
  tessi_step_t step;
  for (tessi_steps_t it = tessi_steps(nav, node, TESSI_FORWARD); tessi_steps_next(&it, &step);) {
    door.beyond.id = id_at(listing->rooms, tessi_nav_tile(nav, step.node));
    bool is_new = is_side_or_link(nav, step) && door.beyond.id && door.beyond.id != listing->room;
    for (uint32_t i = 0; i < count; i++) is_new &= told[i] != door.beyond.id;
    if (!is_new) continue;
    told[count++] = door.beyond.id;
    TESSI_TRY(listing->see_door(listing, door));
  }
  *found = count > 0;
  return TESS_OK;
}

/* A doorway may be several tiles deep, so this goes straight on until it is beside another room. */
static tess_status_t go_through(listing_t *listing, tess_room_door_t door, tessi_step_t step) {
  const tess_nav_t *nav = listing->rooms->walkers;
  do {
    bool found;
    TESSI_TRY(look_beyond(listing, door, step.node, &found));
    if (found) return TESS_OK;
  } while (step.code < TESSI_FIRST_LINK && tessi_nav_take(nav, step.node, step.code, &step) &&
           !id_at(listing->rooms, tessi_nav_tile(nav, step.node)));
  return listing->see_door(listing, door);
}

static tess_status_t find_doors(listing_t *listing, tess_coord_t inside) {
  const tess_nav_t *nav = listing->rooms->walkers;
  const tessi_node_t node = tessi_nav_node(nav, inside);
  if (!tessi_nav_is_open(nav, node)) return TESS_OK;
  tessi_step_t step;
  for (tessi_steps_t it = tessi_steps(nav, node, TESSI_FORWARD); tessi_steps_next(&it, &step);) {
    if (!is_side_or_link(nav, step)) continue;
    const tess_coord_t tile = tessi_nav_follow(nav, inside, step.code);
    const tess_room_door_t door = {inside, tile, {id_at(listing->rooms, tile)}};
    if (door.beyond.id == listing->room) continue;
    TESSI_TRY(door.beyond.id ? listing->see_door(listing, door) : go_through(listing, door, step));
  }
  return TESS_OK;
}

static tess_status_t list_door(listing_t *listing, tess_room_door_t door) {
  if (listing->count < listing->capacity)
    ((tess_room_door_t *)listing->items)[listing->count] = door;
  listing->count++;
  return TESS_OK;
}

static tess_status_t note_neighbour(listing_t *listing, tess_room_door_t door) {
  if (!door.beyond.id) return TESS_OK;
  return TESSI_PUSH(&listing->rooms->world->env, &listing->neighbours,
                    (tessi_pair_t){door.beyond.id});
}

tess_status_t tess_room_doors(tess_rooms_t *rooms, tess_room_t room, tess_room_door_t *doors,
                              uint32_t capacity, uint32_t *count) {
  TESSI_ENTER(rooms, &rooms->world->env);
  TESSI_TRY(check_list(call, doors, capacity, count));
  listing_t listing = {rooms, room.id, find_doors, list_door, doors, capacity};
  TESSI_TRY(walk_room(call, &listing));
  *count = listing.count;
  return TESS_OK;
}

tess_status_t tess_room_neighbours(tess_rooms_t *rooms, tess_room_t room, tess_room_t *neighbours,
                                   uint32_t capacity, uint32_t *count) {
  TESSI_ENTER(rooms, &rooms->world->env);
  TESSI_TRY(check_list(call, neighbours, capacity, count));
  listing_t listing = {rooms, room.id, find_doors, note_neighbour};
  const tess_status_t status = walk_room(call, &listing);
  if (status == TESS_OK) {
    tessi_sort_distinct(&listing.neighbours);
    *count = listing.neighbours.count;
    for (uint32_t i = 0; i < TESSI_MIN(capacity, *count); i++)
      neighbours[i].id = (uint32_t)listing.neighbours.items[i].key;
  }
  tessi_release(&rooms->world->env, listing.neighbours.items);
  return status;
}
