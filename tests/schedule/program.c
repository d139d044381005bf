#include "program.h"

#include "base/map.h"

#include <stdlib.h>

static bool chance(dice_t *dice, uint32_t one_in) {
  return roll(dice, one_in) == 0;
}

static rule_t roll_rule(dice_t *dice) {
  static const tess_cadence_t cadences[] = {TESS_CADENCE_TICK,     TESS_CADENCE_TICK,
                                            TESS_CADENCE_TICK,     TESS_CADENCE_ON_DIRTY,
                                            TESS_CADENCE_ON_EVENT, TESS_CADENCE_MANUAL};
  rule_t rule = {.declared = !chance(dice, 8)};
  rule.phase = 100 + 100 * roll(dice, 3);
  rule.cadence = cadences[roll(dice, COUNT(cadences))];
  rule.has_query = rule.declared && !chance(dice, 5);
  rule.spawns = chance(dice, 2);
  rule.sends = chance(dice, 3);
  rule.reads_events = rule.cadence == TESS_CADENCE_ON_EVENT;
  rule.writes_field = chance(dice, 8);
  rule.fails = chance(dice, 4);
  rule.raises = chance(dice, 3) ? 1 + roll(dice, 3) : 0;
  if (rule.cadence == TESS_CADENCE_TICK) rule.period = chance(dice, 3) ? 2 + roll(dice, 2) : 1;
  if (rule.cadence == TESS_CADENCE_ON_DIRTY) rule.mask = 1 + roll(dice, 7);
  for (uint32_t kind = 0; kind < KINDS; kind++) {
    const tess_mode_t mode =
        kind == UP || kind == DOWN ? TESS_WITH + roll(dice, 2) : roll(dice, kind == FRIEND ? 2 : 4);
    rule.terms[kind] = rule.has_query && chance(dice, kind == FRIEND ? 2 : 4) ? mode : NONE;
  }
  for (uint32_t i = 0; i < SINGLETONS; i++)
    rule.singletons[i] = chance(dice, 5) ? roll(dice, 2) : NONE;
  return rule;
}

program_t make_program(uint64_t seed) {
  program_t program = {seed};
  dice_t dice = {seed};
  for (uint32_t i = 0; i < TASKS; i++) program.rules[i] = roll_rule(&dice);
  return program;
}

/* ---- The model ---- */

enum { MOST = 1 << 14 };

typedef struct {
  uint64_t name;
  uint32_t friend; /* an index; 0 is nobody */
  bool alive, has[KINDS];
  uint32_t values[NUMBERS];
} being_t;

typedef struct {
  enum { CREATE, DESTROY, ADD, REMOVE } type;
  uint32_t being, kind, value;
} command_t;

struct model_t {
  program_t program;
  uint64_t tick;
  being_t beings[MOST];
  command_t commands[MOST];
  uint32_t events[MOST];
  uint32_t being_count, command_count, event_count;
  tessi_env_t env;
  tessi_map_t by_name;
  uint32_t singletons[SINGLETONS], handled;
  uint8_t tile;
  uint32_t pending[TASKS], next_event[TASKS], next_handled;
  bool requested[TASKS];
};

static uint32_t add_being(model_t *model, uint64_t name) {
  assert_true(model->being_count < MOST);
  model->beings[model->being_count] = (being_t){name, .has[FRIEND] = true, .has[A] = true};
  tessi_map_put(&model->by_name, name, model->being_count);
  return model->being_count++;
}

model_t *model_create(const program_t *program) {
  model_t *model = calloc(1, sizeof *model);
  if (!model) abort();
  model->program = *program;
  model->being_count = 1;
  assert_ok(tessi_map_reserve(&model->env, &model->by_name, MOST));
  for (uint32_t i = 0; i < FOUNDERS; i++) {
    being_t *being = &model->beings[add_being(model, 2 * (uint64_t)i + 2)];
    being->alive = true;
    being->friend = 1 + i / 2;
    for (uint32_t kind = 0; kind < KINDS; kind++) being->has[kind] = founder_has(i, kind);
  }
  return model;
}

