#include "nav/nav.h"

#include "nav/cache.h"
#include "nav/class/compile.h"
#include "nav/hierarchy/hierarchy.h"
#include "nav/index/index.h"
#include "nav/regions/regions.h"
#include "nav/search/jumps.h"
#include "world/removal.h"

/* ---- Refreshing ---- */

static tess_status_t catch_up(tess_nav_t *nav, uint32_t needs) {
  if (tessi_cursor_is_behind(nav->readers.items[0])) {
    tessi_nav_outdate(nav);
    TESSI_TRY(tessi_compile(nav));
  }
  if (needs & TESSI_NEED_REGIONS) TESSI_TRY(tessi_regions_refresh(nav));
  if (needs & TESSI_NEED_JUMPS && tessi_jumps_apply(nav)) TESSI_TRY(tessi_jumps_refresh(nav));
  if (needs & TESSI_NEED_PORTALS) TESSI_TRY(tessi_portals_refresh(nav));
  if (needs & TESSI_NEED_INDEX) TESSI_TRY(tessi_index_refresh(nav));
  needs |= atomic_load_explicit(&nav->fresh, memory_order_relaxed);
  atomic_store_explicit(&nav->fresh, needs, memory_order_release);
  return TESS_OK;
}

/* Of several threads the first does the work. What it builds or repairs, nobody is reading yet.
 * With no work to do they write nothing, so that they do not slow each other. */
tess_status_t tessi_nav_refresh(tess_nav_t *nav, uint32_t needs) {
  enum { CELLS = 1 << 15 };
  needs |= CELLS;
  if (!tessi_cursor_is_behind(nav->readers.items[0]) &&
      (needs & ~atomic_load_explicit(&nav->fresh, memory_order_acquire)) == 0)
    return TESS_OK;
  tessi_nav_lock(nav);
  const tess_status_t status = catch_up(nav, needs);
  tessi_nav_unlock(nav);
  return status;
}

void tessi_nav_drop_derived(tess_nav_t *nav) {
  tessi_nav_outdate(nav);
  if (nav->regions) nav->regions->sound = false;
  if (nav->jumps) nav->jumps->built = false;
  if (nav->hierarchy) nav->hierarchy->sound = false;
  if (nav->index) nav->index->sound = false;
  if (nav->cache) tessi_cache_forget(nav->cache);
}

tess_status_t tess_nav_refresh(tess_nav_t *nav) {
  TESSI_ENTER(nav, &nav->world->env);
  tessi_nav_lock(nav);
  const uint32_t needs = nav->prepared | (nav->hierarchy ? TESSI_NEED_PORTALS : 0);
  tessi_nav_unlock(nav);
  return tessi_nav_refresh(nav, needs);
}

/* ---- Readers ---- */

static tess_status_t add_reader(tessi_call_t call, tess_nav_t *nav, uint32_t flags,
                                uint32_t field_count, tess_cursor_t **cursor) {
  const tess_cursor_desc_t desc = {
      .flags = flags, .field_count = field_count, .fields = nav->rules.fields.items};
  TESSI_TRY(TESSI_RESERVE_MORE(&nav->world->env, &nav->readers, 1));
  TESSI_TRY(tessi_cursor_create(call, nav->world, &desc, cursor));
  TESSI_APPEND(&nav->readers, *cursor);
  return TESS_OK;
}

tess_status_t tessi_nav_add_reader(tessi_call_t call, tess_nav_t *nav, tess_cursor_t **cursor) {
  return add_reader(call, nav, 0, nav->rules.compiled_count, cursor);
}

tess_status_t tessi_nav_add_sight_reader(tessi_call_t call, tess_nav_t *nav,
                                         tess_cursor_t **cursor) {
  return add_reader(call, nav, 0, nav->rules.fields.count, cursor);
}

/* ---- Making and destroying ---- */

void tessi_nav_destroy(tess_nav_t *nav) {
  if (!nav) return;
  tessi_env_t *env = &nav->world->env;
  tessi_search_destroy(nav->search);
  tessi_search_destroy(nav->spare_searches);
  tessi_release(env, nav->cache);
  tessi_hierarchy_destroy(nav->hierarchy);
  tessi_hierarchy_destroy(nav->index);
  tessi_jumps_destroy(nav);
  tessi_regions_destroy(nav);
  tessi_compiler_destroy(nav);
  if (nav->readers.count) tessi_cursor_destroy(nav->readers.items[0]);
  tessi_release(env, nav->readers.items);
  tessi_links_detach(nav);
  tessi_release(env, nav->cells.items);
  tessi_release(env, nav->costs.items);
  tessi_release(env, nav->edges.items);
  tessi_release(env, nav->door_costs.items);
  tessi_rules_free(&nav->rules);
  tessi_release(env, nav);
}

static void destroy(void *nav) {
  tessi_nav_destroy(nav);
}

