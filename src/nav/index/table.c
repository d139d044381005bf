#include "nav/index/table.h"

#include <string.h>

/* Measured on the benchmark maps. */
enum { ENTRIES_PER_WORK = 64 };

void tessi_table_note_sides(tessi_table_t *table, tessi_weight_t *sides) {
  const uint32_t rows = table->rows;
  for (uint32_t row = 0; row < rows; row++) {
    sides[row] = row > 0 ? tessi_table_at(table, row - 1, row) : TESSI_NO_WEIGHT;
    sides[rows + row] = row + 1 < rows ? tessi_table_at(table, row + 1, row) : TESSI_NO_WEIGHT;
  }
  table->sides = sides;
}

typedef struct {
  const tessi_table_t *table;
  size_t columns;
  int16_t *narrow;
  bool fits;
} narrowing_t;

TESSI_INLINE void narrow_kernel(narrowing_t *job) {
  const tessi_table_t *table = job->table;
  const size_t columns = job->columns;
  uint32_t excess = 0;
  for (size_t row = 0; row < table->rows && !excess; row++) {
    const tessi_weight_t *entries = (const tessi_weight_t *)table->entries + row * table->stride;
    int16_t *narrow = &job->narrow[row * columns];
    for (size_t i = 0; i < columns; i++) {
      const int32_t entry = entries[i] == TESSI_NO_WEIGHT ? -1 : (int32_t)entries[i];
      excess |= (uint32_t)(entry > INT16_MAX);
      narrow[i] = (int16_t)entry;
    }
  }
  job->fits = !excess;
}

TESSI_VECTORIZED(try_narrowing, narrow_kernel, narrowing_t)

tess_status_t tessi_table_store(tessi_env_t *env, bool wide, tessi_u32_vec_t *words, uint32_t owner,
                                const tessi_table_t *table, uint32_t columns) {
  const size_t sides = 2 * (size_t)table->rows, count = (size_t)table->rows * columns;
  TESSI_TRY(TESSI_RESERVE_MORE(env, words, sides + count + 1));
  tessi_table_t copy = *table;
  tessi_table_note_sides(&copy, &words->items[words->count]);
  uint32_t *entries = &words->items[words->count + sides];
  entries[count / 2] = 0; /* half of it may be left over */
  narrowing_t narrowing = {table, columns, (int16_t *)entries};
  try_narrowing(wide, &narrowing);
  for (size_t row = 0; !narrowing.fits && row < table->rows; row++)
    memcpy(&entries[row * columns], (const tessi_weight_t *)table->entries + row * table->stride,
           columns * sizeof *entries);
  *(tessi_stored_table_t *)&words->items[owner] =
      (tessi_stored_table_t){words->count - owner, narrowing.fits};
  words->count += (uint32_t)(sides + (narrowing.fits ? (count + 1) / 2 : count));
  return TESS_OK;
}

TESSI_INLINE void multiply_as(tessi_product_t *product, bool narrow) {
  const tessi_table_t *table = product->table;
  const tessi_weight_t *in = product->in;
  tessi_weight_t *square = product->square;
  uint32_t *rows = product->rows;
  const uint32_t listed = tessi_list_undominated(table, in, product->limit, rows);
  for (size_t first = 0; first < table->rows; first += TESSI_LANES)
    TESSI_FOR_LANES(lane) square[first + lane] = TESSI_NO_WEIGHT;
  uint32_t taken = 0, kept = 0;
  for (uint32_t i = 0; i < listed; i++) {
    if (square[rows[i]] <= in[rows[i]]) continue;
    tessi_lower(square, table, 0, table->rows, (tessi_terms_t){&rows[i], in, 1}, narrow);
    rows[taken++] = rows[i];
  }
  for (uint32_t i = 0; i < taken; i++) {
    rows[kept] = rows[i];
    kept += square[rows[i]] == in[rows[i]];
  }
  tessi_lower(product->beyond, table, table->rows, product->beyond_count,
              (tessi_terms_t){rows, in, kept}, narrow);
  product->row_count = kept;
}

TESSI_INLINE void multiply_kernel(tessi_product_t *product) {
  if (product->table->narrow)
    multiply_as(product, true);
  else
    multiply_as(product, false);
}

TESSI_VECTORIZED(multiply, multiply_kernel, tessi_product_t)

uint64_t tessi_multiply(bool wide, tessi_product_t *product) {
  multiply(wide, product);
  const uint64_t columns = (uint64_t)product->table->rows + product->beyond_count;
  return (product->row_count + 4) * columns / ENTRIES_PER_WORK;
}

typedef struct {
  const tessi_weight_t *a, *b;
  size_t count;
  tessi_weight_t least;
} sums_t;

TESSI_INLINE void sum_kernel(sums_t *sums) {
  tessi_weight_t least = sums->least;
  for (size_t i = 0; i < sums->count; i++) least = TESSI_MIN(least, sums->a[i] + sums->b[i]);
  sums->least = least;
}

TESSI_VECTORIZED(find_least_sum, sum_kernel, sums_t)

uint32_t tessi_least_sum(bool wide, const tessi_weight_t *a, const tessi_weight_t *b,
                         uint32_t count, tessi_weight_t *least) {
  sums_t sums = {a, b, count, *least};
  find_least_sum(wide, &sums);
  if (sums.least == *least) return TESSI_ABSENT;
  *least = sums.least;
  uint32_t at = 0;
  while (a[at] + b[at] != sums.least) at++;
  return at;
}
