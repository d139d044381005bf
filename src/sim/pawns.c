/* Keeping entities and their agents in step. All the state is the component's and the crowd's. */
#include "base/hash.h"
#include "base/sort.h"
#include "crowd/crowd.h"
#include "entity/change.h"
#include "entity/part.h"
#include "schedule/schedule.h"
#include "sim/choice.h"
#include "sim/destinations.h"
#include "world/removal.h"

#include <tess/sim.h>

/* A search for room that fails takes some 30 us. */
enum { FAILED_SEARCHES_PER_TICK = 16 };

typedef struct {
  tess_entity_t entity;
  tess_pawn_t *value;
} waiter_t;

typedef struct {
  tess_world_t *world;
  tess_crowd_t *crowd;
  tess_nav_t *nav;
  tess_query_t *query;
  tessi_destination_t *destinations;
  uint32_t destination_count;
  const tessi_component_t *kind, *team; /* or NULL */
  TESSI_VEC(tess_traits_t) kinds;

  /* Within one tick's orders. */
  tess_status_t first_failure;
  TESSI_VEC(waiter_t) waiters; /* the pawns that have no agent yet */
  tessi_pair_vec_t queues;     /* of each, a hash of its tile and kind, and its place above */
} pawns_t;

static tessi_call_t call_of(const pawns_t *pawns) {
  return (tessi_call_t){&pawns->world->env, "pawns"};
}

static tess_status_t report(const pawns_t *pawns, tess_entity_t entity, tess_pawn_t *pawn) {
  tess_pose_t pose = {.tile = pawn->tile, .state = TESS_AGENT_PARKED};
  if (tessi_crowd_holds(pawns->crowd, entity.id))
    TESSI_TRY(tess_crowd_poses(pawns->crowd, &(tess_agent_t){entity.id}, 1, &pose));
  pawn->tile = pose.tile;
  pawn->state = pose.state;
  return TESS_OK;
}

static bool read_number(const pawns_t *pawns, const tessi_component_t *component,
                        tess_entity_t entity, uint32_t *number) {
  const uint8_t *value =
      component ? tessi_value_at(component, tessi_entity_place(pawns->world, entity)) : NULL;
  if (value) memcpy(number, value, sizeof *number);
  return value;
}

/* Replaces `traits` with those of the pawn's kind, if it has one, and completes them. */
static tess_status_t first_traits(const pawns_t *pawns, tess_entity_t entity,
                                  const tess_pawn_t *pawn, tess_traits_t *traits) {
  uint32_t kind;
  if (read_number(pawns, pawns->kind, entity, &kind)) {
    TESSI_REQUIRE(call_of(pawns), kind < pawns->kinds.count, "kind %u is unknown", kind);
    *traits = pawns->kinds.items[kind];
  }
  (void)read_number(pawns, pawns->team, entity, &traits->team);
  TESSI_REQUIRE(call_of(pawns), traits->team < TESS_MAX_TEAMS, "team %u is not below %d",
                traits->team, TESS_MAX_TEAMS);
  if (pawn->speed) traits->speed = 0; /* its own comes with its first orders */
  if (!traits->nav) traits->nav = pawns->nav;
  traits->size = sizeof *traits;
  traits->given = 0;
  return TESS_OK;
}

/* Having no room is no failure: the pawn waits. */
static tess_status_t appear(const pawns_t *pawns, tess_entity_t entity, tess_pawn_t *pawn,
                            tess_traits_t traits) {
  tess_agent_t agent = {entity.id};
  tess_status_t status = first_traits(pawns, entity, pawn, &traits);
  if (status == TESS_OK)
    status = tessi_agent_spawn(call_of(pawns), pawns->crowd, traits.nav, pawn->tile, &agent);
  if (status == TESS_OK) status = tess_agent_set_traits(pawns->crowd, agent, &traits);
  TESSI_TRY(report(pawns, entity, pawn));
  return status == TESS_ERROR_STATE ? TESS_OK : status;
}

static void follow_speed(const tess_crowd_t *crowd, uint64_t id, uint32_t speed) {
  tessi_store_t *store = crowd->world->entities;
  const tessi_place_t place = tessi_entity_place(crowd->world, (tess_entity_t){id});
  const tessi_archetype_t *archetype = tessi_cluster_at(store, place)->archetype;
  for (uint32_t i = 0; i < archetype->own_count; i++) {
    tessi_component_t *component = archetype->columns.items[i];
    if (component->crowd != crowd) continue;
    tess_pawn_t pawn;
    memcpy(&pawn, tessi_value_at(component, place), sizeof pawn);
    pawn.speed = speed;
    tessi_value_set(store, component, place, (const uint8_t *)&pawn, store->now);
  }
}

