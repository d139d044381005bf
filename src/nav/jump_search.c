/* A* over jump points. An arrival's code is the direction of the scan that ended on it, or that of
 * a sweep that was cut short there. Jumps can look for only one tile, so if the aim has more, they
 * go backwards, from all of those to the start.
 *
 * A few arrivals with one key are expanded together: first their scans are listed, then those are
 * followed, and then the ones that gain are queued. So few branches depend on the map, and the
 * scans wait for memory together.
 *
 * With diagonals, keys are rounded down, so that more are equal. A tile may then be expanded twice,
 * and a route is the cheapest only once every key that rounds like its cost has been seen. */
#include "nav/jumps.h"
#include "nav/regions.h"
#include "nav/searcher.h"

#include <string.h>

enum { EXPANSION_WORK = 4, SWEPT_TILES_PER_WORK = 8 };

/* The rest of a longer sweep waits in the queue, where most will stay. */
enum { SWEEP_PER_SCAN_DIRECTION = 8, MAX_SWEEP = TESSI_PLANE_SIDES * SWEEP_PER_SCAN_DIRECTION };

/* Keys are rounded to about 2.5 tiles. In clutter that would redo too much, so there it is 0.6. */
enum { KEY_SHIFT = 10, CLUTTERED_KEY_SHIFT = 8, CLUTTERED_IS_ONE_CORNER_IN = 10 };

/* Keys that are this little above the first stay exact, and go one at a time: on open ground, very
 * many tiles have them, and few of those need be seen. */
enum { EXACT_DETOUR = 3 * TESS_COST_STRAIGHT };

/* For each arrival: four sweeps with two scans a tile, a rest and a look for the goal; and its own
 * scans and look. */
enum { MAX_BEAM = 8, MAX_ARRIVALS = MAX_BEAM * (4 * (2 * MAX_SWEEP + 2) + TESSI_PLANE_SIDES + 1) };

enum { ANY_DIRECTION = 8 };

static const int8_t along_u[] = {1, -1, 0, 0, 1, -1, 1, -1};
static const int8_t along_v[] = {0, 0, 1, -1, 1, -1, -1, 1};

/* The two scans that start from each tile of a sweep. */
static const uint8_t scans_of[][2] = {
    [2] = {0, 1}, [3] = {0, 1}, [4] = {0, 2}, [5] = {1, 3}, [6] = {0, 3}, [7] = {1, 2}};

/* A tile on the way, and how far the goal is from it. */
typedef struct {
  tessi_node_t node;
  int32_t u, v;
  uint32_t parent; /* the arrival that it was reached from */
  uint64_t cost;
} place_t;

/* A scan that will end on a jump point: its direction, after some steps of a sweep from a
 * member of the beam. Each has a byte. */
typedef uint32_t scan_t;

static scan_t make_scan(uint32_t member, uint32_t steps, uint32_t sweep, uint32_t direction) {
  return member << 24 | sweep << 16 | direction << 8 | steps;
}

typedef struct {
  const uint8_t *signs;
  const tessi_scan_lengths_t *lengths;
  uint32_t offsets[8];
  uint64_t costs[8];
  uint64_t straight, saving; /* by taking a diagonal for two straight steps */
  uint32_t *labels;
  uint32_t key_shift;
  uint64_t exact_below;
  uint64_t bound;       /* the cost of the best route so far */
  tessi_arrival_t *end; /* of the arrivals, which are not all queued yet */
} jumper_t;

static bool is_cluttered(const tess_nav_t *nav) {
  return nav->corner_count > nav->open_count / CLUTTERED_IS_ONE_CORNER_IN;
}

static jumper_t make_jumper(tess_search_t *search) {
  const tess_nav_t *nav = search->nav;
  jumper_t jumper = {.signs = nav->jumps->signs,
                     .lengths = nav->jumps->lengths,
                     .labels = search->frontier.labels.items,
                     .exact_below = search->exact_below,
                     .bound = search->last ? search->frontier.arrivals.items[search->last].cost
                                           : TESS_NO_COST};
  for (uint32_t direction = 0; direction < TESSI_COUNT(jumper.offsets); direction++) {
    jumper.offsets[direction] = nav->moves.offset[direction];
    jumper.costs[direction] = (uint64_t)nav->cheapest * nav->moves.factor[direction];
  }
  jumper.straight = jumper.costs[0];
  if (!nav->moves.diagonals) return jumper;
  jumper.saving = 2 * jumper.straight - jumper.costs[TESSI_PLANE_SIDES];
  jumper.key_shift = is_cluttered(nav) ? CLUTTERED_KEY_SHIFT : KEY_SHIFT;
  return jumper;
}

