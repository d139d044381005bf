/* Options for tess_archive_load, for when the game has changed since the archive was written. */
#ifndef TESS_MIGRATION_H
#define TESS_MIGRATION_H

#include <tess/world.h>

/* How an archive differs from the world that it is loaded into. */
typedef uint32_t tess_mismatch_t;
enum {
  TESS_MISMATCH_ADDED = 1, /* only the world has it, and it starts from its defaults */
  TESS_MISMATCH_DROPPED,   /* only the archive has it */
  TESS_MISMATCH_CHANGED    /* a member has another type or length */
};

/* Some values of a field or a component whose members have changed. A field that is not a struct
 * has one member, "value", and bits come as bytes. */
typedef struct tess_migration_t {
  uint32_t size;
  uint32_t handled; /* set it to 1 to say that nothing is lost which should have been kept */
  uint32_t count;
  uint32_t value_size, saved_size;
  uint32_t saved_member_count;
  tess_chunk_t chunk;  /* for a field: the values are its whole span */
  const uint64_t *ids; /* for a component: each value's entity; NULL for a singleton */
  const char *name;
  const tess_member_t *saved_members;
  const void *saved; /* it may not be aligned */
  void *values;      /* with every member that matches by name, and fits, converted already */
} tess_migration_t;

enum {
  TESS_LOAD_ALLOW_DROPS = 1 << 0 /* leave out what the world has no place for, instead of failing */
};

/* The hooks may not call tess on the world. */
typedef struct tess_load_desc_t {
  uint32_t size;
  uint32_t flags;
  /* Today's name for a saved part, field or component, or NULL if it has not changed. */
  const char *(*rename)(void *context, const char *saved);
  tess_status_t (*migrate)(void *context, tess_migration_t *migration);
  /* Called for each difference. `member` is NULL if it is the whole of `name` that differs. */
  void (*report)(void *context, tess_mismatch_t kind, const char *name, const char *member);
  void *context;
} tess_load_desc_t;

#endif
