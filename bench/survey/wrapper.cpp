/* The features for which tess.hpp has code of its own. For the rest, C++ makes the C calls. Each
 * does the work of its namesake, and so gives the same check value. */
#include "survey.h"

#include <tess/tess.hpp>

namespace {

using pairs = tess::component<pair_t>;

uint64_t respawn_some(scene_t *scene) {
  const pairs place(scene->place), pace(scene->pace);
  for (int i = 0; i < BATCH; i++) {
    tess_entity_t &entity = scene->entities[roll(scene, scene->size)];
    tess::check_ok(tess_entities_despawn(scene->world, &entity, 1));
    entity = tess::spawn(scene->world, {place.of({}), pace.of({})});
  }
  return BATCH;
}

uint64_t get_and_set(scene_t *scene) {
  const pairs paces(scene->pace);
  for (int i = 0; i < BATCH; i++) {
    const tess_entity_t entity = scene->entities[roll(scene, scene->size)];
    pair_t pace = paces.get(scene->world, entity);
    pace.x ^= 1;
    paces.set(scene->world, entity, pace);
  }
  return BATCH;
}

uint64_t add_and_remove(scene_t *scene) {
  const pairs load(scene->load);
  for (int i = 0; i < BATCH; i++) {
    const tess_entity_t entity = scene->entities[roll(scene, scene->size)];
    load.add(scene->world, entity);
    load.remove(scene->world, entity);
  }
  return BATCH;
}

/* What the scene, being C, cannot hold. */
std::unique_ptr<tess::query<pair_t, const pair_t>> movers;
std::unique_ptr<tess::world> binder;

void set_up_query(scene_t *scene) {
  set_up_entities(scene);
  movers.reset(
      new tess::query<pair_t, const pair_t>(scene->world, pairs(scene->place), pairs(scene->pace)));
}

uint64_t visit_all(scene_t *scene) {
  movers->visit(
      [](const tess_rows_t *, tess::column<pair_t> places, tess::column<const pair_t> paces) {
        advance(places.begin(), paces.begin(), places.size());
      });
  return scene->size;
}

/* The scene's world is not the wrapper's, so another holds the lambdas. */
void set_up_tasks(scene_t *scene) {
  make_map(scene, 1);
  binder.reset(new tess::world(tess::sized<tess_world_desc_t>()));
  auto desc = tess::sized<tess_task_desc_t>();
  desc.name = "task";
  for (uint32_t i = 0; i < scene->size; i++)
    binder->add_task(schedule_of(scene), desc,
                     [scene](tess_slice_t *slice) { scene->sum += slice->tick; });
  tess::check_ok(tess_schedule_seal(scene->schedule));
}

uint64_t tick_for_each(scene_t *scene) {
  for (int i = 0; i < TICKS; i++)
    binder->check_ok(tess_schedule_run_tick(scene->schedule, nullptr));
  return uint64_t{TICKS} * scene->size;
}

} // namespace

const feature_t wrapper_features[] = {
    {"entity-respawn", "", &by_entities, set_up_entities, respawn_some, nullptr},
    {"entity-get-set", "", &by_entities, set_up_entities, get_and_set, nullptr},
    {"entity-add-remove", "", &by_entities, set_up_entities, add_and_remove, nullptr},
    {"query-visit", "", &by_entities, set_up_query, visit_all, nullptr},
    {"tasks-plain", "", &by_tasks, set_up_tasks, tick_for_each, nullptr},
    {}};
