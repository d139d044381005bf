#include "nav/regions.h"

/* ---- Regions ---- */

static tess_status_t add_region(tessi_regions_t *regions, uint32_t *region) {
  *region = regions->regions.count;
  return TESSI_PUSH(regions->env, &regions->regions, (tessi_region_t){.parent = *region});
}

static void merge_regions(tessi_regions_t *regions, uint32_t piece_a, uint32_t piece_b) {
  tessi_region_t *a = &regions->regions.items[tessi_region_of_piece(regions, piece_a)];
  tessi_region_t *b = &regions->regions.items[tessi_region_of_piece(regions, piece_b)];
  if (a == b) return;
  tessi_region_t *root = a->rank < b->rank ? b : a, *child = root == a ? b : a;
  root->rank += a->rank == b->rank;
  root->fringe_pieces += child->fringe_pieces;
  child->parent = root->parent;
  regions->passages_stale = true;
}

/* Edits leave unused regions behind. Numbering afresh needs no more than one for each piece. */
static void renumber_regions(tessi_regions_t *regions) {
  tessi_piece_t *pieces = regions->pieces.items;
  regions->regions.count = regions->pieces.count;
  for (uint32_t piece = 1; piece < regions->pieces.count; piece++) {
    regions->regions.items[piece] = (tessi_region_t){piece, 0, pieces[piece].on_fringe};
    if (pieces[piece].region) pieces[piece].region = piece;
  }
  for (uint32_t piece = 1; piece < regions->pieces.count; piece++)
    for (uint32_t arc = pieces[piece].first_arc; arc; arc = regions->arcs.items[arc].next)
      merge_regions(regions, piece, regions->arcs.items[arc].piece);
  regions->passages_stale = true;
}

/* ---- Pieces and their borders ---- */

tess_status_t tessi_pieces_reset(tessi_regions_t *regions) {
  regions->pieces.count = regions->arcs.count = regions->regions.count = 0;
  regions->free_piece = regions->free_arc = regions->suspects.count = 0;
  regions->passages_stale = true;
  TESSI_TRY(TESSI_PUSH(regions->env, &regions->pieces, (tessi_piece_t){0}));
  TESSI_TRY(TESSI_PUSH(regions->env, &regions->arcs, (tessi_arc_t){0}));
  return TESSI_PUSH(regions->env, &regions->regions, (tessi_region_t){0});
}

static tess_status_t suspect(tessi_regions_t *regions, uint32_t piece) {
  return TESSI_PUSH(regions->env, &regions->suspects, (tessi_pair_t){0, piece});
}

tess_status_t tessi_piece_add(tessi_regions_t *regions, tessi_slot_t slot, uint32_t *piece) {
  uint32_t region;
  TESSI_TRY(add_region(regions, &region));
  TESSI_TRY(TESSI_RESERVE_MORE(regions->env, &regions->pieces, 1));
  *piece = regions->free_piece ? regions->free_piece : regions->pieces.count++;
  if (regions->free_piece) regions->free_piece = regions->pieces.items[*piece].next;
  regions->pieces.items[*piece] =
      (tessi_piece_t){.region = region, .next = regions->first_by_slot.items[slot]};
  regions->first_by_slot.items[slot] = *piece;
  /* While the graph is built, no region can come apart. */
  return regions->sound ? suspect(regions, *piece) : TESS_OK;
}

void tessi_piece_set_on_fringe(tessi_regions_t *regions, uint32_t piece) {
  if (regions->pieces.items[piece].on_fringe) return;
  regions->pieces.items[piece].on_fringe = true;
  regions->regions.items[tessi_region_of_piece(regions, piece)].fringe_pieces++;
}

/* Where the number of the arc between two pieces is kept; it is 0 if there is none. */
static uint32_t *find_arc(tessi_regions_t *regions, uint32_t from, uint32_t to) {
  uint32_t *arc = &regions->pieces.items[from].first_arc;
  while (*arc && regions->arcs.items[*arc].piece != to) arc = &regions->arcs.items[*arc].next;
  return arc;
}

/* Gives whether the arc is new. There must be room for it. */
static bool add_contact(tessi_regions_t *regions, uint32_t from, uint32_t to) {
  uint32_t *arc = find_arc(regions, from, to);
  if (*arc == 0) {
    *arc = regions->free_arc ? regions->free_arc : regions->arcs.count++;
    if (regions->free_arc) regions->free_arc = regions->arcs.items[*arc].next;
    regions->arcs.items[*arc] = (tessi_arc_t){.piece = to};
  }
  return regions->arcs.items[*arc].contacts++ == 0;
}

static void remove_arc(tessi_regions_t *regions, uint32_t from, uint32_t to) {
  uint32_t *place = find_arc(regions, from, to);
  const uint32_t arc = *place;
  *place = regions->arcs.items[arc].next;
  regions->arcs.items[arc].next = regions->free_arc;
  regions->free_arc = arc;
}

tess_status_t tessi_pieces_touch(tessi_regions_t *regions, uint32_t a, uint32_t b) {
  TESSI_TRY(TESSI_RESERVE_MORE(regions->env, &regions->arcs, 2));
  add_contact(regions, a, b);
  if (add_contact(regions, b, a)) merge_regions(regions, a, b);
  return TESS_OK;
}