void model_destroy(model_t *model) {
  tessi_release(&model->env, model->by_name.entries);
  free(model);
}

static bool needs(tess_mode_t mode) {
  return mode <= TESS_WITH;
}

static bool clash(tess_mode_t a, tess_mode_t b) {
  return a <= TESS_WRITE && b <= TESS_WRITE && (a == TESS_WRITE || b == TESS_WRITE);
}

static bool affects(const rule_t *a, const rule_t *b) {
  return ((a->raises | (a->writes_field ? FIELD_BIT : 0)) & b->mask) ||
         (a->sends && b->reads_events);
}

static bool conflict(const rule_t *a, const rule_t *b) {
  bool apart = (needs(a->terms[UP]) && needs(b->terms[DOWN])) ||
               (needs(a->terms[DOWN]) && needs(b->terms[UP]));
  bool columns = false,
       other = !a->declared || !b->declared || (a->writes_field && b->writes_field);
  for (uint32_t kind = 0; kind < KINDS; kind++) {
    const tess_mode_t x = a->terms[kind], y = b->terms[kind];
    apart |= (needs(x) && y == TESS_WITHOUT) || (needs(y) && x == TESS_WITHOUT);
    columns |= clash(x, y);
  }
  for (uint32_t i = 0; i < SINGLETONS; i++) other |= clash(a->singletons[i], b->singletons[i]);
  return (columns && !apart) || other || affects(a, b) || affects(b, a);
}

static void raise_bits(model_t *model, uint32_t bits) {
  for (uint32_t i = 0; i < TASKS; i++) model->pending[i] |= bits & model->program.rules[i].mask;
}

static void record(model_t *model, command_t command) {
  assert_true(model->command_count < MOST);
  model->commands[model->command_count++] = command;
}

/* `self` is 0 for a task that runs once. */
static void perform(model_t *model, const rule_t *rule, uint32_t self, deed_t deed) {
  being_t *being = &model->beings[self];
  const uint32_t friend = rule->terms[FRIEND] <= TESS_WRITE ? being->friend : 0;
  if (deed.action == DIE) record(model, (command_t){DESTROY, self});
  if (deed.action == KILL_FRIEND) record(model, (command_t){DESTROY, friend});
  if (deed.action == GIVE_FRIEND) record(model, (command_t){ADD, friend, deed.kind, deed.value});
  if (deed.action == LOSE) record(model, (command_t){REMOVE, self, deed.kind});
  if (deed.action == SEND && rule->sends) model->events[model->event_count++] = deed.value;
  if (deed.action == RAISE) raise_bits(model, rule->raises);
  if (deed.action == PAINT && rule->writes_field && model->tile != (uint8_t)deed.value) {
    model->tile = (uint8_t)deed.value;
    raise_bits(model, FIELD_BIT);
  }
  if (deed.action != BREED || !rule->spawns) return;
  const uint32_t child = add_being(model, deed.name);
  model->beings[child].friend = self;
  record(model, (command_t){CREATE, child});
  record(model, (command_t){ADD, child, deed.kind, deed.value});
  if (rule->terms[FRIEND] == TESS_WRITE) being->friend = child;
}

static bool step(model_t *model, uint32_t task, uint32_t self, uint64_t inputs) {
  const rule_t *rule = &model->program.rules[task];
  being_t *being = &model->beings[self];
  inputs += being->name;
  for (uint32_t kind = 0; kind < NUMBERS; kind++)
    inputs += rule->terms[kind] <= TESS_WRITE ? being->values[kind] : 0;
  for (uint32_t i = 0; i < SINGLETONS; i++)
    inputs += rule->singletons[i] != NONE ? model->singletons[i] : 0;
  const deed_t deed = decide(task, model->tick, inputs);
  for (uint32_t kind = 0; kind < NUMBERS; kind++)
    if (rule->terms[kind] == TESS_WRITE) being->values[kind] = deed.value;
  for (uint32_t i = 0; i < SINGLETONS; i++)
    if (rule->singletons[i] == TESS_WRITE) model->singletons[i] = deed.value;
  perform(model, rule, self, deed);
  return deed.fails && rule->fails;
}

