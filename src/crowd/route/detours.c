/* Going round obstacles without changing the coarse route: a small exact search, from a few steps
 * before a run of them to a few steps after it. If that finds no short way, they close a passage.
 */
#include "crowd/route/path_request.h"

#include <string.h>

/* Enough for a clump some eight tiles across on varied terrain. */
enum { MARGIN = 6, DETOUR_WORK = 768, MOST_EXTRA_STEPS = 12, STEPS_PER_WORK = 2 };

/* Where the step `index` starts. */
typedef struct {
  uint32_t index;
  tessi_node_t node;
} place_t;

typedef struct {
  tessi_path_request_t *request;
  tessi_traveller_t traveller;
  const tess_nav_t *nav;
} road_t;

/* Takes a step, and gives whether it is barred. */
static bool advance(const road_t *road, place_t *place) {
  const uint32_t code = road->request->codes.items[place->index++];
  const tessi_node_t from = place->node;
  place->node = tessi_step_target(road->nav, from, code);
  return tessi_step_is_barred(road->traveller.crowd, road->traveller.agent, from, code,
                              place->node);
}

static place_t go_to(const road_t *road, place_t place, uint32_t index) {
  while (place.index < index) advance(road, &place);
  return place;
}

/* The first place from which the step is barred, or the end. */
static place_t find_barred(const road_t *road, place_t place) {
  for (place_t next = place; place.index < road->request->codes.count && !advance(road, &next);)
    place = next;
  return place;
}

/* The end of the first MARGIN clear steps in a row, or of the route. */
static place_t find_clear(const road_t *road, place_t place) {
  for (uint32_t clear = 0; clear < MARGIN && place.index < road->request->codes.count;)
    clear = advance(road, &place) ? 0 : clear + 1;
  return place;
}

static tess_status_t splice(tessi_path_request_t *request, uint32_t from, uint32_t to,
                            const tessi_outcome_t *detour) {
  tessi_u8_vec_t *codes = &request->codes;
  const uint32_t after = codes->count - to;
  TESSI_TRY(TESSI_RESERVE_MORE(tessi_crowd_env(request->crowd), codes, detour->code_count));
  memmove(codes->items + from + detour->code_count, codes->items + to, after);
  if (detour->code_count > 0) memcpy(codes->items + from, detour->codes, detour->code_count);
  codes->count = from + detour->code_count + after;
  if (after == 0) request->end = detour->end;
  request->detours++;
  return TESS_OK;
}

static void cut(const road_t *road, place_t place) {
  road->request->codes.count = place.index;
  road->request->end = tessi_nav_tile(road->nav, place.node);
}

/* Moves `*from` to the end of the way round, if there is one. */
static tess_status_t bypass(const road_t *road, const tess_goal_t *goal, place_t *from, place_t to,
                            tess_search_t *search, bool *found) {
  tessi_path_request_t *request = road->request;
  const bool ends_trip = to.index == request->codes.count && request->waypoints.count == 0 &&
                         request->status == TESS_PATH_FOUND;
  const tessi_request_t asked = {
      .start = tessi_nav_tile(road->nav, from->node),
      .flags = TESS_PATH_STRAIGHT | TESS_PATH_UNKNOWN_BLOCKED,
      .goal = ends_trip ? *goal : (tess_goal_t){.tile = tessi_nav_tile(road->nav, to.node)},
      .toll = tessi_toll_of_obstacles,
      .toll_context = &road->traveller};
  tessi_outcome_t detour;
  TESSI_TRY(tessi_search_start(search, road->nav, &asked, DETOUR_WORK, &detour));
  request->work += 2 * detour.work; /* its toll takes as long again */
  *found = detour.has_route && detour.code_count <= to.index - from->index + MOST_EXTRA_STEPS;
  if (!*found) return TESS_OK;
  TESSI_TRY(splice(request, from->index, to.index, &detour));
  *from = (place_t){from->index + detour.code_count, tessi_nav_node(road->nav, detour.end)};
  return TESS_OK;
}

tess_status_t tessi_go_round_obstacles(tessi_path_request_t *request, const tessi_request_t *asked,
                                       tess_search_t *search) {
  const tess_crowd_t *crowd = request->crowd;
  if (!tessi_has_obstacles(crowd)) return TESS_OK;
  const tessi_agent_t *agent = tessi_requester(request);
  const road_t road = {request, {crowd, agent}, tessi_nav_of(crowd, agent)};
  request->work += request->codes.count / STEPS_PER_WORK;
  for (place_t from = {0, tessi_nav_node(road.nav, asked->start)};;) {
    const place_t barred = find_barred(&road, from);
    if (barred.index == request->codes.count) return TESS_OK;
    from = go_to(&road, from, barred.index - TESSI_MIN(barred.index, MARGIN));
    const place_t clear = find_clear(&road, barred);
    /* The next stretch will see the far side of these. */
    if (clear.index == request->codes.count && request->waypoints.count > 0 && from.index > 0) {
      cut(&road, from);
      return TESS_OK;
    }
    bool found;
    TESSI_TRY(bypass(&road, &asked->goal, &from, clear, search, &found));
    if (found) continue;
    request->is_closed = true;
    request->closure = tessi_nav_tile(road.nav, go_to(&road, barred, barred.index + 1).node);
    if (tessi_record_of(crowd, agent)->route.avoidance != TESSI_STOPS_SHORT) return TESS_OK;
    cut(&road, barred);
    request->waypoints.count = request->cost_beyond = 0;
    return TESS_OK;
  }
}
