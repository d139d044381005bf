#include "crowd/steer.h"

enum {
  STRETCH = 48,

  /* Costs are scaled so that an average straight step of the stretch costs STEP. The estimate of
   * what is left counts GREED for each, which trades the best bend for a much smaller search. */
  STEP = 32,
  GREED = 48,
  /* Tolls for each laid step on the tile that is entered. */
  TOLL_ALONG = 1,
  TOLL_ACROSS = 2,
  TOLL_AGAINST = 10,
  MAX_TOLL = 1000,
  /* Where traffic comes the other way, even rows and columns prefer one direction and odd ones the
   * other. That settles at once which stream takes which side of a corridor. */
  TOLL_WRONG_LANE = 16,
  /* A stretch whose tolls come to less than this is not worth a search. */
  TOLERATED_TOLL = 1,

  KEY_GRAIN = 4,
  BUCKETS = 64 * 64,
  VISITS = 4096, /* the most for a bend that is optional */
  VISITS_ROUND_PINS = 8192,
  VISITS_PER_WORK = 2
};

/* One way of reaching a tile. */
typedef struct {
  tessi_node_t node;
  uint32_t cost;
  int16_t x, y, z; /* from the target */
  uint16_t parent, next_in_bucket;
  uint8_t direction;
} visit_t;

struct tessi_steerer_t {
  tessi_u64_vec_t closed; /* a bit by node; all clear between searches */
  uint32_t visit_count;
  uint64_t full_words, full_buckets[BUCKETS / 64];
  uint16_t newest[BUCKETS];
  visit_t visits[VISITS_ROUND_PINS + TESSI_MAX_DIRECTIONS];
};

typedef struct {
  const tess_crowd_t *crowd;
  const tessi_agent_t *agent;
  const tess_nav_t *nav;
  tess_coord_t target;
  tessi_node_t target_node;
  uint32_t steps;
  bool barred;         /* some of it */
  uint64_t cost, span; /* as routes count them, on this ground and on open ground */
  uint32_t tolls;
  uint64_t cost_scale, span_scale; /* from those to STEP, times 2^32 */
  uint32_t bound;                  /* a bend must cost less than this */
} stretch_t;

tess_status_t tessi_steerer_reserve(tess_crowd_t *crowd, tessi_steerer_t **steerer) {
  tessi_env_t *env = tessi_crowd_env(crowd);
  if (!*steerer) *steerer = TESSI_NEW(env, tessi_steerer_t, 1);
  if (!*steerer) return TESS_ERROR_MEMORY;
  return TESSI_RESERVE(env, &(*steerer)->closed, crowd->board.spots.count / 64 + 1);
}

void tessi_steerer_free(tessi_env_t *env, tessi_steerer_t *steerer) {
  if (steerer) tessi_release(env, steerer->closed.items);
  tessi_release(env, steerer);
}

/* ---- Costs ---- */

/* A bit for each direction that goes against the lanes of a tile. */
static uint32_t wrong_lanes(const tessi_grid_t *grid, tess_coord_t tile) {
  const int32_t u = grid->u.x ? tile.x : tile.y, v = grid->v.y ? tile.y : tile.z;
  return (v & 1 ? 1U : 2U) | (u & 1 ? 8U : 4U);
}

static inline uint32_t toll_of(const tessi_spot_t *spot, uint32_t direction, uint32_t wrong) {
  const uint32_t along = spot->leaving[tessi_heading_of(direction)];
  const uint32_t against = spot->leaving[tessi_heading_of(tessi_opposite(direction))];
  const uint32_t toll = spot->traffic * (uint32_t)TOLL_ACROSS - along * (TOLL_ACROSS - TOLL_ALONG) +
                        against * (TOLL_AGAINST - TOLL_ACROSS);
  const bool in_wrong_lane = (wrong >> direction & 1) & (spot->traffic > along);
  return TESSI_MIN(toll, MAX_TOLL) + in_wrong_lane * TOLL_WRONG_LANE;
}