bool tessi_pieces_part(tessi_regions_t *regions, uint32_t a, uint32_t b) {
  tessi_arc_t *arc = &regions->arcs.items[*find_arc(regions, a, b)];
  if (arc->contacts < 2) return false;
  arc->contacts--;
  regions->arcs.items[*find_arc(regions, b, a)].contacts--;
  return true;
}

tess_status_t tessi_piece_drop(tessi_regions_t *regions, tessi_slot_t slot, uint32_t id) {
  tessi_piece_t *piece = &regions->pieces.items[id];
  while (piece->first_arc) {
    const uint32_t other = regions->arcs.items[piece->first_arc].piece;
    TESSI_TRY(suspect(regions, other));
    remove_arc(regions, id, other);
    remove_arc(regions, other, id);
  }
  regions->regions.items[tessi_region_of_piece(regions, id)].fringe_pieces -= piece->on_fringe;
  uint32_t *place = &regions->first_by_slot.items[slot];
  while (*place != id) place = &regions->pieces.items[*place].next;
  *place = piece->next;
  *piece = (tessi_piece_t){.next = regions->free_piece};
  regions->free_piece = id;
  regions->passages_stale = true;
  return TESS_OK;
}

tess_status_t tessi_pieces_drop(tessi_regions_t *regions, tessi_slot_t slot) {
  regions->passages_stale = true;
  while (regions->first_by_slot.items[slot])
    TESSI_TRY(tessi_piece_drop(regions, slot, regions->first_by_slot.items[slot]));
  return TESS_OK;
}

/* ---- Splitting ----
 *
 * A party sets out from each suspect, and all advance together. Parties that meet become one. One
 * that runs out of pieces has found a region of its own; the last one left keeps the old region and
 * need not finish. So a split costs about as much as its smaller side. */

static tessi_party_t *party_of(tessi_regions_t *regions, uint32_t piece) {
  tessi_party_t *parties = regions->parties.items;
  uint32_t party = regions->pieces.items[piece].party;
  while (parties[party].leader != party)
    party = parties[party].leader = parties[parties[party].leader].leader;
  return &parties[party];
}

/* Gives how many parties fewer are under way afterwards. */
static uint32_t advance_party(tessi_regions_t *regions, uint32_t piece) {
  tessi_party_t *party = party_of(regions, piece);
  uint32_t fewer = 0;
  for (uint32_t arc = regions->pieces.items[piece].first_arc; arc;
       arc = regions->arcs.items[arc].next) {
    const uint32_t other = regions->arcs.items[arc].piece;
    if (regions->pieces.items[other].party == 0) {
      regions->pieces.items[other].party = party->leader;
      party->pending++;
      TESSI_APPEND(&regions->scratch, other);
      continue;
    }
    tessi_party_t *met = party_of(regions, other);
    if (met == party) continue;
    met->leader = party->leader;
    party->pending += met->pending;
    fewer++;
  }
  return fewer + (--party->pending == 0);
}

static tess_status_t rehome_found_pieces(tessi_regions_t *regions, uint32_t old_region) {
  for (uint32_t i = 0; i < regions->scratch.count; i++) {
    tessi_party_t *party = party_of(regions, regions->scratch.items[i]);
    tessi_piece_t *piece = &regions->pieces.items[regions->scratch.items[i]];
    piece->party = 0;
    if (party->pending > 0) continue;
    if (!party->region) TESSI_TRY(add_region(regions, &party->region));
    piece->region = party->region;
    regions->regions.items[old_region].fringe_pieces -= piece->on_fringe;
    regions->regions.items[party->region].fringe_pieces += piece->on_fringe;
  }
  return TESS_OK;
}

static tess_status_t split_region(tessi_regions_t *regions, const tessi_pair_t *suspects,
                                  uint32_t count) {
  tessi_u32_vec_t *queue = &regions->scratch;
  TESSI_TRY(TESSI_RESERVE(regions->env, queue, regions->pieces.count));
  TESSI_TRY(TESSI_RESERVE(regions->env, &regions->parties, (uint64_t)count + 1));
  queue->count = 0;
  for (uint32_t i = 0; i < count; i++) {
    tessi_piece_t *piece = &regions->pieces.items[suspects[i].value];
    if (piece->party) continue;
    TESSI_APPEND(queue, (uint32_t)suspects[i].value);
    piece->party = queue->count;
    regions->parties.items[piece->party] = (tessi_party_t){.leader = piece->party, .pending = 1};
  }
  for (uint32_t head = 0, under_way = queue->count; under_way > 1; head++)
    under_way -= advance_party(regions, queue->items[head]);
  return rehome_found_pieces(regions, (uint32_t)suspects->key);
}

tess_status_t tessi_pieces_split(tessi_regions_t *regions) {
  tessi_pair_t *suspects = regions->suspects.items;
  const uint32_t count = regions->suspects.count;
  regions->suspects.count = 0;
  for (uint32_t i = 0; i < count; i++)
    suspects[i].key = tessi_region_of_piece(regions, (uint32_t)suspects[i].value);
  tessi_sort_pairs(suspects, count);
  for (uint32_t first = 0, end = 0; first < count; first = end) {
    while (end < count && suspects[end].key == suspects[first].key) end++;
    if (suspects[first].key && end - first > 1)
      TESSI_TRY(split_region(regions, &suspects[first], end - first));
  }
  if (regions->regions.count / 2 > regions->pieces.count) renumber_regions(regions);
  return TESS_OK;
}