static place_t place_of(uint32_t row, tessi_node_t node, tessi_node_t goal, uint32_t cost) {
  return (place_t){node, (int32_t)(goal % row - node % row), (int32_t)(goal / row - node / row), 0,
                   cost};
}

TESSI_INLINE place_t moved(const jumper_t *jumper, place_t place, uint32_t direction,
                           uint32_t steps) {
  return (place_t){place.node + steps * jumper->offsets[direction],
                   place.u - (int32_t)steps * along_u[direction],
                   place.v - (int32_t)steps * along_v[direction], place.parent,
                   place.cost + steps * jumper->costs[direction]};
}

TESSI_INLINE uint64_t key_of(const jumper_t *jumper, place_t place) {
  const uint32_t u = (uint32_t)abs(place.u), v = (uint32_t)abs(place.v);
  return place.cost + (u + v) * jumper->straight - TESSI_MIN(u, v) * jumper->saving;
}

TESSI_INLINE uint32_t rounded(const jumper_t *jumper, uint64_t key) {
  const uint64_t exact = TESSI_MIN(key, jumper->exact_below);
  return (uint32_t)(exact + ((key - exact) >> jumper->key_shift));
}

TESSI_INLINE void arrive(jumper_t *jumper, place_t place, uint32_t code) {
  const uint64_t key = key_of(jumper, place);
  if (key >= jumper->bound) return;
  const uint32_t label = ~(uint32_t)place.cost, old = jumper->labels[place.node];
  jumper->labels[place.node] = TESSI_MAX(label, old);
  *jumper->end = (tessi_arrival_t){
      place.node, (uint32_t)place.cost, rounded(jumper, key), place.parent, 0, code};
  jumper->end += label > old;
}

TESSI_INLINE uint32_t scan_length(const jumper_t *jumper, tessi_node_t node, uint32_t direction) {
  uint32_t skipped = 0;
  while (jumper->lengths[node].by_direction[direction] == TESSI_LONG_SCAN) {
    skipped += TESSI_LONG_SCAN - 1;
    node += (TESSI_LONG_SCAN - 1) * jumper->offsets[direction];
  }
  return skipped + jumper->lengths[node].by_direction[direction];
}

/* The goal must be in line with the place, in a direction that scans have. */
TESSI_INLINE void scan_for_goal(jumper_t *jumper, place_t place) {
  const uint32_t direction = place.v ? 2 + (place.v < 0) : place.u < 0;
  const uint32_t steps = (uint32_t)abs(place.u + place.v);
  if (steps <= scan_length(jumper, place.node, direction))
    arrive(jumper, moved(jumper, place, direction, steps), direction);
}

/* Adds to the scans, and gives how many steps it took. The first must be legal. */
TESSI_INLINE uint32_t sweep(jumper_t *jumper, place_t from, uint32_t member, uint32_t direction,
                            uint32_t most, scan_t **scans) {
  const uint32_t a = scans_of[direction][0], b = scans_of[direction][1];
  const uint32_t onward = 1U << direction, offset = jumper->offsets[direction];
  const size_t a_bit = (size_t)1 << a, b_bit = (size_t)1 << b;
  const scan_t first = make_scan(member, 0, direction, a), a_to_b = make_scan(0, 0, 0, b - a);
  const uint8_t *tile = &jumper->signs[from.node];
  scan_t scan = first, *list = *scans;
  size_t signs, count = 0;
  do {
    tile += (int32_t)offset;
    signs = *tile;
    list[count] = ++scan;
    count += (signs & a_bit) != 0;
    list[count] = scan + a_to_b;
    count += (signs & b_bit) != 0;
  } while (signs & onward && scan != first + most);
  *scans += count;
  const uint32_t steps = scan - first;
  if (signs & onward) arrive(jumper, moved(jumper, from, direction, steps), direction);

  const int32_t to_row = from.v * along_v[direction], to_column = from.u * along_u[direction];
  const int32_t to_line = along_u[direction] ? TESSI_MIN(to_row, to_column) : to_row;
  if ((uint32_t)(to_line - 1) < steps)
    scan_for_goal(jumper, moved(jumper, from, direction, (uint32_t)to_line));
  return steps;
}