/* One that is on its way home pushes nobody out of theirs, so it has to go round them too. */
static bool is_obstacle(const stretch_t *stretch, tessi_node_t node) {
  const tess_crowd_t *crowd = stretch->crowd;
  if (!tessi_agent_has(stretch->agent, TESSI_RESTING))
    return tessi_marks_under(crowd, stretch->agent, node) & TESSI_SPOT_PINNED;
  const tessi_agent_t *other = tessi_other_under(crowd, stretch->agent, node);
  return other && tessi_agent_is_at_home(other);
}

static bool has_obstacles(const stretch_t *stretch) {
  return stretch->crowd->board.pins || tessi_agent_has(stretch->agent, TESSI_RESTING);
}

/* The stretch ends on a free tile, before any link, break or gathering. */
static void measure(stretch_t *stretch) {
  const tessi_agent_t *agent = stretch->agent;
  const tess_nav_t *nav = stretch->nav;
  const bool obstacles = has_obstacles(stretch);
  stretch_t walked = *stretch;
  tessi_step_t step = {.node = agent->node};
  while (stretch->steps < STRETCH && walked.steps < TESSI_MAX_LAID) {
    const uint32_t code = tessi_route_peek(stretch->crowd, agent, walked.steps);
    if (code >= TESSI_STAY || !tessi_nav_take(nav, step.node, code, &step)) break;
    const uint32_t wrong = wrong_lanes(&nav->grid, walked.target);
    walked.tolls += toll_of(tessi_spot(stretch->crowd, step.node), code, wrong);
    walked.cost += step.cost;
    walked.span += nav->moves.factor[code];
    walked.steps++;
    walked.target = tessi_coord_add(walked.target, nav->moves.vector[code]);
    walked.target_node = step.node;
    if (!obstacles || !is_obstacle(stretch, step.node)) {
      *stretch = walked;
      continue;
    }
    if (tessi_meets_gathering(stretch->crowd, agent, step.node)) break;
    walked.barred = true;
  }
  if (stretch->steps == 0) stretch->barred = walked.barred;
}

/* ---- The queue: buckets by key, newest first, with two levels of bits to find the lowest ---- */

static inline void push(tessi_steerer_t *steerer, uint32_t key, visit_t visit) {
  const uint32_t bucket = TESSI_MIN(key / KEY_GRAIN, BUCKETS - 1);
  uint64_t *word = &steerer->full_buckets[bucket / 64];
  visit.next_in_bucket = *word >> bucket % 64 & 1 ? steerer->newest[bucket] : 0;
  *word |= (uint64_t)1 << bucket % 64;
  steerer->full_words |= (uint64_t)1 << bucket / 64;
  steerer->newest[bucket] = (uint16_t)steerer->visit_count;
  steerer->visits[steerer->visit_count++] = visit;
}

static inline uint32_t pop(tessi_steerer_t *steerer) {
  const uint32_t word = tessi_lowest_bit(steerer->full_words);
  uint64_t *buckets = &steerer->full_buckets[word];
  const uint32_t bucket = word * 64 + tessi_lowest_bit(*buckets);
  const uint32_t index = steerer->newest[bucket];
  steerer->newest[bucket] = steerer->visits[index].next_in_bucket;
  *buckets &= *buckets - (steerer->newest[bucket] == 0);
  steerer->full_words &= steerer->full_words - (*buckets == 0);
  return index;
}

static inline bool is_closed(const tessi_steerer_t *steerer, tessi_node_t node) {
  return steerer->closed.items[node / 64] >> node % 64 & 1;
}

static void reset(tessi_steerer_t *steerer) {
  for (uint32_t i = 1; i < steerer->visit_count; i++)
    steerer->closed.items[steerer->visits[i].node / 64] = 0;
  for (; steerer->full_words; steerer->full_words &= steerer->full_words - 1)
    steerer->full_buckets[tessi_lowest_bit(steerer->full_words)] = 0;
}

/* ---- The search ---- */