/* ---- Following membership ---- */

/* Does all the allocating that the two below would need. */
static tess_status_t prepare(void *context, uint32_t count, uint32_t gains) {
  (void)count;
  const pawns_t *pawns = context;
  tess_crowd_t *crowd = pawns->crowd;
  TESSI_TRY(tessi_occupancy_sync(crowd));
  if (gains == 0) return TESS_OK;
  for (uint32_t i = 0; i <= pawns->kinds.count; i++) {
    tess_nav_t *nav = i < pawns->kinds.count ? pawns->kinds.items[i].nav : pawns->nav;
    if (!nav) continue;
    TESSI_TRY(tessi_crowd_expect_class(call_of(pawns), crowd, nav));
  }
  return tessi_crowd_reserve_rows(crowd,
                                  TESSI_MIN(crowd->row_by_id.count + gains, TESS_MAX_AGENTS));
}

/* An agent that is there already had another pawn component, and takes this one's class. */
static void gained(void *context, tess_entity_t entity, void *value) {
  const pawns_t *pawns = context;
  tess_traits_t kept = {TESS_SIZED(tess_traits_t)};
  if (tessi_crowd_holds(pawns->crowd, entity.id)) {
    (void)report(pawns, entity, value);
    (void)tess_agent_traits(pawns->crowd, (tess_agent_t){entity.id}, &kept);
    kept.nav = NULL;
    kept.speed = 0;
    (void)tessi_agent_despawn(call_of(pawns), pawns->crowd, (tess_agent_t){entity.id});
  }
  /* Past a limit, the next tick tries again and says so. */
  (void)appear(pawns, entity, value, kept);
}

static void lost(void *context, tess_entity_t entity, const tessi_archetype_t *next) {
  const pawns_t *pawns = context;
  for (uint32_t i = 0; next && i < next->own_count; i++)
    if (next->columns.items[i]->crowd == pawns->crowd) return;
  if (tessi_crowd_holds(pawns->crowd, entity.id))
    (void)tessi_agent_despawn(call_of(pawns), pawns->crowd, (tess_agent_t){entity.id});
}

/* ---- The tasks ---- */

/* A bad speed is put back, as a bad order is cleared, so that it fails one tick and not all. */
static tess_status_t keep_pace(const pawns_t *pawns, tess_agent_t id, tess_pawn_t *pawn) {
  const tessi_agent_t *agent;
  TESSI_TRY(tessi_crowd_find(call_of(pawns), pawns->crowd, id, &agent));
  const uint32_t speed = tessi_agent_speed_trait(pawns->crowd, agent);
  if (pawn->speed == speed) return TESS_OK;
  const tess_status_t status = tess_agent_set_speed(pawns->crowd, id, pawn->speed);
  if (status == TESS_ERROR_ARGUMENT) pawn->speed = speed;
  return status;
}

static tess_status_t go_to_nearest(const pawns_t *pawns, tess_agent_t agent,
                                   const tess_pawn_t *pawn) {
  TESSI_REQUIRE(call_of(pawns), pawn->destination < pawns->destination_count,
                "destination %u is unknown", pawn->destination);
  tessi_destination_t *destination = &pawns->destinations[pawn->destination];
  if (pawn->order == TESS_PAWN_CLAIM_NEAREST) {
    const tessi_choice_t choice = {destination->query, .unclaimed = true,
                                   .order = {TESS_SIZED(tess_order_t)}};
    return tessi_choice_make(call_of(pawns), pawns->crowd, &agent, 1, &choice);
  }
  TESSI_TRY(tessi_destination_list(call_of(pawns), destination));
  const tess_goal_t goal = {.tile_count = destination->tiles.count,
                            .tiles = destination->tiles.items};
  return tess_crowd_order(pawns->crowd, &agent, 1, goal.tile_count ? &goal : NULL, 0);
}

