#include "base/sort.h"

static bool precedes(tessi_pair_t a, tessi_pair_t b) {
  return a.key != b.key ? a.key < b.key : a.value < b.value;
}

/* Shell sort, with gaps that shrink by 9/4. */
void tessi_sort_pairs(tessi_pair_t *pairs, uint32_t count) {
  uint32_t sorted = 1;
  while (sorted < count && !precedes(pairs[sorted], pairs[sorted - 1])) sorted++;
  if (sorted >= count) return;

  for (uint32_t gap = count; gap > 1;) {
    gap = gap < 9 ? 1 : gap / 9 * 4 | 1;
    for (uint32_t i = gap; i < count; i++) {
      const tessi_pair_t moving = pairs[i];
      uint32_t at = i;
      for (; at >= gap && precedes(moving, pairs[at - gap]); at -= gap) pairs[at] = pairs[at - gap];
      pairs[at] = moving;
    }
  }
}

uint32_t tessi_search_pairs(const tessi_pair_t *pairs, uint32_t count, uint64_t key) {
  uint32_t low = 0, high = count;
  while (low < high) {
    const uint32_t middle = low + (high - low) / 2;
    if (pairs[middle].key < key)
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}

void tessi_sort_distinct(tessi_pair_vec_t *pairs) {
  tessi_pair_t *items = pairs->items;
  tessi_sort_pairs(items, pairs->count);
  uint32_t kept = 0;
  for (uint32_t i = 0; i < pairs->count; i++)
    if (i == 0 || items[i].key != items[i - 1].key || items[i].value != items[i - 1].value)
      items[kept++] = items[i];
  pairs->count = kept;
}
