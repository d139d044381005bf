#include "world/parts.h"

#include "base/hash.h"

#include <stdio.h>
#include <string.h>

const tess_part_desc_t *tessi_part(const tess_world_t *world, tess_part_t part) {
  if (part.id == 0 || part.id > world->parts.count) return NULL;
  const tess_part_desc_t *found = &world->parts.items[part.id - 1];
  return found->name ? found : NULL;
}

tess_part_t tess_part_find(const tess_world_t *world, const char *name) {
  for (uint32_t i = 0; world && name && i < world->parts.count; i++)
    if (world->parts.items[i].name && strcmp(world->parts.items[i].name, name) == 0)
      return (tess_part_t){i + 1};
  return (tess_part_t){0};
}

tess_status_t tessi_part_attach(tessi_call_t call, tess_world_t *world, tess_part_desc_t desc,
                                const char *default_name, tess_part_t *part) {
  TESSI_TRY(tessi_world_check_idle(call, world));
  char numbered[TESS_MAX_NAME + 1];
  if (!desc.name && default_name) {
    desc.name = default_name;
    for (uint32_t number = 2; tess_part_find(world, desc.name).id; number++) {
      (void)snprintf(numbered, sizeof numbered, "%s.%u", default_name, number);
      desc.name = numbered;
    }
  }
  TESSI_TRY(tessi_check_name(call, desc.name));
  TESSI_REQUIRE(call, !tess_part_find(world, desc.name).id, "the name \"%s\" is taken", desc.name);
  TESSI_TRY(TESSI_RESERVE_MORE(&world->env, &world->parts, 1));
  desc.name = tessi_copy_text(&world->env, desc.name);
  if (!desc.name) return TESS_ERROR_MEMORY;
  TESSI_APPEND(&world->parts, desc);
  if (part) part->id = world->parts.count;
  return TESS_OK;
}

tess_status_t tess_part_create(tess_world_t *world, const tess_part_desc_t *desc,
                               tess_part_t *part) {
  TESSI_ENTER_WORLD(world);
  tess_part_desc_t options;
  TESSI_TRY(TESSI_READ_DESC(call, &options, desc));
  return tessi_part_attach(call, world, options, NULL, part);
}

void tessi_part_detach(tess_world_t *world, tess_part_t part) {
  if (!tessi_part(world, part)) return;
  tessi_release(&world->env, (char *)world->parts.items[part.id - 1].name);
  world->parts.items[part.id - 1] = (tess_part_desc_t){0};
}

void tessi_parts_destroy(tess_world_t *world) {
  for (uint32_t id = world->parts.count; id > 0; id--) {
    const tess_part_desc_t part = world->parts.items[id - 1];
    if (part.destroy) part.destroy(part.context);
    tessi_part_detach(world, (tess_part_t){id});
  }
  tessi_release(&world->env, world->parts.items);
}

bool tessi_world_is_occupied(const tess_world_t *world, tess_coord_t tile) {
  for (uint32_t i = 0; i < world->parts.count; i++) {
    const tess_part_desc_t *part = &world->parts.items[i];
    if (part->occupies && part->occupies(part->context, tile)) return true;
  }
  return false;
}

static uint64_t hash_part(tess_world_t *world, const tess_part_desc_t *part) {
  if (!part->hash) return 0;
  tessi_world_freeze(world);
  const uint64_t hash = part->hash(part->context);
  tessi_world_thaw(world);
  return hash;
}

tess_status_t tess_part_hash(tess_world_t *world, tess_part_t part, uint64_t *hash) {
  TESSI_ENTER_WORLD(world);
  TESSI_REQUIRE_GIVEN(call, hash);
  const tess_part_desc_t *found = tessi_part(world, part);
  TESSI_REQUIRE(call, found, "part %u is not one of this world's", part.id);
  *hash = hash_part(world, found);
  return TESS_OK;
}

tess_status_t tess_world_hash(tess_world_t *world, uint64_t *hash) {
  TESSI_ENTER_WORLD(world);
  TESSI_REQUIRE_GIVEN(call, hash);
  /* A sum by name, so that the order in which parts were made does not matter. */
  uint64_t sum = 0;
  for (uint32_t i = 0; i < world->parts.count; i++) {
    const tess_part_desc_t *part = &world->parts.items[i];
    if (part->hash) sum += tessi_hash_text(hash_part(world, part), part->name);
  }
  *hash = sum;
  return TESS_OK;
}