static tess_status_t carry_out(const pawns_t *pawns, tess_agent_t agent, const tess_pawn_t *pawn) {
  const tess_pawn_order_t order = pawn->order;
  TESSI_REQUIRE(call_of(pawns), order <= TESS_PAWN_CLAIM_NEAREST, "order %u is unknown", order);
  if (order == TESS_PAWN_GO_TO_NEAREST || order == TESS_PAWN_CLAIM_NEAREST)
    return go_to_nearest(pawns, agent, pawn);
  const tess_goal_t goal = {pawn->goal, order == TESS_PAWN_GO ? TESS_GOAL_ON : TESS_GOAL_BESIDE};
  return tess_crowd_order(pawns->crowd, &agent, 1, order == TESS_PAWN_STOP ? NULL : &goal, 0);
}

static tess_status_t obey(const pawns_t *pawns, tess_entity_t entity, tess_pawn_t *pawn) {
  const tess_agent_t agent = {entity.id};
  TESSI_TRY(keep_pace(pawns, agent, pawn));
  if (pawn->order == TESS_PAWN_CARRY_ON) return TESS_OK;
  TESSI_TRY(report(pawns, entity, pawn));
  if (pawn->state == TESS_AGENT_PARKED) return TESS_OK;

  /* An order that only lacked memory is kept for the next tick. */
  const tess_status_t status = carry_out(pawns, agent, pawn);
  if (status != TESS_ERROR_MEMORY) pawn->order = TESS_PAWN_CARRY_ON;
  return status;
}

/* One pawn's bad order holds up neither the others' nor the tick. */
static void note_outcome(pawns_t *pawns, tess_status_t status) {
  if (pawns->first_failure == TESS_OK || status == TESS_ERROR_MEMORY) pawns->first_failure = status;
}

static tess_status_t join_queue(pawns_t *pawns, tess_entity_t entity, tess_pawn_t *pawn) {
  uint32_t kind = UINT32_MAX;
  (void)read_number(pawns, pawns->kind, entity, &kind);
  const tessi_pair_t place = {tessi_hash_bytes(kind, &pawn->tile, sizeof pawn->tile),
                              pawns->waiters.count};
  pawn->state = TESS_AGENT_PARKED;
  TESSI_TRY(TESSI_PUSH(&pawns->world->env, &pawns->waiters, ((waiter_t){entity, pawn})));
  return TESSI_PUSH(&pawns->world->env, &pawns->queues, place);
}

/* Each queue moves up until one of it finds no room. If too many are stuck to try them all, the
 * tick decides which go first. */
static void admit_waiters(pawns_t *pawns, uint64_t tick) {
  tessi_pair_t *queues = pawns->queues.items;
  const uint32_t count = pawns->queues.count;
  tessi_sort_pairs(queues, count);
  const uint32_t first = tessi_search_pairs(queues, count, tessi_mix(tick));
  const tessi_pair_t *stuck = NULL;
  for (uint32_t i = 0, failures = 0; i < count && failures < FAILED_SEARCHES_PER_TICK; i++) {
    const tessi_pair_t *place = &queues[(first + i) % count];
    if (stuck && stuck->key == place->key) continue;
    const waiter_t waiter = pawns->waiters.items[place->value];
    const tess_status_t status = appear(pawns, waiter.entity, waiter.value, (tess_traits_t){0});
    if (status != TESS_OK) {
      note_outcome(pawns, status);
    } else if (waiter.value->state == TESS_AGENT_PARKED) {
      stuck = place;
      failures++;
    } else {
      note_outcome(pawns, obey(pawns, waiter.entity, waiter.value));
    }
  }
}

static tess_status_t obey_rows(void *context, const tess_rows_t *rows) {
  pawns_t *pawns = context;
  tess_pawn_t *values = rows->columns[0];
  for (uint32_t i = 0; i < rows->count; i++) {
    const tess_entity_t entity = rows->entities[i];
    note_outcome(pawns, tessi_crowd_holds(pawns->crowd, entity.id)
                            ? obey(pawns, entity, &values[i])
                            : join_queue(pawns, entity, &values[i]));
  }
  return TESS_OK;
}

static tess_status_t report_rows(void *context, const tess_rows_t *rows) {
  tess_pawn_t *values = rows->columns[0];
  for (uint32_t i = 0; i < rows->count; i++)
    TESSI_TRY(report(context, rows->entities[i], &values[i]));
  return TESS_OK;
}