static inline void expand(tessi_steerer_t *steerer, const stretch_t *stretch, uint32_t index,
                          bool obstacles) {
  const tess_nav_t *nav = stretch->nav;
  const visit_t from = steerer->visits[index];
  const tess_coord_t here = {from.x, from.y, from.z};
  const uint32_t wrong = wrong_lanes(&nav->grid, tessi_coord_add(stretch->target, here));
  for (uint32_t exits = tessi_nav_exits(nav, from.node); exits; exits &= exits - 1) {
    const uint32_t direction = tessi_lowest_bit(exits);
    const tessi_node_t node = tessi_nav_neighbour(nav, from.node, direction);
    if (is_closed(steerer, node) || (obstacles && is_obstacle(stretch, node))) continue;
    const tess_coord_t gap = tessi_coord_add(here, nav->moves.vector[direction]);
    const uint64_t left = tessi_moves_distance(&nav->moves, gap) * stretch->span_scale >> 32;
    const uint64_t cost = from.cost +
                          (tessi_nav_step_cost(nav, direction, node) * stretch->cost_scale >> 32) +
                          toll_of(tessi_spot(stretch->crowd, node), direction, wrong);
    if (cost + left >= stretch->bound) continue;
    push(steerer, (uint32_t)(cost + left * GREED / STEP),
         (visit_t){node, (uint32_t)cost, (int16_t)gap.x, (int16_t)gap.y, (int16_t)gap.z,
                   (uint16_t)index, 0, (uint8_t)direction});
  }
}

/* Gives the visit that reached the target, or 0. */
static uint32_t search(tessi_steerer_t *steerer, const stretch_t *stretch) {
  const tess_coord_t gap = tessi_coord_sub(stretch->agent->tile, stretch->target);
  const uint32_t most = stretch->barred ? VISITS_ROUND_PINS : VISITS;
  const bool obstacles = has_obstacles(stretch);
  steerer->visit_count = 1;
  push(steerer, 0,
       (visit_t){stretch->agent->node, 0, (int16_t)gap.x, (int16_t)gap.y, (int16_t)gap.z, 0, 0, 0});
  while (steerer->full_words && steerer->visit_count <= most) {
    const uint32_t index = pop(steerer);
    const tessi_node_t node = steerer->visits[index].node;
    if (node == stretch->target_node) return index;
    if (is_closed(steerer, node)) continue;
    steerer->closed.items[node / 64] |= (uint64_t)1 << node % 64;
    expand(steerer, stretch, index, obstacles);
  }
  return 0;
}

static bool trace(const tessi_steerer_t *steerer, uint32_t last, tessi_bend_t *bend) {
  const visit_t *visits = steerer->visits;
  bend->count = 0;
  for (uint32_t at = last; visits[at].parent; at = visits[at].parent) bend->count++;
  if (bend->count > TESSI_MAX_LAID) return false;
  for (uint32_t at = last, i = bend->count; i > 0; at = visits[at].parent)
    bend->codes[--i] = visits[at].direction;
  return true;
}

static uint64_t scale_of(uint64_t times, uint64_t over) {
  return ((times * STEP << 32) + over - 1) / over;
}

void tessi_steer(const tess_crowd_t *crowd, tessi_steerer_t *steerer, tessi_bend_t *bend) {
  const tessi_agent_t *agent = &crowd->agents.items[bend->row];
  stretch_t stretch = {crowd, agent, tessi_nav_of(crowd, agent), agent->tile, .steps = 0};
  measure(&stretch);
  bend->stretch = stretch.steps;
  bend->work = 1 + stretch.steps;
  bend->outcome = stretch.barred ? TESSI_BEND_BARRED : TESSI_BEND_NONE;
  if (stretch.steps == 0 || (!stretch.barred && stretch.tolls < TOLERATED_TOLL)) return;

  const uint64_t straight = stretch.nav->moves.straight;
  stretch.span_scale = scale_of(1, straight);
  stretch.cost_scale = scale_of(stretch.span, stretch.cost * straight);
  stretch.bound = stretch.barred
                      ? UINT16_MAX
                      : (uint32_t)(stretch.span * stretch.span_scale >> 32) + stretch.tolls;
  const uint32_t last = search(steerer, &stretch);
  if (last && trace(steerer, last, bend)) bend->outcome = TESSI_BEND_FOUND;
  bend->work += steerer->visit_count / VISITS_PER_WORK;
  reset(steerer);
}