static bool matches(const rule_t *rule, const being_t *being) {
  for (uint32_t kind = 0; kind < KINDS; kind++)
    if (rule->terms[kind] != NONE && being->has[kind] != needs(rule->terms[kind])) return false;
  return true;
}

static bool run_task(model_t *model, uint32_t task, const uint64_t *names, uint32_t count) {
  const rule_t *rule = &model->program.rules[task];
  const uint32_t bits = model->pending[task], events = model->event_count;
  const bool requested = model->requested[task];
  model->pending[task] = model->requested[task] = 0;
  uint64_t inputs = bits;
  for (uint32_t i = model->next_event[task]; rule->reads_events && i < events; i++)
    inputs = tessi_hash_word(inputs, model->events[i]);
  bool failed = !rule->has_query && step(model, task, 0, inputs);
  for (uint32_t i = 0; rule->has_query && i < count; i++) {
    const uint32_t self = tessi_map_get(&model->by_name, names[i]);
    if (matches(rule, &model->beings[self])) failed |= step(model, task, self, inputs);
  }
  if (!failed) model->next_event[task] = events;
  if (failed) model->pending[task] |= bits;
  model->requested[task] = failed && requested;
  return failed;
}

static bool is_due(const model_t *model, uint32_t task) {
  const rule_t *rule = &model->program.rules[task];
  return model->requested[task] || model->pending[task] ||
         (rule->period && model->tick % rule->period == 0) ||
         (rule->reads_events && model->next_event[task] < model->event_count);
}

static void commit(model_t *model) {
  for (const command_t *command = model->commands; model->command_count > 0;
       command++, model->command_count--) {
    being_t *being = &model->beings[command->being];
    if (command->type <= DESTROY) being->alive = command->type == CREATE;
    if (command->type <= DESTROY || !being->alive) continue;
    being->has[command->kind] = command->type == ADD;
    if (command->type == ADD && command->kind < NUMBERS)
      being->values[command->kind] = command->value;
    if (command->type == ADD && command->kind >= NUMBERS)
      being->has[UP + DOWN - command->kind] = false;
  }
}

bool model_tick(model_t *model, const uint64_t *names, uint32_t count) {
  const rule_t *rules = model->program.rules;
  const uint32_t asked = requested_before(&model->program, ++model->tick);
  if (asked < TASKS) model->requested[asked] = true;
  bool tainted[TASKS] = {0}, failed = false; /* it failed, or waits for one that did */
  for (tess_phase_t phase = 100; phase <= 300; phase += 100) {
    for (uint32_t task = 0; task < TASKS; task++) {
      if (rules[task].phase != phase) continue;
      bool blocked = false;
      for (uint32_t other = 0; other < TASKS; other++)
        blocked |= tainted[other] && conflict(&rules[other], &rules[task]);
      tainted[task] = blocked || (is_due(model, task) && run_task(model, task, names, count));
      failed |= tainted[task];
    }
  }
  commit(model);
  while (!failed && model->next_handled < model->event_count)
    model->handled =
        (uint32_t)tessi_hash_word(model->handled, model->events[model->next_handled++]);
  return failed;
}

uint64_t model_digest(const model_t *model) {
  uint64_t digest = tessi_hash_word(model->handled, model->tile);
  for (uint32_t i = 0; i < SINGLETONS; i++) digest = tessi_hash_word(digest, model->singletons[i]);
  for (const being_t *being = model->beings; being < model->beings + model->being_count; being++) {
    const being_t *friend = &model->beings[being->friend];
    if (being->alive)
      digest +=
          entity_digest(being->name, being->has, being->values, friend->alive ? friend->name : 0);
  }
  return digest;
}