static tess_status_t give_orders(void *context, tess_slice_t *slice) {
  pawns_t *pawns = context;
  for (uint32_t i = 0; i < pawns->destination_count; i++) pawns->destinations[i].listed = false;
  pawns->first_failure = TESS_OK;
  pawns->waiters.count = pawns->queues.count = 0;
  TESSI_TRY(tess_query_visit(pawns->query, 0, obey_rows, pawns));
  admit_waiters(pawns, slice->tick);
  if (pawns->first_failure != TESS_OK) tessi_slice_report_failure(slice, pawns->first_failure);
  return TESS_OK;
}

static tess_status_t report_moves(void *context, tess_slice_t *slice) {
  (void)slice;
  return tess_query_visit(((pawns_t *)context)->query, 0, report_rows, context);
}

/* ---- Set-up ---- */

static tess_status_t make_component(tess_world_t *world, const char *name,
                                    tess_component_t *component) {
  const tess_member_t members[] = {
      {"x", TESS_TYPE_I32, offsetof(tess_pawn_t, tile.x)},
      {"y", TESS_TYPE_I32, offsetof(tess_pawn_t, tile.y)},
      {"z", TESS_TYPE_I32, offsetof(tess_pawn_t, tile.z)},
      {"goal", TESS_TYPE_I32, offsetof(tess_pawn_t, goal), 3},
      {"order", TESS_TYPE_U32, offsetof(tess_pawn_t, order)},
      {"state", TESS_TYPE_U32, offsetof(tess_pawn_t, state)},
      {"destination", TESS_TYPE_U32, offsetof(tess_pawn_t, destination)},
      {"speed", TESS_TYPE_U32, offsetof(tess_pawn_t, speed)}};
  const tess_component_desc_t desc = {
      TESS_SIZED(tess_component_desc_t), .flags = world->tiers ? TESS_COMPONENT_POSITION : 0,
      .value_size = sizeof(tess_pawn_t), .member_count = TESSI_COUNT(members),
      .name = name ? name : "tess.pawn", .members = members};
  return tess_component_create(world, &desc, component);
}

static tess_status_t check_destinations(tessi_call_t call, const tess_world_t *world,
                                        const tess_pawn_desc_t *desc) {
  if (desc->destination_count == 0) return TESS_OK;
  TESSI_REQUIRE(call, desc->destinations, "destinations is NULL");
  for (uint32_t i = 0; i < desc->destination_count; i++)
    TESSI_REQUIRE(call, desc->destinations[i] && desc->destinations[i]->store->world == world,
                  "destination %u is not one of this world's queries", i);
  return tessi_check_tiers(call, world, TESS_TIERS_ALL);
}

static void destroy(void *object) {
  pawns_t *pawns = object;
  tessi_env_t *env = &pawns->world->env;
  for (uint32_t i = 0; i < pawns->destination_count; i++)
    tessi_destination_free(env, &pawns->destinations[i]);
  tessi_release(env, pawns->destinations);
  tessi_release(env, pawns->kinds.items);
  tessi_release(env, pawns->waiters.items);
  tessi_release(env, pawns->queues.items);
  tessi_release(env, pawns);
}

/* The world owns the result. Gives NULL if memory runs out. */
static pawns_t *make_pawns(tess_world_t *world, const tess_pawn_desc_t *desc) {
  pawns_t *pawns = TESSI_NEW(&world->env, pawns_t, 1);
  if (!pawns) return NULL;
  *pawns = (pawns_t){world, desc->crowd, desc->nav};
  pawns->destinations = TESSI_NEW(&world->env, tessi_destination_t, desc->destination_count);
  if (!pawns->destinations || tessi_world_own(world, pawns, destroy) != TESS_OK) {
    destroy(pawns);
    return NULL;
  }
  pawns->destination_count = desc->destination_count;
  for (uint32_t i = 0; i < desc->destination_count; i++)
    pawns->destinations[i].query = desc->destinations[i];
  return pawns;
}

static tess_status_t find_number(tessi_call_t call, const tess_world_t *world, tess_component_t id,
                                 const tessi_component_t **number) {
  if (!id.id) return TESS_OK;
  tessi_component_t *found;
  TESSI_TRY(tessi_component_find(call, world, id, false, &found));
  TESSI_REQUIRE(call, found->layout.size >= sizeof(uint32_t),
                "component \"%s\" does not begin with a uint32_t", found->name);
  *number = found;
  return TESS_OK;
}