static tess_status_t check_desc(tessi_call_t call, const tess_world_t *world,
                                const tess_nav_desc_t *desc) {
  TESSI_TRY(tessi_check_flags(call, desc->flags,
                              TESS_NAV_PREPARE_QUICK | TESS_NAV_LEVEL | TESS_NAV_FEWEST_TURNS));
  TESSI_REQUIRE(call, desc->diagonals <= TESS_DIAGONALS_ONE_CLEAR, "diagonals %u is unknown",
                desc->diagonals);
  if (desc->footprint > TESS_MAX_FOOTPRINT)
    return TESSI_FAIL(call, TESS_ERROR_LIMIT, "footprint %u is above %d", desc->footprint,
                      TESS_MAX_FOOTPRINT);
  TESSI_REQUIRE(call,
                world->shape.lattice == TESS_LATTICE_SQUARE ||
                    (!desc->diagonals && desc->footprint < 2),
                "diagonals and footprints need a square lattice");
  return TESS_OK;
}

static const char *name_of_field(const void *context, uint32_t index) {
  const tessi_rules_t *rules = &((const tess_nav_t *)context)->rules;
  if (index >= rules->fields.count) return NULL;
  return tessi_layer_name(rules->world->layers.items[rules->fields.items[index].id]);
}

static void identify(const tess_nav_t *nav, const tess_nav_desc_t *desc) {
  tessi_identity_t identity = {
      TESS_SUBJECT_CLASS,
      .essence = tessi_hash_word(desc->flags & TESS_NAV_LEVEL, tessi_nav_footprint(nav)),
      .details = desc->diagonals, .name_at = name_of_field};
  tessi_rules_identify(&nav->rules, &identity);
  if (desc->ignored_links)
    identity.details = tessi_hash_word(identity.details, desc->ignored_links);
  if (desc->index_tile_bytes) /* it chooses among routes, and changes their work */
    identity.details = tessi_hash_word(~identity.details, desc->index_tile_bytes);
  tessi_part_identify(nav->world, nav->part, identity);
}

static tess_status_t build(tessi_call_t call, tess_nav_t *nav, const tess_nav_desc_t *desc) {
  TESSI_TRY(tessi_grid_init(call, &nav->grid, nav->world));
  tessi_moves_init(&nav->moves, &nav->grid, desc);
  const tess_coord_t plane = tessi_coord_add(nav->grid.u, nav->grid.v);
  const int32_t more = desc->footprint ? (int32_t)desc->footprint - 1 : 0;
  nav->spread = (tess_coord_t){plane.x * more, plane.y * more, plane.z * more};
  nav->cheapest = nav->dearest = 1;
  nav->fewest_turns = desc->flags & TESS_NAV_FEWEST_TURNS;
  nav->wide_vectors = tessi_has_wide_vectors();
  nav->prepared = TESSI_NEED_ALL | (desc->flags & TESS_NAV_PREPARE_QUICK ? TESSI_NEED_PORTALS : 0) |
                  (desc->index_tile_bytes ? TESSI_NEED_INDEX : 0);
  nav->index_tile_bytes = desc->index_tile_bytes;

  TESSI_TRY(tessi_rules_init(call, &nav->rules, nav->world, desc));
  TESSI_TRY(tessi_links_attach(call, nav, desc));
  TESSI_TRY(tessi_compiler_create(nav));
  tess_cursor_t *own;
  TESSI_TRY(add_reader(call, nav, TESS_CURSOR_FROM_START, nav->rules.compiled_count, &own));
  return desc->cache_bytes ? tessi_cache_create(call, nav, desc->cache_bytes) : TESS_OK;
}

static tess_status_t build_part(tessi_call_t call, tess_nav_t *nav, const tess_nav_desc_t *desc) {
  TESSI_TRY(build(call, nav, desc));
  const tess_part_desc_t part = {.flags = TESS_PART_READS_TOPOLOGY | TESSI_PART_REMOVABLE,
                                 .name = desc->name,
                                 .context = nav,
                                 .transfer = tessi_links_transfer,
                                 .settle = tessi_links_settle,
                                 .destroy = destroy};
  /* Those that share links are loaded in order, so that each can add its own. */
  const tessi_link_set_t *set = nav->links.set;
  const tess_part_t after =
      desc->links_of ? set->classes.items[set->classes.count - 2]->part : (tess_part_t){0};
  return tessi_part_attach_after(call, nav->world, part, "tess.nav", after, &nav->part);
}

