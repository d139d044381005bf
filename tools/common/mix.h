/* The scrambler that makes workloads repeatable. */
#ifndef TOOL_MIX_H
#define TOOL_MIX_H

#include <stdint.h>

/* The SplitMix64 output function. */
static inline uint64_t tool_mix(uint64_t n) {
  n += 0x9E3779B97F4A7C15U;
  n = (n ^ n >> 30) * 0xBF58476D1CE4E5B9U;
  n = (n ^ n >> 27) * 0x94D049BB133111EBU;
  return n ^ n >> 31;
}

#endif