/* A bit for each direction in which routes go on from an arrival. */
static uint32_t ways_on(const tess_nav_t *nav, tessi_node_t node, uint32_t code) {
  /* For each set of sides that a scan can give, the diagonals between two of them. */
  static const uint8_t between[16] = {[0x5] = 0x10, [0xA] = 0x20, [0x9] = 0x40, [0x6] = 0x80,
                                      [0xD] = 0x50, [0xE] = 0xA0, [0x7] = 0x90, [0xB] = 0x60};
  if (code >= tessi_scan_count(&nav->moves)) return code == ANY_DIRECTION ? 0xFF : 1U << code;
  const tessi_cell_t *cells = nav->cells.items;
  const uint32_t sides =
      1U << code | tessi_jump_turns(cells[node - nav->moves.offset[code]], cells[node], code);
  return sides | between[sides];
}

typedef struct {
  uint32_t count;
  place_t places[MAX_BEAM];
  uint64_t ways; /* a byte for each */
} beam_t;

/* Without diagonals so many keys are equal that a beam would flood open ground. */
TESSI_INLINE void fill_beam(tess_search_t *search, jumper_t *jumper, beam_t *beam,
                            tessi_node_t goal, uint32_t scan_count) {
  const bool diagonals = scan_count == TESSI_PLANE_SIDES;
  beam->count = 0;
  beam->ways = 0;
  const bool wide = diagonals && search->frontier.last_key >= jumper->exact_below;
  while (beam->count < (wide ? MAX_BEAM : 1)) {
    const uint32_t index = tessi_frontier_take_equal(&search->frontier);
    if (index == 0) return;
    const tessi_arrival_t *from = &search->frontier.arrivals.items[index];
    place_t place = place_of(jumper->offsets[2], from->node, goal, from->cost);
    place.parent = index;
    if (search->last && key_of(jumper, place) >= jumper->bound) continue;
    if (from->node == goal) {
      search->last = index;
      jumper->bound = from->cost;
      continue;
    }
    if (place.v == 0 || (place.u == 0 && diagonals)) scan_for_goal(jumper, place);
    const uint64_t ways = ways_on(search->nav, from->node, from->code) & jumper->signs[from->node];
    beam->ways |= ways << 8 * beam->count;
    beam->places[beam->count++] = place;
  }
}

/* Gives the work that it took. */
TESSI_INLINE uint32_t expand(jumper_t *jumper, const beam_t *beam, uint32_t scan_count) {
  const uint64_t scan_bits = 0x0101010101010101U * ((1U << scan_count) - 1);
  scan_t scans[MAX_ARRIVALS], *end = scans;
  for (uint32_t member = 0; member < beam->count; member++)
    for (uint32_t direction = 0; direction < scan_count; direction++) {
      *end = make_scan(member, 0, 0, direction);
      end += beam->ways >> (8 * member + direction) & 1;
    }
  uint32_t swept = 0;
  for (uint64_t ways = beam->ways & ~scan_bits; ways; ways &= ways - 1) {
    const uint32_t bit = tessi_lowest_bit(ways);
    swept += sweep(jumper, beam->places[bit / 8], bit / 8, bit % 8,
                   scan_count * SWEEP_PER_SCAN_DIRECTION, &end);
  }
  for (const scan_t *scan = scans; scan < end; scan++) {
    const uint32_t direction = *scan >> 8 & 0xFF;
    const place_t start =
        moved(jumper, beam->places[*scan >> 24], *scan >> 16 & 0xFF, *scan & 0xFF);
    arrive(jumper, moved(jumper, start, direction, scan_length(jumper, start.node, direction)),
           direction);
  }
  return EXPANSION_WORK * beam->count + swept / SWEPT_TILES_PER_WORK;
}

TESSI_INLINE void queue_new_arrivals(tessi_frontier_t *frontier, const jumper_t *jumper) {
  const uint32_t count = (uint32_t)(jumper->end - frontier->arrivals.items);
  for (uint32_t index = frontier->arrivals.count; index < count; index++)
    tessi_frontier_file(frontier, index, frontier->arrivals.items[index].key);
  frontier->arrivals.count = count;
}

static bool goes_backwards(const tess_search_t *search) {
  return !tessi_goal_is_one_tile(&search->aim);
}

static tessi_node_t goal_of(const tess_search_t *search) {
  return tessi_grid_node(&search->nav->grid,
                         goes_backwards(search) ? search->request.start : search->aim.tile);
}