tess_status_t tess_nav_create(tess_world_t *world, const tess_nav_desc_t *desc, tess_nav_t **nav) {
  TESSI_ENTER_WORLD(world);
  TESSI_REQUIRE_GIVEN(call, nav);
  TESSI_TRY(tessi_world_check_idle(call, world));
  tess_nav_desc_t options;
  TESSI_TRY(TESSI_READ_DESC(call, &options, desc));
  TESSI_TRY(check_desc(call, world, &options));

  tess_nav_t *made = TESSI_NEW(&world->env, tess_nav_t, 1);
  if (!made) return TESS_ERROR_MEMORY;
  made->world = world;
  made->given = options;
  /* So that nothing which was worked out for an earlier class passes for this one's. */
  made->serial = world->parts_attached << 40;
  const tess_status_t status = build_part(call, made, &options);
  if (status != TESS_OK) {
    destroy(made);
    return status;
  }
  const tessi_rules_t *rules = &made->rules;
  for (uint32_t i = 0; i < rules->fields.count; i++)
    world->layers.items[rules->fields.items[i].id]->shapes_topology = true;
  for (uint32_t i = 0; i < rules->barriers.count; i++)
    if (rules->barriers.items[i].delay)
      world->layers.items[rules->barriers.items[i].open.id]->has_timed_doors = true;
  identify(made, &options);
  *nav = made;
  return TESS_OK;
}

tess_status_t tessi_nav_wall_up_doors(tessi_call_t call, const tess_nav_t *like, tess_nav_t **nav) {
  tessi_env_t *env = &like->world->env;
  const tessi_rules_t *rules = &like->rules;
  tess_barrier_t *walls = TESSI_NEW(env, tess_barrier_t, rules->barriers.count);
  if (!walls) return TESS_ERROR_MEMORY;
  for (uint32_t i = 0; i < rules->barriers.count; i++) {
    const tess_barrier_t old = walls[i] = rules->barriers.items[i];
    if (old.kind == TESS_BARRIER_DOOR)
      walls[i] = (tess_barrier_t){TESS_BARRIER_WALL, old.sides, old.tiles,
                                  .when_count = old.when_count, .when = old.when};
  }
  const tess_nav_desc_t desc = {.flags = like->moves.stride.z ? 0 : TESS_NAV_LEVEL,
                                .blocked_by = rules->blocked_by,
                                .footprint = tessi_nav_footprint(like),
                                .passable_count =
                                    rules->passable.count - (rules->blocked_by.id != 0),
                                .passable = rules->passable.items,
                                .cost_count = rules->costs.count,
                                .costs = rules->costs.items,
                                .barrier_count = rules->barriers.count,
                                .barriers = walls};
  *nav = TESSI_NEW(env, tess_nav_t, 1);
  if (*nav) (*nav)->world = like->world;
  const tess_status_t status = *nav ? build(call, *nav, &desc) : TESS_ERROR_MEMORY;
  tessi_release(env, walls);
  return status;
}

tess_nav_t *tessi_nav_of_part(const tess_part_desc_t *part) {
  return part->destroy == destroy ? part->context : NULL;
}

tess_status_t tess_nav_info(const tess_nav_t *nav, tess_nav_info_t *info) {
  TESSI_ENTER(nav, &nav->world->env);
  TESSI_REQUIRE_GIVEN(call, info);
  TESSI_TRY(TESSI_CHECK_RESULT(call, info));
  const tess_nav_info_t found = {.part = nav->part,
                                 .footprint = tessi_nav_footprint(nav),
                                 .straight_cost = nav->moves.straight,
                                 .link_count = nav->links.count,
                                 .cache_hits = nav->cache ? nav->cache->hits : 0};
  TESSI_WRITE_RESULT(info, &found);
  return TESS_OK;
}

tess_status_t tess_nav_describe(const tess_nav_t *nav, tess_nav_desc_t *desc) {
  TESSI_ENTER(nav, &nav->world->env);
  TESSI_REQUIRE_GIVEN(call, desc);
  TESSI_TRY(TESSI_CHECK_RESULT(call, desc));
  tess_nav_desc_t found = nav->given;
  tess_nav_t *first = nav->links.set->classes.items[0];
  found.name = tessi_part(nav->world, nav->part)->name;
  found.footprint = tessi_nav_footprint(nav);
  found.passable = found.passable_count ? nav->rules.passable.items : NULL;
  found.costs = found.cost_count ? nav->rules.costs.items : NULL;
  found.barriers = nav->rules.barriers.items;
  found.links_of = first == nav ? NULL : first;
  TESSI_WRITE_RESULT(desc, &found);
  return TESS_OK;
}

tess_status_t tess_nav_destroy(tess_nav_t *nav) {
  if (!nav) return TESS_OK;
  TESSI_ENTER(nav, &nav->world->env);
  TESSI_TRY(tessi_part_check_removal(call, nav->world, nav->part));
  if (nav->distance_fields)
    return tessi_part_refuse_removal(call, nav->world, nav->part, "it has distance fields");
  tessi_touch(&nav->links.set->stamp); /* they may become the state of another class */
  tessi_part_remove(nav->world, nav->part);
  return TESS_OK;
}