static tess_status_t read_kinds(tessi_call_t call, pawns_t *pawns, const tess_pawn_desc_t *desc) {
  TESSI_REQUIRE(call, !desc->kind.id == !desc->kind_count, "kind and kinds go together");
  TESSI_REQUIRE(call, desc->kinds || desc->kind_count == 0, "kinds is NULL");
  TESSI_TRY(find_number(call, pawns->world, desc->kind, &pawns->kind));
  TESSI_TRY(find_number(call, pawns->world, desc->team, &pawns->team));
  for (uint32_t i = 0; i < desc->kind_count; i++) {
    tess_traits_t traits;
    TESSI_TRY(tessi_crowd_read_traits(call, pawns->crowd,
                                      tessi_strided(desc->kinds, desc->kinds->size, i), &traits));
    TESSI_TRY(TESSI_PUSH(&pawns->world->env, &pawns->kinds, traits));
  }
  return TESS_OK;
}

static tess_status_t follow(tessi_call_t call, tess_schedule_t *schedule, pawns_t *pawns,
                            tess_component_t component) {
  tess_world_t *world = pawns->world;
  tessi_component(world, component)->crowd = pawns->crowd;
  const tess_query_desc_t query = {TESS_SIZED(tess_query_desc_t), .term_count = 1,
                                   .terms = &(tess_term_t){component, TESS_WRITE}};
  TESSI_TRY(tess_query_create(world, &query, &pawns->query));
  TESSI_TRY(TESSI_RESERVE_MORE(&world->env, &world->entities->observers, 1));
  const tess_task_desc_t tasks[] = {{TESS_SIZED(tess_task_desc_t), .phase = TESS_PHASE_PATHING - 1,
                                     .name = "order pawns", .run = give_orders, .context = pawns},
                                    {TESS_SIZED(tess_task_desc_t), .phase = TESS_PHASE_MOVEMENT + 1,
                                     .name = "report pawns", .run = report_moves,
                                     .context = pawns}};
  TESSI_TRY(tessi_schedule_add(call, schedule, tasks, TESSI_COUNT(tasks), NULL));
  return tessi_store_observe(world->entities,
                             (tessi_store_observer_t){component, pawns, prepare, gained, lost});
}

static void keep_crowd_and_classes(const pawns_t *pawns) {
  const char *reason = "a pawn component uses it";
  tessi_part_keep(pawns->world, pawns->crowd->part, reason);
  tessi_part_keep(pawns->world, tessi_nav_part(pawns->nav), reason);
  for (uint32_t i = 0; i < pawns->kinds.count; i++)
    if (pawns->kinds.items[i].nav)
      tessi_part_keep(pawns->world, tessi_nav_part(pawns->kinds.items[i].nav), reason);
}

tess_status_t tess_pawn_component_create(tess_schedule_t *schedule, const tess_pawn_desc_t *desc,
                                         tess_component_t *component) {
  TESSI_ENTER_SCHEDULE(schedule);
  TESSI_REQUIRE_GIVEN(call, component);
  TESSI_TRY(tessi_schedule_check_open(call, schedule));
  tess_world_t *world = schedule->world;
  tess_pawn_desc_t options;
  TESSI_TRY(TESSI_READ_DESC(call, &options, desc));
  TESSI_REQUIRE(call, options.crowd && options.crowd->world == world, "crowd is not this world's");
  TESSI_REQUIRE(call, options.nav && options.nav->world == world, "nav is not this world's");
  TESSI_TRY(check_destinations(call, world, &options));
  pawns_t *pawns = make_pawns(world, &options);
  if (!pawns) return TESS_ERROR_MEMORY;
  const bool had_store = world->entities;
  tess_component_t made = {0};
  tess_status_t status = read_kinds(call, pawns, &options);
  if (status == TESS_OK) status = make_component(world, options.name, &made);
  if (status == TESS_OK) status = follow(call, schedule, pawns, made);
  if (status == TESS_OK) {
    for (uint32_t i = 0; i < options.destination_count; i++)
      tessi_query_keep(options.destinations[i]);
    keep_crowd_and_classes(pawns);
    options.crowd->tell_pawn_speed = follow_speed;
    /* A load can then tell apart two crowds that have no names and the same options. */
    world->identities.items[options.crowd->part.id - 1].details +=
        tessi_hash_text(0, options.name ? options.name : "");
    *component = made;
    return TESS_OK;
  }
  if (made.id) tessi_store_unmake(world->entities, pawns->query);
  if (!had_store) tessi_store_abandon(world);
  tessi_world_discard(world, pawns);
  return status;
}