static tess_status_t set_out(tess_search_t *search, jumper_t *jumper, tessi_node_t node,
                             tessi_node_t goal) {
  tessi_frontier_t *frontier = &search->frontier;
  TESSI_TRY(TESSI_RESERVE_MORE(search->env, &frontier->arrivals, 1));
  jumper->end = &frontier->arrivals.items[frontier->arrivals.count];
  const place_t place = place_of(jumper->offsets[2], node, goal, 0);
  if (frontier->arrivals.count == 1)
    search->exact_below = jumper->exact_below =
        key_of(jumper, place) + (is_cluttered(search->nav) ? 0 : EXACT_DETOUR);
  arrive(jumper, place, ANY_DIRECTION);
  queue_new_arrivals(frontier, jumper);
  return TESS_OK;
}

static tess_status_t begin(tess_search_t *search) {
  const tess_nav_t *nav = search->nav;
  const tess_goal_t *aim = &search->aim;
  const tessi_node_t goal = goal_of(search);
  search->last = 0;
  jumper_t jumper = make_jumper(search);
  if (!goes_backwards(search))
    return set_out(search, &jumper, tessi_grid_node(&nav->grid, search->request.start), goal);
  const uint32_t region = tessi_region_at(nav->regions, goal);
  for (uint32_t i = 0; i < tessi_goal_count(aim); i++)
    for (tessi_goal_walk_t walk = tessi_goal_walk(nav, aim, tessi_goal_targets(aim)[i]);
         tessi_goal_next(&walk); search->work++)
      if (tessi_nav_is_open(nav, walk.node) && tessi_region_at(nav->regions, walk.node) == region)
        TESSI_TRY(set_out(search, &jumper, walk.node, goal));
  return TESS_OK;
}

TESSI_INLINE tess_status_t run_with(tess_search_t *search, uint64_t limit, uint32_t scan_count) {
  tessi_frontier_t *frontier = &search->frontier;
  const tessi_node_t goal = goal_of(search);
  jumper_t jumper = make_jumper(search);
  while (search->work < limit) {
    TESSI_TRY(TESSI_RESERVE_MORE(search->env, &frontier->arrivals, MAX_ARRIVALS));
    if (!tessi_frontier_has_equal(frontier) &&
        (search->last || !tessi_frontier_advance(frontier))) {
      search->progress = search->last ? TESSI_ARRIVED : TESSI_EXHAUSTED;
      search->overflowed = !search->last; /* since the goal is known to be reachable */
      break;
    }
    jumper.end = &frontier->arrivals.items[frontier->arrivals.count];
    beam_t beam;
    fill_beam(search, &jumper, &beam, goal, scan_count);
    search->work += expand(&jumper, &beam, scan_count);
    queue_new_arrivals(frontier, &jumper);
  }
  return TESS_OK;
}

static tess_status_t run(tess_search_t *search, uint64_t limit) {
  return search->nav->moves.diagonals ? run_with(search, limit, 4) : run_with(search, limit, 2);
}

static tess_status_t repeat_code(tess_search_t *search, uint32_t code, uint32_t count) {
  if (count == 0) return TESS_OK;
  TESSI_TRY(TESSI_RESERVE_MORE(search->env, &search->codes, count));
  memset(&search->codes.items[search->codes.count], (int)code, count);
  search->codes.count += count;
  return TESS_OK;
}

static tess_status_t trace(tess_search_t *search, tessi_node_t *end) {
  const tessi_arrival_t *arrivals = search->frontier.arrivals.items;
  const tessi_moves_t *moves = &search->nav->moves;
  uint32_t at = search->last;
  for (; arrivals[at].parent; at = arrivals[at].parent) {
    const place_t leg =
        place_of(moves->offset[2], arrivals[arrivals[at].parent].node, arrivals[at].node, 0);
    const uint32_t u = (uint32_t)abs(leg.u), v = (uint32_t)abs(leg.v);
    const uint32_t swept = moves->diagonals ? TESSI_MIN(u, v) : v;
    const uint32_t diagonal = ((leg.u < 0) == (leg.v < 0) ? 4U : 6U) + (leg.u < 0);
    TESSI_TRY(repeat_code(search, arrivals[at].code, moves->diagonals ? u + v - 2 * swept : u));
    TESSI_TRY(repeat_code(search, moves->diagonals ? diagonal : 2U + (leg.v < 0), swept));
  }
  tessi_u8_vec_t *codes = &search->codes;
  const bool backwards = goes_backwards(search);
  for (uint32_t i = 0; backwards && i < codes->count; i++)
    codes->items[i] = (tessi_code_t)tessi_opposite(codes->items[i]);
  if (!backwards) tessi_reverse_codes(codes);
  *end = arrivals[backwards ? at : search->last].node;
  return TESS_OK;
}

const tessi_kernel_t tessi_jump_kernel = {begin, run, trace};
