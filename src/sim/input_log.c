#include "sim/input_log.h"

#include <string.h>

tess_input_t tessi_log_input(const tessi_input_log_t *log, uint32_t at) {
  const tessi_logged_input_t *logged = &log->inputs.items[at];
  return (tess_input_t){logged->tick, logged->player, logged->sequence, logged->length,
                        logged->length ? log->words.items + logged->first_word : NULL};
}

int tessi_compare_stamps(const tess_input_t *a, const tess_input_t *b) {
  if (a->tick != b->tick) return a->tick < b->tick ? -1 : 1;
  if (a->player != b->player) return a->player < b->player ? -1 : 1;
  return (a->sequence > b->sequence) - (a->sequence < b->sequence);
}

uint32_t tessi_log_seek(const tessi_input_log_t *log, const tess_input_t *stamp) {
  uint32_t low = 0;
  for (uint32_t high = log->inputs.count; low < high;) {
    const uint32_t middle = low + (high - low) / 2;
    const tess_input_t input = tessi_log_input(log, middle);
    if (tessi_compare_stamps(&input, stamp) < 0)
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}

tess_status_t tessi_log_reserve(tessi_env_t *env, tessi_input_log_t *log, uint32_t inputs,
                                uint64_t words) {
  TESSI_TRY(TESSI_RESERVE_MORE(env, &log->inputs, inputs));
  return TESSI_RESERVE_MORE(env, &log->words, words);
}

void tessi_log_free(tessi_env_t *env, tessi_input_log_t *log) {
  tessi_release(env, log->inputs.items);
  tessi_release(env, log->words.items);
}

static uint32_t first_word_at(const tessi_input_log_t *log, uint32_t at) {
  return at < log->inputs.count ? log->inputs.items[at].first_word : log->words.count;
}

/* Moves the inputs from `from` on to `to`, and their bytes to `to_word`. */
static void slide(tessi_input_log_t *log, uint32_t from, uint32_t to, uint32_t to_word) {
  const uint32_t from_word = first_word_at(log, from);
  const uint32_t inputs = log->inputs.count - from, words = log->words.count - from_word;
  if (words)
    memmove(log->words.items + to_word, log->words.items + from_word, words * sizeof(uint64_t));
  if (inputs)
    memmove(log->inputs.items + to, log->inputs.items + from, inputs * sizeof *log->inputs.items);
  log->inputs.count = to + inputs;
  log->words.count = to_word + words;
  for (uint32_t at = to; at < log->inputs.count; at++)
    log->inputs.items[at].first_word += to_word - from_word;
}

void tessi_log_insert(tessi_input_log_t *log, uint32_t at, const tess_input_t *input) {
  const uint32_t first_word = first_word_at(log, at);
  const uint32_t words = (uint32_t)tessi_words_for(input->length);
  slide(log, at, at + 1, first_word + words);
  log->inputs.items[at] = (tessi_logged_input_t){input->tick, input->player, input->sequence,
                                                 first_word, (uint32_t)input->length};
  if (words == 0) return;
  log->words.items[first_word + words - 1] = 0;
  memcpy(log->words.items + first_word, input->bytes, input->length);
}

void tessi_log_erase(tessi_input_log_t *log, uint32_t first, uint32_t end) {
  if (first < end) slide(log, end, first, first_word_at(log, first));
}
