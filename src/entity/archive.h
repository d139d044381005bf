/* How the store lies in an archive; docs/archive-format.md has the order of the sections. */
#ifndef TESSI_ENTITY_ARCHIVE_H
#define TESSI_ENTITY_ARCHIVE_H

#include "entity/transfer.h"
#include "world/schema.h"

typedef struct {
  tessi_moment_t now;
  uint32_t component_count, archetype_count;
} tessi_archived_store_t;

typedef struct {
  uint32_t flags;
  char name[TESS_MAX_NAME + 1];
} tessi_archived_component_t;

typedef struct {
  uint32_t cell, count;
  tessi_moment_t entered_at;
} tessi_archived_cluster_t;

#endif
