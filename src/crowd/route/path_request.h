/* Finding one agent's route, or its next stretch, without changing the crowd. */
#ifndef TESSI_CROWD_ROUTE_PATH_REQUEST_H
#define TESSI_CROWD_ROUTE_PATH_REQUEST_H

#include "crowd/route/obstacles.h"

typedef struct {
  const tess_crowd_t *crowd;
  uint32_t row;
  bool extends;     /* it starts where the agent's steps end, and not where the agent is */
  bool exact;       /* and not quick */
  bool rough;       /* its steps need not be straightened */
  uint32_t stretch; /* how many steps it wants at least */
  tessi_tree_t *tree;
  const tessi_overlay_t *overlay;

  bool done; /* then the rest is set */
  bool has_route;
  bool is_kept;   /* the route that the agent has will do, so there is no other */
  bool is_shared; /* a field or a tree did its planning */
  bool is_closed; /* obstacles bar the route with no way round nearby or, if it has none, any route
                   */
  bool is_hosts;  /* the answer of its planner */
  bool garbled;   /* those tiles are no route */
  tess_status_t failure;
  tess_path_status_t status;
  uint32_t cost, cost_beyond; /* of the codes, and of the waypoints */
  uint32_t detours;
  tess_coord_t end;     /* of the codes */
  tess_coord_t closure; /* the first barred tile of a route that is closed */
  uint64_t work;
  tessi_u8_vec_t codes;
  TESSI_VEC(tess_waypoint_t) waypoints;
} tessi_path_request_t;

static inline const tessi_agent_t *tessi_requester(const tessi_path_request_t *request) {
  return &request->crowd->agents.items[request->row];
}

/* Whether the agent's search needs an overlay. */
static inline bool tessi_avoids_obstacles(const tess_crowd_t *crowd, const tessi_agent_t *agent) {
  const tessi_avoidance_t avoidance = tessi_record_of(crowd, agent)->route.avoidance;
  return avoidance == TESSI_AVOIDS_ALL || avoidance == TESSI_AVOIDS_FRIENDS;
}

/* For what the agent is waiting for. A new trip gets `stretch` steps. It keeps the request's
 * memory. */
void tessi_path_request_begin(tessi_path_request_t *request, const tess_crowd_t *crowd,
                              const tessi_agent_t *agent, uint32_t stretch);
void tessi_path_request_free(tessi_env_t *env, tessi_path_request_t *request);

/* What it asks of navigation. That lasts until the crowd next takes a block. */
tessi_request_t tessi_path_request_question(const tessi_path_request_t *request);

/* Takes the outcome of a search for that, and leads it round obstacles with another `search`. */
tess_status_t tessi_path_request_hear(tessi_path_request_t *request, const tessi_outcome_t *outcome,
                                      tess_search_t *search);

/* Does both, for about `limit` work at most; 0 is no limit. Any thread, given a search and a tree
 * of its own. */
void tessi_path_request_run(tessi_path_request_t *request, tess_search_t *search, uint64_t limit);

/* Asks the host's planner instead. */
tess_status_t tessi_path_request_ask_host(tessi_call_t call, tess_crowd_t *crowd,
                                          tessi_path_request_t *request);

/* Bends the steps round each run of obstacles, until it finds one that closes the way. */
tess_status_t tessi_go_round_obstacles(tessi_path_request_t *request, const tessi_request_t *asked,
                                       tess_search_t *search);

#endif
