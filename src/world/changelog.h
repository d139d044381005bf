/* The latest changes to some cells, for readers that each remember how far they have got.
 * It is not state: a reader that has fallen too far behind works everything out anew. */
#ifndef TESSI_WORLD_CHANGELOG_H
#define TESSI_WORLD_CHANGELOG_H

#include "base/vec.h"

#include <string.h>

typedef struct {
  tessi_u32_vec_t entries; /* its owner gives it room for at least two */
  uint64_t first;          /* how many came before those */
} tessi_changelog_t;

static inline uint64_t tessi_changelog_end(const tessi_changelog_t *changelog) {
  return changelog->first + changelog->entries.count;
}

/* When it is full, it forgets the older half. */
static inline void tessi_changelog_note(tessi_changelog_t *changelog, uint32_t entry) {
  tessi_u32_vec_t *entries = &changelog->entries;
  if (entries->count == entries->capacity) {
    const uint32_t forgotten = entries->count / 2;
    entries->count -= forgotten;
    changelog->first += forgotten;
    memmove(entries->items, entries->items + forgotten, entries->count * sizeof *entries->items);
  }
  TESSI_APPEND(entries, entry);
}

/* Leaves every reader too far behind. */
static inline void tessi_changelog_note_all(tessi_changelog_t *changelog) {
  changelog->first = tessi_changelog_end(changelog) + 1;
  changelog->entries.count = 0;
}

#endif
