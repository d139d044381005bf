/* Tables of costs, and the min-plus product of a vector and a table, which is all the arithmetic
 * of the index. Sums stop at TESSI_NO_WEIGHT, so every cost below that is exact. */
#ifndef TESSI_NAV_TABLE_H
#define TESSI_NAV_TABLE_H

#include "nav/hierarchy/cluster.h"

/* Kernels work in whole lanes. Every vector and table has so many entries to spare at its end, and
 * a vector has one before its start. */
enum { TESSI_SLACK = 2 * TESSI_LANES };

/* Its first columns stand for the same tiles as its rows, and in that square no entry can be
 * bettered by two. Neighbouring rows are mostly those of neighbouring tiles. */
typedef struct {
  const void *entries;
  /* By row, the entry of the row before in its column; and then that of the row after. */
  const tessi_weight_t *sides;
  uint32_t rows, stride;
  bool narrow; /* its entries have 16 bits, and -1 is TESSI_NO_WEIGHT */
} tessi_table_t;

TESSI_INLINE tessi_weight_t tessi_entry(const void *entries, size_t at, bool narrow) {
  return narrow ? (uint32_t)(int32_t)((const int16_t *)entries)[at] & TESSI_NO_WEIGHT
                : ((const tessi_weight_t *)entries)[at];
}

static inline tessi_weight_t tessi_table_at(const tessi_table_t *table, uint32_t row,
                                            uint32_t column) {
  return tessi_entry(table->entries, (size_t)row * table->stride + column, table->narrow);
}

/* Fills `sides`, which the table then has. */
void tessi_table_note_sides(tessi_table_t *table, tessi_weight_t *sides);

/* A table within an array of words, from which it can be moved with all round it. */
typedef struct {
  uint32_t at; /* in words from this struct */
  uint32_t narrow;
} tessi_stored_table_t;

static inline tessi_table_t tessi_table_open(const tessi_stored_table_t *stored, uint32_t rows,
                                             uint32_t columns) {
  const tessi_weight_t *sides = (const uint32_t *)stored + stored->at;
  return (tessi_table_t){sides + 2 * (size_t)rows, sides, rows, columns, stored->narrow};
}

/* Appends a table of 32 bits, in 16 if they do. The word `owner` starts a tessi_stored_table_t. */
tess_status_t tessi_table_store(tessi_env_t *env, bool wide, tessi_u32_vec_t *words, uint32_t owner,
                                const tessi_table_t *table, uint32_t columns);

/* ---- Products ---- */

/* Rows, each with a weight to add. */
typedef struct {
  const uint32_t *rows;
  const tessi_weight_t *weights; /* by row of the table */
  uint32_t count;
} tessi_terms_t;

TESSI_INLINE void tessi_lower_lanes(tessi_weight_t *out, const tessi_table_t *table, size_t column,
                                    tessi_terms_t terms, size_t vectors, bool narrow) {
  enum { MOST_VECTORS = 4 };
  tessi_weight_t least[MOST_VECTORS][TESSI_LANES];
  TESSI_UNROLL(4)
  for (size_t v = 0; v < vectors; v++) TESSI_FOR_LANES(lane) least[v][lane] = TESSI_NO_WEIGHT;
  for (uint32_t i = 0; i < terms.count; i++) {
    const size_t first = (size_t)terms.rows[i] * table->stride + column;
    const tessi_weight_t weight = terms.weights[terms.rows[i]];
    TESSI_UNROLL(4)
    for (size_t v = 0; v < vectors; v++) {
      TESSI_FOR_LANES(lane) {
        const tessi_weight_t sum =
            weight + tessi_entry(table->entries, first + v * TESSI_LANES + lane, narrow);
        least[v][lane] = TESSI_MIN(least[v][lane], sum);
      }
    }
  }
  TESSI_UNROLL(4)
  for (size_t v = 0; v < vectors; v++) tessi_lower_to(&out[v * TESSI_LANES], least[v]);
}

/* Lowers `count` weights to the least of the terms, in the columns from `first` on. */
TESSI_INLINE void tessi_lower(tessi_weight_t *out, const tessi_table_t *table, size_t first,
                              size_t count, tessi_terms_t terms, bool narrow) {
  size_t done = 0;
  for (; done + (size_t)3 * TESSI_LANES < count; done += (size_t)4 * TESSI_LANES)
    tessi_lower_lanes(&out[done], table, first + done, terms, 4, narrow);
  if (done + (size_t)2 * TESSI_LANES < count)
    tessi_lower_lanes(&out[done], table, first + done, terms, 3, narrow);
  else if (done + TESSI_LANES < count)
    tessi_lower_lanes(&out[done], table, first + done, terms, 2, narrow);
  else if (done < count)
    tessi_lower_lanes(&out[done], table, first + done, terms, 1, narrow);
}

/* Lists the rows whose weights are below a limit, and not reached as
 * cheaply from a neighbouring row. Gives how many they are. */
TESSI_INLINE uint32_t tessi_list_undominated(const tessi_table_t *table,
                                             const tessi_weight_t *weights, tessi_weight_t limit,
                                             uint32_t *rows) {
  static const uint32_t bits[TESSI_LANES] = {1, 2, 4, 8, 16, 32, 64, 128};
  const tessi_weight_t *before = table->sides, *after = before + table->rows;
  const tessi_weight_t *previous = weights - 1;
  uint32_t count = 0;
  for (size_t first = 0; first < table->rows; first += TESSI_LANES) {
    uint32_t kept = 0;
    TESSI_FOR_LANES(lane) {
      const size_t at = first + lane;
      /* What lies beyond either end may be anything, and must not wrap round. */
      const tessi_weight_t beside = TESSI_MIN((previous[at] & TESSI_NO_WEIGHT) + before[at],
                                              (weights[at + 1] & TESSI_NO_WEIGHT) + after[at]);
      kept |= bits[lane] & (0U - (weights[at] < TESSI_MIN(beside, limit)));
    }
    for (; kept; kept &= kept - 1) rows[count++] = (uint32_t)first + tessi_lowest_bit(kept);
  }
  while (count && rows[count - 1] >= table->rows) count--;
  return count;
}

/* The product of `in` and a table. Few rows matter to it, as most are reached from others. */
typedef struct {
  const tessi_table_t *table;
  const tessi_weight_t *in; /* by row */
  tessi_weight_t limit;     /* what is in at this weight or more is of no interest */
  tessi_weight_t *square;   /* gets the columns of the square */
  tessi_weight_t *beyond;   /* is lowered by the columns after those */
  uint32_t beyond_count;
  uint32_t *rows; /* gets those that matter */
  uint32_t row_count;
} tessi_product_t;

/* Gives the work. */
uint64_t tessi_multiply(bool wide, tessi_product_t *product);

/* The least sum of two vectors' entries in one place, and the first such place if it is lower than
 * `*least` was. Otherwise TESSI_ABSENT. */
uint32_t tessi_least_sum(bool wide, const tessi_weight_t *a, const tessi_weight_t *b,
                         uint32_t count, tessi_weight_t *least);

#endif
