/* The forms of base/bits.h that compilers other than GCC and Clang get. */
#define TESSI_GNU 0

#include "base/bits.h"
#include "support/testing.h"

static void they_agree_with_looking_at_each_bit(void **state) {
  dice_t dice = {1};
  for (int round = 0; round < 10000; round++) {
    const uint32_t low = roll(&dice, 64), high = low + roll(&dice, 64 - low);
    const uint64_t between = (UINT64_MAX << low) & (UINT64_MAX >> (63 - high));
    const uint64_t noise = round % 8 ? roll64(&dice) : UINT64_MAX;
    const uint64_t word = (noise & between) | (uint64_t)1 << low | (uint64_t)1 << high;
    uint32_t count = 0;
    for (uint32_t bit = 0; bit < 64; bit++) count += word >> bit & 1;
    assert_int_equal(tessi_count_bits(word), count);
    assert_int_equal(tessi_lowest_bit(word), low);
    assert_int_equal(tessi_highest_bit(word), high);
  }
  assert_int_equal(tessi_count_bits(0), 0);
}

RUN_TESTS(TEST(they_agree_with_looking_at_each_bit))
