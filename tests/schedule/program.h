/* Random programs, and a plain serial model that runs them without the library.
 *
 * Entities go by names of their own, so the model needs nothing of the library's but the order in
 * which a query hands them out. */
#ifndef TESTS_SCHEDULE_PROGRAM_H
#define TESTS_SCHEDULE_PROGRAM_H

#include "base/hash.h"
#include "support/entities.h"

/* The components. The first four hold numbers, and the tags exclude each other. */
enum { A, B, C, FLEETING, UP, DOWN, FRIEND, KINDS, NUMBERS = UP };
enum { TASKS = 10, SINGLETONS = 2, FOUNDERS = 2400, NONE = 9, FIELD_BIT = 4 };

typedef struct {
  bool declared, has_query, spawns, sends, reads_events, writes_field, fails;
  tess_phase_t phase;
  tess_cadence_t cadence;
  uint32_t period, mask, raises;
  tess_mode_t terms[KINDS], singletons[SINGLETONS]; /* or NONE */
} rule_t;

typedef struct {
  uint64_t seed;
  rule_t rules[TASKS];
} program_t;

program_t make_program(uint64_t seed);

/* What a task does for one entity, or once. All of it follows from the sum of what it read. */
typedef enum { DIE, BREED, GIVE_FRIEND, LOSE, SEND, RAISE, KILL_FRIEND, PAINT, REST } action_t;

typedef struct {
  uint32_t value, kind;
  uint64_t name; /* for a child */
  action_t action;
  bool fails; /* which does not stop it */
} deed_t;

static inline deed_t decide(uint32_t task, uint64_t tick, uint64_t inputs) {
  const uint64_t dice = tessi_hash_word(tessi_hash_word(task, tick), inputs);
  const uint32_t action = (uint32_t)(dice >> 32) % 64;
  return (deed_t){(uint32_t)dice, (uint32_t)(dice >> 40) % FRIEND, dice | 1,
                  action < REST ? (action_t)action : REST,
                  tessi_hash_word(task, tick) % 4 == 0 && dice >> 60 == 0};
}

/* Between ticks, the host requests this task, if there is one. */
static inline uint32_t requested_before(const program_t *program, uint64_t tick) {
  return (uint32_t)(tessi_hash_word(program->seed, tick) % (2 * (uint64_t)TASKS));
}

static inline bool founder_has(uint32_t founder, uint32_t kind) {
  return kind == FRIEND ||
         (kind != DOWN && (kind == A || founder % 7 > 4 * (kind % 2) || founder % 8 == kind));
}

static inline uint64_t entity_digest(uint64_t name, const bool has[KINDS],
                                     const uint32_t values[NUMBERS], uint64_t friend_name) {
  uint64_t digest = tessi_hash_word(name, friend_name);
  for (uint32_t kind = 0; kind < KINDS; kind++)
    digest =
        tessi_hash_word(digest, has[kind] ? 1 + (kind < NUMBERS ? (uint64_t)values[kind] : 0) : 0);
  return digest;
}

typedef struct model_t model_t;

model_t *model_create(const program_t *program);
void model_destroy(model_t *model);

/* Takes the names of all entities in the library's order, and gives whether a task failed. */
bool model_tick(model_t *model, const uint64_t *names, uint32_t count);
uint64_t model_digest(const model_t *model);

#endif
